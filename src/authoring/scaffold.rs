//! Writes a workspace, or the beginning of a problem.

use std::path::{Path, PathBuf};

use super::write_new;
use crate::problem::builtin;
use crate::problem::config::{FILE_NAME, Workspace};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};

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
    let problems = Workspace::find(&folder.canonicalize().context("open the folder", folder)?)?.problems;
    let mut paths = vec![(manifest, is_new)];
    for bundled in builtin::problems().dirs() {
        let (root, mut folders, mut files) = (problems.join(bundled.path()), vec![bundled], Vec::new());
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs());
            files.extend(
                folder
                    .files()
                    .filter_map(|it| Some((it.path().strip_prefix(bundled.path()).ok()?, it.contents()))),
            );
        }
        let is_new = new_folder(&root, &files)?;
        paths.push((root, is_new));
    }
    Ok(paths)
}

/// Writes a problem that is sound as it stands, and gives its folder.
pub fn problem(home: &Path, name: &str, template: &Template) -> Result<PathBuf> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if !is_plain || !name.starts_with(char::is_alphanumeric) {
        let error = Diagnostic::new(format!("`{name}` cannot be the name of a problem"));
        return Err(error.help("use letters, digits, `-` and `_`, and start with a letter or a digit"));
    }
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
    let root = home.join(name);
    match new_folder(&root, &files)? {
        true => Ok(root),
        false => {
            Err(Diagnostic::new(format!("`{name}` is there already")).at(root).help("choose another name"))
        }
    }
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
