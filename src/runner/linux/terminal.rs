//! A pseudo-terminal that is made for one run. It is no process's controlling terminal, and ends with the run.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::{OpenOptionsExt, fchown};

use super::launcher::{NOBODY, is_root};
use crate::runner::Level;
use crate::support::diagnostic::{Context, Diagnostic, Result};

const YAMA: &str = "/proc/sys/kernel/yama/ptrace_scope";

pub struct Terminal {
    /// The launcher's end, which takes the keys and gives what is printed.
    pub master: OwnedFd,
    /// The program's end.
    pub slave: OwnedFd,
}

impl Terminal {
    pub fn open(level: Level) -> Result<Self> {
        ensure_waits_show(level)?;
        Self::make().context("make a terminal for `prompts`", "/dev/ptmx")
    }

    fn make() -> io::Result<Self> {
        let flags = libc::O_NOCTTY | libc::O_NONBLOCK;
        let master = File::options().read(true).write(true).custom_flags(flags).open("/dev/ptmx")?;
        let flags = libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC;
        // SAFETY: both calls take only numbers, and the second gives a new descriptor.
        let slave = unsafe {
            checked(libc::unlockpt(master.as_raw_fd()))?;
            OwnedFd::from_raw_fd(checked(libc::ioctl(master.as_raw_fd(), libc::TIOCGPTPEER, flags))?)
        };
        if is_root() {
            // The program is another user, and may open `/dev/stdin`.
            let _ = fchown(&slave, Some(NOBODY), None);
        }
        make_plain(slave.as_fd())?;
        Ok(Self { master: master.into(), slave })
    }
}

/// Has the terminal neither echo what is typed nor rewrite what is printed. Gives its settings.
pub fn make_plain(terminal: BorrowedFd) -> io::Result<libc::termios> {
    // SAFETY: all zeros is a valid `termios`, and it outlives both calls.
    unsafe {
        let mut settings: libc::termios = std::mem::zeroed();
        checked(libc::tcgetattr(terminal.as_raw_fd(), &raw mut settings))?;
        settings.c_lflag &= !(libc::ECHO | libc::ECHONL);
        settings.c_oflag &= !libc::OPOST;
        checked(libc::tcsetattr(terminal.as_raw_fd(), libc::TCSANOW, &raw const settings))?;
        Ok(settings)
    }
}

/// Seeing what a program waits for takes the right to trace it. Without that, every program would time out.
fn ensure_waits_show(level: Level) -> Result<()> {
    let scope: u8 = std::fs::read_to_string(YAMA).ok().and_then(|text| text.trim().parse().ok()).unwrap_or(0);
    // Scope 2 asks for a capability, which the launcher has in a namespace of its own.
    let highest = if level == Level::Namespaces { 2 } else { 1 };
    if scope <= highest {
        return Ok(());
    }
    let error = Diagnostic::new("`prompts` cannot see when a program waits, as this machine forbids tracing");
    Err(error.at(YAMA).help("set kernel.yama.ptrace_scope to 1"))
}

fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
