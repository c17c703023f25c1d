//! Tries variants of a program cheaply: the failing test first, under a short time limit, and many to a build.
//!
//! It runs them in the sandbox, but may be wrong about any of them. That costs a fix or some time, and no more.

mod native;
mod python;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::edits::Edit;
use super::{Fixer, Patient};
use crate::build::{BuildError, Program};
use crate::engine::PreparedProblem;
use crate::problem::Test;
use crate::results::{Judgement, TestResult, Verdict};
use crate::submission::{OwnFile, Project};
use crate::support::Cancel;
use crate::support::file::head;
use crate::syntax::{Grammar, Structure};

/// So many bytes of an output and of an answer are kept.
const KEPT: usize = 4096;
/// A trial ends at this many failures, since more would tell the search nothing new.
const MOST_FAILURES: usize = 3;
/// What a test may take beyond a multiple of what it is known to, and what it may take where nothing is known.
const LEAST_PATIENCE: Duration = Duration::from_millis(10);
const BLIND_PATIENCE: Duration = Duration::from_millis(100);
/// What a runtime may take to start, where that is not known.
const BLIND_START: Duration = Duration::from_millis(400);

pub struct Variant {
    pub edit: Edit,
    pub text: String,
}

/// The tests to run, by their indices.
pub struct Plan {
    order: Vec<usize>,
    /// A failure among so many of the first ends the trial.
    strict: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    /// With the start of its output. A unit test has none.
    Wrong(String),
    /// It crashed, or broke a limit.
    Broken,
}

#[derive(Clone, Debug)]
pub enum Trial {
    /// It does not compile, in these words.
    Refused(String),
    /// Each outcome comes with its test.
    Ran(Vec<(usize, Outcome)>),
    /// The budget or the machine cut it short.
    Lost,
}

/// How many variants are tried together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sieve {
    /// Each is built and run by itself, which suits any language and any problem.
    None,
    Native,
    Python,
}

pub struct Bench<'a> {
    fixer: &'a Fixer<'a>,
    prepared: &'a PreparedProblem<'a>,
    project: &'a Project,
    cancel: &'a Cancel,
    has_repairs: bool,
    /// The tests that are no rules, with those that are known to fail first.
    order: Vec<usize>,
    /// For each test: the start of its answer, and the time that its work may take.
    answers: Vec<String>,
    patience: Vec<Duration>,
    /// The time that the runtime may take before that.
    start: Duration,
    /// By a file's name, the sieve that has worked on a version of it.
    sieves: Mutex<HashMap<PathBuf, Sieve>>,
}

impl Plan {
    /// Whether a trial goes on after these outcomes.
    fn goes_on(&self, outcomes: &[(usize, Outcome)]) -> bool {
        let failures = outcomes.iter().filter(|(_, outcome)| *outcome != Outcome::Passed).count();
        failures == 0 || (outcomes.len() > self.strict && failures < MOST_FAILURES)
    }
}

impl Trial {
    pub fn passes(&self, plan: &Plan) -> bool {
        matches!(self, Self::Ran(outcomes)
            if outcomes.len() == plan.order.len() && outcomes.iter().all(|(_, outcome)| *outcome == Outcome::Passed))
    }
}

impl Sieve {
    /// The likeliest edits come in small batches, so that an easy fix is found soon.
    pub fn batch_size(self, earlier_batches: usize) -> usize {
        match self {
            Self::None => 1,
            Self::Native => 24 << earlier_batches.min(2),
            Self::Python => 96 << earlier_batches.min(3),
        }
    }
}

impl<'a> Bench<'a> {
    pub fn new(fixer: &'a Fixer<'a>, patient: Patient<'a>, cancel: &'a Cancel) -> Self {
        let (prepared, project) = (fixer.prepared, patient.project);
        let tests = prepared.problem.tests_of_behaviour();
        let own = Times::of(patient.judgement, tests.len());
        let reference = fixer.reference_results(cancel);
        let is_alike = reference.is_some_and(|reference| reference.language == patient.judgement.language);
        let reference = reference.map(|judgement| Times::of(judgement, tests.len()));

        let mut answers = Vec::new();
        let mut patience = Vec::new();
        for (index, test) in tests.iter().enumerate() {
            let answer = test.answer.as_ref().and_then(|answer| prepared.input(answer).ok());
            answers.push(
                String::from_utf8_lossy(&answer.map_or(Vec::new(), |file| head(&file, KEPT))).into_owned(),
            );
            let by_reference = reference.as_ref().and_then(|times| times.work[index]);
            let by_reference = by_reference.map(|work| work * if is_alike { 10 } else { 40 });
            let known = by_reference.max(own.work[index].map(|work| work * 3));
            patience.push(known.map_or(BLIND_PATIENCE, |work| work + LEAST_PATIENCE));
        }
        let mut order = Vec::from_iter(0..tests.len());
        let verdict = |test: usize| patient.judgement.tests.get(test).map(|result| result.verdict);
        order.sort_by_key(|&test| {
            (!verdict(test).is_some_and(Verdict::is_failure), patience[test].as_millis() / 50)
        });

        // A unit test is not charged for the start.
        let starts_freely = project.language.is_native() || !tests.iter().any(Test::is_pair);
        let unknown = if starts_freely { Duration::ZERO } else { BLIND_START };
        Self {
            fixer,
            prepared,
            project,
            cancel,
            has_repairs: project.repaired(&prepared.engine.builder.reader).is_some(),
            order,
            answers,
            patience,
            start: own.start.map_or(unknown, |start| start * 3),
            sieves: Mutex::default(),
        }
    }

