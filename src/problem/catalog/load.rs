//! Loads the problems at a location, and gives each its name and the address that finds it again.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::search::Search;
use super::{Catalog, DEPTH, Location, bundled};
use crate::problem::config::{Settings, Workspace};
use crate::problem::format::{self, Layers, cph};
use crate::problem::{Parts, folder};
use crate::support::archive;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{RealPath, slashed};

impl Catalog {
    pub(super) fn load(&self, place: &Location) -> Vec<Result<Parts>> {
        let layers = Layers {
            flags: &self.flags,
            defaults: &self.workspace.defaults,
            languages: &self.workspace.languages,
            cache: &self.cache,
        };
        let loaded = match place {
            Location::Folder(path) => self.load_folder(path, layers),
            Location::Cph(file) => cph::load(file, layers),
            Location::Bundled(name) => bundled::unpack(&self.cache).and_then(|all| {
                // A workspace's defaults are for its own problems.
                let problem =
                    format::load(&all.join(name), Layers { defaults: &Settings::default(), ..layers })?;
                Ok(read_only(problem, &self.cache.join("problems")))
            }),
            Location::Archive(path, inner) => {
                return self.load_archive(path, inner, layers).unwrap_or_else(|error| vec![Err(error)]);
            }
        };
        vec![loaded.map(|mut problem| {
            problem.name = place.name();
            problem.origin.address = self.address(place);
            problem
        })]
    }

    /// A problem has the defaults of its own workspace from wherever it is named.
    fn load_folder(&self, path: &Path, layers: Layers<'_>) -> Result<Parts> {
        if self.collection().is_some_and(|collection| path.starts_with(collection)) {
            return format::load(path, layers);
        }
        let home = Workspace::find(path)?;
        format::load(
            path,
            if home.root.is_some() { Layers { defaults: &home.defaults, ..layers } } else { layers },
        )
    }

    fn load_archive(&self, path: &Path, inner: &Path, layers: Layers<'_>) -> Result<Vec<Result<Parts>>> {
        let whole = Location::Archive(path.to_owned(), PathBuf::new());
        let scratch = Arc::new(layers.scratch()?);
        let top = scratch.path().join("package");
        let warnings = archive::unpack(path, &top)?;
        let mut roots = Search::thorough().problems(&top.join(inner), DEPTH);
        if roots.is_empty() {
            roots.push(top.join(inner));
        }
        // Messages name the archive, not a copy that is gone when they are read.
        let in_archive = |copy: &Path| match copy.strip_prefix(&top) {
            Ok(within) => path.join(within).components().collect(),
            Err(_) => copy.to_owned(),
        };
        let relocate = |diagnostic: Diagnostic| Diagnostic {
            path: diagnostic.path.as_deref().map(in_archive),
            ..diagnostic
        };
        let load = |root: &PathBuf| {
            let mut problem = read_only(format::load(root, layers).map_err(relocate)?, path);
            problem.name = whole.name();
            if *root == top {
                problem.toolchain.program_name = whole.name();
            }
            problem.origin.address = self.address(&whole);
            problem.origin.shown_root = in_archive(&problem.root);
            if roots.len() > 1 || !inner.as_os_str().is_empty() {
                problem.name = folder::name_of(root);
                problem.origin.address += &format!("/{}", slashed(root.strip_prefix(&top).unwrap_or(root)));
            }
            problem.origin.secrets.push(scratch.path().to_owned());
            problem.origin.secrets.retain(|secret| !secret.starts_with(&top));
            problem.origin.scratch.push(scratch.clone());
            problem.diagnostics.warnings.extend(warnings.iter().cloned());
            for list in [
                &mut problem.diagnostics.faults,
                &mut problem.diagnostics.warnings,
                &mut problem.diagnostics.remarks,
            ] {
                *list = list.drain(..).map(relocate).collect();
            }
            Ok(problem)
        };
        Ok(roots.iter().map(load).collect())
    }

    pub(super) fn address(&self, place: &Location) -> String {
        let path = match place {
            Location::Folder(path) | Location::Archive(path, _) | Location::Cph(path) => path,
            Location::Bundled(name) => return name.clone(),
        };
        match path.strip_prefix(&self.here) {
            _ if path.parent() == self.collection() && !place.name().starts_with('-') => place.name(),
            Ok(inner) if inner.as_os_str().is_empty() => ".".to_owned(),
            Ok(inner) => format!("./{}", slashed(inner)),
            Err(_) => path.display().to_string(),
        }
    }
}

/// Results are told apart by their problem's name, so problems that share one go by their addresses.
pub(super) fn tell_apart(loaded: &mut [Result<Parts>]) {
    let mut uses = HashMap::<String, usize>::new();
    for problem in loaded.iter().flatten() {
        *uses.entry(problem.name.clone()).or_default() += 1;
    }
    for problem in loaded.iter_mut().flatten().filter(|problem| uses[&problem.name] > 1) {
        problem.name = problem.origin.address.trim_start_matches("./").to_owned();
    }
}

/// A problem that is a copy of `origin`, so that nothing added to it would last.
fn read_only(mut problem: Parts, origin: &Path) -> Parts {
    if let Ok(origin) = origin.real() {
        problem.origin.secrets.retain(|secret| !secret.starts_with(&origin));
        problem.origin.secrets.push(origin);
    }
    problem.origin.new_tests = None;
    problem
}
