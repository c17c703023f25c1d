//! Unpacks archives within limits, and never outside their folder.
