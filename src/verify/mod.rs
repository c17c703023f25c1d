//! Tells an author whether a problem is sound.
