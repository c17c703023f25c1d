//! Joins a submission's files with the problem's into a project, and knows what else to try if it does not compile.

use std::path::PathBuf;

use super::arrange::{Arrangement, Part};
use super::file::Code;
use super::graph::Graph;
use super::names::{self, file_name, stem};
use super::overlay::Overlay;
use super::references::{Linker, rename_main};
use super::select::Selection;
use super::{Requirements, Resolver, Submitted, library, project};
use crate::build::bundle::Bundle;
use crate::build::project::Project;
use crate::build::{BuildError, OwnFile, java};
use crate::language::{Files, Language, Linking};

pub struct Assembly {
    pub project: Project,
    /// The student's own main file, where the problem's driver starts the program instead.
    pub driven: Option<PathBuf>,
    /// The files that were asked for, and not handed in.
    pub missing: Vec<String>,
    /// Other sets of sources to compile, each with the repair that says how it differs.
    fallbacks: Vec<(Vec<PathBuf>, String)>,
}

impl Assembly {
    pub(super) fn new(
        resolver: &Resolver,
        source: &Files,
        submitted: &Submitted,
        selection: &Selection,
        arrangement: Arrangement,
    ) -> Result<Self, BuildError> {
        let language = &selection.language;
        let requirements = resolver.requirements;
        let mut project = Project::new(language);
        project.repairs = arrangement.repairs;
        project.warnings = arrangement.warnings;
        // The program's files come first, so the first code is the main one.
        let mut codes = Vec::new();
        for member in &arrangement.members {
            let file = &submitted.files[member.file];
            match (&file.code, file.item.file()) {
                (Some(code), _) => codes.push(Code { path: member.name.clone(), ..code.clone() }),
                (None, Some(path)) => project.bundle.add_file(&member.name, path)?,
                (None, None) => {}
            }
        }
        let own = arrangement.members.iter().filter(|member| member.part == Part::Program).count();
        if codes[0].is_binary() {
            let name = file_name(&codes[0].path);
            return Err(BuildError::rejected(format!("{name} is a binary file, and only source is judged")));
        }
        for extra in &source.extras {
            project.bundle.add_file(extra.file_name().unwrap_or_default(), extra)?;
        }
        let members =
            || arrangement.members.iter().map(|member| (&submitted.files[member.file], &*member.name));
        let missing = requirements.missing(members());
        if !missing.is_empty() {
            project
                .repairs
                .push(format!("went on without {}, which the assignment asks for", missing.join(", ")));
        }
        for name in &arrangement.folders {
            project.bundle.insert(name.join(".keep"), Vec::new());
        }
        if requirements.is_project() {
            project.build_folder =
                project::build_folder(members().map(|(_, name)| name), &codes[0].path, requirements);
        } else {
            give_usable_names(&mut codes, own, language);
        }
        if requirements.build.is_some() {
            project::clean(&mut project, requirements);
        }
        let handed_in: Vec<String> = codes.iter().map(|code| code.text().into_owned()).collect();
        project.repairs.extend(library::repackage(&mut codes, own, &requirements.modules));

        let overlay = Overlay::load(&requirements.includes, language, resolver.languages)?;
        let overlay = overlay.under(&project.build_folder);
        let students = codes.len();
        codes.extend(overlay.codes);
        if codes.len() > students
            && let Some((node, name)) = graph_of(&codes, own, resolver).renaming(own)
        {
            let old = std::mem::replace(&mut codes[node].path, name);
            let (old, new) = (file_name(&old), file_name(&codes[node].path));
            project.repairs.push(format!("renamed {old} to {new}, where the problem's files look for it"));
        }
        let graph = graph_of(&codes, own, resolver);
        let present: Vec<usize> = (0..codes.len()).filter(|&node| !graph.is_replaced(node)).collect();
        for &node in &present {
            project.bundle.insert(codes[node].path.clone(), codes[node].bytes.clone());
        }
        for (node, text) in handed_in.into_iter().enumerate().filter(|(node, _)| present.contains(node)) {
            let name = codes[node].path.clone();
            // Which sources a Makefile compiles is not known, so all count but tests and backups.
            let is_aside =
                names::is_backup(&name) || names::is_in_test_folder(&name) || names::is_named_as_test(&name);
            let is_code = codes[node].is_in(language) || language.is_header(&name);
            let is_used = node < own || (requirements.is_project() && is_code && !is_aside);
            let list = if is_used { &mut project.own_files } else { &mut project.spare_files };
            list.push(OwnFile { name, text });
        }
        for (name, bytes) in overlay.others.files {
            project.bundle.insert(name, bytes);
        }

        let driver = graph.driver();
        let entry = driver.or(present.first().copied()).unwrap_or_default();
        project.entry = codes[entry].path.clone();
        project.class = source.entry.clone().filter(|_| driver.is_none());
        project.is_driven = driver.is_some();
        let program: Vec<usize> =
            present.iter().copied().filter(|&node| node < own || node >= students).collect();
        let mut used = graph.reach(&program);
        used.retain(|node| present.contains(node));
        Linker { graph: &graph, project: &mut project, home: &codes[0].path }.link(&used);

        let units = Units { graph: &graph, language, requirements, present: &present, entry };
        let fallbacks = units.choose(&mut project, &program, submitted.is_lone_file);
        let is_script = |node: &usize| language.is_interpreted() && codes[*node].is_in(language);
        let driven = driver.and(Some(0)).filter(|node| present.contains(node) && is_script(node));
        Ok(Self { project, driven: driven.map(|node| codes[node].path.clone()), missing, fallbacks })
    }

