//! Turns the bytes of a small file, such as settings, a source or a sheet, into text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::units::Size;

/// Fewer different bytes outside ASCII cannot tell one Latin encoding from another: `£` in one is `Ł` in the next.
const ENOUGH_SIGNS: usize = 5;

pub struct Decoded<'a> {
    /// Without a byte-order mark. Line ends are as they were.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub has_bom: bool,
    /// The bytes are not Unicode, so the characters outside ASCII may be wrong. No zero may rest on them.
    pub is_guess: bool,
}

/// A byte-order mark decides the encoding. Without one, text is UTF-8 if it can be.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, encoding, _) = unmarked_encoding(bytes).decode(bytes);
    Decoded {
        text,
        encoding,
        has_bom: Encoding::for_bom(bytes).is_some(),
        is_guess: ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding),
    }
}

fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    // The detector would say the same, but is far slower.
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // With a Western country's domain, the detector prefers Windows-1252, which is the most common.
    let signs: HashSet<&u8> = bytes.iter().filter(|byte| !byte.is_ascii()).collect();
    let domain = if signs.len() < ENOUGH_SIGNS { Some(&b"uk"[..]) } else { None };
    detector.guess(domain, Utf8Detection::Deny)
}

/// Reads and decodes a file of at most `limit`, with every kind of line end made `\n`.
pub fn read(path: &Path, limit: Size) -> Result<String> {
    Ok(decode(&read_bytes(path, limit)?).text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Reads a regular file of at most `limit`.
pub fn read_bytes(path: &Path, limit: Size) -> Result<Vec<u8>> {
    // Opening a pipe or a device could wait for ever.
    if !path.metadata().context("read the file", path)?.is_file() {
        return Err(Diagnostic::new("this is not a regular file").at(path));
    }
    let mut bytes = Vec::new();
    let file = File::open(path).context("read the file", path)?;
    file.take(limit.0 + 1).read_to_end(&mut bytes).context("read the file", path)?;
    if bytes.len() as u64 > limit.0 {
        let error = Diagnostic::new(format!("the file is larger than {limit}, the limit for its kind"));
        return Err(error.at(path).help("check that this is the file you meant"));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1254};

    use super::*;

    #[test]
    fn unicode_is_no_guess() {
        let wide: Vec<u8> = "\u{feff}£5".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for (bytes, has_bom) in [("£5".as_bytes(), false), ("\u{feff}£5".as_bytes(), true), (&wide, true)] {
            let decoded = decode(bytes);
            assert_eq!((&*decoded.text, decoded.has_bom, decoded.is_guess), ("£5", has_bom, false));
        }
    }

    #[test]
    fn a_legacy_encoding_is_read_and_called_a_guess() {
        for (text, encoding) in [
            ("print(\"£\" + input())", WINDOWS_1252),
            ("ann,costs £5", WINDOWS_1252),
            ("Zoë Müller;5 €;20°;½", WINDOWS_1252),
            ("Hélène", WINDOWS_1252),
            ("José Núñez;Zoë Müller;Très bien, £5", WINDOWS_1252),
            ("Łukasz Żółć", WINDOWS_1250),
            ("Jiří Dvořák;Tomáš Černý", WINDOWS_1250),
            ("Ayşe Yılmaz;Çağrı Öztürk", WINDOWS_1254),
            ("Иван Петров;хорошая работа", WINDOWS_1251),
            ("山田太郎,よくできました", SHIFT_JIS),
        ] {
            let bytes = encoding.encode(text).0;
            let decoded = decode(&bytes);
            assert_eq!((&*decoded.text, decoded.is_guess), (text, true));
        }
    }
}
