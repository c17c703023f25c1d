//! The slips that are Python's own: a name that nothing binds, a missing `return`, the wrong kind of collection.

use super::places::{Gap, gaps, removal};
use super::{EditKind, Edits};
use crate::syntax::{StatementKind, TokenKind, Tokens, is_among};

pub const BUILT_IN: &str = "abs all any bool chr dict divmod enumerate eval exit filter float format input int \
    isinstance iter len list map max min next object open ord pow print range repr reversed round set sorted str sum \
    super tuple type zip";
/// What a function may give where there is nothing to find.
const PLAIN_RESULTS: [&str; 6] = ["0", "[]", "False", "True", "-1", "\"\""];
/// These change a list, and give `None`.
const IN_PLACE: &str = "append extend insert remove reverse sort";

impl Edits<'_> {
    pub(super) fn mend_python(&mut self) {
        let code = self.code;
        for token in 0..code.count() {
            if self.is_unbound(token) {
                self.bind(token);
            }
            self.mend_call(token);
        }
        for (index, statement) in code.statements.iter().enumerate() {
            match code.lead(index) {
                "print" if code.function_at(statement.tokens.start).is_some() => self.return_for_print(index),
                "return" => self.change_result(index),
                "break" => {
                    for result in self.results(statement.tokens.start) {
                        self.replace(3.8, statement.tokens.clone(), format!("return {result}"));
                    }
                }
                "elif" => _ = self.replace(3.4, statement.tokens.clone(), "else:"),
                _ => {}
            }
            for value in self.values(index) {
                self.convert(index, value);
            }
        }
        for gap in gaps(code).iter().filter(|gap| gap.parent.is_some_and(|parent| code.lead(parent) == "def"))
        {
            if gap.ends_block && code.lead(gap.next - 1) != "pass" {
                self.add_return(gap);
            } else if gap.starts_block(code) {
                self.add_guard(gap);
            }
        }
    }

    fn is_unbound(&self, token: usize) -> bool {
        let code = self.code;
        let name = code.word(token);
        let is_use =
            code.is(token, TokenKind::Name) && code.before(token) != "." && code.word(token + 1) != "=";
        let is_defined = |other: usize| {
            let is_imported = code.outline.tokens[other].is_preamble;
            code.word(other) == name && (is_imported || is_among("def class", code.before(other)))
        };
        is_use
            && code.variable_at(token).is_none()
            && !is_among(BUILT_IN, name)
            && !name.starts_with('_')
            && !name.ends_with("Error")
            && !(0..code.count()).any(is_defined)
    }

    /// Takes a name that is known for one that is not, or gives that name to a parameter.
    fn bind(&mut self, token: usize) {
        let code = self.code;
        let name = code.word(token);
        let mut known: Vec<&str> =
            code.visible(token).into_iter().map(|variable| code.name(variable)).collect();
        if code.word(token + 1) == "(" {
            known =
                code.outline.definitions.iter().map(|definition| code.outline.at(&definition.name)).collect();
            known.extend(BUILT_IN.split(' ').filter(|other| strsim::damerau_levenshtein(name, other) < 3));
        }
        for other in known {
            let likeness =
                strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
            self.replace(1.6 - likeness as f32, token..token + 1, other)
                .of_kind(EditKind::Sure)
                .in_family(format!("{name} as {other} in {:?}", code.function_at(token)));
        }
        for parameter in code.visible(token).into_iter().filter(|variable| variable.is_parameter) {
            if parameter.scope.clone().filter(|&other| code.word(other) == code.name(parameter)).count() == 1
            {
                self.replace(0.6, parameter.token..parameter.token + 1, name).of_kind(EditKind::Sure);
            }
        }
        if is_among("math sys random itertools collections heapq string re", name) {
            self.splice(0.5, 0..0, format!("import {name}\n")).of_kind(EditKind::Sure);
        }
    }

    fn mend_call(&mut self, token: usize) {
        let code = self.code;
        let end = code.after(token + 1);
        let statement = code.statement_at(token);
        let own = code.statements[statement].tokens.clone();
        let is_call = code.word(token + 1) == "(";
        match code.word(token) {
            "(" | "[" if !is_operand_end(self, token) => {
                let brackets = if code.word(token) == "(" { ["[", "]"] } else { ["(", ")"] };
                let inner = code.inside(token);
                if inner.is_empty() || code.word(inner.end - 1) == "," {
                    let text = format!("{}{}{}", brackets[0], code.text(inner.clone()), brackets[1]);
                    self.replace(2.6, token..inner.end + 1, text).in_family(format!("to {}", brackets[0]));
                }
            }
            // A list is called, or a function is indexed.
            name if is_call && code.variable_at(token).is_some() && code.before(token) != "def" => {
                self.replace(2.0, token..end, format!("{name}[{}]", code.text(code.inside(token + 1))));
            }
            name if code.word(token + 1) == "["
                && (is_among(BUILT_IN, name) || is_among("append pop remove", name)) =>
            {
                self.replace(1.5, token..end, format!("{name}({})", code.text(code.inside(token + 1))));
            }
            "sort" | "reverse" | "copy" | "pop" | "lower" | "upper" | "strip" | "split"
                if !is_call && code.before(token) == "." =>
            {
                self.wrap(0.8, token..token + 1, "", "()").of_kind(EditKind::Sure);
            }
            "sort" | "sorted" if is_call => {
                let comma = if code.inside(token + 1).is_empty() { "" } else { ", " };
                self.replace(2.6, end - 1..end - 1, format!("{comma}reverse=True"));
                if let Some(function) = code.inside(token + 1).find(|&at| code.word(at) == "lambda") {
                    self.replace(1.5, function..function, "key=");
                }
                if token == own.start {
                    self.replace(1.5, token..token, format!("{} = ", code.word(token + 2)));
                }
            }
            // A set forgets the order, and an empty list does not equal an empty tuple.
            "set" if is_call => _ = self.replace(2.4, token..token + 1, "dict.fromkeys"),
            "==" | "!=" if token > 0 && matches!(code.text(token + 1..end), "()" | "[]") => {
                let test = format!("len({}) {} 0", code.before(token), code.word(token));
                self.replace(2.2, token - 1..end, test).in_family("is empty");
            }
            "range" if is_call && code.arguments(token + 1).len() == 1 => {
                self.replace(3.4, token + 2..token + 2, "1, ");
            }
            _ => {}
        }
        if is_call && is_among(IN_PLACE, code.word(token)) && end == own.end && token >= own.start + 3 {
            let list = token - 2;
            if code.lead(statement) == "return" && list == own.start + 1 {
                let indentation = code.indentation(own.start);
                let text = format!("{}\n{indentation}return {}", code.text(list..end), code.word(list));
                self.replace(0.9, own, text).of_kind(EditKind::Sure);
            } else if is_among("= +=", code.before(list)) {
                let copy = match code.word(token) {
                    "reverse" => Some(format!("{}[::-1]", code.word(list))),
                    "sort" if code.inside(token + 1).is_empty() => {
                        Some(format!("sorted({})", code.word(list)))
                    }
                    _ => None,
                };
                if let Some(copy) = copy {
                    self.replace(0.8, list..end, copy).of_kind(EditKind::Sure);
                }
                self.replace(0.9, own, code.text(list..end)).of_kind(EditKind::Sure).in_family("gives None");
            }
        }
    }

    fn return_for_print(&mut self, statement: usize) {
        let code = self.code;
        let tokens = code.statements[statement].tokens.clone();
        let text = format!("return {}", code.text(code.inside(tokens.start + 1)));
        let function = code.ancestors(statement).find(|&header| code.lead(header) == "def");
        let returns = function.is_some_and(|it| code.extent(it).any(|token| code.word(token) == "return"));
        let kind = if returns { EditKind::Guess } else { EditKind::Sure };
        self.replace(1.0, tokens.clone(), text.clone()).of_kind(kind).in_family("return for print");
        if let Some(end) = gaps(code).iter().find(|gap| gap.ends_block && gap.parent == function) {
            self.add(2.2, vec![removal(code, statement), end.fill(&text)]).of_kind(kind);
        }
    }

    fn change_result(&mut self, statement: usize) {
        let code = self.code;
        let tokens = code.statements[statement].tokens.clone();
        let is_plain =
            tokens.len() == 1 || is_among("None 0 -1 False", code.text(tokens.start + 1..tokens.end));
        let cost = if is_plain { 3.0 } else { 4.4 };
        for result in self.results(tokens.start) {
            self.replace(cost, tokens.clone(), format!("return {result}"));
        }
        if tokens.len() > 1 && !is_plain {
            let result = tokens.start + 1..tokens.end;
            self.wrap(3.2, result.clone(), "", "[::-1]");
            if code.ancestors(statement).any(|header| is_among("for while", code.lead(header))) {
                self.replace(4.2, tokens.clone(), "continue");
            }
            for parameter in code.visible(tokens.start).into_iter().filter(|variable| variable.is_parameter) {
                self.wrap(3.4, result.clone(), "", &format!("[:{}]", code.name(parameter)));
            }
        }
    }

    /// What a function may well return at this token.
    fn results(&self, token: usize) -> Vec<String> {
        let code = self.code;
        let mut results = Vec::new();
        for variable in code.visible(token).into_iter().take(8) {
            results.push(code.name(variable).to_owned());
            results.extend(variable.is_parameter.then(|| format!("len({})", code.name(variable))));
        }
        results.extend(PLAIN_RESULTS.map(str::to_owned));
        results
    }

    /// For a function that can reach its end.
    fn add_return(&mut self, end: &Gap) {
        let code = self.code;
        let last = &code.statements[end.next - 1];
        if code.lead(end.next - 1) == "return" && last.parent == end.parent {
            return;
        }
        let Some(function) = end.parent else { return };
        let returns = code.extent(function).any(|token| code.word(token) == "return");
        for result in self.results(end.token) {
            // With no `return` at all, the result is surely one of the variables.
            let is_needed = !returns && code.visible(end.token).iter().any(|it| code.name(it) == result);
            let kind = if is_needed { EditKind::Sure } else { EditKind::Guess };
            self.add(1.9, vec![end.fill(&format!("return {result}"))]).of_kind(kind);
        }
        for inner in (function + 1..end.next).filter(|&inner| code.lead(inner) == "def") {
            let header = code.statements[inner].tokens.start;
            let count = code.arguments(header + 2).len();
            for arguments in [code.text(code.inside(header + 2)).to_owned(), vec!["0"; count].join(", ")] {
                self.add(2.2, vec![end.fill(&format!("return {}({arguments})", code.word(header + 1)))]);
            }
        }
    }

    /// For a function that takes the first of no elements.
    fn add_guard(&mut self, start: &Gap) {
        let code = self.code;
        for parameter in code.visible(start.token).into_iter().filter(|variable| variable.is_parameter) {
            for result in PLAIN_RESULTS {
                let guard = format!("if not {}:\n    return {result}", code.name(parameter));
                self.add(2.9, vec![start.fill(&guard)]);
            }
        }
    }

    /// A value of the wrong type, or a whole where a part was meant.
    fn convert(&mut self, statement: usize, value: Tokens) {
        let code = self.code;
        let (before, after) = (code.before(value.start), code.word(value.end));
        if code.is(value.start, TokenKind::Number) && value.len() == 1 {
            return;
        }
        if code.word(value.start) == "input" {
            for function in ["int(", "float("] {
                self.wrap(1.8, value.clone(), function, ")");
            }
            self.wrap(3.2, value.clone(), "", ".strip()");
        }
        if before == "return" {
            self.wrap(2.4, value.clone(), "list(", ")");
        }
        let is_looped = before == "in" && code.lead(statement) == "for";
        if is_looped && code.word(value.start) != "range" {
            self.wrap(3.2, value.clone(), "range(len(", "))");
            self.wrap(3.2, value.clone(), "range(", ")");
            self.wrap(3.2, value.clone(), "", "[:]");
        }
        if before == "+=" || (before == "=" && code.statements[statement].kind == StatementKind::Simple) {
            self.wrap(3.4, value.clone(), "[", "]");
        }
        for function in ["len(", "int(", "str(", "list(", "tuple(", "sorted(", "round("] {
            self.wrap(4.8, value.clone(), function, ")");
        }
        for operand in code.split(value, "+ - * / // %") {
            let is_compared = is_among("< > <= >= == !=", before) || is_among("< > <= >= == !=", after);
            for index in ["[0]", "[1]"] {
                self.wrap(if is_compared { 3.8 } else { 5.2 }, operand.clone(), "", index);
            }
            if code.before(operand.start) == "+" || code.word(operand.end) == "+" {
                self.wrap(3.8, operand.clone(), "[", "]");
                self.wrap(3.8, operand.clone(), "str(", ")");
            }
            let last = code.outermost(operand.clone()).last().unwrap_or(operand.start);
            if last > operand.start && code.word(last) == "[" {
                self.replace(3.8, last..operand.end, "")
                    .in_family(format!("without {}", code.text(last..operand.end)));
            }
        }
    }
}

/// Whether the token before this one ends an operand, so that a bracket here calls it or indexes it.
fn is_operand_end(edits: &Edits, token: usize) -> bool {
    token > 0 && (edits.code.is(token - 1, TokenKind::Name) || is_among(") ]", edits.code.before(token)))
}
