//! The variables of a source, each with the tokens that can see it.

use super::TokenKind;
use super::structure::{StatementKind, Structure, Tokens, is_among};

const NO_TYPES: &str =
    "return else break continue goto throw new delete case using typedef import package * &";

#[derive(Debug)]
pub struct Variable {
    /// The token that declares it, or in Python first binds it.
    pub token: usize,
    /// The words of its type, without stars and brackets. In Python there are none.
    pub kind: Tokens,
    /// How many indices or stars lead to a plain value. In Python it is not known, and 0.
    pub rank: usize,
    pub is_parameter: bool,
    pub scope: Tokens,
}

impl Structure {
    pub fn name(&self, variable: &Variable) -> &str {
        self.word(variable.token)
    }

    /// The variable that this token names.
    pub fn variable_at(&self, token: usize) -> Option<&Variable> {
        if !self.is(token, TokenKind::Name) || matches!(self.before(token), "." | "->") {
            return None;
        }
        self.variables.iter().rfind(|it| it.scope.contains(&token) && self.name(it) == self.word(token))
    }

    /// The variables that may be used at this token, the latest first.
    pub fn visible(&self, token: usize) -> Vec<&Variable> {
        let mut found: Vec<&Variable> = Vec::new();
        for variable in
            self.variables.iter().rev().filter(|it| it.token <= token && it.scope.contains(&token))
        {
            if found.iter().all(|later| self.name(later) != self.name(variable)) {
                found.push(variable);
            }
        }
        found
    }

    /// In a language with braces, whether its declaration gives it no value.
    pub fn is_unset(&self, variable: &Variable) -> bool {
        let is_local = !variable.is_parameter && self.function_at(variable.token).is_some();
        is_local && matches!(self.word(self.after_declarator(variable)), "," | ";")
    }

    /// Whether it has no value at first, and some path seems to read it before it gets one.
    pub fn may_be_read_unset(&self, variable: &Variable) -> bool {
        // The blocks in which it has been set, each from a token on.
        let mut set: Vec<(Option<usize>, usize)> = Vec::new();
        let uses = variable.scope.clone().skip(1).filter(|_| self.is_unset(variable));
        for token in
            uses.filter(|&token| self.variable_at(token).is_some_and(|it| it.token == variable.token))
        {
            let statement = self.statement_at(token);
            let next =
                self.outermost(token + 1..self.count()).find(|&at| self.word(at) != "[").unwrap_or(token);
            let is_handed_over = is_among("& >> sizeof", self.before(token))
                || (self.before(token) == "(" && self.before(token - 1) == "&")
                || (variable.rank > 0 && (next == token + 1 || is_among("= .", self.word(next))));
            if is_handed_over {
                return false;
            } else if self.word(next) == "=" {
                let end = (next..self.count()).find(|&at| is_among(", ;", self.word(at))).unwrap_or(next);
                // What an `else` sets, its `if` has mostly set too.
                set.push((self.ancestors(statement).find(|&header| self.lead(header) != "else"), end));
                continue;
            }
            let is_around =
                |block: Option<usize>| self.ancestors(statement).any(|header| Some(header) == block);
            if !set.iter().any(|&(block, from)| from < token && is_around(block)) {
                return true;
            }
        }
        false
    }

    /// The token after its name and its sizes.
    pub fn after_declarator(&self, variable: &Variable) -> usize {
        let mut rest = self.outermost(variable.token + 1..self.count());
        rest.find(|&token| self.word(token) != "[").unwrap_or(self.count())
    }
}

pub(super) fn find(code: &Structure) -> Vec<Variable> {
    let mut found = Vec::new();
    for index in 0..code.statements.len() {
        if code.is_python() {
            add_bound(code, index, &mut found);
        } else {
            add_declared(code, index, &mut found);
        }
    }
    found
}

