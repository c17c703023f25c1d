//! The levels of isolation, and why one may not be had.

use std::fmt;

use crate::support::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Namespaces,
    Landlock,
    Limits,
}

impl Level {
    /// The strongest first.
    pub const ALL: [Self; 3] = [Self::Namespaces, Self::Landlock, Self::Limits];

    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Limits => "limits",
        }
    }

    pub fn protection(self) -> &'static str {
        match self {
            Self::Namespaces => "your files, the answers, the network and other processes are out of sight",
            Self::Landlock => {
                "your files, the answers, the network and other processes are out of reach, \
                 but file names and sizes are visible"
            }
            Self::Limits => {
                "time, memory and output are limited, but a program can read the answers, \
                 change your files and use the network"
            }
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The level in force, and why each stronger one is not.
#[derive(Clone, Debug)]
pub struct Isolation {
    pub level: Level,
    pub refusals: Vec<Refusal>,
}

impl Isolation {
    /// The one warning that a fallback deserves.
    pub fn warning(&self) -> Option<Diagnostic> {
        let remedy = self.refusals.first()?.remedy;
        let causes = Refusal::list(&self.refusals);
        let level = self.level;
        Some(Diagnostic::new(format!("{causes}; using `{level}`: {}", level.protection())).help(remedy))
    }
}

/// A level that this machine refused.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub level: Level,
    /// The step that failed, and the system's error.
    pub cause: String,
    pub remedy: &'static str,
}

impl Refusal {
    /// The error for when no level that would do can be had.
    pub(super) fn of_all(refusals: &[Self]) -> Diagnostic {
        Diagnostic::new(Self::list(refusals)).help(refusals.first().map_or("", |first| first.remedy))
    }

    fn list(refusals: &[Self]) -> String {
        let describe =
            |Self { level, cause, .. }: &Self| format!("isolation by `{level}` is not available: {cause}");
        refusals.iter().map(describe).collect::<Vec<_>>().join("; ")
    }
}
