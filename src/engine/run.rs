//! One program on one test: runs it, tries again if the result is in doubt, and writes down the result.

use std::fs::File;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bstr::ByteSlice;

use super::attempt::TestAttempt;
use super::retry::{self, Retry, RetryPolicy};
use super::task::batch::Execution;
use super::task::{self, Finding, Pass};
use super::test_data::TestData;
use super::verdict::{Decision, OutOfMemory};
use super::{PreparedProblem, evidence, hint, score, verdict};
use crate::build::Program;
use crate::problem::{Streams, Test, TestKind};
use crate::results::{Evidence, Hint, TestResult, Verdict};
use crate::runner::RunOutcome;
use crate::submission::OwnFile;
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result, catch_panic};
use crate::support::file::rewound;
use crate::support::text::escape_text;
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
    /// Whether standard error is kept in full, and of a run that passes too.
    pub(super) whole_stderr: bool,
    pub(super) takes_shortcuts: bool,
}

impl<'a> TestRun<'a> {
    /// The same run of another program.
    pub fn of(self, program: &'a Program) -> Self {
        Self { program, ..self }
    }

    /// What the program's runtime said of a crash, with the line of the program's own source.
    pub(super) fn cause_of_crash(&self, stderr: &[u8]) -> Option<Hint> {
        let sources: Vec<&str> = self.program.sources.iter().map(String::as_str).collect();
        let mut hint = hint::from_trace(stderr, &sources)?;
        // A notebook's lines are counted from the top of their cell.
        let innermost = |file: &&OwnFile| stderr.rfind(format!("{}\", line ", file.name.display()));
        let file = self.program.own_files.iter().max_by_key(innermost);
        if let Some((cell, line)) = file.zip(hint.line).and_then(|(file, line)| file.cell_of(line as usize)) {
            hint.text += &format!(" (in code cell {cell}, line {line})");
            hint.line = u32::try_from(line).ok();
        }
        Some(hint)
    }

    pub(super) fn out_of_memory(&self) -> OutOfMemory<'_> {
        OutOfMemory::of(self.program)
    }
}

