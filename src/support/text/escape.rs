//! Escapes what a terminal would obey or a reader could not see.

use std::fmt::Write;

use bstr::ByteSlice;

/// One line, with control characters, invisible characters and bytes that are not UTF-8 spelled out.
pub fn escape_line(bytes: impl AsRef<[u8]>) -> String {
    escape(bytes.as_ref(), false)
}

/// Like [`escape_line`], but lines and tabs stay: for compiler messages and the like.
pub fn escape_text(bytes: impl AsRef<[u8]>) -> String {
    escape(&bytes.as_ref().replace("\r\n", "\n"), true)
}

/// Characters that show as nothing or as a plain space, or that reorder the text around them.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}')
        || is_noncharacter(c)
        || c.is_control()
        || (c.is_whitespace() && c != ' ')
}

/// Unicode keeps these out of texts that are passed on, and XML cannot hold some of them at all.
fn is_noncharacter(c: char) -> bool {
    matches!(c, '\u{fdd0}'..='\u{fdef}') || u32::from(c) & 0xFFFE == 0xFFFE
}

fn escape(bytes: &[u8], keep_layout: bool) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match c {
                '\n' | '\t' if keep_layout => text.write_char(c),
                '\n' | '\t' | '\r' => write!(text, "{}", c.escape_default()),
                _ if !is_invisible(c) => text.write_char(c),
                _ if c.is_ascii() => write!(text, "\\x{:02X}", c as u32),
                _ => write!(text, "\\u{{{:X}}}", c as u32),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_terminal_obeys_survives() {
        assert_eq!(escape_line(b"\x1b[2J\xc8\r\n"), r"\x1B[2J\xC8\r\n");
        assert_eq!(escape_line("größe\u{a0}\u{9b}\u{202e}"), r"größe\u{A0}\u{9B}\u{202E}");
        assert_eq!(escape_text("a\tb\r\nc\r\x07"), "a\tb\nc\\r\\x07");
    }
}
