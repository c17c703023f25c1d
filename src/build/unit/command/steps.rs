//! Runs the steps of a recipe in the sandbox. Each is cached, and sees what the earlier ones kept.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::Recipe;
use super::layout::Layout;
use super::script::{Words, filled, paths, quoted};
use crate::build::job::{Job, JobError};
use crate::build::key::BuildKey;
use crate::build::program::{WorkingFile, environment};
use crate::build::{BuildError, Builder, Program, Purpose, Suite, SuiteFile, cargo};
use crate::language::{Language, Tool};
use crate::submission::Project;
use crate::submission::bundle::Bundle;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{slashed, stamp};
use crate::support::path::{file_name, folder};
use crate::support::system::{SHELL, SYSTEM};
use crate::support::text::pattern;
use crate::support::units::{Limits, Size};

/// Where a step leaves what is kept.
const OUT: &str = ".out";

/// What the frameworks need outside their own folders.
const SETTINGS: [&str; 1] = ["/etc/R"];

/// The steps of one recipe, for one solution.
#[derive(Clone)]
pub struct Steps<'a> {
    builder: &'a Builder,
    recipe: &'a Recipe,
    language: &'a Arc<Language>,
    suite: &'a Suite,
    purpose: Purpose<'a>,
    tools: Vec<Tool>,
    pub words: Words,
    /// What the toolchain reads, and what the steps so far have kept.
    needs: Vec<PathBuf>,
}

/// The inner error is the compiler's refusal.
pub fn refusal_apart<T>(done: Result<T, JobError>) -> Result<Result<T, String>> {
    match done.map_err(BuildError::from) {
        Ok(done) => Ok(Ok(done)),
        Err(BuildError::Rejected { message, .. }) => Ok(Err(message)),
        Err(BuildError::Unclear(error) | BuildError::Trouble(error)) => Err(error),
    }
}

/// A compiler's words without the places in the cache, and without its way through a framework's macros.
fn plain(said: &str) -> String {
    let macros = pattern!(r"(?m)^\S+: note: in (?:expansion|definition) of macro.*\n(?:\s.*\n)*");
    pattern!(r"\S*/\.out/").replace_all(&macros.replace_all(said, ""), "").into_owned()
}

impl<'a> Steps<'a> {
    /// With the framework prepared.
    pub fn new(
        builder: &'a Builder,
        recipe: &'a Recipe,
        language: &'a Arc<Language>,
        suite: &'a Suite,
        purpose: Purpose<'a>,
    ) -> Result<Self> {
        if !SYSTEM.has_shell {
            return Err(SYSTEM.lacks(&format!("{} is run by a Unix shell", recipe.name)));
        }
        let mut tools = builder.tools(language)?;
        for name in &recipe.programs {
            match builder.program_on_path(name) {
                Ok(tool) => tools.push(tool),
                Err(missing) if recipe.prepare.is_none() => return Err(missing),
                // It may lie among the problem's own libraries, which `prepare` will show.
                Err(_) => {}
            }
        }
        let mut needs = Vec::from_iter(tools.iter().flat_map(|tool| tool.needs.clone()));
        needs.extend(builder.languages.all().iter().flat_map(|language| language.exposed()));
        needs.extend(SETTINGS.iter().map(PathBuf::from).chain(suite.libraries.clone()));
        let flags = language
            .compile
            .iter()
            .skip(1)
            .filter(|word| !word.contains('{') && *word != "-o" && *word != "program");
        let problem = purpose.assignment.map_or("", |assignment| assignment.program_name);
        let words = Words::from([
            ("compiler", quoted(tools.first().map(|tool| slashed(&tool.program)))),
            ("flags", quoted(flags)),
            ("problem", quoted([problem])),
            ("cargo", quoted([slashed(&cargo::cargo_home())])),
            ("framework", String::new()),
        ]);
        if language.name == "rust" {
            needs.extend(cargo::downloads());
        }
        let mut steps = Self { builder, recipe, language, suite, purpose, tools, words, needs };
        steps.prepare()?;
        Ok(steps)
    }

