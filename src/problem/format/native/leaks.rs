//! Keeps what is secret out of all that a program is given: a test's files, a rule's, `include/` and `lib/`.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::problem::secrets::{SOLUTIONS, named_by, parts_of};
use crate::problem::{Check, Parts, Role, Secrets, Test, TestKind, folder};
use crate::support::diagnostic::Result;
use crate::support::file::RealPath;

/// Fails where a problem gives a program a secret, since doing without it would change the tests.
pub fn close(problem: &mut Parts) -> Result<()> {
    let mut tests = problem.tests.clone();
    let mut warnings = Vec::new();
    let secrets = LazyCell::new(|| Secrets::of(problem));
    for path in problem.requirements.includes.iter().flat_map(|(_, folder)| folder::files_under(folder)) {
        refuse(&path, secrets.secret(&path), "every program is built with it")?;
    }
    for test in &mut tests {
        if let TestKind::Rule(rule) = &mut test.kind {
            if let Check::Command { files, .. } = &mut Arc::make_mut(rule).check {
                files.retain(|file| !means_students(file, &secrets));
                for (_, path) in files {
                    refuse(path, secrets.secret(path), &format!("students see what {} says", test.name))?;
                }
            }
            continue;
        }
        if let Some(command) = test.command.as_mut().filter(|command| !command.files.is_empty()) {
            command.files.retain(|file| !means_students(file, &secrets));
        }
        for path in shown_links(test) {
            if let Some(role) = secrets.secret(&path).filter(|_| test.sample) {
                let warning = role.explain(&path, &format!("so students do not see the test {}", test.name));
                warnings.push(warning.help("if they may, put a copy in the place of the link"));
                test.sample = false;
            }
        }
        for path in named_by(test) {
            // A secret test has secret data, and its command line may run one of the author's tools.
            let is_leak = |role: &Role| test.sample || matches!(role, Role::Answer | Role::Solution);
            let outcome = format!("the test {} gives it to the program", test.name);
            refuse(&path, secrets.secret(&path).filter(is_leak), &outcome)?;
        }
    }
    drop(secrets);
    problem.tests = tests;
    problem.diagnostics.warnings.extend(warnings);
    Ok(())
}

fn refuse(path: &Path, secret: Option<Role>, outcome: &str) -> Result<()> {
    let Some(role) = secret else { return Ok(()) };
    Err(role
        .explain(path, &format!("but {outcome}"))
        .help("leave it out, or use a copy that students may see"))
}

/// A line that says `calc.py` means the student's file, also where the reference has that name.
fn means_students((name, path): &(PathBuf, PathBuf), secrets: &Secrets) -> bool {
    !name.starts_with(SOLUTIONS) && !path.is_symlink() && secrets.secret(path) == Some(Role::Solution)
}

/// What feedback would show of a sample, as far as it lies somewhere else.
fn shown_links(test: &Test) -> Vec<PathBuf> {
    if !test.sample {
        return Vec::new();
    }
    let mut paths = Vec::from_iter(parts_of(test).into_iter().map(|(path, _)| path));
    paths.extend(test.expects.files.iter().flat_map(|folder| folder::files_under(folder)));
    paths.retain(|path| path.real().is_ok_and(|real| real != *path));
    paths
}
