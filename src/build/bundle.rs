//! A copy of a program's files. Programs are built and run from copies, so nothing beside the originals is in reach.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use walkdir::WalkDir;

use super::cargo::Target;
use super::{Builder, java};
use crate::language::{Language, Linking};
use crate::support::archive::is_ignored;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::RealPath;
use crate::support::text::{self, pattern};
use crate::support::units::Size;

const MAX_FILES: usize = 10_000;
const MAX_SIZE: Size = Size::mib(256);
pub const MAX_SOURCE: Size = Size::mib(16);

/// Whether a file, by its real path, must not come along.
pub type Secrecy<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

/// Where the files that a source names may lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// In or under the source's folder.
    Folder,
    /// Also where a path such as `../lib/x.hpp` leads. Such a file's name starts with `..`, so the bundle is only
    /// a list, and must not be written.
    Outside,
}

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
        let folder = folder.real().context("read the folder", folder)?;
        let is_allowed = |path: &Path| match (path.real(), secrecy) {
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

    /// Adds the headers and modules that the files name, by their paths from `folder`.
    pub fn add_imports(
        &mut self,
        folder: &Path,
        language: &Language,
        reach: Reach,
        secrecy: Option<Secrecy>,
    ) -> Result<()> {
        let Ok(real_folder) = folder.real() else { return Ok(()) };
        let is_allowed = |name: &Path| {
            let Some(real) = folder.join(name).real().ok().filter(|real| real.is_file()) else {
                return false;
            };
            if is_plain(name) {
                return secrecy.is_none_or(|is_secret| real.starts_with(&real_folder) && !is_secret(&real));
            }
            // A link that is named like a header could lead to any problem's answer.
            let is_code = real.extension() == name.extension();
            let is_secret = secrecy.is_some_and(|is_secret| is_secret(&real));
            reach == Reach::Outside && name.is_relative() && is_code && !is_secret
        };
        let mut pending: Vec<PathBuf> = self.files.keys().cloned().collect();
        let mut tried = HashSet::new();
        while let Some(importer) = pending.pop() {
            let text = text::decode(&self.files[&importer]).text.into_owned();
            let is_class = language.links == Some(Linking::Classes);
            let declared = if is_class { java::declared_types(&text) } else { HashSet::new() };
            for import in language.imports(&text) {
                if declared.contains(&text[import.span.clone()]) {
                    continue;
                }
                let places =
                    import.paths.iter().flat_map(|path| [importer.with_file_name(path), path.clone()]);
                let places: Vec<PathBuf> = places.map(|path| tidy(&path)).collect();
                if !tried.insert(places.clone()) {
                    continue;
                }
                let exact = places.iter().find(|path| is_allowed(path)).cloned();
                let in_other_case = || {
                    places
                        .iter()
                        .filter_map(|path| find_ignoring_case(folder, path))
                        .find(|path| is_allowed(path))
                };
                let found = exact.or_else(|| import.is_quoted.then(in_other_case).flatten());
                let Some(name) = found.filter(|name| !self.files.contains_key(name)) else { continue };
                self.add_file(&name, &folder.join(&name))?;
                pending.push(name.clone());
                // Importing a module runs the own file of each package around it.
                for package in name.ancestors().skip(1).filter(|package| !package.as_os_str().is_empty()) {
                    for file in language.package_files.iter().map(|file| package.join(file)) {
                        if !self.files.contains_key(&file) && is_allowed(&file) {
                            self.add_file(&file, &folder.join(&file))?;
                            pending.push(file);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether a file or a folder has this name.
    pub fn holds(&self, name: &Path) -> bool {
        self.files.range(name.to_owned()..).next().is_some_and(|(next, _)| next.starts_with(name))
    }

    /// Adds a file in place of whatever is in its way: a file or folder of its name, or a file named as its folder.
    pub fn insert(&mut self, name: PathBuf, bytes: Vec<u8>) {
        if self.holds(&name) {
            self.files.retain(|other, _| !other.starts_with(&name));
        }
        for above in name.ancestors() {
            self.files.remove(above);
        }
        self.files.insert(name, bytes);
    }

    pub fn text(&self, name: &Path) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.files.get(name).map_or(&[], Vec::as_slice))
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
        self.imports_within(source, Reach::Folder)
    }

    /// The files and folders besides `source` on which its build depends.
    pub fn dependencies(&self, source: &Path) -> Vec<PathBuf> {
        let imports = self.imports_within(source, Reach::Outside).into_iter();
        let imports = imports.filter_map(|name| source.with_file_name(name).real().ok());
        let libraries = self.languages.for_file(source).into_iter().flat_map(|it| it.include.clone());
        let packages = Target::of(source).map(|target| target.folders()).unwrap_or_default();
        let cargo =
            packages.into_iter().flat_map(|folder| ["Cargo.toml", "src"].map(|part| folder.join(part)));
        imports.chain(libraries).chain(cargo.filter(|path| path.exists())).collect()
    }

    fn imports_within(&self, source: &Path, reach: Reach) -> Vec<PathBuf> {
        let mut bundle = Bundle::default();
        let name = source.file_name().unwrap_or_default();
        if let (Some(language), Ok(())) = (self.languages.for_file(source), bundle.add_file(name, source)) {
            // What cannot be read is the build's to report.
            let _ = bundle.add_imports(&source.with_file_name("."), language, reach, None);
        }
        bundle.files.into_keys().filter(|file| file != name).collect()
    }
}

/// Makes a source UTF-8 with plain line ends, however it was saved, and tells of the repair to the file `name`.
pub fn normalise(bytes: &mut Vec<u8>, name: &str) -> Option<String> {
    let decoded = text::decode(bytes);
    let is_wide = decoded.encoding == UTF_16LE || decoded.encoding == UTF_16BE;
    // Python and Ruby obey such a line, and would misread the file once it is converted.
    let declares_encoding = pattern!(r"\A(.*\n)?[ \t]*#.*coding[:=]\s*(?i:[a-tv-z])")
        .is_match(&decoded.text[..decoded.text.floor_char_boundary(1000)]);
    let is_converted = is_wide || !declares_encoding || decoded.has_bom;
    let repair = if decoded.encoding != UTF_8 && is_converted {
        Some(format!("converted {name} from {} to UTF-8", decoded.encoding.name()))
    } else if decoded.has_bom {
        Some(format!("removed the byte-order mark of {name}"))
    } else {
        let has_old_line_ends = bytes.contains(&b'\r') && !bytes.contains(&b'\n');
        has_old_line_ends.then(|| format!("converted the line ends of {name}"))
    };
    let text = if is_converted { decoded.text.as_bytes() } else { &bytes[..] };
    *bytes = text.replace("\r\n", "\n").replace("\r", "\n");
    repair
}

/// The file under `folder` that Windows and macOS would take this path for.
fn find_ignoring_case(folder: &Path, path: &Path) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for part in path {
        let names = folder.join(&found).read_dir().ok()?.flatten().map(|entry| entry.file_name());
        found.push(names.filter(|name| name.eq_ignore_ascii_case(part)).min()?);
    }
    Some(found)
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
            Component::ParentDir if tidied.file_name().is_some() || tidied.has_root() => drop(tidied.pop()),
            _ => tidied.push(part),
        }
    }
    tidied
}
