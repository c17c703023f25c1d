//! Decides which of a submission's files are the program: its language, its shape and its sources.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::graph::Graph;
use super::names::{self, common_folder, folder, nearness};
use super::rank::Part;
use super::{Claim, FileId, FileTree, Request, Shape, Unresolved};
use crate::language::{Language, Linking};

pub struct Choice {
    pub language: Arc<Language>,
    pub shape: Shape,
    /// Its sources and headers. The first is where it starts, or else stands for the rest.
    pub program: Vec<FileId>,
    /// Whether it starts in the first, as a function or a library does not.
    pub has_entry: bool,
    /// The other files that stay with it.
    pub others: Vec<FileId>,
    /// The files that might have been meant in place of one of the program's, the likeliest first.
    pub alternatives: Vec<FileId>,
    /// The files that the problem's driver looks for under other paths, with those paths.
    pub wanted_paths: Vec<(FileId, PathBuf)>,
    /// The languages that the problem has drivers for, where it has none for this one.
    pub driven_languages: Vec<String>,
}

pub fn choose(tree: &FileTree, request: &Request) -> Result<Choice, Unresolved> {
    let mut chooser = Chooser::new(tree, request);
    let mut sources = chooser.sources();

    // Where the problem has a driver for one of the sources, the others are beside the point.
    let drivers = chooser.drivers();
    if sources.is_empty() {
        sources = chooser.meant().filter(|&id| chooser.driver_for(id, &drivers).is_some()).collect();
    }
    let first = sources
        .iter()
        .min_by_key(|&id| (!request.picks.contains(id), chooser.driver_for(*id, &drivers).is_none()));
    let driven_language = chooser.driver_for(*first.ok_or(Unresolved::NoSource)?, &drivers);
    if let Some(language) = driven_language {
        sources.retain(|&id| chooser.driver_for(id, &drivers).is_some());
        chooser.graph = chooser.graph_with(&request.given.of(language).codes);
        chooser.shape = Shape::Driven;
    }

    let mut choice = chooser.choose_among(&sources, driven_language)?;
    if drivers.iter().all(|language| language.name != choice.language.name) {
        let named = drivers.iter().filter(|language| request.requirements.include(&language.name).is_some());
        choice.driven_languages = named.map(|language| language.name.clone()).collect();
    }
    Ok(choice)
}

/// Keeps only those that are preferred, unless none is.
fn narrow(files: &mut Vec<FileId>, is_preferred: impl Fn(FileId) -> bool) {
    if files.len() > 1 && files.iter().any(|&id| is_preferred(id)) {
        files.retain(|&id| is_preferred(id));
    }
}

/// What is known of a submission's sources and headers.
pub(super) struct Chooser<'a> {
    pub tree: &'a FileTree,
    pub request: &'a Request<'a>,
    pub graph: Graph<'a>,
    pub shape: Shape,
    /// The folder that holds all the code. The folders around it, even one called `test`, say nothing.
    root: &'a Path,
    pub backups: HashSet<FileId>,
    /// The files that another imports, other than a backup or a test.
    pub modules: HashSet<FileId>,
    /// The files whose own code reads input.
    pub readers: HashSet<FileId>,
    /// The files that are equal to one with a shorter path.
    duplicates: HashSet<FileId>,
    /// What its Makefiles and the like say.
    pub build_text: String,
}

/// How a contest for a part ended.
#[derive(Default)]
struct Contest {
    winners: Vec<FileId>,
    losers: Vec<FileId>,
}

impl<'a> Chooser<'a> {
    fn new(tree: &'a FileTree, request: &'a Request<'a>) -> Self {
        let root = common_folder(tree.codes().map(|(_, code)| code.path.as_path()));
        let paths = tree.codes().map(|(id, code)| (id, code.path.strip_prefix(root).unwrap_or(&code.path)));
        let build_text: String = tree.files.iter().map(|file| file.build_text.as_str()).collect();
        let mut chooser = Self {
            tree,
            request,
            graph: Graph::new(std::iter::empty(), &[], 0, request.languages, &|_| true),
            shape: request.requirements.shape(),
            root,
            backups: names::backups(paths.collect()),
            modules: HashSet::new(),
            readers: HashSet::new(),
            duplicates: HashSet::new(),
            // A manifest's key is no mention of a class called `Main`.
            build_text: build_text.replace("Main-Class", ""),
        };
        chooser.graph = chooser.graph_with(&[]);
        // A lone source needs no clues, and is spared the patterns that find them.
        if tree.codes().nth(1).is_some() {
            chooser.find_clues();
        }
        chooser
    }

