//! Runs a language's compiler on a project, or finds that it has been run before.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf, is_separator};

use super::job::{Job, JobError};
use super::key::BuildKey;
use super::program::{environment, working_files};
use super::shortcut::Build;
use super::{Builder, Mode, Program, Purpose, java, message};
use crate::language::Tool;
use crate::runner::{Finished, STDERR_KEPT};
use crate::submission::{Project, ShellLine};
use crate::support::diagnostic::Context;
use crate::support::digest;
use crate::support::file::head;
use crate::support::system::SYSTEM;
use crate::support::units::Size;

/// Only files are kept of a build, so each link that it has made becomes a copy. That happens in the sandbox, where a
/// link can lead to nothing secret.
const COPY_LINKED: &str = r#"find . -type l -exec sh -c 'for link; do [ -f "$link" ] && cp -L "$link" .linked && mv -f .linked "$link"; done' sh {} + 2>/dev/null; true"#;

/// Where a build records the class that it starts from.
const CLASS_FILE: &str = ".class-name";

/// Where a build records the compiler's warnings.
const WARNINGS_FILE: &str = ".warnings";

/// They change no program, and name the slips that the hints on a failure tell of.
const WARNINGS_FOR_HINTS: [&str; 5] =
    ["-Wuninitialized", "-Wformat", "-Wparentheses", "-Wempty-body", "-Wmisleading-indentation"];

/// What will do from the cache.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reuse {
    /// A build, or a compile error. A new error stands only if the compiler takes a program that is known to be right.
    Errors,
    Builds,
    Never,
}

impl Builder {
    pub(super) fn compile(
        &self,
        project: &Project,
        purpose: Purpose,
        reuse: Reuse,
    ) -> Result<Program, JobError> {
        let language = &project.language;
        let requirements = purpose.requirements();
        let own_tools = self.tools(language)?;
        let mut asked = requirements.build.as_ref().map(ShellLine::programs).unwrap_or_default();
        asked.extend(requirements.interpreter());
        let tools = [own_tools.clone(), self.programs_on_path(&asked)?].concat();
        let base_env = environment(Some(language), &tools);
        let top: PathBuf = project.build_folder.iter().map(|_| "..").collect();
        let test_libraries = self.test_libraries(project, purpose);
        let mut env = project.with_search_path(&base_env, &Path::new(".").join(top));
        for (_, path) in env.iter_mut().filter(|(name, _)| language.search_path.as_ref() == Some(name)) {
            path.extend(
                test_libraries.iter().map(|jar| format!("{}{}", SYSTEM.list_separator, jar.display())),
            );
        }
        let needs: Vec<PathBuf> = tools
            .iter()
            .flat_map(|tool| tool.needs.clone())
            .chain(language.exposed())
            .chain(test_libraries)
            .collect();

        let build = Build { builder: self, project, purpose, reuse, tools: &tools, needs: &needs };

        let compile = compile_command(project, own_tools.first(), purpose);
        let limits = language.compile_limits;
        let is_library = requirements.is_library || requirements.run.is_some();
        let key = BuildKey {
            command: &compile,
            env: &env,
            limits: Some(limits),
            exposed: self.exposed_stamps(project),
            entry: language
                .uses("{class}")
                .then(|| (project.entry.to_string_lossy().into(), project.class.clone())),
            is_library,

            ..BuildKey::new(&project.bundle, &tools)
        };
        let lease = (purpose.assignment.is_some() && !self.keeps_submissions).then(|| self.cache.lease());
        let name = lease.as_ref().map_or_else(|| key.name(), |lease| lease.key.clone());
        let folder = match self.cache.find(&name).filter(|_| reuse != Reuse::Never) {
            Some(folder) => folder,
            None if compile.is_empty() => self.cache.store(&name, |draft| project.bundle.write(draft))?,
            None => {
                let view = self.view(needs.clone(), purpose);
                let job = Job::new(compile.clone(), env.clone(), limits, view);
                let compiled = self.compiled(&name, &job, build)?;
                if language.is_native() && requirements.build.is_none() && !language.has_custom_compile {
                    ensure_executable(&compiled)?;
                }
                let class = language.uses("{class}").then(|| {
                    match java::main_class(project, &compiled, &self.reader) {
                        Err(JobError::Refused(_)) if is_library => Ok(String::new()),
                        found => found,
                    }
                });
                self.keep(&name, &compiled, limits.output, class.transpose()?)?
            }
        };

        let run = purpose.mode.with_definitions(&language.run);
        let (home, searched) =
            if project.runs_from_copy { (Path::new(""), Path::new(".")) } else { (&*folder, &*folder) };
        let mut command = expand(&run, own_tools.last(), project, &project.entry, home);
        let env_to_run = project.with_search_path(&base_env, searched);
        if language.uses("{class}") && !compile.is_empty() {
            let class = fs::read_to_string(folder.join(CLASS_FILE)).context("read the build", &folder)?;
            for word in &mut command {
                *word = word.replace("{class}", &class);
            }
        }
        let file_name = |source: &PathBuf| source.file_name().unwrap_or_default().to_string_lossy().into();
        let mut program = Program {
            called: None,
            quick_start: None,
            warm: None,
            key: digest::of(&(
                key.program(&expand(&run, own_tools.last(), project, &project.entry, Path::new(""))),
                &project.data,
                &project.folders,
                project.runs_from_copy,
            )),
            language: Some(language.clone()),
            form: project.form,
            values: project.values,
            sources: project.files.iter().map(file_name).collect(),
            own_files: project.used_files(),
            project: None,
            depth: project.depth,
            head_start: project.head_start,
            folders: project.folders.clone(),
            compiler_warnings: kept_warnings(&folder),
            is_sanitized: requirements.build.is_none() && purpose.mode.sanitizes(language),
            view: self.view(needs.iter().cloned().chain([folder.clone()]), purpose),
            command,
            env: env_to_run,
            folder,
            _lease: lease.map(std::sync::Arc::new),
            working_files: working_files(project),
        };
        program.quick_start = build.quick_start(&program);
        match purpose.assignment {
            Some(assignment) => self.start_as_asked(program, project, assignment),
            None => Ok(program),
        }
    }

