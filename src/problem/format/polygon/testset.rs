//! The tests of a Polygon package, and their groups.

use std::path::PathBuf;

use super::xml::Element;
use crate::problem::folder::{self, MAX_TESTS};
use crate::problem::scoring::{MAX_GROUPS, requirement_order};
use crate::problem::{Awards, Group, Parts, Rule, Scoring, Test, round_points};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;
use crate::support::units::parse_points;

/// A problem whose tests carry no points is passed or failed, and worth `points`.
pub fn read(problem: &mut Parts, testset: Element<'_>, awards: Awards, points: f64) -> Result<()> {
    let tests = tests(problem, testset)?;
    let declared = testset.all("groups/group");
    let stated =
        declared.iter().map(|group| group.parse("points", parse_points)).collect::<Result<Vec<_>>>()?;
    if tests.iter().all(|(test, _)| test.points == 0.0)
        && stated.iter().flatten().all(|&points| points == 0.0)
    {
        problem.scoring = Scoring::new(Group { points, rule: Rule::All, ..Group::default() });
        for (test, _) in tests {
            problem.scoring.add_test(0, test, &mut problem.tests);
        }
        problem.scoring.share_points(0, &mut problem.tests, |test| !test.sample);
        return Ok(());
    } else if declared.len() > MAX_GROUPS {
        return Err(testset.error(format!("a problem may have at most {MAX_GROUPS} groups")));
    }

    let position =
        |name: Option<&str>| declared.iter().position(|group| group.get("name") == name && name.is_some());
    let find = |it: Element<'_>| position(it.get("group")).ok_or_else(|| it.error("there is no such group"));
    let requires =
        declared.iter().map(|group| group.all("dependencies/dependency").into_iter().map(find).collect());
    let requires: Vec<Vec<usize>> = requires.collect::<Result<_>>()?;
    let order = requirement_order(&requires)
        .map_err(|group| declared[group].error("the groups depend on each other in a circle"))?;
    let mut scoring = Scoring::new(Group { awards, ..Group::default() });
    let mut place = vec![0; declared.len()];
    for index in order {
        let element = declared[index];
        let name = element.get("name").unwrap_or_default();
        let sum = round_points(
            tests.iter().filter(|(_, group)| *group == Some(name)).map(|(test, _)| test.points).sum(),
        );
        let group = match element.get("points-policy") {
            Some("complete-group") => {
                Group::subtask(name, stated[index].filter(|&points| points > 0.0).unwrap_or(sum), Rule::All)
            }
            Some("each-test") | None => Group::subtask(name, sum, Rule::Each),
            Some(other) => {
                return Err(element
                    .locate(super::unsupported(&format!("the points policy `{}`", escape_line(other)))));
            }
        };
        let requires = requires[index].iter().map(|&other| place[other]).collect();
        place[index] = scoring.add_group(0, Group { requires, awards, ..group });
    }
    for (test, group) in tests {
        scoring.add_test(position(group).map_or(0, |index| place[index]), test, &mut problem.tests);
    }
    for index in place {
        let has_points = problem.tests.iter().any(|test| test.group == index && test.points > 0.0);
        scoring.share_points(index, &mut problem.tests, |_| !has_points);
    }
    let members = scoring.root().members.iter();
    scoring.groups[0].points =
        round_points(members.map(|&member| scoring.points_of(member, &problem.tests)).sum());
    problem.scoring = scoring;
    Ok(())
}

/// The complete tests, each with the name of its group.
fn tests<'a>(problem: &mut Parts, testset: Element<'a>) -> Result<Vec<(Test, Option<&'a str>)>> {
    let listed = testset.all("tests/test");
    let count = testset.first("test-count").map_or(Ok(listed.len()), Element::number)?;
    if count > MAX_TESTS {
        return Err(folder::too_many(testset.file));
    }
    let patterns = (testset.need("input-path-pattern")?, testset.need("answer-path-pattern")?);
    let mut tests = Vec::new();
    let mut missing = Vec::new();
    for number in 1..=count {
        let input = numbered(patterns.0, number)?;
        let answer = numbered(patterns.1, number)?;
        let has_answer = answer.is_file();
        if !input.is_file() {
            missing.push(input);
            continue;
        } else if !has_answer && problem.task.interactor().is_none() {
            missing.push(answer);
            continue;
        }
        problem
            .origin
            .secrets
            .extend([&input, &answer].into_iter().filter(|path| path.is_symlink()).cloned());
        let element = listed.get(number - 1).copied();
        let group = element.and_then(|test| test.get("group"));
        let args = group.map(|group| ["--testset", "tests", "--group", group].map(String::from).to_vec());
        let test = Test {
            name: folder::name_of(&input),
            sample: element.is_some_and(|test| test.get("sample") == Some("true")),
            input: input.into(),
            answer: has_answer.then(|| answer.into()),
            checker_args: args.clone().unwrap_or_default(),
            validator_args: args.map_or(Vec::new(), |args| vec![args; problem.jury.validators.len()]),
            points: element.map_or(Ok(None), |test| test.parse("points", parse_points))?.unwrap_or(0.0),
            ..Test::default()
        };
        tests.push((test, group));
    }
    problem
        .origin
        .secrets
        .extend(tests.first().and_then(|(test, _)| test.input.path().parent()).map(PathBuf::from));
    if let Some(first) = missing.first() {
        let fault =
            Diagnostic::new(format!("{} of the {count} tests lack a file, such as this one", missing.len()));
        let help = "a standard Polygon package leaves out generated tests and answers: download the full one";
        problem.diagnostics.faults.push(fault.at(first).help(help));
    }
    Ok(tests)
}

/// Fills in a pattern such as `tests/%02d.a`.
fn numbered(pattern: Element<'_>, number: usize) -> Result<PathBuf> {
    let fill = || {
        let (before, rest) = pattern.text().split_once('%')?;
        let (width, after) = rest.split_once('d')?;
        let width = usize::from(format!("0{width}").parse::<u8>().ok()?);
        Some(format!("{before}{number:0width$}{after}"))
    };
    pattern.path(&fill().ok_or_else(|| pattern.error("a path pattern holds a number, as in tests/%02d"))?)
}
