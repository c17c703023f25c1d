//! A problem's generator, validators and reference, built and ready to make new tests.

use std::fs::File;
use std::io::Read;
use std::time::Duration;

use crate::build::Program;
use crate::compare::{Mode, literal_patterns};
use crate::engine::{PreparedProblem, TestRun};
use crate::language::Source;
use crate::problem::{Expectations, Test, TestKind};
use crate::results::{TestResult, Verdict};
use crate::support::Data;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::memory_file;
use crate::support::text::escape_text;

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
pub struct GeneratorCall {
    pub seed: u64,
    pub size: u8,
}

impl GeneratorCall {
    /// `template` with `{seed}` and `{size}` filled in. With no template, a generator gets those two.
    fn arguments(self, template: &[String]) -> Vec<String> {
        let seed = self.seed.to_string();
        let size = self.size.to_string();
        if template.is_empty() {
            return vec![seed, size];
        }
        template.iter().map(|word| word.replace("{seed}", &seed).replace("{size}", &size)).collect()
    }
}

pub struct Tools<'a> {
    pub prepared: &'a PreparedProblem<'a>,
    /// The generator's arguments, in which `{seed}` and `{size}` stand for those of a call.
    pub generator_arguments: Vec<String>,
    generator: Option<Program>,
    validators: Vec<Program>,
    reference: Option<Program>,
}

impl<'a> Tools<'a> {
    /// New tests are judged like the problem's last one, so it must have one.
    pub fn new(prepared: &'a PreparedProblem<'a>) -> Result<Self> {
        let problem = prepared.problem;
        let validators = problem.jury.validators.iter().map(|it| prepared.tool(it, "validator"));
        let reference = |source: &Source| {
            let place = source.path().unwrap_or(&problem.root);
            prepared
                .build(source, &prepared.engine.interrupt)
                .map_err(|failure| failure.about("the reference", place))
        };
        Ok(Self {
            prepared,
            generator_arguments: Vec::new(),
            generator: problem
                .jury
                .generator
                .as_ref()
                .map(|it| prepared.tool(it, "generator"))
                .transpose()?,
            validators: validators.collect::<Result<_>>()?,
            reference: problem.jury.reference.as_ref().map(reference).transpose()?,
        })
    }

    pub fn can_validate(&self) -> bool {
        !self.validators.is_empty()
    }

    /// An input that has yet to be validated.
    pub fn generate(&self, call: GeneratorCall) -> Result<Vec<u8>> {
        let generator = self.generator.as_ref().ok_or_else(|| Diagnostic::new("there is no generator"))?;
        self.run_generator(generator, &call.arguments(&self.generator_arguments))
    }

    /// What any generator prints when it is given these arguments.
    pub fn run_generator(&self, generator: &Program, arguments: &[String]) -> Result<Vec<u8>> {
        let cancel = &self.prepared.engine.interrupt;
        let (outcome, input) =
            self.prepared.run_tool(generator, "generator", arguments, &memory_file()?, cancel)?;
        if !outcome.succeeded() {
            let said = last_words(&outcome.stderr);
            return Err(Diagnostic::new(format!("the generator {}{said}", outcome.ending)));
        }
        content(input)
    }

    /// A generated input, validated and answered.
    pub fn example(&self, call: GeneratorCall) -> Result<Example> {
        let made = self.generate(call).and_then(|input| self.complete(input, "the generator's input"));
        made.map_err(|error| self.blame(call, error))
    }

    /// Tells how to get the input back that an error is about.
    pub fn blame(&self, call: GeneratorCall, error: Diagnostic) -> Diagnostic {
        let arguments = match &self.generator_arguments[..] {
            [] => format!("SEED {} and SIZE {}", call.seed, call.size),
            template => format!("`{}`", call.arguments(template).join(" ")),
        };
        let own = format!("the generator's arguments were {arguments}");
        let help = error.help.iter().fold(own, |own, help| format!("{own}; {help}"));
        error.help(help)
    }

    /// Validates an input, which `what` names in an error, and has the reference answer it.
    pub fn complete(&self, input: Vec<u8>, what: &str) -> Result<Example> {
        let example = Example { input, answer: None };
        let test = self.test_of(&example);
        self.validate(&test, what)?;
        Ok(Example { answer: self.answer(&test)?, ..example })
    }

    /// Holds an input to the constraints of the group that a test of this name is in.
    pub fn validate_as(&self, name: &str, example: &Example, what: &str) -> Result<()> {
        let validator_args = self.prepared.problem.validator_args_of(name);
        self.validate(&Test { validator_args, ..self.test_of(example) }, what)
    }

