//! A CSV file as somebody saved it, which can be written again with only some cells changed.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::grading::gradebook::Original;
use crate::grading::name::squash;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{self, Decoded, csv_row};
use crate::support::units::{Size, parse_exported};

pub const MAX_SIZE: Size = Size::mib(32);
/// Of two that serve equally, the later is taken.
const SEPARATORS: [u8; 3] = *b"\t;,";
/// How the files of Excel and LibreOffice start.
const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

pub struct Table {
    pub separator: u8,
    /// The header, and the rows under it that are not empty.
    pub records: Vec<Record>,
}

impl Table {
    /// Splits the text at the separator that gives the widest header. `find_header` tells which row that is, if any,
    /// and what it learnt from it.
    pub fn parse<T>(
        text: &str,
        find_header: impl Fn(&[Record]) -> Option<(usize, T)>,
    ) -> Result<Option<(Self, T)>> {
        let mut readings = Vec::new();
        for separator in SEPARATORS {
            let mut records = records(text, separator);
            if let Some((header, learnt)) = find_header(&records) {
                readings.push((Self { separator, records: records.split_off(header) }, learnt));
            }
        }
        let widest = readings.into_iter().max_by_key(|(table, _)| table.records[0].cells.len());
        if let Some((table, _)) = &widest
            && let Some(record) = table.records.iter().find(|record| record.has_open_quote(text))
        {
            return Err(record.locate(Diagnostic::new("a quote is opened and never closed").help("close it")));
        }
        Ok(widest)
    }
}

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

    pub fn has(&self, title: &str) -> bool {
        self.column(title).is_some()
    }

    /// Where it starts in the text.
    pub fn start(&self) -> usize {
        self.span.start
    }

    /// Points the diagnostic at this row's line.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        Diagnostic { position: Some((self.line, 1)), ..diagnostic }
    }

    /// A quote that is never closed swallows the rows after it.
    fn has_open_quote(&self, text: &str) -> bool {
        let raw = &text[self.span.clone()];
        raw.contains(['\n', '\r']) && raw.matches('"').count() % 2 == 1
    }
}

impl Original {
    fn encoding(&self) -> &'static Encoding {
        Encoding::for_label(self.encoding.as_bytes()).unwrap_or(UTF_8)
    }

    /// The text as this file was saved, if its encoding has all the characters.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let encoding = self.encoding();
        let text: Cow<str> = if self.has_bom { format!("\u{feff}{text}").into() } else { text.into() };
        // The library reads UTF-16, but does not write it.
        if encoding == UTF_16LE || encoding == UTF_16BE {
            let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Some(text.encode_utf16().flat_map(bytes).collect());
        }
        let (bytes, _, has_lost) = encoding.encode(&text);
        (!has_lost).then(|| bytes.into_owned())
    }
}

/// Adds a warning if the file's encoding had to be guessed.
pub fn read(path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Original> {
    let bytes = text::read_bytes(path, MAX_SIZE)?;
    let Decoded { text, encoding, has_bom, is_guess } = text::decode(&bytes);
    let encoding = encoding.name().to_owned();
    let help = r#"save or export the sheet as "CSV UTF-8""#;
    if WORKBOOKS.iter().any(|start| bytes.starts_with(start)) {
        return Err(Diagnostic::new("this is a spreadsheet's own format, not CSV").at(path).help(help));
    }
    if text.contains('\0') {
        let error = Diagnostic::new("this is not text, or it is UTF-16 without a byte-order mark");
        return Err(error.at(path).help(help));
    }
    if is_guess {
        let warning = Diagnostic::new(format!(
            "the file is not UTF-8, so its accents may be wrong: it was read as {encoding}"
        ));
        warnings.push(warning.at(path).help(help));
    }
    Ok(Original { text: text.into_owned(), encoding, has_bom })
}

/// A row with neither a letter nor a digit, such as an empty one or a line of dashes, is left out.
fn records(text: &str, separator: u8) -> Vec<Record> {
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
        // What the reader has passed includes the line ends around the row.
        let end = text.floor_char_boundary(reader.position().byte() as usize);
        let raw = text[start..end].trim_start_matches(['\r', '\n']);
        let row_start = end - raw.len();
        let span = row_start..row_start + raw.trim_end_matches(['\r', '\n']).len();
        line += text[start..row_start].matches(line_end).count();
        if record.as_slice().contains(char::is_alphanumeric) {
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
        written += &csv_row(&cells, separator);
        done = record.span.end;
    }
    written + &text[done..]
}

/// The number in a cell, if it clearly holds one.
pub fn number(cell: &str) -> Option<f64> {
    parse_exported(cell)
}
