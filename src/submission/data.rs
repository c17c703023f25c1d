//! Puts data files where a program looks for them, as they lay on its author's machine. No source is changed.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::graph::Node;
use super::names::{self, file_name, folder, nearness, normalised};
use super::{Code, Project};
use crate::language::Linking;
use crate::results::Note;
use crate::runner::RunSpec;
use crate::syntax::TokenKind;

/// The most data files that are put in a working folder although no source names them.
const MAX_UNNAMED: usize = 1000;
/// Folders whose content build tools put on the class path.
const RESOURCE_FOLDERS: [&str; 2] = ["resources", "res"];

/// `sources` are those that the program may run, and `codes` all that are in the project.
pub fn place(project: &mut Project, sources: &[&Node], codes: &[&Code]) {
    let files = project.data_files.iter().chain(&project.given_files);
    let data: BTreeSet<PathBuf> = files.map(|(name, _)| name.clone()).collect();
    if project.language.links == Some(Linking::Classes) {
        complete_class_path(project, &data);
    }
    let mut by_name: HashMap<String, Vec<&Path>> = HashMap::new();
    for file in &data {
        by_name.entry(file_name(file).to_lowercase()).or_default().push(file);
    }
    // Canvas turns `words.txt` into `words-1.txt` when it is handed in again.
    for file in data.iter().rev() {
        by_name.entry(names::family(file)).or_insert_with(|| vec![file]);
    }
    for source in sources.iter().filter(|_| !data.is_empty()) {
        place_named(project, source.code, &by_name);
    }
    place_unnamed(project, &data, sources, codes);

    // A file cannot lie inside another, nor have a name that no disk takes.
    let names: BTreeSet<PathBuf> = project.data.keys().cloned().collect();
    project.data.retain(|name, _| {
        name.iter().all(|part| part.len() <= 255)
            && !folder(name).ancestors().any(|above| names.contains(above))
    });
}

fn complete_class_path(project: &mut Project, data: &BTreeSet<PathBuf>) {
    for file in data {
        if let Some(resources) = file.ancestors().find(|above| RESOURCE_FOLDERS.contains(&file_name(above))) {
            project.search(resources);
        }
        if project.language.is_library(file) {
            project.search(if names::class_of(file).is_some() { folder(file) } else { file });
        }
    }
}

/// Each file that a string names goes where that string leads. A backslash is then part of a file's name.
fn place_named(project: &mut Project, source: &Code, by_name: &HashMap<String, Vec<&Path>>) {
    for literal in source.outline.all(TokenKind::Text).filter(|literal| literal.len() <= 300) {
        let written = literal.replace("\\\\", "\\");
        let meant = PathBuf::from(written.replace('\\', "/"));
        let Some(namesakes) = by_name.get(&file_name(&meant).to_lowercase()) else { continue };
        let likeliest = namesakes.iter().max_by_key(|file| {
            let shared = file.iter().rev().zip(meant.iter().rev()).take_while(|(a, b)| a == b).count();
            (shared, nearness(file, &project.lead), Reverse(file.iter().count()))
        });
        let Some(&file) = likeliest else { continue };
        let name = normalised(written.as_ref());
        let depth = name.iter().take_while(|part| *part == "..").count();
        if names::is_plain(&name.iter().skip(depth).collect::<PathBuf>())
            && depth < RunSpec::START_FOLDERS.len()
        {
            project.depth = project.depth.max(depth);
            project.data.entry(name).or_insert_with(|| file.to_owned());
        } else if !project.search_path.iter().any(|root| root.join(written.trim_start_matches('/')) == file) {
            project
                .doubts
                .push(Note::PathOutOfReach { file: file_name(&source.path).to_owned(), path: written });
        }
    }
}

/// An IDE runs a program in its main file's folder or in one above, so data is placed as seen from each.
fn place_unnamed(project: &mut Project, data: &BTreeSet<PathBuf>, sources: &[&Node], codes: &[&Code]) {
    let language = project.language.clone();
    let mut files: Vec<&Path> = data.iter().map(PathBuf::as_path).collect();
    files.retain(|file| {
        !(names::is_document(file) || language.is_project_file(file) || language.is_library(file))
    });
    files.sort_by_key(|file| file.iter().count());
    files.truncate(MAX_UNNAMED);
    // A script may read or start another by its file's name.
    for script in codes.iter().filter(|code| language.is_interpreted() && code.is_in(&language)) {
        let name = file_name(&script.path);
        if script.path != project.lead && sources.iter().any(|source| source.code.outline.text.contains(name))
        {
            files.push(&script.path);
        }
    }
    let mut folders = Vec::new();
    for view in folder(&project.lead).ancestors() {
        folders
            .extend(project.folders.iter().filter_map(|name| Some(name.strip_prefix(view).ok()?.to_owned())));
        for file in &files {
            if let Ok(name) = file.strip_prefix(view) {
                project.data.entry(name.to_owned()).or_insert_with(|| file.to_path_buf());
            }
        }
    }
    // A folder must not take a file's place, nor have a name that no disk takes.
    folders.retain(|name: &PathBuf| {
        let is_writable =
            names::is_plain(name) && name.as_os_str().len() < 200 && !file_name(name).is_empty();
        is_writable && !name.ancestors().any(|above| project.data.contains_key(above))
    });
    folders.truncate(MAX_UNNAMED);
    project.folders = folders;
}