    /// What to try, in order, when the project does not compile. The fault may lie in our choice of sources, or in
    /// what only the author's compiler has.
    pub fn fallbacks(&self) -> impl Iterator<Item = Project> {
        let with_sources = |(sources, repair): &(Vec<PathBuf>, String)| {
            let mut project = Project { sources: sources.clone(), ..self.project.clone() };
            project.repairs.push(repair.clone());
            project
        };
        let ported = std::iter::once(()).filter_map(|()| port(&self.project));
        self.fallbacks.iter().map(with_sources).chain(ported)
    }
}

/// The first `own` codes are the program's.
fn graph_of<'a>(codes: &'a [Code], own: usize, resolver: &Resolver) -> Graph<'a> {
    Graph::new(&Vec::from_iter(codes), resolver.languages, &|node| node < own)
}

/// Compilers go by the extension, `javac` by the whole name, and `go` passes over names like `a_test.go`. On
/// Windows, GCC cannot open a name with letters that the system's legacy encoding lacks.
fn give_usable_names(codes: &mut [Code], own: usize, language: &Language) {
    for index in 0..codes.len() {
        let code = &codes[index];
        if !code.is_in(language) {
            continue;
        }
        let is_known = |extension: &std::ffi::OsStr| {
            extension == "c" || language.extensions.iter().any(|own| extension == own.as_str())
        };
        let is_unit = language.is_c_family() && !language.is_header(&code.path);
        let usable = match java::required_path(code) {
            Some(path) => path,
            None if cfg!(windows) && is_unit && !code.path.file_name().unwrap_or_default().is_ascii() => {
                code.path.with_file_name(format!("source{index}.{}", language.extensions[0]))
            }
            None if language.links == Some(Linking::Folder) && own == 1 && index == 0 => {
                code.path.with_file_name("main").with_extension(&language.extensions[0])
            }
            None if language.is_interpreted() || code.path.extension().is_some_and(is_known) => continue,
            None => code.path.with_extension(&language.extensions[0]),
        };
        if codes.iter().all(|other| !other.path.starts_with(&usable)) {
            codes[index].path = usable;
        }
    }
}

/// Decides which sources go to the compiler.
struct Units<'a> {
    graph: &'a Graph<'a>,
    language: &'a Language,
    requirements: &'a Requirements,
    present: &'a [usize],
    entry: usize,
}

