//! The verdict table, for a person in a hurry. It fits the terminal, and reads the same without colour.

use console::Alignment::{self, Left, Right};
use console::{Style, measure_text_width, style};

use super::failure::{failure, headline, uncut_block};
use super::layout::{Column, side_by_side, width_with_gaps, wrapped};
use super::note;
use crate::results::{Evidence, Form, Judgement, Results, TestResult, Verdict};
use crate::support::text::escape_line;
use crate::support::units::{Size, show_points, show_time};

/// Gives the command that runs one test of the result with this index again.
pub type Rerun<'a> = &'a dyn Fn(usize, &str) -> String;

/// Failures listed after the one that is opened.
const FURTHER_FAILURES: usize = 4;
const COMPILER_LINES: usize = 25;
const NAME_WIDTH: usize = 26;
/// What a row needs beside its names.
const FIGURES_WIDTH: usize = 48;

pub fn table(results: &Results, verbose: bool, rerun: Rerun) -> String {
    let all = &results.results;
    let mut text = rows(all);
    for (index, judgement) in all.iter().enumerate() {
        let body = details(judgement, verbose, &|test| rerun(index, test));
        if !body.is_empty() {
            let title =
                shortened(&format!("{}: {}", judgement.problem, judgement.submission), super::columns() - 4);
            let rule = "-".repeat(super::columns().saturating_sub(measure_text_width(&title) + 4));
            text += &format!("\n{} {} {}\n{body}", style("--").dim(), style(title).bold(), style(rule).dim());
        }
    }
    format!("{text}\n{}", wrapped("", &summary(results), 0))
}

pub fn paint(verdict: Verdict, text: &str) -> String {
    let colour = match verdict {
        Verdict::Ac => Style::new().green(),
        Verdict::Wa => Style::new().red(),
        Verdict::Tle | Verdict::Mle | Verdict::Ole => Style::new().yellow(),
        Verdict::Re | Verdict::Ce => Style::new().magenta(),
        Verdict::Je => Style::new().cyan(),
        Verdict::Skip | Verdict::Missing => Style::new().dim(),
    };
    colour.bold().apply_to(text).to_string()
}

/// A character for each test: `.` passed, `-` skipped, or the verdict's first letter. With more tests than `room`,
/// each stands for a few, and shows a failure if any of them failed.
pub fn strip(tests: &[TestResult], room: usize) -> String {
    let tests_to_a_mark = tests.len().div_ceil(room.max(1)).max(1);
    let verdicts: Vec<Verdict> = tests.chunks(tests_to_a_mark).map(most_telling).collect();
    let mut text = String::new();
    for run in verdicts.chunk_by(|a, b| a == b) {
        let mark = match run[0] {
            Verdict::Ac => ".",
            Verdict::Skip => "-",
            failure => &failure.code()[..1],
        };
        text += &paint(run[0], &mark.repeat(run.len()));
    }
    text
}

/// The first failure, or else `SKIP` if a test was not run.
fn most_telling(tests: &[TestResult]) -> Verdict {
    let mut shown = Verdict::Ac;
    for test in tests {
        match test.verdict {
            Verdict::Ac => {}
            Verdict::Skip => shown = Verdict::Skip,
            failure => return failure,
        }
    }
    shown
}

fn rows(all: &[Judgement]) -> String {
    let problems_differ = all.iter().any(|result| result.problem != all[0].problem);
    let solutions_differ = all.iter().any(|result| result.submission != all[0].submission);
    // Of the two names, one that is the same in every row goes in the heading of a failure only.
    let shows_both = problems_differ == solutions_differ;
    let room = NAME_WIDTH.min(super::columns().saturating_sub(FIGURES_WIDTH));
    let width = if shows_both { room * 2 / 3 } else { room };
    let width = width.max("Solution".len());
    let mut columns = Vec::new();
    if shows_both || problems_differ {
        columns.push(column("Problem", Left, all, |result| shortened(&result.problem, width)));
    }
    if shows_both || solutions_differ {
        columns.push(column("Solution", Left, all, |result| shortened(&result.submission, width)));
    }
    columns.extend([
        column("", Left, all, |result| paint(result.verdict, result.verdict.code())),
        column("Score", Right, all, |result| result.score.map_or("-".into(), show_points)),
        column("Time", Right, all, |result| if_run(result, show_time(result.slowest()))),
        column("Memory", Right, all, |result| show_memory(most_memory(result))),
        column("Tests", Right, all, |result| {
            if_run(result, format!("{}/{}", result.passed(), result.tests.len()))
        }),
    ]);
    let room = super::columns().saturating_sub(width_with_gaps(&columns));
    columns.push(Column::new("", all.iter().map(|result| strip(&result.tests, room)), Left));
    side_by_side(&Vec::from_iter(&columns))
}

