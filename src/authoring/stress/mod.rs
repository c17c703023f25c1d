//! Searches generated inputs for one on which a solution fails, and shrinks it.
//!
//! Inputs and edits come in a fixed order, and the first that fails counts, however many are tried at once. So a
//! seed gives the same result with any number of jobs, unless a time budget runs out.

mod edits;
pub mod record;
mod shape;
pub(super) mod shrink;

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use self::shrink::Guessing;
use crate::authoring::stress::record::{Counterexample, Search};
use crate::authoring::{Example, GeneratorCall, MAX_SIZE, TestWriter, Tools};
use crate::build::Program;
use crate::engine::{Engine, PreparedProblem};
use crate::problem::Test;

use crate::results::{SCHEMA, TestResult, Verdict};
use crate::support::diagnostic::{Result, shorten};

/// So many inputs go from the smallest size to the largest, and then the sizes start again. The climb is short, so
/// that a slow program meets the large sizes within its budget too.
const CLIMB: usize = 10;

/// The multiples of this, without their whole parts, fill the space from 0 to 1 evenly however few are taken.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// Which inputs are tried, and for how long.
#[derive(Clone, Copy)]
pub struct Budget {
    pub seed: u64,
    pub runs: usize,
    pub max_size: u8,
    pub searching: Duration,
    pub shrinking: Duration,
}

impl Budget {
    /// Sizes grow slowly at first, since a small failure is worth most. Each climb steps between the earlier ones.
    pub(super) fn call(&self, index: usize) -> GeneratorCall {
        let steps = self.runs.clamp(2, CLIMB);
        let shift = ((index / steps) as f64 * GOLDEN_RATIO).fract();
        let height = (((index % steps) as f64 - shift) / (steps - 1) as f64).max(0.0);
        let size = 1.0 + (f64::from(self.max_size - 1) * height * height).round();
        GeneratorCall { seed: derive(self.seed, index), size: size as u8 }
    }
}

/// Seeds that have nothing to do with each other, and that fit any generator's `int`.
fn derive(seed: u64, index: usize) -> u64 {
    let hash = blake3::hash(format!("{seed} {index}").as_bytes());
    hash.as_bytes()[..4].iter().fold(0, |number, &byte| number << 8 | u64::from(byte)) >> 1
}

/// Hears what is going on, in a few words.
pub type Observer<'a> = &'a (dyn Fn(String) + Sync);

/// An input, and how a program fails on it.
#[derive(Clone)]
pub(super) struct Failing {
    pub example: Example,
    pub result: TestResult,
}

/// One program under attack.
pub(super) struct StressRun<'a> {
    pub tools: &'a Tools<'a>,
    pub program: &'a Program,
    pub budget: Budget,
    pub observe: Observer<'a>,
}

impl StressRun<'_> {
    /// An error is the fault of one of the problem's programs.
    pub(super) fn attempt(&self, example: &Example) -> Result<Option<Failing>> {
        let result = self.tools.judge(self.program, example)?;
        if result.verdict == Verdict::Ac {
            return Ok(None);
        }
        self.tools.check_reference(example)?;
        Ok(Some(Failing { example: example.clone(), result }))
    }
}

