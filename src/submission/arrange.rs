//! Gives each file that stays with a program its role, and its name in the program's folder.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::choose::Choice;
use super::names::{self, common_folder, file_name, folder, has_word, stem};
use super::requirements::{answers_to, best_for};
use super::{FileId, FileTree, Request, Shape, SubmittedFile, own_build};
use crate::language::Linking;
use crate::results::Note;
use crate::support::archive;
use crate::support::file::{LocalNames, slashed};
use crate::support::system::SYSTEM;
use crate::support::units::Size;

/// The most data files that stay with a program, and their size together.
const MAX_DATA_FILES: usize = 5000;
const MAX_DATA: Size = Size::mib(128);
/// What compilers are told to call their output, which no folder may be called.
const OUTPUT: &str = "program";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// The program starts in it.
    Entry,
    /// Another of the program's sources and headers.
    Source,
    /// A source that is compiled only if the program cannot do without it, such as a test.
    Spare,
    /// Anything else: a data file, a library or a Makefile.
    Data,
}

impl FileRole {
    pub fn is_program(self) -> bool {
        matches!(self, Self::Entry | Self::Source)
    }
}

#[derive(Debug)]
pub struct Placement {
    pub file: FileId,
    pub role: FileRole,
    pub name: PathBuf,
}

pub struct Arrangement {
    /// The program's own files come first, in the order of the choice.
    pub files: Vec<Placement>,
    /// The folder of the submission that the names start from.
    pub root: PathBuf,
    /// The folders that must be there for the build, even if they are empty.
    pub folders: BTreeSet<PathBuf>,
    pub notes: Vec<Note>,
}

pub fn arrange(tree: &FileTree, choice: &Choice, request: &Request) -> Arrangement {
    let mut arranger = Arranger { tree, choice, request, wanted: Vec::new(), notes: Vec::new() };
    arranger.find_wanted();
    let kept = arranger.kept_files();
    let root = arranger.root(&kept);
    let mut taken = Names::default();
    let files = arranger.place(&kept, root, &mut taken);
    arranger.note_guesses();

    let mut folders = own_build::folders(tree, root, request.requirements);
    folders.retain(|name| taken.is_free(name));
    let mut arrangement = Arrangement { files, root: root.to_owned(), folders, notes: arranger.notes };
    if SYSTEM.limits_names() {
        // Nothing knows the name of a whole program in one file.
        let needs_names = arrangement.files.len() > 1 || !arranger.wanted.is_empty() || !choice.has_entry;
        arrangement.give_local_names(needs_names);
    }
    arrangement
}

struct Arranger<'a> {
    tree: &'a FileTree,
    choice: &'a Choice,
    request: &'a Request<'a>,
    /// Each file that stands for one that the assignment names, with that name.
    wanted: Vec<(FileId, &'a Path)>,
    notes: Vec<Note>,
}

impl<'a> Arranger<'a> {
    fn find_wanted(&mut self) {
        for name in self.request.requirements.names() {
            let in_program = best_for(self.tree, &self.choice.program, name).or_else(|| self.stand_in(name));
            if let Some(file) = in_program.or_else(|| best_for(self.tree, &self.choice.others, name)) {
                self.wanted.push((file, name));
            }
        }
    }

    /// Where one source is wanted and the program has none of that name, its first file is meant.
    fn stand_in(&self, name: &Path) -> Option<FileId> {
        let first = self.choice.program[0];
        let extension = self.tree[first].path().extension();
        let mut of_kind = self.request.requirements.names().filter(|other| other.extension() == extension);
        let is_only_one =
            name.extension() == extension && of_kind.all(|other| other.file_name() == name.file_name());
        // A Makefile knows a file by the name that it has, and Java by its class.
        let may_rename =
            self.choice.shape != Shape::Project && self.choice.language.links != Some(Linking::Classes);
        let is_elsewhere = self.choice.others.iter().any(|&other| answers_to(&self.tree[other], name));
        (is_only_one && may_rename && (self.choice.shape == Shape::Library || !is_elsewhere)).then_some(first)
    }

    fn kept_files(&mut self) -> Vec<(FileId, FileRole)> {
        let Self { tree, choice, .. } = *self;
        let mut kept: Vec<_> = choice.program.iter().map(|&file| (file, FileRole::Source)).collect();
        if choice.has_entry {
            kept[0].1 = FileRole::Entry;
        }
        kept.extend(
            choice.others.iter().filter(|&&id| tree[id].code.is_some()).map(|&id| (id, FileRole::Spare)),
        );
        let code_root = common_folder(kept.iter().map(|&(id, _)| tree[id].path()));
        kept.extend(self.data_files(code_root).into_iter().map(|id| (id, FileRole::Data)));
        for &(id, _) in &self.wanted {
            if kept.iter().all(|&(other, _)| other != id) && !tree[id].is_compiled {
                kept.push((id, FileRole::Data));
            }
        }
        if self.request.requirements.is_project() {
            let built = own_build::cmake_folders(tree);
            kept.retain(|&(id, role)| {
                role.is_program() || !built.iter().any(|old| tree[id].path().starts_with(old))
            });
        }
        kept
    }