    /// The stamps of the exposed files that can change this program.
    fn exposed_stamps(&self, project: &Project) -> Vec<String> {
        // A script depends only on the libraries that it names. Installing another must not run it again.
        let is_named =
            |part: &OsStr| project.mentions(&Path::new(part).file_stem().unwrap_or(part).to_string_lossy());
        let matters = |path: &Path| !project.language.is_interpreted() || path.iter().any(is_named);
        let users = [&self.exposed[..], &project.language.include].concat();
        [self.stamps(&users, |_| true), self.stamps(&project.language.exposed(), matters)].concat()
    }

    /// `key` is the build's name in the cache.
    fn compiled<'a>(&'a self, key: &str, job: &Job, build: Build<'a>) -> Result<Finished<'a>, JobError> {
        let language = &build.project.language;
        if build.reuse != Reuse::Errors {
            return self.run_compiler(job, build);
        } else if let Some(said) = self.known_refusal(key, language) {
            return Err(JobError::Refused(said));
        }
        let compiled = self.run_compiler(job, build);
        match &compiled {
            Err(JobError::Refused(said)) => {
                self.ensure_compiler_works(language, said)?;
                if self.keeps_submissions {
                    self.remember_refusal(key, language, said);
                }
            }
            Err(JobError::OverLimit(_)) => self.ensure_compiler_works(language, "")?,
            _ => {}
        }
        compiled
    }

    fn run_compiler<'a>(&'a self, plain: &Job, build: Build<'a>) -> Result<Finished<'a>, JobError> {
        let Build { project, purpose, .. } = build;
        let run = |job: &Job| job.run(&*self.runner, &project.bundle, purpose.cancel);
        if purpose.requirements().build.is_some() {
            return run(plain);
        }
        let compiled = build.compile(plain).unwrap_or_else(|| run(plain));
        match compiled {
            Err(JobError::Refused(said))
                if project.language.name == "c"
                    && !plain
                        .command
                        .iter()
                        .any(|word| word.starts_with("-Werror") || word == "-pedantic-errors")
                    && message::is_newly_refused(&said) =>
            {
                let mut lenient = plain.clone();
                lenient.command.extend(message::leniency(&said));
                run(&lenient)
            }
            Err(JobError::Refused(said))
                if project.language.is_c_family() && message::may_hide_error(&said) =>
            {
                let mut quiet = plain.clone();
                quiet.command.push("-w".into());
                // Where warnings are errors, the quiet compiler accepts what the real one must not.
                Err(run(&quiet).err().unwrap_or(JobError::Refused(said)))
            }
            other => other,
        }
    }

