//! Compares lines as a multiset, which takes both files into memory.

use std::collections::HashMap;
use std::io;

use super::cursor::Source;
use super::letters::{Case, trim_end, whole_lines};
use super::{Comparison, Mismatch, Position};

/// The first line of each side that has no partner on the other, or that side's end if all have one.
pub fn first_mismatch(
    comparison: &Comparison,
    answer: &dyn Source,
    output: &dyn Source,
) -> io::Result<Option<Mismatch>> {
    let (answer, output) = (answer.read_range(0, usize::MAX)?, output.read_range(0, usize::MAX)?);
    let case = Case::of(comparison);
    let (answer, output) = (case.fold(&answer), case.fold(&output));

    // Only the answer's lines are keys, so an output cannot make the table grow.
    let mut unpaired = HashMap::<&[u8], u64>::new();
    for (_, line) in placed_lines(&answer) {
        *unpaired.entry(line).or_default() += 1;
    }
    let mut extra = None;
    for (place, line) in placed_lines(&output) {
        match unpaired.get_mut(line) {
            Some(count @ 1..) => *count -= 1,
            _ => extra = extra.or(Some(place)),
        }
    }
    unpaired.retain(|_, count| *count > 0);
    if extra.is_none() && unpaired.is_empty() {
        return Ok(None);
    }
    let missing = placed_lines(&answer).find(|(_, line)| unpaired.contains_key(line)).map(|(place, _)| place);
    let end =
        |text: &[u8]| Position { offset: text.len() as u64, line: placed_lines(text).count() as u64 + 1 };
    Ok(Some(Mismatch {
        answer: missing.unwrap_or_else(|| end(&answer)),
        output: extra.unwrap_or_else(|| end(&output)),
    }))
}

fn placed_lines(text: &[u8]) -> impl Iterator<Item = (Position, &[u8])> {
    whole_lines(trim_end(text)).scan(Position { offset: 0, line: 1 }, |next, line| {
        let place = *next;
        *next = Position { offset: place.offset + line.len() as u64, line: place.line + 1 };
        Some((place, trim_end(line)))
    })
}
