//! A submission's files as they were read: all that resolving them needs, so that it touches no disk.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::ops::{Index, IndexMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundle::MAX_SOURCE;
use super::listing::{Content, Item};
use super::names::{self, file_name, stem};
use super::{MAX_NOTEBOOK, Notebook, mend_text, notebook, own_build};
use crate::language::{Language, Languages, NOTEBOOK};
use crate::results::Note;
use crate::support::file::head;
use crate::support::units::Size;
use crate::syntax::{DefinitionKind, Grammar, Outline, Reader, TokenKind, Unread};

/// The most source files in one submission, and their size together.
const MAX_SOURCES: usize = 2000;
const MAX_SOURCES_SIZE: Size = Size::mib(64);
/// An outline takes several times the memory of its source, so only this much of a submission gets them.
const MAX_OUTLINED: Size = Size::mib(8);
/// The most bytes in a path and in one of its names, beyond which a copy might not be written.
const MAX_PATH: usize = 1024;
const MAX_NAME: usize = 255;
/// How many bytes are read of a Makefile or the like, and of any other file that is no source.
const BUILD_FILE_BYTES: usize = 1 << 16;
const OTHER_FILE_BYTES: usize = 512;
const COMPILED: [&str; 11] = ["exe", "dll", "o", "obj", "gch", "pch", "pdb", "ilk", "class", "pyc", "jar"];

/// A file's place in its [`FileTree`]. The problem's own files are numbered on from the submission's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(super) usize);

#[derive(Default)]
pub struct FileTree {
    pub files: Vec<SubmittedFile>,
}

pub struct SubmittedFile {
    pub item: Item,
    /// For a source or a header.
    pub code: Option<Code>,
    /// In bytes, if it is no code and can be read.
    pub size: Option<u64>,
    /// Whether a compiler made it.
    pub is_compiled: bool,
    /// What it says, if it is a Makefile, a `pom.xml` or the like.
    pub build_text: String,
}

#[derive(Clone)]
pub struct Code {
    /// None for a header.
    pub language: Option<Arc<Language>>,
    /// The item's path, with its extension repaired.
    pub path: PathBuf,
    /// As it was given, but for a byte-order mark and its line ends.
    pub bytes: Arc<[u8]>,
    /// Empty where `unread` says why.
    pub outline: Arc<Outline>,
    pub unread: Option<Unread>,
    /// The name of the notebook whose code cells it is.
    pub notebook: Option<String>,
    /// How it was mended, to be listed if it is used.
    pub note: Option<Note>,
}

impl FileTree {
    pub fn read(items: Vec<Item>, languages: &Languages, reader: &Reader) -> Self {
        Self::read_as(items, None, languages, reader)
    }

