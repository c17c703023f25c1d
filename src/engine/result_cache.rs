//! Builds, runs and explains, unless an earlier judging has saved how that ends.

use std::sync::OnceLock;

use super::{PreparedProblem, TestRun, test_data, verdict};
use crate::build::{BuildError, Mode, Program};
use crate::language::Source;
use crate::results::{Hint, TestResult, Verdict};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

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
    /// Programs are kept by the cache of builds. A compile error is kept here, as a result named after its language.
    pub fn build(&self, source: &Source, mode: Mode) -> Result<Program, BuildError> {
        let Some(key) = self.store.and_then(|_| self.prepared.compile_error_key(source)) else {
            return self.prepared.build_as(source, mode, self.cancel);
        };
        if let Some(TestResult { name, message: Some(message), .. }) = self.find(&key) {
            log::debug!("result cache hit: the compile error of {source:?}");
            return Err(BuildError::Rejected { language: Some(name), message });
        }
        let built = self.prepared.build_as(source, mode, self.cancel);
        if let Err(BuildError::Rejected { language: Some(language), message }) = &built
            && self.blames_source(language, message)
        {
            let error = TestResult::new(language, false, Verdict::Ce);
            self.save(&key, &TestResult { message: Some(message.clone()), ..error });
        }
        built
    }

    /// A compiler that names a source will do so again. One that crashed or met a limit may not.
    fn blames_source(&self, language: &str, said: &str) -> bool {
        let Ok(language) = self.prepared.engine.languages.named(language) else { return false };
        let accidents = ["internal compiler error", "signal", "out of memory", "memory exhausted"];
        language.extensions.iter().any(|extension| said.contains(&format!(".{extension}")))
            && !accidents.iter().any(|accident| said.contains(accident))
    }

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

    /// That the sanitizers found nothing is kept too.
    pub fn explain(&self, source: &Source, run: TestRun, crash: &TestResult) -> Option<Hint> {
        if !run.program.language.as_ref()?.is_c_family() {
            return None;
        }
        let Some(keys) = self.store.and_then(|_| self.prepared.keys(run.program, run.index)) else {
            return self.prepared.explain(source, run, crash);
        };
        if let Some(saved) = self.find(&keys.explanation) {
            return saved.hint;
        }
        let hint = self.prepared.explain(source, run, crash);
        self.save(&keys.explanation, &TestResult { hint: hint.clone(), evidence: None, ..crash.clone() });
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
