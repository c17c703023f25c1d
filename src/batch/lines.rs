//! Splits the input into requests, without ever holding more than one.

use std::io::{self, BufRead, Read};

use crate::support::units::Size;

pub const MAX_LINE: Size = Size::mib(64);

pub struct Line {
    /// In the input, from 1.
    pub number: usize,
    /// Among those that are not blank, from 0.
    pub place: usize,
    /// Of one that is too long, only the start.
    pub bytes: Vec<u8>,
    pub is_too_long: bool,
}

pub struct Lines<R> {
    input: R,
    lines: usize,
    requests: usize,
    /// A line that is too long is answered before the rest of it is read.
    is_mid_line: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input, lines: 0, requests: 0, is_mid_line: false }
    }

    /// The next line that is not blank. It waits for no more input than that.
    pub fn next(&mut self) -> io::Result<Option<Line>> {
        loop {
            if std::mem::take(&mut self.is_mid_line) {
                self.input.skip_until(b'\n')?;
            }
            let mut bytes = Vec::new();
            if self.input.by_ref().take(MAX_LINE.0 + 1).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.lines += 1;
            self.is_mid_line = bytes.len() as u64 > MAX_LINE.0 && !bytes.ends_with(b"\n");
            if self.lines == 1 && (bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff")) {
                return Err(io::Error::other("they are in UTF-16, and JSON lines must be UTF-8"));
            }
            // Files that are joined may each bring a byte-order mark.
            if bytes.starts_with("\u{feff}".as_bytes()) {
                bytes.drain(..3);
            }
            if self.is_mid_line || !bytes.trim_ascii().is_empty() {
                self.requests += 1;
                let (number, place) = (self.lines, self.requests - 1);
                return Ok(Some(Line { number, place, bytes, is_too_long: self.is_mid_line }));
            }
        }
    }
}
