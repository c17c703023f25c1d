//! Groups students by their mistakes, so that each is explained once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::count;
use crate::grading::gradebook::Gradebook;
use crate::grading::{first_error, how_it_crashed};
use crate::results::{Fix, HintKind, Judgement, TestResult, Verdict};

/// Fewer who agree say little about a test.
const QUORUM: usize = 3;

pub struct TriageGroup<'a> {
    pub problem: &'a str,
    /// Indices into the gradebook's students.
    pub students: Vec<usize>,
    pub cause: Cause<'a>,
}

pub enum Cause<'a> {
    /// Most of those who ran this test agree on an answer that is not the expected one.
    Suspect {
        test: &'a TestResult,
        ran: usize,
    },
    /// The first student's result on a test, where all of them fail only by their formatting.
    Formatting(&'a TestResult),
    /// The first student's, where one kind of edit makes all of them pass.
    Fix(&'a Fix),
    /// The first student's results on the tests where all gave one wrong output.
    Output(Vec<&'a TestResult>),
    /// The first student's result on a test where all crashed in one way.
    Crash(&'a TestResult),
    Compile(&'a str),
}

impl<'a> TriageGroup<'a> {
    pub fn is_suspect(&self) -> bool {
        matches!(self.cause, Cause::Suspect { .. })
    }

    pub fn headline(&self) -> String {
        let size = self.students.len();
        match &self.cause {
            Cause::Suspect { test, ran } => {
                format!("test {} may be wrong: {size} of {ran} students agree on another answer", test.name)
            }
            Cause::Output(tests) => {
                let others = match tests.len() - 1 {
                    0 => String::new(),
                    others => format!(" and {}", count(others, "other test")),
                };
                let what = if digest(tests[0]).is_some() { "output" } else { "value" };
                format!("{size} students gave the same wrong {what} on {}{others}", tests[0].name)
            }
            Cause::Formatting(_) => format!("{size} students are right but for their formatting"),
            Cause::Fix(fix) => format!("{size} students pass all tests with the same fix: {}", fix.change),
            Cause::Crash(_) => format!("{size} students crashed in the same way"),
            Cause::Compile(_) => format!("{size} students got the same compile error"),
        }
    }

    pub fn example(&self) -> Option<&'a TestResult> {
        match &self.cause {
            Cause::Suspect { test, .. } | Cause::Crash(test) | Cause::Formatting(test) => Some(test),
            Cause::Output(tests) => tests.first().copied(),
            Cause::Compile(_) | Cause::Fix(_) => None,
        }
    }

    pub fn message(&self) -> Option<&'a str> {
        match self.cause {
            Cause::Compile(error) => Some(error),
            Cause::Crash(test) => how_it_crashed(test),
            _ => self.example()?.message.as_deref(),
        }
    }
}

/// Suspect tests come first, then the largest groups.
pub fn triage(book: &Gradebook) -> Vec<TriageGroup<'_>> {
    let mut groups = Vec::new();
    for (index, problem) in book.problems.iter().enumerate() {
        let results: Vec<&Judgement> = book.results_for(index).collect();
        let mut alike = alike_outputs(&results);
        let mut causes = take_suspects(&mut alike, &results);
        let mut is_placed = vec![false; results.len()];
        let formatting = by_formatting(&results, &mut is_placed);
        causes.extend(
            formatting.filter(|(students, _)| causes.iter().all(|(suspects, _)| suspects != students)),
        );
        causes.extend(by_fix(&results, &mut is_placed));
        causes.extend(by_output(&alike, &results, is_placed));
        causes.extend(by_crash(&results));
        causes.extend(by_compile_error(&results));
        for (students, cause) in causes {
            groups.push(TriageGroup { problem: &problem.name, students, cause });
        }
    }
    groups.sort_by_key(|group| (!group.is_suspect(), Reverse(group.students.len())));
    groups
}

/// Those all of whose failures are of case, blanks or punctuation.
fn by_formatting<'a>(results: &[&'a Judgement], is_placed: &mut [bool]) -> Option<(Vec<usize>, Cause<'a>)> {
    let mut students = Vec::new();
    for (student, result) in results.iter().enumerate().filter(|(_, result)| result.verdict == Verdict::Wa) {
        let failures = result.tests.iter().filter(|test| test.verdict.is_failure());
        let mut kinds = failures.map(|test| test.hint.as_ref().map(|hint| hint.kind));
        if kinds.all(|kind| matches!(kind, Some(HintKind::Case | HintKind::Spacing | HintKind::Formatting))) {
            students.push(student);
        }
    }
    let example = results[*students.first()?].deciding_test().filter(|_| students.len() > 1)?;
    for &student in &students {
        is_placed[student] = true;
    }
    Some((students, Cause::Formatting(example)))
}

fn by_fix<'a>(results: &[&'a Judgement], is_placed: &mut [bool]) -> Vec<(Vec<usize>, Cause<'a>)> {
    let mut alike = BTreeMap::new();
    for (student, result) in results.iter().enumerate().filter(|(student, _)| !is_placed[*student]) {
        if let Some(fix) = &result.fix {
            alike.entry(&fix.change).or_insert((Vec::new(), Cause::Fix(fix))).0.push(student);
        }
    }
    let groups: Vec<_> = alike.into_values().filter(|(students, _)| students.len() > 1).collect();
    for &student in groups.iter().flat_map(|(students, _)| students) {
        is_placed[student] = true;
    }
    groups
}

