//! Adds up the time and memory of a whole process tree, without cgroups, by looking at it now and then.

use std::collections::HashMap;
use std::time::Duration;

use super::survey::Survey;
use super::tree::{self, Process, Reaped, Stat};
use crate::support::units::Size;

#[derive(Default)]
pub struct Meter {
    pub reaped: Reaped,
    pub tasks: u64,
    /// The longest that a thread has had to wait for a core, in all.
    pub queued: Duration,
    /// The last one.
    survey: Survey,
    /// Surveys in a row at which a process could not be examined.
    blind_surveys: u32,
    /// By process id and birth time.
    seen: HashMap<(i32, u64), Sighting>,
    /// The highest total that the kernel's own accounting has shown.
    accounted: Duration,
    /// Whether some process has ended with nobody collecting its time, as when `SIGCHLD` is ignored.
    leaking: bool,
    /// The resident size of each process at the last look.
    resident: Vec<u64>,
    /// The last two proportional sizes, while they are needed.
    proportional: [u64; 2],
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
        self.accounted.max(self.reaped.cpu).max(self.seen.values().map(time).sum())
    }

    pub fn memory(&self, limit: Size) -> Size {
        if !self.needs_proportional_size(limit) {
            return Size(self.shared().max(self.resident.iter().sum()));
        }
        // A `vfork` doubles the proportional size for a moment, so it takes two measurements to count.
        let [older, newer] = self.proportional;
        Size(self.resident.iter().copied().fold(older.min(newer), u64::max))
    }

    /// Whether the plain sum is over the limit, but may count some pages twice.
    pub fn needs_proportional_size(&self, limit: Size) -> bool {
        let may_overlap = self.resident.len() > 1 || self.shared() > 0;
        may_overlap && self.shared().saturating_add(self.resident.iter().sum()) > limit.0
    }

    fn shared(&self) -> u64 {
        total(&self.survey.shared)
    }

    pub fn unnamed_files(&self) -> Size {
        Size(total(&self.survey.unnamed_files))
    }

    /// Whether the program has made itself impossible to measure.
    pub fn is_hiding(&self) -> bool {
        self.blind_surveys > 2 || self.survey.is_swamped()
    }

    /// Updates the time and the resident sizes, at a small cost for each process.
    pub fn look(&mut self, processes: &[Process], since_last: Duration, limit: Size) {
        let mut accounted = self.reaped.cpu;
        let mut faults = self.reaped.faults;
        let mut cores = rustix::thread::sched_getaffinity(None).map_or(1, |cores| cores.count());
        self.resident.clear();
        for process in processes {
            let Some(stat) = Stat::read(&process.file("stat")) else { continue };
            let cpu = tree::cpu_time(process.pid);
            accounted += cpu + stat.reaped_cpu;
            faults += stat.faults + stat.reaped_faults;
            self.resident.push(stat.resident.0);
            let born =
                Stat::read(&format!("/proc/{}/stat", process.pid)).map_or(stat.born, |first| first.born);
            let before = self.seen.get(&(process.pid, born)).map(|seen| seen.cpu);
            let glimpsed = before.is_none() && stat.busy && cores > 0;
            cores -= u32::from(glimpsed);
            let at_least = if glimpsed { since_last } else { Duration::ZERO };
            let cpu = cpu.max(before.unwrap_or_default());
            self.seen.insert((process.pid, born), Sighting { cpu, faults: stat.faults, at_least });
        }
        self.accounted = self.accounted.max(accounted);
        self.leaking = self.is_leaking(faults, processes.len());
        self.tasks = processes.iter().map(|process| process.threads.len() as u64).sum();
        if !self.needs_proportional_size(limit) {
            self.proportional = [0; 2];
        }
    }

    pub fn add_proportional_size(&mut self, size: Size) {
        self.proportional = [self.proportional[1], size.0.saturating_add(self.shared())];
    }

    pub fn add_survey(&mut self, mut survey: Survey) {
        // Shared memory keeps its pages when a part of it is unmapped.
        for (inode, extent) in &mut survey.shared {
            *extent = self.survey.shared.get(inode).copied().unwrap_or(0).max(*extent);
        }
        self.queued = self.queued.max(survey.queued);
        self.blind_surveys = if survey.blind { self.blind_surveys + 1 } else { 0 };
        self.survey = survey;
    }

    /// For when every process has ended.
    pub fn close(&mut self) {
        self.leaking = self.seen_faults() > self.reaped.faults;
        self.resident.clear();
        self.survey.shared.clear();
    }

    /// Page faults are counted exactly, so if we have seen more than the kernel accounts for, a process was lost.
    /// A tree that changes while we read it can seem so too: during a run, it takes many lost processes.
    fn is_leaking(&self, accounted_faults: u64, living: usize) -> bool {
        let seen = self.seen_faults();
        let has_lost_many = self.seen.len() > living + 16 && seen > 2 * accounted_faults;
        has_lost_many || (self.leaking && seen > accounted_faults)
    }

    fn seen_faults(&self) -> u64 {
        self.seen.values().map(|seen| seen.faults).sum()
    }
}

/// A program chooses these sizes, and could make a plain sum overflow.
fn total(sizes: &HashMap<u64, u64>) -> u64 {
    sizes.values().copied().fold(0, u64::saturating_add)
}
