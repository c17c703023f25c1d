//! The keys by which a build, and the results of the program that it makes, are found again.

use std::path::{Path, PathBuf};

use serde::Serialize;
use walkdir::WalkDir;

use super::Builder;
use crate::language::Tool;
use crate::submission::bundle::Bundle;
use crate::support::digest;
use crate::support::file::{own_identity, stamp};
use crate::support::units::Limits;

/// Everything that goes into a build.
#[derive(Clone, Default, Serialize)]
pub struct BuildKey<'a> {
    /// Which build of `judge` this is.
    pub judge: &'a str,
    /// The digest of the files that are built.
    pub files: String,
    pub command: &'a [String],
    pub env: &'a [(String, String)],
    pub limits: Option<Limits>,
    /// The stamps of the compiler and the interpreter.
    pub tools: Vec<&'a str>,
    /// The stamps of the exposed files, among which may be a header or a library.
    pub exposed: Vec<String>,
    /// The main file and any class that is asked for, where the build must find the class to run.
    pub entry: Option<(String, Option<String>)>,
    pub is_library: bool,
}

impl<'a> BuildKey<'a> {
    /// The key of files that are stored as they are. A build fills in the other fields.
    pub fn new(bundle: &Bundle, tools: &'a [Tool]) -> Self {
        let tools = tools.iter().map(|tool| tool.stamp.as_str()).collect();
        Self { judge: own_identity(), files: bundle.digest(), tools, ..Self::default() }
    }

    /// The name of the build's folder in the cache.
    pub fn name(&self) -> String {
        digest::of(self)[..32].to_owned()
    }

    /// The key of the program, which `run` starts.
    pub fn program(&self, run: &[String]) -> String {
        digest::of(&(self, run))
    }
}

impl Builder {
    /// The stamps of the files under `roots` that `matters` accepts by their path from the root.
    pub(super) fn stamps(&self, roots: &[PathBuf], matters: impl Fn(&Path) -> bool) -> Vec<String> {
        let mut stamps = Vec::new();
        for root in roots {
            // The cache may lie under an exposed folder, and changes with every build.
            let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
            let entries = walk.filter_entry(|entry| entry.path() != self.cache.root()).flatten();
            let files = entries.filter(|entry| entry.file_type().is_file());
            let wanted = files.filter(|file| file.path().strip_prefix(root).is_ok_and(&matters));
            stamps.extend(wanted.map(|file| stamp(file.path())));
        }
        stamps
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::time::Duration;

    use super::*;
    use crate::support::units::Size;

    fn key_of(files: &[(&str, &str)]) -> BuildKey<'static> {
        let mut bundle = Bundle::default();
        bundle.files.extend(files.iter().map(|&(name, text)| (name.into(), text.into())));
        BuildKey::new(&bundle, &[])
    }

    #[test]
    fn each_input_changes_both_keys() {
        let base = || key_of(&[("a.c", "1")]);
        let words = ["gcc".to_owned()];
        let env = [("CPATH".to_owned(), ".".to_owned())];
        let limits = Limits { cpu: Duration::ZERO, wall: Duration::ZERO, memory: Size(1), output: Size(1) };
        let keys = [
            base(),
            key_of(&[("a.c", "2")]),
            key_of(&[("b.c", "1")]),
            key_of(&[("a.", "c1")]),
            BuildKey { judge: "another", ..base() },
            BuildKey { command: &words, ..base() },
            BuildKey { env: &env, ..base() },
            BuildKey { limits: Some(limits), ..base() },
            BuildKey { tools: vec!["gcc"], ..base() },
            BuildKey { exposed: words.to_vec(), ..base() },
            BuildKey { entry: Some(("a.c".into(), None)), ..base() },
        ];
        let names: HashSet<_> = keys.iter().map(BuildKey::name).collect();
        let programs: HashSet<_> = keys.iter().map(|key| key.program(&[])).collect();
        assert_eq!([names.len(), programs.len()], [keys.len(); 2]);
        assert_eq!(base().name(), keys[0].name());
    }

    #[test]
    fn the_run_command_changes_the_key_of_the_program() {
        let build = key_of(&[("a.c", "1")]);
        assert_ne!(build.program(&[]), build.program(&["-ea".to_owned()]));
    }
}
