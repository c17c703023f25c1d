//! Our own format: a folder of pairs, to which everything else is optional.

mod braces;
mod expectations;
mod function;
mod leaks;
mod manifest;
mod manual;
mod plan;
mod project;
mod prompts;
mod rules;
mod solutions;
mod subtasks;
#[cfg(test)]
mod tests;
mod unit;

use std::path::{Path, PathBuf};

pub use manifest::schema;
use manifest::{Judge, Manifest};

use super::{Layers, leetgo};
use crate::language::{Files, Source};
use crate::problem::config::{CompareMode, Document, Settings};
use crate::problem::folder::{self, FolderItem};
use crate::problem::layout::{self, FileRole, Sign};
use crate::problem::{Checker, Constraints, Parts, Protocol, Signature, Streams, Task, Test, builtin};
use crate::submission::LIBRARIES;
use crate::support::diagnostic::{Diagnostic, Result};

pub const FILE_NAME: &str = "problem.toml";
/// The folder of the code that students start from.
pub const STARTER: &str = "starter";
/// The folder of the inputs that the validator must reject.
const INVALID: &str = "invalid/";
const TESTLIB: &str = "testlib.h";
const MAX_PASSES: u32 = 100;
/// Where there is no `tests/`, the tests may lie anywhere but here.
const NOT_TESTS: [&str; 7] =
    [STARTER, "solutions", "submissions", "include", "target", "node_modules", "venv"];

pub fn load(root: &Path, layers: Layers<'_>) -> Result<Parts> {
    let path = root.join(FILE_NAME);
    let file = if path.symlink_metadata().is_ok() { Document::read(&path)? } else { Document::empty(&path) };
    let (own, manifest): (Settings, Manifest) = file.parse_both()?;
    own.check().map_err(|error| file.locate(error, &["tolerance"]))?;
    let signature = manifest.function.as_ref().map(|table| function::signature(table, &file)).transpose()?;
    let statement = leetgo::is_problem(root).then(|| leetgo::Statement::read(root));
    let mut settings = layers.around(&own);
    if statement.is_none() {
        function::allow_for_doubles(signature.as_ref(), &mut settings);
    }
    // A comparison that the user has chosen comes before what the statement says.
    let statement = statement.filter(|_| !settings.chooses_comparison());
    if statement.as_ref().is_some_and(leetgo::Statement::allows_any_order) {
        settings.compare = Some(CompareMode::Unordered);
    }
    let mut problem = Parts::new(root, &settings);
    problem.judging.has_several_answers = statement.is_some_and(|it| it.allows_several_answers());
    let reader = Reader { root, file: &file };
    reader.programs(&mut problem, &manifest, signature)?;
    for group in &manifest.group {
        let validator_args = group.validator_args.clone();
        problem.jury.constraints.push(Constraints { group: group.name.clone(), validator_args });
    }
    if own.chooses_comparison() && problem.judges_by_program() {
        let warning = Diagnostic::new("this has no effect: the problem's own program judges the output");
        problem
            .diagnostics
            .warnings
            .push(file.locate(warning, &[if own.compare.is_some() { "compare" } else { "tolerance" }]));
    }

    let entries = folder::list_some(root, folder::MAX_ENTRIES)?;
    look_for_strays(&mut problem, &entries)?;
    let unit_files = manifest.unit.iter().flat_map(|unit| unit.public.iter().chain(&unit.hidden));
    let unit_files: Vec<_> = unit_files.map(|name| root.join(name)).collect();
    let (tests, base) = read_tests(&mut problem, &entries, &settings, &unit_files)?;
    plan::read(&mut problem, &manifest, &base, &reader)?;
    project::read(&mut problem, &manifest, &file, layers)?;
    problem.manual = manual::read(&manifest.manual, &file)?;
    let rules = rules::read(&mut problem, &manifest, &tests, &file)?;
    if manifest.group.is_empty() {
        let points = manual::points_left(settings.points.unwrap_or(100.0), &problem.manual, &file)?;
        problem.share_by_weight(tests, rules::points_left(points, &rules, &file)?);
        problem.add_rules(rules);
    } else {
        subtasks::arrange(&mut problem, tests, &manifest.group, &file)?;
        problem.add_rules(rules);
        check_sum(&problem, own.points, &manifest, &file)?;
    }

    solutions::read(&mut problem, &manifest, &file)?;
    if let Some(table) = &manifest.unit {
        problem.task = Task::Unit(unit::read(table, &mut problem, &manifest, &settings, &file)?);
    }
    problem.judging.prompts = prompts::settle(&problem, &settings, &own, &file)?;
    let includes = folder::list(&root.join("include"))?.into_iter().filter(|entry| entry.is_folder);
    problem.requirements.includes = includes.map(|entry| (entry.name, entry.path)).collect();
    let libraries = root.join(LIBRARIES);
    if libraries.is_dir() {
        problem.requirements.includes.push((LIBRARIES.to_owned(), libraries));
    }
    leaks::close(&mut problem)?;
    let statements = entries.iter().filter(|entry| entry.name.to_lowercase().starts_with("statement"));
    problem.origin.statement = statements.map(|entry| entry.path.clone()).min();
    problem.title = manifest.title;
    problem.origin.is_native = true;
    Ok(problem)
}

