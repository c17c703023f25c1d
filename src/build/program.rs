//! Something that can be run: a submission, a checker, an interactor, a generator or a validator.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::shortcut::QuickStart;
use crate::compare::Values;
use crate::language::{Language, Tool, with_memory};
use crate::results::Form;
use crate::runner::{Content, Invocation, RunSpec, View, WarmStart};
use crate::submission::{OwnFile, Project, with_cells};
use crate::support::Lease;
use crate::support::path::file_name;
use crate::support::system::{SHELL, SYSTEM};
use crate::support::units::{Limits, Size};

/// How much data is copied for each run: of the files that a source names, and of the others.
const MAX_NAMED_COPIES: Size = Size::mib(32);
const MAX_OTHER_COPIES: Size = Size::mib(1);

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Changes with anything that went into the build.
    pub key: String,
    pub language: Option<Arc<Language>>,
    pub form: Option<Form>,
    /// Present if it is a function whose result can be compared by value.
    pub values: Option<Values>,
    /// The names that its own files have in a stack trace.
    pub sources: Vec<String>,
    /// The student's sources and headers that it was built from, without the problem's.
    pub own_files: Arc<[OwnFile]>,
    /// What it was built from, before any driver of ours was added.
    pub project: Option<Arc<Project>>,
    pub compiler_warnings: Option<String>,
    /// Sanitizers need several times the time and memory.
    pub is_sanitized: bool,
    /// What it may take on top of the time limit, to start.
    pub head_start: Duration,
    pub view: Arc<View>,
    pub quick_start: Option<Arc<QuickStart>>,
    /// Present in the twin that `quick_start` holds, if that is a copy of a warm process.
    pub(super) warm: Option<WarmStart>,
    pub(super) command: Vec<String>,
    /// What the assignment calls it, such as `./wc`, where a link in the working folder has that name.
    pub(super) called: Option<String>,
    pub(super) env: Vec<(String, String)>,
    /// Its build, in the cache.
    pub(super) folder: PathBuf,
    /// Present if that is removed once the program is no longer needed.
    pub(super) _lease: Option<Arc<Lease>>,
    pub(super) working_files: Vec<WorkingFile>,
    /// How many folders deep in the working folder it starts.
    pub(super) depth: usize,
    /// The empty folders that it finds there.
    pub(super) folders: Vec<PathBuf>,
}

/// A file of the build that each working folder gets.
#[derive(Clone, Debug)]
pub(super) struct WorkingFile {
    pub name: PathBuf,
    /// Its path in the build, unless it is absolute.
    pub original: PathBuf,
    /// If not, it is a link, and cannot be written.
    pub is_copy: bool,
}

impl Program {
    /// A run of it, with its own files in the working folder.
    pub fn invoke<'a>(&self, arguments: &[impl AsRef<str>], limits: Limits) -> Invocation<'a> {
        // Only a language's command has placeholders. Any other is the user's own words.
        let fill = |word: &String| match self.language {
            Some(_) => with_memory(word, limits.memory),
            None => word.clone(),
        };
        let argv = self.command.iter().map(fill).chain(arguments.iter().map(|it| it.as_ref().to_owned()));
        let env =
            self.env.iter().map(|(name, value)| (name.clone(), with_memory(value, limits.memory))).collect();
        let warm = self.warm.clone();
        let spec = RunSpec {
            env,
            warm,
            depth: self.depth,
            ..RunSpec::new(argv.map(OsString::from).collect(), limits)
        };
        let mut invocation = Invocation::new(spec, &self.view);
        for name in &self.folders {
            invocation.place(name, Content::Folder);
        }
        for file in &self.working_files {
            let original = self.folder.join(&file.original);
            invocation.place(
                &file.name,
                if file.is_copy { Content::Copy(original) } else { Content::Link(original) },
            );
        }
        invocation
    }

    /// A run in which `argv[0]` is what the assignment calls it, as a usage message may need.
    pub fn invoke_as_called<'a>(&self, arguments: &[String], limits: Limits) -> Invocation<'a> {
        let mut invocation = self.invoke(arguments, limits);
        if let Some((first, name)) = invocation.spec.argv.first_mut().zip(self.called.as_ref()) {
            *first = name.into();
        }
        invocation
    }

