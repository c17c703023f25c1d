//! A program's sources as they go to the compiler, with any driver, for another judge to build.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::compiler::Reuse;
use super::{BuildError, Builder, Purpose};
use crate::language::{Files, Language};
use crate::submission::{Project, Reach};
use crate::support::diagnostic::Diagnostic;

pub struct Portable {
    pub language: Arc<Language>,
    /// By their paths in the program's folder, with the headers and modules that they name.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// Those that `{sources}` stands for.
    pub sources: Vec<PathBuf>,
    pub entry: PathBuf,
    /// The class that has `main`, in a language that is started by one.
    pub class: Option<String>,
}

impl Builder {
    pub fn portable(&self, files: &Files, purpose: Purpose) -> Result<Portable, BuildError> {
        if self.prebuilt(files, purpose)?.is_some() {
            let error = Diagnostic::new(
                "only source in a known language can be exported, and this is a ready program or a script",
            );
            return Err(BuildError::Unclear(error.at(&files.path)));
        }
        let resolution = self.resolution(files, purpose)?;
        let mut project = resolution.chosen.clone();
        project.load()?;
        project.join(&self.reader)?;
        let language = project.language.clone();
        for library in &language.include {
            let mut sources = Vec::from_iter(project.bundle.files.clone());
            sources.retain(|(name, _)| self.languages.reading(name).is_some());
            for name in self.gatherer(Reach::Folder, None).imports_in(library, sources, &language) {
                if !project.bundle.holds(&name) {
                    project.bundle.add_file(&name, &library.join(&name))?;
                }
            }
        }
        let own_sources = project.sources.clone();
        let mut ways = self.with_driver(&project, purpose)?;
        let compiles = |way: &Project| ways.len() == 1 || self.compile(way, purpose, Reuse::Builds).is_ok();
        let mut project = ways.swap_remove(ways.iter().position(compiles).unwrap_or_default());
        // A source that was copied into the driver's file would be compiled twice there.
        project.bundle.files.retain(|name, _| project.sources.contains(name) || !own_sources.contains(name));
        // Only the compiler can tell which class has `main`.
        let built =
            language.uses("{class}").then(|| self.compile(&project, purpose, Reuse::Builds)).transpose()?;
        let place = language.run.iter().position(|word| word == "{class}");
        Ok(Portable {
            class: built.zip(place).and_then(|(program, place)| program.command.get(place).cloned()),
            language,
            files: project.bundle.files,
            sources: project.sources,
            entry: project.entry,
        })
    }
}
