//! Chooses the file where a program starts.

use std::collections::HashSet;
use std::path::Path;

use super::graph::{Graph, prefer};
use super::names::{self, has_word, stem};

/// What is known about a hand-in's files.
pub struct Evidence<'a> {
    pub graph: &'a Graph<'a>,
    /// The folder that holds all the code. The folders around it, even one called `test`, say nothing.
    pub root: &'a Path,
    /// The text of its Makefiles and the like.
    pub project_text: &'a str,
}

impl Evidence<'_> {
    /// The files among `sources` where the program could start. A language that has none is stood for by its first.
    pub fn candidates(&self, sources: &[usize]) -> Vec<usize> {
        let nodes = &self.graph.nodes;
        let users = sources.iter().filter(|&&user| !self.is_aside(user));
        let used: HashSet<usize> = users.flat_map(|&user| nodes[user].uses.clone()).collect();
        let can_start = |&node: &usize| {
            let Some(language) = nodes[node].language() else { return false };
            let path = nodes[node].path();
            let needs_main = language.main.is_some() && !language.is_interpreted();
            let is_script = names::is_main(path) || !used.contains(&node);
            nodes[node].has_main || (!needs_main && is_script)
        };
        let mut candidates: Vec<usize> = sources.iter().copied().filter(can_start).collect();
        for &source in sources {
            let is_kin = |&other: &usize| {
                let (one, other) = (&nodes[source], &nodes[other]);
                one.language().is_some_and(|language| other.code.is_in(language))
                    || other.language().is_some_and(|language| one.code.is_in(language))
            };
            // A backup that can start must not hide a current source that cannot.
            let stands_for = |&other: &usize| !self.is_shelved(other) || self.is_shelved(source);
            if !candidates.iter().any(|other| is_kin(other) && stands_for(other)) {
                candidates.push(source);
            }
        }
        candidates
    }

    /// The likeliest of the candidates. More than one is left where nothing tells them apart.
    pub fn likeliest(&self, candidates: &[usize]) -> Vec<usize> {
        let nodes = &self.graph.nodes;
        let is_used = |node: usize| candidates.iter().any(|&user| nodes[user].uses.contains(&node));
        let language = |node: usize| nodes[node].language().map(|language| &language.name);
        let is_one_language = candidates.iter().all(|&node| language(node) == language(candidates[0]));
        let clues: [(&str, &dyn Fn(usize) -> bool); 10] = [
            ("is no backup", &|node| !names::is_backup(self.path(node))),
            ("lies outside the tests", &|node| !names::is_in_test_folder(self.path(node))),
            // The sample program that an IDE starts a project with reads nothing.
            ("reads input", &|node| self.reads_input(node)),
            ("is not named as a test", &|node| !names::is_named_as_test(self.path(node))),
            ("is named by the project", &|node| has_word(self.project_text, stem(self.path(node)))),
            ("is called main", &|node| names::is_main(self.path(node))),
            ("is used by no other", &|node| !is_used(node)),
            ("is not a package's file", &|node| !self.is_package_file(node)),
            ("has a main", &|node| is_one_language && nodes[node].has_main),
            ("is no notebook", &|node| !nodes[node].code.is_notebook()),
        ];
        let mut left = candidates.to_vec();
        for (clue, holds) in clues {
            let before = left.len();
            prefer(&mut left, holds);
            if left.len() < before {
                log::debug!(
                    "preferred what {clue}: {:?}",
                    Vec::from_iter(left.iter().map(|&node| self.path(node)))
                );
            }
        }
        left
    }

    /// Whether its name or its folder says that it is a test or a backup.
    pub fn is_aside(&self, node: usize) -> bool {
        let path = self.path(node);
        names::is_backup(path) || names::is_in_test_folder(path) || names::is_named_as_test(path)
    }

    /// Whether it lies in a folder of backups, which is a surer sign than its own name.
    pub fn is_shelved(&self, node: usize) -> bool {
        names::is_backup(names::folder(self.path(node)))
    }

    fn path(&self, node: usize) -> &Path {
        let path = self.graph.nodes[node].path();
        path.strip_prefix(self.root).unwrap_or(path)
    }

    fn is_package_file(&self, node: usize) -> bool {
        self.graph.nodes[node].language().is_some_and(|language| language.is_package_file(self.path(node)))
    }

    fn reads_input(&self, node: usize) -> bool {
        self.graph.reach(&[node]).into_iter().any(|part| self.graph.nodes[part].reads_input())
    }
}
