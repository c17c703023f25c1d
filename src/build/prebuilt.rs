//! Programs that no language builds: executables, scripts, command lines, build scripts and built-ins.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;

use super::job::Job;
use super::key::BuildKey;
use super::program::{WorkingFile, environment};
use super::{BuildError, Builder, Program, Purpose};
use crate::language::{Files, Language, Tool};
use crate::submission::bundle::Bundle;
use crate::submission::{Reach, mend_text};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{RealPath, is_system_path, own_path};
use crate::support::path::{is_plain, normalised};
use crate::support::system::SYSTEM;
use crate::support::text::decode;

/// The hidden first argument that makes this binary one of its built-in programs.
pub const BUILTIN_COMMAND: &str = "__builtin";

impl Builder {
    pub(super) fn builtin(&self, name: &str, purpose: Purpose) -> Result<Program> {
        let own = own_path()?;
        Ok(Program {
            key: BuildKey::new(&Bundle::default(), &[]).program(&[name.to_owned()]),
            command: vec![own.to_string_lossy().into(), BUILTIN_COMMAND.into(), name.into()],
            view: self.view([own], purpose),
            ..Program::default()
        })
    }

    /// `None` for sources in a language.
    pub(super) fn prebuilt(&self, files: &Files, purpose: Purpose) -> Result<Option<Program>, BuildError> {
        let path = &files.path;
        if !path.metadata().context("read the program", path)?.is_file() {
            let scripted =
                purpose.assignment.is_none() && ["build", "run"].iter().any(|it| path.join(it).is_file());
            return scripted.then(|| self.scripted(files, purpose)).transpose();
        }
        let mut head = Vec::new();
        File::open(path)
            .and_then(|file| file.take(256).read_to_end(&mut head))
            .context("read the program", path)?;
        // A file that is named as a source is built as one, whatever it holds.
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_source = self.languages.source_name(&name).is_some();
        let is_script = files.language.is_none() && decode(&head).text.starts_with("#!");
        if is_source || !(is_script || SYSTEM.is_executable(&head)) {
            return Ok(None);
        }
        let name = PathBuf::from(&*name);
        let mut bundle = Bundle::default();
        bundle.add_file(&name, path)?;
        let (tools, mut command) = self.interpreter(&mut bundle, &name)?;
        let key = self.program_key(&bundle, &tools, &command);
        let folder = self.store(&bundle)?;
        command.push(folder.join(&name).to_string_lossy().into());
        Ok(Some(Program {
            sources: vec![name.to_string_lossy().into()],
            ..self.assemble(key, folder, command, &tools, purpose)
        }))
    }

    /// The words that a script's `#!` line puts before it. None for an executable.
    fn interpreter(&self, bundle: &mut Bundle, name: &Path) -> Result<(Vec<Tool>, Vec<String>)> {
        let Some(script) = bundle.files.get_mut(name).filter(|bytes| !SYSTEM.is_executable(bytes)) else {
            return Ok(Default::default());
        };
        mend_text(script, "");
        let text = String::from_utf8_lossy(bundle.bytes(name));
        let line = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or("/bin/sh");
        let mut words = line.split_whitespace().skip_while(|word| word.ends_with("/env") || *word == "-S");
        let wanted = Path::new(words.next().unwrap_or("/bin/sh"));
        // The line is the submission's to write, so it must not choose what is exposed, or run outside the sandbox.
        let in_sight = is_plain(wanted.strip_prefix("/").unwrap_or(Path::new("..")))
            && (is_system_path(wanted) || self.exposed.iter().any(|folder| wanted.starts_with(folder)));
        let tool = match in_sight && wanted.is_file() {
            true => Tool { needs: Vec::new(), ..Tool::plain(wanted) },
            false => self.named_tool(&wanted.file_name().unwrap_or_default().to_string_lossy())?,
        };
        let command =
            [tool.program.to_string_lossy().into()].into_iter().chain(words.map(String::from)).collect();
        Ok((vec![tool], command))
    }

