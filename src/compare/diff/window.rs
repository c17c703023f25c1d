//! The few lines of one file around a mismatch.

use std::io;

use crate::compare::Position;
use crate::compare::cursor::Source;
use crate::compare::letters::{is_line_end, is_space, whole_lines};

/// How many bytes are read on each side of the mismatch.
const RADIUS: usize = 4 << 10;

pub struct Window {
    bytes: Vec<u8>,
    /// Where the mismatch is in `bytes`, and where its line starts.
    focus: usize,
    line_start: usize,
    is_cut_before: bool,
    is_cut_after: bool,
    pub line_number: u64,
}

impl Window {
    pub fn read(source: &dyn Source, place: Position) -> io::Result<Self> {
        let start = place.offset.saturating_sub(RADIUS as u64);
        let focus = (place.offset - start) as usize;
        let bytes = source.read_range(start, focus + RADIUS)?;
        let is_cut_after = bytes.len() == focus + RADIUS;
        let focus = focus.min(bytes.len());
        let starts_line = |&at: &usize| is_line_end(bytes[at - 1]) && !bytes[at - 1..].starts_with(b"\r\n");
        let line_start = (1..=focus).rfind(starts_line).unwrap_or(0);
        Ok(Self { bytes, focus, line_start, is_cut_before: start > 0, is_cut_after, line_number: place.line })
    }

    /// The byte at the mismatch, unless the file ends there.
    pub fn byte(&self) -> Option<u8> {
        self.bytes.get(self.focus).copied()
    }

    /// The word at the mismatch, in two parts: what lies before it and the rest. Either may be empty.
    pub fn word(&self) -> (&[u8], &[u8]) {
        let (before, after) = self.bytes.split_at(self.focus);
        let before = before.rsplit(|&byte| is_space(byte)).next().unwrap_or_default();
        (before, after.split(|&byte| is_space(byte)).next().unwrap_or_default())
    }

    /// The line of the mismatch with its end, and where in it the mismatch is. None past the last line.
    pub fn line(&self) -> Option<(&[u8], usize)> {
        Some((whole_lines(&self.bytes[self.line_start..]).next()?, self.focus - self.line_start))
    }

    /// The whole lines before that one.
    pub fn earlier_lines(&self) -> Vec<&[u8]> {
        whole_lines(&self.bytes[..self.line_start]).skip(self.is_cut_before.into()).collect()
    }

    /// The whole lines after it.
    pub fn later_lines(&self) -> Vec<&[u8]> {
        let mut lines: Vec<_> = whole_lines(&self.bytes[self.line_start..]).skip(1).collect();
        lines.truncate(lines.len().saturating_sub(self.is_cut_after.into()));
        lines
    }

    pub fn reaches_the_end(&self) -> bool {
        !self.is_cut_after
    }
}
