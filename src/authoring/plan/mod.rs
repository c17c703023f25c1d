//! Keeps the generated tests in step with the plan, the generators and the reference.

mod recipe;
mod record;

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use recipe::Recipes;
use record::{Record, State, content_of, digest_of};

use super::{Example, Tools};
use crate::build::Program;
use crate::engine::Engine;
use crate::problem::{PlannedTest, Problem};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};

/// A problem's plan, beside what lies on disk.
pub struct Plan<'a> {
    recipes: Recipes<'a>,
    record: Record,
    /// The planned tests that are not as the plan would make them.
    stale: Vec<Stale<'a>>,
    /// Generated files that the plan has no use for.
    leftovers: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
struct Stale<'a> {
    test: &'a PlannedTest,
    input: State,
    answer: State,
}

pub enum Change<'a> {
    Wrote(&'a Path),
    Removed(&'a Path),
    /// A test could not be made without losing somebody's work.
    Refused(Diagnostic),
    /// A test has left the plan, and stays since it is somebody's work.
    Kept(Diagnostic),
}

/// A file as the plan makes it.
struct Product<'a> {
    path: &'a Path,
    from: String,
    bytes: Vec<u8>,
}

impl<'a> Plan<'a> {
    /// Runs no program, and changes nothing.
    pub fn survey(engine: &Engine, problem: &'a Problem) -> Result<Self> {
        let recipes = Recipes::new(engine, problem)?;
        let record = Record::read(&problem.root)?;
        let mut stale = Vec::new();
        let mut planned = HashSet::new();
        for test in &problem.jury.plan {
            let input = record.state(&test.input, &recipes.of_input(test))?;
            let answer_from = recipes.of_answer(&content_of(&test.input)?.unwrap_or_default());
            planned.insert(&test.input);
            planned.extend(answer_from.as_ref().map(|_| &test.answer));
            let answer = answer_from.map_or(Ok(State::Current), |from| record.state(&test.answer, &from))?;
            if (input, answer) != (State::Current, State::Current) {
                stale.push(Stale { test, input, answer });
            }
        }
        let mut leftovers = record.paths();
        leftovers.retain(|path| !planned.contains(path) && path.exists());
        Ok(Self { recipes, record, stale, leftovers })
    }

    pub fn needs_programs(&self) -> bool {
        !self.stale.is_empty()
    }

    /// Whether the file is one that will be made anew or removed.
    pub fn covers(&self, path: &Path) -> bool {
        self.stale.iter().any(|stale| stale.test.input == path)
            || self.leftovers.iter().any(|left| left == path)
    }

