//! Builds, runs and explains, unless an earlier judging has saved how that ends.

use std::sync::OnceLock;

use super::{PreparedProblem, TestRun, test_data, verdict};
use crate::build::language::Source;
use crate::build::{BuildError, Program};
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
    pub fn build(&self, source: &Source) -> Result<Program, BuildError> {
        let Some(key) = self.store.and_then(|_| self.prepared.compile_error_key(source)) else {
            return self.prepared.build(source, false, self.cancel);
        };
        if let Some(TestResult { name, message: Some(message), .. }) = self.find(&key) {
            log::debug!("result cache hit: the compile error of {source:?}");
            return Err(BuildError::Rejected { language: Some(name), message });
        }
        let built = self.prepared.build(source, false, self.cancel);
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

    pub fn judge(&self, run: TestRun) -> TestResult {
        let Some(keys) = self.store.and_then(|_| self.prepared.keys(run.program, run.index)) else {
            return self.prepared.judge(run);
        };
        if let Some(saved) = self.find(&keys.pass).or_else(|| self.find(&keys.failure)) {
            log::debug!("result cache hit: {} on {}", run.program.key, run.test.name);
            return saved;
        }
        log::debug!("result cache miss: {} on {}", run.program.key, run.test.name);
        let stamp = test_data::stamp(run.test);
        let result = self.prepared.judge(run);
        if let Err(error) = self.prepared.ensure_unchanged(run.index, &stamp) {
            return verdict::of_error(&error).on(run.test);
        }
        if result.verdict == Verdict::Ac {
            self.save(&keys.pass, &result);
        } else if !lacks_library(&result) {
            self.save(&keys.failure, &result);
        }
        result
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

/// Such a crash is never saved, since the library may be installed or exposed in a way that no key shows.
fn lacks_library(result: &TestResult) -> bool {
    result.missing_library().is_some()
}
