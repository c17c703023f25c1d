//! Finds where the download and the sheet do not fit, so that no zero comes from a mismatch of ours.

use super::{Group, Roster};
use crate::grading::gradebook::Platform;
use crate::grading::name::{is_alike, is_spelling};
use crate::grading::sheet::Sheet;
use crate::results::Note;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;

/// The work that may also be that of somebody whom the download does not name.
struct Unexplained {
    /// The names that it was handed in under.
    names: Vec<String>,
    /// Whether it seems to be by teams, which anybody could be in.
    is_teamwork: bool,
}

impl Roster {
    /// Once the teams are joined: warns of work that has no row in the sheet, and doubts each zero that may be wrong.
    pub fn doubt_mismatches(&mut self, sheet: &Sheet) -> Result<Option<Diagnostic>> {
        let mut present = self.present().flat_map(|(group, _)| &group.members);
        if present.all(|student| student.sheet_rows.is_empty()) {
            let (student, row) = (self.groups[0].first(), &sheet.rows[0]);
            let error = Diagnostic::new(format!(
                "no submission matches anybody in the sheet: the first is by {:?} ({:?}), and the first row is {:?} ({:?})",
                student.name, student.id, row.name, row.key
            ));
            return Err(
                error.help("check that the sheet and the download are of the same course and assignment")
            );
        }
        drop(present);

        let is_canvas = self.platform == Platform::Canvas && sheet.platform == Platform::Canvas;
        let unexplained = if is_canvas { self.under_other_names() } else { self.of_strangers(sheet) };
        let mut strangers = Vec::new();
        for group in &mut self.groups {
            if group.handed_in_as.is_none() && group.doubt.is_none() {
                group.doubt = unexplained.doubt_about(group);
            }
            if is_stranger(group) {
                group.note(Note::NotInSheet);
                strangers.push(group.first().name.clone());
            }
        }
        if strangers.is_empty() {
            return Ok(None);
        }
        let warning = Diagnostic::new(format!("not in the sheet: {}", escape_line(strangers.join(", "))));
        Ok(Some(warning.help("their grades are in grades.csv")))
    }

    /// The groups that are in the download, each with its name there.
    fn present(&self) -> impl Iterator<Item = (&Group, &str)> {
        self.groups.iter().filter_map(|group| Some((group, group.handed_in_as.as_deref()?)))
    }

    fn are_most(&self, count: usize) -> bool {
        count * 2 > self.present().count()
    }

    /// Canvas files a team's work under the team's name and one member's id, and does not name the others.
    fn under_other_names(&self) -> Unexplained {
        let mut names = Vec::new();
        let mut has_unlike_name = false;
        for (group, name) in self.present() {
            let student = group.first();
            if student.team.is_none() && !is_spelling(name, &student.name) {
                has_unlike_name |= !is_alike(name, &student.name);
                names.push(name.to_owned());
            }
        }
        Unexplained { is_teamwork: has_unlike_name || self.are_most(names.len()), names }
    }

    /// Where most of the work is under names that are like nobody's, those are the names of teams.
    fn of_strangers(&self, sheet: &Sheet) -> Unexplained {
        let strangers = self.present().filter(|(group, _)| is_stranger(group));
        let names: Vec<String> = strangers.map(|(_, name)| name.to_owned()).collect();
        let like_nobody = names.iter().filter(|name| !sheet.rows.iter().any(|row| is_alike(name, &row.name)));
        Unexplained { is_teamwork: self.are_most(like_nobody.count()), names }
    }
}

impl Unexplained {
    fn doubt_about(&self, absent: &Group) -> Option<Note> {
        if self.is_teamwork {
            return Some(Note::TeamsUnknown);
        }
        let name = self
            .names
            .iter()
            .find(|name| absent.members.iter().any(|member| is_alike(name, &member.name)))?;
        Some(Note::WorkMayBeTheirs { handed_in_as: name.clone() })
    }
}

fn is_stranger(group: &Group) -> bool {
    group.first().sheet_rows.is_empty() && group.first().team.is_none()
}