/// With groups, the problem has the points of its parts, and its own `points` must agree.
fn check_sum(problem: &Parts, points: Option<f64>, manifest: &Manifest, file: &Document) -> Result<()> {
    let sum = problem.points();
    let Some(points) = points.filter(|points| (points - sum).abs() > 1e-6) else { return Ok(()) };
    let mut parts = vec!["groups"];
    parts.extend((!manifest.rule.is_empty()).then_some("[[rule]]"));
    parts.extend((!manifest.manual.is_empty()).then_some("[[manual]]"));
    let error = Diagnostic::new(format!("the {} add up to {sum} points, not {points}", parts.join(" and ")));
    Err(file.locate(error.help("mend their points, or leave this key out"), &["points"]))
}

/// Files that look meant to take part, and that would be passed over without a word.
fn look_for_strays(problem: &mut Parts, entries: &[FolderItem]) -> Result<()> {
    let has_manifest = entries.iter().any(|entry| entry.name == FILE_NAME);
    for entry in entries.iter().filter(|entry| entry.is_file) {
        let name = entry.name.to_lowercase();
        if !has_manifest && name.trim_end_matches(".txt") == FILE_NAME {
            let error = Diagnostic::new("these settings would not be read").at(&entry.path);
            return Err(error.help(format!("rename the file to {FILE_NAME}")));
        } else if let Some((role @ ("checker" | "interactor"), _)) = name.split_once('.')
            && !problem.judges_by_program()
        {
            let warning = Diagnostic::new(format!("this {role} is not used")).at(&entry.path);
            let help = format!("write `{role}.source = \"{}\"` in {FILE_NAME}", entry.name);
            problem.diagnostics.warnings.push(warning.help(help));
        }
    }
    Ok(())
}

