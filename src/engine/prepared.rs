//! A problem made ready for judging: its checkers built, and its time limit known.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::fingerprint::Digests;
use bstr::ByteSlice;

use super::{Engine, case, evidence, time_limit, verdict};
use crate::build::language::Source;
use crate::build::{BuildError, Program, Purpose};
use crate::problem::{Checker, Problem, Protocol, Test, TimeLimit};
use crate::runner::{Ending, RunOutcome, memory_file};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;
use crate::support::units::{Limits, Size};

pub struct PreparedProblem<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    /// Before a language's factor.
    pub time_limit: Duration,
    pub(super) checkers: Vec<(Program, Protocol)>,
    pub(super) interactor: Option<(Program, Protocol)>,
    hidden: Vec<PathBuf>,
    /// The real paths of the tests' files and of the author's programs.
    private: OnceLock<HashSet<PathBuf>>,
    pub(super) digests: Digests,
    /// The warnings given so far, and how many of them have been taken.
    warnings: Mutex<(HashSet<String>, Vec<Diagnostic>)>,
}

impl<'a> PreparedProblem<'a> {
    /// `time_limit` stands in for the problem's own, which otherwise may have to be derived from its solutions.
    pub fn new(engine: &'a Engine, problem: &'a Problem, time_limit: Option<Duration>) -> Result<Self> {
        let mut prepared = Self {
            engine,
            problem,
            time_limit: Duration::ZERO,
            checkers: Vec::new(),
            interactor: None,
            hidden: [&problem.secrets[..], &engine.hidden].concat(),
            private: OnceLock::new(),
            digests: Digests::new(problem.tests.len()),
            warnings: Mutex::default(),
        };
        let build = |it: &Checker, role| Ok((prepared.tool(&it.source, role)?, it.protocol));
        let checkers = problem.checkers.iter().map(|it| build(it, "checker")).collect::<Result<_>>()?;
        let interactor = problem.interactor.as_ref().map(|it| build(it, "interactor")).transpose()?;
        (prepared.checkers, prepared.interactor) = (checkers, interactor);
        prepared.time_limit = match (time_limit, problem.time_limit) {
            (Some(limit), _) | (_, TimeLimit::Fixed(limit)) => limit,
            (None, TimeLimit::Derived { factor, step }) => time_limit::derive(&prepared, factor, step)?,
        };
        Ok(prepared)
    }

    /// Builds a submission. The author's own solutions may draw on the files beside them.
    pub fn build(&self, source: &Source, sanitize: bool, cancel: &Cancel) -> Result<Program, BuildError> {
        let problem = self.problem;
        let is_authors =
            problem.solutions.iter().map(|it| &it.source).chain(&problem.reference).any(|it| it == source);
        let base = source.path().unwrap_or(Path::new(".")).canonicalize().unwrap_or_default();
        let is_secret = |path: &Path| self.is_secret(path, &base, matches!(source, Source::Command(_)));
        let secrecy = (!is_authors).then_some(&is_secret as _);
        let _sharing = self.engine.machine.read();
        self.engine.builder.build(
            source,
            Purpose { problem: Some(problem), hidden: &self.hidden, secrecy, sanitize, cancel },
        )
    }

    /// A solver may work inside the problem's folder. Their own files come along then, but none of the author's.
    fn is_secret(&self, path: &Path, base: &Path, is_named: bool) -> bool {
        let mut holders = self.hidden.iter().filter(|hidden| path.starts_with(hidden)).peekable();
        if holders.peek().is_none() {
            return false;
        }
        let private = self.private.get_or_init(|| private_paths(self.problem));
        // A command may name any source, the author's too. The user chose it.
        let is_chosen = is_named && self.engine.builder.languages.for_file(path).is_some();
        let is_foreign = !is_named && holders.any(|hidden| !base.starts_with(hidden));
        !is_chosen && (is_foreign || path.ancestors().any(|it| private.contains(it) && !base.starts_with(it)))
    }

