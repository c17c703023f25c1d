//! Replaces files and folders whole, so that an interruption never leaves half of one.
//!
//! Work in progress has a fixed name beside its goal, so the next run clears what a killed one left.
//! Only one process may therefore write to a place at a time.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use crate::support::diagnostic::{Context, Result};
use crate::support::file::rename;

pub fn write_file(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
    let draft = beside(path, "part");
    let written = File::create(&draft).and_then(|file| {
        let mut writer = BufWriter::new(file);
        fill(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        rename(&draft, path)
    });
    if written.is_err() {
        let _ = fs::remove_file(&draft);
    }
    written.context("write the file", path)
}

/// The old folder is removed only once the new one is in its place.
pub fn write_folder<T>(path: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let draft = beside(path, "part");
    let backup = beside(path, "old");
    settle(path, &backup).context("replace the folder", path)?;
    empty_folder(&draft)?;
    let written = fill(&draft).and_then(|value| {
        swap(&draft, path, &backup).context("replace the folder", path)?;
        Ok(value)
    });
    if written.is_err() {
        let _ = fs::remove_dir_all(&draft);
    }
    written
}

/// No rename can replace a folder that holds files, so the old one is first moved aside.
fn swap(draft: &Path, path: &Path, backup: &Path) -> io::Result<()> {
    rename(path, backup).or_else(unless_absent)?;
    let renamed = rename(draft, path);
    let settled = settle(path, backup);
    renamed.and(settled)
}

/// Ends a swap, however far it came: the backup is put back if nothing took its place, and removed otherwise.
fn settle(path: &Path, backup: &Path) -> io::Result<()> {
    if path.try_exists()? { remove_folder(backup) } else { rename(backup, path).or_else(unless_absent) }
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

pub(super) fn remove_folder(path: &Path) -> io::Result<()> {
    fs::remove_dir_all(path).or_else(unless_absent)
}

fn unless_absent(error: io::Error) -> io::Result<()> {
    if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }
}

fn beside(path: &Path, extension: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{extension}", path.file_name().unwrap_or_default().display()))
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

    #[test]
    fn a_folder_outlives_a_rename_that_fails_or_is_cut_short() {
        let out = tempfile::tempdir().unwrap();
        let folder = out.path().join("folder");
        let content = || fs::read_to_string(folder.join("a")).unwrap();
        put(&folder.join("a"), "old").unwrap();
        write_folder(&folder, |draft| fs::remove_dir(draft).context("remove", draft)).unwrap_err();
        assert_eq!(content(), "old");

        fs::rename(&folder, beside(&folder, "old")).unwrap();
        write_folder(&folder, |_| Err::<(), _>(Diagnostic::new("no"))).unwrap_err();
        assert_eq!(content(), "old");

        write_folder(&folder, |draft| put(&draft.join("a"), "new")).unwrap();
        assert_eq!(content(), "new");
        assert_eq!(out.path().read_dir().unwrap().count(), 1);
    }
}
