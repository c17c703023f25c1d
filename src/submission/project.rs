//! A hand-in that its own Makefile or the like builds: where that runs, and what of an earlier build must go.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::file::SubmittedFile;
use super::listing::Content;
use super::names::{self, file_name, folder, has_word};
use super::requirements::Requirements;
use crate::build::bundle::{normalise, tidy};
use crate::build::project::Project;
use crate::support::text::pattern;

/// Whether a build tool reads it.
pub fn is_build_file(path: &Path) -> bool {
    pattern!(r"(?i)^(gnu)?makefile|^cmakelists|^configure$|\.(mk|cmake)$").is_match(file_name(path))
}

/// The folders that CMake has built in, apart from the sources. Their Makefiles are for the student's machine.
pub fn cmake_folders(files: &[SubmittedFile]) -> Vec<&Path> {
    let holding =
        |name: &'static str| files.iter().map(SubmittedFile::path).filter(move |path| path.ends_with(name));
    let holds_project = |built: &Path| holding("CMakeLists.txt").any(|list| folder(list) == built);
    holding("CMakeCache.txt").map(folder).filter(|built| !holds_project(built)).collect()
}

/// The folders under `root` that the hand-in has. A Makefile may count on one, such as `obj/`, of which no file stays.
pub fn folders(files: &[SubmittedFile], root: &Path, requirements: &Requirements) -> BTreeSet<PathBuf> {
    let Some(build) = &requirements.build else { return BTreeSet::new() };
    let all = files.iter().map(|file| match file.item.content {
        Content::EmptyFolder => file.path(),
        _ => folder(file.path()),
    });
    let names = all.filter_map(|path| path.strip_prefix(root).ok());
    // A command that names a folder may mean to make it.
    let is_wanted = |name: &&Path| {
        let is_named = name.iter().any(|part| has_word(&build.0, &part.to_string_lossy()));
        let is_writable = name.iter().count() <= 8 && name.iter().all(|part| part.len() <= 100);
        !file_name(name).is_empty() && crate::build::bundle::is_plain(name) && is_writable && !is_named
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
    let rank =
        |name: &&Path| (!main.starts_with(folder(name)), names::is_backup(folder(name)), name.iter().count());
    let found = folder(names.filter(is_wanted).min_by_key(rank).unwrap_or(wanted));
    // The command may go there by itself.
    let entered = pattern!(r"(?:\bcd|-C|-S|-f)\s*([\w./-]+)").captures_iter(&build.0);
    let mut entered = entered.map(|found| tidy(found[1].as_ref())).map(|path| match is_build_file(&path) {
        true => folder(&path).to_owned(),
        false => path,
    });
    let depth = entered.find(|path| found.ends_with(path)).map_or(0, |path| path.iter().count());
    found.ancestors().nth(depth).unwrap_or(found).to_owned()
}

/// Makes the student's build files fit to be read here, and removes what could pass for their products.
pub fn clean(project: &mut Project, requirements: &Requirements) {
    let program = requirements.run.iter().flatten().next().filter(|word| word.contains('/'));
    let program = program.map(|word| project.build_folder.join(tidy(word.as_ref())));
    project.bundle.files.retain(|name, _| {
        let is_product = pattern!(r"\.(o|a|d|so|gch|class)$").is_match(file_name(name));
        !is_product && Some(name) != program.as_ref()
    });
    for (name, bytes) in project.bundle.files.iter_mut().filter(|(name, _)| is_build_file(name)) {
        project.repairs.extend(normalise(bytes, file_name(name)));
    }
}
