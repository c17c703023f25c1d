//! The student writes the tests. One of them catches a planted fault if it passes on the reference and fails on that.

use std::path::Path;
use std::sync::OnceLock;

use super::{Ended, Found, Status, Trial};
use crate::build::{Assignment, Program, Purpose, Subjects, Suite};
use crate::engine::attempt::TestAttempt;
use crate::engine::{PreparedProblem, TestRun, retry, verdict};
use crate::language::Source;
use crate::problem::ListedTest;
use crate::results::Verdict;
use crate::submission::{Project, Requirements};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::Limits;

const MOST_NAMED: usize = 5;

/// The problem's solutions, which are built once for a class.
#[derive(Default)]
pub struct BuiltSubjects(OnceLock<Result<Built>>);

struct Built {
    /// What the problem would ask of a solution.
    requirements: Requirements,
    reference: Program,
    faults: Vec<Program>,
}

/// A row for each fault, once it is known that they all build.
pub fn list(prepared: &PreparedProblem, helpers: &Suite, subjects: &Subjects) -> Result<Vec<ListedTest>> {
    built(prepared, helpers, subjects)?;
    let row = |(index, (name, _)): (usize, &(String, _))| ListedTest {
        id: index.to_string(),
        name: format!("catches/{name}"),
        ..ListedTest::default()
    };
    Ok(subjects.faults.iter().enumerate().map(row).collect())
}

pub fn run(
    prepared: &PreparedProblem,
    helpers: &Suite,
    subjects: &Subjects,
    runs: &[TestRun],
    limits: Limits,
) -> Result<Vec<TestAttempt>> {
    let built = built(prepared, helpers, subjects)?;
    let TestRun { program: tests, cancel, takes_shortcuts, .. } = runs[0];
    let project =
        tests.project.as_ref().ok_or_else(|| Diagnostic::new("the tests must be handed in as source"))?;
    let suite = prepared.engine.builder.suite_of(tests, project, helpers);
    let purpose = purpose(prepared, &built.requirements, cancel);

    let harness = &prepared.engine.builder.harness(&built.reference, &suite, purpose)?;
    let on_reference =
        Trial { prepared, solution: &built.reference, harness, limits, takes_shortcuts, cancel };
    let found =
        if suite.files.iter().any(|file| file.holds_tests) { on_reference.find()? } else { Found::default() };
    let sound = Vec::from_iter(
        found.tests.iter().filter(|(_, status)| *status == Status::Passed).map(|(test, _)| test),
    );
    // Tests that pass by chance would fail on some fault by chance too.
    let again = if sound.is_empty() { Vec::new() } else { on_reference.run(&sound)? };
    let is_steady = again.iter().all(|ended| ended.decision.verdict() == Verdict::Ac);
    let remark = remark(&found, is_steady, project);

    let mut attempts = Vec::new();
    for run in runs {
        let index = run.test.listed().and_then(|listed| listed.id.parse::<usize>().ok());
        let fault = index
            .and_then(|index| built.faults.get(index))
            .ok_or_else(|| Diagnostic::new("the fault is gone"))?;
        let mut ended = Vec::new();
        if is_steady && !sound.is_empty() {
            let harness = &prepared.engine.builder.harness(fault, &suite, purpose)?;
            ended = Trial { solution: fault, harness, ..on_reference }.run(&sound)?;
        }
        let is_caught = ended.iter().any(|ended| ended.decision.verdict().is_failure());
        let mut result =
            verdict::of_catch(is_caught, !sound.is_empty() && is_steady, remark.as_deref()).on(run.test);
        // It tells only of the student's own tests.
        result.sample = true;
        let is_in_doubt = again.iter().chain(&ended).any(|it| may_be_load(it, &limits));
        attempts.push(TestAttempt { is_in_doubt, ..TestAttempt::certain(result) });
    }
    Ok(attempts)
}

fn may_be_load(ended: &Ended, limits: &Limits) -> bool {
    ended.decision.verdict().is_failure() && retry::may_be_load(&ended.outcome, limits)
}

/// What is wrong with the tests themselves. It has no word that they do not, since they could quote the reference.
fn remark(found: &Found, is_steady: bool, tests: &Project) -> Option<String> {
    let failing =
        found.tests.iter().filter(|(_, status)| !matches!(status, Status::Passed | Status::Skipped));
    let names = failing.filter_map(|(test, _)| test.name.split('[').next()?.rsplit('/').next());
    let is_written =
        |name: &&str| tests.bundle.files.values().any(|text| bstr::ByteSlice::contains_str(&text[..], name));
    let mut names = Vec::from_iter(names.filter(is_written).map(crate::support::text::escape_line));
    names.dedup();
    names.truncate(MOST_NAMED);
    if !is_steady {
        Some("your tests pass on a right solution one time and fail the next".into())
    } else if !names.is_empty() {
        Some(format!("these fail on a right solution, and so catch nothing: {}", names.join(", ")))
    } else if found.obstacle.is_some() {
        Some("with a right solution, your tests do not compile, load or run to their end".into())
    } else {
        found.tests.is_empty().then(|| "no test was found in your files".into())
    }
}

fn built<'p>(prepared: &'p PreparedProblem, helpers: &Suite, subjects: &Subjects) -> Result<&'p Built> {
    let build_all = || {
        let builder = &prepared.engine.builder;
        let modules = builder.imported_modules(&subjects.reference, helpers)?;
        let requirements = Requirements {
            is_tests: false,
            modules,
            files: Vec::new(),
            ..prepared.problem.requirements.clone()
        };
        let build = |what: &str, path: &Path| {
            let purpose = purpose(prepared, &requirements, &prepared.engine.interrupt);
            builder.build(&Source::at(path), purpose).map_err(|failure| failure.about(what, path))
        };
        let reference = build("the reference", &subjects.reference)?;
        let faults = subjects
            .faults
            .iter()
            .map(|(_, path)| build("the faulty solution", path))
            .collect::<Result<_>>()?;
        Ok(Built { requirements, reference, faults })
    };
    prepared.subjects.0.get_or_init(build_all).as_ref().map_err(Clone::clone)
}

fn purpose<'a>(
    prepared: &'a PreparedProblem,
    requirements: &'a Requirements,
    cancel: &'a Cancel,
) -> Purpose<'a> {
    Purpose {
        assignment: Some(Assignment { requirements, ..prepared.assignment() }),
        ..prepared.purpose(cancel)
    }
}
