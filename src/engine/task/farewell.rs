//! A program without a terminal that ends with "Press Enter to quit", to keep its window open on a student's machine.

use bstr::ByteSlice;

use super::batch::{self, Execution};
use super::{Finding, Pass};
use crate::engine::hint;
use crate::results::{HintKind, Verdict};
use crate::support::diagnostic::{Context, Result};
use crate::support::file::{memory_file_with, seal};
use crate::support::text::pattern;

pub fn is_call_for_enter(text: &[u8]) -> bool {
    let end = &text[text.len().saturating_sub(200)..];
    pattern!(r"(?i)\b(press|hit)\b.*\b(enter|return|key)\b").is_match(&end.to_str_lossy())
}

pub fn start_of_last_line(text: &[u8]) -> usize {
    text.rfind_byte(b'\n').map_or(0, |end| end + 1)
}

/// The run that passes, if all that was amiss in the `failed` one is that it waited for Enter at its end.
pub fn excuse(pass: &Pass, failed: &Execution) -> Result<Option<(Execution, Finding)>> {
    // The rules of a contest's package are those of its own judge.
    if !pass.prepared.problem.could_take_prompts() || pass.prepared.problem.judging.binary {
        return Ok(None);
    }
    let Some(printed) = failed.output.as_ref().and_then(hint::read_small) else { return Ok(None) };
    let failure = pass.failure(&failed.outcome);
    let has_met_the_end = failure.as_ref().is_some_and(|failure| {
        failure.verdict() == Verdict::Re
            && failure.hint.as_ref().is_some_and(|it| it.kind == HintKind::EndOfInput)
    });
    let last_with_text = start_of_last_line(printed.trim_ascii_end());
    let mut results = Vec::new();
    if (has_met_the_end || failure.is_none()) && is_call_for_enter(&printed[last_with_text..]) {
        results.push(&printed[..last_with_text]);
    }
    if has_met_the_end {
        // The line that was unfinished when it read may be a prompt in any words.
        results.extend([&printed[..], &printed[..start_of_last_line(&printed)]]);
    }
    for result in results {
        let output = memory_file_with(result)?;
        if !batch::is_right(pass, &output)? {
            continue;
        }
        let Some(mut again) = with_enter(pass, &printed)? else { break };
        again.output = Some(output);
        let finding = batch::judge(pass, &again)?;
        return Ok(finding.is_accepted().then_some((again, finding)));
    }
    Ok(None)
}

/// Another run, with an empty line after the input. It counts only if that line makes it print nothing new.
fn with_enter(pass: &Pass, printed: &[u8]) -> Result<Option<Execution>> {
    let Some(mut keys) = hint::read_small(pass.input) else { return Ok(None) };
    if keys.last().is_some_and(|&last| last != b'\n') {
        keys.push(b'\n');
    }
    keys.push(b'\n');
    let input = memory_file_with(&keys)?;
    seal(&input).context("copy the test", pass.run.test.input.path())?;
    let again = batch::execute(&Pass { input: &input, ..*pass })?;
    let output = again.output.as_ref().and_then(hint::read_small);
    Ok(output.is_some_and(|output| output.trim_ascii_end() == printed.trim_ascii_end()).then_some(again))
}
