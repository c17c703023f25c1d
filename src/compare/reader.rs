//! Reads a text with one line in memory at a time.

use std::io;

use super::cursor::{Cursor, Source};
use super::letters::trim_end;
use super::screen::{self, Thousands};

pub struct Reader<'a> {
    cursor: Cursor<'a>,
    line: Vec<u8>,
    /// Of the line in hand, from 1.
    pub number: u64,
    /// Without it, lines are read as they are written.
    thousands: Option<Thousands>,
    /// Whether some digits were read as one number that may be several.
    pub has_guessed: bool,
}

impl<'a> Reader<'a> {
    /// It has no line in hand yet.
    pub fn new(source: &'a dyn Source) -> Self {
        Self { cursor: Cursor::new(source), line: Vec::new(), number: 0, thousands: None, has_guessed: false }
    }

    /// It reads each line as a person does on a screen.
    pub fn of_screen(source: &'a dyn Source, thousands: Thousands) -> Self {
        Self { thousands: Some(thousands), ..Self::new(source) }
    }

    /// Without the blanks at its end.
    pub fn line(&self) -> &[u8] {
        &self.line
    }

    /// Takes the next line in hand, if there is one. At the end the line in hand is empty.
    pub fn advance(&mut self) -> bool {
        let has_more = self.cursor.peek().is_some();
        self.cursor.read_line(&mut self.line);
        if let Some(thousands) = self.thousands {
            self.has_guessed |= screen::make_plain(&mut self.line, thousands);
        }
        self.line.truncate(trim_end(&self.line).len());
        self.number += u64::from(has_more);
        has_more
    }

    /// Takes the next line in hand that is not blank, if there is one.
    pub fn advance_to_text(&mut self) -> bool {
        while self.advance() {
            if !self.line.is_empty() {
                return true;
            }
        }
        false
    }

    /// A failed read has looked like the end of the text. This reports it.
    pub fn finish(self) -> io::Result<()> {
        self.cursor.finish().map(drop)
    }
}
