//! A run on Unix: a process group with resource limits, whose first process `wait4` collects.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "procfs.rs")]
mod group;

use std::ffi::OsString;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::Mutex;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions, getrlimit, setrlimit};

use super::Usage;
use crate::runner::{Ending, RunSpec};
use crate::support::units::Size;

const MAX_OPEN_FILES: u16 = 1024;

/// The stubs in a Mac's `/usr/bin` find the real tools by these.
const INHERITED: [&str; 3] = ["DEVELOPER_DIR", "SDKROOT", "JAVA_HOME"];

/// Until it calls `exec`, a child holds all our files open, and a program that is open for writing cannot be run.
static STARTING: Mutex<()> = Mutex::new(());

pub struct ProcessTree {
    /// Its number is the group's too. That stays ours until the process is collected.
    leader: Pid,
    is_collected: bool,
}

impl ProcessTree {
    pub fn start(mut command: Command, spec: &RunSpec) -> io::Result<Self> {
        // Time and memory are enforced by watching. These are what watching cannot do, and backstops.
        let limits = [
            (Resource::Stack, spec.stack.0),
            (Resource::Fsize, spec.largest_file().0.saturating_add(1)),
            (Resource::Cpu, spec.longest_cpu().as_secs().saturating_add(3)),
            (Resource::Nofile, MAX_OPEN_FILES.into()),
            (Resource::Core, 0),
        ];
        // SAFETY: `prepare_child` only makes system calls, and neither allocates nor locks.
        unsafe { command.arg0(&spec.argv[0]).pre_exec(move || prepare_child(limits)) };
        let _alone = STARTING.lock();
        Ok(Self { leader: Pid::from_child(&command.spawn()?), is_collected: false })
    }

    pub fn has_ended(&mut self) -> bool {
        let only_ask = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(rustix::process::waitid(WaitId::Pid(self.leader), only_ask), Ok(None))
    }

    pub fn usage(&self) -> Usage {
        group::usage(self.leader)
    }

    /// Kills what is left of it. Gives the first process's ending, and what that and its children have used.
    pub fn end(&mut self) -> io::Result<(Ending, Usage)> {
        let _ = rustix::process::kill_process_group(self.leader, Signal::KILL);
        self.is_collected = true;
        let mut status = 0;
        // SAFETY: all zeros is a valid `rusage`, and the calls write only to these locals.
        let (used, own) = unsafe {
            let [mut used, mut own]: [libc::rusage; 2] = std::mem::zeroed();
            while libc::wait4(self.leader.as_raw_pid(), &raw mut status, 0, &raw mut used) < 0 {
                let error = io::Error::last_os_error();
                if error.kind() != io::ErrorKind::Interrupted {
                    return Err(error);
                }
            }
            libc::getrusage(libc::RUSAGE_SELF, &raw mut own);
            (used, own)
        };
        let status = ExitStatus::from_raw(status);
        let ending = status.signal().map_or(Ending::Exited(status.code().unwrap_or(0)), Ending::Signalled);
        // A child starts as a copy of us, so a peak no higher than ours may be ours.
        let peak = if used.ru_maxrss > own.ru_maxrss { used.ru_maxrss as u64 } else { 0 };
        let cpu = duration(used.ru_utime) + duration(used.ru_stime);
        Ok((ending, Usage { cpu, memory: Size(peak * group::PEAK_UNIT.0), ..Usage::default() }))
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if !self.is_collected {
            let _ = self.end();
        }
    }
}

fn prepare_child(limits: [(Resource, u64); 5]) -> io::Result<()> {
    // A session of its own is a process group too, and does not get the terminal's Ctrl-C.
    rustix::process::setsid()?;
    for (resource, wanted) in limits {
        let maximum = getrlimit(resource).maximum;
        let _ =
            setrlimit(resource, Rlimit { current: Some(wanted.min(maximum.unwrap_or(u64::MAX))), maximum });
    }
    // On macOS a new pipe can be inherited for a moment. Left open here, another run would never see its end.
    for file in 3..MAX_OPEN_FILES.into() {
        // SAFETY: the call takes only numbers.
        unsafe { libc::fcntl(file, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    Ok(())
}

fn duration(time: libc::timeval) -> Duration {
    Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
}

/// What programs need here beyond the usual variables.
pub fn environment(_folder: &Path) -> Vec<(&'static str, OsString)> {
    INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))).collect()
}

/// How much more fits on the disk that holds `folder`.
pub fn room(folder: &Path) -> Option<Size> {
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(Size(disk.f_bavail.saturating_mul(disk.f_frsize)))
}
