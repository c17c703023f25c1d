//! Passes 64 bytes of numbers at once, if they differ only in decimals that are too late to matter.
//!
//! Each kind of byte gets a mask, with bit `i` for byte `i`. Shifting a mask left moves each of its marks to the next
//! byte. Adding it to the mask of the digits carries each mark past the digits that it stands on.

use wide::u8x16;

/// How far the texts agree in all but the decimals after the first `places`, up to a space in their first block.
#[inline]
pub fn agreeing_length(expected: &[u8], got: &[u8], places: Option<usize>) -> Option<usize> {
    let expected = Block::at_start_of(expected)?;
    let got = Block::at_start_of(got)?;
    let digits = expected.within(b'0', b'9');
    let spaces = expected.equal_to(b' ') | expected.within(b'\t', b'\r');
    let past_digits = |marks: u64| marks.wrapping_add(digits) & !digits;

    let word_starts = spaces << 1;
    let after_signs = (word_starts & expected.equal_to(b'-')) << 1;
    let points = past_digits(word_starts | after_signs) & expected.equal_to(b'.');
    let mut first_late = (points << 1) & digits;
    for _ in 0..places? {
        first_late = (first_late << 1) & digits;
    }
    let late = digits & !first_late.wrapping_add(digits);

    let differing = !expected.mask(|part, bytes| bytes.simd_eq(got.0[part]));
    let early = differing & !(late & got.within(b'0', b'9'));
    // An exponent could make any decimal matter.
    let going_on = past_digits(first_late) & !spaces;
    let last_space = spaces.checked_ilog2().filter(|&at| at > 0)?;
    ((early | going_on).trailing_zeros() > last_space).then_some(last_space as usize)
}

/// 64 bytes, in parts that the processor tests with one instruction each.
struct Block([u8x16; 4]);

impl Block {
    #[inline]
    fn at_start_of(text: &[u8]) -> Option<Self> {
        let parts: &[[u8; 16]; 4] = text.as_chunks().0.first_chunk()?;
        Some(Self(parts.map(u8x16::from_array)))
    }

    #[inline]
    fn equal_to(&self, byte: u8) -> u64 {
        self.mask(|_, bytes| bytes.simd_eq(u8x16::splat(byte)))
    }

    #[inline]
    fn within(&self, low: u8, high: u8) -> u64 {
        self.mask(|_, bytes| bytes.max(u8x16::splat(low)).min(u8x16::splat(high)).simd_eq(bytes))
    }

    #[inline]
    fn mask(&self, test: impl Fn(usize, u8x16) -> u8x16) -> u64 {
        let mut mask = 0;
        for (part, &bytes) in self.0.iter().enumerate() {
            mask |= u64::from(test(part, bytes).to_bitmask()) << (16 * part);
        }
        mask
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same rule, a word at a time.
    fn differ_only_late(expected: &str, got: &str, places: usize) -> bool {
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let Some((whole, decimals)) = expected.split_once('.') else { return expected == got };
        let kept = whole.len() + 1 + places;
        let is_plain = is_digits(whole.strip_prefix('-').unwrap_or(whole)) && is_digits(decimals);
        expected == got
            || (is_plain
                && decimals.len() > places
                && expected[..kept] == got[..kept]
                && is_digits(&got[kept..]))
    }

    #[test]
    fn what_is_passed_differs_only_in_late_decimals() {
        let words =
            ["1.2345", "-20.12345", ".5678", "7", "1.2", "1.2345e5", "x1.2345", "1-1.2345", "1.2.3456", ""];
        let mut random = fastrand::Rng::with_seed(1);
        let mut passed_differences = 0;
        for _ in 0..20_000 {
            let kinds = random.usize(1..=words.len());
            let expected: String = (0..64).flat_map(|_| [" ", words[random.usize(..kinds)]]).collect();
            let mut got = expected.clone();
            let at = random.usize(..64);
            got.replace_range(at..=at, ["9", "9", "9", "e", " ", "."][random.usize(..6)]);
            let places = random.usize(..4);
            let Some(length) = agreeing_length(expected.as_bytes(), got.as_bytes(), Some(places)) else {
                continue;
            };
            let (expected, got) = (&expected[..=length], &got[..=length]);
            assert!(
                expected.ends_with(' ') && expected.match_indices(' ').eq(got.match_indices(' ')),
                "{got}"
            );
            assert!(
                expected.split(' ').zip(got.split(' ')).all(|(a, b)| differ_only_late(a, b, places)),
                "{got}"
            );
            passed_differences += usize::from(expected != got);
        }
        assert!(passed_differences > 500, "{passed_differences}");
    }
}
