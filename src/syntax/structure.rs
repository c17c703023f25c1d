//! The statements and the expressions of a source in Python or in a language with braces, read off its tokens.
//!
//! It serves guesses that are checked by running them, so it is approximate, and takes a source that does not parse.

use std::ops::Range;

use super::variables::{self, Variable};
use super::{DefinitionKind, Grammar, Outline, Span, TokenKind};

/// A range of indices into an outline's tokens.
pub type Tokens = Range<usize>;

const PYTHON_HEADERS: &str = "if elif else for while def class try except finally with";
/// What stands between two expressions.
const DIVIDERS: &str = ", ; : ? = += -= *= /= //= %= < > <= >= == != && || << >> and or not in is if elif else while \
    for return lambda";

pub struct Structure {
    pub outline: Outline,
    pub grammar: Grammar,
    pub statements: Vec<Statement>,
    pub variables: Vec<Variable>,
    /// For an opening bracket the index of the one that closes it, and for any other token its own.
    partners: Vec<usize>,
}

pub struct Statement {
    pub tokens: Tokens,
    pub kind: StatementKind,
    /// The index of the first statement after all that this one governs.
    pub end: usize,
    /// The innermost header around it.
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Simple,
    /// What governs a block, such as `if (a)`, `else` or `def f():`.
    Header,
    /// A brace, a label or a line for the preprocessor.
    Mark,
}

/// Whether a list with blanks between its words has this one.
pub fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

impl Structure {
    pub fn new(outline: Outline, grammar: Grammar) -> Self {
        let partners = Vec::from_iter(0..outline.tokens.len());
        let mut code = Self { outline, grammar, statements: Vec::new(), variables: Vec::new(), partners };
        code.match_brackets();
        let mut start = 0;
        while start < code.count() {
            let (end, kind) =
                if code.is_python() { code.indented_from(start) } else { code.braced_from(start) };
            let end = end.clamp(start + 1, code.count());
            code.statements.push(Statement { tokens: start..end, kind, end: 0, parent: None });
            start = end;
        }
        code.nest();
        code.variables = variables::find(&code);
        code
    }

    pub fn empty() -> Self {
        Self::new(Outline::default(), Grammar::C)
    }

    pub fn is_python(&self) -> bool {
        self.grammar == Grammar::Python
    }

    pub fn source(&self) -> &str {
        &self.outline.text
    }

    /// How many tokens there are.
    pub fn count(&self) -> usize {
        self.outline.tokens.len()
    }

    /// A token's text. That of a string's content is empty, so that it never passes for code.
    pub fn word(&self, token: usize) -> &str {
        if self.is(token, TokenKind::Text) { "" } else { self.outline.word(token) }
    }

    pub fn before(&self, token: usize) -> &str {
        token.checked_sub(1).map_or("", |before| self.word(before))
    }

    pub fn is(&self, token: usize, kind: TokenKind) -> bool {
        self.outline.tokens.get(token).is_some_and(|token| token.kind == kind)
    }

    /// With no tokens, it is the place before the first.
    pub fn span(&self, tokens: Tokens) -> Span {
        let all = &self.outline.tokens;
        let start = all.get(tokens.start).map_or(self.source().len(), |first| first.span.start);
        let last = tokens.last().and_then(|last| all.get(last));
        start..last.map_or(start, |last| last.span.end.max(start))
    }

    pub fn text(&self, tokens: Tokens) -> &str {
        self.outline.at(&self.span(tokens))
    }

    /// The token after this one, or after the bracket that closes it.
    pub fn after(&self, token: usize) -> usize {
        self.partners.get(token).map_or(token, |&partner| partner) + 1
    }

