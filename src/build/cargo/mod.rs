//! Has Cargo build a solver's Rust file with its project's dependencies, offline and in the sandbox.
//!
//! The first build leaves what it compiled in the cache, so that later ones compile only the project's own code.

mod project;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use project::Target;

use super::compiler::kept_warnings;
use super::job::{Job, JobError};
use super::key::BuildKey;
use super::program::environment;
use super::{BuildError, Builder, Mode, Program, Purpose};
use crate::language::{Files, Language, Tool};
use crate::submission::bundle::Bundle;
use crate::submission::{OwnFile, Reach};
use crate::support::diagnostic::Diagnostic;
use crate::support::system::{SHELL, SYSTEM};
use crate::support::units::{Limits, Size};

/// What `build.sh` leaves for later builds, and its name in the cache.
const BUILT: &str = ".cache/built.tar";
const KEPT: &str = "built.tar";

/// How many times a compiler's limits all the dependencies together may take.
const ALLOWANCE: u32 = 8;

impl Builder {
    /// None where the problem has a say in the build, or Cargo or a shell is absent.
    pub(super) fn cargo_target(&self, files: &Files, purpose: Purpose) -> Option<Target> {
        let language = self.languages.for_file(&files.path).filter(|language| language.name == "rust")?;
        let requirements = purpose.requirements();
        let is_free = SYSTEM.has_shell
            && purpose.assignment.and_then(|it| it.function).is_none_or(|it| !it.expects(&files.path))
            && requirements.allows(language, &self.languages)
            && requirements.build.is_none()
            && purpose.suite().is_none()
            && requirements.includes.iter().all(|(name, _)| !["rust", "default"].contains(&name.as_str()));
        let target = (is_free && self.reach == Reach::Outside).then(|| Target::of(&files.path))??;
        self.tools(language).ok()?.first()?.program.with_file_name("cargo").is_file().then_some(target)
    }

    pub(super) fn build_with_cargo(&self, target: &Target, purpose: Purpose) -> Result<Program, BuildError> {
        let language = self.languages.named("rust")?;
        let tools = self.tools(language)?;
        let (mut bundle, root) = target.bundle(purpose.secrecy)?;
        bundle.insert(".cargo-home/config.toml".into(), registry_settings().into());
        let inner = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
        let profile = if purpose.mode == Mode::Judged { "release" } else { "dev" };
        let package = Path::new(".").join(inner(&target.package)).to_string_lossy().into_owned();
        let mut arguments = vec![package, target.name.clone(), profile.to_owned()];
        arguments.extend(language.flags.iter().cloned());

        let build = CargoBuild { builder: self, language, tools: &tools, bundle: &bundle, profile, purpose };
        let key = BuildKey { command: &arguments, ..BuildKey::new(&bundle, &tools) };
        let folder = match self.cache.find(&key.name()) {
            Some(folder) => folder,
            None => build.run(&key.name(), &arguments).map_err(|error| blame(error, target))?,
        };
        let name = inner(&target.source);
        Ok(Program {
            key: key.program(&[]),
            language: Some(language.clone()),
            sources: vec![name.file_name().unwrap_or_default().to_string_lossy().into()],
            own_files: Arc::new([OwnFile::new(name.clone(), bundle.bytes(&name), None)]),
            compiler_warnings: kept_warnings(&folder),
            is_sanitized: purpose.mode.sanitizes(language),
            view: self.view([folder.clone()], purpose),
            command: vec![folder.join("program").to_string_lossy().into()],
            env: environment(Some(language), &[]),
            folder,
            ..Program::default()
        })
    }
}

struct CargoBuild<'a> {
    builder: &'a Builder,
    language: &'a Language,
    tools: &'a [Tool],
    bundle: &'a Bundle,
    profile: &'a str,
    purpose: Purpose<'a>,
}

impl CargoBuild<'_> {
    /// Gives the build's folder in the cache.
    fn run(&self, key: &str, arguments: &[String]) -> Result<PathBuf, JobError> {
        let Builder { runner, cache, .. } = self.builder;
        let dependencies = self.key_of_dependencies();
        let earlier = cache.find(&dependencies);
        let job = self.job(earlier.as_deref(), arguments);
        let compiled = job.run(&**runner, self.bundle, self.purpose.cancel)?;
        if let Some(mut built) = compiled.open(BUILT)? {
            cache.store(&dependencies, |draft| {
                std::io::copy(&mut built, &mut File::create(draft.join(KEPT))?).map(drop)
            })?;
        }
        self.builder.keep(key, &compiled, job.limits.output, None)
    }

    fn key_of_dependencies(&self) -> String {
        let mut settings = self.bundle.clone();
        settings.files.retain(|name, _| project::is_setting(name));
        BuildKey { command: &[KEPT.into(), self.profile.into()], ..BuildKey::new(&settings, self.tools) }
            .name()
    }

    fn job(&self, earlier: Option<&Path>, arguments: &[String]) -> Job {
        let home = cargo_home();
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut command = [SHELL, "-c", include_str!("build.sh"), "sh"].map(String::from).to_vec();
        command.push(text(&home));
        command.push(earlier.map(|folder| text(&folder.join(KEPT))).unwrap_or_default());
        command.extend_from_slice(arguments);

        let toolchain = self.tools.iter().flat_map(|tool| tool.needs.clone()).chain(self.language.exposed());
        let needs = toolchain.chain(downloads()).chain(earlier.map(Path::to_owned));
        let one = self.language.compile_limits;
        let output = Size(one.output.0.saturating_mul(ALLOWANCE.into()));
        let limits = Limits { cpu: one.cpu * ALLOWANCE, wall: one.wall * ALLOWANCE, output, ..one };
        let env = environment(Some(self.language), self.tools);
        Job::new(command, env, limits, self.builder.view(needs, self.purpose))
    }
}

/// Only a refusal by rustc is the source's fault. Any other is about the project's settings or its dependencies.
fn blame(error: JobError, target: &Target) -> BuildError {
    match error {
        JobError::Refused(said) if !said.contains("error: could not compile") => {
            let error =
                Diagnostic::new(format!("Cargo cannot build this project offline:\n{}", said.trim_end()));
            error.at(&target.package).help("`cargo fetch` there downloads its dependencies").into()
        }
        other => match other.into() {
            BuildError::Rejected { message, .. } => {
                BuildError::Rejected { language: Some("rust".into()), message, project: None }
            }
            trouble => trouble,
        },
    }
}

/// The rest of Cargo's home stays out of sight, since it may hold a token.
pub(super) fn downloads() -> [PathBuf; 3] {
    ["registry/index", "registry/cache", "git"].map(|part| cargo_home().join(part))
}

pub(super) fn cargo_home() -> PathBuf {
    let usual = || std::env::home_dir().unwrap_or_default().join(".cargo");
    std::env::var_os("CARGO_HOME").map_or_else(usual, PathBuf::from)
}

/// What the user's settings say of mirrors, by whose names Cargo files its downloads.
pub(super) fn registry_settings() -> String {
    let mut settings = project::table(&cargo_home().join("config.toml")).unwrap_or_default();
    settings.retain(|key, _| key == "source");
    settings.to_string()
}
