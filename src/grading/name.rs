//! Paths in a download are text, with `/` between folders.

use unicode_normalization::UnicodeNormalization;

use crate::submission::without_copy_mark;
use crate::support::system::SYSTEM;

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}

/// The outermost name, and the rest.
pub fn split_top(path: &str) -> (&str, &str) {
    path.split_once('/').unwrap_or((path, ""))
}

/// The stem and the extension of a path's last name.
pub fn split_extension(path: &str) -> (&str, &str) {
    let name = file_name(path);
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

pub fn stem(path: &str) -> &str {
    split_extension(path).0
}

/// In lower case. A Mac stores `é` as two characters, which are joined here.
pub fn words(name: &str) -> Vec<String> {
    String::from_iter(name.nfkc())
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// What is left when case and punctuation are ignored.
pub fn squash(name: &str) -> String {
    // Each row of a sheet asks this of its titles, so the usual case is kept quick.
    if name.is_ascii() {
        return name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    }
    words(name).concat()
}

/// The same for ids that differ only as a spreadsheet makes them: it saves 007 as 7 or 7.0.
pub fn plain_id(id: &str) -> String {
    let id = id.trim_start_matches(['#', '\'']);
    let number = id.strip_suffix(".0").unwrap_or(id).parse::<u128>();
    number.map_or_else(|_| id.to_lowercase(), |number| number.to_string())
}

/// A name that any file system takes. Different names stay different.
pub fn safe(name: &str) -> String {
    let is_odd = |c: char| r#"/\:*?"<>|"#.contains(c) || crate::support::text::is_invisible(c);
    let mended = name.replace(is_odd, "_");
    let mended = mended[..mended.floor_char_boundary(200)].trim_start_matches(['.', '-']);
    let mended = if SYSTEM.reserves(mended) { format!("_{mended}") } else { mended.to_owned() };
    if mended == name && !name.is_empty() {
        return name.to_owned();
    }
    format!("{mended}_{}", tag(name))
}

/// For a student's feedback or folder, where another student's has much the same name.
pub fn set_apart(name: &str, id: &str) -> String {
    let (stem, extension) = name.split_at(name.strip_suffix(".txt").unwrap_or(name).len());
    format!("{stem}_{}{extension}", tag(id))
}

fn tag(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..8].to_owned()
}

/// For a student whose feedback no platform takes back.
pub fn plain_feedback_file(id: &str) -> String {
    format!("{}.txt", safe(id))
}

/// The problem that a file's stem or a folder is named after.
pub fn problem_named(name: &str, problems: &[&str]) -> Option<usize> {
    // This runs for every file and problem, so it builds no strings.
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    let find = |name: &str| problems.iter().position(|problem| letters(file_name(problem)).eq(letters(name)));
    find(name).or_else(|| find(without_copy_mark(name)))
}

/// The one problem whose name is among the words of this one, as in `sum_final`. A longer name beats its own part.
pub fn problem_mentioned(name: &str, problems: &[&str]) -> Option<usize> {
    let words = words(name);
    let runs: Vec<String> =
        (1..=words.len()).flat_map(|count| words.windows(count).map(<[_]>::concat)).collect();
    let names = problems.iter().map(|problem| squash(file_name(problem)));
    let found: Vec<_> = names.enumerate().filter(|(_, name)| runs.contains(name)).collect();
    let (index, longest) = found.iter().max_by_key(|(_, name)| name.len())?;
    found.iter().all(|(_, name)| longest.contains(name)).then_some(*index)
}

/// A person's name, squashed, with its family name first or last.
pub fn spellings(name: &str) -> Vec<String> {
    let words = words(name);
    (0..words.len()).map(|at| words[at..].concat() + &words[..at].concat()).collect()
}

/// Whether a download's text is this person's whole name. Some downloads drop the letters beyond ASCII.
pub fn is_spelling(text: &str, name: &str) -> bool {
    let text = squash(text);
    spellings(name)
        .iter()
        .any(|spelling| *spelling == text || spelling.chars().filter(char::is_ascii).eq(text.chars()))
}

/// Whether a download's text holds a word of this person's name, or is one.
pub fn is_alike(text: &str, name: &str) -> bool {
    let squashed = squash(text);
    let is_in_text = |word: &String| *word == squashed || (word.len() > 2 && squashed.contains(word));
    words(name).iter().any(is_in_text) || is_spelling(text, name)
}
