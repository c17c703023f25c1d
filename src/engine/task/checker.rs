//! Runs an author's checker, confined and limited like any program.

use std::fs::File;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::protocol::{
    self, ANSWER, CheckerResult, CheckerRole, FEEDBACK, INPUT, JUDGE_MESSAGE, NEXT_PASS, OUTPUT, Reply,
};
use super::{Pass, manager};
use crate::build::Program;
use crate::engine::{evidence, test_data, verdict};
use crate::problem::{JurySolution, Problem, Protocol};
use crate::runner::{Content, Finished, Invocation};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{empty_input, head, memory_file, seal};
use crate::support::text::escape_line;
use crate::support::units::Limits;

/// More than any reply needs.
const REPLY_BYTES: usize = 64 << 10;
/// What the ICPC format lets a validator write.
const FEEDBACK_BYTES: usize = 8 << 20;

/// A checker or an interactor, ready to run.
pub struct BuiltChecker {
    pub program: Program,
    pub protocol: Protocol,
    pub role: CheckerRole,
}

/// What the checkers made of one pass.
#[derive(Default)]
pub struct Checked {
    pub result: CheckerResult,
    pub next_pass: Option<NextPass>,
}

/// What one pass of a multi-pass task leaves for the next.
pub struct NextPass {
    pub input: File,
    pub feedback: Vec<(PathBuf, File)>,
}

/// The output that a checker judged, and its own. An interactor has a dialogue in their place.
#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    judged: &'a File,
    printed: &'a File,
}

impl Checked {
    /// The later checker decides. If it accepts and gives no score, the earlier one's stands.
    pub fn then(self, later: Self) -> Self {
        let earlier_credit = self.result.credit.filter(|_| later.result.accepted);
        let credit = later.result.credit.or(earlier_credit);
        Self {
            result: CheckerResult { credit, ..later.result },
            next_pass: later.next_pass.or(self.next_pass),
        }
    }
}

/// All the checkers must accept.
pub fn check(pass: &Pass, output: &File) -> Result<Checked> {
    let mut checked = Checked::default();
    for checker in &pass.prepared.checkers {
        checked = checked.then(checker.check(pass, output)?);
        if !checked.result.accepted {
            break;
        }
    }
    Ok(checked)
}

impl BuiltChecker {
    fn check(&self, pass: &Pass, output: &File) -> Result<Checked> {
        let mut program = self.invocation(pass)?;
        let stdin = if self.protocol == Protocol::Icpc {
            output
        } else {
            program.place(OUTPUT, Content::File(output));
            &empty_input()?
        };
        let stdout = memory_file()?;
        let finished = pass.prepared.engine.runner.run(&program, stdin, Some(&stdout), pass.run.cancel)?;
        self.read(pass, &finished, Some(Outputs { judged: output, printed: &stdout }), &program.spec.limits)
    }

    /// With the files and the arguments that its protocol promises it, but for the output.
    pub fn invocation<'a>(&self, pass: &Pass<'a>) -> Result<Invocation<'a>> {
        let test = pass.run.test;
        let limits = pass.prepared.tool_limits();
        let mut arguments = protocol::arguments(self.protocol, self.role).to_vec();
        // A testlib interactor would take a further argument for the name of a report.
        if self.protocol == Protocol::Icpc || self.role == CheckerRole::Checker {
            arguments.extend(test.checker_args.iter().map(String::as_str));
        }
        let mut program = match self.role {
            CheckerRole::Manager => manager::invoke(&self.program, limits),
            CheckerRole::Checker | CheckerRole::Interactor => self.program.invoke(&arguments, limits),
        };
        program.keeps_folder = true;
        test_data::place_files(test, &mut program)?;
        program.place(INPUT, Content::File(pass.input));
        program.place(ANSWER, Content::File(&pass.data.answer));
        if self.role == CheckerRole::Manager {
            program.place(manager::INPUT_FILE, Content::File(pass.input));
        }
        if self.protocol == Protocol::Icpc {
            program.place(FEEDBACK, Content::Folder);
            for (name, file) in pass.feedback {
                program.place(name, Content::File(file));
            }
        }
        Ok(program)
    }

    /// An error is the checker's own failure, with its standard error.
    pub fn read(
        &self,
        pass: &Pass,
        finished: &Finished,
        outputs: Option<Outputs>,
        limits: &Limits,
    ) -> Result<Checked> {
        let outcome = &finished.outcome;
        let blame = |cause: String| {
            Diagnostic::new(evidence::with_stderr(
                format!("the {} {cause}", self.role.name()),
                &outcome.stderr,
            ))
        };
        if let Some(broken) = verdict::of_limits(outcome, limits) {
            return Err(blame(format!("was stopped: it {}", broken.reason())));
        }
        let mut feedback = Vec::new();
        for &name in protocol::feedback_files(self.protocol) {
            if let Some(file) = finished.open(format!("{FEEDBACK}{name}"))? {
                feedback.push((name, head(&file, FEEDBACK_BYTES)));
            }
        }
        let redirected =
            if self.role == CheckerRole::Manager { finished.open(manager::STDOUT)? } else { None };
        let printed = outputs.map(|outputs| outputs.printed).or(redirected.as_ref());
        let reply = Reply {
            ending: outcome.ending,
            stdout: &printed.map(|file| head(file, REPLY_BYTES)).unwrap_or_default(),
            stderr: &outcome.stderr,
            feedback: &feedback,
            output: &|| outputs.map(|outputs| head(outputs.judged, usize::MAX)).unwrap_or_default(),
        };
        let mut result = protocol::read(self.protocol, self.role, &reply).map_err(blame)?;
        let problem = pass.prepared.problem;
        if let Some((message, whole)) = result.message.as_mut().zip(reply.file(JUDGE_MESSAGE)) {
            add_sought_texts(message, whole, problem);
        }
        if problem.judging.hides_judge_messages && result.message.is_some() {
            result.team_message.get_or_insert_default();
        }
        Ok(Checked { result, next_pass: next_pass(finished)? })
    }
}

/// A message is cut short, and must not lose a text that a solution's label expects of it.
fn add_sought_texts(message: &mut String, whole: &[u8], problem: &Problem) {
    let sought = problem.jury.solutions.iter().flat_map(JurySolution::expected_messages);
    for text in sought.filter(|text| whole.contains_str(text)).map(escape_line) {
        if !message.contains(&text) {
            *message += &format!(" {text}");
        }
    }
}

fn next_pass(finished: &Finished) -> Result<Option<NextPass>> {
    let Some(mut written) = finished.open(format!("{FEEDBACK}{NEXT_PASS}"))? else { return Ok(None) };
    let mut input = memory_file()?;
    std::io::copy(&mut written, &mut input).context("read the next input", NEXT_PASS)?;
    seal(&input).context("read the next input", NEXT_PASS)?;
    let mut feedback = Vec::new();
    for name in finished.files()? {
        if name.starts_with(FEEDBACK)
            && !name.ends_with(NEXT_PASS)
            && let Some(file) = finished.open(&name)?
        {
            feedback.push((name, file));
        }
    }
    Ok(Some(NextPass { input, feedback }))
}
