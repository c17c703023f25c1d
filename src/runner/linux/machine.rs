//! What this machine has to offer.

use rustix::process::{Resource, getrlimit};

use crate::support::units::Size;

/// How many cores this process may use, counting the two threads of one core once.
pub fn physical_cores() -> usize {
    let siblings = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list");
    let threads_per_core = if siblings.is_ok_and(|list| list.contains([',', '-'])) { 2 } else { 1 };
    std::thread::available_parallelism().map_or(1, usize::from) / threads_per_core
}

/// The size past which no program's stack can grow, if this process has inherited such a limit.
pub fn stack_ceiling() -> Option<Size> {
    getrlimit(Resource::Stack).maximum.map(Size)
}
