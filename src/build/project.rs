//! What goes to a compiler: the files of one program, and how they fit together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::OwnFile;
use super::bundle::Bundle;
use super::program::WorkingFile;
use crate::language::{Language, Linking};
use crate::results::Form;
use crate::support::system::SYSTEM;
use crate::support::units::Size;

/// How much data is copied for each run: of the files that a source names, and of the others.
const MAX_NAMED_COPIES: Size = Size::mib(32);
const MAX_OTHER_COPIES: Size = Size::mib(1);

/// All paths are those of files in the bundle.
#[derive(Clone)]
pub struct Project {
    pub language: Arc<Language>,
    pub bundle: Bundle,
    /// The files in the language, whether they are compiled, included or imported.
    pub files: Vec<PathBuf>,
    /// Those that `{sources}` stands for.
    pub sources: Vec<PathBuf>,
    /// The student's sources and headers that make up the program.
    pub own_files: Vec<OwnFile>,
    /// Their others, which are part of it only where they are among `sources`.
    pub spare_files: Vec<OwnFile>,
    /// Where the assignment's `build` runs.
    pub build_folder: PathBuf,
    /// The main file.
    pub entry: PathBuf,
    /// The class to run, where a package names it.
    pub class: Option<String>,
    /// Whether the main file is the problem's own driver.
    pub is_driven: bool,
    /// The folders and libraries in which the toolchain looks for what the sources name.
    pub search_path: Vec<PathBuf>,
    /// The files that each working folder gets, by their names there.
    pub data: BTreeMap<PathBuf, PathBuf>,
    pub form: Option<Form>,
    /// What was changed or guessed to make it build.
    pub repairs: Vec<String>,
    /// What the teacher should look into.
    pub warnings: Vec<String>,
}

impl Project {
    /// With no files yet.
    pub fn new(language: &Arc<Language>) -> Self {
        Self {
            language: language.clone(),
            bundle: Bundle::default(),
            files: Vec::new(),
            sources: Vec::new(),
            own_files: Vec::new(),
            spare_files: Vec::new(),
            build_folder: PathBuf::new(),
            entry: PathBuf::new(),
            class: None,
            is_driven: false,
            // Classes are compiled into the top folder.
            search_path: Vec::from_iter((language.links == Some(Linking::Classes)).then(PathBuf::new)),
            data: BTreeMap::new(),
            form: None,
            repairs: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Adds a source, and starts the program there.
    pub fn add_main(&mut self, name: PathBuf, text: String) {
        self.bundle.insert(name.clone(), text.into());
        self.sources.retain(|source| self.bundle.files.contains_key(source) && *source != name);
        self.sources.push(name.clone());
        self.entry = name;
        self.class = None;
    }

    /// The student's sources and headers that go into the build.
    pub fn used_files(&self) -> Arc<[OwnFile]> {
        let is_compiled =
            |file: &&OwnFile| self.language.links.is_some() && self.sources.contains(&file.name);
        self.own_files.iter().chain(self.spare_files.iter().filter(is_compiled)).cloned().collect()
    }

    /// Whether a source has this text anywhere.
    pub fn mentions(&self, text: &str) -> bool {
        let mut sources = self.files.iter().filter_map(|name| self.bundle.files.get(name));
        sources.any(|source| source.contains_str(text))
    }

    /// Data is copied, so that the program may change it. What would take too long to copy is linked.
    pub(super) fn working_files(&self) -> Vec<WorkingFile> {
        let mut named_room = MAX_NAMED_COPIES.0;
        let mut other_room = MAX_OTHER_COPIES.0;
        let mut files = Vec::new();
        for (name, original) in &self.data {
            let Some(bytes) = self.bundle.files.get(original) else { continue };
            let is_named = self.mentions(&name.file_name().unwrap_or_default().to_string_lossy());
            let room = if is_named { &mut named_room } else { &mut other_room };
            let left = room.checked_sub(bytes.len() as u64);
            *room = left.unwrap_or(*room);
            files.push(WorkingFile {
                name: name.clone(),
                original: original.clone(),
                is_copy: left.is_some(),
            });
        }
        files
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
