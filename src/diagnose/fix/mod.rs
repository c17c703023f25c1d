//! Searches for a small edit with which a failing submission passes all tests. It changes no grade and no file.
//!
//! `edits` proposes, `search` decides what to try next, and a `bench` tries it quickly and not quite faithfully.
//! So nothing is reported until `proof` has had it judged as any submission is.

mod bench;
mod diff;
pub mod edits;
mod proof;
mod search;

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::edits::Fragments;
use self::proof::Inputs;
use crate::build::Resolved;
use crate::engine::{Options, PreparedProblem, Store, Submission};
use crate::language::Language;
use crate::problem::Test;
use crate::results::{Fix, Judgement, TestResult, Verdict};
use crate::submission::{OwnFile, Project, Resolution};
use crate::support::diagnostic::Result;
use crate::support::file::own_identity;
use crate::support::{Cancel, digest};
use crate::syntax::{Grammar, Structure};

pub const DEFAULT_BUDGET: &str = "10s";
/// How many lines a fix may touch.
const MOST_LINES: usize = 3;
/// In bytes. A larger file has more edits than any budget could try.
const LARGEST_SOURCE: usize = 64 << 10;
/// More right programs have little more to lend.
const MOST_LENDERS: usize = 200;

/// Makes further tests with the problem's generator, if it has one.
pub type Generate = fn(&PreparedProblem) -> Result<Vec<Test>>;

/// What a command asks of the search.
#[derive(Clone, Copy)]
pub struct FixSettings {
    /// For each submission, on the wall clock.
    pub budget: Duration,
    pub generate: Generate,
}

/// How a search ended.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Searched {
    /// How many variants of the program were tried.
    pub tried: usize,
    pub fix: Option<Fix>,
}

/// What all the searches for one problem share.
pub struct Fixer<'a> {
    prepared: &'a PreparedProblem<'a>,
    settings: FixSettings,
    /// The right programs: the author's, and then the class's.
    lenders: Vec<Arc<Resolution>>,
    reference: Option<Arc<Resolution>>,
    /// These are found when a search first needs them.
    reference_results: OnceLock<Option<Judgement>>,
    inputs: OnceLock<Inputs>,
    generated: OnceLock<Result<Vec<Test>>>,
    /// By the name of a language.
    fragments: Mutex<HashMap<String, Arc<Fragments>>>,
}

/// One submission to search a fix for.
#[derive(Clone, Copy)]
pub struct Patient<'a> {
    pub submission: &'a Submission<'a>,
    pub project: &'a Project,
    pub judgement: &'a Judgement,
}

/// Whether there are edits for programs in this language.
pub fn can_fix(language: &Language) -> bool {
    matches!(language.dialect.grammar, Some(Grammar::C | Grammar::Cpp | Grammar::Python | Grammar::Java))
}

impl<'a> Fixer<'a> {
    /// `right` are the programs of a class that pass all tests.
    pub fn new(
        prepared: &'a PreparedProblem<'a>,
        settings: FixSettings,
        right: Vec<Arc<Resolution>>,
    ) -> Self {
        let jury = &prepared.problem.jury;
        let mut lenders = Vec::new();
        let mut reference = None;
        for solution in jury.all_solutions().iter().filter(|solution| solution.is_accepted()) {
            if let Ok(Resolved::Sources(resolution)) = prepared.resolution_of(&solution.source) {
                if jury.reference.as_ref() == Some(&solution.source) {
                    reference = Some(resolution.clone());
                }
                lenders.push(resolution);
            }
        }
        lenders.extend(right);
        let (reference_results, inputs, generated, fragments) = Default::default();
        Self { prepared, settings, lenders, reference, reference_results, inputs, generated, fragments }
    }

