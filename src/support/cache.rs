//! What is kept between runs: builds, and answers that are slow to find. Any of it may be deleted.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{self, RealPath};
use crate::support::units::Size;
use crate::support::{atomic, digest};

/// Only these are ever deleted, so `$JUDGE_CACHE_DIR` may name a folder that holds other things too.
const PARTS: [&str; 4] = ["builds", "memos", "problems", "tmp"];

/// Marks a folder whose parts are ours. Every `judge` that uses the cache holds it with a shared lock.
const LOCK: &str = "judge.lock";

/// Lists an entry's files with their digests, so that a damaged entry is rebuilt and not blamed on a submission.
const MANIFEST: &str = ".manifest";

/// A larger file is known by its size and its time of modification. Only the precompiled header is likely to be
/// one, and reading it whole would cost much of what it saves.
const MAX_DIGESTED: Size = Size::mib(32);

/// Whatever the umask: a program may run as another user.
const BUILD_MODE: u32 = 0o755;

/// Removes the build that is stored under its key, when it is dropped.
#[derive(Debug)]
pub struct Lease {
    pub key: String,
    folder: PathBuf,
}

impl Drop for Lease {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

pub struct Cache {
    root: PathBuf,
    limit: Size,
    lock: File,
    grown: AtomicBool,
    /// Stands in for a cache that cannot be written.
    temporary: Option<TempDir>,
}

impl Cache {
    /// The warning says that the usual place could not be used.
    pub fn open(limit: Size) -> Result<(Self, Option<Diagnostic>)> {
        let chosen = std::env::var_os("JUDGE_CACHE_DIR").filter(|it| !it.is_empty()).map(PathBuf::from);
        let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("judge"));
        let root =
            chosen.or_else(usual).ok_or_else(|| Diagnostic::new("there is no home folder for a cache"));
        match root.and_then(|root| Self::at(&root, limit)) {
            Ok(cache) => Ok((cache, None)),
            Err(error) => {
                let folder = tempfile::Builder::new().prefix("judge-cache-").tempdir();
                let folder = folder.context("make a temporary folder", std::env::temp_dir())?;
                let mut cache = Self::at(folder.path(), limit)?;
                cache.temporary = Some(folder);
                Ok((cache, Some(error.help("builds are not kept; JUDGE_CACHE_DIR names another place"))))
            }
        }
    }

