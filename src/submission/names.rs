//! What the names of files and folders tell.

use std::path::Path;

use crate::support::text::pattern;

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// Empty at the top.
pub fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// How many folders the two paths share, from the top.
pub fn nearness(a: &Path, b: &Path) -> usize {
    folder(a).iter().zip(folder(b)).take_while(|(a, b)| a == b).count()
}

/// The deepest folder that holds them all.
pub fn common_folder<'a>(paths: impl IntoIterator<Item = &'a Path>) -> &'a Path {
    let shared = |a: &'a Path, b: &'a Path| a.ancestors().find(|above| b.starts_with(above)).unwrap_or(a);
    paths.into_iter().map(folder).reduce(shared).unwrap_or(Path::new(""))
}

/// A stem without what platforms and file managers add to tell copies apart: `-1`, ` (2)`, ` copy`.
pub fn without_copy_mark(stem: &str) -> &str {
    let mark =
        pattern!(r"(?i)(-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}| ?\(\d+\)|( -)? copy( \d+)?)$");
    mark.find(stem).filter(|found| found.start() > 0).map_or(stem, |found| &stem[..found.start()])
}

/// The file's name in lower case and without a copy's mark, which is the same for all versions of one file.
pub fn family(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default().display();
    format!("{}.{extension}", without_copy_mark(stem(path))).to_lowercase()
}

pub fn is_main(path: &Path) -> bool {
    matches!(&*without_copy_mark(stem(path)).to_lowercase(), "main" | "__main__")
}

pub fn is_backup(path: &Path) -> bool {
    let is_old = |name: &str| {
        pattern!(r"(?i)(^|[ _.-])(old|bak|backups?|unused|drafts?)([ _.\d-]|$)|-checkpoint\.").is_match(name)
    };
    path.iter().filter_map(|part| part.to_str()).any(is_old)
}

pub fn is_in_test_folder(path: &Path) -> bool {
    folder(path).iter().any(|part| ["test", "tests"].iter().any(|name| part.eq_ignore_ascii_case(name)))
}

pub fn is_named_as_test(path: &Path) -> bool {
    pattern!(r"^(tests?|test_.*|.*(_tests?|\.test|Tests?))$").is_match(stem(path))
}

/// Whether it is for people to read, so that no program needs it unless it says so.
pub fn is_document(path: &Path) -> bool {
    pattern!(r"(?i)^(readme|license)|\.(md|pdf|docx?|odt|rtf|pages|pptx?|iml|sln|filters|user)$")
        .is_match(file_name(path))
}

pub fn is_hidden(path: &Path) -> bool {
    path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
}

/// Whether `word` stands in `text` with no letter, digit or `_` next to it.
pub fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter))
}
