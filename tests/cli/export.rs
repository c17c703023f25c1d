//! `judge export`: a kit for students, and an autograder for Gradescope.

use std::io::Read;

use crate::needs;
use crate::support::*;

const SECRET: &str = "TOPSECRET";

/// Each member's name, and then its text.
fn everything_in(place: &Place, zip: &str) -> String {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(place.path(zip)).unwrap()).unwrap();
    let mut all = String::new();
    for index in 0..archive.len() {
        let mut member = archive.by_index(index).unwrap();
        all += &format!("\n== {}\n", member.enclosed_name().unwrap().display());
        member.read_to_string(&mut all).unwrap();
    }
    all
}

fn echo() -> Place {
    let place = Place::new();
    let manifest = format!("# {SECRET}\ngenerator = 'gen.sh'\n[[group]]\nname = '{SECRET}'\npoints = 8\n");
    place.file("judge.toml", "[defaults]\nignore_case = true\n");
    for (name, text) in [
        ("problem.toml", &*manifest),
        ("gen.sh", SECRET),
        ("notes.txt", SECRET),
        ("statement.md", "Say it again."),
        ("starter/echo.sh", "# Begin here"),
        ("solutions/accepted/a.sh", &format!("cat \"$@\" # {SECRET}")),
        (&format!("tests/{SECRET}/1.in"), SECRET),
        (&format!("tests/{SECRET}/1.out"), SECRET),
        ("tests/sample/1.in", "hello\n"),
        ("tests/sample/1.out", "HELLO\n"),
        ("tests/sample/2.run", "./echo tests/sample/data.text"),
        ("tests/sample/data.text", "again\n"),
        ("tests/sample/2.out", "again\n"),
        ("tests/sample/2.rc", "0"),
    ] {
        place.file(&format!("problems/echo/{name}"), text);
    }
    place
}

#[test]
fn a_kit_holds_nothing_secret_and_judges_as_the_problem_does() {
    needs!("unix");
    let place = echo();
    place.judge("export -p echo --to students --out kit.zip").exits(0);
    let all = everything_in(&place, "kit.zip");
    assert!(!all.contains(SECRET) && all.contains("Say it again.") && all.contains("Begin here"), "{all}");

    let home = Place::new();
    home.file("kit.zip", std::fs::read(place.path("kit.zip")).unwrap());
    assert_eq!(verdicts(&home.solve("a.sh", "cat \"$@\"", "-p kit.zip")["tests"]), ["AC", "AC"]);
    assert_eq!(verdicts(&home.solve("a.sh", "cat \"$@\"; exit $#", "-p kit.zip")["tests"]), ["AC", "WA"]);
}

#[test]
fn a_kit_of_unit_tests_needs_no_reference() {
    needs!("python", "pytest");
    let place = Place::new();
    place.copy("docs/examples/unit", "stack").judge("export -p stack --to students --out kit.zip").exits(0);
    let all = everything_in(&place, "kit.zip");
    assert!(["hidden", "first_out", "self.items"].iter().all(|secret| !all.contains(secret)), "{all}");
    let result = place.solve("mine.py", "class Stack(list):\n    push = print\n", "-p kit.zip");
    assert_eq!(verdicts(&result["tests"]), ["AC", "RE"]);
}

#[test]
fn what_cannot_be_exported_is_refused() {
    needs!("unix");
    let place = echo();
    place.judge("export -p echo --to students --out judge.toml").exits(2).says(".zip");
    std::fs::remove_dir_all(place.path("problems/echo/tests/sample")).unwrap();
    place.judge("export -p echo --to students --out kit.zip").exits(2).says("no test that students may see");
    assert!(!place.path("kit.zip").exists());
}

#[test]
fn an_autograder_works_in_the_platforms_layout() {
    needs!("dpkg", "c", "cpp", "python", "java");
    let place = echo();
    place.judge("export -p echo --to gradescope --out autograder.zip").exits(0);
    let root = Place::new();
    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(place.path("autograder.zip")).unwrap()).unwrap();
    archive.extract(root.path("autograder/source")).unwrap();
    std::fs::copy(root.path("autograder/source/run_autograder"), root.path("autograder/run_autograder"))
        .unwrap();

    // A test must install nothing, so this stands in for the package manager.
    let apt = root.file("bin/apt-get", "#!/bin/sh\n").path("bin/apt-get");
    Ran::of(root.program("chmod").arg("+x").arg(apt)).exits(0);
    let path = format!("{}:{}", root.path("bin").display(), std::env::var("PATH").unwrap());
    Ran::of(root.program(root.path("autograder/source/setup.sh")).env("PATH", path)).exits(0).says("echo");
    for (source, score) in [("cat \"$@\"", 8.0), ("echo hello", 0.0)] {
        root.file("autograder/submission/mine.sh", source);
        Ran::of(&mut root.program(root.path("autograder/run_autograder"))).exits(0);
        let results: serde_json::Value =
            serde_json::from_str(&root.read("autograder/results/results.json")).unwrap();
        assert_eq!((&results["score"], &results["tests"][0]["status"]), (&score.into(), &"passed".into()));
    }
}
