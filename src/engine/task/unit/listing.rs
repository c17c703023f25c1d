//! Finds out which tests a suite holds, by running them all on the reference solution.

use super::unrun::{self, Listing};
use super::{Round, Status, drive};
use crate::build::{BuildError, Program, Suite};
use crate::engine::{Engine, PreparedProblem, evidence, verdict};
use crate::problem::{ListedTest, Problem, UnitTests};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::own_identity;
use crate::support::text::{escape_line, escape_text};

/// In one suite.
pub const MAX_TESTS: u32 = 10_000;

impl Engine {
    /// The problem with its unit tests among its tests, if it has any that are yet to be listed.
    /// What keeps them from being listed becomes a fault of that problem.
    pub fn list_unit_tests(&self, problem: &Problem) -> Option<Problem> {
        let unit = problem.task.unlisted()?;
        let reference = problem.jury.reference.as_ref().and_then(|source| source.path());
        // The last suite has the files of the others too.
        let problem = match reference
            .zip(unit.suites.last())
            .map(|(path, suite)| self.builder.imported_modules(path, suite))
        {
            Some(Ok(modules)) => problem.with_modules(modules),
            Some(Err(fault)) => return Some(problem.with_unit_tests(Err(fault))),
            None => problem.clone(),
        };
        Some(match lists(self, &problem, unit) {
            Ok((lists, warning)) => problem.with_unit_tests(Ok(lists)).with_warning(warning),
            Err(fault) => problem.with_unit_tests(Err(fault)),
        })
    }
}

/// The tests of each suite, and a warning of those that do not run.
fn lists(
    engine: &Engine,
    problem: &Problem,
    unit: &UnitTests,
) -> Result<(Vec<Vec<ListedTest>>, Option<Diagnostic>)> {
    if let Some(list) = &unit.given_list {
        return Ok((vec![list.clone()], None));
    }
    let prepared = PreparedProblem::new(engine, problem)?;
    let source =
        problem.jury.reference.as_ref().ok_or_else(|| Diagnostic::new("there is no reference solution"))?;
    let reference = prepared.build(source, &engine.interrupt).map_err(|failure: BuildError| {
        failure.about("the reference", source.path().unwrap_or(&problem.root))
    })?;
    let listed = engine.each(&unit.suites, |suite| list(&prepared, &reference, suite));
    let mut listings: Vec<Listing> = listed.into_iter().collect::<Result<_>>()?;
    // A hidden file may import a public one's class, and the framework then finds that again.
    if let [public, hidden] = listings.as_mut_slice() {
        hidden.ran.retain(|test| public.ran.iter().all(|known| known.id != test.id));
    }
    let modules = &problem.requirements.modules;
    let written =
        Vec::from_iter(unit.suites.iter().flat_map(|suite| engine.builder.written_tests(suite, modules)));
    let warning = unrun::check(&listings, &written).map_err(|fault| fault.at(&problem.root))?;
    let lists = listings.into_iter().map(|listing| listing.ran).collect();
    Ok((lists, warning.map(|warning| warning.at(&problem.root))))
}

fn list(prepared: &PreparedProblem, reference: &Program, suite: &Suite) -> Result<Listing> {
    let engine = prepared.engine;
    let harness = prepared.harness(reference, suite, &engine.interrupt)?;
    let fault = |message: String| Diagnostic::new(message).at(suite.place());
    if let Some(error) = harness.compile_error("") {
        return Err(fault(format!("the tests do not compile against the reference:\n{}", error.trim_end())));
    }
    let key = format!("unit listing {} {}", own_identity(), harness.program.key);
    if let Some(known) = engine.cache.recall(&key) {
        return Ok(known);
    }
    let limits = prepared.tool_limits();
    let Round { transcript, outcome } = drive(prepared, &harness.program, &[], limits, &engine.interrupt)?;
    let is_broken = |status| !matches!(status, Status::Passed | Status::Skipped);
    let stopper =
        |end: &&super::End| is_broken(end.status) && (end.name.is_none() || !transcript.is_complete());
    if let Some(end) = transcript.ends.iter().rfind(stopper) {
        let place = escape_line(end.name.as_ref().unwrap_or(&end.id));
        return Err(fault(format!(
            "`{place}` fails with the reference:\n{}",
            escape_text(end.trace.trim_end())
        )));
    }
    if let Some(open) = transcript.open.last() {
        let cause = verdict::of_limits(&outcome, &limits)
            .map_or(outcome.ending.to_string(), |broken| broken.reason().into());
        let message = format!("with the reference, the run of the tests {cause}, at `{}`", escape_line(open));
        return Err(fault(evidence::with_stderr(message, &outcome.stderr)));
    }
    // A test that is skipped for the reference can be passed by nobody.
    let mut listing = Listing { ran: Vec::new(), skipped: Vec::new() };
    for end in transcript.ends {
        let Some(name) = end.name.map(|name| name_of(&name, suite)) else { continue };
        if end.status == Status::Skipped {
            listing.skipped.push(name);
        } else {
            listing.ran.push(ListedTest { name, id: end.id });
        }
    }
    if listing.ran.is_empty() && !listing.skipped.is_empty() {
        let message = format!("with the reference, every test is skipped, such as {}", listing.skipped[0]);
        return Err(fault(message).help("enable them"));
    } else if listing.ran.is_empty() {
        return Err(
            fault("these files hold no test that runs".into()).help(suite.framework.how_to_write_tests())
        );
    }
    engine.cache.remember(&key, &listing);
    Ok(listing)
}

/// JUnit 4 puts a test's parameters in its name, and those of a hidden test are secret. They get numbers later.
fn name_of(told: &str, suite: &Suite) -> String {
    let is_number = |text: &str| text.chars().all(|letter| letter.is_ascii_digit() || "[]".contains(letter));
    match told.split_once('[') {
        Some((function, parameters)) if !suite.is_public && !is_number(parameters) => escape_line(function),
        _ => escape_line(told),
    }
}
