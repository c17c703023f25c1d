//! A problem made ready for judging: its checkers built, and its time limit known.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::cache_key::Digests;
use super::rivals::Rivals;
use super::secrets::Secrets;
use super::task::{self, BuiltChecker, CheckerRole};
use super::{Engine, lacking, time_limit};
use crate::build::{
    Assignment, BuildError, Cases, Function, Harness, Mode, Portable, Program, Purpose, Resolved, Signature,
    Suite,
};
use crate::language::{Files, Source};
use crate::problem::{Checker, NeededProgram, Problem, Protocol};
use crate::submission::bundle::Secrecy;
use crate::submission::{Given, Project};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

pub struct PreparedProblem<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    /// Before a language's factor.
    pub time_limit: Duration,
    pub(super) checkers: Vec<BuiltChecker>,
    pub(super) interactor: Option<BuiltChecker>,
    /// Of the programs that the problem's `build`, `run` and rules start.
    pub(super) tool_stamps: Vec<String>,
    pub(super) secrets: Secrets<'a>,
    pub(super) digests: Digests,
    pub(super) rivals: OnceLock<Rivals>,
    pub(super) subjects: task::unit::BuiltSubjects,
    pub given: Given,
    /// Present if a solution may be a function.
    cases: Option<Cases<'a>>,
    /// The problem's own, or its reference's.
    pub signature: Option<Signature>,
    warnings: Mutex<Warnings>,
}

#[derive(Default)]
struct Warnings {
    seen: HashSet<String>,
    untold: Vec<Diagnostic>,
}

impl<'a> PreparedProblem<'a> {
    /// With the problem's own time limit, which may have to be derived from its solutions first.
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Result<Self> {
        Self::with_time_limit(engine, problem, time_limit::of(engine, problem)?)
    }

    /// It can build and run a submission, and cannot judge one.
    pub(super) fn without_judges(
        engine: &'a Engine,
        problem: &'a Problem,
        time_limit: Duration,
    ) -> Result<Self> {
        let cases = task::function::cases(problem);
        let signature =
            cases.as_ref().map(|cases| task::function::signature(engine, problem, cases)).transpose()?;
        Ok(Self {
            engine,
            problem,
            time_limit,
            given: Given::load(&problem.requirements, &engine.languages, &engine.builder.reader)?,
            checkers: Vec::new(),
            interactor: None,
            tool_stamps: Vec::new(),
            secrets: Secrets::new(engine, problem),
            digests: Digests::new(problem.tests.len()),
            rivals: OnceLock::new(),
            subjects: Default::default(),
            cases,
            signature: signature.flatten(),
            warnings: Mutex::default(),
        })
    }

    pub(super) fn with_time_limit(
        engine: &'a Engine,
        problem: &'a Problem,
        time_limit: Duration,
    ) -> Result<Self> {
        lacking::refuse_problem(problem, &*engine.runner)?;
        let mut prepared = Self::without_judges(engine, problem, time_limit)?;
        for NeededProgram { name, place } in &problem.toolchain.needed_programs {
            let found = engine.builder.program_on_path(name);
            let tool = found.map_err(|error| Diagnostic {
                message: error.message,
                help: error.help,
                ..place.clone()
            })?;
            prepared.tool_stamps.push(tool.stamp);
        }
        for checker in &problem.judging.checkers {
            prepared.checkers.push(prepared.build_checker(checker, CheckerRole::Checker)?);
        }
        if let Some(interactor) = problem.task.interactor() {
            prepared.interactor = Some(prepared.build_checker(interactor, CheckerRole::Interactor)?);
        }
        Ok(prepared)
    }

    fn build_checker(&self, checker: &Checker, role: CheckerRole) -> Result<BuiltChecker> {
        let program = self.tool(&checker.source, role.name())?;
        let may_be_manager = (checker.protocol, role) == (Protocol::Cms, CheckerRole::Interactor);
        let is_manager = may_be_manager && task::manager::is_manager(self, &program)?;
        let role = if is_manager { CheckerRole::Manager } else { role };
        Ok(BuiltChecker { program, protocol: checker.protocol, role })
    }

    /// Whether the interactor is called as CMS calls a manager.
    pub fn has_manager(&self) -> bool {
        self.interactor.as_ref().is_some_and(|interactor| interactor.role == CheckerRole::Manager)
    }

