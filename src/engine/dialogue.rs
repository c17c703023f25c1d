//! An interactive problem: the submission and the interactor, each writing to the other.
//!
//! Blame must not depend on who wins a race. We hold both ends of both pipes, so neither side learns of the
//! other's end until we let it. An interactor that rejects without having seen that end was given a wrong answer,
//! whatever the submission did next. One that is still waiting when the submission has failed is blameless.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

use bstr::ByteSlice;
use rustix::event::{PollFd, PollFlags, poll};

use super::case::Case;
use super::checker::{Notes, Referee};
use super::run::{Finding, Pass};
use super::{PreparedProblem, TestRun};
use crate::build::Program;
use crate::engine::task::protocol::{CheckerResult, OUTPUT, Role};
use crate::problem::Protocol;
use crate::results::{Hint, HintKind};
use crate::runner::{Launcher, RunOutcome, Stop, memory_file};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;
use crate::support::units::Limits;

/// How much of a dialogue is recorded.
const RECORD_BYTES: usize = 16 << 10;

/// What was said, in order, each piece with the mark of its speaker.
type Record = Mutex<Vec<(char, Vec<u8>)>>;

impl PreparedProblem<'_> {
    pub(super) fn converse(
        &self,
        run: TestRun,
        interactor: &(Program, Protocol),
        input: &File,
        case: &Case,
        limits: Limits,
        notes: &mut Notes,
    ) -> Result<Pass> {
        let record = Record::default();
        let (outcome, mut finding, written) = std::thread::scope(|scope| {
            let mut referee = self.seat(run, interactor, Role::Interactor, input, &case.answer, notes)?;
            referee.spec.limits.wall += limits.wall;
            let (mut solver, _, spec) = self.stage(run, limits)?;
            let channel = |mark| Channel::new(scope, run.dialogue.then_some((&record, mark))).map_err(broken);
            let (up, down) = (channel('>')?, channel('<')?);
            referee.launcher.begin(&referee.spec, up.outlet.as_fd(), Some(down.inlet.as_fd()));
            solver.begin(&spec, down.outlet.as_fd(), Some(up.inlet.as_fd()));

            let (outcome, finding) = if Launcher::first([&referee.launcher, &solver], run.cancel)? == 0 {
                let ended = referee.launcher.finish(run.cancel)?;
                let checked = referee.checked(&ended, &[], notes)?;
                if checked.accepted {
                    drop(down.inlet);
                    discard(scope, up.outlet)?;
                } else {
                    solver.stop();
                }
                let outcome = solver.finish(run.cancel)?;
                let failure = self.failure(run, &outcome, &limits).filter(|_| checked.accepted);
                (outcome, failure.unwrap_or(Finding::Ruled(checked)))
            } else {
                let outcome = solver.finish(run.cancel)?;
                discard(scope, down.outlet)?;
                let failure = self.failure(run, &outcome, &limits);
                let finding = hear_out(&mut referee, up, &outcome, failure, run, notes)?;
                (outcome, finding)
            };
            Ok::<_, Diagnostic>((outcome, finding, referee.folder.open(OUTPUT)))
        })?;
        // A testlib interactor may leave the last word to a checker, which reads the file that it wrote.
        if let (Finding::Ruled(said @ CheckerResult { accepted: true, .. }), false) =
            (&mut finding, self.checkers.is_empty())
        {
            let checked =
                self.check(run, input, &case.answer, &written.map_or_else(memory_file, Ok)?, notes)?;
            *said = CheckerResult {
                credit: checked.credit.or(said.credit.filter(|_| checked.accepted)),
                ..checked
            };
        }
        let dialogue = record.into_inner().ok().filter(|_| run.dialogue).map(transcript);
        Ok(Pass { outcome, finding, output: None, dialogue })
    }
}

