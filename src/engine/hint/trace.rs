//! Hints from what a sanitizer or a language's runtime says about a crash.

use super::hint;
use crate::results::Hint;
use crate::results::HintKind::{
    self, DivisionByZero, EndOfInput, Exception, OutOfBounds, Overflow, StackOverflow, Warning,
};
use crate::support::text::{escape_line, pattern};

/// A kind, and the words for it.
type Cause = (HintKind, &'static str);

const TOO_DEEP: Cause = (StackOverflow, "the stack overflowed: recursion too deep, or local data too large");
const BAD_INDEX: Cause = (OutOfBounds, "an index is out of bounds");
const BY_ZERO: Cause = (DivisionByZero, "division by zero");
const TOO_LARGE: Cause = (Overflow, "a number overflowed its type");
const NULL: Cause = (Exception, "a null pointer was used");
const PAST_END: Cause = (EndOfInput, "the program read past the end of the input");
const EMPTY_LINE: Cause =
    (EndOfInput, "the program expected more of the input, and found its end or an empty line");
const PYTHON_2: Cause = (Exception, "this name exists only in Python 2, and Python 3 is run");
const NO_RETURN: Cause = (Warning, "a function ended without `return`, as the compiler warned");
const PYTHONS_LIMIT: Cause = (
    StackOverflow,
    "the recursion passed Python's limit, by default 1000 calls; if it is meant to, raise that with \
     `sys.setrecursionlimit`",
);

/// What a report's first line says, and what that means. The first entry that matches decides.
const SIGNS: &[(&[&str], Cause)] = &[
    (&["RecursionError"], PYTHONS_LIMIT),
    (&["SystemStackError", "Stack_overflow", "StackOverflowException"], TOO_DEEP),
    (&["stack-overflow", "StackOverflowError", "Maximum call stack size"], TOO_DEEP),
    (&["has overflowed its stack", "fatal error: stack overflow"], TOO_DEEP),
    (&["-buffer-overflow", "-buffer-underflow", "container-overflow", "with insufficient space"], BAD_INDEX),
    (&["out of bounds", "IndexError", "OutOfBoundsException", "index out of range"], BAD_INDEX),
    (&["bounds out of range", "out of range for slice", "_M_range_check", "__pos (which is"], BAD_INDEX),
    (&["__n < this->size()", "__pos <= size()"], BAD_INDEX),
    (&["!this->empty()", "!empty()"], (OutOfBounds, "an element was taken from an empty container")),
    (&["heap-use-after-free"], (OutOfBounds, "memory was used after it was freed")),
    (&["ZeroDivisionError", "ivision by zero", "divide by zero", "/ by zero", "divisor of zero"], BY_ZERO),
    (&["AddressSanitizer: FPE"], BY_ZERO),
    (&["cannot be represented in type", "OverflowError", " with overflow"], TOO_LARGE),
    (&["ArithmeticException: integer overflow", "ArithmeticException: long overflow"], TOO_LARGE),
    (&["null pointer", "nil pointer"], NULL),
    (&["AddressSanitizer: SEGV"], (OutOfBounds, "memory was used through a bad pointer or index")),
    (&["EOFError"], (EndOfInput, "EOFError: the program read past the end of the input")),
    (
        &["No line found", "readLine()\" is null", "Cannot parse null string", "NumberFormatException: null"],
        PAST_END,
    ),
    (&["EOFException", "UnexpectedEof", "panic: EOF", "End_of_file", ": end of file"], PAST_END),
    (
        &[
            "int() with base 10: ''",
            "int() with base 10: b''",
            "to float: ''",
            "ParseIntError { kind: Empty }",
        ],
        EMPTY_LINE,
    ),
    (&["name 'raw_input' is", "name 'xrange' is", "name 'unicode' is", "name 'long' is"], PYTHON_2),
    (&["without returning a value"], NO_RETURN),
    (&["Assertion `", "Assertion '"], (Exception, "an assertion failed")),
];

/// Headlines that mean the end of the input only if the report shows that the program was reading.
const READING_SIGNS: [(&str, &str, Cause); 5] = [
    ("NoSuchElementException", "java.util.Scanner.", PAST_END),
    ("NullPointerException", "java.util.StringTokenizer.<init>", PAST_END),
    (", got 0)", "readline()", EMPTY_LINE),
    (", got 0)", "input()", EMPTY_LINE),
    (" for nil", "gets.", PAST_END),
];

/// Frames in these places are not the solution's, whatever their files are called.
const LIBRARIES: [&str; 6] =
    ["/usr/include/", "/usr/lib/", "/lib/python", "java.base/", "/rustc/", "/src/runtime/"];

/// `sources` are the names of the solution's files. Most reports name their cause at their start.
pub fn from_trace(stderr: &[u8], sources: &[&str]) -> Option<Hint> {
    let text = String::from_utf8_lossy(stderr);
    let lines: Vec<_> = text.lines().collect();
    let report = [python, java, node, ruby, native].iter().find_map(|read| read(&lines))?;

    let says = |sign: &str| report.headline.contains(sign);
    let by_reading = READING_SIGNS.iter().find(|(sign, reading, _)| says(sign) && text.contains(reading));
    let by_headline = SIGNS.iter().find(|(signs, _)| signs.iter().any(|sign| says(sign)));
    let mut found = match by_reading.map(|sign| sign.2).or(by_headline.map(|sign| sign.1)) {
        Some((kind, text)) => hint(kind, text),
        None => hint(Exception, report.otherwise?),
    };
    if let Some((file, line)) = report.frames.iter().find_map(|frame| place(frame, sources)) {
        found.text += &format!(" ({}:{line})", escape_line(file));
        found.line = Some(line);
    }
    Some(found)
}

struct Report<'a> {
    headline: String,
    /// What to say when the headline has no known sign.
    otherwise: Option<String>,
    /// Innermost first.
    frames: Vec<&'a str>,
}

