//! The programs with which rules inspect a submission.

use std::path::Path;

use bstr::ByteSlice;

use super::program::environment;
use super::{Builder, Program, Purpose};
use crate::submission::ShellLine;
use crate::support::diagnostic::{Context, Diagnostic, Result};

/// An executable that is linked dynamically names its loader within so many bytes.
const LOADER_WITHIN: usize = 4096;

impl Builder {
    /// Runs `line` on the solution's own sources, which the caller puts in its working folder.
    pub fn source_checker(&self, line: &ShellLine, solution: &Program, purpose: Purpose) -> Result<Program> {
        let tools = self.programs_on_path(&line.programs())?;
        let sources: Vec<&Path> = solution.own_files.iter().map(|file| file.name.as_path()).collect();
        let settings = self.languages.all().iter().flat_map(|language| language.exposed());
        let needs = tools.iter().flat_map(|tool| tool.needs.clone()).chain(settings);
        let mut env = environment(None, &tools);
        // A student's module must not be imported in place of the checker.
        env.push(("PYTHONSAFEPATH".into(), "1".into()));
        let command = line.command(Path::new(""), &sources);
        Ok(Program { command, env, view: self.view(needs, purpose), ..Program::default() })
    }

    /// It is an error if Valgrind would be blind to the program's leaks.
    pub fn under_valgrind(
        &self,
        program: &Program,
        options: impl Iterator<Item = String>,
        purpose: Purpose,
    ) -> Result<Program> {
        let path = program.command.first().map_or(Path::new(""), Path::new);
        let bytes = std::fs::read(path).context("read the program", path)?;
        let is_dynamic = bytes[..bytes.len().min(LOADER_WITHIN)].contains_str("/ld-");
        if !is_dynamic || bytes.contains_str("__asan_init") {
            let error =
                Diagnostic::new("Valgrind cannot check a script, a static program or one with a sanitizer");
            return Err(error.help("build it without `-static` and `-fsanitize=address`"));
        }
        let valgrind = self.program_on_path("valgrind")?;
        let mut command = vec![valgrind.program.to_string_lossy().into_owned()];
        command.extend(options.chain(program.command.iter().cloned()));
        let compilers = program.language.as_ref().map(|language| self.tools(language)).transpose()?;
        let tools = compilers.into_iter().flatten().chain([valgrind]);
        let needs = tools.flat_map(|tool| tool.needs).chain([program.folder.clone()]);
        Ok(Program {
            command,
            view: self.view(needs, purpose),
            quick_start: None,
            called: None,
            ..program.clone()
        })
    }
}
