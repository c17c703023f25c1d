//! The files that a problem lays over a submission, the driver among them, and what they look for.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundle::files_under;
use super::graph::{Graph, Node};
use super::names::{self, file_name, has_word, stem};
use super::{Code, FileId, Requirements};
use crate::language::{Language, Languages, Linking};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::syntax::{DefinitionKind, Reader, TokenKind};

/// In place of a language: the folder for any language that has none.
const DEFAULT: &str = "default";
/// In place of a language: the folder of libraries, of which each language takes its own kind.
pub const LIBRARIES: &str = "lib";
/// The name that a driver can count on for a submission of one file.
const SOLUTION: &str = "solution";

/// A problem's files for each language, read once for all its submissions.
#[derive(Default)]
pub struct Given(HashMap<String, Overlay>);

#[derive(Default)]
pub(super) struct Overlay {
    pub codes: Vec<Code>,
    /// All but the sources and headers, each with its name in the program's folder and its path on disk.
    pub others: Vec<(PathBuf, PathBuf)>,
}

impl Given {
    pub fn load(requirements: &Requirements, languages: &Languages, reader: &Reader) -> Result<Self> {
        let mut given = Self::default();
        for language in languages.all() {
            let mut overlay = Overlay::default();
            if let Some(folder) = requirements.include(LIBRARIES).filter(|_| !language.libraries.is_empty()) {
                let libraries =
                    files_under(folder, None)?.into_iter().filter(|(name, _)| language.is_library(name));
                overlay.others.extend(libraries.map(|(name, path)| (Path::new(LIBRARIES).join(name), path)));
            }
            if let Some(folder) = folder_for(language, requirements, languages) {
                for (name, path) in files_under(folder, None)? {
                    overlay.add(name, path, language, languages, reader)?;
                }
            }
            given.0.insert(language.name.clone(), overlay);
        }
        Ok(given)
    }

    pub(super) fn of(&self, language: &Language) -> &Overlay {
        const NONE: &Overlay = &Overlay { codes: Vec::new(), others: Vec::new() };
        self.0.get(&language.name).unwrap_or(NONE)
    }
}

/// Its own, or that of a twin such as Python is of PyPy, or else the default one.
fn folder_for<'a>(
    language: &Language,
    requirements: &'a Requirements,
    languages: &Languages,
) -> Option<&'a Path> {
    let twins = languages.all().iter().filter(|other| language.accepts(other) && other.accepts(language));
    let mut names = [&*language.name].into_iter().chain(twins.map(|twin| &*twin.name)).chain([DEFAULT]);
    names.find_map(|name| requirements.include(name))
}

impl Overlay {
    fn add(
        &mut self,
        name: PathBuf,
        path: PathBuf,
        language: &Arc<Language>,
        languages: &Languages,
        reader: &Reader,
    ) -> Result<()> {
        let own = languages.for_file(&name).filter(|own| language.accepts(own)).cloned();
        if own.is_none() && !language.is_header(&name) {
            self.others.push((name, path));
            return Ok(());
        }
        let mut code = Code::read(&path, "", name, own).map_err(|why| Diagnostic::new(why).at(&path))?;
        code.add_outline(languages, reader);
        self.codes.push(code);
        Ok(())
    }
}

impl<'a> Graph<'a> {
    /// The problem's file where the program starts, unless its files are only a library.
    pub fn driver(&self) -> Option<FileId> {
        self.given().filter(|&given| self.drives(given)).min_by_key(|&driver| {
            let is_used = self.given().any(|user| self[user].uses.contains(&driver));
            (!names::is_main(self[driver].path()), !self.reaches_student(driver), is_used)
        })
    }

    fn drives(&self, given: FileId) -> bool {
        let node = &self[given];
        let Some(language) = node.language() else { return false };
        let has_main = node.code.has_main();
        let is_meant_to = names::is_main(node.path()) || self.reaches_student(given);
        if language.links == Some(Linking::Classes) {
            // Library classes often have a `main` that shows their use.
            has_main && (is_meant_to || !self.own().any(|own| self[own].code.has_main()))
        } else if language.needs_main() {
            has_main
        } else {
            is_meant_to || has_main || node.code.outline.acts_when_loaded() || names_solution(node)
        }
    }

