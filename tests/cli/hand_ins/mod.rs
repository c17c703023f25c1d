//! From a hand-in to a program: what works on its author's machine works here, under `run` and `grade` alike.

mod agreement;
mod drivers;
mod projects;

use serde_json::Value;

use crate::support::*;

/// Files, each with its text.
type Tree<'a> = &'a [(&'a str, &'a str)];

/// A problem `sum`, which adds two numbers on two lines.
fn sum() -> Place {
    let place = Place::new();
    place.file("sum/tests/1.in", "2\n3\n").file("sum/tests/1.out", "5\n");
    place.file("sum/problem.toml", "time_limit = 10");
    place
}

fn write(place: &Place, folder: &str, tree: Tree) {
    for (name, text) in tree {
        place.file(&format!("{folder}/{name}"), text);
    }
}

/// Grades `class`, runs each student's folder too, and gives the results of grading once the two agree.
fn judge_both_ways(place: &Place) -> Value {
    let graded = place.judge("grade class -p sum --out out --format json").json();
    let results = graded["results"].as_array().unwrap();
    let folders: Vec<_> =
        results.iter().map(|result| format!("class/{}", result["student"].as_str().unwrap())).collect();
    let ran = Ran::of(place.command("run -p sum --format json").args(&folders)).json();
    assert_eq!(ran["results"].as_array().unwrap().len(), results.len());
    for (graded, ran) in results.iter().zip(ran["results"].as_array().unwrap()) {
        let outcome = |result: &Value| ["verdict", "score", "language"].map(|key| result[key].clone());
        // Only a grading asks whether the machine is to blame, since a solver's machine is their own.
        if graded["message"].to_string().contains("not installed here") {
            assert_eq!(ran["verdict"], "RE", "{ran:#}");
            continue;
        }
        assert_eq!(outcome(graded), outcome(ran), "{graded:#}\n{ran:#}");
    }
    graded
}

/// Each student hands in a tree, and gets the verdict before it.
fn assert_class(place: &Place, class: &[(&str, &str, Tree)]) -> Value {
    for (student, _, tree) in class {
        write(place, &format!("class/{student}"), tree);
    }
    let graded = judge_both_ways(place);
    let mut wrong = Vec::new();
    for (student, verdict, _) in class {
        let result =
            graded["results"].as_array().unwrap().iter().find(|result| result["student"] == *student);
        wrong.extend(
            result.filter(|result| result["verdict"] != *verdict).map(|result| format!("{result:#}")),
        );
        assert!(result.is_some(), "{student} is not in the results");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    graded
}

/// What the teacher is told of a student: `repairs` or `notes`.
fn told(graded: &Value, student: &str, key: &str) -> String {
    graded["students"].as_array().unwrap().iter().find(|own| own["id"] == student).unwrap()[key].to_string()
}

/// Compiles `kit.Add`, whose method `of` adds two numbers, into a jar of this name.
fn jar(place: &Place, name: &str) {
    place.file(
        "../kit/Add.java",
        "package kit; public class Add { public static int of(int a, int b) { return a + b; } }",
    );
    Ran::of(place.program("javac").args(["-d", "../kit/out", "../kit/Add.java"])).exits(0);
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("kit/Add.class", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut zip, &std::fs::read(place.path("../kit/out/kit/Add.class")).unwrap())
        .unwrap();
    place.file(name, zip.finish().unwrap().into_inner());
}

/// A Java class whose `main` reads `a` and `b`, and prints `value`.
fn java_main(head: &str, class: &str, value: &str) -> String {
    format!(
        "{head}\npublic class {class} {{ public static void main(String[] args) throws Exception {{\n\
         var in = new java.util.Scanner(System.in); int a = in.nextInt(), b = in.nextInt();\n\
         System.out.println({value}); }} }}"
    )
}

/// A C or C++ program that reads `a` and `b`, and prints `value`.
fn c_main(head: &str, value: &str) -> String {
    format!(
        "#include <stdio.h>\n{head}\nint main() {{ int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\\n\", {value}); }}"
    )
}

const C_ADD: &str = "int add(int a, int b) { return a + b; }";
const C_HEADER: &str = "int add(int, int);";
const PY_ADD: &str = "def add(a, b): return a + b";
const PY_SUM: &str = "print(int(input()) + int(input()))";
const PY_WRONG: &str = "print(int(input()) - int(input()))";
