//! Writes CSV for spreadsheets.

use csv::{Terminator, WriterBuilder};

use super::escape_line;

/// Like [`escape_line`], and such that no spreadsheet takes it for a formula.
pub fn escape_csv(text: &str) -> String {
    let text = escape_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// A whole file. Excel takes it for UTF-8 only by a byte-order mark, so it gets one if it holds more than ASCII.
pub fn csv_file<Row: AsRef<[String]>>(rows: impl IntoIterator<Item = Row>) -> String {
    let text = write(rows, b',');
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}

/// One row, without a line end.
pub fn csv_row(cells: &[String], separator: u8) -> String {
    let mut row = write([cells], separator);
    row.pop();
    row
}

fn write<Row: AsRef<[String]>>(rows: impl IntoIterator<Item = Row>, separator: u8) -> String {
    // A spreadsheet may split at another separator, and find a formula after it. The writer quotes each cell that
    // holds its sign for comments.
    let other_separator = if separator == b';' { b'\t' } else { b';' };
    let mut writer = WriterBuilder::new()
        .delimiter(separator)
        .comment(Some(other_separator))
        .terminator(Terminator::Any(b'\n'))
        .flexible(true)
        .from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.as_ref()).expect("rows of any length can be written to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let cells = ["=1+1", "a;=1+1", "a,b", "\"a\"", "plain"].map(escape_csv);
        assert_eq!(csv_row(&cells, b','), r#"'=1+1,"a;=1+1","a,b","""a""",plain"#);
    }

    #[test]
    fn only_a_file_with_more_than_ascii_has_a_byte_order_mark() {
        assert_eq!(csv_file([["Zoe".to_owned()]]), "Zoe\n");
        assert_eq!(csv_file([["Zoë".to_owned()]]), "\u{feff}Zoë\n");
    }
}
