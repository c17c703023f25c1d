//! Runs a solution and an interactor, each writing to the other.
//!
//! Blame must not depend on who wins a race. We hold both ends of both pipes, so neither side learns of the
//! other's end until we let it. An interactor that rejects without having seen that end was given a wrong answer,
//! whatever the solution did next. One that is still waiting when the solution has failed is blameless.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

use rustix::event::{PollFd, PollFlags, poll};

use super::Sandbox;
use super::connection::Launcher;
use crate::runner::{Pair, PairOutcome, RunOutcome, Speaker, Stop};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

/// How much of what each side says is recorded.
const RECORD_BYTES: usize = 8 << 10;

type Record = Mutex<Vec<(Speaker, Vec<u8>)>>;

pub fn run<'r>(sandbox: &'r Sandbox, pair: &Pair, cancel: &Cancel) -> Result<PairOutcome<'r>> {
    let record = Record::default();
    let (solution, interactor, was_waiting) = std::thread::scope(|scope| {
        let mut interactor = sandbox.stage(&pair.interactor)?;
        let mut solution = sandbox.stage(&pair.solution)?;
        let channel =
            |speaker| Channel::new(scope, pair.records.then_some((&record, speaker))).map_err(broken);
        let up = channel(Speaker::Solution)?;
        let down = channel(Speaker::Interactor)?;
        interactor.launcher.begin(&pair.interactor.spec, up.outlet.as_fd(), Some(down.inlet.as_fd()));
        solution.launcher.begin(&pair.solution.spec, down.outlet.as_fd(), Some(up.inlet.as_fd()));

        let interactor_ends_first = Launcher::first([&interactor.launcher, &solution.launcher], cancel)? == 0;
        if interactor_ends_first {
            let ended = interactor.launcher.finish(cancel)?;
            let interactor = interactor.finished(ended);
            if (pair.accepts)(&interactor) {
                drop(down.inlet);
                discard(scope, up.outlet)?;
            } else {
                solution.launcher.stop();
            }
            return Ok((solution.launcher.finish(cancel)?, interactor, false));
        }

        let outcome = solution.launcher.finish(cancel)?;
        discard(scope, down.outlet)?;
        let (ended, was_waiting) = if (pair.has_failed)(&outcome) {
            after_failure(&mut interactor.launcher, up, &outcome, cancel)?
        } else {
            drop(up.inlet);
            (interactor.launcher.finish(cancel)?, false)
        };
        Ok::<_, Diagnostic>((outcome, interactor.finished(ended), was_waiting))
    })?;
    Ok(PairOutcome { solution, interactor, was_waiting, dialogue: record.into_inner().unwrap_or_default() })
}

/// Lets the interactor read what the failed solution had said. Gives its outcome, and whether it waited for more.
fn after_failure(
    interactor: &mut Launcher,
    up: Channel,
    solution: &RunOutcome,
    cancel: &Cancel,
) -> Result<(RunOutcome, bool)> {
    loop {
        // Asked first: an interactor that reads the last words after it was seen to wait is no longer waiting.
        let is_unread = up.is_unread();
        match interactor.settle(cancel)? {
            Some(ended) => return Ok((ended, false)),
            None if is_unread => {}
            None => break,
        }
    }
    // A solution that timed out is at fault only if the interactor was waiting for it, and so ends once it is told.
    if solution.stop == Some(Stop::Wall) {
        drop(up.inlet);
    } else {
        interactor.stop();
    }
    Ok((interactor.finish(cancel)?, true))
}

/// The way from one side to the other.
struct Channel {
    inlet: PipeWriter,
    outlet: PipeReader,
    /// Whether the thread that records holds bytes that are in neither pipe.
    relaying: Arc<AtomicBool>,
}

impl Channel {
    /// To be recorded, it runs through a thread of ours.
    fn new<'s>(scope: &'s Scope<'s, '_>, record: Option<(&'s Record, Speaker)>) -> io::Result<Self> {
        let relaying = Arc::<AtomicBool>::default();
        let (inlet, from) = pipe()?;
        let Some((record, speaker)) = record else {
            return Ok(Self { inlet, outlet: from, relaying });
        };
        let (to, outlet) = pipe()?;
        let busy = relaying.clone();
        std::thread::Builder::new().spawn_scoped(scope, move || relay(from, to, &busy, record, speaker))?;
        Ok(Self { inlet, outlet, relaying })
    }

    /// Looks in the order in which bytes travel, so that none can slip past.
    fn is_unread(&self) -> bool {
        let holds = |pipe| rustix::io::ioctl_fionread(pipe).is_ok_and(|count| count > 0);
        holds(self.inlet.as_fd()) || self.relaying.load(SeqCst) || holds(self.outlet.as_fd())
    }
}

fn pipe() -> io::Result<(PipeWriter, PipeReader)> {
    let (outlet, inlet) = io::pipe()?;
    // A program that runs as another user may open it again, as `/dev/stdin`.
    rustix::fs::fchmod(&inlet, 0o666.into())?;
    Ok((inlet, outlet))
}

fn relay(mut from: PipeReader, mut to: PipeWriter, busy: &AtomicBool, record: &Record, speaker: Speaker) {
    let mut buffer = [0; 8192];
    let mut room = RECORD_BYTES;
    loop {
        let _ = rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&from, PollFlags::IN)], None));
        busy.store(true, SeqCst);
        let Ok(count @ 1..) = from.read(&mut buffer) else { break };
        let kept = count.min(room);
        if kept > 0
            && let Ok(mut record) = record.lock()
        {
            record.push((speaker, buffer[..kept].to_vec()));
            room -= kept;
        }
        if to.write_all(&buffer[..count]).is_err() {
            break;
        }
        busy.store(false, SeqCst);
    }
}

/// Reads on behalf of the side that has ended, so that the other neither blocks nor dies of a broken pipe.
fn discard<'s>(scope: &'s Scope<'s, '_>, mut outlet: PipeReader) -> Result<()> {
    let drain = move || io::copy(&mut outlet, &mut io::sink());
    std::thread::Builder::new().spawn_scoped(scope, drain).map_err(broken)?;
    Ok(())
}

fn broken(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot connect the interactor: {error}"))
}
