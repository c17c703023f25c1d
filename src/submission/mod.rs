//! The one way from a hand-in to a program, for every command.
//!
//! 1. `listing` finds the files, opens archives, and knows what tools left behind.
//! 2. `file` reads the sources, and repairs how they were saved.
//! 3. `select` decides the language, the entry point and the program's sources, on a `graph` of who uses whom.
//! 4. `arrange` gives each file its name in the program's folder.
//! 5. `assemble` lays the problem's `overlay` on top, and makes what the sources name findable: see `references`.
//!
//! Each step heeds the assignment's `requirements`. `driven` has what a driver needs, `library` what unit tests
//! need, and `project` what a Makefile does.
//!
//! `judge grade` saves the outcome of step 4, which the build then takes through all the steps again. What differs
//! between languages is in `languages.toml`, but for Java's rules on the names of files.

mod arrange;
mod assemble;
mod driven;
mod entry;
mod file;
mod graph;
mod library;
mod listing;
mod names;
pub mod notebook;
mod overlay;
mod project;
mod references;
mod requirements;
mod select;
mod wanted;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use arrange::{Part, arrange};
pub use assemble::Assembly;
pub use file::{Code, SubmittedFile, read};
pub use listing::{Content, Item, Links, Unpacker, list, unpack};
pub use names::{has_word, is_named_as_test, without_copy_mark};
pub use overlay::LIBRARIES;
pub use requirements::Requirements;
pub use select::{Request, Selection, Unresolved, select};

use crate::build::BuildError;
use crate::build::bundle::{Bundle, Reach, Secrecy, tidy};
use crate::language::{Files, Languages};
use crate::support::archive;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::RealPath;
use crate::support::text::escape_line;

/// Resolves a source file, a folder or an archive.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub languages: &'a Languages,
    pub requirements: &'a Requirements,
    pub secrecy: Option<Secrecy<'a>>,
    pub reach: Reach,
}

/// The files of a submission.
struct Submitted {
    files: Vec<SubmittedFile>,
    /// Whether one source file was named. It comes first, and the others are those that it imports.
    is_lone_file: bool,
    /// Where its archives are unpacked.
    _scratch: Option<tempfile::TempDir>,
}

