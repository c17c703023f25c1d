//! Packs problems for others to use, with a file for each destination.

pub mod contest;
pub mod gradescope;
pub mod students;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::problem::config::SIZE_LIMIT;
use crate::support::archive::{self, ZipMember};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text;

/// A zip that is yet to be written.
#[derive(Default)]
pub struct Package {
    /// By name. A later one replaces an earlier one.
    members: BTreeMap<String, ZipMember>,
    /// What the user should know before passing it on.
    pub warnings: Vec<Diagnostic>,
}

impl Package {
    pub fn write(self, path: &Path) -> Result<()> {
        archive::write_zip(path, &Vec::from_iter(self.members.into_values()))
    }

    fn add(&mut self, member: ZipMember) {
        self.members.insert(member.name.clone(), member);
    }

    /// Whether a file or a folder has this name.
    fn holds(&self, name: &str) -> bool {
        self.members.keys().any(|member| Path::new(member).starts_with(name))
    }

    fn add_path(&mut self, name: &str, path: &Path) -> Result<()> {
        members(name, path)?.into_iter().for_each(|(name, file)| self.add(ZipMember::file(name, file)));
        Ok(())
    }
}

/// A file, or all the files under a folder, if there is such a thing, each with its name. Links are followed.
fn members(name: &str, path: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut members = Vec::new();
    if !path.exists() {
        return Ok(members);
    }
    let walk = WalkDir::new(path).follow_links(true).into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !archive::is_ignored(entry.file_name())) {
        let entry = entry.context("read the problem", path)?;
        if entry.file_type().is_file() {
            let inner = entry.path().strip_prefix(path).unwrap_or(Path::new(""));
            members.push((joined(name, inner), entry.into_path()));
        }
    }
    Ok(members)
}

/// A name in the zip.
fn joined(folder: &str, inner: &Path) -> String {
    let parts = inner.iter().map(|part| part.to_string_lossy());
    parts.fold(folder.to_owned(), |name, part| format!("{name}/{part}"))
}

/// The keys of a file of settings that has been loaded before, or none if there is no such file.
fn read_table(path: &Path) -> Result<toml::Table> {
    if !path.exists() {
        return Ok(toml::Table::new());
    }
    text::read(path, SIZE_LIMIT)?
        .parse()
        .map_err(|error: toml::de::Error| Diagnostic::new(error.message()).at(path))
}
