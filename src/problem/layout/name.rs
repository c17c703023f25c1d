//! What a file's name and folders say about its part in a test.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    Input,
    Answer,
    Args,
    /// A folder of files for the working folder.
    Files,
    /// A line for the shell, which starts the program.
    Command,
    ExitCode,
    Stderr,
    /// A folder of the files that must have been written.
    After,
}

impl FileRole {
    /// Whether a submission must not see it.
    pub fn is_expectation(self) -> bool {
        matches!(self, Self::Answer | Self::ExitCode | Self::Stderr | Self::After)
    }
}

/// What gave the role away, from the surest sign to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// `1.in`
    Extension,
    /// `in/1.txt`
    Folder,
    /// `input1.txt`, `x.in.1`, `x.in1`
    Word,
    /// `01` or `1.txt`, an input only if it has an answer or its like do; and `01.a`.
    Bare,
}

#[derive(Debug, PartialEq)]
pub struct Part {
    /// The same for all the parts of a test. Empty for a lone `input.txt`.
    pub test: String,
    pub role: FileRole,
    pub sign: Sign,
}

/// Templates of build systems, which end in `.in` too.
const TEMPLATES: [&str; 5] = ["Makefile.in", "MANIFEST.in", "requirements.in", "configure.in", "config.h.in"];

pub fn role_of_word(word: &str) -> Option<FileRole> {
    let among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    if among(&["in", "inp", "input", "inputs", "stdin"]) {
        Some(FileRole::Input)
    } else {
        among(&["out", "ans", "expected", "output", "outputs", "answer", "answers", "stdout"])
            .then_some(FileRole::Answer)
    }
}

/// `path` is relative to the folder of tests, with `/` between its parts.
pub fn classify(path: &str, is_folder: bool) -> Option<Part> {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, named) = if is_folder {
        let with = |extension, role| {
            Some((without_extension(file, extension)?.to_owned(), Some((role, Sign::Extension))))
        };
        with("files", FileRole::Files).or_else(|| with("after", FileRole::After))?
    } else {
        read_name(file)?
    };
    let by_folder = folders.rsplit('/').find_map(role_of_folder).map(|role| (role, Sign::Folder));
    let (role, sign) = match named {
        Some((_, Sign::Extension | Sign::Bare)) => named,
        _ => by_folder.or(named),
    }
    .unwrap_or((FileRole::Input, Sign::Bare));
    let parts = folders.split('/').filter(|folder| role_of_folder(folder).is_none()).chain([stem.as_str()]);
    Some(Part { test: parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/"), role, sign })
}

/// `in`, `outputs`, `expected_output`.
pub fn role_of_folder(name: &str) -> Option<FileRole> {
    name.split(['_', '-', ' ']).map(role_of_word).reduce(|a, b| a.filter(|_| a == b))?
}

/// The name without what marks its role, and that role. Nothing for a file that cannot be test data.
fn read_name(file: &str) -> Option<(String, Option<(FileRole, Sign)>)> {
    let name = without_extension(file, "txt").or(without_extension(file, "dat")).unwrap_or(file);
    if TEMPLATES.contains(&file) || name.eq_ignore_ascii_case("readme") {
        return None;
    }
    if let Some((stem, extension)) = name.rsplit_once('.') {
        let named = match extension.to_ascii_lowercase().as_str() {
            "args" => Some((FileRole::Args, Sign::Extension)),
            "run" => Some((FileRole::Command, Sign::Extension)),
            "rc" => Some((FileRole::ExitCode, Sign::Extension)),
            "err" => Some((FileRole::Stderr, Sign::Extension)),
            "a" | "sol" | "ok" => Some((FileRole::Answer, Sign::Bare)),
            word => role_of_word(word).map(|role| (role, Sign::Extension)),
        };
        if named.is_some() {
            return Some((stem.to_owned(), named));
        }
        let is_numbered = extension.starts_with(|c: char| c.is_ascii_digit())
            || role_of_word(extension.trim_end_matches(|c: char| c.is_ascii_digit())).is_some();
        if name == file && !is_numbered {
            return None;
        }
    }
    let mut stem = String::new();
    let mut role = None;
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c: char| c.is_alphabetic() != first.is_alphabetic()).unwrap_or(rest.len());
        let (word, after) = rest.split_at(end);
        rest = after;
        match role_of_word(word) {
            Some(found) if role.is_none_or(|role| role == found) => {
                role = Some(found);
                stem.truncate(stem.trim_end_matches(is_separator).len());
            }
            _ => stem.push_str(word),
        }
    }
    if role.is_some() {
        stem = stem.trim_start_matches(is_separator).to_owned();
    }
    Some((stem, role.map(|role| (role, Sign::Word))))
}

fn is_separator(c: char) -> bool {
    matches!(c, '.' | '_' | '-' | ' ')
}

fn without_extension<'a>(name: &'a str, extension: &str) -> Option<&'a str> {
    name.rsplit_once('.').filter(|(_, found)| found.eq_ignore_ascii_case(extension)).map(|(stem, _)| stem)
}

/// Whether students may see a test: it or a folder of it is named `sample*`, outside any secret folder.
pub fn is_sample(test: &str) -> bool {
    let starts =
        |part: &str, word: &str| part.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    test.split('/')
        .take_while(|part| !["secret", "hidden", "private"].iter().any(|word| starts(part, word)))
        .any(|part| starts(part, "sample"))
}
