//! Adds up the time and memory of a whole process tree, without cgroups, by looking at it now and then.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use super::folder::WorkFolder;
use super::tree::{self, Process, Reaped, Stat};
use crate::support::units::Size;

#[derive(Default)]
pub struct Meter {
    pub reaped: Reaped,
    pub tasks: u64,
    /// Whether any thread wanted a core at the last close look.
    pub busy: bool,
    /// The longest that a thread has had to wait for a core, in all.
    pub queued: Duration,
    /// Close looks in a row at which a process could not be examined.
    pub blind_looks: u32,
    /// Files that have no name any more, which walking a folder on disk cannot find.
    pub unnamed_files: Size,
    /// By process id and birth time.
    seen: HashMap<(i32, u64), Sighting>,
    /// The highest total that the kernel's own books have shown.
    booked: Duration,
    /// Whether some process has ended with nobody collecting its time, as when `SIGCHLD` is ignored.
    leaking: bool,
    /// The largest extent seen of each piece of shared memory, by inode.
    shared: HashMap<u64, u64>,
    /// The last total of several processes that share pages.
    last_share: Size,
}

struct Sighting {
    cpu: Duration,
    faults: u64,
    /// A process that is seen only once stands for all that came and went between two looks.
    at_least: Duration,
}

impl Meter {
    pub fn cpu(&self) -> Duration {
        let time = |seen: &Sighting| if self.leaking { seen.cpu.max(seen.at_least) } else { seen.cpu };
        self.booked.max(self.reaped.cpu).max(self.seen.values().map(time).sum())
    }

    /// Once every process has ended, the books are complete unless some were never collected.
    pub fn close(&mut self) {
        self.leaking = self.seen.values().map(|seen| seen.faults).sum::<u64>() > self.reaped.faults;
    }

    /// Updates the time, and gives the memory in use. A `close` look costs more, and finds what hides.
    pub fn look(&mut self, since_last: Duration, limit: Size, close: Option<&WorkFolder>) -> Size {
        let processes = tree::descendants();
        let (mut booked, mut resident) = (self.reaped.cpu, 0);
        let mut faults = self.reaped.faults;
        let mut cores = rustix::thread::sched_getaffinity(None).map_or(1, |cores| cores.count());
        for process in &processes {
            let Some(stat) = Stat::read(&file(process, "stat")) else { continue };
            let cpu = tree::cpu_time(process.pid);
            booked += cpu + stat.reaped_cpu;
            faults += stat.faults + stat.reaped_faults;
            resident += stat.resident.0;
            let born =
                Stat::read(&format!("/proc/{}/stat", process.pid)).map_or(stat.born, |first| first.born);
            let before = self.seen.get(&(process.pid, born)).map(|seen| seen.cpu);
            let glimpsed = before.is_none() && stat.busy && cores > 0;
            cores -= u32::from(glimpsed);
            let at_least = if glimpsed { since_last } else { Duration::ZERO };
            let cpu = cpu.max(before.unwrap_or_default());
            self.seen.insert((process.pid, born), Sighting { cpu, faults: stat.faults, at_least });
        }
        self.booked = self.booked.max(booked);
        self.leaking = self.leaking_with(faults, processes.len());
        self.tasks = processes.iter().map(|process| process.threads.len() as u64).sum();
        if let Some(folder) = close {
            self.look_closely(&processes, folder);
        }

        let shared: u64 = self.shared.values().sum();
        if resident + shared <= limit.0 || (processes.len() == 1 && shared == 0) {
            self.last_share = Size(0);
            return Size(resident.max(shared));
        }
        // Pages that a fork shares count once. A `vfork` doubles them for a moment, so it takes two looks.
        let share = Size(processes.iter().map(private_share).sum::<u64>() + shared);
        share.min(std::mem::replace(&mut self.last_share, share))
    }

    /// A tree that changes while we read it can seem to leak, so only one that has lost many counts so early.
    fn leaking_with(&self, booked_faults: u64, living: usize) -> bool {
        let seen: u64 = self.seen.values().map(|seen| seen.faults).sum();
        self.leaking && seen > booked_faults || (self.seen.len() > living + 16 && seen > 2 * booked_faults)
    }

