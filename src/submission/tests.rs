//! What each set of files resolves to.

use std::sync::LazyLock;

use super::*;
use crate::support::atomic::put;
use crate::support::file::slashed;
use crate::syntax::Reader;

static LANGUAGES: LazyLock<Languages> = LazyLock::new(|| Languages::new(&Default::default()).unwrap());

const C_MAIN: &str = "int main() { return add(getchar()); }";
const C_ADD: &str = "int add(int a) { return a; }";
const PY_ADD: &str = "def add(a, b): return a + b";
const JAVA_MAIN: &str = "public class Main { public static void main(String[] a) { new Calc(System.in); } }";

type Files<'a> = &'a [(&'a str, &'a str)];

/// A name that starts with `+` is one of the problem's files, and one that starts with `!` is picked.
fn resolved(files: Files, mut requirements: Requirements) -> Result<Resolution, String> {
    let folder = tempfile::tempdir().unwrap();
    let reader = Reader::for_tests();
    let (own, given) = (folder.path().join("own"), folder.path().join("given"));
    for (name, text) in files {
        let home = if name.starts_with('+') { &given } else { &own };
        put(&home.join(name.trim_start_matches(['+', '!'])), text).unwrap();
    }
    if given.exists() {
        requirements.includes.push(("default".into(), given));
    }
    let tree = FileTree::read(list(&own, Links::Refuse, &|_| false).unwrap(), &LANGUAGES, &reader);
    let given = Given::load(&requirements, &LANGUAGES, &reader).unwrap();
    // Resolving must need nothing more of the disk.
    drop(folder);
    let is_picked = |id: &FileId| files.iter().any(|(name, _)| *name == format!("!{}", tree[*id].item.path));
    let request = Request {
        languages: &LANGUAGES,
        requirements: &requirements,
        given: &given,
        language: None,
        picks: &Vec::from_iter(tree.ids().filter(is_picked)),
        claim: &|_| Claim::Meant,
        keeps_name: &|_| false,
    };
    resolve(&tree, &request).map_err(|why| match why {
        Unresolved::Ambiguous(ids) => Vec::from_iter(ids.iter().map(|&id| &*tree[id].item.path)).join(" or "),
        Unresolved::NoSource => "no source".into(),
    })
}

/// Each row is the files and then the program: the files that rules read, and after `|` the alternatives.
fn check(requirements: &Requirements, rows: &[(Files, &str)]) {
    for (files, expected) in rows {
        let found = resolved(files, requirements.clone()).map(|resolution| {
            let own = resolution.chosen.used_files();
            let mut words: Vec<String> = own.iter().map(|file| slashed(&file.name)).collect();
            words.extend(resolution.alternatives.iter().map(|(name, _)| format!("| {name}")));
            words.join(" ")
        });
        assert_eq!(found.unwrap_or_else(|why| why), *expected, "{files:?}");
    }
}

#[test]
fn each_clue_tells_two_programs_apart() {
    let notebook = r#"{"cells": [{"cell_type": "code", "source": "2"}]}"#;
    check(
        Requirements::NONE,
        &[
            (&[("a.py", "1"), ("b.py", "2")], "a.py or b.py"),
            (&[("main.py", "input()"), ("!b.py", "2")], "b.py"),
            (&[("old/main.py", "input()"), ("b.py", "2")], "b.py | old/main.py"),
            (&[("b_old.py", "input()"), ("b.py", "2")], "b.py | b_old.py"),
            (&[("main.py", "print('hi')"), ("b.py", "input()")], "b.py | main.py"),
            (&[("tests/main.py", "input()"), ("b.py", "input(1)")], "b.py | tests/main.py"),
            (&[("main.py", "1"), ("b.py", "2"), ("Makefile", "run: b.py")], "b.py | main.py"),
            (&[("a.py", "1"), ("main.py", "2")], "main.py | a.py"),
            (&[("a.py", "if __name__: 1"), ("b.py", "import a")], "b.py a.py | a.py"),
            (&[("a.py", "1"), ("b.py", "if __name__: 2")], "b.py | a.py"),
            (&[("a.ipynb", notebook), ("b.py", "1")], "b.py | a.ipynb"),
            (&[("a.pdf", "")], "no source"),
        ],
    );
}

