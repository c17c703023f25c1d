//! Hints from numbers that are nearly right, or right but for their high bits.

use bstr::ByteSlice;

use super::hint;
use super::output::Failure;
use crate::compare::{Mode, accepts, number, numbers, words};
use crate::results::{Hint, HintKind};
use crate::support::text::pattern;

/// The number is what is left of the answer in 32 or 64 bits.
pub fn overflow(expected: &[u8], got: &[u8]) -> Option<Hint> {
    let [expected, got] = [expected, got].map(|word| word.to_str().ok()?.parse::<i128>().ok());
    let (expected, got) = (expected?, got?);
    let bits = [32, 64].into_iter().find(|bits| {
        let range = 1_i128 << bits;
        let low = expected.rem_euclid(range);
        // Programs print 0 and -1 for many reasons.
        let is_telling = low != 0 && low != range - 1;
        let has_wrapped = got == low || (got == low - range && low >= range / 2);
        is_telling && has_wrapped && expected != got && !(-range / 2..range / 2).contains(&expected)
    })?;
    let remedy = if bits == 32 { "a 64-bit type, such as `long long` or `long`" } else { "a wider type" };
    Some(hint(HintKind::Overflow, format!("the number has overflowed {bits} bits; use {remedy}")))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slip {
    NotWhole,
    LastDigits,
    MoreDecimals,
    FewerDecimals,
    Scientific,
}

/// Every word that differs is the answer's number, written to another precision or in another notation.
pub fn precision(failure: &Failure) -> Option<Hint> {
    if words(failure.answer).count() != words(failure.output).count() {
        return None;
    }
    let mut worst = None;
    for (expected, got) in words(failure.answer).zip(words(failure.output)) {
        if expected != got && !accepts(&failure.comparison, expected, got) {
            worst = worst.max(Some(slip(expected, got)?));
        }
    }
    let cause = match worst? {
        Slip::Scientific => {
            let text = "a number is printed in scientific notation, and the answer has it in full";
            return Some(hint(HintKind::Notation, text));
        }
        // Mostly a division that was meant to be of integers, which a tolerance would hide.
        Slip::NotWhole => {
            let text = "a whole number is printed as a floating-point one, with `.0` after it";
            return Some(hint(HintKind::Precision, text));
        }
        Slip::FewerDecimals => {
            "the numbers agree with the answer as far as they go, but have too few decimals"
        }
        Slip::MoreDecimals => "the numbers round to the answer, but have more decimals than it has",
        Slip::LastDigits => "the numbers differ only in their last digits, or in how they are written",
    };
    // A wider tolerance would hide real mistakes.
    for (tolerance, digits) in [(1e-9, 9), (1e-6, 6), (1e-4, 4)] {
        if failure.passes_in(Mode::Tokens { tolerance: Some(tolerance) }) {
            let key = if failure.is_icpc() { "float_tolerance" } else { "tolerance =" };
            return Some(
                hint(HintKind::Precision, cause)
                    .with_advice(&format!("`{key} 1e-{digits}` would accept this")),
            );
        }
    }
    Some(hint(HintKind::Precision, cause))
}

/// Floating point has two zeros, and which one comes out depends on the order of a calculation.
pub fn sign_of_zero(failure: &Failure) -> Option<Hint> {
    let [answer, output] = [failure.answer, failure.output]
        .map(|text| pattern!(r"-(0\.0+)\b").replace_all(&String::from_utf8_lossy(text), "$1").into_owned());
    let text = "only the sign of a zero differs, as between -0.0 and 0.0";
    let advice = "`compare = \"numbers\"` would accept this";
    let is_text = failure.answer.is_utf8() && failure.output.is_utf8();
    let found = (is_text && accepts(&failure.comparison, answer.as_bytes(), output.as_bytes()))
        .then(|| hint(HintKind::Precision, text))?;
    Some(if failure.is_icpc() { found } else { found.with_advice(advice) })
}

/// Like [`precision`], for the numbers alone.
pub fn precision_among_text(failure: &Failure) -> Option<Hint> {
    let [answer, output] = [failure.answer, failure.output].map(|text| bstr::join(" ", numbers(text)));
    precision(&Failure { answer: &answer, output: &output, ..*failure })
}

fn slip(expected_word: &[u8], got_word: &[u8]) -> Option<Slip> {
    let (expected, got) = (number(expected_word)?, number(got_word)?);
    let (expected_places, got_places) = (places(expected_word), places(got_word));
    let error = (expected - got).abs();
    let is_rounded = |places: Option<i32>| match places {
        Some(places) => error <= 0.500_001 * 10_f64.powi(-places),
        // A whole number may come from integer division, unless it has the six digits that `%g` prints.
        None => error <= 0.5 && error <= 5e-6 * expected.abs(),
    };
    let is_scientific = |word: &[u8]| word.find_byteset("eE").is_some();
    if is_scientific(got_word) && !is_scientific(expected_word) {
        // `%g` drops the zeros at the end of its six digits.
        return (error <= 5e-6 * expected.abs()).then_some(Slip::Scientific);
    }
    match (expected_places, got_places) {
        (None, None) => None,
        (None, _) if got_word.strip_suffix(b".0") == Some(expected_word) => Some(Slip::NotWhole),
        _ if got_places.unwrap_or(0) < expected_places.unwrap_or(0) => {
            is_rounded(got_places).then_some(Slip::FewerDecimals)
        }
        (None, _) => (error <= 1e-9).then_some(Slip::MoreDecimals),
        // An answer with one decimal is more likely exact than rounded.
        (Some(..=1), _) if got_places > expected_places => (error <= 1e-9).then_some(Slip::MoreDecimals),
        _ if got_places > expected_places => is_rounded(expected_places).then_some(Slip::MoreDecimals),
        _ => (error <= 1e-6 * expected.abs() && error < 1e-3).then_some(Slip::LastDigits),
    }
}

/// The decimal place of the last digit: 2 for `0.25`, -1 for `1.25e3`, and none for an integer.
fn places(word: &[u8]) -> Option<i32> {
    let word = word.to_str().ok().filter(|word| word.contains(['.', 'e', 'E']))?;
    let (digits, exponent) = word.split_once(['e', 'E']).unwrap_or((word, "0"));
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    Some(decimals as i32 - i32::from(exponent.parse::<i16>().ok()?))
}
