//! What is done with files in a different way on each system.

use std::fs::{File, Metadata};
use std::io::{self, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustix::fs::{MemfdFlags, SealFlags};

/// Reading and writing at an offset, which leaves the file's own offset alone.
pub use std::os::unix::fs::FileExt as AtOffset;
#[cfg(test)]
pub use std::os::unix::fs::symlink;

use crate::support::diagnostic::{Context, Diagnostic, Result};

pub trait RealPath {
    /// Absolute and with no link in it. Unlike `canonicalize`, it spells a path on Windows as compilers can read it.
    fn real(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// A file with no name, so that no path leads from it to the tests, and a full disk cannot cut it short.
pub fn memory_file() -> Result<File> {
    let file = rustix::fs::memfd_create("judge", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING);
    file.map(File::from).map_err(|error| Diagnostic::new(format!("cannot make a file in memory: {error}")))
}

/// A file in memory that holds `bytes`, ready to be read from its start.
pub fn memory_file_with(bytes: &[u8]) -> Result<File> {
    let file = memory_file()?;
    file.write_all_at(bytes, 0).context("write to memory", "memory")?;
    Ok(file)
}

/// A standard input that is at its end, and cannot be written to.
pub fn empty_input() -> Result<File> {
    let file = memory_file()?;
    seal(&file).context("make an empty input", "memory")?;
    Ok(file)
}

/// Makes a memory file read-only for good, and ready to be read from its start.
pub fn seal(mut file: &File) -> io::Result<()> {
    rustix::fs::fcntl_add_seals(file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
    file.rewind()
}

pub fn is_sealed(file: &File) -> bool {
    rustix::fs::fcntl_get_seals(file).is_ok_and(|seals| seals.contains(SealFlags::WRITE))
}

/// The same file, with its offset at the start.
pub fn rewound(mut file: &File) -> Result<&File> {
    file.rewind().map_err(|error| Diagnostic::new(format!("cannot reread a file: {error}")))?;
    Ok(file)
}

/// The first `count` bytes, whatever the file's offset.
pub fn head(file: &File, count: usize) -> Vec<u8> {
    let size = file.metadata().map_or(0, |meta| meta.len());
    let mut bytes = vec![0; count.min(size.try_into().unwrap_or(count))];
    match file.read_exact_at(&mut bytes, 0) {
        Ok(()) => bytes,
        Err(_) => Vec::new(),
    }
}

/// Equal for two paths that lead to one file.
pub fn identity(path: &Path) -> Option<(u64, u64)> {
    let meta = path.metadata().ok()?;
    Some((meta.dev(), meta.ino()))
}

/// When the file last changed. Unlike its time of modification, no tool can set this back.
pub fn change_time(meta: &Metadata) -> (i64, i64) {
    (meta.ctime(), meta.ctime_nsec())
}

/// A text that changes when the file does, and costs no reading of it.
pub fn stamp(path: &Path) -> String {
    let facts = match path.metadata() {
        Ok(meta) => format!("{} {} {}.{}", meta.ino(), meta.len(), meta.ctime(), meta.ctime_nsec()),
        Err(_) => "absent".to_owned(),
    };
    format!("{} {facts}", path.display())
}

/// Whether every program sees this path already, as one of the system's programs, libraries or devices.
pub fn is_system_path(path: &Path) -> bool {
    const SYSTEM: [&str; 8] =
        ["/usr/bin", "/usr/lib", "/usr/local/bin", "/bin", "/lib", "/dev", "/proc", "/sys"];
    SYSTEM.iter().any(|folder| path.starts_with(folder))
}

/// Whether the system's C library has a header of this name.
pub fn is_system_header(name: &Path) -> bool {
    Path::new("/usr/include").join(name).exists()
}

/// Where this binary is.
pub fn own_path() -> Result<PathBuf> {
    std::env::current_exe().context("find this program", "/proc/self/exe")
}

/// Tells this build of `judge` from any other, even of the same version. A copy that keeps its time of
/// modification, as on the nodes of a cluster, has the same identity.
pub fn own_identity() -> &'static str {
    static IDENTITY: OnceLock<String> = OnceLock::new();
    IDENTITY.get_or_init(|| {
        // This path leads to the running binary even when it has been replaced on disk since.
        let facts = Path::new("/proc/self/exe").metadata();
        let facts = facts.map(|meta| format!("{} {}.{}", meta.len(), meta.mtime(), meta.mtime_nsec()));
        format!("{} {}", env!("CARGO_PKG_VERSION"), facts.unwrap_or_default())
    })
}

/// A name that need not be UTF-8.
#[cfg(test)]
pub fn name_of_bytes(bytes: &[u8]) -> &std::ffi::OsStr {
    std::os::unix::ffi::OsStrExt::from_bytes(bytes)
}