    /// Each file that is stale, and why.
    pub fn findings(&self) -> Vec<(&Path, &'static str)> {
        let of_test = |stale: &Stale<'a>| {
            let is_input = stale.input != State::Current;
            let (path, state) =
                if is_input { (&stale.test.input, stale.input) } else { (&stale.test.answer, stale.answer) };
            let reason = match state {
                State::Missing => "it has not been generated",
                State::Edited => "it was edited by hand",
                State::Unrecorded => "there is no record that it was generated",
                _ if is_input => "its generator has changed",
                _ => "the reference, or how it is run, has changed",
            };
            (path.as_path(), reason)
        };
        let leftovers = self.leftovers.iter().map(|path| (path.as_path(), "it is no longer in the plan"));
        self.stale.iter().map(of_test).chain(leftovers).collect()
    }

    /// One error for all that is stale, if anything is.
    pub fn staleness(&self) -> Option<Diagnostic> {
        let findings = self.findings();
        let (path, reason) = findings.first()?;
        let error =
            Diagnostic::new(format!("a generated file is stale ({} in all): {reason}", findings.len()));
        Some(error.at(path).help("run `judge generate`"))
    }

    /// Removes what has left the plan. A test that was edited stays whole, as one written by hand.
    pub fn prune(&mut self, observe: &mut dyn FnMut(Change) -> Result<()>) -> Result<()> {
        if self.leftovers.is_empty() && self.record.is_saved() {
            return Ok(());
        }
        let mut edited = HashSet::new();
        for path in &self.leftovers {
            if self.record.is_by_hand(path)? && edited.insert(path.with_extension("")) {
                let warning = Diagnostic::new("this test has left the plan, but it was edited, so it stays");
                observe(Change::Kept(warning.at(path).help("remove it, or give it a name of your own")))?;
            }
        }
        for path in std::mem::take(&mut self.leftovers) {
            if !edited.contains(&path.with_extension("")) {
                atomic::remove_file(&path)?;
                observe(Change::Removed(&path))?;
            }
            self.record.forget(&path);
        }
        self.record.save()
    }

    /// Makes the stale tests anew. What is done before an error is kept.
    pub fn rebuild(&mut self, tools: &Tools, observe: &mut dyn FnMut(Change) -> Result<()>) -> Result<()> {
        let engine = tools.prepared.engine;
        let stale = std::mem::take(&mut self.stale);
        let to_run = stale.iter().filter(|stale| stale.input != State::Current);
        let sources = Vec::from_iter(to_run.map(|stale| &stale.test.generator).collect::<HashSet<_>>());
        let built = engine.each(&sources, |source| tools.prepared.tool(source, "generator"));
        let generators: HashMap<_, _> =
            sources.into_iter().zip(built.into_iter().collect::<Result<Vec<_>>>()?).collect();

        // A few at a time, since they are held in memory.
        let done = stale.chunks(engine.jobs).try_for_each(|few| {
            let made = engine.each(few, |stale| {
                let products = self.make(
                    tools,
                    stale.test,
                    generators.get(&stale.test.generator).filter(|_| stale.input != State::Current),
                );
                products.map_err(|error| blame(error, stale.test))
            });
            made.into_iter().try_for_each(|products| self.write(products?, observe))
        });
        done.and(self.record.save())
    }

    /// Calls each generator once more, and warns of any that does not print its test again.
    pub fn unsteady_generators(&self, tools: &Tools) -> Result<Vec<Diagnostic>> {
        let mut tried = HashSet::new();
        let mut warnings = Vec::new();
        for test in &tools.prepared.problem.jury.plan {
            if tried.contains(&test.generator)
                || self.record.state(&test.input, &self.recipes.of_input(test))? != State::Current
            {
                continue;
            }
            tried.insert(&test.generator);
            let generator = tools.prepared.tool(&test.generator, "generator")?;
            let again =
                tools.run_generator(&generator, &test.arguments).map_err(|error| blame(error, test))?;
            if content_of(&test.input)? != Some(digest_of(&again)) {
                let warning = Diagnostic::new(format!("`{}` prints a different input each time", test.call));
                let help = "seed its random numbers from its arguments, so that the tests can be made again";
                warnings.push(warning.at(test.generator.path().unwrap_or(&test.input)).help(help));
            }
        }
        Ok(warnings)
    }

    /// With no generator, the input on disk is current. So is its answer, if the input comes out as it was.
    fn make(
        &self,
        tools: &Tools,
        test: &'a PlannedTest,
        generator: Option<&Program>,
    ) -> Result<Vec<Product<'a>>> {
        let input = match generator {
            Some(generator) => tools.run_generator(generator, &test.arguments)?,
            None => std::fs::read(&test.input).context("read the test", &test.input)?,
        };
        let mut example = Example { input, answer: None };
        tools.validate_as(&test.name, &example, "the generator's input")?;
        let mut products = Vec::new();
        if let Some(from) = self.recipes.of_answer(&digest_of(&example.input))
            && self.record.state(&test.answer, &from)? != State::Current
        {
            example = tools.answered(example)?;
            products.extend(example.answer.take().map(|bytes| Product { path: &test.answer, from, bytes }));
        }
        // The input goes last: an answer with no input is ignored, while an input with no answer breaks the problem.
        products.push(Product { path: &test.input, from: self.recipes.of_input(test), bytes: example.input });
        Ok(products)
    }

    /// A test's files are written together or not at all. One that has the right content already is not touched.
    fn write(&mut self, products: Vec<Product>, observe: &mut dyn FnMut(Change) -> Result<()>) -> Result<()> {
        let mut changed = Vec::new();
        for Product { path, bytes, .. } in &products {
            if content_of(path)? == Some(digest_of(bytes)) {
                continue;
            } else if self.record.is_by_hand(path)? {
                let error =
                    Diagnostic::new("this is not as it was generated, so it is not replaced").at(path);
                return observe(Change::Refused(
                    error
                        .help("remove the test's input and answer; or, to keep them, give both another name"),
                ));
            }
            changed.push((*path, bytes));
        }
        for Product { path, from, bytes } in &products {
            self.record.announce(path, from, bytes)?;
        }
        for &(path, bytes) in &changed {
            let folder = path.parent().unwrap_or(path);
            std::fs::create_dir_all(folder).context("make the folder", folder)?;
            atomic::write_file(path, |file| file.write_all(bytes))?;
        }
        for Product { path, from, bytes } in &products {
            self.record.note(path, from.clone(), bytes);
        }
        changed.last().map_or(Ok(()), |(path, _)| observe(Change::Wrote(path)))
    }
}

fn blame(error: Diagnostic, test: &PlannedTest) -> Diagnostic {
    let own = format!("the call was `{}`, for {}", test.call, test.name);
    let help = error.help.iter().fold(own, |own, help| format!("{own}; {help}"));
    error.help(help)
}
