//! Turns Ctrl-C, and other requests to end, into a cancellation.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::Cancel;

/// How long work has to end in order.
const GRACE: Duration = Duration::from_millis(700);

static IS_LEFT_TO_CHILD: AtomicBool = AtomicBool::new(false);

/// From here on Ctrl-C is meant for a program that shares our terminal, such as a debugger.
pub fn leave_to_child() {
    IS_LEFT_TO_CHILD.store(true, Relaxed);
}

/// Work that heeds the cancellation ends in order. Anything else, such as a wait for standard input, is cut short
/// with `exit_code`.
pub fn catch(exit_code: i32) -> Cancel {
    let interrupt = Cancel::default();
    let mut wanted = vec![SIGINT, SIGTERM];
    if !ignores_hang_up() {
        wanted.push(SIGHUP);
    }
    if let Ok(mut signals) = Signals::new(wanted) {
        let interrupt = interrupt.clone();
        let _ = std::thread::Builder::new().spawn(move || {
            signals.forever().find(|&signal| signal != SIGINT || !IS_LEFT_TO_CHILD.load(Relaxed));
            interrupt.cancel();
            std::thread::sleep(GRACE);
            std::process::exit(exit_code);
        });
    }
    interrupt
}

/// Whether this process was started under `nohup`.
fn ignores_hang_up() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    ignored.is_some_and(|ignored| ignored & (1 << (SIGHUP - 1)) != 0)
}
