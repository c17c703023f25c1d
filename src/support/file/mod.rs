//! What is done with files in a different way on each system.

mod local_names;
mod memory;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use local_names::{LocalNames, folded};
pub use memory::is_sealed;
pub use system::*;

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

/// With `/` between its parts on every system, as names stand in results.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A file with no name, so that no path leads from it to the tests. On Linux a full disk cannot cut it short.
pub fn memory_file() -> Result<File> {
    memory::create().map_err(|error| Diagnostic::new(format!("cannot make a file in memory: {error}")))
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

/// Makes a memory file ready to be read from its start and, where the system can, read-only for good.
pub fn seal(mut file: &File) -> io::Result<()> {
    memory::seal(file)?;
    file.rewind()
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

/// A text that changes when the file does, and costs no reading of it.
pub fn stamp(path: &Path) -> String {
    let facts = match path.metadata() {
        Ok(meta) => format!("{} {} {:?}", serial_number(&meta), meta.len(), change_time(&meta)),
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
    // macOS and Windows keep them in a place that only the compiler knows.
    let is_standard = super::text::pattern!(
        r"^(assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|signal|std(arg|bool|def|int|io|lib)|string|time|unistd|wchar)\.h$"
    );
    is_standard.is_match(&name.to_string_lossy()) || Path::new("/usr/include").join(name).exists()
}

/// Where this binary is.
pub fn own_path() -> Result<PathBuf> {
    std::env::current_exe().and_then(|path| path.real()).context("find this program", "judge")
}

/// Tells this build of `judge` from any other, even of the same version. A copy that keeps its time of
/// modification, as on the nodes of a cluster, has the same identity.
pub fn own_identity() -> &'static str {
    static IDENTITY: OnceLock<String> = OnceLock::new();
    IDENTITY.get_or_init(|| {
        // On Linux this path leads to the running binary even when it has been replaced on disk since.
        let meta = Path::new("/proc/self/exe").metadata().or_else(|_| std::env::current_exe()?.metadata());
        let facts = meta.map(|meta| format!("{} {:?}", meta.len(), meta.modified().ok()));
        format!("{} {}", env!("CARGO_PKG_VERSION"), facts.unwrap_or_default())
    })
}
