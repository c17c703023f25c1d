//! Sits at a run's terminal: keeps what the program prints, and types a line each time that it waits.
//!
//! No event tells of a wait, so the typist looks for one. When it looks changes how long a run takes, but not what
//! it sees: a program that waits stays as it is until it gets its line.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::capture::Capture;
use super::waiting::{self, Activity};
use super::{Result, Step};
use crate::runner::linux::terminal::make_plain;
use crate::runner::{Wait, typed_lines};

/// The time between two looks starts at the first after each line, and doubles up to the second.
const SHORTEST_REST: Duration = Duration::from_micros(100);
const LONGEST_REST: Duration = Duration::from_millis(5);

/// Other work, or a timer, that goes on for this long while a line is wanted is taken to go on for ever.
const PATIENCE_WITH_WORK: Duration = Duration::from_secs(1);
const PATIENCE_WITH_TIMERS: Duration = Duration::from_millis(2500);

/// How many waits after the last line are recorded. A program may ask again without end.
const RECORDED_ENDS: usize = 4;

/// More reads than it takes to empty the terminal's buffers. A program that keeps printing must not hold us up.
const MOST_READS: usize = 64;

pub struct Typist<'a> {
    slave: BorrowedFd<'a>,
    master: BorrowedFd<'a>,
    device: u64,
    stdout: File,
    printed: usize,
    lines: VecDeque<&'a [u8]>,
    waits: Vec<Wait>,
    most_waits: usize,
    last_look: Instant,
    rest: Duration,
    /// For how long the next line has been wanted.
    wanted_for: Duration,
    has_patience: bool,
    /// How long the program has had to wait for its lines, which is not its own time.
    pub delay: Duration,
    failure: Result<()>,
}

impl<'a> Typist<'a> {
    /// `files` are those of a `RunOnTerminal`.
    pub fn new(input: &'a [u8], files: &'a [OwnedFd]) -> Result<Self> {
        let [slave, stdout, master] = files else { return Err("the run came without its terminal".into()) };
        let lines: VecDeque<_> = typed_lines(input).collect();
        Ok(Self {
            slave: slave.as_fd(),
            master: master.as_fd(),
            device: rustix::fs::fstat(slave).step("examine the terminal")?.st_rdev,
            stdout: stdout.try_clone().step("keep the output")?.into(),
            printed: 0,
            most_waits: lines.len() + RECORDED_ENDS,
            lines,
            waits: Vec::new(),
            last_look: Instant::now(),
            rest: SHORTEST_REST,
            wanted_for: Duration::ZERO,
            has_patience: true,
            delay: Duration::ZERO,
            failure: Ok(()),
        })
    }

    /// Readable when the program has printed something.
    pub fn screen(&self) -> BorrowedFd<'a> {
        self.master
    }

    pub fn until_next_look(&self) -> Duration {
        self.rest.saturating_sub(self.last_look.elapsed())
    }

    /// Does whatever is due.
    pub fn attend(&mut self, stderr: &mut Capture) {
        self.keep_output();
        stderr.drain_writes();
        if !self.until_next_look().is_zero() {
            return;
        }
        // Asked first: until a program has taken its last line, it still seems to wait for that one.
        let activity =
            if self.has_unread_keys() { Activity::NotReading } else { waiting::activity(self.device) };
        if activity != Activity::NotReading && self.waits.len() < self.most_waits {
            let waited = self.last_look.elapsed();
            self.wanted_for += waited;
            self.delay += waited;
        }
        self.rest = LONGEST_REST.min(2 * self.rest);
        if self.is_time_to_type(activity) {
            self.type_next(stderr);
            self.rest = SHORTEST_REST;
            self.wanted_for = Duration::ZERO;
        }
        self.last_look = Instant::now();
    }

    pub fn finish(self) -> Result<Vec<Wait>> {
        self.failure.map(|()| self.waits)
    }

    /// The kernel passes bytes through a terminal in the background. A read waits for those under way.
    pub fn keep_output(&mut self) {
        let mut buffer = [0; 4096];
        for _ in 0..MOST_READS {
            let Ok(count @ 1..) = rustix::io::read(self.master, &mut buffer) else { break };
            self.printed += count;
            if self.failure.is_ok() {
                self.failure = self.stdout.write_all(&buffer[..count]).step("keep the output");
            }
        }
    }

    /// Like a read, a poll waits for the bytes that are under way.
    fn has_unread_keys(&self) -> bool {
        poll(&mut [PollFd::new(&self.slave, PollFlags::IN)], Some(&Timespec::default())) != Ok(0)
    }

    fn is_time_to_type(&mut self, activity: Activity) -> bool {
        let patience = match activity {
            Activity::Working => PATIENCE_WITH_WORK,
            Activity::Pausing => PATIENCE_WITH_TIMERS,
            Activity::NotReading => return false,
            Activity::Waiting => return true,
        };
        self.has_patience &= self.wanted_for < patience;
        !self.has_patience
    }

    fn type_next(&mut self, stderr: &mut Capture) {
        self.keep_output();
        stderr.drain_writes();
        // The program may have turned the echo on. It fails only if the program has hung the terminal up.
        let Ok(settings) = make_plain(self.slave) else { return };
        if self.waits.len() < self.most_waits {
            let is_raw = settings.c_lflag & libc::ICANON == 0;
            self.waits.push(Wait { printed: self.printed, on_stderr: stderr.take_prompt(), is_raw });
        }
        let keys = match self.lines.pop_front() {
            Some(line) => [line, b"\n"].concat(),
            None => vec![settings.c_cc[libc::VEOF]],
        };
        // All earlier keys have been read, so there is room for these.
        let _ = rustix::io::write(self.master, &keys);
    }
}
