//! What is known of one source: its tokens, its imports, its definitions and its `main`.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

/// A range of bytes in a source.
pub type Span = std::ops::Range<usize>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The source. A byte that is not UTF-8 stands as `_`, so every span fits the original too.
    #[serde(skip)]
    pub text: String,
    /// In order, and without the comments.
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    pub imports: Vec<Import>,
    /// In order. What lies inside a function is not among them.
    pub definitions: Vec<Definition>,
    /// Each place where `main` is named as it is defined. A script has `if __name__` for that.
    pub mains: Vec<Span>,
    /// The name of the package that it says it is in.
    pub package: Option<Span>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    pub span: Span,
    pub kind: TokenKind,
    /// Whether it is part of an import or the like, which says nothing of what the program does.
    pub is_preamble: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TokenKind {
    Name,
    Keyword,
    Number,
    /// What stands between the quotes of a literal. Code that a string interpolates has tokens of its own.
    Text,
    /// A sign or a word that computes something, as the `<` of a comparison does and that of a template does not.
    Operator,
    Punctuation,
}

/// One module or file that a source asks for.
#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    /// Where its name or its path stands.
    pub span: Span,
    /// Whether it is a path in quotes, which is looked for beside the source.
    pub is_quoted: bool,
    /// The names that are taken from it. Any of them may be a module too.
    pub members: Vec<Span>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Definition {
    pub kind: DefinitionKind,
    pub name: Span,
    pub span: Span,
    /// With its braces. A method that is only declared has none.
    pub body: Option<Span>,
    pub parameters: Vec<Span>,
    /// The index of the definition around it.
    pub parent: Option<usize>,
    pub is_public: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DefinitionKind {
    Function,
    Type,
    /// A namespace, a module inside a file, or Rust's `impl`.
    Scope,
    Variable,
}

impl Outline {
    /// The spans come from a child that has read a stranger's text, so one that does not fit is empty.
    pub fn at(&self, span: &Span) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// The text of the token with this index, which is empty past the end.
    pub fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| self.at(&token.span))
    }

    pub fn package(&self) -> &str {
        self.package.as_ref().map_or("", |name| self.at(name))
    }

    /// The text of each token of this kind.
    pub fn all(&self, kind: TokenKind) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter(move |token| token.kind == kind).map(|token| self.at(&token.span))
    }

    /// The names and the keywords in its code.
    pub fn words(&self) -> HashSet<&str> {
        self.all(TokenKind::Name).chain(self.all(TokenKind::Keyword)).collect()
    }

    /// The definitions directly inside the one with this index, or with none those at the top, each with its index.
    pub fn members(&self, parent: Option<usize>) -> impl Iterator<Item = (usize, &Definition)> {
        self.definitions.iter().enumerate().filter(move |(_, definition)| definition.parent == parent)
    }

    /// The definition of this kind and name at the top of the file.
    pub fn at_top(&self, kind: DefinitionKind, name: &str) -> Option<&Definition> {
        let mut top = self.members(None).map(|(_, definition)| definition);
        top.find(|definition| definition.kind == kind && self.at(&definition.name) == name)
    }

    /// The names by which another file can use this one.
    pub fn exports(&self) -> HashSet<&str> {
        let mut names = HashSet::new();
        for definition in &self.definitions {
            let parent = definition.parent.and_then(|parent| self.definitions.get(parent));
            let is_at_top = parent.is_none_or(|parent| parent.kind == DefinitionKind::Scope);
            if is_at_top && definition.kind != DefinitionKind::Scope {
                names.insert(self.at(&definition.name));
            }
        }
        names.remove("main");
        names
    }

    /// The names of a definition and of those around it, from the outermost in.
    pub fn path_of(&self, index: usize) -> Vec<&str> {
        let mut names = Vec::new();
        let mut next = Some(index);
        while let Some(index) = next
            && let Some(definition) = self.definitions.get(index)
        {
            names.push(self.at(&definition.name));
            next = definition.parent.filter(|&parent| parent < index);
        }
        names.retain(|name| !name.is_empty());
        names.reverse();
        names
    }

    /// Whether a script reads or prints as soon as it is loaded.
    pub fn acts_when_loaded(&self) -> bool {
        let mut first_word = None;
        let mut end = 0;
        for (index, token) in self.tokens.iter().enumerate() {
            if index == 0 || self.at(&(end..token.span.start)).contains('\n') {
                let is_indented =
                    !matches!(self.at(&(0..token.span.start)).chars().last(), None | Some('\n'));
                first_word = if is_indented { None } else { Some(self.word(index)) };
            }
            end = token.span.end;
            match (first_word, self.word(index)) {
                (None | Some("def" | "function"), _) => {}
                (Some("print" | "console" | "puts" | "echo"), _) | (Some("for"), "stdin") => return true,
                (_, "input") if self.word(index + 1) == "(" => return true,
                _ => {}
            }
        }
        false
    }

    /// The source with spaces for its comments and for what its strings say. Offsets and lines stay.
    pub fn code(&self) -> String {
        let texts = self.tokens.iter().filter(|token| token.kind == TokenKind::Text);
        blank(&self.text, self.comments.iter().chain(texts.map(|token| &token.span)))
    }

    /// The source with spaces for its comments.
    pub fn without_comments(&self) -> String {
        blank(&self.text, &self.comments)
    }
}

/// The text with spaces in these places, but for its line ends.
pub(super) fn blank<'a>(text: &str, spans: impl IntoIterator<Item = &'a Span>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for span in spans {
        for byte in bytes.get_mut(span.clone()).unwrap_or_default() {
            if *byte != b'\n' {
                *byte = b' ';
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The source with each span replaced. Of two edits that overlap, the earlier is made.
pub fn edited(source: &[u8], mut edits: Vec<(Span, String)>) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let mut result = Vec::with_capacity(source.len());
    let mut done = 0;
    for (span, text) in edits {
        if let Some(before) = source.get(done..span.start) {
            result.extend_from_slice(before);
            result.extend_from_slice(text.as_bytes());
            done = span.end;
        }
    }
    result.extend_from_slice(source.get(done..).unwrap_or_default());
    result
}
