//! Lets a program find what its sources name, as it did on its author's machine: headers, modules, jars and data.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::graph::{Graph, Node};
use super::names::{self, file_name, folder, nearness, stem};
use crate::build::bundle::{Bundle, is_plain, tidy};
use crate::build::project::Project;
use crate::language::{Import, Language, Linking, code_only};
use crate::support::file::{is_system_header, slashed};
use crate::support::text::pattern;

/// The most data files that are put in a working folder although no source names them.
const MAX_UNNAMED: usize = 1000;

/// Folders that IDEs search for modules, wherever they lie.
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];

/// Folders whose content build tools put on the class path.
const RESOURCE_FOLDERS: [&str; 2] = ["resources", "res"];

/// Completes a project whose bundle holds all the files.
pub struct Linker<'a> {
    pub graph: &'a Graph<'a>,
    pub project: &'a mut Project,
    /// The student's main file, or the one that stands for the rest.
    pub home: &'a Path,
}

/// A change to one source.
type Edit = (Range<usize>, String);

impl Linker<'_> {
    /// `nodes` are the files that the program may use.
    pub fn link(&mut self, nodes: &[usize]) {
        let language = self.project.language.clone();
        let mut data: BTreeSet<PathBuf> = self.project.bundle.files.keys().cloned().collect();
        for node in &self.graph.nodes {
            data.remove(node.path());
        }
        for node in nodes.iter().map(|&node| &self.graph.nodes[node]) {
            let mut edits = self.find_imports(node, &language);
            edits.extend(self.find_named_data(node, &data));
            self.apply(node, edits);
        }
        if language.links == Some(Linking::Classes) {
            self.complete_class_path(nodes, &data, &language);
        }
        self.place_data(nodes, &data, &language);
    }

    fn find_imports(&mut self, node: &Node, language: &Language) -> Vec<Edit> {
        let mut edits = Vec::new();
        let text = node.code.text();
        for (import, targets) in node.imports.iter().filter(|_| language.links != Some(Linking::Classes)) {
            let Some(target) = targets.first().map(|&target| self.graph.nodes[target].path()) else {
                continue;
            };
            let is_portable = !text[import.span.clone()].contains('\\');
            let is_beside = import.paths.iter().any(|path| tidy(&folder(node.path()).join(path)) == target);
            if is_beside && is_portable && import.is_quoted {
                continue;
            }
            let base = import.paths.iter().find_map(|path| strip_end(target, path));
            match base.filter(|_| is_portable && language.search_path.is_some()) {
                Some(base) if self.may_search(base, node, import, language) => self.search(base),
                None if import.is_quoted => {
                    edits.push((import.span.clone(), path_between(node.path(), target)))
                }
                _ => {}
            }
        }
        edits
    }

    /// A name that is not quoted may be a library's, which a file of the same name must not hide by our doing.
    fn may_search(&self, base: &Path, importer: &Node, import: &Import, language: &Language) -> bool {
        if import.is_quoted {
            return true;
        }
        if language.is_c_family() {
            return !import.paths.iter().any(|path| is_system_header(path));
        }
        if base == folder(&self.project.entry) {
            // An interpreter looks there by itself.
            return false;
        }
        let is_package =
            language.package_files.iter().any(|file| self.project.bundle.holds(&base.join(file)));
        let is_source_folder = SOURCE_FOLDERS.contains(&file_name(base))
            || importer.path().starts_with(base)
            || importer.code.is_given;
        self.home.starts_with(base) || (is_source_folder && !is_package)
    }

    fn search(&mut self, path: &Path) {
        if !self.project.search_path.iter().any(|known| known == path) {
            self.project.search_path.push(path.to_owned());
        }
    }

    /// The roots of the packages, and then resources and libraries.
    fn complete_class_path(&mut self, nodes: &[usize], data: &BTreeSet<PathBuf>, language: &Language) {
        for node in nodes.iter().map(|&node| &self.graph.nodes[node]) {
            let package = node.package().replace('.', "/");
            if let Some(root) = strip_end(folder(node.path()), package.as_ref()) {
                self.search(root);
            }
        }
        for file in data {
            if let Some(resources) =
                file.ancestors().find(|above| RESOURCE_FOLDERS.contains(&file_name(above)))
            {
                self.search(resources);
            }
            if language.is_library(file) {
                self.search(if file.extension() == Some("class".as_ref()) { folder(file) } else { file });
            }
        }
    }

    /// Places each data file that a string names, under that string if a working folder can hold it.
    fn find_named_data(&mut self, node: &Node, data: &BTreeSet<PathBuf>) -> Vec<Edit> {
        let mut edits = Vec::new();
        if data.is_empty() {
            return edits;
        }
        let text = node.code.text();
        for found in pattern!(r#"["']([^"'\n]{1,300}\.\w{1,8})["']"#).captures_iter(&text) {
            let Some(literal) = found.get(1) else { continue };
            let written = literal.as_str().replace("\\\\", "\\");
            let wanted = PathBuf::from(written.replace('\\', "/"));
            let namesakes =
                data.iter().filter(|file| file_name(file).eq_ignore_ascii_case(file_name(&wanted)));
            let likeness = |file: &&PathBuf| {
                let shared = file.iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count();
                (shared, nearness(file, self.home), std::cmp::Reverse(file.iter().count()))
            };
            let Some(file) = namesakes.max_by_key(likeness) else { continue };
            let is_resource =
                text[..literal.start()].lines().next_back().is_some_and(|line| line.contains("getResource"));
            if is_plain(written.as_ref()) {
                self.project.data.entry(tidy(written.as_ref())).or_insert_with(|| file.clone());
            } else if !is_resource {
                // The new path must hold from the working folder, and from the source's own folder too.
                let name = PathBuf::from(file_name(file));
                let bytes = self.project.bundle.files[file].clone();
                let beside = node.path().with_file_name(&name);
                if self.project.language.is_interpreted() && !self.project.bundle.holds(&beside) {
                    self.project.bundle.files.insert(beside, bytes);
                }
                edits.push((literal.range(), file_name(file).to_owned()));
                self.project.data.entry(name).or_insert_with(|| file.clone());
            }
        }
        edits
    }

    /// An IDE runs a program in its main file's folder or in one above, so data is placed as seen from each.
    fn place_data(&mut self, nodes: &[usize], data: &BTreeSet<PathBuf>, language: &Language) {
        let texts: Vec<_> = nodes.iter().map(|&node| self.graph.nodes[node].code.text()).collect();
        let is_named = |file: &Path| texts.iter().any(|text| text.contains(file_name(file)));
        let is_for_program = |file: &Path| {
            !(names::is_document(file) || language.is_project_file(file) || language.is_library(file))
        };
        let mut files: Vec<&Path> =
            data.iter().map(PathBuf::as_path).filter(|file| is_for_program(file)).collect();
        files.sort_by_key(|file| file.iter().count());
        files.truncate(MAX_UNNAMED);
        // A script may read or start another by its file's name.
        let scripts =
            self.graph.nodes.iter().filter(|node| language.is_interpreted() && node.code.is_in(language));
        files.extend(scripts.map(Node::path).filter(|script| *script != self.home && is_named(script)));

        for view in folder(self.home).ancestors() {
            for file in &files {
                if let Ok(name) = file.strip_prefix(view) {
                    self.project.data.entry(name.to_owned()).or_insert_with(|| file.to_path_buf());
                }
            }
        }
        remove_clashes(&mut self.project.data);
    }

    fn apply(&mut self, node: &Node, mut edits: Vec<Edit>) {
        if edits.is_empty() {
            return;
        }
        let mut text = node.code.text().into_owned();
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        edits.dedup_by(|earlier, later| earlier.0.end > later.0.start);
        for (span, new) in edits {
            let repair =
                format!("changed \"{}\" to \"{new}\" in {}", &text[span.clone()], file_name(node.path()));
            self.project.repairs.push(repair);
            text.replace_range(span, &new);
        }
        self.project.bundle.files.insert(node.path().to_owned(), text.into());
    }
}