fn column(
    title: &str,
    alignment: Alignment,
    all: &[Judgement],
    cell: impl Fn(&Judgement) -> String,
) -> Column {
    Column::new(style(title).dim(), all.iter().map(cell), alignment)
}

fn if_run(result: &Judgement, figure: String) -> String {
    if result.tests.is_empty() { "-".into() } else { figure }
}

fn most_memory(result: &Judgement) -> u64 {
    result.tests.iter().map(|test| test.memory_kib).max().unwrap_or(0)
}

/// The end of a path says most.
fn shortened(name: &str, width: usize) -> String {
    let name = escape_line(name);
    if measure_text_width(&name) <= width {
        return name;
    }
    let mut tails = name.char_indices().map(|(at, _)| &name[at..]);
    format!("..{}", tails.find(|tail| measure_text_width(tail) <= width - 2).unwrap_or_default())
}

fn details(judgement: &Judgement, verbose: bool, rerun: &dyn Fn(&str) -> String) -> String {
    let mut text = match judgement.form {
        Some(Form::Function) if verbose || judgement.verdict != Verdict::Ac => {
            "Judged as a function.\n".to_owned()
        }
        Some(Form::Program) if verbose || judgement.verdict != Verdict::Ac => {
            wrapped("", "Judged as a program: the problem's class and method were not found in it.", 2)
        }
        _ => String::new(),
    };
    for repair in note::repairs(&judgement.notes) {
        text += &wrapped("Repair: ", &escape_line(repair), 2);
    }
    for warning in note::doubts(&judgement.notes) {
        text += &wrapped("Warning: ", &escape_line(warning), 2);
    }
    if let Some(hint) = judgement.luck() {
        text += &wrapped("Warning: ", &format!("a test is passed by luck: {}", hint.text), 2);
    }
    let deciding = judgement.deciding_test();
    // The message of a judge error only repeats that of its test, where there is one.
    if let Some(message) = &judgement.message
        && deciding.is_none_or(|test| test.verdict != Verdict::Je)
    {
        let start = paint(judgement.verdict, judgement.verdict.code()) + " ";
        text += &match judgement.verdict {
            Verdict::Ce => {
                format!("{start}{}\n{}", Verdict::Ce.meaning(), compiler_message(message, verbose))
            }
            _ => wrapped(&start, message, 3),
        };
    }
    if verbose || deciding.is_some() {
        text += &groups(judgement);
    }
    if verbose {
        text.extend(judgement.tests.iter().map(in_full));
    }
    let Some(deciding) = deciding else { return text };
    if !verbose {
        text += &failure(deciding);
    }
    text += &format!("  {} {}\n", style("rerun   ").dim(), escape_line(rerun(&deciding.name)));
    if !verbose {
        text += &further_failures(judgement, deciding);
    }
    text
}

fn groups(judgement: &Judgement) -> String {
    let names: Vec<String> = judgement.groups.iter().map(|group| escape_line(&group.name)).collect();
    let width = names.iter().map(|name| measure_text_width(name)).max().unwrap_or(0);
    let mut text = String::new();
    for (group, name) in judgement.groups.iter().zip(names) {
        let verdict = paint(group.verdict, &format!("{:4}", group.verdict));
        text += &format!(
            "{verdict} {name:width$}  {}/{}\n",
            show_points(group.score),
            show_points(group.max_score)
        );
    }
    text
}