    /// With a `language`, the first item is a source in that, whatever it is called.
    pub fn read_as(
        items: Vec<Item>,
        mut language: Option<&Arc<Language>>,
        languages: &Languages,
        reader: &Reader,
    ) -> Self {
        let is_alone = items.len() == 1;
        let mut tree = Self::default();
        let mut sources = 0;
        let mut size = 0;
        for item in items {
            let mut file = SubmittedFile::new(item);
            let is_hidden = !is_alone && names::is_hidden(file.path());
            match file.item.file().filter(|_| !is_hidden).and(code_path(
                &file.item,
                language.take(),
                languages,
            )) {
                Some((path, language)) if sources <= MAX_SOURCES && size <= MAX_SOURCES_SIZE.0 => {
                    file.read_code(path, language);
                    sources += 1;
                    size += file.code.as_ref().map_or(0, |code| code.bytes.len() as u64);
                }
                Some(_) => {}
                None => file.read_start(languages),
            }
            tree.files.push(file);
        }
        // Judging only some of the files could give a wrong zero.
        if sources > MAX_SOURCES || size > MAX_SOURCES_SIZE.0 {
            let why = format!(
                "the submission is over the limit of {MAX_SOURCES} source files or {MAX_SOURCES_SIZE}"
            );
            for file in tree.files.iter_mut().filter(|file| file.item.file().is_some()) {
                file.code = None;
                file.item.content = Content::Unreadable(why.clone());
            }
        }
        tree.set_notebooks_apart();
        tree.add_outlines(languages, reader);
        if !is_alone {
            tree.ignore_hidden();
        }
        tree
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len()).map(FileId)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &SubmittedFile)> {
        self.ids().zip(&self.files)
    }

    /// Its sources and headers.
    pub fn codes(&self) -> impl Iterator<Item = (FileId, &Code)> {
        self.iter().filter_map(|(id, file)| Some((id, file.code.as_ref()?)))
    }

    /// A notebook's script must not take the name of a script that lies beside it.
    fn set_notebooks_apart(&mut self) {
        let codes = self.files.iter_mut().filter_map(|file| file.code.as_mut());
        let (notebooks, scripts): (Vec<_>, Vec<_>) = codes.partition(|code| code.notebook.is_some());
        for notebook in notebooks {
            if scripts.iter().any(|script| script.path == notebook.path) {
                notebook.path.set_file_name(format!("{}_notebook.py", stem(&notebook.path)));
            }
        }
    }

    /// A hidden file is a tool's, unless a string in the code names it.
    fn ignore_hidden(&mut self) {
        let strings = self.codes().flat_map(|(_, code)| code.outline.all(TokenKind::Text));
        let named: HashSet<String> =
            strings.filter_map(|text| text.rsplit(['/', '\\']).next()).map(str::to_owned).collect();
        for file in
            self.files.iter_mut().filter(|file| file.item.file().is_some() && names::is_hidden(file.path()))
        {
            if !named.contains(file_name(file.path())) {
                *file = SubmittedFile::new(Item { content: Content::Ignored, ..file.item.clone() });
            }
        }
    }

    fn add_outlines(&mut self, languages: &Languages, reader: &Reader) {
        let mut size = 0;
        for code in self.files.iter_mut().filter_map(|file| file.code.as_mut()) {
            size += code.bytes.len() as u64;
            if size > MAX_OUTLINED.0 {
                code.unread = Some(Unread::TooLarge);
            } else {
                code.add_outline(languages, reader);
            }
        }
    }
}

impl Index<FileId> for FileTree {
    type Output = SubmittedFile;

    fn index(&self, id: FileId) -> &SubmittedFile {
        &self.files[id.0]
    }
}

impl IndexMut<FileId> for FileTree {
    fn index_mut(&mut self, id: FileId) -> &mut SubmittedFile {
        &mut self.files[id.0]
    }
}

/// The repaired path of a source with its language, or of a header with none.
fn code_path(
    item: &Item,
    language: Option<&Arc<Language>>,
    languages: &Languages,
) -> Option<(PathBuf, Option<Arc<Language>>)> {
    let path = PathBuf::from(&item.path);
    if language.is_some() {
        return Some((path, language.cloned()));
    }
    let path = languages.source_name(file_name(&path)).map_or(path.clone(), |name| path.with_file_name(name));
    languages.reading(&path)?;
    let language = languages.for_file(&path).cloned();
    Some((path, language))
}

impl SubmittedFile {
    fn new(mut item: Item) -> Self {
        if item.path.len() > MAX_PATH || item.path.split('/').any(|name| name.len() > MAX_NAME) {
            item.content = Content::Unreadable("its name is too long".into());
        }
        Self { item, code: None, size: None, is_compiled: false, build_text: String::new() }
    }

    pub fn path(&self) -> &Path {
        self.code.as_ref().map_or(self.item.path.as_ref(), |code| &code.path)
    }

    fn read_start(&mut self, languages: &Languages) {
        let Some(Ok(file)) = self.item.file().map(File::open) else { return };
        let path = Path::new(&self.item.path);
        let is_project_file = languages.all().iter().any(|language| language.is_project_file(path));
        let is_build_file = is_project_file || own_build::is_build_file(path);
        let start = head(&file, if is_build_file { BUILD_FILE_BYTES } else { OTHER_FILE_BYTES });
        let extension = path.extension().unwrap_or_default();
        let has_such_name = COMPILED.iter().any(|compiled| extension.eq_ignore_ascii_case(compiled));
        self.is_compiled = is_executable(&start) || (has_such_name && start.contains(&0));
        self.size = file.metadata().ok().map(|metadata| metadata.len());
        if is_build_file {
            self.build_text = String::from_utf8_lossy(&start).into_owned();
        }
    }

    fn read_code(&mut self, path: PathBuf, language: Option<Arc<Language>>) {
        let Some(file) = self.item.file() else { return };
        match Code::read(file, file_name(self.item.path.as_ref()), path, language) {
            Ok(code) => self.code = Some(code),
            Err(why) => self.item.content = Content::Unreadable(why),
        }
    }
}

