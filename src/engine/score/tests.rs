//! Scores and skips, under the rules of each format.

use super::credit::Earned;
use super::total::Total;
use super::*;
use crate::problem::Credit;
use crate::problem::fixture::Tree;
use crate::results::TestResult;
use crate::results::Verdict::{self, Ac, Je, Skip, Wa};

fn problem(tests: &str, toml: &str) -> Problem {
    Tree::of("").pairs("tests", tests).with("problem.toml", toml).load().unwrap()
}

fn results(problem: &Problem, scores: &[f64]) -> Vec<TestResult> {
    let result = |(test, &score): (&crate::problem::Test, &f64)| TestResult {
        score,
        ..TestResult::new(&test.name, test.sample, if score == 1.0 { Ac } else { Wa })
    };
    problem.tests.iter().zip(scores).map(result).collect()
}

fn add_up(problem: &Problem, results: &[TestResult]) -> Total {
    total(problem, results, &mut |_, _, _| Err("there is no grader".into())).unwrap()
}

fn score(problem: &Problem, scores: &[f64]) -> f64 {
    add_up(problem, &results(problem, scores)).score
}

#[test]
fn samples_carry_no_points_unless_alone() {
    let mixed = problem("sample/1 a b", "");
    assert_eq!([score(&mixed, &[0.0, 1.0, 1.0]), score(&mixed, &[1.0, 0.5, 0.0])], [100.0, 25.0]);
    assert_eq!(score(&problem("sample/1 sample/2", ""), &[1.0, 0.0]), 50.0);
}

#[test]
fn full_marks_add_up_exactly() {
    for count in [3, 7, 49] {
        let tests: String = (0..count).map(|test| format!("{test} ")).collect();
        for points in [0.1, 1.0, 100.0, 123_456_789.123] {
            assert_eq!(score(&problem(&tests, &format!("points = {points}")), &vec![1.0; count]), points);
        }
    }
    let problem = problem("a/1 b/1", "group = [{name = 'a', points = 0.1}, {name = 'b', points = 0.2}]");
    assert_eq!((score(&problem, &[1.0, 1.0]), max_score(&problem)), (0.3, 0.3));
}

#[test]
fn a_failed_group_with_no_points_costs_nothing_and_is_shown() {
    let problem = problem(
        "samples/1 main/1",
        "group = [{name = 'samples', points = 0}, {name = 'main', points = 100}]",
    );
    let total = add_up(&problem, &results(&problem, &[0.0, 1.0]));
    assert_eq!((total.score, total.groups[0].verdict, total.groups[1].verdict), (100.0, Wa, Ac));
}

fn subtasks() -> Problem {
    let toml = "group = [
        {name = 'a', points = 10},
        {name = 'b', points = 20, scoring = 'each'},
        {name = 'c', points = 30, scoring = 'min', requires = ['a']},
        {name = 'd', points = 40, requires = ['c']},
    ]";
    problem("a/1 a/2 b/1 b/2 c/1 c/2 d/1", toml)
}

#[test]
fn each_rule_scores_as_it_says() {
    let problem = subtasks();
    assert_eq!(score(&problem, &[1.0, 1.0, 0.5, 1.0, 0.8, 0.5, 1.0]), 10.0 + 15.0 + 15.0);
    let total = add_up(&problem, &results(&problem, &[1.0, 0.9, 1.0, 1.0, 1.0, 1.0, 1.0]));
    let verdicts: Vec<Verdict> = total.groups.iter().map(|group| group.verdict).collect();
    assert_eq!((total.score, verdicts, total.verdict), (20.0, vec![Wa, Ac, Skip, Skip], None));
}

#[test]
fn only_a_lost_group_or_a_failed_requirement_skips() {
    let problem = subtasks();
    let skipped = |test: usize, verdict, score| {
        let mut skips = Skips::new(&problem);
        skips.record(test, &TestResult { score, ..TestResult::new("", false, verdict) });
        (0..7).filter(|&test| skips.reason(test).is_some()).collect::<Vec<_>>()
    };
    assert_eq!(skipped(0, Wa, 0.5), [1, 4, 5, 6]);
    assert_eq!(skipped(1, Wa, 0.0), [4, 5, 6]);
    assert_eq!(skipped(4, Wa, 0.5), [6]);
    assert_eq!(skipped(4, Wa, 0.0), [5, 6]);
    assert!(skipped(2, Wa, 0.0).is_empty() && skipped(0, Je, 0.0).is_empty());
}

/// Runs the tests in `order`, and tells which were skipped.
fn skipped_in(problem: &Problem, results: &[TestResult], order: &[usize]) -> Vec<usize> {
    let mut skips = Skips::new(problem);
    let mut skipped = order.to_vec();
    skipped.retain(|&test| {
        let skip = skips.reason(test).is_some();
        if !skip {
            skips.record(test, &results[test]);
        }
        skip
    });
    skipped
}

fn assert_skipping_is_sound(problem: &Problem, scores: &[f64], random: &mut fastrand::Rng) {
    let mut results = results(problem, scores);
    let mut order: Vec<usize> = (0..scores.len()).collect();
    let in_order = skipped_in(problem, &results, &order);
    random.shuffle(&mut order);
    assert!(skipped_in(problem, &results, &order).iter().all(|test| in_order.contains(test)), "{scores:?}");
    let before = add_up(problem, &results);
    for test in in_order {
        results[test] = TestResult::new(&problem.tests[test].name, false, Skip);
    }
    assert_eq!(add_up(problem, &results), before, "{scores:?}");
}