    fn find_clues(&mut self) {
        let mut by_length: Vec<FileId> = self.meant().collect();
        by_length
            .sort_by_key(|id| (!self.request.picks.contains(id), self.graph[*id].path().as_os_str().len()));
        // Equal files are one program only if the files that they import are equal too.
        let mut originals = HashSet::new();
        for id in by_length {
            let parts = self.graph.imported_from(&[id]).into_iter();
            if !originals.insert(Vec::from_iter(parts.map(|part| &self.graph[part].code.bytes))) {
                self.duplicates.insert(id);
            }
        }
        for id in self.graph.own() {
            let node = &self.graph[id];
            if !self.is_aside(id) {
                self.modules.extend(&node.uses);
            }
            if node.language().is_some_and(|language| language.dialect.reads_input(&node.code.outline)) {
                self.readers.insert(id);
            }
        }
    }

    fn graph_with(&self, given: &'a [super::Code]) -> Graph<'a> {
        let picks = self.request.picks;
        let picked: HashSet<String> =
            picks.iter().map(|&pick| names::family(self.tree[pick].path())).collect();
        let is_current = |id: FileId| {
            let is_picked_over =
                self.tree.files.get(id.0).is_some_and(|it| picked.contains(&names::family(it.path())));
            picks.contains(&id) || !(is_picked_over || self.backups.contains(&id))
        };
        Graph::new(self.tree.codes(), given, self.tree.files.len(), self.request.languages, &is_current)
    }

    pub fn inner_path(&self, id: FileId) -> &Path {
        let path = self.graph[id].path();
        path.strip_prefix(self.root).unwrap_or(path)
    }

    /// Whether its name or its folder says that it is a backup or a test.
    pub fn is_aside(&self, id: FileId) -> bool {
        self.backups.contains(&id) || names::is_test(self.inner_path(id))
    }

    pub fn has_versions(&self, id: FileId) -> bool {
        self.graph.own().any(|other| self.graph.are_versions(id, other))
    }

    /// Whether the two have one name, in whatever folders. A package's own file has that of its folder.
    pub fn are_namesakes(&self, a: FileId, b: FileId) -> bool {
        let (one, other) = (&self.graph[a], &self.graph[b]);
        let is_same_module = match one.links() {
            Some(_) => a == b || self.graph.are_versions(a, b),
            None if one.is_package_file() => {
                folder(one.path()).file_name() == folder(other.path()).file_name()
            }
            None => true,
        };
        one.family == other.family && is_same_module
    }

    fn is_picked_over(&self, id: FileId) -> bool {
        let picks = self.request.picks;
        !picks.contains(&id) && picks.iter().any(|&pick| self.graph.are_versions(pick, id))
    }

    fn meant(&self) -> impl Iterator<Item = FileId> {
        self.graph
            .own()
            .filter(|id| self.request.picks.contains(id) || (self.request.claim)(*id) == Claim::Meant)
    }

    /// The sources that may be the program's. Each kind that cannot is set aside, unless there is nothing else.
    fn sources(&self) -> Vec<FileId> {
        let mut sources: Vec<FileId> = self.meant().filter(|&id| self.language_of(id).is_some()).collect();
        let checks: [fn(&Self, FileId) -> bool; 4] =
            [Self::is_in_asked_language, Self::has_text, Self::is_no_tooling, |it, id| {
                !it.duplicates.contains(&id)
            }];
        for holds in checks {
            narrow(&mut sources, |id| self.request.picks.contains(&id) || holds(self, id));
        }
        // Of a student's tests, those are meant that name what is to be tested.
        let subjects = &self.request.requirements.subjects;
        narrow(&mut sources, |id| {
            subjects.iter().any(|name| names::has_word(&self.graph[id].code.outline.text, name))
        });
        sources
    }

    fn language_of(&self, id: FileId) -> Option<&'a Arc<Language>> {
        let code = self.tree[id].code.as_ref()?;
        match self.request.language {
            Some(wanted) => code.is_in(wanted).then_some(wanted),
            // A library may be a header alone.
            None if code.language.is_none() && self.shape == Shape::Library => {
                let mut asked = self.request.requirements.asked_languages(self.request.languages);
                asked.find(|language| language.is_header(&code.path))
            }
            None => code.language.as_ref(),
        }
    }

