//! Finds the tests in a folder, in whichever of the usual layouts they lie.

mod command;
mod name;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub use name::{FileRole, Part, Sign, classify, is_sample, role_of_folder};

use super::folder::{self, MAX_DEPTH, MAX_ENTRIES, MAX_TESTS};
use super::{CommandLine, ExitCode, Expectations, Test};
use crate::problem::config::SIZE_LIMIT;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::slashed;
use crate::support::{Data, digest, text};

#[derive(Default)]
pub struct Found {
    /// Samples first, then in natural order. Some may have no answer.
    pub tests: Vec<Test>,
    pub faults: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// The links that were followed.
    pub links: Vec<PathBuf>,
}

/// The files that share a test's name.
type TestFiles = Vec<(FileRole, Sign, PathBuf)>;

/// The tests under `base`, leaving out its folders named in `except`. Command lines name files from `root`.
pub fn find(root: &Path, base: &Path, except: &[&str]) -> Result<Found> {
    let mut found = Found::default();
    let mut named: Vec<(String, TestFiles)> = found.walk(base, except)?.into_iter().collect();
    named.sort_unstable_by(|(a, _), (b, _)| alphanumeric_sort::compare_str(a, b).then_with(|| a.cmp(b)));
    let mut commands = HashMap::new();
    for (name, parts) in &mut named {
        weed(name, parts);
        if let Some((_, path)) = with_role(parts, FileRole::Command).next() {
            commands.insert(name.clone(), command::read(path, root)?);
        }
    }
    // A file that a command line names is data for the program to open, and nobody's standard input by that alone.
    let data: HashSet<&PathBuf> =
        commands.values().flat_map(|command| &command.files).map(|(_, path)| path).collect();
    for (name, parts) in &mut named {
        let is_test = !commands.contains_key(name) && has_outcome(parts);
        parts.retain(|(role, _, path)| is_test || *role != FileRole::Input || !data.contains(path));
    }
    let paired = named.iter().filter(|(_, parts)| with_role(parts, FileRole::Answer).next().is_some());
    let signs_in_use =
        paired.filter_map(|(_, parts)| Some(with_role(parts, FileRole::Input).next()?.0)).collect();
    for (name, parts) in &named {
        found.pair(name, parts, commands.remove(name), &signs_in_use)?;
    }
    if found.tests.len() > MAX_TESTS {
        return Err(folder::too_many(base));
    }
    found.tests.sort_by_key(|test| !test.sample);
    Ok(found)
}

fn with_role(parts: &TestFiles, wanted: FileRole) -> impl Iterator<Item = (Sign, &PathBuf)> {
    parts.iter().filter(move |(role, ..)| *role == wanted).map(|(_, sign, path)| (*sign, path))
}

/// Whether the parts say what a run should print or write.
fn has_outcome(parts: &TestFiles) -> bool {
    parts.iter().any(|(role, ..)| matches!(role, FileRole::Answer | FileRole::After))
}

