//! Tells an author whether a problem is sound.

mod garbage;
mod inputs;
mod labels;
pub mod record;
mod timing;

use crate::authoring::verify::record::{Finding, Section, Severity, Verification};
use crate::engine::{Engine, Event, PreparedProblem, Submission};
use crate::problem::{JurySolution, Problem};
use crate::support::diagnostic::{Diagnostic, Result};

pub struct Verifier<'a> {
    problem: &'a Problem,
    /// The indices of the tests to use.
    tests: Vec<usize>,
    solutions: Vec<JurySolution>,
    /// Run the tests that cannot change whether a solution gets its label, too.
    thorough: bool,
}

impl<'a> Verifier<'a> {
    pub fn new(problem: &'a Problem, tests: Vec<usize>, thorough: bool) -> Self {
        Self { problem, tests, solutions: problem.jury.all_solutions(), thorough }
    }

    /// What will be judged.
    pub fn submissions(&self) -> Vec<Submission<'a>> {
        let submission = |it: &JurySolution| Submission {
            tests: self.tests.clone(),
            ..Submission::new(self.problem, &it.name, it.source.clone())
        };
        self.solutions.iter().map(submission).collect()
    }

    /// The only error is an interruption. Whatever else goes wrong is a finding.
    pub fn run(&self, engine: &Engine, listen: &mut (dyn FnMut(Event) + Send)) -> Result<Verification> {
        let problem = self.problem;
        let tests = self.tests.iter().map(|&index| problem.tests[index].name.clone()).collect();
        let mut found = Verification {
            problem: problem.name.clone(),
            tests,
            sections: self.sections(),
            ..Verification::default()
        };
        problem.diagnostics.faults.iter().for_each(|fault| found.note(Severity::Unchecked, fault.clone()));
        let warnings = problem.diagnostics.warnings.iter().chain(&problem.diagnostics.remarks).cloned();
        warnings
            .chain(self.omissions())
            .chain(self.odd_tests())
            .for_each(|it| found.note(Severity::Warning, it));
        if problem.diagnostics.faults.is_empty() {
            self.check_plan(engine, &mut found);
        }
        let prepared = match self.uses_every_test() {
            _ if self.tests.is_empty() => return Ok(found),
            true => PreparedProblem::measured(engine, problem, listen),
            false => PreparedProblem::new(engine, problem).map(|prepared| (prepared, Vec::new())),
        };
        match prepared {
            Ok((prepared, measured)) => {
                self.validate(&prepared, &mut found);
                self.check_generators(&prepared, &mut found);
                self.judge(&prepared, measured, &mut found, listen)?;
                self.time(&prepared, &mut found);
                self.feed_garbage(&prepared, &mut found);
                match crate::decoys::check(&prepared) {
                    Ok(None) => {}
                    Ok(Some(warning)) => found.note(Severity::Warning, warning),
                    Err(refusal) => found.note(Severity::Unsound, refusal),
                }
            }
            Err(error) => found.note(Severity::Unchecked, error),
        }
        for Finding { diagnostic, .. } in &mut found.findings {
            diagnostic.path = diagnostic.path.as_deref().map(|path| problem.shown(path));
        }
        if engine.interrupt.is_cancelled() { Err(Diagnostic::new("interrupted")) } else { Ok(found) }
    }

    /// The tests in runs of one subtask each, or no runs if there are no subtasks.
    fn sections(&self) -> Vec<Section> {
        let scoring = &self.problem.scoring;
        if !scoring.groups.iter().any(|group| group.listed) {
            return Vec::new();
        }
        let section_of = |&index: &usize| {
            let test = &self.problem.tests[index];
            let subtask =
                scoring.lineage(test.group).map(|group| &scoring.groups[group]).find(|group| group.listed);
            let loose = if test.sample { "sample" } else { "other" };
            subtask
                .map_or((loose, None), |group| (group.name.trim_start_matches("secret/"), Some(group.points)))
        };
        let sections: Vec<_> = self.tests.iter().map(section_of).collect();
        let section = |run: &[(&str, Option<f64>)]| Section {
            name: run[0].0.to_owned(),
            points: run[0].1,
            tests: run.len(),
        };
        sections.chunk_by(|a, b| a == b).map(section).collect()
    }

    fn omissions(&self) -> impl Iterator<Item = Diagnostic> {
        let problem = self.problem;
        let omissions = [
            (problem.origin.statement.is_none(), "there is no statement", "write one, such as statement.md"),
            (
                problem.jury.validators.is_empty() && problem.tests.iter().any(|test| test.is_pair()),
                "there is no validator, so the inputs are not checked",
                "add a program that reads an input, and exits with 0 or 42 if it is valid",
            ),
            (
                problem.jury.reference.is_none(),
                "there is no reference solution, so the answers are not checked",
                "file a solution under accepted/",
            ),
        ];
        let warning = |(_, message, help)| Diagnostic::new(message).at(&problem.root).help(help);
        omissions.into_iter().filter(|it| it.0).map(warning)
    }

    fn uses_every_test(&self) -> bool {
        self.tests.len() == self.problem.tests.len()
    }
}

/// What the validators alone find.
pub fn validate_inputs(prepared: &PreparedProblem) -> Vec<Finding> {
    let every_test = Vec::from_iter(0..prepared.problem.tests.len());
    let mut found = Verification::default();
    Verifier::new(prepared.problem, every_test, false).validate(prepared, &mut found);
    found.findings
}

/// The first few, and how many more there are.
fn some_of(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<&str> = names.iter().take(4).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Points at a solution's file, where it has one.
fn about(solution: &JurySolution, message: String) -> Diagnostic {
    Diagnostic { path: solution.source.path().map(Into::into), ..Diagnostic::new(message) }
}