    /// The sources of one of the author's solutions, with a driver if it is a method.
    pub fn portable_solution(&self, files: &Files) -> Result<Portable, BuildError> {
        self.building(Mode::Judged, &self.engine.interrupt, |purpose| {
            self.engine.builder.portable(files, purpose)
        })
    }

    /// The sources of a checker, a validator or the like.
    pub fn portable_tool(&self, files: &Files) -> Result<Portable, BuildError> {
        self.engine.builder.portable(files, self.purpose(&self.engine.interrupt))
    }

    pub fn build(&self, source: &Source, cancel: &Cancel) -> Result<Program, BuildError> {
        self.build_as(source, Mode::Judged, cancel)
    }

    pub fn build_as(&self, source: &Source, mode: Mode, cancel: &Cancel) -> Result<Program, BuildError> {
        match self.resolve(source, mode, cancel)? {
            Resolved::Ready(program) => Ok(*program),
            Resolved::Sources(resolution) => {
                let project = Project { notes: resolution.notes.clone(), ..resolution.chosen.clone() };
                self.build_project(&project, mode, cancel)
            }
        }
    }

    /// The author's own solutions may draw on the files beside them.
    pub(super) fn resolve(
        &self,
        source: &Source,
        mode: Mode,
        cancel: &Cancel,
    ) -> Result<Resolved, BuildError> {
        let is_secret = self.secrets.kept_from(source);
        let secrecy = (!self.is_authors(source)).then_some(&is_secret as Secrecy);
        self.building(mode, cancel, |purpose| {
            self.engine.builder.resolve(source, Purpose { secrecy, ..purpose })
        })
    }

    pub(super) fn build_project(
        &self,
        project: &Project,
        mode: Mode,
        cancel: &Cancel,
    ) -> Result<Program, BuildError> {
        self.building(mode, cancel, |purpose| self.engine.builder.build_project(project, purpose))
    }

    /// Gives `work` the purpose of building a submission, and its share of the machine.
    fn building<T>(&self, mode: Mode, cancel: &Cancel, work: impl FnOnce(Purpose) -> T) -> T {
        let cases = self.cases.as_ref().filter(|_| self.signature.is_some() || self.engine.reads_signatures);
        let function = cases.map(|cases| Function { signature: self.signature.as_ref(), cases });
        let assignment = Some(Assignment { function, ..self.assignment() });
        self.engine.machine.shared(|| work(Purpose { assignment, mode, ..self.purpose(cancel) }))
    }

    /// What runs a suite of unit tests against a submission that is built.
    pub(super) fn harness(&self, solution: &Program, suite: &Suite, cancel: &Cancel) -> Result<Harness> {
        self.engine.builder.harness(solution, suite, self.purpose_of_submission(cancel))
    }

    /// Of what runs together with a submission's code, and is trusted no more than that.
    pub fn purpose_of_submission<'p>(&'p self, cancel: &'p Cancel) -> Purpose<'p> {
        Purpose { assignment: Some(self.assignment()), ..self.purpose(cancel) }
    }

    /// Of a build for this problem that is no submission.
    pub(super) fn purpose<'p>(&'p self, cancel: &'p Cancel) -> Purpose<'p> {
        Purpose {
            assignment: None,
            hidden: self.secrets.folders(),
            secrecy: None,
            mode: Mode::Judged,
            prefers_cpp23: self.problem.toolchain.prefers_cpp23,
            cancel,
        }
    }

    pub(super) fn assignment(&self) -> Assignment<'_> {
        let problem = self.problem;
        Assignment {
            requirements: &problem.requirements,
            given: &self.given,
            program_name: &problem.toolchain.program_name,
            prefers_pypy: problem.toolchain.prefers_pypy,
            function: None,

            suite: problem.task.unit().map(|unit| &*unit.suites[0]),
            runs: problem.tests.len(),
        }
    }

    pub(super) fn is_authors(&self, source: &Source) -> bool {
        let jury = self.problem.jury.solutions.iter().map(|solution| &solution.source);
        jury.chain(&self.problem.jury.reference).any(|own| own == source)
    }

    /// Each warning is given once.
    pub(super) fn warn(&self, warning: Diagnostic) {
        if let Ok(mut warnings) = self.warnings.lock()
            && warnings.seen.insert(warning.to_string())
        {
            warnings.untold.push(warning);
        }
    }

    /// The warnings that have come up since the last call.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.lock().map(|mut warnings| std::mem::take(&mut warnings.untold)).unwrap_or_default()
    }
}
