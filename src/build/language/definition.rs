//! A language as TOML: the built-in ones, and a user's overrides.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A `[languages.NAME]` table. For a built-in language, a key that is left out keeps its value.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    /// Without the dot.
    pub extensions: Option<Vec<String>>,
    /// The command that builds `{sources}` or `{main}`, in a folder that holds a copy of them.
    pub compile: Option<Vec<String>>,
    /// The command that runs `{main}`, `{class}`, or something that was built in `{build}`.
    pub run: Option<Vec<String>>,
    /// Environment variables for both commands.
    pub env: Option<BTreeMap<String, String>>,
    /// Multiplies the time limit.
    pub time_factor: Option<f64>,
    /// Paths that the toolchain reads outside its own folder. One may end in `*`.
    pub expose: Option<Vec<String>>,
    /// A regular expression that finds the main file among several.
    pub main: Option<String>,
    /// A regular expression whose first group names a file, beside a source, that the source needs.
    pub imports: Option<String>,
    /// What the runtime prints when it runs out of memory, which makes the verdict MLE.
    pub out_of_memory: Option<Vec<String>>,
    /// A program that prints `ok`.
    pub self_test: Option<String>,
    /// How to install the toolchain.
    pub install: Option<String>,
    /// The compiler's CPU time. The default is 60.
    pub compile_seconds: Option<u32>,
    /// The compiler's memory. The default is 2048.
    pub compile_memory_mib: Option<u32>,
    /// The size of what the compiler makes. The default is 256.
    pub compile_size_mib: Option<u32>,
}

impl Definition {
    pub(super) fn over(self, base: Self) -> Self {
        let env = base.env.into_iter().chain(self.env).flatten().collect();
        Self {
            extensions: self.extensions.or(base.extensions),
            compile: self.compile.or(base.compile),
            run: self.run.or(base.run),
            env: Some(env),
            time_factor: self.time_factor.or(base.time_factor),
            expose: Some(base.expose.into_iter().chain(self.expose).flatten().collect()),
            main: self.main.or(base.main),
            imports: self.imports.or(base.imports),
            out_of_memory: self.out_of_memory.or(base.out_of_memory),
            self_test: self.self_test.or(base.self_test),
            install: self.install.or(base.install),
            compile_seconds: self.compile_seconds.or(base.compile_seconds),
            compile_memory_mib: self.compile_memory_mib.or(base.compile_memory_mib),
            compile_size_mib: self.compile_size_mib.or(base.compile_size_mib),
        }
    }
}
