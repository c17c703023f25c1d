//! The mode `numbers`: the numbers of both texts in order, whatever stands between them.

use std::ops::Range;

use super::diff::{excerpt, marked_line};
use super::number::Tolerance;
use super::reader::Reader;
use super::screen::{self, Thousands};
use super::{Comparison, DiffLine, Difference, Found, Side};

pub fn difference(comparison: &Comparison, answer: &mut Reader, output: &mut Reader) -> Option<Difference> {
    let tolerance = Tolerance::of(comparison.mode)?;
    let mut answer = Numbers { text: answer, place: 0..0 };
    let mut output = Numbers { text: output, place: 0..0 };
    loop {
        answer.advance();
        output.advance();
        let line = output.text.number;
        let message = match (answer.current(), output.current()) {
            (None, None) => return None,
            (Some(expected), Some(got)) if expected == got || tolerance.allows(expected, got) => continue,
            (Some(expected), Some(got)) => {
                format!("line {line}: expected the number {}, got {}", excerpt(expected, 0), excerpt(got, 0))
            }
            (Some(expected), None) => format!("the number {} is missing", excerpt(expected, 0)),
            (None, Some(got)) => format!("line {line}: one number too many: {}", excerpt(got, 0)),
        };
        let diff = answer.shown(Side::Expected).into_iter().chain(output.shown(Side::Output)).collect();
        return Some(Difference { message, diff, expected: answer.found(), got: output.found() });
    }
}

/// The numbers of a text in memory.
pub fn numbers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(next_number(text, 0), |last| next_number(text, last.end)).map(|place| &text[place])
}

/// Whether the output says all the numbers of the input again, and then those of the answer, as `2 + 3 = 5` does.
pub fn repeats_input(comparison: &Comparison, input: &[u8], answer: &[u8], output: &[u8]) -> bool {
    let Some(tolerance) = Tolerance::of(comparison.mode) else { return false };
    let mut output = output.to_vec();
    screen::make_plain(&mut output, Thousands::WherePossible);
    let mut rest = &output[..];
    for given in numbers(input) {
        match next_number(rest, 0) {
            Some(said) if tolerance.allows(given, &rest[said.clone()]) => rest = &rest[said.end..],
            _ => return false,
        }
    }
    // A list with one number too many is wrong, even if that is the input. So the result must be set off from it.
    let Some(first) = next_number(rest, 0) else { return false };
    let label = &rest[..first.start];
    let is_label =
        label.iter().any(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'=' | b':' | b'>' | 0x80..));
    let is_list = next_number(rest, first.end).is_some_and(|second| &rest[first.end..second.start] == label);
    let before_input = &output[..next_number(&output, 0).map_or(0, |said| said.start)];
    let has_same_label = !before_input.is_empty() && label.trim_ascii() == before_input.trim_ascii();
    is_label && !is_list && !has_same_label && super::accepts(comparison, answer, rest)
}

struct Numbers<'r, 'a> {
    text: &'r mut Reader<'a>,
    /// Of the current number in its line. Empty at the end of the text.
    place: Range<usize>,
}

impl Numbers<'_, '_> {
    fn advance(&mut self) {
        let mut next = next_number(self.text.line(), self.place.end);
        while next.is_none() && self.text.advance() {
            next = next_number(self.text.line(), 0);
        }
        self.place = next.unwrap_or_default();
    }

    fn current(&self) -> Option<&[u8]> {
        Some(&self.text.line()[self.place.clone()]).filter(|number| !number.is_empty())
    }

    fn found(&self) -> Found {
        self.current().map_or(Found::End, |number| Found::Text(number[..number.len().min(100)].to_vec()))
    }

    fn shown(&self, side: Side) -> Option<DiffLine> {
        self.current().map(|_| marked_line(side, self.text.number, self.text.line(), self.place.clone()))
    }
}

/// Digits, with any minus, decimals and exponent that belong to them.
fn next_number(text: &[u8], from: usize) -> Option<Range<usize>> {
    let after_digits = |at: usize| at + text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let first_digit = from + text[from..].iter().position(u8::is_ascii_digit)?;
    let start = from.max(first_digit - lead(&text[..first_digit]));
    let mut end = after_digits(first_digit);
    if !text[start..first_digit].ends_with(b".") && starts_decimals(&text[end..]) {
        end = after_digits(end + 1);
    }
    if let Some(length) = exponent_mark(&text[end..]) {
        end = after_digits(end + length);
    }
    Some(start..end)
}

/// Whether a number goes on across this place in a text.
pub fn is_inside_number(text: &[u8], at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let is_at_digit = after.first().is_some_and(u8::is_ascii_digit);
    match before {
        [.., b'0'..=b'9'] => is_at_digit || starts_decimals(after) || exponent_mark(after).is_some(),
        [.., b'0'..=b'9', b'.'] | [.., b'0'..=b'9', b'e' | b'E', b'-' | b'+'] => is_at_digit,
        _ => (is_at_digit || starts_decimals(after)) && lead(before) > 0,
    }
}

/// How many bytes at the end of what stands `before` some digits belong to them. In `3-5`, `--5` and `end.5` none do.
fn lead(before: &[u8]) -> usize {
    let is_free = |mark: &&[u8]| {
        let joins = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == mark[0];
        before.strip_suffix(*mark).is_some_and(|rest| !rest.last().is_some_and(joins))
    };
    [&b"-."[..], b"-", b"."].into_iter().find(is_free).map_or(0, <[u8]>::len)
}

fn starts_decimals(text: &[u8]) -> bool {
    matches!(text, [b'.', b'0'..=b'9', ..])
}

/// The length of the `e` or `e-` with which the text starts, if digits follow.
fn exponent_mark(text: &[u8]) -> Option<usize> {
    match text {
        [b'e' | b'E', b'0'..=b'9', ..] => Some(1),
        [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] => Some(2),
        _ => None,
    }
}
