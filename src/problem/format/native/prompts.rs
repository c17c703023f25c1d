//! Decides whether `prompts` applies to a problem.

use crate::problem::config::{Document, Prompts, Settings};
use crate::problem::{Parts, Task, Test};
use crate::support::diagnostic::{Diagnostic, Result};

/// Where it cannot work, the problem's `own` key is an error, while a workspace's default is passed over.
pub fn settle(
    problem: &Parts,
    settings: &Settings,
    own: &Settings,
    file: &Document,
) -> Result<Option<Prompts>> {
    match obstacle(problem) {
        None => Ok(settings.prompts),
        Some(_) if own.prompts.is_none() => Ok(None),
        Some(obstacle) => {
            let error = Diagnostic::new(format!("`prompts` types the input at a terminal, but {obstacle}"));
            Err(file.locate(error.help("leave out one of the two"), &["prompts"]))
        }
    }
}

fn obstacle(problem: &Parts) -> Option<&'static str> {
    let has_pairs = problem.tests.iter().any(Test::is_pair) || !problem.unanswered.is_empty();
    match &problem.task {
        Task::Batch(streams) if streams.input_file.is_some() => Some("`input_file` puts it in a file"),
        Task::Function(_) | Task::Check => Some("a [function] gets it as arguments"),
        Task::Interactive(_) => Some("here the [interactor] talks with the program"),
        Task::MultiPass { .. } => Some("with `passes` a checker makes the input"),
        Task::Unit(_) if !has_pairs => Some("[unit] tests have no input, and there are no other tests"),
        Task::Batch(_) | Task::Unit(_) => None,
    }
}
