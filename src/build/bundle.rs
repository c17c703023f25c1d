//! A copy of a program's files. Programs are built and run from copies, so nothing beside the originals is in reach.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::Builder;
use crate::build::language::Language;
use crate::support::archive::is_ignored;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text;
use crate::support::units::Size;

const MAX_FILES: usize = 10_000;
const MAX_SIZE: Size = Size::mib(256);
const MAX_SOURCE: Size = Size::mib(16);

/// Whether a file, by its real path, must not come along.
pub type Secrecy<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

#[derive(Clone, Default)]
pub struct Bundle {
    /// By their paths inside the bundle.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    size: u64,
}

impl Bundle {
    pub fn add_file(&mut self, name: impl Into<PathBuf>, path: &Path) -> Result<()> {
        let meta = path.metadata().context("read the program", path)?;
        if !meta.is_file() {
            return Err(Diagnostic::new("this is not a regular file").at(path));
        }
        self.size += meta.len();
        if self.size > MAX_SIZE.0 || self.files.len() >= MAX_FILES {
            let error =
                Diagnostic::new(format!("a program may have {MAX_FILES} files and {MAX_SIZE} at most"));
            return Err(error.at(path).help("name only the files that it needs"));
        }
        let mut bytes = Vec::with_capacity(meta.len() as usize + 1);
        File::open(path)
            .and_then(|it| it.take(MAX_SIZE.0).read_to_end(&mut bytes))
            .context("read the program", path)?;
        self.files.insert(name.into(), bytes);
        Ok(())
    }

    /// With `secrecy`, secrets and links that lead out of the folder stay behind.
    pub fn add_folder(&mut self, name: &Path, folder: &Path, secrecy: Option<Secrecy>) -> Result<()> {
        let folder = folder.canonicalize().context("read the folder", folder)?;
        let is_allowed = |path: &Path| match (path.canonicalize(), secrecy) {
            (Ok(real), Some(is_secret)) => real.starts_with(&folder) && !is_secret(&real),
            (real, _) => real.is_ok(),
        };
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0 || (!is_hidden && !is_ignored(entry.file_name()) && is_allowed(entry.path()))
        };
        for entry in
            WalkDir::new(&folder).follow_links(true).max_depth(32).into_iter().filter_entry(is_wanted)
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    self.add_file(
                        name.join(entry.path().strip_prefix(&folder).unwrap_or(name)),
                        entry.path(),
                    )?;
                }
                Err(error) if !error.path().is_some_and(Path::is_symlink) => {
                    return Err(error).context("read the folder", &folder);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Adds the headers and modules that the files name, where they lie in or under `folder`.
    pub fn add_imports(
        &mut self,
        folder: &Path,
        language: &Language,
        secrecy: Option<Secrecy>,
    ) -> Result<()> {
        let (Some(imports), Ok(real_folder)) = (&language.imports, folder.canonicalize()) else {
            return Ok(());
        };
        let is_allowed = |name: &Path| {
            let inside = |real: PathBuf| {
                secrecy.is_none_or(|is_secret| real.starts_with(&real_folder) && !is_secret(&real))
            };
            is_plain(name)
                && folder.join(name).is_file()
                && folder.join(name).canonicalize().is_ok_and(inside)
        };
        let extension = &language.extensions[0];
        let mut pending: Vec<PathBuf> = self.files.keys().cloned().collect();
        while let Some(importer) = pending.pop() {
            let text = text::decode(&self.files[&importer]).text.into_owned();
            for name in imports.captures_iter(&text).filter_map(|found| found.get(1)).map(|it| it.as_str()) {
                // Only a header is taken under the very name given. Anything else could be a test's answer.
                let exact = language.is_c_family() || name.ends_with(&format!(".{extension}"));
                let names = match exact {
                    true => vec![name.to_owned()],
                    false => vec![format!("{name}.{extension}"), format!("{name}/mod.{extension}")],
                };
                let places = names.iter().flat_map(|name| [importer.with_file_name(name), name.into()]);
                let found = places.map(|path| tidy(&path)).find(|path| is_allowed(path));
                if let Some(name) = found.filter(|name| !self.files.contains_key(name)) {
                    self.add_file(&name, &folder.join(&name))?;
                    pending.push(name);
                }
            }
        }
        Ok(())
    }

    /// Makes a source UTF-8 with plain line ends, however it was saved.
    pub fn normalise(&mut self, name: &Path) -> Result<()> {
        let Some(bytes) = self.files.get_mut(name) else { return Ok(()) };
        if bytes.len() as u64 > MAX_SOURCE.0 {
            let error = Diagnostic::new(format!("a source file may be {MAX_SOURCE} at most"));
            return Err(error.at(name).help("check that this is the file you meant"));
        }
        // Python reads a file that declares its encoding in that encoding.
        let declares = |line: &[u8]| {
            line.starts_with(b"#")
                && line.contains_str("coding")
                && !line.to_ascii_lowercase().contains_str("utf")
        };
        if !bytes.lines().take(2).any(declares) {
            *bytes = text::decode(bytes).text.replace("\r\n", "\n").replace('\r', "\n").into_bytes();
        }
        Ok(())
    }

    pub fn text(&self, name: &Path) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.files.get(name).map_or(&[], Vec::as_slice))
    }

    pub fn rename(&mut self, from: &Path, to: PathBuf) {
        if let Some(bytes) = self.files.remove(from) {
            self.files.insert(to, bytes);
        }
    }

    /// Of the files' names and content.
    pub fn digest(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (name, bytes) in &self.files {
            for part in [name.as_os_str().as_encoded_bytes(), bytes] {
                hasher.update(&part.len().to_le_bytes()).update(part);
            }
        }
        hasher.finalize().to_hex().to_string()
    }

    pub fn write(&self, folder: &Path) -> std::io::Result<()> {
        self.files.iter().try_for_each(|(name, bytes)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, bytes))
        })
    }
}

impl Builder {
    /// The headers and modules that go into a build with `source`, by their paths from its folder.
    pub fn imports(&self, source: &Path) -> Vec<PathBuf> {
        let (mut bundle, name) = (Bundle::default(), source.file_name().unwrap_or_default());
        if let (Some(language), Ok(())) = (self.languages.for_file(source), bundle.add_file(name, source)) {
            // What cannot be read is the build's to report.
            let _ = bundle.add_imports(&source.with_file_name("."), language, None);
        }
        bundle.files.into_keys().filter(|file| file != name).collect()
    }
}

/// Whether a path stays inside whatever it is joined to.
pub fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Without `.`, and without `..` where a folder comes before it.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            _ => tidied.push(part),
        }
    }
    tidied
}
