//! The mode `contains`: each line of the answer stands somewhere in the output, in order.

use std::collections::VecDeque;

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::diff::{excerpt, marked_line};
use super::letters::Case;
use super::numbers::is_inside_number;
use super::reader::Reader;
use super::{Comparison, Difference, Found, Side};

/// How many of the lines that were searched in vain are shown, and how many bytes are kept of each.
const SHOWN_LINES: usize = 5;
const SHOWN_BYTES: usize = 512;

/// Chinese and Japanese, which start here, put no spaces between words.
const FIRST_UNSPACED: char = '\u{2e80}';

/// How far before a find a word is looked for that denies it.
const DENIAL_BYTES: usize = 256;

/// The words that make another answer of a line, such as `not ` before `leap`.
struct Addition {
    before: Vec<u8>,
    after: Vec<u8>,
}

/// A line does not count where it is part of one of the longer `phrases`.
pub fn difference(
    comparison: &Comparison,
    phrases: &[Vec<u8>],
    answer: &mut Reader,
    output: &mut Reader,
) -> Option<Difference> {
    let case = Case::of(comparison);
    let mut line = Vec::new();
    // Where in `line` the last find ended.
    let mut column = 0;
    let mut previous: Option<String> = None;
    while answer.advance_to_text() {
        let wanted = answer.line().trim_ascii_start();
        let folded = case.fold(wanted);
        let finder = Finder::new(&folded);
        let additions = additions(wanted, phrases);
        let mut searched = VecDeque::new();
        column = loop {
            if let Some(end) = end_of_find(&finder, &additions, &line, column) {
                break end;
            }
            if column < line.len() {
                searched.push_back((output.number, output.line()[..line.len().min(SHOWN_BYTES)].to_vec()));
                searched.drain(..searched.len().saturating_sub(SHOWN_LINES));
            }
            if !output.advance() {
                return Some(missing(answer, previous, searched));
            }
            line = case.fold(output.line()).into_owned();
            column = 0;
        };
        previous = Some(excerpt(wanted, 0));
    }
    None
}

fn missing(answer: &Reader, previous: Option<String>, searched: VecDeque<(u64, Vec<u8>)>) -> Difference {
    let wanted = answer.line().trim_ascii_start();
    let place = previous.map(|previous| format!(" after \"{previous}\"")).unwrap_or_default();
    let mut diff = vec![marked_line(Side::Expected, answer.number, wanted, 0..0)];
    diff.extend(searched.iter().map(|(number, line)| marked_line(Side::Output, *number, line, 0..0)));
    Difference {
        message: format!("the output lacks \"{}\"{place}", excerpt(wanted, 0)),
        diff,
        expected: Found::Text(wanted.to_vec()),
        got: Found::End,
    }
}

/// Of the first find that cuts no word and no number in two, and is no part of another answer.
fn end_of_find(finder: &Finder, additions: &[Addition], line: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let start = from + finder.find(&line[from..])?;
        let end = start + finder.needle().len();
        // A unit may touch its number, as in `21kg`.
        let ends_well =
            if line[end - 1].is_ascii_digit() { !is_inside_number(line, end) } else { is_edge(line, end) };
        if ends_well && is_edge(line, start) && !additions.iter().any(|it| it.surrounds(line, start, end)) {
            return Some(end);
        }
        from = start + 1;
    }
}

/// Only words change what words mean. `Total: 5` says no less than `5` does.
fn additions(wanted: &[u8], phrases: &[Vec<u8>]) -> Vec<Addition> {
    let mut additions = Vec::new();
    if phrases.is_empty() || !wanted.chars().any(char::is_alphabetic) {
        return additions;
    }
    let wanted = Case::Ignored.fold(wanted);
    for phrase in phrases.iter().filter(|phrase| phrase.len() > wanted.len()) {
        let phrase = Case::Ignored.fold(phrase);
        let Some(start) = phrase.find(&wanted) else { continue };
        let addition =
            Addition { before: phrase[..start].to_vec(), after: phrase[start + wanted.len()..].to_vec() };
        let added = [&addition.before[..], &addition.after].concat();
        if added.chars().any(char::is_alphabetic) && added.chars().all(is_of_wording) {
            additions.push(addition);
        }
    }
    additions
}

fn is_of_wording(letter: char) -> bool {
    letter.is_alphabetic() || " -'’.!".contains(letter)
}

impl Addition {
    /// One more word may stand between, as in `not a leap year`.
    fn surrounds(&self, line: &[u8], start: usize, end: usize) -> bool {
        let after = self.after.trim_end_with(|letter| ".!".contains(letter));
        let following = Case::Ignored.fold(&line[end..line.len().min(end + after.len())]);
        if *following != *after || !(after.is_empty() || is_edge(line, end + after.len())) {
            return false;
        }
        let leading = Case::Ignored.fold(&line[start.saturating_sub(DENIAL_BYTES)..start]);
        let further = leading.trim_ascii_end().trim_end_with(char::is_alphabetic);
        [&leading[..], further].into_iter().any(|text| {
            text.strip_suffix(&self.before[..])
                .is_some_and(|rest| self.before.is_empty() || is_edge(text, rest.len()))
        })
    }
}

fn is_edge(line: &[u8], at: usize) -> bool {
    let is_in_word = |letter: char| letter.is_alphanumeric() && letter < FIRST_UNSPACED;
    let before = bstr::decode_last_utf8(&line[..at]).0;
    let after = bstr::decode_utf8(&line[at..]).0;
    let is_inside_word = before.is_some_and(is_in_word) && after.is_some_and(is_in_word);
    !is_inside_word && !is_inside_number(line, at)
}