/// Drops the files that only look like parts of a test: programs, libraries and notes.
fn weed(name: &str, parts: &mut TestFiles) {
    parts.sort_unstable_by(|a, b| (a.1, &a.2).cmp(&(b.1, &b.2)));
    let inputs: Vec<Sign> = with_role(parts, FileRole::Input).map(|(sign, _)| sign).collect();
    let has_sure_input = inputs.first().is_some_and(|&sign| sign != Sign::Bare);
    let is_plain_pair = has_sure_input && parts.len() == 2;
    // Installers end in `.run` too, logs in `.err`, and Windows resources in `.rc`.
    let is_test = has_sure_input || has_outcome(parts);
    let has_exit_code = with_role(parts, FileRole::ExitCode).next().is_some();
    let has_command = with_role(parts, FileRole::Command).next().is_some();
    let has_bare_answer = with_role(parts, FileRole::Answer).any(|(sign, _)| sign == Sign::Bare);
    let file = name.rsplit('/').next().unwrap_or(name);
    let numbered = file.contains(|c: char| c.is_ascii_digit());
    parts.retain(|(role, sign, path)| match (role, sign) {
        (FileRole::Input, Sign::Bare) => {
            !has_sure_input
                && (numbered || has_bare_answer)
                && (is_number(file) || !folder::is_compiled(path))
        }
        (FileRole::Answer, Sign::Bare) => !inputs.is_empty() || is_number(file),
        (FileRole::Answer, _) => has_command || (is_plain_pair && file != "a") || !folder::is_compiled(path),
        (FileRole::Command, _) => is_test || has_exit_code,
        (FileRole::ExitCode | FileRole::Stderr, _) => is_test || has_command,
        _ => true,
    });
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Found {
    fn walk(&mut self, base: &Path, except: &[&str]) -> Result<HashMap<String, TestFiles>> {
        let relative = |path: &Path| {
            let parts = path.strip_prefix(base).into_iter().flatten();
            parts.map(|part| text::escape_line(part.as_encoded_bytes())).collect::<Vec<_>>().join("/")
        };
        let mut named: HashMap<String, TestFiles> = HashMap::new();
        let mut walk = WalkDir::new(base).min_depth(1).follow_links(true).into_iter();
        for count in 0.. {
            let entry = match walk.next() {
                None => break,
                Some(_) if count >= MAX_ENTRIES => return Err(folder::too_many(base)),
                Some(Ok(entry)) => entry,
                Some(Err(error)) => {
                    let path = error.path().unwrap_or(base).to_owned();
                    self.cannot_enter(&path, &relative(&path), error);
                    continue;
                }
            };
            let kind = entry.file_type();
            let inner = relative(entry.path());
            let ignored =
                folder::is_ignored(entry.file_name()) || (kind.is_dir() && except.contains(&&*inner));
            let part = if ignored { None } else { classify(&inner, kind.is_dir()) };
            if entry.path_is_symlink() && !ignored && (kind.is_dir() || part.is_some()) {
                self.links.push(entry.path().to_owned());
            }
            if kind.is_dir() && (ignored || part.is_some()) {
                walk.skip_current_dir();
            } else if kind.is_dir() && entry.depth() > MAX_DEPTH {
                return Err(folder::too_deep(entry.path()));
            }
            match part {
                Some(Part { test, role, sign }) if kind.is_file() || kind.is_dir() => {
                    named.entry(test).or_default().push((role, sign, entry.into_path()));
                }
                Some(part) if part.sign != Sign::Bare => {
                    self.faults
                        .push(Diagnostic::new("this part of a test is not a regular file").at(entry.path()));
                }
                _ => {}
            }
        }
        Ok(named)
    }

    /// Where tests may be lost the problem has a fault. A loop loses none.
    fn cannot_enter(&mut self, path: &Path, inner: &str, error: walkdir::Error) {
        if path.file_name().is_some_and(folder::is_ignored) {
            return;
        }
        let Some(cause) = error.into_io_error() else {
            let warning = Diagnostic::new("this link leads back to a folder above it, and is ignored");
            return self.warnings.push(warning.at(path));
        };
        if !path.is_symlink() || cause.kind() == ErrorKind::PermissionDenied {
            return self.faults.extend(Err::<(), _>(cause).context("read the tests", path).err());
        }
        let broken = Diagnostic::new("this link leads nowhere").at(path).help("mend it, or remove it");
        match classify(inner, false) {
            Some(part) if part.sign != Sign::Bare || cause.kind() == ErrorKind::NotFound => {
                self.faults.push(broken)
            }
            _ => self.warnings.push(broken),
        }
    }

    fn pair(
        &mut self,
        name: &str,
        parts: &TestFiles,
        command: Option<CommandLine>,
        signs_in_use: &BTreeSet<Sign>,
    ) -> Result<()> {
        let part = |role| with_role(parts, role).next().map(|(_, path)| path);
        let answer = the_one(parts, FileRole::Answer, "answers")?.map(|(_, path)| path.clone());
        let start = part(FileRole::Command).or(part(FileRole::Args).filter(|_| has_outcome(parts)));
        let input = match (the_one(parts, FileRole::Input, "inputs")?, start) {
            (Some((sign, input)), _) if !has_outcome(parts) && self.is_no_test(sign, input, signs_in_use) => {
                return Ok(());
            }
            (Some((_, input)), _) => Data::from(input.clone()),
            (None, Some(start)) => Data::in_memory(start, b""),
            (None, None) => {
                self.warnings.extend(parts.iter().map(|(role, _, path)| stray(*role, path)));
                return Ok(());
            }
        };
        let exit_code = part(FileRole::ExitCode).map(|path| read_exit_code(path)).transpose()?;
        self.tests.push(Test {
            name: if name.is_empty() { folder::name_of(input.path()) } else { name.to_owned() },
            sample: is_sample(name),
            input,
            answer: answer.map(Into::into),
            expects: Expectations {
                exit_code: exit_code.unwrap_or_default(),
                stderr: part(FileRole::Stderr).cloned().map(Data::from),
                files: part(FileRole::After).cloned(),
            },
            args: part(FileRole::Args).map_or(Ok(Vec::new()), |path| read_args(path))?,
            command,
            files: part(FileRole::Files).cloned(),
            ..Test::default()
        });
        Ok(())
    }

    /// Whether a file with no answer only happens to look like an input.
    fn is_no_test(&mut self, sign: Sign, input: &Path, signs_in_use: &BTreeSet<Sign>) -> bool {
        if sign <= Sign::Folder || signs_in_use.contains(&sign) {
            return false;
        }
        if sign == Sign::Bare {
            return !(signs_in_use.is_empty() && is_number(&folder::name_of(input)));
        }
        if !signs_in_use.is_empty() {
            let warning =
                Diagnostic::new("this file has no answer and is not named like the tests, so is ignored");
            self.warnings.push(warning.at(input));
        }
        !signs_in_use.is_empty()
    }
}

fn stray(role: FileRole, path: &Path) -> Diagnostic {
    let what = if role == FileRole::Answer { "answer" } else { "part of a test" };
    Diagnostic::new(format!("this {what} has no input, and is ignored")).at(path)
}

fn read_exit_code(path: &Path) -> Result<ExitCode> {
    let code = text::read(path, SIZE_LIMIT)?.trim().parse().map_err(|_| {
        Diagnostic::new("this is not an exit code").at(path).help("write one number, from 0 to 255")
    })?;
    Ok(ExitCode::Exactly(code))
}

/// The file in this role. There may be several, if they agree.
fn the_one<'a>(parts: &'a TestFiles, role: FileRole, plural: &str) -> Result<Option<(Sign, &'a PathBuf)>> {
    let mut files = with_role(parts, role);
    let Some((sign, first)) = files.next() else { return Ok(None) };
    for (_, other) in files {
        if !agree(first, other)? {
            let shown = |path| crate::support::diagnostic::shorten(path).display();
            let message =
                format!("a test has two {plural} that differ: {} and {}", shown(first), shown(other));
            return Err(Diagnostic::new(message).at(other).help("remove or rename the one that is wrong"));
        }
    }
    Ok(Some((sign, first)))
}

