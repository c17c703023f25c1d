//! The problems inside the binary, unpacked into the cache so that they are files like any others.

use std::fs;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry};

use crate::problem::builtin;
use crate::support::diagnostic::{Context, Result};

/// The folder that holds every bundled problem. It appears whole or not at all, however many runs race for it.
pub fn unpack(cache: &Path) -> Result<PathBuf> {
    let mut hasher = blake3::Hasher::new();
    hash(builtin::problems(), &mut hasher);
    let parent = cache.join("problems");
    let folder = parent.join(&hasher.finalize().to_hex()[..16]);
    if !folder.is_dir() {
        let action = "unpack the bundled problems";
        let staging = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent));
        let staging = staging.context(action, &parent)?;
        builtin::problems().extract(staging.path()).context(action, &parent)?;
        let placed = fs::rename(staging.path(), &folder);
        if !folder.is_dir() {
            placed.context(action, &folder)?;
        }
    }
    Ok(folder)
}

fn hash(folder: &Dir<'_>, hasher: &mut blake3::Hasher) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => hash(inner, hasher),
            DirEntry::File(file) => {
                for part in [file.path().as_os_str().as_encoded_bytes(), file.contents()] {
                    hasher.update(&part.len().to_le_bytes()).update(part);
                }
            }
        }
    }
}
