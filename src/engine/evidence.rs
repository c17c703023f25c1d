//! Cuts what a run left behind down to what a reader needs.

use std::fs::File;

use bstr::ByteSlice;

use crate::problem::Test;
use crate::results::{Hint, HintKind};
use crate::runner::{Forbidden, RunOutcome};
use crate::support::file::head;
use crate::support::text::escape_text;

const SHORT_BYTES: usize = 400;
const SHORT_LINES: usize = 12;
const LINE_BYTES: usize = 200;

pub fn whole_if_short(file: &File) -> Option<String> {
    let bytes = head(file, SHORT_BYTES + 1);
    (bytes.len() <= SHORT_BYTES && bytes.lines().count() <= SHORT_LINES).then(|| escape_text(bytes))
}

/// How the test starts the program, if there is more to that than its name.
pub fn command(test: &Test) -> Option<String> {
    let line = match &test.command {
        Some(command) => command.line.clone(),
        None if test.args.is_empty() => return None,
        None => format!("PROGRAM {}", shlex::try_join(test.args.iter().map(String::as_str)).ok()?),
    };
    Some(escape_text(&line[..line.floor_char_boundary(SHORT_BYTES)]))
}

pub fn start(file: &File) -> Option<String> {
    whole_if_short(file).or_else(|| {
        let bytes = head(file, SHORT_BYTES);
        Some(
            bytes.lines().take(SHORT_LINES).map(|line| escape_text(line) + "\n").collect::<String>()
                + "[...]\n",
        )
    })
}

/// What a terminal showed. Of a long text, the start.
pub fn screen(text: &[u8]) -> String {
    const SCREEN_LINES: usize = 24;
    let shown = |line: &[u8]| escape_text(&line[..line.len().min(LINE_BYTES)]) + "\n";
    let more = if text.lines().nth(SCREEN_LINES).is_some() { "[...]\n" } else { "" };
    text.lines().take(SCREEN_LINES).map(shown).collect::<String>() + more
}

/// The last lines, and the first few, where Java and the sanitizers name the cause.
pub fn stderr(text: &[u8]) -> Option<String> {
    let lines = text.trim_ascii_end().lines().skip_while(|line| line.is_empty());
    let mut lines: Vec<&[u8]> = lines.filter(|line| !is_runtimes_own(line)).collect();
    if lines.len() > SHORT_LINES {
        lines.splice(3..lines.len() - (SHORT_LINES - 4), [&b"[...]"[..]]);
    }
    let last = lines.len().checked_sub(1)?;
    let shown = |(index, line): (usize, &&[u8])| match line.len().checked_sub(LINE_BYTES) {
        Some(excess @ 1..) if index == last => format!("...{}\n", escape_text(&line[excess..])),
        Some(1..) => escape_text(&line[..LINE_BYTES]) + "...\n",
        _ => escape_text(line) + "\n",
    };
    Some(lines.iter().enumerate().map(shown).collect())
}

/// Whether a line says nothing about the program. Node's own frames would crowd out the error's message.
fn is_runtimes_own(line: &[u8]) -> bool {
    (line.starts_with(b"    at ") && line.contains_str("node:internal/"))
        || line.starts_with(b"note: run with `RUST_BACKTRACE=1`")
}

/// The start of what an assertion or an exception says.
pub fn message(text: &str) -> String {
    // A line may have two values, which are of no use once they are cut to look the same.
    let cut = |line: &str| match line.floor_char_boundary(5 * LINE_BYTES) {
        end if end < line.len() => escape_text(&line[..end]) + "...",
        _ => escape_text(line),
    };
    text.trim().lines().take(2 * SHORT_LINES).map(cut).collect::<Vec<_>>().join("\n")
}

/// For the failure of an author's program, whose standard error is part of the message.
pub fn with_stderr(cause: String, text: &[u8]) -> String {
    stderr(text).map_or(cause.clone(), |text| format!("{cause}:\n{}", text.trim_end()))
}

/// Equal for outputs that read the same. Of a huge one, only the start and the size count.
pub fn digest(output: &File) -> String {
    const ENOUGH: usize = 256 << 10;
    let bytes = head(output, ENOUGH);
    let mut hasher = blake3::Hasher::new();
    if bytes.len() == ENOUGH {
        hasher.update(&bytes).update(&output.metadata().map_or(0, |meta| meta.len()).to_le_bytes());
    } else {
        for line in bytes.trim_ascii_end().lines() {
            hasher.update(line.trim_ascii_end()).update(b"\n");
        }
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

/// The stack may take all of the memory limit, so endless recursion ends as MLE.
pub fn deep_stack(outcome: &RunOutcome) -> Option<Hint> {
    // A program that overran both limits at once was gone before its stack could be measured.
    let both = outcome.ending.is_invalid_access() && outcome.stack.0 == 0;
    (outcome.stack.0 > outcome.memory.0 / 2 || both).then(|| {
        Hint::new(
            HintKind::StackOverflow,
            "the stack took most of the memory: the recursion is too deep, or never ends",
        )
    })
}

/// What the sandbox refused a program that then failed.
pub fn refusal(forbidden: Forbidden) -> Hint {
    let text = format!("the sandbox does not let a program {forbidden}, and this one tried to");
    Hint::new(HintKind::Sandbox, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runtimes_own_lines_make_way_for_the_cause() {
        let start = "a.js:1\nf(x)\n^\n\nTypeError: f is not a function\n    at main (a.js:1:1)\n";
        let frames = "    at Module.load (node:internal/modules/cjs/loader:1266:32)\n".repeat(9);
        assert_eq!(stderr(format!("{start}{frames}").as_bytes()).unwrap(), start);
        let panic = "thread 'main' panicked at a.rs:1:1:\nno\n";
        let advice = "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n";
        assert_eq!(stderr(format!("\n{panic}{advice}").as_bytes()).unwrap(), panic);
    }
}
