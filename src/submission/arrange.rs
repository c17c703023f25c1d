//! Gives each file that stays with a program its name in the program's folder.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use super::file::SubmittedFile;
use super::names::{self, common_folder, file_name, folder, has_word, stem, without_copy_mark};
use super::project;
use super::requirements::Requirements;
use super::select::Selection;
use super::wanted::wanted_files;
use crate::build::java;
use crate::language::Linking;
use crate::support::archive;
use crate::support::file::{LocalNames, head, slashed};
use crate::support::system::{FOR_LINUX, SYSTEM};
use crate::support::text::escape_line;
use crate::support::units::Size;

/// The most data files that stay with a program, and their size together.
const MAX_DATA_FILES: usize = 5000;
const MAX_DATA: Size = Size::mib(128);

/// How much of a build file is searched for a name, in bytes.
const MAX_BUILD_FILE: usize = 1 << 16;

/// What compilers are told to call their output, which no folder may be called.
const OUTPUT: &str = "program";

pub struct Arrangement {
    /// The program's own files come first, in the selection's order.
    pub members: Vec<Member>,
    /// The folder of the hand-in that the names start from.
    pub root: PathBuf,
    /// The folders that must be there for the build, even if they are empty.
    pub folders: BTreeSet<PathBuf>,
    pub repairs: Vec<String>,
    /// What the teacher should know.
    pub warnings: Vec<String>,
    /// Why a failure may be this system's doing, and not the program's.
    pub doubt: Option<String>,
}

pub struct Member {
    /// Its index in the hand-in.
    pub file: usize,
    pub name: PathBuf,
    pub part: Part,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Program,
    /// A source that is compiled only if the program cannot do without it, such as a test.
    Spare,
    /// Anything else: a data file, a library or a Makefile.
    Data,
}

