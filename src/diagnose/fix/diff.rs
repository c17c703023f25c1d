//! How a variant differs from the student's file: line by line, as a unified diff, and in words.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::results::Fix;
use crate::submission::OwnFile;
use crate::support::file::slashed;
use crate::support::text::pattern;
use crate::syntax::is_among;

/// The lines that a unified diff shows around a change.
const CONTEXT: usize = 2;
/// In the words for a change, any other name that is not called is blanked.
const KEYWORDS: &str = "if else elif for while return break continue and or not in is int long float double char True \
    False None true false";

/// Lines of the file, and those that take their place. Each has its line end.
pub struct Hunk<'a> {
    /// The index of its first line in the file.
    pub start: usize,
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
}

/// Lines that are replaced one for one are a hunk each.
pub fn hunks<'a>(original: &'a str, variant: &'a str) -> Vec<Hunk<'a>> {
    let [old, new] = [original, variant].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    // A line that only gains a line end, since another now follows it, has not changed.
    let [old_bare, new_bare] = [original, variant].map(|text| Vec::from_iter(text.split_terminator('\n')));
    let mut hunks = Vec::new();
    for step in capture_diff_slices(Algorithm::Myers, &old_bare, &new_bare) {
        match step.as_tag_tuple() {
            (DiffTag::Equal, ..) => {}
            (_, gone, come) if gone.len() == come.len() => {
                hunks.extend(gone.zip(come).map(|(start, at)| Hunk {
                    start,
                    old: vec![old[start]],
                    new: vec![new[at]],
                }));
            }
            (_, gone, come) => {
                hunks.push(Hunk { start: gone.start, old: old[gone].to_vec(), new: new[come].to_vec() })
            }
        }
    }
    hunks
}

pub fn lines_touched(hunks: &[Hunk]) -> usize {
    hunks.iter().map(|hunk| hunk.old.len().max(hunk.new.len())).sum()
}

/// The file with these hunks alone.
pub fn patched<'a>(original: &'a str, hunks: impl DoubleEndedIterator<Item = &'a Hunk<'a>>) -> String {
    let mut lines: Vec<&str> = original.split_terminator('\n').collect();
    for hunk in hunks.rev() {
        lines.splice(
            hunk.start..hunk.start + hunk.old.len(),
            hunk.new.iter().map(|line| line.trim_end_matches('\n')),
        );
    }
    lines.join("\n") + if original.ends_with('\n') { "\n" } else { "" }
}

pub fn describe(file: &OwnFile, variant: &str) -> Fix {
    let hunks = hunks(&file.text, variant);
    let last_line = file.text.lines().count().max(1);
    // Where a line is moved, the one that is wrong is where it stood.
    let first = hunks.iter().find(|hunk| !hunk.old.is_empty()).or(hunks.first());
    let line = first.map_or(1, |hunk| hunk.start + 1).min(last_line);
    let name = slashed(&file.name);
    let mut changes: Vec<String> = hunks.iter().map(in_words).collect();
    changes.dedup();
    let diff = format!("--- a/{name}\n+++ b/{name}\n{}", unified(&file.text, variant));
    Fix { file: name, line, cell: file.cell_of(line), diff, change: changes.join(", and ") }
}

fn unified(original: &str, variant: &str) -> String {
    let [old, new] = [original, variant].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut text = String::new();
    for group in similar::group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT) {
        let mut body = String::new();
        let (mut olds, mut news) = (0, 0);
        for step in &group {
            let (tag, gone, come) = step.as_tag_tuple();
            olds += gone.len();
            news += come.len();
            let removed = old[gone].iter().map(|line| (if tag == DiffTag::Equal { ' ' } else { '-' }, line));
            let added = new[come].iter().filter(|_| tag != DiffTag::Equal).map(|line| ('+', line));
            for (sign, line) in removed.chain(added) {
                let end = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                body += &format!("{sign}{line}{end}");
            }
        }
        let old_start = group[0].old_range().start + usize::from(olds > 0);
        let new_start = group[0].new_range().start + usize::from(news > 0);
        text += &format!("@@ -{old_start},{olds} +{new_start},{news} @@\n{body}");
    }
    text
}

