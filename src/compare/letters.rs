//! What counts as a space, a word, a line and the same letter.

use std::borrow::Cow;

use super::{Comparison, Mode};

/// The separators of C's `isspace`. Rust's own test leaves out the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub fn is_blank_or_line_end(byte: u8) -> bool {
    is_blank(byte) || is_line_end(byte)
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| is_space(byte)).filter(|word| !word.is_empty())
}

/// The lines as `lines` mode sees them: no blanks at their ends, and no blank ones at the end.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    whole_lines(trim_end(text)).map(trim_end)
}

/// Each line with its end: LF, CRLF or a lone CR.
pub fn whole_lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = match memchr::memchr2(b'\n', b'\r', text) {
            Some(end) if text[end..].starts_with(b"\r\n") => end + 2,
            Some(end) => end + 1,
            None => text.len(),
        };
        text.split_off(..length).filter(|line| !line.is_empty())
    })
}

pub fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| !is_blank_or_line_end(byte)).map_or(0, |last| last + 1)]
}

/// How many bytes the two texts share at their start.
#[inline]
pub fn shared_length(a: &[u8], b: &[u8]) -> usize {
    let mut length = 0;
    for (x, y) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        let differing = u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y);
        if differing != 0 {
            return length + differing.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length + a[length..].iter().zip(&b[length..]).take_while(|(x, y)| x == y).count()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Matters,
    /// The rule of ICPC packages.
    IgnoredInAscii,
    Ignored,
}

impl Case {
    pub fn of(comparison: &Comparison) -> Self {
        match comparison.mode {
            _ if !comparison.ignore_case => Self::Matters,
            Mode::Icpc { .. } => Self::IgnoredInAscii,
            _ => Self::Ignored,
        }
    }

    /// A form that texts share when they differ only in the case that is ignored.
    pub fn fold(self, text: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Matters => text.into(),
            Self::Ignored if !text.is_ascii() => {
                let mut folded = Vec::with_capacity(text.len());
                for chunk in text.utf8_chunks() {
                    folded.extend(chunk.valid().chars().map(fold_letter).collect::<String>().bytes());
                    folded.extend(chunk.invalid());
                }
                folded.into()
            }
            _ => text.to_ascii_lowercase().into(),
        }
    }
}

/// Never changes the length in bytes, so that two texts stay in step.
/// Going through the capital joins σ and ς.
pub fn fold_letter(letter: char) -> char {
    fn like(letter: char, mut forms: impl ExactSizeIterator<Item = char>) -> char {
        let is_single = forms.len() == 1;
        forms.next().filter(|form| is_single && form.len_utf8() == letter.len_utf8()).unwrap_or(letter)
    }
    let capital = like(letter, letter.to_uppercase());
    like(capital, capital.to_lowercase())
}
