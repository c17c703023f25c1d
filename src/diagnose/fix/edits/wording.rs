//! Edits of what a program prints, drawn from the difference between its output and the answer.
//!
//! None brings a digit of the answer into the program, since that would be the answer and not a way to find it.

use std::collections::BTreeSet;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::places::gaps;
use super::{Clues, EditKind, Edits};
use crate::support::text::pattern;
use crate::syntax::{Grammar, TokenKind, is_among};

/// So many pieces of each text are compared, and so many of their differences are used.
const MOST_PIECES: usize = 300;
const MOST_DIFFERENCES: usize = 12;
/// A longer text is more than a slip.
const LONGEST_TEXT: usize = 80;

/// One place where the output and the answer differ, as it would be written in a string.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Difference {
    old: String,
    new: String,
    /// The pieces of the output on each side of it.
    before: String,
    after: String,
}

impl Edits<'_> {
    pub(super) fn change_wording(&mut self, clues: &Clues) {
        let code = self.code;
        let strings: Vec<usize> = (0..code.count()).filter(|&token| self.may_be_printed(token)).collect();
        for (place, &one) in strings.iter().enumerate() {
            for &other in strings[place + 1..].iter().take(3) {
                self.exchange(2.6, one..one + 1, other..other + 1);
            }
        }
        if clues.answer.is_empty() {
            return;
        }
        let differences = differences(clues.output, clues.answer);
        let mut lines: Vec<&str> = clues.answer.lines().filter(|line| line.len() <= LONGEST_TEXT).collect();
        lines.retain(|line| line.contains(char::is_alphabetic) || line.contains(['(', ',']));
        lines.truncate(3);
        for &string in &strings {
            for difference in &differences {
                self.undo(string, difference);
            }
            for line in &lines {
                self.copy_wording(string, line);
            }
            // A list of equal values shows no single place where a blank is missing.
            if pattern!(r"^\s*%[\d.]*l*[a-z](?:\\n)?\s*$").is_match(code.outline.word(string)) {
                let bare = code.outline.word(string).replace("\\n", "").trim().to_owned();
                for end in [" ", "\\n", ""] {
                    self.replace(1.4, string..string + 1, format!("{bare}{end}"))
                        .of_kind(EditKind::Wording)
                        .in_family(format!("ends with `{end}`"));
                }
            }
        }
        self.match_decimals(clues.answer);
        self.change_printing(clues, lines.first().copied().unwrap_or_default());
    }

    fn may_be_printed(&self, token: usize) -> bool {
        let code = self.code;
        let statement = code.statement_at(token);
        let is_format_for_reading = token >= 3 && code.word(token - 3) == "scanf";
        let is_character = code.before(token) == "'" && !code.is_python();
        let is_comment =
            code.lead(statement).ends_with(['"', '\'']) || code.outline.tokens[token].is_preamble;
        code.is(token, TokenKind::Text) && !is_format_for_reading && !is_character && !is_comment
    }

    /// Makes the change at each place in a string that may have printed the difference.
    fn undo(&mut self, string: usize, Difference { old, new, before, after }: &Difference) {
        let code = self.code;
        let (text, offset) = (code.outline.word(string), code.span(string..string).start);
        let is_value = |piece: &str| piece.contains(|letter: char| letter.is_alphanumeric());
        let mut sure = Vec::new();
        for at in
            (0..=text.len()).filter(|&at| text.is_char_boundary(at) && text[at..].starts_with(old.as_str()))
        {
            let (left, right) = (&text[..at], &text[at + old.len()..]);
            if left.ends_with('\\') || (pattern!(r"%[-\d.]*l*$").is_match(left) && old != " ") {
                continue;
            }
            let ends_with_value = pattern!(r"(?:%[-\d. ]*l*[a-z]|\})$").is_match(left);
            let fits_left = (!before.is_empty() && left.ends_with(before.as_str()))
                || (ends_with_value && is_value(before));
            let fits_right = (!after.is_empty() && right.starts_with(after.as_str()))
                || (right.starts_with(['%', '{']) && is_value(after));
            let (is_first, is_last) = (left.is_empty(), right.is_empty() || right == "\\n");
            let span = offset + at..offset + at + old.len();
            let cost = match (fits_left || is_first, fits_right || is_last) {
                (true, true) if fits_left || fits_right || !old.is_empty() => 0.7,
                _ if is_value(old) => 1.5,
                _ if is_last || is_first => 2.2,
                _ => continue,
            };
            if cost < 1.0 {
                sure.push((span.clone(), new.clone()));
            }
            let family = format!("`{old}` to `{new}` {}", if is_last { "at the end" } else { before });
            self.splice(cost, span, new).of_kind(EditKind::Wording).in_family(family);
        }
        if sure.len() > 1 {
            self.add(0.6, sure).of_kind(EditKind::Wording);
        }
    }

    /// Gives a string the words of a line of the answer, with its own conversions in the place of the numbers.
    fn copy_wording(&mut self, string: usize, line: &str) {
        let text = self.code.outline.word(string);
        let conversions: Vec<&str> =
            pattern!(r"%[-\d.]*l*[a-z]").find_iter(text).map(|it| it.as_str()).collect();
        let words: Vec<&str> = pattern!(r"-?\d+(?:\.\d+)?").split(line).collect();
        if words.len() > conversions.len() + 1 {
            return;
        }
        let mut new = escaped(words[0]);
        for (conversion, words) in conversions.iter().zip(&words[1..]) {
            new += &format!("{conversion}{}", escaped(words));
        }
        new += if text.ends_with("\\n") { "\\n" } else { "" };
        let cost = 2.4 - 2.0 * strsim::normalized_levenshtein(text, &new) as f32;
        self.replace(cost, string..string + 1, new);
    }

    fn match_decimals(&mut self, answer: &str) {
        let Some(found) = pattern!(r"\d\.(\d+)").captures(answer) else { return };
        let decimals = format!(".{}", found[1].len());
        let code = self.code;
        for found in pattern!(r"[%:]\d*(\.\d+|)l?f\b").captures_iter(code.source()) {
            let Some(own) = found.get(1).filter(|own| own.as_str() != decimals) else { continue };
            if !code.outline.at(&(code.line_start(own.start())..own.start())).contains("scanf") {
                self.splice(0.9, own.range(), decimals.clone())
                    .of_kind(EditKind::Wording)
                    .in_family("decimals");
            }
        }
    }

    /// For what no string holds: a line end, the blank between two values, and a label.
    fn change_printing(&mut self, clues: &Clues, line: &str) {
        let code = self.code;
        if clues.answer.lines().count() > clues.output.lines().count() && !clues.output.is_empty() {
            let line_end = match code.grammar {
                Grammar::Python => "print()",
                Grammar::Java => "System.out.println();",
                _ if code.source().contains("cout") => "std::cout << \"\\n\";",
                _ => "printf(\"\\n\");",
            };
            for gap in gaps(code) {
                let cost = if gap.ends_block && gap.is_in_loop(code) { 1.8 } else { 2.8 };
                self.add(cost, vec![gap.fill(line_end)]).of_kind(EditKind::Wording);
            }
        }
        let number = pattern!(r"^(\D*?)-?\d+(?:\.(\d+))?(\D*)$").captures(line);
        let number = number.or_else(|| pattern!(r"^()-?\d+\.(\d+)()\s*$").captures(clues.answer));
        for token in 0..code.count() {
            let close = code.after(token + 1) - 1;
            let values = code.inside(token + 1);
            match code.word(token) {
                "print" if code.is_python() && !values.is_empty() => {
                    for option in [", end=\" \"", ", end=\"\"", ", sep=\"\""] {
                        self.replace(2.4, close..close, option).of_kind(EditKind::Wording).in_family(option);
                    }
                    self.replace(2.6, values.start..values.start, "*");
                    if let Some(found) =
                        number.as_ref().filter(|_| !code.text(values.clone()).contains(['"', '\'']))
                    {
                        let decimals =
                            found.get(2).map_or(String::new(), |digits| format!(":.{}f", digits.len()));
                        let (start, end) = (escaped(&found[1]), escaped(&found[3]));
                        self.wrap(1.6, values, &format!("f\"{start}{{"), &format!("{decimals}}}{end}\""));
                    }
                }
                "print" | "println" if code.grammar == Grammar::Java && !values.is_empty() => {
                    self.wrap(2.4, values.clone(), "", " + \" \"").of_kind(EditKind::Wording);
                    if let Some(found) = number.as_ref().filter(|found| !found[1].is_empty()) {
                        self.wrap(1.6, values, &format!("\"{}\" + (", escaped(&found[1])), ")");
                    }
                }
                "<<" | ";" if is_among("cout std", code.lead(code.statement_at(token))) => {
                    let label =
                        number.as_ref().map(|found| escaped(&found[1])).filter(|label| !label.is_empty());
                    for text in [" ".to_owned(), "\\n".to_owned()].into_iter().chain(label) {
                        let end = code.span(token - 1..token).end;
                        self.splice(2.0, end..end, format!(" << \"{text}\"")).of_kind(EditKind::Wording);
                    }
                }
                _ => {}
            }
        }
    }
}

/// The first few in which the answer's side has no digit.
fn differences(output: &str, answer: &str) -> BTreeSet<Difference> {
    let [old, new] = [output, answer].map(|text| {
        let pieces = pattern!(r"(?s)-?\d+(?:\.\d+)?|\p{L}+|.").find_iter(text.trim_end());
        Vec::from_iter(pieces.take(MOST_PIECES).map(|piece| piece.as_str()))
    });
    let mut found = BTreeSet::new();
    for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, gone, come) = step.as_tag_tuple();
        let text = new[come].concat();
        let has_digit = text.contains(|letter: char| letter.is_ascii_digit());
        if tag != DiffTag::Equal && !has_digit && text.len() <= LONGEST_TEXT && found.len() < MOST_DIFFERENCES
        {
            found.insert(Difference {
                before: escaped(old[..gone.start].last().unwrap_or(&"")),
                after: escaped(old.get(gone.end).unwrap_or(&"")),
                old: escaped(&old[gone].concat()),
                new: escaped(&text),
            });
        }
    }
    found
}

/// As it is written between double quotes.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t")
}
