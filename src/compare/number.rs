//! When two numbers are close enough.

use super::Mode;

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
