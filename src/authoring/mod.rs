//! Makes problems and tests. Nothing here replaces a file that is already there.

pub mod companion;
pub mod mutants;
mod save;
pub mod scaffold;
pub mod stress;
mod tools;
pub mod verify;
pub mod watch;

pub use save::{Shelf, write_new};
pub use tools::{Example, MAX_SIZE, Recipe, Tools};
