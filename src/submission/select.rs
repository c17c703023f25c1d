//! Decides which of a hand-in's files are the program: its language, its entry point and its sources.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use super::entry::Evidence;
use super::file::{Code, SubmittedFile};
use super::graph::{Graph, prefer};
use super::names::{self, common_folder, folder, nearness};
use super::overlay::Overlay;
use super::requirements::{Requirements, best_for};
use crate::language::{Language, Languages, Linking};
use crate::support::diagnostic::Result;
use crate::support::file::head;

/// How much of a Makefile or the like is searched for the main file's name, in bytes.
const MAX_PROJECT_FILE: usize = 1 << 16;

/// Files are known by their index in the hand-in.
pub struct Request<'a> {
    pub languages: &'a Languages,
    pub requirements: &'a Requirements,
    /// Where the extensions are not to decide.
    pub language: Option<&'a Arc<Language>>,
    /// The files that a person chose.
    pub picks: &'a [usize],
    /// Whether a file is for this problem. Any other is part of the program only if that uses it.
    pub is_meant: &'a dyn Fn(usize) -> bool,
    /// Whether a file that is no part of the program may stay with it.
    pub may_stay: &'a dyn Fn(usize) -> bool,
}

#[derive(Debug)]
pub struct Selection {
    pub language: Arc<Language>,
    /// Its sources and headers. The first is where it starts, or else the one that stands for the rest.
    pub program: Vec<usize>,
    /// It starts in no file of a function or a library.
    pub has_entry: bool,
    /// The files that might have been meant in place of one of the program's. With any, the choice is a guess.
    pub rivals: Vec<usize>,
    /// The other files that may stay with it: not another problem's, nor those that a pick has decided against.
    pub others: Vec<usize>,
    /// The languages that the problem has drivers for, where it has none for this one.
    pub driven_languages: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Unresolved {
    /// Any of these could be meant.
    Ambiguous(Vec<usize>),
    NoSource,
}

/// The outer error is the problem's or the machine's, and the inner one the hand-in's.
pub fn select(files: &[SubmittedFile], request: &Request) -> Result<Result<Selection, Unresolved>> {
    let selector = Selector::new(files, request);
    let graph = selector.graph(&[]);
    let mut sources = selector.sources(&graph);

    let Requirements { includes, is_library, .. } = request.requirements;
    let mut drivers = Vec::new();
    for language in request.languages.all().iter().filter(|_| !includes.is_empty() && !is_library) {
        let overlay = Overlay::load(includes, language, request.languages)?;
        if !overlay.codes.is_empty() && selector.graph(&overlay.codes).driver().is_some() {
            drivers.push((language, overlay));
        }
    }
    // Where C and C++ both have a driver, a lone header may be either, and C++ compiles both.
    let own_driver = |code: &Code| {
        drivers.iter().rfind(|(language, _)| match &code.language {
            Some(own) => request.language.unwrap_or(own).name == language.name,
            None => language.is_header(&code.path),
        })
    };
    if sources.is_empty() {
        sources = selector.meant().filter(|&node| own_driver(selector.codes[node]).is_some()).collect();
    }
    prefer(&mut sources, |node| own_driver(selector.codes[node]).is_some());
    let Some(&first) = sources.first() else { return Ok(Err(Unresolved::NoSource)) };

    if let Some(refused) = selector.in_other_language(&sources) {
        return Ok(Ok(refused));
    }
    let selection = match own_driver(selector.codes[first]) {
        None if *is_library => selector.library(&graph, sources),
        Some((language, overlay)) => selector.driven(&selector.graph(&overlay.codes), language, sources),
        None => selector.undriven(&graph, sources).map(|mut selection| {
            if drivers.iter().all(|(language, _)| language.name != selection.language.name) {
                let is_named = |name: &String| includes.iter().any(|(own, _)| own == name);
                let names = drivers.iter().map(|(language, _)| language.name.clone());
                selection.driven_languages = names.filter(is_named).collect();
            }
            selection
        }),
    };
    Ok(selection.map_err(|rivals| Unresolved::Ambiguous(selector.files_of(&rivals))))
}

/// Works on nodes, which are the hand-in's sources and headers. An error lists the nodes that tie.
pub(super) struct Selector<'a> {
    pub request: &'a Request<'a>,
    pub files: &'a [SubmittedFile],
    pub codes: Vec<&'a Code>,
    /// For each node, the index of its file.
    pub indices: Vec<usize>,
    pub picks: Vec<usize>,
    project_text: String,
}

