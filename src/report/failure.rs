//! One test, opened: what went wrong, and the evidence.

use console::{Style, measure_text_width, style, truncate_str};

use super::{WIDTH, paint};
use crate::compare::{DiffLine, Side};
use crate::results::TestResult;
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
    if let Some(hint) = &test.hint {
        text += &wrapped(&format!("  {} ", style("hint    ").cyan().bold()), &hint.text, MARGIN);
    }
    let Some(evidence) = &test.evidence else { return text };
    let blocks = [
        ("command", &evidence.command),
        ("input", &evidence.input),
        ("output", &evidence.output),
        ("dialogue", &evidence.dialogue),
    ];
    text.extend(blocks.iter().filter_map(|(label, content)| Some(block(label, content.as_ref()?))));
    let width = evidence.diff.iter().map(|line| line.number.to_string().len()).max().unwrap_or(0);
    text.extend(evidence.diff.iter().map(|line| diff_line(line, width)));
    text.extend(evidence.stderr.iter().map(|stderr| block("stderr", &with_messages_wrapped(stderr))));
    text
}

/// An error's message often has its point at the end, so it is wrapped. The indented lines of a trace may be cut.
fn with_messages_wrapped(stderr: &str) -> String {
    let fitted = |line: &str| {
        if line.starts_with([' ', '\t']) {
            format!("{line}\n")
        } else {
            wrapped_to(WIDTH - MARGIN, "", line, 2)
        }
    };
    stderr.lines().map(fitted).collect()
}

/// Lines that are already safe to show, under a label.
pub fn block(label: &str, content: &str) -> String {
    let cut = |line: &str| truncate_str(line, WIDTH, "...").into_owned() + "\n";
    uncut_block(label, content).lines().map(cut).collect()
}

pub fn uncut_block(label: &str, content: &str) -> String {
    let content = if content.is_empty() { "(empty)" } else { content };
    let line = |(index, line): (usize, &str)| {
        let label = style(format!("{:8}", if index == 0 { label } else { "" })).dim();
        format!("  {label} {}", line.replace('\t', "    ")).trim_end().to_owned() + "\n"
    };
    content.lines().enumerate().map(line).collect()
}

fn diff_line(line: &DiffLine, width: usize) -> String {
    let (label, colour) = match line.side {
        Side::Both => ("", Style::new().dim()),
        Side::Expected => ("expected", Style::new().green()),
        Side::Output => ("got", Style::new().red()),
    };
    let piece = |(index, piece): (usize, &String)| match index % 2 {
        0 => colour.apply_to(piece).to_string(),
        // Without colour, brackets mark the words that differ, unless that is all of them.
        _ if !console::colors_enabled() && line.pieces.concat() != *piece => format!("[{piece}]"),
        _ => colour.clone().bold().underlined().apply_to(piece).to_string(),
    };
    let text: String = line.pieces.iter().enumerate().map(piece).collect();
    let start = format!(
        "  {} {}",
        colour.apply_to(format!("{label:8}")),
        style(format!("{:>width$} |", line.number)).dim()
    );
    truncate_str(format!("{start} {text}").trim_end(), WIDTH, "...").into_owned() + "\n"
}

/// `start`, then `text` broken at spaces to fit. Its own later lines are kept as they are.
pub fn wrapped(start: &str, text: &str, indent: usize) -> String {
    wrapped_to(WIDTH, start, text, indent)
}

fn wrapped_to(width: usize, start: &str, text: &str, indent: usize) -> String {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let mut lines = vec![start.to_owned()];
    for (index, word) in first.split(' ').enumerate() {
        match lines.last_mut() {
            Some(line) if line.is_empty() || measure_text_width(line) + measure_text_width(word) < width => {
                line.extend([if index == 0 { "" } else { " " }, word]);
            }
            _ => lines.push(format!("{:indent$}{word}", "")),
        }
    }
    lines.extend(rest.lines().map(|line| format!("{:indent$}{line}", "")));
    lines.iter().map(|line| line.trim_end().to_owned() + "\n").collect()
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
