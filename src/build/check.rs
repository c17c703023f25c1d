//! A source that is judged by a check: code that runs after it, and passes by reaching its end.

use std::sync::Arc;

use crate::language::Language;
use crate::submission::Project;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::syntax::Grammar;

/// The source under the driver that runs a check. The check itself is the test's input.
pub fn checked_project(language: &Arc<Language>, source: String) -> Result<Project> {
    if language.dialect.grammar != Some(Grammar::Python) {
        let error = Diagnostic::new(format!("a `check` in {} is not supported", language.name));
        return Err(error.help("a check is Python; give `tests` or a `problem` for any other language"));
    }
    let mut project = Project::new(language);
    project.add_main("main.py".into(), source);
    project.lead = project.entry.clone();
    project.files = project.sources.clone();
    project.bundle.insert("judge_evidence.py".into(), include_str!("unit/python/judge_evidence.py").into());
    project.add_main("judge_check.py".into(), include_str!("check.py").into());
    Ok(project)
}