    /// Copies what a compiler left into the cache.
    pub(super) fn keep(
        &self,
        key: &str,
        compiled: &Finished,
        limit: Size,
        class: Option<String>,
    ) -> Result<PathBuf, JobError> {
        let mut names = compiled.files()?;
        names.retain(|name| !name.starts_with(".cache") && !name.starts_with("__pycache__"));
        let sizes = names.iter().filter_map(|name| Some(compiled.open(name).ok()??.metadata().ok()?.len()));
        let size = Size(sizes.sum());
        if size > limit {
            return Err(JobError::Refused(format!(
                "the compiled program takes {size}, over the limit of {limit} (`compile_size_mib`)"
            )));
        }
        let folder = self.cache.store(key, |draft| {
            for name in names {
                let file = compiled.open(&name).map_err(std::io::Error::other)?;
                let mut file = file.ok_or(std::io::ErrorKind::NotFound)?;
                let path = draft.join(&name);
                fs::create_dir_all(path.parent().unwrap_or(draft))?;
                std::io::copy(&mut file, &mut File::create(path)?)?;
            }
            if let Some(warnings) = message::warnings(&compiled.outcome.stderr) {
                fs::write(draft.join(WARNINGS_FILE), warnings)?;
            }
            class.map_or(Ok(()), |class| fs::write(draft.join(CLASS_FILE), class))
        })?;
        Ok(folder)
    }
}

/// Go makes a library of a source outside `package main`, and says nothing.
fn ensure_executable(compiled: &Finished) -> Result<(), JobError> {
    let program = compiled.open("program")?.or(compiled.open("program.exe")?);
    match program {
        Some(program) if !SYSTEM.is_executable(&head(&program, 8)) => Err(JobError::Refused(
            "the compiler made a library and no program; in Go, the file must start with `package main`"
                .into(),
        )),
        _ => Ok(()),
    }
}

/// A submission may bring a file of that name too, so the text is not trusted.
pub(super) fn kept_warnings(build: &Path) -> Option<String> {
    message::warnings(&head(&File::open(build.join(WARNINGS_FILE)).ok()?, 2 * STDERR_KEPT))
}

/// The assignment's, or else the language's.
fn compile_command(project: &Project, compiler: Option<&Tool>, purpose: Purpose) -> Vec<String> {
    if let Some(build) = &purpose.requirements().build {
        let others = project.sources.iter().filter(|source| **source != project.entry);
        let sources: Vec<&Path> = [&project.entry].into_iter().chain(others).map(PathBuf::as_path).collect();
        let mut command = build.command(&project.build_folder, &sources);
        if let Some(line) = command.last_mut() {
            *line = format!("({line}\n) || exit\n{COPY_LINKED}");
        }
        return command;
    }
    let requirements = purpose.requirements();
    let is_frameworks = requirements.is_tests
        || (requirements.is_library && purpose.suite().is_some_and(|it| it.framework.recipe().is_some()));
    // Only its framework can compile it.
    if is_frameworks && !project.language.is_interpreted() {
        return Vec::new();
    }
    let words = purpose.mode.with_definitions(&project.language.compile);
    let mut command = expand(&words, compiler, project, project.compiled_main(), Path::new(""));
    if purpose.prefers_cpp23
        && !project.language.has_custom_compile
        && let Some(standard) = command.iter_mut().find(|word| word.starts_with("-std=gnu++"))
    {
        // More compilers know C++23 by this name than by its number.
        *standard = "-std=gnu++2b".into();
    }
    // Where warnings are errors, more of them would change the verdict.
    let is_strict = command.iter().any(|word| word.starts_with("-Werror"));
    if project.language.is_c_family()
        && !project.language.has_custom_compile
        && purpose.assignment.is_some()
        && !is_strict
    {
        command.splice(1..1, WARNINGS_FOR_HINTS.map(String::from));
    }
    if purpose.mode != Mode::Judged && !command.is_empty() {
        command.retain(|word| word != "-static");
        command.extend(purpose.mode.flags(&project.language));
    }
    command
}

/// Fills in a command's files, for a build that lies in `folder`.
fn expand(
    command: &[String],
    tool: Option<&Tool>,
    project: &Project,
    main: &Path,
    folder: &Path,
) -> Vec<String> {
    // A name must not look like an option.
    let path = |name: &Path| match folder.join(name).to_string_lossy() {
        text if text.starts_with(|c: char| c.is_alphanumeric() || is_separator(c)) => text.into_owned(),
        text => format!("./{text}"),
    };
    let build = path(Path::new("")).trim_end_matches(is_separator).to_owned();
    let main = path(main);

    let mut words = Vec::new();
    for (index, word) in command.iter().enumerate() {
        match tool {
            _ if word == "{sources}" => words.extend(project.sources.iter().map(|source| path(source))),
            Some(tool) if index == 0 && !word.starts_with('{') => {
                words.push(tool.program.to_string_lossy().into());
            }
            _ => words.push(word.replace("{build}", &build).replace("{main}", &main)),
        }
    }
    words
}
