//! How a problem's answers write a value. A driver prints its result the same way, so authors are free to choose.

use std::cmp::Reverse;

use super::{Scalar, Type};
use crate::compare::Values;
use crate::syntax::{Marks, blanked};

/// What comes before the items, between them, and after them. The earlier wins a tie.
const LAYOUTS: [[&str; 3]; 16] = [
    ["#\n", " ", ""],
    ["# ", " ", ""],
    ["#\n", "\n", ""],
    ["{ ", ", ", " }"],
    ["{", ", ", " }"],
    ["{", ", ", "}"],
    ["{", ",", "}"],
    ["[ ", ", ", " ]"],
    ["[", ", ", "]"],
    ["[", ",", "]"],
    ["[", " ", "]"],
    ["{", " ", "}"],
    ["", " ", ""],
    ["", "\n", ""],
    ["", ", ", ""],
    ["", ",", ""],
];
const BOOLEANS: [[&str; 2]; 3] = [["true", "false"], ["True", "False"], ["1", "0"]];

#[derive(Clone, Debug, PartialEq)]
pub struct Notation {
    /// In it, `#` stands for the number of items. A lone value is one item, with nothing around it.
    open: &'static str,
    separator: &'static str,
    close: &'static str,
    /// An array with no items.
    empty: String,
    /// Around a string, in which `"`, `\` and a line end are then escaped.
    quote: &'static str,
    booleans: [&'static str; 2],
}

impl Notation {
    /// How a result in this notation can be held against an answer by its value. None if it is plain text.
    pub fn values(&self, result: Type) -> Option<Values> {
        let is_text = matches!(result.scalar, Scalar::String | Scalar::Char) && self.quote.is_empty();
        let is_unknown = result.scalar == Scalar::Any;
        (!is_text).then_some(Values {
            has_doubles: is_unknown || result.scalar == Scalar::Double,
            is_array: is_unknown || result.depth > 0,
        })
    }

    /// For what only brackets can write: nested arrays, nodes, and values of any type.
    fn bracketed(answers: &[String], result: Type) -> Self {
        let some_have = |text: &str| answers.iter().any(|answer| answer.contains(text));
        let has_braces = answers.first().is_some_and(|answer| answer.starts_with('{'));
        let [open, close] = if has_braces { ["{", "}"] } else { ["[", "]"] };
        // With no brackets, a driver writes a node of a tree as its value alone.
        let names_nodes = result == Type::of(Scalar::TreeNode) && !answers.is_empty() && !some_have(open);
        let [open, close] = if names_nodes { ["", ""] } else { [open, close] };
        let is_text = matches!(result.scalar, Scalar::String | Scalar::Char | Scalar::Any);
        let is_bare = is_text && !answers.is_empty() && !some_have("\"");
        Self {
            open,
            separator: if some_have(", ") { ", " } else { "," },
            close,
            empty: format!("{open}{close}"),
            quote: if is_bare { "" } else { "\"" },
            booleans: BOOLEANS[usize::from(!some_have("\"") && (some_have("True") || some_have("False")))],
        }
    }

    /// The one that fits the most answers.
    pub fn fitting(answers: &[String], returns: Type) -> Self {
        let trimmed =
            |answer: &String| answer.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        let answers: Vec<String> = answers.iter().map(trimmed).collect();
        if returns.depth > 1 || returns.has_nodes() || returns.scalar == Scalar::Any {
            return Self::bracketed(&answers, returns);
        }
        let is_hollow = |answer: &&String| matches!(answer.replace(' ', "").as_str(), "{}" | "[]");
        let make = |[open, separator, close]: [&'static str; 3], quote, booleans| {
            let usual = open.replace('#', "0").trim().to_owned() + close.trim();
            let empty =
                answers.iter().find(is_hollow).filter(|_| !close.is_empty()).cloned().unwrap_or(usual);
            Self { open, separator, close, empty, quote, booleans }
        };
        let layouts = if returns.depth > 0 { &LAYOUTS[..] } else { &[[""; 3]] };
        let spellings = match returns.scalar {
            // With no answers to go by, a string is printed as it is.
            Scalar::String | Scalar::Char if !answers.is_empty() => {
                vec![("\"", BOOLEANS[0]), ("", BOOLEANS[0])]
            }
            Scalar::Bool => BOOLEANS.map(|it| ("", it)).to_vec(),
            _ => vec![("", BOOLEANS[0])],
        };
        let all = spellings
            .iter()
            .flat_map(|&(quote, booleans)| layouts.iter().map(move |&it| make(it, quote, booleans)));
        let best =
            all.min_by_key(|it| Reverse(answers.iter().filter(|answer| it.fits(answer, returns)).count()));
        best.unwrap_or_else(|| make([""; 3], "", BOOLEANS[0]))
    }

