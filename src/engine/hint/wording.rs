//! Hints from an output whose values are right, and whose words or punctuation are not.

use super::hint;
use super::output::Failure;
use crate::compare::{Comparison, Mode, accepts};
use crate::results::{Hint, HintKind};
use crate::support::text::pattern;
use crate::syntax::is_among;

const PUNCTUATION: &str = ".,:;!?'\"()[]{}";
/// Words that a sentence can gain or lose and still say the same.
const FILLERS: &str = "a an the is are of";

/// Whether an output differs from the answer in nothing but case, blanks and punctuation.
pub fn is_formatting(comparison: &Comparison, answer: &[u8], output: &[u8]) -> bool {
    let (Ok(answer), Ok(output)) = (str::from_utf8(answer), str::from_utf8(output)) else { return false };
    // In a drawing or a string of brackets, such things are the answer itself.
    if !answer.contains(char::is_alphanumeric) {
        return false;
    }
    // Where both have brackets, these say what belongs together: `[1, 2], [3]` is not `[1], [2, 3]`.
    let are_grouped = [answer, output].iter().all(|text| text.contains(['(', '[', '{']));
    let [answer, output] = [answer, output].map(|text| essence(text, are_grouped));
    match comparison.mode {
        Mode::Tokens { .. } | Mode::Icpc { .. } => accepts(comparison, answer.as_bytes(), output.as_bytes()),
        Mode::Lines | Mode::Exact | Mode::Unordered | Mode::Contains => answer == output,
        Mode::Numbers { .. } | Mode::Regex => false,
    }
}

/// Its numbers as words of their own, with all else that is no formatting run together between them.
fn essence(text: &str, keeps_groups: bool) -> String {
    let mut essence = String::new();
    for found in pattern!(r"(?s)([-+]?(?:\d+(?:\.\d+)*|\B\.\d+))|.").captures_iter(text) {
        match &found[0] {
            number if found.get(1).is_some() => essence += &format!(" {number} "),
            "(" | "[" | "{" if keeps_groups => essence.push('('),
            ")" | "]" | "}" if keeps_groups => essence.push(')'),
            other if other.trim().is_empty() || PUNCTUATION.contains(other) => {}
            other => essence += &other.to_lowercase(),
        }
    }
    essence
}

pub fn formatting(failure: &Failure) -> Option<Hint> {
    if !is_formatting(&failure.comparison, failure.answer, failure.output) {
        return None;
    }
    let marks = |text: &[u8]| {
        Vec::from_iter(text.iter().copied().filter(|mark| PUNCTUATION.as_bytes().contains(mark)))
    };
    let text = match marks(failure.answer) == marks(failure.output) {
        true => "the output is right but for formatting: blanks, or upper and lower case",
        false => {
            "the output is right but for formatting: check its punctuation, such as a full stop or a comma"
        }
    };
    Some(hint(HintKind::Formatting, text))
}

/// The numbers are the answer's, and the sentence around them is nearly its sentence, or is missing.
pub fn words_around(failure: &Failure) -> Option<Hint> {
    let texts = [failure.answer, failure.output].map(|text| String::from_utf8_lossy(text).to_lowercase());
    let [answer, output] = [&texts[0], &texts[1]].map(|text| {
        Vec::from_iter(
            pattern!(r"-?\d+(?:\.\d+)?|\p{L}+|[^\s\p{P}]|[-*/]").find_iter(text).map(|it| it.as_str()),
        )
    });
    let is_word = |piece: &&str| piece.starts_with(char::is_alphabetic);
    let numbers = Vec::from_iter(answer.iter().copied().filter(|piece| !is_word(piece) && *piece != "="));
    if !output.is_empty() && output == numbers && answer.iter().filter(|piece| is_word(piece)).count() > 1 {
        return Some(hint(HintKind::Wording, "the numbers are right, but the words around them are missing"));
    }

    let [expected, got] =
        [&answer, &output].map(|pieces| Vec::from_iter(pieces.iter().filter(|it| !is_among(FILLERS, it))));
    let same_words = expected.iter().zip(&got).filter(|(one, other)| one == other && is_word(one)).count();
    let is_near = |(one, other): (&&&str, &&&str)| {
        one == other
            || (is_word(one)
                && one.len().max(other.len()) > 4
                && strsim::damerau_levenshtein(one, other) == 1)
    };
    // Without other words that agree, the one that differs may be the result itself.
    let is_sentence = same_words >= if numbers.is_empty() { 2 } else { 1 };
    if answer == output
        || expected.len() != got.len()
        || !is_sentence
        || !expected.iter().zip(&got).all(is_near)
    {
        return None;
    }
    let text = match expected == got {
        true => "the output is right but for a small word, such as `the`",
        false => "the output is right but for the spelling of a word",
    };
    Some(hint(HintKind::Wording, text))
}
