//! A line as a person reads it on a screen: without escape codes, and with each amount as one plain number.

use std::borrow::Cow;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

pub const ESCAPE: u8 = 0x1b;

/// A control sequence such as a colour, a window's title, or a short code such as a reset.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"(?-u)\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
});
static SIGNED_CURRENCY: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(^|[^0-9A-Za-z-])-([A-Z]{0,2}\p{Sc} ?)(\.?[0-9])"));
static SEPARATED_DIGITS: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(\p{Sc} ?-?)?([0-9]+(?:[,'’_\u{a0}\u{2009}\u{202f}][0-9]+)+)"));

/// `100,200` may be one number or two. This says where it is taken for one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Thousands {
    AfterCurrency,
    /// Also where the groups do not look alike, as in `1,500` and `250,000`.
    WhereLikely,
    WherePossible,
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is ours")
}

pub fn without_escape_codes(text: &[u8]) -> Cow<'_, [u8]> {
    if text.contains(&ESCAPE) { CODE.replace_all(text, b"") } else { text.into() }
}

/// Makes `-$48,000.00` read `$-48000.00`. Tells whether it has joined digits that may be several numbers.
pub fn make_plain(line: &mut Vec<u8>, thousands: Thousands) -> bool {
    if !line.iter().any(|byte| matches!(byte, &ESCAPE | b'$' | b',' | b'\'' | b'_' | 0x80..)) {
        return false;
    }
    let seen = without_escape_codes(line).replace("−", "-");
    let signed = SIGNED_CURRENCY.replace_all(&seen, b"$1$2-$3");
    let mut has_guessed = false;
    let mut copied = 0;
    line.clear();
    for found in SEPARATED_DIGITS.captures_iter(&signed) {
        let Some(digits) = found.get(2) else { continue };
        let follows_point = matches!(signed[..digits.start()], [.., b'0'..=b'9', b'.']);
        let needed = needed_to_join(digits.as_bytes(), found.get(1).is_some());
        if !follows_point && needed.is_some_and(|needed| needed <= thousands) {
            has_guessed |= needed != Some(Thousands::AfterCurrency);
            line.extend(&signed[copied..digits.start()]);
            line.extend(digits.as_bytes().iter().filter(|byte| byte.is_ascii_digit()));
            copied = digits.end();
        }
    }
    line.extend(&signed[copied..]);
    has_guessed
}

/// None for what cannot be one number, such as `1,2,3`.
fn needed_to_join(digits: &[u8], has_currency: bool) -> Option<Thousands> {
    let mut groups = digits.split(|byte| !byte.is_ascii_digit()).filter(|group| !group.is_empty());
    let first = groups.next()?;
    if first.len() > 3 || first[0] == b'0' || groups.clone().any(|group| group.len() != 3) {
        None
    } else if has_currency {
        Some(Thousands::AfterCurrency)
    } else if first.len() < 3 || groups.any(|group| group[0] == b'0') {
        Some(Thousands::WhereLikely)
    } else {
        Some(Thousands::WherePossible)
    }
}
