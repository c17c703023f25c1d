//! Finds the files of a program that is named by its path: a folder, an archive, or one source with what it imports.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundle::Secrecy;
use super::names::{self, is_plain, normalised};
use super::{Claim, Code, Content, FileId, FileTree, Given, Item, Links, Request, Requirements, Resolution};
use super::{Unpacker, Unresolved, list, resolve};
use crate::language::{Files, Language, Languages};
use crate::support::archive;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::RealPath;
use crate::support::text::escape_line;
use crate::syntax::Reader;

/// The most files that one source may bring along.
const MAX_IMPORTS: usize = 2000;

/// Where the files that a source names may lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// In or under the source's folder.
    Folder,
    /// Also where a path such as `../lib/x.hpp` leads.
    Outside,
}

#[derive(Clone, Copy)]
pub struct Gatherer<'a> {
    pub languages: &'a Languages,
    pub reader: &'a Reader,
    pub secrecy: Option<Secrecy<'a>>,
    pub reach: Reach,
}

impl Gatherer<'_> {
    /// The outer error is the machine's. The inner one says why the files are no program, to whoever can put it right.
    pub fn resolve(
        &self,
        source: &Files,
        requirements: &Requirements,
        given: &Given,
    ) -> Result<Result<Resolution, Diagnostic>> {
        let language = source.language.as_ref().map(|name| self.language(name, &source.path)).transpose()?;
        let is_folder = source.path.is_dir();
        let is_lone_file = !is_folder && archive::stem(&source.path.to_string_lossy()).is_none();
        let mut items =
            if is_folder { self.list_folder(&source.path)? } else { self.list_file(&source.path, language)? };
        let mut scratch = None;
        if items.iter().any(|item| archive::stem(&item.path).is_some()) {
            let folder = tempfile::tempdir().context("make a temporary folder", std::env::temp_dir())?;
            items = Unpacker::new(folder.path()).open(items)?;
            scratch = Some(folder);
        }
        let tree = FileTree::read_as(items, language.filter(|_| is_lone_file), self.languages, self.reader);

        let pick = match &source.entry {
            _ if is_lone_file => tree.codes().map(|(id, _)| id).find(|&id| id == FileId(0)),
            Some(entry) => named(&tree, entry),
            None => None,
        };
        let request = Request {
            languages: self.languages,
            requirements,
            given,
            language,
            picks: pick.as_slice(),
            claim: &|id| if !is_lone_file || id == FileId(0) { Claim::Meant } else { Claim::Shared },
            keeps_name: &|_| is_lone_file,
        };
        let mut resolution = match resolve(&tree, &request) {
            Ok(resolution) => Resolution { _scratch: scratch, ..resolution },
            Err(why) => return Ok(Err(explain(&why, &tree).at(&source.path))),
        };
        let project = &mut resolution.chosen;
        project.class = source.entry.clone().filter(|_| project.shape != super::Shape::Driven);
        for extra in &source.extras {
            project.data_files.push((extra.file_name().unwrap_or_default().into(), extra.clone()));
        }
        Ok(Ok(resolution))
    }

    fn language(&self, name: &str, place: &Path) -> Result<&Arc<Language>> {
        self.languages.named(name).map_err(|_| {
            let error = Diagnostic::new(format!("this is in {name}, a language that `judge` lacks"));
            error.at(place).help(format!("add `[languages.{name}]` to judge.toml"))
        })
    }

    /// With secrecy, secrets and links that lead out of the folder stay behind.
    fn list_folder(&self, folder: &Path) -> Result<Vec<Item>> {
        let folder = folder.real().context("read the folder", folder)?;
        list(&folder, Links::Follow, &|path| match (self.secrecy, path.real()) {
            (Some(is_secret), Ok(real)) => !real.starts_with(&folder) || is_secret(&real),
            _ => false,
        })
    }

    /// The file itself, and then the headers and modules that it names. Paths start at a folder that holds them all.
    fn list_file(&self, file: &Path, language: Option<&Arc<Language>>) -> Result<Vec<Item>> {
        let folder = file.with_file_name(".").real().context("read the folder", file)?;
        let name = file.file_name().unwrap_or_default();
        let mut paths = vec![folder.join(name)];
        let repaired = self.languages.source_name(&name.to_string_lossy()).unwrap_or_default();
        if let Some(language) = language.or(self.languages.for_file(repaired.as_ref())) {
            paths.extend(self.imports(file, language).iter().map(|name| normalised(&folder.join(name))));
        }
        let root = names::common_folder(paths.iter().map(PathBuf::as_path));
        Ok(paths
            .iter()
            .map(|path| Item::new(path.strip_prefix(root).unwrap_or(path), Content::File(path.clone())))
            .collect())
    }

    /// The headers and modules that a source names, and those that these name, by their paths from its folder.
    pub fn imports(&self, source: &Path, language: &Language) -> BTreeSet<PathBuf> {
        let name = PathBuf::from(source.file_name().unwrap_or_default());
        let mut found =
            self.imports_in(&source.with_file_name("."), vec![(name.clone(), text_of(source))], language);
        found.remove(&name);
        found
    }

    /// The files in `folder` that these sources lead to. Each source has its name as seen from there, and its text.
    pub fn imports_in(
        &self,
        folder: &Path,
        mut pending: Vec<(PathBuf, Vec<u8>)>,
        language: &Language,
    ) -> BTreeSet<PathBuf> {
        let mut found = BTreeSet::new();
        let mut tried = HashSet::new();
        while let Some((importer, text)) = pending.pop().filter(|_| found.len() < MAX_IMPORTS) {
            let Ok(outline) = self.reader.outline(&language.dialect, &text) else { continue };
            for named in language.named_files(&outline) {
                let places =
                    named.paths.iter().flat_map(|path| [importer.with_file_name(path), path.clone()]);
                let places: Vec<PathBuf> = places.map(|path| normalised(&path)).collect();
                if !tried.insert(places.clone()) {
                    continue;
                }
                let Some(name) = self.find(folder, &places, named.is_quoted) else { continue };
                // Importing a module runs the own file of each package around it.
                let mut names = vec![name.clone()];
                for package in name.ancestors().skip(1).filter(|package| !package.as_os_str().is_empty()) {
                    let own_files = language.package_files.iter().map(|file| package.join(file));
                    names.extend(own_files.filter(|file| self.is_allowed(folder, file)));
                }
                for name in names {
                    if found.insert(name.clone()) {
                        pending.push((name.clone(), text_of(&folder.join(name))));
                    }
                }
            }
        }
        found
    }

    /// The first of these that is there. A path in quotes is also tried as Windows and macOS would take it.
    fn find(&self, folder: &Path, places: &[PathBuf], is_quoted: bool) -> Option<PathBuf> {
        let in_any_case =
            places.iter().filter(|_| is_quoted).filter_map(|place| find_ignoring_case(folder, place));
        places.iter().cloned().chain(in_any_case).find(|place| self.is_allowed(folder, place))
    }

    fn is_allowed(&self, folder: &Path, name: &Path) -> bool {
        let Some(real) = folder.join(name).real().ok().filter(|real| real.is_file()) else { return false };
        if self.secrecy.is_some_and(|is_secret| is_secret(&real)) {
            false
        } else if is_plain(name) {
            self.secrecy.is_none() || folder.real().is_ok_and(|folder| real.starts_with(folder))
        } else {
            // A link that is named like a header could lead to any problem's answer.
            self.reach == Reach::Outside && name.is_relative() && real.extension() == name.extension()
        }
    }
}