    fn look_closely(&mut self, processes: &[Process], folder: &WorkFolder) {
        let threads = || {
            processes.iter().flat_map(|it| it.threads.iter().map(|id| format!("/proc/{}/task/{id}", it.pid)))
        };
        self.busy =
            threads().filter_map(|thread| Stat::read(&format!("{thread}/stat"))).any(|stat| stat.busy);
        let queued =
            |thread| fs::read_to_string(format!("{thread}/schedstat")).ok()?.split(' ').nth(1)?.parse().ok();
        self.queued = threads().filter_map(queued).map(Duration::from_nanos).fold(self.queued, Duration::max);

        let (mut shared, mut unnamed, mut blind) = (HashMap::new(), HashMap::new(), false);
        let in_folder = folder.inside().to_string_lossy();
        for process in processes {
            let maps = fs::read(file(process, "maps"));
            blind |= maps.as_ref().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
                && Stat::read(&file(process, "stat")).is_some_and(|stat| stat.resident > Size::kib(64));
            for (inode, extent, path) in
                String::from_utf8_lossy(&maps.unwrap_or_default()).lines().filter_map(deleted)
            {
                // Shared memory stays in use when its pages are in nobody's resident set.
                let (sizes, before) = match path {
                    "/dev/zero" => (&mut shared, self.shared.get(&inode).copied()),
                    _ if folder.is_on_disk() && path.starts_with(&*in_folder) => (&mut unnamed, None),
                    _ => continue,
                };
                let size = sizes.entry(inode).or_insert(before.unwrap_or(0));
                *size = extent.max(*size);
            }
            if folder.is_on_disk() {
                let open =
                    fs::read_dir(file(process, "fd")).into_iter().flatten().flatten().map(|it| it.path());
                let ours =
                    open.filter(|fd| fs::read_link(fd).is_ok_and(|path| path.starts_with(folder.inside())));
                let nameless = ours.filter_map(|fd| fs::metadata(fd).ok()).filter(|meta| meta.nlink() == 0);
                unnamed.extend(nameless.map(|meta| (meta.ino(), meta.len())));
            }
        }
        self.shared = shared;
        self.unnamed_files = Size(unnamed.values().sum());
        self.blind_looks = if blind { self.blind_looks + 1 } else { 0 };
    }
}

/// Through the newest thread, since the first shows no memory once it has exited.
fn file(process: &Process, name: &str) -> String {
    format!("/proc/{}/{name}", process.threads.last().unwrap_or(&process.pid))
}

/// The inode, the extent and the path in a line of `maps` about a deleted file.
fn deleted(line: &str) -> Option<(u64, u64, &str)> {
    let fields: Vec<&str> = line.strip_suffix(" (deleted)")?.splitn(6, ' ').collect();
    let &[range, _, offset, _, inode, path] = fields.as_slice() else { return None };
    let hex = |text| u64::from_str_radix(text, 16).ok();
    let (start, end) = range.split_once('-')?;
    Some((inode.parse().ok()?, hex(offset)?.saturating_add(hex(end)? - hex(start)?), path.trim_start()))
}

pub fn is_reading_input() -> bool {
    let reads = |thread: &i32| {
        let call = fs::read_to_string(format!("/proc/{thread}/syscall")).unwrap_or_default();
        call.starts_with(&format!("{} 0x0 ", libc::SYS_read))
    };
    tree::descendants().iter().any(|process| process.threads.iter().any(reads))
}

pub fn stack_size(pid: i32) -> Size {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    Size::kib(field_kib(&status, "\nVmStk:").unwrap_or(0))
}

fn field_kib(text: &str, key: &str) -> Option<u64> {
    text.split_once(key)?.1.split_whitespace().next()?.parse().ok()
}

/// A process's share of its resident pages, without shared memory, which is counted whole.
fn private_share(process: &Process) -> u64 {
    let text = fs::read_to_string(file(process, "smaps_rollup")).unwrap_or_default();
    let kib = |key: &str| field_kib(&text, key);
    match kib("\nPss:") {
        Some(all) => all.saturating_sub(kib("\nPss_Shmem:").unwrap_or(0)) << 10,
        None => Stat::read(&file(process, "stat")).map_or(0, |stat| stat.resident.0),
    }
}
