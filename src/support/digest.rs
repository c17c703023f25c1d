//! Digests, by which cached things are found again.

use std::fs::File;
use std::io;
use std::path::Path;

use serde::Serialize;
use walkdir::WalkDir;

use super::diagnostic::{Context, Result};

/// Equal for equal values. A cache key is a struct with a field for each input, and this is its name.
pub fn of(value: &impl Serialize) -> String {
    let mut hasher = blake3::Hasher::new();
    if serde_json::to_writer(io::BufWriter::new(&mut hasher), value).is_err() {
        // A value that cannot be written whole, such as a path that is not UTF-8, must not pass for another.
        hasher.update(&fastrand::u128(..).to_le_bytes());
    }
    hasher.finalize().to_hex().to_string()
}

/// Of what is left to read in a file.
pub fn of_file(file: File) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(file)?.finalize())
}

/// Of a file's bytes, or of the names and bytes of the files in a folder.
pub fn of_tree(root: &Path) -> Result<String> {
    let mut all = blake3::Hasher::new();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().flatten() {
        if !entry.file_type().is_file() {
            continue;
        }
        let path = entry.path();
        let content = File::open(path).and_then(of_file).context("read the file", path)?;
        all.update(path.strip_prefix(root).unwrap_or(path).as_os_str().as_encoded_bytes());
        all.update(content.as_bytes());
    }
    Ok(all.finalize().to_hex().to_string())
}
