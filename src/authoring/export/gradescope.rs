//! A whole autograder for Gradescope: this binary, the problem, and the two scripts that the platform calls.

use std::collections::BTreeSet;

use super::{Package, read_table};
use crate::build::debian_package;
use crate::build::{Framework, Suite};
use crate::language::{Languages, Source};
use crate::problem::config::{self, Workspace};
use crate::problem::{Problem, Task};
use crate::support::archive::ZipMember;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::own_path;
use crate::support::system::FOR_LINUX;

/// Installed for a problem that takes any language.
const USUAL_LANGUAGES: [&str; 4] = ["c", "cpp", "python", "java"];

/// `flags` are further flags for `judge run`.
pub fn package(problem: &Problem, languages: &Languages, flags: &[String]) -> Result<Package> {
    if !cfg!(target_os = "linux") {
        let error =
            Diagnostic::new("an autograder for Gradescope holds this very `judge`, and must run on Linux");
        return Err(error.help(FOR_LINUX));
    }
    let mut package = Package::default();
    let folder = format!("problems/{}", problem.toolchain.program_name);
    if let Some(outside) = sources(problem).filter_map(Source::path).find(|path| lies_outside(problem, path))
    {
        let error =
            Diagnostic::new("this lies outside the problem's folder, and cannot go into the autograder");
        return Err(error.at(outside).help("move it there"));
    }
    package.add_path(&folder, &problem.root)?;
    package.add(ZipMember::file("judge", own_path()?).executable());

    let workspace = Workspace::find(&problem.root)?;
    let manifest = workspace.root.as_ref().map(|root| read_table(&root.join(config::FILE_NAME)));
    let mut settings = manifest.transpose()?.unwrap_or_default();
    settings.remove("problems");
    package.add(ZipMember::bytes(config::FILE_NAME, settings.to_string()));
    for path in &workspace.expose {
        let warning =
            Diagnostic::new("programs may read this here, but the autograder does not have it").at(path);
        package.warnings.push(warning.help("have setup.sh put it in the same place"));
    }

    let words = |words: &mut dyn Iterator<Item = &str>| shlex::try_join(words).unwrap_or_default();
    let arguments = words(&mut ["-p", &folder].into_iter().chain(flags.iter().map(String::as_str)));
    let packages = debian_packages(problem, languages);
    let setup =
        include_str!("setup.sh").replace("{packages}", &words(&mut packages.iter().map(String::as_str)));
    package.add(
        ZipMember::bytes("setup.sh", setup.replace("{problem}", &words(&mut [&*folder].into_iter())))
            .executable(),
    );
    package.add(
        ZipMember::bytes(
            "run_autograder",
            include_str!("run_autograder.sh").replace("{arguments}", &arguments),
        )
        .executable(),
    );
    Ok(package)
}

/// The author's programs that judging needs.
fn sources(problem: &Problem) -> impl Iterator<Item = &Source> {
    let reference = problem.jury.reference.iter().filter(|_| matches!(problem.task, Task::Unit(_)));
    problem.judges().map(|judge| &judge.source).chain(reference)
}

fn lies_outside(problem: &Problem, path: &std::path::Path) -> bool {
    !path.strip_prefix(&problem.root).is_ok_and(|inner| !inner.starts_with(".."))
}

/// What the students' programs and the author's need, as the languages' own advice on installing names it.
fn debian_packages(problem: &Problem, languages: &Languages) -> BTreeSet<String> {
    let mut packages = BTreeSet::new();
    let mut names: Vec<&str> = USUAL_LANGUAGES.to_vec();
    if !problem.requirements.languages.is_empty() {
        names = problem.requirements.languages.iter().map(String::as_str).collect();
    }
    packages.extend(
        problem
            .toolchain
            .needed_programs
            .iter()
            .filter_map(|needed| debian_package(&needed.name))
            .map(String::from),
    );
    if let Task::Unit(unit) = &problem.task {
        packages.extend(
            unit.suites.iter().flat_map(|suite| framework_packages(suite)).map(|name| name.to_string()),
        );
    }
    let allowed = names.into_iter().filter_map(|name| languages.named(name).ok());
    let authors = sources(problem)
        .chain(&problem.jury.reference)
        .filter_map(|source| languages.for_file(source.path()?));
    for language in allowed.chain(authors) {
        let advice = language.install.as_deref().and_then(|advice| advice.strip_prefix("sudo apt install "));
        packages.extend(advice.unwrap_or_default().split_whitespace().map(str::to_owned));
    }
    packages
}

fn framework_packages(suite: &Suite) -> &'static [&'static str] {
    match suite.framework {
        Framework::Pytest => &["python3-pytest"],
        Framework::Unittest => &[],
        Framework::Junit => &["junit4", "junit5"],
    }
}
