//! The files and folders that programs must not see.
//!
//! Every problem is hidden from the programs of every other, so with many problems nothing here may take time in
//! proportion to the whole set: it is shared and not copied, and searched and not scanned.

use crate::support::file::RealPath;
use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Real paths, in the batches in which they were added.
#[derive(Clone, Debug)]
pub struct Hidden(Vec<Arc<BTreeSet<PathBuf>>>);

impl Hidden {
    pub const NOTHING: &Self = &Self(Vec::new());

    /// These paths too, as far as they exist.
    pub fn and(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let real = paths.into_iter().filter_map(|path| path.as_ref().real().ok());
        let mut batches = self.0.clone();
        batches.push(Arc::new(real.collect()));
        Self(batches)
    }

    pub fn contains(&self, real: &Path) -> bool {
        self.0.iter().any(|batch| batch.contains(real))
    }

    /// The hidden paths that are this one, or hold it.
    pub fn around<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a Path> {
        real.ancestors().filter(|above| self.contains(above))
    }

    /// The hidden paths inside this folder.
    pub fn within<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.0.iter().flat_map(move |batch| {
            // Paths are ordered part by part, so a folder's content comes right after it.
            let later = batch.range::<Path, _>((Bound::Excluded(real), Bound::Unbounded));
            later.map(PathBuf::as_path).take_while(move |path| path.starts_with(real))
        })
    }
}
