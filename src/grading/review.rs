//! Looks over a graded class for what a teacher should see before giving out the grades. It changes no score.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use super::breakdown::Step;
use super::gradebook::{Gradebook, GradingSettings};
use super::late::Lateness;
use super::{Grade, ProblemGrade, Score};
use crate::results::{HintKind, Judgement, TestResult, Verdict};
use crate::support::system::SYSTEM;
use crate::support::text::pattern;

/// Fewer students who fail alike say little about the set-up, unless they are most of the whole class.
const QUORUM: usize = 3;

/// A reason to look at a student's grade.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Concern {
    pub kind: ConcernKind,
    pub text: String,
}

/// The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ConcernKind {
    SetUp,
    NoScore,
    Doubt,
    /// The sheet held another grade.
    Replaced,
    Repair,
}

/// A failure that so many students share that the problem or the machine is probably at fault.
pub struct SharedFailure<'a> {
    problem: &'a str,
    cause: Cause<'a>,
    /// Indices into the gradebook's students, in order.
    students: Vec<usize>,
    /// How many hand-ins have a score.
    out_of: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause<'a> {
    MissingLibrary(&'a str),
    Crash(&'a str),
    CompileError(&'a str),
    /// The right answer is among prompts or labels.
    ExtraText,
    /// The students fail in different ways, but none passes a test.
    NothingPasses,
}

impl fmt::Display for SharedFailure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} of {} hand-ins ", self.problem, self.students.len(), self.out_of)?;
        match self.cause {
            Cause::MissingLibrary(name) => write!(f, "need the library `{name}`, which was not found"),
            Cause::Crash(how) => write!(f, "crash alike: {how}"),
            Cause::CompileError(error) => write!(f, "get the same compile error: {error}"),
            Cause::ExtraText if !SYSTEM.has_prompts => f.write_str(
                "print the right answer among other text. In problem.toml, `compare = \"contains\"` allows that",
            ),
            Cause::ExtraText => f.write_str(
                "print the right answer among other text. In problem.toml, `prompts = \"ignore\"` allows prompts on \
                 the line where the input is typed, and `compare = \"contains\"` allows any other text",
            ),
            Cause::NothingPasses => write!(f, "pass no test"),
        }
    }
}

/// In the order of the problems.
pub fn shared_failures(book: &Gradebook) -> Vec<SharedFailure<'_>> {
    let mut failures = Vec::new();
    for (index, problem) in book.problems.iter().enumerate() {
        let results = book.rows().map(|row| &row.results[index]).enumerate();
        let judged: Vec<_> = results
            .filter(|(_, result)| result.score.is_some() && result.verdict != Verdict::Missing)
            .collect();
        for (cause, students) in shared_causes(&judged) {
            failures.push(SharedFailure { problem: &problem.name, cause, students, out_of: judged.len() });
        }
    }
    failures
}

/// `judged` holds one problem's results, each with its student.
fn shared_causes<'a>(judged: &[(usize, &'a Judgement)]) -> BTreeMap<Cause<'a>, Vec<usize>> {
    let mut users = HashMap::<_, usize>::new();
    let mut alike = BTreeMap::<Cause, Vec<(usize, &Judgement)>>::new();
    for &(student, result) in judged {
        *users.entry(&result.language).or_default() += 1;
        if let Some(cause) = cause_of(result) {
            alike.entry(cause).or_default().push((student, result));
        }
    }
    let mut shared = BTreeMap::new();
    for (cause, failed) in alike {
        let language = &failed[0].1.language;
        let in_language = failed.iter().filter(|(_, result)| result.language == *language).count();
        let is_most_of_class = failed.len() > 1 && failed.len() * 2 > judged.len();
        // What one toolchain lacks can only show among those who use it.
        let is_most_of_language = in_language >= QUORUM && in_language * 2 > users[language];
        // Habits of prompting differ, so a setting that is too strict catches only a part of the class.
        let are_many_prompting =
            cause == Cause::ExtraText && failed.len() >= QUORUM && failed.len() * 5 >= judged.len();
        if is_most_of_class || is_most_of_language || are_many_prompting {
            shared.insert(cause, failed.into_iter().map(|(student, _)| student).collect());
        }
    }
    let mut tests = judged.iter().flat_map(|(_, result)| &result.tests);
    if shared.is_empty() && judged.len() >= QUORUM && tests.all(|test| test.score == 0.0) {
        shared.insert(Cause::NothingPasses, judged.iter().map(|&(student, _)| student).collect());
    }
    shared
}

