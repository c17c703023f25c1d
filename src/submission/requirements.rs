//! What an assignment asks of a hand-in, and which files answer to the names that it asks for.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::file::SubmittedFile;
use super::graph::prefer;
use super::names::{self, family, file_name, folder, stem};
use super::notebook;
use crate::build::{ShellLine, java};
use crate::language::{Language, Languages};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Requirements {
    /// Folders laid over a hand-in, by language name. `default` serves any language that has none.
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
    /// In place of the language's command to compile.
    pub build: Option<ShellLine>,
    /// In place of its command to run.
    pub run: Option<Vec<String>>,
}

impl Requirements {
    pub const NONE: &Self = &Self {
        includes: Vec::new(),
        languages: Vec::new(),
        files: Vec::new(),
        modules: Vec::new(),
        is_library: false,
        build: None,
        run: None,
    };

    /// Languages that take each other's sources, as Python and PyPy do, count as one.
    pub fn allows(&self, language: &Language, languages: &Languages) -> bool {
        let is_same = |asked: &Language| asked.accepts(language) && language.accepts(asked);
        self.languages.is_empty() || self.asked_languages(languages).any(is_same)
    }

    pub(super) fn asked_languages<'a>(&self, languages: &'a Languages) -> impl Iterator<Item = &'a Language> {
        self.languages.iter().filter_map(|name| Some(&**languages.named(name).ok()?))
    }

    /// `what` says what it is instead, as in "is in python".
    pub fn other_language(&self, what: &str) -> String {
        format!("this {what}, and the assignment asks for source in {}", self.languages.join(" or "))
    }

    /// Whether a build file decides what is compiled, and not our choice of sources.
    pub fn is_project(&self) -> bool {
        self.build.as_ref().is_some_and(|build| !build.takes_sources())
    }

    /// The file that `build` reads, where we know its tool.
    pub(super) fn build_file(&self) -> Option<&'static Path> {
        let programs = self.build.as_ref()?.programs();
        let known =
            [("cmake", "CMakeLists.txt"), ("make", "Makefile"), ("mvn", "pom.xml"), ("ant", "build.xml")];
        known.into_iter().find(|(tool, _)| programs.contains(tool)).map(|(_, file)| Path::new(file))
    }

    /// Every name that a file of the hand-in should have.
    pub(super) fn names(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().chain(&self.modules).map(PathBuf::as_path).chain(self.build_file())
    }

    /// Whether the assignment names this file, or its `run` does.
    pub fn asks_for(&self, file: &SubmittedFile) -> bool {
        let is_run = |word: &String| {
            let word = file_name(word.as_ref());
            file.code.is_some() && [file_name(file.path()), stem(file.path())].contains(&word)
        };
        self.files.iter().chain(&self.modules).any(|name| answers_to(file, name))
            || self.run.iter().flatten().any(is_run)
    }

    /// The files that were asked for, and that are not among these.
    pub(super) fn missing<'a>(
        &self,
        files: impl Iterator<Item = (&'a SubmittedFile, &'a Path)>,
    ) -> Vec<String> {
        let mut missing: Vec<&PathBuf> = self.files.iter().collect();
        for (file, name) in files {
            missing.retain(|wanted| !answers_to(file, wanted) && file_name(name) != file_name(wanted));
        }
        missing.iter().map(|name| name.display().to_string()).collect()
    }
}

/// Whether the file has this name, but for its letter case, the mark of a copy or an added `.txt`.
pub(super) fn answers_to(file: &SubmittedFile, name: &Path) -> bool {
    let is_it = |own: &Path| family(own) == family(name);
    let path = file.path();
    let Some(code) = &file.code else {
        let is_saved_as_text = path.extension() == Some("txt".as_ref()) && is_it(stem(path).as_ref());
        return file.item.file().is_some() && (is_it(path) || is_saved_as_text);
    };
    let text = code.text();
    let is_java = [path, name].iter().all(|path| path.extension() == Some("java".as_ref()));
    let is_notebook = |own: &str| is_it(own.as_ref()) || is_it(&Path::new(own).with_extension("py"));
    is_it(path)
        || notebook::origin(&text).is_some_and(is_notebook)
        || (is_java && java::declares_at_top(&text, stem(name)))
}

/// Of the files with these indices, those that answer best to a name. More than one is left where they tie.
pub(super) fn best_for(files: &[SubmittedFile], among: &[usize], name: &Path) -> Vec<usize> {
    let path = |index: usize| Path::new(&files[index].item.path);
    let mut found: Vec<usize> =
        among.iter().copied().filter(|&index| answers_to(&files[index], name)).collect();
    let root = names::common_folder(found.iter().map(|&index| path(index)));
    let own_path = |index: usize| path(index).strip_prefix(root).unwrap_or(path(index));
    prefer(&mut found, |index| !names::is_backup(own_path(index)));
    prefer(&mut found, |index| !names::is_in_test_folder(own_path(index)));
    prefer(&mut found, |index| folder(path(index)).ends_with(folder(name)));
    prefer(&mut found, |index| file_name(path(index)) == file_name(name));
    let least_depth = found.iter().map(|&index| path(index).iter().count()).min();
    prefer(&mut found, |index| Some(path(index).iter().count()) == least_depth);
    found
}
