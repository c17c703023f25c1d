//! The one way to make a [`Problem`], which checks what the engine relies on, whatever the format.

use std::collections::HashMap;
use std::ops::Deref;

use super::{Awards, Group, Jury, ListedTest, MAX_GROUPS, Parts, Scoring, Task, Test, TestKind, content};
use crate::language::Source;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file;

/// Parts that have been checked. They can be read through it, but never changed.
#[derive(Clone, Debug)]
pub struct Problem(Parts);

impl Deref for Problem {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

/// The programs with which new tests are made.
pub struct TestMakers {
    pub generator: Option<Source>,
    pub validators: Vec<Source>,
    pub reference: Option<Source>,
}

impl Problem {
    pub fn test_makers(&self) -> TestMakers {
        TestMakers {
            generator: self.jury.generator.clone(),
            validators: self.jury.validators.clone(),
            reference: self.jury.reference.clone(),
        }
    }

    /// Another problem, like this one, on which these programs can make and try new tests.
    ///
    /// New tests are judged like a problem's last one, so a problem that has none gets a stand-in.
    pub fn for_new_tests(&self, TestMakers { generator, validators, reference }: TestMakers) -> Self {
        let mut parts = self.0.clone();
        parts.jury = Jury { generator, validators, reference, ..parts.jury };
        if parts.tests_of_behaviour().is_empty() {
            parts
                .tests
                .insert(0, Test { comparison: parts.judging.comparison, points: 1.0, ..Test::default() });
        }
        parts.build()
    }

    /// The inputs that cannot be judged for want of an answer.
    pub fn scratch_inputs(&self) -> &[Test] {
        if self.judges_by_program() { &[] } else { &self.unanswered }
    }

    /// Another problem, like this one, that has only these of its scratch inputs, and no fault for the others.
    pub fn with_scratch_inputs(&self, kept: &[&Test]) -> Self {
        let mut dropped = Vec::new();
        for test in self.scratch_inputs() {
            if kept.iter().all(|other| other.name != test.name) {
                dropped.push(test.input.path());
            }
        }
        let mut parts = self.0.clone();
        parts.unanswered.retain(|test| !dropped.contains(&test.input.path()));
        parts
            .diagnostics
            .faults
            .retain(|fault| fault.path.as_deref().is_none_or(|path| !dropped.contains(&path)));
        parts.build()
    }

    /// Another problem, like this one, with the tests that each of its suites was found to hold.
    pub fn with_unit_tests(&self, lists: Result<Vec<Vec<ListedTest>>>) -> Self {
        let mut parts = self.0.clone();
        if let Err(fault) = lists.and_then(|lists| parts.add_unit_tests(lists)) {
            parts.diagnostics.faults.push(fault);
        }
        if let Task::Unit(unit) = &mut parts.task {
            unit.is_listed = true;
        }
        parts.build()
    }

    pub fn with_warning(mut self, warning: Option<Diagnostic>) -> Self {
        self.0.diagnostics.warnings.extend(warning);
        self
    }

    /// The problem, once it is known which of the reference's files its unit tests import.
    pub fn with_modules(&self, modules: Vec<std::path::PathBuf>) -> Self {
        let mut parts = self.0.clone();
        parts.requirements.modules = modules;
        Self(parts)
    }
}

impl Parts {
    /// What is wrong with the parts becomes a fault of the problem, so that it never counts as passed.
    pub(super) fn build(mut self) -> Problem {
        // A format's own fault comes with a better explanation than any that could be given here.
        if self.diagnostics.faults.is_empty() {
            self.diagnostics.faults.extend(self.first_fault());
        }
        if !self.judges_by_program() {
            let warnings = &mut self.diagnostics.warnings;
            let new = self.tests.iter().filter_map(content::empty_demand).find(|it| !warnings.contains(it));
            warnings.extend(new);
        }
        self.link_equal_tests();
        self.requirements.problem = self.toolchain.program_name.clone();
        Problem(self)
    }

