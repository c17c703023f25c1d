//! An offline judge. The command line is the interface; the library only starts it.
//!
//! The modules are listed from the top layer down, and each uses only those below it: see `docs/architecture.md`.

#![deny(unsafe_code)]

mod cli;

mod marking;
mod session;

mod report;

mod authoring;
mod grading;

mod decoys;
mod diagnose;

mod engine;

mod problem;

mod batch;
mod build;

mod submission;

mod language;

mod results;
mod syntax;

mod compare;
#[allow(unsafe_code)]
mod runner;

mod support;

/// Runs the command line in `std::env::args` and gives its exit code.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
