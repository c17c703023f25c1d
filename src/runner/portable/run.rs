//! Starts a program, and follows it to its end by looking at it every few milliseconds.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Usage;
use super::folder::Folder;
use super::system::{self, ProcessTree};
use crate::runner::clock::Clock;
use crate::runner::ends::Ends;
use crate::runner::laps::{LapTimer, Reading};
use crate::runner::readers::Readers;
use crate::runner::{MAX_TASKS, RunOutcome, RunSpec, Stop};
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::system::SYSTEM;
use crate::support::units::Size;

/// A young run is looked at sooner than its spec asks, so that a tiny test does not wait.
const FIRST_INTERVAL: Duration = Duration::from_micros(200);

/// A program that has neither used a core nor wanted one for this long is waiting for something.
const REST: Duration = Duration::from_millis(250);

/// Standard input, and where standard output goes.
pub enum Streams<'a> {
    /// With no file for it, standard output joins standard error.
    Files(&'a File, Option<&'a File>),
    Pipes(&'a PipeReader, &'a PipeWriter),
    /// Our own standard output and error. With no file, our standard input too.
    Ours(Option<&'a File>),
}

pub struct Run {
    spec: RunSpec,
    tree: ProcessTree,
    /// Present if standard output is a file, whose size is limited.
    output: Option<File>,
    stderr: Arc<Mutex<Ends>>,
    readers: Readers,
    clock: Clock,
    laps: LapTimer,
    /// As of the last look.
    wall: Duration,
    cpu: Duration,
    peak: Size,
    /// How long some process has been on a core or queueing for one.
    runnable: Duration,
    /// The wall clock's time when it last used a core or wanted one.
    last_busy: Duration,
    stop: Option<Stop>,
}

impl Run {
    pub fn start(spec: &RunSpec, folder: &Folder, streams: Streams) -> Result<Self> {
        log::debug!("running {:?}, limited to {:?}", spec.argv, spec.limits);
        let program = Path::new(spec.argv.first().ok_or_else(|| Diagnostic::new("the command is empty"))?);
        let start = folder.path().join(RunSpec::path_at(spec.depth, "".as_ref()));
        let mut command = Command::new(start.join(program));
        command.args(&spec.argv[1..]).current_dir(start).env_clear();
        command.envs(system::environment(folder.path())).envs(spec.environment(folder.path()));
        Self::spawn(command, spec, streams).context("start the program", program)
    }

    fn spawn(mut command: Command, spec: &RunSpec, streams: Streams) -> io::Result<Self> {
        let (outlet, inlet) = io::pipe()?;
        let mut output = None;
        command.stderr(inlet.try_clone()?);
        match streams {
            Streams::Files(stdin, None) => command.stdin(stdin.try_clone()?).stdout(inlet),
            Streams::Files(stdin, Some(stdout)) => {
                output = Some(stdout.try_clone()?);
                command.stdin(stdin.try_clone()?).stdout(stdout.try_clone()?)
            }
            Streams::Pipes(stdin, stdout) => command.stdin(stdin.try_clone()?).stdout(stdout.try_clone()?),
            Streams::Ours(Some(stdin)) => command.stdin(stdin.try_clone()?).stderr(Stdio::inherit()),
            Streams::Ours(None) => command.stderr(Stdio::inherit()),
        };

        let stderr = Arc::new(Mutex::new(Ends::new(spec.stderr_kept)));
        let readers = Readers::new();
        let kept = stderr.clone();
        readers.start(move || keep_ends(outlet, &kept))?;
        Ok(Self {
            tree: ProcessTree::start(command, spec)?,
            clock: Clock::new(Instant::now()),
            laps: LapTimer::new(spec.laps),
            spec: spec.clone(),
            output,
            stderr,
            readers,
            wall: Duration::ZERO,
            cpu: Duration::ZERO,
            peak: Size(0),
            runnable: Duration::ZERO,
            last_busy: Duration::ZERO,
            stop: None,
        })
    }

    /// Takes a look, and says whether it has ended or is to be stopped.
    pub fn is_over(&mut self, folder: &Folder) -> bool {
        if self.stop.is_none() {
            let usage = self.tree.usage();
            self.stop = self.broken_limit(usage, folder);
        }
        self.stop.is_some() || self.tree.has_ended()
    }

