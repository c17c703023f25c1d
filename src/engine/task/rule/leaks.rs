//! `no_leaks`: the program runs on the problem's tests again, under Valgrind.
//!
//! The program can write to Valgrind's log, and knows a hidden test's data. So nothing is taken from the log but places
//! that exist in the student's own sources.

use std::time::Duration;

use bstr::ByteSlice;

use super::listed;
use crate::build::{Mode, Program};
use crate::engine::task::Pass;
use crate::engine::{PreparedProblem, TestRun, evidence};
use crate::problem::Test;
use crate::runner::{Content, Ending, Stop};
use crate::submission::OwnFile;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{head, memory_file};
use crate::support::text::pattern;

/// So many tests are run at most, and no further one once the runs have taken so long.
const MAX_TESTS: usize = 32;
const BUDGET: Duration = Duration::from_secs(30);

const LOG: &str = ".valgrind.";
const LOG_BYTES: usize = 1 << 20;

const OPTIONS: [&str; 6] = [
    "--leak-check=full",
    "--show-leak-kinds=definite",
    "--undef-value-errors=no",
    "--num-callers=30",
    "--child-silent-after-fork=yes",
    "--vgdb=no",
];

/// How one test went.
enum Found {
    Nothing,
    /// Where the lost memory was allocated.
    Leaks(Vec<String>),
    /// The program crashed, went over a limit or was not started, which its tests show.
    Unfinished,
}

pub fn find(prepared: &PreparedProblem, run: TestRun) -> Result<Option<String>> {
    if run.program.language.as_ref().is_some_and(|language| !language.is_c_family()) {
        return Ok(None);
    }
    let options = OPTIONS.map(String::from).into_iter().chain([format!("--log-file={LOG}%p")]);
    let purpose = prepared.purpose_of_submission(run.cancel);
    // The student's own check is of a build for a debugger. An optimiser drops pointers, and whole allocations.
    let rebuilt = prepared.rebuild(run, Mode::Symbols).transpose();
    let rebuilt = rebuilt.map_err(|error| error.about("the program for Valgrind", &prepared.problem.root))?;
    let program =
        prepared.engine.builder.under_valgrind(rebuilt.as_ref().unwrap_or(run.program), options, purpose)?;

    let mut pairs: Vec<&Test> = prepared.problem.tests.iter().filter(|test| test.is_pair()).collect();
    pairs
        .sort_by_cached_key(|test| (!test.sample, test.input.path().metadata().map_or(0, |meta| meta.len())));
    let mut spent = Duration::ZERO;
    let mut has_finished = false;
    for test in pairs.into_iter().take(MAX_TESTS) {
        match try_test(prepared, TestRun { program: &program, test, ..run }, &mut spent)? {
            Found::Nothing => has_finished = true,
            Found::Unfinished => {}
            Found::Leaks(places) => {
                let test = if test.sample { &test.name } else { "a hidden test" };
                return Ok(listed(places).map(|places| format!("{places}\nValgrind found this on {test}")));
            }
        }
        if spent >= BUDGET {
            break;
        }
    }
    Ok((!has_finished).then(|| "the program ran to its end on no test, so leaks cannot be ruled out".into()))
}

fn try_test(prepared: &PreparedProblem, run: TestRun, spent: &mut Duration) -> Result<Found> {
    let data = prepared.open(run.test)?;
    let mut limits = prepared.tool_limits();
    limits.wall = 2 * limits.cpu;
    limits.output = prepared.problem.limits.of_test(run.time_limit, data.answer_size).output;
    let pass = Pass { prepared, run, data: &data, limits, input: &data.input, feedback: &[] };
    let mut invocation = pass.invocation()?;
    invocation.keeps_folder = true;
    if let Some(name) = &prepared.problem.task.streams().input_file {
        invocation.place(name, Content::File(&data.input));
    }
    let finished = prepared.engine.runner.run(&invocation, &data.input, Some(&memory_file()?), run.cancel)?;
    let outcome = &finished.outcome;
    *spent += if outcome.stop.is_some() { outcome.wall } else { outcome.cpu };
    match outcome.stop {
        Some(Stop::Cancelled) => return Err(Diagnostic::new("Valgrind was interrupted")),
        Some(Stop::Wall) if !outcome.idle => {
            return Err(Diagnostic::new("Valgrind got too little of an overloaded machine"));
        }
        Some(_) => return Ok(Found::Unfinished),
        None => {}
    }

    let mut log = Vec::new();
    for name in finished.files()?.iter().filter(|name| name.to_string_lossy().contains(LOG)).take(MAX_TESTS) {
        log.extend(finished.open(name)?.map(|file| head(&file, LOG_BYTES)).unwrap_or_default());
    }
    let has_crashed =
        matches!(outcome.ending, Ending::Signalled(_)) || log.contains_str("Process terminating");
    // A test's command line may call only another of the project's programs.
    if has_crashed
        || (log.is_empty() && run.test.command.is_some() && !outcome.stderr.contains_str("valgrind:"))
    {
        return Ok(Found::Unfinished);
    } else if !log.contains_str("HEAP SUMMARY") {
        let said = [&log[..], &outcome.stderr].concat();
        return Err(Diagnostic::new(evidence::with_stderr(
            "Valgrind could not check the program".into(),
            &said,
        )));
    }
    let places = leaks(&String::from_utf8_lossy(&log), run.program);
    Ok(if places.is_empty() { Found::Nothing } else { Found::Leaks(places) })
}

fn leaks(log: &str, program: &Program) -> Vec<String> {
    let records = pattern!(r"are definitely lost in loss record.*\n((?:==\d+==\s+(?:at|by) .*\n)*)");
    let describe = |stack: &str| match line_in(stack, &program.own_files) {
        Some(place) => format!("{place}: memory that is allocated here is never freed"),
        None => "memory is never freed; with `-g` among the compiler's flags, the line is told".to_owned(),
    };
    let mut places: Vec<String> = records.captures_iter(log).map(|record| describe(&record[1])).collect();
    places.sort();
    places.dedup();
    places
}

/// The innermost frame that lies in one of these files.
fn line_in(stack: &str, files: &[OwnFile]) -> Option<String> {
    pattern!(r"(?m)\(([^()\n]+):(\d+)\)$").captures_iter(stack).find_map(|frame| {
        let file = files.iter().find(|file| file.name.ends_with(&frame[1]))?;
        let line = frame[2].parse().ok().filter(|&line| line <= file.text.lines().count())?;
        Some(file.place(line))
    })
}
