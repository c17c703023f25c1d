//! A repository is as late as the commits of its files, and its earlier commits are earlier attempts.
//!
//! Git runs in the sandbox, since a repository's settings are the student's and can name programs to start.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::Intake;
use crate::engine::Engine;
use crate::grading::gradebook::AttemptRule;
use crate::grading::grades::is_in_time;
use crate::grading::name::{file_name, join};
use crate::grading::roster::Group;
use crate::language::Tool;
use crate::results::Note;
use crate::runner::{Invocation, RunSpec, View};
use crate::submission::{self, Content, Item};
use crate::support::archive::{Budget, UnpackError};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{empty_input, memory_file, rewound};
use crate::support::text::{decode, escape_line};
use crate::support::units::{Limits, Size};

const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(30),
    wall: Duration::from_secs(60),
    memory: Size::mib(1024),
    output: Size::mib(256),
};
/// Of the commits that first bring a source after the deadline, so many are looked into for one problem.
const MOST_LATE_COMMITS: usize = 8;
/// These outrank the repository's own, so that git prints what is read here.
const SETTINGS: [&str; 5] = [
    "core.fsmonitor=false",
    "core.fileMode=false",
    "core.autocrlf=input",
    "log.showRoot=true",
    "color.ui=never",
];

/// The inner error is the repository's own fault.
type Reading<T> = Result<Result<T, String>>;

pub struct Git<'a> {
    engine: &'a Engine,
    tool: Tool,
}

struct Commit {
    id: String,
    time: Timestamp,
    /// Those that it changed.
    files: Vec<String>,
}

struct Repository<'a> {
    git: &'a Git<'a>,
    /// Its path in the download.
    origin: String,
    folder: PathBuf,
}

impl<'a> Git<'a> {
    /// None if it is not installed.
    pub fn find(engine: &'a Engine) -> Option<Self> {
        Some(Self { engine, tool: Tool::at(&Tool::on_path("git")?).ok()? })
    }
}

/// The path in the download of the repository that is the whole of the group's work, if one is.
pub fn repository_of(group: &Group) -> Option<String> {
    let [items] = Vec::from_iter(group.attempts.values())[..] else { return None };
    let mut origins = items.iter().filter_map(|item| item.origin.strip_suffix("/.git"));
    let holds_all = |origin: &&str| items.iter().all(|item| Path::new(&item.origin).starts_with(origin));
    origins.find(holds_all).map(str::to_owned)
}

/// Gives the group the times of its commits, and the earlier ones that may count. `root` is the download on disk, and
/// `scratch` lasts until the sources are written.
pub fn settle(group: &mut Group, origin: String, root: &Path, scratch: &Path, intake: &Intake) -> Result<()> {
    let Some(git) = &intake.git else {
        let error = Diagnostic::new("repositories are late by their commits, and git is not installed");
        return Err(error.help("install git, or grade without a deadline"));
    };
    let repository = Repository { git, folder: root.join(&origin), origin };
    let Err(why) = repository.add_attempts(group, scratch, intake)? else { return Ok(()) };
    let why = format!("git cannot read its commits: {why}");
    if intake.settings.attempt == AttemptRule::OnTime {
        // What lies in the folder may not be the commit that counts.
        let path = file_name(&repository.origin).to_owned();
        let item = Item { origin: repository.origin, path, content: Content::Unreadable(why) };
        group.attempts = [(None, vec![item])].into();
    } else if group.attempts.contains_key(&None) {
        group.first_mut().is_time_in_doubt = true;
        group.note(Note::Unreadable { file: repository.origin, why });
    }
    Ok(())
}

