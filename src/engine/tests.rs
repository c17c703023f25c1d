//! The scheduler, the result cache and its keys, against a runner that starts no process.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::*;
use crate::build::Program;
use crate::problem::fixture::Tree;
use crate::results::{TestResult, Verdict};
use crate::runner::RunOutcome;
use crate::runner::fake::{Fake, exited};
use crate::support::units::Size;

struct Bench {
    engine: Engine,
    runner: Arc<Fake>,
    _cache: tempfile::TempDir,
}

impl Bench {
    fn new(
        jobs: usize,
        script: impl Fn(&str, &str) -> Result<(String, RunOutcome)> + Send + Sync + 'static,
    ) -> Self {
        let runner = Arc::new(Fake::new(script));
        let folder = tempfile::tempdir().unwrap();
        let cache = Arc::new(Cache::at(folder.path(), Size::mib(1)).unwrap());
        let languages = Arc::new(Languages::new(&Default::default()).unwrap());
        let engine = Engine::new(runner.clone(), cache, languages, Vec::new(), jobs, Cancel::default());
        Self { engine, runner, _cache: folder }
    }

    /// Each name is a program, which the script plays.
    fn judge(&self, problem: &Problem, names: &[&str], options: &Options) -> Result<Vec<Judgement>> {
        let submission = |name: &&str| Submission::new(problem, *name, Source::Builtin(name.to_string()));
        let submissions: Vec<_> = names.iter().map(submission).collect();
        self.engine.judge(&submissions, options, &mut |_| {})
    }

    /// How many runs there were since the last call.
    fn runs(&self) -> usize {
        std::mem::take(&mut *self.runner.runs.lock().unwrap()).len()
    }
}

/// Tests 1 to 4 in one subtask and 5 to 8 in another, each with its number for input and answer.
fn echo() -> Tree {
    let groups = "[[group]]\nname = 'a'\npoints = 40\n[[group]]\nname = 'b'\npoints = 60\n";
    let mut tree = Tree::of("").with("problem.toml", groups);
    for number in 1..=8 {
        let name = format!("tests/{}/{number}", if number <= 4 { "a" } else { "b" });
        tree = tree
            .with(format!("{name}.in"), format!("{number}\n"))
            .with(format!("{name}.out"), format!("{number}\n"));
    }
    tree
}

/// A program echoes its input, but is wrong on the tests whose numbers are in its name.
fn by_name(name: &str, input: &str) -> Result<(String, RunOutcome)> {
    let output = if name.contains(input.trim()) { "wrong" } else { input };
    Ok((output.to_owned(), exited(0, 1)))
}

fn summary(judgement: &Judgement) -> String {
    let letters: String = judgement.tests.iter().map(|test| &test.verdict.code()[..1]).collect();
    format!("{letters} {:?}", judgement.score)
}

#[derive(Default)]
struct Saved(Mutex<HashMap<String, TestResult>>);

impl Store for Saved {
    fn get(&self, key: &str) -> Option<TestResult> {
        self.0.lock().unwrap().get(key).cloned()
    }

    fn put(&self, key: &str, result: &TestResult) -> Result<()> {
        self.0.lock().unwrap().insert(key.to_owned(), result.clone());
        Ok(())
    }
}

#[test]
fn judgements_come_in_order_and_do_not_depend_on_the_jobs() {
    let problem = echo().load().unwrap();
    for jobs in [1, 2, 7] {
        let judged =
            Bench::new(jobs, by_name).judge(&problem, &["right", "2 3", "8", "1 5"], &Options::default());
        let found: Vec<_> = judged.unwrap().iter().map(summary).collect();
        assert_eq!(
            found,
            ["AAAAAAAA Some(100.0)", "AWSSAAAA Some(60.0)", "AAAAAAAW Some(40.0)", "WSSSWSSS Some(0.0)"]
        );
    }
}

#[test]
fn the_tests_of_a_lost_subtask_are_not_run() {
    let bench = Bench::new(1, by_name);
    bench.judge(&echo().load().unwrap(), &["1 6"], &Options::default()).unwrap();
    assert_eq!(bench.runs(), 3);
}

