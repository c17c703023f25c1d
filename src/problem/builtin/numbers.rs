//! Reads the whole numbers of an input, and says where and why it is malformed.

use std::ops::RangeInclusive;

use crate::support::text::escape_line;

pub struct Numbers<'a> {
    input: &'a str,
    rest: &'a str,
}

impl<'a> Numbers<'a> {
    pub fn new(input: &'a str) -> Self {
        Self { input, rest: input }
    }

    /// The next number, which is written plainly: no plus sign and no leading zero.
    pub fn next(&mut self, what: &str, range: RangeInclusive<i32>) -> Result<i32, String> {
        let word = self.word().ok_or_else(|| format!("the input ends where {what} should be"))?;
        let is_plain = word == "0" || !word.trim_start_matches('-').starts_with(['+', '0']);
        word.parse().ok().filter(|number| is_plain && range.contains(number)).ok_or_else(|| {
            let (low, high) = range.into_inner();
            self.error(&format!("{what} must be a whole number from {low} to {high}, not `{}`", shown(word)))
        })
    }

    pub fn end(mut self) -> Result<(), String> {
        match self.word() {
            Some(word) => Err(self.error(&format!("`{}` stands after the end of the input", shown(word)))),
            None => Ok(()),
        }
    }

    /// A reason, with the line of the last number read.
    pub fn error(&self, reason: &str) -> String {
        let read = &self.input[..self.input.len() - self.rest.len()];
        format!("line {}: {reason}", read.matches('\n').count() + 1)
    }

    fn word(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_ascii_start();
        let word = text.split_ascii_whitespace().next()?;
        self.rest = &text[word.len()..];
        Some(word)
    }
}

fn shown(word: &str) -> String {
    escape_line(word.chars().take(24).collect::<String>())
}
