//! Saves results as they come, so that a grading carries on from wherever it ended, and a regrading runs little.
//!
//! A line holds a key, a checksum and a result. Lines are only appended. One that was torn or damaged is as good as
//! absent, so its test is run again.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::engine::Store;
use crate::results::{TestResult, Verdict};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Result};
use crate::support::file::AtOffset;

const KEY_BYTES: usize = 32;
type Key = [u8; KEY_BYTES];

/// A shutdown or a batch system signals every process, and may reach a submission before it reaches us. So a
/// failure is saved only once we have outlived it by this much.
const PROBATION: Duration = Duration::from_secs(2);

pub struct Journal {
    path: PathBuf,
    file: File,
    /// Where the lines of earlier gradings end.
    earlier: u64,
    index: Mutex<Index>,
}

/// The results themselves stay on the disk.
#[derive(Default)]
struct Index {
    lines: HashMap<Key, Line>,
    end: u64,
    on_probation: VecDeque<(Instant, Key, Vec<u8>)>,
    reuse: Reuse,
}

#[derive(Clone, Copy)]
struct Line {
    start: u64,
    length: usize,
    is_used: bool,
}

/// How many results a grading took from the journal, and how many it added.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reuse {
    pub reused: usize,
    pub new: usize,
}

impl Journal {
    /// With `fresh`, the results that were saved before are dropped.
    pub fn open(path: &Path, fresh: bool) -> Result<Self> {
        let open = || {
            let file = File::options().read(true).write(true).create(true).truncate(fresh).open(path)?;
            let mut reader = BufReader::new(&file);
            let mut index = Index::default();
            let mut text = Vec::new();
            while reader.read_until(b'\n', &mut text)? > 0 && text.ends_with(b"\n") {
                let line = Line { start: index.end, length: text.len(), is_used: false };
                index.lines.extend(text.first_chunk().map(|key| (*key, line)));
                index.end += text.len() as u64;
                text.clear();
            }
            file.set_len(index.end)?;
            Ok::<_, io::Error>(Self {
                path: path.to_owned(),
                file,
                earlier: index.end,
                index: Mutex::new(index),
            })
        };
        open().context("open the saved results", path)
    }

    /// After a grading that came to its end: saves what is left, and drops what it had no use for.
    pub fn close(self) -> Result<Reuse> {
        let mut index = self.index();
        self.release(&mut index, Duration::ZERO)?;
        let mut used: Vec<Line> = index.lines.values().copied().filter(|line| line.is_used).collect();
        let has_unused = used.iter().map(|line| line.length as u64).sum::<u64>() < index.end;
        let reuse = index.reuse;
        drop(index);
        if has_unused {
            used.sort_by_key(|line| line.start);
            let path = self.path.clone();
            // The closure takes the journal and so closes it, since Windows may not replace a file that is open.
            atomic::write_file(&path, move |file| {
                used.into_iter().try_for_each(|line| file.write_all(&self.read(line)?))
            })?;
        }
        Ok(reuse)
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, line: Line) -> io::Result<Vec<u8>> {
        let mut text = vec![0; line.length];
        self.file.read_exact_at(&mut text, line.start).map(|()| text)
    }

    fn append(&self, index: &mut Index, key: Key, json: &[u8]) -> Result<()> {
        let text = line_of(&key, json);
        self.file.write_all_at(&text, index.end).context("save the results", &self.path)?;
        index.lines.insert(key, Line { start: index.end, length: text.len(), is_used: true });
        index.end += text.len() as u64;
        Ok(())
    }

    /// Saves the failures that are at least this old.
    fn release(&self, index: &mut Index, age: Duration) -> Result<()> {
        while index.on_probation.front().is_some_and(|(since, ..)| since.elapsed() >= age)
            && let Some((_, key, json)) = index.on_probation.pop_front()
        {
            self.append(index, key, &json)?;
        }
        Ok(())
    }
}

impl Store for Journal {
    /// Only from an earlier grading, or two students with one program would share a run or not by chance.
    fn get(&self, name: &str) -> Option<TestResult> {
        let key = hash(&[name.as_bytes()]);
        let mut index = self.index();
        let line = index.lines.get_mut(&key).filter(|line| line.start < self.earlier)?;
        let text = self.read(*line).ok()?;
        let json = text.splitn(3, |&byte| byte == b' ').nth(2)?.trim_ascii_end();
        if text != line_of(&key, json) {
            return None;
        }
        let result = serde_json::from_slice(json).ok()?;
        line.is_used = true;
        index.reuse.reused += 1;
        Some(result)
    }

    fn put(&self, name: &str, result: &TestResult) -> Result<()> {
        let key = hash(&[name.as_bytes()]);
        let json = serde_json::to_vec(result).context("save the results", &self.path)?;
        let mut index = self.index();
        index.reuse.new += 1;
        match result.verdict {
            Verdict::Ac => self.append(&mut index, key, &json)?,
            _ => index.on_probation.push_back((Instant::now(), key, json)),
        }
        self.release(&mut index, PROBATION)
    }
}

/// The checksum covers the key too, so that no result can pass for another test's.
fn line_of(key: &Key, json: &[u8]) -> Vec<u8> {
    [key, &b" "[..], &hash(&[key, json]), b" ", json, b"\n"].concat()
}

/// In hexadecimal digits.
fn hash(parts: &[&[u8]]) -> Key {
    let hex = blake3::hash(&parts.concat()).to_hex();
    std::array::from_fn(|at| hex.as_bytes()[at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_cut_anywhere_keeps_its_whole_lines_and_takes_more() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let open = || Journal::open(&path, false).unwrap();
        let pass = |name| TestResult::new(name, false, Verdict::Ac);
        let journal = open();
        for name in ["a", "b"] {
            journal.put(name, &pass(name)).unwrap();
        }
        let whole = std::fs::read(&path).unwrap();
        for length in 0..=whole.len() {
            std::fs::write(&path, &whole[..length]).unwrap();
            open().put("c", &pass("c")).unwrap();
            let kept = [("a", length >= whole.len() / 2), ("b", length == whole.len()), ("c", true)];
            for (name, is_kept) in kept {
                assert_eq!(open().get(name), is_kept.then(|| pass(name)), "{name} at {length}");
            }
        }
    }

    #[test]
    fn a_line_with_any_byte_changed_is_not_trusted() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let open = || Journal::open(&path, false).unwrap();
        open().put("a", &TestResult::new("a", false, Verdict::Ac)).unwrap();
        assert!(open().get("a").is_some());
        let whole = std::fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[at] ^= 1;
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(open().get("a"), None, "byte {at}");
        }
    }

    #[test]
    fn a_failure_just_before_an_interruption_is_not_trusted() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Journal::open(&folder.path().join("journal"), false).unwrap();
        let crash = TestResult::new("1", false, Verdict::Re);
        open().put("interrupted", &crash).unwrap();
        let journal = open();
        assert_eq!(journal.get("interrupted"), None);
        journal.put("finished", &crash).unwrap();
        assert_eq!(journal.close().unwrap(), Reuse { reused: 0, new: 1 });
        assert_eq!(open().get("finished"), Some(crash));
    }
}
