//! Names the cause of a failure, only when the evidence shows it.
//!
//! A hint never quotes a test's input or answer, nor the program's output.

mod chatter;
mod numbers;
mod output;

mod source;
#[cfg(test)]
mod tests;
mod trace;
mod wording;

pub use output::{from_output, read_small};

pub use source::{Symptoms, file_io, from_warnings};
pub use trace::from_trace;
pub use wording::is_formatting;

use crate::problem::{ExitCode, Test};
use crate::results::{Hint, HintKind};

/// For a run whose exit code is a wrong answer.
pub fn wrong_exit_code(test: &Test) -> Option<Hint> {
    let ExitCode::Exactly(code) = test.expects.exit_code else { return None };
    let text = match code {
        0 => "nothing goes wrong in this test, so the program must end with exit code 0".to_owned(),
        _ => format!("the program must report this case with exit code {code}, as by `exit({code})`"),
    };
    Some(hint(HintKind::ExitCode, text))
}

pub fn right_but_for_exit_code() -> Hint {
    hint(
        HintKind::ExitCode,
        "the output is right, but the program must end with exit code 0, as by `return 0`",
    )
}

/// For a Python module that asks for input as soon as a test imports it.
pub fn input_at_import(trace: &[u8]) -> Option<Hint> {
    let text = "the file calls input() as soon as it is imported, and nobody types anything during a test; \
                put that code under `if __name__ == \"__main__\":`";
    let trace = String::from_utf8_lossy(trace);
    let is_end_of_input = trace.lines().next_back()?.starts_with("EOFError");

    (is_end_of_input && trace.contains(", in <module>")).then(|| hint(HintKind::EndOfInput, text))
}

/// Adds to a hint on extra text how prompts can be allowed. Other hints stay as they are.
pub fn with_rule_on_prompts(found: Hint) -> Hint {
    if found.kind != HintKind::ExtraText {
        return found;
    }
    let rule = "prompts count as output, unless the problem sets `prompts = \"ignore\"`";
    found.with_advice(rule)
}

/// For an output that is right until its unfinished lines are left out.
pub fn result_taken_for_prompt() -> Hint {
    let text =
        "an unfinished line is taken for a prompt when the program reads: end the line before reading on";
    hint(HintKind::Spacing, text)
}

pub fn only_prompts() -> Hint {
    hint(HintKind::NoOutput, "the program printed nothing but prompts")
}

fn hint(kind: HintKind, text: impl Into<String>) -> Hint {
    Hint::new(kind, text)
}
