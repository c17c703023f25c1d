//! Scores of native problems.

use super::*;
use crate::judgement::TestResult;
use crate::problem::Credit;
use crate::problem::fixture::Tree;
use crate::verdict::Verdict::{self, Ac, Je, Skip, Wa};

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
    assert_eq!([worth(&mixed, 0), worth(&mixed, 1)], [0.0, 50.0]);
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
    assert_eq!((0..7).map(|test| worth(&problem, test)).sum::<f64>(), 100.0);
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

pub fn assert_skipping_is_sound(problem: &Problem, scores: &[f64], random: &mut fastrand::Rng) {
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
    let earned = |given| credit(&problem, 0, true, Some(given)).map(|earned| (earned.verdict, earned.score));
    assert_eq!(earned(Credit::Points(0.25)), Ok((Wa, 0.25)));
    assert_eq!(earned(Credit::Share(1.0 - 1e-12)), Ok((Ac, 1.0)));
    for nonsense in [-0.5, 1.5, f64::NAN, f64::INFINITY] {
        assert!(earned(Credit::Share(nonsense)).is_err());
    }
}
