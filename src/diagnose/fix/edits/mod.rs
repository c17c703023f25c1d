//! The edits that may mend a program, each with a cost. The cheaper an edit, the more often it is the one.
//!
//! A fault that the code shows by itself costs under 1, a common slip 2 or 3, and a shot in the dark 5 or more.

mod borrowed;
pub mod changes;
mod errors;
mod expressions;
mod formats;
mod places;
mod python;
mod statements;
#[cfg(test)]
mod tests;
mod wording;
mod words;

use std::collections::BTreeMap;

pub use self::borrowed::Fragments;
use crate::syntax::{Span, Structure, Tokens, edited};

/// More could not be tried in any budget that a person would wait for.
const MOST_EDITS: usize = 8000;

/// A span of the source, and what takes its place.
pub type Part = (Span, String);

#[derive(Clone, Debug)]
pub struct Edit {
    pub cost: f32,
    pub parts: Vec<Part>,
    pub kind: EditKind,
    /// Edits of one family undo the same slip, which a student may have made several times.
    family: Option<String>,
}

/// What it takes for an edit that does not pass all tests to be worth building on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditKind {
    /// Nothing: the code was wrong as it stood.
    Sure,
    /// That the output comes closer to the answer.
    Wording,
    /// That one more test passes.
    Guess,
}

/// What is known of a failure.
#[derive(Default)]
pub struct Clues<'a> {
    /// The start of a wrong output, and of its answer.
    pub output: &'a str,
    pub answer: &'a str,
    /// A line that a crash or a warning points to.
    pub line: Option<usize>,
}

impl Edit {
    pub fn apply(&self, source: &str) -> String {
        String::from_utf8_lossy(&edited(source.as_bytes(), self.parts.clone())).into_owned()
    }

    fn of_kind(&mut self, kind: EditKind) -> &mut Self {
        self.kind = kind;
        self
    }

    fn in_family(&mut self, family: impl Into<String>) -> &mut Self {
        self.family = Some(family.into());
        self
    }
}

/// For a program that compiles and fails. The cheapest comes first.
pub fn for_failure(code: &Structure, clues: &Clues, fragments: &Fragments) -> Vec<Edit> {
    let mut edits = Edits { code, list: Vec::new() };
    edits.swap_words();
    edits.swap_variables();
    edits.change_expressions();
    edits.change_statements();
    edits.change_wording(clues);
    if code.is_python() {
        edits.mend_python();
    } else {
        edits.mend_formats();
    }
    edits.borrow(fragments);
    edits.join_families();
    if !code.is_python() {
        edits.put_off_signatures();
    }
    if let Some(line) = clues.line {
        edits.favour(line);
    }
    edits.sorted()
}

/// For a program of which the compiler said `message`.
pub fn for_compile_error(code: &Structure, message: &str) -> Vec<Edit> {
    let mut edits = Edits { code, list: Vec::new() };
    edits.mend_syntax(message);
    edits.join_families();
    edits.sorted()
}

pub use self::errors::line_of_error;

struct Edits<'a> {
    code: &'a Structure,
    list: Vec<Edit>,
}

impl Edits<'_> {
    fn add(&mut self, cost: f32, parts: Vec<Part>) -> &mut Edit {
        let index = self.list.len();
        self.list.push(Edit { cost, parts, kind: EditKind::Guess, family: None });
        &mut self.list[index]
    }

    fn splice(&mut self, cost: f32, span: Span, text: impl Into<String>) -> &mut Edit {
        self.add(cost, vec![(span, text.into())])
    }

    fn replace(&mut self, cost: f32, tokens: Tokens, text: impl Into<String>) -> &mut Edit {
        self.splice(cost, self.code.span(tokens), text)
    }

    /// Puts text before and after some tokens.
    fn wrap(&mut self, cost: f32, tokens: Tokens, before: &str, after: &str) -> &mut Edit {
        let text = format!("{before}{}{after}", self.code.text(tokens.clone()));
        self.replace(cost, tokens, text).in_family(format!("{before} around {after}"))
    }

    fn exchange(&mut self, cost: f32, one: Tokens, other: Tokens) -> &mut Edit {
        let code = self.code;
        let texts = [code.text(one.clone()), code.text(other.clone())].map(str::to_owned);
        let [first, second] = texts;
        self.add(cost, vec![(code.span(one), second), (code.span(other), first)])
    }

    /// Adds edits that undo one slip everywhere, all along a line, and on two lines in a row.
    fn join_families(&mut self) {
        let mut families: BTreeMap<&str, Vec<&Edit>> = BTreeMap::new();
        for edit in &self.list {
            if let Some(family) = &edit.family {
                families.entry(family).or_default().push(edit);
            }
        }
        let mut joined = Vec::new();
        for mut members in families.into_values().filter(|members| members.len() > 1) {
            members.sort_by_key(|edit| edit.parts[0].0.start);
            let line = |edit: &Edit| self.code.line_start(edit.parts[0].0.start);
            let lines: Vec<&[&Edit]> = members.chunk_by(|one, other| line(one) == line(other)).collect();
            if lines.len() <= super::MOST_LINES {
                joined.push(together(&members, 0.2));
            }
            joined.extend(lines.iter().filter(|line| line.len() > 1).map(|line| together(line, 0.4)));
            for size in [2, 3].into_iter().filter(|&size| size < lines.len()) {
                joined.extend(
                    lines.windows(size).map(|lines| together(&lines.concat(), 1.0 + size as f32 / 2.0)),
                );
            }
        }
        self.list.extend(joined);
    }

    /// An edit outside the functions' bodies needs a build of its own, which takes as long as many other tries.
    fn put_off_signatures(&mut self) {
        let bodies: Vec<&Span> =
            self.code.outline.definitions.iter().filter_map(|it| it.body.as_ref()).collect();
        for edit in &mut self.list {
            if !edit.parts.iter().all(|(span, _)| bodies.iter().any(|body| body.contains(&span.start))) {
                edit.cost += 0.8;
            }
        }
    }

    fn favour(&mut self, line: usize) {
        let start: usize =
            self.code.source().split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let span = start..=self.code.line_end(start);
        for edit in self.list.iter_mut().filter(|edit| span.contains(&edit.parts[0].0.start)) {
            edit.cost *= 0.75;
        }
    }

    fn sorted(mut self) -> Vec<Edit> {
        self.list.sort_by(|one, other| one.cost.total_cmp(&other.cost));
        self.list.truncate(MOST_EDITS);
        self.list
    }
}

/// One edit of several, which costs `extra` more than they do on average. A sure fault is best mended everywhere.
fn together(members: &[&Edit], extra: f32) -> Edit {
    let kind = members[0].kind;
    let mean = members.iter().map(|edit| edit.cost).sum::<f32>() / members.len() as f32;
    let cost = if kind == EditKind::Sure { mean + extra - 0.3 } else { mean + extra };
    Edit { cost, parts: members.iter().flat_map(|edit| edit.parts.clone()).collect(), kind, family: None }
}
