//! A file for each student. A program can echo its input, so nothing of a secret test is told but its verdict.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{ERROR_OUTPUT, diff, exhibits, hint, passed, side};
use crate::compare::Side;
use crate::grading::gradebook::{Gradebook, Row};
use crate::problem::Feedback;
use crate::results::{GroupResult, Judgement, TestResult, Verdict};
use crate::support::atomic;
use crate::support::diagnostic::Result;
use crate::support::text::{escape_line, escape_text};
use crate::support::units::show_points;

pub fn write(book: &Gradebook, folder: &Path) -> Result<()> {
    atomic::write_folder(folder, |draft| {
        let text = |row| redact_paths(&Letter { book, row }.to_string());
        book.rows().try_for_each(|row| atomic::put(&draft.join(&row.student.feedback_file), text(row)))
    })
}

/// Safe to show, and without the folder that the program ran from, which it may have printed.
pub fn redact_paths(text: &str) -> String {
    static BUILD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\B/[^\s"'/][^\n"]*?/builds/[0-9a-f]{32}/?"#).expect("the pattern is valid")
    });
    let text = escape_text(text);
    if text.contains("/builds/") { BUILD.replace_all(&text, "").into_owned() } else { text }
}

/// Compilers and stack traces name a toolchain's files, which may lie in the teacher's home.
fn without_folders(trace: &str) -> String {
    static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)(^|[\s"'`‘·(\[=]|file://)/[\w.-]+/(?:[^\s/"'():]+(?: [^\s/"'():]+)*/)*"#)
            .expect("the pattern is valid")
    });
    FOLDERS.replace_all(&redact_paths(trace), "$1").into_owned()
}

struct Letter<'a> {
    book: &'a Gradebook,
    row: Row<'a>,
}

impl Display for Letter<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { book, row: row @ Row { student, results } } = self;
        writeln!(f, "Feedback for {}", escape_line(&student.name))?;
        let late = if student.late { " (handed in late)" } else { "" };
        writeln!(f, "Total: {}{late}", score(row.total(), book.max_score()))?;
        for (problem, result) in book.problems.iter().zip(*results) {
            let title = format!("{}: {}", problem.name, score(result.score, problem.max_score));
            writeln!(f, "\n{title}\n{}", "=".repeat(title.chars().count()))?;
            if let Some(hand_in) = student.hand_in(&problem.name) {
                let files: Vec<&str> = hand_in.files.iter().map(|file| file.name.as_str()).collect();
                writeln!(f, "Files: {}", files.join(", "))?;
            }
            write!(f, "{}", Details(result, problem.feedback))?;
            tests(f, result, problem.feedback)?;
        }
        if !student.repairs.is_empty()
            && book.problems.iter().any(|problem| problem.feedback != Feedback::Score)
        {
            writeln!(f, "\nBefore grading, we:")?;
            student.repairs.iter().try_for_each(|repair| writeln!(f, "  - {}", escape_line(repair)))?;
        }
        Ok(())
    }
}

pub fn score(score: Option<f64>, max: f64) -> String {
    score
        .map_or("not graded yet".to_owned(), |score| format!("{} / {}", show_points(score), show_points(max)))
}

/// How a hand-in fared, short of its single tests.
pub struct Details<'a>(pub &'a Judgement, pub Feedback);

impl Display for Details<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(result, policy) = self;
        match result.verdict {
            Verdict::Missing => writeln!(f, "Nothing was handed in."),
            // Their messages are for the teacher, and can quote a checker or name another student.
            Verdict::Je => writeln!(f, "This could not be graded, through no fault of yours."),
            Verdict::Skip => writeln!(f, "Your teacher needs to look at this before it can be graded."),
            _ if *policy == Feedback::Score => Ok(()),
            Verdict::Ce => block(
                f,
                "It did not compile",
                &without_folders(result.message.as_deref().unwrap_or_default()),
            ),
            _ => {
                writeln!(f, "{}.", passed(result))?;
                let line =
                    |it: &GroupResult| format!("Group {}: {}", it.name, score(Some(it.score), it.max_score));
                result.groups.iter().try_for_each(|group| writeln!(f, "{}", line(group)))
            }
        }
    }
}

fn tests(f: &mut Formatter, result: &Judgement, policy: Feedback) -> fmt::Result {
    if result.tests.is_empty() || result.verdict == Verdict::Je || policy == Feedback::Score {
        return Ok(());
    }
    writeln!(f)?;
    let width = result.tests.iter().map(|test| test.name.chars().count()).max().unwrap_or(0).min(60);
    for test in &result.tests {
        writeln!(f, "  {:width$}  {:4} {}", test.name, test.verdict, test.verdict.meaning())?;
        if test.verdict.is_failure() && (test.sample || policy == Feedback::Full) {
            Failure(test).to_string().lines().try_for_each(|line| writeln!(f, "      {line}"))?;
            writeln!(f)?;
        }
    }
    Ok(())
}

/// All that is known of a failed test.
pub struct Failure<'a>(pub &'a TestResult);

impl Display for Failure<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(test) = self;
        // Where the problem's own data has slashes, what looks like a path is no place on this machine.
        let input = test.evidence.iter().flat_map(|evidence| &evidence.input);
        let answer = diff(test).iter().filter(|line| line.side != Side::Output).flat_map(|line| &line.pieces);
        let is_data = test.verdict == Verdict::Wa && input.chain(answer).any(|text| text.contains('/'));
        let told = |text: &str| if is_data { text.to_owned() } else { without_folders(text) };
        test.message.iter().try_for_each(|message| writeln!(f, "{}", told(message.trim_end())))?;
        hint(test).iter().try_for_each(|hint| writeln!(f, "Hint: {}", told(hint)))?;
        for line in diff(test) {
            writeln!(f, "{:>8} {:>3} | {}", side(line), line.number, told(&line.pieces.concat()))?;
        }
        exhibits(test).into_iter().try_for_each(|(title, text)| match title {
            ERROR_OUTPUT => block(f, title, &without_folders(text)),
            _ => block(f, title, &told(text)),
        })
    }
}

fn block(f: &mut Formatter, title: &str, text: &str) -> fmt::Result {
    writeln!(f, "{title}:")?;
    text.lines().try_for_each(|line| writeln!(f, "  {line}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn traces_lose_their_folders_and_code_stays() {
        let build = "/home/Jo O'Doe/.cache/judge/builds/0123456789abcdef0123456789abcdef";
        let cases = [
            (format!("File \"{build}/p/a.py\", line 3"), "File \"p/a.py\", line 3"),
            (format!("at f ({build}/a.js:1:2)"), "at f (a.js:1:2)"),
            ("File \"/home/Jo Doe/.pyenv/lib/json/decoder.py\"".into(), "File \"decoder.py\""),
            ("from /usr/include/c++/12/map:3,\n/usr/bin/ld: /tmp/c.o: in".into(), "from map:3,\nld: c.o: in"),
            ("x = a / b / c; /* d/e/ */ y = a/b/c".into(), "x = a / b / c; /* d/e/ */ y = a/b/c"),
        ];
        cases.iter().for_each(|(trace, told)| assert_eq!(without_folders(trace), *told));
    }
}
