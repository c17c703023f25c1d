//! Finds which of the reference's files the tests import, and so which files a submission should have.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::command::Together;
use super::{Framework, Recipe, Suite, SuiteFile};
use crate::build::{Builder, Program};
use crate::submission::{self, Code, Content, FileTree, Item, Links, Project, Reach};
use crate::support::diagnostic::Result;
use crate::support::path::{file_name, folder, is_plain, normalised, stem};
use crate::support::text::pattern;
use crate::syntax::Outline;

impl Builder {
    /// Each lies in the folders of its package. If the tests name none of them, all count. `suite` has all the files.
    pub fn imported_modules(&self, reference: &Path, suite: &Suite) -> Result<Vec<PathBuf>> {
        if let Some(recipe) = suite.framework.recipe() {
            return self.modules_under_command(reference, suite, recipe);
        }
        let language = self.languages.named(suite.framework.language().unwrap_or_default())?;
        let tests = self.read_suite(suite.files.iter());
        let words: HashSet<&str> = tests.codes().flat_map(|(_, code)| code.outline.words()).collect();

        let mut modules = Vec::new();
        let mut shared = Vec::new();
        for (_, code) in self.read_reference(reference)?.codes() {
            if !code.is_in(language) || language.is_project_file(&code.path) {
                continue;
            }
            let module = package_of(code, &suite.framework, &words).join(file_name(&code.required_path()));
            let is_copy = |test: &SuiteFile| {
                test.name.file_name() == code.path.file_name()
                    && !(test.holds_tests && suite.framework.has_tests_in_solution())
            };
            if !suite.files.iter().any(is_copy) {
                modules.push(module);
            } else if suite.framework.may_hold_tests(&code.path)
                && written(&code.outline, &suite.framework).is_empty()
            {
                shared.push(module);
            }
        }
        let is_imported = |module: &PathBuf| {
            if language.is_package_file(module) {
                module.iter().count() > 1
            } else {
                words.contains(stem(module))
                    || suite.test_files().any(|file| stem(&file.name) == stem(module))
            }
        };
        // A file that the suite has too is a helper of the tests, unless nothing else is left for them to test.
        if !modules.iter().any(is_imported) {
            modules.extend(shared);
        }
        if modules.iter().any(is_imported) {
            modules.retain(is_imported);
        }
        Ok(modules)
    }

    /// The reference's sources and headers, each where the tests look for it.
    fn modules_under_command(
        &self,
        reference: &Path,
        suite: &Suite,
        recipe: &Recipe,
    ) -> Result<Vec<PathBuf>> {
        let reference = self.read_reference(reference)?;
        let mut codes = Vec::from_iter(reference.codes().map(|(_, code)| code));
        codes.retain(|code| {
            let is_test = suite.test_files().any(|test| test.name.file_name() == code.path.file_name());
            !is_test
                && !recipe.is_setting(&code.path)
                && !recipe.is_brought(&code.path)
                && written(&code.outline, &suite.framework).is_empty()
        });
        if codes.iter().any(|code| code.language.is_some() && !code.has_main()) {
            codes.retain(|code| !code.has_main());
        }
        let mut modules = Vec::from_iter(codes.iter().map(|code| code.path.clone()));
        modules.sort_by_key(|module| module.iter().count());
        let tests = self.read_suite(suite.test_files());
        let imported = modules
            .iter()
            .find_map(|module| Some((module, folder_of_import(&tests, module)?)))
            .filter(|_| recipe.together != Together::Folder);
        let (anchor, home) = match (imported, modules.first(), recipe.together) {
            (Some(imported), ..) => imported,
            (None, Some(first), Together::Folder) => {
                (first, suite.test_files().next().map_or(Path::new(""), |test| folder(&test.name)).into())
            }
            (None, Some(first), _) if recipe.home.is_some() => (first, recipe.home.iter().collect()),
            _ => return Ok(modules),
        };
        let inside = modules.iter().filter_map(|module| module.strip_prefix(folder(anchor)).ok());
        Ok(inside.map(|inner| home.join(inner)).collect())
    }

    /// A single file comes with the headers and the modules that it names.
    fn read_reference(&self, reference: &Path) -> Result<FileTree> {
        let mut items = Vec::new();
        if reference.is_dir() {
            items = submission::list(reference, Links::Follow, &|_| false)?;
        } else {
            for name in
                [file_name(reference).into()].into_iter().chain(self.imports(reference, Reach::Folder))
            {
                items.push(Item::new(&name, Content::File(reference.with_file_name(&name))));
            }
        }
        Ok(FileTree::read(items, &self.languages, &self.reader))
    }

