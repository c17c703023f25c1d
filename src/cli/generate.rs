//! `judge generate`

use clap::Args;

use super::add::announce;
use super::flags::{MachineFlags, ProblemFlags};
use super::{Status, open_session, output};
use crate::authoring::{GeneratorCall, MAX_SIZE, TestWriter, Tools, write_new};
use crate::engine::{Engine, PreparedProblem};
use crate::problem::{Problem, Test};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Args)]
#[command(after_help = "A test is named generated-SEED-SIZE. Tests and answers that exist are kept.")]
pub struct Generate {
    /// How many tests the generator makes, with sizes spread up to 100; 0 writes only missing answers
    #[arg(long, value_name = "N", default_value = "10")]
    count: u16,
    /// The first test's seed; each further test takes the next
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u32,
    #[command(flatten)]
    problems: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Generate {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let session = open_session(interrupt)?;
        let selection = self.problems.catalog(&session).select(&self.problems.problems)?;
        if selection.bundled_fallback {
            return Err(Diagnostic::new("there is no problem here").help("start one with `judge new NAME`"));
        }
        let loaded: Vec<Problem> = selection.problems.iter().flatten().cloned().collect();
        let engine = session.engine(self.machine.settings(), &loaded, &[])?;
        let mut status = Status::Passed;
        for problem in selection.problems {
            let done = problem.and_then(|problem| self.fill(&engine, problem));
            if let (Err(error), false) = (done, interrupt.is_cancelled()) {
                status = output::error(&error);
            }
        }
        Ok(status)
    }

    fn fill(&self, engine: &Engine, problem: Problem) -> Result<()> {
        let mut writer = TestWriter::of(&problem)?;
        let count = if problem.generator.is_some() { u64::from(self.count) } else { 0 };
        let call = |index: u64| GeneratorCall {
            seed: u64::from(self.seed) + index,
            size: ((index + 1) * u64::from(MAX_SIZE)).div_ceil(count) as u8,
        };
        let name = |call: &GeneratorCall| format!("generated-{}-{}", call.seed, call.size);
        let calls: Vec<GeneratorCall> =
            (0..count).map(call).filter(|it| !writer.is_taken(&name(it))).collect();
        let problem = problem.for_new_tests(problem.test_makers());
        let prepared = PreparedProblem::new(engine, &problem)?;
        let (tools, mut written) = (Tools::new(&prepared)?, 0);

        // A few at a time, since they are held in memory.
        for tests in problem.unanswered.chunks(engine.jobs) {
            let answer = |test: &Test| tools.validate(test, "this input").and_then(|()| tools.answer(test));
            for (test, answer) in tests.iter().zip(engine.each(tests, answer)) {
                if let (Some(place), Some(answer)) =
                    (&test.answer, answer.map_err(|error| error.at(test.input.path()))?)
                {
                    write_new(place.path(), &answer)?;
                    announce("Wrote", place.path())?;
                    written += 1;
                }
            }
        }
        for calls in calls.chunks(engine.jobs) {
            for (call, example) in calls.iter().zip(engine.each(calls, |&it| tools.example(it))) {
                let example = example?;
                tools.check_reference(&example).map_err(|error| call.blame(error))?;
                if writer.holder(&example.input).is_none() {
                    announce("Added", &writer.put(&name(call), &example)?)?;
                    written += 1;
                }
            }
        }
        let reason = if problem.generator.is_some() { "no new test to generate" } else { "no generator" };
        match written {
            0 => output::print(format!(
                "Nothing to write for {}: {reason}, and no answer is missing\n",
                problem.name
            )),
            _ => Ok(()),
        }
    }
}