/// What is found becomes a test, if there is a writer.
pub fn search(
    tools: &Tools,
    program: &Program,
    budget: Budget,
    writer: Option<&mut TestWriter>,
    observe: Observer,
) -> Result<Search> {
    let stress = StressRun { tools, program, budget, observe };
    let (digests, inputs) = mpsc::channel();
    let (runs, found) =
        first(tools.prepared.engine, budget.runs, Instant::now() + budget.searching, |index| {
            let call = budget.call(index);
            observe(format!("input {} of {}, size {}", index + 1, budget.runs, call.size));
            let attempt = |example: Example| {
                let _ = digests.send((index, blake3::hash(&example.input)));
                stress.attempt(&example).map_err(|error| tools.blame(call, error))
            };
            tools.example(call).and_then(attempt).transpose()
        });
    let largest_size = (0..runs.min(CLIMB)).map(|index| budget.call(index).size).max().unwrap_or(0);
    let counted = inputs.try_iter().filter(|(index, _)| *index < runs);
    let distinct = counted.map(|(_, digest)| digest).collect::<HashSet<_>>().len();
    let search = Search {
        schema: SCHEMA,
        found: false,
        seed: budget.seed,
        runs,
        distinct,
        largest_size,
        failure: None,
    };
    let Some(failing) = found.transpose()? else { return Ok(search) };

    let (call, generated_bytes) = (budget.call(runs - 1), failing.example.input.len());
    let guessing = if writer.is_some() { Guessing::Never } else { Guessing::Allowed };
    let (Failing { example, mut result }, shrinking) = shrink::shrink(&stress, failing, call, guessing);
    let cause = crate::diagnose::with_sanitizers(
        tools.prepared,
        tools.run(program, &tools.test_of(&example)),
        &result,
    );
    result.hint = cause.or(result.hint);
    let has_output = result.verdict == Verdict::Wa && tools.prepared.problem.task.interactor().is_none();
    let output = has_output.then(|| tools.output(program, &example).ok()).flatten().unwrap_or_default();
    let label =
        tools.prepared.problem.origin.label.as_ref().map(|label| format!("{label}-")).unwrap_or_default();
    let failure = Counterexample {
        input: lossy(&example.input),
        expected: example.answer.as_deref().map(lossy),
        output: lossy(&output),
        result,
        generator_seed: call.seed,
        generator_size: call.size,
        generated_bytes,
        shrinking,
        saved: save(tools, writer, &format!("{label}stress-"), &example)?,
    };
    Ok(Search { found: true, failure: Some(failure), ..search })
}

/// Tests from the problem's generator, small ones first. There are none unless it has one, and can judge its inputs.
pub fn generated_tests(prepared: &PreparedProblem) -> Result<Vec<Test>> {
    let problem = prepared.problem;
    let can_judge = problem.jury.reference.is_some() || problem.judges_by_program();
    if problem.jury.generator.is_none()
        || !can_judge
        || !problem.tests_of_behaviour().last().is_some_and(Test::is_pair)
    {
        return Ok(Vec::new());
    }
    let tools = Tools::new(prepared)?;
    let no_time = Duration::ZERO;
    let budget =
        Budget { seed: 1, runs: 3 * CLIMB, max_size: MAX_SIZE, searching: no_time, shrinking: no_time };
    let mut calls: Vec<GeneratorCall> = (0..budget.runs).map(|index| budget.call(index)).collect();
    calls.sort_by_key(|call| call.size);
    prepared.engine.each(&calls, |&call| Ok(tools.test_of(&tools.example(call)?))).into_iter().collect()
}

pub(super) fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Nothing is saved after an interruption, which leaves an input half shrunk.
pub(super) fn save(
    tools: &Tools,
    writer: Option<&mut TestWriter>,
    prefix: &str,
    example: &Example,
) -> Result<Option<String>> {
    let writer = writer.filter(|_| !tools.prepared.engine.interrupt.is_cancelled());
    writer.map(|writer| Ok(shorten(&writer.keep(prefix, example)?).display().to_string())).transpose()
}

/// What `work` gives for the lowest index for which it gives anything, and how many indices it took to get there.
fn first<R: Send + Sync>(
    engine: &Engine,
    count: usize,
    deadline: Instant,
    work: impl Fn(usize) -> Option<R> + Sync,
) -> (usize, Option<R>) {
    let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(count));
    let finds = engine.each(&vec![(); engine.jobs], |()| {
        while Instant::now() < deadline && !engine.interrupt.is_cancelled() {
            let index = Some(next.fetch_add(1, Relaxed)).filter(|&index| index < end.load(Relaxed))?;
            if let Some(found) = work(index) {
                end.fetch_min(index + 1, Relaxed);
                return Some((index, found));
            }
        }
        None
    });
    let lowest = finds.into_iter().flatten().min_by_key(|(index, _)| *index);
    (next.into_inner().min(end.into_inner()), lowest.map(|(_, found)| found))
}
