//! A file for each student. A program can echo its input, so nothing of a secret test is told but its verdict.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use super::{diff, exhibits, hint, passed, side};
use crate::atomic;
use crate::diagnostic::Result;
use crate::gradebook::{Gradebook, Row};
use crate::judgement::{Judgement, TestResult};
use crate::problem::Feedback;
use crate::text::{printable, visible};
use crate::units::show_points;
use crate::verdict::Verdict;

pub fn write(book: &Gradebook, folder: &Path) -> Result<()> {
    atomic::write_folder(folder, |draft| {
        let text = |row| printable(Letter { book, row }.to_string());
        book.rows().try_for_each(|row| atomic::put(&draft.join(&row.student.feedback_file), text(row)))
    })
}

struct Letter<'a> {
    book: &'a Gradebook,
    row: Row<'a>,
}

impl Display for Letter<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { book, row: row @ Row { student, results } } = self;
        writeln!(f, "Feedback for {}", visible(&student.name))?;
        let late = if student.late { " (handed in late)" } else { "" };
        writeln!(f, "Total: {}{late}", score(row.total(), book.max_score()))?;
        for (problem, result) in book.problems.iter().zip(*results) {
            let title = format!("{}: {}", problem.name, score(result.score, problem.max_score));
            writeln!(f, "\n{title}\n{}", "=".repeat(title.chars().count()))?;
            if let Some(hand_in) = student.hand_in(&problem.name) {
                let files: Vec<&str> = hand_in.files.iter().map(|file| file.name.as_str()).collect();
                writeln!(f, "Files: {}", files.join(", "))?;
            }
            details(f, result, problem.feedback)?;
        }
        if !student.repairs.is_empty()
            && book.problems.iter().any(|problem| problem.feedback != Feedback::Score)
        {
            writeln!(f, "\nBefore grading, we:")?;
            student.repairs.iter().try_for_each(|repair| writeln!(f, "  - {}", visible(repair)))?;
        }
        Ok(())
    }
}

fn score(score: Option<f64>, max: f64) -> String {
    score
        .map_or("not graded yet".to_owned(), |score| format!("{} / {}", show_points(score), show_points(max)))
}

fn details(f: &mut Formatter, result: &Judgement, policy: Feedback) -> fmt::Result {
    match result.verdict {
        Verdict::Missing => return writeln!(f, "Nothing was handed in."),
        // Their messages are for the teacher, and can quote a checker or name another student.
        Verdict::Je => return writeln!(f, "This could not be graded, through no fault of yours."),
        Verdict::Skip => return writeln!(f, "Your teacher needs to look at this before it can be graded."),
        _ if policy == Feedback::Score => return Ok(()),
        Verdict::Ce => {
            return block(f, "It did not compile", result.message.as_deref().unwrap_or_default(), 0);
        }
        _ => writeln!(f, "{}.\n", passed(result))?,
    }
    for group in &result.groups {
        writeln!(f, "Group {}: {}", group.name, score(Some(group.score), group.max_score))?;
    }
    let width = result.tests.iter().map(|test| test.name.chars().count()).max().unwrap_or(0).min(60);
    for test in &result.tests {
        writeln!(f, "  {:width$}  {:4} {}", test.name, test.verdict, test.verdict.meaning())?;
        if test.verdict.is_failure() && (test.sample || policy == Feedback::Full) {
            failure(f, test)?;
        }
    }
    Ok(())
}

fn failure(f: &mut Formatter, test: &TestResult) -> fmt::Result {
    test.message
        .iter()
        .flat_map(|message| message.lines())
        .try_for_each(|line| writeln!(f, "      {line}"))?;
    hint(test).iter().try_for_each(|hint| writeln!(f, "      Hint: {hint}"))?;
    for line in diff(test) {
        writeln!(f, "      {:>8} {:>3} | {}", side(line), line.number, line.pieces.concat())?;
    }
    exhibits(test).into_iter().try_for_each(|(title, text)| block(f, title, text, 6))?;
    writeln!(f)
}

fn block(f: &mut Formatter, title: &str, text: &str, indent: usize) -> fmt::Result {
    writeln!(f, "{:indent$}{title}:", "")?;
    text.lines().try_for_each(|line| writeln!(f, "{:indent$}  {line}", ""))
}