    pub fn tests(&self) -> usize {
        self.order.len()
    }

    pub fn answer(&self, test: usize) -> &str {
        &self.answers[test]
    }

    /// For a program of which nothing is known. The tests that it passes must be found, so those come early.
    pub fn first_plan(&self) -> Plan {
        let mut order = self.order.clone();
        if let Some(rest) = order.get_mut(1..) {
            rest.reverse();
        }
        Plan { order, strict: 0 }
    }

    /// A variant must pass the `probe`, and then all that its base has `passed`.
    pub fn plan(&self, probe: usize, passed: &[usize]) -> Plan {
        let mut order = self.order.clone();
        order.sort_by_key(|test| (*test != probe, passed.binary_search(test).is_err()));
        Plan { order, strict: 1 + passed.len() }
    }

    /// The quickest way to try the variants of `base` that has proved to work on this file.
    pub fn sieve(&self, file: &OwnFile, base: &Structure, plan: &Plan) -> Sieve {
        // A program that does not compile has few edits, and each needs the compiler's words.
        if plan.strict == 0 || self.prepared.problem.requirements.build.is_some() {
            return Sieve::None;
        }
        let mut sieves = self.sieves.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = sieves.get(&file.name) {
            return known;
        }
        // Undefined behaviour can keep a sieve from working on one version, and an edit may have mended that.
        let sieve = match base.grammar {
            Grammar::C | Grammar::Cpp if self.native_sieve_works(file, base, plan) => Sieve::Native,
            Grammar::Python if self.python_sieve_works(file, base, plan) => Sieve::Python,
            _ => return Sieve::None,
        };
        sieves.insert(file.name.clone(), sieve);
        sieve
    }

    /// One for each variant.
    pub fn trials(
        &self,
        sieve: Sieve,
        file: &OwnFile,
        base: &Structure,
        variants: &[Variant],
        plan: &Plan,
    ) -> Vec<Trial> {
        match sieve {
            Sieve::None => variants.iter().map(|variant| self.plainly(file, &variant.text, plan)).collect(),
            Sieve::Native => self.in_one_build(file, base, variants, plan),
            Sieve::Python => {
                self.in_one_process(file, &Vec::from_iter(variants.iter().map(|it| it.text.as_str())), plan)
            }
        }
    }

    pub fn plainly(&self, file: &OwnFile, text: &str, plan: &Plan) -> Trial {
        self.with_build(self.variant(file, text), |program| self.run(program, plan))
            .unwrap_or_else(|trial| trial)
    }

    fn variant(&self, file: &OwnFile, text: &str) -> Project {
        let project = self.project.with_source(&file.name, text);
        let repaired = self.has_repairs.then(|| project.repaired(&self.prepared.engine.builder.reader));
        repaired.flatten().unwrap_or(project)
    }

    /// The error is the trial of a project of which no program came.
    fn with_build<T>(&self, mut project: Project, work: impl FnOnce(&Program) -> T) -> Result<T, Trial> {
        // This makes the build one that nobody else uses, so that it need not stay in the cache.
        project.bundle.insert("judge-variant.txt".into(), fastrand::u128(..).to_string().into());
        match self.prepared.build_variant(&project, self.cancel) {
            Ok(program) => {
                let done = work(&program);
                self.prepared.engine.cache.discard(program.build_folder());
                Ok(done)
            }
            Err(BuildError::Rejected { message, .. }) => Err(Trial::Refused(message)),
            Err(_) => Err(Trial::Lost),
        }
    }

    fn run(&self, program: &Program, plan: &Plan) -> Trial {
        let tests = &self.prepared.problem.tests;
        let (first, rest) = plan.order.split_at(plan.strict.min(1));
        let mut outcomes = Vec::new();
        let groups = rest.chunk_by(|&one, &other| tests[one].runs_with(&tests[other]));
        for together in first.chunks(1).chain(groups) {
            let patience = together.iter().map(|&test| self.patience[test]).max().unwrap_or_default();
            let mut runs = Vec::new();
            for &test in together {
                let mut run = self.prepared.run(program, test, self.cancel);
                run.time_limit = run.time_limit.min(self.start + patience);
                runs.push(run);
            }
            let Some(tried) = self.prepared.try_out(&runs, KEPT).ok().filter(|_| !self.cancel.is_cancelled())
            else {
                return Trial::Lost;
            };
            for (&test, (verdict, output)) in together.iter().zip(tried) {
                let outcome = match verdict {
                    Verdict::Ac => Outcome::Passed,
                    Verdict::Wa => Outcome::Wrong(String::from_utf8_lossy(&output).into_owned()),
                    _ => Outcome::Broken,
                };
                outcomes.push((test, outcome));
                if !plan.goes_on(&outcomes) {
                    return Trial::Ran(outcomes);
                }
            }
        }
        Trial::Ran(outcomes)
    }
}

/// What a program took on the tests that it finished.
struct Times {
    /// The least of them, which is mostly its runtime's start.
    start: Option<Duration>,
    /// For each test, the rest.
    work: Vec<Option<Duration>>,
}

impl Times {
    fn of(judgement: &Judgement, tests: usize) -> Self {
        let has_finished = |result: &&TestResult| matches!(result.verdict, Verdict::Ac | Verdict::Wa);
        let times = Vec::from_iter(
            (0..tests).map(|test| judgement.tests.get(test).filter(has_finished).map(TestResult::cpu)),
        );
        let start = times.iter().flatten().min().copied();
        Self { start, work: times.into_iter().map(|time| Some(time? - start?)).collect() }
    }
}
