//! Follows a run to its end. Exit is an event; looking at the program only serves to enforce its limits.
//!
//! There are three depths. A glance is cheap and checks every limit. A look adds what may take long, the folder and
//! the pages that processes share. A survey searches for what hides. Each keeps the shallower ones going while it
//! lasts, so a program gains nothing by being slow to measure.

use std::convert::Infallible;
use std::fs::File;
use std::ops::ControlFlow::{self, Break, Continue};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};

use super::capture::Capture;
use super::folder::{WorkFolder, uninterrupted};
use super::meter::Meter;
use super::spawn::Child;
use super::survey::{self, Survey};
use super::tree::{self, Process};
use super::typist::Typist;
use crate::runner::clock::Clock;
use crate::runner::laps::{LapTimer, Reading};
use crate::runner::linux::disk::{self, DiskUse};
use crate::runner::linux::wire::{self, Reply, Request};
use crate::runner::{Ending, MAX_TASKS, RunOutcome, RunSpec, Stop};
use crate::support::units::Size;

const SURVEY_INTERVAL: Duration = Duration::from_millis(20);

/// A runtime such as Java's starts many threads, and looking at them all would take a tenth of a short test's time. So
/// while such a run is young, it is looked at this many times less often.
const LEISURE: u32 = 4;
const MANY_THREADS: usize = 5;
const YOUNG: Duration = Duration::from_millis(400);

/// After a short write to standard error, more may gather for this long: waking for each would slow the program.
const GATHER: Duration = Duration::from_millis(1);

/// Breaks when the run is over, with the reason if it is we who end it.
type Watching<T = ()> = ControlFlow<Option<Stop>, T>;

pub struct Run<'a> {
    pub child: Child,
    pub spec: &'a RunSpec,
    pub stdout: Option<BorrowedFd<'a>>,
    pub stderr: Capture,
    pub folder: &'a WorkFolder,
    pub socket: &'a UnixStream,
}

pub fn watch(run: Run, typist: Option<&mut Typist>) -> (RunOutcome, DiskUse) {
    let started = run.child.started;
    let first_check = started + run.spec.check_interval;
    let mut watch = Watch {
        laps: LapTimer::new(run.spec.laps),
        run,
        typist,
        clock: Clock::new(started),
        meter: Meter::default(),
        written: Size(0),
        peak: Size(0),
        disk: DiskUse::default(),
        next_glance: first_check,
        next_look: first_check,
        next_survey: started + SURVEY_INTERVAL,
        wall_at_glance: Duration::ZERO,
        cpu_at_survey: Duration::ZERO,
        busy: 0,
        gathering: false,
        settling: None,
        own_proc: None,
    };
    let Break(stop) = watch.until_over();
    watch.outcome(stop)
}

struct Watch<'a, 't> {
    run: Run<'a>,
    /// Present if the run is on a terminal.
    typist: Option<&'a mut Typist<'t>>,
    clock: Clock,
    laps: LapTimer,
    meter: Meter,
    /// What the working folder held at the last look.
    written: Size,
    peak: Size,
    disk: DiskUse,
    next_glance: Instant,
    next_look: Instant,
    next_survey: Instant,
    wall_at_glance: Duration,
    cpu_at_survey: Duration,
    /// A bit for each of the last surveys, set if the program was busy.
    busy: u16,
    gathering: bool,
    /// Once the judge has asked: how many surveys in a row have found the program at rest.
    settling: Option<u32>,
    /// Landlock's rule for the program's own part of `/proc` holds only while that is kept in use.
    own_proc: Option<File>,
}

impl Watch<'_, '_> {
    fn until_over(&mut self) -> Watching<Infallible> {
        loop {
            self.wait(self.next_glance.saturating_duration_since(Instant::now()))?;
            if let Some(processes) = self.look()?
                && (Instant::now() >= self.next_survey || self.settling.is_some())
            {
                self.survey(&processes)?;
            }
        }
    }

