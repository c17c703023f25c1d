//! How a process ended: by exiting, by a signal on Unix, or by an exception on Windows.

use std::fmt;

use serde::{Deserialize, Serialize};
use signal_hook::consts::SIGSEGV;
use signal_hook::low_level::signal_name;

const INVALID_ACCESS: &str = "invalid memory access";
const ARITHMETIC: &str = "arithmetic error";
const ABORTED: &str = "aborted";
const ILLEGAL: &str = "illegal instruction";

const ACCESS_VIOLATION: u32 = 0xC000_0005;
const STACK_OVERFLOW: u32 = 0xC000_00FD;

/// The status codes that programs commonly end with on Windows, each with its meaning.
const STATUSES: &[(u32, &str, &str)] = &[
    (ACCESS_VIOLATION, "STATUS_ACCESS_VIOLATION", INVALID_ACCESS),
    (STACK_OVERFLOW, "STATUS_STACK_OVERFLOW", "the stack is full"),
    (0x8000_0003, "STATUS_BREAKPOINT", "breakpoint"),
    (0xC000_001D, "STATUS_ILLEGAL_INSTRUCTION", ILLEGAL),
    (0xC000_0094, "STATUS_INTEGER_DIVIDE_BY_ZERO", ARITHMETIC),
    (0xC000_0095, "STATUS_INTEGER_OVERFLOW", ARITHMETIC),
    (0xC000_0135, "STATUS_DLL_NOT_FOUND", "a library is missing"),
    (0xC000_0139, "STATUS_ENTRYPOINT_NOT_FOUND", "a library is of another version"),
    (0xC000_0374, "STATUS_HEAP_CORRUPTION", INVALID_ACCESS),
    (0xC000_0409, "STATUS_STACK_BUFFER_OVERRUN", ABORTED),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// On Windows, with this status code.
    Crashed(u32),
}

impl Ending {
    /// Windows gives a crash as an exit code that is the status code of an error.
    #[cfg(any(windows, test))]
    pub(super) fn on_windows(code: i32) -> Self {
        let status = code as u32;
        if status >> 16 == 0xC000 || STATUSES.iter().any(|&(known, ..)| known == status) {
            Self::Crashed(status)
        } else if (-255..0).contains(&code) {
            // A test that expects `exit(-1)` says 255, as every other system does.
            Self::Exited(code + 256)
        } else {
            Self::Exited(code)
        }
    }

    /// Whether it touched memory that it does not have, as when its stack overflows.
    pub fn is_invalid_access(self) -> bool {
        matches!(self, Self::Signalled(SIGSEGV) | Self::Crashed(ACCESS_VIOLATION | STACK_OVERFLOW))
    }

    /// Whether it was killed outright, which is the kernel's answer to a machine that is out of memory.
    pub fn is_kill(self) -> bool {
        self.signal() == Some("SIGKILL")
    }

    /// Whether it was stopped at the limit on a file's size.
    pub(super) fn is_file_too_large(self) -> bool {
        self.signal() == Some("SIGXFSZ")
    }

    /// By its name, since numbers differ from one system to the next.
    fn signal(self) -> Option<&'static str> {
        match self {
            Self::Signalled(number) => signal_name(number),
            _ => None,
        }
    }
}

/// Completes "the program ...".
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signalled(number) => match signal_name(number) {
                Some(name @ ("SIGSEGV" | "SIGBUS")) => write!(f, "was killed by {name} ({INVALID_ACCESS})"),
                Some(name @ "SIGFPE") => write!(f, "was killed by {name} ({ARITHMETIC})"),
                Some(name @ "SIGABRT") => write!(f, "was killed by {name} ({ABORTED})"),
                Some(name @ "SIGILL") => write!(f, "was killed by {name} ({ILLEGAL})"),
                Some(name) => write!(f, "was killed by {name}"),
                None => write!(f, "was killed by signal {number}"),
            },
            Self::Crashed(status) => match STATUSES.iter().find(|&&(known, ..)| known == status) {
                Some((_, name, meaning)) => write!(f, "crashed with {name} ({meaning})"),
                None => write!(f, "crashed with status {status:#010X}"),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exit_code_on_windows_is_told_from_a_crash() {
        let said = |code: u32| Ending::on_windows(code as i32).to_string();
        assert_eq!(said(0xC000_0005), "crashed with STATUS_ACCESS_VIOLATION (invalid memory access)");
        assert_eq!(said(0xC000_0096), "crashed with status 0xC0000096");
        assert_eq!(said(3), "exited with code 3");
        assert_eq!(said(u32::MAX), "exited with code 255");
        assert_eq!(said(-1000_i32 as u32), "exited with code -1000");
    }
}
