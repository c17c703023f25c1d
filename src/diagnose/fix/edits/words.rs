//! One word for another: an operator, a number, a name or a variable.

use super::changes::changes;
use super::{EditKind, Edits};
use crate::syntax::{Grammar, StatementKind, TokenKind, Variable, is_among};

/// A variable is swapped for so many of those that were declared last.
const MOST_VARIABLES: usize = 12;

/// Beyond the changes that make mutants: a word, what it may become, and the cost of that.
type Swaps = &'static [(&'static str, &'static str, f32)];

#[rustfmt::skip]
const SWAPS: Swaps = &[
    ("<", ">= != ==", 4.2), (">", "<= != ==", 4.2), ("<=", "> ==", 4.2), (">=", "< ==", 4.2),
    ("==", ">= <=", 3.2), ("==", "> <", 4.2), ("!=", "< >", 4.2),
    ("=", "+=", 4.0), ("+=", "=", 3.5), ("/", "%", 4.0), ("%", "/", 3.5), ("*", "/", 4.2), ("+", "*", 4.5),
    ("break", "continue", 3.5), ("continue", "break", 3.5), ("if", "while", 4.8), ("while", "if", 4.8),
    ("floor", "ceil round", 3.0), ("ceil", "floor round", 3.0),
];

#[rustfmt::skip]
const PYTHON_SWAPS: Swaps = &[
    ("/", "//", 1.8), ("//", "/ %", 2.5), ("^", "**", 1.0), ("*", "**", 4.0), ("&", "and", 2.0), ("|", "or", 2.0),
    ("is", "==", 2.0), ("==", "in", 4.5), ("if", "elif", 3.2), ("elif", "if", 3.2), ("None", "0 False True []", 2.5),
    ("append", "extend", 3.0), ("extend", "append", 2.5), ("pop", "remove", 2.5), ("remove", "pop", 2.5),
    ("int", "float round", 3.0), ("float", "int", 3.0), ("tuple", "list", 2.5), ("list", "tuple sorted", 3.5),
    ("set", "list", 3.5), ("lower", "upper", 3.5), ("upper", "lower", 3.5), ("any", "all", 3.0), ("all", "any", 3.0),
    ("raw_input", "input", 0.5), ("xrange", "range", 0.5), ("true", "True", 0.5), ("false", "False", 0.5),
];

#[rustfmt::skip]
const C_SWAPS: Swaps = &[("abs", "fabs", 1.5), ("&", "&&", 3.0), ("|", "||", 2.0), ("void", "int", 5.0)];

#[rustfmt::skip]
const JAVA_SWAPS: Swaps = &[
    ("println", "print", 2.5), ("print", "println", 2.5), ("nextInt", "nextLong nextDouble", 4.0),
    ("next", "nextLine", 3.0), ("nextLine", "next", 3.0), ("&", "&&", 3.0), ("|", "||", 3.0),
];

