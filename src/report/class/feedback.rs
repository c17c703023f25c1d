//! A file for each student. A program can echo its input, so nothing of a secret test is told but its verdict.

use std::fmt::{self, Display, Formatter};
use std::io::{Cursor, Write};

use super::redact::{redact_paths, without_folders};
use super::{Exhibit, diff, exhibits, hint, passed, side};
use crate::compare::Side;
use crate::grading::gradebook::Platform;
use crate::grading::{Breakdown, Grade, Grades, ProblemGrade, Score};
use crate::problem::Feedback;
use crate::report::note;
use crate::results::{Judgement, Outcome, TestResult, Verdict};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::escape_line;

pub const ZIP: &str = "feedback.zip";

/// The text of one student's file.
pub fn feedback(grade: &Grade) -> String {
    redact_paths(&StudentFeedback(grade).to_string())
}

/// The files that Canvas or Moodle takes back, as the zip to upload there. Other platforms take none.
pub fn zipped(grades: &Grades) -> Result<Option<Vec<u8>>> {
    if !takes_zip(grades) {
        return Ok(None);
    }
    let pack = || {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for grade in grades.students.iter().filter(|grade| grade.student.is_in_download()) {
            zip.start_file(&*grade.student.feedback_file, zip::write::SimpleFileOptions::default())?;
            zip.write_all(feedback(grade).as_bytes())?;
        }
        zip.finish()
    };
    Ok(Some(pack().context("pack the feedback", ZIP)?.into_inner()))
}

fn takes_zip(grades: &Grades) -> bool {
    matches!(grades.book.platform, Platform::Canvas | Platform::Moodle)
}

/// Names the members of teams whose own feedback the zip cannot carry.
pub fn warnings(grades: &Grades) -> Vec<Diagnostic> {
    let unserved =
        grades.students.iter().filter(|grade| !grade.student.is_in_download() && !grade.is_missing());
    let names: Vec<_> = unserved.map(|grade| escape_line(&grade.student.name)).collect();
    if names.is_empty() || !takes_zip(grades) {
        return Vec::new();
    }
    let warning =
        Diagnostic::new(format!("{ZIP} cannot carry feedback of their own to {}", names.join(", ")));
    vec![warning.help("send them theirs from feedback/")]
}

struct StudentFeedback<'a>(&'a Grade<'a>);

impl Display for StudentFeedback<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Grade { student, problems, total, .. } = self.0;
        writeln!(f, "Feedback for {}", escape_line(&student.name))?;
        let late = if self.0.is_late() { " (handed in late)" } else { "" };
        writeln!(f, "Total: {}{late}", total.score)?;
        explain(f, total)?;
        for ProblemGrade { assignment, result, points, .. } in problems {
            let title = format!("{}: {}", assignment.name, points.score);
            writeln!(f, "\n{title}\n{}", "=".repeat(title.chars().count()))?;
            explain(f, points)?;
            if let Some(submission) = student.submission(&assignment.name) {
                let files: Vec<&str> = submission.files.iter().map(|file| file.name.as_str()).collect();
                writeln!(f, "Files: {}", files.join(", "))?;
            }
            // Once the teacher has set the points, a submission that could not be judged no longer waits for them.
            if result.score.is_some() || !(points.is_set() || total.is_set()) {
                write!(f, "{}", ResultSummary(result, assignment.feedback))?;
            }
            tests(f, result, assignment.feedback)?;
        }
        let tells_more_than_scores =
            problems.iter().any(|problem| problem.assignment.feedback != Feedback::Score);
        let repairs = note::for_student(&student.notes);
        if tells_more_than_scores && !repairs.is_empty() {
            write!(f, "\n{repairs}")?;
        }
        Ok(())
    }
}

