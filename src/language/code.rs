//! Tells code from comments and strings, well enough to search it without a parser.

use std::ops::Range;

use crate::support::text::pattern;

/// `source` with comments, and the insides of strings and characters, turned to spaces. Offsets and lines stay.
pub fn code_only(source: &str, language: &str) -> String {
    let has_hash_comments = matches!(language, "python" | "pypy" | "ruby" | "shell");
    let mut code = String::with_capacity(source.len());
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let Some(span) = (if has_hash_comments { python_span(rest) } else { c_span(&code, rest, language) })
        else {
            code.push(first);
            rest = &rest[first.len_utf8()..];
            continue;
        };
        let (text, after) = rest.split_at(rest.ceil_char_boundary(span));
        let is_quote =
            |at: usize, byte: u8| matches!(byte, b'"' | b'\'') && (at == 0 || at + 1 == text.len());
        let is_comment = !matches!(first, '"' | '\'');
        let kept = |(at, byte): (usize, u8)| byte == b'\n' || (!is_comment && is_quote(at, byte));
        code.extend(text.bytes().enumerate().map(|it| if kept(it) { char::from(it.1) } else { ' ' }));
        rest = after;
    }
    code
}

/// Like [`code_only`], but what an f-string or a template computes between its braces stays, since that is code.
pub fn code_with_interpolations(source: &str, language: &str) -> String {
    let mut code = code_only(source, language);
    let strings: Vec<Range<usize>> = match language {
        "python" | "pypy" => {
            let starts = pattern!(r#"(?i)\b(?:f|rf|fr)["']"#).find_iter(&code).map(|found| found.end() - 1);
            let end = |start: usize| start + python_span(&source[start..]).unwrap_or_default();
            starts.map(|start| start..source.ceil_char_boundary(end(start))).collect()
        }
        "javascript" => pattern!(r"`[^`]*`").find_iter(source).map(|found| found.range()).collect(),
        _ => Vec::new(),
    };
    let braces =
        if language == "javascript" { pattern!(r"\$\{([^}]*)") } else { pattern!(r"\{\{|\{([^}]*)") };
    for string in strings {
        for inner in braces.captures_iter(&source[string.clone()]).filter_map(|found| found.get(1)) {
            let place = string.start + inner.start()..string.start + inner.end();
            code.replace_range(place, &code_only(inner.as_str(), language));
        }
    }
    code
}

/// The length of the comment or literal that `text` starts with.
fn python_span(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'#', ..] => Some(line_end(text)),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => Some(quoted(text, &text[..3], true)),
        [b'"' | b'\'', ..] => Some(quoted(text, &text[..1], false)),
        _ => None,
    }
}

fn c_span(before: &str, text: &str, language: &str) -> Option<usize> {
    let until =
        |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let word = &before[before
        .trim_end_matches(is_word)
        .len()
        .max(before.floor_char_boundary(before.len().saturating_sub(64)))..];
    match (text.as_bytes(), language) {
        ([b'-', b'-', ..], "haskell") => Some(line_end(text)),
        ([b'{', b'-', ..], "haskell") => Some(until(2, "-}")),
        ([b'(', b'*', ..], "ocaml" | "pascal") => Some(until(2, "*)")),
        ([b'{', ..], "pascal") => Some(until(1, "}")),
        ([b'`', ..], "go") => Some(until(1, "`")),
        ([b'`', ..], "javascript") => Some(quoted(text, "`", true)),
        ([b'/', b'/', ..], _) => Some(line_end(text)),
        ([b'/', b'*', ..], _) => Some(until(2, "*/")),
        ([b'"', b'"', b'"', ..], "java" | "kotlin") => Some(quoted(text, "\"\"\"", true)),
        ([b'"', ..], "cpp") if matches!(word, "R" | "u8R" | "LR" | "uR" | "UR") => {
            let open = text.find('(')?;
            Some(until(open, &format!("){}\"", &text[1..open])))
        }
        ([b'"' | b'#', ..], "rust")
            if matches!(word, "r" | "br") && text.trim_start_matches('#').starts_with('"') =>
        {
            let hashes = text.find('"')?;
            Some(until(hashes + 1, &format!("\"{}", &text[..hashes])))
        }
        ([b'"', ..], _) => Some(quoted(text, "\"", language == "rust")),
        // A lifetime, and a separator between digits.
        ([b'\'', next, ..], "rust") if *next != b'\\' && text.chars().nth(2) != Some('\'') => None,
        ([b'\'', ..], "c" | "cpp") if word.starts_with(|c: char| c.is_ascii_digit()) => None,
        ([b'\'', ..], _) => Some(quoted(text, "'", false)),
        _ => None,
    }
}

fn line_end(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn quoted(text: &str, quote: &str, spans_lines: bool) -> usize {
    let (bytes, mut at) = (text.as_bytes(), quote.len());
    while at < bytes.len() {
        match bytes[at] {
            b'\\' => at += 2,
            b'\n' if !spans_lines => return at,
            _ if bytes[at..].starts_with(quote.as_bytes()) => return at + quote.len(),
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn comments_and_literals_go_and_code_stays() {
        let words = |source, language| code_only(source, language).split_whitespace().collect::<String>();
        assert_eq!(
            words("a /* \" */ \"\\\" //\" '\"' 1'000 R\"x()\")x\" b // c", "cpp"),
            "a\"\"''1'000R\"\"b"
        );
        assert_eq!(words("f<'a>('\\'', r#\"\"x\"#) // é", "rust"), "f<'a>('',r)");
        assert_eq!(words("a // 2 # no\n'''x\n'y''' + \"#\"", "python"), "a//2''+\"\"");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn offsets_stay(source in r##"[aRréf{}`1"'#/*\\()\n]{0,24}"##, language in "cpp|rust|java|python|javascript") {
            let lines = |text: &str| text.split('\n').map(str::len).collect::<Vec<_>>();
            prop_assert_eq!(lines(&code_with_interpolations(&source, &language)), lines(&source));
            prop_assert_eq!(lines(&code_only(&source, &language)), lines(&source));
        }
    }
}
