//! `judge run`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::flags::{BuildFlags, MachineFlags, ProblemFlags, TestFlags, TestPattern};
use super::problems::{screen, status_of_problems};
use super::progress::Progress;
use super::{Status, open_session, output};
use crate::engine::{Engine, Event, Options, PreparedProblem, Submission};
use crate::language::Source;
use crate::problem::{Fallback, Problem, Test};
use crate::report;
use crate::results::{Judgement, Results, SCHEMA, Verdict};
use crate::session::{Machine, Session};
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::head;
use crate::support::system::SYSTEM;

/// One screen of what most people need. The man page has every flag.
const HELP: &str = "\
Judge solutions, or with none each problem's reference solution

Usage: judge run [OPTIONS] [SOLUTION]...

  -p, --problem <PROBLEM>    Its name or path [default: found by the solution]
  -t, --test <GLOB>          Only the tests that match, such as `sample` or `3`
  -c, --command <COMMAND>    Judge a command line instead of a file
  -w, --watch                Judge again on every save
  -v, --verbose              Show every test, with all of its standard error
      --debug                Build with sanitizers and -DLOCAL
      --fail-fast            Stop at a solution's first failure
      --time-limit <TIME>    CPU time per test, such as 2s or 500ms
      --memory-limit <SIZE>  Resident memory, such as 256MiB
      --tolerance <ERROR>    How far a number may be off, such as 1e-6
      --format <FORMAT>      table, json, csv, junit or gradescope
  -j, --jobs <N>             How many programs run at once

Examples:
  judge run sol.cpp                In a folder of tests
  judge run -p xyzzy a.py b.cpp    Compare two solutions
  judge run -t 'sample/*' -c 'python3 sol.py'

`judge man` also describes --compare, --isolation, --expose and --color.";

/// How many inputs with no answer have their output shown.
const SCRATCH_INPUTS: usize = 5;

#[derive(Args)]
#[command(override_help = HELP)]
pub struct Run {
    /// Source files, source folders or executables [default: each problem's reference solution]
    #[arg(value_name = "SOLUTION")]
    solutions: Vec<PathBuf>,
    /// A command line to judge; it is split into words, and run with no shell [repeatable]
    #[arg(short, long = "command", value_name = "COMMAND")]
    commands: Vec<String>,
    #[command(flatten)]
    tests: TestFlags,
    /// Skip a solution's tests after its first failure
    #[arg(long)]
    fail_fast: bool,
    /// Judge again whenever a solution, a test or a setting is saved
    #[arg(short, long)]
    watch: bool,
    /// Show every test with all of its standard error, and the dialogue of an interactive problem
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    build: BuildFlags,
    /// How to print the results
    #[arg(long, default_value = "table")]
    format: Format,
    #[command(flatten)]
    pub(super) problems: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    Junit,
    Gradescope,
}

/// What is to be judged.
pub struct Plan {
    pub problems: Vec<Problem>,
    /// Each with the index of its problem.
    solutions: Vec<(usize, Solution)>,
    pub(super) status: Status,
}

#[derive(Clone)]
pub struct Solution {
    name: String,
    pub source: Source,
    /// The words that name it on a command line.
    words: Vec<String>,
}

impl Solution {
    pub fn file(path: &Path) -> Result<Self> {
        path.metadata().context("read the solution", path)?;
        let name = path.to_string_lossy().into_owned();
        let word = if name.starts_with('-') { format!("./{name}") } else { name.clone() };
        Ok(Self { name, source: Source::at(path), words: vec![word] })
    }

    pub fn command(line: &str) -> Result<Self> {
        let words = (SYSTEM.split)(line).filter(|words| !words.is_empty()).ok_or_else(|| {
            Diagnostic::new(format!("cannot split the command `{line}` into words")).help("check its quotes")
        })?;
        Ok(Self { name: line.into(), source: Source::Command(words), words: vec!["-c".into(), line.into()] })
    }

    /// The file by whose name its problem may be found.
    pub fn file_named(&self) -> Option<&Path> {
        match &self.source {
            Source::Command(words) => {
                words.iter().rev().map(Path::new).find(|path| path.is_relative() && path.is_file())
            }
            source => source.path(),
        }
    }
}

