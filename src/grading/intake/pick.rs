//! The teacher's word on what to judge: `--pick`, or `use` in the marks.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::grading::name::{self, squash};
use crate::grading::roster::Roster;
use crate::submission::{Item, without_copy_mark};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::{RealPath, folded};

/// What the teacher wrote: `STUDENT=FILE`, or `STUDENT=PROBLEM:FILE` for a file that is named after no problem.
#[derive(Clone, Debug)]
pub struct Pick {
    pub student: String,
    pub file: String,
    /// The problem of the marks' row.
    pub problem: Option<String>,
    /// The marks' file and the line in it, unless this is a flag.
    pub row: Option<(PathBuf, usize)>,
}

/// What a pick asks for.
pub enum Override {
    /// To judge the student's own file, which this pick names.
    Choose(Pick),
    /// To judge the teacher's corrected copy, which lies at this path.
    Replace(PathBuf),
}

impl Pick {
    /// Decides between the student's file and the teacher's. `own` holds all that the student handed in.
    ///
    /// A flag always chooses, and a path that starts with `./` is always one on the teacher's disk. Any other `use`
    /// may be either, and is refused if it could be both.
    pub(super) fn meaning(&self, own: &[&Item]) -> Result<Override> {
        let is_path = self.row.is_some() && self.file.starts_with("./");
        let Some(copy) = self.copy() else {
            if is_path {
                let help = "give your copy's path from the marks, or the student's file without `./`";
                return Err(self.fault("there is no such file").help(help));
            }
            return Ok(Override::Choose(self.clone()));
        };
        if let Some(item) = own.iter().find(|item| item.file() == Some(&copy)) {
            return Ok(Override::Choose(Self { file: item.origin.clone(), ..self.clone() }));
        }
        if !is_path && let Some(item) = own.iter().find(|item| could_name(&self.file, item)) {
            let help =
                format!("write `./{}` for your copy, or `{}` for the student's", self.file, item.origin);
            return Err(self
                .fault("a file of the submission has this name, and so has one beside the marks")
                .help(help));
        }
        Ok(Override::Replace(copy))
    }

    /// The problem, if one is given, and the file.
    pub(super) fn target(&self, problems: &[&str]) -> (Option<usize>, &str) {
        if let Some((prefix, file)) = self.file.split_once(':')
            && let Some(problem) = name::problem_named(prefix, problems)
        {
            return (Some(problem), file);
        }
        (problems.iter().position(|&problem| Some(problem) == self.problem.as_deref()), &self.file)
    }

    /// The file or folder that the marks name, if it lies where their own file leads.
    pub fn copy(&self) -> Option<PathBuf> {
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

    /// The place of the group whose member is meant, by id or else by name.
    fn owner(&self, roster: &Roster) -> Result<usize> {
        let mut namesakes = Vec::new();
        for (place, group) in roster.groups.iter().enumerate() {
            for member in &group.members {
                if member.id == self.student {
                    return Ok(place);
                }
                if squash(&member.name) == squash(&self.student) {
                    namesakes.push(place);
                }
            }
        }
        if let [place] = namesakes[..] {
            return Ok(place);
        }
        let error =
            Diagnostic::new(format!("--pick names `{}`, who is not one student of this class", self.student));
        Err(error.suggest(&self.student, roster.students().map(|student| student.id.as_str())))
    }
}

/// Gives each group the picks of all its members, since they share their work.
pub fn hand_out(flags: &[Pick], roster: &mut Roster) -> Result<()> {
    let mut picks = Vec::new();
    for pick in flags {
        picks.push((pick.owner(roster)?, pick.clone()));
    }
    for (place, group) in roster.groups.iter().enumerate() {
        for row in group.members.iter().flat_map(|member| member.own_marks()) {
            picks.extend(row.pick().map(|pick| (place, pick)));
        }
    }
    for (place, pick) in picks {
        let own = &mut roster.groups[place].picks;
        if !own.iter().any(|other| other.file == pick.file && other.problem == pick.problem) {
            own.push(pick);
        }
    }
    Ok(())
}

/// Whether a teacher who wrote this path could have meant the item, or a folder of the student's around it.
fn could_name(written: &str, item: &Item) -> bool {
    let written = plain_parts(written);
    !written.is_empty()
        && (plain_parts(&item.origin).ends_with(&written)
            || plain_parts(&item.path).windows(written.len()).any(|parts| parts == written))
}

/// A path's names without what a repair would mend, so that `Main (1).py.txt` is `main.py`.
fn plain_parts(path: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for part in folded(path).split('/').filter(|part| !part.is_empty()) {
        let (stem, extension) = name::split_extension(part.strip_suffix(".txt").unwrap_or(part));
        parts.push(format!("{}.{extension}", without_copy_mark(stem)));
    }
    parts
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
