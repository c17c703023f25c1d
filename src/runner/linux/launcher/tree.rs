//! The processes of a run: the launcher's descendants. Orphans come back to it, so none can leave the tree.

use std::fs;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid};

use super::{Result, Step};
use crate::runner::{Ending, Level, MAX_TASKS};
use crate::support::units::Size;

/// The warm process, or 0. It is a child of the launcher, but belongs to no run.
static WARM: AtomicI32 = AtomicI32::new(0);

pub fn set_aside(warm: i32) {
    WARM.store(warm, Ordering::Relaxed);
}

/// Ends the warm process and whatever it has begun. For when no program runs.
pub fn kill_all() {
    set_aside(0);
    Reaped::default().kill_the_rest(0);
}

pub fn adopt_orphans() -> Result<()> {
    let own = std::process::id();
    fs::metadata(format!("/proc/{own}/task/{own}/children")).step("list processes (CONFIG_PROC_CHILDREN)")?;
    rustix::process::set_child_subreaper(Some(getpid())).step("adopt orphans")
}

/// The kernel's limit on tasks. Outside a namespace it counts all of the user's, so it only backs up polling.
pub fn task_backstop(level: Level) -> u64 {
    if level == Level::Namespaces {
        // Above the polled cap, so that going over it is seen, and is the same verdict at each level.
        return MAX_TASKS + 32;
    }
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let tasks = load.split(['/', ' ']).nth(4).and_then(|count| count.parse().ok());
    tasks.map_or(u64::MAX, |tasks: u64| tasks + 16 * MAX_TASKS)
}

pub struct Process {
    pub pid: i32,
    pub threads: Vec<i32>,
}

impl Process {
    /// A file in its part of `/proc`, through its newest thread: the first shows no memory once it has exited.
    pub fn file(&self, name: &str) -> String {
        format!("/proc/{}/{name}", self.threads.last().unwrap_or(&self.pid))
    }

    pub fn resident(&self) -> Size {
        Stat::read(&self.file("stat")).map_or(Size(0), |stat| stat.resident)
    }
}

/// Parents come before their children.
pub fn descendants() -> Vec<Process> {
    let mut found = Vec::new();
    let mut pending = own_children();
    while let Some(pid) = pending.pop() {
        let tasks = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        let threads: Vec<i32> = tasks.filter_map(|task| task.file_name().to_str()?.parse().ok()).collect();
        pending.extend(threads.iter().flat_map(|&thread| children(pid, thread)));
        // A process that changes parents while we look can be met twice.
        if found.iter().all(|seen: &Process| seen.pid != pid) {
            found.push(Process { pid, threads });
        }
    }
    found
}

/// Without the warm process. Those that have ended are listed until they are collected.
pub fn own_children() -> Vec<i32> {
    let own = std::process::id() as i32;
    let mut children = children(own, own);
    children.retain(|&child| child != WARM.load(Ordering::Relaxed));
    children
}

