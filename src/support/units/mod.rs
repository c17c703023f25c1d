//! Numbers, times and sizes as people write them, and the limits made of them.

mod number;
mod parse;

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use number::{parse_cell, parse_exported, parse_number};
pub use parse::{parse_memory_limit, parse_points, parse_size, parse_time_limit, parse_tolerance};

/// A number of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Size(pub u64);

impl Size {
    pub const fn kib(count: u64) -> Self {
        Self(count.saturating_mul(1 << 10))
    }

    pub const fn mib(count: u64) -> Self {
        Self(count.saturating_mul(1 << 20))
    }

    pub const fn as_kib(self) -> u64 {
        self.0 >> 10
    }

    pub const fn as_mib(self) -> u64 {
        self.0 >> 20
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
        let (scale, unit) = units.into_iter().find(|&(scale, _)| self.0 >= scale).unwrap_or((1, "B"));
        f.pad(&format!("{} {unit}", (self.0 as f64 / scale as f64 * 10.0).round() / 10.0))
    }
}

/// A time for people to read: `0.4 ms`, `120 ms`, `1.25 s`.
pub fn show_time(time: Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        ms if ms < 10.0 => format!("{ms:.1} ms"),
        ms if ms < 999.5 => format!("{ms:.0} ms"),
        ms => format!("{} s", (ms / 10.0).round() / 100.0),
    }
}

/// Points for people to read: at most two decimals, and none that are zero.
pub fn show_points(points: f64) -> String {
    format!("{}", (points * 100.0).round() / 100.0 + 0.0)
}

/// What one run may use, over its whole process tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Limits {
    /// User plus system time.
    pub cpu: Duration,
    pub wall: Duration,
    /// Resident memory, with the files that the program keeps in its working folder.
    pub memory: Size,
    pub output: Size,
}
