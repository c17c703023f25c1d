//! A program without its layout, its comments and the names that its author chose.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::take;

use crate::syntax::{Outline, TokenKind, is_among};

/// How many tokens make a run.
const RUN: usize = 5;
/// What a chosen name becomes.
const NAME: &str = "_";
/// The words of the usual languages that decide what a program does, and that nobody can rename.
const KEYWORDS: &str = "and as assert bool boolean break case catch char continue def default do double elif else enum \
    except False false finally float fn for func function if in int is lambda long match new None not null nullptr or \
    raise return short struct switch throw True true try unsigned while with yield";
/// Says nothing of what a program does, and is much of a short one.
const CEREMONY: &str = "class const final let private protected public static this var void ; { }";

/// The digest of a few tokens in a row.
pub type Run = u64;

pub struct Shape {
    pub tokens: Vec<Token>,
    /// Equal for programs that are the same under a consistent renaming. Unlike the tokens, it heeds which name
    /// stands where, and which block a statement is in.
    pub identity: blake3::Hash,
}

pub struct Token {
    /// It has no blanks.
    pub text: String,
    /// An index into the program's files.
    pub file: usize,
    pub line: usize,
}

impl Shape {
    pub fn of(files: &[Outline]) -> Self {
        let chosen: HashSet<&str> = files.iter().flat_map(chosen_names).collect();
        let mut tokens = Vec::new();
        let mut identities = Vec::new();
        for (file, outline) in files.iter().enumerate() {
            identities.push(*read(outline, file, &chosen, &mut tokens).as_bytes());
        }
        // Files have names too, and their order goes by those.
        identities.sort_unstable();
        Self { tokens, identity: blake3::hash(identities.as_flattened()) }
    }

    /// The one that starts at each token, as far as there is one.
    pub fn runs(&self) -> Vec<Run> {
        runs(&Vec::from_iter(self.tokens.iter().map(|token| token.text.as_str())))
    }

    /// For each token, whether it is part of a run that `is_wanted`.
    pub fn covered(&self, is_wanted: impl Fn(Run) -> bool) -> Vec<bool> {
        let mut covered = vec![false; self.tokens.len()];
        for (start, run) in self.runs().into_iter().enumerate() {
            if is_wanted(run) {
                covered[start..start + RUN].fill(true);
            }
        }
        covered
    }
}

pub fn runs(tokens: &[&str]) -> Vec<Run> {
    tokens.windows(RUN).map(|run| BuildHasherDefault::<DefaultHasher>::default().hash_one(run)).collect()
}

/// Brackets and commas come with the syntax, and are no sign of anybody's work. Nor is each word of a message.
pub fn is_telling(token: &str) -> bool {
    !["(", ")", "[", "]", ",", ".", ":"].contains(&token) && !token.starts_with("\"~")
}

/// Adds a file's tokens, and gives its identity.
fn read(outline: &Outline, file: usize, chosen: &HashSet<&str>, tokens: &mut Vec<Token>) -> blake3::Hash {
    let has_braces = outline.all(TokenKind::Punctuation).any(|sign| sign == ";");
    let mut identity = blake3::Hasher::new();
    let mut numbers = HashMap::new();
    let mut blocks = Blocks::default();
    let (mut line, mut end) = (1, 0);
    for (index, token) in outline.tokens.iter().enumerate() {
        let text = outline.word(index);
        let gap = outline.at(&(end..token.span.start));
        line += gap.matches('\n').count();
        end = token.span.end;
        let depth = blocks.depth_at(gap, if token.kind == TokenKind::Punctuation { text } else { "" });
        if let Some(depth) = depth.filter(|_| !has_braces) {
            blocks.untold = depth;
        }

        let is_quote = token.kind != TokenKind::Text && text.ends_with(['"', '\'']);
        // Which libraries are brought in, and in which order, is a matter of the editor.
        if !token.is_preamble && !is_quote && !is_docstring(outline, index) {
            let is_word = matches!(token.kind, TokenKind::Name | TokenKind::Keyword);
            let is_chosen = is_word && chosen.contains(text) && !is_among(KEYWORDS, text);
            let is_ceremony = token.kind != TokenKind::Text && is_among(CEREMONY, text);
            let count = numbers.len();
            let number = (is_chosen && !is_ceremony).then(|| *numbers.entry(text).or_insert(count));
            let fixed = if number.is_some() { "" } else { text };
            identity.update(format!("{} {number:?} {fixed:?}", take(&mut blocks.untold)).as_bytes());

            let words = match token.kind {
                TokenKind::Text => words_of(text),
                _ if is_ceremony => Vec::new(),
                _ if is_chosen => vec![NAME.to_owned()],
                _ => vec![text.replace(char::is_whitespace, "~")],
            };
            tokens.extend(words.into_iter().map(|text| Token { text, file, line }));
        }
        line += text.matches('\n').count();
    }
    identity.finalize()
}

