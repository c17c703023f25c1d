//! The pairs of submissions that may be copies. A large class has too many for `results.json`, so they lie beside it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Gradebook, STATE};
use crate::support::atomic;
use crate::support::diagnostic::{Context, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyPair {
    /// An index into the gradebook's problems.
    pub problem: usize,
    /// Indices into the gradebook's students, in ascending order.
    pub students: [usize; 2],
    /// From 0 to 1.
    pub similarity: f32,
    /// For each of the two, what the other has too. Only a problem's most similar pairs have any.
    pub shared: [Vec<Passage>; 2],
}

/// Lines of a submission, counted from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// An index into the submission's `files`.
    pub file: usize,
    pub first_line: usize,
    pub last_line: usize,
}

impl Gradebook {
    pub(super) fn save_copies(&self, out: &Path) -> Result<()> {
        let path = path_in(out);
        let bytes = postcard::to_stdvec(&self.copies).map_err(std::io::Error::other);
        atomic::put(&path, bytes.context("save the copies", &path)?)
    }

    /// A folder of an earlier release has none, and the next grading finds them again.
    pub(super) fn load_copies(&mut self, out: &Path) {
        let saved = std::fs::read(path_in(out)).unwrap_or_default();
        self.copies = postcard::from_bytes(&saved).unwrap_or_default();
        let (problems, students) = (self.problems.len(), self.students.len());
        self.copies.retain(|pair| pair.problem < problems && pair.students.iter().all(|&at| at < students));
    }
}

fn path_in(out: &Path) -> PathBuf {
    out.join(STATE).join("copies")
}