    fn reaches_student(&self, given: FileId) -> bool {
        self.imported_from(&[given]).into_iter().any(|id| !self[id].is_given)
    }

    /// The names that the problem's files mention and do not define.
    pub fn wanted_names(&self) -> HashSet<&'a str> {
        let mut names = HashSet::new();
        for given in self.given() {
            names.extend(self[given].code.outline.all(TokenKind::Name));
        }
        names.retain(|name| *name != "main" && self.given().all(|given| !self[given].exports.contains(name)));
        names
    }

    /// The functions and types among `wanted` that a file of the student's defines.
    pub fn job(&self, own: FileId, wanted: &HashSet<&str>) -> HashSet<&'a str> {
        let outline = &self[own].code.outline;
        let defined = outline.definitions.iter().filter(|it| it.kind != DefinitionKind::Variable);
        let names = defined.map(|definition| outline.at(&definition.name));
        names.filter(|name| wanted.contains(name) && self[own].exports.contains(name)).collect()
    }

    /// Whether the problem has a file that takes the place of this one of the student's.
    pub fn is_replaced(&self, own: FileId) -> bool {
        self.given().any(|given| match self[own].links() {
            Some(Linking::Classes) => self.are_versions(own, given),
            // A script in another folder is another module.
            None if self[own].is_module() => self[given].path() == self[own].path(),
            _ => file_name(self[given].path()) == file_name(self[own].path()),
        })
    }

    /// The path under which the problem's files look for this file of the student's, if that is not its own.
    /// `program` are the student's files that keep their names.
    pub fn wanted_path(&self, own: FileId, program: &[FileId]) -> Option<PathBuf> {
        let node = &self[own];
        let mut imports = program.iter().flat_map(|&user| &self[user].imports);
        if node.links() == Some(Linking::Classes) || imports.any(|(_, targets)| targets.contains(&own)) {
            return None;
        }
        let mut wishes = Vec::new();
        for (named, targets) in self.given().flat_map(|given| &self[given].imports) {
            let Some(path) = named.paths.first() else { continue };
            let is_found = targets.contains(&own);
            let is_another = targets.iter().any(|&other| self[other].is_given || program.contains(&other));
            // An import that shows none of these signs is a library's.
            let defined =
                named.members.iter().filter(|member| node.exports.contains(member.as_str())).count();
            let signs = (defined > 0, is_found, stem(path) == SOLUTION || named.is_quoted);
            if path.extension() == node.path().extension()
                && (is_found || !is_another)
                && signs != Default::default()
            {
                wishes.push(((signs, defined, Reverse(path.iter().count())), path, is_found));
            }
        }
        let solution = Path::new(SOLUTION).with_extension(node.path().extension().unwrap_or_default());
        let is_first = program.first() == Some(&own) && node.language().is_some();
        let path = match wishes.into_iter().max_by_key(|(rank, ..)| *rank) {
            Some((_, _, true)) if node.is_package_file() => return None,
            Some((_, path, _)) => node.path().with_file_name(file_name(path)),
            None if is_first && self.given().any(|given| names_solution(&self[given])) => solution,
            None if is_first && self.is_replaced(own) => solution,
            None => return None,
        };
        let is_taken = self.given().chain(program.iter().copied()).any(|other| self[other].path() == path);
        (!is_taken).then_some(path)
    }
}

/// Whether it imports the source `solution`, or names it in a string or a command.
fn names_solution(node: &Node) -> bool {
    let Some(language) = node.language() else { return false };
    let outline = &node.code.outline;
    let text = outline.without_comments();
    let mut imported = node.imports.iter().filter_map(|(named, _)| named.paths.first());
    imported.any(|path| stem(path) == SOLUTION && !language.is_header(path))
        || language.extensions.iter().any(|extension| has_word(&text, &format!("{SOLUTION}.{extension}")))
        || (language.is_interpreted() && outline.all(TokenKind::Text).any(|text| text == SOLUTION))
}
