//! A runner that starts no process, for testing what stands on top of one.

use std::fs::File;
use std::sync::Mutex;
use std::time::Duration;

use super::{Ending, Finished, Invocation, Isolation, Level, Pair, PairOutcome, RunOutcome, Runner};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{AtOffset, head};

/// Given a program's last argument and its input, says what it prints and how it ends.
type Script = Box<dyn Fn(&str, &str) -> Result<(String, RunOutcome)> + Send + Sync>;

pub struct Fake {
    script: Script,
    isolation: Isolation,
    /// The last argument and the input of each run so far.
    pub runs: Mutex<Vec<(String, String)>>,
}

impl Fake {
    pub fn new(script: impl Fn(&str, &str) -> Result<(String, RunOutcome)> + Send + Sync + 'static) -> Self {
        let isolation = Isolation { level: Level::Limits, refusals: Vec::new() };
        Self { script: Box::new(script), isolation, runs: Mutex::default() }
    }
}

/// A run that broke no limit.
pub fn exited(code: i32, cpu_ms: u64) -> RunOutcome {
    let time = Duration::from_millis(cpu_ms);
    RunOutcome { ending: Ending::Exited(code), cpu: time, wall: time, ..RunOutcome::of_success(Vec::new()) }
}

impl Runner for Fake {
    fn run(
        &self,
        program: &Invocation,
        stdin: &File,
        stdout: Option<&File>,
        _: &Cancel,
    ) -> Result<Finished<'_>> {
        let name = program.spec.argv.last().unwrap().to_string_lossy().into_owned();
        let input = String::from_utf8(head(stdin, 1 << 20)).unwrap();
        self.runs.lock().unwrap().push((name.clone(), input.clone()));
        let (printed, outcome) = (self.script)(&name, &input)?;
        if let Some(stdout) = stdout {
            stdout.write_all_at(printed.as_bytes(), 0).unwrap();
        }
        Ok(Finished { outcome, folder: None })
    }

    fn run_pair(&self, _: &Pair, _: &Cancel) -> Result<PairOutcome<'_>> {
        Err(Diagnostic::new("this runner cannot connect two programs"))
    }

    fn isolation(&self) -> &Isolation {
        &self.isolation
    }
}
