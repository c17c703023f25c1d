//! Turns Ctrl-C, and other requests to end, into a cancellation.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Cancel;

/// How long work has to end in order.
const GRACE: Duration = Duration::from_millis(700);

static IS_LEFT_TO_CHILD: AtomicBool = AtomicBool::new(false);

static FINISHING: Mutex<()> = Mutex::new(());

/// While the guard lives, the process is not cut short. It is for work that heeds the cancellation, but has more to
/// write after it than there is time for.
pub fn wait_for_me() -> MutexGuard<'static, ()> {
    FINISHING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From here on Ctrl-C is meant for a program that shares our terminal, such as a debugger.
pub fn leave_to_child() {
    IS_LEFT_TO_CHILD.store(true, Relaxed);
}

/// Work that heeds the cancellation ends in order. Anything else, such as a wait for standard input, is cut short
/// with `exit_code`.
pub fn catch(exit_code: i32) -> Cancel {
    let interrupt = Cancel::default();
    if let Ok(mut requests) = system::requests_to_end() {
        let interrupt = interrupt.clone();
        let _ = std::thread::Builder::new().spawn(move || {
            requests.find(|&request| request != system::CTRL_C || !IS_LEFT_TO_CHILD.load(Relaxed));
            interrupt.cancel();
            std::thread::sleep(GRACE);
            let _finished = wait_for_me();
            std::process::exit(exit_code);
        });
    }
    interrupt
}

#[cfg(unix)]
mod system {
    use std::io::{self, IsTerminal};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    pub const CTRL_C: i32 = SIGINT;

    pub fn requests_to_end() -> io::Result<impl Iterator<Item = i32>> {
        let mut signals =
            Signals::new([SIGINT, SIGTERM].into_iter().chain((!ignores_hang_up()).then_some(SIGHUP)))?;
        Ok(std::iter::from_fn(move || signals.forever().next()))
    }

    /// Whether this process was started under `nohup`. Only Linux tells. Elsewhere the sign is that we have no terminal.
    fn ignores_hang_up() -> bool {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        match mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()) {
            Some(ignored) => ignored & (1 << (SIGHUP - 1)) != 0,
            None => !io::stderr().is_terminal(),
        }
    }
}

#[cfg(windows)]
mod system {
    /// Ctrl-Break counts as the same.
    pub const CTRL_C: i32 = 0;

    pub fn requests_to_end() -> Result<impl Iterator<Item = i32>, ctrlc::Error> {
        let (sender, receiver) = std::sync::mpsc::channel();
        ctrlc::set_handler(move || _ = sender.send(CTRL_C))?;
        Ok(receiver.into_iter())
    }
}
