//! Tells the questions that have lines of their own from the results that stand before them.

use std::collections::HashSet;

use bstr::ByteSlice;

use crate::engine::task::farewell::start_of_last_line;
use crate::support::text::pattern;

/// Which of the finished lines before a wait are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Questions {
    None,
    /// A request for input, and those that were printed before anything was typed.
    Certain,
    /// Also those that look like a question or a menu.
    Evident,
    /// Also the last one, whatever its words, if the program is known to ask in that way.
    Habitual,
}

/// What a program printed before anything was typed. It cannot be a result of the input, so it shows how the
/// program asks.
#[derive(Default)]
pub struct Opening {
    lines: HashSet<Vec<u8>>,
    /// Without its digits, which may count the turns. Empty if the first question left its line unfinished.
    question: Vec<u8>,
    asks_on_own_lines: bool,
}

impl Opening {
    pub fn new(lines: &[u8], has_prompt: bool, prompt_on_stderr: &[u8]) -> Self {
        let question = if has_prompt { Vec::new() } else { without_digits(split_last(lines).1) };
        let asks_on_own_lines = !question.is_empty() || prompt_on_stderr.ends_with(b"\n");
        Self {
            asks_on_own_lines,
            lines: lines.lines().map(|line| line.trim_ascii().to_vec()).collect(),
            question,
        }
    }

    /// The start of `lines`, up to the questions at their end. `has_prompt` tells of an unfinished line after them.
    pub fn results<'a>(&self, lines: &'a [u8], has_prompt: bool, questions: Questions) -> &'a [u8] {
        if questions == Questions::None {
            return lines;
        }
        let mut results = lines;
        let (before, last) = split_last(lines);
        let is_habit = questions == Questions::Habitual && self.asks_on_own_lines;
        let is_repeated = !self.question.is_empty() && without_digits(last) == self.question;
        let is_request = is_request(last) || last.ends_with(b":");
        if !has_prompt && (is_request || is_habit || is_repeated) {
            results = before;
        }
        loop {
            let (before, last) = split_last(results);
            if last.is_empty() {
                return b"";
            } else if !self.lines.contains(last)
                && (questions == Questions::Certain || !looks_like_asking(last))
            {
                // Blank lines belong to the question after them.
                let end = results.trim_ascii_end().len();
                return &results[..results[end..].find_byte(b'\n').map_or(end, |more| end + more + 1)];
            }
            results = before;
        }
    }
}

/// What stands before the last line that has text, and that text.
fn split_last(lines: &[u8]) -> (&[u8], &[u8]) {
    let (before, last) = lines.split_at(start_of_last_line(lines.trim_ascii_end()));
    (before, last.trim_ascii())
}

fn without_digits(line: &[u8]) -> Vec<u8> {
    line.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect()
}

fn is_request(line: &[u8]) -> bool {
    pattern!(r"(?i)^((please|now),? )*(enter|type|give|input|choose|select|insert) \w")
        .is_match(&line.to_str_lossy())
}

/// It ends as a question does, perhaps with the choices in brackets, or is an item of a menu.
fn looks_like_asking(line: &[u8]) -> bool {
    pattern!(r"[:?>：？]$|\? *[(\[].*[)\]]$|^[(\[]?[0-9]{1,2} ?[.):\]-] *\pL").is_match(&line.to_str_lossy())
}