impl Units<'_> {
    /// Sets the project's sources, and gives the fallbacks.
    fn choose(
        &self,
        project: &mut Project,
        program: &[usize],
        is_lone_file: bool,
    ) -> Vec<(Vec<PathBuf>, String)> {
        let nodes = &self.graph.nodes;
        let is_other_version = |node: usize| {
            let is_backup_of = |part: usize| {
                names::is_backup(nodes[node].path()) && nodes[node].family == nodes[part].family
            };
            program.iter().any(|&part| self.graph.are_versions(node, part) || is_backup_of(part))
        };
        let is_project_file = |node: usize| self.language.is_project_file(nodes[node].path());
        let is_unit_test = |node: usize| {
            self.language.tests.as_ref().is_some_and(|tests| tests.is_match(&nodes[node].code.text()))
        };
        let mut spare: Vec<usize> =
            self.present.iter().copied().filter(|node| !program.contains(node)).collect();
        spare.retain(|&node| !(is_other_version(node) || is_project_file(node) || is_unit_test(node)));
        let everything = [program, &spare].concat();
        project.files = self.paths(&everything);
        if self.language.links.is_none() || self.requirements.is_project() {
            project.sources =
                if self.requirements.is_project() { self.paths(program) } else { project.files.clone() };
            return Vec::new();
        }

        if !self.language.uses("{class}") {
            for &node in everything.iter().filter(|&&node| nodes[node].has_main && node != self.entry) {
                rename_main(&mut project.bundle, &nodes[node], node);
            }
        }
        let is_tested = |&node: &usize| {
            let mut modules = self.requirements.modules.iter();
            modules.any(|module| java::declares_at_top(&nodes[node].code.text(), stem(module)))
        };
        let tested = program.iter().copied().filter(is_tested);
        let starts = Vec::from_iter([self.entry].into_iter().chain(tested).chain(self.graph.given()));
        let mut reached = self.graph.reach(&starts);
        reached.retain(|node| program.contains(node));
        if is_lone_file {
            project.sources = self.units(&[&[0], &starts[..]].concat());
            return Vec::new();
        }
        project.sources = self.units(program);

        let mut fallbacks: Vec<(Vec<PathBuf>, String)> = Vec::new();
        for sources in [self.units(&reached), self.units(&everything)] {
            let has_own =
                sources.iter().any(|source| self.graph.given().all(|given| nodes[given].path() != source));
            if has_own && sources != project.sources {
                let repair = match difference(&project.sources, &sources) {
                    Some(names) => format!("compiled without {names}, which the program does not use"),
                    None => format!(
                        "compiled with {} too",
                        difference(&sources, &project.sources).unwrap_or_default()
                    ),
                };
                fallbacks.push((sources, repair));
            }
        }
        fallbacks
    }

    /// Without the sources that another `#include`s, which would be defined twice.
    fn units(&self, nodes: &[usize]) -> Vec<PathBuf> {
        let mut units = nodes.to_vec();
        units.retain(|node| self.present.contains(node));
        units.sort_unstable();
        units.dedup();
        if self.language.is_c_family() {
            let imports =
                self.graph.reach(nodes).into_iter().flat_map(|user| &self.graph.nodes[user].imports);
            let included: Vec<usize> = imports.flat_map(|(_, targets)| targets.first().copied()).collect();
            units.retain(|unit| *unit == self.entry || !included.contains(unit));
        }
        self.paths(&units)
    }

    fn paths(&self, nodes: &[usize]) -> Vec<PathBuf> {
        let codes = nodes.iter().map(|&node| self.graph.nodes[node].code);
        codes.filter(|code| code.is_in(self.language)).map(|code| code.path.clone()).collect()
    }
}

/// The names of those in `all` that `others` lacks, if any.
fn difference(all: &[PathBuf], others: &[PathBuf]) -> Option<String> {
    let names: Vec<_> =
        all.iter().filter(|path| !others.contains(path)).map(|path| file_name(path)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// The project with the language's replacements made, if any applies.
fn port(project: &Project) -> Option<Project> {
    let language = &project.language;
    let mut ported = Bundle::default();
    let mut repairs = Vec::new();
    for name in
        project.bundle.files.keys().filter(|name| project.files.contains(name) || language.is_header(name))
    {
        let mut text = project.bundle.text(name).into_owned();
        for (pattern, replacement) in &language.replacements {
            if let Some(found) = pattern.find(&text) {
                let old = found.as_str().split('(').next().unwrap_or_default().trim();
                repairs
                    .push(format!("did without `{old}` in {}, which this compiler lacks", file_name(name)));
                text = pattern.replace_all(&text, replacement).into_owned();
                ported.files.insert(name.clone(), text.clone().into());
            }
        }
    }
    if repairs.is_empty() {
        return None;
    }
    let mut project = project.clone();
    project.bundle.files.extend(ported.files);
    project.repairs.extend(repairs);
    Some(project)
}
