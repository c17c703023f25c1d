//! A batch task on a terminal, for programs that talk to a person: a line is typed each time that the program waits.
//!
//! A program that waits after the last line may be reading to the end of its input, or saying "Press Enter to
//! exit". It gets the end of the input. If that does not suit it, it is run again, and gets Enter.

mod questions;
mod readings;
mod transcript;

use std::collections::HashSet;

use self::transcript::{Prompt, Reading, Transcript};
use super::batch::{self, Execution};
use super::{Finding, Pass, PassOutcome};
use crate::compare::{self, ESCAPE, Mode};
use crate::engine::{evidence, hint};
use crate::problem::config::Prompts;
use crate::problem::content::check_typable;
use crate::results::{Hint, HintKind};
use crate::runner::{MOST_TYPED_BYTES, typed_lines};
use crate::support::diagnostic::Result;
use crate::support::file::{head, memory_file, memory_file_with};

/// How often Enter is pressed after the last line, in the second run.
const ENTERS: usize = 2;

/// Of a run that broke a limit, only so much is read, for the evidence.
const EVIDENCE_BYTES: usize = 64 << 10;

pub fn run(pass: &Pass, prompts: Prompts) -> Result<PassOutcome> {
    let mut talk = Talk::hold(pass, prompts, 0)?;
    let mut finding = talk.judge(pass)?;
    if !finding.is_accepted()
        && let Some(again) = talk.again_with_enter(pass)?
    {
        talk = again;
        finding = talk.judge(pass)?;
    }
    let is_shown = pass.run.dialogue || !finding.is_accepted();
    let dialogue = is_shown.then(|| evidence::screen(&talk.transcript.as_seen()));
    let Execution { outcome, output, .. } = talk.execution;
    Ok(PassOutcome { output, dialogue, ..PassOutcome::new(outcome, finding) })
}

pub fn execute(pass: &Pass, prompts: Prompts) -> Result<Execution> {
    let talk = Talk::hold(pass, prompts, 0)?;
    let again = if talk.has_failed(pass) { talk.again_with_enter(pass)? } else { None };
    let mut talk = again.unwrap_or(talk);
    talk.read_as(
        pass,
        &talk.transcript.output(readings::for_answer(pass.run.test, prompts, &talk.transcript)),
    )?;
    Ok(talk.execution)
}

/// One run on a terminal.
struct Talk {
    prompts: Prompts,
    /// Its output is a reading of the transcript.
    execution: Execution,
    transcript: Transcript,
}

impl Talk {
    fn hold(pass: &Pass, prompts: Prompts, enters: usize) -> Result<Self> {
        let input = head(pass.input, 2 * MOST_TYPED_BYTES);
        check_typable(pass.run.test, &input)?;
        let mut lines: Vec<&[u8]> = typed_lines(&input).collect();
        let own_lines = lines.len();
        lines.resize(own_lines + enters, b"");
        let keys: Vec<u8> = lines.iter().flat_map(|line| [line, &b"\n"[..]].concat()).collect();

        let mut program = pass.invocation()?;
        // On such a terminal, runtimes and line editors use no colours and do not move the cursor.
        program.spec.env.push(("TERM".into(), "dumb".into()));
        let stdout = memory_file()?;
        let finished =
            pass.prepared.engine.runner.run_on_terminal(&program, &keys, &stdout, pass.run.cancel)?;
        let printed =
            head(&stdout, if finished.outcome.stop.is_some() { EVIDENCE_BYTES } else { usize::MAX });
        let transcript =
            Transcript::new(&printed, &finished.outcome.waits, &lines, own_lines, wants_codes(pass));
        Ok(Self { prompts, execution: batch::collect(pass, finished, stdout)?, transcript })
    }

    /// Makes this the output that is judged, unless that is a file.
    fn read_as(&mut self, pass: &Pass, output: &[u8]) -> Result<()> {
        if pass.prepared.problem.task.streams().output_file.is_none() {
            self.execution.output = Some(memory_file_with(output)?);
        }
        Ok(())
    }

    fn has_failed(&self, pass: &Pass) -> bool {
        pass.failure(&self.execution.outcome).is_some()
    }

    /// The second run, if the end of the input may have done harm, and Enter does none.
    fn again_with_enter(&self, pass: &Pass) -> Result<Option<Self>> {
        let transcript = &self.transcript;
        if !(transcript.asks_for_enter() || (transcript.outlasts_input() && self.has_failed(pass))) {
            return Ok(None);
        }
        Ok(Some(Self::hold(pass, self.prompts, ENTERS)?).filter(|again| !again.has_failed(pass)))
    }

    /// The run is right if any reading of its transcript is. If none is, the likeliest is reported.
    fn judge(&mut self, pass: &Pass) -> Result<Finding> {
        let answer = head(&pass.data.answer, usize::MAX);
        let readings = readings::allowed(pass.run.test, self.prompts, &self.transcript, &answer);
        let writes_to_file = pass.prepared.problem.task.streams().output_file.is_some();
        let mut tried = HashSet::new();
        if !self.has_failed(pass) && !writes_to_file {
            for &reading in &readings {
                let output = self.transcript.output(reading);
                if !tried.insert(blake3::hash(&output)) {
                    continue;
                }
                self.read_as(pass, &output)?;
                let finding = batch::judge(pass, &self.execution)?;
                if finding.is_accepted() {
                    return Ok(finding);
                }
            }
        }
        self.read_as(pass, &readings::likeliest(pass.run.test, &readings, &self.transcript, &answer))?;
        let mut finding = batch::judge(pass, &self.execution)?;
        if self.has_failed(pass) || writes_to_file {
            return Ok(finding);
        }
        if let (Finding::Decided(wrong), Prompts::Ignore) = (&mut finding, self.prompts) {
            wrong.hint = self.hint_on_what_was_dropped(pass, wrong.hint.as_ref()).or(wrong.hint.take());
        }
        Ok(finding)
    }

    /// The `usual` hint knows only the output without its prompts, and so may not be true of the program.
    fn hint_on_what_was_dropped(&self, pass: &Pass, usual: Option<&Hint>) -> Option<Hint> {
        let comparison = &pass.run.test.comparison;
        let answer = head(&pass.data.answer, usize::MAX);
        let passes = |output: &[u8]| compare::accepts(comparison, &answer, output);
        let printed = self.transcript.output(Reading::plain(Prompt::Printed, Prompt::Printed));
        // Where the wording is free, a real prompt may hold what is looked for.
        let is_result_lost = !comparison.mode.has_free_wording()
            && passes(&printed)
            && !passes(&self.transcript.output(Reading::plain(Prompt::Dropped, Prompt::Dropped)));
        if is_result_lost {
            return Some(hint::result_taken_for_prompt());
        }
        let seems_silent = usual.is_some_and(|hint| hint.kind == HintKind::NoOutput);
        (seems_silent && !printed.is_empty()).then(hint::only_prompts)
    }
}

/// Whether escape codes are part of the result: the answer has some, or is yet to be made and will be taken literally.
fn wants_codes(pass: &Pass) -> bool {
    let test = pass.run.test;
    match test.comparison.mode {
        Mode::Numbers { .. } | Mode::Contains => false,
        Mode::Exact | Mode::Regex => true,
        _ if test.answer.is_none() => pass.prepared.checkers.is_empty(),
        _ => head(&pass.data.answer, usize::MAX).contains(&ESCAPE),
    }
}