    /// Waits for the program to end or to write, or for the judge to speak.
    fn wait(&mut self, longest: Duration) -> Watching {
        let mut timeout = longest;
        let mut files = vec![self.run.child.pidfd.as_fd(), self.run.socket.as_fd()];
        if self.gathering {
            timeout = timeout.min(GATHER);
        } else {
            files.push(self.run.stderr.outlet());
        }
        if let Some(typist) = &self.typist {
            timeout = timeout.min(typist.until_next_look());
            files.push(typist.screen());
        }
        let mut events: Vec<_> = files.iter().map(|file| PollFd::new(file, PollFlags::IN)).collect();
        let _ = poll(&mut events, timeout.try_into().ok().as_ref());
        let [ended, told, wrote] =
            std::array::from_fn(|index| events.get(index).is_some_and(|event| !event.revents().is_empty()));
        if ended {
            return Break(None);
        }
        if let Some(typist) = &mut self.typist {
            typist.attend(&mut self.run.stderr);
        } else if wrote || self.gathering {
            self.gathering = (1..16 << 10).contains(&self.run.stderr.drain());
        }
        if told {
            match wire::receive(self.run.socket) {
                Ok((Request::Settle, _)) => self.settling = Some(0),
                _ => return Break(Some(Stop::Cancelled)),
            }
        }
        Continue(())
    }

    /// Does nothing until it is due. Then it gives the processes that it found.
    fn glance(&mut self) -> Watching<Option<Vec<Process>>> {
        if Instant::now() < self.next_glance {
            return Continue(None);
        }
        self.wait(Duration::ZERO)?;
        let pid = self.run.child.pid;
        if self.own_proc.is_none() {
            self.own_proc = File::open(format!("/proc/{pid}")).ok();
        }
        let wall = self.clock.read();
        let since_last = wall - std::mem::replace(&mut self.wall_at_glance, wall);
        self.meter.reaped.collect(pid);
        let processes = tree::descendants();
        self.meter.look(&processes, since_last, self.run.spec.limits.memory);
        self.check()?;
        self.next_glance = Instant::now() + self.run.spec.check_interval * self.leisure(&processes);
        Continue(Some(processes))
    }

    /// Only for a single process, whose time and peak memory the kernel gives exactly at its end.
    fn leisure(&self, processes: &[Process]) -> u32 {
        let is_crowded = matches!(processes, [only] if only.threads.len() >= MANY_THREADS);
        if is_crowded && self.wall_at_glance < YOUNG { LEISURE } else { 1 }
    }

    /// Like `glance`, it does nothing until it is due.
    fn look(&mut self) -> Watching<Option<Vec<Process>>> {
        let Some(processes) = self.glance()? else { return Continue(None) };
        let started = Instant::now();
        if started >= self.next_look {
            let folder = self.run.folder;
            self.written = folder.written(&mut || self.glance().map_continue(drop))?;
            if self.meter.needs_proportional_size(self.run.spec.limits.memory) {
                let size = survey::proportional_size(&processes, &mut || self.glance().map_continue(drop))?;
                self.meter.add_proportional_size(size);
            }
            self.check()?;
            self.next_look = after_rest(started);
        }
        Continue(Some(processes))
    }

    fn survey(&mut self, processes: &[Process]) -> Watching {
        let started = Instant::now();
        let survey = Survey::take(processes, self.run.folder, &mut || self.look().map_continue(drop))?;
        let cpu = self.meter.cpu();
        let used = cpu.saturating_sub(std::mem::replace(&mut self.cpu_at_survey, cpu));
        self.busy = self.busy << 1 | u16::from(survey.busy || used > self.run.spec.check_interval / 10);
        self.settling = self.settling.map(|resting| if survey.busy { 0 } else { resting + 1 });
        if self.settling.take_if(|resting| *resting >= 3).is_some() {
            let _ = wire::send(self.run.socket, &Reply::Settled, &[]);
        }
        self.meter.add_survey(survey);
        self.next_survey = after_rest(started).max(started + SURVEY_INTERVAL * self.leisure(processes));
        // The next look checks what was found. Now a file just unlinked would count with and without its name.
        self.written = Size(0);
        Continue(())
    }

