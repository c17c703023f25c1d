//! One try at a test, which stands unless the machine may be to blame for it.

use std::time::Duration;

use super::task::Usage;
use super::verdict::Decision;
use super::{evidence, retry};
use crate::problem::Test;
use crate::results::{Evidence, TestResult, Verdict};
use crate::runner::RunOutcome;
use crate::support::units::Limits;

pub struct TestAttempt {
    pub result: TestResult,
    /// Whether a pause, or other programs on the machine, may have caused its failure.
    pub is_in_doubt: bool,
    pub took_shortcuts: bool,
    pub is_near_a_limit: bool,
}

impl TestAttempt {
    pub fn new(
        test: &Test,
        mut decision: Decision,
        evidence: Evidence,
        outcome: &RunOutcome,
        limits: &Limits,
    ) -> Self {
        if decision.verdict() != Verdict::Ac {
            decision.hint = outcome.refused.map(evidence::refusal).or(decision.hint);
        }
        let is_in_doubt = decision.verdict().is_failure() && retry::may_be_load(outcome, limits);
        let evidence = (evidence != Evidence::default()).then(|| Box::new(evidence));
        Self { is_in_doubt, ..Self::certain(TestResult { evidence, ..decision.on(test) }) }
            .having_used(Usage::of(outcome))
    }

    /// One that nothing but the submission can have decided.
    pub fn certain(result: TestResult) -> Self {
        Self { result, is_in_doubt: false, took_shortcuts: false, is_near_a_limit: false }
    }

    pub fn having_used(mut self, usage: Usage) -> Self {
        let milliseconds = |time: Duration| time.as_micros() as f64 / 1e3;
        self.result.cpu_ms = milliseconds(usage.cpu);
        self.result.wall_ms = milliseconds(usage.wall);
        self.result.memory_kib = usage.memory.as_kib();
        self
    }
}
