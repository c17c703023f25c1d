//! A CSV file as somebody saved it, which can be written again with only some cells changed.

use std::borrow::Cow;
use std::fs;
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::grading::gradebook::Original;
use crate::grading::name::squash;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::{decode, pattern};
use crate::support::units::Size;

const MAX_SIZE: Size = Size::mib(32);
pub const SEPARATORS: [u8; 3] = *b",;\t";

pub struct Record {
    /// From 1.
    pub line: usize,
    pub cells: Vec<String>,
    /// Its place in the text, without line ends.
    span: Range<usize>,
}

impl Record {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| cell.trim())
    }

    /// Where a header has this title, which is given squashed.
    pub fn column(&self, title: &str) -> Option<usize> {
        self.texts().position(|cell| squash(cell) == title)
    }

    /// A quote that is never closed swallows the rows after it.
    pub fn has_open_quote(&self, text: &str) -> bool {
        let raw = &text[self.span.clone()];
        raw.contains(['\n', '\r']) && raw.matches('"').count() % 2 == 1
    }
}

pub fn read(path: &Path) -> Result<Original> {
    let file = path.metadata().context("read the file", path)?;
    let refusal = |what: &str| Diagnostic::new(what).at(path).help("save or export the sheet as CSV");
    if !file.is_file() || file.len() > MAX_SIZE.0 {
        return Err(refusal(&format!("a CSV file must be a regular file of at most {MAX_SIZE}")));
    }
    let bytes = fs::read(path).context("read the file", path)?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(refusal("this is a spreadsheet's own format, not CSV"));
    }
    let decoded = decode(&bytes);
    let text = decoded.text.trim_start_matches('\u{feff}').to_owned();
    Ok(Original { text, encoding: decoded.encoding.name().to_owned(), has_bom: decoded.has_bom })
}

/// The rows that are not empty.
pub fn parse(text: &str, separator: u8) -> Vec<Record> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut records = Vec::new();
    let mut record = csv::StringRecord::new();
    let mut start = 0;
    let mut line = 1;
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    while reader.read_record(&mut record).unwrap_or(false) {
        let end = text.floor_char_boundary(reader.position().byte() as usize);
        let raw = text[start..end].trim_start_matches(['\r', '\n']);
        let span = end - raw.len()..end - raw.len() + raw.trim_end_matches(['\r', '\n']).len();
        line += text[start..span.start].matches(line_end).count();
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            records.push(Record { line, cells: record.iter().map(str::to_owned).collect(), span });
        }
        line += raw.matches(line_end).count();
        start = end;
    }
    records
}

/// The text with these rows, which come in order, in place of the old ones.
pub fn rewrite<'a>(
    text: &str,
    separator: u8,
    changes: impl Iterator<Item = (&'a Record, Vec<String>)>,
) -> String {
    let mut written = String::new();
    let mut done = 0;
    for (record, cells) in changes {
        written += &text[done..record.span.start];
        written += &row(&cells, separator);
        done = record.span.end;
    }
    written + &text[done..]
}

/// Without a line end.
pub fn row(cells: &[impl AsRef<str>], separator: u8) -> String {
    // A spreadsheet may split at any of the separators, and find a formula after one.
    let needs_quotes =
        |cell: &str| cell.bytes().any(|byte| byte == separator || b"\"\r\n;\t".contains(&byte));
    let quoted = cells.iter().map(AsRef::as_ref).map(|cell| {
        if needs_quotes(cell) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() }
    });
    quoted.collect::<Vec<_>>().join(&char::from(separator).to_string())
}

/// In the original's encoding, if that has all the characters.
pub fn encode(text: &str, like: &Original) -> Option<Vec<u8>> {
    let encoding = Encoding::for_label(like.encoding.as_bytes()).unwrap_or(UTF_8);
    let text: Cow<str> = if like.has_bom { format!("\u{feff}{text}").into() } else { text.into() };
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Some(text.encode_utf16().flat_map(bytes).collect());
    }
    let (bytes, _, has_lost) = encoding.encode(&text);
    (!has_lost).then(|| bytes.into_owned())
}

/// A number with a decimal point or comma. None for `1,000`, which could be either 1 or 1000.
pub fn number(cell: &str) -> Option<f64> {
    if pattern!(r"^\d([.,]\d+)?[eE][-+]?\d\d?$").is_match(cell) {
        return cell.replace(',', ".").parse().ok();
    }
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, ""));
    let digits = whole.replace(['.', ',', ' ', '\u{a0}', '\u{202f}', '\''], "");
    let is_clear = fraction.len() != 3 || digits.len() != whole.len() || whole == "0";
    let is_numeric =
        !digits.is_empty() && digits.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    format!("{digits}.{fraction}").parse().ok().filter(|_| is_clear && is_numeric)
}
