//! Runs a language's compiler on a project, or finds that it has been run before.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::bundle::Bundle;
use super::program::environment;
use super::project::Project;
use super::{BuildError, Builder, Program, Purpose, java};
use crate::build::language::{Tool, with_memory};
use crate::runner::{Content, Finished, Invocation, RunSpec, Runner, Stop, View};
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic};
use crate::support::file::memory_file;
use crate::support::file::stamp;
use crate::support::text::escape_text;
use crate::support::units::{Limits, Size, show_time};

const SANITIZE: [&str; 5] =
    ["-g", "-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"];

/// Parts of the C library that work differently, or not at all, in a static program.
const NEEDS_DYNAMIC: [&str; 8] =
    ["thread", "<future>", "async(", "dlfcn", "iconv", "locale(", "pwd.h", "netdb.h"];

const STOPPED: &str = "compiling was stopped at its limit of";

/// Where a build records the class that it starts from.
const CLASS_FILE: &str = ".class-name";

/// One run of a compiler.
#[derive(Clone)]
pub(super) struct Job {
    pub command: Vec<String>,
    pub env: Vec<(String, String)>,
    pub limits: Limits,
    pub view: Arc<View>,
}

impl Job {
    /// Gives the finished run, with the folder that the compiler worked in.
    pub fn run<'a>(
        &self,
        runner: &'a dyn Runner,
        bundle: &Bundle,
        cancel: &Cancel,
    ) -> Result<Finished<'a>, BuildError> {
        let fill = |word: &String| with_memory(word, self.limits.memory);
        let mut spec = RunSpec::new(self.command.iter().map(|word| fill(word).into()).collect(), self.limits);
        spec.env = self.env.iter().map(|(name, value)| (name.clone(), fill(value))).collect();
        spec.folder = Size(self.limits.output.0.saturating_mul(2)).max(Size::mib(1024));
        (spec.free_files, spec.stack) = (spec.folder, Size::mib(64));
        let mut invocation = Invocation::new(spec, &self.view);
        invocation.keeps_folder = true;
        for (name, bytes) in &bundle.files {
            invocation.place(name, Content::Bytes(bytes));
        }
        let finished = runner.run(&invocation, &memory_file()?, None, cancel)?;
        let outcome = &finished.outcome;

        let trouble = |cause: &str| BuildError::Trouble(Diagnostic::new(format!("the compiler {cause}")));
        let over = |limit: String| format!("{STOPPED} {limit}");
        let message = match outcome.stop {
            None if outcome.succeeded() => return Ok(finished),
            None if runner.works_on_disk() && outcome.stderr.contains_str("No space left on device") => {
                return Err(trouble("ran out of disk space in $TMPDIR"));
            }
            None if outcome.stderr.contains_str("Killed signal terminated program") => {
                return Err(trouble("was killed: the machine may be out of memory"));
            }
            None if outcome.stderr.is_empty() => format!("the compiler {}", outcome.ending),
            None => escape_text(&outcome.stderr),
            Some(Stop::Wall) if !outcome.idle => {
                return Err(trouble("got too little of an overloaded machine"));
            }
            Some(Stop::Cpu) => over(format!("{} of CPU time", show_time(self.limits.cpu))),
            Some(Stop::Wall) => over(format!("{} of wall-clock time", show_time(self.limits.wall))),
            Some(Stop::Memory) => over(format!("{} of memory", self.limits.memory)),
            Some(Stop::Output | Stop::Folder) => over(format!("{} of files", invocation.spec.folder)),
            Some(Stop::Tasks | Stop::Hiding) => over("processes".into()),
            Some(Stop::Cancelled) => return Err(trouble("was interrupted")),
        };
        Err(BuildError::Rejected { language: None, message })
    }
}

impl Builder {
    /// A compiler that rejects a program is believed only if it accepts one that is right.
    pub(super) fn compile(&self, project: Project, purpose: Purpose) -> Result<Program, BuildError> {
        match self.compile_unchecked(&project, purpose, true) {
            Err(BuildError::Rejected { message, .. }) => {
                self.self_test(&project.language, true)?;
                Err(BuildError::Rejected { language: Some(project.language.name.clone()), message })
            }
            other => other,
        }
    }

