//! Reads a hand-in's sources and repairs how they were saved, in memory: the originals are never changed.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::listing::{Content, Item};
use super::names::{self, file_name, stem};
use super::notebook;
use crate::build::bundle::{MAX_SOURCE, normalise};
use crate::language::{Language, Languages};
use crate::support::file::head;
use crate::support::text::pattern;
use crate::support::units::Size;

/// The most source files in one hand-in, and their size together.
const MAX_SOURCES: usize = 2000;
const MAX_SOURCES_SIZE: Size = Size::mib(64);

/// The most bytes in a path and in one of its names, beyond which a copy might not be written.
const MAX_PATH: usize = 1024;
const MAX_NAME: usize = 255;

#[derive(Debug)]
pub struct SubmittedFile {
    pub item: Item,
    /// For a source file or a header.
    pub code: Option<Code>,
}

#[derive(Clone, Debug)]
pub struct Code {
    /// None for a header.
    pub language: Option<Arc<Language>>,
    /// The item's path, with its extension repaired.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// To be listed if the file is used.
    pub repair: Option<String>,
    /// Whether it is the problem's, and not the student's.
    pub is_given: bool,
}

impl Code {
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// Whether it is a source that `language` takes.
    pub fn is_in(&self, language: &Language) -> bool {
        self.language.as_ref().is_some_and(|own| language.accepts(own))
    }

    pub fn is_notebook(&self) -> bool {
        notebook::origin(&self.text()).is_some()
    }

    /// Whether it is no text at all, whatever its name says.
    pub fn is_binary(&self) -> bool {
        self.bytes.iter().take(256).any(|&byte| byte == 0)
    }
}

impl SubmittedFile {
    pub fn path(&self) -> &Path {
        self.code.as_ref().map_or(self.item.path.as_ref(), |code| &code.path)
    }

    /// Whether a compiler made it.
    pub fn is_compiled(&self) -> bool {
        let has_such_name =
            pattern!(r"(?i)\.(exe|dll|o|obj|gch|pch|pdb|ilk|class|pyc|jar)$").is_match(&self.item.path);
        let Some(file) = self.item.file().and_then(|path| File::open(path).ok()) else { return false };
        let start = head(&file, 512);
        let is_executable = [b"\x7fELF", b"\xcf\xfa\xed\xfe"].iter().any(|magic| start.starts_with(*magic));
        self.code.is_none() && (is_executable || (has_such_name && start.contains(&0)))
    }
}

/// Reads the source files and headers among the items.
pub fn read(items: Vec<Item>, languages: &Languages) -> Vec<SubmittedFile> {
    read_all(items, &|_, path| kind_of(path, languages))
}

/// Like [`read`], with the first item taken for a source in `language` whatever it is called.
pub fn read_as(items: Vec<Item>, language: &Arc<Language>, languages: &Languages) -> Vec<SubmittedFile> {
    read_all(items, &|index, path| match index {
        0 => Some((path.to_owned(), Some(language.clone()))),
        _ => kind_of(path, languages),
    })
}

/// The repaired path of a source with its language, or of a header with none.
type Kind = (PathBuf, Option<Arc<Language>>);

fn kind_of(path: &Path, languages: &Languages) -> Option<Kind> {
    if let Some(name) = languages.source_name(file_name(path)) {
        let path = path.with_file_name(name);
        let language = languages.for_file(&path).cloned();
        return Some((path, language));
    }
    languages.all().iter().any(|language| language.is_header(path)).then(|| (path.to_owned(), None))
}

