//! Listing a problem's folders: without litter, in natural order, and within stated limits.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use crate::support::archive;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::escape_line;

pub const MAX_TESTS: usize = 100_000;
/// Files and folders among a problem's tests. This also ends a walk that links would multiply.
pub const MAX_ENTRIES: usize = 5 * MAX_TESTS;
pub const MAX_DEPTH: usize = 32;

pub struct FolderItem {
    /// With anything unprintable spelled out.
    pub name: String,
    pub path: PathBuf,
    /// For a link, these two tell what it leads to.
    pub is_folder: bool,
    pub is_file: bool,
    pub is_link: bool,
}

/// What a folder holds. One that is not there holds nothing.
pub fn list(folder: &Path) -> Result<Vec<FolderItem>> {
    let mut entries = list_some(folder, MAX_ENTRIES + 1)?;
    if entries.len() > MAX_ENTRIES {
        return Err(too_many(folder));
    }
    entries.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
    Ok(entries)
}

/// Up to `limit` of a folder's entries, in no order.
pub fn list_some(folder: &Path, limit: usize) -> Result<Vec<FolderItem>> {
    use std::io::ErrorKind::{NotADirectory, NotFound};
    let listing = match folder.read_dir() {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(Vec::new()),
        listing => listing.context("read the folder", folder)?,
    };
    let mut entries = Vec::new();
    for entry in listing.take(limit) {
        let entry = entry.context("read the folder", folder)?;
        if !is_ignored(&entry.file_name()) {
            let (path, kind) = (entry.path(), entry.file_type().context("read the folder", folder)?);
            let is_link = kind.is_symlink();
            let kind = if is_link { path.metadata().map_or(kind, |target| target.file_type()) } else { kind };
            let (is_folder, is_file) = (kind.is_dir(), kind.is_file());
            entries.push(FolderItem { name: name_of(&path), path, is_folder, is_file, is_link });
        }
    }
    Ok(entries)
}

/// The files at any depth, through links. What cannot be read is reported by whatever needs it.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder).follow_links(true).max_depth(MAX_DEPTH).into_iter();
    let entries = walk.take(MAX_ENTRIES).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

pub fn is_ignored(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || archive::is_ignored(name)
}

pub fn name_of(path: &Path) -> String {
    escape_line(path.file_name().unwrap_or(path.as_os_str()).as_encoded_bytes())
}

/// A path as a person writes it, with `/` or `\`, if it stays inside its folder. It loses any `./`.
pub fn inner_path(text: &str) -> Option<PathBuf> {
    let mut path = PathBuf::new();
    for part in Path::new(&text.replace('\\', "/")).components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            _ => return None,
        }
    }
    (!path.as_os_str().is_empty()).then_some(path)
}

/// Whether the file is a compiled program, for Linux, macOS or Windows.
pub fn is_compiled(path: &Path) -> bool {
    let mut head = [0; 4];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && matches!(&head, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe" | b"MZ\x90\0")
}

/// Whether the file starts with `#!`.
pub fn is_script(path: &Path) -> bool {
    let start = || std::fs::File::open(path).map(|file| crate::support::file::head(&file, 16));
    path.is_file() && start().is_ok_and(|start| crate::support::text::decode(&start).text.starts_with("#!"))
}

pub fn too_many(folder: &Path) -> Diagnostic {
    Diagnostic::new(format!("a problem may have at most {MAX_TESTS} tests, among {MAX_ENTRIES} files"))
        .at(folder)
        .help("check that this is the folder you meant, or put several cases in each test")
}

pub fn too_deep(folder: &Path) -> Diagnostic {
    Diagnostic::new(format!("tests may lie at most {MAX_DEPTH} folders deep")).at(folder).help("move them up")
}
