//! A problem, validated and immutable. Nothing above this module asks which format it came in.

mod builder;
pub mod builtin;
mod catalog;
pub mod config;
pub mod content;
#[cfg(test)]
pub mod fixture;
mod folder;
mod format;
mod jury;
mod layout;
mod manual;
mod model;
mod plan;
mod rule;
mod scoring;
mod secrets;
mod task;
mod test;
mod unit;

pub use crate::build::{Method, Scalar, Signature, Type};
pub use crate::problem::config::Feedback;
pub use builder::{Problem, TestMakers};
pub use catalog::{Catalog, Fallback};
pub use format::{InlineTest, MANIFEST, STARTER, schema};
pub use jury::{ExpectedVerdict, JurySolution};
pub use manual::ManualItem;
pub use model::*;
pub use plan::{Constraints, PlannedTest};
pub use rule::{Check, CodeRule};
pub use scoring::*;
pub use secrets::{Role, Secrets};
pub use task::{Streams, Task};
pub use test::{CommandLine, ExitCode, Expectations, Test, TestKind};
pub use unit::{ListedTest, TestFacts, UNIT_LIST, UnitList, UnitTests};
