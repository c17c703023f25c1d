//! The validators, the checker and the interactor: each as source, with scripts that adapt it to the format's protocol.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Export, System, obstacles};
use crate::authoring::export::joined;
use crate::build::{BuildError, Portable};
use crate::language::{Source, with_memory};
use crate::problem::{Protocol, builtin};
use crate::support::archive::ZipMember;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::Size;

/// What the format usually gives a validator.
const MEMORY: Size = Size::mib(1024);

const RUN_VALIDATOR: &str = "\
# The format wants 42 for a valid input, where the validator may say 0.
sh \"$here/start-validator\" \"$@\"
case $? in 0 | 42) exit 42 ;; *) exit 43 ;; esac
";

impl Export<'_> {
    pub(super) fn add_validators(&mut self) -> Result<()> {
        let problem = self.problem;
        if problem.jury.validators.is_empty() {
            let warning = Diagnostic::new("the package has no input validator, which the format asks for");
            self.warn(warning.help("set `validator` in problem.toml"));
        }
        for (index, source) in problem.jury.validators.iter().enumerate() {
            let mut folder = ProgramFolder::default();
            folder.add("validator", &self.portable(source, "validator")?);
            self.add_program(&format!("input_validators/validator{}", index + 1), folder, RUN_VALIDATOR)?;
        }

        let mut folder = ProgramFolder::default();
        let mut kinds = Vec::new();
        for (role, judge) in
            [("interactor", problem.task.interactor()), ("checker", problem.judging.checkers.first())]
        {
            let Some(judge) = judge else { continue };
            folder.add(role, &self.portable(&judge.source, role)?);
            let protocol = match judge.protocol {
                Protocol::Cms if role == "interactor" && self.prepared.has_manager() => "manager",
                Protocol::Cms => "cms",
                Protocol::Icpc => "icpc",
                Protocol::Testlib => "testlib",
            };
            kinds.push(format!("{role}={protocol}"));
        }
        if kinds.is_empty() {
            return Ok(());
        }
        folder.add_file("judge_adapter.py".into(), include_bytes!("adapter.py").to_vec());
        // With -I, a file of the author's cannot take the place of a module that the adapter imports.
        let run = format!("exec python3 -I \"$here/judge_adapter.py\" {} \"$@\"\n", kinds.join(","));
        let place = if self.terms.is_legacy { "output_validators" } else { "output_validator" };
        self.add_program(&format!("{place}/adapter"), folder, &run)
    }

    fn portable(&self, source: &Source, role: &str) -> Result<Portable> {
        let twin = match source {
            Source::Files(files) => {
                let about = |error: BuildError| error.about(&format!("the {role}"), &files.path);
                return self.prepared.portable_tool(files).map_err(about);
            }
            Source::Builtin(name) => builtin::python_validator(name),
            Source::Command(_) => None,
        };
        let twin =
            twin.ok_or_else(|| obstacles::refusal(self.problem, &format!("a {role} that has no source")))?;
        let entry = PathBuf::from("validator.py");
        Ok(Portable {
            language: self.prepared.engine.languages.named("python")?.clone(),
            files: BTreeMap::from([(entry.clone(), twin.into())]),
            sources: Vec::new(),
            entry,
            class: None,
        })
    }

    /// `run` is the body of the script that is the program.
    fn add_program(&mut self, path: &str, mut folder: ProgramFolder, run: &str) -> Result<()> {
        let build = script(&format!("set -e\ncd \"$here\"\n{}", folder.build));
        folder.add_file("build".into(), build.into());
        folder.add_file("run".into(), script(run).into());
        if let Some(name) = folder.clash {
            return Err(obstacles::refusal(
                self.problem,
                &format!("a tool's file named {}, which is taken", name.display()),
            ));
        }
        for (name, bytes) in folder.files {
            // DOMjudge would take it out of its folder.
            if self.terms.system == System::Domjudge && name.iter().count() > 1 {
                return Err(obstacles::refusal(
                    self.problem,
                    &format!("a tool's file in a folder, {}", name.display()),
                ));
            }
            let is_executable = name.as_os_str() == "build" || name.as_os_str() == "run";
            self.package.add(ZipMember { is_executable, ..ZipMember::bytes(joined(path, &name), bytes) });
        }
        Ok(())
    }
}

/// A folder that holds one or two of the author's programs, each with a script `start-ROLE`.
#[derive(Default)]
struct ProgramFolder {
    files: BTreeMap<PathBuf, Vec<u8>>,
    /// The lines that compile them.
    build: String,
    /// A name that two different files want.
    clash: Option<PathBuf>,
}

impl ProgramFolder {
    fn add(&mut self, role: &str, program: &Portable) {
        let language = &program.language;
        for (name, bytes) in &program.files {
            self.add_file(name.clone(), bytes.clone());
        }
        if !language.is_interpreted() {
            // The flags for this system may be refused by the contest's.
            let mut compile = language.compile.clone();
            compile.retain(|word| !language.system_flags.contains(word));
            self.build += &format!("{}\n", shell_line(&compile, program, role));
        }
        // The search path names folders of this machine, and what was needed of them lies here.
        let settings = language.env.iter().filter(|(name, _)| Some(name) != language.search_path.as_ref());
        let mut words = vec!["env".to_owned()];
        words.extend(settings.map(|(name, value)| format!("{name}={value}")));
        words.extend(language.search_path.iter().map(|name| format!("{name}={{build}}")));
        words.extend(language.run.iter().cloned());
        let start = format!("exec {} \"$@\"\n", shell_line(&words, program, role));
        self.add_file(format!("start-{role}").into(), script(&start).into());
    }

    fn add_file(&mut self, name: PathBuf, bytes: Vec<u8>) {
        if *self.files.entry(name.clone()).or_insert_with(|| bytes.clone()) != bytes {
            self.clash = Some(name);
        }
    }
}

fn script(body: &str) -> String {
    format!("#!/bin/sh\nhere=$(cd \"$(dirname \"$0\")\" && pwd)\n{body}")
}

/// A language's command with its placeholders filled in. What it builds is named after `role`.
fn shell_line(command: &[String], program: &Portable, role: &str) -> String {
    let path = |name: &PathBuf| joined("{build}", name);
    let mut words = Vec::new();
    for word in command {
        if word == "{sources}" {
            words.extend(program.sources.iter().map(path));
        } else {
            let word = with_memory(word, MEMORY).replace("program", &format!("built-{role}"));
            words.push(
                word.replace("{main}", &path(&program.entry))
                    .replace("{class}", program.class.as_deref().unwrap_or_default()),
            );
        }
    }
    let quote = |part: &str| {
        if part.is_empty() { String::new() } else { shlex::try_quote(part).unwrap_or_default().into_owned() }
    };
    let quoted = words.iter().map(|word| Vec::from_iter(word.split("{build}").map(quote)).join("\"$here\""));
    Vec::from_iter(quoted).join(" ")
}
