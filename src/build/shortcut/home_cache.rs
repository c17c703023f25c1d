//! What a tool keeps in `~/.cache`. Every run has a new home, so the tool would otherwise make it anew each time.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use walkdir::WalkDir;

use super::{Build, Saving};
use crate::build::job::Job;
use crate::build::key::BuildKey;
use crate::build::program::environment;
use crate::build::toolchain::Once;
use crate::submission::bundle::Bundle;
use crate::support::file::head;
use crate::support::units::Limits;

const CACHE: &str = ".cache";
const SAVING: &str = "saving.json";

/// Filling a cache may take as long as many builds.
const TIME: Duration = Duration::from_secs(300);

/// By their keys. One that cannot be made is not tried again.
pub type HomeCaches = Once<String, Option<Arc<HomeCache>>>;

/// A program can only read it, so nothing passes through it to the next.
pub struct HomeCache {
    pub folder: PathBuf,
    /// Their paths from the folder, which are their paths from a home too.
    pub files: Vec<PathBuf>,
    pub saving: Saving,
}

impl HomeCache {
    /// What `command` leaves, when it is run with nothing of any submission's.
    pub fn of(build: &Build, command: Vec<String>) -> Option<Arc<Self>> {
        let language = &build.project.language;
        let env = environment(Some(language), build.tools);
        let key = BuildKey { command: &command, env: &env, ..BuildKey::new(&Bundle::default(), build.tools) }
            .name();
        build.builder.shortcuts.home_caches.get(key.clone(), || {
            let limits = Limits { cpu: TIME, wall: 2 * TIME, ..language.compile_limits };
            let job = Job::new(command, env, limits, build.view_with([]));
            let folder = build.builder.cache.find(&key).or_else(|| fill(build, &job, &key))?;
            let saving = serde_json::from_slice(&fs::read(folder.join(SAVING)).ok()?).ok()?;
            let entries = WalkDir::new(folder.join(CACHE)).into_iter().flatten();
            let files = entries.filter(|entry| entry.file_type().is_file());
            let files =
                files.filter_map(|file| Some(file.path().strip_prefix(&folder).ok()?.into())).collect();
            Some(Arc::new(Self { folder, files, saving }))
        })
    }
}

/// Runs the job a second time with what it left, to learn how much that saves.
fn fill(build: &Build, job: &Job, key: &str) -> Option<PathBuf> {
    let builder = build.builder;
    let run = |home: &Bundle| {
        let finished = job.run(&*builder.runner, home, &builder.interrupt);
        finished.inspect_err(|error| log::debug!("{:?} left no cache: {error:?}", job.command)).ok()
    };
    let cold = run(&Bundle::default())?;
    let mut home = Bundle::default();
    for name in cold.files().ok()?.into_iter().filter(|name| name.starts_with(CACHE)) {
        let file = cold.open(&name).ok()??;
        home.files.insert(name, head(&file, usize::MAX));
    }
    let saving = Saving::between(&cold.outcome, &run(&home)?.outcome);
    home.files.insert(SAVING.into(), serde_json::to_vec(&saving).ok()?);
    builder.cache.store(key, |draft| home.write(draft)).ok()
}
