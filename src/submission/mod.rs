//! The one way from a submission to what is built, for every command.
//!
//! `listing` and `gather` find the files, and `tree` reads them. From there [`resolve`] is a pure function:
//!
//! 1. `choose` decides the language, the shape and the sources, on a `graph` of who uses whom.
//! 2. `arrange` gives each file its name in the program's folder.
//! 3. `assemble` lays the problem's `given` files on top, and makes a [`Project`] that finds its modules and `data`.
//!
//! `repair` has what may be tried if that project fails as it was given.

mod arrange;
mod assemble;
pub mod bundle;
mod choose;
mod data;
mod effort;
mod gather;
mod given;
mod graph;
mod listing;
mod names;
mod notebook;
mod own_build;
mod own_file;
mod project;
mod rank;
mod repair;
mod requirements;
mod shell_line;
#[cfg(test)]
mod tests;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

pub use arrange::{FileRole, Placement};
pub use gather::{Gatherer, Reach};
pub use given::{Given, LIBRARIES};
pub use listing::{Content, Item, Links, Unpacker, list, unpack};
pub use names::{is_named_as_test, without_copy_mark};
pub use notebook::{Cell as NotebookCell, MAX_NOTEBOOK, Notebook};
pub use own_file::{OwnFile, with_cells};
pub use project::Project;
pub use repair::mend_text;
pub use requirements::Requirements;
pub use shell_line::ShellLine;
pub use tree::{Code, FileId, FileTree, SubmittedFile, java_file_name};

use crate::language::{Language, Languages};
use crate::results::Note;

/// The most other choices that are kept for one submission.
const MAX_ALTERNATIVES: usize = 4;

/// All that decides, beside the files themselves, what a submission is.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub languages: &'a Languages,
    pub requirements: &'a Requirements,
    pub given: &'a Given,
    /// Where the extensions are not to decide.
    pub language: Option<&'a Arc<Language>>,
    /// The files that a person chose.
    pub picks: &'a [FileId],
    pub claim: &'a dyn Fn(FileId) -> Claim,
    /// Tells the stems in which a number is no mark of a copy, as in `part-1`.
    pub keeps_name: &'a dyn Fn(&str) -> bool,
}

/// Whose a file is, where one submission is for several problems. The program gets any file that it uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// It is for this problem.
    Meant,
    /// It is for no problem in particular, and may stay with each.
    Shared,
    Foreign,
}

/// What starts a submission's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One of its own files.
    Program,
    /// A driver among the problem's files.
    Driven,
    /// Unit tests alone.
    Library,
    /// What its own Makefile or the like makes.
    Project,
}

#[derive(Debug)]
pub struct Resolution {
    pub chosen: Project,
    /// What might have been meant instead, each with the path of the file that makes the difference.
    pub alternatives: Vec<(String, Project)>,
    pub notes: Vec<Note>,
    /// The submitted files that stay with the chosen program. Its own come first.
    pub files: Vec<Placement>,
    /// The folder of the submission that their names start from.
    pub root: PathBuf,
    /// Where the files of an archive lie, unless they have been saved elsewhere.
    _scratch: Option<tempfile::TempDir>,
}

#[derive(Debug, PartialEq)]
pub enum Unresolved {
    /// Any of these could be meant.
    Ambiguous(Vec<FileId>),
    NoSource,
}

pub fn resolve(tree: &FileTree, request: &Request) -> Result<Resolution, Unresolved> {
    let choice = choose::choose(tree, request)?;
    let arrangement = arrange::arrange(tree, &choice, request);
    let mut notes = arrangement.notes.clone();
    let chosen = assemble::assemble(tree, &choice, &arrangement, request, &mut notes);

    let mut alternatives = Vec::new();
    for &candidate in choice.alternatives.iter().take(MAX_ALTERNATIVES) {
        if let Ok(other) = resolve(tree, &Request { picks: &[candidate], ..*request }) {
            alternatives.push((tree[candidate].item.path.clone(), other.chosen));
        }
    }
    Ok(Resolution {
        chosen,
        alternatives,
        notes,
        files: arrangement.files,
        root: arrangement.root,
        _scratch: None,
    })
}

impl Resolution {
    /// Of a project that leaves nothing to choose.
    pub fn of(chosen: Project) -> Self {
        let (alternatives, notes, files, root) = Default::default();
        Self { chosen, alternatives, notes, files, root, _scratch: None }
    }

    /// Has the projects take their data from copies. Each of `copies` is an original's path, and that of its copy.
    pub fn use_copies(&mut self, copies: &std::collections::HashMap<PathBuf, PathBuf>) {
        let alternatives = self.alternatives.iter_mut().map(|(_, project)| project);
        for project in alternatives.chain([&mut self.chosen]) {
            project.data_files.retain(|(_, original)| copies.contains_key(original));
            for (_, original) in &mut project.data_files {
                *original = copies[original].clone();
            }
        }
    }
}