    /// Those of the tokens that no bracket among them holds.
    pub fn outermost(&self, tokens: Tokens) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tokens.start), |&token| Some(self.after(token)))
            .take_while(move |&token| token < tokens.end)
    }

    /// The parts between the outermost of these `signs`.
    pub fn split(&self, tokens: Tokens, signs: &str) -> Vec<Tokens> {
        let mut parts = Vec::new();
        let mut start = tokens.start;
        for token in self.outermost(tokens.clone()).filter(|&token| is_among(signs, self.word(token))) {
            parts.push(start..token);
            start = token + 1;
        }
        parts.push(start..tokens.end);
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// What stands in the brackets that open here.
    pub fn inside(&self, open: usize) -> Tokens {
        open + 1..(self.after(open) - 1).max(open + 1)
    }

    pub fn arguments(&self, open: usize) -> Vec<Tokens> {
        self.split(self.inside(open), ",")
    }

    /// What stands between dividers, at any depth: each side of a comparison, each argument, each index.
    pub fn expressions(&self, statement: usize) -> Vec<Tokens> {
        let tokens = self.statements[statement].tokens.clone();
        let mut found = self.split(tokens.clone(), DIVIDERS);
        for open in tokens.filter(|&token| matches!(self.word(token), "(" | "[")) {
            found.extend(self.split(self.inside(open), DIVIDERS));
        }
        found
    }

    /// What an `if`, a `while` or the middle of a `for` tests.
    pub fn condition(&self, statement: usize) -> Option<Tokens> {
        let Tokens { start, end } = self.statements[statement].tokens;
        let condition = match self.word(start) {
            "if" | "elif" | "while" if self.is_python() => start + 1..end - 1,
            "if" | "while" => self.inside(start + 1),
            "for" if !self.is_python() => {
                let mut parts = self.split(self.inside(start + 1), ";").into_iter();
                parts.find(|part| self.before(part.start) == ";" && self.word(part.end) == ";")?
            }
            _ => return None,
        };
        Some(condition).filter(|condition| !condition.is_empty())
    }

    /// The first word of a statement. It is empty past the last.
    pub fn lead(&self, statement: usize) -> &str {
        self.statements.get(statement).map_or("", |statement| self.word(statement.tokens.start))
    }

    /// A statement with all that it governs.
    pub fn extent(&self, statement: usize) -> Tokens {
        let own = &self.statements[statement];
        own.tokens.start..self.statements[own.end - 1].tokens.end
    }

    /// The headers around a statement, from the innermost out.
    pub fn ancestors(&self, statement: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.statements[statement].parent, |&outer| self.statements[outer].parent)
    }

    pub fn statement_at(&self, token: usize) -> usize {
        self.statements.partition_point(|statement| statement.tokens.end <= token)
    }

    /// The index among the outline's definitions of the function that holds a token.
    pub fn function_at(&self, token: usize) -> Option<usize> {
        let offset = self.span(token..token).start;
        let mut definitions = self.outline.definitions.iter();
        definitions.position(|own| own.kind == DefinitionKind::Function && own.span.contains(&offset))
    }

    /// Where the line starts that holds this offset.
    pub fn line_start(&self, offset: usize) -> usize {
        self.outline.at(&(0..offset)).rfind('\n').map_or(0, |end| end + 1)
    }

    /// Where that line's text ends.
    pub fn line_end(&self, offset: usize) -> usize {
        let rest = self.outline.at(&(offset..self.source().len()));
        offset + rest.find('\n').unwrap_or(rest.len())
    }

    /// The blanks that the line of a token starts with.
    pub fn indentation(&self, token: usize) -> &str {
        let before = self.line_before(token);
        &before[..before.len() - before.trim_start().len()]
    }

    pub fn starts_line(&self, token: usize) -> bool {
        self.line_before(token).trim_start().is_empty()
    }

    fn line_before(&self, token: usize) -> &str {
        let start = self.span(token..token).start;
        self.outline.at(&(self.line_start(start)..start))
    }

    fn follows_line_end(&self, token: usize) -> bool {
        let gap = self.span(token - 1..token).end..self.span(token..token).start;
        self.outline.at(&gap).contains('\n')
    }

    fn match_brackets(&mut self) {
        let mut open = Vec::new();
        for token in 0..self.count() {
            if matches!(self.word(token), "(" | "[" | "{") {
                open.push(token);
            } else if matches!(self.word(token), ")" | "]" | "}")
                && let Some(opener) = open.pop()
            {
                self.partners[opener] = token;
            }
        }
    }

    /// Where the Python statement ends that starts here, and what it is.
    fn indented_from(&self, start: usize) -> (usize, StatementKind) {
        let is_header = is_among(PYTHON_HEADERS, self.word(start));
        let kind = if is_header { StatementKind::Header } else { StatementKind::Simple };
        for token in self.outermost(start..self.count()) {
            if token > start && self.follows_line_end(token) {
                return (token, kind);
            } else if self.word(token) == if is_header { ":" } else { ";" } {
                return (token + 1, kind);
            }
        }
        (self.count(), kind)
    }

    fn braced_from(&self, start: usize) -> (usize, StatementKind) {
        use StatementKind::{Header, Mark, Simple};
        let mut rest = start + 1..self.count();
        match self.word(start) {
            "{" | "}" => return (start + 1, Mark),
            "else" | "do" => return (start + 1, Header),
            "if" | "for" | "while" | "switch" => return (self.after(start + 1), Header),
            "case" | "default" => return (rest.find(|&at| self.word(at) == ":").unwrap_or(start) + 1, Mark),
            word if word.starts_with('#') => {
                return (rest.find(|&at| self.follows_line_end(at)).unwrap_or(self.count()), Mark);
            }
            _ => {}
        }
        for token in self.outermost(start..self.count()) {
            match self.word(token) {
                ";" => return (token + 1, Simple),
                "}" => return (token, Simple),
                "{" if !matches!(self.before(token), "=" | "]" | "return") => return (token, Header),
                _ => {}
            }
        }
        (self.count(), Simple)
    }

    fn nest(&mut self) {
        let count = self.statements.len();
        for index in (0..count).rev() {
            let Statement { tokens, kind, .. } = &self.statements[index];
            let mut end = index + 1;
            if *kind == StatementKind::Header && self.is_python() {
                let column = self.line_before(tokens.start).len();
                while end < count && self.line_before(self.statements[end].tokens.start).len() > column {
                    end = self.statements[end].end;
                }
            } else if *kind == StatementKind::Header && end < count {
                end = self.statements[end].end;
            } else if self.word(tokens.start) == "{" && !self.is_python() {
                end = (self.statement_at(self.after(tokens.start) - 1) + 1).clamp(end, count);
            }
            self.statements[index].end = end;
        }
        let mut open: Vec<usize> = Vec::new();
        for index in 0..count {
            open.retain(|&header| self.statements[header].end > index);
            self.statements[index].parent = open.last().copied();
            if self.statements[index].kind == StatementKind::Header {
                open.push(index);
            }
        }
    }
}
