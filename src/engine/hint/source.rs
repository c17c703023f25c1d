//! Hints from a failed program's source, and from what its compiler said of it.

use std::path::Path;

use bstr::ByteSlice;

use crate::build::{OwnFile, Program};
use crate::language::code_only;
use crate::results::{Hint, HintKind, Verdict};
use crate::support::text::{escape_line, pattern};

/// How runtimes say that a file is not there.
const NOT_FOUND: [&str; 5] =
    ["No such file", "no such file", "NoSuchFileException", "FileNotFound", "does not exist"];

/// What a failed run did, on a problem whose input and output are the standard streams.
pub struct Symptoms<'a> {
    pub stderr: &'a [u8],
    pub printed_nothing: bool,
}

/// For a program that was written for files such as USACO's `NAME.in` and `NAME.out`.
pub fn file_io(program: &Program, symptoms: &Symptoms) -> Option<Hint> {
    let language = program.language.as_ref()?;
    let missed_a_file = NOT_FOUND.iter().any(|sign| symptoms.stderr.contains_str(sign));
    let is_shown = missed_a_file || (symptoms.printed_nothing && symptoms.stderr.is_empty());
    program.own_files.iter().find_map(|file| {
        let (line, name) = opened_file(file, &language.name, is_shown, &|name| program.brings(name))?;
        let text = format!(
            "the program opens \"{}\" ({}), but this problem uses standard input and output; \
             `input_file` and `output_file` in problem.toml would name files",
            escape_line(name),
            file.place(line)
        );
        Some(Hint { kind: HintKind::FileIo, text, line: line.try_into().ok() })
    })
}

/// The line and the name of a file that is surely opened, or of one that may be if the run `is_shown` to have.
fn opened_file<'a>(
    file: &'a OwnFile,
    language: &str,
    is_shown: bool,
    is_present: &dyn Fn(&Path) -> bool,
) -> Option<(usize, &'a str)> {
    let name_in_quotes = pattern!(r#"(?i)["']([\w-]*\.(?:in|inp|out)|(?:in|out)(?:put)?\.txt)["']"#);
    let found: Vec<_> = name_in_quotes.captures_iter(&file.text).filter_map(|found| found.get(1)).collect();
    if found.is_empty() {
        return None;
    }
    let code = without_conditionals(&code_only(&file.text, language));
    let may_do_without =
        pattern!(r"(?i)exist|is_?file|access\s*\(|\btry\b|\bif\b.*(?:open|local|judge|name)|is_open");
    let is_opened = |name: &&regex::Match| {
        let is_code = code.get(name.start() - 1..).is_some_and(|rest| rest.starts_with(['"', '\'']));
        // With only an extension, the name is put together in a function that may never be called.
        let is_sure = !name.as_str().starts_with('.') && !may_do_without.is_match(&code);
        is_code && (is_shown || is_sure) && !is_present(name.as_str().as_ref())
    };
    let name = found.iter().find(is_opened)?;
    Some((file.text[..name.start()].matches('\n').count() + 1, name.as_str()))
}

/// Blanks what stands between `#if` and `#endif`, which is mostly meant for the author's own machine.
fn without_conditionals(code: &str) -> String {
    let mut depth = 0_usize;
    let mut kept = String::with_capacity(code.len());
    for line in code.split_inclusive('\n') {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        if directive.starts_with("if") {
            depth += 1;
        } else if directive.starts_with("endif") {
            depth = depth.saturating_sub(1);
        }
        kept += &if depth > 0 { " ".repeat(line.len()) } else { line.to_owned() };
    }
    kept
}

/// For a C or C++ function that lacks a `return`. Optimised, such a function may crash, or loop for ever.
pub fn missing_return(program: &Program, verdict: Verdict) -> Option<Hint> {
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
    Some(Hint { kind: HintKind::Warning, text, line: found[2].parse().ok() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line_of(language: &str, text: &str, is_shown: bool) -> Option<usize> {
        let file = OwnFile { name: "a".into(), text: text.into() };
        opened_file(&file, language, is_shown, &|name| name == "own.in").map(|(line, _)| line)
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