    /// Every other file but what was compiled from the sources, and documents that lie outside the code's folder.
    fn data_files(&mut self, code_root: &Path) -> Vec<FileId> {
        let classes: HashSet<&str> = self.tree.codes().flat_map(|(_, code)| code.outline.exports()).collect();
        let mut sized = Vec::new();
        for &id in &self.choice.others {
            let file = &self.tree[id];
            let is_stale = names::class_of(file.path()).is_some_and(|class| classes.contains(class));
            let is_library = self.choice.language.is_library(file.path()) && !is_stale;
            let is_far_document = names::is_document(file.path()) && !file.path().starts_with(code_root);
            if let Some(size) = file.size.filter(|_| !is_far_document && (is_library || !file.is_compiled)) {
                sized.push((size, id));
            }
        }
        sized.sort_unstable();
        let mut kept = Vec::new();
        let mut total = 0;
        for (size, id) in sized {
            total += size;
            if total > MAX_DATA.0 || kept.len() == MAX_DATA_FILES {
                let file = self.tree[id].item.path.clone();
                self.notes.push(Note::TooMuchData { file, files: MAX_DATA_FILES, size: MAX_DATA });
                break;
            }
            kept.push(id);
        }
        kept.sort_unstable();
        kept
    }

    /// The folders in a wanted name stay around its file, and so do those of a package.
    fn root(&self, kept: &[(FileId, FileRole)]) -> &'a Path {
        let tree = self.tree;
        let mut paths: Vec<&Path> = kept.iter().map(|&(id, _)| tree[id].path()).collect();
        for &(id, name) in &self.wanted {
            if folder(tree[id].path()).ends_with(folder(name)) {
                paths.extend(tree[id].path().ancestors().nth(name.iter().count() - 1));
            }
        }
        let mut root = common_folder(paths);
        while root != Path::new("") && self.is_package(root) {
            root = folder(root);
        }
        root
    }

    /// Whether the program needs this folder's name: it imports that, or is a package that is started or called as one.
    fn is_package(&self, path: &Path) -> bool {
        let language = &self.choice.language;
        let first = self.tree[self.choice.program[0]].path();
        if language.package_files.is_empty()
            || !language.is_interpreted()
            || archive::stem(file_name(path)).is_some()
        {
            return false;
        } else if !self.choice.has_entry && language.is_package_file(first) && folder(first) == path {
            return true;
        }
        self.choice.program.iter().filter_map(|&id| self.tree[id].code.as_ref()).any(|code| {
            code.outline.imports.iter().filter(|import| !import.is_quoted).any(|import| {
                let name = code.outline.at(&import.span);
                let levels = name.len() - name.trim_start_matches('.').len();
                let is_own_module = self
                    .tree
                    .codes()
                    .any(|(_, other)| folder(&other.path) == path && stem(&other.path) == file_name(path));
                (levels > 0 && code.path.ancestors().nth(levels) == Some(path))
                    || (name.split('.').next() == Some(file_name(path)) && !is_own_module)
            })
        })
    }

    fn place(&mut self, kept: &[(FileId, FileRole)], root: &Path, taken: &mut Names) -> Vec<Placement> {
        let tree = self.tree;
        let present: HashSet<&Path> = kept.iter().flat_map(|&(id, _)| tree[id].path().ancestors()).collect();
        let is_project = self.request.requirements.is_project();
        let build_files =
            kept.iter().filter(|&&(id, _)| is_project && own_build::is_build_file(tree[id].path()));
        let build_text: String = build_files.map(|&(id, _)| tree[id].build_text.as_str()).collect();

        let mut placements = Vec::new();
        for &(id, role) in kept {
            let own = tree[id].path();
            let is_built = role.is_program() || (role == FileRole::Spare && is_project);
            let better = match self.wanted.iter().find(|(other, _)| *other == id) {
                Some((_, name)) => self.asked_path(id, name, &build_text),
                None if is_built => {
                    self.plain_path(id, &build_text).filter(|it| !present.contains(it.as_path()))
                }
                None => None,
            };
            let better = better.map(|path| self.name_of(&path, root)).filter(|name| taken.is_free(name));
            let name = better.unwrap_or_else(|| self.name_of(own, root));
            if !taken.claim(&name) {
                self.notes.push(Note::NameTaken { file: tree[id].item.path.clone() });
                continue;
            }
            if role.is_program() || file_name(&name) != file_name(own) {
                self.note_repairs(id, &name);
            }
            placements.push(Placement { file: id, role, name });
        }
        placements
    }

    fn name_of(&self, path: &Path, root: &Path) -> PathBuf {
        let name = path.strip_prefix(root).unwrap_or(path);
        let has_our_output =
            !self.choice.language.is_interpreted() && !self.request.requirements.is_project();
        match name.strip_prefix(OUTPUT) {
            Ok(inner) if has_our_output && inner != Path::new("") => {
                Path::new(&format!("{OUTPUT}_")).join(inner)
            }
            _ => name.to_owned(),
        }
    }

    /// Its path under the name that the assignment asks for, unless something knows it by its own.
    fn asked_path(&self, id: FileId, name: &Path, build_text: &str) -> Option<PathBuf> {
        let file = &self.tree[id];
        let is_class = self.choice.language.links == Some(Linking::Classes);
        let keeps_name = file.code.is_some() && (is_class || name.extension() != file.path().extension());
        let is_known = has_word(build_text, file_name(file.path())) || self.is_imported(id);
        (!keeps_name && !is_known).then(|| file.path().with_file_name(file_name(name)))
    }

    /// Its path without the mark of a copy, unless something knows it with that.
    fn plain_path(&self, id: FileId, build_text: &str) -> Option<PathBuf> {
        let path = self.tree[id].path();
        let plain = names::plain_name(path);
        if plain == file_name(path)
            || (self.request.keeps_name)(stem(path))
            || has_word(build_text, stem(path))
        {
            return None;
        }
        let is_named = self.other_sources(id).any(|other| other.outline.text.contains(file_name(path)));
        (!is_named).then(|| path.with_file_name(plain))
    }

    fn is_imported(&self, id: FileId) -> bool {
        let named = self.other_sources(id).flat_map(|other| self.choice.language.named_files(&other.outline));
        named.flat_map(|named| named.paths).any(|path| file_name(&path) == file_name(self.tree[id].path()))
    }

    fn other_sources(&self, id: FileId) -> impl Iterator<Item = &super::Code> {
        let others = self.choice.program.iter().filter(move |&&other| other != id);
        others.filter_map(|&other| self.tree[other].code.as_ref())
    }

    fn note_repairs(&mut self, id: FileId, name: &Path) {
        let file = &self.tree[id];
        for part in folder(file.path()).iter().filter_map(|part| part.to_str()) {
            let note = Note::Unpacked { archive: part.to_owned() };
            if archive::stem(part).is_some() && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let is_notebook = file.code.as_ref().is_some_and(|code| code.notebook.is_some());
        let given = file_name(if is_notebook { file.path() } else { file.item.path.as_ref() });
        if file_name(name) != given {
            self.notes.push(Note::Renamed { from: given.to_owned(), to: file_name(name).to_owned() });
        }
        self.notes.extend(file.code.as_ref().and_then(|code| code.note.clone()));
    }

    fn note_guesses(&mut self) {
        let Self { tree, choice, .. } = *self;
        if !choice.alternatives.is_empty() {
            let others = choice.alternatives.iter().take(3).map(|&id| tree[id].item.path.clone()).collect();
            self.notes.push(Note::TookFile { file: tree[choice.program[0]].item.path.clone(), others });
        }
        let main = &tree[choice.program[0]];
        let is_namesake = |other: &&SubmittedFile| {
            let path = Path::new(&other.item.path);
            path.file_name() == Path::new(&main.item.path).file_name() && !names::is_in_backup_folder(path)
        };
        if let Some(other) = choice.alternatives.iter().map(|&id| &tree[id]).find(is_namesake) {
            self.notes
                .push(Note::TookNamesake { file: main.item.path.clone(), other: other.item.path.clone() });
        }
        if !choice.driven_languages.is_empty() {
            let language = choice.language.name.clone();
            self.notes.push(Note::NoDriver { language, drivers: choice.driven_languages.clone() });
        }
    }
}