fn is_executable(start: &[u8]) -> bool {
    start.starts_with(b"\x7fELF") || start.starts_with(b"\xcf\xfa\xed\xfe")
}

impl Code {
    /// `shown` is the file's name as it was handed in. The error completes a sentence about the file.
    pub(super) fn read(
        file: &Path,
        shown: &str,
        path: PathBuf,
        language: Option<Arc<Language>>,
    ) -> Result<Self, String> {
        let is_notebook =
            shown.to_lowercase().trim_end().trim_end_matches(".txt").ends_with(&format!(".{NOTEBOOK}"));
        let limit = if is_notebook { MAX_NOTEBOOK } else { MAX_SOURCE };
        let mut bytes = Vec::new();
        let read = File::open(file).and_then(|file| file.take(limit.0 + 1).read_to_end(&mut bytes));
        if read.map_err(|error| format!("it cannot be read: {error}"))? as u64 > limit.0 {
            return Err(format!("it is larger than such a file may be, which is {limit} at most"));
        }
        let mut note = mend_text(&mut bytes, shown);
        let notebook = is_notebook.then(|| shown.to_owned());
        if is_notebook {
            bytes = Notebook::read(&bytes)?.script().into();
            note = Some(Note::TookCodeCells { notebook: shown.to_owned() });
        }
        let code = Self {
            language,
            path,
            bytes: bytes.into(),
            outline: Arc::default(),
            unread: None,
            notebook,
            note,
        };
        // It may be UTF-16 without its mark, and no zero may rest on a guess at that.
        if code.is_binary() && !is_executable(&code.bytes) && !code.bytes.starts_with(b"MZ") {
            return Err("it is not plain text; a source must be saved as UTF-8".into());
        }
        Ok(code)
    }

    pub(super) fn add_outline(&mut self, languages: &Languages, reader: &Reader) {
        let language = self.language.as_ref().or(languages.reading(&self.path));
        let Some(language) = language.filter(|_| !self.is_binary()) else { return };
        match reader.outline(&language.dialect, &self.bytes) {
            Ok(outline) => self.outline = Arc::new(outline),
            Err(why) => self.unread = Some(why),
        }
    }

    /// Whether it is a source that `language` takes.
    pub fn is_in(&self, language: &Language) -> bool {
        self.language.as_ref().is_some_and(|own| language.accepts(own))
    }

    /// Whether it is no text at all, whatever its name says.
    pub fn is_binary(&self) -> bool {
        self.bytes.iter().take(256).any(|&byte| byte == 0)
    }

    /// Whether it is run cell by cell.
    pub fn has_cells(&self) -> bool {
        let is_python =
            self.language.as_ref().is_some_and(|own| own.dialect.grammar == Some(Grammar::Python));
        self.notebook.is_some() || (is_python && notebook::is_exported(&self.outline.text))
    }

    pub fn has_main(&self) -> bool {
        !self.outline.mains.is_empty()
    }

    /// Its path under the name that its compiler insists on, as `javac` does.
    pub fn required_path(&self) -> PathBuf {
        let is_java = self.language.as_ref().is_some_and(|own| own.dialect.grammar == Some(Grammar::Java));
        match java_file_name(&self.outline, stem(&self.path)) {
            Some(name) if is_java => self.path.with_file_name(name),
            _ => self.path.clone(),
        }
    }
}

/// A Java file is named after its public class. A compact file is itself a class, so it needs a name that a class
/// can have. None where its own `stem` will do.
pub fn java_file_name(outline: &Outline, stem: &str) -> Option<String> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
    if outline.at_top(DefinitionKind::Function, "main").is_some() {
        // No keyword has a capital letter.
        let is_usable = stem.starts_with(char::is_uppercase) && stem.chars().all(is_letter);
        return (!is_usable).then(|| format!("Main_{}.java", stem.replace(|letter| !is_letter(letter), "_")));
    }
    let (_, class) =
        outline.members(None).find(|(_, top)| top.kind == DefinitionKind::Type && top.is_public)?;
    let name = outline.at(&class.name);
    (!name.is_empty() && name.len() < 200 && name.chars().all(is_letter)).then(|| format!("{name}.java"))
}
