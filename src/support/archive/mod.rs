//! Unpacks archives within limits, and never outside their folder.

mod ignored;
mod tar;
mod target;
mod write;
mod zip;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

pub use self::write::{ZipMember, write_zip};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::escape_line;
use crate::support::units::Size;
pub use ignored::{is_generated, is_ignored};
use target::Target;

/// The most that one archive may unpack to.
pub const MAX_SIZE: Size = Size::mib(8 << 10);
/// The most files, folders and links that one archive may hold.
pub const MAX_ENTRIES: u64 = 500_000;
/// The most folders around an entry.
pub const MAX_DEPTH: usize = 64;

const READABLE: [&str; 5] = [".zip", ".kpp", ".tar.gz", ".tgz", ".tar"];
const UNREADABLE: [&str; 5] = [".rar", ".7z", ".tar.bz2", ".tar.xz", ".tar.zst"];
const UNREADABLE_MARKS: [(&[u8], &str); 5] = [
    (b"Rar!\x1a\x07", "rar"),
    (b"7z\xbc\xaf\x27\x1c", "7z"),
    (b"BZh91AY", "bzip2"),
    (b"\xfd7zXZ\0", "xz"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
];

/// Why unpacking stopped.
#[derive(Debug)]
pub enum UnpackError {
    /// The archive is damaged, locked, of a kind that we cannot read, or over a limit.
    Archive(Diagnostic),
    /// The fault is on our side, such as a full disk.
    Machine(Diagnostic),
}

impl From<UnpackError> for Diagnostic {
    fn from(failure: UnpackError) -> Self {
        let (UnpackError::Archive(diagnostic) | UnpackError::Machine(diagnostic)) = failure;
        diagnostic
    }
}

/// How what was unpacked differs from the archive.
#[derive(Debug)]
pub struct Changes {
    pub skipped: Vec<Skipped>,
    /// The paths that this system cannot have, each by the path that stands for it.
    pub originals: BTreeMap<String, String>,
}

/// An entry that was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub name: String,
    pub reason: &'static str,
}

/// What may be unpacked. Archives within archives share one, so that nesting multiplies nothing.
#[derive(Clone, Debug)]
pub struct Budget {
    size: Size,
    entries: u64,
    size_used: u64,
    entries_used: u64,
}

impl Budget {
    pub fn new(size: Size, entries: u64) -> Self {
        Self { size, entries, size_used: 0, entries_used: 0 }
    }

    fn spend(&mut self, size: u64, entries: u64) -> Result<(), UnpackError> {
        self.size_used = self.size_used.saturating_add(size);
        self.entries_used = self.entries_used.saturating_add(entries);
        let excess = if self.size_used > self.size.0 {
            format!("the archive unpacks to more than {}, which is the limit", self.size)
        } else if self.entries_used > self.entries {
            format!("the archive holds more than {} files, which is the limit", self.entries)
        } else {
            return Ok(());
        };
        Err(UnpackError::Archive(Diagnostic::new(excess).help("unpack it yourself, and use the folder")))
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(MAX_SIZE, MAX_ENTRIES)
    }
}

/// Whether the name is an archive's. That includes the kinds which [`unpack`] refuses, so that it can say so.
pub fn is_archive(path: &Path) -> bool {
    path.file_name().is_some_and(|name| stem(&name.to_string_lossy()).is_some()) && !path.is_dir()
}

/// An archive's name without its extension.
pub fn stem(name: &str) -> Option<&str> {
    READABLE.iter().chain(&UNREADABLE).find_map(|suffix| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(stem)
    })
}

/// Unpacks into a new or empty folder, and warns of each entry that was left out or renamed.
pub fn unpack(archive: &Path, into: &Path) -> Result<Vec<Diagnostic>> {
    let Changes { skipped, originals } = unpack_within(archive, into, &mut Budget::default())?;
    let left_out = skipped.iter().map(|Skipped { name, reason }| format!("left out `{name}`: {reason}"));
    let renamed = originals.iter().map(|(path, original)| {
        format!("unpacked `{original}` as `{path}`: this system cannot keep its name")
    });
    Ok(left_out.chain(renamed).map(|warning| Diagnostic::new(escape_line(warning)).at(archive)).collect())
}

/// Like [`unpack`], within a budget and telling whose fault a failure is.
pub fn unpack_within(archive: &Path, into: &Path, budget: &mut Budget) -> Result<Changes, UnpackError> {
    let mut target = Target::new(into, budget)?;
    read(archive, &mut target).and_then(|()| target.finish()).map_err(|failure| match failure {
        UnpackError::Archive(diagnostic) => UnpackError::Archive(diagnostic.at(archive)),
        ours => ours,
    })
}

/// The content decides the format, since people rename archives.
fn read(archive: &Path, target: &mut Target) -> Result<(), UnpackError> {
    let open = || {
        // Opening a pipe could wait for ever.
        if !fs::metadata(archive)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let (mut file, mut head) = (File::open(archive)?, Vec::new());
        file.by_ref().take(512).read_to_end(&mut head)?;
        file.rewind()?;
        Ok((BufReader::new(file), head))
    };
    let (file, head) = open().context("read the archive", archive).map_err(UnpackError::Machine)?;
    let name = archive.to_string_lossy().to_ascii_lowercase();
    let marked = UNREADABLE_MARKS.iter().find(|(mark, _)| head.starts_with(mark)).map(|&(_, kind)| kind);
    let named = UNREADABLE.iter().find(|suffix| name.ends_with(*suffix)).and_then(|suffix| suffix.get(1..));
    if head.get(257..262) == Some(b"ustar") {
        tar::read(file, target)
    } else if head.starts_with(b"\x1f\x8b") {
        tar::read(MultiGzDecoder::new(file), target)
    } else if head.starts_with(b"PK") {
        zip::read(file, target)
    } else if let Some(kind) = marked.or(named) {
        let refusal = Diagnostic::new(format!("{kind} archives cannot be read"));
        Err(UnpackError::Archive(refusal.help("unpack it yourself, or pack it again as zip or tar.gz")))
    } else if name.ends_with(".tar") && !head.is_empty() {
        tar::read(file, target)
    } else {
        zip::read(file, target)
    }
}

/// Blames an error met while reading. A damaged offset makes a seek invalid; other system errors are ours.
fn unreadable(error: impl Into<io::Error>) -> UnpackError {
    let error: io::Error = error.into();
    if error.raw_os_error().is_some() && error.kind() != io::ErrorKind::InvalidInput {
        return UnpackError::Machine(Diagnostic::new(format!("cannot read the archive: {error}")));
    }
    let damage = Diagnostic::new(format!("the archive is damaged: {}", escape_line(error.to_string())));
    UnpackError::Archive(damage.help("download it or pack it again"))
}

#[cfg(test)]
pub mod tests;
