//! Runs an author's checker, confined and limited like any program.

use std::fs::File;
use std::path::PathBuf;

use super::case::{self, rewound};
use super::{PreparedProblem, TestRun, evidence, verdict};
use crate::build::Program;
use crate::engine::task::protocol::{
    self, ANSWER, CheckerResult, FEEDBACK, INPUT, NEXT_PASS, OUTPUT, Reply, Role,
};
use crate::problem::Protocol;
use crate::runner::{Folder, Lease, RunOutcome, RunSpec, memory_file, seal};
use crate::support::diagnostic::{Context, Diagnostic, Result};

/// More than any reply needs.
const REPLY_BYTES: usize = 64 << 10;

/// What one pass of a multi-pass problem leaves for the next.
#[derive(Default)]
pub struct Notes {
    pub next_pass: Option<File>,
    feedback: Vec<(PathBuf, File)>,
}

/// A checker or an interactor, with its files in place.
pub struct Referee<'a> {
    pub launcher: Lease<'a>,
    pub folder: Folder,
    pub spec: RunSpec,
    role: Role,
    protocol: Protocol,
}

impl<'a> PreparedProblem<'a> {
    /// What the checkers say of an output that no submission wrote. An error is a judge error.
    pub fn accepts(&self, run: TestRun, output: &File) -> Result<bool> {
        let case = self.open(run.test)?;
        let checked = self.check(run, &case.input, &case.answer, output, &mut Notes::default())?;
        let earned = crate::engine::score::credit(self.problem, run.index, checked.accepted, checked.credit);
        Ok(earned.map_err(Diagnostic::new)?.score >= 1.0)
    }

    /// All the checkers must accept.
    pub(super) fn check(
        &self,
        run: TestRun,
        input: &File,
        answer: &File,
        output: &File,
        notes: &mut Notes,
    ) -> Result<CheckerResult> {
        let mut checked = CheckerResult::default();
        for checker in &self.checkers {
            let mut referee = self.seat(run, checker, Role::Checker, input, answer, notes)?;
            let (stdout, nothing) = (memory_file()?, memory_file()?);
            let stdin = match checker.1 {
                Protocol::Icpc => rewound(output)?,
                _ => referee.folder.put(OUTPUT, rewound(output)?).map(|()| &nothing)?,
            };
            let outcome = referee.launcher.run(&referee.spec, stdin, Some(&stdout), run.cancel)?;
            let next = referee.checked(&outcome, &evidence::head(&stdout, REPLY_BYTES), notes)?;
            checked =
                CheckerResult { credit: next.credit.or(checked.credit.filter(|_| next.accepted)), ..next };
            if !checked.accepted {
                break;
            }
        }
        Ok(checked)
    }

    pub(super) fn seat(
        &self,
        run: TestRun,
        (program, protocol): &(Program, Protocol),
        role: Role,
        input: &File,
        answer: &File,
        notes: &Notes,
    ) -> Result<Referee<'a>> {
        let mut launcher = self.engine.builder.sandbox.launcher(&program.view)?;
        let folder = launcher.folder()?;
        program.copy_in(&folder, None)?;
        case::place_files(run.test, &folder)?;
        folder.put(INPUT, rewound(input)?)?;
        folder.put(ANSWER, rewound(answer)?)?;
        if *protocol == Protocol::Icpc {
            folder.make_folder(FEEDBACK.as_ref()).context("make the feedback folder", FEEDBACK)?;
            notes.feedback.iter().try_for_each(|(name, file)| folder.put(name, rewound(file)?))?;
        }
        let standard = protocol::arguments(*protocol, role).iter().copied();
        let arguments: Vec<&str> = standard.chain(run.test.checker_args.iter().map(String::as_str)).collect();
        Ok(Referee {
            launcher,
            folder,
            spec: program.spec(&arguments, self.tool_limits()),
            role,
            protocol: *protocol,
        })
    }
}

impl Referee<'_> {
    /// An error is the referee's own failure, with its standard error.
    pub fn checked(&self, outcome: &RunOutcome, stdout: &[u8], notes: &mut Notes) -> Result<CheckerResult> {
        let open = |name: &str| self.folder.open(format!("{FEEDBACK}{name}"));
        let feedback = |name: &str| open(name).map(|file| evidence::head(&file, REPLY_BYTES));
        let reply = Reply { ending: outcome.ending, stdout, stderr: &outcome.stderr, feedback: &feedback };
        let checked = match verdict::of_stop(outcome, &self.spec.limits) {
            Some((_, cause)) => Err(format!("was stopped: it {cause}")),
            None => protocol::read(self.protocol, self.role, &reply),
        };
        let blame =
            |cause| evidence::with_stderr(format!("the {} {cause}", self.role.name()), &outcome.stderr);
        let checked = checked.map_err(|cause| Diagnostic::new(blame(cause)))?;
        if let Some(mut next) = open(NEXT_PASS) {
            let mut copy = memory_file()?;
            std::io::copy(&mut next, &mut copy)
                .and_then(|_| seal(&copy))
                .context("read the next input", NEXT_PASS)?;
            let kept = self
                .folder
                .files()
                .into_iter()
                .filter(|it| it.starts_with(FEEDBACK) && !it.ends_with(NEXT_PASS));
            let feedback = kept.filter_map(|name| self.folder.open(&name).map(|file| (name, file))).collect();
            *notes = Notes { next_pass: Some(copy), feedback };
        }
        Ok(checked)
    }
}
