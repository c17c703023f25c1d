//! Saving, loading and merging, and a made-up class for the reports' tests.

use std::fs;

use super::*;
use crate::compare::{DiffLine, Side};
use crate::results::{Evidence, Hint, HintKind, Note, Results, SCHEMA, TestResult, Verdict, Weight};

/// A class with one problem, whose first test is a sample. Each student has a letter for each test: `.` for a pass,
/// or else the wrong output. Every text about a failure holds `<KIND of TEST>`.
pub fn class(students: &[(&str, &str)]) -> Gradebook {
    let problem = ProblemRecord { name: "sum".into(), max_score: 100.0, ..ProblemRecord::default() };
    let mut book = Gradebook {
        schema: SCHEMA,
        isolation: "namespaces".into(),
        problems: vec![problem],
        ..Default::default()
    };
    for (index, (name, outputs)) in students.iter().enumerate() {
        let id = (index + 1).to_string();
        let tests: Vec<_> =
            outputs.chars().enumerate().map(|(number, output)| test(number, output)).collect();
        let verdict = tests.iter().map(|test| test.verdict).max().unwrap_or(Verdict::Missing);
        let score = tests.iter().map(|test| test.score).sum::<f64>() * 100.0 / tests.len().max(1) as f64;
        let result = Judgement::new("sum", "sum.py", verdict, 100.0);
        let results = vec![Judgement { student: Some(id.clone()), score: Some(score), tests, ..result }];
        let feedback_file = format!("{id}.txt");
        book.students.push(Student {
            id,
            name: (*name).into(),
            feedback_file,
            results,
            ..Student::default()
        });
    }
    book
}

fn test(number: usize, output: char) -> TestResult {
    let name = format!("{}/{number}", if number == 0 { "sample" } else { "secret" });
    if output == '.' {
        return TestResult::new(&name, number == 0, Verdict::Ac);
    }
    let text = |kind: &str| format!("<{kind} of {name}>");
    let line = |side, kind| DiffLine { side, number: 1, pieces: vec!["is ".into(), text(kind)] };
    let evidence = Evidence {
        team_message: None,
        command: None,
        input: Some(text("input")),
        diff: vec![line(Side::Expected, "answer"), line(Side::Output, "line")],
        output: Some(text("output")),
        output_digest: Some(output.into()),
        stderr: Some(text("stderr")),
        dialogue: Some(text("dialogue")),
    };
    TestResult {
        message: Some(text("message")),
        hint: Some(Hint::new(HintKind::Precision, text("hint"))),
        evidence: Some(Box::new(evidence)),
        ..TestResult::new(&name, number == 0, Verdict::Wa)
    }
}

#[test]
fn saved_results_load_and_are_also_plain_results() {
    let (out, book) = (tempfile::tempdir().unwrap(), class(&[("Ann", ".x."), ("Bo", "")]));
    book.save(out.path()).unwrap();
    assert_eq!(Gradebook::load(out.path()).unwrap(), book);
    let plain: Results = serde_json::from_value(json(&book)).unwrap();
    assert_eq!(plain.results, Vec::from_iter(book.results_for(0).cloned()));
}

fn json(book: &Gradebook) -> serde_json::Value {
    let out = tempfile::tempdir().unwrap();
    book.save(out.path()).unwrap();
    serde_json::from_slice(&fs::read(out.path().join(RESULTS)).unwrap()).unwrap()
}

#[test]
fn saved_notes_keep_their_words_and_their_weight() {
    let (out, mut book) = (tempfile::tempdir().unwrap(), class(&[("Ann", ".")]));
    book.students[0].notes =
        vec![Note::TookLatestAttempt { attempts: 2 }, Note::AloneInTeam { team: "red".into() }];
    let (repair, doubt) = ("took the latest of 2 attempts", "nobody else is in the team `red`");
    let saved = &json(&book)["students"][0];
    assert_eq!([&saved["repairs"][0], &saved["notes"][0]], [repair, doubt]);
    book.save(out.path()).unwrap();
    assert_eq!(
        Gradebook::load(out.path()).unwrap().students[0].notes,
        [Note::Saved(Weight::Listed, repair.into()), Note::Saved(Weight::Doubt, doubt.into())]
    );
}

#[test]
fn newer_and_damaged_results_are_refused() {
    let out = tempfile::tempdir().unwrap();
    let mut escaping = class(&[("Ann", ".")]);
    escaping.students[0].feedback_file = "../a".into();
    let escaping = json(&escaping).to_string();
    for (text, why) in
        [(r#"{"schema": 2, "results": 7}"#, "schema 2"), ("{", "not the results"), (&escaping, "leads out")]
    {
        fs::write(out.path().join(RESULTS), text).unwrap();
        assert!(Gradebook::load(out.path()).unwrap_err().message.contains(why), "{text}");
    }
}

#[test]
fn shards_that_do_not_make_one_class_are_refused() {
    let around = tempfile::tempdir().unwrap();
    let save = |name: &str, shard: &str, change: fn(&mut Gradebook)| {
        let mut book = Gradebook { shard: Some(shard.parse().unwrap()), ..class(&[(name, ".")]) };
        change(&mut book);
        let folder = around.path().join(name);
        fs::create_dir(&folder).unwrap();
        book.save(&folder).unwrap();
        folder
    };
    let first = save("first", "1/2", |_| ());
    let cases = [
        (None, "shard 2/2 is missing"),
        (Some(first.clone()), "shard 1/2 is repeated"),
        (Some(save("a", "2/3", |_| ())), "different number"),
        (Some(save("b", "2/2", |book| book.problems[0].digest = "other".into())), "different tests"),
        (Some(save("c", "2/2", |book| book.class = "other".into())), "different submissions"),
    ];
    for (second, why) in cases {
        let folders: Vec<_> = [first.clone()].into_iter().chain(second).collect();
        assert!(Shards::load(&folders).err().unwrap().message.contains(why), "{why}");
    }
    assert!(["0/2", "3/2", "1/0", "1", "a/b"].iter().all(|text| text.parse::<Shard>().is_err()));
}

#[test]
fn the_schema_has_every_key_of_a_class_and_requires_none_of_them() {
    let schema = schema().to_value();
    let mut book = class(&[("Ann", ".")]);
    let ann = &mut book.students[0];
    for list in [&mut ann.other_names, &mut ann.other_ids, &mut ann.members] {
        list.push("a".into());
    }
    ann.part_of = Some("team".into());
    let saved = json(&book);
    let keys =
        |object: &serde_json::Value| object.as_object().unwrap().keys().cloned().collect::<BTreeSet<_>>();
    assert_eq!(keys(&schema["properties"]), keys(&saved));
    assert_eq!(keys(&schema["$defs"]["Student"]["properties"]), keys(&saved["students"][0]));
    assert_eq!(schema["required"], serde_json::json!(["schema", "isolation", "results"]));
}
