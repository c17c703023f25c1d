//! Makes problems and tests. Nothing here replaces a file that is already there.

pub mod companion;
mod save;
pub mod scaffold;
mod tools;

pub use save::{Shelf, write_new};
pub use tools::{Example, MAX_SIZE, Recipe, Tools};
