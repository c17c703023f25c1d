//! Makes a compiler's message fit for a student: the first error first, and cut to size.

use crate::support::text::{escape_text, pattern};

const MAX_LINES: usize = 100;
/// In characters.
const MAX_WIDTH: usize = 240;

/// Only the start and the end of a long message are captured. This many bytes are sure to be.
const CAPTURED: usize = 8 << 10;

pub fn shortened(message: &str) -> String {
    let lines: Vec<&str> = message.lines().collect();
    let lines = &lines[start_of_first_error(&lines)..];
    let mut shown = String::new();
    for line in lines.iter().take(MAX_LINES) {
        match line.char_indices().nth(MAX_WIDTH) {
            Some((end, _)) => shown += &format!("{} [...]\n", &line[..end]),
            None => shown += &format!("{line}\n"),
        }
    }
    if lines.len() > MAX_LINES {
        shown += &format!("[{} more lines]\n", lines.len() - MAX_LINES);
    }
    shown
}

/// What a compiler said of a program that it accepted, if there is a warning in that.
pub fn warnings(said: &[u8]) -> Option<String> {
    let said = escape_text(said);
    let warns = |line: &str| is_warning(line) || line.contains(": SyntaxWarning: ");
    said.lines().any(warns).then(|| shortened(&said))
}

/// Whether it names a slip in C that was only a warning before GCC 14 and Clang 16.
pub fn is_newly_refused(message: &str) -> bool {
    pattern!(r"error: .*\[-W(?:implicit-function-declaration|implicit-int|int-conversion|incompatible-(?:function-)?pointer-types|return-mismatch|declaration-missing-parameter-type)\]").is_match(message)
}

/// The flags with which the compiler that said this takes such slips again. Only Clang counts its errors.
pub fn leniency(message: &str) -> Vec<String> {
    if !message.contains(" generated.") {
        return vec!["-fpermissive".to_owned()];
    }
    let slips = [
        "implicit-function-declaration",
        "implicit-int",
        "int-conversion",
        "incompatible-function-pointer-types",
    ];
    slips.map(|slip| format!("-Wno-error={slip}")).into()
}

/// Whether warnings take so much room that the first error may not have been captured.
pub fn may_hide_error(message: &str) -> bool {
    let start = &message[..message.floor_char_boundary(CAPTURED)];
    start.len() < message.len() && !start.lines().any(is_error)
}

/// The first line to show: the first error's, or one that says where that error lies. Warnings before it go.
fn start_of_first_error(lines: &[&str]) -> usize {
    let Some(error) = lines.iter().position(|line| is_error(line)) else { return 0 };
    if !lines[..error].iter().any(|line| is_warning(line)) {
        return 0;
    }
    let is_context = |line: &&&str| {
        pattern!(r"^In file included|^\s+from |: [Ii]n \w|:\s+required (?:from|by)|: At (?:top|global)")
            .is_match(line)
    };
    error - lines[..error].iter().rev().take_while(is_context).count()
}

/// A quoted line of source starts with a blank or with its number, and is neither an error nor a warning.
fn is_error(line: &str) -> bool {
    let is_error =
        pattern!(r"^(?:\S.*?: )?(?:fatal )?error\b|^\S.*: (?:undefined reference|multiple definition)");
    is_error.is_match(line) && !is_warning(line)
}

fn is_warning(line: &str) -> bool {
    pattern!(r"^(?:\S.*?: )?warning\b").is_match(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_before_the_first_error_go_and_its_place_stays() {
        let error =
            "a.c: In function 'g':\na.c:9:1: error: expected ';'\n    9 | }\na.c:10:1: warning: later\n";
        let warning = "a.c: In function 'f':\na.c:2:5: warning: unused\n    2 | puts(\"a: error\");\n";
        assert_eq!(shortened(&format!("{warning}{error}")), error);
        let rust = "error[E0308]: mismatched types\n --> a.rs:3:1\n";
        assert_eq!(shortened(&format!("warning: unused\n --> a.rs:1:1\n\n{rust}")), rust);
        let python = "  File \"a.py\", line 1\nSyntaxError: invalid syntax\n";
        assert_eq!([shortened(python), shortened(warning)], [python, warning]);
    }

    #[test]
    fn long_lines_and_long_messages_are_cut() {
        let shown = shortened(&format!("{}\n", "é".repeat(2000)).repeat(150));
        assert!(shown.lines().all(|line| line.chars().count() < MAX_WIDTH + 10));
        assert_eq!(shown.lines().nth(MAX_LINES), Some("[50 more lines]"));
    }
}
