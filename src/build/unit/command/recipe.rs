//! How a framework that writes a report is built and run. The built-in ones are data, and so is a problem's `command`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use globset::Glob;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::submission::ShellLine;

/// Each script may use `{tests}`, the `{helpers}` beside them and their `{folder}`; the solution's `{sources}` and its
/// `{main}` file; the language's `{compiler}` and `{flags}`; `{includes}`; and the `{problem}`'s name. What the earlier
/// steps kept lies in `{framework}`, `{library}`, `{compiled}` and `{built}`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    pub name: String,
    /// With none, the solution may be in any.
    pub language: Option<String>,
    /// Of the files of tests.
    pub extensions: Vec<String>,
    /// Matches where a test is declared. A group, if one matches, is a part of its name.
    pub tests: Option<String>,
    /// The framework's own files, which are taken from anywhere in the problem's folder.
    pub brings: Vec<String>,
    /// Files that steer it. Those at the top of the problem's folder are taken, and a student's never.
    pub settings: Vec<String>,
    /// A folder of libraries in the problem's, which each run gets a link to.
    pub installed: Option<String>,
    /// Where the solution's files go, if the tests do not say.
    pub home: Option<String>,
    /// What it needs from `PATH`, beside the language's tools.
    pub programs: Vec<String>,
    /// Debian's, and other advice on how to get it.
    pub packages: Vec<String>,
    pub install: Option<String>,
    pub together: Together,
    /// Comes before each script.
    pub setup: String,
    /// Once for a class, with only the framework's files. It fails if the framework is missing.
    pub prepare: Option<String>,
    /// With the solution and no test. It fails if the solution does not compile.
    pub library: Option<String>,
    /// With the tests and only the solution's headers, so that students who have the same ones share it.
    pub compile: Option<String>,
    pub build: Option<String>,
    /// Runs the tests, and writes `{report}`.
    pub command: String,
    /// Runs one, by its `{class}` and `{name}`, or by the `{pattern}` that matches both.
    pub single: Option<String>,
    pub report: ReportFormat,
    /// What it may take to start, which is no test's.
    pub start_seconds: u32,
    pub start_mib: u32,
}

/// Which files of tests one process runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Together {
    #[default]
    File,
    Folder,
    Suite,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReportFormat {
    /// JUnit's XML.
    #[default]
    Junit,
    /// The Test Anything Protocol.
    Tap,
    #[schemars(skip)]
    Catch2,
    #[schemars(skip)]
    Go,
    #[schemars(skip)]
    Jest,
    #[schemars(skip)]
    Libtest,
    #[schemars(skip)]
    Unity,
}

static BUILT_IN: LazyLock<Vec<Arc<Recipe>>> = LazyLock::new(|| {
    let recipes: BTreeMap<String, Recipe> =
        toml::from_str(include_str!("frameworks.toml")).expect("the file is fixed, and tested");
    recipes.into_iter().map(|(name, recipe)| Arc::new(Recipe { name, ..recipe })).collect()
});

impl Recipe {
    pub fn built_in() -> &'static [Arc<Self>] {
        &BUILT_IN
    }

    /// A problem's own. Nothing is known of how long it takes to start, and it may have to compile.
    pub fn of_command(command: &str, single: Option<&str>, report: ReportFormat) -> Self {
        let lines = [command].into_iter().chain(single).map(|line| ShellLine(line.to_owned()));
        Self {
            name: "the tests' command".into(),
            programs: lines
                .flat_map(|line| Vec::from_iter(line.programs().into_iter().map(String::from)))
                .collect(),
            together: if command.contains("{tests}") { Together::File } else { Together::Suite },
            command: command.to_owned(),
            single: single.map(String::from),
            report,
            start_seconds: 10,
            start_mib: 512,
            ..Self::default()
        }
    }

    pub fn is_source(&self, file: &Path) -> bool {
        file.extension().is_some_and(|own| self.extensions.iter().any(|extension| own == extension.as_str()))
    }

    pub fn is_brought(&self, file: &Path) -> bool {
        self.brings.iter().any(|name| file.ends_with(name))
    }

    pub fn is_setting(&self, file: &Path) -> bool {
        let mut globs = self.settings.iter().chain(&self.installed).filter_map(|name| Glob::new(name).ok());
        globs.any(|glob| file.iter().any(|part| glob.compile_matcher().is_match(part)))
    }

    /// For each test that this source declares, a part of its name if that can be told.
    pub fn declared_tests(&self, source: &str) -> Vec<Option<String>> {
        let Some(Ok(declaration)) = self.tests.as_deref().map(Regex::new) else { return Vec::new() };
        let mut names = Vec::new();
        for found in declaration.captures_iter(source) {
            names.push(found.iter().skip(1).flatten().next().map(|name| name.as_str().to_owned()));
        }
        names
    }

    pub fn how_to_install(&self) -> String {
        let by_apt =
            || format!("install it, as on Debian with `sudo apt install {}`", self.packages.join(" "));
        self.install.clone().unwrap_or_else(by_apt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_framework_finds_its_tests() {
        let sources = [
            ("cargo", "#[test]\n#[ignore]\nfn leap() {}"),
            ("catch2", r#"TEST_CASE("leap", "[year]") {}"#),
            ("go", "func TestMain(m *testing.M) {}\nfunc Testleap(t *testing.T) {}"),
            ("gtest", "TEST_F(Year, leap) {}"),
            ("jest", "/a/.test('no');\n  xtest('leap', () => {});"),
            ("unity", "RUN_TEST(leap);"),
        ];
        assert_eq!(Recipe::built_in().len(), sources.len());
        for (recipe, (name, source)) in Recipe::built_in().iter().zip(sources) {
            let [Some(found)] = &recipe.declared_tests(source)[..] else { panic!("{name}") };
            assert!(recipe.name == name && found.ends_with("leap"));
        }
    }
}
