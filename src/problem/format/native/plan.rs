//! Reads the test plan: the `generate` of the problem and of its groups.

use std::collections::HashMap;
use std::path::{Component, Path};

use super::manifest::Manifest;
use super::{Reader, braces};
use crate::language::Source;
use crate::problem::folder::MAX_TESTS;
use crate::problem::{Parts, PlannedTest, layout};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest;

/// The start of each planned test's name, so that one line of `.gitignore` covers them all.
const PREFIX: &str = "plan";
const LONGEST_NAME: usize = 60;

/// `base` is the folder from which tests are named.
pub fn read(problem: &mut Parts, manifest: &Manifest, base: &Path, reader: &Reader) -> Result<()> {
    let mut planner = Planner { base, reader, tests: Vec::new(), calls: HashMap::new() };
    planner.add_lines(&manifest.generate, "secret", &[])?;
    for (index, group) in manifest.group.iter().enumerate().filter(|(_, group)| !group.generate.is_empty()) {
        let name = group.name.trim_end_matches('/');
        let keys = ["group", &index.to_string()];
        if name.is_empty() || !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            let error = Diagnostic::new("this cannot be the name of a folder of tests");
            return Err(reader.file.locate(error, &[keys[0], keys[1], "name"]));
        }
        let is_at_top =
            layout::is_sample(name) || name.split('/').next() == Some("secret") || base.join(name).is_dir();
        let folder = if is_at_top { name.to_owned() } else { format!("secret/{name}") };
        planner.add_lines(&group.generate, &folder, &keys)?;
    }
    problem.jury.plan = planner.tests;

    let missing: Vec<&PlannedTest> = problem.jury.plan.iter().filter(|test| !test.input.exists()).collect();
    if let Some(first) = missing.first() {
        let message = format!(
            "{} of the {} planned tests are not there, such as `{}`",
            missing.len(),
            problem.jury.plan.len(),
            first.call
        );
        problem
            .diagnostics
            .faults
            .push(reader.file.locate(Diagnostic::new(message).help("run `judge generate`"), &["generate"]));
    }
    Ok(())
}

struct Planner<'a> {
    base: &'a Path,
    reader: &'a Reader<'a>,
    tests: Vec<PlannedTest>,
    /// The words of the call that has each name. Names are in lower case, as some disks know no other difference.
    calls: HashMap<String, Vec<String>>,
}

impl Planner<'_> {
    /// `table` leads to the table that holds the lines.
    fn add_lines(&mut self, lines: &[String], folder: &str, table: &[&str]) -> Result<()> {
        for (index, line) in lines.iter().enumerate() {
            let index = index.to_string();
            let keys = [table, &["generate", &index]].concat();
            self.add_line(line, folder).map_err(|error| self.reader.file.locate(error, &keys))?;
        }
        Ok(())
    }

    fn add_line(&mut self, line: &str, folder: &str) -> Result<()> {
        let calls = braces::expand(line, MAX_TESTS - self.tests.len()).ok_or_else(|| {
            Diagnostic::new(format!("a plan may have at most {MAX_TESTS} tests")).help("narrow the ranges")
        })?;
        for call in calls {
            let words = shlex::split(&call).filter(|words| !words.is_empty() && !call.contains('\0'));
            let words = words.ok_or_else(|| {
                let error = Diagnostic::new("this is not a call of a generator");
                error.help("write its file and its arguments as for a shell, such as \"gen.py 10 {1..5}\"")
            })?;
            if let Some(sign) = call.split_whitespace().find(|word| [">", "<", "|"].contains(word)) {
                let error =
                    Diagnostic::new(format!("a call is run with no shell, so `{sign}` means nothing"));
                return Err(error.help("leave it out: what the generator prints is the test"));
            }
            let name = self.name(folder, &words)?;
            self.tests.push(PlannedTest {
                call: call.trim().to_owned(),
                generator: self.generator(&words)?,
                arguments: words[1..].to_vec(),
                input: self.base.join(format!("{name}.in")),
                answer: self.base.join(format!("{name}.out")),
                name,
            });
        }
        Ok(())
    }

    fn generator(&self, words: &[String]) -> Result<Source> {
        self.reader.program(&words[0], "generator").map_err(|error| {
            let is_command = Path::new(&words[0]).extension().is_none();
            let source = words.iter().position(|word| self.reader.root.join(word).is_file());
            match source.filter(|_| is_command) {
                Some(index) => error.help(format!(
                    "leave out `{}`: a call starts with the generator's source",
                    words[..index].join(" ")
                )),
                None => error,
            }
        })
    }

    /// A test is named after its call, so it keeps its name when other lines come and go.
    fn name(&mut self, folder: &str, words: &[String]) -> Result<String> {
        let generator = words[0].trim_start_matches("builtin:");
        let stem = Path::new(generator).file_stem().unwrap_or_default().to_string_lossy();
        let text = format!("{PREFIX} {stem} {}", words[1..].join(" "));
        let parts =
            text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
        let plain = Vec::from_iter(parts).join("-").to_lowercase();
        let mut name = format!("{folder}/{plain:.LONGEST_NAME$}");
        if self.calls.get(&name).is_some_and(|other| other != words) {
            name += &format!("-{:.8}", digest::of(&words));
        }
        if self.calls.insert(name.clone(), words.to_vec()).is_some() {
            let error = Diagnostic::new(format!("`{}` is planned twice", words.join(" ")));
            return Err(error.help("the same call makes the same test: add an argument, such as a seed"));
        }
        Ok(name)
    }
}
