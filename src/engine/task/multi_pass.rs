//! A multi-pass task: the submission is run again for as long as the checker gives it another input.

use super::checker::NextPass;
use super::{Finding, Pass, PassOutcome, Usage};
use crate::support::diagnostic::{Diagnostic, Result};

/// Gives the outcome of the last pass, with the usage and the dialogue of them all.
pub fn run(first: Pass, run_once: impl Fn(&Pass) -> Result<PassOutcome>) -> Result<PassOutcome> {
    let allowed = first.prepared.problem.task.passes();
    let mut ended = run_once(&first)?;
    let mut made = 1;
    while let Some(next) = take_next_pass(&mut ended)? {
        if made >= allowed {
            return Err(Diagnostic::new(format!(
                "the checker asked for more than the {allowed} passes allowed"
            )));
        }
        let later = run_once(&Pass { input: &next.input, feedback: &next.feedback, ..first })?;
        ended = joined(ended, later);
        made += 1;
    }
    Ok(ended)
}

fn take_next_pass(ended: &mut PassOutcome) -> Result<Option<NextPass>> {
    let Finding::Checked(checked) = &mut ended.finding else { return Ok(None) };
    if checked.next_pass.is_some() && !checked.result.accepted {
        return Err(Diagnostic::new("the checker rejected a pass, yet asked for another"));
    }
    Ok(checked.next_pass.take())
}

fn joined(earlier: PassOutcome, later: PassOutcome) -> PassOutcome {
    let usage = Usage {
        cpu: earlier.usage.cpu.max(later.usage.cpu),
        wall: earlier.usage.wall.max(later.usage.wall),
        memory: earlier.usage.memory.max(later.usage.memory),
    };
    let dialogue = earlier.dialogue.zip(later.dialogue).map(|(start, rest)| format!("{start}---\n{rest}"));
    PassOutcome { usage, dialogue, ..later }
}