    pub fn at(root: &Path, limit: Size) -> Result<Self> {
        let open = || {
            let shared = !root.join(LOCK).exists() && PARTS.iter().any(|part| root.join(part).exists());
            let root = if shared { root.join("judge") } else { root.to_owned() };
            fs::create_dir_all(&root)?;
            let lock = File::options().create(true).append(true).read(true).open(root.join(LOCK))?;
            // A file system without locks only loses the protection from a concurrent `judge clean`.
            let _ = lock.lock_shared();
            make_parts(&root)?;
            // Shows at once whether the place is writable, and has room.
            tempfile::tempfile_in(root.join("tmp"))
                .and_then(|mut file| std::io::Write::write_all(&mut file, b"!"))?;
            Ok::<_, std::io::Error>((root.real()?, lock))
        };
        let (root, lock) = open().context("use the cache", root)?;
        Ok(Self { root, limit, lock, grown: AtomicBool::new(false), temporary: None })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A file on disk with no name, for what is too large to hold in memory.
    pub fn scratch_file(&self) -> Result<File> {
        let file =
            tempfile::tempfile_in(self.root.join("tmp")).context("make a temporary file", &self.root)?;
        file::let_all_read(&file).context("make a temporary file", &self.root)?;
        Ok(file)
    }

    pub fn scratch_folder(&self) -> Result<TempDir> {
        TempDir::new_in(self.root.join("tmp")).context("make a temporary folder", &self.root)
    }

    /// A key that nobody else has, for a build that is not to be kept.
    pub fn lease(&self) -> Lease {
        let key = format!("{:032x}", fastrand::u128(..));
        Lease { folder: self.root.join("builds").join(&key), key }
    }

    /// The folder of a whole build.
    pub fn find(&self, key: &str) -> Option<PathBuf> {
        let found = self.whole_build(key);
        log::debug!("build cache {}: {key}", if found.is_some() { "hit" } else { "miss" });
        found
    }

    /// Whether a folder that [`find`](Self::find) or [`store`](Self::store) gave is still as it was.
    pub fn is_whole(&self, folder: &Path) -> bool {
        self.whole_build(super::path::file_name(folder)).is_some()
    }

    fn whole_build(&self, key: &str) -> Option<PathBuf> {
        let entry = self.root.join("builds").join(key);
        // Windows sets the time only of a file that is open for writing.
        let manifest = File::options().read(true).write(cfg!(windows)).open(entry.join(MANIFEST)).ok()?;
        let listed: Vec<(String, String)> =
            serde_json::from_reader(std::io::BufReader::new(&manifest)).ok()?;
        let is_whole = |(name, expected): &(String, String)| {
            fingerprint(&entry.join(name)).is_ok_and(|found| found == *expected)
        };
        // The oldest go first when the cache is trimmed.
        let _ = manifest.set_modified(SystemTime::now());
        listed.iter().all(is_whole).then_some(entry)
    }

    /// Adds a build under `key`, whole or not at all. Of two that race, the first stays.
    pub fn store(&self, key: &str, fill: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<PathBuf> {
        let entry = self.root.join("builds").join(key);
        let store = || {
            let draft = TempDir::new_in(self.root.join("tmp"))?;
            fill(draft.path())?;
            let mut listed = Vec::new();
            for item in walkdir::WalkDir::new(draft.path()) {
                let path = item?.into_path();
                file::set_mode(&path, BUILD_MODE)?;
                if let Some(name) =
                    path.strip_prefix(draft.path()).ok().and_then(Path::to_str).filter(|_| path.is_file())
                {
                    listed.push((name.to_owned(), fingerprint(&path)?));
                }
            }
            fs::write(draft.path().join(MANIFEST), serde_json::to_vec(&listed)?)?;
            if fs::rename(draft.path(), &entry).is_err() && self.whole_build(key).is_none() {
                atomic::remove_folder(&entry)?;
                file::rename(draft.path(), &entry)?;
            }
            Ok::<_, std::io::Error>(())
        };
        self.grown.store(true, Ordering::Relaxed);
        store().context("save the build", &self.root)?;
        Ok(entry)
    }

    /// Removes a build that nothing will ask for again. One that cannot be removed goes when the cache is trimmed.
    pub fn discard(&self, folder: &Path) {
        let _ = fs::remove_dir_all(folder);
    }

    pub fn recall<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.memo(key)).ok()?).ok()
    }

    /// A memo that cannot be written is only found out again.
    pub fn remember(&self, key: &str, answer: &impl Serialize) {
        if let Ok(mut draft) = tempfile::NamedTempFile::new_in(self.root.join("tmp"))
            && serde_json::to_writer(&mut draft, answer).is_ok()
        {
            let _ = draft.persist(self.memo(key));
        }
    }

    fn memo(&self, key: &str) -> PathBuf {
        self.root.join("memos").join(&blake3::hash(key.as_bytes()).to_hex()[..32])
    }

    /// Empties it, and says how much that freed.
    pub fn clean(&self) -> Result<Size> {
        if !self.is_alone() {
            let error = Diagnostic::new("another `judge` is using the cache").at(&self.root);
            return Err(error.help("try again when it has ended"));
        }
        let parts = PARTS.map(|part| self.root.join(part));
        let freed = parts.iter().map(|part| size_of(part)).sum();
        parts.iter().try_for_each(|part| fs::remove_dir_all(part).context("empty the cache", part))?;
        Ok(Size(freed))
    }

    fn is_alone(&self) -> bool {
        // On Windows our own shared lock would stand in the way.
        let _ = self.lock.unlock();
        !matches!(self.lock.try_lock(), Err(fs::TryLockError::WouldBlock))
    }

    /// Drops the builds that were used longest ago, and what killed runs left behind.
    fn trim(&self) {
        let entries =
            |part| self.root.join(part).read_dir().into_iter().flatten().flatten().map(|it| it.path());
        for leftover in entries("tmp") {
            let _ = fs::remove_dir_all(&leftover).or_else(|_| fs::remove_file(&leftover));
        }
        let mut builds: Vec<_> = entries("builds").collect();
        builds.sort_by_cached_key(|build| build.join(MANIFEST).metadata().and_then(|it| it.modified()).ok());
        let mut kept = 0;
        for build in builds.iter().rev() {
            kept += size_of(build);
            if kept > self.limit.0 {
                let _ = fs::remove_dir_all(build);
            }
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.grown.get_mut() && self.temporary.is_none() && self.is_alone() {
            self.trim();
        }
    }
}

/// Changes when a file of a build is damaged.
fn fingerprint(path: &Path) -> std::io::Result<String> {
    let file = File::open(path)?;
    let meta = file.metadata()?;
    let content = if meta.len() > MAX_DIGESTED.0 {
        format!("{} {:?}", meta.len(), meta.modified()?)
    } else {
        digest::of_file(file)?.to_string()
    };
    Ok(format!("{:o} {content}", file::mode(&meta) & BUILD_MODE))
}

/// Other users may pass through to a build whose name they were given, but list nothing.
fn make_parts(root: &Path) -> std::io::Result<()> {
    for part in PARTS.map(|part| root.join(part)).iter().filter(|part| !part.is_dir()) {
        fs::create_dir_all(part)?;
        file::set_mode(part, if part.ends_with("builds") { 0o711 } else { 0o700 })?;
    }
    Ok(())
}

fn size_of(folder: &Path) -> u64 {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|it| it.file_type().is_file());
    files.filter_map(|file| file.metadata().ok()).map(|meta| meta.len()).sum()
}
