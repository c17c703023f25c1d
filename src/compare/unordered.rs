//! Compares lines as a multiset, in linear time and with one line in memory at a time.
//!
//! Each line falls into one of a fixed number of buckets, and each bucket adds up its lines' hashes. Equal sums mean
//! equal lines. Only where they differ are single lines counted, to find one that has no partner.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState};
use std::io;

use super::cursor::{Cursor, Source};
use super::letters::{Case, trim_end};
use super::{Comparison, Mismatch, Position};

const BUCKETS: usize = 4096;
/// No further bucket is searched once this many of the answer's lines are to be counted.
const MOST_COUNTED: u64 = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Bucket {
    /// Too wide to wrap around, however often a line is repeated.
    sum: u128,
    lines: u64,
    first_line: Option<u64>,
}

/// A line of each side that has no partner on the other, or that side's end if none was found.
pub fn first_mismatch(
    comparison: &Comparison,
    answer: &dyn Source,
    output: &dyn Source,
) -> io::Result<Option<Mismatch>> {
    // The key is secret, so that nobody can make up wrong lines that have the right sum.
    let key = RandomState::new();
    let answer = Lines::new(answer, Case::of(comparison), &key)?;
    let output = Lines::new(output, Case::of(comparison), &key)?;
    let (expected, answer_end) = answer.buckets()?;
    let (got, output_end) = output.buckets()?;
    let searched = buckets_to_search(&expected, &got);
    if !searched.contains(&true) {
        return Ok(None);
    }

    // Only the answer's lines are keys, so an output cannot make the table grow.
    let mut unpaired = HashMap::<u64, u64>::new();
    answer.each_in(&searched, |_, hash| *unpaired.entry(hash).or_default() += 1)?;
    let mut extra = None;
    output.each_in(&searched, |position, hash| match unpaired.get_mut(&hash) {
        Some(count @ 1..) => *count -= 1,
        _ => extra = extra.or(Some(position)),
    })?;
    let mut missing = None;
    answer.each_in(&searched, |position, hash| {
        if unpaired.get(&hash).is_some_and(|&count| count > 0) {
            missing = missing.or(Some(position));
        }
    })?;
    Ok(Some(Mismatch { answer: missing.unwrap_or(answer_end), output: extra.unwrap_or(output_end) }))
}

/// For each bucket, whether to search it. Of those that differ, the ones with the earliest lines are taken.
fn buckets_to_search(expected: &[Bucket], got: &[Bucket]) -> Vec<bool> {
    let mut differing: Vec<usize> =
        (0..BUCKETS).filter(|&index| expected[index].sum != got[index].sum).collect();
    differing.sort_by_key(|&index| expected[index].first_line.into_iter().chain(got[index].first_line).min());
    let mut searched = vec![false; BUCKETS];
    let mut counted = 0;
    for index in differing {
        if counted >= MOST_COUNTED {
            break;
        }
        searched[index] = true;
        counted += expected[index].lines;
    }
    searched
}

/// A text's lines as `lines` mode sees them, which can be gone through more than once.
struct Lines<'a> {
    source: &'a dyn Source,
    case: Case,
    key: &'a RandomState,
    /// Where the blanks and blank lines at the end begin.
    content_end: u64,
}

impl<'a> Lines<'a> {
    fn new(source: &'a dyn Source, case: Case, key: &'a RandomState) -> io::Result<Self> {
        let mut cursor = Cursor::new(source);
        let mut content_end = 0;
        while let piece @ [_, ..] = cursor.ahead(1) {
            let length = piece.len();
            let content = trim_end(piece).len() as u64;
            if content > 0 {
                content_end = cursor.offset() + content;
            }
            cursor.advance(length);
        }
        cursor.finish()?;
        Ok(Self { source, case, key, content_end })
    }

    /// Gives the text's end too.
    fn buckets(&self) -> io::Result<(Vec<Bucket>, Position)> {
        let mut buckets = vec![Bucket::default(); BUCKETS];
        let end = self.each(|position, line| {
            let bucket = &mut buckets[bucket_of(line)];
            bucket.sum += u128::from(self.key.hash_one(line));
            bucket.lines += 1;
            bucket.first_line.get_or_insert(position.line);
        })?;
        Ok((buckets, end))
    }

    /// Visits the hash of each line that falls into a searched bucket.
    fn each_in(&self, searched: &[bool], mut visit: impl FnMut(Position, u64)) -> io::Result<Position> {
        self.each(|position, line| {
            if searched[bucket_of(line)] {
                visit(position, self.key.hash_one(line));
            }
        })
    }

    /// Gives the text's end.
    fn each(&self, mut visit: impl FnMut(Position, &[u8])) -> io::Result<Position> {
        let mut cursor = Cursor::new(self.source);
        let mut line = Vec::new();
        let mut number = 1;
        while cursor.offset() < self.content_end && cursor.peek().is_some() {
            let position = Position { offset: cursor.offset(), line: number };
            cursor.read_line(&mut line);
            visit(position, &self.case.fold(trim_end(&line)));
            number += 1;
        }
        cursor.skip_while(|_| true);
        Ok(Position { line: number, ..cursor.finish()? })
    }
}

/// The same in every run, so that the same line is reported each time.
fn bucket_of(line: &[u8]) -> usize {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(line) as usize % BUCKETS
}
