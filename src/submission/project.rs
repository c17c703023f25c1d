//! What goes to a compiler: the files of one program, and how they fit together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;

use super::bundle::Bundle;
use super::{OwnFile, Shape, mend_text, own_build};
use crate::compare::Values;
use crate::language::{Language, Linking};
use crate::results::{Form, Note};
use crate::support::diagnostic::Result;
use crate::support::system::SYSTEM;

/// All paths but those on disk are names in the bundle.
#[derive(Clone, Debug)]
pub struct Project {
    pub language: Arc<Language>,
    pub shape: Shape,
    /// Until the project is [loaded](Self::load), only its code. A whole class waits to be judged in that form.
    pub bundle: Bundle,
    /// The student's other files and the problem's, each with its name and its path on disk.
    pub data_files: Vec<(PathBuf, PathBuf)>,
    pub given_files: Vec<(PathBuf, PathBuf)>,
    /// The names of all the problem's files.
    pub given_names: Vec<PathBuf>,
    /// The files in the language, whether they are compiled, included or imported.
    pub files: Vec<PathBuf>,
    /// Those that `{sources}` stands for.
    pub sources: Vec<PathBuf>,
    /// What to compile if those do not.
    pub fallbacks: Vec<Fallback>,
    /// The student's sources and headers that the program's code leads to, as they were handed in.
    pub own_files: Vec<OwnFile>,
    /// Where the assignment's `build` runs.
    pub build_folder: PathBuf,
    /// The main file.
    pub entry: PathBuf,
    /// The student's main file, or the one that stands for the rest.
    pub lead: PathBuf,
    /// The class to run, where a package names it.
    pub class: Option<String>,
    /// The sources with a `main` that the compiler must not take for the program's.
    pub other_mains: Vec<PathBuf>,
    /// The package that the student's classes are to be moved to.
    pub package: Option<String>,
    /// By a source and a path in it that leads nowhere: the path of the file that is meant.
    pub import_paths: BTreeMap<(PathBuf, String), String>,
    /// The folders and libraries in which the toolchain looks for what the sources name.
    pub search_path: Vec<PathBuf>,
    /// The files that each working folder gets, by their paths from there.
    pub data: BTreeMap<PathBuf, PathBuf>,
    /// How many times such a path starts with `..`, at most.
    pub depth: usize,
    /// The empty folders that each working folder gets.
    pub folders: Vec<PathBuf>,
    /// Whether a script runs from a copy in its working folder, where it can write beside itself.
    pub runs_from_copy: bool,
    /// The files that are run cell by cell.
    pub notebooks: Vec<PathBuf>,
    /// Whether the cells after one that fails are run too.
    pub goes_on_after_failure: bool,
    /// What it takes to start beyond its language's usual start, and so may take on top of the time limit.
    pub head_start: Duration,
    /// Whether it defines none of what its driver calls.
    pub lacks_job: bool,
    /// The files that were asked for, and not handed in.
    pub missing: Vec<String>,
    pub form: Option<Form>,
    /// Present if it is a function whose result can be compared by value.
    pub values: Option<Values>,
    /// What was changed after it was resolved.
    pub notes: Vec<Note>,
    /// Why a failure may be our doing, and not the program's.
    pub doubts: Vec<Note>,
}

/// Another set of sources, with the note that says how it differs.
#[derive(Clone, Debug)]
pub struct Fallback {
    pub sources: Vec<PathBuf>,
    pub note: Note,
}

impl Project {
    /// With no files yet.
    pub fn new(language: &Arc<Language>) -> Self {
        // Classes are compiled into the top folder.
        let search_path =
            if language.links == Some(Linking::Classes) { vec![PathBuf::new()] } else { Vec::new() };
        Self {
            language: language.clone(),
            shape: Shape::Program,
            bundle: Bundle::default(),
            data_files: Vec::new(),
            given_files: Vec::new(),
            given_names: Vec::new(),
            files: Vec::new(),
            sources: Vec::new(),
            fallbacks: Vec::new(),
            own_files: Vec::new(),
            build_folder: PathBuf::new(),
            entry: PathBuf::new(),
            lead: PathBuf::new(),
            class: None,
            other_mains: Vec::new(),
            package: None,
            import_paths: BTreeMap::new(),
            search_path,
            data: BTreeMap::new(),
            depth: 0,
            folders: Vec::new(),
            runs_from_copy: false,
            notebooks: Vec::new(),
            goes_on_after_failure: false,
            head_start: Duration::ZERO,
            lacks_job: false,
            missing: Vec::new(),
            form: None,
            values: None,
            notes: Vec::new(),
            doubts: Vec::new(),
        }
    }

