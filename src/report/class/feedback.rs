//! A file for each student. A program can echo its input, so nothing of a secret test is told but its verdict.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use std::io::{Cursor, Write};
use std::path::Path;

use super::redact::{redact_paths, without_folders};
use super::{Exhibit, diff, exhibits, passed, side};
use crate::compare::Side;
use crate::grading::gradebook::{Platform, Student};
use crate::grading::{Breakdown, Comment, Grade, Grades, Kept, ProblemGrade, Score};
use crate::problem::{Feedback, round_points};
use crate::report::fix::place_of;
use crate::report::note;
use crate::results::{Judgement, Outcome, TestResult, Verdict};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::escape_line;

pub const ZIP: &str = "feedback.zip";
/// A line that has a comment is looked for in so many bytes of its file, and so many of its characters are quoted.
const MOST_SOURCE: u64 = 2 << 20;
const MOST_QUOTED: usize = 200;

pub struct FeedbackFile<'a> {
    /// Under `feedback/`.
    pub name: String,
    pub text: String,
    /// Whether the platform knows whom it is for.
    is_for_platform: bool,
    /// Whose own feedback it is, if it has to reach them by another way than the zip.
    to_send: Option<&'a str>,
}

/// Canvas and Moodle show a file to the whole team. Where its members' grades differ, the team's file holds only what
/// they share, and each has a file of their own.
pub fn files<'a>(grades: &'a Grades, out: &Path) -> Vec<FeedbackFile<'a>> {
    let mut teams = HashMap::<&str, Vec<&Grade>>::new();
    for grade in &grades.students {
        if let Some(team) = &grade.student.team {
            teams.entry(team).or_default().push(grade);
        }
    }
    let mut files = Vec::new();
    for grade in &grades.students {
        let student = grade.student;
        let is_for_platform = takes_zip(grades) && student.is_in_download();
        let own = redact_paths(&StudentFeedback(grade, out).to_string());
        let team = student.team.as_deref().map(|word| &teams[word][..]).filter(|members| members.len() > 1);
        let is_marked = student.is_marked() || grade.kept.is_some();
        let shared = match team {
            _ if !is_for_platform => None,
            Some(members) if members.iter().any(|member| !is_graded_alike(member, grade)) => {
                Some(TeamFeedback { grade, members, out })
            }
            None if is_marked
                && grades.book.platform == Platform::Canvas
                && student.is_under_other_name() =>
            {
                Some(TeamFeedback { grade, members: &[], out })
            }
            _ => None,
        };
        let name = student.feedback_file.clone();
        let to_send = Some(student.name.as_str()).filter(|_| takes_zip(grades) && !grade.is_missing());
        if let Some(shared) = shared {
            files.push(FeedbackFile {
                name,
                text: redact_paths(&shared.to_string()),
                is_for_platform,
                to_send: None,
            });
            files.push(FeedbackFile {
                name: student.private_feedback_file(),
                text: own,
                is_for_platform: false,
                to_send,
            });
        } else {
            files.push(FeedbackFile {
                name,
                text: own,
                is_for_platform,
                to_send: to_send.filter(|_| !is_for_platform),
            });
        }
    }
    files
}

fn is_graded_alike(one: &Grade, other: &Grade) -> bool {
    let mut problems = one.problems.iter().zip(&other.problems);
    (&one.total, &one.kept, one.lateness) == (&other.total, &other.kept, other.lateness)
        && problems.all(|(one, other)| one.points == other.points)
}

/// The files that Canvas or Moodle takes back, as the zip to upload there. Other platforms take none.
pub fn zipped(grades: &Grades, files: &[FeedbackFile]) -> Result<Option<Vec<u8>>> {
    if !takes_zip(grades) {
        return Ok(None);
    }
    let pack = || {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for file in files.iter().filter(|file| file.is_for_platform) {
            zip.start_file(&*file.name, zip::write::SimpleFileOptions::default())?;
            zip.write_all(file.text.as_bytes())?;
        }
        zip.finish()
    };
    Ok(Some(pack().context("pack the feedback", ZIP)?.into_inner()))
}

