//! A verified problem: the matrix of solutions by tests, and the failures that no label promised.

use std::time::Duration;

use console::{Alignment, measure_text_width, pad_str, style};

use super::{block, count, failure, paint, strip, wrapped};
use crate::authoring::verify::record::{Labelled, Section, Severity, Timing, Verification};
use crate::results::{TestResult, Verdict};
use crate::support::text::escape_line;
use crate::support::units::{show_points, show_time};

const NAME_WIDTH: usize = 32;

pub fn matrix(verification: &Verification, verbose: bool) -> String {
    let mut text = format!("{}\n", style(escape_line(&verification.problem)).bold());
    if !verification.solutions.is_empty() {
        text += &rows(verification);
        if verbose {
            text += &by_test(verification);
        }
    }
    for solution in &verification.solutions {
        if solution.as_expected == Some(false) {
            text.extend(surprise(solution));
        }
    }
    if let Some(timing) = verification.timing {
        text += &wrapped("Time limit: ", &margins(timing), 2);
    }
    text
}

/// The last word on a problem, to follow its findings.
pub fn summary(verification: &Verification) -> String {
    let word = match verification.worst() {
        Some(Severity::Unchecked) => paint(Verdict::Je, "not fully checked"),
        Some(Severity::Unsound) => paint(Verdict::Wa, "unsound"),
        _ => paint(Verdict::Ac, "sound"),
    };
    let kept = verification.solutions.iter().filter(|solution| solution.as_expected == Some(true)).count();
    let warnings =
        verification.findings.iter().filter(|finding| finding.severity == Severity::Warning).count();
    let parts = [
        Some(format!("{kept}/{} solutions as labelled", verification.solutions.len())),
        verification.valid_inputs.map(|valid| format!("{valid}/{} inputs valid", verification.tests.len())),
        verification.rejected_inputs.map(|rejected| format!("{} rejected", count(rejected, "invalid input"))),
        (warnings > 0).then(|| count(warnings, "warning")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    wrapped(&format!("{} is {word}: ", escape_line(&verification.problem)), &parts.join(", "), 2)
}

fn fitted(name: &str, width: usize) -> String {
    pad_str(&escape_line(name), width, Alignment::Left, None).into_owned()
}

/// Without the middle of a name that is too long: its label and its extension both matter.
fn squeezed(name: &str, width: usize) -> String {
    let mut letters: Vec<char> = escape_line(name).chars().collect();
    let mut gap = "";
    loop {
        let (start, end) = letters.split_at(letters.len().min(width / 3));
        let text = format!("{}{gap}{}", String::from_iter(start), String::from_iter(end));
        if measure_text_width(&text) <= width || end.is_empty() {
            return fitted(&text, width);
        }
        letters.remove(width / 3);
        gap = "..";
    }
}

fn width_of<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    names.map(|name| measure_text_width(&escape_line(name))).max().unwrap_or(0).clamp(8, NAME_WIDTH)
}

fn rows(verification: &Verification) -> String {
    let width = width_of(verification.solutions.iter().map(|solution| &solution.judgement.submission));
    let is_scored = verification.solutions.iter().any(|solution| !solution.judgement.groups.is_empty());
    let start = |name: &str, verdict: String, score: String, time: String| {
        let score = if is_scored { format!(" {score:>5}") } else { String::new() };
        format!("{} {verdict}{score} {time:>7}  ", squeezed(name, width))
    };
    let heading = start("Solution", " ".repeat(4), "Score".into(), "Time".into());
    let room = super::columns().saturating_sub(heading.len()).max(1);
    let columns = Columns::fitting(&verification.sections, room);
    let each =
        columns.as_ref().map_or(verification.tests.len().div_ceil(room), |columns| columns.tests_to_a_mark);
    let folded = if each > 1 { format!(", {each} to a mark") } else { String::new() };
    let tally = format!("Tests: {}{folded}", verification.tests.len());
    let mut rows = String::new();
    for solution in &verification.solutions {
        let judgement = &solution.judgement;
        let score = judgement.score.map_or("-".into(), show_points);
        let time = if judgement.tests.is_empty() { "-".into() } else { show_time(judgement.slowest()) };
        let marks = match &columns {
            Some(columns) => columns.marks(&judgement.tests),
            None => strip(&judgement.tests, room),
        };
        rows += (start(&judgement.submission, marked_verdict(solution), score, time) + &marks).trim_end();
        rows += "\n";
    }
    let Some(columns) = &columns else { return format!("{}\n{rows}", style(heading + &tally).dim()) };
    let legend = wrapped(&format!("{tally}. Groups: "), &columns.legend(), 2);
    format!("{}\n{rows}{legend}", style(heading + columns.titles.join(" ").trim_end()).dim())
}

/// After `!` if it is not what the label promised, or `?` if that is not known.
fn marked_verdict(Labelled { judgement, as_expected, .. }: &Labelled) -> String {
    let mark = match as_expected {
        Some(true) => " ",
        Some(false) => "!",
        None => "?",
    };
    format!("{}{}", style(mark).red().bold(), paint(judgement.verdict, &format!("{:3}", judgement.verdict)))
}

/// The marks of a problem with subtasks, in a column for each section.
struct Columns<'a> {
    sections: &'a [Section],
    /// Each as wide as its column: the section's name, or its number where the names do not fit.
    titles: Vec<String>,
    tests_to_a_mark: usize,
}

