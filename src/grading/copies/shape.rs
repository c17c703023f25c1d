//! A program without its layout, its comments and the names that its author chose.

use crate::syntax::{Outline, TokenKind};

/// What any name becomes.
const NAME: &str = "_";

/// The words of the usual languages that decide what a program does, and that nobody can rename.
const KEYWORDS: &str = "and as assert bool boolean break case catch char continue def default do double elif else enum \
    except False false finally float fn for func function if in int is lambda long match new None not null nullptr or \
    raise return short struct switch throw True true try unsigned while with yield";

/// Students use these as names too, so they count only where they are called.
const BUILT_IN: &str = "abs all any append input len list map max min pop print printf println range reversed round \
    scanf set sort sorted split sqrt str sum";

/// Says nothing of what a program does, and is much of a short one.
const CEREMONY: &str = "class const final let private protected public static this var void";

/// Its tokens, in order.
pub fn tokens(outline: &Outline) -> Vec<String> {
    let mut tokens = Vec::new();
    for (index, token) in outline.tokens.iter().enumerate() {
        let text = outline.word(index);
        let is_among = |words: &str| words.split_whitespace().any(|word| word == text);
        match token.kind {
            // Which libraries are brought in, and in which order, is a matter of the editor.
            _ if token.is_preamble => {}
            TokenKind::Text if is_docstring(outline, index) => {}
            TokenKind::Text => tokens.push(format!("\"{}\"", text.replace(char::is_whitespace, "~"))),
            _ if is_among(CEREMONY) || [";", "{", "}"].contains(&text) || text.ends_with(['"', '\'']) => {}
            TokenKind::Name | TokenKind::Keyword => {
                let is_fixed = is_among(KEYWORDS) || (outline.word(index + 1) == "(" && is_among(BUILT_IN));
                tokens.push(if is_fixed { text } else { NAME }.to_owned());
            }
            TokenKind::Number | TokenKind::Operator | TokenKind::Punctuation => {
                tokens.push(text.replace(' ', "~"))
            }
        }
    }
    tokens
}

/// A string that starts its line with three quotes is a comment.
fn is_docstring(outline: &Outline, text: usize) -> bool {
    let line = outline.at(&(0..outline.tokens[text].span.start)).rsplit('\n').next().unwrap_or_default();
    matches!(line.trim_start(), "\"\"\"" | "'''")
}

/// Brackets and commas come with the syntax, and are no sign of anybody's work.
pub fn is_telling(token: &str) -> bool {
    !["(", ")", "[", "]", ",", ".", ":"].contains(&token)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Grammar, Reader};

    #[test]
    fn only_layout_comments_and_names_are_lost() {
        let python = |source: &str| tokens(&Reader::parsed(Grammar::Python, source));
        let original = python("import sys\ndef f(xs):\n    sum = max(xs) + 1\n    print(f'{sum} left')\n");
        let disguised = "# Mine\ndef größe( l ) :\r\n\t\"\"\"Mine.\"\"\"\r\n\tbest=max(l)+1 # so\r\n\tprint(f\"{best} left\")";
        assert_eq!(python(disguised), original);
        for (old, new) in [("max", "min"), ("+", "-"), ("1", "2"), ("left", "right")] {
            assert_ne!(python(&disguised.replace(old, new)), original, "{new}");
        }
        let c = |source| tokens(&Reader::parsed(Grammar::C, source));
        assert_eq!(c("#include <a.h>\nif (a) { b = 'x'; } /* c */"), c("if(x)\n  y='x';// z"));
    }
}
