//! A problem, validated and immutable. Nothing above this module asks which format it came in.

mod model;

pub use model::*;