/// Keeps the compiler from seeing a second `main`, by giving this one another name.
pub fn rename_main(bundle: &mut Bundle, node: &Node, number: usize) {
    let Some(main) = node.language().and_then(|language| language.main.as_ref()) else { return };
    let mut text = bundle.text(node.path()).into_owned();
    let bare = code_only(&text, node.language().map_or("", |language| &language.name));
    for found in Vec::from_iter(main.find_iter(&bare)).into_iter().rev() {
        if let Some(at) = found.as_str().to_ascii_lowercase().rfind("main") {
            // Only `main` may do without a type.
            let has_type = at > 0 || bare[..found.start()].trim_end().ends_with(char::is_alphanumeric);
            text.insert_str(
                found.start() + at,
                &format!("{}unused{number}_", if has_type { "" } else { "int " }),
            );
        }
    }
    bundle.files.insert(node.path().to_owned(), text.into());
    log::debug!("renamed the main function of {}", stem(node.path()));
}

/// What comes before `end` in `path`, if it ends so.
fn strip_end<'a>(path: &'a Path, end: &Path) -> Option<&'a Path> {
    path.ancestors().nth(end.iter().count()).filter(|_| path.ends_with(end))
}

/// The relative path that leads from one file to another.
fn path_between(from: &Path, to: &Path) -> String {
    let shared = nearness(from, to);
    let up = folder(from).iter().count() - shared;
    let down: PathBuf = to.iter().skip(shared).collect();
    format!("{}{}", if up == 0 { "./".to_owned() } else { "../".repeat(up) }, slashed(&down))
}

/// Drops the files that would have to lie inside another file.
fn remove_clashes(placed: &mut BTreeMap<PathBuf, PathBuf>) {
    let names: BTreeSet<PathBuf> = placed.keys().cloned().collect();
    let is_writable = |name: &Path| name.iter().all(|part| part.len() <= 255);
    placed
        .retain(|name, _| is_writable(name) && !folder(name).ancestors().any(|above| names.contains(above)));
}