    fn named_tool(&self, name: &str) -> Result<Tool> {
        let missing =
            || Diagnostic::new(format!("`{name}` is not installed")).help("install it, or give its path");
        self.locate(&Tool::on_path(name).ok_or_else(missing)?)
    }

    /// None for a program that is copied and judged. Only what `PATH` leads to is ever run outside the sandbox.
    fn tool_of_command(&self, word: &str) -> Result<Option<Tool>> {
        let path = Path::new(word);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !word.contains(is_separator) || Tool::on_path(&name).is_some_and(|found| found == path) {
            return self.named_tool(&name).map(Some);
        }
        // Windows has no `bin`: an interpreter lies beside its libraries.
        let is_in_bin = cfg!(windows) || path.parent().is_some_and(|folder| folder.ends_with("bin"));
        let is_installed = Tool::can_locate(path) && is_in_bin;
        (is_installed || is_system_path(path)).then(|| Tool::at(path)).transpose()
    }

    /// Words that name files or folders bring a copy of them along.
    pub(super) fn command(&self, words: &[String], purpose: Purpose) -> Result<Program> {
        let first = words.first().ok_or_else(|| Diagnostic::new("the command is empty"))?;
        let tool = self.tool_of_command(first)?;
        let is_tool = tool.is_some();
        let mut tools = Vec::new();
        let mut command = words.to_vec();
        if let Some(tool) = tool {
            command[0] = tool.program.to_string_lossy().into();
            tools.push(tool);
        } else {
            std::fs::metadata(first).context("run the command", first)?;
        }

        let mut bundle = Bundle::default();
        // The words that must be replaced by the path of their copy, by index.
        let mut moved = Vec::new();
        for (index, word) in words.iter().enumerate().skip(usize::from(is_tool)) {
            let path = Path::new(word);
            let copy = self.copy_in(&mut bundle, path, index, purpose)?;
            if let Some(name) = copy.filter(|_| index == 0 || !is_plain(path)) {
                moved.push((index, name));
            }
        }
        let mut interpreter = Vec::new();
        if let Some((0, name)) = moved.first() {
            (tools, interpreter) = self.interpreter(&mut bundle, name)?;
        }
        let folder = self.store(&bundle)?;
        for (index, name) in moved {
            command[index] = folder.join(name).to_string_lossy().into();
        }

        // A lone executable needs no link in its working folder, and starts sooner without one.
        let is_linked = |name: &&PathBuf| words.len() > 1 && !name.to_string_lossy().starts_with('.');
        let link =
            |name: &PathBuf| WorkingFile { name: name.clone(), original: name.clone(), is_copy: false };
        let working_files = bundle.files.keys().filter(is_linked).map(link).collect();
        let sources =
            bundle.files.keys().filter_map(|name| Some(name.file_name()?.to_str()?.to_owned())).collect();
        let key = self.program_key(&bundle, &tools, words);
        let program = self.assemble(key, folder, [interpreter, command].concat(), &tools, purpose);
        Ok(Program { working_files, sources, ..program })
    }

    /// Adds the file or folder that a command's word names, if it names one, and gives its name in the bundle.
    fn copy_in(
        &self,
        bundle: &mut Bundle,
        path: &Path,
        index: usize,
        purpose: Purpose,
    ) -> Result<Option<PathBuf>> {
        let Ok(real) = path.real() else { return Ok(None) };
        let is_secret = purpose.secrecy.is_some_and(|is_secret| is_secret(&real));
        let is_judge = own_path().is_ok_and(|own| own == real);
        if is_secret || is_judge || real.parent().is_none() || is_system_path(path) {
            return Ok(None);
        }
        // A path that leads out of the working folder gets a hidden folder of its own.
        let name = if is_plain(path) {
            normalised(path)
        } else {
            Path::new(&format!(".{index}")).join(real.file_name().unwrap_or_default())
        };
        let mut part = Bundle::default();
        if real.is_dir() {
            part.add_folder(&real, purpose.secrecy)?;
        } else if real.is_file() {
            part.add_file(name.file_name().unwrap_or_default(), &real)?;
            if let (Some(language), Some(folder)) = (self.languages.for_file(&real), real.parent()) {
                for name in self.gatherer(Reach::Folder, purpose.secrecy).imports(&real, language) {
                    part.add_file(&name, &folder.join(&name))?;
                }
            }
        }
        let base = if real.is_dir() { &name } else { name.parent().unwrap_or(&name) };
        bundle.files.extend(part.files.into_iter().map(|(inner, bytes)| (base.join(inner), bytes)));
        Ok(Some(name))
    }

