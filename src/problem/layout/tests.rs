//! Every layout in use, and what lies around among tests.

use crate::problem::fixture::{Tree, names};

const LAYOUTS: [(&str, &str, &str); 14] = [
    ("#.in", "#.out", "#"),
    ("#.in", "#.ans", "#"),
    ("#.IN", "#.OUT", "#"),
    ("#.in.txt", "#.expected.txt", "#"),
    ("input#.txt", "output#.txt", "#"),
    ("in/#.txt", "out/#.txt", "#"),
    ("in/#.in", "out/#.out", "#"),
    ("input/input0#.txt", "output/output0#.txt", "0#"),
    ("0#", "0#.a", "0#"),
    ("test#/input.txt", "test#/expected.txt", "test#"),
    ("x.in.#", "x.out.#", "x.#"),
    ("x.in#", "x.out#", "x#"),
    ("case_#_input.txt", "case_#_expected_output.txt", "case_#"),
    ("#.txt", "#.ans", "#"),
];

#[test]
fn every_layout_pairs_up_and_a_missing_answer_is_a_fault() {
    for (input, answer, name) in LAYOUTS {
        for folder in ["", "tests/"] {
            let file = |pattern: &str, n: &str| format!("{folder}{}", pattern.replace('#', n));
            let files = [file(input, "2"), file(answer, "2"), file(input, "10"), file(answer, "10")];
            let litter = "sol.cpp Makefile notes.txt README.md .DS_Store ._2.in 2.in~ libm.a";
            let tree = Tree::of(&format!("{} {litter}", files.join(" "))).with("a.out", b"\x7fELF");
            let problem = tree.load().unwrap();
            assert_eq!(names(&problem), ["2", "10"].map(|n| name.replace('#', n)).join(" "));
            assert_eq!(problem.tests[1].input.path(), tree.root.join(&files[2]));
            assert_eq!(problem.tests[1].answer, Some(tree.root.join(&files[3]).into()));
            assert_eq!(
                [&problem.diagnostics.faults, &problem.diagnostics.warnings],
                [&Vec::new(); 2],
                "{input}"
            );

            let tree = tree.with(file(input, "3"), "");
            let problem = tree.load().unwrap();
            assert_eq!((problem.tests.len(), problem.diagnostics.faults.len()), (2, 1), "{input}");
            assert_eq!(problem.diagnostics.faults[0].path, Some(tree.root.join(file(input, "3"))));
            assert_eq!(problem.unanswered[0].answer, Some(tree.root.join(file(answer, "3")).into()));

            let added = problem.origin.new_tests.clone().unwrap();
            let tree = tree.with(added.join("new.in"), "").with(added.join("new.out"), "");
            assert_eq!(tree.load().unwrap().tests.len(), 3, "{input}");
        }
    }
}

#[test]
fn samples_come_first_and_only_they_are_shown() {
    let problem =
        Tree::of("").pairs("tests", "a secret/sample1 secret/10 secret/2 sample/1 Sample2").load().unwrap();
    assert_eq!(names(&problem), "Sample2 sample/1 a secret/2 secret/10 secret/sample1");
    assert_eq!(problem.tests.iter().filter(|test| test.sample).count(), 2);
}

#[test]
fn a_out_is_an_answer_unless_it_is_a_program() {
    assert_eq!(names(&Tree::of("a.in a.out").load().unwrap()), "a");
    let problem = Tree::of("a.in a.ans b.in b.out").with("a.out", b"\x7fELF").load().unwrap();
    assert_eq!(problem.tests[0].answer, Some(problem.root.join("a.ans").into()));
    assert_eq!(
        Tree::of("a.in b.in b.out").with("a.out", b"\x7fELF").load().unwrap().diagnostics.faults.len(),
        1
    );
}

#[test]
fn two_answers_must_agree_and_a_stray_one_is_a_warning() {
    assert!(Tree::of("1.in 1.out 1.ans").load().unwrap_err().message.contains("two answers"));
    let problem = Tree::of("1.in 2.out input.txt").with("1.out", "7\r\n").with("1.ans", "7").load().unwrap();
    assert_eq!(
        (problem.tests.len(), problem.diagnostics.faults.len(), problem.diagnostics.warnings.len()),
        (1, 0, 2)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn any_name_will_do() {
    let mut tree = Tree::of("");
    for name in ["-rf".as_bytes(), "тест 一".as_bytes(), b"\xfe", b"\xff", b"\x1b[2J"] {
        tree = [".in", ".out"].iter().fold(tree, |tree, end| {
            tree.with(crate::support::file::name_of_bytes(&[name, end.as_bytes()].concat()), "")
        });
    }
    assert_eq!(names(&tree.load().unwrap()), r"-rf \x1B[2J \xFE \xFF тест 一");
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_their_targets_kept_secret() {
    let outside = Tree::of("more/1.in more/1.out answer");
    let tree = Tree::of("tests/2.in")
        .link("tests/2.out", outside.root.join("answer"))
        .link("tests/more", outside.root.join("more"))
        .link("tests/again", ".")
        .link("tests/knot", "knot");
    let problem = tree.load().unwrap();
    assert_eq!(
        (names(&problem).as_str(), problem.diagnostics.faults.len(), problem.diagnostics.warnings.len()),
        ("2 more/1", 0, 2)
    );
    for secret in [outside.root.join("answer"), outside.root.join("more"), tree.root.clone()] {
        assert!(problem.origin.secrets.contains(&secret));
    }
    assert_eq!(tree.link("tests/3.in", "nowhere").load().unwrap().diagnostics.faults.len(), 1);
}

#[test]
fn arguments_and_files_belong_to_their_test() {
    let tree = Tree::of("1.in 1.out 1.files/9.in").with("1.args", "\u{feff}-n 'a b'\r\n");
    let problem = tree.load().unwrap();
    assert_eq!((problem.tests.len(), problem.diagnostics.faults.len()), (1, 0));
    assert_eq!(problem.tests[0].args, ["-n", "a b"]);
    assert_eq!(problem.tests[0].files, Some(tree.root.join("1.files")));
    assert!(tree.with("1.args", "'open").load().is_err());
}

#[test]
fn nesting_has_a_limit_and_no_tests_is_a_fault() {
    let error =
        Tree::of("problem.toml").with("problem.toml", "").pairs(&"a/".repeat(40), "1").load().unwrap_err();
    assert!(error.message.contains("32 folders"), "{error}");
    assert!(Tree::of("notes.txt").load().unwrap().diagnostics.faults[0].message.contains("no tests"));
}