impl<'a> PreparedProblem<'a> {
    pub fn run(&self, program: &'a Program, index: usize, cancel: &'a Cancel) -> TestRun<'a> {
        self.run_on(program, &self.problem.tests[index], index, cancel)
    }

    /// For a test that need not be the problem's.
    pub fn run_on(
        &self,
        program: &'a Program,
        test: &'a Test,
        index: usize,
        cancel: &'a Cancel,
    ) -> TestRun<'a> {
        TestRun {
            program,
            test,
            index,
            time_limit: self.time_limit,
            dialogue: false,
            cancel,
            whole_stderr: false,
            takes_shortcuts: true,
        }
    }

    /// Whatever goes wrong on our side or the author's is JE.
    pub fn judge(&self, run: TestRun) -> TestResult {
        self.judge_together(&[run]).remove(0)
    }

    /// Gives a result for each run. They are of one program, on tests that share a process.
    pub(super) fn judge_together(&self, runs: &[TestRun]) -> Vec<TestResult> {
        let attempts = self.engine.machine.shared(|| self.checked_attempts(runs));
        runs.iter().zip(attempts).map(|(run, attempt)| self.settle(*run, attempt)).collect()
    }

    /// Runs the test again for as long as the policy asks for it.
    fn settle(&self, run: TestRun, mut attempt: Result<TestAttempt>) -> TestResult {
        let mut policy = RetryPolicy::default();
        while let Some(retry) = policy.after(run, &attempt) {
            let again = || self.checked_attempts(&[TestRun { takes_shortcuts: false, ..run }]).remove(0);
            attempt = match retry {
                Retry::Plainly => self.engine.machine.shared(again),
                Retry::Alone => self.engine.machine.alone(again),
            };
        }
        match attempt {
            Ok(attempt) => attempt.result,
            Err(error) => verdict::of_error(&error).on(run.test),
        }
    }

    /// One for each run.
    fn checked_attempts(&self, runs: &[TestRun]) -> Vec<Result<TestAttempt>> {
        let attempts = match catch_panic(|| self.attempts(runs)).flatten() {
            Ok(attempts) => attempts,
            Err(error) => return runs.iter().map(|_| Err(error.clone())).collect(),
        };
        let checked = |(run, attempt): (&TestRun, TestAttempt)| {
            self.rule_out_our_fault(*run, attempt.result.verdict)?;
            Ok(attempt)
        };
        runs.iter().zip(attempts).map(checked).collect()
    }

    pub(super) fn attempts(&self, runs: &[TestRun]) -> Result<Vec<TestAttempt>> {
        match runs.first().map(|run| &run.test.kind) {
            None => Ok(Vec::new()),
            Some(TestKind::Pair) => runs.iter().map(|run| self.attempt(*run)).collect(),
            Some(TestKind::Unit { suite, .. }) => task::unit::run(self, suite, runs),
            Some(TestKind::Rule(rule)) => runs.iter().map(|run| task::rule::run(self, rule, *run)).collect(),
        }
    }

    /// What a program prints for a test, as when a reference makes an answer. Any failure is an error.
    pub fn output_of(&self, run: TestRun) -> Result<File> {
        let data = self.open(run.test)?;
        let mut pass = self.first_pass(run, &data);
        // With no answer to go by, the usual output limit would be a guess.
        pass.limits.output = self.problem.limits.output.unwrap_or(Size::mib(512));
        let Execution { outcome, output, .. } = task::execute(&pass)?;
        if let Some(failure) = pass.failure(&outcome) {
            return Err(Diagnostic::new(evidence::with_stderr(failure.reason().into(), &outcome.stderr)));
        }
        let output = output.ok_or_else(|| Diagnostic::new("wrote no output file"))?;
        rewound(&output)?;
        Ok(output)
    }

    /// What the checkers say against an output that no submission wrote, unless they give it full marks. An error
    /// is a judge error.
    pub fn rejection(&self, run: TestRun, output: &File) -> Result<Option<String>> {
        let result = self.checked(run, output)?;
        Ok((result.verdict != Verdict::Ac).then(|| result.message.unwrap_or_default()))
    }

    pub(super) fn checked(&self, run: TestRun, output: &File) -> Result<TestResult> {
        let data = self.open(run.test)?;
        let checked = task::checker::check(&self.first_pass(run, &data), output)?.result;
        let earned = score::credit(self.problem, run.index, checked.accepted, checked.credit);
        Ok(verdict::of_checker(earned.map_err(Diagnostic::new)?, checked.message).on(run.test))
    }

    /// A failure stands only if the program's files are all there, and a crash only if the toolchain runs a right program.
    fn rule_out_our_fault(&self, run: TestRun, verdict: Verdict) -> Result<()> {
        if verdict.is_failure() {
            self.engine.builder.ensure_whole(run.program)?;
        }
        if let (Verdict::Re, Some(language)) = (verdict, &run.program.language) {
            self.engine.builder.ensure_runtime_works(language)?;
        }
        Ok(())
    }

    pub(super) fn first_pass<'p>(&'p self, run: TestRun<'p>, data: &'p TestData) -> Pass<'p> {
        let time_limit = run.time_limit.mul_f64(run.program.time_factor()) + run.program.head_start;
        let mut limits = self.problem.limits.of_test(time_limit, data.answer_size);
        if run.program.is_sanitized {
            let memory = Size(limits.memory.0.saturating_mul(4)).max(Size::mib(1024));
            limits = Limits { cpu: 10 * limits.cpu, wall: 10 * limits.wall, memory, ..limits };
        }
        Pass { prepared: self, run, data, limits, input: &data.input, feedback: &[] }
    }

    /// A cause that the source shows, and that says more than the hint which the decision has.
    fn cause_in_source(
        &self,
        run: TestRun,
        decision: &Decision,
        outcome: &RunOutcome,
        output: Option<&File>,
    ) -> Option<Hint> {
        let uses_streams = *self.problem.task.streams() == Streams::default() && run.test.is_input_only();
        let is_empty = |file: &File| file.metadata().is_ok_and(|meta| meta.len() == 0);
        let printed_nothing = decision.verdict() == Verdict::Wa && output.is_some_and(is_empty);
        let symptoms = hint::Symptoms { stderr: &outcome.stderr, printed_nothing };
        if uses_streams && let Some(hint) = hint::file_io(run.program, &symptoms, &self.engine.builder.reader)
        {
            return Some(hint);
        }
        hint::from_warnings(run.program, decision.verdict()).filter(|_| decision.hint.is_none())
    }

    /// Of a pair.
    pub(super) fn attempt(&self, run: TestRun) -> Result<TestAttempt> {
        let data = self.open(run.test)?;
        let pass = self.first_pass(run, &data);
        let quick = run
            .program
            .quick_start
            .as_ref()
            .filter(|it| run.takes_shortcuts && !it.is_given_up.load(Relaxed));
        let mut ended =
            task::run(Pass { run: run.of(quick.map_or(run.program, |quick| &quick.program)), ..pass })?;
        if let Some(quick) = quick {
            ended.usage.cpu += quick.saving.cpu;
            ended.usage.wall += quick.saving.cpu;
            ended.usage.memory = Size(ended.usage.memory.0.saturating_add(quick.saving.memory.0));
        }
        let output = ended.output.as_ref();
        let mut evidence = Evidence { dialogue: ended.dialogue, ..Evidence::default() };
        let mut decision = match ended.finding {
            Finding::Decided(decision) => decision,
            Finding::Checked(checked) => {
                let said = checked.result;
                let earned = score::credit(self.problem, run.index, said.accepted, said.credit);
                let earned = earned.map_err(Diagnostic::new)?;
                if !earned.is_whole() {
                    evidence.output = output.and_then(evidence::start);
                }
                evidence.team_message = said.team_message.filter(|_| !earned.is_whole());
                verdict::of_checker(earned, said.message)
            }
        };
        if decision.verdict() != Verdict::Ac {
            decision.hint = self.cause_in_source(run, &decision, &ended.outcome, output).or(decision.hint);
            evidence.command = evidence::command(run.test);
            evidence.input = evidence::whole_if_short(&data.input);
            evidence.input.take_if(|input| input.is_empty() && !run.test.is_input_only());
            evidence.stderr = evidence::stderr(&run.program.without_build_path(&ended.outcome.stderr));
        }
        if run.whole_stderr && !ended.outcome.stderr.is_empty() {
            evidence.stderr = Some(escape_text(run.program.without_build_path(&ended.outcome.stderr)));
        }
        if decision.verdict() == Verdict::Wa {
            evidence.diff = std::mem::take(&mut decision.diff);
            evidence.output_digest = output.map(evidence::digest);
        }
        let attempt = TestAttempt::new(run.test, decision, evidence, &ended.outcome, &pass.limits)
            .having_used(ended.usage);
        let is_near_a_limit = retry::is_near_a_limit(ended.usage, &pass.limits);
        Ok(TestAttempt { took_shortcuts: quick.is_some(), is_near_a_limit, ..attempt })
    }
}