fn takes_zip(grades: &Grades) -> bool {
    matches!(grades.book.platform, Platform::Canvas | Platform::Moodle)
}

/// Names the members of teams whose own feedback the zip cannot carry.
pub fn warnings(files: &[FeedbackFile]) -> Vec<Diagnostic> {
    let names: Vec<_> = files.iter().filter_map(|file| file.to_send).map(escape_line).collect();
    if names.is_empty() {
        return Vec::new();
    }
    let warning =
        Diagnostic::new(format!("{ZIP} cannot carry feedback of their own to {}", names.join(", ")));
    vec![warning.help("send them theirs from feedback/")]
}

/// With the graded folder, which has the sources.
struct StudentFeedback<'a>(&'a Grade<'a>, &'a Path);

impl Display for StudentFeedback<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(grade, out) = self;
        writeln!(f, "Feedback for {}", escape_line(&grade.student.name))?;
        let late = if grade.is_late() { " (handed in late)" } else { "" };
        match (&grade.kept, grade.points()) {
            (Some(Kept::Excused), _) => writeln!(f, "Total: excused")?,
            (Some(Kept::Grade(cell)), None) => {
                writeln!(f, "Total: {} (as in the gradebook)", escape_line(cell))?
            }
            (Some(Kept::Grade(_)), Some(_)) => {
                writeln!(f, "Total: {} (as in the gradebook)", grade.total.score)?
            }
            (None, _) => writeln!(f, "Total: {}{late}", grade.total.score)?,
        }
        explain(f, &grade.total)?;
        comments(f, &grade.total.comments, grade.student, None, out)?;
        for problem in &grade.problems {
            let ProblemGrade { assignment, points, .. } = problem;
            let title = if grade.kept.is_some() {
                assignment.name.clone()
            } else {
                format!("{}: {}", assignment.name, points.score)
            };
            heading(f, &title)?;
            explain(f, points)?;
            comments(f, &points.comments, grade.student, Some(&assignment.name), out)?;
            // Once the points are settled, a submission that could not be judged no longer waits for them.
            let is_settled = points.is_set() || grade.total.is_set() || grade.kept.is_some();
            work(f, grade, problem, is_settled)?;
        }
        repairs(f, grade)
    }
}

/// What the tests said of a team's work, and the comments that all its members have.
struct TeamFeedback<'a> {
    grade: &'a Grade<'a>,
    /// Empty if they are not known.
    members: &'a [&'a Grade<'a>],
    out: &'a Path,
}

impl TeamFeedback<'_> {
    /// On the problem with this index, or with None on the total.
    fn comments(&self, f: &mut Formatter, problem: Option<usize>) -> fmt::Result {
        let mut lists = self
            .members
            .iter()
            .map(|member| problem.map_or(&member.total.comments, |at| &member.problems[at].points.comments));
        let mut shared = lists.next().cloned().unwrap_or_default();
        shared.retain(|comment| lists.clone().all(|list| list.contains(comment)));
        let problem = problem.map(|at| self.grade.problems[at].assignment.name.as_str());
        comments(f, &shared, self.grade.student, problem, self.out)
    }
}

impl Display for TeamFeedback<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "Feedback for your team")?;
        writeln!(f, "Each member's grade is in the gradebook.")?;
        self.comments(f, None)?;
        for (index, problem) in self.grade.problems.iter().enumerate() {
            heading(f, &problem.assignment.name)?;
            self.comments(f, Some(index))?;
            work(f, self.grade, problem, true)?;
        }
        repairs(f, self.grade)
    }
}

fn heading(f: &mut Formatter, title: &str) -> fmt::Result {
    writeln!(f, "\n{title}\n{}", "=".repeat(title.chars().count()))
}

