//! Finds failures that so many students share that the problem or the machine is probably at fault.

use std::collections::{BTreeMap, HashMap};

use crate::grading::gradebook::Gradebook;
use crate::results::{HintKind, Judgement, Outcome, SharedCause, SharedFailure, TestResult, Verdict};
use crate::support::text::pattern;

/// Fewer students who fail alike say little about the set-up, unless they are most of the whole class.
const QUORUM: usize = 3;

/// In the order of the problems. Each comes with its students, as ascending indices into the gradebook's.
pub fn shared_failures(book: &Gradebook) -> Vec<(SharedFailure, Vec<usize>)> {
    let mut failures = Vec::new();
    for (index, problem) in book.problems.iter().enumerate() {
        let results = book.results_for(index).enumerate();
        let judged: Vec<_> = results.filter(|(_, result)| result.outcome() == Outcome::Scored).collect();
        for (cause, students) in shared_causes(&judged) {
            let failure = SharedFailure {
                problem: problem.name.clone(),
                cause,
                failed: students.len(),
                out_of: judged.len(),
            };
            failures.push((failure, students));
        }
    }
    failures
}

/// Whether so many miss the same file that the problem must lack it. Their failures then say nothing of their work.
pub fn is_missing_file(failure: &SharedFailure) -> bool {
    let sign = pattern!("FileNotFound|NoSuchFile|ENOENT");
    failure.failed >= QUORUM && matches!(&failure.cause, SharedCause::Crash(how) if sign.is_match(how))
}

/// `judged` holds one problem's results, each with its student.
fn shared_causes(judged: &[(usize, &Judgement)]) -> BTreeMap<SharedCause, Vec<usize>> {
    let mut users = HashMap::<_, usize>::new();
    let mut alike = BTreeMap::<SharedCause, Vec<(usize, &Judgement)>>::new();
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
            cause == SharedCause::ExtraText && failed.len() >= QUORUM && failed.len() * 5 >= judged.len();
        if is_most_of_class || is_most_of_language || are_many_prompting {
            shared.insert(cause, failed.into_iter().map(|(student, _)| student).collect());
        }
    }
    let mut tests = judged.iter().flat_map(|(_, result)| &result.tests);
    if shared.is_empty() && judged.len() >= QUORUM && tests.all(|test| test.score == 0.0) {
        shared.insert(SharedCause::NothingPasses, judged.iter().map(|&(student, _)| student).collect());
    }
    shared
}

fn cause_of(result: &Judgement) -> Option<SharedCause> {
    if let Some(name) = result.missing_library() {
        return Some(SharedCause::MissingLibrary(name.to_owned()));
    }
    if result.verdict == Verdict::Ce {
        return Some(SharedCause::CompileError(first_error(result.message.as_deref()?)?.to_owned()));
    }
    let Some(crash) = result.tests.iter().find(|test| test.verdict == Verdict::Re) else {
        let mut hints = result.tests.iter().filter_map(|test| test.hint.as_ref());
        return hints.any(|hint| hint.kind == HintKind::ExtraText).then_some(SharedCause::ExtraText);
    };
    Some(SharedCause::Crash(how_it_crashed(crash)?.to_owned()))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grading::gradebook::tests::class;

    /// Each student has a language, and what they printed on crashing. With nothing printed, they pass.
    fn shared(students: &[(&str, &str)]) -> Vec<String> {
        let outputs: Vec<_> =
            students.iter().map(|(_, stderr)| ("Ann", if stderr.is_empty() { "." } else { "x" })).collect();
        let mut book = class(&outputs);
        for (student, (language, stderr)) in book.students.iter_mut().zip(students) {
            let result = &mut student.results[0];
            result.language = Some((*language).into());
            if let Some(evidence) = &mut result.tests[0].evidence {
                evidence.stderr = Some((*stderr).into());
                result.tests[0].verdict = Verdict::Re;
            }
        }
        shared_failures(&book).iter().map(|(failure, _)| failure.to_string()).collect()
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
        let library = "sum: 2 of 3 submissions need the library `course`, which was not found";
        assert_eq!(shared(&[imports, passes, imports]), [library]);
        assert_eq!(
            shared(&[divides, divides]),
            ["sum: 2 of 2 submissions crash alike: ZeroDivisionError: division by zero"]
        );
        assert_eq!(
            shared(&[opens, opens, opens, passes, passes, passes, passes]),
            ["sum: 3 of 7 submissions crash alike: FileNotFoundException: a.txt"]
        );
        assert_eq!(shared(&[imports, opens, divides]), ["sum: 3 of 3 submissions pass no test"]);
        for class in [&[imports][..], &[imports, imports, passes, passes], &[opens, opens, passes, passes]] {
            assert!(shared(class).is_empty(), "{class:?}");
        }
    }
}