fn cause_of(result: &Judgement) -> Option<Cause<'_>> {
    if let Some(name) = result.missing_library() {
        return Some(Cause::MissingLibrary(name));
    }
    if result.verdict == Verdict::Ce {
        return first_error(result.message.as_deref()?).map(Cause::CompileError);
    }
    let Some(crash) = result.tests.iter().find(|test| test.verdict == Verdict::Re) else {
        let mut hints = result.tests.iter().filter_map(|test| test.hint.as_ref());
        return hints.any(|hint| hint.kind == HintKind::ExtraText).then_some(Cause::ExtraText);
    };
    how_it_crashed(crash).map(Cause::Crash)
}

/// In words that are the same for students who made the same mistake.
pub fn how_it_crashed(crash: &TestResult) -> Option<&str> {
    exception(crash).or(crash.message.as_deref())
}

/// The last exception that a trace names, with its message. Indented lines only quote the source or list frames.
fn exception(crash: &TestResult) -> Option<&str> {
    let trace = crash.evidence.as_ref()?.stderr.as_deref()?;
    let mut lines = trace.lines().rev().filter(|line| !line.starts_with([' ', '\t']));
    lines.find_map(|line| Some(pattern!(r"\w*(Error|Exception)(:.*|$)").find(line)?.as_str()))
}

/// A compiler's first error, without the file and line that differ between students.
pub fn first_error(message: &str) -> Option<&str> {
    let marked = pattern!(r"(undefined reference|[A-Za-z]*(error:|error\[|Error:)).*").find(message);
    marked
        .map(|error| error.as_str())
        .or_else(|| message.lines().find_map(|line| Some(line.split_once(": ")?.1)))
        .or(message.lines().next())
}

/// Adds each student's concerns, and puts the most urgent first.
pub fn look_over(grades: &mut [Grade], settings: &GradingSettings, shared: &[SharedFailure]) {
    for grade in grades.iter_mut() {
        let found = [own_concerns(grade), concerns_about_points(grade, settings)].concat();
        grade.concerns.extend(found);
    }
    for failure in shared {
        let concern =
            Concern { kind: ConcernKind::SetUp, text: format!("probably the set-up's fault, in {failure}") };
        for &student in &failure.students {
            let concerns = &mut grades[student].concerns;
            if let Cause::MissingLibrary(name) = failure.cause {
                concerns.retain(|own| *own != library_concern(failure.problem, name));
            }
            concerns.push(concern.clone());
        }
    }
    for grade in grades {
        grade.concerns.sort_by_key(|concern| concern.kind);
    }
}

fn concerns_about_points(grade: &Grade, settings: &GradingSettings) -> Vec<Concern> {
    let mut concerns = Vec::new();
    let unscored =
        grade.problems.iter().filter(|problem| grade.is_unscored() && problem.points.score.points.is_none());
    for ProblemGrade { result, points, .. } in unscored {
        for step in &points.steps {
            let why = match step {
                Step::Tests(Score { points: None, .. }) => why_unscored(result).to_owned(),
                Step::Manual(name, Score { points: None, .. }) => {
                    format!("the marks give no points for `{name}`")
                }
                _ => continue,
            };
            concerns.push(Concern {
                kind: ConcernKind::NoScore,
                text: format!("no score for {}: {why}", result.problem),
            });
        }
    }
    if grade.lateness == Lateness::Flagged && settings.late.is_some() && !grade.total.is_set() {
        concerns
            .push(doubt("late, but the download does not say by how much, so no points are taken".into()));
    }
    let mut deadlines = grade.student.marks.iter().filter_map(|mark| mark.due);
    if deadlines.any(|own| settings.due.is_some_and(|due| own < due)) {
        concerns.push(doubt("the marks give a deadline that is earlier than --due".into()));
    }
    let problems = grade.problems.iter().map(|problem| (Some(&*problem.assignment.name), &problem.points));
    for (problem, breakdown) in problems.chain([(None, &grade.total)]) {
        let name = problem.unwrap_or("the total");
        let is_marked = breakdown.is_set() || grade.student.marks_for(problem).any(|mark| mark.add.is_some());
        if is_marked && breakdown.score.points.is_some_and(|points| points > breakdown.score.max + 1e-6) {
            concerns.push(doubt(format!("the marks put {name} above its maximum: {}", breakdown.score)));
        }
        if breakdown.is_set() && grade.student.marks_for(problem).any(|mark| mark.add.is_some()) {
            concerns.push(doubt(format!("the marks set {name}, so their `add` has no effect")));
        }
    }
    concerns
}

fn own_concerns(Grade { student, problems, .. }: &Grade) -> Vec<Concern> {
    let mut concerns: Vec<_> = student.notes.iter().cloned().map(doubt).collect();
    for ProblemGrade { result, .. } in problems {
        if let Some(name) = result.missing_library() {
            concerns.push(library_concern(&result.problem, name));
        }
        let mut hints = result.tests.iter().filter_map(|test| test.hint.as_ref());
        if let Some(refusal) = hints.find(|hint| hint.kind == HintKind::Sandbox) {
            concerns.push(doubt(format!("{}: {}", result.problem, refusal.text)));
        }
        let has_other_files = student.hand_in(&result.problem).is_some_and(|it| !it.other_files.is_empty());
        let oddity = oddity(result, has_other_files);
        concerns.extend(oddity.map(|text| doubt(format!("{}: {text}", result.problem))));
    }
    for repair in &student.repairs {
        concerns.push(Concern { kind: ConcernKind::Repair, text: repair.clone() });
    }
    concerns
}

