//! The teacher's word on what to judge: `--pick`, or `use` in the marks.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use super::gradebook::Student;
use super::name::{self, squash};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::RealPath;

/// Written `STUDENT=FILE`, or `STUDENT=PROBLEM:FILE` for a file that is named after no problem.
#[derive(Clone, Debug)]
pub struct Pick {
    pub(super) student: String,
    pub(super) file: String,
    /// The problem of the marks' row.
    pub(super) problem: Option<String>,
    /// The marks' file and the line in it, unless this is a flag.
    pub(super) row: Option<(PathBuf, usize)>,
}

impl Pick {
    /// The place of the student who is meant, by id or else by name.
    pub(super) fn owner(&self, students: &[&Student]) -> Result<usize> {
        let mut named = (0..students.len()).filter(|&at| squash(&students[at].name) == squash(&self.student));
        let only_named = named.next().filter(|_| named.next().is_none());
        students.iter().position(|student| student.id == self.student).or(only_named).ok_or_else(|| {
            Diagnostic::new(format!("--pick names `{}`, who is not one student of this class", self.student))
                .suggest(&self.student, students.iter().map(|student| student.id.as_str()))
        })
    }

    /// The problem, if one is given, and the file.
    pub(super) fn target(&self, problems: &[&str]) -> (Option<usize>, &str) {
        let prefixed = self.file.split_once(':');
        match prefixed.and_then(|(problem, file)| Some((name::problem_named(problem, problems)?, file))) {
            Some((problem, file)) => (Some(problem), file),
            None => {
                (problems.iter().position(|&problem| Some(problem) == self.problem.as_deref()), &self.file)
            }
        }
    }

    /// The file or folder that the marks name, if it lies where their own file leads.
    pub(super) fn copy(&self) -> Option<PathBuf> {
        let (marks, _) = self.row.as_ref()?;
        marks.parent()?.join(&self.file).real().ok()
    }

    pub(super) fn fault(&self, what: &str) -> Diagnostic {
        match &self.row {
            None => Diagnostic::new(format!("--pick {self}: {what}")),
            Some((marks, line)) => {
                let error = Diagnostic::new(format!("cannot use `{}`: {what}", self.file)).at(marks);
                Diagnostic { position: Some((*line, 1)), ..error }
            }
        }
    }

    pub(super) fn lacks_problem(&self) -> Diagnostic {
        self.fault("the file is named after no problem").help(match self.row {
            None => format!("write `{}=PROBLEM:{}`", self.student, self.file),
            Some(_) => "give it in the column `problem`".to_owned(),
        })
    }
}

impl FromStr for Pick {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A student's name may itself start with `=`.
        let at = text.match_indices('=').map(|(at, _)| at).find(|&at| at > 0 && at + 1 < text.len());
        let at = at.ok_or("write STUDENT=FILE, such as 1234=main.py")?;
        Ok(Self { student: text[..at].to_owned(), file: text[at + 1..].to_owned(), problem: None, row: None })
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.student, self.file)
    }
}
