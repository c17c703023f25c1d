//! Two programs that talk to each other: what to run, and how it ended.

use super::{Finished, Invocation, RunOutcome};

/// Neither side learns of the other's end until the runner lets it, so that blame does not depend on a race.
pub struct Pair<'a> {
    pub solution: Invocation<'a>,
    pub interactor: Invocation<'a>,
    /// Whether to keep the start of what they say.
    pub records: bool,
    /// Asked of a solution that ends first. If it has failed, the interactor is not told of its end.
    pub has_failed: &'a dyn Fn(&RunOutcome) -> bool,
    /// Asked of an interactor that ends first. Unless it accepts, the solution is stopped.
    pub accepts: &'a dyn Fn(&Finished) -> bool,
}

pub struct PairOutcome<'r> {
    pub solution: RunOutcome,
    pub interactor: Finished<'r>,
    /// Whether the interactor had read everything, and was waiting for more, when the solution failed. It was then
    /// stopped; or, if the solution ran out of wall-clock time, told of the end and left to finish.
    pub was_waiting: bool,
    /// What was said, in order.
    pub dialogue: Vec<(Speaker, Vec<u8>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Solution,
    Interactor,
}
