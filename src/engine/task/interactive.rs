//! An interactive task: the submission and the interactor, each writing to the other.

use bstr::ByteSlice;

use super::protocol::OUTPUT;
use super::{BuiltChecker, Finding, Pass, PassOutcome, checker};
use crate::engine::verdict::Decision;
use crate::results::{Hint, HintKind};
use crate::runner::{Pair, PairOutcome, Speaker, Stop};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::memory_file;
use crate::support::text::escape_line;
use crate::support::units::Limits;

pub fn run(pass: &Pass, interactor: &BuiltChecker) -> Result<PassOutcome> {
    let mut invocation = interactor.invocation(pass)?;
    invocation.spec.limits.wall += pass.limits.wall;
    let limits = invocation.spec.limits;
    let pair = Pair {
        solution: pass.invocation()?,
        interactor: invocation,
        records: pass.run.dialogue,
        has_failed: &|outcome| pass.failure(outcome).is_some(),
        accepts: &|finished| {
            interactor.read(pass, finished, None, &limits).is_ok_and(|checked| checked.result.accepted)
        },
    };
    let ended = pass.prepared.engine.runner.run_pair(&pair, pass.run.cancel)?;

    let mut finding = match pass.failure(&ended.solution) {
        Some(failure) if ended.was_waiting => {
            Finding::Decided(after_waiting(pass, failure, &ended, interactor, &limits)?)
        }
        failure => {
            let checked = interactor.read(pass, &ended.interactor, None, &limits)?;
            // A rejection comes first: the submission may have failed only because the interactor had gone.
            match failure {
                Some(failure) if checked.result.accepted => Finding::Decided(failure),
                _ => Finding::Checked(checked),
            }
        }
    };
    let written = ended.interactor.open(OUTPUT)?;
    drop(ended.interactor);

    // A testlib interactor may leave the last word to a checker, which reads the file that it wrote.
    if let Finding::Checked(checked) = &mut finding
        && checked.result.accepted
        && !pass.prepared.checkers.is_empty()
    {
        let written = written.map_or_else(memory_file, Ok)?;
        *checked = std::mem::take(checked).then(checker::check(pass, &written)?);
    }
    let dialogue = pass.run.dialogue.then(|| transcript(&ended.dialogue));
    Ok(PassOutcome { dialogue, ..PassOutcome::new(ended.solution, finding) })
}

/// The submission failed while the interactor waited for it. A time-out stands only if the interactor was sound.
fn after_waiting(
    pass: &Pass,
    mut failure: Decision,
    ended: &PairOutcome,
    interactor: &BuiltChecker,
    limits: &Limits,
) -> Result<Decision> {
    let solution = &ended.solution;
    if solution.stop != Some(Stop::Wall) {
        return Ok(failure);
    }
    if ended.interactor.outcome.stop.is_some() {
        interactor.read(pass, &ended.interactor, None, limits)?;
    }
    if ended.interactor.outcome.cpu > solution.wall / 2 {
        return Err(Diagnostic::new("the interactor took most of the submission's wall-clock time"));
    }
    if solution.idle && solution.reading {
        let text = "both sides are waiting to read: flush the output after each line that you print";
        failure.hint = Some(Hint::new(HintKind::NoFlush, text));
    }
    Ok(failure)
}

fn transcript(dialogue: &[(Speaker, Vec<u8>)]) -> String {
    let mut text = String::new();
    for turn in dialogue.chunk_by(|a, b| a.0 == b.0) {
        let mark = match turn[0].0 {
            Speaker::Solution => '>',
            Speaker::Interactor => '<',
        };
        let said: Vec<u8> = turn.iter().flat_map(|(_, bytes)| bytes).copied().collect();
        for line in said.lines() {
            text += &format!("{mark} {}\n", escape_line(line));
        }
    }
    text
}
