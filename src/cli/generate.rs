//! `judge generate`

use clap::Args;

use super::add::announce;
use super::flags::{MachineFlags, ProblemFlags};
use super::{Status, open_session, output};
use crate::authoring::plan::{Change, Plan};
use crate::authoring::{GeneratorCall, MAX_SIZE, TestWriter, Tools, write_new};
use crate::engine::{Engine, PreparedProblem};
use crate::problem::{Problem, Test, TestMakers};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result, shorten};
use crate::support::text::escape_line;

const NOTES: &str = "\
With `generate` in problem.toml, it rebuilds the planned tests that are stale, and removes those that left the plan.
Otherwise it adds tests named generated-SEED-SIZE. A file that was written or edited by hand is never replaced.";

const USUAL_COUNT: u16 = 10;

#[derive(Args)]
#[command(after_help = NOTES)]
pub struct Generate {
    /// Change nothing, and exit with 1 if a planned test is stale or an answer is missing
    #[arg(long, conflicts_with_all = ["count", "seed"])]
    check: bool,
    /// How many tests the `generator` adds, with sizes spread up to 100 [default: 10, or none beside a plan]
    #[arg(long, value_name = "N")]
    count: Option<u16>,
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
        let engine = session.engine_for_pairs(self.machine.settings(), &loaded, &[])?;
        let mut status = Status::Passed;
        for problem in selection.problems {
            match problem.and_then(|problem| {
                if self.check { check(&engine, &problem) } else { self.fill(&engine, &problem) }
            }) {
                Ok(own) => status = status.max(own),
                Err(_) if interrupt.is_cancelled() => {}
                Err(error) => status = output::error(&error),
            }
        }
        Ok(status)
    }

    fn fill(&self, engine: &Engine, problem: &Problem) -> Result<Status> {
        let mut writer = TestWriter::of(problem)?;
        let mut plan = Plan::survey(engine, problem)?;
        let has_plan = !problem.jury.plan.is_empty() || !plan.findings().is_empty();
        let unanswered = unanswered(problem, &plan);
        let mut calls = self.calls(problem, has_plan);
        calls.retain(|call| !writer.is_taken(&name_of(call)));

        let mut status = Status::Passed;
        let mut changes = 0;
        let mut observe = |change: Change| {
            changes += 1;
            match change {
                Change::Wrote(path) => announce("Wrote", path)?,
                Change::Removed(path) => announce("Removed", path)?,
                Change::Refused(error) => status = output::error(&error),
                Change::Kept(warning) => output::warn(&warning),
            }
            Ok(())
        };
        let was_stale = plan.needs_programs();
        let mut additions = 0;
        if was_stale || !unanswered.is_empty() || !calls.is_empty() {
            let generator = problem.jury.generator.clone().filter(|_| !calls.is_empty());
            let problem = problem.for_new_tests(TestMakers { generator, ..problem.test_makers() });
            let prepared = PreparedProblem::new(engine, &problem)?;
            let tools = Tools::new(&prepared)?;
            plan.rebuild(&tools, &mut observe)?;
            plan.unsteady_generators(&tools)?.iter().for_each(output::warn);
            additions = write_answers(&tools, &unanswered)? + add_tests(&tools, &calls, &mut writer)?;
        }
        // This comes last, so that a slip in the plan costs no test.
        plan.prune(&mut observe)?;
        if changes + additions == 0 {
            let reason = match problem.jury.generator {
                _ if was_stale => "the stale tests came out the same, as .generated.json now records",
                _ if has_plan => "the planned tests are current",
                Some(_) => "no new test to generate",
                None => "no generator",
            };
            output::print(format!(
                "Nothing to write for {}: {reason}, and no answer is missing\n",
                problem.name
            ))?;
        }
        Ok(status)
    }

    /// Of the problem's `generator`, with growing sizes.
    fn calls(&self, problem: &Problem, has_plan: bool) -> Vec<GeneratorCall> {
        let asked = self.count.unwrap_or(if has_plan { 0 } else { USUAL_COUNT });
        let count = if problem.jury.generator.is_some() { u64::from(asked) } else { 0 };
        let call = |index: u64| GeneratorCall {
            seed: u64::from(self.seed) + index,
            size: ((index + 1) * u64::from(MAX_SIZE)).div_ceil(count) as u8,
        };
        (0..count).map(call).collect()
    }
}

fn name_of(call: &GeneratorCall) -> String {
    format!("generated-{}-{}", call.seed, call.size)
}

/// The inputs with no answer that the plan does not see to.
fn unanswered<'a>(problem: &'a Problem, plan: &Plan) -> Vec<&'a Test> {
    problem.unanswered.iter().filter(|test| !plan.covers(test.input.path())).collect()
}

fn check(engine: &Engine, problem: &Problem) -> Result<Status> {
    let plan = Plan::survey(engine, problem)?;
    let mut findings = plan.findings();
    if !problem.judges_by_program() {
        findings
            .extend(unanswered(problem, &plan).iter().map(|test| (test.input.path(), "it has no answer")));
    }
    for (path, reason) in &findings {
        output::print(format!(
            "Stale {}: {reason}\n",
            escape_line(shorten(path).as_os_str().as_encoded_bytes())
        ))?;
    }
    if !findings.is_empty() {
        return Ok(Status::Failed);
    }
    output::print(format!("Nothing is stale in {}\n", problem.name))?;
    Ok(Status::Passed)
}

/// Gives how many it wrote.
fn write_answers(tools: &Tools, tests: &[&Test]) -> Result<usize> {
    let engine = tools.prepared.engine;
    let mut written = 0;
    // A few at a time, since they are held in memory.
    for tests in tests.chunks(engine.jobs) {
        let answer = |test: &&Test| tools.validate(test, "this input").and_then(|()| tools.answer(test));
        for (test, answer) in tests.iter().zip(engine.each(tests, answer)) {
            let answer = answer.map_err(|error| error.at(test.input.path()))?;
            if let Some((place, answer)) = test.answer.as_ref().zip(answer) {
                write_new(place.path(), &answer)?;
                announce("Wrote", place.path())?;
                written += 1;
            }
        }
    }
    Ok(written)
}

/// Gives how many it added. An input that a test has already is passed over.
fn add_tests(tools: &Tools, calls: &[GeneratorCall], writer: &mut TestWriter) -> Result<usize> {
    let engine = tools.prepared.engine;
    let mut added = 0;
    for calls in calls.chunks(engine.jobs) {
        for (call, example) in calls.iter().zip(engine.each(calls, |&call| tools.example(call))) {
            let example = example?;
            tools.check_reference(&example).map_err(|error| tools.blame(*call, error))?;
            if writer.holder(&example.input).is_none() {
                announce("Added", &writer.put(&name_of(call), &example)?)?;
                added += 1;
            }
        }
    }
    Ok(added)
}
