//! The versioned results: verdicts, judgements, their notes and their evidence.

mod judgement;
mod library;
mod note;
mod verdict;

pub use judgement::*;
pub use note::*;
pub use verdict::Verdict;
