//! Joins a submission's files with the problem's into a project, in which each source finds what it imports.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::arrange::Arrangement;
use super::choose::Choice;
use super::graph::{Graph, Node};
use super::names::{self, file_name, folder, normalised, strip_end};
use super::project::Fallback;
use super::{Code, Content, FileId, FileTree, OwnFile, Project, Request, Shape, data, own_build};
use crate::language::{Language, Linking, NamedFile};
use crate::results::Note;
use crate::support::file::is_system_header;

/// Folders that IDEs search for modules, wherever they lie.
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];

pub fn assemble(
    tree: &FileTree,
    choice: &Choice,
    arrangement: &Arrangement,
    request: &Request,
    notes: &mut Vec<Note>,
) -> Project {
    let requirements = request.requirements;
    let lead = choice.program[0];
    let mut project = Project::new(&choice.language);
    project.shape = choice.shape;
    project.missing = requirements.missing(tree, &arrangement.files);
    if !project.missing.is_empty() {
        notes.push(Note::WentOnWithout { files: project.missing.clone() });
    }

    let mut codes = BTreeMap::new();
    for placement in &arrangement.files {
        let file = &tree[placement.file];
        if let Some(code) = &file.code {
            codes.insert(placement.file, Code { path: placement.name.clone(), ..code.clone() });
        } else if let Some(path) = file.item.file() {
            project.data_files.push((placement.name.clone(), path.to_owned()));
        }
    }
    for file in tree.files.iter().filter(|file| file.item.content == Content::EmptyFolder) {
        project.folders.extend(file.path().strip_prefix(&arrangement.root).map(Path::to_owned));
    }
    for name in &arrangement.folders {
        project.bundle.insert(name.join(".keep"), Vec::new());
    }
    if requirements.is_project() {
        let names = arrangement.files.iter().map(|placement| placement.name.as_path());
        project.build_folder = own_build::build_folder(names, &codes[&lead].path, requirements);
    } else {
        give_usable_names(&mut codes, choice);
    }
    own_build::remove_products(&mut project, requirements);
    give_wanted_names(&mut codes, choice, notes);

    let overlay = request.given.of(&choice.language);
    let mut given = overlay.codes.clone();
    for code in &mut given {
        code.path = project.build_folder.join(&code.path);
        project.given_names.push(code.path.clone());
    }
    for (name, path) in &overlay.others {
        project.given_names.push(project.build_folder.join(name));
        project.given_files.push((project.build_folder.join(name), path.clone()));
    }
    let own = codes.iter().map(|(&id, code)| (id, code));
    let is_current = |id| choice.program.contains(&id);
    let graph = Graph::new(own, &given, tree.files.len(), request.languages, &is_current);

    let driver = if choice.shape == Shape::Driven { graph.driver() } else { None };
    let mut assembler =
        Assembler { tree, choice, request, graph: &graph, entry: driver.unwrap_or(lead), project };
    assembler.add_code();
    assembler.choose_sources();
    assembler.note_doubts(notes);
    assembler.project
}

/// Compilers go by the extension, `javac` by the whole name, and `go` passes over names like `a_test.go`. On
/// Windows, GCC cannot open a name with letters that the system's legacy encoding lacks.
fn give_usable_names(codes: &mut BTreeMap<FileId, Code>, choice: &Choice) {
    let language = &choice.language;
    let usual = &language.extensions[0];
    let spare = codes.keys().filter(|id| !choice.program.contains(id));
    for id in Vec::from_iter(choice.program.iter().chain(spare).copied()) {
        let Some(code) = codes.get(&id).filter(|code| code.is_in(language)) else { continue };
        let extension = code.path.extension().unwrap_or_default();
        let is_known = extension == "c" || language.extensions.iter().any(|own| extension == own.as_str());
        let usable = if cfg!(windows) && language.is_c_family() && !file_name(&code.path).is_ascii() {
            code.path.with_file_name(format!("source{}.{usual}", id.0))
        } else if language.links == Some(Linking::Folder)
            && choice.program == [id]
            && (choice.shape != Shape::Library || file_name(&code.path).contains('_'))
        {
            code.path.with_file_name("main").with_extension(usual)
        } else if is_known || language.is_interpreted() {
            code.required_path()
        } else {
            code.required_path().with_extension(usual)
        };
        if codes.values().all(|other| !other.path.starts_with(&usable)) {
            codes.entry(id).and_modify(|code| code.path = usable);
        }
    }
}

