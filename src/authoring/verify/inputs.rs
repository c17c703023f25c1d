//! The tests themselves: whether they are valid, and whether any is empty or there twice.

use std::collections::HashMap;

use super::{Verifier, some_of};
use crate::authoring::verify::record::{Severity, Verification};
use crate::build::Program;
use crate::engine::PreparedProblem;
use crate::problem::{Expectations, Test};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{Data, digest};

/// Invalid inputs that are told of one by one.
const IN_FULL: usize = 5;

impl Verifier<'_> {
    fn used(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().map(|&index| &self.problem.tests[index]).filter(|test| test.is_pair())
    }

    pub(super) fn validate(&self, prepared: &PreparedProblem, found: &mut Verification) {
        let mut validators = Vec::new();
        for (index, source) in self.problem.validators.iter().enumerate() {
            match prepared.tool(source, "validator") {
                Ok(program) => validators.push((index, program)),
                Err(error) => found.note(Severity::Unchecked, error),
            }
        }
        if validators.is_empty() {
            return;
        }
        let tests: Vec<&Test> = self.used().collect();
        let objections = prepared.engine.each(&tests, |test| objection(prepared, &validators, test));
        found.valid_inputs = Some(objections.iter().filter(|it| matches!(it, Ok(None))).count());
        let mut faults = tests.iter().zip(objections).filter_map(|(test, objection)| match objection {
            Ok(said) => {
                Some((test, Severity::Unsound, format!("{} is not a valid input: {}", test.name, said?)))
            }
            Err(error) => Some((test, Severity::Unchecked, format!("{}: {}", test.name, error.message))),
        });
        for (test, severity, message) in faults.by_ref().take(IN_FULL) {
            found.note(severity, Diagnostic::new(message).at(test.input.path()));
        }
        let (names, severities): (Vec<_>, Vec<_>) = faults.map(|it| (&it.0.name, it.1)).unzip();
        if let Some(severity) = severities.into_iter().max() {
            found.note(severity, Diagnostic::new(format!("nor does the validator pass {}", some_of(&names))));
        }
    }

    pub(super) fn odd_tests(&self) -> Vec<Diagnostic> {
        let is_empty = |data: &Data| data.path().metadata().is_ok_and(|meta| meta.len() == 0);
        let (mut seen, mut twins, mut no_input, mut no_answer) = (HashMap::new(), vec![], vec![], vec![]);
        for test in self.used() {
            if !self.problem.judges_by_program()
                && test.expects == Expectations::default()
                && test.answer.as_ref().is_some_and(is_empty)
            {
                no_answer.push(test.name.clone());
            }
            if test.files.is_some() || test.command.is_some() {
                continue;
            } else if test.args.is_empty() && is_empty(&test.input) {
                no_input.push(test.name.clone());
            }
            // Subtasks share tests on purpose, and an interactor may take its secret from the answer.
            let secret =
                test.answer.as_ref().filter(|_| self.problem.task.interactor().is_some()).map(digest);
            let key = digest(&test.input).map(|it| (it, secret, test.group, &test.args, &test.checker_args));
            let first = key.map_or(&test.name, |key| *seen.entry(key).or_insert(&test.name));
            twins.extend((*first != test.name).then(|| format!("{} = {first}", test.name)));
        }
        let lists = [("duplicate tests", twins), ("empty inputs", no_input), ("empty answers", no_answer)];
        let warning = |(what, names): (_, Vec<String>)| {
            Diagnostic::new(format!("{what}: {}", some_of(&names))).at(&self.problem.root)
        };
        lists.into_iter().filter(|(_, names)| !names.is_empty()).map(warning).collect()
    }
}

/// What the first validator to refuse the input has to say.
fn objection(
    prepared: &PreparedProblem,
    validators: &[(usize, Program)],
    test: &Test,
) -> Result<Option<String>> {
    validators.iter().find_map(|(index, it)| prepared.objection(it, *index, test).transpose()).transpose()
}

fn digest(data: &Data) -> Option<blake3::Hash> {
    digest::of_file(data.open("read the test").ok()?).ok()
}
