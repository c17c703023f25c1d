//! The one list of which of a problem's files are secret. The kit, the builds and all that a program is given obey it.
//!
//! It holds real paths, so a link changes nothing. Where two of them hold a file, the deeper one decides.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{ExitCode, MANIFEST, Parts, STARTER, Test};
use crate::language::Source;
use crate::submission::LIBRARIES;
use crate::support::diagnostic::Diagnostic;
use crate::support::file::{RealPath, identity};

/// What a folder of tests is called that students must not see.
pub(super) const SECRET_FOLDERS: [&str; 3] = ["secret", "hidden", "private"];
pub(super) const SOLUTIONS: &str = "solutions";

/// What a file or a folder is to the problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What students start from or build with.
    Given,
    /// A sample, or a public unit test, with its data.
    Shown,
    /// What a secret test gives the program.
    Input,
    /// What a secret test expects.
    Answer,
    /// A hidden unit test or its data, or anything else in a folder of secret tests.
    Hidden,
    Solution,
    /// A checker or an interactor. A kit cannot do without it, but no program is given it.
    Judge,
    /// A generator, a validator or the settings.
    Tool,
}

impl Role {
    pub fn is_secret(self) -> bool {
        !matches!(self, Self::Given | Self::Shown)
    }

    /// Says that the file at `path` is secret, and with `outcome` what follows from that.
    pub fn explain(self, path: &Path, outcome: &str) -> Diagnostic {
        let what = match self {
            Self::Given | Self::Shown => "is public",
            Self::Input => "belongs to a secret test",
            Self::Answer => "is the answer of a secret test",
            Self::Hidden => "is among the hidden tests",
            Self::Solution => "is a solution",
            Self::Judge => "judges the output",
            Self::Tool => "serves to make the tests",
        };
        Diagnostic::new(format!("this {what}, {outcome}")).at(path)
    }
}

#[derive(Default)]
pub struct Secrets {
    roles: HashMap<PathBuf, Role>,
    /// The folders in which nothing can be made public.
    vaults: Vec<PathBuf>,
}

impl Secrets {
    pub fn of(problem: &Parts) -> Self {
        let mut list = Self::default();
        let tests = Vec::from_iter(problem.tests.iter().chain(&problem.unanswered).filter(|it| it.is_pair()));
        let (samples, others): (Vec<&Test>, Vec<&Test>) = tests.into_iter().partition(|test| test.sample);
        let parts = others.iter().copied().chain(&problem.jury.invalid_inputs).flat_map(parts_of);
        let (in_place, linked): (Vec<_>, Vec<_>) = parts.partition(|(path, _)| is_real(path));

        // What is secret by where it lies comes first, so that nothing which names it can make it public.
        list.add_programs(problem);
        list.add_vaults(&problem.root);
        for (path, role) in in_place {
            list.roles.entry(path).or_insert(role);
        }
        for folder in [STARTER, "include", LIBRARIES] {
            list.publish(&problem.root.join(folder), Role::Given);
        }
        for (path, role) in &problem.origin.listed {
            if role.is_secret() {
                list.add(path, *role);
            } else {
                list.publish(path, *role);
            }
        }
        for sample in samples {
            for path in parts_of(sample).into_iter().map(|(path, _)| path).chain(named_by(sample)) {
                list.add_if_unknown(&path, Role::Shown);
            }
        }
        // A secret test may repeat a sample, or use the same data. Whatever else it leads to is secret.
        for (path, role) in linked {
            list.add(&path, role);
        }
        for path in others.into_iter().flat_map(named_by) {
            list.add_if_unknown(&path, Role::Input);
        }
        list
    }

    pub fn role(&self, path: &Path) -> Option<Role> {
        let real = path.real().ok()?;
        real.ancestors().find_map(|above| self.roles.get(above).copied())
    }

    /// Why it is secret, if it is.
    pub fn secret(&self, path: &Path) -> Option<Role> {
        self.role(path).filter(|role| role.is_secret()).or_else(|| self.twin(path))
    }

    /// Whether the problem has this very path as a test, a program or the like. What students start from is theirs.
    pub fn is_authors(&self, real: &Path) -> bool {
        self.roles.get(real).is_some_and(|&role| role != Role::Given)
    }