/// Follows the indentation of a language whose blocks have no braces.
#[derive(Default)]
struct Blocks {
    /// The width of each open block's indentation.
    widths: Vec<usize>,
    open_brackets: usize,
    /// The depth of a line none of whose tokens has counted yet.
    untold: usize,
}

impl Blocks {
    /// How many blocks are around a token that starts a statement. `gap` is what stands before it.
    fn depth_at(&mut self, gap: &str, sign: &str) -> Option<usize> {
        let indentation = gap.rsplit_once('\n').filter(|_| self.open_brackets == 0);
        match sign {
            "(" | "[" | "{" => self.open_brackets += 1,
            ")" | "]" | "}" => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
        let width = indentation?.1.len();
        self.widths.retain(|&outer| outer < width);
        self.widths.push(width);
        Some(self.widths.len() - usize::from(self.widths[0] == 0))
    }
}

/// The names that a file defines or uses as variables. What it only calls, or takes from an object, is a library's.
fn chosen_names(outline: &Outline) -> Vec<&str> {
    let mut names: Vec<&str> = outline.definitions.iter().map(|own| outline.at(&own.name)).collect();
    for (index, token) in outline.tokens.iter().enumerate() {
        let before = index.checked_sub(1).map_or("", |before| outline.word(before));
        let after = outline.word(index + 1);
        let is_librarys = after == "(" || (matches!(before, "." | "::") && after != "=");
        let is_defined = matches!(before, "def" | "fn" | "func" | "function");
        if token.kind == TokenKind::Name && (is_defined || !is_librarys) {
            names.push(outline.word(index));
        }
    }
    names
}

/// A string is taken word by word, so that a copy with one word changed keeps the rest.
fn words_of(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (place, word) in text.split(char::is_whitespace).enumerate() {
        words.push(format!("\"{}{word}", if place == 0 { "" } else { "~" }));
    }
    words
}

/// A string that starts its line with three quotes is a comment.
fn is_docstring(outline: &Outline, index: usize) -> bool {
    let token = &outline.tokens[index];
    let before = outline.at(&(0..token.span.start));
    let before = before.strip_suffix("\"\"\"").or(before.strip_suffix("'''"));
    let starts_line =
        |before: &str| matches!(before.trim_end_matches([' ', '\t']).chars().last(), None | Some('\n'));
    token.kind == TokenKind::Text && before.is_some_and(starts_line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Grammar, Reader};

    #[test]
    fn only_layout_comments_and_a_consistent_renaming_keep_the_identity() {
        let python = |source: &str| Shape::of(&[Reader::parsed(Grammar::Python, source)]).identity;
        let original = python("import sys\ndef f(xs):\n    sum = max(xs) + 1\n    print(f'{sum} left')\n");
        let disguised = "# Mine\ndef größe( l ) :\r\n\t\"\"\"Mine.\"\"\"\r\n\tbest=max(l)+1 # so\r\n\tprint(f\"{best} left\")";
        assert_eq!(python(disguised), original);
        for (old, new) in [
            ("max", "min"),
            ("+", "-"),
            ("1", "2"),
            ("left", "right"),
            ("{best}", "{l}"),
            ("\tprint", "print"),
        ] {
            assert_ne!(python(&disguised.replace(old, new)), original, "{new}");
        }

        let c = |source| Shape::of(&[Reader::parsed(Grammar::C, source)]);
        let original = c("#include <a.h>\nif (a > c) b = a; /* c */");
        assert_eq!(c("if(x>z)\n  y=x;// z").identity, original.identity);
        let other_logic = c("if (b > c) b = a;");
        assert!(other_logic.identity != original.identity && other_logic.runs() == original.runs());
    }
}