    fn check(&mut self) -> Watching {
        let wall = self.clock.read();
        self.broken_limit(wall).map_or(Continue(()), |stop| Break(Some(stop)))
    }

    fn broken_limit(&mut self, wall: Duration) -> Option<Stop> {
        let Run { spec, stdout, folder, .. } = self.run;
        let limits = spec.limits;
        let output =
            stdout.and_then(|file| rustix::fs::fstat(file).ok()).map_or(0, |stat| stat.st_size as u64);
        let files = self.written.0.saturating_add(self.meter.unnamed_files().0);
        let on_disk = folder.is_on_disk().then(|| folder.as_fd());
        self.disk.note(Size(output.max(files)), on_disk.or(stdout).and_then(disk::room));
        let too_many_files = files > spec.folder.0;
        // Files are charged as memory at every level, so that a verdict does not depend on where they lie.
        let charged = if too_many_files { 0 } else { files.saturating_sub(spec.free_files.0) };
        let memory = Size(self.meter.memory(limits.memory).0.saturating_add(charged));
        self.peak = self.peak.max(self.meter.reaped.peak).max(memory);
        // Time spent queueing behind other programs, or waiting for the typist, is not the program's own.
        let cpu = self.meter.cpu();
        let held_up = self.meter.queued + self.typist.as_ref().map_or(Duration::ZERO, |typist| typist.delay);
        let excused = held_up.min(wall.saturating_sub(cpu)).min(limits.wall.saturating_mul(9));
        self.laps.note(Reading { cpu, wall: wall - excused, output });
        let checks = [
            (output > limits.output.0, Stop::Output),
            (too_many_files, Stop::Folder),
            (self.peak > limits.memory, Stop::Memory),
            (self.meter.tasks > MAX_TASKS, Stop::Tasks),
            (self.meter.is_hiding(), Stop::Hiding),
            (self.laps.cpu_of_lap(cpu) > limits.cpu, Stop::Cpu),
            (self.laps.wall_of_lap(wall - excused) > limits.wall, Stop::Wall),
        ];
        checks.into_iter().find_map(|(broken, stop)| broken.then_some(stop))
    }

    /// The limits are checked once more, since a program can break one and end between two looks.
    fn outcome(mut self, stop: Option<Stop>) -> (RunOutcome, DiskUse) {
        let wall = self.clock.read();
        let pid = self.run.child.pid;
        let stack = if stop == Some(Stop::Memory) { tree::stack_size(pid) } else { Size(0) };
        let reading = stop == Some(Stop::Wall) && tree::is_reading_input();
        self.meter.reaped.kill_the_rest(pid);
        self.meter.close();
        if let Some(typist) = &mut self.typist {
            typist.keep_output();
        }
        let Continue(written) = self.run.folder.written(&mut uninterrupted);
        self.written = written;
        let late = self.broken_limit(wall);
        let ending = self.meter.reaped.ending.unwrap_or(Ending::Signalled(libc::SIGKILL));
        let by_kernel = ending.is_file_too_large().then_some(Stop::Folder);
        let outcome = RunOutcome {
            ending,
            stop: stop.or(late).or(by_kernel),
            cpu: self.laps.cpu_of_lap(self.meter.cpu()),
            wall: self.laps.wall_of_lap(wall),
            memory: self.peak,
            stack,
            reading,
            idle: self.busy.count_ones() <= 2,
            paused: self.clock.was_paused,
            refused: None,
            stderr: self.run.stderr.finish(),
            waits: Vec::new(),
        };
        (outcome, self.disk)
    }
}

/// When work that began at `started` may be done again, so that it takes at most half of a core.
fn after_rest(started: Instant) -> Instant {
    Instant::now() + started.elapsed()
}