    /// Builds a checker, a validator or the like. `role` names it in an error.
    pub fn tool(&self, source: &Source, role: &str) -> Result<Program> {
        let cancel = &self.engine.interrupt;
        let purpose = Purpose { problem: None, hidden: &self.hidden, secrecy: None, sanitize: false, cancel };
        self.engine.builder.build(source, purpose).map_err(|failure| match failure {
            BuildError::Trouble(error) => {
                Diagnostic { message: format!("the {role}: {}", error.message), ..error }
            }
            BuildError::Rejected { message, .. } => {
                let error = Diagnostic::new(format!("the {role} does not compile:\n{}", message.trim_end()));
                error.at(source.path().unwrap_or(&self.problem.root))
            }
        })
    }

    /// Generous, since they are there to end a fault and not to judge.
    pub(super) fn tool_limits(&self) -> Limits {
        let cpu = self.time_limit.saturating_mul(5).max(Duration::from_secs(10));
        let memory = self.problem.memory_limit.max(Size::mib(2048));
        Limits { cpu, wall: cpu + Duration::from_secs(1), memory, output: Size::mib(512) }
    }

    /// Runs a tool to its end, and gives what it printed. Going over a limit is an error, which `role` names.
    pub fn run_tool(
        &self,
        tool: &Program,
        role: &str,
        arguments: &[String],
        stdin: &File,
        cancel: &Cancel,
    ) -> Result<(RunOutcome, File)> {
        let (limits, stdout) = (self.tool_limits(), memory_file()?);
        let mut launcher = self.engine.builder.sandbox.launcher(&tool.view)?;
        if tool.brings_files() {
            tool.copy_in(&launcher.folder()?, None)?;
        }
        let outcome =
            launcher.run(&tool.spec(arguments, limits), case::rewound(stdin)?, Some(&stdout), cancel)?;
        match verdict::of_stop(&outcome, &limits) {
            Some((_, cause)) => Err(Diagnostic::new(format!("the {role} was stopped: {cause}"))),
            None => Ok((outcome, case::rewound(&stdout).map(drop).map(|()| stdout)?)),
        }
    }

    /// Why the problem's validator with this index refuses a test's input, if it does.
    pub fn objection(&self, validator: &Program, index: usize, test: &Test) -> Result<Option<String>> {
        let arguments = test.validator_args.get(index).map_or(&[][..], Vec::as_slice);
        let input = self.input(&test.input)?;
        let (outcome, stdout) =
            self.run_tool(validator, "validator", arguments, &input, &self.engine.interrupt)?;
        if matches!(outcome.ending, Ending::Exited(0 | 42)) {
            return Ok(None);
        }
        let printed = evidence::head(&stdout, 4096);
        let last_line = |text: &[u8]| {
            Some(escape_line(text.trim_ascii().lines().next_back()?).chars().take(200).collect())
        };
        let said = last_line(&outcome.stderr).or_else(|| last_line(&printed));
        Ok(said.or_else(|| Some(format!("the validator {}", outcome.ending))))
    }

    /// Each warning is given once.
    pub(super) fn warn(&self, warning: Diagnostic) {
        if let Ok(mut warnings) = self.warnings.lock()
            && warnings.0.insert(warning.to_string())
        {
            warnings.1.push(warning);
        }
    }

    /// The warnings that have come up since the last call.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.lock().map(|mut warnings| std::mem::take(&mut warnings.1)).unwrap_or_default()
    }
}

fn private_paths(problem: &Problem) -> HashSet<PathBuf> {
    let tests = problem.tests.iter().chain(&problem.unanswered);
    let data =
        tests.flat_map(|test| [Some(&test.input), test.answer.as_ref(), test.files.as_ref()]).flatten();
    let judges = problem.checkers.iter().chain(&problem.interactor).map(|it| &it.source);
    let solutions = problem.solutions.iter().map(|it| &it.source).chain(&problem.reference);
    let programs = judges.chain(solutions).chain(&problem.validators).chain(&problem.generator);
    let paths = data.map(PathBuf::as_path).chain(programs.filter_map(Source::path));
    paths.filter_map(|path| path.canonicalize().ok()).collect()
}
