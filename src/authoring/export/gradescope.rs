//! A whole autograder for Gradescope: this binary, the problem, and the two scripts that the platform calls.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use super::{Package, read_table};
use crate::build::debian_package;

use crate::language::{Language, Languages, Source};
use crate::problem::config::{self, Workspace};
use crate::problem::{Problem, Task, TimeLimit};
use crate::support::archive::ZipMember;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::own_path;
use crate::support::system::FOR_LINUX;
use crate::support::text::{self, pattern};
use crate::support::units::Size;

/// Installed for a problem that takes any language.
const USUAL_LANGUAGES: [&str; 4] = ["c", "cpp", "python", "java"];

/// The files of a problem in which the teacher names further packages.
const FOR_APT: &str = "apt.txt";
const FOR_PIP: &str = "requirements.txt";

/// What Gradescope gives a submission by default, on half a core.
const TIME_ALLOWED: Duration = Duration::from_secs(10 * 60);
const MEMORY_ALLOWED: Size = Size::mib(768);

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

    let mut packages = debian_packages(problem, languages, &mut package.warnings);
    packages.extend(teachers_packages(&problem.root.join(FOR_APT))?);
    let for_pip = problem.root.join(FOR_PIP);
    if for_pip.exists() {
        package.add(ZipMember::bytes(FOR_PIP, text::read(&for_pip, config::SIZE_LIMIT)?));
        packages.insert("python3-pip".into());
    }
    package.warnings.extend(doubts(problem));

    // With one job, no two runs meet, at any level.
    let arguments = ["-j", "1", "-p", &folder].into_iter().chain(flags.iter().map(String::as_str));
    let arguments = shlex::try_join(arguments).unwrap_or_default();
    let packages = shlex::try_join(packages.iter().map(String::as_str)).unwrap_or_default();
    let scripts =
        [("setup.sh", include_str!("setup.sh")), ("run_autograder", include_str!("run_autograder.sh"))];
    for (name, script) in scripts {
        let script = script.replace("{environment}", include_str!("environment.sh"));
        let script = script.replace("{packages}", &packages).replace("{arguments}", &arguments);
        package.add(ZipMember::bytes(name, script).executable());
    }
    Ok(package)
}

/// What may go wrong on the platform, and cannot be tried while the image is built.
fn doubts(problem: &Problem) -> Vec<Diagnostic> {
    let mut doubts = Vec::new();
    if !cfg!(target_arch = "x86_64") {
        let doubt = format!("this `judge` is for {}, and Gradescope runs x86-64", std::env::consts::ARCH);
        doubts.push(Diagnostic::new(doubt).help("export on such a machine"));
    }
    if problem.jury.reference.is_none() {
        let doubt = Diagnostic::new("with no reference, nothing shows that right work passes in the image");
        doubts.push(doubt.help("put one in solutions/accepted/"));
    }
    if let TimeLimit::Fixed(limit) = problem.limits.time {
        let each = problem.limits.of_test(limit, Size(0)).wall;
        let longest = each.saturating_mul(problem.tests.len() as u32);
        if longest > TIME_ALLOWED {
            let minutes = longest.as_secs().div_ceil(60);
            let doubt =
                format!("a slow submission may take {minutes} minutes, and Gradescope gives it 0 after 10");
            doubts.push(Diagnostic::new(doubt).help("raise the timeout there, or lower the time limit"));
        }
    }
    if problem.limits.memory >= MEMORY_ALLOWED {
        let doubt = format!("the memory limit is more than Gradescope's usual {MEMORY_ALLOWED} can hold");
        doubts.push(Diagnostic::new(doubt).help("choose a larger container there"));
    }
    doubts
}

/// The names in a file, which may have comments after `#`.
fn teachers_packages(path: &Path) -> Result<Vec<String>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let mut names = Vec::new();
    for (index, line) in text::read(path, config::SIZE_LIMIT)?.lines().enumerate() {
        for name in line.split('#').next().unwrap_or_default().split_whitespace() {
            if !pattern!(r"^[a-z0-9][a-z0-9+.:-]+(=[\w+.:~-]+)?$").is_match(name) {
                let error = Diagnostic::new(format!("`{name}` is not the name of a package")).at(path);
                let error = error.help("write one on each line, such as `python3-numpy`");
                return Err(Diagnostic { position: Some((index + 1, 1)), ..error });
            }
            names.push(name.to_owned());
        }
    }
    Ok(names)
}

/// The author's programs that judging needs.
fn sources(problem: &Problem) -> impl Iterator<Item = &Source> {
    let reference = problem.jury.reference.iter().filter(|_| matches!(problem.task, Task::Unit(_)));
    problem.judges().map(|judge| &judge.source).chain(reference)
}

fn lies_outside(problem: &Problem, path: &Path) -> bool {
    !path.strip_prefix(&problem.root).is_ok_and(|inner| !inner.starts_with(".."))
}

/// What the students' programs and the author's need, as the languages' own advice on installing names it.
fn debian_packages(
    problem: &Problem,
    languages: &Languages,
    warnings: &mut Vec<Diagnostic>,
) -> BTreeSet<String> {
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
            unit.suites
                .iter()
                .flat_map(|suite| suite.framework.debian_packages())
                .map(|name| name.to_string()),
        );
    }
    let allowed = names.into_iter().filter_map(|name| languages.named(name).ok());
    let authors = sources(problem)
        .chain(&problem.jury.reference)
        .filter_map(|source| languages.for_file(source.path()?));
    for language in allowed.chain(authors) {
        let own = language_packages(language);
        let warning = Diagnostic::new(format!("setup.sh does not know how to install {}", language.name))
            .help(format!("name its packages in the problem's {FOR_APT}"));
        if own.is_empty() && !warnings.contains(&warning) {
            warnings.push(warning);
        }
        packages.extend(own.into_iter().map(str::to_owned));
    }
    packages
}

fn language_packages(language: &Language) -> Vec<&str> {
    let advice = language.install.as_deref().and_then(|advice| advice.strip_prefix("sudo apt install "));
    let mut packages = Vec::from_iter(advice.unwrap_or_default().split_whitespace());
    match language.name.as_str() {
        // A compiler only recommends the C library that it cannot do without.
        "c" | "pascal" => packages.push("libc6-dev"),
        // A student may hand in a notebook.
        "python" => packages.push("python3-ipython"),
        "rust" => packages.extend(["rustc", "cargo", "libc6-dev"]),
        _ => {}
    }
    packages
}
