//! Streams a test file as a program expects it: UTF-8 with no mark, and every line ended by LF.

use std::fs::File;
use std::io::{self, Write};

use encoding_rs::{Encoding, UTF_8};

use super::decode::unmarked_utf16;
use crate::support::file::AtOffset;

/// Enough to tell the encoding, and to hold most tests whole.
const HEAD: usize = 4 << 10;
const BLOCK: usize = 64 << 10;

/// What was unusual about a file. Line ends are mended without a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Normalisation {
    #[default]
    Nothing,
    DroppedMark,
    DecodedUtf16,
    /// Left in its encoding: a guess at a legacy encoding can be wrong, and would then change the test.
    NotUtf8,
}

impl Normalisation {
    /// To be shown with the file's name.
    pub fn warning(&self) -> Option<String> {
        let cause = match self {
            Self::Nothing => return None,
            Self::DroppedMark => "the file starts with a byte-order mark, which was dropped",
            Self::DecodedUtf16 => "the file is in UTF-16, and was decoded",
            Self::NotUtf8 => "the file is not UTF-8, so programs that read it as text may fail",
        };
        Some(format!("{cause}; save it as plain UTF-8, or set `binary = true` if its bytes are meant"))
    }
}

/// Whether the file starts with a byte-order mark or is UTF-16.
pub fn needs_decoding(file: &File) -> io::Result<bool> {
    Ok(encoding_of(read(file, 0, &mut [0; HEAD])?).is_some())
}

/// Copies the whole file, whatever its offset. A last line without an end gets one, since a program that reads
/// lines may drop that line or its last character.
pub fn copy_normalised(file: &File, to: &mut impl Write) -> io::Result<Normalisation> {
    let (mut head, mut buffer, mut decoded) = ([0; HEAD], Vec::new(), Vec::new());
    let mut block = read(file, 0, &mut head)?;
    let encoding = encoding_of(block);
    let mut decoder = encoding.filter(|&found| found != UTF_8).map(Encoding::new_decoder_with_bom_removal);
    let mut offset = block.len() as u64;
    let mut is_last = block.len() < HEAD;
    if encoding == Some(UTF_8) {
        block = &block["\u{feff}".len()..];
    }
    let mut lines = Lines::default();
    let mut utf8 = Utf8Check::default();
    loop {
        if let Some(decoder) = &mut decoder {
            // With this much room the decoder takes the whole block.
            decoded.resize(decoder.max_utf8_buffer_length(block.len()).unwrap_or(4 * BLOCK), 0);
            let (_, _, length, _) = decoder.decode_to_utf8(block, &mut decoded, is_last);
            lines.write(&decoded[..length], to)?;
        } else {
            utf8.feed(block);
            lines.write(block, to)?;
        }
        if is_last {
            break;
        }
        buffer.resize(BLOCK, 0);
        block = read(file, offset, &mut buffer)?;
        offset += block.len() as u64;
        is_last = block.len() < BLOCK;
    }
    if lines.last.is_some_and(|last| !matches!(last, b'\n' | b'\r')) {
        to.write_all(b"\n")?;
    }
    Ok(match encoding {
        _ if decoder.is_some() => Normalisation::DecodedUtf16,
        _ if !utf8.is_valid() => Normalisation::NotUtf8,
        Some(_) => Normalisation::DroppedMark,
        None => Normalisation::Nothing,
    })
}

fn encoding_of(head: &[u8]) -> Option<&'static Encoding> {
    let marked = Encoding::for_bom(head).map(|(encoding, _)| encoding);
    marked.or_else(|| memchr::memchr(0, head).and_then(|_| unmarked_utf16(head)))
}

/// Fills the buffer, unless the file ends first.
fn read<'a>(file: &File, offset: u64, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    let mut filled = 0;
    while filled < buffer.len() {
        match file.read_at(&mut buffer[filled..], offset + filled as u64) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(&buffer[..filled])
}

/// Turns CRLF and a lone CR into LF, with one write for each block.
#[derive(Default)]
struct Lines {
    last: Option<u8>,
    mended: Vec<u8>,
}

