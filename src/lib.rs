//! An offline judge. The command line is the interface; the library only starts it.
//!
//! Modules stand in layers, and each uses only those below it: see `docs/architecture.md`.

mod cli;

mod class;
mod report;
mod stress;
mod verify;

mod author;
mod watch;

mod engine;
mod gradebook;
mod verification;

mod check;
mod compile;
mod hint;
mod score;

mod builtin;
mod config;
mod findings;
mod judgement;
mod problem;

mod archive;
mod compare;
mod language;
mod sandbox;

mod atomic;
mod diagnostic;
mod text;
mod units;
mod verdict;

/// Runs the command line in `std::env::args` and gives its exit code.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
