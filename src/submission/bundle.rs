//! A copy of a program's files. Programs are built and run from copies, so nothing beside the originals is in reach.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::support::archive::is_ignored;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::RealPath;
use crate::support::units::Size;

const MAX_FILES: usize = 10_000;
const MAX_SIZE: Size = Size::mib(256);
pub const MAX_SOURCE: Size = Size::mib(16);

/// Whether a file, by its real path, must not come along.
pub type Secrecy<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

#[derive(Clone, Debug, Default)]
pub struct Bundle {
    /// By their paths inside the bundle.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    size: u64,
}

impl Bundle {
    pub fn add_file(&mut self, name: impl Into<PathBuf>, path: &Path) -> Result<()> {
        let meta = path.metadata().context("read the program", path)?;
        if !meta.is_file() {
            return Err(Diagnostic::new("this is not a regular file").at(path));
        }
        self.size += meta.len();
        if self.size > MAX_SIZE.0 || self.files.len() >= MAX_FILES {
            let error =
                Diagnostic::new(format!("a program may have {MAX_FILES} files and {MAX_SIZE} at most"));
            return Err(error.at(path).help("name only the files that it needs"));
        }
        let mut bytes = Vec::with_capacity(meta.len() as usize + 1);
        File::open(path)
            .and_then(|it| it.take(MAX_SIZE.0).read_to_end(&mut bytes))
            .context("read the program", path)?;
        self.insert(name.into(), bytes);
        Ok(())
    }

    pub fn add_folder(&mut self, folder: &Path, secrecy: Option<Secrecy>) -> Result<()> {
        for (name, path) in files_under(folder, secrecy)? {
            self.add_file(name, &path)?;
        }
        Ok(())
    }

    /// Whether a file or a folder has this name.
    pub fn holds(&self, name: &Path) -> bool {
        self.files.range(name.to_owned()..).next().is_some_and(|(next, _)| next.starts_with(name))
    }

    /// Adds a file in place of whatever is in its way: a file or folder of its name, or a file named as its folder.
    pub fn insert(&mut self, name: PathBuf, bytes: Vec<u8>) {
        if self.holds(&name) {
            self.files.retain(|other, _| !other.starts_with(&name));
        }
        for above in name.ancestors() {
            self.files.remove(above);
        }
        self.files.insert(name, bytes);
    }

    /// Empty for a file that is not there.
    pub fn bytes(&self, name: &Path) -> &[u8] {
        self.files.get(name).map_or(&[], Vec::as_slice)
    }

    /// Of the files' names and content.
    pub fn digest(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (name, bytes) in &self.files {
            for part in [name.as_os_str().as_encoded_bytes(), bytes] {
                hasher.update(&part.len().to_le_bytes()).update(part);
            }
        }
        hasher.finalize().to_hex().to_string()
    }

    pub fn write(&self, folder: &Path) -> std::io::Result<()> {
        self.files.iter().try_for_each(|(name, bytes)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, bytes))
        })
    }
}

/// Each with its name under the folder, and its path. With `secrecy`, secrets and links that lead out stay behind.
pub fn files_under(folder: &Path, secrecy: Option<Secrecy>) -> Result<Vec<(PathBuf, PathBuf)>> {
    let folder = folder.real().context("read the folder", folder)?;
    let is_wanted = |entry: &DirEntry| {
        let Ok(real) = entry.path().real() else { return false };
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_allowed = secrecy.is_none_or(|is_secret| real.starts_with(&folder) && !is_secret(&real));
        entry.depth() == 0 || (!is_hidden && !is_ignored(entry.file_name()) && is_allowed)
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(&folder)
        .follow_links(true)
        .max_depth(32)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let name = entry.path().strip_prefix(&folder).unwrap_or(entry.path()).to_owned();
                files.push((name, entry.into_path()));
            }
            Err(error) if !error.path().is_some_and(Path::is_symlink) => {
                return Err(error).context("read the folder", &folder);
            }
            _ => {}
        }
    }
    Ok(files)
}