fn read_all(items: Vec<Item>, kind_of: &dyn Fn(usize, &Path) -> Option<Kind>) -> Vec<SubmittedFile> {
    let is_alone = items.len() == 1;
    let mut count = 0;
    let mut size = 0;
    let mut files = Vec::new();
    for (index, mut item) in items.into_iter().enumerate() {
        if item.file().is_some() && !is_alone && names::is_hidden(item.path.as_ref()) {
            item.content = Content::Ignored;
        } else if item.path.len() > MAX_PATH || item.path.split('/').any(|name| name.len() > MAX_NAME) {
            item.content = Content::Unreadable("its name is too long".into());
        }
        let mut code = None;
        if let Some((file, kind)) = item.file().zip(kind_of(index, item.path.as_ref())) {
            count += 1;
            if count <= MAX_SOURCES && size <= MAX_SOURCES_SIZE.0 {
                match read_code(file, file_name(item.path.as_ref()), kind) {
                    Ok(read) => code = Some(read),
                    Err(why) => item.content = Content::Unreadable(why),
                }
            }
            size += code.as_ref().map_or(0, |code| code.bytes.len() as u64);
        }
        files.push(SubmittedFile { item, code });
    }
    set_notebooks_apart(&mut files);
    // Judging some of the files could give a wrong zero.
    if count > MAX_SOURCES || size > MAX_SOURCES_SIZE.0 {
        let why =
            format!("the hand-in is over the limit of {MAX_SOURCES} source files or {MAX_SOURCES_SIZE}");
        for file in files.iter_mut().filter(|file| file.item.file().is_some()) {
            file.code = None;
            file.item.content = Content::Unreadable(why.clone());
        }
    }
    files
}

/// A notebook's script must not take the name of a script that lies beside it.
fn set_notebooks_apart(files: &mut [SubmittedFile]) {
    let (notebooks, scripts): (Vec<_>, Vec<_>) =
        files.iter_mut().filter_map(|file| file.code.as_mut()).partition(|code| code.is_notebook());
    for notebook in notebooks {
        if scripts.iter().any(|script| script.path == notebook.path) {
            notebook.path = notebook.path.with_file_name(format!("{}_notebook.py", stem(&notebook.path)));
        }
    }
}

fn read_code(file: &Path, shown: &str, (path, language): Kind) -> Result<Code, String> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|file| file.take(MAX_SOURCE.0 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("it cannot be read: {error}"))? as u64 > MAX_SOURCE.0 {
        return Err(format!("it is larger than a source file may be, which is {MAX_SOURCE} at most"));
    }
    let mut repair = normalise(&mut bytes, shown);
    if pattern!(r"(?i)\.ipynb(\.txt)?$").is_match(shown.trim_end()) {
        bytes = notebook::script(&bytes, shown)?.into();
        repair = Some(format!("took the code cells of {shown}"));
    }
    if language.as_ref().is_some_and(|language| language.is_c_family())
        && let Some(mended) = with_int_main(&bytes)
    {
        bytes = mended;
        let mending = format!("made `void main` return 0 in {shown}");
        repair = Some(repair.map_or(mending.clone(), |first| format!("{first}, and {mending}")));
    }
    Ok(Code { language, path, bytes, repair, is_given: false })
}

/// Visual C++ ends a `void main` with 0, where GCC refuses it or exits with any number.
fn with_int_main(source: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(source).ok()?;
    let found = pattern!(r"(?m)^void\s+main\s*\(").find(text)?;
    let rest = &text[found.start() + "void".len()..];
    let returns_nothing = pattern!(r"\breturn\s*;").is_match(rest);
    (!returns_nothing).then(|| format!("{}int{rest}", &text[..found.start()]).into())
}

/// The source that an entry point names: by its path, or as a class such as `app.Main`.
pub fn named(files: &[SubmittedFile], entry: &str) -> Option<usize> {
    let class = entry.rsplit('.').next().unwrap_or(entry);
    let find = |fits: &dyn Fn(&Path) -> bool| {
        files.iter().position(|file| file.code.is_some() && fits(file.item.path.as_ref()))
    };
    find(&|path| path == Path::new(entry))
        .or_else(|| find(&|path| path.ends_with(entry)))
        .or_else(|| find(&|path| stem(path) == class))
}
