//! Reads zip archives.

use std::io::{Read, Seek};

use encoding_rs::Encoding;
use zip::ZipArchive;
use zip::result::ZipError;

use super::{Target, UnpackError, unreadable};
use crate::support::diagnostic::Diagnostic;
use crate::support::text::decode;

pub fn read(file: impl Read + Seek, target: &mut Target) -> Result<(), UnpackError> {
    let mut archive = ZipArchive::new(file).map_err(blame)?;
    // The directory states every size, so a bomb is refused before a byte is written.
    for index in 0..archive.len() {
        target.budget.spend(archive.by_index_data(index).map_err(blame)?.size(), 1)?;
    }
    if archive.has_duplicate_names() {
        target.skip("(repeated names)", "of entries with the same name, only the last is unpacked");
    }
    let legacy = legacy_encoding(archive.file_names_raw());
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(blame)?;
        let name = match legacy.filter(|_| str::from_utf8(entry.name_raw()).is_err()) {
            Some(encoding) => encoding.decode_without_bom_handling(entry.name_raw()).0,
            None => entry.name().map_err(blame)?,
        };
        // After decoding, since the second byte of a Japanese character can be a backslash.
        let name = name.replace('\\', "/");
        if name.ends_with('/') {
            target.folder(&name)?;
        } else if entry.is_symlink() {
            let mut destination = Vec::new();
            entry.by_ref().take(4096).read_to_end(&mut destination).map_err(unreadable)?;
            target.link(&name, &decode(&destination).text)?;
        } else {
            target.file(&name, entry.unix_mode().unwrap_or(0), entry.size(), &mut entry)?;
        }
    }
    Ok(())
}

/// The encoding of the names that are not UTF-8, unless it is the format's own CP437.
fn legacy_encoding<'a>(names: impl Iterator<Item = &'a [u8]>) -> Option<&'static Encoding> {
    let names: Vec<&[u8]> = names.filter(|name| str::from_utf8(name).is_err()).collect();
    // The detector does not know CP437, whose accented letters lie here and are few to a word.
    let is_western = |word: &[u8]| {
        let mut high = word.iter().filter(|byte| !byte.is_ascii());
        high.clone().count() <= 2 && high.all(|byte| matches!(byte, 0x80..=0xA5 | 0xE1))
    };
    let mut words = names.iter().flat_map(|name| name.split(|byte| b"/ _-.".contains(byte)));
    (!words.all(is_western)).then(|| decode(&names.join(&b'\n')).encoding)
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
