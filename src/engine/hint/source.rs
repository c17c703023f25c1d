//! Hints from a failed program's source, and from what its compiler said of it.

use std::path::Path;

use bstr::ByteSlice;

use crate::build::Program;
use crate::results::{Hint, HintKind, Verdict};
use crate::support::text::{escape_line, pattern};
use crate::syntax::{Outline, Reader, TokenKind};

/// How runtimes say that a file is not there.
const NOT_FOUND: [&str; 5] =
    ["No such file", "no such file", "NoSuchFileException", "FileNotFound", "does not exist"];

/// What a failed run did, on a problem whose input and output are the standard streams.
pub struct Symptoms<'a> {
    pub stderr: &'a [u8],
    pub printed_nothing: bool,
}

/// For a program that was written for files such as USACO's `NAME.in` and `NAME.out`.
pub fn file_io(program: &Program, symptoms: &Symptoms, reader: &Reader) -> Option<Hint> {
    let language = program.language.as_ref()?;
    let missed_a_file = NOT_FOUND.iter().any(|sign| symptoms.stderr.contains_str(sign));
    let is_shown = missed_a_file || (symptoms.printed_nothing && symptoms.stderr.is_empty());
    program.own_files.iter().find_map(|file| {
        let outline = file.outline(language, reader).ok()?;
        let (line, name) = opened_file(&outline, is_shown, &|name| program.brings(name))?;
        let text = format!(
            "the program opens \"{}\" ({}), but this problem uses standard input and output",
            escape_line(name),
            file.place(line)
        );
        let advice = "`input_file` and `output_file` in problem.toml would name files";
        Some(Hint::new(HintKind::FileIo, text).at(line).with_advice(advice))
    })
}

/// The line and the name of a file that is surely opened, or of one that may be if the run `is_shown` to have.
fn opened_file<'a>(
    outline: &'a Outline,
    is_shown: bool,
    is_present: &dyn Fn(&Path) -> bool,
) -> Option<(usize, &'a str)> {
    // What stands between `#if` and `#endif` is mostly meant for the author's own machine.
    let mut conditionals = 0_usize;
    for token in &outline.tokens {
        let text = outline.at(&token.span);
        if token.kind != TokenKind::Text {
            match text.strip_prefix('#').map(str::trim) {
                Some("if" | "ifdef" | "ifndef") => conditionals += 1,
                Some("endif") => conditionals = conditionals.saturating_sub(1),
                _ => {}
            }
        } else if conditionals == 0 && is_contest_file(text) && !is_present(text.as_ref()) {
            // With only an extension, the name is put together in a function that may never be called.
            let may_do_without =
                pattern!(r"(?i)exist|is_?file|access\s*\(|\btry\b|\bif\b.*(?:open|local|judge|name)|is_open");
            if is_shown || !(text.starts_with('.') || may_do_without.is_match(&outline.code())) {
                return Some((outline.at(&(0..token.span.start)).matches('\n').count() + 1, text));
            }
        }
    }
    None
}

fn is_contest_file(name: &str) -> bool {
    let name = name.to_lowercase();
    let Some((stem, extension)) = name.split_once('.') else { return false };
    let is_plain = stem.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter));
    is_plain
        && matches!((stem, extension), (_, "in" | "inp" | "out") | ("in" | "input" | "out" | "output", "txt"))
}

/// The warnings of GCC and Clang that are seldom harmless, each by a part of its line, with what it means.
const TELLING_WARNINGS: [(&str, &str); 14] = [
    ("is used uninitialized", "a variable is read before it is initialised"),
    ("is uninitialized when used", "a variable is read before it is initialised"),
    ("[-Wformat=]", "a format does not fit its values"),
    ("[-Wformat]", "a format does not fit its values"),
    ("assignment used as truth value", "a condition assigns with `=`, where `==` compares"),
    ("assignment as a condition", "a condition assigns with `=`, where `==` compares"),
    ("their mathematical meaning", "comparisons cannot be chained as in mathematics; join them with `&&`"),
    ("[-Wempty-body]", "a `;` ends the statement before its body"),
    ("[-Wmisleading-indentation]", "a line is indented as if it were in the block above, and is not"),
    ("[-Wint-conversion]", "a number and a pointer are mixed up"),
    ("[-Wdiv-by-zero]", "a number is divided by zero"),
    ("[-Woverflow]", "a value does not fit its type"),
    ("[-Wreturn-local-addr]", "a function returns the address of its own variable"),
    ("[-Waggressive-loop-optimizations]", "a loop runs past the end of an array"),
];

/// The first warning of a C or C++ compiler that may well explain a failure.
pub fn from_warnings(program: &Program, verdict: Verdict) -> Option<Hint> {
    // These formats are wrong, and print or read what was meant.
    let harmless = pattern!(r"\(\*\)\[|long unsigned int|unsigned long|size_t");
    for found in pattern!(r"(?m)^(\S[^:\n]*):(\d+):\d+: warning: (.*)")
        .captures_iter(program.compiler_warnings.as_ref()?)
    {
        if let Some((_, meaning)) = TELLING_WARNINGS.iter().find(|(sign, _)| found[3].contains(sign))
            && !harmless.is_match(&found[3])
        {
            let text = format!("the compiler warns that {meaning} ({}:{})", &found[1], &found[2]);
            return Some(Hint::new(HintKind::Warning, text).at(found[2].parse().ok()?));
        }
    }
    missing_return(program, verdict)
}

/// For a C or C++ function that lacks a `return`. Optimised, such a function may crash, or loop for ever.
fn missing_return(program: &Program, verdict: Verdict) -> Option<Hint> {
    let warning = pattern!(r"(?m)^(\S[^:\n]*):(\d+):\d+: warning: (.*)\[-Wreturn-type\]");
    let is_telling = |found: &regex::Captures| {
        let has_none = found[3].starts_with("no return statement") || found[3].ends_with("return a value ");
        // A function that only might reach its end does not explain a slow program.
        has_none || (verdict != Verdict::Tle && found[3].contains("non-void"))
    };
    let found = warning.captures_iter(program.compiler_warnings.as_ref()?).find(is_telling)?;
    let text = format!(
        "the compiler warns that a function can end without `return` ({}:{}), after which anything may happen",
        &found[1], &found[2]
    );
    Some(Hint::new(HintKind::Warning, text).at(found[2].parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line_of(language: &str, text: &str, is_shown: bool) -> Option<usize> {
        let grammar =
            if language == "cpp" { crate::syntax::Grammar::Cpp } else { crate::syntax::Grammar::Python };
        opened_file(&Reader::parsed(grammar, text), is_shown, &|name| name == "own.in").map(|(line, _)| line)
    }

    #[test]
    fn a_file_that_may_not_be_opened_needs_evidence() {
        for (language, text, alone, shown) in [
            ("cpp", "\nifstream fin(\"milk.in\");", Some(2), Some(2)),
            ("python", "# é\nopen('INPUT.TXT')", Some(2), Some(2)),
            ("cpp", "freopen((s + \".in\").c_str(), \"r\", stdin);", None, Some(1)),
            ("cpp", "if (fopen(\"a.inp\", \"r\")) go();", None, Some(1)),
            ("python", "if os.path.exists('a.in'): go()", None, Some(1)),
            ("cpp", "#ifndef ONLINE_JUDGE\nfreopen(\"a.in\");\n#endif", None, None),
            ("cpp", "// freopen(\"a.in\");", None, None),
            ("python", "open('own.in'), open('words.txt')", None, None),
        ] {
            assert_eq!([false, true].map(|it| line_of(language, text, it)), [alone, shown], "{text}");
        }
    }
}
