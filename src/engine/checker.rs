//! Runs an author's checker, confined and limited like any program.

use std::fs::File;
use std::path::PathBuf;

use super::case::{self, rewound};
use super::{Arena, Trial, evidence, verdict};
use crate::build::Program;
use crate::engine::task::protocol::{self, ANSWER, FEEDBACK, INPUT, NEXT_PASS, OUTPUT, Reply, Role, Ruling};
use crate::problem::Protocol;
use crate::runner::{Folder, Lease, RunOutcome, RunSpec, memory_file, seal};
use crate::support::diagnostic::{Diagnostic, Doing, Result};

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

impl<'a> Arena<'a> {
    /// What the checkers say of an output that no submission wrote. An error is a judge error.
    pub fn accepts(&self, trial: Trial, output: &File) -> Result<bool> {
        let case = self.open(trial.test)?;
        let ruling = self.check(trial, &case.input, &case.answer, output, &mut Notes::default())?;
        let earned = crate::engine::score::credit(self.problem, trial.index, ruling.accepted, ruling.credit);
        Ok(earned.map_err(Diagnostic::new)?.score >= 1.0)
    }

    /// All the checkers must accept.
    pub(super) fn check(
        &self,
        trial: Trial,
        input: &File,
        answer: &File,
        output: &File,
        notes: &mut Notes,
    ) -> Result<Ruling> {
        let mut ruling = Ruling::default();
        for checker in &self.checkers {
            let mut referee = self.seat(trial, checker, Role::Checker, input, answer, notes)?;
            let (stdout, nothing) = (memory_file()?, memory_file()?);
            let stdin = match checker.1 {
                Protocol::Icpc => rewound(output)?,
                _ => referee.folder.put(OUTPUT, rewound(output)?).map(|()| &nothing)?,
            };
            let outcome = referee.launcher.run(&referee.spec, stdin, Some(&stdout), trial.cancel)?;
            let next = referee.ruling(&outcome, &evidence::head(&stdout, REPLY_BYTES), notes)?;
            ruling = Ruling { credit: next.credit.or(ruling.credit.filter(|_| next.accepted)), ..next };
            if !ruling.accepted {
                break;
            }
        }
        Ok(ruling)
    }

    pub(super) fn seat(
        &self,
        trial: Trial,
        (program, protocol): &(Program, Protocol),
        role: Role,
        input: &File,
        answer: &File,
        notes: &Notes,
    ) -> Result<Referee<'a>> {
        let mut launcher = self.engine.builder.sandbox.launcher(&program.view)?;
        let folder = launcher.folder()?;
        program.furnish(&folder, None)?;
        case::place_files(trial.test, &folder)?;
        folder.put(INPUT, rewound(input)?)?;
        folder.put(ANSWER, rewound(answer)?)?;
        if *protocol == Protocol::Icpc {
            folder.make_folder(FEEDBACK.as_ref()).doing("make the feedback folder", FEEDBACK)?;
            notes.feedback.iter().try_for_each(|(name, file)| folder.put(name, rewound(file)?))?;
        }
        let standard = protocol::arguments(*protocol, role).iter().copied();
        let arguments: Vec<&str> =
            standard.chain(trial.test.checker_args.iter().map(String::as_str)).collect();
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
    pub fn ruling(&self, outcome: &RunOutcome, stdout: &[u8], notes: &mut Notes) -> Result<Ruling> {
        let open = |name: &str| self.folder.open(format!("{FEEDBACK}{name}"));
        let feedback = |name: &str| open(name).map(|file| evidence::head(&file, REPLY_BYTES));
        let reply = Reply { ending: outcome.ending, stdout, stderr: &outcome.stderr, feedback: &feedback };
        let ruling = match verdict::of_stop(outcome, &self.spec.limits) {
            Some((_, cause)) => Err(format!("was stopped: it {cause}")),
            None => protocol::read(self.protocol, self.role, &reply),
        };
        let blame =
            |cause| evidence::with_stderr(format!("the {} {cause}", self.role.name()), &outcome.stderr);
        let ruling = ruling.map_err(|cause| Diagnostic::new(blame(cause)))?;
        if let Some(mut next) = open(NEXT_PASS) {
            let mut copy = memory_file()?;
            std::io::copy(&mut next, &mut copy)
                .and_then(|_| seal(&copy))
                .doing("read the next input", NEXT_PASS)?;
            let kept = self
                .folder
                .files()
                .into_iter()
                .filter(|it| it.starts_with(FEEDBACK) && !it.ends_with(NEXT_PASS));
            let feedback = kept.filter_map(|name| self.folder.open(&name).map(|file| (name, file))).collect();
            *notes = Notes { next_pass: Some(copy), feedback };
        }
        Ok(ruling)
    }
}