impl Edits<'_> {
    pub(super) fn swap_words(&mut self) {
        let code = self.code;
        for change in changes(&code.outline) {
            let (from, to) = (change.from.as_str(), change.to.as_str());
            let (cost, family) = match (from, to) {
                ("<", "<=") | (">", ">=") => (2.0, "inclusive".to_owned()),
                ("<=", "<") | (">=", ">") => (2.0, "exclusive".to_owned()),
                ("<", ">") | (">", "<") | ("<=", ">=") | (">=", "<=") => (2.8, "mirrored".to_owned()),
                _ if to.starts_with('(') => (4.0, format!("{from} to {to}")),
                _ => (2.8, format!("{from} to {to}")),
            };
            let bare = to.trim_matches(['(', ')']);
            let needs_brackets = code.source()[..change.offset].trim_end().ends_with(['-', '+']);
            let span = change.offset..change.offset + from.len();
            self.splice(cost, span, if needs_brackets { to } else { bare }).in_family(family);
        }

        let own = match code.grammar {
            Grammar::Python => PYTHON_SWAPS,
            Grammar::Java => JAVA_SWAPS,
            _ => C_SWAPS,
        };
        for token in (0..code.count()).filter(|&token| !code.outline.tokens[token].is_preamble) {
            for &(from, others, cost) in SWAPS.iter().chain(own).filter(|swap| swap.0 == code.word(token)) {
                // In a declaration or a template, such a sign computes nothing.
                let is_sign = code.is(token, TokenKind::Punctuation) && !(code.is_python() && from == "=");
                for to in others.split(' ').filter(|_| !is_sign) {
                    self.replace(cost, token..token + 1, to).in_family(format!("{from} to {to}"));
                }
            }
            self.swap_in_context(token);
        }
    }

    fn swap_in_context(&mut self, token: usize) {
        let code = self.code;
        let statement = code.statement_at(token);
        let is_tested = code.condition(statement).is_some_and(|condition| condition.contains(&token));
        let own = token..token + 1;
        match code.word(token) {
            "=" if is_tested && !code.is_python() => {
                self.replace(0.8, own, "==").of_kind(EditKind::Sure).in_family("assigned in a test");
            }
            "==" if code.statements[statement].kind == StatementKind::Simple
                && code.lead(statement) != "return" =>
            {
                self.replace(1.5, own, "=");
            }
            "^" if code.word(token + 1) == "2" && !code.is_python() => {
                let mut operands =
                    code.expressions(statement).into_iter().flat_map(|it| code.split(it, "+ - * / ^"));
                if let Some(base) = operands.find(|operand| operand.end == token) {
                    let square = format!("*{}", code.text(base));
                    self.replace(0.8, token..token + 2, square).of_kind(EditKind::Sure).in_family("square");
                }
            }
            "!" | "not" => {
                self.splice(3.5, code.span(own).start..code.span(token + 1..token + 1).start, "");
            }
            "in" if is_tested && code.before(token) != "not" => _ = self.replace(3.0, own, "not in"),
            // A character in quotes, where the number or the variable was meant.
            "'" if code.word(token + 2) == "'" && !code.is_python() => {
                let letter = code.outline.word(token + 1);
                if letter == "\\n" {
                    self.replace(3.0, token..token + 3, "'\\0'");
                } else if letter == "0" || code.visible(token).iter().any(|it| code.name(it) == letter) {
                    self.replace(3.0, token..token + 3, letter).in_family("unquoted");
                }
            }
            _ if code.is(token, TokenKind::Number) => self.swap_number(token),
            _ => {}
        }
    }

    fn swap_number(&mut self, token: usize) {
        let code = self.code;
        let (number, own) = (code.word(token), token..token + 1);
        let statement = &code.statements[code.statement_at(token)];
        let is_declared = code.variables.iter().any(|it| it.token + 2 == token && code.before(token) == "[");
        if is_declared || code.word(statement.tokens.start).starts_with('#') {
            self.replace(3.0, own, format!("{number}0")).in_family("larger");
            return;
        }
        if !matches!(number, "0" | "1") {
            for to in ["0", "1"] {
                self.replace(4.5, own.clone(), to);
            }
        }
        // A number that only fits the example is a common slip, and so is an inner loop that starts afresh.
        let is_bound = code.word(statement.tokens.start) == "for";
        let cost = if is_bound || !matches!(number, "0" | "1") { 3.2 } else { 5.0 };
        for variable in code.visible(token).into_iter().filter(|it| it.rank == 0).take(MOST_VARIABLES) {
            let name = code.name(variable);
            self.replace(cost, own.clone(), name).in_family(format!("{number} to {name}"));
        }
    }

    pub(super) fn swap_variables(&mut self) {
        let code = self.code;
        for token in 0..code.count() {
            if matches!(code.before(token), "." | "->") && code.word(token + 1) != "(" {
                self.swap_member(token);
            }
            let Some(old) = code.variable_at(token) else { continue };
            if old.token == token && (old.is_parameter || !code.is_python()) {
                continue;
            }
            let is_counter = code.before(token) == "[" || code.lead(code.statement_at(token)) == "for";
            for new in code.visible(token).into_iter().filter(|new| new.rank == old.rank).take(MOST_VARIABLES)
            {
                if new.token != old.token {
                    let cost = if is_counter { 3.4 } else { 3.8 } + self.unlikeness(old, new);
                    let (from, to) = (code.name(old), code.name(new));
                    self.replace(cost, token..token + 1, to).in_family(format!("{from} to {to}"));
                }
            }
        }
    }

    /// Variables are mixed up more often if their names or their types are alike, and if one is never used.
    fn unlikeness(&self, old: &Variable, new: &Variable) -> f32 {
        let code = self.code;
        let has_other_type = code.text(old.kind.clone()) != code.text(new.kind.clone());
        let uses = new.scope.clone().filter(|&token| code.word(token) == code.name(new)).take(3).count();
        let likeness = strsim::normalized_levenshtein(code.name(old), code.name(new)) as f32;
        f32::from(has_other_type) - likeness - if uses < 3 { 0.5 } else { 0.0 }
    }

    fn swap_member(&mut self, token: usize) {
        let code = self.code;
        let mut members = Vec::new();
        for other in 0..code.count() {
            let is_member = is_among(". ->", code.before(other)) && code.word(other + 1) != "(";
            if is_member && code.word(other) != code.word(token) && !members.contains(&code.word(other)) {
                members.push(code.word(other));
            }
        }
        for member in members.into_iter().take(MOST_VARIABLES) {
            self.replace(4.0, token..token + 1, member);
        }
    }
}
