//! A contest's problems in one flat folder, where `a_1.in` is a test for `a.cpp` and `b_1.in` is not.

use std::collections::HashSet;
use std::path::Path;

use crate::problem::{Parts, Task, Test, folder};

/// Leaves a folder of plain pairs only the tests that are named after the solution, if the others are for other
/// problems.
pub fn narrow(problem: &mut Parts, solution: &Path) {
    let is_plain = problem.origin.is_native
        && problem.scoring.groups.len() == 1
        && matches!(problem.task, Task::Batch(_))
        && problem.tests.iter().all(Test::is_pair);
    let Some(label) = is_plain.then(|| label_of(problem, solution)).flatten() else { return };

    let (own, others): (Vec<_>, Vec<_>) =
        problem.unanswered.drain(..).partition(|it| is_for(&it.name, &label));
    problem.unanswered = own;
    problem
        .diagnostics
        .faults
        .retain(|fault| others.iter().all(|test| fault.path.as_deref() != Some(test.input.path())));
    let mut tests = std::mem::take(&mut problem.tests);
    tests.retain(|test| is_for(&test.name, &label));
    problem.share_by_weight(tests, problem.scoring.root().points);
    problem.name.clone_from(&label);
    problem.origin.label = Some(label);
}

/// The solution's name, its first word as in `a_brute.py`, or its letter as in `a2.py`.
fn label_of(problem: &Parts, solution: &Path) -> Option<String> {
    let names = || problem.tests.iter().chain(&problem.unanswered).map(|test| test.name.as_str());
    let neighbours = folder::list(solution.parent()?).unwrap_or_default();
    let sources = neighbours.iter().filter(|entry| entry.path.extension() == solution.extension());
    let stems: Vec<&str> = sources.filter_map(|entry| entry.path.file_stem()?.to_str()).collect();
    let has_own_solution = |name: &str| stems.iter().any(|stem| is_for(name, stem) && !is_kind_of_test(stem));

    let stem = solution.file_stem()?.to_str()?;
    let first_word = stem.split(is_separator).next()?;
    let letter = letter_of(stem);
    let mut labels = vec![stem, first_word];
    match letter {
        // Beside `a.cpp`, `a2.cpp` is a second try, which the test `a2` alone must not clear.
        Some(letter) if letter != first_word && stems.contains(&letter) => labels.insert(0, letter),
        letter => labels.extend(letter),
    }
    let Some(label) = labels.into_iter().find(|label| names().any(|name| is_for(name, label))) else {
        // The solution has no tests yet, and those of other problems would only mislead.
        let letters: HashSet<_> = names().filter_map(letter_of).map(str::to_lowercase).collect();
        let is_contest = letter.is_some() && letters.len() > 1 && names().any(has_own_solution);
        return is_contest.then(|| first_word.to_owned());
    };

    // A solution such as `max.py` may be named like a kind of test by chance, so there must be a second sign.
    let others = || names().filter(|name| !is_for(name, label));
    let is_contest = (letter.is_some() && others().any(|name| letter_of(name).is_some()))
        || (!is_kind_of_test(label) && others().any(has_own_solution));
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

/// The letter that it starts with, if that stands alone.
fn letter_of(name: &str) -> Option<&str> {
    let word = name.split(|letter: char| !letter.is_alphabetic()).next()?;
    (word.chars().count() == 1).then_some(word)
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
