//! The class reports, on made-up results.

use std::fs;

use super::triage::triage;
use super::*;
use crate::grading::gradebook::Gradebook;
use crate::grading::gradebook::tests::class;
use crate::problem::Feedback;
use crate::results::{Note, Verdict};

const HOSTILE: &str = "</script><img src=x onerror=\"document.title='run'\">\x1b[2J";

fn feedback_of_first(book: &Gradebook) -> String {
    let out = tempfile::tempdir().unwrap();
    write(&Grades::of(book).unwrap(), out.path()).unwrap();
    fs::read_to_string(out.path().join("feedback/1.txt")).unwrap()
}

#[test]
fn feedback_tells_what_its_policy_allows() {
    let mut book = class(&[("Ann", "xx.")]);
    let mut told = |policy| {
        book.problems[0].feedback = policy;
        let text = feedback_of_first(&book);
        assert!(text.contains("33.33 / 100"), "{text}");
        ["of sample/0>", "of secret/1>", "secret/1  WA"].map(|part| text.matches(part).count())
    };
    assert_eq!(told(Feedback::Samples), [8, 0, 1]);
    assert_eq!(told(Feedback::Full), [8, 8, 1]);
    assert_eq!(told(Feedback::Score), [0, 0, 0]);
}

#[test]
fn feedback_has_the_compilers_message_but_not_the_teachers() {
    for (verdict, is_told) in [(Verdict::Ce, true), (Verdict::Je, false), (Verdict::Skip, false)] {
        let mut book = class(&[("Ann", "")]);
        let score = (verdict == Verdict::Ce).then_some(0.0);
        let result = &mut book.students[0].results[0];
        (result.verdict, result.score, result.message) = (verdict, score, Some("the words".into()));
        assert_eq!(feedback_of_first(&book).contains("the words"), is_told, "{verdict}");
    }
}

#[test]
fn triage_names_each_mistake_once_and_doubts_a_test() {
    let outputs = [".xxq", ".xxq", ".y.q", ".y.q", ".y..", "..z.", "", "", ""];
    let mut book = class(&outputs.map(|outputs| ("Ann", outputs)));
    let errors = [
        "a.c: In function 'f':\na.c:3:1: error: expected ';'",
        "b.c:9:2: error: expected ';'",
        "c.c:1:1: error: other",
    ];
    for (student, error) in book.students[6..].iter_mut().zip(errors) {
        let result = &mut student.results[0];
        (result.verdict, result.message) = (Verdict::Ce, Some(error.into()));
    }
    let groups: Vec<_> =
        triage(&book).iter().map(|group| format!("{} {:?}", group.headline(), group.students)).collect();
    assert_eq!(
        groups,
        [
            "test secret/3 may be wrong: 4 of 6 students agree on another answer [0, 1, 2, 3]",
            "3 students gave the same wrong output on secret/1 [2, 3, 4]",
            "2 students gave the same wrong output on secret/1 and 1 other test [0, 1]",
            "2 students got the same compile error [6, 7]",
        ]
    );
}

#[test]
fn the_table_fits_and_obeys_no_student() {
    let long = "長".repeat(90);
    let mut book = class(&[(HOSTILE, ".x"), (&long, ".x"), ("Cy", ".."), ("Di", "")]);
    book.students[1].notes.push(Note::ReplacedByCopy { file: long.clone() });
    book.students[2].late = true;
    let plain = |book: &Gradebook| console::strip_ansi_codes(&table(&Grades::of(book).unwrap())).into_owned();
    assert!(
        plain(&book).lines().any(|line| line.split_whitespace().eq(["Cy", "3", "AC", "100", "100", "late"]))
    );
    assert!(
        plain(&book)
            .ends_with("4 students from plain files: 3 graded, 1 missing, 1 late; mean 66.67 of 100\n")
    );
    for problems in 1..12 {
        let mut wide = book.clone();
        wide.problems = vec![book.problems[0].clone(); problems];
        for student in &mut wide.students {
            student.results = vec![student.results[0].clone(); problems];
        }
        let text = table(&Grades::of(&wide).unwrap());
        assert!(text.lines().all(|line| console::measure_text_width(line) <= 80), "{text}");
        assert!(!text.contains("\x1b[2J") && text.matches("MISSING").count() == problems, "{text}");
    }
}
