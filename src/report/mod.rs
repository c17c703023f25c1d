//! Shows results. Every report is a function of them.

pub mod class;
