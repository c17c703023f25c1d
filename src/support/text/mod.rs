//! Text as people save it, and text made safe to show.

mod crlf;
mod csv;
mod decode;
mod escape;
mod lazy_regex;
mod normalise;

pub use self::csv::{csv_file, csv_row, escape_csv};
pub use crlf::with_lf;
pub use decode::{Decoded, decode, read, read_bytes};
pub use escape::{escape_line, escape_text, is_invisible};
pub use normalise::{copy_normalised, needs_decoding};

pub use lazy_regex::Pattern;

/// A regular expression, compiled once.
macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("the pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use pattern;
