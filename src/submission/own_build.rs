//! A submission that its own Makefile or the like builds: where that runs, and what of an earlier build must go.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::listing::Content;
use super::names::{self, file_name, folder, has_word, is_plain, normalised};
use super::{FileTree, Project, Requirements, SubmittedFile};
use crate::support::text::pattern;

/// Whether a build tool reads it.
pub fn is_build_file(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    let has_such_start =
        ["makefile", "gnumakefile", "cmakelists"].iter().any(|start| name.starts_with(start));
    has_such_start || name == "configure" || name.ends_with(".mk") || name.ends_with(".cmake")
}

/// The folders that CMake has built in, apart from the sources. Their Makefiles are for the student's machine.
pub fn cmake_folders(tree: &FileTree) -> Vec<&Path> {
    let holding = |name: &'static str| {
        tree.files.iter().map(SubmittedFile::path).filter(move |path| path.ends_with(name))
    };
    let holds_project = |built: &Path| holding("CMakeLists.txt").any(|list| folder(list) == built);
    holding("CMakeCache.txt").map(folder).filter(|built| !holds_project(built)).collect()
}

/// The folders under `root` that the submission has. A Makefile may count on one, such as `obj/`, of which no file stays.
pub fn folders(tree: &FileTree, root: &Path, requirements: &Requirements) -> BTreeSet<PathBuf> {
    let Some(build) = &requirements.build else { return BTreeSet::new() };
    let all = tree.files.iter().map(|file| match file.item.content {
        Content::EmptyFolder => file.path(),
        _ => folder(file.path()),
    });
    let names = all.filter_map(|path| path.strip_prefix(root).ok());
    // A command that names a folder may mean to make it.
    let is_wanted = |name: &&Path| {
        let is_named = name.iter().any(|part| has_word(&build.0, &part.to_string_lossy()));
        let is_writable = name.iter().count() <= 8 && name.iter().all(|part| part.len() <= 100);
        !file_name(name).is_empty() && is_plain(name) && is_writable && !is_named
    };
    names.filter(is_wanted).filter(|name| !names::is_hidden(name)).take(1000).map(Path::to_owned).collect()
}

/// The folder of the build file that goes with the `main` source, among files with these names.
pub fn build_folder<'a>(
    names: impl Iterator<Item = &'a Path>,
    main: &Path,
    requirements: &Requirements,
) -> PathBuf {
    let (Some(wanted), Some(build)) = (requirements.build_file(), &requirements.build) else {
        return PathBuf::new();
    };
    let is_wanted =
        |name: &&Path| file_name(name).trim_start_matches("GNU").eq_ignore_ascii_case(file_name(wanted));
    let rank = |name: &&Path| {
        (!main.starts_with(folder(name)), names::is_in_backup_folder(name), name.iter().count())
    };
    let found = folder(names.filter(is_wanted).min_by_key(rank).unwrap_or(wanted));
    // The command may go there by itself.
    let entered = pattern!(r"(?:\bcd|-C|-S|-f)\s*([\w./-]+)").captures_iter(&build.0);
    let mut entered =
        entered.map(|found| normalised(found[1].as_ref())).map(|path| match is_build_file(&path) {
            true => folder(&path).to_owned(),
            false => path,
        });
    let depth = entered.find(|path| found.ends_with(path)).map_or(0, |path| path.iter().count());
    found.ancestors().nth(depth).unwrap_or(found).to_owned()
}

/// Removes what could pass for a product of the assignment's `build`.
pub fn remove_products(project: &mut Project, requirements: &Requirements) {
    if requirements.build.is_none() {
        return;
    }
    let program = requirements.run.iter().flatten().next().filter(|word| word.contains('/'));
    let program = program.map(|word| project.build_folder.join(normalised(word.as_ref())));
    project.data_files.retain(|(name, _)| {
        let extension = name.extension().unwrap_or_default();
        let is_product = ["o", "a", "d", "so", "gch", "class"].iter().any(|product| extension == *product);
        !is_product && Some(name) != program.as_ref()
    });
}
