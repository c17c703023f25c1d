//! The launcher's end of one warm process.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::Shield;
use crate::runner::linux::launcher::spawn::{self, Child, Plan};
use crate::runner::linux::launcher::tree::{self, Process};
use crate::runner::linux::launcher::{Result, Step, mounts};
use crate::runner::linux::wire;
use crate::runner::{RunOutcome, RunSpec};
use crate::support::units::Size;

/// Tells the warm process that each copy will have Landlock rules to apply.
const UNDER_LANDLOCK: &str = "JUDGE_WARM_LANDLOCK";

/// A warm process that takes longer over a step is given up.
const PATIENCE: Timespec = Timespec { tv_sec: 10, tv_nsec: 0 };

pub struct WarmProcess {
    socket: UnixStream,
    /// What it took to start.
    cpu: Duration,
    resident: Size,
}

/// What a copy has not had to pay for, and a cold start would have.
#[derive(Clone, Copy, Default)]
pub struct HeadStart {
    cpu: Duration,
    /// A fork leaves out the pages of libraries. Those that the copy maps again count twice, so this errs upwards.
    memory: Size,
}

impl HeadStart {
    pub fn charge(self, outcome: &mut RunOutcome, spec: &RunSpec) {
        // A framework's start is no test's time.
        let cpu = self.cpu.saturating_sub(spec.laps.head_start);
        outcome.cpu += cpu;
        outcome.wall += cpu;
        outcome.memory = Size(outcome.memory.0.saturating_add(self.memory.0));
    }
}

impl WarmProcess {
    /// `run` is the first run that it will serve.
    pub fn start(run: &Plan, mut spec: RunSpec, ruleset: Option<OwnedFd>) -> Result<Self> {
        let (socket, theirs) = UnixStream::pair().step("make a socket")?;
        let nowhere = File::options().write(true).open("/dev/null").step("open /dev/null")?;
        spec.env.extend(ruleset.as_ref().map(|_| (UNDER_LANDLOCK.into(), "1".into())));
        let child = spawn::spawn(&Plan {
            spec: &spec,
            stdio: [theirs.as_fd(), nowhere.as_fd(), nowhere.as_fd()],
            ruleset: ruleset.as_ref().map(AsFd::as_fd),
            shield: Some(&Shield::new()?),
            ..*run
        })?;
        drop(theirs);
        let pid = child.pid;
        tree::set_aside(pid);
        let mut process = Self { socket, cpu: Duration::ZERO, resident: Size(0) };
        await_word(&process.socket).step("start a warm process")?;
        // A fork copies only the thread that calls it.
        if fs::read_dir(format!("/proc/{pid}/task")).step("list threads")?.count() > 1 {
            return Err("a library has started a thread".into());
        }
        process.cpu = tree::cpu_time(pid);
        process.resident = resident(pid);
        if run.root.is_some() {
            mounts::hide_process(pid).step("hide the warm process")?;
        }
        log::debug!("started a warm process in {:?} of CPU time", process.cpu);
        Ok(process)
    }

    /// The copy waits at a gate until it is ours. It gets its arguments there, so the warm process never holds them.
    pub fn copy(&self, run: &Plan, arguments: &[OsString]) -> Result<(Child, HeadStart)> {
        let (mut gate, theirs) = UnixStream::pair().step("make a socket")?;
        let files: Vec<_> = run.stdio.into_iter().chain([theirs.as_fd()]).chain(run.ruleset).collect();
        wire::send_files(&self.socket, b".", &files).step("ask for a copy")?;
        drop(theirs);
        await_word(&self.socket).step("copy the warm process")?;
        await_word(&gate).step("confine the copy")?;

        let pid = tree::own_children().pop().and_then(Pid::from_raw).ok_or("the copy has ended")?;
        let pidfd = pidfd_open(pid, PidfdFlags::empty()).step("follow the copy")?;
        let pid = pid.as_raw_pid();
        let memory = Size(self.resident.0.saturating_sub(resident(pid).0));

        let mut message = Vec::new();
        for argument in arguments {
            message.extend(argument.as_bytes());
            message.push(0);
        }
        message.push(b'.');
        let started = Instant::now();
        gate.write_all(&message).step("pass the arguments")?;
        Ok((Child { pid, pidfd, started }, HeadStart { cpu: self.cpu, memory }))
    }
}

impl Drop for WarmProcess {
    fn drop(&mut self) {
        tree::kill_all();
    }
}

fn resident(pid: i32) -> Size {
    Process { pid, threads: Vec::new() }.resident()
}

/// The other side says that a step is done with one byte, and that it has failed by hanging up.
fn await_word(mut socket: &UnixStream) -> std::io::Result<()> {
    if poll(&mut [PollFd::new(socket, PollFlags::IN)], Some(&PATIENCE))? == 0 {
        return Err(std::io::ErrorKind::TimedOut.into());
    }
    socket.read_exact(&mut [0])
}
