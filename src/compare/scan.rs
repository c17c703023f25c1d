//! Finds the first mismatch. Equal bytes are passed in blocks; a mode's rules apply only where bytes differ.

use std::io;

use super::cursor::{Cursor, REACH, Source};
use super::letters::{
    Case, fold_letter, is_blank, is_blank_or_line_end, is_line_end, is_space, shared_length,
};
use super::number::Tolerance;
use super::{Comparison, Mismatch, Mode};

/// Under `unordered`, this is the first mismatch of the lines in the order that they have.
pub fn first_mismatch(
    comparison: &Comparison,
    answer: &dyn Source,
    output: &dyn Source,
) -> io::Result<Option<Mismatch>> {
    let mut scan =
        Scan { answer: Cursor::new(answer), output: Cursor::new(output), case: Case::of(comparison) };
    let mode = comparison.mode;
    let outcome = match mode {
        Mode::Exact => scan.bytes(),
        Mode::Tokens { .. } | Mode::Icpc { .. } => scan.words(Tolerance::of(mode), mode.is_space_sensitive()),
        _ => scan.lines(),
    };
    let mut at = Mismatch { answer: scan.answer.finish()?, output: scan.output.finish()? };
    Ok(match outcome {
        Agreement::Same => None,
        Agreement::DiffersHere => Some(at),
        Agreement::DifferedAt(offsets) => {
            [at.answer.offset, at.output.offset] = offsets;
            Some(at)
        }
    })
}

enum Agreement {
    Same,
    DiffersHere,
    /// Earlier on the lines where the cursors stand.
    DifferedAt([u64; 2]),
}

struct Scan<'a> {
    answer: Cursor<'a>,
    output: Cursor<'a>,
    case: Case,
}

impl Scan<'_> {
    fn bytes(&mut self) -> Agreement {
        self.skip_equal();
        if self.peek() == [None, None] { Agreement::Same } else { Agreement::DiffersHere }
    }

    fn lines(&mut self) -> Agreement {
        loop {
            // A shared CR may be a whole line end on one side and half of one on the other.
            if self.skip_equal() > 0 && self.answer.behind().ends_with(b"\r") {
                self.both(|side| side.step_back(1));
            }
            let parted = [self.answer.offset(), self.output.offset()];
            let is_at_text = self.peek().iter().flatten().any(|&byte| !is_blank_or_line_end(byte));
            self.both(|side| side.skip_while(is_blank));
            match self.peek().map(|next| next.map(is_line_end)) {
                [Some(true), Some(true)] => self.both(|side| {
                    let length = if side.ahead(2).starts_with(b"\r\n") { 2 } else { 1 };
                    side.advance(length);
                }),
                [Some(false), Some(false)] => return Agreement::DifferedAt(parted),
                _ if is_at_text => return Agreement::DifferedAt(parted),
                [Some(_), Some(_)] => return Agreement::DiffersHere,
                _ => {
                    self.both(|side| side.skip_while(is_blank_or_line_end));
                    return if self.peek() == [None, None] {
                        Agreement::Same
                    } else {
                        Agreement::DiffersHere
                    };
                }
            }
        }
    }

    /// Each round starts between words, on both sides.
    fn words(&mut self, tolerance: Option<Tolerance>, is_space_sensitive: bool) -> Agreement {
        loop {
            let passed = self.skip_equal().min(REACH as u64) as usize;
            let begun = self.answer.behind().iter().rev().take(passed).take_while(|&&b| !is_space(b)).count();
            let is_between_words = match self.peek().map(|next| next.is_none_or(is_space)) {
                [true, true] => true,
                [false, false] => false,
                _ => begun == 0,
            };
            if is_between_words {
                if !is_space_sensitive {
                    self.both(|side| side.skip_while(is_space));
                }
                match self.peek() {
                    [None, None] => return Agreement::Same,
                    [Some(_), Some(_)] if !is_space_sensitive => {}
                    _ => return Agreement::DiffersHere,
                }
            } else if let Some(tolerance) = tolerance
                && let (Some(expected), Some(got)) = (self.answer.word(begun), self.output.word(begun))
                && tolerance.allows(expected, got)
            {
                let (expected, got) = (expected.len(), got.len());
                self.answer.advance(expected - begun);
                self.output.advance(got - begun);
                let near = tolerance.length_of_near_decimals(self.answer.ahead(0), self.output.ahead(0));
                self.both(|side| side.advance(near));
            } else {
                return Agreement::DiffersHere;
            }
        }
    }

    /// Passes what the two sides share, and gives its length.
    #[inline]
    fn skip_equal(&mut self) -> u64 {
        let mut passed = 0;
        loop {
            let expected = self.answer.ahead(1);
            let got = self.output.ahead(1);
            let length = expected.len().min(got.len());
            let (expected, got) = (&expected[..length], &got[..length]);
            // A call to `memcmp` pays only once a long run shows that the sides may well be equal.
            let shared = if passed > 512 && expected == got { length } else { shared_length(expected, got) };
            let is_stuck = shared < length || length == 0;
            self.both(|side| side.advance(shared));
            passed += shared as u64;
            if is_stuck {
                if self.case == Case::Matters {
                    return passed;
                }
                match self.skip_other_case(passed.min(3) as usize) {
                    0 => return passed,
                    count => passed += count as u64,
                }
            }
        }
    }

    /// Passes text that differs only in case. The letter at hand began at most `shared` bytes ago.
    #[inline]
    fn skip_other_case(&mut self, shared: usize) -> usize {
        let expected = self.answer.ahead(1);
        let got = self.output.ahead(1);
        let mut count =
            expected.iter().zip(got).take(64).take_while(|(x, y)| x.eq_ignore_ascii_case(y)).count();
        if count == 0 && self.case == Case::Ignored && expected.first().is_some_and(|byte| !byte.is_ascii()) {
            count = (0..=shared).find_map(|back| self.rest_of_same_letter(back)).unwrap_or(0);
        }
        self.both(|side| side.advance(count));
        count
    }

    /// If the same letter began `back` bytes ago on both sides, how many of its bytes are still to come.
    fn rest_of_same_letter(&mut self, back: usize) -> Option<usize> {
        let [expected, got] = [&mut self.answer, &mut self.output].map(|side| {
            side.ahead(4);
            side.step_back(back);
            let letter = bstr::decode_utf8(side.ahead(0)).0;
            side.advance(back);
            letter.map(fold_letter)
        });
        expected.filter(|_| expected == got)?.len_utf8().checked_sub(back).filter(|&rest| rest > 0)
    }

    #[inline]
    fn peek(&mut self) -> [Option<u8>; 2] {
        [self.answer.peek(), self.output.peek()]
    }

    #[inline]
    fn both(&mut self, step: impl Fn(&mut Cursor)) {
        step(&mut self.answer);
        step(&mut self.output);
    }
}