#[test]
fn a_word_in_a_name_makes_no_backup() {
    check(
        Requirements::NONE,
        &[
            (&[("cards.py", PY_ADD), ("old_maid.py", "import cards")], "old_maid.py cards.py"),
            (&[("demo.py", "1"), ("old_maid/game.py", "input()")], "old_maid/game.py | demo.py"),
            (&[("main.c", C_MAIN), ("draft_picks.c", C_ADD)], "main.c draft_picks.c"),
            (&[("old/a.py", "import b"), ("old/b.py", "1")], "a.py b.py"),
        ],
    );
}

#[test]
fn a_program_is_what_its_code_leads_to() {
    check(
        Requirements::NONE,
        &[
            (&[("m.c", C_MAIN), ("lib/u.c", C_ADD), ("scratch.c", "int f() {}")], "m.c lib/u.c"),
            (&[("m.c", C_MAIN), ("u.c", C_ADD), ("old/u.c", "int add() {}")], "m.c u.c | old/u.c"),
            (&[("m.c", C_MAIN), ("u.c", C_ADD), ("u-1.c", "int add() {}")], "u-1.c or u.c"),
            (&[("m.c", C_MAIN), ("u.c", C_ADD), ("!u-1.c", "int add() {}")], "m.c u.c"),
            (&[("a.py", "import b"), ("b.py", "1"), ("b copy.py", "1"), ("run.sh", "1")], "a.py b.py"),
            (
                &[("x.java", JAVA_MAIN), ("y.java", "class Calc {}"), ("z.java", "class Z {}")],
                "Main.java y.java",
            ),
            (&[("a.py", "1"), ("setup.py", "2"), ("check.py", "import unittest"), ("b.py", " ")], "a.py"),
        ],
    );
}

#[test]
fn a_driver_gets_the_file_that_does_its_job() {
    let driver = ("+main.py", "import helper, math, calc\nprint(calc.add(1, 2))");
    let helper = ("+helper.py", "def read(): 1");
    check(
        Requirements::NONE,
        &[
            (&[driver, helper, ("hw.py", "import helper\ndef add(): 1")], "calc.py"),
            (&[driver, helper, ("math.py", PY_ADD), ("demo.py", "input()")], "calc.py"),
            (&[driver, helper, ("main.py", PY_ADD), ("helper.py", "def read(): 2")], "calc.py"),
            (&[driver, ("calc.py", "def add(): pass"), ("mine.py", PY_ADD)], "calc.py | mine.py"),
            (&[driver, ("old/calc.py", "def add(): pass"), ("mine.py", PY_ADD)], "calc.py"),
            (&[driver, ("v1/calc.py", "add = max"), ("v2/calc.py", PY_ADD)], "v1/calc.py or v2/calc.py"),
            (&[("+main.c", C_MAIN), ("a.c", C_ADD), ("demo.c", "int main() {}")], "a.c"),
        ],
    );
}

#[test]
fn the_assignment_settles_what_it_names() {
    let files = Requirements { files: vec!["two.py".into()], ..Requirements::default() };
    check(&files, &[(&[("two.py", "1"), ("main.py", "input()")], "two.py"), (&[("hw.py", "1")], "two.py")]);
    check(
        &Requirements { problem: "two-sum".into(), ..Requirements::default() },
        &[
            (&[("Two_Sum.py", "input(1)"), ("main.py", "input()")], "Two_Sum.py | main.py"),
            (&[("two_sum.py", "def f(): 1"), ("main.py", "import two_sum")], "main.py two_sum.py"),
        ],
    );
    let library =
        Requirements { modules: vec!["calc.py".into()], is_library: true, ..Requirements::default() };
    check(
        &library,
        &[
            (&[("src/calc.py", "1"), ("main.py", PY_ADD)], "src/calc.py"),
            (&[("hw.py", PY_ADD), ("main.py", "import x")], "calc.py | main.py"),
            (&[("a.py", PY_ADD), ("b.py", "def f(): 1")], "a.py or b.py"),
        ],
    );
    let project = Requirements { build: Some(ShellLine("make".into())), ..Requirements::default() };
    let scratch = ("scratch.c", "void check() { qsort(); }");
    check(&project, &[(&[("a.c", C_MAIN), ("u.c", C_ADD), scratch, ("Makefile", "a: a.c u.c")], "a.c u.c")]);
}

