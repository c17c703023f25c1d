//! The versioned results: verdicts, judgements and their evidence.

mod judgement;
mod library;
mod verdict;

pub use judgement::*;
pub use verdict::Verdict;
