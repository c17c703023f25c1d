//! Tells whether a run is waiting for its terminal, from the system calls in which its threads sleep.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{FileExt, MetadataExt};

use libc::c_long;

use super::tree::{self, Stat};

/// Of the descriptors that one call watches, so many are examined. A program could make thousands.
const MOST_WATCHED: usize = 16;

/// An event loop that will wake by itself within so many milliseconds may have more to say before it wants a line.
const SHORT_TIMER: i32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    NotReading,
    /// An event loop would take a line, but one of its timers is about to run out.
    Pausing,
    /// One thread waits for a line while another works.
    Working,
    /// A thread waits for a line, and all others sleep.
    Waiting,
}

/// `terminal` is the number of its device.
pub fn activity(terminal: u64) -> Activity {
    let threads = all_threads();
    let reading = || threads.iter().map(|thread| thread.activity(terminal)).max();
    if reading().is_none_or(|activity| activity == Activity::NotReading) {
        return Activity::NotReading;
    }
    // Threads are examined one by one, so one could wake another unseen. If none has run meanwhile, none did.
    let before: Vec<_> = threads.iter().map(Thread::time_on_core).collect();
    let activity = reading().unwrap_or(Activity::NotReading);
    let is_at_rest =
        !threads.iter().any(Thread::is_busy) && all_threads().iter().map(Thread::time_on_core).eq(before);
    if is_at_rest { activity } else { activity.min(Activity::Working) }
}

fn all_threads() -> Vec<Thread> {
    let processes = tree::descendants();
    let folders = processes.iter().flat_map(|process| {
        process.threads.iter().map(|thread| format!("/proc/{}/task/{thread}", process.pid))
    });
    folders.map(Thread).collect()
}

/// Its folder in `/proc`.
struct Thread(String);

impl Thread {
    fn file(&self, name: &str) -> String {
        format!("{}/{name}", self.0)
    }

    fn is_busy(&self) -> bool {
        Stat::read(&self.file("stat")).is_some_and(|stat| stat.busy)
    }

    fn time_on_core(&self) -> String {
        fs::read_to_string(self.file("schedstat")).unwrap_or_default()
    }

    fn activity(&self, terminal: u64) -> Activity {
        let Some((call, [first, second, _, fourth])) = self.sleeping_call() else {
            return Activity::NotReading;
        };
        let watched = match call {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => vec![first as i32],
            libc::SYS_ppoll => self.polled(first, second),
            libc::SYS_pselect6 => self.selected(second, first),
            libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2 => self.registered(first),
            _ => Vec::new(),
        };
        let is_terminal = |descriptor: &i32| {
            fs::metadata(self.file(&format!("fd/{descriptor}"))).is_ok_and(|file| file.rdev() == terminal)
        };
        if !watched.iter().take(MOST_WATCHED).any(is_terminal) {
            Activity::NotReading
        } else if call == libc::SYS_epoll_pwait && (0..=SHORT_TIMER).contains(&(fourth as i32)) {
            Activity::Pausing
        } else {
            Activity::Waiting
        }
    }

    /// With its first arguments. A thread that runs has none.
    fn sleeping_call(&self) -> Option<(c_long, [u64; 4])> {
        let text = fs::read_to_string(self.file("syscall")).ok()?;
        let mut words = text.split(' ');
        let call = newest_spelling(words.next()?.parse().ok()?);
        let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
        Some((call, [argument()?, argument()?, argument()?, argument()?]))
    }

    /// The descriptors that an array of `pollfd` wants to read.
    fn polled(&self, address: u64, count: u64) -> Vec<i32> {
        let entries = self.memory(address, size_of::<libc::pollfd>() * MOST_WATCHED.min(count as usize));
        let wants_input = |&[a, b, c, d, low, high, _, _]: &[u8; 8]| {
            let events = i16::from_ne_bytes([low, high]);
            (events & (libc::POLLIN | libc::POLLRDNORM) != 0).then_some(i32::from_ne_bytes([a, b, c, d]))
        };
        entries.as_chunks().0.iter().filter_map(wants_input).collect()
    }

    /// The descriptors below `count`, and below 64, in an `fd_set`.
    fn selected(&self, address: u64, count: u64) -> Vec<i32> {
        let set = self.memory(address, 8).try_into().map_or(0, u64::from_ne_bytes);
        (0..count.min(64) as i32).filter(|descriptor| set >> descriptor & 1 == 1).collect()
    }

    /// The descriptors that an epoll instance wants to read.
    fn registered(&self, instance: u64) -> Vec<i32> {
        let mut text = String::new();
        let info = File::open(self.file(&format!("fdinfo/{}", instance as i32)));
        let _ = info.and_then(|info| info.take(4096).read_to_string(&mut text));
        let wants_input = |line: &str| {
            let words: Vec<&str> = line.split_whitespace().collect();
            let ["tfd:", descriptor, "events:", events, ..] = words[..] else { return None };
            let events = u32::from_str_radix(events, 16).ok()?;
            descriptor.parse().ok().filter(|_| events & libc::EPOLLIN as u32 != 0)
        };
        text.lines().filter_map(wants_input).collect()
    }

    /// Empty if it cannot be read.
    fn memory(&self, address: u64, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        let read = File::open(self.file("mem")).and_then(|memory| memory.read_exact_at(&mut bytes, address));
        if read.is_ok() { bytes } else { Vec::new() }
    }
}

fn newest_spelling(call: c_long) -> c_long {
    match call {
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => libc::SYS_ppoll,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_select => libc::SYS_pselect6,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => libc::SYS_epoll_pwait,
        _ => call,
    }
}