/// A test's place, and the digest of a wrong output on it. A unit test has its assertion's message for that.
type WrongOutput<'a> = (usize, &'a str);

/// The students who gave each wrong output.
type Alike<'a> = BTreeMap<WrongOutput<'a>, Vec<usize>>;

fn wrong_outputs(result: &Judgement) -> Vec<WrongOutput<'_>> {
    let mut outputs = Vec::new();
    for (place, test) in result.tests.iter().enumerate() {
        if test.verdict == Verdict::Wa
            && test.evidence.is_some()
            && let Some(output) = digest(test).or(test.message.as_deref())
        {
            outputs.push((place, output));
        }
    }
    outputs
}

fn digest(test: &TestResult) -> Option<&str> {
    test.evidence.as_ref()?.output_digest.as_deref()
}

/// Only the outputs that several students gave.
fn alike_outputs<'a>(results: &[&'a Judgement]) -> Alike<'a> {
    let mut alike = Alike::new();
    for (student, result) in results.iter().enumerate() {
        for output in wrong_outputs(result) {
            alike.entry(output).or_default().push(student);
        }
    }
    alike.retain(|_, students| students.len() > 1);
    alike
}

/// Takes out the outputs that most of those who ran a test agree on.
fn take_suspects<'a>(alike: &mut Alike, results: &[&'a Judgement]) -> Vec<(Vec<usize>, Cause<'a>)> {
    let mut groups = Vec::new();
    for (&(place, _), students) in alike.iter_mut() {
        let test = &results[students[0]].tests[place];
        let is_answer = test.hint.as_ref().is_none_or(|hint| {
            !matches!(hint.kind, HintKind::NoOutput | HintKind::FileIo | HintKind::ReturnsNone)
        });
        // Different mistakes may fail an assertion in the same words.
        if students.len() >= QUORUM && is_answer && digest(test).is_some() {
            let tests = results.iter().filter_map(|result| result.tests.get(place));
            let ran = tests.filter(|test| test.verdict == Verdict::Ac || test.verdict.is_failure()).count();
            if students.len() * 2 > ran {
                groups.push((std::mem::take(students), Cause::Suspect { test, ran }));
            }
        }
    }
    alike.retain(|_, students| !students.is_empty());
    groups
}

/// Each student joins only the largest group that they fit, or one mistake would be listed for every test.
fn by_output<'a>(
    alike: &Alike<'a>,
    results: &[&'a Judgement],
    mut is_placed: Vec<bool>,
) -> Vec<(Vec<usize>, Cause<'a>)> {
    let mut groups = Vec::new();
    let mut queue: BinaryHeap<_> =
        alike.iter().map(|(&output, students)| (students.len(), Reverse(output))).collect();
    while let Some((size, Reverse(output))) = queue.pop() {
        let students = unplaced(&alike[&output], &is_placed);
        // Groups only shrink, so one that is still as large as when it was queued is the largest.
        if students.len() < size {
            if students.len() > 1 {
                queue.push((students.len(), Reverse(output)));
            }
            continue;
        }
        let first = results[students[0]];
        let mut tests = Vec::new();
        for output @ (place, _) in wrong_outputs(first) {
            if alike.get(&output).is_some_and(|others| unplaced(others, &is_placed) == students) {
                tests.push(&first.tests[place]);
            }
        }
        for &student in &students {
            is_placed[student] = true;
        }
        groups.push((students, Cause::Output(tests)));
    }
    groups
}

fn unplaced(students: &[usize], is_placed: &[bool]) -> Vec<usize> {
    students.iter().copied().filter(|&student| !is_placed[student]).collect()
}

/// By each student's first crash.
fn by_crash<'a>(results: &[&'a Judgement]) -> Vec<(Vec<usize>, Cause<'a>)> {
    let mut alike = BTreeMap::new();
    for (student, result) in results.iter().enumerate() {
        let Some(crash) = result.tests.iter().find(|test| test.verdict == Verdict::Re) else { continue };
        // A signal says little, so the cause that the sanitizers found must be the same too.
        let cause = crash.hint.as_ref().map(|hint| hint.kind as u8);
        let (students, _) =
            alike.entry((how_it_crashed(crash), cause)).or_insert((Vec::new(), Cause::Crash(crash)));
        students.push(student);
    }
    alike.into_values().filter(|(students, _)| students.len() > 1).collect()
}

fn by_compile_error<'a>(results: &[&'a Judgement]) -> Vec<(Vec<usize>, Cause<'a>)> {
    let mut alike: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (student, result) in results.iter().enumerate().filter(|(_, result)| result.verdict == Verdict::Ce) {
        if let Some(error) = result.message.as_deref().and_then(first_error) {
            alike.entry(error).or_default().push(student);
        }
    }
    let shared = alike.into_iter().filter(|(_, students)| students.len() > 1);
    shared.map(|(error, students)| (students, Cause::Compile(error))).collect()
}
