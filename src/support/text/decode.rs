//! Small text files (settings, sources, sheets) in whatever encoding they were saved.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::units::Size;

pub struct Decoded<'a> {
    /// Without a byte-order mark. Line ends are as they were.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub has_bom: bool,
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let encoding = marked.or_else(|| unmarked_utf16(bytes)).unwrap_or_else(|| guess(bytes));
    Decoded { text: encoding.decode_with_bom_removal(bytes).0, encoding, has_bom: marked.is_some() }
}

/// Mostly-ASCII text in UTF-16 has a zero in every other byte, and next to none between.
pub(super) fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let pairs = head.len().min(4096) / 2;
    let zeros = |side: usize| head.chunks_exact(2).take(pairs).filter(|pair| pair[side] == 0).count();
    match (zeros(0), zeros(1)) {
        (low, high) if high * 2 > pairs && low * 16 <= high => Some(UTF_16LE),
        (high, low) if high * 2 > pairs && low * 16 <= high => Some(UTF_16BE),
        _ => None,
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    if std::str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Deny)
}

/// Reads and decodes a file of at most `limit`, with every kind of line end made `\n`.
pub fn read(path: &Path, limit: Size) -> Result<String> {
    // Opening a pipe or a device could wait for ever.
    if !path.metadata().context("read the file", path)?.is_file() {
        return Err(Diagnostic::new("this is not a regular file").at(path));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit.0 + 1).read_to_end(&mut bytes))
        .context("read the file", path)?;
    if bytes.len() as u64 > limit.0 {
        let error = Diagnostic::new(format!("the file is larger than {limit}, the limit for its kind"));
        return Err(error.at(path).help("check that this is the file you meant"));
    }
    Ok(decode(&bytes).text.replace("\r\n", "\n").replace('\r', "\n"))
}
