//! Runs and explains, unless an earlier judging has saved how that ends.

use std::sync::OnceLock;

use super::{PreparedProblem, TestRun, test_data, verdict};

use crate::results::{Hint, TestResult, Verdict};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{Cancel, digest};

/// Results from an earlier judging. A key changes with anything that could change its result.
pub trait Store: Sync {
    fn get(&self, key: &str) -> Option<TestResult>;
    /// An error ends the judging.
    fn put(&self, key: &str, result: &TestResult) -> Result<()>;
}

pub struct ResultCache<'a> {
    pub prepared: &'a PreparedProblem<'a>,
    /// With none, everything is done afresh.
    pub store: Option<&'a dyn Store>,
    pub cancel: &'a Cancel,
    /// Why the store failed, which ends the judging.
    pub error: &'a OnceLock<Diagnostic>,
}

impl ResultCache<'_> {
    /// The runs share a process, where one test may affect the next. So unless all are saved, all are run.
    pub fn judge(&self, runs: &[TestRun]) -> Vec<TestResult> {
        let keys_of = |run: &TestRun| self.store.and_then(|_| self.prepared.keys(run.program, run.index));
        let Some(keys) = runs.iter().map(keys_of).collect::<Option<Vec<_>>>() else {
            return self.prepared.judge_together(runs);
        };
        let saved: Option<Vec<_>> =
            keys.iter().map(|keys| self.find(&keys.pass).or_else(|| self.find(&keys.failure))).collect();
        for run in runs {
            let found = if saved.is_some() { "hit" } else { "miss" };
            log::debug!("result cache {found}: {} on {}", run.program.key, run.test.name);
        }
        if let Some(saved) = saved {
            return saved;
        }
        let stamps: Vec<_> = runs.iter().map(|run| test_data::stamp(run.test)).collect();
        let mut results = self.prepared.judge_together(runs);
        for (index, result) in results.iter_mut().enumerate() {
            match self.prepared.ensure_unchanged(runs[index].index, &stamps[index]) {
                Err(error) => *result = verdict::of_error(&error).on(runs[index].test),
                Ok(()) if result.verdict == Verdict::Ac => self.save(&keys[index].pass, result),
                // The library may yet be installed or exposed in a way that no key shows.
                Ok(()) if result.missing_library().is_some() => {}
                Ok(()) => self.save(&keys[index].failure, result),
            }
        }
        results
    }

    /// What `seek` finds on a `question` about a failure. That it found nothing is kept too.
    pub fn hint(
        &self,
        question: &str,
        run: TestRun,
        failed: &TestResult,
        seek: impl FnOnce() -> Option<Hint>,
    ) -> Option<Hint> {
        let Some(keys) = self.store.and_then(|_| self.prepared.keys(run.program, run.index)) else {
            return seek();
        };
        let key = digest::of(&(keys.failure, question));
        if let Some(saved) = self.find(&key) {
            return saved.hint;
        }
        let hint = seek();
        self.save(&key, &TestResult { hint: hint.clone(), evidence: None, ..failed.clone() });
        hint
    }

    fn find(&self, key: &str) -> Option<TestResult> {
        self.store?.get(key)
    }

    /// A judge error is tried again next time, and so is what an interruption may have cut short.
    fn save(&self, key: &str, result: &TestResult) {
        if result.verdict == Verdict::Je || self.cancel.is_cancelled() {
            return;
        }
        if let Some(Err(error)) = self.store.map(|store| store.put(key, result)) {
            let _ = self.error.set(error);
            self.cancel.cancel();
        }
    }
}
