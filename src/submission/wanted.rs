//! Matches the files that stay with a program to the names that the assignment wants.

use std::path::{Path, PathBuf};

use super::file::SubmittedFile;
use super::requirements::{Requirements, answers_to, best_for};
use super::select::Selection;
use crate::language::Linking;

/// Each file that stands for a wanted one, with that name.
pub fn wanted_files(
    files: &[SubmittedFile],
    selection: &Selection,
    requirements: &Requirements,
) -> Vec<(usize, PathBuf)> {
    let mut wanted = Vec::new();
    for name in requirements.names() {
        let best = |among: &[usize]| best_for(files, among, name).first().copied();
        let stand_in = || stand_in(files, selection, requirements, name);
        let found = best(&selection.program).or_else(stand_in).or_else(|| best(&selection.others));
        wanted.extend(found.map(|file| (file, name.to_owned())));
    }
    wanted
}

/// Where one source is wanted and the program has none of that name, its main file is meant.
fn stand_in(
    files: &[SubmittedFile],
    selection: &Selection,
    requirements: &Requirements,
    name: &Path,
) -> Option<usize> {
    let main = *selection.program.first()?;
    let is_of_kind = |other: &Path| other.extension() == files[main].path().extension();
    let is_only_one =
        requirements.names().all(|other| !is_of_kind(other) || other.file_name() == name.file_name());
    // A Makefile knows a file by the name that it has, and Java by its class.
    let may_rename = !requirements.is_project() && selection.language.links != Some(Linking::Classes);
    let is_elsewhere = selection.others.iter().any(|&other| answers_to(&files[other], name));
    (is_of_kind(name) && is_only_one && may_rename && (requirements.is_library || !is_elsewhere))
        .then_some(main)
}
