//! A batch task on a terminal, for programs that talk to a person: a line is typed each time that the program waits.
//!
//! A program that waits after the last line may be reading to the end of its input, or saying "Press Enter to
//! exit". It gets the end of the input. If that does not suit it, it is run again, and gets Enter.

mod transcript;

use self::transcript::{Reading, Transcript};
use super::batch::{self, Execution};
use super::{Finding, Pass, PassOutcome};
use crate::compare;
use crate::engine::{evidence, hint};
use crate::problem::config::Prompts;
use crate::problem::content::check_typable;
use crate::results::{Hint, HintKind, Verdict};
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
    if !is_accepted(&finding)
        && let Some(again) = talk.again_with_enter(pass)?
    {
        talk = again;
        finding = talk.judge(pass)?;
    }
    let is_shown = pass.run.dialogue || !is_accepted(&finding);
    let dialogue = is_shown.then(|| evidence::screen(&talk.transcript.as_seen()));
    let Execution { outcome, output, .. } = talk.execution;
    Ok(PassOutcome { output, dialogue, ..PassOutcome::new(outcome, finding) })
}

pub fn execute(pass: &Pass, prompts: Prompts) -> Result<Execution> {
    let talk = Talk::hold(pass, prompts, 0)?;
    let again = if talk.has_failed(pass) { talk.again_with_enter(pass)? } else { None };
    Ok(again.unwrap_or(talk).execution)
}

/// One run on a terminal.
struct Talk {
    prompts: Prompts,
    /// Its output is the likeliest reading of the transcript.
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
        let transcript = Transcript::new(&printed, &finished.outcome.waits, &lines, own_lines);
        let output = memory_file_with(&transcript.output(prompts, transcript.readings(prompts)[0]))?;
        Ok(Self { prompts, execution: batch::collect(pass, finished, output)?, transcript })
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
        let mut finding = batch::judge(pass, &self.execution)?;
        let writes_to_file = pass.prepared.problem.task.streams().output_file.is_some();
        if is_accepted(&finding) || self.has_failed(pass) || writes_to_file {
            return Ok(finding);
        }
        for &reading in &self.transcript.readings(self.prompts)[1..] {
            let other = memory_file_with(&self.transcript.output(self.prompts, reading))?;
            let likeliest = self.execution.output.replace(other);
            let found = batch::judge(pass, &self.execution)?;
            if is_accepted(&found) {
                return Ok(found);
            }
            self.execution.output = likeliest;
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
        let printed = self.transcript.printed();
        // Where the wording is free, a real prompt may hold what is looked for.
        let is_result_lost = !comparison.mode.has_free_wording()
            && passes(&printed)
            && !passes(&self.transcript.output(self.prompts, Reading::Dropped));
        if is_result_lost {
            return Some(hint::result_taken_for_prompt());
        }
        let seems_silent = usual.is_some_and(|hint| hint.kind == HintKind::NoOutput);
        (seems_silent && !printed.is_empty()).then(hint::only_prompts)
    }
}

fn is_accepted(finding: &Finding) -> bool {
    match finding {
        Finding::Decided(decision) => decision.verdict() == Verdict::Ac,
        Finding::Checked(checked) => checked.result.accepted,
    }
}
