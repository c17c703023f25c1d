//! Which of a submission's sources and headers uses which, with the problem's own files among them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Index;
use std::path::{Path, PathBuf};

use super::names::{self, folder, nearness, normalised, stem};
use super::{Code, FileId};
use crate::language::{Language, Languages, Linking, NamedFile};

pub struct Graph<'a> {
    nodes: BTreeMap<FileId, Node<'a>>,
}

pub struct Node<'a> {
    pub code: &'a Code,
    /// Whether it is the problem's, and not the student's.
    pub is_given: bool,
    /// The same for all versions of one file.
    pub family: String,
    /// The names by which other files can use it.
    pub exports: HashSet<&'a str>,
    /// What it names, each with the files that this may mean: none for a library, and several for a tie.
    pub imports: Vec<(NamedFile, Vec<FileId>)>,
    /// Those files, and for a header the sources of the same name.
    pub uses: Vec<FileId>,
    /// The sources that define a name which it mentions, in a language where that is all it takes to use one.
    pub calls: Vec<FileId>,
}

impl Node<'_> {
    pub fn path(&self) -> &Path {
        &self.code.path
    }

    pub fn language(&self) -> Option<&Language> {
        self.code.language.as_deref()
    }

    pub fn links(&self) -> Option<Linking> {
        self.language()?.links
    }

    /// Whether it is loaded by its name, and not handed to a compiler with the others.
    pub fn is_module(&self) -> bool {
        self.language().is_some() && self.links().is_none()
    }

    pub fn is_package_file(&self) -> bool {
        self.language().is_some_and(|language| language.is_package_file(self.path()))
    }
}

impl<'a> Index<FileId> for Graph<'a> {
    type Output = Node<'a>;

    fn index(&self, id: FileId) -> &Node<'a> {
        &self.nodes[&id]
    }
}

impl<'a> Graph<'a> {
    /// The `given` files are numbered from `first_given`. Where a name fits several files, it means those that
    /// `is_current` accepts, and of them the nearest.
    pub fn new(
        own: impl Iterator<Item = (FileId, &'a Code)>,
        given: &'a [Code],
        first_given: usize,
        languages: &Languages,
        is_current: &dyn Fn(FileId) -> bool,
    ) -> Self {
        let mut graph = Self { nodes: BTreeMap::new() };
        for (id, code) in own.chain((first_given..).map(FileId).zip(given)) {
            let node = Node {
                code,
                is_given: id.0 >= first_given,
                family: names::family(&code.required_path()),
                exports: code.outline.exports(),
                imports: Vec::new(),
                uses: Vec::new(),
                calls: Vec::new(),
            };
            graph.nodes.insert(id, node);
        }
        if graph.nodes.len() > 1 {
            graph.add_edges(languages, is_current);
        }
        graph
    }

    fn add_edges(&mut self, languages: &Languages, is_current: &dyn Fn(FileId) -> bool) {
        let finder = Finder::new(self, is_current);
        let mut edges = Vec::new();
        for (&id, node) in &self.nodes {
            let language = node.code.language.as_ref().or(languages.reading(node.path()));
            edges.push(language.map(|language| finder.edges(id, language, languages)).unwrap_or_default());
        }
        for (node, Edges { imports, uses, calls }) in self.nodes.values_mut().zip(edges) {
            (node.imports, node.uses, node.calls) = (imports, uses, calls);
        }
    }

    pub fn own(&self) -> impl Iterator<Item = FileId> {
        self.nodes.iter().filter(|(_, node)| !node.is_given).map(|(&id, _)| id)
    }

    pub fn given(&self) -> impl Iterator<Item = FileId> {
        self.nodes.iter().filter(|(_, node)| node.is_given).map(|(&id, _)| id)
    }

    /// These files and all that they import, in the order of their distance.
    pub fn imported_from(&self, starts: &[FileId]) -> Vec<FileId> {
        self.reach(starts, false)
    }

    /// These files and all that they import or call.
    pub fn used_from(&self, starts: &[FileId]) -> Vec<FileId> {
        self.reach(starts, true)
    }

    fn reach(&self, starts: &[FileId], follows_calls: bool) -> Vec<FileId> {
        let mut seen = HashSet::new();
        let mut reached: Vec<FileId> = starts.iter().copied().filter(|&start| seen.insert(start)).collect();
        let mut next = 0;
        while let Some(&user) = reached.get(next) {
            let calls = if follows_calls { &self[user].calls[..] } else { &[] };
            reached.extend(self[user].uses.iter().chain(calls).filter(|&&used| seen.insert(used)));
            next += 1;
        }
        reached
    }

    /// Whether the two are versions of one file, of which a program can have only one.
    pub fn are_versions(&self, a: FileId, b: FileId) -> bool {
        let (one, other) = (&self[a], &self[b]);
        if a == b || one.family != other.family {
            return false;
        }
        match one.links() {
            Some(Linking::Classes) => one.code.outline.package() == other.code.outline.package(),
            Some(Linking::Objects) => {
                let are_programs = one.code.has_main() && other.code.has_main();
                let is_blank = one.exports.is_empty() || other.exports.is_empty();
                are_programs || is_blank || !one.exports.is_disjoint(&other.exports)
            }
            Some(Linking::Folder) | None => folder(one.path()) == folder(other.path()),
        }
    }
}

#[derive(Default)]
struct Edges {
    imports: Vec<(NamedFile, Vec<FileId>)>,
    uses: Vec<FileId>,
    calls: Vec<FileId>,
}

/// Finds the files that names stand for.
struct Finder<'a> {
    graph: &'a Graph<'a>,
    by_family: HashMap<&'a str, Vec<FileId>>,
    by_export: HashMap<&'a str, Vec<FileId>>,
    is_current: &'a dyn Fn(FileId) -> bool,
}

