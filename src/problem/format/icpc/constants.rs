//! The `{{name}}` sequences of a package, filled in on copies of the files that hold them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use serde_json::Value;
use walkdir::WalkDir;

use crate::language::Source;
use crate::problem::format::Layers;
use crate::problem::{Grader, Parts, Rule};
use crate::support::diagnostic::{Context, Result};
use crate::support::units::Size;

/// A larger file is data, not source.
const LARGEST_SOURCE: Size = Size::mib(4);

/// Each sequence, braces included, with its value.
pub struct Constants(Vec<(String, String)>);

impl Constants {
    pub fn new(declared: &Option<BTreeMap<String, Value>>) -> Self {
        let mut all = Vec::new();
        let mut add = |name: &str, value: &Value| {
            all.push((
                ["{{", name, "}}"].concat(),
                value.as_str().map_or_else(|| value.to_string(), String::from),
            ));
        };
        for (name, value) in declared.iter().flatten() {
            let plain = value.get("value").unwrap_or(value);
            add(name, plain);
            add(&format!("{name}.value"), plain);
            for (variant, text) in value.as_object().into_iter().flatten() {
                add(&format!("{name}.{variant}"), text);
            }
        }
        Self(all)
    }

    pub fn fill(&self, text: &[u8]) -> Vec<u8> {
        self.0.iter().fold(text.to_owned(), |text, (sequence, value)| text.replace(sequence, value))
    }

    /// Points the problem at filled-in copies of those of its programs that use a constant.
    pub fn apply(&self, problem: &mut Parts, layers: Layers<'_>) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let scratch = layers.scratch()?;
        let judges = problem
            .judging
            .checkers
            .iter_mut()
            .chain(problem.task.interactor_mut())
            .map(|judge| &mut judge.source);
        let graders = problem.scoring.groups.iter_mut().filter_map(|group| match &mut group.rule {
            Rule::Graded { grader: Grader::Custom { source, .. }, .. } => Some(source),
            _ => None,
        });
        let filed = problem.jury.solutions.iter_mut().map(|solution| &mut solution.source);
        let programs = judges.chain(graders).chain(filed).chain(&mut problem.jury.validators);
        let paths = programs.filter_map(|source| match source {
            Source::Files(files) => Some(&mut files.path),
            _ => None,
        });
        for path in paths.chain(problem.requirements.includes.iter_mut().map(|(_, path)| path)) {
            let copy = scratch.path().join(path.strip_prefix(&problem.root).unwrap_or(Path::new("program")));
            if self.copy(path, &copy)? {
                *path = copy;
            }
        }
        problem.origin.secrets.push(scratch.path().to_owned());
        problem.origin.scratch.push(Arc::new(scratch));
        Ok(())
    }

    /// Whether the file or folder uses a constant, and so was copied.
    fn copy(&self, from: &Path, to: &Path) -> Result<bool> {
        let mut files: Vec<(PathBuf, Option<Vec<u8>>)> = Vec::new();
        for entry in WalkDir::new(from).follow_links(true) {
            let entry = entry.context("read the program", from)?;
            if entry.file_type().is_file() {
                let is_source = entry.metadata().is_ok_and(|meta| meta.len() <= LARGEST_SOURCE.0);
                let text =
                    is_source.then(|| fs::read(entry.path())).transpose().context("read", entry.path())?;
                let filled = text.and_then(|text| Some(self.fill(&text)).filter(|filled| *filled != text));
                files.push((entry.into_path(), filled));
            }
        }
        let is_needed = files.iter().any(|(_, filled)| filled.is_some());
        for (file, filled) in files.iter().filter(|_| is_needed) {
            let copy: PathBuf =
                to.join(file.strip_prefix(from).unwrap_or(Path::new(""))).components().collect();
            let write = || {
                fs::create_dir_all(copy.parent().unwrap_or(to))?;
                match filled {
                    _ if copy.exists() => Ok(()),
                    Some(text) => fs::write(&copy, text)
                        .and_then(|()| fs::set_permissions(&copy, file.metadata()?.permissions())),
                    None => fs::copy(file, &copy).map(drop),
                }
            };
            write().context("fill in the constants", &copy)?;
        }
        Ok(is_needed)
    }
}