    pub(super) fn compile_unchecked(
        &self,
        project: &Project,
        purpose: Purpose,
        reuse: bool,
    ) -> Result<Program, BuildError> {
        let language = &project.language;
        let tools = self.tools(language)?;
        let main = language.uses("{main}").then(|| project.main_file()).transpose()?;
        let env = environment(Some(language), &tools);
        let needs: Vec<PathBuf> =
            tools.iter().flat_map(|tool| tool.needs.clone()).chain(language.exposed()).collect();

        let mut compile = expand(&language.compile, tools.first(), project, main, Path::new(""));
        if purpose.sanitize {
            compile.retain(|word| word != "-static");
            compile.extend(SANITIZE.map(String::from));
        }
        let stamps: Vec<_> = tools.iter().map(|tool| &tool.stamp).collect();
        let limits = language.compile_limits;
        let recipe = format!(
            "{compile:?} {env:?} {stamps:?} {limits:?} {:?} {}",
            project.entry,
            self.exposed_headers()
        );
        let key = project.bundle.key(&format!("{recipe} {}", links_statically(project, purpose)));
        let folder = match self.cache.find(&key).filter(|_| reuse) {
            Some(folder) => folder,
            None if compile.is_empty() => self.cache.store(&key, |draft| project.bundle.write(draft))?,
            None => {
                let job = Job {
                    command: compile,
                    env: env.clone(),
                    limits,
                    view: self.view(needs.clone(), purpose),
                };
                let worked = self.run_compiler(&job, project, &needs, purpose)?;
                let class = language.uses("{class}").then(|| main_class(project, &worked)).transpose()?;
                self.keep(&key, &worked, limits.output, class)?
            }
        };

        let mut command = expand(&language.run, tools.last(), project, main, &folder);
        if language.uses("{class}") {
            let class = fs::read_to_string(folder.join(CLASS_FILE)).context("read the build", &folder)?;
            command.iter_mut().for_each(|word| *word = word.replace("{class}", &class));
        }
        let file_name = |source: &PathBuf| source.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Program {
            key: project.bundle.key(&format!("{recipe} {:?}", language.run)),
            language: Some(language.clone()),
            form: project.form,
            sources: project.sources.iter().map(file_name).collect(),
            view: self.view(needs.into_iter().chain([folder.clone()]), purpose),
            command,
            env,
            folder,
            copies: project.data_files(),
            links: Vec::new(),
        })
    }

    /// A shortcut is tried first, but only the plain command may reject a program.
    fn run_compiler(
        &self,
        plain: &Job,
        project: &Project,
        needs: &[PathBuf],
        purpose: Purpose,
    ) -> Result<Finished<'_>, BuildError> {
        let run = |job: &Job| job.run(&*self.runner, &project.bundle, purpose.cancel);
        match self.shortcut(plain, project, needs, purpose).map(|job| run(&job)) {
            Some(Err(BuildError::Rejected { message, .. })) if !message.starts_with(STOPPED) => run(plain),
            Some(done) => done,
            None => run(plain),
        }
    }

    /// The same build made sooner, or made to start sooner: with a precompiled header, and linked statically.
    fn shortcut(&self, plain: &Job, project: &Project, needs: &[PathBuf], purpose: Purpose) -> Option<Job> {
        let is_special = |word: &String| {
            ["-fsanitize", "-shared", "-fopenmp", "-Wl,"].iter().any(|it| word.starts_with(it))
        };
        if !project.language.is_c_family() || plain.command.iter().any(is_special) {
            return None;
        }
        let mut job = plain.clone();
        if links_statically(project, purpose) {
            job.command.push("-static".into());
        }
        if let Some(header) = self.headers.find(self, plain, project) {
            job.command.push(format!("-I{}", header.display()));
            job.view = self.view(needs.iter().cloned().chain([header]), purpose);
        }
        (job.command != plain.command).then_some(job)
    }

    /// Moves what a compiler left into the cache.
    pub(super) fn keep(
        &self,
        key: &str,
        worked: &Finished,
        limit: Size,
        class: Option<String>,
    ) -> Result<PathBuf, BuildError> {
        let mut names = worked.files();
        names.retain(|name| !name.starts_with(".cache") && !name.starts_with("__pycache__"));
        let size = Size(
            names.iter().filter_map(|name| worked.open(name).ok()??.metadata().ok()).map(|it| it.len()).sum(),
        );
        if size > limit {
            let message =
                format!("the compiled program takes {size}, over the limit of {limit} (`compile_size_mib`)");
            return Err(BuildError::Rejected { language: None, message });
        }
        Ok(self.cache.store(key, |draft| {
            for name in names {
                let (path, mut file) = (
                    draft.join(&name),
                    worked.open(&name).map_err(std::io::Error::other)?.ok_or(std::io::ErrorKind::NotFound)?,
                );
                fs::create_dir_all(path.parent().unwrap_or(draft))?;
                std::io::copy(&mut file, &mut File::create(path)?)?;
            }
            class.map_or(Ok(()), |class| fs::write(draft.join(CLASS_FILE), class))
        })?)
    }

    /// A library that the user exposed can change a build too.
    fn exposed_headers(&self) -> String {
        let files = self
            .exposed
            .iter()
            .flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name().into_iter().take(2000));
        files.flatten().filter(|it| it.file_type().is_file()).map(|it| stamp(it.path())).collect()
    }
}