#[test]
fn no_more_programs_run_at_once_than_there_are_jobs() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    static MOST: AtomicUsize = AtomicUsize::new(0);
    let bench = Bench::new(3, |name, input| {
        MOST.fetch_max(RUNNING.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(2));
        RUNNING.fetch_sub(1, SeqCst);
        by_name(name, input)
    });
    bench.judge(&echo().load().unwrap(), &["a", "b", "c", "d"], &Options::default()).unwrap();
    assert!((1..=3).contains(&MOST.load(SeqCst)));
    assert_eq!(bench.runs(), 32);
}

#[test]
fn a_narrow_miss_is_run_again_and_the_second_run_counts() {
    let runs = AtomicUsize::new(0);
    let bench = Bench::new(1, move |_, input| {
        let cpu_ms = if runs.fetch_add(1, SeqCst) == 0 { 2100 } else { 1900 };
        Ok((input.to_owned(), exited(0, cpu_ms)))
    });
    let judged = bench.judge(&echo().load().unwrap(), &["slow"], &Options::default()).unwrap();
    assert_eq!((summary(&judged[0]).as_str(), bench.runs()), ("AAAAAAAA Some(100.0)", 9));
}

#[test]
fn a_fault_of_the_runner_gives_no_score_and_is_not_saved() {
    let problem = echo().load().unwrap();
    let saved = Saved::default();
    let options = Options { store: Some(&saved), ..Options::default() };
    let broken = Bench::new(2, |name, input| match input {
        "3\n" => Err(Diagnostic::new("no more processes")),
        _ => by_name(name, input),
    });
    let judged = broken.judge(&problem, &["right"], &options).unwrap();
    assert_eq!((judged[0].verdict, summary(&judged[0]).as_str()), (Verdict::Je, "AAJAAAAA None"));

    let mended = Bench::new(2, by_name);
    let judged = mended.judge(&problem, &["right"], &options).unwrap();
    assert_eq!((judged[0].score, mended.runs()), (Some(100.0), 1));
}

#[test]
fn a_fault_that_passes_costs_nothing() {
    let runs = AtomicUsize::new(0);
    let bench = Bench::new(2, move |name, input| match runs.fetch_add(1, SeqCst) {
        2 => Err(Diagnostic::new("too many open files")),
        _ => by_name(name, input),
    });
    let judged = bench.judge(&echo().load().unwrap(), &["right"], &Options::default()).unwrap();
    assert_eq!((judged[0].score, bench.runs()), (Some(100.0), 9));
}

#[test]
fn a_panic_in_a_run_or_a_store_costs_one_score_and_leaves_nobody_waiting() {
    struct Buggy;
    impl Store for Buggy {
        fn get(&self, _: &str) -> Option<TestResult> {
            static CALLS: AtomicUsize = AtomicUsize::new(0);
            assert!(CALLS.fetch_add(1, SeqCst) > 0, "a bug in a store");
            None
        }
        fn put(&self, _: &str, _: &TestResult) -> Result<()> {
            Ok(())
        }
    }
    let problem = echo().load().unwrap();
    let bench = Bench::new(
        3,
        |name, input| if name == "bug" { panic!("a bug in a run") } else { by_name(name, input) },
    );
    let judged = bench.judge(&problem, &["bug", "right"], &Options::default()).unwrap();
    assert!(judged[0].message.as_ref().unwrap().contains("a bug in a run"));
    assert_eq!((judged[0].score, judged[1].score), (None, Some(100.0)));

    let submissions = [Submission::new(&problem, "a", Source::Builtin("right".into()))];
    let judged =
        bench.engine.judge(&submissions, &Options { store: Some(&Buggy), ..Options::default() }, &mut |_| {});
    assert!(judged.unwrap()[0].message.as_ref().unwrap().contains("a bug in a store"));

    let failed =
        bench.engine.stream(&submissions[..1], &Options::default(), &mut |_| panic!("a bug in a listener"));
    assert!(failed.unwrap_err().message.contains("a bug in a listener"));
}