/// The submission has ended first.
fn hear_out(
    referee: &mut Referee,
    up: Channel,
    outcome: &RunOutcome,
    failure: Option<Finding>,
    run: TestRun,
    notes: &mut Notes,
) -> Result<Finding> {
    let Some(mut failure) = failure else {
        drop(up.inlet);
        let ended = referee.launcher.finish(run.cancel)?;
        return referee.checked(&ended, &[], notes).map(Finding::Ruled);
    };
    loop {
        // Asked first: an interactor that reads the last words after it was seen to wait is no longer waiting.
        let is_unread = up.is_unread();
        match referee.launcher.settle(run.cancel)? {
            Some(ended) => {
                let checked = referee.checked(&ended, &[], notes)?;
                return Ok(if checked.accepted { failure } else { Finding::Ruled(checked) });
            }
            None if is_unread => {}
            None => break,
        }
    }
    // A submission that timed out waiting is at fault only if the interactor was waiting for it too.
    let waited = outcome.stop == Some(Stop::Wall);
    if waited {
        drop(up.inlet)
    } else {
        referee.launcher.stop()
    }
    let ended = referee.launcher.finish(run.cancel)?;
    if waited && ended.stop.is_some() {
        referee.checked(&ended, &[], notes)?;
    } else if waited && ended.cpu > outcome.wall / 2 {
        return Err(Diagnostic::new("the interactor took most of the submission's wall-clock time"));
    } else if let (Finding::Failed(_, _, hint), true) =
        (&mut failure, waited && outcome.idle && outcome.reading)
    {
        let text = "both sides are waiting to read: flush the output after each line that you print".into();
        *hint = Some(Hint { kind: HintKind::NoFlush, text, line: None });
    }
    Ok(failure)
}

struct Channel {
    inlet: PipeWriter,
    outlet: PipeReader,
    /// Whether the thread that records holds bytes that are in neither pipe.
    relaying: Arc<AtomicBool>,
}

impl Channel {
    /// To be recorded, it runs through a thread of ours.
    fn new<'s>(scope: &'s Scope<'s, '_>, record: Option<(&'s Record, char)>) -> io::Result<Self> {
        let pipe = || {
            let (outlet, inlet) = io::pipe()?;
            // A program that runs as another user may open it again, as `/dev/stdin`.
            rustix::fs::fchmod(&inlet, 0o666.into())?;
            Ok::<_, io::Error>((inlet, outlet))
        };
        let relaying = Arc::<AtomicBool>::default();
        let Some((record, mark)) = record else {
            return pipe().map(|(inlet, outlet)| Self { inlet, outlet, relaying });
        };
        let ((inlet, mut from), (mut to, outlet), busy) = (pipe()?, pipe()?, relaying.clone());
        let relay = move || {
            let (mut buffer, mut room) = ([0; 8192], RECORD_BYTES / 2);
            loop {
                let _ = rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&from, PollFlags::IN)], None));
                busy.store(true, SeqCst);
                let Ok(count @ 1..) = from.read(&mut buffer) else { break };
                if let (Ok(mut record), kept @ 1..) = (record.lock(), count.min(room)) {
                    record.push((mark, buffer[..kept].to_vec()));
                    room -= kept;
                }
                if to.write_all(&buffer[..count]).is_err() {
                    break;
                }
                busy.store(false, SeqCst);
            }
        };
        std::thread::Builder::new().spawn_scoped(scope, relay)?;
        Ok(Self { inlet, outlet, relaying })
    }

    /// Looks in the order in which bytes travel, so that none can slip past.
    fn is_unread(&self) -> bool {
        let holds = |pipe| rustix::io::ioctl_fionread(pipe).is_ok_and(|count| count > 0);
        holds(self.inlet.as_fd()) || self.relaying.load(SeqCst) || holds(self.outlet.as_fd())
    }
}

/// Reads on behalf of the side that has ended, so that the other neither blocks nor dies of a broken pipe.
fn discard<'s>(scope: &'s Scope<'s, '_>, mut outlet: PipeReader) -> Result<()> {
    let drain = move || io::copy(&mut outlet, &mut io::sink());
    std::thread::Builder::new().spawn_scoped(scope, drain).map(drop).map_err(broken)
}

fn broken(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot connect the interactor: {error}"))
}

fn transcript(record: Vec<(char, Vec<u8>)>) -> String {
    let turn = |pieces: &[(char, Vec<u8>)]| {
        let text: Vec<u8> = pieces.iter().flat_map(|(_, bytes)| bytes).copied().collect();
        text.lines().map(|line| format!("{} {}\n", pieces[0].0, escape_line(line))).collect::<String>()
    };
    record.chunk_by(|a, b| a.0 == b.0).map(turn).collect()
}
