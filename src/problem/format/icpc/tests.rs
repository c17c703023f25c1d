//! Small packages in each dialect.

use std::time::Duration;

use crate::compare::Mode;
use crate::language::Source;
use crate::problem::fixture::{Tree, names};
use crate::problem::{ExpectedVerdict, TimeLimit};
use crate::results::Verdict::{Ac, Mle, Ole, Re, Tle, Wa};
use crate::support::units::Size;

fn package(files: &str, yaml: &str) -> Tree {
    Tree::of(files).pairs("data", "sample/1 secret/2 secret/10").with("problem.yaml", yaml)
}

#[test]
fn a_legacy_package_has_its_own_order_flags_and_limits() {
    let yaml =
        "name: Sum\nvalidator_flags: float_tolerance 1e-3\nlimits:\n  time_multiplier: 3\n  memroy: 9\n";
    let files =
        "data/sample/1.out submissions/accepted/a.py submissions/accepted/a.exe input_validators/v.ctd";
    let tree = package(files, yaml)
        .with("data/secret/testdata.yaml", "output_validator_flags: float_absolute_tolerance 2");
    let problem = tree.load().unwrap();
    assert_eq!(names(&problem), "sample/1 secret/10 secret/2");
    let mode = Mode::Icpc { space_sensitive: false, absolute: Some(2.0), relative: Some(1e-3) };
    assert_eq!((problem.tests[1].comparison.mode, problem.tests[1].comparison.ignore_case), (mode, true));
    assert_eq!(problem.limits.time, TimeLimit::Derived { factor: 3.0, step: Duration::from_secs(1) });
    assert_eq!((problem.limits.memory, problem.title.as_deref()), (Size::mib(2048), Some("Sum")));
    assert_eq!(
        (problem.jury.solutions.len(), problem.diagnostics.remarks.len(), problem.origin.new_tests.as_ref()),
        (1, 1, None)
    );
    let [warning] = &problem.diagnostics.warnings[..] else { panic!("{:?}", problem.diagnostics.warnings) };
    assert_eq!((warning.position, warning.help.as_deref()), (Some((5, 1)), Some("did you mean `memory`?")));
}

#[test]
fn domjudge_sets_the_time_limit_and_tags_submissions() {
    let tree = package("output_validators/v.cpp", "validation: custom multi-pass")
        .with(".timelimit", "3\r\n")
        .with("submissions/mixed/a.c", "/* @EXPECTED_RESULTS@: CORRECT, RUN-ERROR */")
        .with("submissions/wrong_answer/b.c", "// @expected_results@: TIMELIMIT,WRONG-ANSWER");
    let problem = tree.load().unwrap();
    assert_eq!((problem.limits.time, problem.task.passes()), (TimeLimit::Fixed(Duration::from_secs(3)), 2));
    assert_eq!(problem.jury.solutions[0].promises, [ExpectedVerdict::Verdict(vec![Ac, Re, Mle, Ole])]);
    assert_eq!(problem.jury.solutions[1].promises, [ExpectedVerdict::Verdict(vec![Wa])]);
    let problem = tree.with("domjudge-problem.ini", "timelimit='1.5'\n").load().unwrap();
    assert_eq!(
        (problem.limits.time, problem.diagnostics.warnings.len()),
        (TimeLimit::Fixed(Duration::from_millis(1500)), 1)
    );
}

#[test]
fn a_modern_package_has_arguments_includes_and_constants() {
    let yaml = "problem_format_version: 2025-09\ntype: [interactive]\nlimits: {time_limit: 1}\n\
                constants: {max: 100, eps: {value: 0.5, tex: half}}";
    let tree = package(
        "data/secret/2.files/x include/python3/main.py input_validators/a.py input_validators/b.py",
        yaml,
    )
    .with("output_validator/v.py", "{{max}} {{eps}} {{eps.tex}} {{other}}")
    .with("data/secret/test_group.yaml", "args: [007, a b]\noutput_validator_args: [{{max}}]")
    .with("data/secret/2.yaml", "input_validator_args: {b: [--small]}");
    let problem = tree.load().unwrap();
    let test = &problem.tests[2];
    assert_eq!((&test.args, &test.checker_args), (&vec!["007".into(), "a b".into()], &vec!["100".into()]));
    assert_eq!(test.validator_args, [vec!["007", "a b"], vec!["--small", "007", "a b"]]);
    assert!(
        test.files.is_some()
            && problem.judging.checkers.is_empty()
            && problem.diagnostics.warnings.is_empty()
    );
    assert!(problem.requirements.includes.iter().any(|(language, _)| language == "python"));
    let copy = problem.task.interactor().unwrap().source.path().unwrap();
    assert_eq!(std::fs::read_to_string(copy.join("v.py")).unwrap(), "100 0.5 half {{other}}");
    assert!(
        !copy.starts_with(&tree.root) && problem.origin.secrets.iter().any(|secret| copy.starts_with(secret))
    );
}

