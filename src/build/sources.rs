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
        // One warm Python can then serve them all.
        project.runs_from_copy |=
            !self.keeps_submissions && project.language.name == "python" && project.shape == Shape::Program;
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
        // LeetCode builds C++ as C++23.
        let purpose =
            Purpose { prefers_cpp23: purpose.prefers_cpp23 || function::is_marked(&original), ..purpose };
        let mut built = Err(JobError::Refused(String::new()));
        for project in self.with_driver(&original, purpose)? {
            built = self.compile_driven(project, purpose);
            if !matches!(built, Err(JobError::Refused(_))) {
                break;
            }
        }
        let program = built?;
        self.check_library(&original, purpose)?;
        Ok(Program { project: Some(Arc::new(original)), ..program })
    }

    /// The ways to call a function, of which the first that compiles counts. A program stays as it is.
    pub(super) fn with_driver(&self, project: &Project, purpose: Purpose) -> Result<Vec<Project>, JobError> {
        // The author's own driver comes before ours.
        let function =
            purpose.assignment.and_then(|it| it.function).filter(|_| project.shape != Shape::Driven);
        let Some(function) = function else { return Ok(vec![project.clone()]) };
        let adapted = function::adapt(project, function, &self.reader);
        // A slip of syntax may be what hides the method.
        if adapted.is_err() && project.language.is_interpreted() {
            self.compile(&function::judged_part(project), purpose, Reuse::Errors)?;
        }
        adapted
    }

    fn compile_driven(&self, mut project: Project, purpose: Purpose) -> Result<Program, JobError> {
        self.open_notebooks(&mut project)?;
        if let (Mode::Sampled, Some(sampler)) = (purpose.mode, project.language.sampler) {
            super::sampler::add_to(sampler, &mut project);
        }
        self.compile(&project, purpose, Reuse::Errors)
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
