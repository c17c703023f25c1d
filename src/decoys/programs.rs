//! The decoys that have to be run: the starter code, modules for unit tests, and programs for an interactor.

use std::collections::BTreeSet;

use super::outputs::is_the_answer;
use super::{Decoy, Trial};

use crate::engine::{Options, PreparedProblem, Submission};
use crate::language::{Files, Source};
use crate::problem::STARTER;
use crate::problem::builtin::garbage::{self, GARBAGE};
use crate::results::Verdict;
use crate::submission::bundle::files_under;
use crate::support::atomic;
use crate::support::diagnostic::{Context, Result};
use crate::syntax::{DefinitionKind, Outline};

/// Gives whether each could be judged.
pub fn add_trials(prepared: &PreparedProblem, trials: &mut Vec<Trial>) -> Result<bool> {
    let problem = prepared.problem;
    let mut decoys = starters(prepared)?;
    let is_python = problem
        .tests
        .iter()
        .filter_map(|test| test.suite())
        .any(|suite| suite.framework.language() == Some("python"));
    let scratch = tempfile::tempdir().context("make a temporary folder", std::env::temp_dir())?;
    if is_python && !problem.requirements.modules.is_empty() {
        for (decoy, name, text) in
            [(Decoy::Empty, "empty", "\n"), (Decoy::Anything, "anything", include_str!("anything.py"))]
        {
            for module in &problem.requirements.modules {
                atomic::put(&scratch.path().join(name).join(module), text)?;
            }
            decoys.push((decoy, Source::at(scratch.path().join(name))));
        }
    }
    if !problem.task.has_plain_output() {
        for (decoy, (what, _)) in [Decoy::Empty, Decoy::Garbage].into_iter().zip(GARBAGE) {
            decoys.push((decoy, Source::Builtin(garbage::printer(what))));
        }
    }

    let mut submissions = Vec::new();
    for (_, source) in &decoys {
        submissions.push(Submission {
            time_limit: Some(prepared.time_limit),
            ..Submission::new(problem, "", source.clone())
        });
    }
    // A program that says nothing in a dialogue may wait out the time limit of every test.
    let options =
        Options { is_of_decoys: true, fail_fast: !problem.task.has_plain_output(), ..Options::default() };
    let judgements = prepared.engine.judge(&submissions, &options, &mut |_| ())?;
    for ((decoy, source), judgement) in decoys.into_iter().zip(&judgements) {
        let tests = problem.tests_of_behaviour().iter().zip(&judgement.tests);
        let passed = tests.filter(|(test, result)| test.is_fully_earned(result)).count();
        let passes_all = passed == problem.tests_of_behaviour().len();
        let is_right = passes_all && matches!(decoy, Decoy::Starter) && does_the_work(prepared, &source);
        trials.push(Trial { decoy, passed, score: judgement.score.unwrap_or_default(), is_right });
    }
    Ok(judgements.iter().all(|judgement| judgement.verdict != Verdict::Je))
}

/// One for each language that the problem has starter code in.
fn starters(prepared: &PreparedProblem) -> Result<Vec<(Decoy, Source)>> {
    let path = prepared.problem.root.join(STARTER);
    if !path.is_dir() {
        return Ok(Vec::new());
    }
    let files = files_under(&path, None)?;
    let languages = files.iter().filter_map(|(name, _)| prepared.engine.languages.for_file(name));
    let mut starters = Vec::new();
    for language in BTreeSet::from_iter(languages.map(|language| &language.name)) {
        let files = Files { path: path.clone(), language: Some(language.clone()), ..Files::default() };
        starters.push((Decoy::Starter, Source::Files(files)));
    }
    Ok(starters)
}

/// Whether a starter that passes every test is right, as it is when the task is to tidy it.
fn does_the_work(prepared: &PreparedProblem, starter: &Source) -> bool {
    let cancel = &prepared.engine.interrupt;
    let Ok(program) = prepared.build(starter, cancel) else { return true };
    let reader = &prepared.engine.builder.reader;
    let Some(language) = &program.language else { return true };
    let outlines: Vec<_> =
        program.own_files.iter().filter_map(|file| file.outline(language, reader).ok()).collect();
    let uses: Vec<bool> = outlines.iter().flat_map(|outline| uses_parameters(outline)).collect();
    let tests = prepared.problem.tests_of_behaviour();
    if tests.iter().any(|test| test.suite().is_some()) {
        return uses.is_empty() || uses.contains(&true);
    }
    // Under a loose comparison a right program may well word its output otherwise than the answers do. Then it shows
    // by printing different things for different answers.
    let mut outputs = BTreeSet::new();
    let mut are_the_answers = true;
    for (index, test) in tests.iter().enumerate() {
        let Ok(output) = prepared.output_of(prepared.run(&program, index, cancel)) else { return true };
        outputs.insert(crate::support::file::head(&output, 1 << 16));
        are_the_answers &= test.answer.is_none() || is_the_answer(prepared, test, Ok(output));
    }
    are_the_answers || outputs.len() > 1
}

/// For each function that takes arguments, whether it looks at any. One that does not is a stub.
fn uses_parameters(outline: &Outline) -> Vec<bool> {
    let words_in = |span: &std::ops::Range<usize>| -> BTreeSet<&str> {
        let first = outline.tokens.partition_point(|token| token.span.start < span.start);
        let inside = outline.tokens[first..].iter().take_while(|token| token.span.end <= span.end);
        inside
            .filter(|token| token.kind == crate::syntax::TokenKind::Name)
            .map(|token| outline.at(&token.span))
            .collect()
    };
    let mut uses = Vec::new();
    for function in outline.definitions.iter().filter(|it| it.kind == DefinitionKind::Function) {
        let parameters: BTreeSet<&str> = function.parameters.iter().flat_map(words_in).collect();
        if let Some(body) =
            function.body.as_ref().filter(|_| !parameters.is_empty() && outline.at(&function.name) != "main")
        {
            uses.push(!words_in(body).is_disjoint(&parameters));
        }
    }
    uses
}