    /// A hard link leads nowhere, but is the same file. A sample may share its file with a secret test in that way.
    fn twin(&self, path: &Path) -> Option<Role> {
        if !crate::support::file::has_other_names(path) {
            return None;
        }
        let own = identity(path);
        let twins = Vec::from_iter(self.roles.iter().filter(|(other, _)| identity(other) == own));
        let is_sample = twins.iter().any(|(_, role)| **role == Role::Shown);
        let mut roles = twins.into_iter().map(|(_, role)| *role);
        roles.find(|role| role.is_secret() && !(is_sample && matches!(role, Role::Input | Role::Answer)))
    }

    fn add_programs(&mut self, problem: &Parts) {
        let jury = &problem.jury;
        let solutions = jury.solutions.iter().map(|solution| &solution.source).chain(&jury.reference);
        let planned = jury.plan.iter().map(|test| &test.generator);
        let groups: [(Vec<&Source>, Role); 3] = [
            (solutions.collect(), Role::Solution),
            (problem.judges().map(|judge| &judge.source).collect(), Role::Judge),
            (planned.chain(&jury.generator).chain(&jury.validators).collect(), Role::Tool),
        ];
        for (sources, role) in groups {
            for path in sources.into_iter().filter_map(Source::path) {
                // A program that is the whole folder says nothing of the files in it.
                if !path.real().is_ok_and(|real| problem.root.starts_with(real)) {
                    self.add(path, role);
                }
            }
        }
        self.add(&problem.root.join(MANIFEST), Role::Tool);
    }

    fn add_vaults(&mut self, root: &Path) {
        let mut vaults = vec![(root.join(SOLUTIONS), Role::Solution)];
        for name in SECRET_FOLDERS {
            vaults.extend([root.join(name), root.join("tests").join(name)].map(|path| (path, Role::Hidden)));
        }
        for (path, role) in vaults {
            self.add(&path, role);
            self.vaults.extend(path.real());
        }
    }

    /// The first word on a path stands.
    fn add(&mut self, path: &Path, role: Role) {
        if let Ok(real) = path.real() {
            self.roles.entry(real).or_insert(role);
        }
    }

    fn add_if_unknown(&mut self, path: &Path, role: Role) {
        if self.role(path).is_none_or(|known| !known.is_secret() && !role.is_secret()) {
            self.add(path, role);
        }
    }

    /// It may lie in a folder that is secret as a whole, as the tests beside a reference's sources do.
    fn publish(&mut self, path: &Path, role: Role) {
        if is_real(path) && !self.vaults.iter().any(|vault| path.starts_with(vault)) {
            self.add(path, role);
        }
    }
}

/// Whether no link is on the way to it.
fn is_real(path: &Path) -> bool {
    path.real().is_ok_and(|real| real == path)
}

/// A pair's own files and folders, each with the role that it has in a secret test.
pub(super) fn parts_of(test: &Test) -> Vec<(PathBuf, Role)> {
    let input = test.input.path();
    let mut parts = vec![(input.to_owned(), Role::Input)];
    parts.extend(test.files.iter().map(|folder| (folder.clone(), Role::Input)));
    parts.extend(test.answer.iter().chain(&test.expects.stderr).map(|it| (it.path().into(), Role::Answer)));
    parts.extend(test.expects.files.iter().map(|folder| (folder.clone(), Role::Answer)));
    let beside = [
        (!test.args.is_empty(), "args", Role::Input),
        (test.command.is_some(), "run", Role::Input),
        (matches!(test.expects.exit_code, ExitCode::Exactly(_)), "rc", Role::Answer),
    ];
    for (_, extension, role) in beside.into_iter().filter(|(has_it, ..)| *has_it) {
        parts.push((input.with_extension(extension), role));
    }
    parts
}

/// The files that a test's command line names, and those in its folder of files.
pub(super) fn named_by(test: &Test) -> Vec<PathBuf> {
    let named = test.command.iter().flat_map(|command| &command.files).map(|(_, path)| path.clone());
    named.chain(test.files.iter().flat_map(|folder| super::folder::files_under(folder))).collect()
}
