//! Finds which of the reference's files the tests import, and so which files a submission should have.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Framework, Suite};
use crate::build::Builder;
use crate::submission::{self, Code, Content, FileTree, Item, Links};
use crate::support::diagnostic::Result;
use crate::support::path::{file_name, folder, stem};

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
        for (_, code) in FileTree::read(items, &self.languages, &self.reader).codes() {
            let is_test = suite.files.iter().any(|test| test.name.file_name() == code.path.file_name());
            if code.is_in(language) && !language.is_project_file(&code.path) && !is_test {
                modules
                    .push(package_of(code, suite.framework, &words).join(file_name(&code.required_path())));
            }
        }
        let is_imported = |module: &PathBuf| {
            if language.is_package_file(module) {
                module.iter().count() > 1
            } else {
                words.contains(stem(module))
            }
        };
        if modules.iter().any(is_imported) {
            modules.retain(is_imported);
        }
        Ok(modules)
    }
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
