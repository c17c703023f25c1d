//! `judge batch`

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use clap::Args;

use super::flags::{MachineFlags, ProblemFlags};
use super::{Status, open_session, output};
use crate::batch;
use crate::engine::Engine;
use crate::grading::gradebook::Shard;
use crate::problem::Problem;
use crate::problem::config::Settings;
use crate::session::Session;
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result};

const EXAMPLES: &str = r#"Each line is a request, and gets a line with its `id` as soon as it is judged:
  {"id": "a", "language": "python", "source": "print(input())", "tests": [{"input": "1", "output": "1"}]}
  {"id": "b", "language": "cpp", "source": "...", "problem": "xyzzy", "time_limit": "1s"}
  {"id": "c", "language": "python", "source": "def f(): return 1", "check": "assert f() == 1"}

Exit codes: 0 every line was judged, whatever its verdict; 2 not every line was; 130 interrupted"#;

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("problems", |flag| flag.help("The problem of a request that names none")))]
pub struct Batch {
    /// The requests, as JSON lines [default: standard input]
    file: Option<PathBuf>,
    /// Skip a request's tests after its first failure
    #[arg(long)]
    fail_fast: bool,
    /// Judge only every Nth request, starting with the Kth
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    problems: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Batch {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let file = self.file.clone().filter(|path| path.as_os_str() != "-");
        let input: Box<dyn Read + Send> = match &file {
            Some(path) => Box::new(File::open(path).context("read the requests", path)?),
            None => Box::new(io::stdin()),
        };
        if self.problems.problems.len() > 1 {
            return Err(
                Diagnostic::new("this command takes one problem").help("name the others in the requests")
            );
        }
        let settings = self.problems.settings();
        settings.check()?;
        let session = open_session(interrupt)?;
        // The requests hold answers, and other people's code.
        let mut engine = session.engine_for_pairs(self.machine.settings(), &[], file.as_slice())?;
        self.machine.ensure_confined(&engine)?;
        engine.reads_signatures = true;
        engine.builder.keeps_submissions = false;

        let batch = batch::Batch {
            engine: &engine,
            load: &|name, settings| load(&session, &engine, name, settings),
            problem: self.problems.problems.first().map(String::as_str),
            settings,
            fail_fast: self.fail_fast,
            shard: self.shard,
        };
        let are_all_judged = batch.run(BufReader::with_capacity(1 << 16, input), io::stdout())?;
        Ok(if are_all_judged { Status::Passed } else { Status::Trouble })
    }
}

fn load(session: &Session, engine: &Engine, name: &str, settings: Settings) -> Result<Problem> {
    let mut found = session.catalog(settings).select(&[name.to_owned()])?.problems;
    if found.len() != 1 {
        return Err(Diagnostic::new(format!(
            "`problem` must name one problem, and this names {}",
            found.len()
        )));
    }
    let problem = found.remove(0)?;
    let problem = engine.list_unit_tests(&problem).unwrap_or(problem);
    problem.diagnostics.warnings.iter().for_each(output::warn);
    Ok(problem)
}
