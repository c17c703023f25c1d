//! Builds and runs a program that is known to be right, to tell a toolchain's faults from a submission's.
//!
//! Only a failure needs it, so passing runs pay nothing.

use std::sync::Arc;
use std::time::Duration;

use super::compiler::Reuse;
use super::job::JobError;
use super::{Builder, Program, Purpose};
use crate::language::Language;
use crate::submission::{Project, java_file_name};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{head, memory_file};
use crate::support::text::escape_text;
use crate::support::units::{Limits, Size};

#[derive(Clone)]
pub enum SelfTestError {
    /// The compiler refused the program, in these words.
    Refused(String),
    Failed(String),
}

impl Builder {
    pub fn self_test(&self, language: &Arc<Language>) -> Result<()> {
        self.tools(language)?;
        self.self_test_once(language, Reuse::Never).map_err(|error| explain(language, error))
    }

    /// Fails if the compiler's refusal of a submission, in which it `said` this, is not to be believed.
    pub(super) fn ensure_compiler_works(&self, language: &Arc<Language>, said: &str) -> Result<()> {
        match self.self_test_once(language, Reuse::Never) {
            // A user's command may suit only their assignment, as when it links a `main` of its own. It is broken
            // if it has the same to say of any program.
            Err(SelfTestError::Refused(own))
                if is_customised(language) && own.lines().next() != said.lines().next() =>
            {
                Ok(())
            }
            other => other.map_err(|error| explain(language, error)),
        }
    }

    /// Fails if a crash in this language is not to be believed.
    pub fn ensure_runtime_works(&self, language: &Arc<Language>) -> Result<()> {
        match self.self_test_once(language, Reuse::Builds) {
            Err(SelfTestError::Refused(_)) if is_customised(language) => Ok(()),
            other => other.map_err(|error| explain(language, error)),
        }
    }

    fn self_test_once(&self, language: &Arc<Language>, reuse: Reuse) -> Result<(), SelfTestError> {
        // Commands that name their own files cannot be given the program.
        let names_own_files = language.has_custom_compile
            && !language.compile.iter().any(|word| word.contains("{sources}") || word.contains("{main}"));
        let Some(text) = language.self_test.as_ref().filter(|_| !names_own_files) else { return Ok(()) };
        self.toolchains.self_tests.get((language.name.clone(), reuse), || {
            let cancel = Cancel::default();
            let outline = self.reader.outline(&language.dialect, text.as_bytes()).unwrap_or_default();
            let class = java_file_name(&outline, "Main").filter(|_| language.uses("{class}"));
            let name = class.unwrap_or_else(|| format!("main.{}", language.extensions[0]));
            let mut project = Project::new(language);
            project.add_main(name.into(), text.clone());
            match self.compile(&project, Purpose::of_tool(&cancel), reuse) {
                Ok(program) => {
                    self.expect_ok(&program, &cancel).map_err(|error| SelfTestError::Failed(error.message))
                }
                Err(JobError::Refused(said)) => Err(SelfTestError::Refused(said)),
                Err(JobError::OverLimit(limit)) => {
                    Err(SelfTestError::Failed(format!("compiling went over {limit}")))
                }
                Err(JobError::Trouble(error)) => Err(SelfTestError::Failed(error.message)),
            }
        })
    }

    fn expect_ok(&self, program: &Program, cancel: &Cancel) -> Result<()> {
        let time = Duration::from_secs(30);
        let size = Size::mib(256);
        let invocation =
            program.invoke(&[""; 0], Limits { cpu: time, wall: time, memory: size, output: size });
        let output = memory_file()?;
        let outcome = self.runner.run(&invocation, &memory_file()?, Some(&output), cancel)?.outcome;
        let printed = head(&output, 1000);
        if outcome.succeeded() && printed.trim_ascii() == b"ok" {
            return Ok(());
        }
        Err(Diagnostic::new(escape_text([printed, outcome.stderr].concat())))
    }
}

/// A course's flags may refuse our program, as `-ansi -Werror` does.
fn is_customised(language: &Language) -> bool {
    language.has_custom_compile || !language.flags.is_empty()
}

fn explain(language: &Language, error: SelfTestError) -> Diagnostic {
    let (SelfTestError::Refused(cause) | SelfTestError::Failed(cause)) = error;
    Diagnostic::new(format!("{} fails its self-test in the sandbox: {}", language.name, cause.trim()))
        .help("see `judge doctor`; if the toolchain needs more of the disk, add `--expose PATH`")
}