#[test]
fn data_goes_where_a_string_leads_and_no_string_changes() {
    let source = r"open('../d/N.txt'), open('d\\n.txt'), open('/home/ada/n.txt')";
    let project = resolved(&[("src/a.py", source), ("d/n.txt", "")], Requirements::default()).unwrap().chosen;
    assert_eq!(project.bundle.bytes(&project.entry), source.as_bytes());
    for name in ["../d/N.txt", r"d\n.txt", "d/n.txt"] {
        assert_eq!(slashed(&project.data[&PathBuf::from(name)]), "d/n.txt");
    }
    assert_eq!(project.depth, 1);
    assert_eq!(
        project.doubts,
        [Note::PathOutOfReach { file: "a.py".into(), path: "/home/ada/n.txt".into() }]
    );
}

#[test]
fn a_string_finds_a_data_file_that_a_platform_has_numbered() {
    let files = [("a.py", "open('w.txt'), open('x.txt')"), ("w-1.txt", ""), ("x-1.txt", ""), ("x.txt", "")];
    let data = resolved(&files, Requirements::default()).unwrap().chosen.data;
    assert_eq!(["w.txt", "x.txt"].map(|name| slashed(&data[&PathBuf::from(name)])), ["w-1.txt", "x.txt"]);
}

#[test]
fn a_repair_changes_only_code_and_only_in_a_second_try() {
    let given = "#include <conio.h>\nvoid main() { puts(\"getch()\"); getch(); /* getch() */ return; }";
    let project = resolved(&[("a.c", given)], Requirements::default()).unwrap().chosen;
    assert_eq!(project.bundle.bytes(&project.entry), given.as_bytes());
    let repaired = project.repaired(&Reader::for_tests()).unwrap();
    let expected = "\nint main() { puts(\"getch()\"); getchar(); /* getch() */ return 0; return 0; }";
    assert_eq!(str::from_utf8(repaired.bundle.bytes(&project.entry)).unwrap(), expected);
    assert!(repaired.repaired(&Reader::for_tests()).is_none());
}

#[test]
fn a_java_file_is_named_as_its_compiler_insists() {
    for (name, source, expected) in [
        (
            "a.java",
            "// public class No\nclass A { public class B {} }\n@Deprecated public final class Größe<T> {}",
            "Größe.java",
        ),
        ("a-b.java", "class A { public static class B {} void main() {} }", "a-b.java"),
        ("a.java", "public class Slip { void f() { int } }", "Slip.java"),
        ("ida-ash.java", "public class Helper {}\nvoid main() {}", "Main_ida_ash.java"),
        ("Sum.java", "void main() {}", "Sum.java"),
    ] {
        assert_eq!(
            slashed(&resolved(&[(name, source)], Requirements::default()).unwrap().chosen.entry),
            expected
        );
    }
}

#[test]
fn any_mixture_of_files_resolves_or_is_refused() {
    let folders = ["", "", "src/", "old/", "tests/", "calc/", "+"];
    let names = [
        "main.py",
        "calc.py",
        "calc-1.py",
        "__init__.py",
        "helper.py",
        "a.c",
        "main.c",
        "a.h",
        "Main.java",
        "x",
    ];
    let texts = [PY_ADD, "import helper, calc\ncalc.add()", C_MAIN, C_ADD, "#include \"a.h\"", JAVA_MAIN, ""];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut programs = 0;
    for _ in 0..400 {
        let mut paths = vec![rng.choice(names).unwrap().to_owned()];
        paths.extend(
            (0..rng.usize(..6))
                .map(|_| [rng.choice(folders), rng.choice(names)].map(Option::unwrap).concat()),
        );
        let files = Vec::from_iter(paths.iter().map(|path| (path.as_str(), rng.choice(texts).unwrap())));
        let modules = if rng.bool() { vec!["calc.py".into()] } else { Vec::new() };
        let requirements =
            Requirements { is_library: !modules.is_empty() && rng.bool(), modules, ..Default::default() };
        if let Ok(resolution) = resolved(&files, requirements) {
            assert!(resolution.chosen.bundle.holds(&resolution.chosen.entry), "{files:?}");
            programs += 1;
        }
    }
    assert!(programs > 200);
}
