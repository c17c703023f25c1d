//! What an assignment asks of a submission, and which files answer to the names that it asks for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::names::{self, family, file_name, folder, stem};
use super::{Code, FileId, FileTree, Placement, Shape, ShellLine, SubmittedFile};
use crate::language::{Language, Languages, Linking};
use crate::syntax::DefinitionKind;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Requirements {
    /// The problem's name, which students often give to their file or its folder.
    #[serde(skip)]
    pub problem: String,

    /// Folders laid over a submission, by language name. `default` serves any language that has none.
    #[serde(skip)]
    pub includes: Vec<(String, PathBuf)>,
    /// With none, any language will do.
    pub languages: Vec<String>,
    /// What was asked for. One that is missing is named.
    pub files: Vec<PathBuf>,
    /// The files that unit tests import, each in the folders of its package.
    pub modules: Vec<PathBuf>,
    /// Whether only unit tests call it, so that it needs no entry point.
    pub is_library: bool,
    /// Whether it is itself unit tests, which are run on the problem's solutions.
    pub is_tests: bool,
    /// Then the names of those solutions' files, without their extensions.
    pub subjects: Vec<String>,
    /// In place of the language's command to compile.
    pub build: Option<ShellLine>,
    /// In place of its command to run.
    pub run: Option<Vec<String>>,
}

impl Requirements {
    pub const NONE: &Self = &Self {
        problem: String::new(),
        includes: Vec::new(),
        languages: Vec::new(),
        files: Vec::new(),
        modules: Vec::new(),
        is_library: false,
        is_tests: false,
        subjects: Vec::new(),
        build: None,
        run: None,
    };

    /// Languages that take each other's sources, as Python and PyPy do, count as one.
    pub fn allows(&self, language: &Language, languages: &Languages) -> bool {
        let is_same = |asked: &Arc<Language>| asked.accepts(language) && language.accepts(asked);
        self.languages.is_empty() || self.asked_languages(languages).any(is_same)
    }

    /// Whether one of the languages that are asked for can build this source.
    pub(super) fn takes(&self, code: &Code, languages: &Languages) -> bool {
        self.languages.is_empty()
            || code.language.is_none()
            || self.asked_languages(languages).any(|asked| code.is_in(asked))
    }

    pub(super) fn asked_languages<'a>(
        &self,
        languages: &'a Languages,
    ) -> impl Iterator<Item = &'a Arc<Language>> {
        self.languages.iter().filter_map(|name| languages.named(name).ok())
    }

    /// `what` says what it is instead, as in "is in python".
    pub fn other_language(&self, what: &str) -> String {
        format!("this {what}, and the assignment asks for source in {}", self.languages.join(" or "))
    }

    /// Whether a build file decides what is compiled, and not our choice of sources.
    pub fn is_project(&self) -> bool {
        self.build.as_ref().is_some_and(|build| !build.takes_sources())
    }

    /// Of a submission that no driver starts.
    pub(super) fn shape(&self) -> Shape {
        if self.is_library {
            Shape::Library
        } else if self.is_project() {
            Shape::Project
        } else {
            Shape::Program
        }
    }

    /// The folder that is laid over a submission, by the name that it has in `includes`.
    pub(super) fn include(&self, name: &str) -> Option<&Path> {
        self.includes.iter().find(|(own, _)| own == name).map(|(_, folder)| folder.as_path())
    }

    /// The program in `PATH` that `run` starts, such as `java`.
    pub fn interpreter(&self) -> Option<&str> {
        self.run.as_ref()?.first().map(String::as_str).filter(|word| !word.contains('/'))
    }

    /// The file that `build` reads, where we know its tool.
    pub(super) fn build_file(&self) -> Option<&'static Path> {
        let programs = self.build.as_ref()?.programs();
        let known =
            [("cmake", "CMakeLists.txt"), ("make", "Makefile"), ("mvn", "pom.xml"), ("ant", "build.xml")];
        known.into_iter().find(|(tool, _)| programs.contains(tool)).map(|(_, file)| Path::new(file))
    }

    /// Every name that a file of the submission should have.
    pub(super) fn names(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().chain(&self.modules).map(PathBuf::as_path).chain(self.build_file())
    }

    /// Whether the assignment names this file in any way.
    pub fn asks_for(&self, file: &SubmittedFile) -> bool {
        self.names_as_entry(file) || self.module_of(file).is_some()
    }

    /// Whether `files` or `run` names it.
    pub(super) fn names_as_entry(&self, file: &SubmittedFile) -> bool {
        let own = [file_name(file.path()), stem(file.path())];
        let is_run = self.run.iter().flatten().any(|word| own.contains(&file_name(word.as_ref())));
        (is_run && file.code.is_some()) || self.files.iter().any(|name| answers_to(file, name))
    }

    /// The one of `modules` that this file answers to. Of several packages' own files, that of its folder.
    pub(super) fn module_of(&self, file: &SubmittedFile) -> Option<&Path> {
        let modules = self.modules.iter().filter(|module| answers_to(file, module));
        modules
            .max_by_key(|module| (folder(file.path()).ends_with(folder(module)), module.iter().count()))
            .map(PathBuf::as_path)
    }

    /// The files that were asked for, and that are not among these.
    pub(super) fn missing(&self, tree: &FileTree, placed: &[Placement]) -> Vec<String> {
        let mut missing: Vec<&PathBuf> = self.files.iter().collect();
        for Placement { file, name, .. } in placed {
            missing
                .retain(|wanted| !answers_to(&tree[*file], wanted) && file_name(name) != file_name(wanted));
        }
        missing.iter().map(|name| name.display().to_string()).collect()
    }
}

/// Whether the file has this name, but for its letter case, the mark of a copy or an added `.txt`. A Java file has
/// the name of each class in it, and a notebook that of its script too.
pub(super) fn answers_to(file: &SubmittedFile, name: &Path) -> bool {
    let wanted = family(name);
    let path = file.path();
    let Some(code) = &file.code else {
        let is_saved_as_text =
            path.extension() == Some("txt".as_ref()) && family(stem(path).as_ref()) == wanted;
        return file.item.file().is_some() && (family(path) == wanted || is_saved_as_text);
    };
    if let Some(notebook) = code.notebook.as_ref().map(Path::new) {
        return family(notebook) == wanted || family(&notebook.with_extension("py")) == wanted;
    }
    let has_classes = code.language.as_ref().is_some_and(|language| language.links == Some(Linking::Classes));
    let has_class = has_classes && code.outline.at_top(DefinitionKind::Type, stem(name)).is_some();
    family(path) == wanted || (has_class && path.extension() == name.extension())
}

/// Of these files, the one that answers best to a name.
pub(super) fn best_for(tree: &FileTree, among: &[FileId], name: &Path) -> Option<FileId> {
    among.iter().copied().filter(|&id| answers_to(&tree[id], name)).min_by_key(|&id| {
        let path = Path::new(&tree[id].item.path);
        let is_aside = names::is_in_backup_folder(path) || names::is_test(path);
        (
            is_aside,
            !folder(path).ends_with(folder(name)),
            file_name(path) != file_name(name),
            path.iter().count(),
        )
    })
}