/// What cannot be read is empty here, and is for the resolver to report.
fn text_of(source: &Path) -> Vec<u8> {
    Code::read(source, names::file_name(source), PathBuf::new(), None)
        .map(|code| code.bytes.to_vec())
        .unwrap_or_default()
}

fn find_ignoring_case(folder: &Path, path: &Path) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for part in path {
        let names = folder.join(&found).read_dir().ok()?.flatten().map(|entry| entry.file_name());
        found.push(names.filter(|name| name.eq_ignore_ascii_case(part)).min()?);
    }
    Some(found)
}

/// The source that an entry point names: by its path, by the end of that, or as a class such as `app.Main`.
fn named(tree: &FileTree, entry: &str) -> Option<FileId> {
    let class = entry.rsplit('.').next().unwrap_or(entry);
    let fits = tree.codes().map(|(id, _)| {
        let path = Path::new(&tree[id].item.path);
        ([path == Path::new(entry), path.ends_with(entry), names::stem(path) == class], std::cmp::Reverse(id))
    });
    fits.filter(|(fit, _)| fit.contains(&true)).max().map(|(_, id)| id.0)
}

fn explain(why: &Unresolved, tree: &FileTree) -> Diagnostic {
    if let Unresolved::Ambiguous(candidates) = why {
        let names: Vec<_> = candidates.iter().take(8).map(|&id| escape_line(&tree[id].item.path)).collect();
        return Diagnostic::new(format!("ambiguous, as any of {} could be meant", names.join(", ")))
            .help("keep one version of each file, and call the one where the program starts `main`");
    }
    for file in &tree.files {
        if let Content::Unreadable(why) = &file.item.content {
            return Diagnostic::new(format!("{}: {why}", escape_line(&file.item.path)));
        }
    }
    match tree.files.iter().find(|file| file.item.file().is_some()) {
        Some(file) => {
            Diagnostic::new(format!("{} is in no language that `judge` knows", escape_line(&file.item.path)))
                .help("give the program's source files; `judge doctor` lists the languages")
        }
        None => Diagnostic::new("the folder holds no files"),
    }
}
