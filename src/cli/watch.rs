//! `judge run --watch`

use std::collections::HashSet;
use std::path::Path;

use super::run::Run;
use super::{Status, open_session, output};
use crate::authoring::watch::Watch;
use crate::engine::Submission;
use crate::language::Source;
use crate::problem::config::FILE_NAME;
use crate::results::Verdict;
use crate::support::Cancel;
use crate::support::diagnostic::Result;

/// The tests that failed when they last ran, by problem, solution and test.
type Failures = HashSet<(String, String, String)>;

/// Only an interruption ends it, or an error that no saved file could mend.
pub fn execute(run: &Run, interrupt: &Cancel) -> Result<Status> {
    let (mut watch, mut failures, mut is_first) = (Watch::new()?, Failures::new(), true);
    let given = run.given()?;
    watch.add(given.iter().filter_map(|solution| solution.source.path()).map(Path::to_owned))?;
    while !interrupt.is_cancelled() {
        let round = interrupt.child();
        if let Err(error) = judge(run, &mut watch, &mut failures, interrupt, &round) {
            match &error.path {
                None if is_first => return Err(error),
                path => path.iter().try_for_each(|path| watch.add_fault(path))?,
            }
            output::error(&error);
            tell_waiting();
            watch.wait(&round);
        }
        is_first = false;
    }
    Ok(Status::Interrupted)
}

/// Judges once, and returns when that is out of date.
fn judge(
    run: &Run,
    watch: &mut Watch,
    failures: &mut Failures,
    interrupt: &Cancel,
    round: &Cancel,
) -> Result<()> {
    let screen = console::Term::stdout();
    if screen.is_term() {
        let _ = screen.clear_screen();
    }
    let session = open_session(interrupt)?;
    watch.add(session.workspace.root.iter().map(|root| root.join(FILE_NAME)))?;
    let mut plan = run.plan(&session)?;
    plan.problems.iter().try_for_each(|problem| watch.add_problem(problem))?;
    if plan.status == Status::Trouble {
        let selection = run.problems.catalog(&session).select(&run.problems.problems);
        let broken = selection.into_iter().flat_map(|it| it.problems).filter_map(|it| it.err()?.path);
        broken.into_iter().try_for_each(|path| watch.add_fault(&path))?;
    }
    let engine = run.engine(&session, &mut plan)?;
    let mut submissions = run.submissions(&plan)?;
    for submission in &mut submissions {
        let files: Vec<&Path> = match &submission.source {
            Source::Command(words) => words.iter().map(Path::new).filter(|path| path.is_file()).collect(),
            source => Vec::from_iter(source.path()),
        };
        for file in files {
            watch.add(engine.builder.dependencies(file).into_iter().chain([file.to_owned()]))?;
        }
        put_failures_first(submission, failures);
    }
    std::thread::scope(|scope| {
        scope.spawn(|| watch.wait(round));
        let shown = run.judge(&engine, &submissions, round).and_then(|results| {
            for (judgement, test) in
                results.results.iter().flat_map(|it| it.tests.iter().map(move |test| (it, test)))
            {
                let key = (judgement.problem.clone(), judgement.submission.clone(), test.name.clone());
                match test.verdict {
                    Verdict::Ac => failures.remove(&key),
                    verdict => verdict.is_failure() && failures.insert(key),
                };
            }
            run.show(&engine, &plan, &submissions, &results)
        });
        if !round.is_cancelled() {
            shown.err().iter().for_each(|error| _ = output::error(error));
            tell_waiting();
        }
    });
    Ok(())
}

fn put_failures_first(submission: &mut Submission, failures: &Failures) {
    let Submission { problem, name, tests, .. } = submission;
    let key = |test: usize| (problem.name.clone(), name.clone(), problem.tests[test].name.clone());
    tests.sort_by_cached_key(|&test| !failures.contains(&key(test)));
}

fn tell_waiting() {
    output::note("watching for changes; Ctrl-C stops");
}
