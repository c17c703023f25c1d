//! Sorts a problem's tests into the groups of `problem.toml`, and gives them their points.

use super::manifest::{Subtask, SubtaskRule};
use crate::problem::config::Document;
use crate::problem::plan::closest_group;
use crate::problem::scoring::{MAX_GROUPS, requirement_order};
use crate::problem::{Group, Parts, Rule, Scoring, Test, round_points};
use crate::support::diagnostic::{Diagnostic, Result};

/// Tests run group by group: samples first, then as the file lists the groups, each after those it requires.
pub fn arrange(problem: &mut Parts, tests: Vec<Test>, subtasks: &[Subtask], file: &Document) -> Result<()> {
    let locate = |error, index: usize, key| file.locate(error, &["group", &index.to_string(), key]);
    if subtasks.len() > MAX_GROUPS {
        let error = Diagnostic::new(format!("a problem may have at most {MAX_GROUPS} groups"));
        return Err(locate(error, MAX_GROUPS, "name"));
    }
    let names = || subtasks.iter().map(|subtask| subtask.name.as_str());
    let mut requires = Vec::new();
    for (index, subtask) in subtasks.iter().enumerate() {
        if names().take(index).any(|name| name == subtask.name) {
            let error = Diagnostic::new(format!("there are two groups named `{}`", subtask.name));
            return Err(locate(error.help("join them, or rename one"), index, "name"));
        }
        let find = |wanted: &String| {
            names().position(|name| name == wanted).ok_or_else(|| {
                let error = Diagnostic::new(format!("there is no group named `{wanted}`"));
                locate(error.suggest(wanted, names()), index, "requires")
            })
        };
        requires.push(subtask.requires.iter().map(find).collect::<Result<Vec<_>>>()?);
    }
    let order = requirement_order(&requires).map_err(|index| {
        let error = Diagnostic::new("the groups require each other in a circle");
        locate(error.help("remove one of the requirements"), index, "requires")
    })?;
    let mut place = vec![0; subtasks.len()];
    for (rank, &index) in order.iter().enumerate() {
        place[index] = rank + 1;
    }

    let points = round_points(subtasks.iter().flat_map(|subtask| subtask.points).sum());
    let mut scoring = Scoring::new(Group { points, ..Group::default() });
    for &index in &order {
        let Subtask { name, points, scoring: rule, .. } = &subtasks[index];
        let rule = match rule {
            SubtaskRule::All => Rule::All,
            SubtaskRule::Each => Rule::Each,
            SubtaskRule::Min => Rule::Min,
        };
        let requires = requires[index].iter().map(|&other| place[other]).collect();
        scoring.add_group(0, Group { requires, ..Group::subtask(name, points.unwrap_or(0.0), rule) });
    }
    let mut placed: Vec<(usize, Test)> = tests
        .into_iter()
        .map(|test| (closest_group(&test.name, names()).map_or(0, |index| place[index]), test))
        .collect();
    placed.sort_by_key(|(group, test)| (!test.sample, *group == 0 && !test.sample, *group));
    for (group, test) in placed {
        scoring.add_test(group, test, &mut problem.tests);
    }

    for (index, subtask) in subtasks.iter().enumerate() {
        scoring.share_points(place[index], &mut problem.tests, |_| true);
        if scoring.groups[place[index]].members.is_empty() && subtask.generate.is_empty() {
            let fault = Diagnostic::new(format!("the group `{}` has no tests", subtask.name))
                .help(format!("put them under tests/{0}/ or tests/secret/{0}/", subtask.name));
            problem.diagnostics.faults.push(locate(fault, index, "name"));
        }
    }
    let loose: Vec<_> = problem.tests.iter().filter(|test| test.group == 0 && !test.sample).collect();
    if let Some(first) = loose.first() {
        let message = format!("tests in no group carry no points: {} in all, such as this one", loose.len());
        problem
            .diagnostics
            .warnings
            .push(Diagnostic::new(message).at(first.input.path()).help("move them into a group's folder"));
    }
    problem.scoring = scoring;
    Ok(())
}
