//! A problem's generator, validators and reference, built and ready to make new tests.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::time::Duration;

use crate::build::language::Source;
use crate::build::{Failure, Program};
use crate::engine::{Arena, Trial};
use crate::problem::Test;
use crate::results::{TestResult, Verdict};
use crate::runner::memory_file;
use crate::support::diagnostic::{Diagnostic, Doing, Result};
use crate::support::text::printable;

pub const MAX_SIZE: u8 = 100;

/// A test that is not on disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub input: Vec<u8>,
    /// Absent only where the problem's own program judges.
    pub answer: Option<Vec<u8>>,
}

/// What a generator is called with.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub seed: u64,
    pub size: u8,
}

impl Recipe {
    /// Tells how to get the input back that an error is about.
    pub fn blame(self, error: Diagnostic) -> Diagnostic {
        let own = format!("the generator's arguments were SEED {} and SIZE {}", self.seed, self.size);
        let help = error.help.iter().fold(own, |own, help| format!("{own}; {help}"));
        error.help(help)
    }
}

pub struct Tools<'a> {
    pub arena: &'a Arena<'a>,
    generator: Option<Program>,
    validators: Vec<Program>,
    reference: Option<Program>,
}

impl<'a> Tools<'a> {
    /// New tests are judged like the problem's last one, so it must have one.
    pub fn new(arena: &'a Arena<'a>) -> Result<Self> {
        let problem = arena.problem;
        let validators = problem.validators.iter().map(|it| arena.tool(it, "validator"));
        let reference = |source: &Source| {
            arena.build(source, false, &arena.engine.interrupt).map_err(|failure| match failure {
                Failure::Trouble(error) => error,
                Failure::Rejected { message, .. } => {
                    Diagnostic::new(format!("the reference does not compile:\n{}", message.trim_end()))
                        .at(source.path().unwrap_or(&problem.root))
                }
            })
        };
        Ok(Self {
            arena,
            generator: problem.generator.as_ref().map(|it| arena.tool(it, "generator")).transpose()?,
            validators: validators.collect::<Result<_>>()?,
            reference: problem.reference.as_ref().map(reference).transpose()?,
        })
    }

    pub fn can_validate(&self) -> bool {
        !self.validators.is_empty()
    }

    /// An input that has yet to be validated.
    pub fn generate(&self, recipe: Recipe) -> Result<Vec<u8>> {
        let generator = self.generator.as_ref().ok_or_else(|| Diagnostic::new("there is no generator"))?;
        let arguments = [recipe.seed.to_string(), recipe.size.to_string()];
        let (arena, nothing) = (self.arena, memory_file()?);
        let (outcome, input) =
            arena.run_tool(generator, "generator", &arguments, &nothing, &arena.engine.interrupt)?;
        match outcome.succeeded() {
            true => content(input),
            false => Err(Diagnostic::new(format!(
                "the generator {}{}",
                outcome.ending,
                last_words(&outcome.stderr)
            ))),
        }
    }

    /// A generated input, validated and answered.
    pub fn example(&self, recipe: Recipe) -> Result<Example> {
        let made = self.generate(recipe).and_then(|input| self.complete(input, "the generator's input"));
        made.map_err(|error| recipe.blame(error))
    }

    /// Validates an input, which `what` names in an error, and has the reference answer it.
    pub fn complete(&self, input: Vec<u8>, what: &str) -> Result<Example> {
        let example = Example { input, answer: None };
        let answer =
            self.with_test(&example, |test| self.validate(test, what).and_then(|()| self.answer(test)))?;
        Ok(Example { answer, ..example })
    }

    pub fn validate(&self, test: &Test, what: &str) -> Result<()> {
        for (index, validator) in self.validators.iter().enumerate() {
            if let Some(said) = self.arena.objection(validator, index, test)? {
                return Err(Diagnostic::new(format!("the validator rejects {what}: {said}")));
            }
        }
        Ok(())
    }

