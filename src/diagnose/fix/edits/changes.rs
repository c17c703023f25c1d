//! The small changes that make mutants of a right program, and that mend many a wrong one.

use crate::syntax::{Outline, TokenKind};

/// What each token may become.
const SWAPS: &[(&str, &[&str])] = &[
    ("<", &["<=", ">"]),
    ("<=", &["<", ">="]),
    (">", &[">=", "<"]),
    (">=", &[">", "<="]),
    ("==", &["!="]),
    ("!=", &["=="]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["*"]),
    ("//", &["*"]),
    ("%", &["*"]),
    ("+=", &["-="]),
    ("-=", &["+="]),
    ("*=", &["+="]),
    ("++", &["--"]),
    ("--", &["++"]),
    ("..=", &[".."]),
    ("..", &["..="]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("min", &["max"]),
    ("max", &["min"]),
    ("true", &["false"]),
    ("false", &["true"]),
    ("True", &["False"]),
    ("False", &["True"]),
];

#[derive(Clone, Debug)]
pub struct Change {
    pub offset: usize,
    pub from: String,
    pub to: String,
}

impl Change {
    pub fn apply(&self, source: &str) -> String {
        [&source[..self.offset], &self.to, &source[self.offset + self.from.len()..]].concat()
    }
}

/// In the order of the source, and never in a comment or a string.
pub fn changes(outline: &Outline) -> Vec<Change> {
    let mut changes = Vec::new();
    for token in outline.tokens.iter().filter(|token| !token.is_preamble) {
        let from = outline.at(&token.span);
        let others = match token.kind {
            TokenKind::Number => neighbours(from),
            TokenKind::Operator | TokenKind::Name | TokenKind::Keyword => {
                let swaps = SWAPS.iter().filter(|(old, _)| *old == from);
                swaps.flat_map(|(_, others)| others.iter().map(|&other| other.to_owned())).collect()
            }
            TokenKind::Text | TokenKind::Punctuation => continue,
        };
        changes.extend(others.into_iter().map(|to| Change {
            offset: token.span.start,
            from: from.to_owned(),
            to,
        }));
    }
    changes
}

/// A whole number, off by one each way, with its suffix kept.
fn neighbours(token: &str) -> Vec<String> {
    let (digits, suffix) = token.split_at(token.find(char::is_alphabetic).unwrap_or(token.len()));
    let is_decimal = (digits == "0" || !digits.starts_with('0'))
        && !suffix.starts_with(['x', 'X', 'b', 'B', 'o', 'e', 'E']);
    let Some(number) = digits.replace(['_', '\''], "").parse::<u64>().ok().filter(|_| is_decimal) else {
        return Vec::new();
    };
    let shown =
        |number: i128| if number < 0 { format!("({number}{suffix})") } else { format!("{number}{suffix}") };
    [1, -1].map(|by| shown(i128::from(number) + by)).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Grammar::{Cpp, Python, Rust};
    use crate::syntax::Reader;

    #[test]
    fn only_code_is_changed() {
        let listed = |source, language| {
            changes(&Reader::parsed(language, source))
                .iter()
                .map(|it| it.to.as_str())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let cpp = "#include <a/b>\nmap<int, vector<int>> m; // 1 < 2\nint f(int *p) { if (a < b && 0LL > c) cout << \"3 + 4\" << p->x; }";
        assert_eq!(listed(cpp, Cpp), "<= > || 1LL (-1LL) >= <");
        assert_eq!(listed("f(*a, 1.5, 1e-6, 0x10, x2 // 1_0) # 7", Python), "* 11 9");
        assert_eq!(listed("from a import *\nuse = a<b and c>d", Python), "<= > or >= <");
        assert_eq!(listed("fn f() -> Vec<i64> { (1..n).max() }", Rust), "2 0 ..= min");
    }
}
