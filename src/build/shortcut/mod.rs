//! Ways to build or to start a program sooner, a file for each. A language's data says which apply to it.
//!
//! None may change a result. Each is made from the toolchain alone, never from a submission, and where one cannot be
//! had or fails, the plain command runs.

mod class_archive;
mod compile_server;
mod font_cache;
mod go_cache;
mod header;
mod home_cache;

mod warm_python;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use warm_python::{COPYING, may_be_warm};

use self::class_archive::ClassArchives;
use self::compile_server::CompileServers;
use self::header::Headers;
use self::home_cache::HomeCaches;
use super::compiler::Reuse;
use super::job::{Job, JobError};
use super::{Builder, Mode, Program, Purpose};
use crate::language::{Shortcut, Tool};
use crate::runner::{Finished, RunOutcome, View};
use crate::submission::Project;
use crate::support::units::Size;

/// Flags beside which a precompiled header could change the program.
const UNUSUAL_FLAGS: [&str; 4] = ["-fsanitize", "-shared", "-fopenmp", "-Wl,"];

/// What the shortcuts keep from one build to the next.
#[derive(Default)]
pub struct Shortcuts {
    headers: Headers,
    home_caches: HomeCaches,
    class_archives: ClassArchives,
    compile_servers: CompileServers,
}

/// A program's twin that starts sooner.
#[derive(Debug)]
pub struct QuickStart {
    pub program: Program,
    /// To be charged to each run. A runner charges for a warm process itself.
    pub saving: Saving,
    /// The index of the first test that failed with it, and has had the same verdict without.
    pub first_confirmed: AtomicUsize,
    /// Whether one has had another, or has come near a limit. The twin is then not used again.
    pub is_given_up: AtomicBool,
}

/// How much less a program of our own needed with a shortcut than without.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Saving {
    pub cpu: Duration,
    pub memory: Size,
}

impl Saving {
    fn between(plain: &RunOutcome, quick: &RunOutcome) -> Self {
        Self {
            cpu: plain.cpu.saturating_sub(quick.cpu),
            memory: Size(plain.memory.0.saturating_sub(quick.memory.0)),
        }
    }
}

/// One build, as the shortcuts see it.
#[derive(Clone, Copy)]
pub struct Build<'a> {
    pub builder: &'a Builder,
    pub project: &'a Project,
    pub purpose: Purpose<'a>,
    pub reuse: Reuse,
    pub tools: &'a [Tool],
    /// What the toolchain reads.
    pub needs: &'a [PathBuf],
}

impl<'a> Build<'a> {
    fn may_take(&self, shortcut: Shortcut) -> bool {
        self.purpose.mode == Mode::Judged && self.project.language.shortcuts.contains(&shortcut)
    }

    /// How many tests the program will run on.
    fn runs(&self) -> usize {
        self.purpose.assignment.map_or(0, |assignment| assignment.runs)
    }

    /// The toolchain, with these folders of the cache.
    fn view_with(&self, folders: impl IntoIterator<Item = PathBuf>) -> Arc<View> {
        self.builder.view(self.needs.iter().cloned().chain(folders), self.purpose)
    }

    /// What `plain` would give, sooner. With nothing, `plain` is to be run.
    pub fn compile(&self, plain: &Job) -> Option<Result<Finished<'a>, JobError>> {
        if let Some(compiled) = compile_server::compile(self, plain) {
            return Some(Ok(compiled));
        }
        let mut job = plain.clone();
        let mut folders = Vec::from_iter(go_cache::add(self, &mut job));
        let mut chosen =
            plain.command.iter().filter(|word| !self.project.language.system_flags.contains(word));
        if !chosen.any(|word| UNUSUAL_FLAGS.iter().any(|flag| word.starts_with(flag))) {
            folders.extend(header::add(self, &mut job));
        }
        if folders.is_empty() {
            return None;
        }
        job.view = self.view_with(folders);
        match job.run(&*self.builder.runner, &self.project.bundle, self.purpose.cancel) {
            Err(JobError::Refused(said)) if !go_cache::blames_source(&said) => None,
            done => Some(done),
        }
    }

    /// Only for a submission that starts as its language has it.
    pub fn quick_start(&self, plain: &Program) -> Option<Arc<QuickStart>> {
        let requirements = self.purpose.assignment?.requirements;
        if requirements.build.is_some() || requirements.run.is_some() || requirements.is_library {
            return None;
        }
        let mut quick = QuickStart {
            program: plain.clone(),
            saving: Saving::default(),
            first_confirmed: usize::MAX.into(),
            is_given_up: false.into(),
        };
        let mut folders = Vec::new();
        folders.extend(warm_python::add(self, &mut quick));
        folders.extend(font_cache::add(self, &mut quick));
        folders.extend(class_archive::add(self, &mut quick));
        if folders.is_empty() {
            return None;
        }
        if !quick.program.warm.as_ref().is_some_and(|warm| warm.is_shared) {
            folders.push(plain.folder.clone());
        }
        quick.program.view = self.view_with(folders);
        Some(Arc::new(quick))
    }
}

/// Whether a command starts a program whose name begins like this.
fn starts(command: &[String], name: &str) -> bool {
    let program = command.first().and_then(|path| std::path::Path::new(path).file_name());
    program.is_some_and(|program| program.to_string_lossy().starts_with(name))
}