/// `keeps_name` tells the stems in which a number is no mark of a copy.
pub fn arrange(
    files: &[SubmittedFile],
    selection: &Selection,
    requirements: &Requirements,
    keeps_name: &dyn Fn(&str) -> bool,
) -> Arrangement {
    let mut warnings = Vec::new();
    if !selection.driven_languages.is_empty() {
        warnings.push(format!(
            "judged as a whole program: it is in {}, and the problem has a driver only for {}",
            selection.language.name,
            selection.driven_languages.join(" and ")
        ));
    }
    let mut kept: Vec<(usize, Part)> = selection.program.iter().map(|&file| (file, Part::Program)).collect();
    let is_spare = |&file: &usize| files[file].code.is_some() && !selection.program.contains(&file);
    kept.extend(selection.others.iter().copied().filter(is_spare).map(|file| (file, Part::Spare)));
    let code_root = common_folder(kept.iter().map(|&(file, _)| files[file].path()));
    let data = data_files(files, selection, code_root, &mut warnings);
    kept.extend(data.into_iter().map(|file| (file, Part::Data)));
    let wanted = wanted_files(files, selection, requirements);
    for &(file, _) in &wanted {
        if kept.iter().all(|&(other, _)| other != file) && !files[file].is_compiled() {
            kept.push((file, Part::Data));
        }
    }
    if requirements.is_project() {
        let built = project::cmake_folders(files);
        kept.retain(|&(file, part)| {
            part == Part::Program || !built.iter().any(|old| files[file].path().starts_with(old))
        });
    }
    // The folders in a wanted name, such as a package's, stay around the file.
    let tops = wanted.iter().filter_map(|(file, name)| {
        let path = files[*file].path();
        path.ancestors().nth(name.iter().count() - 1).filter(|_| folder(path).ends_with(folder(name)))
    });
    // So does the folder of a package that stands for the program.
    let first = selection.program.first().map(|&file| files[file].path());
    let package = first.filter(|path| selection.language.is_package_file(path)).map(folder);
    let tops = tops.chain(package.filter(|_| !selection.has_entry));
    let root = common_folder(kept.iter().map(|&(file, _)| files[file].path()).chain(tops));
    let build_text = build_text(files, &kept, requirements);

    let mut repairs = Vec::new();
    for &file in &selection.program {
        let folders = folder(files[file].path()).iter().filter_map(|part| part.to_str());
        let archives = folders.filter(|name| archive::stem(name).is_some());
        repairs.extend(archives.map(|archive| format!("unpacked {archive}")));
    }

    let present: HashSet<&Path> = kept.iter().flat_map(|&(file, _)| files[file].path().ancestors()).collect();
    let has_our_output = !selection.language.is_interpreted() && !requirements.is_project();
    let mut taken = Names::default();
    let mut members = Vec::new();
    for (index, part) in kept {
        let file = &files[index];
        let mut path = file.path().to_owned();
        let is_built = part == Part::Program || (part == Part::Spare && requirements.is_project());
        let is_free = |path: &Path| taken.is_free(path.strip_prefix(root).unwrap_or(path));
        if let Some((_, name)) = wanted.iter().find(|(other, _)| *other == index) {
            let asked = path.with_file_name(file_name(name));
            let is_class = file.code.is_some() && selection.language.links == Some(Linking::Classes);
            let is_known = has_word(&build_text, file_name(&path)) || is_imported(files, selection, index);
            let is_same_kind = file.code.is_none() || asked.extension() == path.extension();
            if !is_class && !is_known && is_same_kind && is_free(&asked) {
                path = asked;
            }
        } else if is_built
            && !keeps_name(stem(&path))
            && !is_named_by_another(files, selection, index)
            && !has_word(&build_text, stem(&path))
        {
            let plain = path.with_file_name(plain_name(&path));
            if !present.contains(plain.as_path()) && is_free(&plain) {
                path = plain;
            }
        }
        let name = path.strip_prefix(root).unwrap_or(&path);
        let name = match name.strip_prefix(OUTPUT) {
            Ok(inner) if inner != Path::new("") && has_our_output => {
                Path::new(&format!("{OUTPUT}_")).join(inner)
            }
            _ => name.to_owned(),
        };
        if !taken.claim(&name) {
            warnings.push(format!("judged without {}: another file has its name", file.item.path));
            continue;
        }
        if part == Part::Program || path != file.path() {
            let is_notebook = file.code.as_ref().is_some_and(|code| code.is_notebook());
            let given = file_name(if is_notebook { file.path() } else { file.item.path.as_ref() });
            if file_name(&name) != given {
                repairs.push(format!("renamed {given} to {}", file_name(&name)));
            }
            repairs.extend(file.code.as_ref().and_then(|code| code.repair.clone()));
        }
        members.push(Member { file: index, name, part });
    }
    if let Some(&first) = selection.program.first().filter(|_| !selection.rivals.is_empty()) {
        let rivals: Vec<_> = selection.rivals.iter().take(3).map(|&rival| &*files[rival].item.path).collect();
        repairs.push(format!(
            "took {} for the program, and not {}",
            files[first].item.path,
            rivals.join(" or ")
        ));
    }
    let mut folders = project::folders(files, root, requirements);
    folders.retain(|name| taken.is_free(name));
    let mut arrangement =
        Arrangement { members, root: root.to_owned(), folders, repairs, warnings, doubt: None };
    if SYSTEM.limits_names() {
        // Nothing knows the name of a whole program in one file.
        let needs_names = arrangement.members.len() > 1 || !wanted.is_empty() || !selection.has_entry;
        arrangement.give_local_names(needs_names);
    }
    arrangement
}

impl Arrangement {
    /// Alters the names that this system cannot keep. Of two that clash, the program's own file keeps its name.
    fn give_local_names(&mut self, needs_names: bool) {
        let mut names = LocalNames::new(SYSTEM);
        let mut local = |name: &Path| names.path(slashed(name).split('/').filter(|part| !part.is_empty()));
        for member in &mut self.members {
            let wanted = slashed(&member.name);
            let given = local(&member.name);
            if given == wanted {
                continue;
            }
            self.repairs.push(format!("renamed {wanted} to {given}"));
            if needs_names && self.doubt.is_none() {
                self.doubt = Some(format!(
                    "{} cannot keep the name `{}`, which the program may need; {FOR_LINUX}",
                    SYSTEM.name,
                    escape_line(&wanted)
                ));
            }
            member.name = given.split('/').collect();
        }
        self.folders = self.folders.iter().map(|name| local(name).split('/').collect()).collect();
        self.warnings.extend(self.doubt.clone());
    }
}

