//! The verdict table, for a person in a hurry. It fits 80 columns, and reads the same without colour.

use console::{Alignment, Style, measure_text_width, pad_str, style};

use super::failure::{failure, headline, uncut_block, wrapped};
use super::{WIDTH, note};
use crate::results::{Evidence, Form, Judgement, Results, TestResult, Verdict};
use crate::support::text::escape_line;
use crate::support::units::{Size, show_points, show_time};

/// Gives the command that runs one test of the result with this index again.
pub type Rerun<'a> = &'a dyn Fn(usize, &str) -> String;

/// Failures listed after the one that is opened.
const FURTHER_FAILURES: usize = 4;
const COMPILER_LINES: usize = 25;
const NAME_WIDTH: usize = 26;

pub fn table(results: &Results, verbose: bool, rerun: Rerun) -> String {
    let all = &results.results;
    let mut text = rows(all);
    for (index, judgement) in all.iter().enumerate() {
        let body = details(judgement, verbose, &|test| rerun(index, test));
        if !body.is_empty() {
            let title = escape_line(format!("{}: {}", judgement.problem, judgement.submission));
            let rule = "-".repeat(WIDTH.saturating_sub(measure_text_width(&title) + 4));
            text += &format!("\n{} {} {}\n{body}", style("--").dim(), style(title).bold(), style(rule).dim());
        }
    }
    format!("{text}\n{}\n", summary(results))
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
    let shown = |few: &[TestResult]| {
        let verdicts = || few.iter().map(|test| test.verdict);
        verdicts()
            .find(|&verdict| verdict != Verdict::Ac && verdict != Verdict::Skip)
            .or(verdicts().max())
            .unwrap_or(Verdict::Skip)
    };
    let cells: Vec<Verdict> = tests.chunks(tests.len().div_ceil(room.max(1)).max(1)).map(shown).collect();
    let mark = |verdict: Verdict| match verdict {
        Verdict::Ac => ".",
        Verdict::Skip => "-",
        _ => &verdict.code()[..1],
    };
    cells.chunk_by(|a, b| a == b).map(|run| paint(run[0], &mark(run[0]).repeat(run.len()))).collect()
}

fn rows(all: &[Judgement]) -> String {
    let differ = |name: fn(&Judgement) -> &String| all.iter().any(|result| name(result) != name(&all[0]));
    let ran = |it: &Judgement, text: String| if it.tests.is_empty() { "-".into() } else { text };
    let column = |title: &str, alignment, cell: &dyn Fn(&Judgement) -> String| {
        (
            alignment,
            [style(title).dim().to_string()].into_iter().chain(all.iter().map(cell)).collect::<Vec<_>>(),
        )
    };
    // Of the two names, one that is the same in every row goes in the heading of a failure only.
    let (problems, solutions) = (differ(|result| &result.problem), differ(|result| &result.submission));
    let width = if problems == solutions { NAME_WIDTH * 2 / 3 } else { NAME_WIDTH };
    let mut columns = Vec::new();
    if problems || !solutions {
        columns.push(column("Problem", Alignment::Left, &|result| shortened(&result.problem, width)));
    }
    if solutions || !problems {
        columns.push(column("Solution", Alignment::Left, &|result| shortened(&result.submission, width)));
    }
    let memory = |it: &Judgement| show_memory(it.tests.iter().map(|test| test.memory_kib).max().unwrap_or(0));
    let passed = |it: &Judgement| it.tests.iter().filter(|test| test.verdict == Verdict::Ac).count();
    columns.extend([
        column("", Alignment::Left, &|result| paint(result.verdict, result.verdict.code())),
        column("Score", Alignment::Right, &|result| result.score.map_or("-".into(), show_points)),
        column("Time", Alignment::Right, &|result| ran(result, show_time(result.slowest()))),
        column("Memory", Alignment::Right, &|result| ran(result, memory(result))),
        column("Tests", Alignment::Right, &|result| {
            ran(result, format!("{}/{}", passed(result), result.tests.len()))
        }),
    ]);
    let widths: Vec<usize> = columns
        .iter()
        .map(|(_, cells)| cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0))
        .collect();
    let room = WIDTH.saturating_sub(widths.iter().map(|width| width + 2).sum());
    let line = |row: usize| {
        let cell = |((alignment, cells), &width): (&(Alignment, Vec<String>), _)| {
            pad_str(&cells[row], width, *alignment, None).into_owned() + "  "
        };
        let tests = row.checked_sub(1).map_or(String::new(), |index| strip(&all[index].tests, room));
        (columns.iter().zip(&widths).map(cell).collect::<String>() + &tests).trim_end().to_owned() + "\n"
    };
    (0..=all.len()).map(line).collect()
}

