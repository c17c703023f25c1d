//! Problems that tests make at run time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Catalog, Parts, Problem};
use crate::problem::config::{Settings, Workspace};
use crate::support::diagnostic::Result;
use crate::support::file::RealPath;

/// A temporary folder, with a cache beside it.
pub struct Tree {
    top: Arc<tempfile::TempDir>,
    pub root: PathBuf,
}

impl Tree {
    /// `files` are paths with spaces between them. Each holds its own path.
    pub fn of(files: &str) -> Self {
        let top = Arc::new(tempfile::tempdir().unwrap());
        let root = top.path().real().unwrap().join("root");
        std::fs::create_dir(&root).unwrap();
        files.split_whitespace().fold(Self { top, root }, |tree, path| tree.with(path, path))
    }

    /// Adds `NAME.in` and `NAME.ans` under `folder` for each of the names.
    pub fn pairs(self, folder: &str, names: &str) -> Self {
        let files =
            names.split_whitespace().flat_map(|name| ["in", "ans"].map(|end| format!("{name}.{end}")));
        files.fold(self, |tree, file| tree.with(Path::new(folder).join(file), "1\n"))
    }

    pub fn with(self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.place(path), content).unwrap();
        self
    }

    pub fn link(self, path: &str, target: impl AsRef<Path>) -> Self {
        crate::support::file::symlink(target, self.place(path)).unwrap();
        self
    }

    fn place(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn catalog(&self, here: &str, flags: Settings) -> Catalog {
        let here = self.root.join(here);
        Catalog::new(&Workspace::find(&here).unwrap(), flags, &here, &self.top.path().join("cache"))
    }

    /// The whole tree as one problem.
    pub fn load(&self) -> Result<Problem> {
        let mut problems = self.catalog("", Settings::default()).select(&[".".into()])?.problems;
        assert_eq!(problems.len(), 1);
        let mut parts = Parts::clone(&*problems.remove(0)?);
        parts.origin.scratch.push(self.top.clone());
        Ok(parts.build())
    }
}

pub fn names(problem: &Problem) -> String {
    problem.tests.iter().map(|test| test.name.as_str()).collect::<Vec<_>>().join(" ")
}