    /// Has the reference answer a valid input, and pass the test that they make.
    pub fn answered(&self, example: Example) -> Result<Example> {
        let example = Example { answer: self.answer(&self.test_of(&example))?, ..example };
        self.check_reference(&example)?;
        Ok(example)
    }

    pub fn validate(&self, test: &Test, what: &str) -> Result<()> {
        for (index, validator) in self.validators.iter().enumerate() {
            let input = self.prepared.input(&test.input)?;
            if let Some(said) = self.prepared.objection(validator, index, test, &input)? {
                return Err(Diagnostic::new(format!("the validator rejects {what}: {said}")));
            }
        }
        Ok(())
    }

    /// What the reference prints, unless the problem needs no answers and nothing can make one.
    pub fn answer(&self, test: &Test) -> Result<Option<Vec<u8>>> {
        let problem = self.prepared.problem;
        let Some(reference) = self.reference.as_ref().filter(|_| problem.task.has_plain_output()) else {
            let error =
                Diagnostic::new("there is no reference solution to give the answer").at(&problem.root);
            let help = "put one in solutions/accepted/, or set `reference` in problem.toml";
            return if problem.judges_by_program() { Ok(None) } else { Err(error.help(help)) };
        };
        let test = Test { answer: None, ..test.clone() };
        let output = self.prepared.output_of(self.patient(reference, &test));
        let output = content(output.map_err(|error| reference_failed(&error.message))?)?;
        let is_pattern = test.comparison.mode == Mode::Regex && !problem.judges_by_program();
        Ok(Some(if is_pattern { literal_patterns(&output) } else { output }))
    }

    /// Fails if the problem's own program rejects even the reference here, which clears any other solution.
    pub fn check_reference(&self, example: &Example) -> Result<()> {
        let Some(reference) = self.reference.as_ref().filter(|_| self.prepared.problem.judges_by_program())
        else {
            return Ok(());
        };
        let result = self.prepared.judge(self.patient(reference, &self.test_of(example)));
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
        let result = self.prepared.judge(self.run(program, &self.test_of(example)));
        match result.verdict {
            Verdict::Je => Err(Diagnostic::new(result.message.unwrap_or_default())),
            _ => Ok(result),
        }
    }

    /// What a program prints, if it runs to its end.
    pub fn output(&self, program: &Program, example: &Example) -> Result<Vec<u8>> {
        content(self.prepared.output_of(self.run(program, &self.test_of(example)))?)
    }

    pub fn run<'t>(&'t self, program: &'t Program, test: &'t Test) -> TestRun<'t> {
        let prepared: &'t PreparedProblem<'t> = self.prepared;
        let mut run = prepared.run(
            program,
            prepared.problem.tests_of_behaviour().len() - 1,
            &prepared.engine.interrupt,
        );
        run.test = test;
        run.dialogue = true;
        run
    }

    /// The reference may be a brute force, and is not the one on trial.
    fn patient<'t>(&'t self, reference: &'t Program, test: &'t Test) -> TestRun<'t> {
        let mut run = self.run(reference, test);
        run.time_limit = run.time_limit.saturating_mul(5).max(Duration::from_secs(10));
        run
    }

    /// The example as a test, which is judged like the problem's last one, but is in none of the author's groups.
    pub fn test_of(&self, example: &Example) -> Test {
        let mut model = self.prepared.problem.tests_of_behaviour().last().cloned().unwrap_or_default();
        if !self.prepared.problem.jury.constraints.is_empty() {
            model.validator_args.clear();
        }
        Test {
            name: "generated".into(),
            kind: TestKind::Pair,
            sample: false,
            input: Data::in_memory("the new input", &example.input),
            answer: example.answer.as_ref().map(|answer| Data::in_memory("the new answer", answer)),
            expects: Expectations {
                exit_code: self.prepared.problem.judging.exit_code,
                ..Expectations::default()
            },
            args: Vec::new(),
            command: None,
            files: None,
            ..model
        }
    }
}

fn reference_failed(cause: &str) -> Diagnostic {
    Diagnostic::new(format!("the reference failed: {}", cause.trim_end()))
}

fn content(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map(|_| bytes).context("read a program's output", "memory")
}

/// The end of what a program said, to follow a message.
fn last_words(said: &[u8]) -> String {
    let text = escape_text(said[said.len().saturating_sub(2000)..].trim_ascii_end());
    let lines: Vec<&str> = text.lines().collect();
    match lines[lines.len().saturating_sub(8)..] {
        [] => String::new(),
        [line] => format!(": {line}"),
        ref several => format!(":\n{}", several.join("\n")),
    }
}
