//! A package for a contest system, in the ICPC format or in DOMjudge's dialect of it.

mod data;
mod manifest;
mod obstacles;
mod statement;
mod submissions;
mod validators;

use super::Package;
use crate::authoring::plan::Plan;
use crate::authoring::verify::record::{Finding, Severity};
use crate::authoring::verify::validate_inputs;
use crate::engine::{Engine, PreparedProblem};
use crate::problem::{JurySolution, Problem, Rule};
use crate::support::archive::ZipMember;
use crate::support::diagnostic::{Diagnostic, Result};

const ONLY_SOUND: &str = "only a sound problem is exported; see `judge verify`";

#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Icpc,
    Domjudge,
}

/// Judges the problem's solutions on the way, since the format's labels say more than ours do.
pub fn package(engine: &Engine, problem: &Problem, system: System) -> Result<Package> {
    let terms = Terms::of(problem, system);
    obstacles::check(problem, terms)?;
    Plan::survey(engine, problem)?.staleness().map_or(Ok(()), Err)?;
    let prepared = PreparedProblem::new(engine, problem)?;
    let mut export = Export { prepared: &prepared, problem, terms, package: Package::default() };
    export.check_inputs()?;
    let shared_flags = export.add_data()?;
    export.add_manifest(&shared_flags);
    export.add_validators()?;
    export.add_statement()?;
    export.add_submissions()?;
    Ok(export.package)
}

/// What kind of package a problem makes.
#[derive(Clone, Copy)]
struct Terms {
    system: System,
    /// DOMjudge knows the legacy format best. Only the draft of 2023-07 has a time limit, Markdown and several passes.
    is_legacy: bool,
    /// A contest takes a problem as passed or failed, unless the author has plans for its points.
    is_scoring: bool,
    /// Whether the output validator may give a part of a test's points.
    awards_points: bool,
}

impl Terms {
    fn of(problem: &Problem, system: System) -> Self {
        let scoring = &problem.scoring;
        let has_subtasks = scoring.groups.iter().any(|group| group.listed);
        let has_plans = has_subtasks
            || !problem.origin.is_native
            || problem.jury.solutions.iter().any(JurySolution::needs_score);
        let is_scoring = has_plans && !scoring.pass_fail && scoring.root().rule != Rule::All;
        let takes_parts =
            !has_subtasks || scoring.groups.iter().any(|group| group.listed && group.rule != Rule::All);
        Self {
            system,
            is_legacy: system == System::Domjudge && problem.task.passes() == 1,
            is_scoring,
            awards_points: is_scoring && takes_parts && problem.judges_by_program(),
        }
    }
}

/// A package that is being filled. Each of the other files adds one part of it.
struct Export<'a> {
    prepared: &'a PreparedProblem<'a>,
    problem: &'a Problem,
    terms: Terms,
    package: Package,
}

impl Export<'_> {
    fn check_inputs(&mut self) -> Result<()> {
        for Finding { severity, diagnostic } in validate_inputs(self.prepared) {
            match severity {
                Severity::Unsound => return Err(diagnostic.help(ONLY_SOUND)),
                Severity::Unchecked => self.warn(diagnostic),
                // These are about line ends, which are mended in the package.
                Severity::Warning => {}
            }
        }
        Ok(())
    }

    fn add_text(&mut self, name: impl Into<String>, text: impl Into<Vec<u8>>) {
        self.package.add(ZipMember::bytes(name, text));
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.package.warnings.push(warning);
    }

    fn title(&self) -> &str {
        self.problem.title.as_ref().unwrap_or(&self.problem.toolchain.program_name)
    }
}

/// The format allows only these letters in a file's name, and neither `.` nor `-` at its start.
fn legal_name(name: &str) -> String {
    let is_legal = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    let name = name.replace(|letter| !is_legal(letter), "_");
    if name.starts_with(['.', '-']) { format!("_{name:.200}") } else { format!("{name:.200}") }
}

/// A text for YAML, which reads JSON too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
