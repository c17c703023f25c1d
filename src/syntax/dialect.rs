//! How the code of one language is read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Import, Outline, Span};
use crate::support::text::Pattern;

/// A parser that is built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grammar {
    C,
    Cpp,
    Python,
    Java,
    Rust,
    Go,
    Javascript,
}

/// How comments and strings are written. Each is what opens it and what closes it. A string may have a third mark,
/// which ends in a bracket and starts code inside it.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub comments: Vec<Vec<String>>,
    pub strings: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default)]
pub struct Dialect {
    pub grammar: Option<Grammar>,
    /// For a language with no grammar.
    pub marks: Marks,
    /// These two say what a grammar would, and come before it.
    pub main: Option<Pattern>,
    pub imports: Option<Pattern>,
    pub input: Option<Pattern>,
    pub tests: Option<Pattern>,
}

impl Marks {
    pub fn of(comments: &[[&str; 2]], quotes: &[&str]) -> Self {
        Self {
            comments: comments.iter().map(|marks| marks.map(String::from).into()).collect(),
            strings: quotes.iter().map(|&quote| vec![quote.to_owned(); 2]).collect(),
        }
    }
}

impl Dialect {
    /// Whether its code can be told from its comments.
    pub fn knows_comments(&self) -> bool {
        self.grammar.is_some() || !self.marks.comments.is_empty()
    }

    pub fn knows_main(&self) -> bool {
        self.main.is_some() || self.grammar.is_some_and(|grammar| grammar != Grammar::Javascript)
    }

    pub fn reads_input(&self, outline: &Outline) -> bool {
        self.input.as_ref().is_some_and(|input| input.regex().is_match(&outline.code()))
    }

    /// Whether the source uses a framework for unit tests.
    pub fn is_test(&self, outline: &Outline) -> bool {
        self.tests.as_ref().is_some_and(|tests| tests.regex().is_match(&outline.without_comments()))
    }

    /// Adds what the language's own patterns find.
    pub(super) fn complete(&self, outline: &mut Outline) {
        if let Some(main) = &self.main {
            outline.mains = mains(main, &outline.code());
        }
        if let Some(pattern) = &self.imports {
            outline.imports = imports(pattern, &outline.without_comments());
        }
    }
}

fn mains(pattern: &Pattern, code: &str) -> Vec<Span> {
    let mut mains = Vec::new();
    for found in pattern.regex().find_iter(code) {
        match found.as_str().to_ascii_lowercase().rfind("main") {
            Some(at) => mains.push(found.start() + at..found.start() + at + "main".len()),
            None => mains.push(found.range()),
        }
    }
    mains
}

/// The first group is a module or a file. The second is a list of names, which lie in the first if there is one.
fn imports(pattern: &Pattern, source: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for found in pattern.regex().captures_iter(source) {
        let members = found.get(2).map(|list| first_words(list.as_str(), list.start())).unwrap_or_default();
        match found.get(1) {
            Some(name) => {
                let is_quoted = source[name.end()..].starts_with(['"', '\'']);
                imports.push(Import { span: name.range(), is_quoted, members });
            }
            None => {
                for span in members {
                    imports.push(Import { span, is_quoted: false, members: Vec::new() });
                }
            }
        }
    }
    imports
}

/// Of each item in a list with commas, which starts at `offset`.
fn first_words(list: &str, mut offset: usize) -> Vec<Span> {
    let mut words = Vec::new();
    for item in list.split(',') {
        if let Some(word) = item.split_whitespace().next() {
            let start = offset + item.len() - item.trim_start().len();
            words.push(start..start + word.len());
        }
        offset += item.len() + 1;
    }
    words
}