/// Linking C++ statically takes about 120 ms longer and saves about 1 ms a run, so it needs many tests to pay.
fn links_statically(project: &Project, purpose: Purpose) -> bool {
    let pays =
        project.language.name == "c" || purpose.assignment.is_none_or(|assignment| assignment.runs >= 100);
    let needs_dynamic = |bytes: &Vec<u8>| NEEDS_DYNAMIC.iter().any(|word| bytes.contains_str(word));
    project.language.is_c_family() && pays && !project.bundle.files.values().any(needs_dynamic)
}

/// Fills in a command's files, for a build that lies in `folder`.
fn expand(
    command: &[String],
    tool: Option<&Tool>,
    project: &Project,
    main: Option<&PathBuf>,
    folder: &Path,
) -> Vec<String> {
    // A name must not look like an option.
    let path = |name: &Path| match folder.join(name).to_string_lossy() {
        text if text.starts_with(|c: char| c.is_alphanumeric() || c == '/') => text.into_owned(),
        text => format!("./{text}"),
    };
    let build = path(Path::new("")).trim_end_matches('/').to_owned();
    let fill = |(index, word): (usize, &String)| match (word.as_str(), tool) {
        ("{sources}", _) => project.units().into_iter().map(|unit| path(unit)).collect(),
        (_, Some(tool)) if index == 0 && !word.starts_with('{') => {
            vec![tool.program.to_string_lossy().into()]
        }
        _ => vec![
            word.replace("{build}", &build).replace("{main}", &main.map(|it| path(it)).unwrap_or_default()),
        ],
    };
    command.iter().enumerate().flat_map(fill).collect()
}

fn main_class(project: &Project, worked: &Finished) -> Result<String, BuildError> {
    let names = worked.files();
    let read = |name| {
        let mut bytes = Vec::new();
        worked.open(name).ok()??.take(1 << 24).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    // A stale class that came with the sources is not the program.
    let is_fresh = |name: &PathBuf, bytes: &Vec<u8>| project.bundle.files.get(name) != Some(bytes);
    let all = names.iter().filter(|name| name.extension().is_some_and(|it| it == "class"));
    let (fresh, stale): (Vec<_>, Vec<_>) =
        all.filter_map(|name| Some((name, read(name)?))).partition(|it| is_fresh(it.0, &it.1));
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let entry = project
        .entry
        .iter()
        .map(|entry| entry.strip_suffix(".java").map_or(entry.clone(), |_| stem(entry.as_ref())));
    let single = super::project::only(project.sources.iter()).map(|source| stem(source));
    let wishes: Vec<String> = entry.chain(single).chain(["Main".to_owned()]).collect();
    let choose = |classes: Vec<(&PathBuf, Vec<u8>)>| {
        java::main_class(
            &classes.into_iter().map(|(name, bytes)| (name.as_path(), bytes)).collect::<Vec<_>>(),
            &wishes,
        )
    };
    choose(fresh).or_else(|message| choose(stale).map_err(|_| message)).map_err(|message| {
        match message.starts_with("several") {
            true => BuildError::Trouble(Diagnostic::new(message)),
            false => BuildError::Rejected { language: None, message },
        }
    })
}