#[test]
fn submissions_yaml_overrides_and_adds_to_the_folders() {
    let rules = "time_limit_exceeded:\n  permitted: [AC, WA, TLE]\n\
                 '*/{a,b}.py':\n  authors: {name: A}\n  language: python3\n  sample: {permitted: [AC]}\n\
                 accepted/z.py: {model_solution: true}";
    let files = "submissions/time_limit_exceeded/a.py submissions/wrong_answer/c.py \
                 submissions/accepted/y.py submissions/accepted/z.py";
    let tree = package(files, "problem_format_version: 2025-09").with("submissions/submissions.yaml", rules);
    let problem = tree.load().unwrap();
    let [.., slow, wrong] = &problem.jury.solutions[..] else { panic!() };
    let expected = [
        ExpectedVerdict::Permitted { verdicts: vec![Ac, Wa, Tle], tests: None },
        ExpectedVerdict::Required { verdicts: vec![Tle], tests: None, pattern: None },
        ExpectedVerdict::Permitted { verdicts: vec![Ac], tests: Some(vec![0]) },
    ];
    assert_eq!(slow.promises, expected);
    assert!(slow.must_time_out && !slow.sets_time_limit && wrong.sets_time_limit);
    assert_eq!(problem.jury.reference, Some(Source::at(tree.root.join("submissions/accepted/z.py"))));
}

#[test]
fn a_broken_package_names_the_file_and_the_cause() {
    let modern = "problem_format_version: 2025-09\ntype: scoring";
    for (yaml, file, content, cause) in [
        ("", "problem.yaml", "validation: custom", "needs an output validator"),
        ("", "problem.yaml", "type: submit-answer", "submit-answer` is not supported"),
        ("", "problem.yaml", "problem_format_version: 2031-01", "2031-01"),
        ("", "problem.yaml", "limits: [", "YAML"),
        ("", "problem.yaml", "limits: {memory: lots}", "YAML"),
        ("", "problem.yaml", "limits: {time_multiplier: .nan}", "multiplier"),
        ("", "problem.yaml", "validator_flags: fuzzy", "fuzzy"),
        ("", ".timelimit", "soon", "not a plain number"),
        ("", "domjudge-problem.ini", "special_compare = float", "special_compare"),
        ("", "data/testdata.yaml", "grading: custom", "graders/"),
        ("", "data/testdata.yaml", "grader_flags: median", "median"),
        ("", "data/testdata.yaml", "range: 5", "two numbers"),
        (modern, "data/secret/test_group.yaml", "static_validation_score: 5", "static validation"),
        (modern, "data/secret/test_group.yaml", "require_pass: secret/b", "earlier group"),
        (modern, "submissions/submissions.yaml", "a: {permitted: [OK]}", "OK"),
    ] {
        let tree = package("", yaml).with(file, content);
        let error = tree.load().unwrap_err();
        assert!(error.message.contains(cause) && error.path == Some(tree.root.join(file)), "{error}");
    }
}

#[test]
#[cfg(unix)]
fn an_incomplete_test_is_a_fault_and_a_loop_is_not() {
    let tree = package("data/secret/3.in data/secret/4.ans", "")
        .link("data/secret/4.in", "gone")
        .link("data/secret/up", "..");
    let problem = tree.load().unwrap();
    assert_eq!((problem.tests.len(), problem.diagnostics.faults.len()), (3, 2));
}
