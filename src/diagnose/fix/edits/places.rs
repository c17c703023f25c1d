//! Where a statement can be put, and how one is taken out, so that the code around it keeps its layout.

use super::Part;
use crate::syntax::{StatementKind, Structure, is_among};

/// The words that carry on the statement before them.
pub const SEQUELS: &str = "else elif except finally catch";

/// A place between two statements.
pub struct Gap {
    offset: usize,
    /// What goes before and after a statement that is put here.
    padding: [String; 2],
    indentation: String,
    /// The index of the statement that follows, if any does.
    pub next: usize,
    /// The header of the block that it is in.
    pub parent: Option<usize>,
    pub ends_block: bool,
    /// A token that sees the same variables.
    pub token: usize,
}

impl Gap {
    /// Puts in a statement, whose own lines start with no indentation.
    pub fn fill(&self, statement: &str) -> Part {
        let text = statement.replace('\n', &format!("\n{}", self.indentation));
        (self.offset..self.offset, format!("{}{text}{}", self.padding[0], self.padding[1]))
    }

    pub fn is_in_loop(&self, code: &Structure) -> bool {
        let mut headers = self.parent.into_iter().flat_map(|it| [it].into_iter().chain(code.ancestors(it)));
        headers.any(|header| is_among("for while do switch", code.lead(header)))
    }

    pub fn starts_block(&self, code: &Structure) -> bool {
        self.parent.is_some_and(|parent| self.next == parent + if code.is_python() { 1 } else { 2 })
    }
}

pub fn gaps(code: &Structure) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for (index, statement) in code.statements.iter().enumerate() {
        let token = statement.tokens.start;
        let previous = &code.statements[index.saturating_sub(1)];
        let is_open = if code.is_python() {
            code.starts_line(token)
        } else {
            code.function_at(token).is_some()
                && statement.parent.is_some()
                && previous.kind != StatementKind::Header
        };
        if is_open && !is_among(SEQUELS, code.lead(index)) {
            gaps.push(gap_before(code, index));
        }
        let has_block = statement.end > index + 1 && code.starts_line(statement.tokens.end);
        if code.is_python() && has_block {
            gaps.push(gap_at_end(code, Some(index)));
        }
    }
    if code.is_python() && !code.statements.is_empty() {
        gaps.push(gap_at_end(code, None));
    }
    gaps
}

fn gap_before(code: &Structure, next: usize) -> Gap {
    let statement = &code.statements[next];
    let token = statement.tokens.start;
    let ends_block = code.lead(next) == "}";
    let mut indentation = code.indentation(token).to_owned();
    if ends_block {
        indentation += if indentation.contains('\t') { "\t" } else { "    " };
    }
    let start = code.span(token..token).start;
    let (offset, padding) = if code.starts_line(token) {
        (code.line_start(start), [indentation.clone(), "\n".to_owned()])
    } else {
        (start, [String::new(), " ".to_owned()])
    };
    Gap { offset, padding, indentation, next, parent: statement.parent, ends_block, token }
}

/// After the last statement of a Python block, or of the file.
fn gap_at_end(code: &Structure, parent: Option<usize>) -> Gap {
    let next = parent.map_or(code.statements.len(), |parent| code.statements[parent].end);
    let first = parent.map_or(0, |parent| code.statements[parent].tokens.end);
    let last = code.statements[next - 1].tokens.clone();
    let indentation = code.indentation(first).to_owned();
    Gap {
        offset: code.line_end(code.span(last.clone()).end),
        padding: [format!("\n{indentation}"), String::new()],
        indentation,
        next,
        parent,
        ends_block: true,
        token: last.end - 1,
    }
}

/// Takes out a statement with all that it governs. A header that would be left with nothing goes too, if it can.
pub fn removal(code: &Structure, statement: usize) -> Part {
    let own = &code.statements[statement];
    if let Some(parent) = own.parent.filter(|&it| it + 1 == statement && code.statements[it].end == own.end) {
        let has_sequel = is_among(SEQUELS, code.lead(own.end))
            && code.statements[own.end].parent == code.statements[parent].parent;
        if has_sequel || code.lead(parent) == "def" {
            return (
                code.span(code.extent(statement)),
                if code.is_python() { "pass" } else { ";" }.to_owned(),
            );
        }
        return removal(code, parent);
    }
    let span = code.span(code.extent(statement));
    let end = code.line_end(span.end);
    let ends_line = code.span(code.extent(statement).end..0).start >= end;
    if code.starts_line(own.tokens.start) && ends_line {
        (code.line_start(span.start).saturating_sub(1)..end, String::new())
    } else {
        (span, String::new())
    }
}

/// A statement with all that it governs, and without its own indentation.
pub fn lifted(code: &Structure, statement: usize) -> String {
    let tokens = code.extent(statement);
    code.text(tokens.clone()).replace(&format!("\n{}", code.indentation(tokens.start)), "\n")
}
