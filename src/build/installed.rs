//! What is installed on this machine for a language. Installing a library can mend a failure, so a saved failure
//! holds only while this stays the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::Builder;
use crate::language::Language;
use crate::support::digest;
use crate::support::file::change_time;

/// A compiler that says one of these may not say it again.
const ACCIDENTS: [&str; 4] = ["internal compiler error", "signal", "out of memory", "memory exhausted"];

#[derive(Serialize, Deserialize)]
struct Refusal {
    said: String,
    installed: String,
}

impl Builder {
    /// Changes with a language's definition and its tools, and when a library is installed or removed.
    pub fn installed(&self, language: &Language) -> String {
        self.toolchains.installed.get(language.name.clone(), || {
            let tools = self.tools(language).unwrap_or_default();
            let own = tools.iter().flat_map(|tool| tool.needs.clone()).chain(language.exposed());
            let prefixes: BTreeSet<_> = own.chain(["/usr", "/usr/local"].map(PathBuf::from)).collect();
            let libraries: Vec<_> = prefixes.iter().map(|prefix| library_change_times(prefix)).collect();
            digest::of(&(&language.digest, Vec::from_iter(tools.iter().map(|tool| &tool.stamp)), libraries))
        })
    }

    /// What the compiler said when it last refused the build with this key, if it would say so again.
    pub(super) fn known_refusal(&self, build: &str, language: &Language) -> Option<String> {
        let refusal: Refusal = self.cache.recall(&format!("refusal {build}"))?;
        log::debug!("the compile error of {build} is known");
        (refusal.installed == self.installed(language)).then_some(refusal.said)
    }

    /// A compiler that names a source will do so again. One that crashed may not.
    pub(super) fn remember_refusal(&self, build: &str, language: &Language, said: &str) {
        let names_source =
            language.extensions.iter().any(|extension| said.contains(&format!(".{extension}")));
        if names_source && !ACCIDENTS.iter().any(|accident| said.contains(accident)) {
            let refusal = Refusal { said: said.to_owned(), installed: self.installed(language) };
            self.cache.remember(&format!("refusal {build}"), &refusal);
        }
    }
}

/// When each folder last changed that a library may come into: none lies deeper than `lib/python3/site-packages`.
fn library_change_times(prefix: &Path) -> BTreeSet<(i64, i64)> {
    let mut times = BTreeSet::new();
    for (part, depth) in [("", 0), ("include", 2), ("lib", 2), ("lib64", 2), ("share", 1)] {
        for entry in WalkDir::new(prefix.join(part)).max_depth(depth).into_iter().flatten() {
            // Python writes its caches whenever it runs.
            if !entry.file_type().is_file() && entry.file_name() != "__pycache__" {
                times.extend(entry.path().symlink_metadata().map(|meta| change_time(&meta)));
            }
        }
    }
    times
}
