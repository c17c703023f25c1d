//! Fits text to the terminal: columns, and lines that wrap.

use console::{Alignment, measure_text_width, pad_str, truncate_str};

use crate::support::text::escape_line;

const GAP: &str = "  ";

/// One column of a table. Its cells are safe to show, and may have colours.
pub struct Column {
    /// The title comes first.
    cells: Vec<String>,
    pub width: usize,
    alignment: Alignment,
}

impl Column {
    pub fn new(title: impl ToString, cells: impl Iterator<Item = String>, alignment: Alignment) -> Self {
        let cells: Vec<String> = [title.to_string()].into_iter().chain(cells).collect();
        let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0);
        Self { cells, width, alignment }
    }

    /// Cuts the cells that are wider than this.
    pub fn at_most(self, width: usize) -> Self {
        Self { width: self.width.min(width), ..self }
    }

    fn cell(&self, line: usize) -> String {
        let mut cell = self.cells[line].clone();
        if measure_text_width(&cell) > self.width {
            cell = truncate_str(&cell, self.width, "…").into_owned();
        }
        pad_str(&cell, self.width, self.alignment, None).into_owned()
    }
}

/// How wide these columns are, with a gap after each.
pub fn width_with_gaps(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.width + GAP.len()).sum()
}

/// The lines of a table, whose columns must be equally long.
pub fn side_by_side(columns: &[&Column]) -> String {
    let mut text = String::new();
    for line in 0..columns.first().map_or(0, |column| column.cells.len()) {
        let cells: Vec<String> = columns.iter().map(|column| column.cell(line)).collect();
        text += cells.join(GAP).trim_end();
        text += "\n";
    }
    text
}

/// `start`, then `text` broken at spaces to fit. Its own later lines are kept as they are.
pub fn wrapped(start: &str, text: &str, indent: usize) -> String {
    wrapped_to(super::columns(), start, text, indent)
}

pub fn wrapped_to(width: usize, start: &str, text: &str, indent: usize) -> String {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let mut lines = vec![start.to_owned()];
    for (index, word) in first.split(' ').enumerate() {
        match lines.last_mut() {
            Some(line) if line.is_empty() || measure_text_width(line) + measure_text_width(word) < width => {
                line.extend([if index == 0 { "" } else { " " }, word]);
            }
            _ => lines.push(format!("{:indent$}{word}", "")),
        }
    }
    lines.extend(rest.lines().map(|line| format!("{:indent$}{line}", "")));
    lines.iter().map(|line| line.trim_end().to_owned() + "\n").collect()
}

/// Escapes the text and breaks it into lines, at spaces where it can.
pub fn hard_wrapped(text: &str, first_indent: usize, indent: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = " ".repeat(first_indent);
    for word in escape_line(text).split_inclusive(' ') {
        let is_long = indent + measure_text_width(word) > super::columns();
        let parts: Vec<&str> = if is_long { word.split_inclusive(|_| true).collect() } else { vec![word] };
        for part in parts {
            if measure_text_width(&line) + measure_text_width(part.trim_end()) > super::columns() {
                lines.push(std::mem::replace(&mut line, " ".repeat(indent)).trim_end().to_owned());
            }
            line += part;
        }
    }
    lines.push(line.trim_end().to_owned());
    lines
}
