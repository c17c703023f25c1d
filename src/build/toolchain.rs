//! The tools of a language on this machine, found once, and the self-test that tells their faults from a program's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::bundle::Bundle;
use super::compiler::Reuse;
use super::project::Project;
use super::{BuildError, Builder, Purpose};
use crate::build::language::{Language, Tool};
use crate::runner::Hidden;
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::stamp;
use crate::support::file::{head, memory_file, own_path};
use crate::support::text::escape_text;
use crate::support::units::{Limits, Size};

#[derive(Default)]
pub struct Toolchains {
    tools: Once<PathBuf, Result<Tool>>,
    /// By language, and by whether the compiler really ran.
    tested: Once<(String, bool), Result<()>>,
}

/// Values that are each made once, however many threads ask.
struct Once<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Once<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + std::hash::Hash, V: Clone> Once<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().map(|mut cells| cells.entry(key).or_default().clone()).unwrap_or_default();
        cell.get_or_init(make).clone()
    }
}

impl Builder {
    /// The compiler, then the interpreter, where the language has them.
    pub fn tools(&self, language: &Language) -> Result<Vec<Tool>> {
        let find = |name: &str| {
            let found = Tool::on_path(name).ok_or_else(|| {
                let error =
                    Diagnostic::new(format!("`{name}` is not installed, and {} needs it", language.name));
                error.help(language.install.as_deref().unwrap_or("install it, or put its folder in PATH"))
            });
            self.locate(&found?)
        };
        language.tools().map(find).collect()
    }

    pub(super) fn locate(&self, found: &Path) -> Result<Tool> {
        // A script's `#!` line could otherwise have it exposed, with the bundled answers in it.
        if found.canonicalize().ok() == own_path().ok() {
            return Err(Diagnostic::new("`judge` itself cannot be run in the sandbox").at(found));
        } else if !Tool::can_locate(found) {
            return Tool::locate(found);
        }
        self.toolchains.tools.get(found.to_owned(), || {
            let key = format!("tool {}", Tool::circumstances(found));
            match self.cache.recall::<Tool>(&key).filter(|tool| tool.stamp == stamp(&tool.program)) {
                Some(tool) => Ok(tool),
                None => Tool::locate(found).inspect(|tool| self.cache.remember(&key, tool)),
            }
        })
    }

    /// Whether programs in `language` keep root's right to read.
    pub fn lends_reading(&self, language: &Language) -> bool {
        let cancel = Cancel::default();
        let needs = self.tools(language).into_iter().flatten().flat_map(|tool| tool.needs);
        let build = self.store(&Bundle::default());
        self.runner.lends_reading(&self.view(needs.chain(build), plain(&cancel)))
    }

    /// Builds and runs a program that is known to be right. Only a failure needs it, so passing runs pay nothing.
    pub fn self_test(&self, language: &Arc<Language>, recompile: bool) -> Result<()> {
        self.toolchains.tested.get((language.name.clone(), recompile), || {
            self.tools(language)?;
            self.run_self_test(language, recompile).map_err(|cause| {
                Diagnostic::new(format!(
                    "{} fails its self-test in the sandbox: {}",
                    language.name,
                    cause.trim()
                ))
                .help("see `judge doctor`; if the toolchain needs more of the disk, add `--expose PATH`")
            })
        })
    }

    fn run_self_test(&self, language: &Arc<Language>, recompile: bool) -> Result<(), String> {
        let Some(text) = &language.self_test else { return Ok(()) };
        let cancel = Cancel::default();
        let mut project = Project::of_text(language, &format!("main.{}", language.extensions[0]), text);
        project.give_usable_names();
        let reuse = if recompile { Reuse::Never } else { Reuse::Allowed };
        let program =
            self.compile_unchecked(&project, plain(&cancel), reuse).map_err(|error| match error {
                BuildError::Rejected { message, .. } => message,
                BuildError::Trouble(error) => error.message,
            })?;
        let run = || -> Result<_> {
            let (time, size) = (Duration::from_secs(30), Size::mib(256));
            let invocation =
                program.invoke(&[""; 0], Limits { cpu: time, wall: time, memory: size, output: size });
            let output = memory_file()?;
            let finished = self.runner.run(&invocation, &memory_file()?, Some(&output), &cancel)?;
            Ok((finished.outcome, output))
        };
        let (outcome, output) = run().map_err(|error| error.message)?;
        let printed = head(&output, 1000);
        if outcome.succeeded() && printed.trim_ascii() == b"ok" {
            Ok(())
        } else {
            Err(escape_text([printed, outcome.stderr].concat()))
        }
    }
}

fn plain(cancel: &Cancel) -> Purpose<'_> {
    Purpose { assignment: None, hidden: Hidden::NOTHING, secrecy: None, sanitize: false, cancel }
}
