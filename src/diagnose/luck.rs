//! Finds results that rest on luck: on a variable that was never set, or on random numbers.
//!
//! Each is shown by an experiment, which is made only where the source gives cause for it.

use crate::engine::{Failure, TestRun};
use crate::results::{Hint, HintKind, TestResult, Verdict};
use crate::submission::OwnFile;
use crate::support::text::pattern;
use crate::syntax::{Structure, TokenKind, Variable, edited, is_among};

/// So many tests are run again, and so many variables are tried one by one.
const MOST_TESTS: usize = 20;
const MOST_VARIABLES: usize = 4;
/// In bytes.
const LARGEST_SOURCE: usize = 64 << 10;
/// What an unset variable is given. It is unlike what a fresh stack holds, and small enough to end a loop.
const ODD_VALUE: i32 = 1_234_567;

/// A hint for the first test that was passed, and one for the first wrong answer that nothing else explains, if their
/// results change when an unset variable holds another value.
pub fn unset_variables(failure: &Failure) -> Vec<(usize, Hint)> {
    let passed = positions(failure, |result| result.verdict == Verdict::Ac);
    let mut unexplained = positions(failure, |result| {
        result.verdict == Verdict::Wa
            && result.hint.as_ref().is_none_or(|hint| hint.kind == HintKind::Warning)
    });
    unexplained.truncate(1);

    let mut hints = Vec::new();
    let Some((run, _)) = failure.tests.first() else { return hints };
    for file in run.program.own_files.iter().filter(|file| file.text.len() <= LARGEST_SOURCE) {
        let Some(code) = read(failure, file) else { continue };
        let suspects = suspects(&code);
        for tests in
            [&passed, &unexplained].into_iter().filter(|tests| !tests.is_empty() && !suspects.is_empty())
        {
            let experiment = Experiment { failure, file, code: &code, tests };
            let question = format!("unset in {} on {tests:?}", file.name.display());
            let found = failure.remembered(&question, tests[0], || experiment.culprit(&suspects));
            hints.extend(found.map(|hint| (tests[0], hint)));
        }
    }
    hints
}

/// Only C and C++ let a variable be read before it is set.
fn read(failure: &Failure, file: &OwnFile) -> Option<Structure> {
    let language = failure.tests[0].0.program.language.as_ref().filter(|language| language.is_c_family())?;
    let outline =
        failure.prepared.engine.builder.reader.outline(&language.dialect, file.text.as_bytes()).ok()?;
    Some(Structure::new(outline, language.dialect.grammar?))
}

/// The plain variables and arrays that may be read unset.
fn suspects(code: &Structure) -> Vec<&Variable> {
    let is_plain =
        |it: &&Variable| code.is(it.kind.end - 1, TokenKind::Keyword) && code.before(it.token) != "*";
    code.variables.iter().filter(is_plain).filter(|it| code.may_be_read_unset(it)).collect()
}

struct Experiment<'a> {
    failure: &'a Failure<'a>,
    file: &'a OwnFile,
    code: &'a Structure,
    /// Their positions.
    tests: &'a [usize],
}

impl Experiment<'_> {
    fn culprit(&self, suspects: &[&Variable]) -> Option<Hint> {
        let code = self.code;
        // A maximum that starts too high is wrong, and so is a minimum that starts too low.
        let is_compared = |token: usize| {
            is_among("< > <= >=", code.before(token)) || is_among("< > <= >=", code.word(token + 1))
        };
        let is_ordered = suspects
            .iter()
            .any(|it| it.scope.clone().any(|at| code.word(at) == code.name(it) && is_compared(at)));
        let values = if is_ordered { &[ODD_VALUE, -ODD_VALUE][..] } else { &[ODD_VALUE] };
        let value = *values.iter().find(|&&value| self.matters(suspects, value))?;

        let is_alone = suspects.len() == 1;
        let culprit =
            suspects.iter().take(MOST_VARIABLES).find(|&&it| is_alone || self.matters(&[it], value))?;
        let line = code.source()[..code.span(culprit.token..culprit.token).start].matches('\n').count() + 1;
        let text = format!(
            "`{}` ({}) is read before it is initialised, so the result depends on what happens to be in memory",
            code.name(culprit),
            self.file.place(line)
        );
        Some(Hint::new(HintKind::UndefinedBehaviour, text).at(line))
    }

    /// Whether any test goes otherwise when these variables start with this value.
    fn matters(&self, variables: &[&Variable], value: i32) -> bool {
        let code = self.code;
        let mut edits = Vec::new();
        for variable in variables {
            let name = code.name(variable);
            let statement = code.statements[code.statement_at(variable.token)].tokens.clone();
            let (end, text) = match variable.rank {
                0 => (code.span(variable.token..variable.token + 1).end, format!(" = {value}")),
                _ => (code.span(statement).end, format!(" __builtin_memset({name}, 0x5a, sizeof {name});")),
            };
            edits.push((end..end, text));
        }
        let text = edited(code.source().as_bytes(), edits);
        let prepared = self.failure.prepared;
        let (run, _) = self.failure.tests[0];
        let Some(project) = &run.program.project else { return false };
        let project = project.with_source(&self.file.name, &String::from_utf8_lossy(&text));
        let project = project.repaired(&prepared.engine.builder.reader).unwrap_or(project);
        let Ok(program) = prepared.build_variant(&project, run.cancel) else { return false };
        self.tests.iter().any(|&position| {
            let (run, result) = self.failure.tests[position];
            goes_otherwise(self.failure, run.of(&program), result)
        })
    }
}

/// Gives the position of a test that was passed by a program whose verdicts change from run to run.
pub fn chance(failure: &Failure) -> Option<(usize, Hint)> {
    let first = *positions(failure, |result| result.verdict == Verdict::Ac).first()?;
    let random = pattern!(r"\b(?:s?rand|[Rr]andom\w*|shuffle|mt19937\w*|secrets)\b");
    if !failure.tests[first].0.program.own_files.iter().any(|file| random.is_match(&file.text)) {
        return None;
    }
    let hint = failure.remembered("chance", first, || {
        let tests = positions(failure, |result| matches!(result.verdict, Verdict::Ac | Verdict::Wa));
        let flips = |&position: &usize| {
            let (run, result) = failure.tests[position];
            let again = failure.prepared.probe(run).map(|again| again.verdict);
            matches!(again, Ok(verdict @ (Verdict::Ac | Verdict::Wa)) if verdict != result.verdict)
        };
        let text = "the program uses random numbers, and passes other tests each time that it is run";
        tests
            .iter()
            .cycle()
            .take(MOST_TESTS.min(6 * tests.len()))
            .any(flips)
            .then(|| Hint::new(HintKind::Chance, text))
    })?;
    Some((first, hint))
}

/// Of the first few pairs with such a result.
fn positions(failure: &Failure, is_wanted: fn(&TestResult) -> bool) -> Vec<usize> {
    let all = failure.tests.iter().enumerate();
    all.filter(|(_, (run, result))| run.test.is_pair() && is_wanted(result))
        .map(|(at, _)| at)
        .take(MOST_TESTS)
        .collect()
}

fn goes_otherwise(failure: &Failure, run: TestRun, before: &TestResult) -> bool {
    let Ok(after) = failure.prepared.probe(run) else { return false };
    let [old, new] = [before, &after].map(|it| it.evidence.as_ref().and_then(|it| it.output_digest.as_ref()));
    after.verdict != Verdict::Je && (after.verdict != before.verdict || old != new)
}