/// The end of a path says most.
fn shortened(name: &str, width: usize) -> String {
    let name = escape_line(name);
    let fits = |text: &str, room| measure_text_width(text) <= room;
    let mut tails = name.char_indices().map(|(at, _)| &name[at..]);
    if fits(&name, width) {
        name.clone()
    } else {
        format!("..{}", tails.find(|tail| fits(tail, width - 2)).unwrap_or_default())
    }
}

fn details(judgement: &Judgement, verbose: bool, rerun: &dyn Fn(&str) -> String) -> String {
    let mut text = match judgement.form {
        Some(Form::Function) => "Judged as a function.\n".to_owned(),
        Some(Form::Program) if verbose || judgement.verdict != Verdict::Ac => {
            "Judged as a program: the problem's class and method were not found in it.\n".to_owned()
        }
        _ => String::new(),
    };
    for repair in note::repairs(&judgement.notes) {
        text += &wrapped("Repair: ", &escape_line(repair), 2);
    }
    for warning in note::doubts(&judgement.notes) {
        text += &wrapped("Warning: ", &escape_line(warning), 2);
    }
    let deciding = judgement.deciding_test();
    if let Some(message) =
        judgement.message.as_ref().filter(|_| deciding.is_none_or(|test| test.verdict != Verdict::Je))
    {
        let start = paint(judgement.verdict, judgement.verdict.code()) + " ";
        text += &match judgement.verdict {
            Verdict::Ce => {
                format!("{start}{}\n{}", Verdict::Ce.meaning(), compiler_message(message, verbose))
            }
            _ => wrapped(&start, message, 3),
        };
    }
    let width =
        judgement.groups.iter().map(|group| measure_text_width(&escape_line(&group.name))).max().unwrap_or(0);
    for group in judgement.groups.iter().filter(|_| verbose || deciding.is_some()) {
        let (verdict, name) =
            (paint(group.verdict, &format!("{:4}", group.verdict)), escape_line(&group.name));
        text += &format!(
            "{verdict} {name:width$}  {}/{}\n",
            show_points(group.score),
            show_points(group.max_score)
        );
    }
    if verbose {
        text.extend(judgement.tests.iter().map(in_full));
    }
    let Some(deciding) = deciding else { return text };
    if !verbose {
        text += &failure(deciding);
    }
    text += &format!("  {} {}\n", style("rerun   ").dim(), escape_line(rerun(&deciding.name)));
    let is_further = |test: &&TestResult| {
        !verbose && test.name != deciding.name && !matches!(test.verdict, Verdict::Ac | Verdict::Skip)
    };
    let further: Vec<_> = judgement.tests.iter().filter(is_further).collect();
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
    let figures = format!("{}, {}", show_time(test.cpu()), show_memory(test.memory_kib));
    let message = [(test.cpu_ms > 0.0).then_some(figures), test.message.clone()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>();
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
    let count =
        |wanted: fn(Verdict) -> bool| results.results.iter().filter(|result| wanted(result.verdict)).count();
    let parts = [
        (count(|verdict| verdict == Verdict::Ac), "accepted", Verdict::Ac),
        (count(Verdict::is_failure), "failed", Verdict::Wa),
        (count(|verdict| verdict != Verdict::Ac && !verdict.is_failure()), "not judged", Verdict::Je),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|part| part.0 > 0)
        .map(|(count, what, verdict)| paint(*verdict, &format!("{count} {what}")))
        .collect();
    let tests = || results.results.iter().flat_map(|judgement| &judgement.tests);
    let passed = tests().filter(|test| test.verdict == Verdict::Ac).count();
    format!(
        "{}; {passed} of {} tests passed; isolation: {}",
        parts.join(", "),
        tests().count(),
        results.isolation
    )
}
