//! `judge export`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::add::announce;
use super::flags::{MachineFlags, ProblemFlags};
use super::problems::status_of_problems;
use super::stress::Spinner;
use super::{Status, open_session, output};
use crate::authoring::export::contest::{self, System};
use crate::authoring::export::{Package, gradescope, students};
use crate::engine::{Engine, PreparedProblem};
use crate::problem::Problem;
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

const EXAMPLES: &str = "\
Examples:
  judge export -p homework --to students --out kit.zip
  judge export -p homework --to gradescope --out autograder.zip
  judge export -p sum --to domjudge --out sum.zip";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    /// Whom it is for
    #[arg(long, value_name = "KIND")]
    to: Destination,
    /// The zip to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    problems: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Destination {
    /// A kit with nothing secret in it, for `judge run -p kit.zip SOLUTION`
    Students,
    /// A whole autograder
    Gradescope,
    /// A contest package, as Kattis and problemtools read it
    Icpc,
    /// A contest package to upload to DOMjudge
    Domjudge,
}

impl Export {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        self.check_out()?;
        let session = open_session(interrupt)?;
        let (mut problems, mut status) = self.problems.all(&session)?;
        let engine = session.engine(self.machine.settings(), &mut problems, &[])?;
        status = status.max(status_of_problems(&problems));
        if status != Status::Passed {
            return Ok(status);
        }
        for problem in &problems {
            match PreparedProblem::new(&engine, problem) {
                Ok(prepared) => crate::decoys::check(&prepared)?.iter().for_each(output::warn),
                // What is exported is judged elsewhere, where the tools that are missing here may be.
                Err(error) => output::warn(&Diagnostic {
                    message: format!("the tests were not tried here: {}", error.message),
                    ..error
                }),
            }
        }
        let overrides = self.problems.repeated();
        let package = match (self.to, problems.as_slice()) {
            (Destination::Students, _) if !overrides.is_empty() => {
                let error = Diagnostic::new(format!("a kit cannot hold {}", overrides.join(" ")));
                return Err(error.help("write that in problem.toml"));
            }
            (Destination::Students, _) => students::package(&problems)?,
            (Destination::Gradescope, [problem]) => {
                gradescope::package(problem, &session.languages()?, &overrides)?
            }
            (Destination::Gradescope, _) => {
                return Err(Diagnostic::new("an autograder is for one problem").help("name it with -p"));
            }
            (Destination::Icpc, [problem]) => Self::for_contest(&engine, problem, System::Icpc)?,
            (Destination::Domjudge, [problem]) => Self::for_contest(&engine, problem, System::Domjudge)?,
            (Destination::Icpc | Destination::Domjudge, _) => {
                return Err(Diagnostic::new("a contest package holds one problem").help("name it with -p"));
            }
        };
        package.warnings.iter().for_each(output::warn);
        package.write(&self.out)?;
        announce("Wrote", &self.out)?;
        Ok(Status::Passed)
    }

    fn for_contest(engine: &Engine, problem: &Problem, system: System) -> Result<Package> {
        let _spinner = Spinner::new("judging the solutions");
        contest::package(engine, problem, system)
    }

    /// A slip must not replace a file of the user's with a zip.
    fn check_out(&self) -> Result<()> {
        if self.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            return Ok(());
        }
        Err(Diagnostic::new("what is exported is a zip")
            .at(&self.out)
            .help("give --out a name that ends in .zip"))
    }
}
