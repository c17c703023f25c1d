//! Mends what students really do to their files, in memory: the download is never changed.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::Intake;
use super::item::{self, Content, Item};
use super::name::{self, join, split_extension};
use crate::support::archive::{self, Budget, UnpackError};
use crate::support::diagnostic::Result;
use crate::support::text::decode;
use crate::support::units::Size;

/// The most that one student's archives may unpack to, all together.
const MAX_UNPACKED: Size = Size::mib(1024);
const MAX_UNPACKED_FILES: u64 = 100_000;
/// The most archives around one another in a hand-in.
const MAX_NESTING: usize = 4;
const MAX_SOURCE: Size = Size::mib(4);
/// The most source files in one attempt, and their size together.
const MAX_SOURCES: usize = 500;
const MAX_SOURCES_SIZE: Size = Size::mib(32);

const HEADERS: [&str; 8] = ["h", "hh", "hpp", "hxx", "h++", "inc", "ipp", "tpp"];

/// One file of an attempt.
#[derive(Debug)]
pub struct Piece {
    pub item: Item,
    /// For a source file or a header.
    pub code: Option<Code>,
}

#[derive(Debug)]
pub struct Code {
    /// None for a header.
    pub language: Option<String>,
    /// The item's path, with the file's name mended.
    pub path: String,
    pub bytes: Vec<u8>,
    /// To be shown if the file is used.
    pub repairs: Vec<String>,
}

impl Code {
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }
}

/// Opens one student's archives, within one budget.
pub struct Opener<'a> {
    scratch: &'a Path,
    budget: Budget,
    opened: usize,
}

impl<'a> Opener<'a> {
    pub fn new(scratch: &'a Path) -> Self {
        Self { scratch, budget: Budget::new(MAX_UNPACKED, MAX_UNPACKED_FILES), opened: 0 }
    }

    /// Puts each archive's content in its place, as a folder of the archive's name.
    pub fn open(&mut self, items: Vec<Item>, depth: usize) -> Result<Vec<Item>> {
        let mut all = Vec::new();
        for item in items {
            let Some(file) = item.file().filter(|_| archive::stem(&item.path).is_some()) else {
                all.push(item);
                continue;
            };
            self.opened += 1;
            let unpacked = if depth >= MAX_NESTING {
                Err(format!("it lies inside {MAX_NESTING} other archives, which is the limit"))
            } else if let Err(error) = File::open(file) {
                Err(format!("it cannot be read: {error}"))
            } else {
                match item::unpack(file, &self.scratch.join(self.opened.to_string()), &mut self.budget) {
                    Ok(inner) if inner.is_empty() => Err("the archive is empty".to_owned()),
                    Ok(inner) => Ok(inner),
                    Err(UnpackError::Archive(refusal)) => Err(refusal.message),
                    Err(UnpackError::Machine(ours)) => return Err(ours),
                }
            };
            match unpacked {
                Ok(mut inner) => {
                    for it in &mut inner {
                        (it.origin, it.path) = (join(&item.origin, &it.origin), join(&item.path, &it.path));
                    }
                    all.extend(self.open(inner, depth + 1)?);
                }
                Err(why) => all.push(Item { content: Content::Unreadable(why), ..item }),
            }
        }
        Ok(all)
    }
}

/// Reads the source files and headers among the items.
pub fn read(items: Vec<Item>, intake: &Intake) -> Vec<Piece> {
    let (mut count, mut size) = (0, 0);
    let mut pieces = Vec::new();
    for mut item in items {
        let mut code = None;
        if let Some((file, name)) = item.file().zip(code_name(name::file_name(&item.path), intake)) {
            count += 1;
            if count <= MAX_SOURCES && size <= MAX_SOURCES_SIZE.0 {
                match read_source(file) {
                    Ok(bytes) => code = Some(mend(&item, &name, bytes, intake)),
                    Err(why) => item.content = Content::Unreadable(why),
                }
            }
            size += code.as_ref().map_or(0, |code| code.bytes.len() as u64);
        }
        pieces.push(Piece { item, code });
    }
    // Judging some of the files could give a wrong zero.
    if count > MAX_SOURCES || size > MAX_SOURCES_SIZE.0 {
        let why =
            format!("the hand-in is over the limit of {MAX_SOURCES} source files or {MAX_SOURCES_SIZE}");
        for piece in pieces.iter_mut().filter(|piece| piece.item.file().is_some()) {
            (piece.code, piece.item.content) = (None, Content::Unreadable(why.clone()));
        }
    }
    pieces
}

fn code_name(file: &str, intake: &Intake) -> Option<String> {
    let is_header = HEADERS.contains(&&*split_extension(file).1.to_lowercase());
    if is_header { Some(file.to_owned()) } else { intake.source_name(file) }
}

fn read_source(file: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|file| file.take(MAX_SOURCE.0 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("it cannot be read: {error}"))? as u64 > MAX_SOURCE.0 {
        return Err(format!("it is larger than {MAX_SOURCE}, the limit for a source file"));
    }
    Ok(bytes)
}

fn mend(item: &Item, name: &str, bytes: Vec<u8>, intake: &Intake) -> Code {
    let extension = split_extension(name).1;
    let language = (intake.language_of)(extension).filter(|_| !HEADERS.contains(&&*extension.to_lowercase()));
    let shown = name::file_name(&item.path);
    let decoded = decode(&bytes);
    let is_wide = decoded.encoding == UTF_16LE || decoded.encoding == UTF_16BE;
    // Python and Ruby obey such a line, and would misread the file once it is converted.
    let declares_encoding = pattern!(r"\A(.*\n)?[ \t]*#.*coding[:=]\s*(?i:[a-tv-z])").is_match(&decoded.text);
    let (mut text, mut repairs) = (None, Vec::new());
    if decoded.encoding != UTF_8 && (is_wide || !declares_encoding) && !decoded.text.contains('\0') {
        repairs.push(format!("converted {shown} from {} to UTF-8", decoded.encoding.name()));
        text = Some(decoded.text.to_string());
    } else if decoded.has_bom && decoded.encoding == UTF_8 {
        repairs.push(format!("removed the byte-order mark of {shown}"));
        text = Some(decoded.text.to_string());
    }
    let mut bytes = text.map_or(bytes, String::into_bytes);
    if bytes.contains(&b'\r') && !bytes.contains(&b'\n') {
        repairs.push(format!("converted the line ends of {shown}"));
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    Code { language, path: join(name::folder(&item.path), name), bytes, repairs }
}

/// The name that a file had before a platform or a file manager got to it, and that any compiler takes.
pub fn plain_name(file: &str, problems: &[&str]) -> String {
    let (stem, extension) = split_extension(file);
    let is_real = problems.iter().any(|problem| name::squash(problem) == name::squash(stem));
    let stem = if is_real { stem } else { name::without_copy_mark(stem) };
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == '\\';
    let stem = stem.trim_start_matches(['-', '@', '.']).trim().replace(is_odd, "_");
    format!("{}.{extension}", if stem.is_empty() { "main" } else { &stem })
}