    /// A run of a shell line that knows it as `./NAME`.
    pub fn invoke_by_shell<'a>(
        &self,
        line: &str,
        name: &str,
        arguments: &[String],
        limits: Limits,
    ) -> Invocation<'a> {
        let mut invocation = self.invoke(arguments, limits);
        let shell = [SHELL, "-c", line].map(OsString::from).to_vec();
        let own = std::mem::replace(&mut invocation.spec.argv, shell);
        invocation.spec.warm = None;
        // Through a link, the program finds `./NAME` in `argv[0]`, as a usage message may need.
        let content = match own.as_slice() {
            [program] if Path::new(program).is_absolute() => Content::Link(program.into()),
            words => {
                let quote = |word: &OsString| format!("'{}'", word.to_string_lossy().replace('\'', r"'\''"));
                let words: Vec<String> = words.iter().map(quote).collect();
                Content::Script(format!("#!/bin/sh\nexec {} \"$@\"\n", words.join(" ")))
            }
        };
        // What was built, or a file that was handed in, may have that name already.
        let taken = self.working_path(Path::new(name));
        invocation.files.retain(|(path, _)| !path.starts_with(&taken));
        invocation.place(name, content);

        invocation
    }

    /// What it printed, without the place of its build: traces then name files as their author knows them.
    pub fn without_build_path(&self, text: &[u8]) -> Vec<u8> {
        let text = match self.folder.join("").as_os_str().as_encoded_bytes() {
            [] => text.to_vec(),
            path => bstr::ByteSlice::replace(text, path, ""),
        };
        match String::from_utf8(text) {
            Ok(text) => with_cells(&text, &self.own_files).into(),
            Err(binary) => binary.into_bytes(),
        }
    }

    /// Whether its working folder gets a file of its own by this name.
    pub fn brings(&self, name: &Path) -> bool {
        self.working_files.iter().any(|file| file.name == name)
    }

    /// The name in its working folder of the file that it knows by `name`.
    pub fn working_path(&self, name: &Path) -> PathBuf {
        RunSpec::path_at(self.depth, name)
    }

    /// The same program, with one more variable in its environment.
    pub fn with_variable(&self, name: &str, value: &str) -> Self {
        let mut program = Self { quick_start: None, ..self.clone() };
        program.env.push((name.to_owned(), value.to_owned()));
        program
    }

    /// The folder with the copy of its sources.
    pub fn build_folder(&self) -> &Path {
        &self.folder
    }

    pub fn time_factor(&self) -> f64 {
        self.language.as_ref().map_or(1.0, |language| language.time_factor)
    }
}

/// Data is copied, so that the program may change it. What would take too long to copy is linked.
pub(super) fn working_files(project: &Project) -> Vec<WorkingFile> {
    let mut named_room = MAX_NAMED_COPIES.0;
    let mut other_room = MAX_OTHER_COPIES.0;
    let mut files = Vec::new();
    let copies = project
        .bundle
        .files
        .keys()
        .filter(|name| project.runs_from_copy && !project.data.contains_key(*name));
    for (name, original) in copies.map(|name| (name, name)).chain(&project.data) {
        let Some(bytes) = project.bundle.files.get(original) else { continue };
        let room = if project.mentions(file_name(name)) { &mut named_room } else { &mut other_room };
        let left = room.checked_sub(bytes.len() as u64);
        *room = left.unwrap_or(*room);
        files.push(WorkingFile { name: name.clone(), original: original.clone(), is_copy: left.is_some() });
    }
    files
}

/// The environment for `tools`, which start their helpers by name.
pub(super) fn environment(language: Option<&Language>, tools: &[Tool]) -> Vec<(String, String)> {
    let folders = tools.iter().filter_map(|tool| tool.program.parent()?.to_str());
    let path =
        folders.chain(SYSTEM.program_folders.iter().copied()).collect::<Vec<_>>().join(SYSTEM.list_separator);
    let mut env = language.map_or(Vec::new(), |language| language.env.clone());
    // Leak detection needs `ptrace`, and a leak is no wrong answer.
    for (name, value) in
        [("PATH", path.as_str()), ("ASAN_OPTIONS", "detect_leaks=0:handle_abort=1"), ("PYTHONUTF8", "1")]
    {
        if env.iter().all(|(set, _)| set != name) {
            env.push((name.to_owned(), value.to_owned()));
        }
    }
    env
}
