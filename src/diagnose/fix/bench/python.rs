//! Many variants of a Python program in one process, since starting Python or a test framework is most of a run.
//!
//! `judge_sieve.py` is the other side. It knows plain pairs and plain unit tests, and is used only where it agrees
//! with the real thing on the student's program and on the reference.

use std::time::Duration;

use serde::Serialize;

use super::{Bench, KEPT, MOST_FAILURES, Outcome, Plan, Trial};
use crate::compare::Mode;
use crate::problem::{Expectations, ListedTest, Streams, Test};
use crate::results::Form;
use crate::submission::{OwnFile, Project};
use crate::support::Data;
use crate::support::file::{head, memory_file, memory_file_with, slashed};
use crate::support::units::{Limits, Size};
use crate::syntax::Structure;

const SCRIPT: &str = "judge_sieve.py";
/// In bytes, of an input or an answer.
const LARGEST_DATA: usize = 256 << 10;
/// The budget ends a batch long before this.
const PATIENCE: Duration = Duration::from_secs(3600);

#[derive(Serialize)]
struct Job<'a> {
    /// The one that the variants take the place of, and the one where the program starts.
    file: String,
    entry: String,
    tests: Vec<Case<'a>>,
    strict: usize,
    most_failures: usize,
    kept: usize,
    /// In bytes. A variant that wants more fails by itself, before the sandbox ends the whole batch.
    memory: u64,
    variants: &'a [&'a str],
}

#[derive(Default, Serialize)]
struct Case<'a> {
    /// The id of a unit test. The other fields are those of a pair.
    unit: &'a str,
    input: String,
    answer: String,
    by_word: bool,
    seconds: f64,
}

impl Bench<'_> {
    pub(super) fn python_sieve_works(&self, file: &OwnFile, base: &Structure, plan: &Plan) -> bool {
        // The sieve has no driver, so under it every version of a function would fail.
        let form = self.with_build(self.variant(file, base.source()), |program| program.form);
        if matches!(form, Ok(Some(Form::Function))) {
            return false;
        }
        let mut texts = vec![base.source()];
        if let Some(reference) = self.fixer.reference.as_ref().map(|resolution| &resolution.chosen)
            && let ([only], [_]) = (&reference.own_files[..], &self.project.own_files[..])
            && self.project.language.accepts(&reference.language)
        {
            texts.push(&only.text);
        }
        // The tests that the base passes come first here, and it must pass those and then fail the probe.
        let mut order = plan.order.clone();
        order[..plan.strict].rotate_left(1);
        let whole = Plan { order, strict: plan.strict };
        let trials = self.in_one_process(file, &texts, &whole);
        let fails_alike = matches!(&trials[0], Trial::Ran(outcomes) if outcomes.len() == plan.strict);
        fails_alike
            && !trials[0].passes(&whole)
            && trials[1..].iter().all(|reference| reference.passes(&whole))
    }

    pub(super) fn in_one_process(&self, file: &OwnFile, variants: &[&str], plan: &Plan) -> Vec<Trial> {
        let mut trials = Vec::new();
        for line in self.reports(file, variants, plan).unwrap_or_default().lines() {
            trials.push(match serde_json::from_str::<Option<Vec<(String, String)>>>(line) {
                Ok(Some(outcomes)) => {
                    Trial::Ran(plan.order.iter().copied().zip(outcomes.into_iter().map(outcome)).collect())
                }
                Ok(None) => Trial::Refused(String::new()),
                Err(_) => Trial::Lost,
            });
        }
        trials.resize(variants.len(), Trial::Lost);
        trials
    }

    /// A line for each variant.
    fn reports(&self, file: &OwnFile, variants: &[&str], plan: &Plan) -> Option<String> {
        let problem = self.prepared.problem;
        let job = Job {
            file: slashed(&file.name),
            entry: slashed(&self.project.entry),
            tests: plan.order.iter().map(|&test| self.case(test)).collect::<Option<_>>()?,
            strict: plan.strict,
            most_failures: MOST_FAILURES,
            kept: KEPT,
            memory: problem.limits.memory.0 / 4 * 3,
            variants,
        };
        let input = memory_file_with(&serde_json::to_vec(&job).ok()?).ok()?;
        let output = memory_file().ok()?;
        let limits =
            Limits { cpu: PATIENCE, wall: PATIENCE, memory: problem.limits.memory, output: Size::mib(64) };
        let runner = &self.prepared.engine.runner;
        let ran = self.with_build(self.sieve_project(file)?, |program| {
            runner.run(&program.invoke(&[""; 0], limits), &input, Some(&output), self.cancel).map(drop)
        });
        ran.ok()?.ok()?;
        Some(String::from_utf8_lossy(&head(&output, usize::MAX)).into_owned())
    }

    /// The student's files and those of the unit tests, with the sieve as the main file.
    fn sieve_project(&self, file: &OwnFile) -> Option<Project> {
        let mut project = self.project.with_source(&file.name, "");
        for suite in self.prepared.problem.tests.iter().filter_map(Test::suite) {
            for given in &suite.files {
                if !project.bundle.holds(&given.name) {
                    project.bundle.add_file(&given.name, &given.path).ok()?;
                }
            }
        }
        project.add_main(SCRIPT.into(), include_str!("judge_sieve.py").to_owned());
        project.lead = SCRIPT.into();
        Some(project)
    }

    /// None for a test that the sieve cannot run.
    fn case(&self, index: usize) -> Option<Case<'_>> {
        let problem = self.prepared.problem;
        let test = &problem.tests[index];
        let seconds = self.patience[index].as_secs_f64();
        if let Some(ListedTest { id, .. }) = test.listed() {
            return Some(Case { unit: id, seconds, ..Case::default() });
        }
        let is_plain = test.is_input_only()
            && test.expects == Expectations::default()
            && *problem.task.streams() == Streams::default()
            && problem.judging.prompts.is_none()
            && !problem.judges_by_program()
            && !test.comparison.ignore_case;
        let by_word = match test.comparison.mode {
            Mode::Lines if is_plain => false,
            Mode::Tokens { tolerance: None } if is_plain => true,
            _ => return None,
        };
        let (input, answer) = (self.text_of(&test.input)?, self.text_of(test.answer.as_ref()?)?);
        Some(Case { unit: "", input, answer, by_word, seconds })
    }

    fn text_of(&self, data: &Data) -> Option<String> {
        let bytes = head(&self.prepared.input(data).ok()?, LARGEST_DATA + 1);
        String::from_utf8(bytes).ok().filter(|text| text.len() <= LARGEST_DATA)
    }
}

fn outcome((status, output): (String, String)) -> Outcome {
    match status.as_str() {
        "passed" => Outcome::Passed,
        "wrong" => Outcome::Wrong(output),
        _ => Outcome::Broken,
    }
}