/// A file that had the wanted name, such as an untouched stub, gives way.
fn give_wanted_names(codes: &mut BTreeMap<FileId, Code>, choice: &Choice, notes: &mut Vec<Note>) {
    for (id, wanted) in &choice.wanted_paths {
        let Some(mut code) = codes.remove(id) else { continue };
        let is_at_top = folder(wanted) == Path::new("");
        let path = if is_at_top { wanted.clone() } else { code.path.with_file_name(file_name(wanted)) };
        if file_name(&code.path) != file_name(&path) {
            let from = file_name(&code.path).to_owned();
            notes.push(Note::RenamedForDriver { from, to: file_name(&path).to_owned() });
        }
        codes.retain(|other, code| code.path != path || choice.program.contains(other));
        code.path = path;
        codes.insert(*id, code);
    }
}

struct Assembler<'a> {
    tree: &'a FileTree,
    choice: &'a Choice,
    request: &'a Request<'a>,
    graph: &'a Graph<'a>,
    entry: FileId,
    project: Project,
}

impl Assembler<'_> {
    /// The files that are in the project: the student's that the problem does not replace, and the problem's.
    fn present(&self) -> Vec<FileId> {
        let own = self.graph.own().filter(|&id| id == self.entry || !self.graph.is_replaced(id));
        own.chain(self.graph.given()).collect()
    }

    /// Those of them that make up the program.
    fn program(&self) -> Vec<FileId> {
        let mut program = self.present();
        program.retain(|id| self.graph[*id].is_given || self.choice.program.contains(id));
        program
    }

    fn add_code(&mut self) {
        let graph = self.graph;
        let language = &self.choice.language;
        let lead = self.choice.program[0];
        let present = self.present();
        for &id in &present {
            self.project.bundle.insert(graph[id].path().to_owned(), graph[id].code.bytes.to_vec());
            self.project.notebooks.extend(graph[id].code.has_cells().then(|| graph[id].path().to_owned()));
        }
        self.project.entry = graph[self.entry].path().to_owned();
        self.project.lead = graph[if present.contains(&lead) { lead } else { self.entry }].path().to_owned();
        self.project.package = self.wanted_package();
        let wanted = graph.wanted_names();
        self.project.lacks_job = self.choice.program.iter().all(|&id| graph.job(id, &wanted).is_empty());

        for id in graph.used_from(&self.starts()) {
            if present.contains(&id) && !graph[id].is_given {
                let code = graph[id].code;
                self.project.own_files.push(OwnFile::new(
                    code.path.clone(),
                    &code.bytes,
                    code.notebook.clone(),
                ));
            }
        }
        let mut linked = graph.imported_from(&self.program());
        linked.retain(|id| present.contains(id));
        for &id in &linked {
            self.find_imports(&graph[id], language);
        }
        let nodes = Vec::from_iter(linked.iter().map(|&id| &graph[id]));
        let scripts = Vec::from_iter(present.iter().map(|&id| graph[id].code));
        data::place(&mut self.project, &nodes, &scripts);
    }

    /// The files from which the program's code is reached.
    fn starts(&self) -> Vec<FileId> {
        let mut starts = vec![self.choice.program[0]];
        starts.extend(self.graph.given());
        for id in self.graph.own() {
            let file = &self.tree[id];
            let is_named = self.request.requirements.asks_for(file) && self.choice.program.contains(&id);
            // Which sources a Makefile compiles is not known, but it names each program that it makes.
            let is_built = self.request.requirements.is_project()
                && self.graph[id].code.has_main()
                && !names::is_test(file.path())
                && self.tree.files.iter().any(|it| names::has_word(&it.build_text, names::stem(file.path())));
            if is_named || is_built {
                starts.push(id);
            }
        }
        starts
    }

    /// The package where unit tests look for the student's Java classes, if they are not in it.
    fn wanted_package(&self) -> Option<String> {
        let requirements = self.request.requirements;
        let home = folder(requirements.modules.first()?);
        if self.choice.language.links != Some(Linking::Classes)
            || requirements.modules.iter().any(|it| folder(it) != home)
        {
            return None;
        }
        let wanted = crate::support::file::slashed(home).replace('/', ".");
        let mut tested =
            self.choice.program.iter().filter(|&&id| requirements.module_of(&self.tree[id]).is_some());
        tested
            .any(|&id| self.tree[id].code.as_ref().is_some_and(|code| code.outline.package() != wanted))
            .then_some(wanted)
    }

    /// Searches the folders in which a source's imports lie. A path that no folder can mend is kept for a repair.
    fn find_imports(&mut self, node: &Node, language: &Language) {
        if language.links == Some(Linking::Classes) {
            let package = node.code.outline.package().replace('.', "/");
            if let Some(root) = strip_end(folder(node.path()), package.as_ref()) {
                self.project.search(root);
            }
            return;
        }
        for (named, targets) in &node.imports {
            let Some(target) = targets.first().map(|&target| self.graph[target].path()) else { continue };
            let is_portable = !named.name.contains('\\');
            let is_beside =
                named.paths.iter().any(|path| normalised(&folder(node.path()).join(path)) == target);
            if is_beside && is_portable && named.is_quoted {
                continue;
            }
            let base = named.paths.iter().find_map(|path| strip_end(target, path));
            match base.filter(|_| is_portable && language.search_path.is_some()) {
                Some(base) if self.may_search(base, node, named) => self.project.search(base),
                None if named.is_quoted => {
                    let key = (node.path().to_owned(), named.name.clone());
                    self.project.import_paths.insert(key, names::path_between(node.path(), target));
                }
                _ => {}
            }
        }
    }

    /// A name that is not quoted may be a library's, which a file of the same name must not hide by our doing.
    fn may_search(&self, base: &Path, importer: &Node, named: &NamedFile) -> bool {
        let language = &self.choice.language;
        if named.is_quoted {
            return true;
        } else if language.is_c_family() {
            return !named.paths.iter().any(|path| is_system_header(path));
        } else if base == folder(&self.project.entry) {
            // An interpreter looks there by itself.
            return false;
        }
        let is_package =
            language.package_files.iter().any(|file| self.project.bundle.holds(&base.join(file)));
        let is_source_folder = SOURCE_FOLDERS.contains(&file_name(base))
            || importer.path().starts_with(base)
            || importer.is_given;
        self.project.lead.starts_with(base) || (is_source_folder && !is_package)
    }

    /// Decides what goes to the compiler, and what to try if it refuses that.
    fn choose_sources(&mut self) {
        let program = self.program();
        let mut everything = self.present();
        everything.retain(|&id| program.contains(&id) || self.may_join(id, &program));
        self.project.files = self.paths(&everything);
        if self.request.requirements.is_project() {
            self.project.sources = self.paths(&program);
            return;
        } else if self.choice.language.links.is_none() {
            self.project.sources = self.project.files.clone();
            return;
        }
        let others = everything.iter().filter(|&&id| id != self.entry && self.graph[id].code.has_main());
        if !self.choice.language.uses("{class}") {
            self.project.other_mains = self.paths(&Vec::from_iter(others.copied()));
        }
        let sources = self.units(&program);
        let mut used = self.graph.used_from(&self.starts());
        used.retain(|id| program.contains(id));
        let (fewer, more) = (self.units(&used), self.units(&everything));
        if let Some(files) = names_apart(&sources, &fewer) {
            self.project.fallbacks.push(Fallback { sources: fewer, note: Note::CompiledWithout { files } });
        }
        if let Some(files) = names_apart(&more, &sources) {
            self.project.fallbacks.push(Fallback { sources: more, note: Note::CompiledWith { files } });
        }
        self.project.sources = sources;
    }

    /// Whether a spare source may be compiled with the program. Another version of one of its files may not.
    fn may_join(&self, id: FileId, program: &[FileId]) -> bool {
        let node = &self.graph[id];
        let language = &self.choice.language;
        let is_backup = names::is_in_backup_folder(node.path());
        let is_version = |&part: &FileId| {
            self.graph.are_versions(id, part) || (is_backup && node.family == self.graph[part].family)
        };
        !program.iter().any(is_version)
            && !language.is_project_file(node.path())
            && !language.dialect.is_test(&node.code.outline)
    }

    /// Without the sources that another `#include`s, which would be defined twice.
    fn units(&self, files: &[FileId]) -> Vec<PathBuf> {
        let mut units = files.to_vec();
        units.sort_by_key(|&id| (id != self.entry, id));
        if self.choice.language.is_c_family() {
            let imports =
                self.graph.imported_from(files).into_iter().flat_map(|user| &self.graph[user].imports);
            let included: Vec<FileId> = imports.filter_map(|(_, targets)| targets.first().copied()).collect();
            units.retain(|unit| *unit == self.entry || !included.contains(unit));
        }
        self.paths(&units)
    }

    fn paths(&self, files: &[FileId]) -> Vec<PathBuf> {
        let codes = files.iter().map(|&id| self.graph[id].code);
        codes.filter(|code| code.is_in(&self.choice.language)).map(|code| code.path.clone()).collect()
    }

    /// Without its outline a file's part is a guess, and so may be the part of any other.
    fn note_doubts(&mut self, notes: &[Note]) {
        for id in self.present() {
            if let Some(why) = self.graph[id].code.unread {
                let file = file_name(self.graph[id].path()).to_owned();
                self.project.doubts.push(Note::Unread { file, why: why.to_string() });
            }
        }
        self.project
            .doubts
            .extend(notes.iter().filter(|note| matches!(note, Note::NameNotKept { .. })).cloned());
    }
}

/// The names of those in `all` that `others` lacks, if any.
fn names_apart(all: &[PathBuf], others: &[PathBuf]) -> Option<Vec<String>> {
    let apart = all.iter().filter(|path| !others.contains(path));
    let names: Vec<String> = apart.map(|path| file_name(path).to_owned()).collect();
    (!names.is_empty()).then_some(names)
}