impl<'a> Report<'a> {
    /// The headline starts with the exception's name.
    fn exception(headline: &str, frames: Vec<&'a str>) -> Option<Self> {
        let name = headline.split([':', ' ']).next()?.rsplit('.').next()?;
        Some(Self { headline: headline.to_owned(), otherwise: Some(uncaught(name)?), frames })
    }
}

fn uncaught(name: &str) -> Option<String> {
    let is_name = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_:$".contains(letter));
    (is_name && (1..=60).contains(&name.len())).then(|| format!("uncaught {name}"))
}

/// The last traceback is the one that ended the program.
fn python<'a>(lines: &[&'a str]) -> Option<Report<'a>> {
    let is_frame = |line: &&str| line.starts_with("  File \"");
    let last = lines.iter().rposition(is_frame)?;
    let headline = lines[last..].iter().find(|line| !line.starts_with(' '))?;
    let frames = lines[..=last].iter().rev().take_while(|line| line.starts_with(' '));
    Report::exception(headline, frames.copied().filter(is_frame).collect())
}

/// The last `Caused by` is the root. It leaves out the frames that it shares with what wraps it.
fn java<'a>(lines: &[&'a str]) -> Option<Report<'a>> {
    let lines = &lines[lines.iter().position(|line| line.starts_with("Exception in thread \""))?..];
    let root = lines.iter().rposition(|line| line.starts_with("Caused by: ")).unwrap_or(0);
    let headline = lines[root].strip_prefix("Caused by: ").or_else(|| Some(lines[0].split_once("\" ")?.1))?;
    let frames = lines[root..].iter().chain(&lines[..root]).filter(|line| line.starts_with("\tat "));
    Report::exception(headline, frames.copied().collect())
}

fn node<'a>(lines: &[&'a str]) -> Option<Report<'a>> {
    let is_error = |line: &str| line.split([':', ' ']).next().is_some_and(|name| name.ends_with("Error"));
    let start = lines.windows(2).position(|pair| is_error(pair[0]) && pair[1].starts_with("    at "))?;
    Report::exception(lines[start], lines[start + 1..].to_vec())
}

/// Its headline starts with the innermost frame, and ends with the exception's name.
fn ruby<'a>(lines: &[&'a str]) -> Option<Report<'a>> {
    let headline = pattern!(r"^\S.*\.rb:\d+:in .*\(([\w:]+)\)$");
    let (start, found) =
        lines.iter().enumerate().find_map(|(index, line)| Some((index, headline.captures(line)?)))?;
    Some(Report {
        headline: lines[start].to_owned(),
        otherwise: uncaught(&found[1]),
        frames: lines[start..].to_vec(),
    })
}

/// Sanitizers, the C and C++ libraries, Rust and Go. Of several reports, the first is the cause of the rest.
fn native<'a>(lines: &[&'a str]) -> Option<Report<'a>> {
    let (start, mut report) = lines.iter().enumerate().find_map(|(index, line)| {
        Some((index, native_headline(line, lines.get(index + 1).copied().unwrap_or_default())?))
    })?;
    // Later stacks tell of another error, or of where the memory came from.
    let is_other =
        |line: &str| [": runtime error: ", " is located ", "SUMMARY: "].iter().any(|s| line.contains(s));
    let later = lines[start + 1..].iter().take_while(|line| !is_other(line));
    report.frames = [&lines[start]].into_iter().chain(later).copied().collect();
    Some(report)
}

fn native_headline<'a>(line: &str, next: &str) -> Option<Report<'a>> {
    let is_plain_report = [": runtime error: ", "ERROR: AddressSanitizer: ", ": Assertion ", "fatal error: "];
    let panicked = Some("the program panicked".to_owned());
    let (headline, otherwise) = match line.strip_prefix("terminate called after throwing an instance of ") {
        Some(name) => (next, uncaught(name.trim_matches('\''))),
        None if line.starts_with("thread '") && line.contains(" panicked at ") => (next, panicked),
        None if line.starts_with("panic: ") => (line, panicked),
        None if line.starts_with("thread '") && line.ends_with("has overflowed its stack") => (line, None),
        // OCaml and Haskell.
        None if line.starts_with("Fatal error: exception ") || line.contains(": <stdin>: ") => (line, None),
        None if is_plain_report.iter().any(|mark| line.contains(mark)) => (line, None),
        None => return None,
    };
    Some(Report { headline: headline.to_owned(), otherwise, frames: Vec::new() })
}

/// The solution's file and line that a frame names, as `sol.c:12` or as `"sol.py", line 12`.
fn place<'a>(frame: &str, sources: &[&'a str]) -> Option<(&'a str, u32)> {
    if LIBRARIES.iter().any(|library| frame.contains(library)) {
        return None;
    }
    sources.iter().find_map(|source| {
        // Java's frames give no folder.
        let file = source.rsplit('/').next()?;
        frame.match_indices(file).find_map(|(start, _)| {
            let is_whole_name = start == 0 || frame[..start].ends_with(['/', '\\', ' ', '\t', '(', '"']);
            let rest = &frame[start + file.len()..];
            let rest = rest.strip_prefix(':').or_else(|| rest.strip_prefix("\", line "))?;
            let line = rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()?;
            is_whole_name.then_some((file, line))
        })
    })
}