/// Also gives the folder from which tests are named. What lies among the `unit_files` is their data, however much it looks like an input.
fn read_tests(
    problem: &mut Parts,
    entries: &[FolderItem],
    settings: &Settings,
    unit_files: &[PathBuf],
) -> Result<(Vec<Test>, PathBuf)> {
    let own_folder = entries.iter().find(|entry| entry.is_folder && entry.name.eq_ignore_ascii_case("tests"));
    let mut base = own_folder.map_or(problem.root.clone(), |entry| entry.path.clone());
    let mut found = layout::find(&problem.root, &base, if own_folder.is_some() { &[] } else { &NOT_TESTS })?;
    if own_folder.is_some() && found.tests.is_empty() && found.faults.is_empty() {
        // That folder may be a project's unit tests, with the pairs beside it.
        let beside = layout::find(&problem.root, &problem.root, &NOT_TESTS)?;
        if !beside.tests.is_empty() {
            base.clone_from(&problem.root);
            found = beside;
        }
    } else if own_folder.is_some() {
        let is_test = |entry: &&FolderItem| match layout::classify(&entry.name, false) {
            _ if entry.is_folder => ["sample", "samples", "secret"].contains(&entry.name.as_str()),
            part => part.is_some_and(|part| (part.role, part.sign) == (FileRole::Input, Sign::Extension)),
        };
        let warning = Diagnostic::new("this is not judged, as it lies outside tests/").help("move it there");
        problem
            .diagnostics
            .warnings
            .extend(entries.iter().find(is_test).map(|entry| warning.at(&entry.path)));
    }

    let is_unit_data = |path: &Path| unit_files.iter().any(|file| path.starts_with(file));
    found.tests.retain(|test| !is_unit_data(test.input.path()));
    found.warnings.retain(|warning| !warning.path.as_deref().is_some_and(is_unit_data));
    let is_invalid = |test: &mut Test| test.name.starts_with(INVALID) && !test.is_answered();
    for test in found.tests.extract_if(.., is_invalid) {
        let validator_args = problem.validator_args_of(&test.name[INVALID.len()..]);
        problem.jury.invalid_inputs.push(Test { validator_args, ..test });
    }
    for test in &mut found.tests {
        test.validator_args = problem.validator_args_of(&test.name);
    }
    if leetgo::is_problem(&problem.root) {
        found.tests.splice(..0, leetgo::read(problem)?);
    }
    problem.diagnostics.warnings.extend(expectations::settle(&mut found.tests, settings)?);
    let model =
        found.tests.iter().rfind(|test| test.answer.as_ref().is_some_and(|answer| answer.file().is_some()));
    let needs_answers = problem.task.interactor().is_none();
    // A checker may need no answers, but one that has them for other tests does.
    let has_answers =
        problem.task.interactor().is_none() && found.tests.iter().any(|test| test.answer.is_some());
    let takes_unanswered = problem.judges_by_program() && !has_answers;
    for test in found.tests.iter().filter(|test| needs_answers && !test.is_answered()) {
        let answer = layout::answer_path(&base, test, model);
        if !takes_unanswered {
            let help = format!("write {}, or run `judge generate`", folder::name_of(&answer));
            problem.diagnostics.faults.push(super::no_answer(test.input.path()).help(help));
        }
        problem.unanswered.push(Test { answer: Some(answer.into()), ..test.clone() });
    }
    let is_bare = own_folder.is_none() && found.tests.is_empty();
    let place = if is_bare { base.join("tests") } else { base.clone() };
    let secret = place.join("secret");
    problem.origin.new_tests = Some(if secret.is_dir() { secret } else { place.clone() });
    problem.diagnostics.faults.extend(found.faults);
    problem.diagnostics.warnings.extend(found.warnings);
    problem.origin.secrets.extend(found.links.into_iter().chain([base]));
    found.tests.retain(|test| test.is_answered() || takes_unanswered);
    Ok((found.tests, place))
}

struct Reader<'a> {
    root: &'a Path,
    file: &'a Document,
}