/// What makes a result suspect, although no test is in doubt.
fn oddity(result: &Judgement, has_other_files: bool) -> Option<&'static str> {
    let (rules, tests): (Vec<_>, Vec<_>) = result.tests.iter().partition(|test| test.rule);
    if tests.is_empty() || tests.iter().any(|test| test.verdict == Verdict::Ac) {
        return None;
    }
    let is_silent =
        |test: &&TestResult| test.hint.as_ref().is_some_and(|hint| hint.kind == HintKind::NoOutput);
    let is_read_only = |test: &&TestResult| {
        let stderr = test.evidence.as_ref().and_then(|evidence| evidence.stderr.as_deref());
        stderr.is_some_and(|stderr| pattern!("Read-only file system|Permission denied").is_match(stderr))
    };
    if tests.iter().any(is_read_only) {
        Some("the program could not write or read outside its working folder")
    } else if has_other_files && tests.iter().all(is_silent) {
        Some("the program prints nothing, so another of the files may be meant")
    } else if result.score > Some(0.0) && !rules.is_empty() && tests.iter().all(|test| test.score == 0.0) {
        Some("all its points are for rules, which an empty program keeps too")
    } else {
        None
    }
}

fn doubt(text: String) -> Concern {
    Concern { kind: ConcernKind::Doubt, text }
}

fn library_concern(problem: &str, name: &str) -> Concern {
    doubt(format!("{problem}: the library `{name}` was not found"))
}

fn why_unscored(result: &Judgement) -> &str {
    let message = match result.deciding_test() {
        Some(test) if result.verdict == Verdict::Je => &test.message,
        _ => &result.message,
    };
    message.as_deref().and_then(|message| message.lines().next()).unwrap_or(result.verdict.meaning())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grading::gradebook::tests::class;

    /// Each student has a language, and what they printed on crashing. With nothing printed, they pass.
    fn shared(students: &[(&str, &str)]) -> Vec<String> {
        let outputs: Vec<_> =
            students.iter().map(|(_, stderr)| ("Ann", if stderr.is_empty() { "." } else { "x" })).collect();
        let mut book = class(&outputs);
        for (result, (language, stderr)) in book.results.iter_mut().zip(students) {
            result.language = Some((*language).into());
            if let Some(evidence) = &mut result.tests[0].evidence {
                evidence.stderr = Some((*stderr).into());
                result.tests[0].verdict = Verdict::Re;
            }
        }
        shared_failures(&book).iter().map(SharedFailure::to_string).collect()
    }

    #[test]
    fn only_what_most_of_the_class_or_of_a_language_share_is_blamed_on_the_set_up() {
        let passes = ("python", "");
        let imports = ("python", "ModuleNotFoundError: No module named 'course'");
        let opens = (
            "java",
            "Exception in thread \"main\" java.io.FileNotFoundException: a.txt\n\tat A.main(A.java:3)",
        );
        let divides =
            ("python", "  File \"a.py\", line 1\n    raise ValueError\nZeroDivisionError: division by zero");
        let library = "sum: 2 of 3 hand-ins need the library `course`, which was not found";
        assert_eq!(shared(&[imports, passes, imports]), [library]);
        assert_eq!(
            shared(&[divides, divides]),
            ["sum: 2 of 2 hand-ins crash alike: ZeroDivisionError: division by zero"]
        );
        assert_eq!(
            shared(&[opens, opens, opens, passes, passes, passes, passes]),
            ["sum: 3 of 7 hand-ins crash alike: FileNotFoundException: a.txt"]
        );
        assert_eq!(shared(&[imports, opens, divides]), ["sum: 3 of 3 hand-ins pass no test"]);
        for class in [&[imports][..], &[imports, imports, passes, passes], &[opens, opens, passes, passes]] {
            assert!(shared(class).is_empty(), "{class:?}");
        }
    }

    #[test]
    fn a_refusal_of_the_sandbox_concerns_that_student_alone() {
        let mut book = class(&[("Ann", "x"), ("Bo", "y")]);
        book.results[0].tests[0].hint.as_mut().unwrap().kind = HintKind::Sandbox;
        let grades = crate::grading::Grades::of(&book).unwrap();
        assert_eq!(
            Vec::from_iter(grades.students.into_iter().map(|grade| grade.concerns)),
            [vec![doubt("sum: <hint of sample/0>".into())], vec![]]
        );
    }
}