impl<'a> Columns<'a> {
    /// With as few tests to a mark as there is room for. Nothing if there are no sections, or far too many.
    fn fitting(sections: &'a [Section], room: usize) -> Option<Self> {
        let names: Vec<String> = sections.iter().map(|section| escape_line(&section.name)).collect();
        let numbers: Vec<String> = (1..=sections.len()).map(|number| number.to_string()).collect();
        for tests_to_a_mark in 1..=sections.iter().map(|section| section.tests).max()? {
            for titles in [&names, &numbers] {
                let pairs = titles.iter().zip(sections);
                let titles: Vec<String> = pairs
                    .map(|(title, section)| fitted(title, section.tests.div_ceil(tests_to_a_mark)))
                    .collect();
                if measure_text_width(&titles.join(" ")) <= room {
                    return Some(Self { sections, titles, tests_to_a_mark });
                }
            }
        }
        None
    }

    fn marks(&self, mut tests: &[TestResult]) -> String {
        let mut cells = Vec::new();
        for (section, title) in self.sections.iter().zip(&self.titles) {
            let own = tests.split_off(..section.tests).unwrap_or_default();
            let marks = strip(own, section.tests.div_ceil(self.tests_to_a_mark));
            cells.push(pad_str(&marks, measure_text_width(title), Alignment::Left, None).into_owned());
        }
        cells.join(" ")
    }

    fn legend(&self) -> String {
        let mut entries = Vec::new();
        for (section, title) in self.sections.iter().zip(&self.titles) {
            let (name, title) = (escape_line(&section.name), title.trim_end());
            let mut entry = if title == name { name } else { format!("{title}={name}") };
            if let Some(points) = section.points {
                entry += &format!(" ({})", show_points(points));
            }
            entries.push(entry);
        }
        entries.join(", ")
    }
}

/// The matrix unfolded: a row for each test, and a column for each solution.
fn by_test(verification: &Verification) -> String {
    let width = width_of(verification.tests.iter());
    let numbered: Vec<_> = (1..).zip(&verification.solutions).collect();
    let mut text = String::new();
    for columns in numbered.chunks((super::columns().saturating_sub(width) / 4).max(1)) {
        text += "\n";
        for (number, solution) in columns {
            text += &format!(
                "{number:3} {}\n",
                squeezed(&solution.judgement.submission, super::columns() - 4).trim_end()
            );
        }
        let numbers: String = columns.iter().map(|(number, _)| format!("{number:4}")).collect();
        text += &format!("{}\n", style(fitted("Test", width) + &numbers).dim());
        for (position, name) in verification.tests.iter().enumerate() {
            text += &squeezed(name, width);
            for (_, solution) in columns {
                let verdict =
                    solution.judgement.tests.get(position).map_or(Verdict::Skip, |test| test.verdict);
                let code = if verdict == Verdict::Skip { "-" } else { verdict.code() };
                text += &paint(verdict, &format!("{code:>4}"));
            }
            text += "\n";
        }
    }
    text + "\n"
}

fn surprise(Labelled { judgement, .. }: &Labelled) -> Option<String> {
    let body = match judgement.verdict {
        Verdict::Je => return None,
        Verdict::Ce => {
            block("compiler", &judgement.message.as_ref()?.split_inclusive('\n').take(12).collect::<String>())
        }
        _ => failure(judgement.deciding_test()?),
    };
    Some(format!("\n{} {}\n{body}\n", style("--").dim(), style(escape_line(&judgement.submission)).bold()))
}

fn margins(timing: Timing) -> String {
    let figures = [
        ("", Some(timing.limit)),
        ("slowest accepted ", timing.slowest_accepted),
        ("fastest too slow ", timing.fastest_too_slow),
        ("suggested ", timing.suggested),
    ];
    let mut shown = Vec::new();
    for (what, seconds) in figures {
        if let Some(Ok(time)) = seconds.map(Duration::try_from_secs_f64) {
            shown.push(format!("{what}{}", show_time(time)));
        }
    }
    shown.join("; ")
}
