//! A contest's problems in one flat folder, where `a_1.in` is a test for `a.cpp` and `b_1.in` is not.

use std::path::Path;

use crate::problem::{Parts, Task, Test, folder};

/// Leaves a folder of plain pairs only the tests that are named after the solution, if the others are for other
/// problems.
pub fn narrow(problem: &mut Parts, solution: &Path) {
    let is_plain = problem.is_native
        && problem.scoring.groups.len() == 1
        && matches!(problem.task, Task::Batch(_))
        && problem.tests.iter().all(Test::is_pair);
    let Some(label) = is_plain.then(|| label_of(problem, solution)).flatten() else { return };

    let (own, others): (Vec<_>, Vec<_>) =
        problem.unanswered.drain(..).partition(|it| is_for(&it.name, &label));
    problem.unanswered = own;
    problem.faults.retain(|fault| others.iter().all(|test| fault.path.as_deref() != Some(test.input.path())));
    let mut tests = std::mem::take(&mut problem.tests);
    tests.retain(|test| is_for(&test.name, &label));
    problem.share_by_weight(tests, problem.scoring.root().points);
    problem.name.clone_from(&label);
    problem.label = Some(label);
}

/// The solution's name, or its first word as in `a_brute.py`.
fn label_of(problem: &Parts, solution: &Path) -> Option<String> {
    let names = || problem.tests.iter().chain(&problem.unanswered).map(|test| test.name.as_str());
    let stem = solution.file_stem()?.to_str()?;
    let first_word = stem.split(is_separator).next()?;
    let label = [stem, first_word].into_iter().find(|label| names().any(|name| is_for(name, label)))?;
    let others: Vec<&str> = names().filter(|name| !is_for(name, label)).collect();

    // A solution such as `max.py` may be named like a kind of test by chance, so there must be a second sign.
    let neighbours = folder::list(solution.parent()?).unwrap_or_default();
    let has_own_solution = |name: &&str| {
        let sources = neighbours.iter().filter(|entry| entry.path.extension() == solution.extension());
        let mut stems = sources.filter_map(|entry| entry.path.file_stem()?.to_str());
        stems.any(|stem| is_for(name, stem) && !is_kind_of_test(stem))
    };
    let is_contest = (is_lettered(label) && others.iter().any(|name| is_lettered(name)))
        || (!is_kind_of_test(label) && others.iter().any(has_own_solution));
    is_contest.then(|| label.to_owned())
}

/// Whether a test's name starts with the label, as `a1`, `A_2`, `a/3` and `a` do, and `ab1` does not.
fn is_for(test: &str, label: &str) -> bool {
    let Some((start, rest)) = test.split_at_checked(label.len()) else { return false };
    let is_set_apart = match rest.chars().next() {
        Some(next) if next.is_ascii_digit() => !label.ends_with(|last: char| last.is_ascii_digit()),
        Some(next) => is_separator(next),
        // `1.py` and `2.py` are more likely two tries than the solutions to `1.in` and `2.in`.
        None => label.starts_with(char::is_alphabetic),
    };
    !label.is_empty() && start.eq_ignore_ascii_case(label) && is_set_apart
}

/// Whether it starts with a letter that stands alone.
fn is_lettered(name: &str) -> bool {
    name.chars().take_while(|letter| letter.is_alphabetic()).count() == 1
}

fn is_kind_of_test(word: &str) -> bool {
    const KINDS: [&str; 12] = [
        "test", "sample", "secret", "small", "big", "large", "min", "max", "random", "gen", "stress", "edge",
    ];
    KINDS.iter().any(|kind| word.eq_ignore_ascii_case(kind))
}

fn is_separator(letter: char) -> bool {
    matches!(letter, '_' | '-' | '.' | '/' | ' ')
}
