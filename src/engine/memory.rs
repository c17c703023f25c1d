//! Builds, runs and explains, unless the store knows how that ends.

use std::sync::OnceLock;

use super::{PreparedProblem, Store, TestRun};
use crate::build::language::Source;
use crate::build::{BuildError, Program};
use crate::results::{Hint, TestResult, Verdict};
use crate::support::Cancel;
use crate::support::diagnostic::Diagnostic;

pub struct Memory<'a> {
    pub prepared: &'a PreparedProblem<'a>,
    pub store: Option<&'a dyn Store>,
    pub cancel: &'a Cancel,
    /// Why the store failed, which ends the judging.
    pub error: &'a OnceLock<Diagnostic>,
}

impl Memory<'_> {
    /// Programs are kept by the cache of builds. A refusal is kept here, as a result named after its language.
    pub fn build(&self, source: &Source) -> Result<Program, BuildError> {
        let key = self.store.and_then(|_| self.prepared.refusal_key(source));
        if let Some(TestResult { name, message: Some(message), .. }) = self.recall(key.as_ref()) {
            return Err(BuildError::Rejected { language: Some(name), message });
        }
        let built = self.prepared.build(source, false, self.cancel);
        if let Err(BuildError::Rejected { language: Some(language), message }) = &built
            && self.blames_source(language, message)
        {
            let refusal = TestResult::new(language, false, Verdict::Ce);
            self.save(key.as_ref(), &TestResult { message: Some(message.clone()), ..refusal });
        }
        built
    }

    /// A compiler that names a source will do so again. One that crashed or met a limit may not.
    fn blames_source(&self, language: &str, message: &str) -> bool {
        let extensions =
            self.prepared.engine.builder.languages.named(language).map_or(&[][..], |it| &it.extensions);
        let accidents = ["internal compiler error", "signal", "out of memory", "memory exhausted"];
        extensions.iter().any(|extension| message.contains(&format!(".{extension}")))
            && !accidents.iter().any(|accident| message.contains(accident))
    }

    pub fn judge(&self, run: TestRun) -> TestResult {
        let keys = self.store.and_then(|_| self.prepared.keys(run.program, run.index));
        let (pass, failure) = keys.as_ref().map(|keys| (&keys.pass, &keys.failure)).unzip();
        self.recall(pass).or_else(|| self.recall(failure)).unwrap_or_else(|| {
            let result = self.prepared.judge(run);
            self.save(if result.verdict == Verdict::Ac { pass } else { failure }, &result);
            result
        })
    }

    /// That the sanitizers found nothing is kept too.
    pub fn explain(&self, source: &Source, run: TestRun, crash: &TestResult) -> Option<Hint> {
        let store = self.store.filter(|_| run.program.language.as_ref().is_some_and(|it| it.is_c_family()));
        let key = store.and_then(|_| self.prepared.keys(run.program, run.index)).map(|keys| keys.explanation);
        self.recall(key.as_ref()).map(|known| known.hint).unwrap_or_else(|| {
            let hint = self.prepared.explain(source, run, crash);
            self.save(key.as_ref(), &TestResult { hint: hint.clone(), evidence: None, ..crash.clone() });
            hint
        })
    }

    fn recall(&self, key: Option<&String>) -> Option<TestResult> {
        self.store?.get(key?)
    }

    /// A judge error is tried again next time, and so is what an interruption may have cut short.
    fn save(&self, key: Option<&String>, result: &TestResult) {
        let is_sound = result.verdict != Verdict::Je && !self.cancel.is_cancelled();
        if let (Some(store), Some(key), true) = (self.store, key, is_sound)
            && let Err(error) = store.put(key, result)
        {
            let _ = self.error.set(error);
            self.cancel.cancel();
        }
    }
}