#[test]
fn skipping_changes_no_score_and_holds_in_any_order() {
    let (problem, mut random) = (subtasks(), fastrand::Rng::with_seed(1));
    for _ in 0..500 {
        let scores = [(); 7].map(|()| [0.0, 0.5, 1.0, 1.0, 1.0][random.usize(..5)]);
        assert_skipping_is_sound(&problem, &scores, &mut random);
    }
}

#[test]
fn a_checker_gives_a_share_or_is_at_fault() {
    let problem = problem("1", "");
    let earned =
        |given| credit(&problem, 0, true, Some(given)).map(|earned| (earned.is_whole(), earned.score));
    assert_eq!(earned(Credit::Points(0.25)), Ok((false, 0.25)));
    assert_eq!(earned(Credit::Share(1.0 - 1e-12)), Ok((true, 1.0)));
    for nonsense in [-0.5, 1.5, f64::NAN, f64::INFINITY] {
        assert!(earned(Credit::Share(nonsense)).is_err());
    }
}

fn legacy(secret: &str) -> Tree {
    Tree::of("graders/grader.py")
        .pairs("data", "sample/1 secret/a/1 secret/a/2 secret/b/1 secret/b/2")
        .with("problem.yaml", "type: scoring")
        .with("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample")
        .with("data/secret/testdata.yaml", secret)
        .with("data/secret/a/testdata.yaml", "on_reject: break\naccept_score: 30\ngrader_flags: min")
        .with("data/secret/b/testdata.yaml", "on_reject: continue\naccept_score: 35\ngrader_flags: sum")
}

#[test]
fn the_default_grader_follows_its_flags() {
    let problem = legacy("grader_flags: first_error accept_if_any_accepted").load().unwrap();
    let outcome = |scores: &[f64]| {
        let total = add_up(&problem, &results(&problem, scores));
        (total.score, total.verdict)
    };
    assert_eq!(max_score(&problem), 100.0);
    assert_eq!(outcome(&[0.0, 1.0, 1.0, 1.0, 1.0]), (100.0, Some(Ac)));
    assert_eq!(outcome(&[1.0, 1.0, 1.0, 0.0, 1.0]), (65.0, None));
    assert_eq!(outcome(&[1.0, 1.0, 0.0, 1.0, 1.0]), (70.0, None));
}

#[test]
fn breaking_on_a_rejection_changes_no_score_and_holds_in_any_order() {
    let mut random = fastrand::Rng::with_seed(2);
    for flags in ["sum", "accept_if_any_accepted", "always_accept avg"] {
        let tree = legacy(&format!("on_reject: break\ngrader_flags: {flags}"));
        let problem = tree.with("data/testdata.yaml", "").load().unwrap();
        for _ in 0..200 {
            assert_skipping_is_sound(
                &problem,
                &[(); 5].map(|()| f64::from(random.u8(..4).min(1))),
                &mut random,
            );
        }
    }
}

#[test]
fn a_custom_grader_gets_a_line_per_member() {
    let tree =
        legacy("").with("data/secret/b/testdata.yaml", "grading: custom\ngrader_flags: x 1\nrange: 0 70");
    let problem = tree.load().unwrap();
    let graded = |reply: &str| {
        total(&problem, &results(&problem, &[1.0, 1.0, 1.0, 1.0, 0.0]), &mut |_, args, input| {
            assert_eq!((args.join(" ").as_str(), input), ("x 1", "AC 1\nWA 0\n"));
            Ok(reply.to_owned())
        })
    };
    assert_eq!((graded("AC 12.5\n").unwrap().score, max_score(&problem)), (42.5, 100.0));
    for nonsense in ["", "JE 0", "AC nan", "AC 1 2"] {
        assert!(graded(nonsense).is_err(), "{nonsense}");
    }
}

#[test]
fn a_modern_package_scores_by_its_groups() {
    let problem = Tree::of("output_validator/v.py submissions/accepted/a.py submissions/wrong_answer/b.py")
        .pairs("data", "sample/1 secret/a/1 secret/b/1 secret/b/2")
        .with("problem.yaml", "problem_format_version: 2025-09\ntype: scoring")
        .with("data/secret/a/test_group.yaml", "max_score: 20")
        .with(
            "data/secret/b/test_group.yaml",
            "max_score: 80\nscore_aggregation: sum\nrequire_pass: secret/a",
        )
        .load()
        .unwrap();
    let earned = credit(&problem, 2, true, Some(Credit::Points(10.0)));
    assert_eq!(earned, Ok(Earned { score: 0.25, points: Some(10.0) }));
    for (test, accepted, points) in [(1, true, 20.0), (2, false, 0.0), (2, true, 41.0)] {
        assert!(credit(&problem, test, accepted, Some(Credit::Points(points))).is_err());
    }
    assert_eq!(
        [score(&problem, &[0.0, 1.0, 0.25, 1.0]), score(&problem, &[1.0, 0.0, 1.0, 1.0])],
        [70.0, 0.0]
    );

    // To the package's labels, a test that was awarded points is accepted.
    let mut judgement = crate::results::Judgement::new("", "", Wa, 100.0);
    judgement.tests = results(&problem, &[1.0, 1.0, 0.25, 1.0]);
    let met = |judgement: &_| [0, 1].map(|it| problem.jury.solutions[it].meets(&problem, judgement).is_ok());
    assert_eq!(met(&judgement), [false, true]);
    judgement.tests[2].points = Some(10.0);
    assert_eq!(met(&judgement), [true, false]);
}
