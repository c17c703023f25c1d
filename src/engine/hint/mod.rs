//! Names the cause of a failure, only when the evidence shows it.
//!
//! A hint never quotes a test's input or answer, nor the program's output.

mod chatter;
mod numbers;
mod output;
#[cfg(test)]
mod tests;
mod trace;

pub use output::from_output;
pub use trace::from_trace;

use crate::results::{Hint, HintKind};

fn hint(kind: HintKind, text: impl Into<String>) -> Hint {
    Hint { kind, text: text.into(), line: None }
}
