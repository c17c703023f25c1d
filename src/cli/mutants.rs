//! `judge verify --mutants`

use std::path::Path;

use clap::Args;

use super::flags::PlainFormat;
use super::stress::{SearchFlags, Spinner};
use super::{Status, output};
use crate::authoring::stress::record::{Mutation, Strength};
use crate::authoring::{TestWriter, Tools, mutants};
use crate::engine::{Engine, PreparedProblem};
use crate::language::Source;
use crate::problem::Problem;
use crate::report;
use crate::results::SCHEMA;
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Args)]
#[command(next_help_heading = "Mutants")]
#[command(group = clap::ArgGroup::new("for_mutants").multiple(true).requires("mutants")
    .args(["solution", "save", "seed", "runs", "budget", "shrink_budget", "max_size"]))]
pub struct MutantFlags {
    /// Measure the tests instead: how many small changes to an accepted solution do they reject?
    #[arg(long, conflicts_with = "tests")]
    pub mutants: bool,
    /// The solution to change, by its file's name or its path [default: the quickest to build]
    #[arg(long, value_name = "SOLUTION")]
    solution: Option<String>,
    /// Add the inputs that kill survivors to the tests
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    search: SearchFlags,
}

impl MutantFlags {
    /// A survivor fails the problem only while an input is known to kill it, and is no test.
    pub fn execute(&self, engine: &Engine, problems: &[Problem], format: PlainFormat) -> Result<Status> {
        let (mut status, mut measured) = (Status::Passed, Vec::new());
        for problem in problems.iter().filter(|problem| problem.diagnostics.faults.is_empty()) {
            let strength = match self.measure(engine, problem) {
                _ if engine.interrupt.is_cancelled() => return Ok(Status::Interrupted),
                Ok(strength) => strength,
                Err(error) => {
                    status = output::error(&error);
                    continue;
                }
            };
            if strength.survivors.iter().any(|it| it.input.is_some() && it.saved.is_none()) {
                status = status.max(Status::Failed);
            }
            if format == PlainFormat::Table {
                output::print(
                    if measured.is_empty() { "" } else { "\n" }.to_owned()
                        + &report::on_terminal(|| report::mutants(&strength)),
                )?;
            }
            measured.push(strength);
        }
        if format == PlainFormat::Json {
            output::print(report::json(&Mutation { schema: SCHEMA, problems: measured }))?;
        }
        Ok(status)
    }

    fn measure(&self, engine: &Engine, problem: &Problem) -> Result<Strength> {
        let (name, source) = self.choose(engine, problem)?;
        let mut writer = self.save.then(|| TestWriter::of(problem)).transpose()?;
        let spinner = Spinner::new("compiling");
        let mut makers = problem.test_makers();
        makers.reference.get_or_insert_with(|| source.clone());
        let problem = problem.for_new_tests(makers);
        let prepared = PreparedProblem::new(engine, &problem)?;
        let (tools, budget) = (Tools::new(&prepared)?, self.search.budget());
        mutants::measure(
            &tools,
            (&name, &source),
            budget,
            self.search.stated_time(),
            writer.as_mut(),
            &|it| spinner.say(it),
        )
    }

    fn choose(&self, engine: &Engine, problem: &Problem) -> Result<(String, Source)> {
        let filed = mutants::candidates(engine, problem);
        let is_wanted = |name: &str| self.solution.as_ref().is_none_or(|it| Path::new(name).ends_with(it));
        let reference = problem.jury.reference.as_ref().and_then(|it| Some((it.path()?.file_name()?, it)));
        match (filed.iter().find(|it| is_wanted(&it.name)), &self.solution, reference) {
            (Some(found), ..) => Ok((found.name.clone(), found.source.clone())),
            (None, Some(path), _) if Path::new(path).exists() => Ok((path.clone(), Source::at(path))),
            (None, Some(name), _) => {
                let error = Diagnostic::new(format!("`{}` has no accepted solution `{name}`", problem.name));
                Err(error.suggest(name, filed.iter().map(|it| it.name.as_str())))
            }
            (None, None, Some((name, source))) => Ok((name.display().to_string(), source.clone())),
            (None, None, None) => {
                Err(Diagnostic::new(format!("`{}` has no solution to mutate", problem.name))
                    .help("put one in solutions/accepted/, or name one with --solution"))
            }
        }
    }
}