impl Repository<'_> {
    fn add_attempts(&self, group: &mut Group, scratch: &Path, intake: &Intake) -> Reading<()> {
        let (commits, uncommitted) = match (self.commits()?, self.uncommitted()?) {
            (Ok(commits), Ok(uncommitted)) => (commits, uncommitted),
            (Err(why), _) | (_, Err(why)) => return Ok(Err(why)),
        };
        // A time from the platform outranks those of commits, which come from the student's own clock.
        if let Some(items) = group.attempts.remove(&None) {
            self.time_files(group, &items, &commits, &uncommitted, intake);
            let latest = group.file_times.values().max().copied();
            group.attempts.insert(latest.or(commits.first().map(|commit| commit.time)), items);
        }
        if intake.settings.attempt == AttemptRule::Latest {
            return Ok(Ok(()));
        }
        let latest = group.attempts.keys().copied().max().flatten();
        for index in candidates(group, latest, &commits, intake) {
            let commit = &commits[index];
            // The last commit is what lies in the folder, and no earlier one can have come after that.
            if (index > 0 || !uncommitted.is_empty()) && Some(commit.time) < latest {
                match self.files_of(commit, scratch)? {
                    Ok(items) => _ = group.attempts.entry(Some(commit.time)).or_insert(items),
                    Err(why) => return Ok(Err(why)),
                }
            }
        }
        Ok(Ok(()))
    }

    /// Each source is as late as its last commit. One that differs from that has only its own time, as any file has.
    fn time_files(
        &self,
        group: &mut Group,
        items: &[Item],
        commits: &[Commit],
        uncommitted: &HashSet<String>,
        intake: &Intake,
    ) {
        let mut committed = HashMap::new();
        for commit in commits.iter().rev() {
            for file in commit.files.iter().filter(|file| !uncommitted.contains(*file)) {
                committed.insert(join(&self.origin, file), commit.time);
            }
        }
        for item in items.iter().filter(|item| intake.may_be_code(&item.path)) {
            let Some(file) = item.file() else { continue };
            let time = committed.get(&item.origin).copied();
            group.first_mut().is_time_in_doubt |= time.is_none();
            let changed = || Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok();
            group
                .file_times
                .insert(item.origin.clone(), time.or_else(changed).unwrap_or_else(Timestamp::now));
        }
    }

    /// The newest comes first. Work on another branch came when it was merged.
    fn commits(&self) -> Reading<Vec<Commit>> {
        let arguments = "log --first-parent -m --no-renames --no-show-signature --encoding=UTF-8 --name-only -z \
                         --format=/%H/%ct HEAD --";
        Ok(self.run(arguments)?.and_then(|printed| {
            let mut commits: Vec<Commit> = Vec::new();
            for field in fields(&printed) {
                // No file's path starts with a slash.
                if let Some(head) = field.strip_prefix('/') {
                    commits.push(parse_head(head).ok_or("a commit has no time")?);
                } else if let Some(commit) = commits.last_mut() {
                    commit.files.push(field);
                }
            }
            Ok(commits)
        }))
    }

    /// The files that differ from the last commit.
    fn uncommitted(&self) -> Reading<HashSet<String>> {
        let printed =
            self.run("status --porcelain -z --no-renames --untracked-files=all --ignore-submodules")?;
        let path = |entry: String| Some(entry.get("XY ".len()..)?.to_owned());
        Ok(printed.map(|printed| fields(&printed).filter_map(path).collect()))
    }

    fn files_of(&self, commit: &Commit, scratch: &Path) -> Reading<Vec<Item>> {
        let packed = match self.run(&format!("archive --format=tar {}", commit.id))? {
            Ok(packed) => packed,
            Err(why) => return Ok(Err(why)),
        };
        let (file, folder) = (scratch.join("commit.tar"), scratch.join(&commit.id));
        atomic::put(&file, packed)?;
        let mut items = match submission::unpack(&file, &folder, &mut Budget::default()) {
            Ok(items) => items,
            Err(UnpackError::Archive(refusal)) => return Ok(Err(refusal.message)),
            Err(UnpackError::Machine(ours)) => return Err(ours),
        };
        for item in &mut items {
            item.origin = format!("{}@{:.7}/{}", self.origin, commit.id, item.origin);
        }
        Ok(Ok(items))
    }

    /// What git prints. It sees this repository, and no other student's.
    fn run(&self, arguments: &str) -> Reading<Vec<u8>> {
        let Git { engine, tool } = self.git;
        let mut argv: Vec<OsString> = vec![tool.program.clone().into(), "--no-optional-locks".into()];
        argv.extend([
            "-C".into(),
            self.folder.clone().into(),
            "--git-dir=.git".into(),
            "--work-tree=.".into(),
        ]);
        argv.extend(SETTINGS.iter().flat_map(|setting| ["-c".into(), setting.into()]));
        argv.extend(arguments.split_whitespace().map(OsString::from));
        let mut spec = RunSpec::new(argv, LIMITS);
        spec.env.push(("GIT_CONFIG_NOSYSTEM".into(), "1".into()));
        let view = View::new(tool.needs.iter().cloned().chain([self.folder.clone()]), &engine.hidden);

        let output = memory_file()?;
        let invocation = Invocation::new(spec, &Arc::new(view));
        let outcome =
            engine.runner.run(&invocation, &empty_input()?, Some(&output), &engine.interrupt)?.outcome;
        if engine.interrupt.is_cancelled() {
            return Err(Diagnostic::new("interrupted"));
        } else if !outcome.succeeded() {
            let said = outcome.stderr.split(|&byte| byte == b'\n').next().filter(|line| !line.is_empty());
            return Ok(Err(said.map_or("it went over a limit".to_owned(), escape_line)));
        }
        let mut printed = Vec::new();
        rewound(&output)?.read_to_end(&mut printed).context("read what git printed", &self.folder)?;
        Ok(Ok(printed))
    }
}

/// By their places: for each deadline that the latest work misses, the last commit before it, and the first ones after it
/// that bring a source.
fn candidates(
    group: &Group,
    latest: Option<Timestamp>,
    commits: &[Commit],
    intake: &Intake,
) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for problem in &intake.problems {
        let is_on_time = |time| is_in_time(time, &group.members, &problem.name, &intake.settings);
        if latest.is_some_and(is_on_time) {
            continue;
        }
        let late = commits.iter().position(|commit| is_on_time(commit.time)).unwrap_or(commits.len());
        found.extend((late < commits.len()).then_some(late));
        let mut known: HashSet<&String> = commits[late..].iter().flat_map(|commit| &commit.files).collect();
        let bring_source = (0..late).rev().filter(|&index| {
            let before = known.len();
            known.extend(commits[index].files.iter().filter(|file| intake.may_be_work(file)));
            known.len() > before
        });
        found.extend(bring_source.take(MOST_LATE_COMMITS));
    }
    found
}

fn fields(printed: &[u8]) -> impl Iterator<Item = String> {
    let fields = printed.split(|&byte| byte == 0).map(|field| field.strip_prefix(b"\n").unwrap_or(field));
    fields.filter(|field| !field.is_empty()).map(|field| decode(field).text.into_owned())
}

/// `ID/SECONDS`
fn parse_head(head: &str) -> Option<Commit> {
    let (id, seconds) =
        head.split_once('/').filter(|(id, _)| id.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    let time = Timestamp::from_second(seconds.parse().ok()?).ok()?;
    Some(Commit { id: id.to_owned(), time, files: Vec::new() })
}
