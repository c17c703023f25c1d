//! Bytes that a test holds: a file on disk, or a text that was made just now.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::diagnostic::{Context, Result};
use super::file::memory_file_with;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    path: PathBuf,
    /// Present when nothing lies at the path.
    bytes: Option<Arc<[u8]>>,
}

impl Data {
    /// `name` stands for its path in messages.
    pub fn in_memory(name: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        Self { path: name.into(), bytes: Some(bytes.into()) }
    }

    /// Where it lies, or what it is called if it lies in memory. To read it, use [`Data::open`].
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that holds it, unless it lies in memory.
    pub fn file(&self) -> Option<&Path> {
        self.bytes.is_none().then_some(&self.path)
    }

    /// A file with an offset of its own. `action` completes "cannot ..." in an error.
    pub fn open(&self, action: &str) -> Result<File> {
        match &self.bytes {
            Some(bytes) => memory_file_with(bytes),
            None => File::open(&self.path).context(action, &self.path),
        }
    }
}

impl From<PathBuf> for Data {
    fn from(path: PathBuf) -> Self {
        Self { path, bytes: None }
    }
}
