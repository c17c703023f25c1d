//! Reads zip archives.

use std::io::{Read, Seek};

use zip::ZipArchive;
use zip::result::ZipError;

use super::{Target, UnpackError, unreadable};
use crate::support::diagnostic::Diagnostic;

pub fn read(file: impl Read + Seek, target: &mut Target) -> Result<(), UnpackError> {
    let mut archive = ZipArchive::new(file).map_err(blame)?;
    // The directory states every size, so a bomb is refused before a byte is written.
    for index in 0..archive.len() {
        target.budget.spend(archive.by_index_data(index).map_err(blame)?.size(), 1)?;
    }
    if archive.has_duplicate_names() {
        target.skip("(repeated names)", "of entries with the same name, only the last is unpacked");
    }
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(blame)?;
        // Tools that write `\` between folders write UTF-8. Elsewhere that byte may be half of a Japanese character.
        let backslash = if str::from_utf8(entry.name_raw()).is_ok() { "/" } else { "_" };
        let name = entry.name().map_err(blame)?.replace('\\', backslash);
        if name.ends_with('/') {
            target.folder(&name)?;
        } else if entry.is_symlink() {
            let mut destination = Vec::new();
            entry.by_ref().take(4096).read_to_end(&mut destination).map_err(unreadable)?;
            target.link(&name, &String::from_utf8_lossy(&destination))?;
        } else {
            target.file(&name, entry.unix_mode().unwrap_or(0), entry.size(), &mut entry)?;
        }
    }
    Ok(())
}

fn blame(error: ZipError) -> UnpackError {
    let refusal = match error {
        ZipError::Io(error) => return unreadable(error),
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) | ZipError::InvalidPassword => {
            "the archive is locked with a password".to_owned()
        }
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            format!("this kind of zip cannot be read: {error}")
        }
        _ => return unreadable(error),
    };
    UnpackError::Archive(Diagnostic::new(refusal).help("unpack it yourself, or pack it again as a plain zip"))
}