impl Lines {
    fn write(&mut self, block: &[u8], to: &mut impl Write) -> io::Result<()> {
        let mut rest = if self.last == Some(b'\r') { after_return(block) } else { block };
        self.last = block.last().copied().or(self.last);
        self.mended.clear();
        while let Some(end) = memchr::memchr(b'\r', rest) {
            self.mended.extend_from_slice(&rest[..end]);
            self.mended.push(b'\n');
            rest = after_return(&rest[end + 1..]);
        }
        if self.mended.is_empty() {
            return to.write_all(rest);
        }
        self.mended.extend_from_slice(rest);
        to.write_all(&self.mended)
    }
}

fn after_return(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\n").unwrap_or(text)
}

/// Checks UTF-8 in blocks, which may split a character.
#[derive(Default)]
struct Utf8Check {
    unfinished: Vec<u8>,
    has_failed: bool,
}

impl Utf8Check {
    fn feed(&mut self, block: &[u8]) {
        if self.has_failed {
            return;
        }
        let mut joined = std::mem::take(&mut self.unfinished);
        let text = if joined.is_empty() {
            block
        } else {
            joined.extend_from_slice(block);
            &joined
        };
        if let Err(error) = std::str::from_utf8(text) {
            self.has_failed = error.error_len().is_some();
            self.unfinished = text[error.valid_up_to()..].to_vec();
        }
    }

    fn is_valid(&self) -> bool {
        self.unfinished.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(bytes: &[u8]) -> (Vec<u8>, Normalisation) {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        let mut copy = Vec::new();
        let mends = copy_normalised(&file, &mut copy).unwrap();
        assert_eq!(
            needs_decoding(&file).unwrap(),
            matches!(mends, Normalisation::DroppedMark | Normalisation::DecodedUtf16)
        );
        assert_eq!(mends.warning().is_none(), mends == Normalisation::Nothing);
        (copy, mends)
    }

    #[test]
    fn each_way_of_saving_gives_the_same_text() {
        for (saved, mends) in [
            (&b"9\n"[..], Normalisation::Nothing),
            (b"9", Normalisation::Nothing),
            (b"9\r", Normalisation::Nothing),
            (b"9\r\n", Normalisation::Nothing),
            (b"\xef\xbb\xbf9\n", Normalisation::DroppedMark),
            (b"\xff\xfe9\0\r\0\n\0", Normalisation::DecodedUtf16),
            (b"\xfe\xff\x009\0\n", Normalisation::DecodedUtf16),
            (b"9\0\n\0", Normalisation::DecodedUtf16),
            (b"\x009", Normalisation::DecodedUtf16),
        ] {
            assert_eq!(mended(saved), (b"9\n".to_vec(), mends), "{saved:?}");
        }
        assert_eq!(mended(b""), (vec![], Normalisation::Nothing));
        assert_eq!(mended(b"\xef\xbb\xbf"), (vec![], Normalisation::DroppedMark));
    }

    #[test]
    fn a_legacy_encoding_is_named_and_left_alone() {
        assert_eq!(mended(b"gr\xf6\xdfe\r\n"), (b"gr\xf6\xdfe\n".to_vec(), Normalisation::NotUtf8));
        assert_eq!(mended(b"caf\xe9").1, Normalisation::NotUtf8);
        assert_eq!(mended(&[&[b'x'; BLOCK][..], b"\xe9", &[b'x'; BLOCK]].concat()).1, Normalisation::NotUtf8);
    }

    #[test]
    fn line_ends_and_characters_survive_the_edge_of_a_block() {
        for edge in [HEAD, HEAD + BLOCK, HEAD / 2, (HEAD + BLOCK) / 2] {
            for padding in (edge - 12..=edge).map(|length| "x".repeat(length)) {
                let (saved, clean) = (format!("{padding}\r\n😁\r\r\n"), format!("{padding}\n😁\n\n"));
                assert!(mended(saved.as_bytes()) == (clean.clone().into(), Normalisation::Nothing));
                let wide: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
                assert!(mended(&wide) == (clean.into(), Normalisation::DecodedUtf16));
            }
        }
    }
}
