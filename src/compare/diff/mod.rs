//! Tells a person what a mismatch is: in one line, and as the lines around it.

mod row;
mod window;

use std::io;
use std::ops::Range;

use super::cursor::Source;
use super::letters::{Case, is_space, shared_length, trim_end};
use super::{Comparison, DiffLine, Difference, Found, Mismatch, Mode, Side};
use row::Row;
pub use row::excerpt;
use window::Window;

/// How many lines are shown before the mismatch, and after it.
const CONTEXT: usize = 2;

pub fn describe(
    comparison: &Comparison,
    answer: &dyn Source,
    output: &dyn Source,
    at: Mismatch,
) -> io::Result<Difference> {
    let (answer, output) = (Window::read(answer, at.answer)?, Window::read(output, at.output)?);
    let mut diff = Vec::new();
    let is_ordered = comparison.mode != Mode::Unordered;
    if is_ordered {
        let earlier = output.earlier_lines();
        for (back, line) in earlier.iter().rev().take(CONTEXT).enumerate().rev() {
            diff.push(unchanged(line, output.line_number.saturating_sub(back as u64 + 1)));
        }
    }
    let numbers = [answer.line_number, output.line_number];
    diff.extend(changed(comparison, [answer.line(), output.line()], numbers));
    // By word, or in any order, the next line of one side need not belong with the next line of the other.
    if is_ordered && !comparison.mode.is_by_word() {
        diff.extend(later_lines(comparison, &answer, &output));
    }

    let is_inside_word = [&answer, &output].iter().any(|side| matches!(side.word(), ([_, ..], [_, ..])));
    let [(expected, expected_text), (got, got_text)] = [&answer, &output]
        .map(|side| if is_ordered { found_word(side, is_inside_word) } else { found_line(side) });
    let line = if got == Found::End { answer.line_number } else { output.line_number };
    let message = match (&expected, &got) {
        _ if is_ordered => format!("line {line}: expected {expected_text}, got {got_text}"),
        (_, Found::End) => format!("a line is missing: {expected_text}"),
        (Found::End, _) => format!("line {line}: one line too many: {got_text}"),
        _ => format!("line {line}: got {got_text}, while {expected_text} is missing"),
    };
    Ok(Difference { message, diff, expected, got })
}

/// What stands at the mismatch, and how to name it in a message.
fn found_word(side: &Window, is_inside_word: bool) -> (Found, String) {
    let (before, after) = side.word();
    let before = if is_inside_word { before } else { &[] };
    let word = [before, after].concat();
    let name = match side.byte() {
        _ if !word.is_empty() => return (Found::Text(word.clone()), excerpt(&word, before.len())),
        None => return (Found::End, "the end of the output".to_owned()),
        Some(b' ') => "a space",
        Some(b'\t') => "a tab",
        Some(b'\n') => "the end of the line",
        Some(b'\r') => r"a carriage return (\r)",
        Some(b'\x0b') => "a vertical tab",
        Some(_) => "a form feed",
    };
    (side.byte().map_or(Found::End, Found::Space), name.to_owned())
}

fn found_line(side: &Window) -> (Found, String) {
    match side.byte().and(side.line()).map(|(line, _)| trim_end(line)) {
        None => (Found::End, String::new()),
        Some([]) => (Found::Space(b'\n'), "an empty line".to_owned()),
        Some(line) => (Found::Text(line.to_vec()), excerpt(line, 0)),
    }
}

fn later_lines(comparison: &Comparison, answer: &Window, output: &Window) -> Vec<DiffLine> {
    let sides = [answer, output].map(|side| (side.later_lines(), side.reaches_the_end()));
    let is_exact = comparison.mode.is_space_sensitive();
    let key = |line| Case::of(comparison).fold(if is_exact { line } else { trim_end(line) });
    let mut diff = Vec::new();
    for index in 0..CONTEXT {
        if sides.iter().any(|(lines, is_all)| index >= lines.len() && !is_all) {
            break;
        }
        let lines = sides.each_ref().map(|(lines, _)| lines.get(index).copied());
        let numbers = [answer, output].map(|side| side.line_number + index as u64 + 1);
        let [expected, got] = lines.map(|line| key(line.unwrap_or_default()));
        match lines {
            _ if expected != got => {
                let column = shared_length(&expected, &got);
                diff.extend(changed(comparison, lines.map(|line| Some((line?, column))), numbers));
            }
            [Some(_), Some(line)] => diff.push(unchanged(line, numbers[1])),
            _ => break,
        }
    }
    diff
}

/// A line by itself, of which the `marked` bytes differ.
pub fn marked_line(side: Side, number: u64, line: &[u8], marked: Range<usize>) -> DiffLine {
    let row = Row::marked(line, marked);
    DiffLine { side, number, pieces: row.pieces(row.is_too_wide()) }
}

fn unchanged(line: &[u8], number: u64) -> DiffLine {
    DiffLine { side: Side::Both, number, pieces: Row::plain(trim_end(line)).pieces(false) }
}

/// The answer's line and the output's, each given with the column where they part.
fn changed(comparison: &Comparison, lines: [Option<(&[u8], usize)>; 2], numbers: [u64; 2]) -> Vec<DiffLine> {
    // A side that has ended has no line to show, unless the other goes on along the same line.
    let has_ended =
        |(line, column): (&[u8], usize)| column >= line.len() && line.iter().all(|&b| is_space(b));
    let lines = lines.map(|line| {
        line.filter(|&(line, column)| match comparison.mode {
            Mode::Unordered => column < line.len(),
            mode => mode.is_space_sensitive() || !has_ended((line, column)),
        })
    });
    let rows = Row::pair(comparison, lines.map(Option::unwrap_or_default));
    let must_scroll = rows.iter().any(Row::is_too_wide);
    let shown = [Side::Expected, Side::Output].into_iter().zip(numbers).zip(rows).zip(lines);
    shown
        .filter(|(_, line)| line.is_some())
        .map(|(((side, number), row), _)| DiffLine { side, number, pieces: row.pieces(must_scroll) })
        .collect()
}
