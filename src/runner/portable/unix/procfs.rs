//! What a process group uses, from Linux's `/proc`. Without that, only `wait4` tells, at the end of the run.

use std::fs;
use std::time::Duration;

use rustix::process::Pid;

use super::Usage;
use crate::support::units::Size;

/// The unit of `ru_maxrss`.
pub const PEAK_UNIT: Size = Size::kib(1);

pub fn usage(group: Pid) -> Usage {
    let names = fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.file_name());
    let processes = names.filter_map(|name| name.to_str()?.parse().ok());
    // SAFETY: the call takes only a number. rustix's form of it cannot give the group 0 of the kernel's threads.
    let members: Vec<i32> =
        processes.filter(|&pid| unsafe { libc::getpgid(pid) } == group.as_raw_pid()).collect();
    members.iter().filter_map(|&pid| of_process(pid, members.len() > 1)).sum()
}

/// With the time of the children that it has collected.
fn of_process(pid: i32, may_share_pages: bool) -> Option<Usage> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name, in brackets, is the program's to choose.
    let rest = std::str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..]).ok()?;
    let fields: Vec<&str> = rest.split_whitespace().collect();
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
    let resident = Size(field(24)? * rustix::param::page_size() as u64);
    Some(Usage {
        cpu: Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()),
        memory: may_share_pages.then(|| proportional_size(pid)).flatten().unwrap_or(resident),
        tasks: field(20)?,
        is_runnable: has_runnable_thread(pid),
    })
}

fn proportional_size(pid: i32) -> Option<Size> {
    let sizes = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    sizes.split_once("\nPss:")?.1.split_whitespace().next()?.parse().ok().map(Size::kib)
}

fn has_runnable_thread(pid: i32) -> bool {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let mut stats = threads.filter_map(|thread| fs::read(thread.path().join("stat")).ok());
    stats.any(|stat| memchr::memrchr(b')', &stat).is_some_and(|end| stat[end..].starts_with(b") R")))
}
