//! Where a program comes from. Submissions, checkers, interactors, generators and validators are all this.

use std::path::{Path, PathBuf};

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Source {
    Files(Files),
    /// A command line, split into words.
    Command(Vec<String>),
    /// A program inside this binary, such as `xyzzy/reference`.
    Builtin(String),
}

/// A source file, a source folder, a ready executable or a script with a shebang.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Files {
    pub path: PathBuf,
    /// The language's name, where the extension is not to decide.
    pub language: Option<String>,
    /// The main file or class, where the package names it.
    pub entry: Option<String>,
    /// Files from elsewhere to lay beside the source, such as a package's `testlib.h`.
    pub extras: Vec<PathBuf>,
}

impl Source {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self::Files(Files { path: path.into(), ..Files::default() })
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Files(files) => Some(&files.path),
            Self::Command(_) | Self::Builtin(_) => None,
        }
    }
}
