//! Finds which of the reference's files the tests import, and so which files a submission should have.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Framework, Suite};
use crate::build::Builder;
use crate::submission::{self, Code, Content, FileTree, Item, Links};
use crate::support::diagnostic::Result;
use crate::support::path::{file_name, folder, stem};
use crate::support::text::pattern;

impl Builder {
    /// Each lies in the folders of its package. If the tests name none of them, all count. `suite` has all the files.
    pub fn imported_modules(&self, reference: &Path, suite: &Suite) -> Result<Vec<PathBuf>> {
        let language = self.languages.named(suite.framework.language())?;
        let tests = suite.files.iter().map(|file| Item::new(&file.name, Content::File(file.path.clone())));
        let tests = FileTree::read(tests.collect(), &self.languages, &self.reader);
        let words: HashSet<&str> = tests.codes().flat_map(|(_, code)| code.outline.words()).collect();

        let items = if reference.is_dir() {
            submission::list(reference, Links::Follow, &|_| false)?
        } else {
            vec![Item::new(file_name(reference).as_ref(), Content::File(reference.into()))]
        };
        let mut modules = Vec::new();
        let mut shared = Vec::new();
        for (_, code) in FileTree::read(items, &self.languages, &self.reader).codes() {
            if !code.is_in(language) || language.is_project_file(&code.path) {
                continue;
            }
            let module = package_of(code, suite.framework, &words).join(file_name(&code.required_path()));
            if suite.files.iter().all(|test| test.name.file_name() != code.path.file_name()) {
                modules.push(module);
            } else if suite.framework.may_hold_tests(&code.path)
                && written_in(code, suite.framework).is_empty()
            {
                shared.push(module);
            }
        }
        let is_imported = |module: &PathBuf| {
            if language.is_package_file(module) {
                module.iter().count() > 1
            } else {
                words.contains(stem(module))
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

    /// The names of the functions that are written as tests, whether or not the framework finds them.
    pub fn written_tests(&self, suite: &Suite, modules: &[PathBuf]) -> Vec<String> {
        let suite = suite.without(modules);
        let files = suite.test_files().map(|file| Item::new(&file.name, Content::File(file.path.clone())));
        let files = FileTree::read(files.collect(), &self.languages, &self.reader);
        files.codes().flat_map(|(_, code)| written_in(code, suite.framework)).collect()
    }
}

fn written_in(code: &Code, framework: Framework) -> Vec<String> {
    let text = code.outline.code();
    if framework == Framework::Junit {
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

fn package_of(code: &Code, framework: Framework, words: &HashSet<&str>) -> PathBuf {
    match framework {
        Framework::Junit => code.outline.package().replace('.', "/").into(),
        // A folder that the tests do not name, such as `src`, is no package.
        Framework::Pytest | Framework::Unittest => folder(&code.path)
            .iter()
            .skip_while(|folder| !words.contains(&*folder.to_string_lossy()))
            .collect(),
    }
}
