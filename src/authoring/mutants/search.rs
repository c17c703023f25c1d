//! Searches generated inputs for some that kill the mutants which the tests let through.

use std::time::{Duration, Instant};

use crate::authoring::stress::{Budget, Failing, StressRun, shrink};
use crate::authoring::{Example, GeneratorCall};
use crate::build::Program;
use crate::results::Verdict;
use crate::support::diagnostic::{Diagnostic, Result};

/// Inputs that are made at a time, for all the survivors to try. The first round is short, so that even a small
/// budget reaches its end.
const ROUND: usize = 10;
const FIRST_ROUND: usize = 3;

pub struct Search<'a> {
    /// The stress run of the solution itself.
    original: &'a StressRun<'a>,
    survivors: &'a [Program],
    /// For each survivor.
    pub killers: Vec<Option<Example>>,
    /// The inputs that every survivor has been tried on. Each round of them ends with one of the largest size.
    pub runs: usize,
    /// Shrinking puts this off, but never past `end`.
    deadline: Instant,
    end: Option<Instant>,
    /// For all the killers together.
    shrinking_left: Duration,
}

impl<'a> Search<'a> {
    /// Goes as far as the budget does, and stops at `end` in any case.
    pub fn run(original: &'a StressRun<'a>, survivors: &'a [Program], end: Option<Instant>) -> Result<Self> {
        let budget = original.budget;
        let mut search = Self {
            original,
            survivors,
            killers: vec![None; survivors.len()],
            runs: 0,
            deadline: Instant::now() + budget.searching,
            end,
            shrinking_left: budget.shrinking,
        };
        while search.runs < budget.runs && search.killers.contains(&None) && !search.is_over() {
            search.round()?;
        }
        Ok(search)
    }

    fn is_over(&self) -> bool {
        let deadline = self.end.map_or(self.deadline, |end| end.min(self.deadline));
        Instant::now() >= deadline || self.original.tools.prepared.engine.interrupt.is_cancelled()
    }

    fn alive(&self) -> Vec<usize> {
        (0..self.survivors.len()).filter(|&survivor| self.killers[survivor].is_none()).collect()
    }

    fn stress(&self, survivor: usize) -> StressRun<'a> {
        StressRun { program: &self.survivors[survivor], ..*self.original }
    }

    /// Small inputs come first, as they are easier to read. Only a large one shows a mutant that is merely slow.
    fn calls(&self) -> Vec<GeneratorCall> {
        let budget = self.original.budget;
        let length = if self.runs == 0 { FIRST_ROUND } else { ROUND };
        let mut calls: Vec<_> =
            (self.runs..budget.runs.min(self.runs + length)).map(|index| budget.call(index)).collect();
        calls.sort_by_key(|call| call.size);
        if let Some(last) = calls.last_mut() {
            last.size = budget.max_size;
        }
        calls
    }

    fn round(&mut self) -> Result<()> {
        let StressRun { tools, budget, observe, .. } = *self.original;
        let engine = tools.prepared.engine;
        let alive = self.alive();
        observe(format!("input {} of {}, against {} survivors", self.runs + 1, budget.runs, alive.len()));
        let calls = self.calls();
        let made = engine.each(&calls, |&call| (!self.is_over()).then(|| tools.example(call)).transpose());
        let examples: Vec<Example> = made.into_iter().map_while(Result::transpose).collect::<Result<_>>()?;
        let finds = engine.each(&alive, |&survivor| {
            let attempt =
                |(example, &call)| Some((self.stress(survivor).attempt(example).transpose()?, call));
            examples.iter().zip(&calls).take_while(|_| !self.is_over()).find_map(attempt)
        });
        if !self.is_over() {
            self.runs += calls.len();
        }
        for (survivor, find) in alive.into_iter().zip(finds) {
            if let Some((failing, call)) = find.filter(|_| self.killers[survivor].is_none()) {
                self.kill(survivor, failing?, call)?;
            }
        }
        Ok(())
    }

    fn kill(&mut self, survivor: usize, mut failing: Failing, call: GeneratorCall) -> Result<()> {
        let began = Instant::now();
        // An input that is only just large enough for a time-out would make a test that is passed on a faster machine.
        if failing.result.verdict != Verdict::Tle {
            let until_end = self.end.map_or(Duration::MAX, |end| end.saturating_duration_since(began));
            let budget = Budget { shrinking: self.shrinking_left.min(until_end), ..self.original.budget };
            (failing, _) = shrink::shrink(
                &StressRun { budget, ..self.stress(survivor) },
                failing,
                call,
                shrink::Guessing::Never,
            );
        }
        self.shrinking_left = self.shrinking_left.saturating_sub(began.elapsed());
        self.deadline += began.elapsed();
        let example = failing.example;
        if let Some(Failing { result, .. }) = self.original.attempt(&example)? {
            let error =
                Diagnostic::new(format!("the solution itself gets {} on a new input", result.verdict));
            return Err(error.help("see what `judge stress` says of it"));
        }
        self.killers[survivor] = Some(example.clone());

        // One input often kills several, which keeps the new tests few.
        let rest = self.alive();
        let attempt =
            |&other: &usize| if self.is_over() { Ok(None) } else { self.stress(other).attempt(&example) };
        let attempts = self.original.tools.prepared.engine.each(&rest, attempt);
        for (other, failing) in rest.into_iter().zip(attempts) {
            self.killers[other] = failing?.map(|failing| failing.example);
        }
        Ok(())
    }
}
