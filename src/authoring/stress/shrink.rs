//! Makes a failing input smaller, while it stays valid and fails in the same way.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Instant;

use super::edits::{PASSES, Text};
use super::shape::Shape;
use super::{Failing, StressRun, derive, first};
use crate::authoring::GeneratorCall;
use crate::authoring::stress::record::Shrinking;
use crate::results::{TestResult, Verdict};
use crate::support::units::Size;

/// Seeds tried at each smaller size.
const SEEDS: usize = 8;
const SHORT_BYTES: usize = 256;
/// Edits that are listed at a time: a large input has millions.
const BATCH: usize = 512;

/// Whether an input may be edited although no validator can check the result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::authoring) enum Guessing {
    Allowed,
    /// For an input that may become a test.
    Never,
}

/// `call` made the input.
pub(in crate::authoring) fn shrink(
    stress: &StressRun,
    failing: Failing,
    call: GeneratorCall,
    guessing: Guessing,
) -> (Failing, Shrinking) {
    let deadline = Instant::now() + stress.budget.shrinking;
    let mut shrinker = Shrinker { stress, best: failing, deadline, passed: Mutex::default() };
    let is_checked = stress.tools.can_validate();
    let can_edit =
        (is_checked || guessing == Guessing::Allowed) && !stress.tools.prepared.problem.judging.binary;
    // Edits get further than luck does, and soon finish with a short input. But a generated input is surely valid.
    let rounds =
        if can_edit && is_checked { usize::from(shrinker.best.example.input.len() > SHORT_BYTES) } else { 5 };
    (0..rounds).fold(call, |call, round| shrinker.by_size(call, round));
    let generated = shrinker.best.example.input.clone();
    while can_edit && shrinker.by_edits() {}
    let reach = if !is_checked && shrinker.best.example.input != generated {
        Shrinking::Unchecked
    } else if Instant::now() >= deadline {
        Shrinking::OutOfTime
    } else if can_edit && is_checked {
        Shrinking::Complete
    } else {
        Shrinking::BySizeOnly
    };
    (shrinker.best, reach)
}

struct Shrinker<'a> {
    stress: &'a StressRun<'a>,
    best: Failing,
    deadline: Instant,
    /// The inputs that are known to be of no use.
    passed: Mutex<HashSet<blake3::Hash>>,
}

impl Shrinker<'_> {
    /// Gives the generator call of the best input so far.
    fn by_size(&mut self, call: GeneratorCall, round: usize) -> GeneratorCall {
        let sizes = std::iter::successors(Some(1_u8), |size| size.checked_add(1 + size / 4));
        let sizes = sizes.take_while(|&size| size < call.size).chain([call.size]);
        let seeds =
            || [call.seed].into_iter().chain((1..SEEDS).map(|it| derive(call.seed, round * SEEDS + it)));
        let calls: Vec<_> =
            sizes.flat_map(|size| seeds().map(move |seed| GeneratorCall { seed, size })).collect();
        let (tools, length) = (self.stress.tools, self.best.example.input.len());
        let generate = |index: usize| tools.generate(calls[index]).ok().filter(|input| input.len() < length);
        self.take_first(calls.len(), generate).map_or(call, |index| calls[index])
    }

    /// Goes through every kind of edit once, and tells whether any helped.
    fn by_edits(&mut self) -> bool {
        let mut helped = false;
        for pass in PASSES {
            let mut done = 0;
            while !self.must_stop() {
                let input = self.best.example.input.clone();
                let Some(text) = Text::parse(&input) else { break };
                let edits: Vec<_> = pass(&text).skip(done).take(BATCH).collect();
                let shape = (!self.stress.tools.can_validate()).then(|| Shape::of(&input));
                let may_be_valid = |edited: &Vec<u8>| {
                    shape.as_ref().is_none_or(|shape| shape.is_kept_by(&Shape::of(edited)))
                };
                let candidate = |index: usize| Some(text.edited(&edits[index])).filter(may_be_valid);
                match self.take_first(edits.len(), candidate) {
                    // The edits before this one have just been tried on nearly the same text.
                    Some(index) => (done, helped) = (done + index, true),
                    None if edits.len() < BATCH => break,
                    None => done += BATCH,
                }
            }
        }
        helped
    }

    fn must_stop(&self) -> bool {
        Instant::now() >= self.deadline || self.stress.tools.prepared.engine.interrupt.is_cancelled()
    }

    /// Makes the first of the candidates that still fails the best, and gives its index.
    fn take_first(
        &mut self,
        count: usize,
        candidate: impl Fn(usize) -> Option<Vec<u8>> + Sync,
    ) -> Option<usize> {
        (self.stress.observe)(format!(
            "shrinking an input of {}",
            Size(self.best.example.input.len() as u64)
        ));
        let engine = self.stress.tools.prepared.engine;
        let (tried, found) = first(engine, count, self.deadline, |index| self.still_fails(candidate(index)?));
        self.best = found?;
        Some(tried - 1)
    }

    /// An input that the validator rejects, or on which the reference fails, shows nothing about the solution.
    fn still_fails(&self, input: Vec<u8>) -> Option<Failing> {
        let hash = blake3::hash(&input);
        if self.passed.lock().ok()?.contains(&hash) {
            return None;
        }
        let attempt = self.stress.tools.complete(input, "an edit").and_then(|it| self.stress.attempt(&it));
        let failing = attempt.ok().flatten().filter(|it| is_alike(&it.result, &self.best.result));
        if failing.is_none() {
            self.passed.lock().ok()?.insert(hash);
        }
        failing
    }
}

/// Two crashes are alike if they end the same way, for the same cause, on the same line.
fn is_alike(a: &TestResult, b: &TestResult) -> bool {
    a.verdict == b.verdict && (a.verdict != Verdict::Re || (&a.message, &a.hint) == (&b.message, &b.hint))
}