impl Run {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        if self.watch {
            return super::watch::execute(self, interrupt);
        }
        let session = open_session(interrupt)?;
        let mut plan = self.plan(&session)?;
        let engine = self.engine(&session, &mut plan)?;
        let submissions = self.submissions(&plan)?;
        let results = self.judge(&engine, &submissions, interrupt)?;
        self.show(&engine, &plan, &submissions, &results)?;
        if self.format == Format::Table && results.results.iter().any(|result| may_have_fix(&engine, result))
        {
            output::note("`judge fix` looks for an edit that passes all tests");
        }
        if engine.builder.is_precompiling() {
            output::note("precompiling bits/stdc++.h, once, to make later runs faster");
        }
        Ok(results.results.iter().map(status_of).fold(plan.status, Status::max))
    }

    pub fn engine(&self, session: &Session, plan: &mut Plan) -> Result<Engine> {
        let is_for_grade = self.format == Format::Gradescope;
        let machine = Machine { is_for_solver: !is_for_grade, ..self.machine.settings() };
        let engine = session.engine(machine, &mut plan.problems, &self.solutions)?;
        // As for `grade`, only one who asks for `limits` gets a score with no protection.
        if is_for_grade && machine.isolation.is_none() {
            plan.problems.iter().try_for_each(|problem| engine.ensure_secrecy(problem))?;
        }
        plan.status = plan.status.max(status_of_problems(&plan.problems));
        Ok(engine)
    }

    pub fn plan(&self, session: &Session) -> Result<Plan> {
        let given = self.given()?;
        if !given.is_empty() && self.problems.problems.is_empty() {
            return self.match_problems(session, given);
        }
        let (problems, mut status) = self.screen(self.problems.load(session)?);
        let mut solutions = Vec::new();
        for (index, problem) in problems.iter().enumerate() {
            solutions.extend(given.iter().map(|solution| (index, solution.clone())));
            match (given.is_empty(), problem.jury.reference.clone()) {
                (true, Some(source)) => {
                    solutions.push((index, Solution { name: "reference".into(), source, words: Vec::new() }))
                }
                (true, None) => {
                    let error = Diagnostic::new(format!("`{}` has no reference solution", problem.name))
                        .at(&problem.origin.shown_root);
                    status = output::error(&error.help("name a solution: `judge run SOLUTION`"));
                }
                (false, _) => {}
            }
        }
        Ok(Plan { problems, solutions, status })
    }

    /// An input with no answer is no fault of a run that leaves it out.
    fn screen(&self, mut loaded: Vec<Result<Problem>>) -> (Vec<Problem>, Status) {
        for problem in loaded.iter_mut().flatten().filter(|problem| !problem.scratch_inputs().is_empty()) {
            *problem = problem.with_scratch_inputs(&self.tests.of(problem).1);
        }
        screen(loaded)
    }

    pub fn given(&self) -> Result<Vec<Solution>> {
        let files = self.solutions.iter().map(|path| Solution::file(path));
        files.chain(self.commands.iter().map(|line| Solution::command(line))).collect()
    }

    /// With no `-p`, each solution finds its own problem. One that has none does not keep the others from theirs.
    fn match_problems(&self, session: &Session, given: Vec<Solution>) -> Result<Plan> {
        let catalog = self.problems.catalog(session);
        let is_alone = given.len() == 1;
        let mut problems = Vec::<Problem>::new();
        let mut solutions = Vec::new();
        let mut errors = Vec::new();
        for solution in given {
            let problem = match catalog.for_solution(solution.file_named(), Fallback::Never) {
                Ok(problem) => problem,
                Err(error) if is_alone => return Err(error),
                Err(error) => {
                    if !errors.contains(&error) {
                        errors.push(error);
                    }
                    continue;
                }
            };
            let is_same = |known: &Problem| {
                (&known.origin.address, &known.origin.label)
                    == (&problem.origin.address, &problem.origin.label)
            };
            let index = problems.iter().position(is_same).unwrap_or(problems.len());
            if let Some(label) = &problem.origin.label {
                let Solution { name, .. } = &solution;
                output::note(&format!(
                    "{name} is judged on the tests named after `{label}`; `-p {}` takes them all",
                    (SYSTEM.quote)(&problem.origin.address)
                ));
            }
            problems.extend((index == problems.len()).then_some(problem));
            solutions.push((index, solution));
        }
        let (problems, status) =
            self.screen(problems.into_iter().map(Ok).chain(errors.into_iter().map(Err)).collect());
        Ok(Plan { problems, solutions, status })
    }

    pub fn submissions<'a>(&self, plan: &'a Plan) -> Result<Vec<Submission<'a>>> {
        let chosen = self.tests.choose(&plan.solutions, |(index, _)| &plan.problems[*index])?;
        let submission = |((index, solution), tests): (&(usize, Solution), _)| Submission {
            tests,
            ..Submission::new(&plan.problems[*index], &solution.name, solution.source.clone())
        };
        Ok(chosen.into_iter().map(submission).collect())
    }

    pub fn judge(&self, engine: &Engine, submissions: &[Submission], cancel: &Cancel) -> Result<Results> {
        let options = Options {
            fail_fast: self.fail_fast,
            verbose: self.verbose,
            mode: self.build.mode(),
            diagnosis: Some(crate::diagnose::thoroughly),
            cancel: Some(cancel.clone()),
            ..Options::default()
        };
        let progress = Progress::new(submissions);
        // One solution may be judged on several problems.
        let mut told = BTreeSet::new();
        let results = engine.judge(submissions, &options, &mut |event| match event {
            Event::CompilerWarned(text) if told.insert(text.to_owned()) => {
                progress.suspend(|| output::compiler_warnings(text, self.verbose));
            }
            other => progress.listen(other),
        })?;
        Ok(Results { schema: SCHEMA, isolation: engine.runner.isolation().level.to_string(), results })
    }

    pub fn show(
        &self,
        engine: &Engine,
        plan: &Plan,
        submissions: &[Submission],
        results: &Results,
    ) -> Result<()> {
        let rerun = |index: usize, test: &str| {
            let submission = &submissions[index];
            let solution = plan
                .solutions
                .iter()
                .find(|(_, it)| it.source == submission.source)
                .map(|(_, it)| it.words.clone());
            let start =
                ["judge", "run", "-p", &submission.problem.origin.address, "-t", &TestPattern::escape(test)]
                    .map(String::from);
            let debug = Vec::from_iter(self.build.debug.then(|| "--debug".to_owned()));
            let words =
                [start.to_vec(), self.problems.repeated(), debug, solution.unwrap_or_default()].concat();
            words.iter().map(|word| (SYSTEM.quote)(word)).collect::<Vec<_>>().join(" ")
        };
        // The table shows a judge error itself. A script's user would not see it otherwise.
        let troubles =
            results.results.iter().filter(|it| it.verdict == Verdict::Je && self.format != Format::Table);
        let is_told = |it: &&Judgement| {
            plan.problems.iter().any(|own| own.name == it.problem && !own.diagnostics.faults.is_empty())
        };
        let troubles: BTreeSet<_> =
            troubles.filter(|it| !is_told(it)).filter_map(|it| it.message.as_ref()).collect();
        troubles.into_iter().for_each(|message| _ = output::error(&Diagnostic::new(message)));
        output::print(match self.format {
            Format::Table if results.results.is_empty() => String::new(),
            Format::Table => {
                let outputs = submissions.iter().filter_map(|it| self.scratch_outputs(engine, it));
                report::on_terminal(|| {
                    report::table(results, self.verbose, &rerun) + &outputs.collect::<String>()
                })
            }
            Format::Json => report::json(results),
            Format::Csv => report::csv(results),
            Format::Junit => report::junit(results),
            Format::Gradescope => report::gradescope(results, &plan.problems, plan.status == Status::Passed)?,
        })
    }

    /// What a solution prints for the inputs that have no answer. If it cannot be built, the table has said so.
    fn scratch_outputs(&self, engine: &Engine, submission: &Submission) -> Option<String> {
        let inputs = Some(submission.problem.scratch_inputs()).filter(|inputs| !inputs.is_empty())?;
        let prepared = PreparedProblem::new(engine, submission.problem).ok()?;
        let program = prepared.build_as(&submission.source, self.build.mode(), &engine.interrupt).ok()?;
        let shown = inputs.iter().take(SCRATCH_INPUTS).map(|test| {
            let test = Test { answer: None, ..test.clone() };
            let output = prepared.output_of(prepared.run_on(&program, &test, 0, &engine.interrupt));
            let output = output.map(|file| head(&file, report::SCRATCH_BYTES));
            report::scratch_output(&submission.name, &test.name, output)
        });
        Some(shown.collect())
    }
}

fn may_have_fix(engine: &Engine, judgement: &Judgement) -> bool {
    let language = judgement.language.as_ref().and_then(|name| engine.languages.named(name).ok());
    judgement.verdict == Verdict::Wa
        && language.is_some_and(|language| crate::diagnose::fix::can_fix(language))
}

fn status_of(judgement: &Judgement) -> Status {
    match judgement.verdict {
        Verdict::Ac => Status::Passed,
        verdict if verdict.is_failure() => Status::Failed,
        _ => Status::Trouble,
    }
}
