//! What a stress run found.

use console::style;

use super::failure::shown_evidence;
use super::{block, count, failure, paint, wrapped};
use crate::authoring::stress::record::{Counterexample, Search, Shrinking};
use crate::results::{Evidence, TestResult, Verdict};
use crate::support::text::{escape_line, escape_text};

const INPUT_LINES: usize = 30;
const OUTPUT_LINES: usize = 8;

pub fn stress(search: &Search) -> String {
    let Search { seed, runs, .. } = search;
    let Some(found) = &search.failure else { return no_failure(search) };
    let before = found.generated_bytes;
    let after = found.input.len();
    let shrunk =
        if after < before { format!("shrunk from {before} to {after} bytes") } else { count(after, "byte") };
    let remark = match found.shrinking {
        Shrinking::Complete => "",
        Shrinking::BySizeOnly => "It is as the generator made it.\n",
        Shrinking::Unchecked => {
            "Its validity is unchecked: the trusted solution takes it, and no validator ran.\n"
        }
        Shrinking::OutOfTime => "Shrinking ran out of time; --shrink-budget gives it more.\n",
    };
    let saved = match &found.saved {
        Some(path) => wrapped("Saved as ", &escape_line(path), 2),
        None => String::new(),
    };
    let name = format!("input {runs}");
    format!("{}\nFound with seed {seed}; {shrunk}.\n{}{saved}", opened(found, name), style(remark).dim())
}

fn no_failure(search: &Search) -> String {
    let Search { seed, runs, distinct, largest_size, .. } = *search;
    let start = paint(Verdict::Ac, "No failure");
    let mut text =
        format!("{start} in {} of sizes 1 to {largest_size} (seed {seed})\n", count(runs, "input"));
    if 2 * distinct < runs {
        let made = count(distinct, "distinct input");
        text += &format!("The generator made only {made}. Does it use its seed?\n");
    }
    text
}

/// Short outputs stand whole. Of long ones, the lines around the first difference do.
fn opened(found: &Counterexample, name: String) -> String {
    let evidence = found.result.evidence.clone().unwrap_or_default();
    let mut text = failure(&TestResult { name, evidence: None, ..found.result.clone() });
    text += &excerpt("input", &found.input, INPUT_LINES);
    let is_whole = evidence.diff.is_empty()
        || (is_short(&found.output) && found.expected.as_deref().is_some_and(is_short));
    if is_whole {
        text.extend(found.expected.iter().map(|expected| excerpt("expected", expected, OUTPUT_LINES)));
        if found.result.verdict == Verdict::Wa && evidence.dialogue.is_none() {
            text += &excerpt("got", &found.output, OUTPUT_LINES);
        }
    }
    let diff = if is_whole { Vec::new() } else { evidence.diff.clone() };
    text + &shown_evidence(&Evidence { input: None, output: None, diff, ..*evidence })
}

fn is_short(text: &str) -> bool {
    text.lines().count() <= OUTPUT_LINES && text.lines().all(|line| line.len() < 70)
}

/// The first lines of a text, under a label.
pub(super) fn excerpt(label: &str, text: &str, most: usize) -> String {
    let mut lines: Vec<String> = text.lines().take(most).map(escape_text).collect();
    let more = text.lines().count() - lines.len();
    lines.extend((more > 0).then(|| format!("[and {}]", count(more, "more line"))));
    block(label, &lines.join("\n"))
}
