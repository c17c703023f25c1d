//! Notices when a file that a judging rests on is saved.
//!
//! Folders are watched, never files: many editors save by renaming a new file over the old one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::problem::{Problem, Task};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::RealPath;

/// One save is several events, and is over when there has been none for this long.
const QUIET: Duration = Duration::from_millis(60);
const MANIFESTS: [&str; 3] = ["problem.toml", "problem.yaml", "problem.xml"];
/// What compilers leave in a solution's folder.
const BUILDS: [&str; 5] = ["target", "build", "__pycache__", "node_modules", "a.out"];

pub struct Watch {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// Files and folders in which any change counts.
    paths: BTreeSet<PathBuf>,
    /// Folders in which a file that comes or goes may be a test. Writing to one, such as a log, does not count.
    homes: BTreeSet<PathBuf>,
}

impl Watch {
    pub fn new() -> Result<Self> {
        let (sender, events) = channel();
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(sender, config).map_err(trouble)?;
        Ok(Self { watcher, events, paths: BTreeSet::new(), homes: BTreeSet::new() })
    }

    /// Files or folders, which need not exist. Of a link, both ends count.
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut folders = BTreeSet::new();
        for path in paths {
            let path = std::path::absolute(&path).unwrap_or(path);
            let parent = path.parent().and_then(|parent| parent.real().ok());
            let named = parent.zip(path.file_name()).map(|(parent, name)| parent.join(name));
            for path in named.into_iter().chain(path.real()) {
                folders.extend(path.parent().map(Path::to_owned));
                let inner = walkdir::WalkDir::new(&path).into_iter();
                let inner = inner.filter_entry(|it| {
                    it.file_type().is_dir() && (it.depth() == 0 || !is_ignored(it.file_name()))
                });
                folders.extend(inner.flatten().map(walkdir::DirEntry::into_path));
                self.paths.insert(path);
            }
        }
        let mut watched =
            folders.iter().map(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive));
        // A folder may have gone since it was listed.
        let is_limit = |error: &notify::Error| matches!(error.kind, notify::ErrorKind::MaxFilesWatch);
        watched.find_map(|it| it.err().filter(is_limit)).map_or(Ok(()), |error| Err(trouble(error)))
    }

    /// Its settings, its tests and the programs that judge them.
    pub fn add_problem(&mut self, problem: &Problem) -> Result<()> {
        let tests = || problem.tests.iter().chain(&problem.unanswered);
        let homes = tests().filter_map(|test| test.input.path().parent()).chain([problem.root.as_path()]);
        // Unpacked copies go at the end of every round, which is no reason for another.
        let is_lasting =
            |path: &Path| !problem.origin.scratch.iter().any(|copy| path.starts_with(copy.path()));
        self.homes.extend(homes.filter(|home| is_lasting(home)).map(Path::to_owned));
        let mut paths = Vec::new();
        for test in tests() {
            let input = test.input.path();
            paths.push(input.to_owned());
            paths.extend(["args", "run", "rc", "err", "after"].map(|part| input.with_extension(part)));
            paths.extend(test.answer.as_ref().map(|answer| answer.path().to_owned()));
            paths.extend(test.files.clone());
        }
        paths.extend(
            MANIFESTS.iter().chain(&["tests", "data", "include"]).map(|name| problem.root.join(name)),
        );
        if let Task::Unit(unit) = &problem.task {
            paths.extend(unit.suites.iter().flat_map(|suite| &suite.files).map(|file| file.path.clone()));
        }
        paths.extend(problem.judges().filter_map(|checker| checker.source.path()).map(Path::to_owned));
        // Of the secrets, one that is a file may be the problem's zip.
        let archives = problem
            .origin
            .secrets
            .iter()
            .filter(|it| it.is_file() && crate::support::archive::is_archive(it));
        self.add(paths.into_iter().chain(archives.cloned()).filter(|path| is_lasting(path)))
    }

    /// A place that an error points at: mending it, or anything beside it, is worth another try.
    pub fn add_fault(&mut self, path: &Path) -> Result<()> {
        self.homes.extend(path.parent().and_then(|parent| parent.real().ok()));
        self.add(
            MANIFESTS
                .iter()
                .map(|name| path.with_file_name(name))
                .chain(path.is_file().then(|| path.to_owned())),
        )
    }

    /// Waits for a save, cancels `round` at once, and returns when the save is over. Also returns if it is cancelled.
    pub fn wait(&mut self, round: &Cancel) {
        loop {
            match self.events.recv_timeout(QUIET) {
                Ok(Ok(event)) if self.matters(&event) => round.cancel(),
                Err(RecvTimeoutError::Disconnected) => return,
                _ if round.is_cancelled() => break,
                _ => {}
            }
        }
        let deadline = Instant::now() + 10 * QUIET;
        while self.events.recv_timeout(QUIET).is_ok() && Instant::now() < deadline {}
    }

    fn matters(&self, event: &Event) -> bool {
        let comes_or_goes = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let matters = |path: &PathBuf| {
            let is_inside = path.ancestors().any(|above| self.paths.contains(above));
            let is_newcomer = comes_or_goes && path.parent().is_some_and(|home| self.homes.contains(home));
            self.paths.contains(path)
                || ((is_inside || is_newcomer) && !path.file_name().is_some_and(is_ignored))
        };
        event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(matters))
    }
}

/// What editors and compilers leave around.
fn is_ignored(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with(['.', '#']) || name.ends_with('~') || BUILDS.contains(&&*name)
}

fn trouble(error: notify::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot watch for changes: {error}"))
        .help("close other watchers, or raise the limits under fs.inotify with sysctl")
}
