//! Finds which of the reference's files the tests import, and so which files a hand-in should have.

use std::path::{Path, PathBuf};

use super::{Framework, SuiteFile};
use crate::build::java;
use crate::language::{Languages, code_only};
use crate::submission::{self, Code, Content, Item, Links, has_word};
use crate::support::diagnostic::Result;

/// Each lies in the folders of its package. If the tests name none of them, all count.
pub fn imported_modules(
    reference: &Path,
    framework: Framework,
    tests: &[SuiteFile],
    languages: &Languages,
) -> Result<Vec<PathBuf>> {
    let language = languages.named(framework.language())?;
    let mut text = String::new();
    for file in tests.iter().filter(|file| languages.for_file(&file.name).is_some()) {
        let bytes = std::fs::read(&file.path).unwrap_or_default();
        text += &code_only(&crate::support::text::decode(&bytes).text, &language.name);
    }
    let items = if reference.is_dir() {
        submission::list(reference, Links::Follow, &|_| false)?
    } else {
        vec![Item::new(reference.file_name().unwrap_or_default().as_ref(), Content::File(reference.into()))]
    };
    let files = submission::read(items, languages);
    let mut sources: Vec<&Code> = files.iter().filter_map(|file| file.code.as_ref()).collect();
    sources.retain(|code| code.is_in(language) && !language.is_project_file(&code.path));
    sources.retain(|code| tests.iter().all(|test| test.name.file_name() != code.path.file_name()));

    let is_named = |name: &Path| has_word(&text, &name.file_stem().unwrap_or_default().to_string_lossy());
    let module = |code: &&Code| match framework {
        Framework::Junit => {
            let path = java::required_path(code).unwrap_or_else(|| code.path.clone());
            Path::new(&java::package(&code.text()).replace('.', "/"))
                .join(path.file_name().unwrap_or_default())
        }
        // A folder that the tests do not name, such as `src`, is no package.
        Framework::Pytest | Framework::Unittest => {
            let folders = code.path.parent().into_iter().flatten();
            let package: PathBuf = folders.skip_while(|folder| !is_named(folder.as_ref())).collect();
            package.join(code.path.file_name().unwrap_or_default())
        }
    };
    let mut modules: Vec<PathBuf> = sources.iter().map(module).collect();
    let is_imported = |module: &PathBuf| {
        if language.is_package_file(module) { module.iter().count() > 1 } else { is_named(module) }
    };
    if modules.iter().any(is_imported) {
        modules.retain(is_imported);
    }
    Ok(modules)
}
