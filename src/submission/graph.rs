//! Which of a hand-in's sources and headers uses which.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::file::Code;
use super::names::{self, folder, nearness, stem};
use crate::build::bundle::tidy;
use crate::build::java;
use crate::language::{Import, Language, Languages, Linking, code_only};
use crate::support::text::pattern;

/// Nodes are known by their index, which is that of their code in the list that the graph was made from.
pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
}

pub struct Node<'a> {
    pub code: &'a Code,
    /// Without comments and strings.
    pub bare: String,
    /// The same for all versions of one file.
    pub family: String,
    pub has_main: bool,
    /// Its imports, each with the nodes that it may mean. That is none for a library, and several for a tie.
    pub imports: Vec<(Import, Vec<usize>)>,
    /// What it imports or mentions, and for a header the sources of the same name.
    pub uses: Vec<usize>,
    // These are found only when asked for, and then once: a large project asks for each pair of its files.
    package: OnceCell<String>,
    functions: OnceCell<HashSet<String>>,
    reads_input: OnceCell<bool>,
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

    /// Whether it has a `main`, or needs none.
    pub fn can_start(&self) -> bool {
        self.has_main
            || self.language().is_some_and(|language| language.is_interpreted() || language.main.is_none())
    }

    /// The package or namespace that it declares.
    pub fn package(&self) -> &str {
        self.package.get_or_init(|| {
            let found = pattern!(r"(?m)^\s*(?:package|namespace)\s+([\w.]+)").captures(&self.bare);
            found.map(|found| found[1].to_owned()).unwrap_or_default()
        })
    }

    /// The names that it defines at its top, as far as they can be told.
    pub fn definitions(&self) -> HashSet<&str> {
        if self.links() == Some(Linking::Objects) {
            return self.functions().iter().map(String::as_str).filter(|&name| name != "main").collect();
        }
        let definitions =
            pattern!(r"(?m)^(?:pub\s+)?(?:def|class|fn|struct)\s+(\w+)").captures_iter(&self.bare);
        definitions.filter_map(|found| Some(found.get(1)?.as_str())).collect()
    }

    /// The names of the functions that it defines, if it is C or C++.
    fn functions(&self) -> &HashSet<String> {
        self.functions.get_or_init(|| {
            let definitions = pattern!(r"(?m)^\w[^;(){}#]*?([\w:]+)\s*\([^;{]*\{").captures_iter(&self.bare);
            definitions.map(|found| found[1].to_owned()).collect()
        })
    }

    pub fn reads_input(&self) -> bool {
        let input = self.language().and_then(|language| language.input.as_ref());
        *self.reads_input.get_or_init(|| input.is_some_and(|input| input.is_match(&self.bare)))
    }
}

impl<'a> Graph<'a> {
    /// Where a name fits several files, it means those that `is_current` accepts, and of them the nearest.
    pub fn new(codes: &[&'a Code], languages: &Languages, is_current: &dyn Fn(usize) -> bool) -> Self {
        let mut graph = Self { nodes: codes.iter().map(|code| node(code)).collect() };
        if codes.len() == 1 {
            return graph;
        }
        let mut by_family: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            by_family.entry(&node.family).or_default().push(index);
        }
        let finder = Finder { graph: &graph, by_family, is_current };
        let links: Vec<_> = (0..codes.len()).map(|index| finder.links_of(index, languages)).collect();
        for (node, (imports, uses)) in graph.nodes.iter_mut().zip(links) {
            node.imports = imports;
            node.uses = uses;
        }
        graph
    }

    /// These nodes and all that they use, in the order of their distance.
    pub fn reach(&self, starts: &[usize]) -> Vec<usize> {
        let mut seen = HashSet::new();
        let mut reached: Vec<usize> = starts.iter().copied().filter(|&start| seen.insert(start)).collect();
        let mut next = 0;
        while let Some(&user) = reached.get(next) {
            reached.extend(self.nodes[user].uses.iter().filter(|&&used| seen.insert(used)));
            next += 1;
        }
        reached
    }

    /// Whether the two are versions of one file, of which a program can have only one.
    pub fn are_versions(&self, a: usize, b: usize) -> bool {
        let (one, other) = (&self.nodes[a], &self.nodes[b]);
        if a == b || one.family != other.family {
            return false;
        }
        match one.links() {
            Some(Linking::Classes) => one.package() == other.package(),
            Some(Linking::Objects) => {
                let (own, others) = (one.functions(), other.functions());
                own.is_empty() || others.is_empty() || !own.is_disjoint(others)
            }
            Some(Linking::Folder) | None => folder(one.path()) == folder(other.path()),
        }
    }
}

