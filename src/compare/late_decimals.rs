//! Passes 64 bytes of numbers at once, if they differ only in decimals that are too late to matter.
//!
//! Each kind of byte gets a mask, with bit `i` for byte `i`. Shifting a mask left moves each of its marks to the next
//! byte. Adding it to the mask of the digits carries each mark past the digits that it stands on.

use super::letters::is_space;

type Block = [u8; 64];

/// How far the texts agree in all but the decimals after the first `places`, up to a space in their first block.
#[inline]
pub fn agreeing_length(expected: &[u8], got: &[u8], places: Option<usize>) -> Option<usize> {
    let expected: &Block = expected.first_chunk()?;
    let got: &Block = got.first_chunk()?;
    let digits = mask(|at| expected[at].is_ascii_digit());
    let spaces = mask(|at| is_space(expected[at]));
    let past_digits = |marks: u64| marks.wrapping_add(digits) & !digits;

    let word_starts = spaces << 1;
    let after_signs = (word_starts & mask(|at| expected[at] == b'-')) << 1;
    let points = past_digits(word_starts | after_signs) & mask(|at| expected[at] == b'.');
    let mut first_late = (points << 1) & digits;
    for _ in 0..places? {
        first_late = (first_late << 1) & digits;
    }
    let late = digits & !first_late.wrapping_add(digits);

    let differing = mask(|at| expected[at] != got[at]);
    let early = differing & !(late & mask(|at| got[at].is_ascii_digit()));
    // An exponent could make any decimal matter.
    let going_on = past_digits(first_late) & !spaces;
    let last_space = spaces.checked_ilog2().filter(|&at| at > 0)?;
    ((early | going_on).trailing_zeros() > last_space).then_some(last_space as usize)
}

/// Written so that the compiler tests many bytes with one instruction.
#[inline]
fn mask(test: impl Fn(usize) -> bool) -> u64 {
    /// Multiplying by this gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags: Block = std::array::from_fn(|at| test(at).into());
    let mut mask = 0;
    for (index, eight) in flags.as_chunks().0.iter().enumerate() {
        mask |= (u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56) << (8 * index);
    }
    mask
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
