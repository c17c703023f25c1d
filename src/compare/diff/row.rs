//! One line of a diff: its differing words marked, and cut to fit a terminal.

use std::ops::Range;

use bstr::ByteSlice;
use console::measure_text_width;
use similar::{Algorithm, DiffTag};

use crate::compare::Comparison;
use crate::compare::letters::{Case, is_line_end, is_space, trim_end};
use crate::compare::number::Tolerance;
use crate::support::text::escape_line;

const LINE_WIDTH: usize = 66;
const WORD_WIDTH: usize = 30;
/// How many bytes on each side of the mismatch are looked at: more than any row can show.
const SPAN: usize = 8 * LINE_WIDTH;

/// One character as it is shown.
struct Cell {
    text: String,
    width: usize,
    is_marked: bool,
}

#[derive(Default)]
pub struct Row {
    cells: Vec<Cell>,
    /// The cell of the mismatch.
    focus: usize,
}

/// A word of any length made short enough for a message, with the byte at `column` still in it.
pub fn excerpt(word: &[u8], column: usize) -> String {
    let (word, column) = near(word, column);
    let mut row = Row::default();
    row.push(word, false, Some(column));
    row.cut(WORD_WIDTH, row.width() > WORD_WIDTH).concat()
}

impl Row {
    pub fn plain(line: &[u8]) -> Self {
        let mut row = Self::default();
        row.push(near(line, 0).0, false, None);
        row
    }

    pub fn marked(line: &[u8], marked: Range<usize>) -> Self {
        let (line, start) = near(line, marked.start);
        let end = line.len().min(start + marked.len());
        let mut row = Self::default();
        row.push(&line[..start], false, None);
        row.push(&line[start..end], true, Some(0));
        row.push(&line[end..], false, None);
        row
    }

    /// The answer's line and the output's, which agree up to the columns given with them.
    pub fn pair(comparison: &Comparison, lines: [(&[u8], usize); 2]) -> [Self; 2] {
        let mode = comparison.mode;
        let lines = lines.map(|(line, column)| {
            near(if mode.is_space_sensitive() { line } else { trim_end(line) }, column)
        });
        let spaces_count = mode.is_space_sensitive() || !mode.is_by_word();
        // A run that ends at the mismatch differs too, if the other side's run goes on.
        let is_inside_run = lines.iter().any(|&(line, at)| {
            at > 0 && matches!(line.get(at - 1..=at), Some(&[before, after]) if is_same_run(before, after))
        });
        let mut runs = lines.map(|(line, column)| runs(line, column));
        let open = runs.each_mut().map(|runs| {
            let is_open = |run: &&mut Run| {
                let reaches = run.end > run.column || (is_inside_run && run.end == run.column);
                reaches && (spaces_count || !is_space(run.text[0]))
            };
            runs.iter_mut().filter(is_open).collect()
        });
        mark(comparison, open);
        runs.map(|runs| {
            let mut row = Self::default();
            // A line end is spelled out only when it is what differs.
            for run in runs.iter().filter(|run| run.is_marked || !is_line_end(run.text[0])) {
                row.push(run.text, run.is_marked, run.column.checked_sub(run.end - run.text.len()));
            }
            row
        })
    }

    pub fn is_too_wide(&self) -> bool {
        self.width() > LINE_WIDTH
    }

    /// Unmarked and marked text by turns. Scrolling drops the start, so as to bring the mismatch into view.
    pub fn pieces(&self, must_scroll: bool) -> Vec<String> {
        self.cut(LINE_WIDTH, must_scroll)
    }

    fn width(&self) -> usize {
        self.cells.iter().map(|cell| cell.width).sum()
    }

    /// `column` is where the mismatch is, counted from the start of `text`, unless it lies before that.
    fn push(&mut self, text: &[u8], is_marked: bool, column: Option<usize>) {
        for (start, end, letter) in text.char_indices() {
            if column.is_some_and(|column| start <= column) {
                self.focus = self.cells.len();
            }
            let text =
                if is_marked && letter == ' ' { "·".to_owned() } else { escape_line(&text[start..end]) };
            // Combining marks count as one column, or a row could hold any number of them.
            self.cells.push(Cell { width: measure_text_width(&text).max(1), text, is_marked });
        }
    }

    fn cut(&self, width: usize, must_scroll: bool) -> Vec<String> {
        let lead = fitting(self.cells[..self.focus].iter().rev(), width / 2);
        let start = if must_scroll { self.focus - lead } else { 0 };
        let cells = &self.cells[start..];
        let room = width - usize::from(start > 0);
        let is_whole = fitting(cells.iter(), room) == cells.len();
        let cells = if is_whole { cells } else { &cells[..fitting(cells.iter(), room - 1)] };

        let mut pieces = vec![if start > 0 { "…".to_owned() } else { String::new() }];
        let shown = cells.iter().map(|cell| (cell.text.as_str(), cell.is_marked));
        for (text, is_marked) in shown.chain((!is_whole).then_some(("…", false))) {
            let is_last_marked = pieces.len() % 2 == 0;
            match pieces.last_mut() {
                Some(last) if is_marked == is_last_marked => last.push_str(text),
                _ => pieces.push(text.to_owned()),
            }
        }
        pieces
    }
}

/// How many of the cells fit in `room` columns.
fn fitting<'a>(cells: impl Iterator<Item = &'a Cell>, room: usize) -> usize {
    cells.scan(room, |room, cell| room.checked_sub(cell.width).map(|left| *room = left)).count()
}

/// The part of a line around a column, and the column in that part.
fn near(line: &[u8], column: usize) -> (&[u8], usize) {
    let column = column.min(line.len());
    let start = column.saturating_sub(SPAN);
    (&line[start..line.len().min(column + SPAN)], column - start)
}

/// A word, the blanks between two words, or a line end.
struct Run<'a> {
    text: &'a [u8],
    /// Where in the line it ends, and where the mismatch is.
    end: usize,
    column: usize,
    is_marked: bool,
}

fn runs(line: &[u8], column: usize) -> Vec<Run<'_>> {
    let mut end = 0;
    let run = |text| {
        end += <[u8]>::len(text);
        Run { text, end, column, is_marked: false }
    };
    line.chunk_by(|&a, &b| is_same_run(a, b)).map(run).collect()
}

fn is_same_run(a: u8, b: u8) -> bool {
    is_space(a) == is_space(b) && is_line_end(a) == is_line_end(b)
}

/// Marks the runs of each side that the other lacks.
fn mark(comparison: &Comparison, [mut expected, mut got]: [Vec<&mut Run>; 2]) {
    let case = Case::of(comparison);
    let [old, new] =
        [&expected, &got].map(|runs| runs.iter().map(|run| case.fold(run.text)).collect::<Vec<_>>());
    let tolerance = Tolerance::of(comparison.mode);
    if tolerance.is_some() || old.len() == new.len() {
        // Word against word: an alignment would pair up repeated values by chance, and knows no tolerance.
        for (index, (old, new)) in old.iter().zip(&new).enumerate() {
            let differs = old != new && !tolerance.is_some_and(|tolerance| tolerance.allows(old, new));
            expected[index].is_marked = differs;
            got[index].is_marked = differs;
        }
        let paired = old.len().min(new.len());
        for run in expected[paired..].iter_mut().chain(&mut got[paired..]) {
            run.is_marked = true;
        }
        return;
    }
    for change in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old, new) = change.as_tag_tuple();
        for run in expected[old].iter_mut().chain(&mut got[new]) {
            run.is_marked = tag != DiffTag::Equal;
        }
    }
}
