//! Builds a project: as it was given, and if that does not compile, in each other way that it offers.

use std::sync::Arc;

use super::compiler::Reuse;
use super::job::JobError;
use super::{BuildError, Builder, Mode, Program, Purpose, function};
use crate::submission::{Project, Shape, with_cells};
use crate::support::path::file_name;

impl Builder {
    pub fn build_project(&self, project: &Project, purpose: Purpose) -> Result<Program, BuildError> {
        let requirements = purpose.requirements();
        if !requirements.allows(&project.language, &self.languages) {
            return Err(BuildError::rejected(
                requirements.other_language(&format!("is in {}", project.language.name)),
            ));
        } else if project.bundle.bytes(&project.lead).iter().take(256).any(|&byte| byte == 0) {
            let name = file_name(&project.lead);
            return Err(BuildError::rejected(format!("{name} is a binary file, and only source is judged")));
        }
        let mut project = project.clone();
        project.load()?;
        project.join(&self.reader)?;
        if let Some(with_pypy) = self.with_pypy(&project, purpose) {
            project = with_pypy;
        }

        let mut built = self.compile_any(&project, purpose);
        if matches!(built, Err(JobError::Refused(_)))
            && let Some(repaired) = project.repaired(&self.reader)
        {
            built = self.compile_any(&repaired, purpose);
            project = repaired;
        }
        built.map_err(|error| match error.into() {
            // The linker would only say that it finds no `main`.
            BuildError::Rejected { .. } if project.is_blank(&self.reader) => {
                rejection("the source is empty: it has no code\n", project)
            }
            BuildError::Rejected { message, .. } => rejection(&message, project),
            other => other,
        })
    }

    /// The project, or else the first of its fallbacks that compiles. A refusal is the project's own.
    fn compile_any(&self, project: &Project, purpose: Purpose) -> Result<Program, JobError> {
        let refusal = match self.compile_with_driver(project.clone(), purpose) {
            Err(refusal @ JobError::Refused(_)) => refusal,
            done => return done,
        };
        for fallback in &project.fallbacks {
            log::debug!("it did not compile, and is tried again: {:?}", fallback.note);
            let mut other = Project { sources: fallback.sources.clone(), ..project.clone() };
            other.notes.push(fallback.note.clone());
            match self.compile_with_driver(other, purpose) {
                Err(JobError::Refused(_)) => {}
                Err(JobError::OverLimit(_)) => break,
                done => return done,
            }
        }
        Err(refusal)
    }

    fn compile_with_driver(&self, original: Project, purpose: Purpose) -> Result<Program, JobError> {
        let mut project = original.clone();
        // The author's own driver comes before ours.
        if let Some(function) = purpose.assignment.and_then(|assignment| assignment.function)
            && project.shape != Shape::Driven
        {
            function::adapt(&mut project, function, &self.reader)?;
        }
        self.open_notebooks(&mut project)?;
        if let (Mode::Sampled, Some(sampler)) = (purpose.mode, project.language.sampler) {
            super::sampler::add_to(sampler, &mut project);
        }
        // An interpreter checks the syntax of the main file alone, and a driver's is not in doubt.
        if project.language.is_interpreted() && project.entry != project.lead {
            self.compile(
                &Project { entry: project.lead.clone(), ..project.clone() },
                purpose,
                Reuse::Errors,
            )?;
        }
        let program = self.compile(&project, purpose, Reuse::Errors)?;
        self.check_library(&original, purpose)?;
        Ok(Program { project: Some(Arc::new(original)), ..program })
    }

    /// Where the problem prefers it, unless PyPy is absent, is too old for the syntax, or lacks a library.
    fn with_pypy(&self, project: &Project, purpose: Purpose) -> Option<Project> {
        let is_preferred = purpose.assignment?.prefers_pypy && project.language.name == "python";
        if !is_preferred || project.mentions("numpy") || project.mentions("scipy") {
            return None;
        }
        let project = Project { language: self.languages.named("pypy").ok()?.clone(), ..project.clone() };
        self.compile(&project, purpose, Reuse::Builds).is_ok().then_some(project)
    }
}

/// What the compiler `said`, between the files that are missing and any advice.
fn rejection(said: &str, project: Project) -> BuildError {
    let mut message = String::new();
    for name in &project.missing {
        message += &format!("{name} was asked for, and is missing\n");
    }
    message += &with_cells(said, &project.own_files);
    message.extend(project.language.advice_on(said));
    BuildError::Rejected {
        language: Some(project.language.name.clone()),
        message,
        project: Some(Arc::new(project)),
    }
}
