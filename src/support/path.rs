//! The parts of a path, and how two paths lie to each other. Nothing here looks at a disk.

use std::path::{Component, Path, PathBuf};

use super::file::slashed;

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

/// What comes before `end` in `path`, if it ends so.
pub fn strip_end<'a>(path: &'a Path, end: &Path) -> Option<&'a Path> {
    path.ancestors().nth(end.iter().count()).filter(|_| path.ends_with(end))
}

/// The relative path that leads from one file to another.
pub fn path_between(from: &Path, to: &Path) -> String {
    let shared = nearness(from, to);
    let up = folder(from).iter().count() - shared;
    let down: PathBuf = to.iter().skip(shared).collect();
    format!("{}{}", if up == 0 { "./".to_owned() } else { "../".repeat(up) }, slashed(&down))
}

/// Whether a path stays inside whatever it is joined to.
pub fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Without `.`, and without `..` where a folder comes before it.
pub fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() || result.has_root() => drop(result.pop()),
            _ => result.push(part),
        }
    }
    result
}