impl Reader<'_> {
    fn programs(&self, problem: &mut Parts, manifest: &Manifest, function: Option<Signature>) -> Result<()> {
        let program =
            |text: &Option<String>, key| text.as_ref().map(|text| self.source(text, &[key])).transpose();
        problem.jury.reference = program(&manifest.reference, "reference")?;
        problem.jury.validators.extend(program(&manifest.validator, "validator")?);
        problem.jury.generator = program(&manifest.generator, "generator")?;
        let judge = |judge: &Judge, key| -> Result<Checker> {
            Ok(Checker { source: self.source(&judge.source, &[key, "source"])?, protocol: judge.protocol })
        };
        problem
            .judging
            .checkers
            .extend(manifest.checker.as_ref().map(|checker| judge(checker, "checker")).transpose()?);
        let interactor =
            manifest.interactor.as_ref().map(|interactor| judge(interactor, "interactor")).transpose()?;
        let passes = manifest.passes.unwrap_or(1);
        self.check_passes(passes, problem.judging.checkers.iter().chain(&interactor))?;
        problem.task = self.task(problem.task.streams(), interactor, function)?.in_passes(passes);
        Ok(())
    }

    fn check_passes<'c>(&self, passes: u32, mut judges: impl Iterator<Item = &'c Checker>) -> Result<()> {
        if !(1..=MAX_PASSES).contains(&passes) {
            let message = format!("a test has from 1 to {MAX_PASSES} passes");
            return Err(self.refusal("passes", &message, "leave this key out for one"));
        }
        if passes > 1 && !judges.any(|judge| judge.protocol == Protocol::Icpc) {
            let help = r#"add a checker with protocol = "icpc""#;
            return Err(self.refusal("passes", "nothing here can ask for another pass", help));
        }
        Ok(())
    }

    /// The kind of task that the keys ask for, unless they ask for two.
    fn task(
        &self,
        streams: &Streams,
        interactor: Option<Checker>,
        function: Option<Signature>,
    ) -> Result<Task> {
        let uses_files = *streams != Streams::default();
        match (interactor, function) {
            (None, None) => Ok(Task::Batch(streams.clone())),
            (Some(interactor), None) if !uses_files => Ok(Task::Interactive(interactor)),
            (None, Some(signature)) if !uses_files => Ok(Task::Function(signature)),
            (Some(_), _) => {
                let message = "an interactive solution is a program that talks on standard input and output";
                Err(self.refusal(
                    "interactor",
                    message,
                    "leave out `input_file`, `output_file` and [function]",
                ))
            }
            (None, Some(_)) => {
                let help = "leave out `input_file` and `output_file`";
                Err(self.refusal("function", "a function reads and writes no files", help))
            }
        }
    }

    fn refusal(&self, key: &str, message: &str, help: &str) -> Diagnostic {
        self.file.locate(Diagnostic::new(message).help(help), &[key])
    }

    /// `keys` lead to `text` in the file. The first of them is the program's role.
    fn source(&self, text: &str, keys: &[&str]) -> Result<Source> {
        self.program(text, keys[0]).map_err(|error| self.file.locate(error, keys))
    }

    fn program(&self, text: &str, role: &str) -> Result<Source> {
        let error = if let Some(name) = text.strip_prefix("builtin:") {
            let id = |name: &str| format!("{name}/{role}");
            if builtin::exists(&id(name)) {
                return Ok(Source::Builtin(id(name)));
            }
            let choices = builtin::names().filter(|name| builtin::exists(&id(name)));
            Diagnostic::new(format!("there is no built-in {role} named `{name}`")).suggest(name, choices)
        } else {
            let path = self.root.join(text.replace('\\', "/"));
            if !text.is_empty() && path.exists() {
                // One copy of testlib at the top serves the tools in every folder.
                let testlib = self.root.join(TESTLIB);
                let has_own = path.with_file_name(TESTLIB).exists() || path.join(TESTLIB).exists();
                let borrows = role != "reference" && !has_own && testlib.is_file();
                let extras = Vec::from_iter(borrows.then_some(testlib));
                return Ok(Source::Files(Files { path, extras, ..Files::default() }));
            }
            let near = folder::list(path.parent().unwrap_or(self.root)).unwrap_or_default();
            Diagnostic::new(format!("the {role} `{text}` is not there"))
                .help("give its path from the problem's folder")
                .suggest(&folder::name_of(&path), near.iter().take(20).map(|entry| entry.name.as_str()))
        };
        Err(error)
    }
}