fn children(pid: i32, thread: i32) -> Vec<i32> {
    let list = fs::read_to_string(format!("/proc/{pid}/task/{thread}/children")).unwrap_or_default();
    list.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

/// Whether a process or thread belongs to the run.
pub fn contains(task: i32) -> bool {
    let parent = |&task: &i32| Stat::read(&format!("/proc/{task}/stat")).map(|stat| stat.parent);
    std::iter::successors(parent(&task), parent).take(4096).any(|above| above == std::process::id() as i32)
}

/// Whether a thread of the run is waiting to read standard input.
pub fn is_reading_input() -> bool {
    let reads = |thread: &i32| {
        let call = fs::read_to_string(format!("/proc/{thread}/syscall")).unwrap_or_default();
        call.starts_with(&format!("{} 0x0 ", libc::SYS_read))
    };
    descendants().iter().any(|process| process.threads.iter().any(reads))
}

pub fn stack_size(pid: i32) -> Size {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    Size::kib(field_kib(&status, "\nVmStk:").unwrap_or(0))
}

/// The number after `key` in a file like `/proc/PID/status`.
pub fn field_kib(text: &str, key: &str) -> Option<u64> {
    text.split_once(key)?.1.split_whitespace().next()?.parse().ok()
}

/// The fields of `/proc/PID/stat` that matter here.
pub struct Stat {
    /// On a core, queueing for one, or waiting for the disk.
    pub busy: bool,
    pub parent: i32,
    pub faults: u64,
    pub reaped_faults: u64,
    pub reaped_cpu: Duration,
    pub born: u64,
    pub resident: Size,
}

impl Stat {
    pub fn read(path: &str) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        // The name, in brackets, is the program's to choose.
        let rest = std::str::from_utf8(&bytes[memchr::memrchr(b')', &bytes)? + 1..]).ok()?;
        let fields: Vec<&str> = rest.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks = (field(16)? + field(17)?) as f64;
        Some(Self {
            busy: matches!(*fields.first()?, "R" | "D"),
            parent: field(4)? as i32,
            faults: field(10)?,
            reaped_faults: field(11)?,
            reaped_cpu: Duration::from_secs_f64(ticks / rustix::param::clock_ticks_per_second() as f64),
            born: field(22)?,
            resident: Size(field(24)? * rustix::param::page_size() as u64),
        })
    }
}

/// The time that a living process and its threads have used, to the nanosecond.
pub fn cpu_time(pid: i32) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` outlives the call. The id is what `clock_getcpuclockid` computes.
    unsafe { libc::clock_gettime((!pid << 3) | 2, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The exact totals of the processes that have ended, with the children that they waited for.
#[derive(Default)]
pub struct Reaped {
    /// Of the first process.
    pub ending: Option<Ending>,
    pub cpu: Duration,
    pub faults: u64,
    pub peak: Size,
}

impl Reaped {
    /// Collects the processes that have ended, and says whether any are left.
    pub fn collect(&mut self, first: i32) -> bool {
        loop {
            // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
            let mut usage = unsafe { std::mem::zeroed::<libc::rusage>() };
            let mut status = 0;
            let pid = unsafe { libc::wait4(-1, &mut status, libc::WNOHANG | libc::__WALL, &mut usage) };
            if pid <= 0 {
                return pid == 0;
            }
            if WARM.compare_exchange(pid, 0, Ordering::Relaxed, Ordering::Relaxed).is_ok() {
                continue;
            }
            let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            self.cpu += time(usage.ru_utime) + time(usage.ru_stime);
            self.faults += usage.ru_minflt as u64;
            self.peak = self.peak.max(Size::kib(usage.ru_maxrss as u64));
            if pid == first && self.ending.is_none() {
                self.ending = Some(if libc::WIFEXITED(status) {
                    Ending::Exited(libc::WEXITSTATUS(status))
                } else {
                    Ending::Signalled(libc::WTERMSIG(status))
                });
            }
        }
    }

    /// Returns only when no process of the run is left.
    pub fn kill_the_rest(&mut self, first: i32) {
        let only_warm_is_left = || WARM.load(Ordering::Relaxed) != 0 && own_children().is_empty();
        while self.collect(first) && !only_warm_is_left() {
            if getpid().is_init() {
                // SAFETY: from PID 1 of our own namespace, this reaches only the run and the warm process.
                unsafe { libc::kill(-1, libc::SIGKILL) };
            } else {
                let own_group = rustix::process::getpgrp();
                for pid in descendants().iter().filter_map(|process| Pid::from_raw(process.pid)) {
                    // A group dies at once, which outruns a program that keeps forking.
                    if let Some(group) =
                        rustix::process::getpgid(Some(pid)).ok().filter(|&group| group != own_group)
                    {
                        let _ = rustix::process::kill_process_group(group, Signal::KILL);
                    }
                    let _ = rustix::process::kill_process(pid, Signal::KILL);
                }
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}
