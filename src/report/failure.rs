//! One test, opened: what went wrong, and the evidence.

use console::{Style, style, truncate_str};

use super::layout::{wrapped, wrapped_to};
use super::paint;
use crate::compare::{DiffLine, Side};
use crate::results::{Evidence, TestResult};
use crate::support::text::escape_line;

/// Evidence stands in a column after its label.
const MARGIN: usize = 11;

/// The verdict, the test's name and the message.
pub fn headline(test: &TestResult) -> String {
    let start =
        format!("{} {}", paint(test.verdict, test.verdict.code()), style(escape_line(&test.name)).bold());
    match &test.message {
        Some(message) => wrapped(&format!("{start}: "), message, 4),
        None => start + "\n",
    }
}

pub fn failure(test: &TestResult) -> String {
    let mut text = headline(test);
    if let Some(description) = &test.description {
        text += &block("test", description);
    }
    if let Some(hint) = &test.hint {
        text += &wrapped(&format!("  {} ", style("hint    ").cyan().bold()), &hint.text, MARGIN);
    }
    if let Some(evidence) = &test.evidence {
        text += &shown_evidence(evidence);
    }
    text
}

pub fn shown_evidence(evidence: &Evidence) -> String {
    let mut text = String::new();
    for (label, content) in [
        ("command", &evidence.command),
        ("input", &evidence.input),
        ("output", &evidence.output),
        ("dialogue", &evidence.dialogue),
    ] {
        if let Some(content) = content {
            text += &block(label, content);
        }
    }
    let width = evidence.diff.iter().map(|line| line.number.to_string().len()).max().unwrap_or(0);
    for line in &evidence.diff {
        text += &diff_line(line, width);
    }
    if let Some(stderr) = &evidence.stderr {
        text += &block("stderr", &with_messages_wrapped(stderr));
    }
    text
}

/// An error's message often has its point at the end, so it is wrapped. The indented lines of a trace may be cut.
fn with_messages_wrapped(stderr: &str) -> String {
    let mut text = String::new();
    for line in stderr.lines() {
        text += &if line.starts_with([' ', '\t']) {
            format!("{line}\n")
        } else {
            wrapped_to(super::columns() - MARGIN, "", line, 2)
        };
    }
    text
}

/// Lines that are already safe to show, under a label.
pub fn block(label: &str, content: &str) -> String {
    uncut_block(label, content).lines().map(cut_to_fit).collect()
}

pub fn uncut_block(mut label: &str, content: &str) -> String {
    let content = if content.is_empty() { "(empty)" } else { content };
    let mut text = String::new();
    for line in content.lines() {
        text += format!("  {} {}", style(format!("{label:8}")).dim(), line.replace('\t', "    ")).trim_end();
        text += "\n";
        label = "";
    }
    text
}

/// With a line end.
pub fn cut_to_fit(line: &str) -> String {
    truncate_str(line, super::columns(), "...").into_owned() + "\n"
}

fn diff_line(line: &DiffLine, width: usize) -> String {
    let (label, colour) = match line.side {
        Side::Both => ("", Style::new().dim()),
        Side::Expected => ("expected", Style::new().green()),
        Side::Output => ("got", Style::new().red()),
    };
    let mut text = String::new();
    // Every second piece is a difference.
    for (index, piece) in line.pieces.iter().enumerate() {
        text += &if index % 2 == 0 {
            colour.apply_to(piece).to_string()
        } else if !console::colors_enabled() && line.pieces.concat() != *piece {
            // Without colour, brackets mark the words that differ, unless that is all of them.
            format!("[{piece}]")
        } else {
            colour.clone().bold().underlined().apply_to(piece).to_string()
        };
    }
    let start = format!(
        "  {} {}",
        colour.apply_to(format!("{label:8}")),
        style(format!("{:>width$} |", line.number)).dim()
    );
    cut_to_fit(format!("{start} {text}").trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_is_wrapped_and_a_frame_is_not() {
        let frame = format!("    {}\n", "f(x) ".repeat(20).trim_end());
        let word = "x".repeat(90);
        let message = "a.cpp:3:53: runtime error: signed integer overflow: 2147483647 + 1";
        assert_eq!(
            with_messages_wrapped(&format!("{frame}{word}\n{message} cannot be represented\n")),
            format!("{frame}{word}\n{message}\n  cannot be represented\n")
        );
    }
}
