//! Which problems are meant.

use std::io::Write;
use std::path::Path;

use crate::problem::config::Settings;
use crate::problem::fixture::Tree;

/// The names of the problems, each of which its address must find again.
fn select(tree: &Tree, here: &str, wanted: &str) -> String {
    let catalog = tree.catalog(here, Settings::default());
    let wanted: Vec<String> = wanted.split_whitespace().map(String::from).collect();
    let names = catalog.select(&wanted).unwrap().problems.into_iter().map(|problem| {
        let Ok(problem) = problem else { return "broken".to_owned() };
        let again = catalog.select(std::slice::from_ref(&problem.origin.address)).unwrap().problems;
        assert_eq!((again.len(), again[0].as_ref().unwrap().tests.len()), (1, problem.tests.len()));
        problem.name.clone()
    });
    names.collect::<Vec<_>>().join(" ")
}

fn for_solution(tree: &Tree, here: &str, solution: &str) -> String {
    let found = tree
        .catalog(here, Settings::default())
        .for_solution(Some(Path::new(solution)), super::Fallback::Never);
    found.map_or_else(|error| error.help.unwrap(), |problem| problem.name.clone())
}

fn workspace() -> Tree {
    Tree::of("work/x problems/bad/problem.toml")
        .with("judge.toml", "")
        .pairs("problems/two-sum/tests/secret", "1")
        .pairs("problems/b", "small/1 large/1")
        .pairs("tests", "1")
}

#[test]
fn a_workspace_has_its_problems_and_a_broken_one_stands_alone() {
    let tree = workspace();
    for (here, wanted) in [("", ""), ("work", ""), ("", "."), ("", "problems"), ("problems", "")] {
        assert_eq!(select(&tree, here, wanted), "b broken two-sum");
    }
    assert_eq!(select(&tree, "problems/two-sum/tests/secret", ""), "two-sum");
    assert_eq!(select(&tree, "work", "TwoSum xyzzy ../problems/b b"), "two-sum xyzzy b");
    let error = tree.catalog("", Settings::default()).select(&["two-sun".into()]).err().unwrap();
    assert_eq!(error.help.unwrap(), "did you mean `two-sum`?");
}

#[test]
fn a_solution_finds_its_problem() {
    let tree = workspace();
    assert_eq!(for_solution(&tree, "problems/b", "Two_Sum.java"), "two-sum");
    assert_eq!(for_solution(&tree, "", "work/twosum/main.py"), "two-sum");
    assert_eq!(for_solution(&tree, "problems/b/small", "sol.py"), "b");
    assert_eq!(for_solution(&tree, "", "problems/b/solutions/accepted/sol.py"), "b");
    assert_eq!(for_solution(&tree, "", "sol.py"), "name one with -p: b, bad, two-sum");
    assert_eq!(for_solution(&Tree::of(""), "", "FoxAndFencing.java"), "fox-and-fencing");
    assert_eq!(for_solution(&Tree::of("1.in 1.out"), "", "xyzzy.py"), "root");
}

#[test]
fn a_lettered_solution_finds_the_one_problem_with_its_letter() {
    let tree = Tree::of("").pairs("a-sum-of-array", "1").pairs("b-one", "1").pairs("b-two", "1");
    assert_eq!(for_solution(&tree, "", "A.cpp"), "a-sum-of-array");
    assert_eq!(for_solution(&tree, "b-one", "a.cpp"), "b-one");
    assert!(for_solution(&tree, "", "b.cpp").starts_with("name one with -p"));
}

