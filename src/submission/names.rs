//! What the names of files and folders tell.

use std::collections::HashSet;
use std::path::Path;

use super::FileId;
pub use crate::support::path::{
    common_folder, file_name, folder, is_plain, nearness, normalised, path_between, stem, strip_end,
};
use crate::support::text::pattern;

/// The words by which a file or a folder says that it is a backup.
const BACKUP_WORDS: [&str; 8] =
    ["old", "bak", "backup", "backups", "unused", "draft", "drafts", "checkpoint"];
const DOCUMENTS: [&str; 13] =
    ["md", "pdf", "doc", "docx", "odt", "rtf", "pages", "ppt", "pptx", "iml", "sln", "filters", "user"];

/// A stem without what platforms and file managers add to tell copies apart: `-1`, ` (2)`, ` copy`.
pub fn without_copy_mark(stem: &str) -> &str {
    // Most names have no mark, and need not wait for the pattern to be compiled.
    if !stem.contains(['-', '(', ' ']) {
        return stem;
    }
    let mark =
        pattern!(r"(?i-u)(-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}| ?\(\d+\)|( -)? copy( \d+)?)$");
    mark.find(stem).filter(|found| found.start() > 0).map_or(stem, |found| &stem[..found.start()])
}

/// The name that a file had before a platform or a file manager got to it, and that any compiler takes.
pub fn plain_name(path: &Path) -> String {
    let is_odd = |letter: char| letter.is_whitespace() || letter.is_control() || letter == '\\';
    let stem = without_copy_mark(stem(path)).trim_start_matches(['-', '@', '.']).trim().replace(is_odd, "_");
    let extension = path.extension().unwrap_or_default().display();
    format!("{}.{extension}", if stem.is_empty() { "main" } else { &stem })
}

/// The file's name in lower case and without a copy's mark, which is the same for all versions of one file.
pub fn family(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default().display();
    format!("{}.{extension}", without_copy_mark(stem(path))).to_lowercase()
}

/// Whether the file or one of its folders has this name, as `Two_Sum.py` and `two-sum/main.py` have `two-sum`.
pub fn is_named_after(path: &Path, name: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    let folders = folder(path).iter().filter_map(|folder| folder.to_str());
    let mut parts = folders.chain([without_copy_mark(stem(path))]);
    !name.is_empty() && parts.any(|part| letters(part).eq(letters(name)))
}

pub fn is_main(path: &Path) -> bool {
    matches!(&*without_copy_mark(stem(path)).to_lowercase(), "main" | "__main__")
}

/// Those in a folder of backups, and those whose name is another's with a word such as `old` added. So `old_maid.py`
/// is one only beside a `maid.py`.
pub fn backups(files: Vec<(FileId, &Path)>) -> HashSet<FileId> {
    let names: HashSet<Vec<String>> = files.iter().map(|(_, path)| words(stem(path))).collect();
    let mut backups = HashSet::new();
    for (id, path) in files {
        let all = words(stem(path));
        let mut rest = all.clone();
        rest.retain(|word| !BACKUP_WORDS.contains(&word.as_str()));
        if is_in_backup_folder(path) || (rest != all && (rest.is_empty() || names.contains(&rest))) {
            backups.insert(id);
        }
    }
    backups
}

/// Such as `old` or `Backup 2`, and not `old_maid`.
pub fn is_in_backup_folder(path: &Path) -> bool {
    let fillers = ["version", "versions", "code", "files", "stuff", "src", "v"];
    folder(path).iter().any(|name| {
        let mut words = words(&name.to_string_lossy());
        words.retain(|word| !fillers.contains(&word.as_str()));
        !words.is_empty() && words.iter().all(|word| BACKUP_WORDS.contains(&word.as_str()))
    })
}

/// In lower case, and without numbers.
fn words(name: &str) -> Vec<String> {
    name.split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether its name or its folder says that it is a test.
pub fn is_test(path: &Path) -> bool {
    is_named_as_test(path)
        || folder(path).iter().any(|name| matches!(&*name.to_string_lossy().to_lowercase(), "test" | "tests"))
}

pub fn is_named_as_test(path: &Path) -> bool {
    let stem = stem(path);
    let ends = ["_test", "_tests", ".test", "Test", "Tests"];
    matches!(stem, "test" | "tests")
        || stem.starts_with("test_")
        || ends.iter().any(|end| stem.ends_with(end))
}

/// Whether it is for people to read, so that no program needs it unless it says so.
pub fn is_document(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    name.starts_with("readme") || name.starts_with("license") || DOCUMENTS.contains(&extension)
}

/// The top-level class that a class file is a part of. None for any other file.
pub fn class_of(file: &Path) -> Option<&str> {
    file_name(file).strip_suffix(".class")?.split('$').next()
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