/// How the points came about, and the teacher's comments.
fn explain(f: &mut Formatter, breakdown: &Breakdown) -> fmt::Result {
    for step in breakdown.steps.iter().filter(|_| breakdown.is_worth_showing()) {
        writeln!(f, "  {step}")?;
    }
    breakdown.comments.iter().try_for_each(|comment| block(f, "Comment", comment))
}

/// How a submission fared, short of its single tests.
pub struct ResultSummary<'a>(pub &'a Judgement, pub Feedback);

impl Display for ResultSummary<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(result, policy) = self;
        match result.outcome() {
            Outcome::Missing => writeln!(f, "Nothing was handed in."),
            // Their messages are for the teacher, and can quote a checker or name another student.
            Outcome::JudgeError => writeln!(f, "This could not be graded, through no fault of yours."),
            Outcome::Held => writeln!(f, "Your teacher needs to look at this before it can be graded."),
            _ if *policy == Feedback::Score => Ok(()),
            // Where only some unit tests do not compile, each of them says so itself, if it may.
            _ if result.verdict == Verdict::Ce && result.tests.is_empty() => block(
                f,
                "It did not compile",
                &without_folders(result.message.as_deref().unwrap_or_default()),
            ),
            _ => {
                writeln!(f, "{}.", passed(result))?;
                for group in &result.groups {
                    let score = Score { points: Some(group.score), max: group.max_score };
                    writeln!(f, "Group {}: {score}", group.name)?;
                }
                Ok(())
            }
        }
    }
}

fn tests(f: &mut Formatter, result: &Judgement, policy: Feedback) -> fmt::Result {
    let is_listed =
        |test: &&TestResult| policy != Feedback::Score || (test.rule && test.verdict.is_failure());
    let tests: Vec<&TestResult> = result.tests.iter().filter(is_listed).collect();
    if tests.is_empty() || result.verdict == Verdict::Je {
        return Ok(());
    }
    writeln!(f)?;
    let width = tests.iter().map(|test| test.name.chars().count()).max().unwrap_or(0).min(60);
    for test in tests {
        writeln!(f, "  {:width$}  {:4} {}", test.name, test.verdict, test.verdict.meaning())?;
        if test.verdict.is_failure() && (test.sample || test.rule || policy == Feedback::Full) {
            for line in FailedTest(test).to_string().lines() {
                writeln!(f, "      {line}")?;
            }
            writeln!(f)?;
        }
    }
    Ok(())
}

/// All that is known of a failed test.
pub struct FailedTest<'a>(pub &'a TestResult);

impl Display for FailedTest<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(test) = self;
        // Where the problem's own data has slashes, what looks like a path is no place on this machine.
        let input = test.evidence.iter().flat_map(|evidence| [&evidence.command, &evidence.input]).flatten();
        let answer = diff(test).iter().filter(|line| line.side != Side::Output).flat_map(|line| &line.pieces);
        let is_data = test.verdict == Verdict::Wa && input.chain(answer).any(|text| text.contains('/'));
        let told = |text: &str| if is_data { text.to_owned() } else { without_folders(text) };
        let team_message = test.evidence.as_ref().and_then(|evidence| evidence.team_message.as_ref());
        if let Some(message) = team_message.or(test.message.as_ref()).filter(|message| !message.is_empty()) {
            writeln!(f, "{}", told(message.trim_end()))?;
        }
        if let Some(hint) = hint(test) {
            writeln!(f, "Hint: {}", told(hint))?;
        }
        for line in diff(test) {
            writeln!(f, "{:>8} {:>3} | {}", side(line), line.number, told(&line.pieces.concat()))?;
        }
        for (exhibit, text) in exhibits(test) {
            let text = if exhibit == Exhibit::ErrorOutput { without_folders(text) } else { told(text) };
            block(f, exhibit.title(), &text)?;
        }
        Ok(())
    }
}

fn block(f: &mut Formatter, title: &str, text: &str) -> fmt::Result {
    writeln!(f, "{title}:")?;
    text.lines().try_for_each(|line| writeln!(f, "  {line}"))
}