#[test]
fn a_flat_folder_is_split_only_among_several_problems() {
    for (tests, sources, solution, wanted) in [
        ("a_1 a_2 b_1", "", "a.cpp", "a_1 a_2"),
        ("A1 B1 B2", "", "b.py", "B1 B2"),
        ("a b", "", "a_brute.py", "a"),
        ("c1-1 c2-1 c10-1", "", "c1.py", "c1-1"),
        ("milk.1 gift.1", "gift.py", "milk.py", "milk.1"),
        ("1001_1 1002_1", "1002.py", "1001.py", "1001_1"),
        ("milk.1 gift.1", "", "milk.py", "gift.1 milk.1"),
        ("1 2", "2.py", "1.py", "1 2"),
        ("a 1 2", "", "a.py", "1 2 a"),
        ("max_1 random_1", "random.py", "max.py", "max_1 random_1"),
        ("a_1 b_1", "", "sol.py", "a_1 b_1"),
        ("a_1 b_1", "", "b2.py", "b_1"),
        ("a1 a2 b1", "a.py", "a2.py", "a1 a2"),
        ("a1 a2 b1", "a1.py", "a2.py", "a2"),
        ("a_1 b_1", "a.py", "c.py", ""),
        ("a b", "", "s.py", "a b"),
        ("t1 t2", "t.py", "a.py", "t1 t2"),
    ] {
        let tree = Tree::of(sources).pairs(".", tests);
        let catalog = tree.catalog("", Settings::default());
        let problem = catalog.for_solution(Some(solution.as_ref()), super::Fallback::Never).unwrap();
        let names: Vec<&str> = problem.tests.iter().map(|test| test.name.as_str()).collect();
        assert_eq!(names.join(" "), wanted, "{solution} among {tests}");
    }
}

#[test]
fn without_a_workspace_the_folders_around_decide() {
    let tree = Tree::of("empty/Makefile.in").pairs("a", "1").pairs("b/tests", "sample/1 secret/1");
    let tree = tree.link("devices/stdin", "/dev/null").link("devices/stdout", "/dev/null");
    assert_eq!(select(&tree, "", ""), "a b");
    assert_eq!(select(&tree, "b/tests/secret", ""), "b");
    let selection = tree.catalog("empty", Settings::default()).select(&[]).unwrap();
    assert!(selection.bundled_fallback);
    for problem in selection.problems.into_iter().map(Result::unwrap) {
        assert!(
            problem.tests[0].sample && problem.jury.reference.is_some() && problem.origin.new_tests.is_none()
        );
        assert_eq!(
            [&problem.diagnostics.faults, &problem.diagnostics.warnings, &problem.diagnostics.remarks],
            [&Vec::new(); 3]
        );
    }
}

#[test]
fn a_copy_of_the_samples_beside_packages_is_no_problem() {
    let tree =
        Tree::of("").with("a/problem.yaml", "").pairs("", "a/data/secret/1 b/1 handout/A/1 handout/B/1");
    assert_eq!(select(&tree, "", "."), "a b");
}

#[test]
fn a_zip_holds_one_problem_or_several() {
    let zip = |files: &str| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for file in files.split(' ') {
            zip.start_file(file, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(b"1").unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    let tree = Tree::of("")
        .with("one.zip", zip("x/in/1.txt x/out/1.txt x/in/2.txt"))
        .with("many.zip", zip("a/1.in a/1.out b/1.in b/1.out"));
    assert_eq!(select(&tree, "", "one.zip many.zip"), "one a b");
    let selection = tree.catalog("", Settings::default()).select(&["one.zip".into()]).unwrap();
    let problem = selection.problems[0].as_ref().unwrap();
    assert!(
        problem.tests[0].input.path().is_file()
            && problem.origin.secrets.contains(&tree.root.join("one.zip"))
    );
    assert_eq!(problem.diagnostics.faults[0].path, Some(tree.root.join("one.zip/x/in/2.txt")));
}

#[test]
fn a_wide_folder_loses_none_of_its_problems() {
    let tree = (0..2100).fold(Tree::of(""), |tree, number| tree.pairs(&format!("all/p{number}"), "1"));
    let selection = tree.catalog("", Settings::default()).select(&["all".into()]).unwrap();
    assert_eq!(selection.problems.iter().flatten().count(), 2100);
}
