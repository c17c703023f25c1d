//! How tests add up to a score: a tree of groups, each with a rule.

use serde::Serialize;

use super::Test;
use crate::language::Source;

pub(super) const MAX_GROUPS: usize = 1000;

#[derive(Clone, Debug, Serialize)]
pub struct Scoring {
    /// The first is the root, which holds every test. A group stands after its parent and after those it requires.
    pub groups: Vec<Group>,
    /// Whether the root's points are the best score there is. Otherwise they are only nominal.
    pub bounded: bool,
    /// Whether the root earns all its points when it is accepted and none otherwise, whatever its rule makes.
    pub pass_fail: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Group {
    pub name: String,
    pub parent: Option<usize>,
    pub members: Vec<Member>,
    /// The most that it can earn.
    pub points: f64,
    pub rule: Rule,
    pub awards: Awards,
    /// The groups that must be accepted; otherwise this one is skipped and earns nothing.
    pub requires: Vec<usize>,
    /// Whether the members after a lost one are skipped.
    pub stops: bool,
    /// Whether it is a subtask, with a line of its own in the results.
    pub listed: bool,
}

/// An index into the problem's tests, or into the groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Member {
    Test(usize),
    Group(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub enum Rule {
    /// The group's points if every member is accepted, or else none.
    All,
    /// The sum of what the members earn.
    #[default]
    Each,
    /// The least that a member earns.
    Min,
    /// The grading of legacy ICPC packages. An accepted test earns its points, a rejected one `reject_score`.
    Graded { grader: Grader, reject_score: f64 },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Grader {
    Default(GraderFlags),
    Custom { source: Source, args: Vec<String> },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct GraderFlags {
    pub verdict: VerdictMode,
    pub score: ScoreMode,
    pub accept_if_any_accepted: bool,
    /// Only the last member counts.
    pub ignore_sample: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum VerdictMode {
    #[default]
    WorstError,
    FirstError,
    AlwaysAccept,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum ScoreMode {
    #[default]
    Sum,
    Average,
    Min,
    Max,
}

impl ScoreMode {
    pub fn combine(self, scores: &[f64]) -> f64 {
        let scores = scores.iter().copied();
        match self {
            Self::Sum => scores.sum(),
            Self::Average => scores.clone().sum::<f64>() / scores.len().max(1) as f64,
            Self::Min => scores.reduce(f64::min).unwrap_or(0.0),
            Self::Max => scores.reduce(f64::max).unwrap_or(0.0),
        }
    }
}

/// What the number means that a checker gives for one of the group's tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Awards {
    /// A share of the test, from 0 to 1.
    #[default]
    Share,
    /// A share of the test, from 0 to 100.
    Percent,
    /// Points, up to the test's own.
    Points,
    /// Points with no upper bound. The checker may be required to give them whenever it accepts.
    Unbounded { required: bool },
    /// The checker must give none.
    Nothing,
}

impl Default for Scoring {
    fn default() -> Self {
        Self::new(Group::default())
    }
}

impl Scoring {
    pub fn new(root: Group) -> Self {
        Self { groups: vec![root], bounded: true, pass_fail: false }
    }

    pub fn root(&self) -> &Group {
        &self.groups[0]
    }

    /// `group`, its parent, and so on up to the root.
    pub fn lineage(&self, group: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(group), |&group| self.groups[group].parent)
    }

    pub fn points_of(&self, member: Member, tests: &[Test]) -> f64 {
        match member {
            Member::Test(test) => tests[test].points,
            Member::Group(group) => self.groups[group].points,
        }
    }

    pub(super) fn add_group(&mut self, parent: usize, group: Group) -> usize {
        let index = self.groups.len();
        self.groups.push(Group { parent: Some(parent), ..group });
        self.groups[parent].members.push(Member::Group(index));
        index
    }

    pub(super) fn add_test(&mut self, group: usize, test: Test, tests: &mut Vec<Test>) {
        self.groups[group].members.push(Member::Test(tests.len()));
        tests.push(Test { group, ..test });
    }

    /// Gives those of a group's own tests that `counts` their points: an equal part under `Each`, otherwise all.
    pub(super) fn share_points(&self, group: usize, tests: &mut [Test], counts: impl Fn(&Test) -> bool) {
        let Group { points, rule, .. } = &self.groups[group];
        let mut sharers: Vec<_> =
            tests.iter_mut().filter(|test| test.group == group && counts(test)).collect();
        let parts = if *rule == Rule::Each { sharers.len() } else { 1 };
        for test in &mut sharers {
            test.points = points / parts as f64;
        }
    }
}

impl Group {
    /// The members whose scores count.
    pub fn counted(&self) -> &[Member] {
        match &self.rule {
            Rule::Graded { grader: Grader::Default(GraderFlags { ignore_sample: true, .. }), .. } => {
                &self.members[self.members.len().saturating_sub(1)..]
            }
            _ => &self.members,
        }
    }

    /// A subtask. It stops once its points are lost; one with no points is there for the feedback, and runs on.
    pub(super) fn subtask(name: &str, points: f64, rule: Rule) -> Self {
        let stops = rule != Rule::Each && points > 0.0;
        Self { name: name.to_owned(), points, rule, stops, listed: true, ..Self::default() }
    }
}

/// Drops the noise that adding decimal fractions leaves, so that 0.1 and 0.2 make 0.3.
pub fn round_points(points: f64) -> f64 {
    if points.abs() < 1e6 { (points * 1e9).round() / 1e9 + 0.0 } else { points }
}

/// Orders groups, given what each requires, so that each follows those and otherwise keeps its place.
/// The error is a group that cannot be placed because of a cycle.
pub(super) fn requirement_order(requires: &[Vec<usize>]) -> Result<Vec<usize>, usize> {
    let mut placed = vec![false; requires.len()];
    let mut order = Vec::new();
    while let Some(waiting) = placed.iter().position(|&placed| !placed) {
        let ready = |&group: &usize| !placed[group] && requires[group].iter().all(|&other| placed[other]);
        let next = (waiting..requires.len()).find(ready).ok_or(waiting)?;
        placed[next] = true;
        order.push(next);
    }
    Ok(order)
}
