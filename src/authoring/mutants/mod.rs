//! Measures a problem's tests by how many small changes to an accepted solution they reject.

mod search;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use search::Search;

use super::stress::{Budget, Observer, StressRun, lossy, save};
use crate::authoring::stress::record::{Strength, Survivor};
use crate::authoring::{TestWriter, Tools};
use crate::build::{BuildError, Program};
use crate::diagnose::fix::edits::changes::{Change, changes};
use crate::engine::Engine;
use crate::language::{Files, Source};
use crate::problem::{JurySolution, Problem, config};
use crate::results::{TestResult, Verdict};
use crate::submission::Reach;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::{atomic, text};

const LANGUAGES: [&str; 6] = ["python", "pypy", "c", "cpp", "java", "rust"];

/// So many of a mutant's tests may be put off for being slow.
const PUT_OFF: usize = 2;

/// The accepted solutions that can be mutated, with those that are quickest to build first.
pub fn candidates<'a>(engine: &Engine, problem: &'a Problem) -> Vec<&'a JurySolution> {
    let rank = |solution: &JurySolution| language_of(engine, &solution.source).map(|(rank, _)| rank);
    let mut found: Vec<_> =
        problem.jury.solutions.iter().filter(|it| it.is_accepted() && rank(it).is_some()).collect();
    found.sort_by_key(|solution| rank(solution));
    found
}

/// Of a single file in an installed language that can be mutated: that language's rank, and the file.
fn language_of<'a>(engine: &Engine, source: &'a Source) -> Option<(usize, &'a Files)> {
    let Source::Files(files) = source else { return None };
    let language = engine.languages.for_file(&files.path).filter(|_| files.path.is_file())?;
    engine.builder.tools(language).ok()?;
    Some((LANGUAGES.iter().position(|name| *name == language.name)?, files))
}

/// Inputs that kill survivors become tests, if there is a writer. With `whole`, all of it ends after that long.
pub fn measure(
    tools: &Tools,
    (name, source): (&str, &Source),
    budget: Budget,
    whole: Option<Duration>,
    mut writer: Option<&mut TestWriter>,
    observe: Observer,
) -> Result<Strength> {
    let (engine, problem) = (tools.prepared.engine, tools.prepared.problem);
    let end = whole.map(|whole| Instant::now() + whole);
    let (language, files) = language_of(engine, source).ok_or_else(|| {
        Diagnostic::new(format!("{name} cannot be mutated"))
            .help("choose a single file in C, C++, Java, Python or Rust, whose toolchain is installed")
    })?;
    let text = text::read(&files.path, config::SIZE_LIMIT)?.replace("\r\n", "\n");
    let mutation = MutationRun {
        tools,
        files,
        imports: engine.builder.imports(&files.path, Reach::Folder),
        text: &text,
        order: Mutex::default(),
    };
    let (original, times) = mutation.baseline(name)?;

    // Half of the time is kept for the search. If the rest is too short, the mutants tried are from all over the file.
    let share = if problem.jury.generator.is_some() { 2 } else { 1 };
    let deadline = end.map(|end| Instant::now() + end.saturating_duration_since(Instant::now()) / share);
    let outline =
        engine.builder.reader.outline(&engine.languages.named(LANGUAGES[language])?.dialect, text.as_bytes());
    let mut changes = changes(&outline.map_err(|why| Diagnostic::new(why.to_string()).at(&files.path))?);
    if deadline.is_some() {
        fastrand::Rng::with_seed(budget.seed).shuffle(&mut changes);
    }
    let done = AtomicUsize::new(0);
    let fates = engine.each(&changes, |change| {
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(None);
        }
        observe(format!("{name}: mutant {} of {}", done.fetch_add(1, Relaxed) + 1, changes.len()));
        let Some(program) = mutation.build(&change.apply(&text))? else { return Ok(None) };
        let rejected = mutation.rejects(&program, &times).map_err(|error| mutation.locate(error, change))?;
        Ok(Some((!rejected).then(|| (change.clone(), program))))
    });
    let fates: Vec<_> = fates.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
    let mutants = fates.len();
    let untried = changes.len() - done.into_inner();
    let mut alive: Vec<_> = fates.into_iter().flatten().collect();
    alive.sort_by_key(|(change, _)| change.offset);
    let (changes, programs): (Vec<_>, Vec<_>) = alive.into_iter().unzip();

    let stress = StressRun { tools, program: &original, budget, observe };
    let search =
        problem.jury.generator.is_some().then(|| Search::run(&stress, &programs, end)).transpose()?;
    let runs = search.as_ref().map(|search| search.runs);
    let killers = search.map_or_else(|| vec![None; programs.len()], |search| search.killers);
    let mut survivors = Vec::new();
    for (change, killer) in changes.into_iter().zip(killers) {
        let (line, column) = mutation.locate(Diagnostic::new(""), &change).position.unwrap_or_default();
        let saved =
            killer.as_ref().map(|it| save(tools, writer.as_deref_mut(), "mutant-", it)).transpose()?;
        let code = change.apply(&text).lines().nth(line - 1).unwrap_or_default().trim().to_owned();
        let (input, saved) = (killer.map(|it| lossy(&it.input)), saved.flatten());
        survivors.push(Survivor { line, column, from: change.from, to: change.to, code, input, saved });
    }
    let rejected = mutants - survivors.len();
    Ok(Strength {
        problem: problem.name.clone(),
        solution: name.to_owned(),
        mutants,
        rejected,
        untried,
        runs,
        survivors,
    })
}

