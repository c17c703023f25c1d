//! Which of several files is likeliest to be meant.

use std::cmp::Reverse;
use std::path::Path;

use super::choose::Chooser;
use super::names::{self, file_name, has_word, stem};
use super::{FileId, Shape};
use crate::syntax::DefinitionKind;

/// The clues, in the order of their weight. The first that tells two files apart decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    is_picked: bool,
    is_no_backup: bool,
    can_start: bool,
    is_asked_for: bool,
    /// A program reads input, which an IDE's sample does not. A module defines something.
    does_the_work: bool,
    is_no_test: bool,
    is_named_by_build_file: bool,
    is_named_after_problem: bool,

    /// A program is called `main`, and a module is not.
    has_fitting_name: bool,
    is_used_by_no_other: bool,
    /// A program has `if __name__`, and a compiled module has no `main`.
    has_fitting_main: bool,
    is_no_notebook: bool,
    /// Of a file that was asked for: how much of its path is as asked, and how near the top it lies.
    closeness: Option<(usize, Reverse<usize>)>,
}

/// What a file is ranked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// The program starts in it.
    Entry,
    /// A driver or a unit test calls it.
    Module,
}

impl Chooser<'_> {
    pub(super) fn rank(&self, id: FileId, part: Part, candidates: &[FileId]) -> Rank {
        let node = &self.graph[id];
        let path = self.inner_path(id);
        let is_entry = part == Part::Entry;
        let is_asked_for = self.is_asked_for(id, part);
        let is_one_language =
            candidates.iter().all(|&other| self.graph[other].path().extension() == path.extension());
        let has_main = node.code.has_main();
        Rank {
            is_picked: self.request.picks.contains(&id) && (!is_entry || self.can_start(id)),
            is_no_backup: !self.backups.contains(&id),
            can_start: is_entry && self.can_start(id),
            is_asked_for,
            does_the_work: if is_entry { self.reads_input(id) } else { self.defines_something(id) },
            is_no_test: !names::is_test(path),
            is_named_by_build_file: is_entry && has_word(&self.build_text, stem(path)),
            is_named_after_problem: names::is_named_after(path, &self.request.requirements.problem),
            has_fitting_name: names::is_main(path) == is_entry,
            is_used_by_no_other: !node.is_package_file() && !self.is_used_by(id, candidates),
            has_fitting_main: if is_entry {
                has_main && is_one_language
            } else {
                !has_main || node.is_module()
            },
            is_no_notebook: node.code.notebook.is_none(),
            closeness: if is_asked_for && self.shape != Shape::Driven { self.closeness(id) } else { None },
        }
    }

    /// A source with a `main` can. So can a script, unless it is only a module of another.
    pub(super) fn can_start(&self, id: FileId) -> bool {
        let node = &self.graph[id];
        let Some(language) = node.language() else { return false };
        if node.code.has_main() || language.needs_main() {
            return node.code.has_main();
        }
        let is_picked = self.request.picks.contains(&id) && !self.has_versions(id);
        is_picked
            || names::is_main(node.path())
            || self.is_asked_for(id, Part::Entry)
            || !self.modules.contains(&id)
    }

    pub(super) fn is_asked_for(&self, id: FileId, part: Part) -> bool {
        let requirements = self.request.requirements;
        match part {
            Part::Entry => requirements.names_as_entry(&self.tree[id]),
            Part::Module => {
                let mut used = self.graph.given().flat_map(|given| &self.graph[given].uses);
                let is_used = used.any(|&used| !self.graph[used].is_given && self.are_namesakes(used, id));
                (is_used && self.shape == Shape::Driven) || requirements.module_of(&self.tree[id]).is_some()
            }
        }
    }

    fn reads_input(&self, id: FileId) -> bool {
        self.graph.imported_from(&[id]).iter().any(|part| self.readers.contains(part))
    }

    fn defines_something(&self, id: FileId) -> bool {
        let mut definitions = self.graph[id].code.outline.definitions.iter();
        self.is_asked_for(id, Part::Module) || definitions.any(|it| it.kind != DefinitionKind::Variable)
    }

    fn is_used_by(&self, id: FileId, users: &[FileId]) -> bool {
        users.iter().any(|&user| self.graph[user].uses.contains(&id) && !self.is_aside(user))
    }

    fn closeness(&self, id: FileId) -> Option<(usize, Reverse<usize>)> {
        let own = Path::new(&self.tree[id].item.path);
        let asked =
            self.request.requirements.names().filter(|name| names::family(name) == names::family(own));
        let shared = asked.map(|name| {
            let folders = names::folder(own).ends_with(names::folder(name));
            2 * usize::from(folders) + usize::from(file_name(own) == file_name(name))
        });
        Some((shared.max().unwrap_or_default(), Reverse(own.iter().count())))
    }
}