impl<'a> Selector<'a> {
    fn new(files: &'a [SubmittedFile], request: &'a Request<'a>) -> Self {
        let numbered =
            files.iter().enumerate().filter_map(|(index, file)| Some((index, file.code.as_ref()?)));
        let (indices, codes): (Vec<_>, Vec<_>) = numbered.unzip();
        let picks = request.picks.iter().filter_map(|pick| indices.binary_search(pick).ok()).collect();
        let mut project_text = String::new();
        for file in files.iter().filter(|file| file.code.is_none()).take(10_000) {
            if request.languages.all().iter().any(|language| language.is_project_file(file.path()))
                && let Some(Ok(file)) = file.item.file().map(File::open)
            {
                // A manifest's key is no mention of a class called `Main`.
                project_text +=
                    &String::from_utf8_lossy(&head(&file, MAX_PROJECT_FILE)).replace("Main-Class", "");
            }
        }
        Self { request, files, codes, indices, picks, project_text }
    }

    fn graph<'b>(&'b self, given: &'b [Code]) -> Graph<'b> {
        let codes: Vec<&Code> = self.codes.iter().copied().chain(given).collect();
        let root = self.root();
        let is_current = |node: usize| {
            let path = &codes[node].path;
            let is_picked_over = |&pick: &usize| names::family(&codes[pick].path) == names::family(path);
            let is_backup = names::is_backup(path.strip_prefix(root).unwrap_or(path));
            self.picks.contains(&node) || !(is_backup || self.picks.iter().any(is_picked_over))
        };
        Graph::new(&codes, self.request.languages, &is_current)
    }