fn node(code: &Code) -> Node<'_> {
    let language = code.language.as_deref();
    let bare = code_only(&code.text(), language.map_or("cpp", |language| &language.name));
    let has_main =
        language.and_then(|language| language.main.as_ref()).is_some_and(|main| main.is_match(&bare));
    let family = names::family(&java::required_path(code).unwrap_or_else(|| code.path.clone()));
    Node {
        code,
        bare,
        family,
        has_main,
        imports: Vec::new(),
        uses: Vec::new(),
        package: OnceCell::new(),
        functions: OnceCell::new(),
        reads_input: OnceCell::new(),
    }
}

/// Finds the files that names stand for.
struct Finder<'a> {
    graph: &'a Graph<'a>,
    by_family: HashMap<&'a str, Vec<usize>>,
    is_current: &'a dyn Fn(usize) -> bool,
}

impl Finder<'_> {
    fn links_of(&self, user: usize, languages: &Languages) -> (Vec<(Import, Vec<usize>)>, Vec<usize>) {
        let node = &self.graph.nodes[user];
        let header_of = languages.all().iter().filter(|language| language.is_header(node.path()));
        let header_of: Vec<&Language> = header_of.map(|language| &**language).collect();
        let Some(language) = node.language().or(header_of.last().copied()) else { return Default::default() };
        let text = node.code.text();

        let mut imports = Vec::new();
        let mut uses = Vec::new();
        // A class needs no other file if it is declared here, and no second search if it has been named before.
        let has_classes = language.links == Some(Linking::Classes);
        let mut settled = if has_classes { java::declared_types(&node.bare) } else { HashSet::new() };
        for import in language.imports(&text) {
            let name = &text[import.span.clone()];
            if has_classes && !settled.insert(name) {
                continue;
            }
            let mut found = import.paths.iter().map(|path| self.find(user, path, import.is_quoted));
            let targets = found.find(|targets| !targets.is_empty()).unwrap_or_default();
            uses.extend(&targets);
            imports.push((import, targets));
        }
        if !language.has_imports() {
            let code = if language.is_interpreted() { &*text } else { &node.bare };
            let words: HashSet<_> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
            for word in words.into_iter().filter(|word| !word.is_empty()) {
                uses.extend(self.find(user, format!("{word}.{}", language.extensions[0]).as_ref(), false));
            }
        }
        for extension in header_of.iter().flat_map(|language| &language.extensions) {
            uses.extend(self.find(user, format!("{}.{extension}", stem(node.path())).as_ref(), false));
        }
        uses.sort_unstable();
        uses.dedup();
        (imports, uses)
    }

    /// Letter case is ignored, as on Windows and macOS. With `is_quoted`, the path may be that of another machine.
    fn find(&self, user: usize, path: &Path, is_quoted: bool) -> Vec<usize> {
        let nodes = &self.graph.nodes;
        let importer = nodes[user].path();
        let mut found = self.by_family.get(&*names::family(path)).cloned().unwrap_or_default();
        found.retain(|&other| other != user);

        let beside = tidy(&folder(importer).join(path));
        let wanted = lower_case(folder(&tidy(path)));
        let is_in_folder = |other: usize| lower_case(folder(nodes[other].path())).ends_with(&wanted);
        if !is_quoted {
            found.retain(|&other| is_in_folder(other));
        }
        prefer(&mut found, |other| nodes[other].code.is_given);
        prefer(&mut found, |other| is_quoted && nodes[other].path() == beside);
        prefer(&mut found, is_in_folder);
        prefer(&mut found, self.is_current);
        let nearest = found.iter().map(|&other| nearness(importer, nodes[other].path())).max();
        prefer(&mut found, |other| Some(nearness(importer, nodes[other].path())) == nearest);
        prefer(&mut found, |other| folder(nodes[other].path()) == folder(&beside));
        found
    }
}

/// Without `..`, which says nothing of where a file ends up.
fn lower_case(folder: &Path) -> PathBuf {
    folder.iter().filter(|part| *part != "..").map(|part| part.to_ascii_lowercase()).collect()
}

/// Keeps only those that are preferred, unless none is.
pub fn prefer(nodes: &mut Vec<usize>, is_preferred: impl Fn(usize) -> bool) {
    if nodes.len() < 2 {
        return;
    }
    let preferred: Vec<usize> = nodes.iter().copied().filter(|&node| is_preferred(node)).collect();
    if !preferred.is_empty() {
        *nodes = preferred;
    }
}