    fn is_in_asked_language(&self, id: FileId) -> bool {
        self.request.requirements.takes(self.graph[id].code, self.request.languages)
    }

    fn has_text(&self, id: FileId) -> bool {
        let code = self.graph[id].code;
        !code.is_binary() && !code.bytes.trim_ascii().is_empty()
    }

    /// A `setup.py`, a shell script and a unit test only build or try the program.
    fn is_no_tooling(&self, id: FileId) -> bool {
        let node = &self.graph[id];
        let Some(language) = node.language() else { return !self.request.requirements.is_tests };
        if self.request.requirements.is_tests {
            return language.dialect.is_test(&node.code.outline) || names::is_test(node.path());
        }
        // A program may have tests of its own in its main file.
        let may_be_test = !names::is_main(node.path()) && !self.request.requirements.asks_for(&self.tree[id]);
        let is_test = may_be_test && language.dialect.is_test(&node.code.outline);
        !is_test && !language.is_project_file(node.path()) && language.name != "shell"
    }

    /// The languages in which the problem's files would start this submission.
    fn drivers(&self) -> Vec<&'a Arc<Language>> {
        let mut drivers = Vec::new();
        for language in self.request.languages.all() {
            let given = &self.request.given.of(language).codes;
            if self.shape != Shape::Library && !given.is_empty() && self.graph_with(given).driver().is_some()
            {
                drivers.push(language);
            }
        }
        drivers
    }

    /// Where C and C++ both have a driver, a lone header may be either, and the later compiles both.
    fn driver_for(&self, id: FileId, drivers: &[&'a Arc<Language>]) -> Option<&'a Arc<Language>> {
        drivers.iter().copied().rfind(|language| match self.language_of(id) {
            Some(own) => own.name == language.name,
            None => language.is_header(self.graph[id].path()),
        })
    }

    fn choose_among(&self, sources: &[FileId], driven: Option<&Arc<Language>>) -> Result<Choice, Unresolved> {
        let has_own_start = matches!(self.shape, Shape::Program | Shape::Project);
        let entries = if has_own_start { self.contest_for_entry(sources)? } else { Contest::default() };
        let modules = self.contest_for_modules(sources, !has_own_start)?;
        let starts = [entries.winners, modules.winners].concat();
        let lead = starts[0];
        let candidates = [entries.losers, modules.losers].concat();

        let mut language = driven.or(self.language_of(lead)).ok_or(Unresolved::NoSource)?;
        // A C program with a part in C++ needs the compiler that takes both.
        for part in self.graph.imported_from(&[lead]).into_iter().filter(|&part| !self.graph[part].is_given) {
            if let Some(other) = self.language_of(part)
                && driven.is_none()
                && !language.accepts(other)
                && other.accepts(language)
            {
                language = other;
            }
        }

        let program = self.program(&starts, sources, &candidates, language)?;
        let mut others: Vec<FileId> = self.tree.ids().filter(|id| !program.contains(id)).collect();
        others.retain(|&id| (self.request.claim)(id) != Claim::Foreign);
        let mut alternatives = Vec::new();
        if self.request.picks.is_empty() {
            alternatives = self.alternatives(&program, sources, &candidates);
        } else {
            others.retain(|&id| self.tree[id].code.is_none() || !self.is_picked_over(id));
            others.retain(|&id| !self.lies_with_another(id, lead, &candidates));
        }
        log::debug!("the program is {:?}", Vec::from_iter(program.iter().map(|&id| self.graph[id].path())));
        let wanted_paths = starts.iter().filter_map(|&id| Some((id, self.graph.wanted_path(id, &program)?)));
        Ok(Choice {
            language: language.clone(),
            shape: self.shape,
            has_entry: has_own_start && self.can_start(lead),
            wanted_paths: wanted_paths.collect(),
            program,
            others,
            alternatives,
            driven_languages: Vec::new(),
        })
    }

    /// A program starts in one file. The losers are the others in which one could.
    fn contest_for_entry(&self, sources: &[FileId]) -> Result<Contest, Unresolved> {
        let is_tie = |a: FileId, b: FileId| {
            // A project may make several programs, and then its build and `run` choose.
            let is_native = self.graph[a].language().is_some_and(Language::is_native);
            let build_decides =
                self.shape == Shape::Project && (is_native || self.request.requirements.run.is_some());
            let matters = self.can_start(a) && self.is_in_asked_language(a);
            matters && (!build_decides || self.graph[a].family == self.graph[b].family)
        };
        let mut contest = self.contest(sources, Part::Entry, &|_, _| true, &is_tie)?;
        contest.losers.retain(|&loser| self.can_start(loser));
        Ok(contest)
    }

    /// Each module that is called from outside is one file, which has its name or defines what is called.
    fn contest_for_modules(&self, sources: &[FileId], needs_one: bool) -> Result<Contest, Unresolved> {
        let requirements = self.request.requirements;
        let wanted = self.graph.wanted_names();
        let jobs: HashMap<FileId, _> = sources.iter().map(|&id| (id, self.graph.job(id, &wanted))).collect();
        let mut candidates = sources.to_vec();
        // The student's copy of one of the problem's files is none of their work.
        narrow(&mut candidates, |id| {
            !jobs[&id].is_empty()
                || self.graph.given().all(|given| self.graph[given].family != self.graph[id].family)
        });
        // With one module to find, a pick says which file it is.
        let is_picked =
            |id: &FileId| needs_one && self.request.picks.contains(id) && requirements.modules.len() <= 1;
        let mut called = candidates.clone();
        called.retain(|id| !jobs[id].is_empty() || self.is_asked_for(*id, Part::Module) || is_picked(id));

        // The current file may be too broken to show what it defines, where its backup shows it.
        let named = called.clone();
        called = candidates
            .iter()
            .copied()
            .filter(|&id| named.iter().any(|&other| self.are_namesakes(id, other)))
            .collect();

        if called.is_empty() && needs_one {
            // Only a module that will get the wanted name has to be told from the others.
            let is_tie = |a: FileId, _| {
                self.graph[a].is_module() && requirements.modules.len() <= 1 && !requirements.is_tests
            };
            let mut contest = self.contest(&candidates, Part::Module, &|_, _| true, &is_tie)?;
            contest.losers.retain(|&loser| is_tie(loser, loser) && !self.is_aside(loser));
            return Ok(contest);
        }
        let do_one_job = |a: FileId, b: FileId| {
            let module = requirements.module_of(&self.tree[a]);
            let is_one_module = module.is_some() && (module == requirements.module_of(&self.tree[b]));
            let is_stand_in = self.shape == Shape::Library && is_picked(&a);
            is_one_module || is_stand_in || self.are_namesakes(a, b) || !jobs[&a].is_disjoint(&jobs[&b])
        };
        self.contest(&called, Part::Module, &do_one_job, &|_, _| true)
    }

    /// Goes from the best rank down. A file wins unless it `competes` with a winner, and then it loses to a better
    /// rank. At the same rank it makes the submission ambiguous, if that `is_tie`.
    fn contest(
        &self,
        candidates: &[FileId],
        part: Part,
        competes: &dyn Fn(FileId, FileId) -> bool,
        is_tie: &dyn Fn(FileId, FileId) -> bool,
    ) -> Result<Contest, Unresolved> {
        let ranks: HashMap<_, _> =
            candidates.iter().map(|&id| (id, self.rank(id, part, candidates))).collect();
        let mut ranked = candidates.to_vec();
        ranked.sort_by_key(|id| std::cmp::Reverse(ranks[id]));
        let mut contest = Contest::default();
        let mut tied = Vec::new();
        for id in ranked {
            log::debug!("{:?}: {:?}", self.graph[id].path(), ranks[&id]);
            match contest.winners.iter().find(|&&winner| competes(winner, id)) {
                None => contest.winners.push(id),
                Some(&winner) if ranks[&winner] == ranks[&id] && is_tie(winner, id) => {
                    tied.extend([winner, id])
                }
                Some(_) => contest.losers.push(id),
            }
        }
        tied.sort_unstable();
        tied.dedup();
        if tied.is_empty() { Ok(contest) } else { Err(Unresolved::Ambiguous(tied)) }
    }

    /// `starts`, the sources that are compiled with them, and all that these import.
    fn program(
        &self,
        starts: &[FileId],
        sources: &[FileId],
        candidates: &[FileId],
        language: &Language,
    ) -> Result<Vec<FileId>, Unresolved> {
        let lead = starts[0];
        let mut roots = [starts, self.request.picks].concat();
        for &id in sources {
            let code = self.graph[id].code;
            let is_near = match language.links {
                Some(Linking::Folder) => folder(&code.path) == folder(self.graph[lead].path()),
                Some(_) => !self.lies_with_another(id, lead, candidates),
                None => false,
            };
            if is_near
                && code.is_in(language)
                && !code.has_main()
                && !self.is_aside(id)
                && !candidates.contains(&id)
            {
                roots.push(id);
            }
        }
        if self.shape == Shape::Driven {
            roots.extend(self.graph.given());
        }
        let mut program = self.graph.imported_from(&roots);
        let all = program.clone();
        program.retain(|&id| {
            let is_duplicate =
                self.duplicates.contains(&id) && all.iter().any(|&it| self.graph.are_versions(id, it));
            let has_lost =
                self.shape == Shape::Driven && candidates.contains(&id) && !self.modules.contains(&id);
            !self.graph[id].is_given && (id == lead || !(is_duplicate || has_lost || self.is_picked_over(id)))
        });

        let mut versions = program.clone();
        versions.retain(|&id| {
            !self.request.picks.contains(&id)
                && program.iter().any(|&other| self.graph.are_versions(id, other))
        });
        let is_clear =
            versions.is_empty() || self.shape == Shape::Project || !self.is_in_asked_language(lead);
        if is_clear { Ok(program) } else { Err(Unresolved::Ambiguous(versions)) }
    }

    /// Whether a file shares more folders with another candidate than with the lead, as `v1/u.c` does with `v1/a.c`.
    fn lies_with_another(&self, id: FileId, lead: FileId, candidates: &[FileId]) -> bool {
        let path = self.tree[id].path();
        let own = nearness(path, self.tree[lead].path());
        candidates.iter().any(|&other| nearness(path, self.tree[other].path()) > own)
    }

    /// The candidates that lost to a guess, and other versions of the program's files.
    fn alternatives(&self, program: &[FileId], sources: &[FileId], candidates: &[FileId]) -> Vec<FileId> {
        let lead = program[0];
        let is_named = |id: FileId| self.is_asked_for(id, Part::Entry);
        // What the assignment settles is no guess.
        let is_settled = self.shape == Shape::Project
            || (self.shape == Shape::Program && is_named(lead) && !candidates.iter().any(|&id| is_named(id)));
        let mut alternatives = if is_settled { Vec::new() } else { candidates.to_vec() };
        for &id in sources {
            let is_other_version = program.iter().any(|&part| {
                self.graph[id].family == self.graph[part].family
                    && self.graph[id].code.bytes != self.graph[part].code.bytes
            });
            let is_apart = candidates.contains(&id) || !self.lies_with_another(id, lead, candidates);
            if is_other_version && is_apart && !program.contains(&id) && !alternatives.contains(&id) {
                alternatives.push(id);
            }
        }
        // A driver calls the current work, however well a backup of it would do.
        alternatives.retain(|id| self.shape != Shape::Driven || !self.backups.contains(id));
        alternatives
    }
}
