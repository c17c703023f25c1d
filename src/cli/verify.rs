//! `judge verify`

use clap::Args;

use super::flags::{MachineFlags, PlainFormat, ProblemFlags, TestFlags};
use super::problems::status_of_problems;
use super::progress::Progress;
use super::{Status, open_session, output};
use crate::authoring::verify::Verifier;
use crate::authoring::verify::record::{Severity, Verification, Verified};
use crate::engine::Engine;
use crate::problem::Problem;
use crate::report;
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

const EXAMPLES: &str = "\
Examples:
  judge verify                         Every problem here
  judge verify -p xyzzy -v             One problem, with a row for each test
  judge verify -p contest.zip --format json

In the matrix `.` is a pass, `-` was not run, and a letter is the first of a verdict. Each group has a column.
`!` marks a solution that does not get its label, and `?` one for which -t leaves that open.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Verify {
    #[command(flatten)]
    tests: TestFlags,
    /// Show a row for each test, and go on after a solution's first time-out
    #[arg(short, long)]
    verbose: bool,
    /// How to print the results
    #[arg(long, default_value = "table")]
    format: PlainFormat,
    #[command(flatten)]
    problems: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    mutants: super::mutants::MutantFlags,
}

impl Verify {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let session = open_session(interrupt)?;
        let (mut problems, mut status) = self.problems.all(&session)?;
        let engine = session.engine(self.machine.settings(), &mut problems, &[])?;
        status = status.max(status_of_problems(&problems));
        if self.mutants.mutants {
            return Ok(status.max(self.mutants.execute(&engine, &problems, self.format)?));
        }
        let mut verified = Vec::new();
        for (problem, tests) in self.tests.choose(&problems, |problem| problem)? {
            let verification = self.verify(&engine, problem, tests)?;
            status = status.max(self.show(problem, &verification, verified.is_empty())?);
            verified.push(verification);
        }
        if self.format == PlainFormat::Json {
            output::print(report::json(&Verified::new(
                engine.runner.isolation().level.to_string(),
                &verified,
            )))?;
        }
        Ok(status)
    }

    fn verify(&self, engine: &Engine, problem: &Problem, tests: Vec<usize>) -> Result<Verification> {
        let verifier = Verifier::new(problem, tests, self.verbose);
        let progress = Progress::new(&verifier.submissions());
        verifier.run(engine, &mut |event| progress.listen(event))
    }

    fn show(&self, problem: &Problem, verification: &Verification, is_first: bool) -> Result<Status> {
        let table =
            |text: String| if self.format == PlainFormat::Table { output::print(text) } else { Ok(()) };
        table(
            if is_first { "" } else { "\n" }.to_owned()
                + &report::on_terminal(|| report::verify::matrix(verification, self.verbose)),
        )?;
        // These were told when the problem was read.
        let is_told = |it: &Diagnostic| {
            problem.diagnostics.faults.contains(it) || problem.diagnostics.warnings.contains(it)
        };
        for finding in verification.findings.iter().filter(|it| !is_told(&it.diagnostic)) {
            match finding.severity {
                Severity::Warning => output::warn(&finding.diagnostic),
                Severity::Unsound | Severity::Unchecked => _ = output::error(&finding.diagnostic),
            }
        }
        table(report::on_terminal(|| report::verify::summary(verification)))?;
        Ok(match verification.worst() {
            Some(Severity::Unchecked) => Status::Trouble,
            Some(Severity::Unsound) => Status::Failed,
            Some(Severity::Warning) | None => Status::Passed,
        })
    }
}