    pub fn fits(&self, answer: &str, returns: Type) -> bool {
        // With its inside gone, a quoted string holds no separator.
        let answer = match self.quote.is_empty() {
            true => answer.to_owned(),
            false => blanked(answer, &Marks::of(&[], &["\""]))
                .split('"')
                .step_by(2)
                .collect::<Vec<_>>()
                .join("\"\""),
        };
        let is_item = |item: &str| match returns.scalar {
            Scalar::String | Scalar::Char if self.quote.is_empty() && returns.depth > 0 => {
                !item.contains('\n') && !item.ends_with(',')
            }
            Scalar::String | Scalar::Char if self.quote.is_empty() => true,
            Scalar::String | Scalar::Char => item == "\"\"",
            Scalar::Bool => self.booleans.contains(&item),
            Scalar::Int | Scalar::Long | Scalar::Double => item.parse::<f64>().is_ok(),
            Scalar::ListNode | Scalar::TreeNode | Scalar::Void | Scalar::Any => false,
        };
        if returns.depth == 0 {
            return is_item(&answer);
        }
        let (count, rest) = match self.open.strip_prefix('#') {
            Some(after) => answer.split_once(after).map(|(count, rest)| (Some(count), rest)),
            None => answer.strip_prefix(self.open).and_then(|it| Some((None, it.strip_suffix(self.close)?))),
        }
        .unzip();
        let items: Vec<&str> = rest.into_iter().flat_map(|it| it.split(self.separator)).collect();
        let is_counted = count.flatten().is_none_or(|count| count.parse() == Ok(items.len()));
        answer == self.empty || (rest.is_some() && is_counted && items.into_iter().all(is_item))
    }

    /// Seven string literals, which read the same in each driver's language, in the order of the fields.
    pub fn literals(&self) -> String {
        let Self { open, separator, close, empty, quote, booleans: [yes, no] } = self;
        format!("{open:?}, {separator:?}, {close:?}, {empty:?}, {quote:?}, {yes:?}, {no:?}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answers_choose_the_notation() {
        let chosen = |returns: &str, answers: &[&str]| {
            let answers: Vec<String> = answers.iter().map(|it| format!("{it}\n")).collect();
            let it = Notation::fitting(&answers, returns.to_owned().try_into().unwrap());
            [it.open, it.separator, it.close, &it.empty, it.quote, it.booleans[0]].join("|")
        };
        assert_eq!(chosen("int[]", &["2\n5 6", "0"]), "#\n| ||0||true");
        assert_eq!(chosen("int[]", &["2 5 6", "1 2 3", ""]), "| ||||true");
        assert_eq!(chosen("long[]", &["{5, 6 }", "{ }"]), "{|, | }|{ }||true");
        assert_eq!(chosen("bool[]", &["[True,False]"]), "[|,|]|[]||True");
        assert_eq!(chosen("string[]", &[r#"{"a, \"b", "c"}"#]), "{|, |}|{}|\"|true");
        assert_eq!(chosen("string[]", &["2\na b\nc"]), "#\n|\n||0||true");
        assert_eq!(chosen("char[][]", &[r#"[["a"], []]"#]), "[|, |]|[]|\"|true");
        assert_eq!(chosen("string", &["\"a\"", "say \"a\""]), "|||||true");
        assert_eq!(chosen("string", &["\"a\"", "\"\""]), "||||\"|true");
    }
}
