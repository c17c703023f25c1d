//! Which readings of a screen may be held against an answer. What was asked and typed must not pass for the result.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::questions::Questions;
use super::transcript::{Prompt, Reading, Transcript};
use crate::compare::{self, Comparison, Mode};
use crate::problem::Test;
use crate::problem::config::Prompts;

/// Those that keep the most come first. There is always one.
pub fn allowed(test: &Test, prompts: Prompts, transcript: &Transcript, answer: &[u8]) -> Vec<Reading> {
    let mut readings = Vec::new();
    let is_loose = is_loose(test) && test.answer.is_some();
    if prompts == Prompts::Echo && (!is_loose || is_answer_a_dialogue(test, transcript, answer)) {
        let closings = transcript.closings(Prompts::Echo);
        readings.extend(closings.iter().map(|&closing| Reading::plain(Prompt::Shown, closing)));
    }
    if prompts == Prompts::Ignore || is_loose {
        let closings = transcript.closings(Prompts::Ignore);
        readings.extend(closings.iter().map(|&closing| Reading::plain(Prompt::Dropped, closing)));
        for plain in readings.clone() {
            for questions in [Questions::None, Questions::Certain, Questions::Evident, Questions::Habitual] {
                readings.extend([true, false].map(|has_opening| Reading { has_opening, questions, ..plain }));
            }
        }
    }
    if is_loose && test.is_input_only() && passes_by_chance(test, answer, transcript.opening()) {
        readings.retain(|reading| !reading.has_opening && reading.questions != Questions::None);
    }
    if transcript.outlasts_input() {
        for reading in readings.clone() {
            readings.extend([false, true].map(|has| Reading { has_break_after_end: Some(has), ..reading }));
        }
    }
    readings
}

/// The output that a failure is explained by: the first that is as long as the answer, if any is.
pub fn likeliest(test: &Test, readings: &[Reading], transcript: &Transcript, answer: &[u8]) -> Vec<u8> {
    let length = |text: &[u8]| match test.comparison.mode {
        Mode::Numbers { .. } => compare::numbers(text).count(),
        Mode::Contains => 0,
        _ => compare::lines(text).count(),
    };
    let wanted = length(answer);
    let mut outputs = readings.iter().map(|&reading| transcript.output(reading));
    outputs.find(|output| length(output) == wanted).unwrap_or_else(|| transcript.output(readings[0]))
}

/// How the reference's screen becomes an answer. Where the wording is free, its questions must bind nobody.
pub fn for_answer(test: &Test, prompts: Prompts, transcript: &Transcript) -> Reading {
    let closing = transcript.closings(prompts)[0];
    let plain = Reading::plain(Prompt::Dropped, closing);
    match prompts {
        Prompts::Echo => Reading::plain(Prompt::Shown, closing),
        Prompts::Ignore if is_loose(test) && test.is_input_only() => {
            Reading { has_opening: false, questions: Questions::Certain, ..plain }
        }
        Prompts::Ignore => plain,
    }
}

/// Whether an answer is looked for among other text, where a prompt could supply it.
fn is_loose(test: &Test) -> bool {
    matches!(test.comparison.mode, Mode::Numbers { .. } | Mode::Contains)
}

/// Whether the answer shows the prompts or all that was typed, and so is more than the result.
fn is_answer_a_dialogue(test: &Test, transcript: &Transcript, answer: &[u8]) -> bool {
    let mut talk = transcript.opening().to_vec();
    let mut all_typed = Vec::new();
    let mut prompts = HashSet::new();
    for (prompt, typed) in transcript.exchanges() {
        talk.extend(prompt.iter().chain(typed));
        all_typed.extend(typed);
        if prompt.chars().any(char::is_alphabetic) {
            prompts.insert(prompt.trim_ascii().to_vec());
        }
    }
    let is_prompted = |line: &[u8]| prompts.iter().any(|prompt| line.starts_with(prompt));
    let contains = Comparison { mode: Mode::Contains, ..test.comparison };
    if compare::accepts(&test.comparison, answer, &talk) {
        // A test may be of the prompts alone.
        test.comparison.mode == Mode::Contains && compare::lines(answer).all(is_prompted)
    } else {
        compare::lines(answer).any(is_prompted) || compare::accepts(&contains, &all_typed, answer)
    }
}

/// Whether the opening would pass by itself, without being what the answer quotes line for line.
fn passes_by_chance(test: &Test, answer: &[u8], opening: &[u8]) -> bool {
    let lines: HashSet<&[u8]> = compare::lines(opening).map(<[u8]>::trim_ascii).collect();
    let is_quoted = compare::lines(answer).all(|line| lines.contains(line.trim_ascii()));
    !is_quoted && compare::accepts(&test.comparison, answer, opening)
}