    /// Sleeps until the next look is due.
    pub fn pause(&self, cancel: &Cancel) -> Result<()> {
        if cancel.is_cancelled() {
            return Err(Diagnostic::new("interrupted"));
        }
        std::thread::sleep((self.wall / 4).max(FIRST_INTERVAL).min(self.spec.check_interval));
        Ok(())
    }

    pub fn is_at_rest(&self) -> bool {
        self.wall - self.last_busy >= REST
    }

    /// Has the time that it takes to come to rest start again.
    pub fn wake(&mut self) {
        self.last_busy = self.wall;
    }

    pub fn stop(&mut self) {
        self.stop.get_or_insert(Stop::Cancelled);
    }

    /// The limits are checked once more at the end, since a program can break one and end between two looks.
    pub fn finish(mut self, folder: &Folder, cancel: &Cancel) -> Result<RunOutcome> {
        while !self.is_over(folder) {
            self.pause(cancel)?;
        }
        let idle = self.is_at_rest();
        let (ending, usage) = self.tree.end().context("wait for the program", &self.spec.argv[0])?;
        let late = self.broken_limit(usage, folder);
        let stop = self.stop.or(late).or(ending.is_file_too_large().then_some(Stop::Folder));
        if stop.is_none_or(|stop| stop == Stop::Wall) {
            folder.rule_out_full_disk()?;
        }
        log::debug!("the program {ending} after {:?} of CPU time; limit broken: {stop:?}", self.cpu);

        self.readers.wait();
        let stderr = self
            .stderr
            .lock()
            .map(|mut kept| std::mem::replace(&mut *kept, Ends::new(0)).joined())
            .unwrap_or_default();
        Ok(RunOutcome {
            ending,
            stop,
            cpu: self.laps.cpu_of_lap(self.cpu),
            wall: self.laps.wall_of_lap(self.wall),
            memory: self.peak,
            stack: Size(0),
            idle,
            // What a program waits for cannot be seen here, and is nearly always its input.
            reading: idle && stop == Some(Stop::Wall),
            paused: self.clock.was_paused,
            refused: None,
            stderr: if SYSTEM.writes_crlf {
                bstr::ByteSlice::replace(&*stderr, "\r\n", "\n")
            } else {
                stderr
            },
            waits: Vec::new(),
        })
    }

    fn broken_limit(&mut self, usage: Usage, folder: &Folder) -> Option<Stop> {
        let RunSpec { limits, free_files, .. } = self.spec;
        let own_wall = self.note_time(usage);
        let output = self.output.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |meta| meta.len());
        self.laps.note(Reading { cpu: self.cpu, wall: own_wall, output });

        let files = folder.written();
        let too_many_files = files > self.spec.folder;
        // Files are charged as memory on every system, so that a verdict does not depend on where they lie.
        let charged = if too_many_files { 0 } else { files.0.saturating_sub(free_files.0) };
        self.peak = self.peak.max(Size(usage.memory.0.saturating_add(charged)));
        let checks = [
            (output > limits.output.0, Stop::Output),
            (too_many_files, Stop::Folder),
            (self.peak > limits.memory, Stop::Memory),
            (usage.tasks > MAX_TASKS, Stop::Tasks),
            (self.laps.cpu_of_lap(self.cpu) > limits.cpu, Stop::Cpu),
            (self.laps.wall_of_lap(own_wall) > limits.wall, Stop::Wall),
        ];
        checks.into_iter().find_map(|(broken, stop)| broken.then_some(stop))
    }

    /// Gives the wall clock's time, less what was spent queueing behind other programs.
    fn note_time(&mut self, usage: Usage) -> Duration {
        let now = self.clock.read();
        if usage.is_runnable {
            self.runnable += now - self.wall;
        }
        if usage.is_runnable || usage.cpu > self.cpu {
            self.last_busy = now;
        }
        self.wall = now;
        self.cpu = self.cpu.max(usage.cpu);
        let queued = self.runnable.saturating_sub(self.cpu);
        now - queued.min(self.spec.limits.wall.saturating_mul(9))
    }
}

fn keep_ends(mut outlet: PipeReader, kept: &Mutex<Ends>) {
    let mut block = vec![0; 64 << 10];
    loop {
        let count = match outlet.read(&mut block) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(count) => count,
        };
        if let Ok(mut kept) = kept.lock() {
            kept.text.extend_from_slice(&block[..count]);
            kept.trim();
        }
    }
}