    fn prepare(&mut self) -> Result<()> {
        let recipe = self.recipe;
        let Some(script) = &recipe.prepare else { return Ok(()) };
        let mut files = Bundle::default();
        for file in
            self.suite.files.iter().filter(|it| recipe.is_brought(&it.name) || recipe.is_setting(&it.name))
        {
            files.insert(file.name.clone(), file.read()?);
        }
        files.insert("judge_unity.c".into(), include_str!("judge_unity.c").into());
        self.words.insert("includes", self.includes(&files));
        // It serves the whole class, so one submission's cancellation must not end it.
        let for_all =
            Steps { purpose: Purpose { cancel: &self.builder.interrupt, ..self.purpose }, ..self.clone() };
        let key = format!("{} {}", self.script(script), files.digest());
        let prepared = self.builder.toolchains.frameworks.get(key, || {
            refusal_apart(for_all.run(script, &files))?.map_err(|said| {
                let error =
                    format!("{} is not installed, or does not work:\n{}", recipe.name, said.trim_end());
                Diagnostic::new(error).help(recipe.how_to_install())
            })
        });
        self.keep("framework", prepared?);
        Ok(())
    }

    /// The solution gets the public helpers and headers, and no test.
    pub fn library(&mut self, project: &Project) -> Result<Layout, JobError> {
        let modules = &self.purpose.requirements().modules;
        let mut project = project.clone();
        if project.language.is_c_family() {
            project.hide_main(&project.entry.clone(), &self.builder.reader)?;
        }
        let layout = Layout::of(&project, self.recipe, modules);
        let Some(script) = &self.recipe.library else { return Ok(layout) };
        let mut given = self.suite.clone();
        given.files.retain(|file| file.is_public && (file.is_header() || self.recipe.is_setting(&file.name)));
        let alone = layout.clone().with(&given, modules)?;
        self.name_files(&alone, &[]);
        self.words.insert("folder", quoted([Path::new(".").join(folder(&alone.main)).to_string_lossy()]));
        let kept = self.run(script, &alone.files)?;
        self.keep("library", kept);
        Ok(layout)
    }

    pub fn program(
        &mut self,
        solution: &Program,
        layout: Layout,
        tests: &[&SuiteFile],
    ) -> Result<Program, JobError> {
        let layout = layout.with(self.suite, &self.purpose.requirements().modules)?;
        self.name_files(&layout, tests);
        if let Some(script) = &self.recipe.compile {
            let kept = self.run(script, &self.without_own_sources(&layout))?;
            self.keep("compiled", kept);
        }
        let mut files = layout.files;
        if let Some(script) = &self.recipe.build {
            let nothing = Bundle::default();
            let kept = self.run(script, if self.recipe.compile.is_some() { &nothing } else { &files })?;
            self.keep("built", kept);
            files.files.retain(|name, _| !self.recipe.is_source(name) && !self.language.is_header(name));
        }
        let stored = self.builder.store(&files)?;
        let copy =
            |name: &PathBuf| WorkingFile { name: name.clone(), original: stored.join(name), is_copy: true };
        let mut working_files: Vec<_> = files.files.keys().map(copy).collect();
        for library in &self.suite.libraries {
            working_files.push(WorkingFile {
                name: file_name(library).into(),
                original: library.clone(),
                is_copy: false,
            });
        }
        Ok(Program {
            key: self.key(&self.script(&self.recipe.command), &files),
            command: vec![SHELL.into()],
            env: environment(Some(self.language), &self.tools),
            view: self.builder.view(self.needs.clone(), self.purpose),
            working_files,
            depth: 0,
            folders: Vec::new(),
            quick_start: None,
            ..solution.clone()
        })
    }

