//! What a solution prints for an input that has no answer.

use console::style;

use super::stress::excerpt;
use super::wrapped;
use crate::support::diagnostic::Result;
use crate::support::text::escape_line;

/// So much of the output is enough to show its start.
pub const SCRATCH_BYTES: usize = 64 << 10;
const LINES: usize = 20;

pub fn scratch_output(solution: &str, test: &str, output: Result<Vec<u8>>) -> String {
    let title = escape_line(format!("{solution} on {test}, which has no answer"));
    let body = match output {
        Ok(bytes) => excerpt("output", &String::from_utf8_lossy(&bytes), LINES),
        Err(failure) => wrapped("  failed   ", &failure.message, 11),
    };
    format!("\n{}\n{body}", style(title).bold())
}
