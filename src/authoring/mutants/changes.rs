//! The small changes that make mutants of a source.

use regex::Regex;

use crate::language::code_only;

pub const LANGUAGES: [&str; 6] = ["python", "pypy", "c", "cpp", "java", "rust"];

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

/// Lines of imports and lists of types are single tokens, so that no compiler is run for changes in them.
fn token_pattern(language: &str) -> Option<Regex> {
    let imports = r"(?m:^[ \t]*(?:#[ \t]*(?:include|pragma)|(?:import|from|use)[ \t]+\w).*)";
    let types = r"\b[A-Za-z_]\w*(?:::)?<(?:[\w:,?\[\] ]|<[\w:,?\[\]<> ]*>)*>";
    let numbers = r"\d(?:[eE][-+]\d|\.\d|[\w'])*";
    let operators = r"<<=?|>>>?=?|\.\.[.=]?|->|=>|\+\+|--|\*\*|//|&&|\|\||[-+*/%<>=!]=?";
    let words = if language.starts_with("py") { r"\w+".to_owned() } else { format!(r"{types}|\w+") };
    Regex::new(&[imports, numbers, &words, operators].join("|")).ok()
}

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
pub fn changes(source: &str, language: &str) -> Vec<Change> {
    let code = code_only(source, language);
    let mut changes = Vec::new();
    for token in token_pattern(language).iter().flat_map(|it| it.find_iter(&code)) {
        let (offset, from) = (token.start(), token.as_str());
        let follows_value =
            code[..offset].trim_end().ends_with(|c: char| c.is_alphanumeric() || ")]_".contains(c));
        let swaps = SWAPS.iter().filter(|(token, _)| *token == from && (from != "*" || follows_value));
        let others =
            swaps.flat_map(|(_, others)| others.iter().map(|&it| it.to_owned())).chain(neighbours(from));
        changes.extend(others.map(|to| Change { offset, from: from.to_owned(), to }));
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

    #[test]
    fn only_code_is_changed() {
        let listed = |source, language| {
            changes(source, language).iter().map(|it| it.to.as_str()).collect::<Vec<_>>().join(" ")
        };
        let cpp =
            "#include <a/b>\nmap<int, vector<int>> m; // 1 < 2\nif (a<b && c>0LL) cout << \"3 + 4\" << p->x;";
        assert_eq!(listed(cpp, "cpp"), "<= > || >= < 1LL (-1LL)");
        assert_eq!(listed("f(*a, 1.5, 1e-6, 0x10, x2 // 1_0) # 7", "python"), "* 11 9");
        assert_eq!(listed("from a import *\nuse = a<b and c>d", "python"), "<= > or >= <");
        assert_eq!(listed("fn f() -> Vec<i64> { (1..n).max() }", "rust"), "2 0 ..= min");
    }
}
