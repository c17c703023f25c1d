//! Lays a solution's files and a suite's in one folder, as they lie on a student's machine.

use std::path::{Path, PathBuf};

use super::Recipe;
use crate::build::Suite;
use crate::submission::Project;
use crate::submission::bundle::Bundle;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::path::{file_name, folder};
use crate::support::text::escape_line;

#[derive(Clone)]
pub struct Layout {
    pub files: Bundle,
    /// The names of the solution's files among them, and of those that are compiled.
    pub own: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    pub main: PathBuf,
}

impl Layout {
    /// The solution's files alone, moved to where the tests look for the first of its `modules`.
    pub fn of(project: &Project, recipe: &Recipe, modules: &[PathBuf]) -> Self {
        let mut shift =
            (folder(&project.lead), modules.first().map_or(Path::new(""), |module| folder(module)));
        for module in modules.iter().rev() {
            if let Some(own) = project.own_files.iter().find(|own| own.name.file_name() == module.file_name())
            {
                shift = (folder(&own.name), folder(module));
            }
        }
        let moved =
            |name: &Path| name.strip_prefix(shift.0).map_or(name.to_owned(), |inner| shift.1.join(inner));

        let mut files = Bundle::default();
        for (name, bytes) in &project.bundle.files {
            let is_spare = recipe.is_source(name) && !project.files.contains(name);
            let is_teachers = project.given_names.contains(name);
            if is_teachers || !(is_spare || recipe.is_setting(name) || recipe.is_brought(name)) {
                files.insert(moved(name), bytes.clone());
            }
        }
        Self {
            own: project.own_files.iter().map(|own| moved(&own.name)).collect(),
            sources: project.sources.iter().map(|source| moved(source)).collect(),
            main: moved(&project.lead),
            files,
        }
    }

    /// The suite's files win a clash of names, but for a starter or a header that stands for one of the `modules`.
    pub fn with(mut self, suite: &Suite, modules: &[PathBuf]) -> Result<Self> {
        for file in &suite.files {
            let bytes = file.read()?;
            let name = file_name(&file.name);
            if !file.holds_tests && modules.iter().any(|module| file_name(module) == name) {
                // Only a header can be missing from a solution that is complete.
                if !file.is_header() || self.own.iter().any(|own| file_name(own) == name) {
                    continue;
                }
            } else if !file.is_public
                && self.own.contains(&file.name)
                && self.files.bytes(&file.name) != bytes
            {
                let error =
                    format!("the solution and the hidden tests each have a file {}", escape_line(name));
                return Err(Diagnostic::new(error).help("give the tests' file another name"));
            }
            self.sources.retain(|source| *source != file.name);
            self.files.insert(file.name.clone(), bytes);
        }
        Ok(self)
    }
}
