//! Builds a sampler into a program, and reads from its samples which of the program's own lines were running.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::Path;

use super::{Builder, Program, Purpose};
use crate::language::{Language, Sampler};
use crate::runner::{Invocation, RunSpec};
use crate::submission::{OwnFile, Project};
use crate::support::diagnostic::Result;
use crate::support::file::{head, memory_file, memory_file_with};
use crate::support::path::normalised;
use crate::support::text::pattern;

/// Where each sampler writes, in the working folder.
pub const SAMPLES_FILE: &str = ".samples";

/// How much is read of the samples, and of their lines' names.
const MOST_BYTES: usize = 32 << 20;

/// A file in one of these is a library's, whatever it is called.
const LIBRARY_FOLDERS: [&str; 3] = ["/include/c++/", "/usr/include/", "/lib/python"];

/// A file's path, and a line in it.
type Frame = (String, usize);

/// Innermost first.
type Stack = Vec<Frame>;

/// One of a program's own lines.
#[derive(Clone, Copy)]
pub struct OwnLine<'a> {
    pub file: &'a OwnFile,
    /// From 1.
    pub number: usize,
    pub code: &'a str,
}

pub(super) fn add_to(sampler: Sampler, project: &mut Project) {
    match sampler {
        Sampler::Backtrace => {
            let name = Path::new("judge-sampler.c");
            project.bundle.insert(name.into(), include_str!("judge-sampler.c").into());
            project.sources.push(name.into());
        }
        Sampler::Faulthandler => {
            let folder = Path::new("judge-sampler");
            project.bundle.insert(folder.join("sitecustomize.py"), include_str!("sitecustomize.py").into());
            project.search_path.push(folder.into());
        }
    }
}

/// What is appended to the command to compile.
pub(super) fn flags(sampler: Sampler) -> &'static [&'static str] {
    match sampler {
        // Addresses are fixed, and no caller leaves the stack. Some versions of addr2line misread DWARF 5.
        Sampler::Backtrace => &["-gdwarf-4", "-no-pie", "-fno-optimize-sibling-calls", "-w"],
        Sampler::Faulthandler => &[],
    }
}

impl Builder {
    /// Whether this machine has all that sampling takes.
    pub fn can_sample(&self, language: &Language) -> bool {
        match language.sampler {
            Some(Sampler::Backtrace) => self.program_on_path("addr2line").is_ok(),
            Some(Sampler::Faulthandler) => true,
            None => false,
        }
    }

    /// For each sample, the innermost of the program's own lines. So time in a library counts for its caller.
    pub fn sampled_lines<'p>(
        &self,
        program: &'p Program,
        samples: &File,
        purpose: Purpose,
    ) -> Result<Vec<Option<OwnLine<'p>>>> {
        let Some(language) = &program.language else { return Ok(Vec::new()) };
        let samples = text_of(samples);
        let stacks = match language.sampler {
            Some(Sampler::Backtrace) => self.native_stacks(program, language, &samples, purpose)?,
            Some(Sampler::Faulthandler) => python_stacks(&samples),
            None => Vec::new(),
        };
        let innermost = |stack: &Stack| stack.iter().find_map(|frame| own_line(program, language, frame));
        Ok(stacks.iter().map(innermost).collect())
    }

    /// The program is not trusted, so addr2line reads it in the sandbox.
    fn native_stacks(
        &self,
        program: &Program,
        language: &Language,
        samples: &str,
        purpose: Purpose,
    ) -> Result<Vec<Stack>> {
        let tool = self.program_on_path("addr2line")?;
        let mut argv = vec![tool.program.into(), "--addresses".into(), "--inlines".into(), "-e".into()];
        argv.extend(program.command.first().map(Into::into));
        let view = self.view(tool.needs.into_iter().chain([program.folder.clone()]), purpose);
        let invocation = Invocation::new(RunSpec::new(argv, language.compile_limits), &view);
        let addresses: BTreeSet<&str> = samples.split_whitespace().collect();
        let input = memory_file_with(Vec::from_iter(addresses).join("\n").as_bytes())?;
        let output = memory_file()?;
        self.runner.run(&invocation, &input, Some(&output), purpose.cancel)?;

        let output = text_of(&output);
        let inlined = frames_by_address(&output);
        let stack = |sample: &str| {
            sample.split_whitespace().filter_map(|address| inlined.get(address)).flatten().cloned().collect()
        };
        Ok(samples.lines().map(stack).collect())
    }
}

fn text_of(file: &File) -> String {
    String::from_utf8_lossy(&head(file, MOST_BYTES)).into_owned()
}

/// After each address, addr2line prints the place of its code, and then each place where that was inlined.
fn frames_by_address(output: &str) -> HashMap<&str, Stack> {
    let frame = |line: &str| {
        let (path, number) = line.split(" (discriminator ").next()?.rsplit_once(':')?;
        Some((path.to_owned(), number.parse().ok()?))
    };
    let entries = output.trim_start_matches("0x").split("\n0x").filter_map(|entry| entry.split_once('\n'));
    entries.map(|(address, places)| (address, places.lines().filter_map(frame).collect())).collect()
}

fn python_stacks(samples: &str) -> Vec<Stack> {
    let frame = |line: &str| {
        let (path, rest) = line.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
        Some((unescaped(path), rest.split(' ').next()?.parse().ok()?))
    };
    let stacks = samples.split("Stack (most recent call first):").skip(1);
    stacks.map(|stack| stack.lines().filter_map(frame).collect()).collect()
}

/// `faulthandler` writes only ASCII.
fn unescaped(path: &str) -> String {
    if !path.contains('\\') {
        return path.to_owned();
    }
    let letter = |found: &regex::Captures| {
        let code = u32::from_str_radix(&found[0][2..], 16).ok();
        String::from_iter(code.and_then(char::from_u32))
    };
    pattern!(r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})").replace_all(path, letter).into()
}

fn own_line<'p>(program: &'p Program, language: &Language, (path, number): &Frame) -> Option<OwnLine<'p>> {
    let is_system = LIBRARY_FOLDERS.iter().any(|folder| path.contains(folder));
    let path = normalised(path.as_ref());
    let is_library = is_system || language.include.iter().any(|folder| path.starts_with(folder));
    if is_library && !path.starts_with(&program.folder) {
        return None;
    }
    let file = program.own_files.iter().find(|file| path.ends_with(&file.name))?;
    let code = file.text.lines().nth(number.checked_sub(1)?)?;
    Some(OwnLine { file, number: *number, code })
}
