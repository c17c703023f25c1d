//! A program without its layout, its comments and the names that its author chose.

use crate::language::code_only;
use crate::support::text::pattern;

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
pub fn tokens(source: &str, language: &str) -> Vec<String> {
    let code = code_only(source, language);
    // Which libraries are brought in, and in which order, is a matter of the editor. A docstring is a comment.
    let preamble = pattern!(
        r#"(?m)^[ \t]*(?:(?:#[ \t]*include|import|from[ \t]+\S+[ \t]+import|using|package|use)\b.*|["']\s{4,}["'][ \t\r]*$)"#
    );
    let mut skipped = preamble.find_iter(&code).map(|line| line.range()).peekable();
    let mut tokens = Vec::new();
    for found in pattern!(r#""\s*"|'\s*'|\d[\w.]*|(?:\w|[^\x00-\x7f])+|\S"#).find_iter(&code) {
        while skipped.next_if(|line| line.end <= found.start()).is_some() {}
        if skipped.peek().is_some_and(|line| line.contains(&found.start())) {
            continue;
        }
        let is_called = code[found.end()..].trim_start().starts_with('(');
        tokens.extend(token(source.get(found.range()).unwrap_or(found.as_str()), is_called));
    }
    tokens
}

fn token(text: &str, is_called: bool) -> Option<String> {
    let is_among = |words: &str| words.split_whitespace().any(|word| word == text);
    let is_word =
        text.starts_with(|letter: char| letter.is_alphabetic() || letter == '_' || !letter.is_ascii());
    if text.starts_with(['"', '\'']) {
        // What stands between braces in a format string is code, with names in it.
        let inner = pattern!(r"\{[^{}]*\}").replace_all(text.trim_matches(['"', '\'']), "{}");
        Some(format!("\"{}\"", inner.replace(char::is_whitespace, "~")))
    } else if is_among(CEREMONY) || [";", "{", "}"].contains(&text) {
        None
    } else if is_word && !is_among(KEYWORDS) && !(is_called && is_among(BUILT_IN)) {
        Some(NAME.to_owned())
    } else {
        Some(text.to_owned())
    }
}

/// Brackets and commas come with the syntax, and are no sign of anybody's work.
pub fn is_telling(token: &str) -> bool {
    !["(", ")", "[", "]", ",", ".", ":"].contains(&token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_layout_comments_and_names_are_lost() {
        let python = |source| tokens(source, "python");
        let original = python("import sys\ndef f(xs):\n    sum = max(xs) + 1\n    print(f'{sum} left')\n");
        let disguised = "# Mine\ndef größe( l ) :\r\n\t\"\"\"Mine.\"\"\"\r\n\tbest=max(l)+1 # so\r\n\tprint(f\"{best} left\")";
        assert_eq!(python(disguised), original);
        for (old, new) in [("max", "min"), ("+", "-"), ("1", "2"), ("left", "right")] {
            assert_ne!(tokens(&disguised.replace(old, new), "python"), original, "{new}");
        }
        let c = |source| tokens(source, "c");
        assert_eq!(c("#include <a.h>\nif (a) { b = 'x'; } /* c */"), c("if(x)\n  y='x';// z"));
    }
}
