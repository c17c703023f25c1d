//! Spots prompts and debugging text around a right answer.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::hint;
use super::output::Failure;
use crate::compare::{Mode, lines, words};
use crate::results::{Hint, HintKind};

/// Every line of the answer is there in order, and all else reads as a remark to a person.
pub fn extra_text(failure: &Failure) -> Option<Hint> {
    let [answer, output] = [failure.answer, failure.output]
        .map(|text| lines(text).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).collect::<Vec<_>>());
    // A line worded like one of the answer's is one result too many, not a remark.
    let wordings: HashSet<_> = answer.iter().map(|line| wording(line)).collect();
    let is_remark = |text: &[u8]| reads_as_remark(text) && !wordings.contains(&wording(text));

    let is_labelled = |line: &[u8], result: &[u8]| {
        let bare = [Some(line), line.strip_suffix(b"."), line.strip_suffix(b"!")];
        let mut labels = bare.into_iter().flatten().filter_map(|line| line.strip_suffix(result));
        labels.any(|label| ends_as_label(label) && is_remark(label))
    };
    // Once a labelled line may be the result, a remark with a number in it may be the real, wrong result.
    let is_found = is_among(&answer, &output, |line, result| line == result, is_remark)
        || is_among(
            &answer,
            &output,
            |line, result| line == result || is_labelled(line, result),
            |line| is_remark(line) && !line.iter().any(u8::is_ascii_digit),
        );
    if !is_found || answer.is_empty() {
        return None;
    }
    let found = hint(
        HintKind::ExtraText,
        "the right answer is there, but so is text that this problem does not expect",
    );
    let is_contained = !failure.is_icpc() && failure.passes_in(Mode::Contains);
    Some(if is_contained { found.with_advice("`compare = \"contains\"` would accept this") } else { found })
}

fn is_among(
    answer: &[&[u8]],
    output: &[&[u8]],
    holds: impl Fn(&[u8], &[u8]) -> bool,
    may_be_skipped: impl Fn(&[u8]) -> bool,
) -> bool {
    let mut results = answer.iter().peekable();
    output.iter().all(|line| results.next_if(|result| holds(line, result)).is_some() || may_be_skipped(line))
        && results.next().is_none()
        && answer != output
}

fn wording(line: &[u8]) -> String {
    line.chars().filter(|letter| letter.is_alphabetic()).collect()
}

/// One plain word is not enough: `not possible` is a wrong answer, not `possible` with a remark.
fn reads_as_remark(text: &[u8]) -> bool {
    let worded = words(text).filter(|word| word.chars().any(char::is_alphabetic)).count();
    let has_sign = text.find_byteset(b":=?>[").is_some() || text.to_ascii_lowercase().contains_str("debug");
    worded >= 2 || (worded == 1 && has_sign)
}

/// Whether what follows stands by itself, rather than finishing a word, a list of numbers or a denial.
fn ends_as_label(label: &[u8]) -> bool {
    let is_plain = |word: &[u8]| word.last().is_some_and(|&last| !last.is_ascii_digit()) && word != b"not";
    label.last().is_some_and(|last| b" \t:=?>".contains(last)) && words(label).last().is_some_and(is_plain)
}
