//! Groups students by their mistakes, so that each is explained once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::count;
use crate::grading::gradebook::Gradebook;
use crate::grading::{first_error, how_it_crashed};
use crate::results::{HintKind, Judgement, TestResult, Verdict};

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
                format!("{size} students gave the same wrong output on {}{others}", tests[0].name)
            }
            Cause::Crash(_) => format!("{size} students crashed in the same way"),
            Cause::Compile(_) => format!("{size} students got the same compile error"),
        }
    }

    pub fn example(&self) -> Option<&'a TestResult> {
        match &self.cause {
            Cause::Suspect { test, .. } | Cause::Crash(test) => Some(test),
            Cause::Output(tests) => tests.first().copied(),
            Cause::Compile(_) => None,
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
        let causes =
            by_output(&results).into_iter().chain(by_crash(&results)).chain(by_compile_error(&results));
        groups.extend(causes.map(|(students, cause)| TriageGroup {
            problem: &problem.name,
            students,
            cause,
        }));
    }
    groups.sort_by_key(|group| (!group.is_suspect(), Reverse(group.students.len())));
    groups
}

fn wrong_output(test: &TestResult) -> Option<(&str, &str)> {
    let digest = test.evidence.as_ref().filter(|_| test.verdict == Verdict::Wa)?.output_digest.as_deref()?;
    Some((&test.name, digest))
}

fn by_output<'a>(results: &[&'a Judgement]) -> Vec<(Vec<usize>, Cause<'a>)> {
    // By a test's place and an output: who gave it.
    let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (student, result) in results.iter().enumerate() {
        for (place, test) in result.tests.iter().enumerate() {
            if let Some(output) = wrong_output(test) {
                alike.entry((place, output)).or_default().push(student);
            }
        }
    }
    let mut groups = Vec::new();
    alike.retain(|&(place, _), students| {
        let test = &results[students[0]].tests[place];
        let is_answer =
            test.hint.as_ref().is_none_or(|hint| !matches!(hint.kind, HintKind::NoOutput | HintKind::FileIo));
        if students.len() >= QUORUM && is_answer {
            let tests = results.iter().filter_map(|result| result.tests.get(place));
            let ran = tests.filter(|test| test.verdict == Verdict::Ac || test.verdict.is_failure()).count();
            if students.len() * 2 > ran {
                groups.push((std::mem::take(students), Cause::Suspect { test, ran }));
            }
        }
        students.len() > 1
    });
    // Each student joins only the largest group that they fit, or one mistake would be listed for every test.
    // Groups only shrink, so one that is still as large as when it was queued is the largest.
    let mut queue: BinaryHeap<_> =
        alike.iter().map(|(key, students)| (students.len(), Reverse(*key))).collect();
    let mut is_placed = vec![false; results.len()];
    while let Some((size, Reverse(key))) = queue.pop() {
        let left = |students: &[usize]| {
            students.iter().copied().filter(|&student| !is_placed[student]).collect::<Vec<_>>()
        };
        let students = left(&alike[&key]);
        if students.len() < size {
            queue.extend((students.len() > 1).then_some((students.len(), Reverse(key))));
            continue;
        }
        let is_shared = |&(place, test): &(usize, &'a TestResult)| {
            let others = wrong_output(test).and_then(|output| alike.get(&(place, output)));
            others.is_some_and(|others| left(others) == students)
        };
        let tests =
            results[students[0]].tests.iter().enumerate().filter(is_shared).map(|(_, test)| test).collect();
        for &student in &students {
            is_placed[student] = true;
        }
        groups.push((students, Cause::Output(tests)));
    }
    groups
}

/// By each student's first crash.
fn by_crash<'a>(results: &[&'a Judgement]) -> Vec<(Vec<usize>, Cause<'a>)> {
    let mut alike = BTreeMap::new();
    for (student, result) in results.iter().enumerate() {
        let Some(crash) = result.tests.iter().find(|test| test.verdict == Verdict::Re) else { continue };
        // A signal says little, so the cause that the sanitizers found must be the same too.
        let cause = crash.hint.as_ref().map(|hint| hint.kind as u8);
        alike
            .entry((how_it_crashed(crash), cause))
            .or_insert((Vec::new(), Cause::Crash(crash)))
            .0
            .push(student);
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
