//! Digests of what a planned test is made from. They are the same on every machine, and need no compiler.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use walkdir::WalkDir;

use super::record::content_of;
use crate::build::Signature;
use crate::compare::Mode;
use crate::engine::Engine;
use crate::language::Source;
use crate::problem::config::Prompts;
use crate::problem::{PlannedTest, Problem, Streams};
use crate::support::diagnostic::{Context, Result};
use crate::support::{archive, digest};

pub struct Recipes<'a> {
    generators: HashMap<&'a Source, String>,
    /// Absent where no answers are made.
    answerer: Option<String>,
}

/// All that turns an input into its answer.
#[derive(Serialize)]
struct Answerer<'a> {
    reference: Option<String>,
    includes: Vec<String>,
    streams: &'a Streams,
    function: Option<&'a Signature>,
    prompts: Option<Prompts>,
    is_pattern: bool,
}

impl<'a> Recipes<'a> {
    pub fn new(engine: &Engine, problem: &'a Problem) -> Result<Self> {
        let mut generators = HashMap::new();
        for PlannedTest { generator, .. } in &problem.jury.plan {
            if !generators.contains_key(generator) {
                generators.insert(generator, of_source(engine, generator)?);
            }
        }
        let has_reference = problem.jury.reference.is_some() && problem.task.has_plain_output();
        if problem.jury.plan.is_empty() || (problem.judges_by_program() && !has_reference) {
            return Ok(Self { generators, answerer: None });
        }
        let includes = problem.requirements.includes.iter().map(|(_, folder)| of_files(folder));
        let answerer = Answerer {
            reference: problem.jury.reference.as_ref().map(|source| of_source(engine, source)).transpose()?,
            includes: includes.collect::<Result<_>>()?,
            streams: problem.task.streams(),
            function: problem.task.signature(),
            prompts: problem.judging.prompts,
            is_pattern: problem.judging.comparison.mode == Mode::Regex,
        };
        Ok(Self { generators, answerer: Some(digest::of(&answerer)) })
    }

    pub fn of_input(&self, test: &PlannedTest) -> String {
        digest::of(&(self.generators.get(&test.generator), &test.arguments))
    }

    /// `input` is the digest of the input's content.
    pub fn of_answer(&self, input: &str) -> Option<String> {
        self.answerer.as_ref().map(|answerer| digest::of(&(answerer, input)))
    }
}

/// With the headers and modules that it names.
fn of_source(engine: &Engine, source: &Source) -> Result<String> {
    let Source::Files(files) = source else { return Ok(digest::of(source)) };
    let imports = engine
        .builder
        .imports(&files.path, crate::submission::Reach::Outside)
        .into_iter()
        .map(|name| files.path.with_file_name(name));
    let paths = [files.path.clone()].into_iter().chain(imports).chain(files.extras.iter().cloned());
    Ok(digest::of(&paths.map(|path| of_files(&path)).collect::<Result<Vec<_>>>()?))
}

/// Of a file, or of those in a folder, without what editors and interpreters leave there.
fn of_files(root: &Path) -> Result<String> {
    let mut contents = Vec::new();
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !archive::is_ignored(entry.file_name())) {
        let entry = entry.context("read the program", root)?;
        if entry.file_type().is_file() {
            let name = (entry.depth() > 0).then(|| entry.file_name().to_string_lossy().into_owned());
            contents.push((name, content_of(entry.path())?));
        }
    }
    Ok(digest::of(&contents))
}