/// Builds versions of one solution, and tries them on the tests.
struct MutationRun<'a> {
    tools: &'a Tools<'a>,
    files: &'a Files,
    imports: BTreeSet<PathBuf>,
    text: &'a str,
    /// The tests' indices, with those that killed a mutant lately first. It decides only how soon one dies.
    order: Mutex<Vec<usize>>,
}

impl MutationRun<'_> {
    /// The solution itself, built as its mutants are, and its time on each test.
    fn baseline(&self, name: &str) -> Result<(Program, Vec<Duration>)> {
        let prepared = self.tools.prepared;
        let unfit = |cause: &str| {
            let error = Diagnostic::new(format!("{name} {cause}, so its mutants would measure nothing"));
            error.at(&self.files.path).help("see what `judge run` says of it")
        };
        let program = self.build(self.text)?.ok_or_else(|| unfit("does not compile"))?;
        let mut order: Vec<usize> = (0..prepared.problem.tests_of_behaviour().len()).collect();
        let results = prepared.engine.each(&order, |&test| self.judge(&program, test, prepared.time_limit));
        let results = results.into_iter().collect::<Result<Vec<_>>>()?;
        if let Some(failed) = results.iter().find(|result| is_rejection(result)) {
            return Err(unfit(&format!("gets {} on {}", failed.verdict, failed.name)));
        }
        order.sort_by_key(|&test| results[test].cpu());
        self.order.lock().into_iter().for_each(|mut shared| shared.clone_from(&order));
        Ok((program, results.iter().map(TestResult::cpu).collect()))
    }

    /// None if it does not compile.
    fn build(&self, text: &str) -> Result<Option<Program>> {
        let (prepared, home) = (self.tools.prepared, &self.files.path);
        let folder = tempfile::tempdir().context("make a folder for a mutant", std::env::temp_dir())?;
        for name in &self.imports {
            let import = home.with_file_name(name);
            atomic::put(
                &folder.path().join(name),
                std::fs::read(&import).context("read the source", import)?,
            )?;
        }
        let path = folder.path().join(home.file_name().map_or(Path::new(""), Path::new));
        atomic::put(&path, text)?;
        match prepared.build(&Source::Files(Files { path, ..self.files.clone() }), &prepared.engine.interrupt)
        {
            Ok(program) => Ok(Some(program)),
            Err(BuildError::Rejected { .. }) => Ok(None),
            Err(BuildError::Unclear(error) | BuildError::Trouble(error)) => Err(error),
        }
    }

    /// A test that takes far longer than it took the original is put off, as the next may show a wrong answer at
    /// once. Only the problem's own time limit ever rejects a mutant.
    fn rejects(&self, program: &Program, times: &[Duration]) -> Result<bool> {
        let full = self.tools.prepared.time_limit;
        let mut order = self.order.lock().map(|order| order.clone()).unwrap_or_default();
        let (count, mut next) = (order.len(), 0);
        while let Some(&test) = order.get(next) {
            let is_hurried = next < count && order.len() < count + PUT_OFF;
            let limit = if is_hurried { full.min(3 * times[test] + Duration::from_millis(50)) } else { full };
            let result = self.judge(program, test, limit)?;
            if result.verdict == Verdict::Tle && limit < full {
                order.insert(if order.len() + 1 < count + PUT_OFF { order.len() } else { next + 1 }, test);
            } else if is_rejection(&result) {
                self.order.lock().into_iter().for_each(|mut order| order.sort_by_key(|&it| it != test));
                return Ok(true);
            }
            next += 1;
        }
        Ok(false)
    }

    fn judge(&self, program: &Program, test: usize, time_limit: Duration) -> Result<TestResult> {
        let prepared = self.tools.prepared;
        let mut run = prepared.run(program, test, &prepared.engine.interrupt);
        run.time_limit = time_limit;
        match prepared.judge(run) {
            TestResult { verdict: Verdict::Je, name, message, .. } => {
                Err(Diagnostic::new(format!("{name}: {}", message.unwrap_or_default())))
            }
            result => Ok(result),
        }
    }

    fn locate(&self, error: Diagnostic, change: &Change) -> Diagnostic {
        let help = format!("this came of the mutant that has `{}` for `{}`", change.to, change.from);
        error.at_offset(&self.files.path, self.text, change.offset).help(help)
    }
}

/// To a package, a test that was awarded points is accepted, however few they are.
fn is_rejection(result: &TestResult) -> bool {
    result.verdict != Verdict::Ac && result.points.is_none()
}