impl Arrangement {
    /// Alters the names that this system cannot keep. Of two that clash, the program's own file keeps its name.
    fn give_local_names(&mut self, needs_names: bool) {
        let mut names = LocalNames::new(SYSTEM);
        let mut local = |name: &Path| names.path(slashed(name).split('/').filter(|part| !part.is_empty()));
        for placement in &mut self.files {
            let (from, to) = (slashed(&placement.name), local(&placement.name));
            if from == to {
                continue;
            }
            placement.name = to.split('/').collect();
            if needs_names {
                self.notes.push(Note::NameNotKept { system: SYSTEM.name.to_owned(), name: from.clone() });
            }
            self.notes.push(Note::Renamed { from, to });
        }
        self.folders = self.folders.iter().map(|name| local(name).split('/').collect()).collect();
    }
}

/// The names that are taken. No two files may share one, and no file may have a folder's.
#[derive(Default)]
struct Names {
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
}

impl Names {
    fn is_free(&self, name: &Path) -> bool {
        !self.folders.contains(name) && !name.ancestors().any(|above| self.files.contains(above))
    }

    fn claim(&mut self, name: &Path) -> bool {
        let is_free = self.is_free(name);
        if is_free {
            self.files.insert(name.to_owned());
            self.folders.extend(folder(name).ancestors().map(Path::to_owned));
        }
        is_free
    }
}
