//! Languages as data, and the toolchains found for them on this machine.

mod source;

use schemars::JsonSchema;
use serde::Deserialize;

pub use source::{Files, Source};

/// A `[languages.NAME]` table of `judge.toml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub extensions: Option<Vec<String>>,
}
