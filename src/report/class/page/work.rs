//! What one student handed in, and how it fared. No mark changes any of it.

use std::path::Path;

use serde::Serialize;

use super::words;
use crate::compare::DiffLine;
use crate::grading::UNDECIDED;
use crate::grading::gradebook::{Student, SubmissionFiles};
use crate::report::class::{diff, exhibits, passed};
use crate::report::note;
use crate::results::{Judgement, Outcome, TestResult, Verdict};
use crate::support::text::{escape_line, escape_text};
use crate::support::units::{show_points, show_time};

/// How much of one submission a page holds.
#[derive(Clone, Copy)]
pub struct Room {
    source_bytes: u64,
    /// Further failures are listed without their evidence.
    failures: usize,
}

/// The report holds the whole class at once.
pub const FOR_REPORT: Room = Room { source_bytes: 64 << 10, failures: 12 };
pub const FOR_MARKING: Room = Room { source_bytes: 512 << 10, failures: 100 };

#[derive(Serialize)]
pub struct Work<'a> {
    problems: Vec<Submission<'a>>,
    repairs: Vec<String>,
    /// Each file that was not used, and why.
    unused: Vec<[String; 2]>,
    /// Those of them that may be the one that was meant.
    candidates: Vec<&'a str>,
}

#[derive(Serialize)]
struct Submission<'a> {
    summary: Option<String>,
    /// The compiler's message, or why it was not judged.
    message: Option<String>,
    groups: Vec<String>,
    files: Vec<Source<'a>>,
    failures: Vec<Failure<'a>>,
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
struct Source<'a> {
    name: &'a str,
    text: String,
    /// Why the text is not the whole file.
    lack: Option<String>,
}

#[derive(Serialize)]
struct Fix<'a> {
    file: &'a str,
    line: usize,
    diff: String,
}

#[derive(Serialize)]
pub struct Failure<'a> {
    name: &'a str,
    verdict: Verdict,
    message: Option<&'a str>,
    hint: Option<&'a str>,
    /// The line that the hint is about.
    line: Option<u32>,
    diff: &'a [DiffLine],
    /// Each with its title. None if there was no room for the evidence.
    exhibits: Option<Vec<[&'a str; 2]>>,
}

impl<'a> Work<'a> {
    pub fn of(student: &'a Student, out: &Path, room: Room) -> Self {
        let mut problems = Vec::new();
        for result in &student.results {
            let files = student.submission(&result.problem).map(|files| sources(files, out, room));
            problems.push(Submission::of(result, files.unwrap_or_default(), room));
        }
        let undecided = student.unused.iter().filter(|unused| UNDECIDED.contains(&&*unused.reason));
        Self {
            problems,
            repairs: note::repairs(&student.notes).iter().map(escape_line).collect(),
            unused: student.unused.iter().map(|it| [&it.file, &it.reason].map(escape_line)).collect(),
            candidates: undecided.map(|unused| unused.file.as_str()).collect(),
        }
    }
}

impl<'a> Submission<'a> {
    fn of(result: &'a Judgement, files: Vec<Source<'a>>, room: Room) -> Self {
        let mut failures = Vec::new();
        for test in
            result.tests.iter().filter(|test| test.verdict.is_failure() || test.verdict == Verdict::Je)
        {
            let failure = Failure::of(test);
            let has_room = failures.len() < room.failures;
            failures.push(if has_room { failure } else { Failure { diff: &[], exhibits: None, ..failure } });
        }
        let mut groups = Vec::new();
        for group in &result.groups {
            let [score, max] = [group.score, group.max_score].map(show_points);
            groups.push(format!("Group {}: {score} / {max}", group.name));
        }
        let message = result.message.as_deref().map(escape_text);
        let is_note = result.outcome() == Outcome::Held;
        Self {
            summary: (!result.tests.is_empty())
                .then(|| format!("{}, the slowest in {}", passed(result), show_time(result.slowest()))),
            message: message.map(|message| if is_note { words::plain(&message) } else { message }),
            groups,
            files,
            failures,
            fix: result.fix.as_ref().map(|fix| Fix {
                file: &fix.file,
                line: fix.line,
                diff: escape_text(&fix.diff),
            }),
        }
    }
}

impl<'a> Failure<'a> {
    pub fn of(test: &'a TestResult) -> Self {
        Self {
            name: &test.name,
            verdict: test.verdict,
            message: test.message.as_deref(),
            hint: test.hint.as_ref().map(|hint| hint.text.as_str()),
            line: test.hint.as_ref().and_then(|hint| hint.line),
            diff: diff(test),
            exhibits: Some(
                exhibits(test).into_iter().map(|(exhibit, text)| [exhibit.title(), text]).collect(),
            ),
        }
    }
}

fn sources<'a>(submission: &'a SubmissionFiles, out: &Path, room: Room) -> Vec<Source<'a>> {
    let mut left = room.source_bytes;
    let mut sources = Vec::new();
    for file in &submission.files {
        let (text, lack) = match submission.read(out, file, left) {
            Ok((text, true)) => (text, None),
            Ok((text, false)) => (text, Some(format!("The rest is in sources/{}.", submission.folder))),
            Err(error) => (String::new(), Some(format!("This file cannot be read: {error}."))),
        };
        left = left.saturating_sub(text.len() as u64);
        sources.push(Source { name: &file.name, text: escape_text(text), lack });
    }
    sources
}
