//! The files that a problem lays over a submission, and the driver among them that starts the program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::Code;
use super::graph::{Graph, Node, prefer};
use super::names::{self, file_name, has_word, stem};
use crate::build::bundle::{Bundle, normalise};
use crate::language::{Language, Languages, Linking};
use crate::support::diagnostic::Result;
use crate::support::text::pattern;

/// A problem's folders, each under the name of the language that it is for.
type Includes<'a> = &'a [(String, PathBuf)];

/// In place of a language: the folder for any language that has none.
const DEFAULT: &str = "default";

/// In place of a language: the folder of libraries, of which each language takes its own kind.
pub const LIBRARIES: &str = "lib";

/// The name that a driver can count on for a submission of one file.
const SOLUTION: &str = "solution";

#[derive(Default)]
pub struct Overlay {
    pub codes: Vec<Code>,
    /// All but the sources and headers.
    pub others: Bundle,
}

impl Overlay {
    /// Its files as they lie under `folder`.
    pub fn under(mut self, folder: &Path) -> Self {
        for code in &mut self.codes {
            code.path = folder.join(&code.path);
        }
        self.others.files =
            self.others.files.into_iter().map(|(name, bytes)| (folder.join(name), bytes)).collect();
        self
    }

    pub fn load(includes: Includes, language: &Arc<Language>, languages: &Languages) -> Result<Self> {
        let folder_for = |name: &str| Some(&includes.iter().find(|(own, _)| own == name)?.1);
        let mut overlay = Self::default();
        if let Some(folder) = folder_for(LIBRARIES).filter(|_| !language.libraries.is_empty()) {
            overlay.others.add_folder(LIBRARIES.as_ref(), folder, None)?;
            overlay.others.files.retain(|name, _| language.is_library(name));
        }
        let is_twin = |other: &&Arc<Language>| language.accepts(other) && other.accepts(language);
        let twin = || languages.all().iter().filter(is_twin).find_map(|twin| folder_for(&twin.name));
        let Some(folder) = folder_for(&language.name).or_else(twin).or(folder_for(DEFAULT)) else {
            return Ok(overlay);
        };
        let mut given = Bundle::default();
        given.add_folder(Path::new(""), folder, None)?;
        for (path, mut bytes) in given.files {
            let own = languages.for_file(&path).filter(|own| language.accepts(own)).cloned();
            if own.is_some() || language.is_header(&path) {
                normalise(&mut bytes, "");
                overlay.codes.push(Code { language: own, path, bytes, repair: None, is_given: true });
            } else {
                overlay.others.files.insert(path, bytes);
            }
        }
        Ok(overlay)
    }
}

