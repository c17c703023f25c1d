//! The Cargo project around a Rust file: which program the file is, and which files building it takes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use toml::{Table, Value};
use walkdir::{DirEntry, WalkDir};

use crate::submission::bundle::{Bundle, MAX_SOURCE, Secrecy};
use crate::support::diagnostic::Result;
use crate::support::file::RealPath;
use crate::support::path::normalised;
use crate::support::{archive, text};

const MANIFEST: &str = "Cargo.toml";

/// What marks a folder as a vendored crate, which needs all of its files.
const VENDORED: &str = ".cargo-checksum.json";

/// One program of a package. Its paths are real.
pub struct Target {
    pub name: String,
    pub source: PathBuf,
    pub package: PathBuf,
}

impl Target {
    /// None for a file that merely lies under some project.
    pub fn of(source: &Path) -> Option<Self> {
        let source = source.real().ok()?;
        let package = source.ancestors().skip(1).find(|folder| folder.join(MANIFEST).is_file())?.to_owned();
        let manifest = table(&package.join(MANIFEST))?;
        let inner = source.strip_prefix(&package).ok()?;
        let mut programs = manifest.get("bin").and_then(Value::as_array).into_iter().flatten();
        let is_it = |bin: &&Value| {
            bin.get("path").and_then(Value::as_str).is_some_and(|it| normalised(it.as_ref()) == inner)
        };
        let parts: Vec<&str> = inner.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
        let name = match (programs.find(is_it), &parts[..]) {
            (Some(listed), _) => listed.get("name")?.as_str()?,
            (None, ["src", "main.rs"]) => manifest.get("package")?.get("name")?.as_str()?,
            (None, ["src", "bin", file]) => file.strip_suffix(".rs")?,
            (None, ["src", "bin", folder, "main.rs"]) => folder,
            (None, _) => return None,
        };
        Some(Self { name: name.to_owned(), source, package })
    }

    /// The package, its workspace, and the packages that they name by their paths.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let mut folders = BTreeSet::new();
        let mut pending = vec![self.package.clone()];
        while let Some(folder) = pending.pop() {
            let Some(manifest) = table(&folder.join(MANIFEST)).filter(|_| !folders.contains(&folder)) else {
                continue;
            };
            let is_workspace =
                |above: &&Path| table(&above.join(MANIFEST)).is_some_and(|it| it.contains_key("workspace"));
            pending.extend(folder.ancestors().find(is_workspace).map(Path::to_owned));
            pending.extend(paths_in(&manifest).into_iter().filter_map(|path| folder.join(path).real().ok()));
            folders.insert(folder);
        }
        folders
    }

    /// The code and the settings, and the folder at which their names start. No other file comes along, since it
    /// could be a test's answer.
    pub fn bundle(&self, secrecy: Option<Secrecy>) -> Result<(Bundle, PathBuf)> {
        let folders = self.folders();
        let holds_all = |above: &&Path| folders.iter().all(|folder| folder.starts_with(above));
        let root = self.package.ancestors().find(holds_all).unwrap_or(&self.package);
        let is_entered = |entry: &DirEntry| {
            let is_litter = archive::is_ignored(entry.file_name()) || archive::is_generated(entry.path());
            entry.depth() == 0 || !entry.file_type().is_dir() || !is_litter
        };
        let mut paths = BTreeSet::new();
        for folder in &folders {
            let entries = WalkDir::new(folder).into_iter().filter_entry(is_entered).flatten();
            paths.extend(entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path));
        }
        let vendored: Vec<&Path> =
            paths.iter().filter(|it| it.ends_with(VENDORED)).filter_map(|it| it.parent()).collect();
        let mut bundle = Bundle::default();
        for path in &paths {
            let is_code = path.extension() == Some("rs".as_ref()) || is_setting(path);
            let is_needed = is_code || vendored.iter().any(|folder| path.starts_with(folder));
            if is_needed && (*path == self.source || secrecy.is_none_or(|is_secret| !is_secret(path))) {
                bundle.add_file(path.strip_prefix(root).unwrap_or(path), path)?;
            }
        }
        Ok((bundle, root.to_owned()))
    }
}

/// Whether the file says what the dependencies are, or how they are built.
pub fn is_setting(path: &Path) -> bool {
    [MANIFEST, "Cargo.lock", ".cargo/config.toml"].iter().any(|name| path.ends_with(name))
}

pub fn table(path: &Path) -> Option<Table> {
    text::read(path, MAX_SOURCE).ok()?.parse().ok()
}

/// Every `path` in a manifest's tables, at any depth.
fn paths_in(table: &Table) -> Vec<&str> {
    let inner = table.values().filter_map(Value::as_table).flat_map(paths_in);
    table.get("path").and_then(Value::as_str).into_iter().chain(inner).collect()
}
