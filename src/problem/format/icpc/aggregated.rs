//! The scoring of 2025-09: `secret`, and at most one level of groups in it.

use super::data::{Aggregation, Child, DataFolder};
use crate::problem::{Awards, Group, Parts, Rule, Scoring, round_points};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;
use crate::support::units::parse_points;

/// A problem that is only passed or failed is worth `points`.
pub fn arrange(problem: &mut Parts, data: &DataFolder, is_scoring: bool, points: f64) -> Result<()> {
    if !is_scoring {
        problem.scoring =
            Scoring::new(Group { points, rule: Rule::All, awards: Awards::Nothing, ..Group::default() });
        add_tests(problem, 0, data);
        problem.scoring.share_points(0, &mut problem.tests, |test| !test.sample);
        return Ok(());
    }
    for folder in data.folders() {
        if folder.name == "sample" {
            let group = Group { name: folder.name.clone(), awards: Awards::Points, ..Group::default() };
            let index = problem.scoring.add_group(0, group);
            add_tests(problem, index, folder);
        } else {
            let index = add_group(problem, 0, folder)?;
            problem.scoring.groups[0].points = problem.scoring.groups[index].points;
        }
    }
    Ok(())
}

/// Folders that are not groups merely organise files.
fn add_tests(problem: &mut Parts, group: usize, folder: &DataFolder) {
    for child in &folder.children {
        match child {
            Child::Test(test) => problem.scoring.add_test(group, *test.clone(), &mut problem.tests),
            Child::Folder(inner) => add_tests(problem, group, inner),
        }
    }
}

fn add_group(problem: &mut Parts, parent: usize, folder: &DataFolder) -> Result<usize> {
    let (settings, is_secret) = (&folder.settings, parent == 0);
    let refuse = |message: String, key| folder.file.locate(Diagnostic::new(message), key);
    let points = match settings.max_score.as_deref() {
        None if is_secret => Some(100.0),
        None | Some("unbounded") => None,
        Some(text) => Some(parse_points(text).map_err(|error| folder.file.locate(error, "max_score"))?),
    };
    let usual = if is_secret { Aggregation::Sum } else { Aggregation::PassFail };
    let (rule, awards) = match (settings.score_aggregation.unwrap_or(usual), points) {
        (Aggregation::PassFail, None) => {
            return Err(refuse("a pass-fail group needs a number as its `max_score`".into(), "max_score"));
        }
        (Aggregation::PassFail, _) => (Rule::All, Awards::Nothing),
        (Aggregation::Sum, _) => (Rule::Each, Awards::Points),
        (Aggregation::Min, _) => (Rule::Min, Awards::Points),
    };
    let find = |name: &String| {
        problem.scoring.groups.iter().position(|group| group.name == *name && name != "secret").ok_or_else(
            || {
                refuse(
                    format!("`{}` is neither `sample` nor an earlier group", escape_line(name)),
                    "require_pass",
                )
            },
        )
    };
    let required = settings.require_pass.iter().flat_map(|words| &words.all);
    // Samples that are only for display cannot be failed.
    let has_samples = problem.tests.iter().any(|test| test.sample);
    let has_groups = is_secret && folder.folders().any(|inner| inner.has_file);
    let mut group = Group {
        requires: required
            .filter(|name| has_samples || *name != "sample")
            .map(find)
            .collect::<Result<_>>()?,
        awards: if points.is_some() { awards } else { Awards::Unbounded { required: true } },
        listed: !is_secret,
        ..Group::subtask(&folder.name, points.unwrap_or(0.0), rule)
    };
    group.stops &= !has_groups;
    let index = problem.scoring.add_group(parent, group);
    if has_groups {
        for child in &folder.children {
            match child {
                Child::Folder(inner) if inner.has_file => add_group(problem, index, inner)?,
                Child::Folder(inner) if inner.children.is_empty() => continue,
                _ => {
                    let error = Diagnostic::new("data/secret holds both groups and tests that are in none");
                    let place = problem.root.join("data/secret");
                    return Err(error
                        .at(place)
                        .help("put every test in a folder that has a test_group.yaml"));
                }
            };
        }
    } else {
        add_tests(problem, index, folder);
        problem.scoring.share_points(index, &mut problem.tests, |_| true);
    }
    if is_secret && points.is_none() {
        let stated = problem.scoring.groups[index + 1..].iter().map(|group| group.points).sum();
        (problem.scoring.bounded, problem.scoring.groups[index].points) = (false, round_points(stated));
    }
    Ok(index)
}
