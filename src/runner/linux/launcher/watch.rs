//! Follows a run to its end. Exit is an event; looking at the program only serves to enforce its limits.

use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};

use super::MAX_TASKS;
use super::capture::Capture;
use super::folder::WorkFolder;
use super::meter::{self, Meter};
use super::spawn::Child;
use crate::runner::linux::wire::{self, Reply, Request};
use crate::runner::{Ending, RunOutcome, RunSpec, Stop};
use crate::support::units::Size;

/// A tiny test is over before the first look.
const INTERVAL: Duration = Duration::from_millis(5);

/// One look in so many is a close one.
const CLOSE_EVERY: u32 = 4;

/// After a short write to standard error, more may gather for this long: waking for each would slow the program.
const GATHER: Duration = Duration::from_millis(1);

pub fn watch(
    child: Child,
    spec: &RunSpec,
    stdout: Option<BorrowedFd>,
    stderr: Capture,
    folder: &WorkFolder,
    socket: &UnixStream,
) -> RunOutcome {
    let (meter, peak) = (Meter::default(), Size(0));
    let mut watch = Watch {
        child,
        spec,
        stdout,
        stderr,
        folder,
        meter,
        peak,
        looks: 0,
        busy: 0,
        last_cpu: Duration::ZERO,
        settling: None,
    };
    let stop = watch.until_over(socket);
    watch.outcome(stop)
}

struct Watch<'a> {
    child: Child,
    spec: &'a RunSpec,
    stdout: Option<BorrowedFd<'a>>,
    stderr: Capture,
    folder: &'a WorkFolder,
    meter: Meter,
    peak: Size,
    looks: u32,
    /// A bit for each of the last close looks, set if the program was busy.
    busy: u16,
    last_cpu: Duration,
    /// Once the judge has asked: how many looks in a row have found the program at rest.
    settling: Option<u32>,
}

impl Watch<'_> {
    fn until_over(&mut self, socket: &UnixStream) -> Option<Stop> {
        let mut last_look = self.child.started;
        let mut gathering = false;
        // Landlock's rule for the program's own part of /proc holds only while that is kept in use.
        let mut _own_proc = None;
        loop {
            let wait =
                INTERVAL.saturating_sub(last_look.elapsed()).min(if gathering { GATHER } else { INTERVAL });
            let files = [self.child.pidfd.as_fd(), socket.as_fd(), self.stderr.outlet()];
            let mut events = files.each_ref().map(|file| PollFd::new(file, PollFlags::IN));
            let _ = poll(&mut events[..if gathering { 2 } else { 3 }], wait.try_into().ok().as_ref());
            let [ended, told, wrote] = events.map(|event| !event.revents().is_empty());
            if ended {
                return None;
            }
            if wrote || gathering {
                gathering = (1..16 << 10).contains(&self.stderr.drain());
            }
            if told {
                match wire::receive(socket) {
                    Ok((Request::Settle, _)) => self.settling = Some(0),
                    _ => return Some(Stop::Cancelled),
                }
            }
            if last_look.elapsed() >= INTERVAL {
                _own_proc =
                    _own_proc.or_else(|| std::fs::File::open(format!("/proc/{}", self.child.pid)).ok());
                if let Some(stop) = self.look(last_look.elapsed()) {
                    return Some(stop);
                }
                last_look = Instant::now();
            }
            if self.settling.take_if(|resting| *resting >= 3).is_some() {
                let _ = wire::send(socket, &Reply::Settled, &[]);
            }
        }
    }

    fn look(&mut self, since_last: Duration) -> Option<Stop> {
        self.looks += 1;
        let close = self.looks.is_multiple_of(CLOSE_EVERY) || self.settling.is_some();
        self.meter.reaped.collect(self.child.pid);
        let memory = self.meter.look(since_last, self.spec.limits.memory, close.then_some(self.folder));
        if close {
            let used =
                self.meter.cpu().saturating_sub(std::mem::replace(&mut self.last_cpu, self.meter.cpu()));
            self.busy = self.busy << 1 | u16::from(self.meter.busy || used > INTERVAL / 10);
            self.settling = self.settling.map(|resting| if self.meter.busy { 0 } else { resting + 1 });
        }
        self.broken_limit(memory, self.child.started.elapsed())
    }

    fn broken_limit(&mut self, memory: Size, wall: Duration) -> Option<Stop> {
        let limits = self.spec.limits;
        let output =
            self.stdout.and_then(|file| rustix::fs::fstat(file).ok()).map_or(0, |stat| stat.st_size as u64);
        let files = self.folder.written().0.saturating_add(self.meter.unnamed_files.0);
        let too_many_files = files > self.spec.folder.0;
        // Files are charged as memory at every level, so that a verdict does not depend on where they lie.
        let charged = if too_many_files { 0 } else { files.saturating_sub(self.spec.free_files.0) };
        self.peak = self.peak.max(self.meter.reaped.peak).max(Size(memory.0 + charged));
        // Time spent queueing behind other programs is not the program's own.
        let excused =
            self.meter.queued.min(wall.saturating_sub(self.meter.cpu())).min(limits.wall.saturating_mul(9));
        let checks = [
            (output > limits.output.0, Stop::Output),
            (too_many_files, Stop::Folder),
            (self.peak > limits.memory, Stop::Memory),
            (self.meter.tasks > MAX_TASKS, Stop::Tasks),
            (self.meter.blind_looks > 2, Stop::Hiding),
            (self.meter.cpu() > limits.cpu, Stop::Cpu),
            (wall - excused > limits.wall, Stop::Wall),
        ];
        checks.into_iter().find_map(|(broken, stop)| broken.then_some(stop))
    }

    /// The limits are checked once more, since a program can break one and end between two looks.
    fn outcome(mut self, stop: Option<Stop>) -> RunOutcome {
        let wall = self.child.started.elapsed();
        let stack = if stop == Some(Stop::Memory) { meter::stack_size(self.child.pid) } else { Size(0) };
        let reading = stop == Some(Stop::Wall) && meter::is_reading_input();
        self.meter.reaped.kill_the_rest(self.child.pid);
        self.meter.close();
        let late = self.broken_limit(Size(0), wall);
        let ending = self.meter.reaped.ending.unwrap_or(Ending::Signalled(libc::SIGKILL));
        let by_kernel = match ending {
            Ending::Signalled(libc::SIGXFSZ) => Some(Stop::Folder),
            _ => None,
        };
        RunOutcome {
            ending,
            stop: stop.or(late).or(by_kernel),
            cpu: self.meter.cpu(),
            wall,
            memory: self.peak,
            stack,
            reading,
            idle: self.busy.count_ones() <= 2,
            stderr: self.stderr.finish(),
        }
    }
}
