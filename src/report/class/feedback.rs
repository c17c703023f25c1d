//! A file for each student. A program can echo its input, so nothing of a secret test is told but its verdict.

use std::fmt::{self, Display, Formatter};
use std::io::{Cursor, Write};
use std::sync::LazyLock;

use regex::Regex;

use super::{Exhibit, diff, exhibits, hint, passed, side};
use crate::compare::Side;
use crate::grading::gradebook::Platform;
use crate::grading::{Breakdown, Grade, Grades, ProblemGrade, Score};
use crate::problem::Feedback;
use crate::report::note;
use crate::results::{Judgement, Outcome, TestResult, Verdict};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::{escape_line, escape_text, pattern};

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
    let trace = FOLDERS.replace_all(&redact_paths(trace), "$1").into_owned();
    // Elsewhere, what looks like a drive and its folders is a text with escapes.
    if cfg!(windows) { without_drives(&trace) } else { trace }
}

fn without_drives(trace: &str) -> String {
    pattern!(r#"\b[A-Za-z]:[\\/](?:[^\\/:*?"<>|%\n]+[\\/])+"#).replace_all(trace, "").into_owned()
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
        for (trace, told) in &cases {
            assert_eq!(without_folders(trace), *told);
        }
        let trace = r#"File "C:\Users\Jo Doe\Lib\json.py", in C:/gcc/include/map:3: printf("n:\t%d\n")"#;
        assert_eq!(without_drives(trace), r#"File "json.py", in map:3: printf("n:\t%d\n")"#);
    }
}