#[test]
fn a_test_that_is_edited_during_a_grading_gives_no_score_and_nothing_is_saved() {
    let tree = echo();
    let problem = tree.load().unwrap();
    let answer = tree.root.join("tests/a/2.out");
    let saved = Saved::default();
    let options = Options { store: Some(&saved), ..Options::default() };
    let edited = answer.clone();
    let bench = Bench::new(1, move |name, input| {
        if (name, input) == ("second", "1\n") {
            std::fs::write(&edited, "a slip\n").unwrap();
        }
        by_name(name, input)
    });
    let judged = bench.judge(&problem, &["first", "second"], &options).unwrap();
    assert_eq!(judged.iter().map(summary).collect::<Vec<_>>(), ["AAAAAAAA Some(100.0)", "AJAAAAAA None"]);

    std::fs::write(answer, "2\n").unwrap();
    let bench = Bench::new(1, by_name);
    let judged = bench.judge(&problem, &["first", "second"], &options).unwrap();
    assert_eq!((judged[1].score, bench.runs()), (Some(100.0), 1));
}

#[test]
fn a_crash_for_want_of_a_library_stands_but_is_not_saved() {
    let problem = echo().load().unwrap();
    let saved = Saved::default();
    let options = Options { store: Some(&saved), ..Options::default() };
    let bench =
        Bench::new(1, |name, _| Ok((String::new(), RunOutcome { stderr: name.into(), ..exited(1, 1) })));
    let crashes = ["ModuleNotFoundError: No module named 'courselib'", "ZeroDivisionError: division by zero"];
    for runs in [4, 2] {
        let judged = bench.judge(&problem, &crashes, &options).unwrap();
        assert_eq!((judged[0].score, bench.runs()), (Some(0.0), runs));
    }
}

#[test]
fn a_store_that_fails_ends_the_judging_with_its_error() {
    struct Full;
    impl Store for Full {
        fn get(&self, _: &str) -> Option<TestResult> {
            None
        }
        fn put(&self, _: &str, _: &TestResult) -> Result<()> {
            Err(Diagnostic::new("the disk is full"))
        }
    }
    let options = Options { store: Some(&Full), ..Options::default() };
    let judged = Bench::new(2, by_name).judge(&echo().load().unwrap(), &["right"], &options);
    assert_eq!(judged.unwrap_err().message, "the disk is full");
}

#[test]
fn a_key_changes_with_each_input_of_a_result_and_with_nothing_else() {
    let bench = Bench::new(1, by_name);
    let key = |tree: Tree, program: &str| {
        let problem = tree.load().unwrap();
        let prepared = PreparedProblem::new(&bench.engine, &problem).unwrap();
        let mut built = Program::default();
        built.key = program.to_owned();
        prepared.keys(&built, 0).unwrap().pass
    };
    let base = || Tree::of("").pairs("tests", "1 2");
    let usual = key(base(), "a");
    assert_eq!(key(base(), "a"), usual, "the folder is no input");
    assert_eq!(key(base().with("tests/2.in", "7\n"), "a"), usual, "nor is another test");
    assert_eq!(key(base().with("problem.toml", "title = 'Sum'"), "a"), usual);

    let mut keys = vec![usual, key(base(), "b")];
    for file in ["tests/1.in", "tests/1.ans", "tests/1.args", "tests/1.files/data.txt"] {
        keys.push(key(base().with(file, "7\n"), "a"));
    }
    for setting in [
        "time_limit = '3s'",
        "wall_limit = '9s'",
        "memory_limit = '64MiB'",
        "output_limit = '1MiB'",
        "compare = 'exact'",
        "tolerance = 0.1",
        "ignore_case = true",
        "binary = true",
        "input_file = 'in.txt'",
        "output_file = 'out.txt'",
    ] {
        keys.push(key(base().with("problem.toml", setting), "a"));
    }
    let distinct: std::collections::HashSet<_> = keys.iter().collect();
    assert_eq!(distinct.len(), keys.len());
}