/// Whether the files hold the same bytes, or the same text however it was saved.
fn agree(first: &Path, second: &Path) -> Result<bool> {
    if digest::of_tree(first)? == digest::of_tree(second)? {
        return Ok(true);
    }
    Ok(match (text::read(first, SIZE_LIMIT), text::read(second, SIZE_LIMIT)) {
        (Ok(first), Ok(second)) => first.trim_end() == second.trim_end(),
        _ => false,
    })
}

fn read_args(path: &Path) -> Result<Vec<String>> {
    shlex::split(&text::read(path, SIZE_LIMIT)?).filter(|words| !words.concat().contains('\0')).ok_or_else(
        || {
            Diagnostic::new("these arguments cannot be split into words")
                .at(path)
                .help("write them as for a shell, and close every quote")
        },
    )
}

/// Where an answer to `test` would pair up with it: named like that of `model`, a complete test, if that works.
pub fn answer_path(base: &Path, test: &Test, model: Option<&Test>) -> PathBuf {
    let part_of = |path: &Path| classify(&slashed(path.strip_prefix(base).ok()?), false);
    let name = part_of(test.input.path()).map(|part| part.test);
    let pairs_up = |path: &PathBuf| {
        part_of(path).is_some_and(|part| part.role == FileRole::Answer && Some(&part.test) == name.as_ref())
    };
    let imitation = model.and_then(|model| {
        let answer = slashed(model.answer.as_ref()?.path().strip_prefix(base).ok()?);
        let shared = model.name.char_indices().zip(test.name.chars()).find(|((_, a), b)| a != b);
        let start = shared.map_or(0, |((start, _), _)| start);
        let (before, after) = answer.rsplit_once(&model.name[start..])?;
        Some(base.join([before, &test.name[start..], after].concat()))
    });
    let beside = test.input.path().with_extension("out");
    let plain = match name.as_deref() {
        Some("") => base.join("output.txt"),
        _ => base.join(format!("{}.out", test.name)),
    };
    imitation.into_iter().chain([beside.clone(), plain]).find(pairs_up).unwrap_or(beside)
}