    /// Without groups the tests share the points: a unit test by the weight that it comes with, and a pair by 1.
    /// Sample pairs get none, unless there are no other tests.
    pub(super) fn share_by_weight(&mut self, tests: Vec<Test>, points: f64) {
        let only_samples = tests.iter().all(|test| test.is_pair() && test.sample);
        let weight = |test: &Test| match test.kind {
            TestKind::Pair if test.sample && !only_samples => 0.0,
            TestKind::Pair => 1.0,
            TestKind::Unit { .. } => test.points,
            TestKind::Rule(_) => 0.0,
        };
        let total: f64 = tests.iter().map(weight).sum();
        self.scoring = Scoring::new(Group { points, ..Group::default() });
        for test in tests {
            let share = if total > 0.0 { points * weight(&test) / total } else { 0.0 };
            self.scoring.add_test(0, Test { points: share, ..test }, &mut self.tests);
        }
    }

    fn first_fault(&self) -> Option<Diagnostic> {
        if self.tests_of_behaviour().is_empty() && self.task.unlisted().is_none() {
            let fault = Diagnostic::new("this problem has no tests").at(&self.origin.shown_root);
            return Some(fault.help("a test is a pair of files such as 1.in and 1.out"));
        }
        self.tests.iter().find_map(|test| self.fault_of(test))
    }

    fn fault_of(&self, test: &Test) -> Option<Diagnostic> {
        let fault = |what: &str, help: &str| {
            Some(Diagnostic::new(format!("the test {} {what}", test.name)).at(test.input.path()).help(help))
        };
        let call = format!("./{}", self.toolchain.program_name);
        // A project may make other programs too, which a command line may call instead.
        let must_call = self.requirements.build.is_none();
        if !test.is_answered() && !self.judges_by_program() {
            fault("has no answer", "write one, or add a checker")
        } else if test.command.as_ref().is_some_and(|command| must_call && !command.line.contains(&call)) {
            fault(
                "does not start the program",
                &format!("its command line must call it `{call}`, after the problem"),
            )
        } else if !self.task.has_plain_output()
            && (test.expects.stderr.is_some() || test.expects.files.is_some())
        {
            fault(
                "expects standard error or files of a dialogue",
                "only the interactor or the checker judges here",
            )
        } else {
            self.check_content(test).err()
        }
    }

    fn check_content(&self, test: &Test) -> Result<()> {
        if self.judging.prompts.is_some() && test.is_pair() {
            content::check_input(test)?;
        }
        if self.judges_by_program() { Ok(()) } else { content::check_patterns(test) }
    }

    /// Subtasks often share their tests through links, and then one run serves for all the copies.
    fn link_equal_tests(&mut self) {
        // The root is a group too.
        let has_several_subtasks = self.scoring.groups.len() > 2;
        if !has_several_subtasks {
            return;
        }
        let mut equal = HashMap::<_, Vec<usize>>::new();
        for (index, test) in self.tests.iter().enumerate() {
            if test.is_pair()
                && test.files.is_none()
                && let Some(input) = file::identity(test.input.path())
            {
                let answer = test.answer.as_ref().map(|answer| file::identity(answer.path()));
                equal.entry((input, answer, self.how_judged(test))).or_default().push(index);
            }
        }
        for copies in equal.values().filter(|copies| copies.len() <= MAX_GROUPS) {
            for (position, &test) in copies.iter().enumerate() {
                self.tests[test].links = copies[position + 1..].to_vec();
            }
        }
    }

    /// The same text for two tests that are run and judged alike.
    fn how_judged(&self, test: &Test) -> String {
        let Test { args, command, expects, checker_args, comparison, .. } = test;
        let awards = self.scoring.groups[test.group].awards;
        let scale = (awards == Awards::Points).then_some(test.points);
        format!("{:?}", (args, command, expects, checker_args, comparison, awards, scale))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::config::Settings;
    use crate::support::Data;

    #[test]
    fn parts_that_cannot_be_judged_make_a_faulty_problem() {
        let faults = |tests: Vec<Test>| {
            let problem = Parts { tests, ..Parts::new("sum".as_ref(), &Settings::default()) }.build();
            problem.diagnostics.faults.iter().map(|fault| fault.message.clone()).collect::<Vec<_>>()
        };
        let unanswered = Test { name: "1".into(), ..Test::default() };
        assert_eq!(faults(Vec::new()), ["this problem has no tests"]);
        assert_eq!(faults(vec![unanswered.clone()]), ["the test 1 has no answer"]);
        assert!(faults(vec![Test { answer: Some(Data::default()), ..unanswered }]).is_empty());
    }
}