    /// Reads its other files into the bundle. The problem's win a clash of names, and the student's lose it.
    pub fn load(&mut self) -> Result<()> {
        let code = std::mem::take(&mut self.bundle);
        for (name, path) in std::mem::take(&mut self.data_files) {
            self.bundle.add_file(name, &path)?;
        }
        for (name, bytes) in code.files {
            self.bundle.insert(name, bytes);
        }
        for (name, path) in std::mem::take(&mut self.given_files) {
            self.bundle.add_file(name, &path)?;
        }
        for (name, bytes) in &mut self.bundle.files {
            if own_build::is_build_file(name) {
                self.notes.extend(mend_text(bytes, super::names::file_name(name)));
            }
        }
        Ok(())
    }

    /// Adds a source, and starts the program there.
    pub fn add_main(&mut self, name: PathBuf, text: String) {
        self.bundle.insert(name.clone(), text.into());
        self.sources.retain(|source| self.bundle.files.contains_key(source) && *source != name);
        self.sources.push(name.clone());
        self.entry = name;
        self.class = None;
    }

    /// The same project, with other text in one of the student's files.
    pub fn with_source(&self, name: &Path, text: &str) -> Self {
        let mut project = self.clone();
        project.bundle.insert(name.to_owned(), text.into());
        for file in project.own_files.iter_mut().filter(|file| file.name == name) {
            *file = file.with_text(text);
        }
        project
    }

    /// Those of the student's own files that go into the build. A spare source that is not compiled does not.
    pub fn used_files(&self) -> Arc<[OwnFile]> {
        let is_left_out = |name: &PathBuf| {
            let is_unit = self.fallbacks.iter().any(|fallback| fallback.sources.contains(name));
            (is_unit && !self.sources.contains(name))
                || !(self.files.contains(name) || self.language.is_header(name))
        };
        self.own_files.iter().filter(|file| !is_left_out(&file.name)).cloned().collect()
    }

    /// What `{main}` is to its compiler. An interpreter checks the syntax of one file, and a driver's is not in doubt.
    pub fn compiled_main(&self) -> &Path {
        if self.language.is_interpreted() && self.bundle.files.contains_key(&self.lead) {
            &self.lead
        } else {
            &self.entry
        }
    }

    /// Whether a source has this text anywhere.
    pub fn mentions(&self, text: &str) -> bool {
        self.files.iter().any(|name| self.bundle.bytes(name).contains_str(text))
    }

    pub(super) fn search(&mut self, path: &Path) {
        if !self.search_path.iter().any(|known| known == path) {
            self.search_path.push(path.to_owned());
        }
    }

    /// `env` with the search path put before any that the user set, for a build that lies in `folder`.
    pub fn with_search_path(&self, env: &[(String, String)], folder: &Path) -> Vec<(String, String)> {
        let mut env = env.to_vec();
        let Some(variable) = self.language.search_path.as_ref().filter(|_| !self.search_path.is_empty())
        else {
            return env;
        };
        // A path with the separator in it would be taken for two.
        let paths =
            self.search_path.iter().filter(|path| !path.to_string_lossy().contains(SYSTEM.list_separator));
        let mut paths: Vec<String> = paths.map(|path| folder.join(path).to_string_lossy().into()).collect();
        paths.extend(env.extract_if(.., |(name, _)| name == variable).map(|(_, value)| value));
        env.push((variable.clone(), paths.join(SYSTEM.list_separator)));
        env
    }
}