    fn read_suite<'a>(&self, files: impl Iterator<Item = &'a SuiteFile>) -> FileTree {
        let items = files.map(|file| Item::new(&file.name, Content::File(file.path.clone())));
        FileTree::read(items.collect(), &self.languages, &self.reader)
    }

    /// The suite that a student's tests make, with the problem's helpers. Their own copy of the solution is no part.
    pub fn suite_of(&self, tests: &Program, project: &Project, helpers: &Suite) -> Suite {
        let framework = &helpers.framework;
        let mut files = Vec::new();
        for (name, bytes) in &project.bundle.files {
            let outline = project.outline(name, &self.reader).ok().filter(|_| framework.may_hold_tests(name));
            let holds_tests = outline.is_some_and(|outline| !written(&outline, framework).is_empty());
            let is_teachers = helpers.files.iter().any(|helper| helper.name == *name)
                || framework
                    .recipe()
                    .is_some_and(|recipe| recipe.is_setting(name) || recipe.is_brought(name));
            if holds_tests || !is_teachers {
                let path = tests.build_folder().join(name);
                files.push(SuiteFile {
                    name: name.clone(),
                    path,
                    holds_tests,
                    is_public: true,
                    content: Some(bytes[..].into()),
                });
            }
        }
        files.extend(
            helpers
                .files
                .iter()
                .filter(|helper| files.iter().all(|own| own.name != helper.name))
                .cloned()
                .collect::<Vec<_>>(),
        );
        Suite { files, subjects: None, ..helpers.clone() }
    }

    /// The names of the functions that are written as tests, whether or not the framework finds them.
    pub fn written_tests(&self, suite: &Suite, modules: &[PathBuf]) -> Vec<String> {
        let suite = suite.without(modules);
        let files = self.read_suite(suite.test_files());
        files.codes().flat_map(|(_, code)| written(&code.outline, &suite.framework)).collect()
    }
}

fn written(outline: &Outline, framework: &Framework) -> Vec<String> {
    if let Some(recipe) = framework.recipe() {
        return recipe.declared_tests(&outline.without_comments()).into_iter().flatten().collect();
    } else if framework.has_tests_in_solution() {
        return Vec::new();
    }
    let text = outline.code();
    if *framework == Framework::Junit {
        let test = pattern!(r"@(?:\w+\.)*(?:Parameterized|Repeated)?Test\b[^;]*?\bvoid\s+(\w+)");
        return test.captures_iter(&text).map(|found| found[1].to_owned()).collect();
    }
    // What is also used by its name is a fixture or a helper.
    let mut defined = Vec::new();
    let mut used = HashSet::new();
    for found in
        pattern!(r"(@[\w.]*fixture\b[^\n]*\n\s*(?:async\s+)?)?(\bdef\s+)?\b(test\w*)").captures_iter(&text)
    {
        if found.get(1).is_none() && found.get(2).is_some() {
            defined.push(found[3].to_owned());
        } else {
            used.insert(found[3].to_owned());
        }
    }
    defined.retain(|name| !used.contains(name));
    defined
}

fn package_of(code: &Code, framework: &Framework, words: &HashSet<&str>) -> PathBuf {
    match framework {
        Framework::Junit => code.outline.package().replace('.', "/").into(),
        // A folder that the tests do not name, such as `src`, is no package.
        _ => folder(&code.path)
            .iter()
            .skip_while(|folder| !words.contains(&*folder.to_string_lossy()))
            .collect(),
    }
}

/// The folder in which a test's import, such as `../src/stack.h`, looks for a module.
fn folder_of_import(tests: &FileTree, module: &Path) -> Option<PathBuf> {
    for (_, test) in tests.codes() {
        for import in test.outline.imports.iter().filter(|import| import.is_quoted) {
            let path = Path::new(test.outline.at(&import.span));
            let is_relative = path.starts_with(".") || path.starts_with("..");
            let found =
                if is_relative { normalised(&test.path.with_file_name(path)) } else { path.to_owned() };
            if stem(path) == stem(module) && is_plain(&found) {
                return Some(folder(&found).to_owned());
            }
        }
    }
    None
}