/// What the hand-in's Makefiles and the like say, if they are run. A name that they know must stay.
fn build_text(files: &[SubmittedFile], kept: &[(usize, Part)], requirements: &Requirements) -> String {
    let kept = kept.iter().map(|&(file, _)| &files[file]);
    let build_files = kept.filter(|file| requirements.is_project() && project::is_build_file(file.path()));
    let opened = build_files.filter_map(|file| File::open(file.item.file()?).ok());
    opened.map(|file| String::from_utf8_lossy(&head(&file, MAX_BUILD_FILE)).into_owned()).collect()
}

/// Whether another of the program's sources imports it by the name that it has.
fn is_imported(files: &[SubmittedFile], selection: &Selection, index: usize) -> bool {
    let others = selection.program.iter().filter(|&&other| other != index);
    let mut imports = others.filter_map(|&other| files[other].code.as_ref()).flat_map(|code| {
        selection.language.imports(&code.text()).into_iter().flat_map(|import| import.paths)
    });
    imports.any(|path| file_name(&path) == file_name(files[index].path()))
}

/// Every other file but what was compiled from the sources, and documents that lie outside the code's folder.
fn data_files(
    files: &[SubmittedFile],
    selection: &Selection,
    code_root: &Path,
    warnings: &mut Vec<String>,
) -> Vec<usize> {
    let sources = files.iter().filter_map(|file| file.code.as_ref());
    let has_classes = selection.others.iter().any(|&file| java::class_of(files[file].path()).is_some());
    let texts: Vec<_> = sources.filter(|_| has_classes).map(|source| source.text()).collect();
    let declared: HashSet<&str> = texts.iter().flat_map(|text| java::declared_types(text)).collect();
    let is_stale = |library: &Path| java::class_of(library).is_some_and(|class| declared.contains(class));
    let mut sized = Vec::new();
    for &index in &selection.others {
        let file = &files[index];
        let Some(meta) = file.item.file().and_then(|path| File::open(path).ok()?.metadata().ok()) else {
            continue;
        };
        let path = file.path();
        let is_library = selection.language.is_library(path) && !is_stale(path);
        let is_far_document = names::is_document(path) && !path.starts_with(code_root);
        if file.code.is_none() && !is_far_document && (is_library || !file.is_compiled()) {
            sized.push((meta.len(), index));
        }
    }
    sized.sort_unstable();
    let mut total = 0;
    let fitting = sized.iter().take(MAX_DATA_FILES).take_while(|(size, _)| {
        total += size;
        total <= MAX_DATA.0
    });
    let mut kept: Vec<usize> = fitting.map(|&(_, index)| index).collect();
    if let Some(&(_, index)) = sized.get(kept.len()) {
        warnings.push(format!(
            "judged without {} and any larger files: data may take {MAX_DATA_FILES} files and {MAX_DATA} at most",
            files[index].item.path
        ));
    }
    kept.sort_unstable();
    kept
}

fn is_named_by_another(files: &[SubmittedFile], selection: &Selection, index: usize) -> bool {
    let name = file_name(files[index].path());
    let others = selection.program.iter().filter(|&&other| other != index);
    plain_name(files[index].path()) != name
        && others.filter_map(|&other| files[other].code.as_ref()).any(|other| other.text().contains(name))
}

/// The name that a file had before a platform or a file manager got to it, and that any compiler takes.
fn plain_name(path: &Path) -> String {
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == '\\';
    let stem = without_copy_mark(stem(path)).trim_start_matches(['-', '@', '.']).trim().replace(is_odd, "_");
    let extension = path.extension().unwrap_or_default().display();
    format!("{}.{extension}", if stem.is_empty() { "main" } else { &stem })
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
