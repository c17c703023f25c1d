//! The tests themselves: whether they are valid and current, and whether any is empty or there twice.

use std::collections::HashMap;
use std::fs::File;

use super::{Verifier, some_of};
use crate::authoring::plan::Plan;
use crate::authoring::verify::record::{Severity, Verification};
use crate::build::Program;
use crate::engine::{Engine, PreparedProblem};
use crate::problem::{Expectations, Test};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;
use crate::support::{Data, digest};

/// Invalid inputs that are told of one by one.
const IN_FULL: usize = 5;

impl Verifier<'_> {
    fn used(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().map(|&index| &self.problem.tests[index]).filter(|test| test.is_pair())
    }

    pub(super) fn validate(&self, prepared: &PreparedProblem, found: &mut Verification) {
        if let Some(fault) = self.constraints_with_no_validator() {
            found.note(Severity::Unsound, fault);
        }
        let mut validators = Vec::new();
        for (index, source) in self.problem.jury.validators.iter().enumerate() {
            match prepared.tool(source, "validator") {
                Ok(program) => validators.push((index, program)),
                Err(error) => found.note(Severity::Unchecked, error),
            }
        }
        if validators.is_empty() {
            return;
        }
        if validators.len() == self.problem.jury.validators.len() {
            self.try_invalid_inputs(prepared, &validators, found);
        }
        let tests: Vec<&Test> = self.used().collect();
        let objections = prepared
            .engine
            .each(&tests, |test| objection(prepared, &validators, test, &prepared.input(&test.input)?));
        let valid = tests.iter().zip(&objections).filter(|(_, objection)| matches!(objection, Ok(None)));
        let valid: Vec<&Test> = valid.map(|(test, _)| *test).collect();
        found.valid_inputs = Some(valid.len());
        try_as_on_disk(prepared, &validators, &valid, found);
        let mut faults = tests.iter().zip(objections).filter_map(|(test, objection)| match objection {
            Ok(said) => Some((
                test,
                Severity::Unsound,
                format!("{} is not a valid input{}: {}", test.name, under(test), said?),
            )),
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

    /// A package is let off, as its validators may be of a kind that is not run here.
    fn constraints_with_no_validator(&self) -> Option<Diagnostic> {
        let problem = self.problem;
        if !problem.origin.is_native || !problem.jury.validators.is_empty() {
            return None;
        }
        let duty = if !problem.jury.invalid_inputs.is_empty() {
            "reject the invalid inputs"
        } else if problem.jury.constraints.iter().any(|group| !group.validator_args.is_empty()) {
            "take the groups' `validator_args`"
        } else {
            return None;
        };
        let fault = Diagnostic::new(format!("there is no validator to {duty}"));
        Some(fault.at(&problem.root).help("set `validator` in problem.toml"))
    }

    /// They are passed on byte for byte, since a line end may be just what is wrong with one.
    fn try_invalid_inputs(
        &self,
        prepared: &PreparedProblem,
        validators: &[(usize, Program)],
        found: &mut Verification,
    ) {
        let tests = &self.problem.jury.invalid_inputs;
        let objections = prepared
            .engine
            .each(tests, |test| objection(prepared, validators, test, &prepared.raw_input(&test.input)?));
        found.rejected_inputs = Some(objections.iter().filter(|said| matches!(said, Ok(Some(_)))).count())
            .filter(|_| !tests.is_empty());
        for (test, objection) in tests.iter().zip(objections) {
            match objection {
                Ok(Some(_)) => {}
                Ok(None) => {
                    let fault = Diagnostic::new(format!(
                        "the validator accepts {}{}, which it must reject",
                        test.name,
                        under(test)
                    ));
                    found.note(Severity::Unsound, fault.at(test.input.path()));
                }
                Err(error) => found.note(Severity::Unchecked, error.at(test.input.path())),
            }
        }
    }

    pub(super) fn check_plan(&self, engine: &Engine, found: &mut Verification) {
        match Plan::survey(engine, self.problem) {
            Ok(plan) => plan.staleness().into_iter().for_each(|fault| found.note(Severity::Unsound, fault)),
            Err(error) => found.note(Severity::Unchecked, error),
        }
    }

    pub(super) fn check_generators(&self, prepared: &PreparedProblem, found: &mut Verification) {
        if self.problem.jury.plan.is_empty() {
            return;
        }
        let plan = Plan::survey(prepared.engine, self.problem);
        match plan.and_then(|plan| plan.unsteady_generators(&crate::authoring::Tools::new(prepared)?)) {
            Ok(warnings) => warnings.into_iter().for_each(|warning| found.note(Severity::Warning, warning)),
            Err(error) => found.note(Severity::Warning, error),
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
    input: &File,
) -> Result<Option<String>> {
    validators
        .iter()
        .find_map(|(index, it)| prepared.objection(it, *index, test, input).transpose())
        .transpose()
}

/// Programs get each input normalised here, which hides a flaw that would show on any other judge.
fn try_as_on_disk(
    prepared: &PreparedProblem,
    validators: &[(usize, Program)],
    valid: &[&Test],
    found: &mut Verification,
) {
    let objections = prepared.engine.each(valid, |test| {
        let normalised = digest::of_file(prepared.input(&test.input).ok()?).ok();
        if normalised == digest(&test.input) {
            return None;
        }
        objection(prepared, validators, test, &prepared.raw_input(&test.input).ok()?).ok()?
    });
    let rejected: Vec<_> =
        valid.iter().zip(objections).filter_map(|(test, said)| Some((test, said?))).collect();
    if let Some((first, said)) = rejected.first() {
        let names: Vec<&String> = rejected.iter().map(|(test, _)| &test.name).collect();
        let warning =
            Diagnostic::new(format!("the validator rejects {} as saved on disk: {said}", some_of(&names)));
        let help = "save each as UTF-8 with LF line ends, which is how programs get it here";
        found.note(Severity::Warning, warning.at(first.input.path()).help(help));
    }
}

/// The validator's arguments, to follow a test's name.
fn under(test: &Test) -> String {
    match test.validator_args.first() {
        Some(words) if !words.is_empty() => format!(" under `{}`", escape_line(words.join(" "))),
        _ => String::new(),
    }
}

fn digest(data: &Data) -> Option<blake3::Hash> {
    digest::of_file(data.open("read the test").ok()?).ok()
}
