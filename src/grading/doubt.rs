//! Takes the score from a failure that may come from a choice or a limit of ours.

use super::gradebook::{Student, Used};
use super::name::{file_name, problem_named, split_extension};
use crate::results::{HintKind, Judgement, Note, TestResult, Verdict};
use crate::support::text::pattern;

/// `own_notes` are the judgement's. Those of the student are about all that they handed in.
pub fn settle(judgement: Judgement, own_notes: &mut Vec<Note>, student: &Student) -> Judgement {
    if judgement.score.is_none() || !judgement.verdict.is_failure() {
        return judgement;
    }
    match cause(&judgement, own_notes, student) {
        Some(why) => {
            own_notes.retain(|note| *note != why);
            let reason = Note::FailsInDoubt { verdict: judgement.verdict, why: Box::new(why) };
            judgement.held(&reason)
        }
        None => judgement,
    }
}

fn cause(judgement: &Judgement, own_notes: &[Note], student: &Student) -> Option<Note> {
    let may_cost_points = |note: &&Note| match note {
        Note::ReferenceOverLimit { .. } | Note::TooMuchData { .. } | Note::OtherFileEarnsMore { .. } => true,
        // A program that needs the file cannot be built or crashes.
        Note::NameTaken { .. } => matches!(judgement.verdict, Verdict::Ce | Verdict::Re),
        Note::NoDriver { .. } => judgement.passed() == 0,
        _ => false,
    };
    if let Some(note) = own_notes.iter().find(may_cost_points) {
        return Some(note.clone());
    }
    if judgement.tests.iter().any(was_denied_a_file) {
        return Some(Note::OutsideWorkingFolder);
    }
    // A teacher who has said what to judge has looked at the files.
    let is_pick = |note: &Note| {
        matches!(note, Note::TookChosen { .. } | Note::TookCorrectedCopy { .. } | Note::ReplacedByCopy { .. })
    };
    if student.notes.iter().any(is_pick) {
        return None;
    }
    if let Some(unread) = student.notes.iter().find(|note| matches!(note, Note::JudgedWithout { .. })) {
        return Some(unread.clone());
    }
    let mut tests = judgement.tests.iter().filter(|test| !test.rule).peekable();
    let prints_nothing = tests.peek().is_some() && tests.all(is_silent);
    let others = &student.submission(&judgement.problem).filter(|_| prints_nothing)?.other_files;
    let other = others.iter().find(|file| may_be_source(file, &judgement.problem))?;
    Some(Note::MayBeTheProgram { file: other.name.clone() })
}

/// The same program may have had that file on its author's machine.
fn was_denied_a_file(test: &TestResult) -> bool {
    let stderr = test.evidence.as_ref().and_then(|evidence| evidence.stderr.as_deref());
    let made_forbidden_call = test.hint.as_ref().is_some_and(|hint| hint.kind == HintKind::Sandbox);
    let denial = pattern!("Read-only file system|Permission denied");
    test.verdict.is_failure() && !made_forbidden_call && stderr.is_some_and(|stderr| denial.is_match(stderr))
}

fn is_silent(test: &TestResult) -> bool {
    test.hint.as_ref().is_some_and(|hint| hint.kind == HintKind::NoOutput)
}

/// Whether it may be a program that was saved without its extension.
fn may_be_source(file: &Used, problem: &str) -> bool {
    let (stem, extension) = split_extension(&file.name);
    let is_usual = ["readme", "license", "makefile"].contains(&&*file_name(&file.name).to_lowercase());
    (extension.is_empty() && !is_usual)
        || (extension == "txt" && problem_named(stem, &[problem, "main"]).is_some())
}
