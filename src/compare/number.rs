//! When two numbers are close enough.

use super::letters::{is_space, shared_length};
use super::{Mode, late_decimals};

/// An optional sign, digits with an optional point, and an optional exponent. `inf` and `nan` are mere words.
#[inline]
pub fn parse(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().filter(|number: &f64| number.is_finite())
}

#[derive(Clone, Copy)]
pub struct Tolerance {
    absolute: f64,
    relative: f64,
    /// ICPC packages give integers the tolerance too, and make no allowance for binary rounding.
    is_icpc: bool,
}

impl Tolerance {
    pub fn of(mode: Mode) -> Option<Self> {
        match mode {
            Mode::Tokens { tolerance: Some(both) } => {
                Some(Self { absolute: both, relative: both, is_icpc: false })
            }
            Mode::Numbers { tolerance } => Self::of(Mode::Tokens { tolerance: tolerance.or(Some(0.0)) }),
            Mode::Icpc { absolute, relative, .. } if absolute.or(relative).is_some() => Some(Self {
                absolute: absolute.unwrap_or(0.0),
                relative: relative.unwrap_or(0.0),
                is_icpc: true,
            }),
            _ => None,
        }
    }

    /// False unless both words are numbers.
    #[inline]
    pub fn allows(self, expected: &[u8], got: &[u8]) -> bool {
        if !self.is_icpc
            && let Some(expected) = integer(expected)
            && let Some(got) = integer(got)
        {
            return expected == got;
        }
        let (Some(expected), Some(got)) = (parse(expected), parse(got)) else { return false };
        let allowed = self.absolute.max(self.relative * expected.abs());
        // 0.4 is within 0.1 of 0.3, though their nearest doubles are a hair further apart.
        let rounding = (f64::EPSILON * (expected.abs() + allowed)).min(allowed / 1024.0);
        (got - expected).abs() <= if self.is_icpc { allowed } else { allowed + rounding }
    }

    /// How far two texts, which both start between words, differ only in last decimals that cannot matter. This
    /// is how right outputs mostly differ, and it needs no parsing. What it stops at may still be allowed.
    pub fn length_of_near_decimals(self, expected: &[u8], got: &[u8]) -> usize {
        let places = POWERS_OF_TEN.iter().position(|power| self.certain_error() * power >= 1.0);
        let mut length = 0;
        loop {
            while let Some(more) = late_decimals::agreeing_length(&expected[length..], &got[length..], places)
            {
                length += more;
            }
            // Where a block has failed, the next is likely to as well.
            for _ in 0..WORDS_BETWEEN_BLOCKS {
                let Some(more) = self.next_near_decimal(&expected[length..], &got[length..]) else {
                    return length;
                };
                length += more;
            }
        }
    }

    /// An error of exactly the tolerance is within it, but ICPC packages leave that to binary rounding.
    fn certain_error(self) -> f64 {
        self.absolute * if self.is_icpc { 1.0 - 1e-9 } else { 1.0 + 4.0 * f64::EPSILON }
    }

    /// Where the first word that differs ends, if it is a plain decimal of one length on both sides, and close.
    #[inline]
    fn next_near_decimal(self, expected: &[u8], got: &[u8]) -> Option<usize> {
        let shared = shared_length(expected, got);
        // The error, in units of the last place.
        let mut end = shared;
        let mut error = 0_i64;
        while end < shared + 16 && expected.get(end)?.is_ascii_digit() && got.get(end)?.is_ascii_digit() {
            error = 10 * error + i64::from(expected[end]) - i64::from(got[end]);
            end += 1;
        }
        let whole = without_last_digits(&expected[..shared]).strip_suffix(b".")?;
        let lead = without_last_digits(whole);
        let is_plain = whole.len() - lead.len() <= 20
            && matches!(lead, &[.., before, b'-'] | &[.., before] if is_space(before));
        let ends = end > shared && is_space(*expected.get(end)?) && is_space(*got.get(end)?);
        let allowed = self.certain_error() * POWERS_OF_TEN.get(end - whole.len() - 1)?;
        (is_plain && ends && error.abs() as f64 <= allowed).then_some(end)
    }
}

const WORDS_BETWEEN_BLOCKS: usize = 16;

const POWERS_OF_TEN: [f64; 21] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
    1e19, 1e20,
];

#[inline]
fn without_last_digits(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1)]
}

/// Whether an integer of any size is negative, and its digits without leading zeros.
#[inline]
fn integer(word: &[u8]) -> Option<(bool, &[u8])> {
    let (is_negative, digits) = match word {
        [sign @ (b'-' | b'+'), digits @ ..] => (*sign == b'-', digits),
        digits => (false, digits),
    };
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    Some((is_negative && !digits.is_empty(), digits))
}
