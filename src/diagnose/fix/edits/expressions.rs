//! Edits inside an expression: off by one, a sign, brackets, the order of operands, and the clauses of a condition.

use super::Edits;
use crate::syntax::{Grammar, StatementKind, TokenKind, Tokens, is_among};

const ASSIGNMENTS: &str = "= += -= *= /= //= %=";
const COMPARISONS: &str = "< > <= >= == !=";

impl Edits<'_> {
    pub(super) fn change_expressions(&mut self) {
        let code = self.code;
        for (index, statement) in code.statements.iter().enumerate() {
            if statement.kind == StatementKind::Mark {
                continue;
            }
            for expression in self.values(index) {
                self.shift(index, expression.clone());
                self.regroup(expression);
            }
            for open in statement.tokens.clone().filter(|&token| code.word(token) == "(") {
                self.reorder_arguments(open);
            }
            if let Some(condition) = code.condition(index) {
                self.change_condition(index, condition);
            }
        }
    }

    /// The expressions of a statement that give a value, and are no text, no target and no declaration.
    pub(super) fn values(&self, statement: usize) -> Vec<Tokens> {
        let code = self.code;
        let mut values = code.expressions(statement);
        values.retain(|value| {
            let is_statement = value.start == code.statements[statement].tokens.start;
            let is_target = is_among(ASSIGNMENTS, code.word(value.end))
                || code.variables.iter().any(|variable| value.contains(&variable.token));
            let is_test = is_among("if while for switch", code.before(value.start)) && !code.is_python();
            let is_other = code.outermost(value.clone()).any(|token| {
                let word = code.word(token);
                word.ends_with('"') || is_among("++ -- &", word) || code.is(token, TokenKind::Keyword)
            });
            let holds_test = code.word(value.start) == "("
                && value.clone().any(|token| is_among(COMPARISONS, code.word(token)));
            !(is_statement || is_target || is_test || is_other || holds_test)
        });
        values
    }

    /// One more, one less, or without its sign.
    fn shift(&mut self, statement: usize, value: Tokens) {
        let code = self.code;
        let is_single = value.len() == 1;
        let is_array = is_single && code.variable_at(value.start).is_some_and(|variable| variable.rank > 0);
        if is_array || (is_single && code.is(value.start, TokenKind::Number)) {
            return;
        }
        let (before, after) = (code.before(value.start), code.word(value.end));
        let is_counter = before == "(" || before == "," || after != "<" && after != "<=";
        let cost = match code.lead(statement) {
            "for" | "while" if is_counter => 2.6,
            "for" => 5.5,
            _ if before == "[" || before == "return" || before == ":" => 3.4,
            _ => 4.0,
        };
        let gap = if code.is_python() || code.text(code.statements[statement].tokens.clone()).contains(" = ")
        {
            " "
        } else {
            ""
        };
        if !(value.len() > 2 && code.word(value.end - 1) == "1" && is_among("+ -", code.word(value.end - 2)))
        {
            for sign in ["-", "+"] {
                self.wrap(cost, value.clone(), "", &format!("{gap}{sign}{gap}1"));
            }
        }
        if code.lead(statement) == "for" {
            if !code.is_python() && is_counter {
                self.wrap(4.2, value.clone(), "", &format!("{gap}-{gap}2"));
            }
            if before == "=" {
                for start in ["0", "1"] {
                    self.replace(3.5, value.clone(), start).in_family(format!("start at {start}"));
                }
            }
            return;
        }
        if before != "[" {
            let absolute = match code.grammar {
                Grammar::Python => "abs(",
                Grammar::Java => "Math.abs(",
                _ if code.variables.iter().any(|it| is_among("float double", code.text(it.kind.clone()))) => {
                    return self.wrap_in_fabs(value);
                }
                _ => "abs(",
            };
            self.wrap(if is_single { 5.0 } else { 4.0 }, value, absolute, ")");
        }
    }

    /// The header that declares `fabs` may be missing, and GCC knows the function without it.
    fn wrap_in_fabs(&mut self, value: Tokens) {
        self.wrap(if value.len() == 1 { 4.2 } else { 3.2 }, value, "fabs(", ")");
    }

    /// A term too many, operands the wrong way round, brackets that are missing, and a division of whole numbers.
    fn regroup(&mut self, value: Tokens) {
        let code = self.code;
        let operands = code.split(value.clone(), "+ - * / // %");
        if code.word(value.start) == "-" {
            self.replace(3.5, value.start..value.start + 1, "");
        }
        for (place, pair) in operands.windows(2).enumerate() {
            let [left, right] = [pair[0].clone(), pair[1].clone()];
            let sign = code.word(left.end);
            let term = code.span(left.clone()).end..code.span(right.clone()).end;
            let cost = if code.is(right.start, TokenKind::Number) { 2.7 } else { 4.2 };
            self.splice(cost, term, "").in_family(format!("without {sign} {}", code.text(right.clone())));
            if place == 0 {
                self.splice(
                    4.5,
                    code.span(left.start..right.start).start..code.span(right.clone()).start,
                    "",
                );
            }
            if is_among("- / // %", sign) {
                self.exchange(3.8, left.clone(), right.clone()).in_family("the other way round");
            }
            if operands.len() > 2 {
                self.wrap(3.6, left.start..right.end, "(", ")").family = None;
            }
            if operands.len() > 3 && place > 0 {
                self.wrap(4.0, value.start..left.end, "(", ")").family = None;
                self.wrap(4.0, left.start..value.end, "(", ")").family = None;
            }
            if sign == "/" && !code.is_python() {
                self.wrap(2.5, left, "(double)", "");
            } else if sign == "*" && !code.is_python() && place == 0 {
                let wide = if code.grammar == Grammar::Java { "(long)" } else { "(long long)" };
                self.wrap(3.5, left, wide, "");
            }
        }
        let terms = code.split(value, "+ -");
        if let [left, right] = &terms[..]
            && code.word(left.end) == "-"
            && operands.len() > 2
        {
            self.exchange(3.6, left.clone(), right.clone()).in_family("the other way round");
        }
        if let [.., last] = &operands[..]
            && operands.len() > 1
            && code.variable_at(last.start).is_some()
            && last.len() == 1
        {
            self.wrap(5.0, last.clone(), "", &format!("*{}", code.word(last.start)));
        }
    }

    fn reorder_arguments(&mut self, open: usize) {
        let code = self.code;
        let mut arguments = code.arguments(open);
        arguments.retain(|argument| !code.word(argument.start).ends_with('"'));
        if arguments.len() > 6 || !open.checked_sub(1).is_some_and(|name| code.is(name, TokenKind::Name)) {
            return;
        }
        let cost = if code.before(open) == "scanf" { 2.8 } else { 3.8 };
        for first in 0..arguments.len() {
            for last in first + 1..arguments.len() {
                self.exchange(cost, arguments[first].clone(), arguments[last].clone());
                // One argument stands too early or too late, and pushes the others along.
                let moved = &arguments[first..=last];
                for by in [1, moved.len() - 1].into_iter().filter(|_| moved.len() > 2) {
                    let places = moved.iter().zip(moved.iter().cycle().skip(by));
                    let parts =
                        places.map(|(old, new)| (code.span(old.clone()), code.text(new.clone()).to_owned()));
                    self.add(cost + 0.8, parts.collect());
                }
            }
        }
    }

    fn change_condition(&mut self, statement: usize, condition: Tokens) {
        let code = self.code;
        let clauses = code.split(condition.clone(), "&& || and or");
        for (place, pair) in clauses.windows(2).enumerate() {
            self.splice(3.8, code.span(pair[0].clone()).end..code.span(pair[1].clone()).end, "");
            if place == 0 {
                self.splice(3.8, code.span(pair[0].clone()).start..code.span(pair[1].clone()).start, "");
            }
            self.exchange(4.8, pair[0].clone(), pair[1].clone());
        }
        if let [first, _, _, ..] = &clauses[..] {
            let rest = code.span(first.clone()).end..code.span(condition.clone()).end;
            self.splice(3.8, rest, "").in_family("the first clause alone");
        }
        for clause in &clauses {
            self.mend_comparison(clause.clone());
        }
        self.wrap(4.6, condition.clone(), if code.is_python() { "not (" } else { "!(" }, ")");

        // A loop that walks along an array may lack its bound.
        let index =
            condition.clone().find(|&token| code.before(token) == "[" && code.variable_at(token).is_some());
        if let Some(index) = index.filter(|_| code.lead(statement) == "while") {
            let (name, and) = (code.word(index), if code.is_python() { "and" } else { "&&" });
            self.wrap(4.0, condition.clone(), &format!("{name} >= 0 {and} "), "");
            if code.is_python() {
                self.wrap(3.0, condition, &format!("{name} < len({}) and ", code.before(index - 1)), "");
                return;
            }
            for bound in code.visible(index).into_iter().filter(|it| it.rank == 0 && code.name(it) != name) {
                self.wrap(4.0, condition.clone(), &format!("{name} < {} && ", code.name(bound)), "");
            }
        }
    }

    /// What reads well as mathematics, and means something else as code.
    fn mend_comparison(&mut self, clause: Tokens) {
        let code = self.code;
        let sides = code.split(clause.clone(), COMPARISONS);
        match &sides[..] {
            [_, middle, _] if !code.is_python() => {
                self.wrap(1.0, middle.clone(), "", &format!(" && {}", code.text(middle.clone())))
                    .in_family("chained comparison");
            }
            [left, right] if code.grammar == Grammar::Java && is_among("== !=", code.word(left.end)) => {
                let not = if code.word(left.end) == "!=" { "!" } else { "" };
                let text = format!("{not}{}.equals({})", code.text(left.clone()), code.text(right.clone()));
                let is_text = clause.clone().any(|token| {
                    code.word(token) == "\""
                        || code.variable_at(token).is_some_and(|it| code.text(it.kind.clone()) == "String")
                });
                if is_text {
                    self.replace(1.0, clause, text).in_family("equals");
                }
            }
            // Ratios are compared safely by multiplying them out.
            [left, right] => {
                let [left, right] = [left, right].map(|side| {
                    let is_bracketed = code.word(side.start) == "(" && code.after(side.start) == side.end;
                    code.split(if is_bracketed { code.inside(side.start) } else { side.clone() }, "/")
                });
                if let ([a, b], [c, d]) = (&left[..], &right[..]) {
                    let [a, b, c, d] = [a, b, c, d].map(|operand| code.text(operand.clone()));
                    self.replace(2.5, clause, format!("{a}*{d} {} {c}*{b}", code.word(sides[0].end)));
                }
            }
            _ => {}
        }
    }
}