/// The names that a Python statement binds for the first time.
fn add_bound(code: &Structure, statement: usize, found: &mut Vec<Variable>) {
    let tokens = code.statements[statement].tokens.clone();
    let is_parameter = code.lead(statement) == "def";
    let function =
        [statement].into_iter().chain(code.ancestors(statement)).find(|&at| code.lead(at) == "def");
    let scope = function.map_or(0..code.count(), |function| code.extent(function));

    let mut targets = Vec::new();
    if is_parameter {
        let parameters = code.arguments(tokens.start + 2).into_iter();
        targets.extend(parameters.filter_map(|mut it| it.find(|&token| code.is(token, TokenKind::Name))));
    } else if let Some(sign) = code.outermost(tokens.clone()).find(|&token| code.word(token) == "=") {
        let is_whole =
            |&token: &usize| matches!(code.word(token + 1), "," | "=" | ":") && code.before(token) != ".";
        targets.extend(code.outermost(tokens.start..sign).filter(is_whole));
    }
    for token in tokens.clone() {
        match code.word(token) {
            "for" | "lambda" => {
                targets.extend((token..tokens.end).take_while(|&at| !matches!(code.word(at), "in" | ":")));
            }
            "as" => targets.push(token + 1),
            ":=" => targets.push(token.saturating_sub(1)),
            _ => {}
        }
    }
    for token in targets.into_iter().filter(|&token| code.is(token, TokenKind::Name)) {
        if !found.iter().any(|known| known.scope == scope && code.name(known) == code.word(token)) {
            found.push(Variable { token, kind: 0..0, rank: 0, is_parameter, scope: scope.clone() });
        }
    }
}

/// What a statement, the start of a `for` or a list of parameters declares.
fn add_declared(code: &Structure, statement: usize, found: &mut Vec<Variable>) {
    let own = &code.statements[statement];
    if own.kind == StatementKind::Simple {
        let end = own.parent.map_or(code.count(), |parent| code.extent(parent).end);
        return add_declarators(code, own.tokens.clone(), false, end, found);
    }
    let open = own.tokens.clone().find(|&token| code.word(token) == "(");
    let Some(open) = open.filter(|_| own.kind == StatementKind::Header) else { return };
    let (parts, is_parameter) = match code.lead(statement) {
        "for" => (code.split(code.inside(open), "; :").into_iter().take(1).collect(), false),
        "if" | "while" | "switch" => return,
        _ => (code.arguments(open), true),
    };
    for part in parts {
        add_declarators(code, part, is_parameter, code.extent(statement).end, found);
    }
}

fn add_declarators(
    code: &Structure,
    tokens: Tokens,
    is_parameter: bool,
    end: usize,
    found: &mut Vec<Variable>,
) {
    let Some(first) = first_declared(code, tokens.clone()) else { return };
    let words =
        (tokens.start..first).take_while(|&token| !matches!(code.word(token), "*" | "&" | "[")).count();
    let kind = tokens.start..tokens.start + words;
    for part in code.split(kind.end..tokens.end, ",") {
        let Some(token) = part.clone().find(|&token| code.is(token, TokenKind::Name)) else { continue };
        let declarator = code.outermost(part).take_while(|&at| code.word(at) != "=");
        let rank = declarator.filter(|&at| matches!(code.word(at), "*" | "[")).count();
        let is_container = (kind.clone()).any(|at| matches!(code.word(at), "<" | "string" | "String"));
        let rank = rank + usize::from(is_container);
        found.push(Variable { token, kind: kind.clone(), rank, is_parameter, scope: token..end });
    }
}

/// The first name that follows a type, if these tokens are a declaration.
fn first_declared(code: &Structure, tokens: Tokens) -> Option<usize> {
    if is_among(NO_TYPES, code.word(tokens.start)) {
        return None;
    }
    let is_word = |token: usize| code.is(token, TokenKind::Name) || code.is(token, TokenKind::Keyword);
    for token in tokens.clone() {
        let follows_type =
            token > tokens.start && (is_word(token - 1) || is_among("* & > >> ]", code.before(token)));
        if code.is(token, TokenKind::Name) && follows_type && is_among("= , ; [ ) :", code.word(token + 1)) {
            return Some(token);
        }
        let is_part_of_type = is_word(token) || is_among("* & < > >> , :: [ ]", code.word(token));
        if !is_part_of_type || code.is(token, TokenKind::Operator) {
            return None;
        }
    }
    None
}
