//! How a submission is run on a test, for each kind of task.

pub mod protocol;
