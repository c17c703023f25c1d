//! Names the cause of a failure, only when the evidence shows it.
