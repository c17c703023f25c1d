//! The launcher's log. Its standard error is a file of the judge's, never the user's terminal, and the judge
//! passes the lines on to its own log.

use std::io::Write;

/// The judge sets this variable for a launcher whose steps it wants to hear.
pub const VERBOSE: &str = "JUDGE_LAUNCHER_LOG";

/// Plain lines, since a larger logger would add to the launcher's size and so to every memory figure.
struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let line = format!("{}\n", record.args());
        let _ = std::io::stderr().write_all(line.as_bytes());
    }

    fn flush(&self) {}
}

pub fn start() {
    if std::env::var_os(VERBOSE).is_some() && log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
}
