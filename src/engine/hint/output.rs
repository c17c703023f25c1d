//! Hints from a wrong output. Most are proved by mending the one fault and comparing again.

use std::collections::HashSet;
use std::fs::File;

use super::{chatter, hint, numbers, wording};
use crate::compare::{Comparison, Difference, Found, Mode, accepts, lines, without_escape_codes, words};
use crate::results::{Hint, HintKind};
use crate::support::file::AtOffset;
use crate::support::text::is_invisible;

/// Larger files get only the hints that the first difference shows by itself.
const MOST_BYTES: u64 = 256 << 10;

pub fn from_output(
    comparison: &Comparison,
    answer: &File,
    output: &File,
    difference: &Difference,
) -> Option<Hint> {
    let output = read_small(output);
    let is_silent = output.as_ref().is_some_and(|output| words(output).next().is_none());
    if is_silent && matches!(difference.expected, Found::Text(_)) {
        return Some(hint(HintKind::NoOutput, "the program printed nothing"));
    }
    let from_whole_files = output.zip(read_small(answer)).and_then(|(output, answer)| {
        let failure = Failure { comparison: *comparison, answer: &answer, output: &output };
        let tries: &[fn(&Failure) -> Option<Hint>] = match comparison.mode {
            Mode::Numbers { .. } => &[invisible, numbers::precision_among_text],
            Mode::Contains | Mode::Regex => &[invisible, case],
            _ => &[
                invisible,
                case,
                spacing,
                wording::formatting,
                line_order,
                numbers::sign_of_zero,
                numbers::precision,
                chatter::extra_text,
                wording::words_around,
            ],
        };
        tries.iter().find_map(|explain| explain(&failure))
    });
    from_whole_files.or_else(|| match (&difference.expected, &difference.got) {
        (Found::Text(expected), Found::Text(got)) => numbers::overflow(expected, got),
        (Found::Text(_), Found::End) if !comparison.mode.has_free_wording() => {
            Some(hint(HintKind::ShortOutput, "the output is right as far as it goes, but it stops early"))
        }
        _ => None,
    })
}

pub fn read_small(file: &File) -> Option<Vec<u8>> {
    let size = file.metadata().ok().map(|metadata| metadata.len()).filter(|&size| size <= MOST_BYTES)?;
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, 0).ok().map(|()| bytes)
}

pub(super) struct Failure<'a> {
    pub comparison: Comparison,
    pub answer: &'a [u8],
    pub output: &'a [u8],
}

impl Failure<'_> {
    pub fn passes_in(&self, mode: Mode) -> bool {
        accepts(&Comparison { mode, ..self.comparison }, self.answer, self.output)
    }

    pub fn is_icpc(&self) -> bool {
        matches!(self.comparison.mode, Mode::Icpc { .. })
    }
}

fn invisible(failure: &Failure) -> Option<Hint> {
    let [answer, output] = [failure.answer, failure.output].map(as_seen);
    let text = if accepts(&failure.comparison, failure.answer, &output) {
        "the output is right but for invisible characters or colour codes"
    } else if accepts(&failure.comparison, &answer, &output) {
        "the answer file has invisible characters that the output lacks: the test's author should remove them"
    } else {
        return None;
    };
    Some(hint(HintKind::Invisible, text))
}

/// The text as a terminal shows it: no colour codes, nothing of no width, and unusual spaces as plain ones.
fn as_seen(text: &[u8]) -> Vec<u8> {
    let plain = without_escape_codes(text);
    let mut text = &plain[..];
    let mut seen = Vec::with_capacity(text.len());
    while !text.is_empty() {
        let (letter, length) = bstr::decode_utf8(text);
        match letter.filter(|&letter| is_invisible(letter) && !matches!(letter, '\t' | '\n' | '\r')) {
            None => seen.extend_from_slice(&text[..length]),
            Some(letter) if letter.is_whitespace() && !letter.is_control() => seen.push(b' '),
            Some(_) => {}
        }
        text = &text[length..];
    }
    seen
}

fn case(failure: &Failure) -> Option<Hint> {
    let setting =
        if failure.is_icpc() { "dropping the flag `case_sensitive`" } else { "`ignore_case = true`" };
    accepts(&Comparison { ignore_case: true, ..failure.comparison }, failure.answer, failure.output).then(
        || {
            hint(HintKind::Case, "only upper and lower case differ")
                .with_advice(&format!("{setting} would accept this"))
        },
    )
}

fn spacing(failure: &Failure) -> Option<Hint> {
    let (text, setting) = match failure.comparison.mode {
        Mode::Icpc { absolute, relative, .. }
            if failure.passes_in(Mode::Icpc { space_sensitive: false, absolute, relative }) =>
        {
            ("only the spacing differs", "dropping the flag `space_change_sensitive`")
        }
        Mode::Exact if failure.passes_in(Mode::Lines) => {
            ("only the ends of lines differ", "`compare = \"lines\"`")
        }
        _ if failure.passes_in(Mode::Tokens { tolerance: None }) => {
            ("only spaces and line breaks differ", "`compare = \"tokens\"`")
        }
        _ if is_run_together(failure.answer, failure.output) => {
            return Some(hint(HintKind::Spacing, "spaces or line breaks are missing between words"));
        }
        _ if is_run_together(failure.output, failure.answer) => {
            return Some(hint(HintKind::Spacing, "there are spaces or line breaks inside words"));
        }
        _ => return None,
    };
    Some(hint(HintKind::Spacing, text).with_advice(&format!("{setting} would accept this")))
}

/// Whether each word of `joined` is one or more words of `apart`. `1 23` against `12 3` is no slip of spacing.
fn is_run_together(apart: &[u8], joined: &[u8]) -> bool {
    let mut parts = words(apart);
    let is_made_of_parts = |mut word: &[u8]| {
        while !word.is_empty() {
            let Some(rest) = parts.next().and_then(|part| word.strip_prefix(part)) else { return false };
            word = rest;
        }
        true
    };
    words(joined).all(is_made_of_parts) && parts.next().is_none()
}

fn line_order(failure: &Failure) -> Option<Hint> {
    if !failure.passes_in(Mode::Unordered) {
        return None;
    }
    // Where a few values repeat, as in a list of yes and no, wrong lines often balance by chance.
    let distinct = lines(failure.answer).collect::<HashSet<_>>().len();
    // The order is often the very thing that was asked for, so no setting is advised.
    (distinct >= 3 && 2 * distinct > lines(failure.answer).count())
        .then(|| hint(HintKind::LineOrder, "the output has the answer's lines, in another order"))
}
