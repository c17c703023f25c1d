//! What `judge generate` made, and from what. A file that the record does not vouch for is somebody's work.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::{atomic, digest};

const FILE_NAME: &str = ".generated.json";

/// Gets a line for each file before that is written, until the record is saved. So a run that is killed loses nothing.
const JOURNAL: &str = ".generated.journal";

/// It holds nothing of this machine, so it can be committed with the tests.
pub struct Record {
    root: PathBuf,
    /// By each file's path from the problem's folder, with `/` between its parts.
    files: BTreeMap<String, Made>,
}

/// Two digests: of all that a file was made from, and of its content.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Made {
    from: String,
    content: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Current,
    Missing,
    /// As it was generated, but from something that has changed since.
    Outdated,
    Edited,
    Unrecorded,
}

impl Record {
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(FILE_NAME);
        let files = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => BTreeMap::new(),
            bytes => serde_json::from_slice(&bytes.context("read the file", &path)?).map_err(|error| {
                let error = Diagnostic::new(format!("the record of generated tests is damaged: {error}"));
                error.at(&path).help("remove it, and run `judge generate`")
            })?,
        };
        let mut record = Self { root: root.to_owned(), files };
        for line in std::fs::read_to_string(root.join(JOURNAL)).unwrap_or_default().lines() {
            // The run may have ended before it wrote the file, or the whole line.
            if let Ok((key, made)) = serde_json::from_str::<(String, Made)>(line)
                && content_of(&root.join(&key))?.as_ref() == Some(&made.content)
            {
                record.files.insert(key, made);
            }
        }
        Ok(record)
    }

    pub fn is_saved(&self) -> bool {
        !self.root.join(JOURNAL).exists()
    }

    pub fn save(&self) -> Result<()> {
        let path = self.root.join(FILE_NAME);
        if self.files.is_empty() {
            atomic::remove_file(&path)?;
        } else {
            atomic::write_file(&path, |file| {
                serde_json::to_writer_pretty(&mut *file, &self.files)?;
                writeln!(file)
            })?;
        }
        atomic::remove_file(&self.root.join(JOURNAL))
    }

    /// `from` is the digest of what the file should be made from.
    pub fn state(&self, path: &Path, from: &str) -> Result<State> {
        let Some(content) = content_of(path)? else { return Ok(State::Missing) };
        Ok(match self.files.get(&self.key(path)) {
            None => State::Unrecorded,
            Some(made) if made.content != content => State::Edited,
            Some(made) if made.from != from => State::Outdated,
            Some(_) => State::Current,
        })
    }

    /// Whether the file is there, and is not as it was generated.
    pub fn is_by_hand(&self, path: &Path) -> Result<bool> {
        Ok(matches!(self.state(path, "")?, State::Edited | State::Unrecorded))
    }

    /// Comes before the file is written, and [`Record::note`] after.
    pub fn announce(&self, path: &Path, from: &str, bytes: &[u8]) -> Result<()> {
        let journal = self.root.join(JOURNAL);
        let entry = (self.key(path), Made { from: from.to_owned(), content: digest_of(bytes) });
        let line = format!("\n{}", serde_json::json!(entry));
        let file = File::options().create(true).append(true).open(&journal);
        file.and_then(|mut file| file.write_all(line.as_bytes())).context("write the file", &journal)
    }

    pub fn note(&mut self, path: &Path, from: String, bytes: &[u8]) {
        self.files.insert(self.key(path), Made { from, content: digest_of(bytes) });
    }

    pub fn forget(&mut self, path: &Path) {
        self.files.remove(&self.key(path));
    }

    /// Only those inside the problem's folder, whatever the record says.
    pub fn paths(&self) -> Vec<PathBuf> {
        let is_inside = |key: &&String| {
            Path::new(key).components().all(|part| matches!(part, std::path::Component::Normal(_)))
        };
        self.files.keys().filter(is_inside).map(|key| self.root.join(key)).collect()
    }

    fn key(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.root).unwrap_or(path).iter();
        Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/")
    }
}

pub fn digest_of(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}

/// The digest of a file, if there is one.
pub fn content_of(path: &Path) -> Result<Option<String>> {
    match File::open(path).and_then(digest::of_file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        digest => Ok(Some(digest.context("read the file", path)?.to_hex().to_string())),
    }
}
