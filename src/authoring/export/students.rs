//! A kit with which students check their own work. It is made from what may be shown, and each file that
//! goes in is held against the list of secrets.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use toml::{Table, Value};

use super::{Package, joined, members, read_table};
use crate::build::{Framework, SuiteFile};
use crate::problem::config::{self, Workspace};
use crate::problem::{
    ExitCode, ListedTest, MANIFEST, Problem, Role, STARTER, Secrets, Task, Test, UNIT_LIST, UnitList,
};
use crate::submission::is_named_as_test;
use crate::support::archive::ZipMember;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::slashed;
use crate::support::path::file_name;

/// The keys that name secrets, or that only make sense with them.
const SECRET_KEYS: [&str; 7] =
    ["reference", "validator", "generator", "generate", "expect", "group", "feedback"];

pub fn package(problems: &[Problem]) -> Result<Package> {
    let mut package = Package::default();
    for problem in problems {
        Kit { package: &mut package, problem, secrets: Secrets::of(problem) }.fill()?;
    }
    Ok(package)
}

/// The inputs, answers and sources of the secret tests, by their files' names. A starter may need their other data.
fn secret_tests(problem: &Problem) -> HashMap<&str, BTreeSet<&Path>> {
    let secret = Vec::from_iter(problem.tests.iter().filter(|test| !test.sample));
    let mut paths = Vec::new();
    for test in secret.iter().filter(|test| test.is_pair()) {
        paths.extend(test.input.file());
        paths.extend(test.answer.as_ref().and_then(|answer| answer.file()));
    }
    if let Some(suite) = secret.iter().find_map(|test| test.suite()) {
        let files = suite.files.iter().filter(|file| file.holds_tests && is_named_as_test(&file.path));
        paths.extend(files.map(|file| file.path.as_path()));
    }
    let mut by_name: HashMap<_, BTreeSet<_>> = HashMap::new();
    for path in paths {
        by_name.entry(file_name(path)).or_default().insert(path);
    }
    by_name
}

struct Kit<'a> {
    package: &'a mut Package,
    problem: &'a Problem,
    secrets: Secrets,
}