/// What was handed in for one problem, and how it fared.
fn work(f: &mut Formatter, grade: &Grade, problem: &ProblemGrade, is_settled: bool) -> fmt::Result {
    let ProblemGrade { assignment, result, .. } = problem;
    if let Some(submission) = grade.student.submission(&assignment.name) {
        let files: Vec<&str> = submission.files.iter().map(|file| file.name.as_str()).collect();
        writeln!(f, "Files: {}", files.join(", "))?;
    }
    if result.score.is_some() || !is_settled {
        write!(f, "{}", ResultSummary(result, assignment.feedback))?;
    }
    // The edit itself may come from another student's work.
    if let Some(fix) = result.fix.as_ref().filter(|_| assignment.feedback == Feedback::Full) {
        writeln!(
            f,
            "Look at {}: with a small change from there, your program passes all tests.",
            place_of(fix)
        )?;
    }
    tests(f, result, assignment.feedback)
}

fn repairs(f: &mut Formatter, grade: &Grade) -> fmt::Result {
    let tells_more_than_scores =
        grade.problems.iter().any(|problem| problem.assignment.feedback != Feedback::Score);
    let repairs = note::for_student(&grade.student.notes);
    if tells_more_than_scores && !repairs.is_empty() {
        write!(f, "\n{repairs}")?;
    }
    Ok(())
}

/// How the points came about.
fn explain(f: &mut Formatter, breakdown: &Breakdown) -> fmt::Result {
    for step in breakdown.steps.iter().filter(|_| breakdown.is_worth_showing()) {
        writeln!(f, "  {step}")?;
    }
    Ok(())
}

/// Those on the whole come first, and then those on a place in the code, each with its line.
fn comments(
    f: &mut Formatter,
    all: &[Comment],
    student: &Student,
    problem: Option<&str>,
    out: &Path,
) -> fmt::Result {
    let mut all = all.to_vec();
    all.sort_by_key(|comment| (&comment.place.file, comment.place.line));
    for Comment { text, place } in all {
        if place.is_nowhere() {
            block(f, "Comment", text)?;
            continue;
        }
        let found = student.file_at(problem, place.file.as_deref());
        let name = found.map(|(_, file)| &file.name).or(place.file.as_ref()).map(escape_line);
        let parts = name.into_iter().chain(place.line.map(|line| format!("line {line}")));
        writeln!(f, "Comment on {}:", Vec::from_iter(parts).join(", "))?;
        if let Some(((submission, file), number)) = found.zip(place.line)
            && let Ok((source, _)) = submission.read(out, file, MOST_SOURCE)
            && let Some(line) = source.lines().nth(number.saturating_sub(1))
        {
            writeln!(f, "  {number} | {:.MOST_QUOTED$}", line.trim_end())?;
        }
        text.lines().try_for_each(|line| writeln!(f, "  {line}"))?;
    }
    Ok(())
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
                if let Some(hint) = result.luck() {
                    writeln!(f, "A test is passed only by luck: {}.", hint.text)?;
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
    if policy != Feedback::Full && tests.iter().any(|test| test.verdict == Verdict::Ce && !test.sample) {
        writeln!(
            f,
            "Hidden tests do not compile against your code. Check that it has each name that the task asks for,"
        )?;
        writeln!(f, "spelt that way and with those types.\n")?;
    }
    let mut told = HashMap::new();
    for test in tests {
        let points = test.worth.map(|worth| {
            format!(
                ", {}",
                Score { points: Some(round_points(worth * test.score)), max: round_points(worth) }
            )
        });
        writeln!(
            f,
            "  {:width$}  {:4} {}{}",
            test.name,
            test.verdict,
            test.verdict.meaning(),
            points.unwrap_or_default()
        )?;
        if !(test.sample || test.rule || policy == Feedback::Full) {
            continue;
        }
        if let Some(description) = &test.description {
            writeln!(f, "      {description}")?;
        }
        // One mistake may fail many unit tests in the same words.
        let is_error = test.worth.is_some() && matches!(test.verdict, Verdict::Ce | Verdict::Re);
        let first = *told.entry(test.message.as_ref().filter(|_| is_error)).or_insert(&test.name);
        if is_error && first != &test.name {
            writeln!(f, "      The same error as in {first}.")?;
        } else if test.verdict.is_failure() || (test.worth.is_some() && test.message.is_some()) {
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
        if let Some(hint) = &test.hint {
            writeln!(f, "Hint: {}", told(hint.for_student.as_ref().unwrap_or(&hint.text)))?;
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
