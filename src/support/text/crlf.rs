//! Undoes what a runtime on Windows does to a text as it is written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use crate::support::diagnostic::{Context, Result};
use crate::support::file::{memory_file, rewound};
use crate::support::system::SYSTEM;

/// The text as the same program would have written it on any other system.
pub fn with_lf(text: File) -> Result<File> {
    if !SYSTEM.writes_crlf {
        return Ok(text);
    }
    let copy = memory_file()?;
    copy_with_lf(rewound(&text)?, BufWriter::new(&copy)).context("copy an output", std::env::temp_dir())?;
    rewound(&copy)?;
    Ok(copy)
}

fn copy_with_lf(text: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut text = BufReader::new(text);
    let mut piece = Vec::new();
    while text.read_until(b'\r', &mut piece)? > 0 {
        if text.fill_buf()?.starts_with(b"\n") {
            piece.pop();
        }
        to.write_all(&piece)?;
        piece.clear();
    }
    to.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_return_before_a_line_feed_goes() {
        for padding in [0, 8190, 8191, 8192].map(|length| "x".repeat(length)) {
            let mut copy = Vec::new();
            copy_with_lf(format!("{padding}\r\na\rb\r\r\n\n\r").as_bytes(), &mut copy).unwrap();
            assert_eq!(copy, format!("{padding}\na\rb\r\n\n\r").as_bytes());
        }
    }
}