    /// A package's folder with `build` or `run` in it: `build` runs first, after which `run` is the program.
    fn scripted(&self, files: &Files, purpose: Purpose) -> Result<Program, BuildError> {
        let mut bundle = Bundle::default();
        bundle.add_folder(&files.path, None)?;
        // The scripts may call the usual toolchains, and that of any source beside them.
        let is_wanted = |language: &&Arc<Language>| {
            let is_own =
                |name: &PathBuf| self.languages.for_file(name).is_some_and(|own| own.name == language.name);
            ["cpp", "python", "java"].contains(&language.name.as_str()) || bundle.files.keys().any(is_own)
        };
        let languages = self.languages.all().iter().filter(is_wanted);
        let mut tools: Vec<Tool> = languages.flat_map(|language| self.tools(language)).flatten().collect();
        let key =
            BuildKey { exposed: self.stamps(&self.exposed, |_| true), ..BuildKey::new(&bundle, &tools) }
                .name();
        let folder = match self.cache.find(&key) {
            Some(folder) => folder,
            None if !bundle.files.contains_key(Path::new("build")) => {
                self.cache.store(&key, |it| bundle.write(it))?
            }
            None => {
                let (own, mut command) = self.interpreter(&mut bundle, "build".as_ref())?;
                command.push("./build".into());
                let all = [own, tools.clone()].concat();
                let Program { env, view, .. } =
                    self.assemble(key.clone(), PathBuf::new(), Vec::new(), &all, purpose);
                let limits = self.languages.named("cpp")?.compile_limits;
                let compiled =
                    Job::new(command, env, limits, view).run(&*self.runner, &bundle, purpose.cancel)?;
                self.keep(&key, &compiled, limits.output, None)?
            }
        };
        let mut built = Bundle::default();
        built
            .add_file("run", &folder.join("run"))
            .map_err(|_| Diagnostic::new("`build` made no `run`").at(&files.path))?;
        let (own, mut command) = self.interpreter(&mut built, "run".as_ref())?;
        command.push(folder.join("run").to_string_lossy().into());
        tools.splice(..0, own);
        let key = self.program_key(&bundle, &tools, &[key]);
        Ok(self.assemble(key, folder, command, &tools, purpose))
    }

    /// Puts files in the cache as they are.
    pub(super) fn store(&self, bundle: &Bundle) -> Result<PathBuf> {
        let key = BuildKey::new(bundle, &[]).name();
        self.cache.find(&key).map_or_else(|| self.cache.store(&key, |draft| bundle.write(draft)), Ok)
    }

    fn program_key(&self, bundle: &Bundle, tools: &[Tool], words: &[String]) -> String {
        BuildKey { exposed: self.stamps(&self.exposed, |_| true), ..BuildKey::new(bundle, tools) }
            .program(words)
    }

    /// With no language to say what the tools need, they get what any language does.
    fn assemble(
        &self,
        key: String,
        folder: PathBuf,
        command: Vec<String>,
        tools: &[Tool],
        purpose: Purpose,
    ) -> Program {
        let settings =
            self.languages.all().iter().filter(|_| !tools.is_empty()).flat_map(|language| language.exposed());
        let needs = tools.iter().flat_map(|tool| tool.needs.clone()).chain(settings).chain([folder.clone()]);
        Program {
            key,
            command,
            env: environment(None, tools),
            view: self.view(needs, purpose),
            folder,
            ..Program::default()
        }
    }
}
