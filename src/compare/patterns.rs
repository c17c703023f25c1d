//! The mode `regex`: each line of the answer is a pattern for the whole of its line of the output.

use std::io;

use regex::{Regex, RegexBuilder};

use super::diff::{excerpt, marked_line};
use super::letters::lines;
use super::reader::Reader;
use super::screen::without_escape_codes;
use super::{Comparison, Difference, Found, Side};

/// Matching takes time in proportion to the line, so a longer one than this matches nothing.
const LONGEST_LINE: usize = 64 << 10;

pub fn difference(
    comparison: &Comparison,
    answer: &mut Reader,
    output: &mut Reader,
) -> io::Result<Option<Difference>> {
    while answer.advance() {
        let has_line = output.advance();
        let pattern = compile(answer.line(), comparison.ignore_case)
            .map_err(|error| io::Error::other(format!("line {} of the answer: {error}", answer.number)))?;
        let line = output.line();
        // Blank lines at the end do not count, so an output that has ended is as good as one that has them.
        let fits = |line: &[u8]| pattern.is_match(&String::from_utf8_lossy(line));
        if line.len() > LONGEST_LINE || !(fits(line) || fits(without_escape_codes(line).trim_ascii_end())) {
            return Ok(Some(unmatched(answer, has_line.then_some(output))));
        }
    }
    while output.advance_to_text() && without_escape_codes(output.line()).trim_ascii().is_empty() {}
    Ok((!output.line().is_empty()).then(|| Difference {
        message: format!("line {}: one line too many: {}", output.number, excerpt(output.line(), 0)),
        diff: vec![marked_line(Side::Output, output.number, output.line(), 0..0)],
        expected: Found::End,
        got: found(output),
    }))
}

/// The first line of an answer, from 1, that is no regular expression, with the reason.
pub fn bad_pattern(answer: &[u8]) -> Option<(usize, String)> {
    lines(answer).zip(1..).find_map(|(line, number)| Some((number, compile(line, false).err()?.to_string())))
}

/// An answer that matches just this output.
pub fn literal_patterns(output: &[u8]) -> Vec<u8> {
    let pattern = |line| regex::escape(&String::from_utf8_lossy(line)) + "\n";
    lines(&without_escape_codes(output)).map(pattern).collect::<String>().into_bytes()
}

fn compile(pattern: &[u8], ignore_case: bool) -> Result<Regex, regex::Error> {
    let pattern = String::from_utf8_lossy(pattern);
    // Tried alone first, since the brackets around it would mend one like `a)(b`.
    Regex::new(&pattern)?;
    RegexBuilder::new(&format!("^(?:{pattern})$")).case_insensitive(ignore_case).build()
}

fn unmatched(answer: &Reader, output: Option<&Reader>) -> Difference {
    let expected = match answer.line() {
        [] => "an empty line".to_owned(),
        pattern => format!("a line that fits the pattern {}", excerpt(pattern, 0)),
    };
    let got = match output.map(Reader::line) {
        None => "the end of the output".to_owned(),
        Some([]) => "an empty line".to_owned(),
        Some(line) => excerpt(line, 0),
    };
    let mut diff = vec![marked_line(Side::Expected, answer.number, answer.line(), 0..0)];
    diff.extend(output.map(|output| marked_line(Side::Output, output.number, output.line(), 0..0)));
    Difference {
        message: format!("line {}: expected {expected}, got {got}", answer.number),
        diff,
        expected: found(answer),
        got: output.map_or(Found::End, found),
    }
}

fn found(text: &Reader) -> Found {
    Found::Text(text.line()[..text.line().len().min(LONGEST_LINE)].to_vec())
}
