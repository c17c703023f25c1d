//! Which tests need not be run.
//!
//! Only failures of earlier tests count, and a reason once found stays. So a test that is skipped while results
//! arrive in any order is also skipped when they arrive in order, and verdicts do not depend on the number of jobs.

use crate::problem::{Grader, Group, Member, Problem, Rule, VerdictMode};
use crate::results::TestResult;

pub struct Skips<'a> {
    problem: &'a Problem,
    /// For each group.
    states: Vec<State>,
    recorded: Vec<bool>,
}

#[derive(Clone, Default)]
struct State {
    last_test: usize,
    /// The first of its tests to fail.
    first_failure: Option<usize>,
    /// The tests after this one are skipped, because of that member.
    stop: Option<(usize, Member)>,
    rejected_members: usize,
    /// Whether its verdict is sure not to be AC.
    rejected: bool,
}

impl<'a> Skips<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut states = vec![State::default(); problem.scoring.groups.len()];
        for (index, test) in problem.tests.iter().enumerate() {
            problem.scoring.lineage(test.group).for_each(|group| states[group].last_test = index);
        }
        Self { problem, states, recorded: vec![false; problem.tests.len()] }
    }

    pub fn record(&mut self, test: usize, result: &TestResult) {
        if !result.verdict.is_failure() || std::mem::replace(&mut self.recorded[test], true) {
            return;
        }
        let scoring = &self.problem.scoring;
        // The member that this failure newly rejects, and its last test.
        let mut rejected = Some((test, Member::Test(test)));
        for index in scoring.lineage(self.problem.tests[test].group) {
            let (group, state) = (&scoring.groups[index], &mut self.states[index]);
            state.first_failure = Some(state.first_failure.map_or(test, |first| first.min(test)));
            let Some((end, member)) = rejected.take() else { continue };
            let is_lost = group.rule != Rule::Min || (member == Member::Test(test) && result.score <= 0.0);
            if group.stops && is_lost && state.stop.is_none_or(|(first, _)| end < first) {
                state.stop = Some((end, member));
            }
            state.rejected_members += 1;
            if !state.rejected && is_rejected(group, member, state.rejected_members) {
                state.rejected = true;
                rejected = Some((state.last_test, Member::Group(index)));
            }
        }
    }

    /// Why the test is to be skipped, if it is.
    pub fn reason(&self, test: usize) -> Option<String> {
        let scoring = &self.problem.scoring;
        let tests = &self.problem.tests;
        let mut required: Vec<usize> = Vec::new();
        for group in scoring.lineage(tests[test].group) {
            match self.states[group].stop {
                Some((end, Member::Test(lost))) if end < test => {
                    return Some(format!("{} failed", tests[lost].name));
                }
                Some((end, Member::Group(lost))) if end < test => {
                    return Some(format!("the group {} failed", scoring.groups[lost].name));
                }
                _ => required.extend(&scoring.groups[group].requires),
            }
        }
        let mut seen = std::collections::HashSet::new();
        while let Some(group) = required.pop() {
            let Group { name, requires, .. } = &scoring.groups[group];
            if self.states[group].first_failure.is_some_and(|failure| failure < test) {
                return Some(format!("needs the group {name}, which failed"));
            }
            required.extend(requires.iter().filter(|&&other| seen.insert(other)));
        }
        None
    }
}

/// Whether a group is sure to be rejected once `count` of its members are, `member` being the latest.
fn is_rejected(group: &Group, member: Member, count: usize) -> bool {
    match &group.rule {
        Rule::Graded { grader: Grader::Custom { .. }, .. } => false,
        Rule::Graded { grader: Grader::Default(flags), .. } => {
            let leaves_none =
                count == group.members.len() || (group.stops && group.members.first() == Some(&member));
            let one_decides = !flags.accept_if_any_accepted && !flags.ignore_sample;
            flags.verdict != VerdictMode::AlwaysAccept && (one_decides || leaves_none)
        }
        Rule::All | Rule::Each | Rule::Min => true,
    }
}
