//! Lists what a folder or an archive holds, so that every file can be accounted for.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::name;
use crate::grading::gradebook::Unused;
use crate::support::archive::{self, Budget, MAX_DEPTH, MAX_ENTRIES, UnpackError};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::decode;

pub const LITTER: &str = "it is system or editor litter";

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
    Litter,
    EmptyFolder,
    /// With the reason. It may have held a student's work.
    Unreadable(String),
}

impl Item {
    pub fn file(&self) -> Option<&Path> {
        match &self.content {
            Content::File(path) => Some(path),
            _ => None,
        }
    }

    /// The reason is for a sound file; anything else has its own.
    pub fn unused(&self, reason: &str) -> Unused {
        let reason = match &self.content {
            Content::File(_) => reason,
            Content::Litter => LITTER,
            Content::EmptyFolder => "the folder is empty",
            Content::Unreadable(why) => why,
        };
        Unused { file: self.origin.clone(), reason: reason.to_owned() }
    }
}

/// In order of path. A folder of litter is one item, and links are never followed.
pub fn list(root: &Path, ignored: &[PathBuf]) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    let mut walk = WalkDir::new(root).min_depth(1).into_iter();
    while let Some(entry) = walk.next() {
        let (path, content) = match entry {
            Ok(entry) => {
                let content = match () {
                    () if ignored.iter().any(|path| path == entry.path()) => None,
                    () if archive::is_ignored(entry.file_name()) => Some(Content::Litter),
                    () if entry.file_type().is_file() => Some(Content::File(entry.path().to_owned())),
                    () if entry.path_is_symlink() => unreadable("it is a link, and links are not followed"),
                    () if !entry.file_type().is_dir() => unreadable("it is not a regular file"),
                    () if entry.depth() > MAX_DEPTH => unreadable("it lies too many folders deep"),
                    () if is_empty(entry.path()) => Some(Content::EmptyFolder),
                    () => continue,
                };
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
                (entry.into_path(), content)
            }
            Err(error) => match error.path().filter(|&path| path != root) {
                Some(path) => (path.to_owned(), unreadable("the folder cannot be read")),
                None => return Err(error).context("read the folder", root),
            },
        };
        let parts = path.strip_prefix(root).unwrap_or(&path).iter();
        let path = parts.map(|part| decode(part.as_encoded_bytes()).text).collect::<Vec<_>>().join("/");
        items.extend(content.map(|content| Item { origin: path.clone(), path, content }));
        if items.len() as u64 > MAX_ENTRIES {
            let error = Diagnostic::new(format!(
                "the folder holds more than {MAX_ENTRIES} files, which is the limit"
            ));
            return Err(error.at(root).help("check that this is the folder of submissions"));
        }
    }
    items.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(items)
}

/// Unpacks and lists, with the entries that could not be unpacked.
pub fn unpack(file: &Path, into: &Path, budget: &mut Budget) -> Result<Vec<Item>, UnpackError> {
    let skipped = archive::unpack_within(file, into, budget)?;
    let mut items = list(into, &[]).map_err(UnpackError::Machine)?;
    for entry in skipped {
        let parts = entry.name.split('/').filter(|part| !matches!(*part, "" | "."));
        let is_ignored = parts.clone().any(|part| part != ".." && archive::is_ignored(part.as_ref()));
        let content = if is_ignored { Content::Litter } else { Content::Unreadable(entry.reason.to_owned()) };
        let path = parts.fold(String::new(), |path, part| name::join(&path, part));
        items.push(Item { origin: entry.name, path, content });
    }
    Ok(items)
}

fn unreadable(why: &str) -> Option<Content> {
    Some(Content::Unreadable(why.to_owned()))
}

fn is_empty(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}
