//! Judges a stream of requests, and answers each as soon as it is judged.
//!
//! Each job reads a line, judges it and writes the reply. Nothing of a request outlives its reply, in memory or in the
//! cache, so a batch may be of any length.

mod lines;
mod request;

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::Serialize;
use serde_json::Value;

use self::lines::{Line, Lines};
use self::request::{JudgedBy, Request};
use crate::build::checked_project;
use crate::engine::{Engine, Options, Submission};
use crate::grading::gradebook::Shard;
use crate::language::{Files, Source};
use crate::problem::Problem;
use crate::problem::config::Settings;
use crate::results::{Judgement, Verdict};
use crate::submission::Resolution;
use crate::support::diagnostic::{Context, Diagnostic, Result, catch_panic};

/// How many problems are kept loaded, each with the settings that it was asked for with.
const LOADED_PROBLEMS: usize = 256;

pub struct Batch<'a> {
    pub engine: &'a Engine,
    /// Loads the problem of this name, with these settings over its own.
    pub load: &'a (dyn Fn(&str, Settings) -> Result<Problem> + Sync),
    /// For a request that says nothing else.
    pub problem: Option<&'a str>,
    pub settings: Settings,
    pub fail_fast: bool,
    pub shard: Option<Shard>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    Judged {
        id: Value,
        #[serde(flatten)]
        judgement: Box<Judgement>,
    },
    Refused {
        id: Value,
        line: usize,
        error: String,
    },
}

/// By the name and the settings. Each is loaded by the first job that needs it.
type Loaded = Mutex<HashMap<String, Arc<OnceLock<Result<Arc<Problem>>>>>>;

impl Batch<'_> {
    /// Gives whether every request was judged, whatever its verdict.
    pub fn run(&self, input: impl BufRead + Send, output: impl Write + Send) -> Result<bool> {
        let lines = Mutex::new(Lines::new(input));
        let output = Mutex::new(output);
        let loaded = Loaded::default();
        let are_all_judged = AtomicBool::new(true);
        let failure = OnceLock::new();
        let serve = || {
            while failure.get().is_none() && !self.engine.interrupt.is_cancelled() {
                let line = lines.lock().unwrap_or_else(PoisonError::into_inner).next();
                let Some(line) = line.context("read the requests", "the input")? else { break };
                if self.shard.is_some_and(|shard| !shard.holds(line.place)) {
                    continue;
                }
                let reply = self.answer(line, &loaded);
                // What an interruption cut short is no answer.
                if !self.engine.interrupt.is_cancelled() {
                    are_all_judged.fetch_and(reply.is_judged(), Relaxed);
                    reply.write(&mut *output.lock().unwrap_or_else(PoisonError::into_inner))?;
                }
            }
            Ok(())
        };
        self.engine.on_all_jobs(usize::MAX, &|| {
            if let Err(error) = serve() {
                let _ = failure.set(error);
            }
        });
        failure.into_inner().map_or(Ok(are_all_judged.into_inner()), Err)
    }

    fn answer(&self, line: Line, loaded: &Loaded) -> Reply {
        let number = line.number;
        let (id, request) = request::read(line);
        let name = id.as_str().map_or_else(|| format!("line {number}"), str::to_owned);
        match request.and_then(|request| catch_panic(|| self.judge(request, name, loaded))?) {
            Ok(judgement) => Reply::Judged { id, judgement: Box::new(judgement) },
            Err(error) => Reply::Refused { id, line: number, error: error.to_string() },
        }
    }

    fn judge(&self, request: Request, name: String, loaded: &Loaded) -> Result<Judgement> {
        let Request { language, source, by, settings } = request;
        let language = self.engine.languages.named(&language)?;
        let settings = settings.over(&self.settings);
        let problem = match by.or_else(|| Some(JudgedBy::Problem(self.problem?.to_owned()))) {
            None => return Err(Diagnostic::new("a request needs `tests`, a `problem` or a `check`")),
            Some(JudgedBy::Problem(name)) => self.problem(&name, settings, loaded)?,
            Some(JudgedBy::Tests(tests)) => Arc::new(Problem::of_tests(tests, &settings)?),
            Some(JudgedBy::Check(code)) if code.trim().is_empty() => {
                return Err(Diagnostic::new("the `check` is empty, so anything would pass"));
            }
            Some(JudgedBy::Check(code)) => {
                let problem = Problem::of_check(&code, &settings);
                let resolution = Some(Arc::new(Resolution::of(checked_project(language, source)?)));
                return self
                    .judgement(Submission { resolution, ..Submission::new(&problem, name, Source::at("")) });
            }
        };
        // In a folder of its own, so that it cannot import another request's source.
        let folder = self.engine.cache.scratch_folder()?;
        let path = folder.path().join("main").with_extension(&language.extensions[0]);
        std::fs::write(&path, source).context("write the source", folder.path())?;
        let files = Files { path, language: Some(language.name.clone()), ..Files::default() };
        self.judgement(Submission::new(&problem, name, Source::Files(files)))
    }

    fn judgement(&self, submission: Submission) -> Result<Judgement> {
        // The other jobs have requests of their own.
        let options = Options { fail_fast: self.fail_fast, takes_one_job: true, ..Options::default() };
        let mut judged = self.engine.judge(&[submission], &options, &mut |_| ())?;
        judged.pop().ok_or_else(|| Diagnostic::new("interrupted"))
    }

    fn problem(&self, name: &str, settings: Settings, loaded: &Loaded) -> Result<Arc<Problem>> {
        let key = crate::support::digest::of(&(name, format!("{settings:?}")));
        let mut all = loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() >= LOADED_PROBLEMS && !all.contains_key(&key) {
            all.clear();
        }
        let slot = all.entry(key.clone()).or_default().clone();
        drop(all);
        let problem = slot.get_or_init(|| (self.load)(name, settings).map(Arc::new)).clone();
        // It may be there by the next request.
        if problem.is_err() {
            loaded.lock().unwrap_or_else(PoisonError::into_inner).remove(&key);
        }
        problem
    }
}

impl Reply {
    fn is_judged(&self) -> bool {
        matches!(self, Self::Judged { judgement, .. } if judgement.verdict == Verdict::Ac || judgement.verdict.is_failure())
    }

    fn write(&self, output: &mut impl Write) -> Result<()> {
        let mut line = serde_json::to_vec(self).context("write a reply", "standard output")?;
        line.push(b'\n');
        output.write_all(&line).and_then(|()| output.flush()).context("write a reply", "standard output")
    }
}
