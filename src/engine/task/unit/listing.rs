//! Finds out which tests a suite holds, by running them all on the reference solution.

use super::unrun::{self, Listing};
use super::{Found, Status, Trial, catches};
use crate::build::{BuildError, Framework, Program, Suite};
use crate::engine::{Engine, PreparedProblem};
use crate::problem::{ListedTest, Problem, UnitTests};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::own_identity;
use crate::support::text::escape_line;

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
    if let Some(subjects) = &unit.suites[0].subjects {
        return Ok((vec![catches::list(&prepared, &unit.suites[0], subjects)?], None));
    }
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
    let mut written =
        Vec::from_iter(unit.suites.iter().flat_map(|suite| engine.builder.written_tests(suite, modules)));
    if unit.suites[0].framework.recipe().is_some() {
        // A framework adds to a name in ways of its own.
        let names = Vec::from_iter(
            listings.iter().flat_map(|it| it.ran.iter().map(|test| &test.name).chain(&it.skipped)),
        );
        written.retain(|part| !names.iter().any(|name| name.contains(&escape_line(part.trim()))));
    }
    let warning = unrun::check(&listings, &written).map_err(|fault| fault.at(&problem.root))?;
    let lists = listings.into_iter().map(|listing| listing.ran).collect();
    Ok((lists, warning.map(|warning| warning.at(&problem.root))))
}

fn list(prepared: &PreparedProblem, reference: &Program, suite: &Suite) -> Result<Listing> {
    let engine = prepared.engine;
    let cancel = &engine.interrupt;
    let harness = &prepared.harness(reference, suite, cancel)?;
    let fault = |message: String| Diagnostic::new(message).at(suite.place());
    let key = format!("unit listing {} {}", own_identity(), harness.key());
    if let Some(known) = engine.cache.recall(&key) {
        return Ok(known);
    }
    let limits = prepared.tool_limits();
    let trial = Trial { prepared, solution: reference, harness, limits, takes_shortcuts: false, cancel };
    let Found { tests, obstacle } = trial.find()?;
    if let Some(obstacle) = obstacle {
        let obstacle = reference.without_build_path(obstacle.as_bytes());
        let fault = fault(format!("with the reference, {}", String::from_utf8_lossy(&obstacle)));
        let lacks_jar = suite.framework == Framework::Junit && fault.message.contains(" does not exist");
        return Err(if lacks_jar {
            fault.help("put the library's jar in the problem's lib/")
        } else {
            fault
        });
    }
    // A test that is skipped for the reference can be passed by nobody.
    let mut listing = Listing { ran: Vec::new(), skipped: Vec::new() };
    for (test, status) in tests {
        let name = name_of(&test.name, suite);
        if status == Status::Skipped {
            listing.skipped.push(name);
        } else {
            listing.ran.push(ListedTest { name, ..test });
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
    let is_secret = !suite.is_public && suite.framework == Framework::Junit;
    match told.split_once('[') {
        Some((function, parameters)) if is_secret && !is_number(parameters) => escape_line(function),
        _ => escape_line(told),
    }
}