impl Graph<'_> {
    pub fn given(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].code.is_given)
    }

    /// The student's files that the problem's files use directly.
    pub fn wanted(&self) -> Vec<usize> {
        let mut wanted: Vec<usize> = self.given().flat_map(|given| self.nodes[given].uses.clone()).collect();
        wanted.retain(|&node| !self.nodes[node].code.is_given);
        wanted.sort_unstable();
        wanted.dedup();
        wanted
    }

    /// Whether both define something that the problem's files name, so that either could be meant for them.
    pub fn do_one_job(&self, a: usize, b: usize) -> bool {
        let (one, other) = (&self.nodes[a], &self.nodes[b]);
        let is_called = |name: &&str| {
            *name != "main" && self.given().any(|given| has_word(&self.nodes[given].bare, name))
        };
        one.links() != Some(Linking::Classes)
            && one.language().is_some_and(|language| other.code.is_in(language))
            && one.definitions().intersection(&other.definitions()).any(is_called)
    }

    /// The problem's file where the program starts, unless its files are only a library.
    pub fn driver(&self) -> Option<usize> {
        let mut drivers: Vec<usize> = self.given().filter(|&given| self.drives(given)).collect();
        prefer(&mut drivers, |node| names::is_main(self.nodes[node].path()));
        prefer(&mut drivers, |node| self.reaches_student(node));
        prefer(&mut drivers, |node| !self.given().any(|user| self.nodes[user].uses.contains(&node)));
        drivers.first().copied()
    }

    fn drives(&self, given: usize) -> bool {
        let node = &self.nodes[given];
        let Some(language) = node.language() else { return false };
        let is_named_main = names::is_main(node.path());
        if language.links == Some(Linking::Classes) {
            // Library classes often have a `main` that shows their use.
            let has_rival = self.nodes.iter().any(|other| other.has_main && !other.code.is_given);
            return node.has_main && (is_named_main || !has_rival || self.reaches_student(given));
        }
        if language.main.is_some() && !language.is_interpreted() {
            return node.has_main;
        }
        let acts = node.bare.lines().any(|line| is_top_level_action(line, language));
        is_named_main || node.has_main || acts || names_solution(node) || self.reaches_student(given)
    }

    fn reaches_student(&self, given: usize) -> bool {
        self.reach(&[given]).into_iter().any(|node| !self.nodes[node].code.is_given)
    }

    /// Whether the problem has a file that takes the place of this one of the student's.
    pub fn is_replaced(&self, own: usize) -> bool {
        let own = &self.nodes[own];
        let replaces = |given: &Node| match own.links() {
            Some(Linking::Classes) => given.family == own.family && given.package() == own.package(),
            // A script in another folder is another module.
            None if own.language().is_some() => given.path() == own.path(),
            _ => file_name(given.path()) == file_name(own.path()),
        };
        !own.code.is_given && self.given().any(|given| replaces(&self.nodes[given]))
    }

    /// The student's file that the problem's files look for under another name, and that name. The first `own` nodes
    /// are the program's, and the very first stands for it.
    pub fn renaming(&self, own: usize) -> Option<(usize, PathBuf)> {
        let first = &self.nodes[0];
        if first.links() == Some(Linking::Classes) {
            return None;
        }
        // Unlike a path in quotes, a module's name cannot be repaired where it is imported.
        for (import, targets) in self.given().flat_map(|given| &self.nodes[given].imports) {
            let (&[target], Some(wanted)) = (targets.as_slice(), import.paths.first()) else { continue };
            let path = self.nodes[target].path();
            let differs_in_case = stem(path) != stem(wanted) && stem(path).eq_ignore_ascii_case(stem(wanted));
            if target < own && !import.is_quoted && differs_in_case {
                return Some((target, path.with_file_name(file_name(wanted))));
            }
        }

        // A file that another of the student's uses must keep its name.
        let is_header = first.language().is_none();
        let is_imported =
            self.nodes[..own].iter().flat_map(|node| &node.imports).any(|(_, targets)| targets.contains(&0));
        let is_wanted_package = self.wanted().contains(&0)
            && first.language().is_some_and(|language| language.is_package_file(first.path()));
        if is_imported || is_wanted_package || (is_header && own > 1) {
            return None;
        }
        let solution = Path::new(SOLUTION).with_extension(first.path().extension().unwrap_or_default());
        let is_free =
            !is_header && self.nodes.iter().all(|node| file_name(node.path()) != file_name(&solution));
        if is_free && self.given().any(|given| names_solution(&self.nodes[given])) {
            return Some((0, solution));
        }
        if let Some(name) = self.missing_name(0) {
            return Some((0, first.path().with_file_name(file_name(&name))));
        }
        let is_only_source = self.nodes[1..own].iter().all(|node| node.language().is_none());
        (is_free && is_only_source && self.is_replaced(0)).then_some((0, solution))
    }

    /// The name under which the problem's files look for `own`, where they find nothing under it.
    pub fn missing_name(&self, own: usize) -> Option<PathBuf> {
        let own = &self.nodes[own];
        let mut names = Vec::new();
        for given in self.given().map(|given| &self.nodes[given]) {
            let text = given.code.text();
            for (import, _) in given.imports.iter().filter(|(_, targets)| targets.is_empty()) {
                let Some(path) =
                    import.paths.first().filter(|path| path.extension() == own.path().extension())
                else {
                    continue;
                };
                // Any other import that finds nothing is a library's.
                let line = text[import.span.start..].lines().next().unwrap_or_default();
                if import.is_quoted || defines_member(own, stem(path), line, &given.bare) {
                    names.push(path.clone());
                }
            }
        }
        names.into_iter().min_by_key(|name| name.iter().count())
    }
}

/// Whether it imports the source `solution`, or names it in a string or a command.
fn names_solution(node: &Node) -> bool {
    let Some(language) = node.language() else { return false };
    let text = node.code.text();
    let is_source = |path: &PathBuf| stem(path) == SOLUTION && !language.is_header(path);
    let is_named = |extension: &String| has_word(&text, &format!("{SOLUTION}.{extension}"));
    let is_quoted = || ['"', '\''].iter().any(|quote| text.contains(&format!("{quote}{SOLUTION}{quote}")));
    language.imports(&text).iter().any(|import| import.paths.first().is_some_and(is_source))
        || language.extensions.iter().any(is_named)
        || (language.is_interpreted() && is_quoted())
        || (!language.has_imports() && language.links.is_none() && has_word(&node.bare, SOLUTION))
}

/// Whether a line of a script reads or prints as soon as the script is loaded.
fn is_top_level_action(line: &str, language: &Language) -> bool {
    let is_top_level =
        !line.starts_with(char::is_whitespace) && !pattern!(r"^(def|function|import|from)\b").is_match(line);
    let reads = pattern!(r"\binput\s*\(|^for\b").is_match(line)
        && language.input.as_ref().is_some_and(|input| input.is_match(line));
    is_top_level && (reads || pattern!(r"^(print|console\.log|puts|echo)\b").is_match(line))
}

/// Whether `own` defines something that a driver takes from `module`, which it imports in `line`.
fn defines_member(own: &Node, module: &str, line: &str, driver: &str) -> bool {
    let imported = line.strip_prefix(module).and_then(|rest| rest.trim_start().strip_prefix("import"));
    own.definitions().into_iter().any(|name| match imported {
        Some(names) => has_word(names, name) || (names.contains('*') && has_word(driver, name)),
        None => [".", "::"].iter().any(|dot| has_word(driver, &format!("{module}{dot}{name}"))),
    })
}
