//! Writes a workspace, or the beginning of a problem.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use include_dir::{Dir, include_dir};

use super::write_new;
use crate::problem::config::{FILE_NAME, Workspace};
use crate::problem::{MANIFEST, builtin};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::RealPath;

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs/examples");

/// The programs of a problem that adds two numbers: each a file's name and its text.
pub struct Template {
    pub language: &'static str,
    solution: (&'static str, &'static str),
    validator: (&'static str, &'static str),
    generator: (&'static str, &'static str),
}

macro_rules! template {
    ($language:literal: $solution:literal, $validator:literal, $generator:literal) => {
        Template {
            language: $language,
            solution: ($solution, include_str!(concat!("templates/", $solution))),
            validator: ($validator, include_str!(concat!("templates/", $validator))),
            generator: ($generator, include_str!(concat!("templates/", $generator))),
        }
    };
}

pub static TEMPLATES: [Template; 5] = [
    template!("python": "solution.py", "validator.py", "generator.py"),
    template!("cpp": "solution.cpp", "validator.cpp", "generator.cpp"),
    template!("c": "solution.c", "validator.c", "generator.c"),
    template!("java": "Solution.java", "Validator.java", "Generator.java"),
    template!("rust": "solution.rs", "validator.rs", "generator.rs"),
];

/// Writes `judge.toml` and the bundled problems. Gives each path, and whether it is new.
pub fn workspace(folder: &Path) -> Result<Vec<(PathBuf, bool)>> {
    let manifest = folder.join(FILE_NAME);
    let is_new = manifest.symlink_metadata().is_err();
    if is_new {
        write_new(&manifest, include_bytes!("templates/workspace.toml"))?;
    }
    let problems = Workspace::find(&folder.real().context("open the folder", folder)?)?.problems;
    let mut paths = vec![(manifest, is_new)];
    for bundled in builtin::problems().dirs() {
        let root = problems.join(bundled.path());
        let is_new = new_folder(&root, &files_in(bundled))?;
        paths.push((root, is_new));
    }
    Ok(paths)
}

/// Writes a problem that is sound as it stands, and gives its folder.
pub fn problem(home: &Path, name: &str, template: &Template) -> Result<PathBuf> {
    let Template { solution, validator, generator, .. } = *template;
    let fill = |text: &str| {
        text.replace("{name}", name).replace("{validator}", validator.0).replace("{generator}", generator.0)
    };
    let files = [
        ("problem.toml", fill(include_str!("templates/manifest.toml"))),
        ("statement.md", fill(include_str!("templates/statement.md"))),
        (validator.0, validator.1.into()),
        (generator.0, generator.1.into()),
        (&format!("solutions/accepted/{}", solution.0), solution.1.into()),
        (&format!("solutions/wrong_answer/{}", solution.0), solution.1.replace("a + b", "a - b")),
        ("tests/sample/1.in", "1 2\n".into()),
        ("tests/sample/1.out", "3\n".into()),
        ("tests/secret/1.in", "1000000000 1000000000\n".into()),
        ("tests/secret/1.out", "2000000000\n".into()),
    ];
    new_problem(home, name, &files)
}

/// The kinds of problem that the manual has an example of.
pub fn kinds() -> impl Iterator<Item = &'static str> {
    let problems = EXAMPLES.dirs().filter(|example| example.contains(example.path().join(MANIFEST)));
    problems.filter_map(|example| example.path().to_str())
}

/// Writes a copy of the example of this kind, and gives its folder. `KIND-LANGUAGE` is the kind in another language.
pub fn example(home: &Path, name: &str, kind: &str, language: Option<&str>) -> Result<PathBuf> {
    let find = |kind: &str| EXAMPLES.dirs().find(|example| example.path() == Path::new(kind));
    let translated = language.and_then(|language| find(&format!("{kind}-{language}")));
    let example = translated.or_else(|| find(kind));
    let example = example
        .ok_or_else(|| Diagnostic::new(format!("there is no kind `{kind}`")).suggest(kind, kinds()))?;
    // A command line calls the program after its problem.
    let call = format!("./{}", example.path().display());
    let renamed = |(path, content): (&'static Path, &[u8])| match path.extension() {
        Some(extension) if extension == "run" => (path, content.replace(&call, format!("./{name}"))),
        _ => (path, content.to_vec()),
    };
    new_problem(home, name, &Vec::from_iter(files_in(example).into_iter().map(renamed)))
}

/// At any depth, each with its path from there.
fn files_in(top: &'static Dir<'static>) -> Vec<(&'static Path, &'static [u8])> {
    let mut files = Vec::new();
    let mut folders = vec![top];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            files.extend(file.path().strip_prefix(top.path()).map(|name| (name, file.contents())));
        }
    }
    files
}

fn new_problem(home: &Path, name: &str, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<PathBuf> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if !is_plain || !name.starts_with(char::is_alphanumeric) {
        let error = Diagnostic::new(format!("`{name}` cannot be the name of a problem"));
        return Err(error.help("use letters, digits, `-` and `_`, and start with a letter or a digit"));
    }
    let root = home.join(name);
    if !new_folder(&root, files)? {
        return Err(Diagnostic::new(format!("`{name}` is there already"))
            .at(root)
            .help("choose another name"));
    }
    Ok(root)
}

/// Writes the folder whole, unless something has its name. Tells whether it did.
pub(super) fn new_folder(root: &Path, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<bool> {
    if root.symlink_metadata().is_ok() {
        return Ok(false);
    }
    let fill =
        |draft: &Path| files.iter().try_for_each(|(name, content)| atomic::put(&draft.join(name), content));
    atomic::write_folder(root, fill).map(|()| true)
}
