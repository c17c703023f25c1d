//! The command line: a file for each command, and what they share.

mod add;
mod batch;
mod clean;
mod doctor;
mod exec;
mod export;
mod fix;
mod flags;
mod generate;
mod grade;
mod init;
mod list;
mod listen;
mod manual;
mod mark;
mod merge;
mod mutants;
mod new;
mod output;
mod preflight;
mod problems;
mod progress;
mod remembered;
mod run;
mod stress;
mod verify;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

use crate::build;
use crate::problem::builtin;
use crate::session::Session;
use crate::support::diagnostic::Result;
use crate::support::{Cancel, interrupt};

const EXAMPLES: &str = "\
Examples:
  judge                                Judge each problem's reference solution
  judge run -p xyzzy sol.cpp           Judge your solution
  judge stress -p xyzzy sol.cpp        Find the smallest input on which it fails
  judge verify                         Check that the problems are sound
  judge grade class.zip -p hw --out graded
  judge mark graded                    Read and mark that class in your browser

Exit codes: 0 all passed, 1 something failed, 2 something could not be judged, 130 interrupted";

/// Runs programs in a sandbox against folders of tests, and grades whole classes
#[derive(Parser)]
#[command(name = "judge", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Judge solutions, or each problem's reference solution (the default command)
    Run(run::Run),
    /// Run a solution on your own input, and see all that it prints
    Exec(exec::Exec),
    /// Judge many programs, from JSON lines in a file or on a pipe
    Batch(batch::Batch),
    /// Grade a class, from the platform's download to the gradebook
    Grade(grade::Grade),
    /// Mark a graded class in your browser: points by hand, a rubric, comments on lines
    Mark(mark::Mark),
    /// Join the shards of a class
    Merge(merge::Merge),
    /// Pack a problem for students, for Gradescope, or for a contest system
    Export(export::Export),
    /// Check that problems are sound: inputs, answers, filed solutions and time limits
    Verify(verify::Verify),
    /// Search for an input on which a solution fails, and shrink it
    Stress(stress::Stress),
    /// Search for a small edit with which a solution passes all tests
    Fix(fix::Fix),
    /// Write a workspace with the bundled problems
    Init(init::Init),
    /// Start a problem
    New(new::New),
    /// Add a test to a problem
    Add(add::Add),
    /// Make tests with a problem's generator, and write missing answers
    Generate(generate::Generate),
    /// Take problems from the Competitive Companion browser extension
    Listen(listen::Listen),
    /// Show the problems that were found
    List(list::List),
    /// Show the sandbox in force, and test each language
    Doctor(doctor::Doctor),
    /// Check that a class can be graded here
    #[command(hide = true)]
    Preflight(preflight::Preflight),
    /// Empty the cache of builds
    Clean,
    /// Print shell completions
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Print the JSON Schema of a file that `judge` reads or writes
    Schema { file: manual::Schema },
}

/// The exit code. Of several, the worst counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed,
    Failed,
    Trouble,
    Interrupted,
    /// The code of a program that ran in our place.
    Program(u8),
}

impl Status {
    fn of_program(code: i32) -> Self {
        Self::Program(code.try_into().unwrap_or(u8::MAX))
    }

    fn code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::Trouble => 2,
            Self::Interrupted => 130,
            Self::Program(code) => code,
        }
    }
}

pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let words: Vec<String> = arguments.iter().skip(1).map(|word| word.to_string_lossy().into()).collect();
    match words.as_slice() {
        #[cfg(target_os = "linux")]
        [first, level, name] if first == crate::runner::LAUNCHER_COMMAND => {
            return crate::runner::serve(level, name);
        }
        [first] if first == crate::syntax::PARSER_COMMAND => return crate::syntax::serve(),
        [first, program, rest @ ..] if first == build::BUILTIN_COMMAND => {
            return builtin::run(program, rest);
        }
        _ => {}
    }
    output::start_logging();
    let cli = parse(arguments);
    output::choose_colour(cli.color);
    let interrupt = interrupt::catch(Status::Interrupted.code().into());
    let status = match dispatch(cli.command, &interrupt) {
        _ if interrupt.is_cancelled() => Status::Interrupted,
        Ok(status) => status,
        Err(error) => output::error(&error),
    };
    ExitCode::from(status.code())
}

fn dispatch(command: Command, interrupt: &Cancel) -> Result<Status> {
    match command {
        Command::Run(run) => run.execute(interrupt),
        Command::Exec(exec) => exec.execute(interrupt),
        Command::Batch(batch) => batch.execute(interrupt),
        Command::Verify(verify) => verify.execute(interrupt),
        Command::Grade(grade) => grade.execute(interrupt),
        Command::Mark(mark) => mark.execute(interrupt),
        Command::Merge(merge) => merge.execute(interrupt),
        Command::Export(export) => export.execute(interrupt),
        Command::Stress(stress) => stress.execute(interrupt),
        Command::Fix(fix) => fix.execute(interrupt),
        Command::Init(init) => init.execute(),
        Command::New(new) => new.execute(interrupt),
        Command::Generate(generate) => generate.execute(interrupt),
        Command::Listen(listen) => listen.execute(interrupt),
        Command::Add(add) => add.execute(interrupt),
        Command::List(list) => list.execute(interrupt),
        Command::Doctor(doctor) => doctor.execute(interrupt),
        Command::Preflight(preflight) => preflight.execute(interrupt),
        Command::Clean => clean::execute(interrupt),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
        Command::Schema { file } => manual::schema(file),
    }
}

/// `run` is the default command, and flags may come before a command's name.
fn parse(mut arguments: Vec<OsString>) -> Cli {
    let is_command = |word: &OsString| word.to_str().is_some_and(Command::has_subcommand);
    let is_for_run = arguments.get(1).is_none_or(|first| {
        let asks_about_us = ["-h", "--help", "-V", "--version", "help"].iter().any(|it| first == it);
        let is_flag_or_file = first.as_encoded_bytes().starts_with(b"-") || Path::new(first).exists();
        !is_command(first) && !asks_about_us && is_flag_or_file
    });
    if is_for_run {
        if let Some(at) = arguments.iter().skip(1).position(is_command) {
            let mut reordered = arguments.clone();
            reordered[1..at + 2].rotate_right(1);
            if let Ok(cli) = Cli::try_parse_from(reordered) {
                return cli;
            }
        }
        arguments.insert(arguments.len().min(1), "run".into());
    }
    Cli::parse_from(arguments)
}

fn open_session(interrupt: &Cancel) -> Result<Session> {
    Session::open(interrupt, output::warn, |fault| _ = output::error(fault))
}

fn command() -> clap::Command {
    Cli::command()
}
