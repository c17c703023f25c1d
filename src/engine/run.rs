//! One program on one test: run it, have its output judged, and write down the result.

use std::fs::File;
use std::time::Duration;

use super::case::{self, Case, rewound};
use super::checker::Notes;
use super::{PreparedProblem, evidence, verdict};
use crate::build::Program;
use crate::build::language::Source;
use crate::compare::{self, Difference};
use crate::engine::task::protocol::CheckerResult;
use crate::engine::{hint, score};
use crate::problem::Test;
use crate::results::{Evidence, Hint, TestResult, Verdict};
use crate::runner::{Folder, Lease, RunOutcome, RunSpec, Stop, ensure_room, memory_file, seal, spool};
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::units::{Limits, Size};

#[derive(Clone, Copy)]
pub struct TestRun<'a> {
    pub program: &'a Program,
    pub test: &'a Test,
    /// The test's index, or for a test that is not the problem's, that of one which is scored like it.
    pub index: usize,
    /// Before the language's factor.
    pub time_limit: Duration,
    pub dialogue: bool,
    pub cancel: &'a Cancel,
    /// Sanitizers need several times the time and memory.
    sanitized: bool,
}

/// One run of the submission, and what was made of it.
pub(super) struct Pass {
    pub outcome: RunOutcome,
    pub finding: Finding,
    pub output: Option<File>,
    pub dialogue: Option<String>,
}

pub(super) enum Finding {
    /// The run failed, whatever its output.
    Failed(Verdict, String, Option<Hint>),
    Compared(Option<Difference>),
    Ruled(CheckerResult),
}

