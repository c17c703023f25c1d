//! Edits for a program that does not compile, around the place that the compiler names.

use super::Edits;
use crate::support::text::pattern;
use crate::syntax::{Grammar, TokenKind, is_among};

/// A missing sign is noticed only at the next token, which may be so many lines of code later.
const LINES_BACK: usize = 2;

/// The words that are most often misspelt, beside the program's own.
const COMMON_WORDS: &str = "printf scanf main return include while else float double int char cout cin endl string \
    namespace vector System String Scanner println print length static public elif def import stdio stdlib math \
    iostream";

/// What a name needs at the top of a file in C++ or Java.
const PREAMBLES: [(Grammar, &str); 6] = [
    (Grammar::Cpp, "#include <bits/stdc++.h>"),
    (Grammar::C, "#include <stdio.h>"),
    (Grammar::C, "#include <stdbool.h>"),
    (Grammar::C, "#include <limits.h>"),
    (Grammar::Java, "import java.util.*;"),
    (Grammar::Java, "import java.io.*;"),
];

/// The line of the first error.
pub fn line_of_error(message: &str) -> Option<usize> {
    let found = pattern!(r#":(\d+):(?:\d+:)? (?:fatal )?error|, line (\d+)"#).captures(message)?;
    found.get(1).or(found.get(2))?.as_str().parse().ok()
}

impl Edits<'_> {
    pub(super) fn mend_syntax(&mut self, message: &str) {
        let code = self.code;
        let source = code.source();
        let line = line_of_error(message).unwrap_or(0);
        let end: usize = source.split_inclusive('\n').take(line).map(str::len).sum();

        // Comments are blanked, so that a sign goes before them.
        let plain = code.outline.without_comments();
        let mut offset = 0;
        let mut lines = Vec::new();
        for text in plain.split_inclusive('\n') {
            if !text.trim().is_empty() {
                lines.push(offset + text.len() - text.trim_start().len()..offset + text.trim_end().len());
            }
            offset += text.len();
        }
        let named = lines.partition_point(|line| line.start < end);
        for (back, line) in lines[..named].iter().rev().take(LINES_BACK + 1).enumerate() {
            self.mend_line(line.clone(), 1.0 + back as f32 / 4.0);
        }
        if !code.is_python() {
            self.balance_braces(&lines);
        }
        self.mend_names(message, lines[..named].last().cloned().unwrap_or(0..source.len()));
    }

    fn mend_line(&mut self, line: std::ops::Range<usize>, cost: f32) {
        let code = self.code;
        let text = code.outline.at(&line);
        let end = line.end..line.end;
        let stop = if code.is_python() { ":" } else { ";" };
        if !text.ends_with([';', ':', '{', '}', '>']) || (text.ends_with('}') && !code.is_python()) {
            self.splice(cost - 0.5, end.clone(), stop);
        }
        let last = line.end - usize::from(text.ends_with([';', ':', '{']));
        for (open, close) in [('(', ")"), ('[', "]")] {
            let excess = text.matches(open).count() as isize - text.matches(close).count() as isize;
            if excess > 0 {
                self.splice(cost - 0.6, last..last, close.repeat(excess as usize));
            }
            for (at, _) in text.rmatch_indices(close).filter(|_| excess != 0) {
                let at = line.start + at;
                self.splice(cost, at..at + 1, if excess < 0 { String::new() } else { close.repeat(2) });
            }
        }
        for quote in ["\"", "'"].into_iter().filter(|quote| text.matches(quote).count() % 2 == 1) {
            for (at, _) in text.match_indices([')', ',', ';']) {
                self.splice(cost - 0.4, line.start + at..line.start + at, quote);
            }
        }
        for (at, sign) in text.match_indices([';', ',', ':']) {
            for other in ["", ";", ",", ":"].into_iter().filter(|&other| other != sign) {
                self.splice(cost + 1.0, line.start + at..line.start + at + 1, other)
                    .in_family(format!("{sign}{other}"));
            }
        }
        let mut slips = vec![(pattern!(r"([^=!<>])=([^=<>])"), "$1==$2"), (pattern!(r"=([<>])"), "$1=")];
        if code.is_python() {
            slips.push((pattern!(r"^print +(.*)$"), "print($1)"));
            slips.push((pattern!(r"^else +(?:if +)?(\w)"), "elif $1"));
            slips.push((pattern!(r"\+\+$"), " += 1"));
            slips.push((pattern!(r"&&"), "and"));
            slips.push((pattern!(r"\|\|"), "or"));
            self.reindent(line.start, cost);
        } else {
            slips.push((pattern!(r#"" +([\w&])"#), "\", $1"));
            slips.push((pattern!(r"^(\w+ *=[^=])"), "int $1"));
            slips.push((pattern!(r"^for *\( *(\w+ *=)"), "for (int $1"));
            slips.push((pattern!(r"^int +(\w+ *=)"), "$1"));
        }
        for (slip, mended) in slips.into_iter().filter(|(slip, _)| slip.is_match(text)) {
            self.splice(cost + 0.3, line.clone(), slip.replace_all(text, mended));
        }
    }

    /// Gives a line the indentation of another, or one level more.
    fn reindent(&mut self, start: usize, cost: f32) {
        let code = self.code;
        let own = code.line_start(start)..start;
        let mut widths: Vec<String> = Vec::new();
        for line in code.outline.at(&(0..own.start)).lines().rev().filter(|line| !line.trim().is_empty()) {
            let blanks = &line[..line.len() - line.trim_start().len()];
            if widths.is_empty() {
                widths.push(format!("{blanks}{}", if blanks.contains('\t') { "\t" } else { "    " }));
            }
            if widths.iter().all(|known| known.len() > blanks.len()) {
                widths.push(blanks.to_owned());
            }
        }
        for blanks in widths {
            self.splice(cost + 0.2, own.clone(), blanks);
        }
    }

    /// The compiler notices a missing brace far from its place, so the indentation says where it is likeliest.
    fn balance_braces(&mut self, lines: &[std::ops::Range<usize>]) {
        let code = self.code;
        let count = |brace: &str| (0..code.count()).filter(|&token| code.word(token) == brace).count();
        let (opened, closed) = (count("{"), count("}"));
        let depth = |line: &std::ops::Range<usize>| line.start - code.line_start(line.start);
        for (place, line) in lines.iter().enumerate().filter(|_| opened != closed) {
            let text = code.outline.at(line);
            let next = lines.get(place + 1);
            if opened > closed && text.ends_with([';', '}']) {
                let closes = next.is_some_and(|next| code.outline.at(next).starts_with('}'));
                let drop = depth(line).saturating_sub(next.map_or(0, depth));
                let is_likely = next.is_none() || (drop > 0 && !closes) || drop > 4;
                self.splice(if is_likely { 0.8 } else { 2.5 }, line.end..line.end, " }");
            } else if closed > opened && text.ends_with('}') {
                self.splice(1.2, line.end - 1..line.end, "");
            } else if closed > opened && (text.ends_with(')') || text.ends_with("else")) {
                self.splice(1.0, line.end..line.end, " {");
            }
        }
    }

    /// A name that the compiler quotes may be misspelt, or may need a header.
    fn mend_names(&mut self, message: &str, line: std::ops::Range<usize>) {
        let code = self.code;
        let said =
            message.lines().filter(|line| !line.starts_with("   ")).take(6).collect::<Vec<_>>().join("\n");
        let mut known: Vec<&str> =
            code.outline.all(TokenKind::Name).chain(COMMON_WORDS.split_whitespace()).collect();
        known.sort_unstable();
        known.dedup();
        let is_undefined =
            pattern!("undeclared|not declared|cannot find|undefined|unknown type|does not|No such file");
        if !is_undefined.is_match(message) {
            return;
        }
        let plain = code.outline.code();
        for word in pattern!(r"[A-Za-z_]\w*").find_iter(&plain) {
            let name = word.as_str();
            let is_quoted =
                said.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|it| it == name);
            if !is_quoted || is_among(COMMON_WORDS, name) {
                continue;
            }
            let cost = if line.contains(&word.start()) { 0.4 } else { 0.8 };
            for other in known.iter().filter(|&&other| other != name) {
                let distance = strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
                if distance <= 2 {
                    self.splice(cost + distance as f32 / 3.0, word.range(), *other)
                        .in_family(format!("{name} as {other}"));
                }
            }
        }
        for (_, preamble) in PREAMBLES.iter().filter(|(grammar, _)| *grammar == code.grammar) {
            self.splice(1.2, 0..0, format!("{preamble}\n"));
        }
        if let Some(last) = code.outline.imports.last().filter(|_| code.grammar == Grammar::Cpp) {
            let end = code.line_end(last.span.end);
            self.splice(0.9, end..end, "\nusing namespace std;");
        }
    }
}