    fn root(&self) -> &'a Path {
        common_folder(self.codes.iter().map(|code| code.path.as_path()))
    }

    pub fn evidence<'b>(&'b self, graph: &'b Graph) -> Evidence<'b> {
        Evidence { graph, root: self.root(), project_text: &self.project_text }
    }

    pub fn files_of(&self, nodes: &[usize]) -> Vec<usize> {
        nodes.iter().map(|&node| self.indices[node]).collect()
    }

    pub fn nodes_of(&self, files: &[usize]) -> Vec<usize> {
        files.iter().filter_map(|file| self.indices.binary_search(file).ok()).collect()
    }

    pub fn is_asked_for(&self, node: usize) -> bool {
        self.request.requirements.asks_for(&self.files[self.indices[node]])
    }

    fn is_allowed(&self, node: usize) -> bool {
        let allows = |language| self.request.requirements.allows(language, self.request.languages);
        self.codes[node].language.as_deref().is_none_or(allows)
    }

    /// Where no source is in a language that was asked for, it does not matter which is meant.
    fn in_other_language(&self, sources: &[usize]) -> Option<Selection> {
        let language = self.codes[*sources.first()?].language.clone()?;
        sources.iter().all(|&node| !self.is_allowed(node)).then(|| Selection {
            language,
            program: self.files_of(sources),
            has_entry: false,
            rivals: Vec::new(),
            others: Vec::new(),
            driven_languages: Vec::new(),
        })
    }

    fn meant(&self) -> impl Iterator<Item = usize> {
        (0..self.codes.len())
            .filter(|node| self.picks.contains(node) || (self.request.is_meant)(self.indices[*node]))
    }

    fn is_picked_over(&self, graph: &Graph, node: usize) -> bool {
        !self.picks.contains(&node) && self.picks.iter().any(|&pick| graph.are_versions(pick, node))
    }

    /// The sources that may be the program's. Each kind that cannot is set aside, unless there is nothing else.
    fn sources(&self, graph: &Graph) -> Vec<usize> {
        let language = |node: usize| graph.nodes[node].language();
        let is_wanted = |node: &usize| match self.request.language {
            Some(wanted) => self.codes[*node].is_in(wanted),
            None => language(*node).is_some(),
        };
        let mut sources: Vec<usize> = self.meant().filter(is_wanted).collect();
        let is_unit_test = |node: usize| {
            let tests = language(node).and_then(|language| language.tests.as_ref());
            tests.is_some_and(|tests| tests.is_match(&self.codes[node].text()))
        };
        let asked = Vec::from_iter(self.request.requirements.asked_languages(self.request.languages));
        let kinds: [&dyn Fn(usize) -> bool; 7] = [
            &|node| self.is_picked_over(graph, node),
            &|node| !asked.is_empty() && !asked.iter().any(|language| self.codes[node].is_in(language)),
            &|node| self.codes[node].is_binary() || self.codes[node].bytes.trim_ascii().is_empty(),
            &|node| language(node).is_some_and(|language| language.is_project_file(&self.codes[node].path)),
            // Beside sources in another language, a shell script only builds or tries them.
            &|node| language(node).is_some_and(|language| language.name == "shell"),
            // A program may have tests of its own in its main file.
            &|node| is_unit_test(node) && !names::is_main(&self.codes[node].path) && !self.is_asked_for(node),
            &|node| self.meant().any(|original| self.is_copy(graph, node, original)),
        ];
        for is_such in kinds {
            prefer(&mut sources, |node| self.picks.contains(&node) || !is_such(node));
        }
        sources
    }

    /// The sources that `files` or `run` names, and where a program could start.
    fn asked_entries(&self, graph: &Graph, sources: &[usize]) -> Vec<usize> {
        let requirements = self.request.requirements;
        let among = self.files_of(sources);
        let named = requirements.files.iter().flat_map(|name| best_for(self.files, &among, name));
        let mut asked = self.nodes_of(&Vec::from_iter(named));
        if asked.is_empty() && requirements.modules.is_empty() {
            asked.extend(sources.iter().filter(|&&node| self.is_asked_for(node)));
        }
        let mut entries = self.evidence(graph).candidates(&asked);
        entries.retain(|&node| graph.nodes[node].can_start());
        entries
    }

    /// Of entry points that tie, those that remain once the assignment has had its say.
    fn break_tie(&self, graph: &Graph, mut tied: Vec<usize>) -> Vec<usize> {
        let requirements = self.request.requirements;
        prefer(&mut tied, |node| self.is_asked_for(node));
        let Some(&first) = tied.first() else { return tied };
        // A project may make several programs, and then its build and `run` choose.
        let is_native = graph.nodes[first].language().is_some_and(Language::is_native);
        if requirements.is_project() && (is_native || requirements.run.is_some()) {
            tied.retain(|&node| graph.nodes[node].family == graph.nodes[first].family);
        }
        tied
    }

    /// Of equal files, the one with the shortest path stands for all, unless the files that they use differ.
    pub fn is_copy(&self, graph: &Graph, node: usize, original: usize) -> bool {
        let rank = |node: usize| (!self.picks.contains(&node), self.codes[node].path.as_os_str().len(), node);
        let used = |node: usize| -> HashSet<_> {
            graph.reach(&[node]).into_iter().map(|used| &graph.nodes[used].code.bytes).collect()
        };
        let are_equal = || self.codes[node].bytes == self.codes[original].bytes;
        rank(original) < rank(node) && are_equal() && used(node) == used(original)
    }

    /// For a program that starts in one of the student's files.
    pub fn undriven(&self, graph: &Graph, sources: Vec<usize>) -> Result<Selection, Vec<usize>> {
        let evidence = self.evidence(graph);
        let mut candidates = evidence.candidates(&sources);
        let is_script = |node: usize| graph.nodes[node].links().is_none() && sources.contains(&node);
        let mut picked = self.picks.clone();
        picked.retain(|&pick| {
            candidates.contains(&pick) || (is_script(pick) && !self.has_versions(graph, pick))
        });
        let asked = self.asked_entries(graph, &sources);
        let mut eligible = if asked.is_empty() { candidates.clone() } else { asked.clone() };
        prefer(&mut eligible, |node| self.is_allowed(node));
        let likeliest =
            if picked.is_empty() { self.break_tie(graph, evidence.likeliest(&eligible)) } else { picked };
        let &[entry] = likeliest.as_slice() else { return Err(likeliest) };
        // What the assignment settles is no guess, unless the file comes in several versions.
        let is_settled = asked == [entry] || self.request.requirements.is_project();
        let is_version = |rival: usize| graph.nodes[rival].family == graph.nodes[entry].family;
        candidates.retain(|&rival| rival != entry && (!is_settled || is_version(rival)));
        // The files around a version that a pick has set aside are that version's.
        let is_set_aside =
            |&node: &usize| self.is_picked_over(graph, node) && graph.are_versions(entry, node);
        candidates.extend((0..self.codes.len()).filter(is_set_aside));

        let Some(mut language) = self.request.language.or(self.codes[entry].language.as_ref()) else {
            return Err(likeliest);
        };
        // A C program with a part in C++ needs the compiler that takes both.
        for part in graph.reach(&[entry]).into_iter().filter_map(|part| self.codes[part].language.as_ref()) {
            if !language.accepts(part) && part.accepts(language) && self.request.language.is_none() {
                language = part;
            }
        }
        let has_entry = graph.nodes[entry].can_start();
        let starts = [vec![entry], self.modules(&sources)?].concat();
        Ok(Selection { has_entry, ..self.gather(graph, language, &starts, &sources, candidates)? })
    }

    fn has_versions(&self, graph: &Graph, node: usize) -> bool {
        (0..self.codes.len()).any(|other| graph.are_versions(node, other))
    }

    /// The program that is made of `starts` and all that goes with them. `rivals` are other programs' entry points.
    pub fn gather(
        &self,
        graph: &Graph,
        language: &Arc<Language>,
        starts: &[usize],
        sources: &[usize],
        mut rivals: Vec<usize>,
    ) -> Result<Selection, Vec<usize>> {
        let evidence = self.evidence(graph);
        let path = |node: usize| graph.nodes[node].path();
        let first = starts[0];
        let belongs_to_rival = |file: &Path| {
            rivals.iter().any(|&rival| nearness(file, path(rival)) > nearness(file, path(first)))
        };
        let is_linked = |&node: &usize| {
            let is_near = match language.links {
                Some(Linking::Folder) => folder(path(node)) == folder(path(first)),
                Some(_) => !belongs_to_rival(path(node)),
                None => false,
            };
            let is_part = !graph.nodes[node].has_main && !evidence.is_aside(node);
            self.picks.contains(&node) || (is_near && is_part && self.codes[node].is_in(language))
        };
        let linked = sources.iter().copied().filter(is_linked);
        let mut program = graph.reach(&Vec::from_iter(starts.iter().copied().chain(linked)));
        program.retain(|&node| node < self.codes.len());
        let all = program.clone();
        program.retain(|&node| {
            let is_spare_copy =
                |&other: &usize| graph.are_versions(node, other) && self.is_copy(graph, node, other);
            node == first || !(self.is_picked_over(graph, node) || all.iter().any(is_spare_copy))
        });

        let is_chosen = |node: usize| self.picks.contains(&node);
        let clash = |a: usize, b: usize| graph.are_versions(a, b) && !(is_chosen(a) && is_chosen(b));
        let versions: Vec<usize> =
            program.iter().copied().filter(|&a| program.iter().any(|&b| clash(a, b))).collect();
        if !versions.is_empty() && !self.request.requirements.is_project() {
            return Err(versions);
        }

        let outside: Vec<usize> = (0..self.codes.len()).filter(|node| !program.contains(node)).collect();
        let mut others: Vec<usize> =
            (0..self.files.len()).filter(|&file| (self.request.may_stay)(file)).collect();
        others
            .retain(|file| self.indices.binary_search(file).ok().is_none_or(|node| !program.contains(&node)));
        if self.picks.is_empty() {
            let differs = |node: usize, part: usize| {
                graph.nodes[node].family == graph.nodes[part].family
                    && self.codes[node].bytes != self.codes[part].bytes
            };
            let is_other_version = |&node: &usize| {
                let may_be_meant =
                    sources.contains(&node) && !rivals.contains(&node) && !belongs_to_rival(path(node));
                may_be_meant && program.iter().any(|&part| differs(node, part))
            };
            let other_versions: Vec<usize> = outside.into_iter().filter(is_other_version).collect();
            rivals.extend(other_versions);
        } else {
            let is_picked_over = |file: &usize| {
                self.indices.binary_search(file).is_ok_and(|node| self.is_picked_over(graph, node))
            };
            others.retain(|file| !is_picked_over(file) && !belongs_to_rival(self.files[*file].path()));
            rivals.clear();
        }
        log::debug!(
            "the program is in {}: {:?}, and these might have been meant: {:?}",
            language.name,
            Vec::from_iter(program.iter().map(|&node| path(node))),
            Vec::from_iter(rivals.iter().map(|&node| path(node)))
        );
        Ok(Selection {
            language: language.clone(),
            program: self.files_of(&program),
            has_entry: false,
            rivals: self.files_of(&rivals),
            others,
            driven_languages: Vec::new(),
        })
    }
}
