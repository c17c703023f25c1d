//! `judge stress`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use indicatif::ProgressBar;

use super::flags::{BuildFlags, MachineFlags, PlainFormat, ProblemFlags};
use super::run::Solution;
use super::{Status, open_session, output};
use crate::authoring::stress::{self, Budget};
use crate::authoring::{MAX_SIZE, TestWriter, Tools};
use crate::build::BuildError;
use crate::engine::PreparedProblem;
use crate::language::Source;
use crate::problem::{Fallback, Problem, TestMakers};
use crate::report;
use crate::session::Session;
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::system::SYSTEM;
use crate::support::units::parse_time_limit;

const EXAMPLES: &str = "\
Examples:
  judge stress -p xyzzy sol.cpp
  judge stress sol.cpp --generator gen.py --against brute.py     Needs no problem and no tests

A generator is called with SEED and SIZE (1 to 100), and prints one input. To place them
yourself, write --generator 'gen.py -n {size} {seed}'.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Stress {
    /// A source file, a source folder or an executable
    #[arg(required_unless_present = "command")]
    solution: Option<PathBuf>,
    /// A command line to test instead; it is split into words, and run with no shell
    #[arg(short, long, conflicts_with = "solution")]
    command: Option<String>,
    /// The program that makes inputs, with any arguments [default: the problem's]
    #[arg(long, value_name = "FILE", value_parser = Generator::parse)]
    generator: Option<Generator>,
    /// The solution that is trusted [default: the problem's reference]
    #[arg(long, value_name = "SOLUTION")]
    against: Option<PathBuf>,
    /// The program that tells valid inputs, by which lines and numbers can shrink [default: the problem's]
    #[arg(long, value_name = "FILE")]
    validator: Option<PathBuf>,
    /// Add the failing input to the problem's tests
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    build: BuildFlags,
    /// How to print the result
    #[arg(long, default_value = "table")]
    format: PlainFormat,
    #[command(flatten)]
    problems: ProblemFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Clone)]
struct Generator {
    path: PathBuf,
    arguments: Vec<String>,
}

impl Generator {
    /// A path may have blanks in it, so one that exists is not split.
    fn parse(line: &str) -> Result<Self, &'static str> {
        if Path::new(line).exists() {
            return Ok(Self { path: line.into(), arguments: Vec::new() });
        }
        let words = (SYSTEM.split)(line).ok_or("a quote is not closed")?;
        let (path, arguments) = words.split_first().ok_or("it names no file")?;
        if !Path::new(path).exists() && arguments.first().is_some_and(|word| Path::new(word).is_file()) {
            return Err("start it with the generator's file, which needs no interpreter");
        }
        if !arguments.is_empty() && !arguments.iter().any(|word| word.contains("{seed}")) {
            return Err("its arguments need a {seed}, or every input would be the same");
        }
        Ok(Self { path: path.into(), arguments: arguments.to_vec() })
    }
}

/// Which generated inputs are tried, and for how long.
#[derive(Args, Clone)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// The same seed gives the same inputs
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Stop after this many inputs
    #[arg(long, value_name = "N", default_value = "2000")]
    runs: NonZeroUsize,
    /// Stop searching after this long [default: 20s]; if given, it bounds the whole of `verify --mutants`
    #[arg(long, value_name = "TIME", value_parser = parse_time_limit)]
    budget: Option<Duration>,
    /// Stop shrinking an input after this long
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = parse_time_limit)]
    shrink_budget: Duration,
    /// The largest SIZE that the generator is given
    #[arg(long, value_name = "N", default_value = "100", value_parser = clap::value_parser!(u8).range(1..=MAX_SIZE.into()))]
    max_size: u8,
}

impl SearchFlags {
    pub fn budget(&self) -> Budget {
        let Self { seed, runs, budget, shrink_budget, max_size } = *self;
        let searching = budget.unwrap_or(Duration::from_secs(20));
        Budget { seed, runs: runs.get(), max_size, searching, shrinking: shrink_budget }
    }

