//! A run on a terminal: what can be typed there, and what is known of each time that the program waited.

use serde::{Deserialize, Serialize};

/// A terminal holds 4,096 bytes of a line, and silently drops the rest.
const LONGEST_LINE: usize = 4000;

/// Each line takes a look at the program, so these bound the time and the memory that typing takes.
const MOST_LINES: usize = 10_000;
pub const MOST_TYPED_BYTES: usize = 1 << 20;

/// A moment at which the program waited. It got the next line, or after the last one, the end of the input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wait {
    /// How many bytes it had printed by then.
    pub printed: usize,
    /// The last that it had written to standard error, where Python and the shell put their prompts.
    pub on_stderr: Vec<u8>,
    /// Whether it read key by key, as a line editor does. Such a program may echo the keys itself.
    pub is_raw: bool,
}

/// The lines that are typed for an input, without their ends.
pub fn typed_lines(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    bstr::ByteSlice::lines(input)
}

/// The first line, from 1, that would not reach a program as it is, with the reason.
pub fn untypable_line(input: &[u8]) -> Option<(usize, String)> {
    let mut bytes = 0;
    for (line, number) in typed_lines(input).zip(1..) {
        bytes += line.len() + 1;
        let reason = if line.len() > LONGEST_LINE {
            format!("it is longer than {LONGEST_LINE} bytes")
        } else if line.iter().any(|&byte| byte.is_ascii_control() && byte != b'\t') {
            "it holds a control character, which a terminal would obey".to_owned()
        } else if number > MOST_LINES || bytes > MOST_TYPED_BYTES {
            format!("at most {MOST_LINES} lines and 1 MiB are typed")
        } else {
            continue;
        };
        return Some((number, reason));
    }
    None
}
