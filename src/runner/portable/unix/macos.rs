//! What a process group uses, from macOS's `libproc`.

use std::ffi::c_int;
use std::time::Duration;

use rustix::process::Pid;

use super::Usage;
use crate::runner::MAX_TASKS;
use crate::support::units::Size;

/// The unit of `ru_maxrss`.
pub const PEAK_UNIT: Size = Size(1);

unsafe extern "C" {
    /// Gives the nanoseconds of a tick, as a numerator and a denominator. The `libc` crate has deprecated it.
    fn mach_timebase_info(ratio: *mut [u32; 2]) -> c_int;
}

pub fn usage(group: Pid) -> Usage {
    let mut members = [0; 2 * MAX_TASKS as usize];
    // SAFETY: the call is told the size of the list that it fills.
    unsafe {
        libc::proc_listpgrppids(
            group.as_raw_pid(),
            members.as_mut_ptr().cast(),
            size_of_val(&members) as c_int,
        )
    };
    members.into_iter().take_while(|&pid| pid != 0).filter_map(of_process).sum()
}

/// With the time of the children that it has collected.
fn of_process(pid: libc::pid_t) -> Option<Usage> {
    let mut tick = [1, 1];
    // SAFETY: all zeros is valid for both structs, and each is the one that its call's flavour fills.
    let (used, task) = unsafe {
        let mut used: libc::rusage_info_v2 = std::mem::zeroed();
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        if libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V2, (&raw mut used).cast()) != 0 {
            return None;
        }
        libc::proc_pidinfo(
            pid,
            libc::PROC_PIDTASKINFO,
            0,
            (&raw mut task).cast(),
            size_of_val(&task) as c_int,
        );
        mach_timebase_info(&raw mut tick);
        (used, task)
    };
    let ticks = used.ri_user_time + used.ri_system_time + used.ri_child_user_time + used.ri_child_system_time;
    Some(Usage {
        cpu: Duration::from_nanos(ticks) * tick[0] / tick[1],
        // Unlike the resident size, this counts the pages that the system has compressed, and no shared library.
        memory: Size(used.ri_phys_footprint),
        tasks: task.pti_threadnum as u64,
        is_runnable: task.pti_numrunning > 0,
    })
}
