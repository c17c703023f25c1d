//! Decides which of a hand-in's files the problem's driver is to call.

use std::sync::Arc;

use super::graph::{Graph, prefer};
use super::names::folder;
use super::select::{Selection, Selector};
use crate::language::Language;

impl Selector<'_> {
    /// For a program that the problem's driver starts.
    pub fn driven(
        &self,
        graph: &Graph,
        language: &Arc<Language>,
        mut sources: Vec<usize>,
    ) -> Result<Selection, Vec<usize>> {
        let evidence = self.evidence(graph);
        // The student's copy of a given file may lie in any folder.
        let is_given_again = |node: usize| {
            let own = &graph.nodes[node];
            let is_namesake = |given: usize| {
                let given = &graph.nodes[given];
                given.family == own.family && folder(own.path()).ends_with(folder(given.path()))
            };
            graph.is_replaced(node) || (own.links().is_none() && graph.given().any(is_namesake))
        };
        let mut wanted = graph.wanted();
        wanted.retain(|&node| !is_given_again(node));
        let all = wanted.clone();
        wanted.retain(|&node| !all.iter().any(|&original| self.is_copy(graph, node, original)));

        if wanted.is_empty() && language.links.is_none() {
            // The driver will get one of the files under the name that it imports.
            prefer(&mut sources, |node| self.picks.contains(&node));
            prefer(&mut sources, |node| !evidence.is_shelved(node));
            prefer(&mut sources, |node| graph.missing_name(node).is_some());
            prefer(&mut sources, |node| !is_given_again(node));
            return Ok(Selection { has_entry: false, ..self.undriven(graph, sources)? });
        }
        prefer(&mut sources, |node| !is_given_again(node));
        let are_namesakes = |a: usize, b: usize| a != b && graph.nodes[a].family == graph.nodes[b].family;
        let tied: Vec<usize> =
            wanted.iter().copied().filter(|&a| wanted.iter().any(|&b| are_namesakes(a, b))).collect();
        if !tied.is_empty() && language.links.is_none() {
            return Err(tied);
        }
        if wanted.is_empty() {
            wanted = sources.clone();
            prefer(&mut wanted, |node| self.is_asked_for(node));
            prefer(&mut wanted, |node| !evidence.is_aside(node));
            prefer(&mut wanted, |node| !graph.nodes[node].has_main);
            wanted.truncate(1);
        }
        self.with_stand_ins(graph, language, wanted, sources)
    }

    /// The file with the name that the driver wants may be a backup or the untouched stub, beside the real work.
    fn with_stand_ins(
        &self,
        graph: &Graph,
        language: &Arc<Language>,
        wanted: Vec<usize>,
        mut sources: Vec<usize>,
    ) -> Result<Selection, Vec<usize>> {
        let evidence = self.evidence(graph);
        let reached = graph.reach(&wanted);
        let replaced_by = |other: usize| -> Vec<usize> {
            let own = reached.iter().copied().filter(|&node| node < self.codes.len());
            own.filter(|&node| graph.do_one_job(node, other)).collect()
        };
        let mut stand_ins = sources.clone();
        stand_ins.retain(|&node| !reached.contains(&node) && !replaced_by(node).is_empty());
        sources.retain(|node| !stand_ins.contains(node));

        let is_newer = |node: usize| {
            !evidence.is_aside(node) && replaced_by(node).into_iter().all(|old| evidence.is_shelved(old))
        };
        let picked = stand_ins.iter().copied().find(|node| self.picks.contains(node));
        let newer =
            Vec::from_iter(stand_ins.iter().copied().filter(|&node| self.picks.is_empty() && is_newer(node)));
        if newer.len() > 1 {
            return Err(newer);
        }
        let Some(stand_in) = picked.or(newer.first().copied()) else {
            return self.gather(graph, language, &wanted, &sources, stand_ins);
        };
        let replaced = replaced_by(stand_in);
        log::debug!("{:?} stands in for a backup or a stub", graph.nodes[stand_in].path());
        sources.retain(|node| !replaced.contains(node));
        let kept = wanted.into_iter().filter(|node| !replaced.contains(node));
        let starts = Vec::from_iter([stand_in].into_iter().chain(kept));
        let mut selection = self.gather(graph, language, &starts, &sources, Vec::new())?;
        let replaced = self.files_of(&replaced);
        for files in [&mut selection.program, &mut selection.others] {
            files.retain(|file| !replaced.contains(file));
        }
        Ok(selection)
    }
}