/// A line for each of the first few failures beside the one that is opened.
fn further_failures(judgement: &Judgement, deciding: &TestResult) -> String {
    let failures = judgement.tests.iter().filter(|test| !matches!(test.verdict, Verdict::Ac | Verdict::Skip));
    let further: Vec<_> = failures.filter(|test| test.name != deciding.name).collect();
    let mut text = String::new();
    for test in further.iter().take(FURTHER_FAILURES) {
        // A crash's cause is worth its line even when another failure came first.
        let is_located =
            test.hint.as_ref().is_some_and(|hint| hint.line.is_some()) && test.hint != deciding.hint;
        text += &if is_located {
            failure(&TestResult { evidence: None, ..(*test).clone() })
        } else {
            headline(test)
        };
    }
    if let Some(more @ 1..) = further.len().checked_sub(FURTHER_FAILURES) {
        text += &format!("{}\n", style(format!("and {more} more; -v shows every test")).dim());
    }
    text
}

/// A test under `-v`. No line of its standard error is cut.
fn in_full(test: &TestResult) -> String {
    let Some(evidence) = &test.evidence else { return failure(&measured(test)) };
    let test = if test.verdict == Verdict::Ac { measured(test) } else { test.clone() };
    let rest = Evidence { stderr: None, ..*evidence.clone() };
    let stderr = evidence.stderr.as_deref().map(|text| uncut_block("stderr", text));
    failure(&TestResult { evidence: Some(Box::new(rest)), ..test }) + &stderr.unwrap_or_default()
}

/// With its time and memory in its message.
fn measured(test: &TestResult) -> TestResult {
    let mut message = Vec::new();
    if test.cpu_ms > 0.0 {
        message.push(format!("{}, {}", show_time(test.cpu()), show_memory(test.memory_kib)));
    }
    message.extend(test.message.clone());
    TestResult { message: Some(message.join("; ")), ..test.clone() }
}

/// The portable runner cannot measure a small program that ends before its first look.
fn show_memory(kib: u64) -> String {
    if kib == 0 { "-".to_owned() } else { Size::kib(kib).to_string() }
}

fn compiler_message(message: &str, verbose: bool) -> String {
    let shown = if verbose { usize::MAX } else { COMPILER_LINES };
    let mut lines: Vec<&str> = message.lines().collect();
    if lines.len() > shown {
        // The last line may be our advice.
        lines.splice(shown - 1..lines.len() - 1, ["[...] -v shows more"]);
    }
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

fn summary(results: &Results) -> String {
    let all = &results.results;
    let accepted = all.iter().filter(|result| result.verdict == Verdict::Ac).count();
    let failed = all.iter().filter(|result| result.verdict.is_failure()).count();
    let mut parts = Vec::new();
    for (count, what, colour) in [
        (accepted, "accepted", Verdict::Ac),
        (failed, "failed", Verdict::Wa),
        (all.len() - accepted - failed, "not judged", Verdict::Je),
    ] {
        if count > 0 {
            parts.push(paint(colour, &format!("{count} {what}")));
        }
    }
    let passed: usize = all.iter().map(Judgement::passed).sum();
    let tests: usize = all.iter().map(|result| result.tests.len()).sum();
    format!("{}; {passed} of {tests} tests passed; isolation: {}", parts.join(", "), results.isolation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_fits_a_narrow_terminal() {
        let message = Some("line 1: expected one thing, and got quite another thing, which is longer".into());
        let test = TestResult {
            message,
            cpu_ms: 123.0,
            memory_kib: 123_456,
            ..TestResult::new("1", true, Verdict::Wa)
        };
        let judgement =
            Judgement::new("a-problem-with-a-long-name", &"folder/".repeat(9), Verdict::Wa, 100.0);
        let judgement = Judgement { score: Some(33.33), tests: vec![test; 120], ..judgement };
        let results = Results { schema: 1, isolation: "namespaces".into(), results: vec![judgement] };
        let text = crate::report::fitted_to(60, || table(&results, false, &|_, _| "judge run".into()));
        assert!(text.lines().all(|line| measure_text_width(line) <= 60), "{text}");
    }
}
