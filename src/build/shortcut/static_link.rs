//! Links C and C++ statically, so that each test starts without the dynamic loader.

use bstr::ByteSlice;

use super::Build;
use crate::build::job::Job;
use crate::language::Shortcut;

/// Parts of the C library that work differently, or not at all, in a static program.
const NEEDS_DYNAMIC: [&str; 8] =
    ["thread", "<future>", "async(", "dlfcn", "iconv", "locale(", "pwd.h", "netdb.h"];

pub fn add(build: &Build, job: &mut Job) {
    if build.links_statically() {
        job.command.push("-static".into());
    }
}

impl Build<'_> {
    /// Linking C++ statically takes about 120 ms longer and saves about 1 ms a run, so it needs many tests to pay.
    pub fn links_statically(&self) -> bool {
        let Self { project, purpose, .. } = self;
        let pays = project.language.name == "c" || purpose.assignment.is_none() || self.runs() >= 100;
        let needs_dynamic = |bytes: &Vec<u8>| NEEDS_DYNAMIC.iter().any(|word| bytes.contains_str(word));
        // Valgrind cannot see a static program's `malloc`.
        let may = self.may_take(Shortcut::StaticLink) && !purpose.checks_leaks();
        may && pays && !project.bundle.files.values().any(needs_dynamic)
    }
}
