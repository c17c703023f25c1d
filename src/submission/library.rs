//! Chooses the files that unit tests import, and fits a Java hand-in to the package that they expect.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::file::Code;
use super::graph::{Graph, prefer};
use super::names::{self, folder, stem};
use super::requirements::{answers_to, best_for};
use super::select::{Selection, Selector};
use crate::build::java;
use crate::support::file::slashed;
use crate::support::text::pattern;

impl Selector<'_> {
    /// For a hand-in that has no entry point, as only unit tests call it.
    pub(super) fn library(&self, graph: &Graph, sources: Vec<usize>) -> Result<Selection, Vec<usize>> {
        let modules = &self.request.requirements.modules;
        let mut starts = self.picks.clone();
        // Where there is one module, a pick says which file it is.
        if starts.is_empty() || modules.len() > 1 {
            starts.extend(self.modules(&sources)?);
        }
        let is_other_version = |node: &usize| {
            let file = &self.files[self.indices[*node]];
            !starts.contains(node) && modules.iter().any(|module| answers_to(file, module))
        };
        let mut rivals: Vec<usize> = sources.iter().copied().filter(is_other_version).collect();
        if starts.is_empty() {
            let stand_ins = self.stand_ins(graph, &sources);
            let is_renamed = graph.nodes[stand_ins[0]].links().is_none() && modules.len() == 1;
            if is_renamed && stand_ins.len() > 1 {
                return Err(stand_ins);
            }
            rivals.extend(sources.iter().filter(|node| is_renamed && !stand_ins.contains(node)));
            rivals.retain(|&node| !self.evidence(graph).is_aside(node));
            starts = stand_ins;
        }
        let Some(language) = self.request.language.or(self.codes[starts[0]].language.as_ref()) else {
            return Err(starts);
        };
        // A pick has to outlast the saving of the hand-in, which an entry point does.
        let has_entry = !self.picks.is_empty();
        Ok(Selection { has_entry, ..self.gather(graph, language, &starts, &sources, rivals)? })
    }

    /// The sources that have the names of the reference's modules.
    pub(super) fn modules(&self, sources: &[usize]) -> Result<Vec<usize>, Vec<usize>> {
        let mut found = Vec::new();
        for module in &self.request.requirements.modules {
            let mut candidates = sources.to_vec();
            prefer(&mut candidates, |node| {
                self.picks.contains(&node) && answers_to(&self.files[self.indices[node]], module)
            });
            let best = self.nodes_of(&best_for(self.files, &self.files_of(&candidates), module));
            if best.len() > 1 {
                return Err(best);
            }
            found.extend(best);
        }
        Ok(found)
    }

    /// The sources that are likeliest to be what the tests import, where none has its name.
    fn stand_ins(&self, graph: &Graph, sources: &[usize]) -> Vec<usize> {
        let evidence = self.evidence(graph);
        let mut left = sources.to_vec();
        prefer(&mut left, |node| !evidence.is_aside(node));
        prefer(&mut left, |node| pattern!(r"\b(def|class)\s").is_match(&graph.nodes[node].bare));
        prefer(&mut left, |node| !names::is_main(graph.nodes[node].path()));
        let users = left.clone();
        prefer(&mut left, |node| !users.iter().any(|&user| graph.nodes[user].uses.contains(&node)));
        left
    }
}

/// Moves a student's Java classes into the package where the tests look for them, and gives the repair.
pub fn repackage(codes: &mut [Code], own: usize, modules: &[PathBuf]) -> Option<String> {
    let is_java = |path: &Path| path.extension() == Some("java".as_ref());
    let classes: Vec<&PathBuf> = modules.iter().filter(|module| is_java(module)).collect();
    let home = folder(classes.first()?);
    if classes.iter().any(|class| folder(class) != home) {
        return None;
    }
    let wanted = slashed(home).replace('/', ".");
    let is_tested =
        |code: &&Code| classes.iter().any(|class| java::declares_at_top(&code.text(), stem(class)));
    let mut found = codes[..own].iter().filter(is_tested).map(|code| java::package(&code.text()));
    let found = found.find(|package| *package != wanted)?;

    let packages: BTreeSet<String> = codes.iter().map(|code| java::package(&code.text())).collect();
    for code in codes.iter_mut().filter(|code| is_java(&code.path)) {
        code.bytes = java::moved(&code.text(), &packages, &wanted).into();
    }
    Some(match wanted.as_str() {
        "" => format!("took the classes out of the package {found}, as the tests expect none"),
        _ => format!("put the classes in the package {wanted}, where the tests look for them"),
    })
}
