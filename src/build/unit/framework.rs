//! The test frameworks. Those of Python and Java have a driver of ours, and the others are run by a command.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::Recipe;
use crate::language::NOTEBOOK;
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Framework {
    Pytest,
    Unittest,
    Doctest,
    Nbgrader,
    /// JUnit 5 where a test imports it, and otherwise JUnit 4.
    Junit,
    Command(Arc<Recipe>),
}

const DRIVEN: [(&str, Framework); 5] = [
    ("pytest", Framework::Pytest),
    ("unittest", Framework::Unittest),
    ("doctest", Framework::Doctest),
    ("nbgrader", Framework::Nbgrader),
    ("junit", Framework::Junit),
];

impl Framework {
    pub fn named(name: &str) -> Result<Self> {
        let mut all = Vec::from(DRIVEN);
        all.extend(
            Recipe::built_in().iter().map(|recipe| (recipe.name.as_str(), Self::Command(recipe.clone()))),
        );
        if let Some((_, framework)) = all.iter().find(|(own, _)| *own == name) {
            return Ok(framework.clone());
        }
        let names = Vec::from_iter(all.iter().map(|(name, _)| *name));
        let help = format!("it is one of {}; for any other, write `command` and `report`", names.join(", "));
        Err(Diagnostic::new(format!("unknown framework `{name}`")).help(help))
    }

    pub fn recipe(&self) -> Option<&Arc<Recipe>> {
        match self {
            Self::Command(recipe) => Some(recipe),
            _ => None,
        }
    }

    /// A problem's own command has none.
    pub fn language(&self) -> Option<&str> {
        match self {
            Self::Command(recipe) => recipe.language.as_deref(),
            Self::Junit => Some("java"),
            _ => Some("python"),
        }
    }

    /// Going by its name alone.
    pub fn may_hold_tests(&self, file: &Path) -> bool {
        let extension = file.extension().unwrap_or_default();
        match self {
            Self::Command(recipe) => {
                recipe.is_source(file) && !recipe.is_brought(file) && !recipe.is_setting(file)
            }
            Self::Junit => extension == "java",
            Self::Nbgrader => extension == NOTEBOOK,
            _ => extension == "py" && !["conftest.py", "__init__.py"].iter().any(|name| file.ends_with(name)),
        }
    }

    /// Whether its tests stand in a file that is also the solution, or the starter. Only the tests are taken from it.
    pub fn has_tests_in_solution(&self) -> bool {
        matches!(self, Self::Doctest | Self::Nbgrader)
    }

    pub fn how_to_write_tests(&self) -> &'static str {
        match self {
            Self::Pytest => "a test is a function whose name starts with `test`",
            Self::Unittest => "a test is a method of a `unittest.TestCase` whose name starts with `test`",
            Self::Doctest => "a test is a docstring with an example, which starts with `>>>`",
            Self::Nbgrader => "a test is a cell that nbgrader's toolbar marks as `Autograder tests`",
            Self::Junit => "a test is a method marked `@Test`",
            Self::Command(_) => {
                "list the files that hold the tests, and see that the framework's own command runs them"
            }
        }
    }

    pub fn debian_packages(&self) -> Vec<&str> {
        match self {
            Self::Pytest => vec!["python3-pytest"],
            Self::Unittest | Self::Doctest => Vec::new(),
            Self::Nbgrader => vec!["python3-ipython"],
            Self::Junit => vec!["junit4", "junit5"],
            Self::Command(recipe) => recipe.packages.iter().map(String::as_str).collect(),
        }
    }
}