impl Kit<'_> {
    fn fill(&mut self) -> Result<()> {
        let problem = self.problem;
        if !problem.origin.is_native {
            let error = Diagnostic::new(format!(
                "`{}` is a contest package, and has no kit for students",
                problem.name
            ));
            return Err(error.help("hand out its statement and its folder of samples"));
        }
        let shown: Vec<&Test> = problem.tests.iter().filter(|test| is_in_kit(test)).collect();
        if !shown.iter().any(|test| test.is_pair() || test.suite().is_some()) {
            let error = Diagnostic::new(format!("`{}` has no test that students may see", problem.name));
            return Err(error
                .at(&problem.root)
                .help("put some under tests/sample/, or list public unit tests"));
        }
        for test in shown.iter().filter(|test| test.is_pair()) {
            self.add_pair(test)?;
        }
        self.add_unit_tests(&shown)?;
        for (_, path) in problem.tests.iter().filter_map(Test::rule).flat_map(|rule| rule.files()) {
            self.add_own(path)?;
        }
        for folder in ["include", "lib"] {
            self.add_own(&problem.root.join(folder))?;
        }
        self.add_starter()?;
        problem.origin.statement.iter().try_for_each(|statement| self.add_own(statement))?;
        for path in problem.judges().filter_map(|judge| judge.source.path()) {
            self.add_judge(path)?;
        }
        let settings = self.settings()?;
        self.package.add(ZipMember::bytes(self.name(MANIFEST), settings.to_string()));
        Ok(())
    }

    fn name(&self, inner: impl AsRef<Path>) -> String {
        joined(&self.problem.toolchain.program_name, inner.as_ref())
    }

    /// The only way by which a file of the problem's gets into the kit. It may be a folder.
    fn add(&mut self, name: &str, path: &Path, allowed: Option<Role>) -> Result<()> {
        for (name, file) in members(name, path)? {
            match self.secrets.secret(&file).filter(|&role| Some(role) != allowed) {
                Some(role) => self.package.warnings.push(role.explain(&file, "and is left out of the kit")),
                None => self.package.add(ZipMember::file(name, file)),
            }
        }
        Ok(())
    }

    fn add_own(&mut self, path: &Path) -> Result<()> {
        self.add(&self.own_name(path)?, path, None)
    }

    /// A course's skeleton often comes with all its tests, of which the teacher has since made some secret.
    fn add_starter(&mut self) -> Result<()> {
        let folder = self.problem.root.join(STARTER);
        let tests = secret_tests(self.problem);
        for (name, file) in members(&self.own_name(&folder)?, &folder)? {
            let mut namesakes = tests.get(file_name(&file)).into_iter().flatten();
            if namesakes.any(|test| std::fs::read(test).ok() == std::fs::read(&file).ok()) {
                let warning = Diagnostic::new("this is a copy of a secret test, and is left out of the kit");
                self.package.warnings.push(warning.at(&file));
            } else {
                self.add(&name, &file, None)?;
            }
        }
        Ok(())
    }

    /// The name that a file or a folder has in the problem.
    fn own_name(&self, path: &Path) -> Result<String> {
        let inner = path.strip_prefix(&self.problem.root).ok().filter(|inner| !inner.starts_with(".."));
        let inner = inner.ok_or_else(|| {
            Diagnostic::new("this lies outside the problem's folder, and cannot go into a kit")
                .at(path)
                .help("move it there")
        })?;
        Ok(self.name(inner))
    }

    /// No output can be judged without it, but it may give the solution away.
    fn add_judge(&mut self, path: &Path) -> Result<()> {
        if let Some(role) = self.secrets.secret(path).filter(|&role| role != Role::Judge) {
            let error = role.explain(path, "but a kit needs it to judge the output");
            return Err(error.help("give the checker a file of its own, beside problem.toml"));
        }
        let warning = Diagnostic::new("the kit holds this source, since it judges the output").at(path);
        self.package.warnings.push(warning.help("check that it gives nothing away"));
        self.add(&self.own_name(path)?, path, Some(Role::Judge))
    }

    fn add_pair(&mut self, test: &Test) -> Result<()> {
        let stem = self.name(format!("tests/{}", test.name));
        let mut text = |extension: &str, text: String| {
            self.package.add(ZipMember::bytes(format!("{stem}.{extension}"), text + "\n"))
        };
        if !test.args.is_empty() {
            text("args", shlex::try_join(test.args.iter().map(String::as_str)).unwrap_or_default());
        }
        if let Some(command) = &test.command {
            text("run", command.line.clone());
        }
        if let ExitCode::Exactly(code) = test.expects.exit_code {
            text("rc", code.to_string());
        }
        let data =
            [("in", Some(&test.input)), ("out", test.answer.as_ref()), ("err", test.expects.stderr.as_ref())];
        for (extension, path) in
            data.into_iter().filter_map(|(extension, data)| Some((extension, data?.file()?)))
        {
            self.add(&format!("{stem}.{extension}"), path, None)?;
        }
        for (name, path) in test.command.iter().flat_map(|command| &command.files) {
            self.add(&joined(&format!("{stem}.files"), name), path, None)?;
        }
        for (extension, folder) in [("files", &test.files), ("after", &test.expects.files)] {
            folder.iter().try_for_each(|folder| self.add(&format!("{stem}.{extension}"), folder, None))?;
        }
        Ok(())
    }

    /// Their list goes with them, since the reference that it comes from is secret.
    fn add_unit_tests(&mut self, shown: &[&Test]) -> Result<()> {
        if shown.iter().all(|test| test.suite().is_none()) {
            return Ok(());
        }
        for file in self.public_files() {
            match &file.content {
                Some(content) => self.package.add(ZipMember::bytes(self.name(&file.name), content.to_vec())),
                None => self.add(&self.name(&file.name), &file.path, None)?,
            }
        }
        let list = UnitList {
            modules: self.problem.requirements.modules.clone(),
            tests: shown
                .iter()
                .filter_map(|test| Some(ListedTest { name: test.name.clone(), ..test.listed()?.clone() }))
                .collect(),
        };
        self.package.add(ZipMember::bytes(
            self.name(UNIT_LIST),
            serde_json::to_vec_pretty(&list).unwrap_or_default(),
        ));
        Ok(())
    }

    /// Those of the public suite, without any copy of the solution that lies among them.
    fn public_files(&self) -> Vec<SuiteFile> {
        let public = self.problem.tests.iter().filter_map(Test::suite).find(|suite| suite.is_public);
        public.map(|suite| suite.without(&self.problem.requirements.modules).files).unwrap_or_default()
    }

    /// The `[unit]` table with the files that the kit holds, and the weights of the tests in them.
    fn unit_table(&self, mut table: Table) -> Option<Table> {
        let Task::Unit(unit) = &self.problem.task else { return None };
        let files = Some(self.public_files()).filter(|files| !files.is_empty())?;
        let is_held = |name: &str| files.iter().any(|file| file.name.starts_with(name));
        table.remove("hidden");
        // Its tests may have come from a file that is listed as hidden.
        if unit.suites[0].framework == Framework::Nbgrader {
            table
                .insert("public".into(), Vec::from_iter(files.iter().map(|file| slashed(&file.name))).into());
        }
        if let Some(Value::Array(names)) = table.get_mut("public") {
            let plain = |name: &str| name.replace('\\', "/").trim_start_matches("./").to_owned();
            names.retain(|name| name.as_str().is_some_and(|name| is_held(&plain(name))));
        }
        if let Some(Value::Table(weights)) = table.get_mut("points") {
            let shown = self.problem.tests.iter().filter(|test| is_in_kit(test) && test.suite().is_some());
            weights.retain(|pattern, _| shown.clone().any(|test| unit.weighs(pattern, &test.name)));
        }
        Some(table)
    }

    /// The problem's own over its workspace's. They are written anew, since a comment may hold a secret.
    fn settings(&mut self) -> Result<Table> {
        let problem = self.problem;
        let workspace = Workspace::find(&problem.root)?;
        let mut settings = Table::new();
        if let Some(root) = &workspace.root {
            let defaults = read_table(&root.join(config::FILE_NAME))?.remove("defaults");
            settings = defaults.and_then(|defaults| defaults.try_into().ok()).unwrap_or_default();
        }
        if !workspace.languages.is_empty() {
            let warning = Diagnostic::new("the kit does not hold the `[languages]` of judge.toml");
            self.package.warnings.push(warning.help("hand that out too, if solutions need it"));
        }
        let own = read_table(&problem.root.join(MANIFEST))?;
        if own.contains_key("compare") || own.contains_key("tolerance") {
            settings.remove("compare");
        }
        settings.extend(own);
        settings.retain(|key, _| !SECRET_KEYS.contains(&key));
        // The kit's samples are compared as they are here, whether or not they have an exit code of their own.
        if problem.tests.iter().any(|test| test.expects.stderr.is_some()) {
            settings.insert("check_stderr".into(), true.into());
        }
        // With groups, the problem has the points of its parts.
        settings.insert("points".into(), problem.points().into());
        if let Some(Value::Table(unit)) = settings.remove("unit") {
            settings.extend(self.unit_table(unit).map(|unit| ("unit".to_owned(), unit.into())));
        }
        Ok(settings)
    }
}

/// A hidden suite may show a test's result, and still keeps its file.
fn is_in_kit(test: &Test) -> bool {
    test.sample && test.suite().is_none_or(|suite| suite.is_public)
}
