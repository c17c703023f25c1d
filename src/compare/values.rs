//! Compares a function's result with the answer by its value, however either is spaced, rounded or escaped.

use super::number::Tolerance;
use super::{Comparison, Mode, number};

/// LeetCode's answers have five decimals, and it allows this much.
const USUAL_TOLERANCE: f64 = 1e-5;

/// What is known of a function's result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Values {
    pub has_doubles: bool,
    /// Whether brackets around it hold items that could come in any order, as the nodes of a tree could not.
    pub is_array: bool,
}

#[derive(Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// The items may come in any order, and differ only in the order inside them. That is right for a list of sets,
    /// and wrong for a list of points.
    SameButForInnerOrder,
    Different,
}

type Token<'a> = &'a [u8];

impl Values {
    pub fn likeness(self, comparison: &Comparison, answer: &[u8], output: &[u8]) -> Likeness {
        let tolerance = match comparison.mode {
            Mode::Lines | Mode::Unordered | Mode::Tokens { tolerance: None } => USUAL_TOLERANCE,
            Mode::Tokens { tolerance: Some(tolerance) } => tolerance,
            _ => return Likeness::Different,
        };
        let tolerance =
            Tolerance::of(Mode::Tokens { tolerance: Some(tolerance).filter(|_| self.has_doubles) });
        let agree = |answer: &[Token], output: &[Token]| {
            answer.len() == output.len() && answer.iter().zip(output).all(|(a, b)| is_same(a, b, tolerance))
        };
        let answer: Vec<Token> = tokens(answer).collect();
        // One more than the answer has is enough to differ.
        let output: Vec<Token> = tokens(output).take(answer.len() + 1).collect();
        if agree(&answer, &output) {
            return Likeness::Same;
        } else if comparison.mode != Mode::Unordered || !self.is_array {
            return Likeness::Different;
        }
        if agree(&sorted(&answer, 1), &sorted(&output, 1)) {
            Likeness::Same
        } else if agree(&sorted(&answer, 2), &sorted(&output, 2)) && has_distinct_items(&sorted(&answer, 2)) {
            Likeness::SameButForInnerOrder
        } else {
            Likeness::Different
        }
    }
}

/// Brackets, strings with their quotes, and words. Blanks and commas only part them.
fn tokens(mut text: &[u8]) -> impl Iterator<Item = Token<'_>> {
    let parts = |byte: &u8| byte.is_ascii_whitespace() || *byte == b',';
    let is_bracket = |byte: &u8| b"[]{}".contains(byte);
    std::iter::from_fn(move || {
        text = &text[text.iter().position(|byte| !parts(byte))?..];
        let mut length = 1;
        if text[0] == b'"' {
            while text.get(length).is_some_and(|&byte| byte != b'"') {
                length += if text[length] == b'\\' { 2 } else { 1 };
            }
            length += 1;
        } else if !is_bracket(&text[0]) {
            length = text.iter().position(|byte| parts(byte) || is_bracket(byte)).unwrap_or(text.len());
        }
        text.split_off(..length.min(text.len()))
    })
}

fn is_same(answer: Token, output: Token, tolerance: Option<Tolerance>) -> bool {
    if answer == output {
        return true;
    } else if answer.starts_with(b"\"") {
        // A driver escapes only what it must, and a tab is no JSON as it is.
        let output = bstr::ByteSlice::replace(output, "\t", r"\t");
        let [answer, output] = [answer, &output].map(|text| serde_json::from_slice::<String>(text).ok());
        return answer.is_some() && answer == output;
    }
    // An answer with no decimals is a whole number for certain.
    let is_whole = answer.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-');
    match tolerance {
        Some(_) if is_whole => {
            output.contains(&b'.') && number(answer).is_some() && number(answer) == number(output)
        }
        Some(tolerance) => tolerance.allows(answer, output),
        None => false,
    }
}

/// The items of an array, or none of anything else.
fn items<'a, 'b>(array: &'b [Token<'a>]) -> Option<Vec<&'b [Token<'a>]>> {
    let [b"[" | b"{", inside @ .., b"]" | b"}"] = array else { return None };
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (index, &token) in inside.iter().enumerate() {
        match token {
            b"[" | b"{" => depth += 1,
            b"]" | b"}" => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            items.push(&inside[start..=index]);
            start = index + 1;
        }
    }
    (depth == 0).then_some(items)
}

/// The value with its arrays sorted, down to so many levels.
fn sorted<'a>(value: &[Token<'a>], levels: usize) -> Vec<Token<'a>> {
    let Some(items) = items(value).filter(|_| levels > 0) else { return value.to_vec() };
    let mut items: Vec<Vec<Token>> = items.into_iter().map(|item| sorted(item, levels - 1)).collect();
    items.sort_unstable();
    [&value[..1], &items.concat(), &value[value.len() - 1..]].concat()
}

/// Where two items differ only in their order, as permutations do, that order plainly counts.
fn has_distinct_items(sorted: &[Token]) -> bool {
    items(sorted).is_some_and(|items| items.windows(2).all(|pair| pair[0] != pair[1]))
}

#[cfg(test)]
mod tests {
    use super::Likeness::*;
    use super::*;

    #[test]
    fn a_result_is_held_against_the_answer_by_its_value() {
        for (mode, has_doubles, answer, output, expected) in [
            (Mode::Lines, false, "[null, [1], \"\\u00e9\"]", "[null,[1],\"é\"]\n", Same),
            (Mode::Lines, false, "[\"a  b\"]", "[\"a b\"]", Different),
            (Mode::Lines, false, "[1,2]", "[1,2,3]", Different),
            (Mode::Lines, false, "[[1],[2]]", "[[1,2]]", Different),
            (Mode::Lines, false, "[1,2]", "[2,1]", Different),
            (Mode::Lines, false, "3", "3.0", Different),
            (Mode::Lines, true, "[0.33333,2.00000,3]", "[0.3333333333,2,3.0]", Same),
            (Mode::Lines, true, "0.33333", "0.3334", Different),
            (Mode::Lines, true, "1000000", "1000000.5", Different),
            (Mode::Tokens { tolerance: Some(1e-9) }, true, "[0.33333]", "[0.3333333333]", Different),
            (Mode::Exact, false, "[1, 2]", "[1,2]", Different),
            (Mode::Unordered, false, "[[1,2],[3]]", "[[3],[1,2]]", Same),
            (Mode::Unordered, false, "[[1,2],[3]]", "[[3],[2,1]]", SameButForInnerOrder),
            (Mode::Unordered, false, "[[1,2],[2,1]]", "[[1,2],[1,2]]", Different),
        ] {
            let comparison = Comparison { mode, ignore_case: false };
            let values = Values { has_doubles, is_array: true };
            assert_eq!(
                values.likeness(&comparison, answer.as_bytes(), output.as_bytes()),
                expected,
                "{output}"
            );
        }
    }
}
