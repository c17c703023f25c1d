//! Streams a test file as a program expects it: UTF-8 with no byte-order mark, and LF for each line end that it has.

use std::fs::File;
use std::io::{self, Write};

use encoding_rs::{Encoding, UTF_8};

use crate::support::file::AtOffset;

/// Most tests fit into the first block, which is small so that they cost no large buffer.
const FIRST_BLOCK: usize = 4 << 10;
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
            Self::NotUtf8 => "the file is not UTF-8 text, so programs that read it as text may fail",
        };
        Some(format!("{cause}; save it as plain UTF-8, or set `binary = true` if its bytes are meant"))
    }
}

/// Whether the file starts with a byte-order mark.
pub fn needs_decoding(file: &File) -> io::Result<bool> {
    Ok(Encoding::for_bom(read(file, 0, &mut [0; 3])?).is_some())
}

/// Copies the whole file, whatever its offset. Nothing is added: a last line without an end stays so.
pub fn copy_normalised(file: &File, to: &mut impl Write) -> io::Result<Normalisation> {
    let has_bom = needs_decoding(file)?;
    // It obeys a byte-order mark. Without one it only checks the bytes, which are passed on as they are.
    let mut decoder = UTF_8.new_decoder();
    let mut lines = Lines::default();
    let mut buffer = vec![0; FIRST_BLOCK];
    let mut decoded = Vec::new();
    let mut offset = 0;
    let mut is_text = true;
    loop {
        let room = buffer.len();
        let block = read(file, offset, &mut buffer)?;
        let is_last = block.len() < room;
        // With this much room the decoder takes the whole block.
        decoded.resize(decoder.max_utf8_buffer_length(block.len()).unwrap_or(4 * BLOCK), 0);
        let (_, _, length, has_errors) = decoder.decode_to_utf8(block, &mut decoded, is_last);
        let text = if has_bom { &decoded[..length] } else { block };
        is_text &= !has_errors && memchr::memchr(0, text).is_none();
        lines.write(text, to)?;
        if is_last {
            break;
        }
        offset += room as u64;
        buffer.resize(BLOCK, 0);
    }
    Ok(if decoder.encoding() != UTF_8 {
        Normalisation::DecodedUtf16
    } else if !is_text {
        Normalisation::NotUtf8
    } else if has_bom {
        Normalisation::DroppedMark
    } else {
        Normalisation::Nothing
    })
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
            (b"9\r", Normalisation::Nothing),
            (b"9\r\n", Normalisation::Nothing),
            (b"\xef\xbb\xbf9\n", Normalisation::DroppedMark),
            (b"\xff\xfe9\0\r\0\n\0", Normalisation::DecodedUtf16),
            (b"\xfe\xff\x009\0\n", Normalisation::DecodedUtf16),
        ] {
            assert_eq!(mended(saved), (b"9\n".to_vec(), mends), "{saved:?}");
        }
        assert_eq!(mended(b""), (vec![], Normalisation::Nothing));
        assert_eq!(mended(b"\xef\xbb\xbf"), (vec![], Normalisation::DroppedMark));
    }

    #[test]
    fn a_last_line_without_an_end_gets_none() {
        for saved in [&b"8\n9"[..], b"8\r\n9", b"\xef\xbb\xbf8\n9", b"\xff\xfe8\0\n\x009\0"] {
            assert_eq!(mended(saved).0, b"8\n9", "{saved:?}");
        }
    }

    #[test]
    fn a_legacy_encoding_is_named_and_left_alone() {
        assert_eq!(mended(b"gr\xf6\xdfe\r\n"), (b"gr\xf6\xdfe\n".to_vec(), Normalisation::NotUtf8));
        assert_eq!(mended(b"9\0\n\0"), (b"9\0\n\0".to_vec(), Normalisation::NotUtf8));
        assert_eq!(mended(b"caf\xe9").1, Normalisation::NotUtf8);
        assert_eq!(mended(&[&[b'x'; BLOCK][..], b"\xe9", &[b'x'; BLOCK]].concat()).1, Normalisation::NotUtf8);
    }

    #[test]
    fn line_ends_and_characters_survive_the_edge_of_a_block() {
        for edge in [FIRST_BLOCK, FIRST_BLOCK + BLOCK, FIRST_BLOCK / 2, (FIRST_BLOCK + BLOCK) / 2] {
            for padding in (edge - 12..=edge).map(|length| "x".repeat(length)) {
                let (saved, clean) = (format!("{padding}\r\n😁\r\r\n"), format!("{padding}\n😁\n\n"));
                assert!(mended(saved.as_bytes()) == (clean.clone().into(), Normalisation::Nothing));
                let wide: Vec<_> =
                    format!("\u{feff}{saved}").encode_utf16().flat_map(u16::to_le_bytes).collect();
                assert!(mended(&wide) == (clean.into(), Normalisation::DecodedUtf16));
            }
        }
    }
}