    pub fn stated_time(&self) -> Option<Duration> {
        self.budget
    }
}

impl Stress {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let session = open_session(interrupt)?;
        let solution = match &self.command {
            Some(line) => Solution::command(line)?,
            None => Solution::file(&self.solution.clone().unwrap_or_default())?,
        };
        let (problem, makers) = self.problem(&session, &solution)?;
        let mut writer = self.save.then(|| TestWriter::of(&problem)).transpose()?;
        let problem = problem.for_new_tests(makers);
        let hidden = Vec::from_iter(self.solution.clone());
        let engine = session.engine_for_pairs(
            self.machine.settings().for_solver(),
            std::slice::from_ref(&problem),
            &hidden,
        )?;
        let prepared = PreparedProblem::new(&engine, &problem)?;
        let spinner = Spinner::new("compiling");
        let program = prepared.build_as(&solution.source, self.build.mode(), interrupt).map_err(
            |failure| match failure {
                BuildError::Unclear(error) | BuildError::Trouble(error) => error,
                BuildError::Rejected { message, .. } => {
                    Diagnostic::new(format!("the solution does not compile:\n{}", message.trim_end()))
                }
            },
        )?;
        let mut tools = Tools::new(&prepared)?;
        if let Some(generator) = &self.generator {
            tools.generator_arguments.clone_from(&generator.arguments);
        }
        let budget = self.search.budget();
        let search = stress::search(&tools, &program, budget, writer.as_mut(), &|it| spinner.say(it))?;
        drop(spinner);
        if interrupt.is_cancelled() {
            return Ok(Status::Interrupted);
        }
        output::print(match self.format {
            PlainFormat::Table => report::on_terminal(|| report::stress(&search)),
            PlainFormat::Json => report::json(&search),
        })?;
        if !search.found && search.runs < budget.runs {
            output::note(&format!(
                "the search stopped after {:?}; --budget gives it more time",
                budget.searching
            ));
        }
        Ok(if search.found { Status::Failed } else { Status::Passed })
    }

    /// The problem, and its programs, with those that the flags name in place of its own.
    fn problem(&self, session: &Session, solution: &Solution) -> Result<(Problem, TestMakers)> {
        let source = |path: &Option<PathBuf>, role: &str| {
            let found = |path: &PathBuf| {
                path.metadata().context(&format!("read the {role}"), path).map(|_| Source::at(path))
            };
            path.as_ref().map(found).transpose()
        };
        let generator = source(&self.generator.as_ref().map(|it| it.path.clone()), "generator")?;
        let against = source(&self.against, "reference")?;
        let fallback = if generator.is_none() || against.is_none() {
            Fallback::Never
        } else if self.save {
            Fallback::IfNoneAround
        } else {
            Fallback::Always
        };
        let problem = self.problems.one_or_here(session, solution.file_named(), fallback)?;
        problem.diagnostics.warnings.iter().for_each(output::warn);
        let own = problem.test_makers();
        let makers = TestMakers {
            generator: generator.or(own.generator),
            validators: source(&self.validator, "validator")?
                .map_or(own.validators, |validator| vec![validator]),
            reference: against.or(own.reference),
        };
        let lacks = |what: &str| Diagnostic::new(format!("`{}` has no {what}", problem.name));
        if makers.generator.is_none() {
            Err(lacks("generator")
                .help("give one with --generator: it takes SEED and SIZE, and prints an input"))
        } else if makers.reference.is_none() && !problem.judges_by_program() {
            Err(lacks("reference solution").help("name a solution that you trust with --against"))
        } else {
            Ok((problem, makers))
        }
    }
}

/// A line that tells what is going on, on a terminal only.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn new(message: &'static str) -> Self {
        let bar = ProgressBar::new_spinner().with_message(message);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    pub fn say(&self, message: String) {
        self.0.set_message(message);
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