impl<'a> Finder<'a> {
    fn new(graph: &'a Graph<'a>, is_current: &'a dyn Fn(FileId) -> bool) -> Self {
        let mut finder = Self { graph, by_family: HashMap::new(), by_export: HashMap::new(), is_current };
        for (&id, node) in &graph.nodes {
            finder.by_family.entry(&node.family).or_default().push(id);
            for name in node.exports.iter().filter(|_| node.links().is_some()) {
                finder.by_export.entry(name).or_default().push(id);
            }
        }
        finder
    }

    fn edges(&self, user: FileId, language: &Language, languages: &Languages) -> Edges {
        let node = &self.graph[user];
        let mut edges = Edges::default();
        for named in language.named_files(&node.code.outline) {
            let mut found = named.paths.iter().map(|path| self.find(user, path, named.is_quoted));
            let targets = found.find(|targets| !targets.is_empty()).unwrap_or_default();
            edges.uses.extend(&targets);
            edges.imports.push((named, targets));
        }
        for language in languages.all().iter().filter(|language| language.is_header(node.path())) {
            for extension in &language.extensions {
                edges.uses.extend(self.find(
                    user,
                    format!("{}.{extension}", stem(node.path())).as_ref(),
                    false,
                ));
            }
        }
        if language.links.is_some() {
            for word in node.code.outline.words().difference(&node.exports) {
                let definers = self.by_export.get(word).map_or(&[][..], Vec::as_slice);
                let is_settled = definers.iter().any(|&id| (self.is_current)(id));
                edges.calls.extend(definers.iter().filter(|&&id| !is_settled || (self.is_current)(id)));
            }
        }
        for files in [&mut edges.uses, &mut edges.calls] {
            files.sort_unstable();
            files.dedup();
        }
        edges
    }

    /// Letter case is ignored, as on Windows and macOS. With `is_quoted`, the path may be that of another machine.
    fn find(&self, user: FileId, path: &Path, is_quoted: bool) -> Vec<FileId> {
        let Some(family) = self.by_family.get(&*names::family(path)) else { return Vec::new() };
        let importer = self.graph[user].path();
        let beside = normalised(&folder(importer).join(path));
        let wanted_folder = lower_case(folder(&normalised(path)));
        let mut scored = Vec::new();
        for &id in family {
            let found = self.graph[id].path();
            let is_in_folder = lower_case(folder(found)).ends_with(&wanted_folder);
            if id != user && (is_quoted || is_in_folder) {
                let fit = (
                    self.graph[id].is_given,
                    is_quoted && found == beside,
                    is_in_folder,
                    (self.is_current)(id),
                    nearness(importer, found),
                    folder(found) == folder(&beside),
                );
                scored.push((fit, id));
            }
        }
        let best = scored.iter().map(|&(fit, _)| fit).max();
        scored.into_iter().filter(|&(fit, _)| Some(fit) == best).map(|(_, id)| id).collect()
    }
}

/// Without `..`, which says nothing of where a file ends up.
fn lower_case(folder: &Path) -> PathBuf {
    folder.iter().filter(|part| *part != "..").map(|part| part.to_ascii_lowercase()).collect()
}