impl<'a> PreparedProblem<'a> {
    pub fn run(&self, program: &'a Program, index: usize, cancel: &'a Cancel) -> TestRun<'a> {
        let (test, time_limit) = (&self.problem.tests[index], self.time_limit);
        TestRun { program, test, index, time_limit, dialogue: false, cancel, sanitized: false }
    }

    /// Whatever goes wrong on our side or the author's is JE.
    pub fn judge(&self, run: TestRun) -> TestResult {
        let attempt = || {
            self.attempt(run).and_then(|(result, doubtful)| self.vouch(run, result).map(|it| (it, doubtful)))
        };
        let shared = self.engine.machine.read().map(|_sharing| attempt()).unwrap_or_else(|_| attempt());
        let last = match shared {
            Ok((_, true)) => {
                self.engine.machine.write().map(|_alone| attempt()).unwrap_or_else(|_| attempt())
            }
            settled => settled,
        };
        last.map(|(result, _)| result).unwrap_or_else(|error| TestResult {
            message: Some(error.to_string()),
            ..TestResult::new(&run.test.name, run.test.sample, Verdict::Je)
        })
    }

    /// What a program prints for a test, as when a reference makes an answer. Any failure is an error.
    pub fn output_of(&self, run: TestRun) -> Result<File> {
        let case = self.open(run.test)?;
        // With no answer to go by, the usual output limit would be a guess.
        let limits =
            Limits { output: self.problem.output_limit.unwrap_or(Size::mib(512)), ..self.limits(run, &case) };
        let (outcome, output) = self.execute(run, &case.input, limits, Size(0))?;
        match (self.failure(run, &outcome, &limits), output) {
            (Some(Finding::Failed(_, cause, _)), _) => {
                Err(Diagnostic::new(evidence::with_stderr(cause, &outcome.stderr)))
            }
            (_, Some(output)) => rewound(&output).map(drop).map(|()| output),
            (_, None) => Err(Diagnostic::new("wrote no output file")),
        }
    }

    /// Finds the cause and the line of a crash in C or C++, by running the test again with sanitizers.
    pub fn explain(&self, source: &Source, run: TestRun, result: &TestResult) -> Option<Hint> {
        let unexplained = result.hint.as_ref().is_none_or(|hint| hint.line.is_none());
        let crashed =
            result.verdict == Verdict::Re || (result.verdict == Verdict::Mle && result.hint.is_some());
        if !(crashed && unexplained && run.program.language.as_ref()?.is_c_family()) {
            return None;
        }
        let program = self.build(source, true, run.cancel).ok()?;
        let _sharing = self.engine.machine.read();
        let rerun =
            self.attempt(TestRun { program: &program, sanitized: true, dialogue: false, ..run }).ok()?.0;
        rerun.hint.filter(|_| rerun.verdict == Verdict::Re)
    }

    /// A failure stands only if the disk has room, and a crash only if the toolchain runs a right program.
    fn vouch(&self, run: TestRun, result: TestResult) -> Result<TestResult> {
        if result.verdict.is_failure() && self.engine.builder.sandbox.works_on_disk() {
            ensure_room()?;
        }
        if let (Verdict::Re, Some(language)) = (result.verdict, &run.program.language) {
            self.engine.builder.self_test(language, false)?;
        }
        Ok(result)
    }

    fn limits(&self, run: TestRun, case: &Case) -> Limits {
        let limits = self.problem.limits(run.time_limit.mul_f64(run.program.time_factor()), case.answer_size);
        let memory = Size(limits.memory.0.saturating_mul(4)).max(Size::mib(1024));
        if run.sanitized {
            Limits { cpu: 10 * limits.cpu, wall: 10 * limits.wall, memory, ..limits }
        } else {
            limits
        }
    }

    /// The result, and whether load on the machine may be to blame for it.
    fn attempt(&self, run: TestRun) -> Result<(TestResult, bool)> {
        let case = self.open(run.test)?;
        let limits = self.limits(run, &case);
        let mut result = TestResult::new(&run.test.name, run.test.sample, Verdict::Ac);
        let (mut notes, mut next_input, mut dialogue) = (Notes::default(), None, None::<String>);
        for _ in 0..self.problem.passes.max(1) {
            let input = next_input.as_ref().unwrap_or(&case.input);
            let mut pass = match &self.interactor {
                Some(interactor) => self.converse(run, interactor, input, &case, limits, &mut notes)?,
                None => self.pass(run, input, &case, limits, &mut notes)?,
            };
            let milliseconds = |time: Duration| time.as_micros() as f64 / 1e3;
            result.cpu_ms = result.cpu_ms.max(milliseconds(pass.outcome.cpu));
            result.wall_ms = result.wall_ms.max(milliseconds(pass.outcome.wall));
            result.memory_kib = result.memory_kib.max(pass.outcome.memory.as_kib());
            dialogue = dialogue.into_iter().chain(pass.dialogue.take()).reduce(|a, b| format!("{a}---\n{b}"));
            match (notes.next_pass.take(), &pass.finding) {
                (Some(next), Finding::Ruled(CheckerResult { accepted: true, .. })) => next_input = Some(next),
                (Some(_), Finding::Ruled(_)) => {
                    return Err(Diagnostic::new("the checker rejected a pass, yet asked for another"));
                }
                _ => {
                    let doubtful = matches!(pass.finding, Finding::Failed(..))
                        && verdict::may_be_load(&pass.outcome, &limits);
                    pass.dialogue = dialogue;
                    return Ok((self.conclude(run, &case, pass, result)?, doubtful));
                }
            }
        }
        Err(Diagnostic::new(format!(
            "the checker asked for more than the {} passes allowed",
            self.problem.passes
        )))
    }

    fn pass(
        &self,
        run: TestRun,
        input: &File,
        case: &Case,
        limits: Limits,
        notes: &mut Notes,
    ) -> Result<Pass> {
        let (outcome, output) = self.execute(run, input, limits, case.answer_size)?;
        let finding = match (self.failure(run, &outcome, &limits), &output) {
            (Some(failure), _) => failure,
            (None, None) => {
                let name = self.problem.output_file.as_deref().unwrap_or_default();
                Finding::Failed(Verdict::Wa, format!("wrote no file named {name}"), None)
            }
            (None, Some(output)) if self.checkers.is_empty() => {
                let compared = compare::compare(&run.test.comparison, &case.answer, output);
                Finding::Compared(compared.context("compare the output", &run.test.input)?)
            }
            (None, Some(output)) => Finding::Ruled(self.check(run, input, &case.answer, output, notes)?),
        };
        Ok(Pass { outcome, finding, output, dialogue: None })
    }

    /// Runs the submission, and gives its output: none if it was to write a file and did not.
    fn execute(
        &self,
        run: TestRun,
        input: &File,
        limits: Limits,
        expected: Size,
    ) -> Result<(RunOutcome, Option<File>)> {
        let (mut launcher, folder, spec) = self.stage(run, limits)?;
        let mut nothing = None;
        if let (Some(name), Some(folder)) = (&self.problem.input_file, &folder) {
            folder.put(name, rewound(input)?)?;
            nothing = Some(memory_file().inspect(|empty| drop(seal(empty)))?);
        }
        let stdout = spool(expected, limits.output)?;
        let mut outcome = launcher.run(
            &spec,
            nothing.as_ref().map_or_else(|| rewound(input), Ok)?,
            Some(&stdout),
            run.cancel,
        )?;
        let (Some(name), Some(folder)) = (&self.problem.output_file, &folder) else {
            return Ok((outcome, Some(stdout)));
        };
        let output = folder.open(name);
        if output
            .as_ref()
            .and_then(|file| file.metadata().ok())
            .is_some_and(|meta| meta.len() > limits.output.0)
        {
            outcome.stop = Some(Stop::Output);
        }
        Ok((outcome, output))
    }

    /// A launcher with the submission's working folder filled. A test that needs no files has no folder to hand.
    pub(super) fn stage(&self, run: TestRun, limits: Limits) -> Result<(Lease<'a>, Option<Folder>, RunSpec)> {
        let (problem, program) = (self.problem, run.program);
        let mut launcher = self.engine.builder.sandbox.launcher(&program.view)?;
        let named_streams = problem.input_file.is_some() || problem.output_file.is_some();
        let folder = (named_streams || program.brings_files() || run.test.files.is_some())
            .then(|| launcher.folder())
            .transpose()?;
        if let Some(folder) = &folder {
            program.copy_in(folder, problem.output_file.as_deref())?;
            case::place_files(run.test, folder)?;
        }
        let mut spec = program.spec(&run.test.args, limits);
        spec.limits.cpu = limits.cpu.mul_f64(verdict::GRACE);
        if problem.output_file.is_some() {
            spec.free_files = limits.output;
        }
        if run.sanitized {
            // Frames are larger, and an overflow must come before the memory limit does.
            spec.stack = Size(limits.memory.0 / 2);
        }
        Ok((launcher, folder, spec))
    }

    pub(super) fn failure(&self, run: TestRun, outcome: &RunOutcome, limits: &Limits) -> Option<Finding> {
        let signs = run.program.language.as_ref().map_or(&[][..], |language| &language.out_of_memory);
        let (verdict, message) = verdict::of_run(outcome, limits, signs)?;
        let sources: Vec<&str> = run.program.sources.iter().map(String::as_str).collect();
        let hint = match verdict {
            Verdict::Re => hint::from_trace(&outcome.stderr, &sources),
            Verdict::Mle => evidence::deep_stack(outcome),
            _ => None,
        };
        Some(Finding::Failed(verdict, message, hint))
    }

    fn conclude(&self, run: TestRun, case: &Case, pass: Pass, mut result: TestResult) -> Result<TestResult> {
        let mut evidence = Evidence { dialogue: pass.dialogue, ..Evidence::default() };
        match pass.finding {
            Finding::Failed(verdict, message, hint) => {
                (result.verdict, result.score, result.message, result.hint) =
                    (verdict, 0.0, Some(message), hint);
            }
            Finding::Compared(None) => {}
            Finding::Compared(Some(difference)) => {
                let hint =
                    |output| hint::from_output(&run.test.comparison, &case.answer, output, &difference);
                (result.verdict, result.score, result.hint) =
                    (Verdict::Wa, 0.0, pass.output.as_ref().and_then(hint));
                (result.message, evidence.diff) = (Some(difference.message), difference.diff);
            }
            Finding::Ruled(checked) => {
                let earned = score::credit(self.problem, run.index, checked.accepted, checked.credit)
                    .map_err(Diagnostic::new)?;
                (result.verdict, result.score, result.points) = (earned.verdict, earned.score, earned.points);
                result.message = checked.message;
                evidence.output =
                    pass.output.as_ref().filter(|_| earned.verdict == Verdict::Wa).and_then(evidence::start);
            }
        }
        if result.verdict != Verdict::Ac {
            evidence.input = evidence::whole_if_short(&case.input);
            evidence.stderr = evidence::stderr(&run.program.without_build_path(&pass.outcome.stderr));
            evidence.output_digest =
                pass.output.as_ref().filter(|_| result.verdict == Verdict::Wa).map(evidence::digest);
        }
        result.evidence = (evidence != Evidence::default()).then(|| Box::new(evidence));
        Ok(result)
    }
}
