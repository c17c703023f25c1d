//! Lists what a folder or an archive holds, so that every file can be accounted for.

use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::support::archive::{self, Budget, Changes, MAX_DEPTH, MAX_ENTRIES, Skipped, UnpackError};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::decode;
use crate::support::units::Size;

/// The most that one hand-in's archives may unpack to, all together.
const MAX_UNPACKED: Size = Size::mib(1024);
const MAX_UNPACKED_FILES: u64 = 100_000;
/// The most archives around one another in a hand-in.
const MAX_NESTING: usize = 4;

#[derive(Clone, Debug)]
pub struct Item {
    /// The path in the download, as the teacher would look for it.
    pub origin: String,
    /// The path below whatever is being looked at: the class, or one student's hand-in.
    pub path: String,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    File(PathBuf),
    /// What a system, an editor or a build tool left behind.
    Ignored,
    EmptyFolder,
    /// With the reason. It may have held a student's work.
    Unreadable(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Refuse,
}

impl Item {
    pub fn new(path: &Path, content: Content) -> Self {
        let parts: Vec<_> = path.iter().map(|part| decode(part.as_encoded_bytes()).text).collect();
        Self { origin: parts.join("/"), path: parts.join("/"), content }
    }

    pub fn file(&self) -> Option<&Path> {
        match &self.content {
            Content::File(path) => Some(path),
            _ => None,
        }
    }
}

/// In order of path, and without what is withheld. An ignored folder is one item.
pub fn list(root: &Path, links: Links, is_withheld: &dyn Fn(&Path) -> bool) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    let walk = WalkDir::new(root).min_depth(1).follow_links(links == Links::Follow);
    let mut walk = walk.into_iter().filter_entry(|entry| !is_withheld(entry.path()));
    while let Some(entry) = walk.next() {
        let (path, content) = match entry {
            Ok(entry) => {
                let Some(content) = content_of(&entry) else { continue };
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
                (entry.into_path(), content)
            }
            Err(error) => match error.path().filter(|&path| path != root) {
                Some(path) => (path.to_owned(), Content::Unreadable("it cannot be read".into())),
                None => return Err(error).context("read the folder", root),
            },
        };
        items.push(Item::new(path.strip_prefix(root).unwrap_or(&path), content));
        if items.len() as u64 > MAX_ENTRIES {
            let error = format!("the folder holds more than {MAX_ENTRIES} files, which is the limit");
            return Err(Diagnostic::new(error).at(root).help("check that this is the folder you meant"));
        }
    }
    items.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(items)
}

/// None for a folder to look into.
fn content_of(entry: &DirEntry) -> Option<Content> {
    let kind = entry.file_type();
    let unreadable = |why: &str| Some(Content::Unreadable(why.to_owned()));
    if archive::is_ignored(entry.file_name()) || (kind.is_dir() && archive::is_generated(entry.path())) {
        Some(Content::Ignored)
    } else if kind.is_file() {
        Some(Content::File(entry.path().to_owned()))
    } else if kind.is_symlink() {
        unreadable("it is a link, and links are not followed")
    } else if !kind.is_dir() {
        unreadable("it is not a regular file")
    } else if entry.depth() > MAX_DEPTH {
        unreadable("it lies too many folders deep")
    } else {
        let is_empty = entry.path().read_dir().is_ok_and(|mut entries| entries.next().is_none());
        is_empty.then_some(Content::EmptyFolder)
    }
}

/// Unpacks and lists, with the entries that could not be unpacked. Items have the names that the archive gives them,
/// whatever their files had to be called.
pub fn unpack(file: &Path, into: &Path, budget: &mut Budget) -> Result<Vec<Item>, UnpackError> {
    let Changes { skipped, originals } = archive::unpack_within(file, into, budget)?;
    let mut items = list(into, Links::Refuse, &|_| false).map_err(UnpackError::Machine)?;
    for item in &mut items {
        let Some(original) = originals.get(&item.path) else { continue };
        item.origin.clone_from(original);
        // Windows would take a backslash for the end of a folder's name.
        item.path = original.replace('\\', "_");
        if is_in_ignored(original) {
            item.content = Content::Ignored;
        }
    }
    items.sort_by(|a, b| a.path.cmp(&b.path));
    for Skipped { name, reason } in skipped {
        let parts: Vec<_> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let path = parts.join("/");
        let content =
            if is_in_ignored(&path) { Content::Ignored } else { Content::Unreadable(reason.to_owned()) };
        items.push(Item { path, origin: name, content });
    }
    Ok(items)
}

fn is_in_ignored(path: &str) -> bool {
    path.split('/').any(|part| !matches!(part, "" | "..") && archive::is_ignored(part.as_ref()))
}

/// Opens one hand-in's archives, within one budget.
pub struct Unpacker<'a> {
    scratch: &'a Path,
    budget: Budget,
    opened: usize,
}

impl<'a> Unpacker<'a> {
    pub fn new(scratch: &'a Path) -> Self {
        Self { scratch, budget: Budget::new(MAX_UNPACKED, MAX_UNPACKED_FILES), opened: 0 }
    }

    /// Puts each archive's content in its place, as a folder of the archive's name.
    pub fn open(&mut self, items: Vec<Item>) -> Result<Vec<Item>> {
        self.open_nested(items, 0)
    }

    fn open_nested(&mut self, items: Vec<Item>, depth: usize) -> Result<Vec<Item>> {
        let mut all = Vec::new();
        for item in items {
            let Some(file) = item.file().filter(|_| archive::stem(&item.path).is_some()) else {
                all.push(item);
                continue;
            };
            match self.unpack(file, depth)? {
                Ok(mut content) => {
                    for inner in &mut content {
                        inner.origin = format!("{}/{}", item.origin, inner.origin);
                        inner.path = format!("{}/{}", item.path, inner.path);
                    }
                    all.extend(self.open_nested(content, depth + 1)?);
                }
                Err(why) => all.push(Item { content: Content::Unreadable(why), ..item }),
            }
        }
        Ok(all)
    }

    /// The inner error is the archive's own fault.
    fn unpack(&mut self, file: &Path, depth: usize) -> Result<Result<Vec<Item>, String>> {
        if depth >= MAX_NESTING {
            return Ok(Err(format!("it lies inside {MAX_NESTING} other archives, which is the limit")));
        }
        if let Err(error) = File::open(file) {
            return Ok(Err(format!("it cannot be read: {error}")));
        }
        self.opened += 1;
        match unpack(file, &self.scratch.join(self.opened.to_string()), &mut self.budget) {
            Ok(content) if content.is_empty() => Ok(Err("the archive is empty".to_owned())),
            Ok(content) => Ok(Ok(content)),
            Err(UnpackError::Archive(refusal)) => Ok(Err(refusal.message)),
            Err(UnpackError::Machine(ours)) => Err(ours),
        }
    }
}
