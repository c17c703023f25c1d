//! Makes problems and tests. Nothing here replaces a file that a person wrote.

pub mod companion;
pub mod export;
pub mod mutants;
pub mod plan;
pub mod scaffold;
pub mod stress;
mod tools;
pub mod verify;
pub mod watch;
mod writer;

pub use tools::{Example, GeneratorCall, MAX_SIZE, Tools};
pub use writer::{TestWriter, write_new};
