//! Frameworks that are run by a command and write a report. A [`Recipe`] says how each is built and run.

mod layout;
mod recipe;
mod script;
mod steps;

use std::sync::Arc;

pub use recipe::{Recipe, ReportFormat, Together};

use self::script::{Words, filled, quoted};
use self::steps::{Steps, refusal_apart};
use super::{Suite, SuiteFile};
use crate::build::job::JobError;
use crate::build::{Builder, Program, Purpose};
use crate::runner::Invocation;
use crate::submission::Project;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::slashed;
use crate::support::path::{folder, stem};
use crate::support::text::pattern;
use crate::support::units::Limits;

/// What runs some of a suite's tests in one process.
pub struct TestCommand {
    /// The file or the folder of its tests.
    pub group: String,
    /// What the names of its tests start with.
    pub prefix: Option<String>,
    /// Or else the compiler's refusal.
    pub program: Result<Program, String>,
    pub recipe: Arc<Recipe>,
    words: Words,
}

/// Compiles a solution that has no `main`, with the framework and without any test.
pub fn check(
    builder: &Builder,
    project: &Project,
    recipe: &Recipe,
    suite: &Suite,
    purpose: Purpose,
) -> Result<(), JobError> {
    let mut steps = Steps::new(builder, recipe, &project.language, suite, purpose)?;
    let checked = steps.library(project);
    if matches!(checked, Err(JobError::Refused(_))) {
        builder.ensure_runtime_works(&project.language)?;
    }
    checked.map(drop)
}

pub fn commands(
    builder: &Builder,
    solution: &Program,
    recipe: &Arc<Recipe>,
    suite: &Suite,
    purpose: Purpose,
) -> Result<Vec<TestCommand>> {
    let project =
        solution.project.as_ref().ok_or_else(|| Diagnostic::new("unit tests need a solution's source"))?;
    let mut steps = Steps::new(builder, recipe, &project.language, suite, purpose)?;
    let library = refusal_apart(steps.library(project))?;
    let mut commands = Vec::new();
    for (group, tests) in groups(recipe, suite) {
        let mut steps = steps.clone();
        let program = match &library {
            Ok(layout) => refusal_apart(steps.program(solution, layout.clone(), &tests))?,
            Err(said) => Err(said.clone()),
        };
        let prefix = (recipe.together == Together::File).then(|| stem(&tests[0].name).to_owned());
        commands.push(TestCommand { group, prefix, program, recipe: recipe.clone(), words: steps.words });
    }
    Ok(commands)
}

fn groups<'a>(recipe: &Recipe, suite: &'a Suite) -> Vec<(String, Vec<&'a SuiteFile>)> {
    let mut groups: Vec<(String, Vec<&SuiteFile>)> = Vec::new();
    for file in suite.test_files() {
        let group = match recipe.together {
            Together::File => slashed(&file.name),
            Together::Folder => slashed(folder(&file.name)),
            Together::Suite => String::new(),
        };
        match groups.iter_mut().find(|(known, _)| *known == group) {
            Some((_, files)) => files.push(file),
            None => groups.push((group, vec![file])),
        }
    }
    groups
}

impl TestCommand {
    /// A run that writes `report`. It is of all its tests, or of the one with this class and name.
    pub fn invoke<'a>(
        &self,
        program: &Program,
        report: &str,
        test: Option<(&str, &str)>,
        limits: Limits,
    ) -> Invocation<'a> {
        let mut words = self.words.clone();
        words.insert("report", report.to_owned());
        let mut script = &self.recipe.command;
        if let Some(((class, name), single)) = test.zip(self.recipe.single.as_ref()) {
            let whole = if class.is_empty() { name.to_owned() } else { format!("{class} {name}") };
            let escaped = pattern!(r"[[:punct:]&&[^_/]]").replace_all(&whole, r"\$0");
            words.extend([
                ("class", quoted([class])),
                ("name", quoted([name])),
                ("pattern", quoted([escaped])),
            ]);
            script = single;
        }
        let mut invocation = program.invoke(&["-c", &filled(&self.recipe, script, &words)], limits);
        invocation.keeps_folder = true;
        invocation
    }
}
