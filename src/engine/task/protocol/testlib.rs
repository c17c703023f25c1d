//! The reply of a testlib checker: an exit code, and a message on standard error.
//!
//! The exit code decides. The message counts only where the code cannot tell: it gives a partial score, and it shows
//! a crash that exits as a rejection does. A checker often quotes the output, so a text that the output holds too is
//! never believed. Otherwise a student could print "partially correct (100)", or a traceback to escape a zero.

use std::sync::LazyLock;

use regex::Regex;

use super::{CheckerResult, Reply, message, number};
use crate::problem::Credit;

/// How runtimes report an uncaught error. The first group is the part that an output would have to hold.
const CRASHES: [&str; 11] = [
    r#"^(Traceback \(most recent call last\):)\r?\n +File ""#,
    r#"^(Exception in thread) ".*\n(?:.*\n)*\tat "#,
    r"^(goroutine 1 \[running\]:)",
    r"^(Node\.js v)\d",
    r"^(Unhandled Exception:)",
    r"^(Fatal error: exception)",
    r"^(stack traceback:)",
    r"^\S+(\.rb:\d+:(?:in | syntax error))",
    r"( at \S+\.pl line) \d+",
    r"^\S+: (?:line )?\d+: .*(unbound variable|parameter not set|not found|[Bb]ad substitution|No such file)",
    r"^\S+: (?:line )?\d+: (syntax error near|syntax error: unexpected end|Syntax error:)",
];

static CRASH: LazyLock<Vec<Regex>> = LazyLock::new(|| CRASHES.iter().map(|text| pattern(text)).collect());
static PARTIAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(partially correct \((\d{1,3})\))"));
static POINTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(points (\S+))"));
static REJECTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(wrong (?:answer|output format))\b.*\s*\z"));

/// What `_pc(n)` adds to `n` for its exit code: nothing, or 50 when built for TESTSYS.
const PARTIAL_BASES: [i32; 2] = [0, 50];

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?m){text}")).expect("the patterns are fixed, and tested")
}

pub fn read(code: i32, reply: &Reply) -> Result<CheckerResult, String> {
    let checked = |accepted, credit| {
        Ok(CheckerResult { accepted, credit, message: message(reply.stderr), team_message: None })
    };
    if reply.stderr.is_empty() && code == 0 {
        return checked(true, None);
    }
    let said = String::from_utf8_lossy(reply.stderr);
    let output = std::cell::LazyCell::new(|| squeezed(&(reply.output)()));
    let own_words = |pattern: &'static Regex| {
        let is_own = |found: &regex::Captures| !output.contains(&squeezed(found[1].as_bytes()));
        pattern.captures_iter(&said).find(is_own)
    };

    let percent = own_words(&PARTIAL).and_then(|found| found[2].parse::<i32>().ok());
    if let Some(percent) = percent
        && PARTIAL_BASES.iter().any(|base| base + percent == code)
    {
        return checked(true, Some(Credit::Share(f64::from(percent) / 100.0)));
    }
    match code {
        0 if percent.is_some() || own_words(&REJECTION).is_some() => {
            Err("exited with code 0, which accepts, but its message does not".into())
        }
        0 => checked(true, None),
        1 | 2 if CRASH.iter().any(|crash| own_words(crash).is_some()) => Err("crashed".into()),
        1 | 2 | 4 | 8 => checked(false, None),
        3 => Err("reported a failure of its own (exit code 3)".into()),
        7 => {
            // The code says that there are points, so they are read even if the output names the very same.
            let found = own_words(&POINTS).or_else(|| POINTS.captures(&said));
            let found = found.ok_or("exited with code 7 but gave no points")?;
            checked(true, Some(Credit::Points(number(found[2].as_bytes())?)))
        }
        _ => Err(format!("exited with code {code}, which means nothing under the testlib protocol")),
    }
}

/// Without what a checker may change when it quotes: the spacing, and the letter case.
fn squeezed(text: &[u8]) -> String {
    let kept: Vec<u8> =
        text.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_lowercase).collect();
    String::from_utf8_lossy(&kept).into_owned()
}
