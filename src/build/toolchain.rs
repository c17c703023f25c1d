//! The tools of a language on this machine, found once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::compiler::Reuse;
use super::self_test::SelfTestError;
use super::{Builder, Purpose};
use crate::language::{Language, Tool};
use crate::submission::bundle::Bundle;
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{RealPath, own_path, stamp};
use crate::support::system::SYSTEM;

/// Where a system's packages, such as Debian's `python3-pytest`, are installed for.
const SYSTEM_PYTHON: &str = "/usr/bin/python3";

#[derive(Default)]
pub struct Toolchains {
    tools: Once<PathBuf, Result<Tool>>,
    /// By interpreter and package.
    python_packages: Once<(PathBuf, String), Option<PathBuf>>,
    /// The folder of each test framework that has been prepared.
    pub frameworks: Once<String, Result<PathBuf>>,
    /// By language.
    pub installed: Once<String, String>,
    /// By language, and by whether the compiler really ran.
    pub self_tests: Once<(String, Reuse), Result<(), SelfTestError>>,
}

/// Values that are each made once, however many threads ask.
pub struct Once<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Once<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + std::hash::Hash, V: Clone> Once<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().map(|mut cells| cells.entry(key).or_default().clone()).unwrap_or_default();
        cell.get_or_init(make).clone()
    }
}

impl Builder {
    /// The compiler, then the interpreter, where the language has them.
    pub fn tools(&self, language: &Language) -> Result<Vec<Tool>> {
        let find = |name: &str| {
            let found = Tool::on_path(name).ok_or_else(|| {
                let error =
                    Diagnostic::new(format!("`{name}` is not installed, and {} needs it", language.name));
                error.help(language.install.as_deref().unwrap_or("install it, or put its folder in PATH"))
            });
            self.locate(&found?)
        };
        language.tools().map(find).collect()
    }

    pub(super) fn locate(&self, found: &Path) -> Result<Tool> {
        // A script's `#!` line could otherwise have it exposed, with the bundled answers in it.
        if found.real().ok() == own_path().ok() {
            return Err(Diagnostic::new("`judge` itself cannot be run in the sandbox").at(found));
        } else if !Tool::can_locate(found) {
            return Tool::locate(found);
        }
        self.toolchains.tools.get(found.to_owned(), || {
            let key = format!("tool {}", Tool::circumstances(found));
            match self.cache.recall::<Tool>(&key).filter(|tool| tool.stamp == stamp(&tool.program)) {
                Some(tool) => Ok(tool),
                None => Tool::locate(found).inspect(|tool| self.cache.remember(&key, tool)),
            }
        })
    }

    /// An interpreter that has a package, and the folder where that lies: the language's own, or else the system's.
    pub(super) fn python_with(&self, language: &Language, package: &str) -> Result<Option<(Tool, PathBuf)>> {
        let system = || self.locate(SYSTEM_PYTHON.as_ref()).ok();
        let mut pythons =
            self.tools(language)?.pop().into_iter().chain(std::iter::once_with(system).flatten());
        Ok(pythons.find_map(|python| self.python_package(&python, package).map(|folder| (python, folder))))
    }

    /// The folder from which an interpreter imports a package, if it has that.
    pub(super) fn python_package(&self, python: &Tool, package: &str) -> Option<PathBuf> {
        let key = (python.program.clone(), package.to_owned());
        self.toolchains.python_packages.get(key, || python.python_package(package))
    }

    /// Whether programs in `language` keep root's right to read.
    pub fn lends_reading(&self, language: &Language) -> bool {
        let cancel = Cancel::default();
        let needs = self.tools(language).into_iter().flatten().flat_map(|tool| tool.needs);
        let build = self.store(&Bundle::default());
        self.runner.lends_reading(&self.view(needs.chain(build), Purpose::of_tool(&cancel)))
    }
}

/// Of the tools that assignments often need.
pub fn debian_package(program: &str) -> Option<&str> {
    match program {
        "mvn" => Some("maven"),
        "Rscript" => Some("r-base-core"),
        "sqlite3" => Some(program),
        "ninja" => Some("ninja-build"),
        "make" | "cmake" | "ant" | "valgrind" | "pycodestyle" | "flake8" | "pylint" | "mypy" | "black"
        | "checkstyle" | "cppcheck" | "clang" | "clang-format" | "clang-tidy" | "shellcheck" => Some(program),
        _ => None,
    }
}

impl Builder {
    /// A program that an assignment needs, by its name in `PATH`.
    pub fn program_on_path(&self, name: &str) -> Result<Tool> {
        let package = debian_package(name).unwrap_or(name);
        let missing = || {
            Diagnostic::new(format!("`{name}` is not installed, and the problem needs it")).help(format!(
                "install it, as with `{} {package}`, or put its folder in PATH",
                SYSTEM.installer
            ))
        };
        self.locate(&Tool::on_path(name).ok_or_else(missing)?)
    }

    pub(super) fn programs_on_path(&self, names: &[&str]) -> Result<Vec<Tool>> {
        names.iter().map(|name| self.program_on_path(name)).collect()
    }
}
