//! Replaces files and folders whole, so that an interruption never leaves half of one.
//!
//! Work in progress has a fixed name beside its goal, so the next run clears what a killed one left.
//! Only one process may therefore write to a place at a time.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use crate::support::diagnostic::{Context, Result};

pub fn write_file(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
    let draft = draft_of(path);
    let written = File::create(&draft).and_then(|file| {
        let mut writer = BufWriter::new(file);
        fill(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        fs::rename(&draft, path)
    });
    if written.is_err() {
        let _ = fs::remove_file(&draft);
    }
    written.context("write the file", path)
}

/// The old folder stays until `fill` has succeeded.
pub fn write_folder<T>(path: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let draft = draft_of(path);
    empty_folder(&draft)?;
    let value = fill(&draft).inspect_err(|_| drop(fs::remove_dir_all(&draft)))?;
    remove_folder(path).and_then(|()| fs::rename(&draft, path)).context("replace the folder", path)?;
    Ok(value)
}

/// Makes the folder, without whatever it held.
pub fn empty_folder(path: &Path) -> Result<()> {
    remove_folder(path).and_then(|()| fs::create_dir_all(path)).context("make the folder", path)
}

/// A plain write with the folders around it made, for use inside [`write_folder`].
pub fn put(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, content)).context("write the file", path)
}

/// Removes the file, if there is one.
pub fn remove_file(path: &Path) -> Result<()> {
    fs::remove_file(path).or_else(unless_absent).context("remove the file", path)
}

fn remove_folder(path: &Path) -> io::Result<()> {
    fs::remove_dir_all(path).or_else(unless_absent)
}

fn unless_absent(error: io::Error) -> io::Result<()> {
    if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }
}

fn draft_of(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.part", path.file_name().unwrap_or_default().display()))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::support::diagnostic::Diagnostic;

    #[test]
    fn a_failed_write_leaves_the_old_content_and_nothing_else() {
        let out = tempfile::tempdir().unwrap();
        let (file, folder) = (out.path().join("file"), out.path().join("folder"));
        write_file(&file, |writer| writer.write_all(b"old")).unwrap();
        write_folder(&folder, |draft| put(&draft.join("a/b"), "old")).unwrap();
        write_file(&file, |writer| writer.write_all(b"new").and(Err(ErrorKind::StorageFull.into())))
            .unwrap_err();
        write_folder(&folder, |draft| {
            put(&draft.join("a/b"), "new").and(Err::<(), _>(Diagnostic::new("no")))
        })
        .unwrap_err();
        assert_eq!([file, folder.join("a/b")].map(|path| fs::read_to_string(path).unwrap()), ["old", "old"]);
        assert_eq!(out.path().read_dir().unwrap().count(), 2);
    }
}