    /// Only those of the solution's files that another could include.
    fn without_own_sources(&self, layout: &Layout) -> Bundle {
        let mut files = layout.files.clone();
        let is_suites = |name: &Path| self.suite.files.iter().any(|file| file.name == name);
        let is_included = |name: &Path| {
            let texts = layout
                .files
                .files
                .iter()
                .filter(|(other, _)| is_suites(other) || self.language.is_header(other));
            texts.into_iter().any(|(_, text)| text.contains_str(format!("{}\"", file_name(name))))
        };
        files.files.retain(|name, _| is_suites(name) || self.language.is_header(name) || is_included(name));
        files
    }

    fn name_files(&mut self, layout: &Layout, tests: &[&SuiteFile]) {
        let recipe = self.recipe;
        let is_helper = |name: &&PathBuf| {
            recipe.is_source(name)
                && !recipe.is_brought(name)
                && !layout.own.contains(name)
                && layout.files.holds(name)
                && recipe.declared_tests(&layout.files.bytes(name).to_str_lossy()).is_empty()
        };
        let helpers = self.suite.files.iter().map(|file| &file.name).filter(is_helper);
        let home = tests.first().map_or(Path::new(""), |file| folder(&file.name));
        let words = [
            ("tests", paths(tests.iter().map(|file| &file.name))),
            ("helpers", paths(helpers)),
            ("folder", paths([&Path::new(".").join(home)])),
            ("sources", paths(&layout.sources)),
            ("main", paths([&layout.main])),
            ("includes", self.includes(&layout.files)),
        ];
        self.words.extend(words);
    }

    /// Each folder with a header. None can hide a header of the system's.
    fn includes(&self, files: &Bundle) -> String {
        let folders = BTreeSet::from_iter(
            files.files.keys().filter(|name| self.language.is_header(name)).map(|name| folder(name)),
        );
        quoted(
            folders.into_iter().flat_map(|folder| {
                ["-iquote", "-idirafter"].map(|flag| format!("{flag}./{}", slashed(folder)))
            }),
        )
    }

    fn keep(&mut self, placeholder: &'static str, build: PathBuf) {
        self.words.insert(placeholder, quoted([slashed(&build.join(OUT))]));
        self.needs.push(build);
    }

    fn script(&self, script: &str) -> String {
        filled(self.recipe, script, &self.words)
    }

    fn key(&self, script: &str, files: &Bundle) -> String {
        let mut exposed = self.builder.stamps(&self.builder.exposed, |_| true);
        exposed.extend(self.suite.libraries.iter().map(|library| stamp(library)));
        exposed.push(self.builder.installed(self.language));
        let env = environment(Some(self.language), &self.tools);
        BuildKey { command: &[script.to_owned()], env: &env, exposed, ..BuildKey::new(files, &self.tools) }
            .name()
    }

    /// Gives the build's folder in the cache.
    fn run(&self, script: &str, files: &Bundle) -> Result<PathBuf, JobError> {
        let script = self.script(&format!(
            "set -e\nmkdir {OUT}\n(\n{script}\n)\nfind . -mindepth 1 -maxdepth 1 ! -name {OUT} -exec rm -rf {{}} +\n"
        ));
        let key = self.key(&script, files);
        if let Some(folder) = self.builder.cache.find(&key) {
            return Ok(folder);
        }
        let mut files = files.clone();
        if self.language.name == "rust" {
            files.insert(".cargo-home/config.toml".into(), cargo::registry_settings().into());
        }
        let one = self.language.compile_limits;
        let limits =
            Limits { cpu: 2 * one.cpu, wall: 2 * one.wall, output: one.output.max(Size::mib(1024)), ..one };
        let env = environment(Some(self.language), &self.tools);
        let view = self.builder.view(self.needs.clone(), self.purpose);
        let mut job = Job::new(vec![SHELL.into(), "-c".into(), script], env, limits, view);
        job.links
            .extend(self.suite.libraries.iter().map(|library| (file_name(library).into(), library.clone())));
        let finished =
            job.run(&*self.builder.runner, &files, self.purpose.cancel).map_err(|error| match error {
                JobError::Refused(said) => JobError::Refused(plain(&said)),
                other => other,
            })?;
        self.builder.keep(&key, &finished, limits.output, None)
    }
}
