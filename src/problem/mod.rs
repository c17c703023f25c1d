//! A problem, validated and immutable. Nothing above this module asks which format it came in.

mod catalog;
mod filed;
#[cfg(test)]
pub mod fixture;
mod folder;
mod format;
mod layout;
mod model;
mod scoring;

pub use crate::config::Feedback;
pub use catalog::Catalog;
pub use filed::{FiledSolution, Promise};
pub use format::schema;
pub use model::*;
pub use scoring::*;
