//! The kinds of task: how a submission meets a test.

use serde::Serialize;

use super::{Checker, Signature, UnitTests};

#[derive(Clone, Debug)]
pub enum Task {
    /// The program reads an input and writes an output.
    Batch(Streams),
    /// Like a batch task, but the solution may be a method, which a driver calls.
    Function(Signature),
    /// The test's input is code, which is run after the submission's and must reach its end.
    Check,
    /// The program talks with this interactor.
    Interactive(Checker),
    /// A framework runs tests against the solution's code. Any pairs beside them are run as in a batch task.
    Unit(UnitTests),
    /// The program is run up to `passes` times on a test, for as long as a checker gives it another input.
    MultiPass { passes: u32, each: Box<Task> },
}

/// The files that stand in for the standard streams.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Streams {
    pub input_file: Option<String>,
    pub output_file: Option<String>,
}

impl Task {
    /// This task, run up to so many times on a test.
    pub(super) fn in_passes(self, passes: u32) -> Self {
        if passes > 1 { Self::MultiPass { passes, each: Box::new(self) } } else { self }
    }

    pub(super) fn interactor_mut(&mut self) -> Option<&mut Checker> {
        match self {
            Self::Interactive(interactor) => Some(interactor),
            Self::MultiPass { each, .. } => each.interactor_mut(),
            Self::Batch(_) | Self::Function(_) | Self::Check | Self::Unit(_) => None,
        }
    }

    /// What one run of the submission is.
    pub fn each_pass(&self) -> &Self {
        match self {
            Self::MultiPass { each, .. } => each,
            single => single,
        }
    }

    pub fn passes(&self) -> u32 {
        match self {
            Self::MultiPass { passes, .. } => *passes,
            _ => 1,
        }
    }

    pub fn interactor(&self) -> Option<&Checker> {
        match self.each_pass() {
            Self::Interactive(interactor) => Some(interactor),
            _ => None,
        }
    }

    pub fn signature(&self) -> Option<&Signature> {
        match self.each_pass() {
            Self::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn unit(&self) -> Option<&UnitTests> {
        match self {
            Self::Unit(unit) => Some(unit),
            _ => None,
        }
    }

    /// The unit tests, while their list has yet to be taken from a run of the reference.
    pub fn unlisted(&self) -> Option<&UnitTests> {
        match self {
            Self::Unit(unit) if !unit.is_listed => Some(unit),
            _ => None,
        }
    }

    pub fn streams(&self) -> &Streams {
        match self.each_pass() {
            Self::Batch(streams) => streams,
            _ => &Streams { input_file: None, output_file: None },
        }
    }

    /// Whether one run turns an input into an output, so that a reference solution can write the answers.
    pub fn has_plain_output(&self) -> bool {
        matches!(self, Self::Batch(_) | Self::Function(_) | Self::Unit(_))
    }
}
