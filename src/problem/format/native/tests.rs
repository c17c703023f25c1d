//! The keys of `problem.toml`.

use std::time::Duration;

use crate::compare::Mode;
use crate::language::Source;
use crate::problem::config::Settings;
use crate::problem::fixture::{Tree, names};
use crate::problem::{Feedback, Protocol, TimeLimit};
use crate::support::units::Size;

#[test]
fn every_key_is_read() {
    let toml = r#"
        title = "T"
        time_limit = 1.5
        wall_limit = "6s"
        memory_limit = "64 MB"
        output_limit = 1
        reference = "builtin:xyzzy"
        tolerance = 1e-6
        ignore_case = true
        binary = true
        input_file = "x.in"
        output_file = "x.out"
        points = 7
        feedback = "full"
        validator = "v.py"
        generator = "builtin:xyzzy"
        passes = 2
        checker = { source = "c.py", protocol = "icpc" }
    "#;
    let function =
        r#"function = { class = "A", method = "b", parameters = ["int[]", "String"], returns = "double" }"#;
    let signature = Tree::of("tests/1.in tests/1.out")
        .with("problem.toml", function)
        .load()
        .unwrap()
        .task
        .signature()
        .cloned();
    assert!(signature.is_some_and(|it| {
        it.method.is_some_and(|method| method.parameters[0].depth == 1 && method.name == "b")
    }));
    let tree = Tree::of("v.py c.py tests/1.in statement.md include/cpp/a.h").with("problem.toml", toml);
    let problem = tree.load().unwrap();
    assert_eq!((problem.tests.len(), problem.diagnostics.faults.len(), problem.task.passes()), (1, 0, 2));
    assert_eq!(problem.tests[0].comparison.mode, Mode::Tokens { tolerance: Some(1e-6) });
    assert_eq!(problem.jury.reference, Some(Source::Builtin("xyzzy/reference".into())));
    assert_eq!(problem.jury.validators, [Source::at(tree.root.join("v.py"))]);
    assert_eq!(
        (problem.judging.checkers[0].protocol, problem.judging.feedback),
        (Protocol::Icpc, Feedback::Full)
    );
    assert_eq!(problem.requirements.includes, [("cpp".to_owned(), tree.root.join("include/cpp"))]);
    let limits = problem.limits.of_test(Duration::from_secs(3), Size(0));
    assert_eq!((limits.wall.as_secs(), limits.memory, limits.output), (12, Size::mib(64), Size::mib(1)));

    let schema = super::schema();
    for key in format!("{toml}\n{function}").parse::<toml::Table>().unwrap().keys() {
        assert!(schema.get("properties").unwrap().get(key).is_some(), "{key}");
    }
}

#[test]
fn flags_beat_the_problem_which_beats_the_workspace() {
    let tree = Tree::of("")
        .pairs("problems/a", "1")
        .with("judge.toml", "[defaults]\ntime_limit = 9\nmemory_limit = 9\npoints = 9")
        .with("problems/a/problem.toml", "time_limit = 8\nmemory_limit = 8");
    let flags = Settings { time_limit: Some(Duration::from_secs(7)), ..Settings::default() };
    let problem = tree.catalog("", flags).for_solution(None, crate::problem::Fallback::Never).unwrap();
    assert_eq!(problem.limits.time, TimeLimit::Fixed(Duration::from_secs(7)));
    assert_eq!((problem.limits.memory, problem.scoring.root().points), (Size::mib(8), 9.0));
    let limits = problem.limits.of_test(Duration::from_secs(7), Size::mib(50));
    assert_eq!((limits.wall.as_secs(), limits.output), (15, Size::mib(100)));
}

#[test]
fn an_error_has_a_line_and_a_way_out() {
    for (toml, line, help) in [
        ("title = 'a'\ntime_limt = 1", 2, "`time_limit`"),
        ("\nrefrence = 'a'", 2, "`reference`"),
        ("reference = 'sol.py'", 1, "`sol.cpp`"),
        ("reference = 'builtin:xyzy'", 1, "`xyzzy`"),
        ("compare = 'exact'\ntolerance = 0.1", 2, "leave out"),
        ("passes = 2", 1, "icpc"),
        ("[[group]]\nname = 'a'\npoints = 1\ntime_limit = 2", 4, "above the first [heading]"),
        ("[[group]]\nname = 'a'\npoints = 1\ngenerator = []", 4, "did you mean `generate`?"),
        ("[checker]\nsource = 'sol.cpp'\nvalidator = 'sol.cpp'", 3, "above the first [heading]"),
        ("[expect]\ntime_limit = '2s'", 2, "above the first [heading]"),
        ("[expect]\ngenerate = ['sol.cpp 1']", 2, "above the first [heading]"),
        ("[checker]\nsource = 'sol.cpp'\nprotocol = 'test'", 3, "`testlib`"),
        ("\n[checker]\nprotocol = 'cms'", 2, "add it"),
        ("[[group]]\nname = 'a'\npoints = 1\nrequires = ['b']", 4, "a"),
        ("[[group]]\nname = 'a'\npoints = 1\nrequires = ['a']", 4, "remove"),
        ("[[group]]\nname = 'a'\npoints = -1", 3, "100"),
        ("points = 5\n[[group]]\nname = 'a'\npoints = 1", 1, "mend"),
        ("[function]\nclass = 'A'\nmethod = 'b'\nparameters = []\nreturns = 'map'", 5, "double"),
        ("[function]\nclass = 'A;'\nmethod = 'b'\nparameters = []\nreturns = 'int'", 2, "letters"),
    ] {
        let error = Tree::of("sol.cpp").pairs("tests/a", "1").with("problem.toml", toml).load().unwrap_err();
        assert_eq!(error.position.map(|(line, _)| line), Some(line), "{error}");
        assert!(error.to_string().contains(help), "{error}");
    }
}

#[test]
fn a_group_runs_after_those_it_requires() {
    let toml = "group = [{name = 'large', points = 70, requires = ['small']}, {name = 'small', points = 30}]";
    let tree =
        Tree::of("").pairs("tests", "large/1 secret/small/1 sample/1 extra").with("problem.toml", toml);
    let problem = tree.load().unwrap();
    assert_eq!(names(&problem), "sample/1 secret/small/1 large/1 extra");
    assert!(problem.diagnostics.warnings[0].message.contains("no group"));
}

#[test]
fn the_first_accepted_solution_is_the_reference() {
    let files = "1.in 1.out solutions/wrong_answer/a.py solutions/accepted/b.py solutions/accepted/a.out \
                 solutions/accepted/a solutions/acepted/c.py";
    let problem = Tree::of(files).load().unwrap();
    assert_eq!(problem.jury.reference, Some(Source::at(problem.root.join("solutions/accepted/b.py"))));
    assert_eq!((problem.jury.solutions.len(), problem.diagnostics.remarks.len()), (3, 1));
}
