//! `judge add`

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::{MachineFlags, ProblemFlags};
use super::{Status, open_session, output};
use crate::authoring::{Example, TestWriter, Tools};
use crate::engine::PreparedProblem;
use crate::problem::{Fallback, TestMakers};
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result, shorten};
use crate::support::text::escape_line;

const EXAMPLES: &str = "\
Examples:
  echo 1 2 | judge add                 The reference gives the answer
  judge add sample/2 --input in.txt --answer out.txt";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Add {
    /// Such as `big` or `sample/2` [default: the first free number]
    name: Option<String>,
    /// The test's input [default: standard input]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The test's answer [default: what the reference prints]
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
    #[command(flatten)]
    problems: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Add {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let session = open_session(interrupt)?;
        let fallback =
            if session.workspace.root.is_some() { Fallback::Never } else { Fallback::IfNoneAround };
        let problem = self.problems.one_or_here(&session, None, fallback)?;
        let mut writer = TestWriter::of(&problem)?;
        let name = match self.name.as_deref() {
            None => writer.free_name(""),
            Some("sample" | "sample/") => writer.free_name("sample/"),
            Some(name) => name.strip_suffix(".in").unwrap_or(name).to_owned(),
        };
        writer.check(&name)?;
        let answer = self.answer.as_ref().map(|path| std::fs::read(path).context("read the answer", path));
        let mut example = Example { answer: answer.transpose()?, input: self.read_input()? };

        // Only what is needed is built.
        let reference = problem.jury.reference.clone().filter(|_| example.answer.is_none());
        let problem =
            problem.for_new_tests(TestMakers { generator: None, reference, ..problem.test_makers() });
        let engine =
            session.engine_for_pairs(self.machine.settings(), std::slice::from_ref(&problem), &[])?;
        let prepared = PreparedProblem::new(&engine, &problem)?;
        let tools = Tools::new(&prepared)?;
        tools.validate_as(&name, &example, "the input")?;
        if example.answer.is_none() {
            example = tools.answered(example)?;
        }
        if let Some(twin) = writer.holder(&example.input) {
            output::warn(&Diagnostic::new("this test has the same input").at(twin));
        }
        announce("Added", &writer.put(&name, &example)?)?;
        Ok(Status::Passed)
    }

    fn read_input(&self) -> Result<Vec<u8>> {
        if let Some(path) = &self.input {
            return std::fs::read(path).context("read the input", path);
        } else if std::io::stdin().is_terminal() {
            output::note("type the input, and end it with Ctrl-D");
        }
        let mut input = Vec::new();
        match std::io::stdin().read_to_end(&mut input).context("read the input", "standard input")? {
            0 => Err(Diagnostic::new("the input is empty").help("if that is meant, give --input /dev/null")),
            _ => Ok(input),
        }
    }
}

/// Tells what became of a file.
pub fn announce(what: &str, path: &Path) -> Result<()> {
    output::print(format!("{what} {}\n", escape_line(shorten(path).as_os_str().as_encoded_bytes())))
}