/// Such as "`<` to `<=` in `for`".
fn in_words(hunk: &Hunk) -> String {
    let texts = [hunk.old.concat(), hunk.new.concat()];
    let [old, new] = [&texts[0], &texts[1]].map(|text| pieces(text));
    let mut changes = Vec::new();
    for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, gone, come) = step.as_tag_tuple();
        let [gone, come] = [&old[gone], &new[come]].map(blanked);
        changes.extend(match tag {
            DiffTag::Equal => None,
            DiffTag::Delete => Some(format!("remove `{gone}`")),
            DiffTag::Insert => Some(format!("add `{come}`")),
            DiffTag::Replace if gone == come => Some("use another variable".to_owned()),
            DiffTag::Replace => Some(format!("`{gone}` to `{come}`")),
        });
    }
    changes.dedup();
    if changes.is_empty() {
        changes.push("change the indentation".to_owned());
    }
    let mut words = old.iter().filter(|piece| !piece.is_quoted).map(|piece| piece.text.trim_end_matches('('));
    let place = words.find(|word| is_among("for while if elif return print printf scanf", word));
    let place = place.filter(|_| !new.is_empty()).map(|word| format!(" in `{word}`"));
    changes.join(", ") + &place.unwrap_or_default()
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Piece<'a> {
    text: &'a str,
    /// Whether it is part of a string, where blanks count and words are no names.
    is_quoted: bool,
}

fn pieces(code: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    for found in pattern!(r#""(?:\\.|[^"\\\n])*"|[\w.]+\(?|[-+*/<>=!&|]+|\S"#).find_iter(code) {
        if found.as_str().starts_with('"') {
            let parts = pattern!(r"\\.|%[\d.]*l*\w|\w+|.").find_iter(found.as_str());
            pieces.extend(parts.map(|part| Piece { text: part.as_str(), is_quoted: true }));
        } else {
            pieces.push(Piece { text: found.as_str(), is_quoted: false });
        }
    }
    pieces
}

fn blanked(pieces: &[Piece]) -> String {
    let mut text = String::new();
    for &Piece { text: piece, is_quoted } in pieces {
        let is_name = !is_quoted && piece.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let is_joined =
            is_quoted || text.ends_with(['(', '[']) || piece.starts_with([')', '[', ']', ',', ';', ':']);
        if !text.is_empty() && !is_joined {
            text += " ";
        }
        text += &match piece.rsplit_once('.') {
            Some((_, member)) if is_name => format!("_.{member}"),
            _ if is_name && !piece.ends_with('(') && !is_among(KEYWORDS, piece) => "_".to_owned(),
            _ => piece.to_owned(),
        };
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fix(original: &str, variant: &str) -> Fix {
        describe(&OwnFile::new("a.c".into(), original.as_bytes(), None), variant)
    }

    #[test]
    fn one_mistake_has_one_name_whatever_the_variables_and_the_layout() {
        let one = fix("int s;\nfor (i = 1; i < n; i++)\n", "int s;\nfor (i = 1; i <= n; i++)\n");
        let other = fix("for(k=1;k<top;k++) s+=k;", "for(k=1;k<=top;k++) s+=k;");
        assert_eq!([&one.change, &other.change], ["`<` to `<=` in `for`"; 2]);
        assert_eq!(
            one.diff,
            "--- a/a.c\n+++ b/a.c\n@@ -1,2 +1,2 @@\n int s;\n-for (i = 1; i < n; i++)\n+for (i = 1; i <= n; i++)\n"
        );
        assert_eq!([one.line, other.line], [2, 1]);
    }

    #[test]
    fn a_line_after_an_unfinished_last_one_is_one_line() {
        let (original, variant) = ("a\nb", "x\nb\nc");
        let hunks = hunks(original, variant);
        assert_eq!(lines_touched(&hunks), 2);
        assert_eq!(patched(original, hunks[1..].iter()), "a\nb\nc");
    }
}