impl Resolver<'_> {
    pub fn resolve(&self, source: &Files) -> Result<Assembly, BuildError> {
        let submitted = self.read(source)?;
        let selection = self.select(source, &submitted)?;
        if !self.requirements.allows(&selection.language, self.languages) {
            let message = self.requirements.other_language(&format!("is in {}", selection.language.name));
            return Err(BuildError::rejected(message));
        }
        let arrangement =
            arrange(&submitted.files, &selection, self.requirements, &|_| submitted.is_lone_file);
        Assembly::new(self, source, &submitted, &selection, arrangement)
    }

    /// Where a choice among files was a guess, the same submission with each of the other choices.
    pub fn other_choices(&self, source: &Files) -> Vec<Files> {
        if !source.path.is_dir() && archive::stem(&source.path.to_string_lossy()).is_none() {
            return Vec::new();
        }
        let Ok(submitted) = self.read(source) else { return Vec::new() };
        let Ok(selection) = self.select(source, &submitted) else { return Vec::new() };
        let with_entry = |&rival: &usize| {
            let entry = Some(submitted.files[rival].item.path.clone());
            Files { entry, ..source.clone() }
        };
        selection.rivals.iter().map(with_entry).collect()
    }

    fn read(&self, source: &Files) -> Result<Submitted> {
        let language = source.language.as_ref().map(|name| {
            self.languages.named(name).map_err(|_| {
                let error = Diagnostic::new(format!("this is in {name}, a language that `judge` lacks"));
                error.at(&source.path).help(format!("add `[languages.{name}]` to judge.toml"))
            })
        });
        let language = language.transpose()?;
        let is_folder = source.path.is_dir();
        let mut items = if is_folder { self.list_folder(&source.path)? } else { self.list_file(source)? };

        let is_archive = |item: &Item| item.file().is_some() && archive::stem(&item.path).is_some();
        let is_lone_file = !is_folder && !items.first().is_some_and(is_archive);
        let mut scratch = None;
        if items.iter().any(is_archive) {
            let folder = tempfile::tempdir().context("make a temporary folder", std::env::temp_dir())?;
            items = Unpacker::new(folder.path()).open(items)?;
            scratch = Some(folder);
        }
        let files = match language {
            Some(language) if is_lone_file => file::read_as(items, language, self.languages),
            _ => read(items, self.languages),
        };
        Ok(Submitted { files, is_lone_file, _scratch: scratch })
    }

    /// With secrecy, secrets and links that lead out of the folder stay behind.
    fn list_folder(&self, folder: &Path) -> Result<Vec<Item>> {
        let folder = folder.real().context("read the folder", folder)?;
        let is_withheld = |path: &Path| {
            let Some(is_secret) = self.secrecy else { return false };
            path.real().is_ok_and(|real| !real.starts_with(&folder) || is_secret(&real))
        };
        list(&folder, Links::Follow, &is_withheld)
    }

    /// The file itself, and then the headers and modules that it names. Paths start at a folder that holds them all.
    fn list_file(&self, source: &Files) -> Result<Vec<Item>> {
        let name = PathBuf::from(source.path.file_name().unwrap_or_default());
        let folder = source.path.with_file_name(".");
        let mut bundle = Bundle::default();
        bundle.add_file(&name, &source.path)?;
        if let Some(script) = bundle.files.get(&name).and_then(|json| notebook::script(json, "").ok()) {
            bundle.files.insert(name.clone(), script.into());
        }
        let repaired = self.languages.source_name(&name.to_string_lossy()).unwrap_or_default();
        let named = source.language.as_ref().and_then(|language| self.languages.named(language).ok());
        if let Some(language) = named.or(self.languages.for_file(repaired.as_ref())) {
            bundle.add_imports(&folder, language, self.reach, self.secrecy)?;
        }
        let real_folder = folder.real().context("read the folder", &folder)?;
        let place = |name: &PathBuf| tidy(&real_folder.join(name));
        let main = place(&name);
        let imported: BTreeSet<PathBuf> = bundle.files.keys().map(place).filter(|it| *it != main).collect();
        let holds_all = |above: &&Path| imported.iter().all(|path| path.starts_with(above));
        let root = real_folder.ancestors().find(holds_all).unwrap_or(&real_folder);
        let item =
            |path: &PathBuf| Item::new(path.strip_prefix(root).unwrap_or(path), Content::File(path.clone()));
        Ok([&main].into_iter().chain(&imported).map(item).collect())
    }

    fn select(&self, source: &Files, submitted: &Submitted) -> Result<Selection, BuildError> {
        let files = &submitted.files;
        let pick = match &source.entry {
            _ if submitted.is_lone_file => Some(0),
            Some(entry) => file::named(files, entry),
            None => None,
        };
        let request = Request {
            languages: self.languages,
            requirements: self.requirements,
            language: source.language.as_deref().map(|name| self.languages.named(name)).transpose()?,
            picks: &Vec::from_iter(pick),
            is_meant: &|index| !submitted.is_lone_file || index == 0,
            may_stay: &|_| true,
        };
        select(files, &request)?.map_err(|why| explain(&why, files, &source.path))
    }
}

/// Says why there is no program, to the person who can put that right.
fn explain(why: &Unresolved, files: &[SubmittedFile], path: &Path) -> BuildError {
    let name = |index: usize| escape_line(&files[index].item.path);
    let unreadable = files.iter().enumerate().find_map(|(index, file)| match &file.item.content {
        Content::Unreadable(why) => Some(format!("{}: {why}", name(index))),
        _ => None,
    });
    let other = files.iter().position(|file| file.item.file().is_some());
    let error = match (why, unreadable, other) {
        (Unresolved::Ambiguous(rivals), ..) => {
            let names: Vec<_> = rivals.iter().take(8).map(|&rival| name(rival)).collect();
            Diagnostic::new(format!("ambiguous, as any of {} could be meant", names.join(", ")))
                .help("keep one version of each file, and call the one where the program starts `main`")
        }
        (Unresolved::NoSource, Some(why), _) => Diagnostic::new(why),
        (Unresolved::NoSource, None, Some(other)) => {
            Diagnostic::new(format!("{} is in no language that `judge` knows", name(other)))
                .help("give the program's source files; `judge doctor` lists the languages")
        }
        (Unresolved::NoSource, None, None) => Diagnostic::new("the folder holds no files"),
    };
    BuildError::Unclear(error.at(path))
}
