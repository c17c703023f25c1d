//! `judge fix`

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::flags::{MachineFlags, PlainFormat, ProblemFlags};
use super::problems::{screen, status_of_problems};
use super::stress::Spinner;
use super::{Status, open_session, output};
use crate::authoring::stress::generated_tests;
use crate::build::Resolved;
use crate::diagnose::fix::{DEFAULT_BUDGET, FixSettings, Fixer, Patient, can_fix};
use crate::engine::{Options, PreparedProblem, Submission};
use crate::language::Source;
use crate::report::{self, FixReport};
use crate::results::Verdict;
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::units::parse_time_limit;

const EXAMPLES: &str = "\
Examples:
  judge fix -p homework sol.c
  judge fix sol.py --budget 1m

It prints a unified diff of at most three lines, and changes no file. C, C++, Python and Java.

Exit codes: 0 a fix was found or none is needed, 1 none was found, 2 the solution could not be judged";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Fix {
    /// A source file or a source folder
    solution: PathBuf,
    /// Stop searching after this long
    #[arg(long, value_name = "TIME", default_value = DEFAULT_BUDGET, value_parser = parse_time_limit)]
    budget: Duration,
    /// How to print the result
    #[arg(long, default_value = "table")]
    format: PlainFormat,
    #[command(flatten)]
    problems: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

/// What `fix` and `grade --fixes` ask of the search.
pub fn settings(budget: Duration) -> FixSettings {
    FixSettings { budget, generate: generated_tests }
}

impl Fix {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        self.solution.metadata().context("read the solution", &self.solution)?;
        let session = open_session(interrupt)?;
        let (mut problems, _) = screen(vec![Ok(self.problems.one(&session, Some(&self.solution))?)]);
        let machine = self.machine.settings().for_solver();
        let engine = session.engine(machine, &mut problems, std::slice::from_ref(&self.solution))?;
        if status_of_problems(&problems) != Status::Passed {
            return Ok(Status::Trouble);
        }

        let spinner = Spinner::new("judging");
        let prepared = PreparedProblem::new(&engine, &problems[0])?;
        let source = Source::at(&self.solution);
        let resolution =
            match prepared.resolution_of(&source).map_err(|it| it.about("the solution", &self.solution))? {
                Resolved::Sources(resolution) if can_fix(&resolution.chosen.language) => resolution,
                _ => {
                    let error =
                        Diagnostic::new("a fix is searched for only in source in C, C++, Python or Java");
                    return Err(error
                        .at(&self.solution)
                        .help("`judge stress` finds a small failing input in any language"));
                }
            };
        let submission =
            Submission { resolution: Some(resolution.clone()), ..Submission::new(&problems[0], "", source) };
        let options = Options { fail_fast: true, ..Options::default() };
        let judgement = engine.judge(std::slice::from_ref(&submission), &options, &mut |_| ())?.remove(0);

        let result = match judgement.verdict {
            Verdict::Ac => FixReport::needless(),
            verdict if verdict.is_failure() => {
                let patient =
                    Patient { submission: &submission, project: &resolution.chosen, judgement: &judgement };
                let observe = |tried| spinner.say(format!("{} tried", report::count(tried, "edit")));
                let fixer = Fixer::new(&prepared, settings(self.budget), Vec::new());
                FixReport::of(fixer.search(patient, engine.jobs, &observe)?)
            }
            _ => {
                let error = Diagnostic::new(judgement.message.unwrap_or_default());
                return Err(error.at(&self.solution).help("see what `judge run` says of it"));
            }
        };
        drop(spinner);
        if interrupt.is_cancelled() {
            return Ok(Status::Interrupted);
        }
        match self.format {
            PlainFormat::Json => output::print(report::json(&result))?,
            PlainFormat::Table => {
                output::print(result.diff())?;
                output::note(&result.summary());
            }
        }
        Ok(if result.found || !result.needed { Status::Passed } else { Status::Failed })
    }
}