    /// Tries as many variants at once as there are `jobs`, and tells `observe` how many it has tried.
    pub fn search(&self, patient: Patient, jobs: usize, observe: &dyn Fn(usize)) -> Result<Searched> {
        if !can_fix(&patient.project.language) {
            return Ok(Searched::default());
        }
        let cancel = &self.prepared.engine.interrupt.child();
        let (finished, waiting) = mpsc::channel::<()>();
        let budget = self.settings.budget;
        std::thread::scope(|scope| {
            scope.spawn(move || {
                if waiting.recv_timeout(budget) == Err(RecvTimeoutError::Timeout) {
                    cancel.cancel();
                }
            });
            let searched = search::run(self, patient, jobs, cancel, observe);
            drop(finished);
            searched
        })
    }

    /// With one job, unless an earlier grading has saved how the search ends.
    pub fn search_or_recall(&self, patient: Patient, store: &dyn Store) -> Result<Searched> {
        let key = self.key(patient.project)?;
        if let Some(saved) = store.get(&key).and_then(|saved| serde_json::from_str(&saved.message?).ok()) {
            return Ok(saved);
        }
        let searched = self.search(patient, 1, &|_| ())?;
        if !self.prepared.engine.interrupt.is_cancelled() {
            // A store holds tests' results, so the search goes in as the message of one.
            let message = serde_json::to_string(&searched).ok();
            store.put(&key, &TestResult { message, ..TestResult::new("fix", false, Verdict::Ac) })?;
        }
        Ok(searched)
    }

    /// The class's right programs are no part of it, or one late submission would have every search run again.
    fn key(&self, project: &Project) -> Result<String> {
        let mut project = project.clone();
        project.load()?;
        let jury = &self.prepared.problem.jury;
        let makers = jury.reference.iter().chain(&jury.generator).filter_map(|source| source.path());
        let makers = makers.map(digest::of_tree).collect::<Result<Vec<_>>>()?;
        let program = (project.bundle.digest(), &project.entry, &project.language.digest);
        Ok(digest::of(&(
            "fix",
            own_identity(),
            self.prepared.digest()?,
            makers,
            program,
            self.settings.budget,
        )))
    }

    fn reference_results(&self, cancel: &Cancel) -> Option<&Judgement> {
        let problem = self.prepared.problem;
        let judged = self.reference_results.get_or_init(|| {
            let submission = Submission::new(problem, "reference", problem.jury.reference.clone()?);
            let submission = Submission { time_limit: Some(self.prepared.time_limit), ..submission };
            let options = Options { cancel: Some(cancel.clone()), ..Options::default() };
            self.prepared.engine.judge(&[submission], &options, &mut |_| ()).ok()?.pop()
        });
        judged.as_ref()
    }

    fn inputs(&self) -> &Inputs {
        self.inputs.get_or_init(|| Inputs::of(self.prepared.problem))
    }

    fn fragments(&self, language: &Language) -> Arc<Fragments> {
        let mut known = self.fragments.lock().unwrap_or_else(PoisonError::into_inner);
        let fragments = known.entry(language.name.clone()).or_insert_with(|| {
            let projects = self.lenders.iter().map(|resolution| &resolution.chosen);
            let projects = projects.filter(|project| language.accepts(&project.language)).take(MOST_LENDERS);
            let files = projects.flat_map(files_to_edit);
            let programs: Vec<Structure> = files.filter_map(|file| self.read(language, &file.text)).collect();
            // A right program may pass by knowing the tests. A constant that the author uses too is no sign of that.
            let authors = self.reference.iter().flat_map(|reference| &reference.chosen.own_files);
            let authors: String = authors.map(|file| &*file.text).collect();
            Arc::new(Fragments::of(&programs, &|literal| {
                self.inputs().hold(literal) && !authors.contains(literal)
            }))
        });
        fragments.clone()
    }

    fn read(&self, language: &Language, source: &str) -> Option<Structure> {
        let outline =
            self.prepared.engine.builder.reader.outline(&language.dialect, source.as_bytes()).ok()?;
        Some(Structure::new(outline, language.dialect.grammar?))
    }
}

/// The student's own sources, with the main one first.
fn files_to_edit(project: &Project) -> Vec<OwnFile> {
    let mut files = project.used_files().to_vec();
    files.retain(|file| file.text.len() <= LARGEST_SOURCE && !project.given_names.contains(&file.name));
    files.sort_by_key(|file| file.name != project.lead);
    files
}