    /// What the reference prints, unless the problem needs no answers and nothing can make one.
    pub fn answer(&self, test: &Test) -> Result<Option<Vec<u8>>> {
        let problem = self.arena.problem;
        let is_dialogue = problem.interactor.is_some() || problem.passes > 1;
        let Some(reference) = self.reference.as_ref().filter(|_| !is_dialogue) else {
            let error =
                Diagnostic::new("there is no reference solution to give the answer").at(&problem.root);
            let help = "put one in solutions/accepted/, or set `reference` in problem.toml";
            return if problem.judges_by_program() { Ok(None) } else { Err(error.help(help)) };
        };
        let test = Test { answer: None, ..test.clone() };
        let output = self.arena.output_of(self.patient(reference, &test));
        content(output.map_err(|error| reference_failed(&error.message))?).map(Some)
    }

    /// Fails if the problem's own program rejects even the reference here, which clears any other solution.
    pub fn vouch(&self, example: &Example) -> Result<()> {
        let Some(reference) = self.reference.as_ref().filter(|_| self.arena.problem.judges_by_program())
        else {
            return Ok(());
        };
        let result = self.with_test(example, |test| Ok(self.arena.judge(self.patient(reference, test))))?;
        let error = reference_failed(&format!("{} {}", result.verdict, result.message.unwrap_or_default()));
        match (result.verdict, &example.answer) {
            (Verdict::Ac, _) => Ok(()),
            (_, Some(_)) => Err(error),
            (_, None) => Err(error.help(
                "no answer can be made for an interactive or multi-pass problem; if it needs one, \
                 use `judge add --answer`",
            )),
        }
    }

    /// A judge error is an error.
    pub fn judge(&self, program: &Program, example: &Example) -> Result<TestResult> {
        let result = self.with_test(example, |test| Ok(self.arena.judge(self.trial(program, test))))?;
        match result.verdict {
            Verdict::Je => Err(Diagnostic::new(result.message.unwrap_or_default())),
            _ => Ok(result),
        }
    }

    /// What a program prints, if it runs to its end.
    pub fn output(&self, program: &Program, example: &Example) -> Result<Vec<u8>> {
        self.with_test(example, |test| content(self.arena.output_of(self.trial(program, test))?))
    }

    pub fn trial<'t>(&'t self, program: &'t Program, test: &'t Test) -> Trial<'t> {
        let arena: &'t Arena<'t> = self.arena;
        let mut trial = arena.trial(program, arena.problem.tests.len() - 1, &arena.engine.interrupt);
        (trial.test, trial.dialogue) = (test, true);
        trial
    }

    /// The reference may be a brute force, and is not the one on trial.
    fn patient<'t>(&'t self, reference: &'t Program, test: &'t Test) -> Trial<'t> {
        let mut trial = self.trial(reference, test);
        trial.time_limit = trial.time_limit.saturating_mul(5).max(Duration::from_secs(10));
        trial
    }

    /// Lends the example the form of a test, whose files last as long as `work` does.
    pub fn with_test<R>(&self, example: &Example, work: impl FnOnce(&Test) -> Result<R>) -> Result<R> {
        let (input, answer) =
            (in_memory(&example.input)?, example.answer.as_deref().map(in_memory).transpose()?);
        let path = |file: &File| PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
        work(&Test {
            name: "generated".into(),
            sample: false,
            input: path(&input),
            answer: answer.as_ref().map(path),
            args: Vec::new(),
            files: None,
            ..self.arena.problem.tests.last().cloned().unwrap_or_default()
        })
    }
}

fn reference_failed(cause: &str) -> Diagnostic {
    Diagnostic::new(format!("the reference failed: {}", cause.trim_end()))
}

fn in_memory(bytes: &[u8]) -> Result<File> {
    let mut file = memory_file()?;
    file.write_all(bytes).map(|()| file).doing("hold a test in memory", "memory")
}

fn content(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map(|_| bytes).doing("read a program's output", "memory")
}

/// The end of what a program said, to follow a message.
fn last_words(said: &[u8]) -> String {
    let text = printable(said[said.len().saturating_sub(2000)..].trim_ascii_end());
    let lines: Vec<&str> = text.lines().collect();
    match lines[lines.len().saturating_sub(8)..] {
        [] => String::new(),
        [line] => format!(": {line}"),
        ref several => format!(":\n{}", several.join("\n")),
    }
}
