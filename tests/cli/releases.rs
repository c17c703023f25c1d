//! What users stored with a release opens, whole, in this one.
//!
//! `tests/fixtures/VERSION` was written by that release, and is never rewritten. A later one adds its own beside it.

use std::collections::HashMap;

use serde_json::Value;

use crate::needs;
use crate::support::*;

fn stored_by(release: &str) -> Place {
    let place = Place::new();
    place.copy(&format!("tests/fixtures/{release}"), "");
    place
}

/// Each student's id, their points for `double`, and their share of the maximum.
fn grades(place: &Place, out: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for row in csv::Reader::from_path(place.path(out).join("grades.csv")).unwrap().deserialize() {
        let row: HashMap<String, String> = row.unwrap();
        let max: f64 = row["max"].parse().unwrap();
        let share = row["total"].parse::<f64>().map(|total| total / max).ok();
        rows.push(format!("{} {} {share:.3?}", row["student"], row["double"]));
    }
    rows
}

fn sheets(place: &Place, out: &str) -> (Vec<String>, String) {
    (grades(place, out), place.read(&format!("{out}/canvas.csv")))
}

fn results(place: &Place, out: &str) -> Value {
    serde_json::from_str(&place.read(&format!("{out}/results.json"))).unwrap()
}

/// A later release may add fields, and may leave out one that holds nothing.
#[track_caller]
fn assert_keeps(now: &Value, stored: &Value, path: &str) {
    match stored {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_keeps(&now[name], field, &format!("{path}.{name}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map_or(0, Vec::len), items.len(), "{path}");
            for (index, item) in items.iter().enumerate() {
                assert_keeps(&now[index], item, &format!("{path}[{index}]"));
            }
        }
        Value::Number(number) => assert_eq!(now.as_f64(), number.as_f64(), "{path}"),
        _ => assert_eq!(now, stored, "{path}"),
    }
}

/// With the exit code of its grading. In 0.2 some students have no score.
const GRADED: [(&str, &str, i32); 2] = [
    ("0.1", "grade class --sheet sheet.csv", 0),
    ("0.2", "grade class --sheet sheet.csv --marks marks.csv --due 2027-03-01T12:00Z --late 10%/day", 2),
];

#[test]
fn results_are_read_and_written_again_without_loss() {
    assert_eq!(repository("tests/fixtures").read_dir().unwrap().count(), GRADED.len());
    for (release, _, code) in GRADED {
        let place = stored_by(release);
        place.judge("merge graded --out merged").exits(code);
        assert_keeps(&results(&place, "merged"), &results(&place, "graded"), release);
        assert_eq!(sheets(&place, "merged"), sheets(&place, "graded"));
    }
}

#[test]
fn a_class_is_graded_again_in_its_folder_to_the_same_grades() {
    needs!("python", "c");
    for (release, grade, code) in GRADED {
        let place = stored_by(release);
        let stored = sheets(&place, "graded");
        place.judge("run").exits(0);
        if release == "0.2" {
            // Nobody gets a zero while a submission has no row, until the marks say that it is nobody else's.
            place.file("marks.csv", place.read("marks.csv") + "13,,,,,,,guest\r\n");
        }
        let ran = place.judge(&format!("{grade} --out graded")).exits(code);
        assert!(!ran.stdout.contains("Changed grades"), "{ran:#?}");
        // 0.1 kept no ledger, so nobody can tell whether its files were edited.
        assert!(release == "0.1" || !ran.stderr.contains("edited"), "{ran:#?}");
        assert_eq!(sheets(&place, "graded"), stored);
    }
}

#[test]
fn marks_as_the_page_saved_them_are_read_whole() {
    needs!("python", "c");
    let (release, grade, code) = GRADED[1];
    let place = stored_by(release);
    place.judge(&format!("{grade} --out again")).exits(code);
    let [now, stored] = ["again", "graded"].map(|out| results(&place, out)["students"].take());
    for (index, student) in stored.as_array().unwrap().iter().enumerate() {
        assert_keeps(&now[index]["marks"], &student["marks"], &student["name"].to_string());
    }
    assert!(place.read("again/feedback/1.txt").contains("=Très bien, \"neat\"."));
}

#[test]
fn the_ledger_still_tells_a_file_that_the_teacher_edited() {
    let place = stored_by("0.2");
    place.file("graded/feedback/4.txt", "See me.");
    place.judge("merge shards/1 shards/2 --out graded").exits(2);
    let names = place.path("graded/feedback").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let edited: Vec<_> = names.filter(|name| name.to_string_lossy().contains("edited")).collect();
    assert_eq!(edited, ["4.edited.txt"]);
    assert_eq!(place.read("graded/feedback/4.edited.txt"), "See me.");
}

#[test]
fn shards_merge_with_their_notes_and_repairs() {
    let place = stored_by("0.2");
    place.judge("merge shards/1 shards/2 --out merged").exits(2);
    assert_eq!(sheets(&place, "merged"), sheets(&place, "graded"));
    let merged = results(&place, "merged");
    for shard in ["shards/1", "shards/2"] {
        let stored = results(&place, shard);
        for (list, id) in [("students", "id"), ("results", "student")] {
            for entry in stored[list].as_array().unwrap() {
                let now = merged[list].as_array().unwrap().iter().find(|it| it[id] == entry[id]).unwrap();
                let mut entry = entry.clone();
                // Copies are looked for again, in the whole class.
                entry.as_object_mut().unwrap().remove("same_as");
                assert_keeps(now, &entry, shard);
            }
        }
    }
    let page = place.read("merged/report.html");
    assert!(page.contains("renamed hw1.py to double.py") && page.contains("printf_s"));
}

#[test]
fn a_workspace_keeps_its_languages() {
    needs!("c", "unix");
    let ran = stored_by("0.2").judge("run -p double own/double.c own/double.sea --format json").exits(2);
    let results = ran.json()["results"].take();
    assert_tests(&results[0], "AC AC AC AC AC");
    // The last is a rule. 0.2 took an added language's comments for C's, and now the settings must state them.
    assert_tests(&results[1], "AC AC AC AC JE");
    ran.says("give `comments` and `strings`, or a `grammar`, in `[languages.sea]`");
}

#[test]
fn a_problem_keeps_its_plan_and_what_it_expects() {
    needs!("python");
    let place = stored_by("0.2");
    place.judge("generate -p double --check").exits(0);
    let found = place.judge("verify -p double --format json").exits(0).json();
    let scores: Vec<_> = found["results"].as_array().unwrap().iter().map(|it| &it["score"]).collect();
    assert_eq!(scores, [80.0, 40.0, 10.0]);
    // Only a test that the record knows as planned is replaced.
    place.file("problems/double/generator.py", "import sys\nprint(int(sys.argv[1]) + 3)");
    place.judge("generate -p double").exits(0);
    assert_eq!(place.read("problems/double/tests/secret/small/plan-generator-2-1.out").trim(), "10");
}

#[test]
fn every_kind_of_problem_keeps_its_settings() {
    needs!("python", "c", "sandbox");
    let found = stored_by("0.2").judge("run -p kinds --format json").exits(0).json();
    let mut judged = Vec::new();
    for result in found["results"].as_array().unwrap() {
        let tests = result["tests"].as_array().unwrap().len();
        judged.push(format!(
            "{} {} {tests}",
            result["problem"].as_str().unwrap(),
            result["score"].as_f64().unwrap()
        ));
    }
    let expected = "files 100 2, function 100 1, interactive 100 1, passes 100 1, project 100 3, prompts 5 1, unit 100 2";
    assert_eq!(judged.join(", "), expected);
}

#[test]
fn kits_judge_as_they_did() {
    needs!("python");
    let place = stored_by("0.2");
    assert_tests(&place.solve("double.py", "print(2.0 * int(input()))", "-p kit.zip"), "AC AC");
    assert_tests(&place.solve("double.py", "print(eval(input()))", "-p kit.zip"), "WA WA");
    assert_tests(&place.solve("calc.py", "def twice(n): return n + n", "-p unit-kit.zip"), "AC");
}
