//! Makes problems and tests. Nothing here replaces a file that is already there.

mod save;
mod tools;

pub use save::Shelf;
pub use tools::{Example, MAX_SIZE, Recipe, Tools};
