//! The one way to make a [`Problem`], which checks what the engine relies on, whatever the format.

use std::collections::HashMap;
use std::ops::Deref;

use super::{Awards, MAX_GROUPS, Parts, Test};
use crate::build::language::Source;
use crate::support::diagnostic::Diagnostic;
use crate::support::{Data, file};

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
            generator: self.generator.clone(),
            validators: self.validators.clone(),
            reference: self.reference.clone(),
        }
    }

    /// Another problem, like this one, on which these programs can make and try new tests.
    ///
    /// New tests are judged like a problem's last one, so a problem that has none gets a stand-in.
    pub fn for_new_tests(&self, TestMakers { generator, validators, reference }: TestMakers) -> Self {
        let mut parts = Parts { generator, validators, reference, ..self.0.clone() };
        if parts.tests.is_empty() {
            parts.tests.push(Test { comparison: parts.comparison, points: 1.0, ..Test::default() });
        }
        parts.build()
    }
}

impl Parts {
    /// What is wrong with the parts becomes a fault of the problem, so that it never counts as passed.
    pub(super) fn build(mut self) -> Problem {
        // A format's own fault comes with a better explanation than any that could be given here.
        if self.faults.is_empty() {
            self.faults.extend(self.first_fault());
        }
        self.link_equal_tests();
        Problem(self)
    }

    fn first_fault(&self) -> Option<Diagnostic> {
        if self.tests.is_empty() {
            let fault = Diagnostic::new("this problem has no tests").at(&self.shown_root);
            return Some(fault.help("a test is a pair of files such as 1.in and 1.out"));
        }
        self.tests.iter().find_map(|test| self.fault_of(test))
    }

    fn fault_of(&self, test: &Test) -> Option<Diagnostic> {
        let fault = |what: &str, help: &str| {
            Some(Diagnostic::new(format!("the test {} {what}", test.name)).at(test.input.path()).help(help))
        };
        let call = format!("./{}", self.program_name());
        if !test.is_answered() && !self.judges_by_program() {
            fault("has no answer", "write one, or add a checker")
        } else if test.command.as_ref().is_some_and(|command| !command.line.contains(&call)) {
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
            None
        }
    }

    /// Subtasks often share their tests through links, and then one run serves for all the copies.
    fn link_equal_tests(&mut self) {
        // The root is a group too.
        let has_several_subtasks = self.scoring.groups.len() > 2;
        if !has_several_subtasks {
            return;
        }
        let identity = |data: &Data| file::identity(data.path());
        let mut equal = HashMap::<_, Vec<usize>>::new();
        for (index, test) in self.tests.iter().enumerate().filter(|(_, test)| test.files.is_none()) {
            let awards = self.scoring.groups[test.group].awards;
            let scale = (awards == Awards::Points).then_some(test.points);
            let rules = format!(
                "{:?}",
                (
                    &test.args,
                    &test.command,
                    &test.expects,
                    &test.checker_args,
                    test.comparison,
                    awards,
                    scale
                )
            );
            if let Some(input) = identity(&test.input) {
                equal.entry((input, test.answer.as_ref().map(identity), rules)).or_default().push(index);
            }
        }
        for copies in equal.values().filter(|copies| copies.len() <= MAX_GROUPS) {
            for (position, &test) in copies.iter().enumerate() {
                self.tests[test].links = copies[position + 1..].to_vec();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::config::Settings;

    #[test]
    fn parts_that_cannot_be_judged_make_a_faulty_problem() {
        let faults = |tests: Vec<Test>| {
            let problem = Parts { tests, ..Parts::new("sum".as_ref(), &Settings::default()) }.build();
            problem.faults.iter().map(|fault| fault.message.clone()).collect::<Vec<_>>()
        };
        let unanswered = Test { name: "1".into(), ..Test::default() };
        assert_eq!(faults(Vec::new()), ["this problem has no tests"]);
        assert_eq!(faults(vec![unanswered.clone()]), ["the test 1 has no answer"]);
        assert!(faults(vec![Test { answer: Some(Data::default()), ..unanswered }]).is_empty());
    }
}
