//! Finds where the download and the sheet do not fit, so that no zero comes from a mismatch of ours.

use super::{Group, Roster};
use crate::grading::gradebook::Platform;
use crate::grading::name::{is_alike, is_spelling, plain_id, squash, stem, words};
use crate::grading::sheet::Sheet;
use crate::results::Note;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;

/// A file of the download whose name does not say whose it is.
pub struct Stray<'a> {
    pub file: &'a str,
    /// Whether it is a source or an archive.
    pub is_work: bool,
}

/// What may be the work of somebody who seems to have handed in nothing.
struct Unexplained<'a> {
    /// Whether there seem to be teams whose members are not known, which anybody could be in.
    is_teamwork: bool,
    /// The names that work was handed in under, and that are not those of its rows.
    other_names: Vec<String>,
    /// The names of the submissions that have no row.
    unmatched: Vec<String>,
    strays: &'a [Stray<'a>],
}

impl Roster {
    /// Once the teams are joined: warns of work that has no row in the sheet, and doubts each zero that may be wrong.
    pub fn doubt_mismatches(&mut self, sheet: &Sheet, strays: &[Stray]) -> Result<Option<Diagnostic>> {
        if self.present().flat_map(|(group, _)| &group.members).all(|student| student.sheet_rows.is_empty()) {
            let (student, row) = (self.groups[0].first(), &sheet.rows[0]);
            let error = Diagnostic::new(format!(
                "no submission matches anybody in the sheet: the first is by {:?} ({:?}), and the first row is {:?} ({:?})",
                student.name, student.id, row.name, row.key
            ));
            return Err(
                error.help("check that the sheet and the download are of the same course and assignment")
            );
        }
        let unexplained = self.unexplained(sheet, strays);
        let mut strangers = Vec::new();
        for group in &mut self.groups {
            if is_stranger(group) {
                group.note(Note::NotInSheet);
                strangers.push(group.first().name.clone());
            } else if group.doubt.is_none() {
                group.doubt = unexplained.doubt_about(group, self.platform);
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

    fn unexplained<'a>(&self, sheet: &Sheet, strays: &'a [Stray<'a>]) -> Unexplained<'a> {
        let mut found =
            Unexplained { is_teamwork: false, other_names: Vec::new(), unmatched: Vec::new(), strays };
        let is_canvas = self.platform == Platform::Canvas && sheet.platform == Platform::Canvas;
        for (group, name) in self.present().filter(|(group, _)| group.first().team.is_none()) {
            let student = group.first();
            if is_stranger(group) && group.has_work() {
                found.unmatched.push(name.to_owned());
            }
            // Canvas files a team's work under the team's name and one member's id, and does not name the others.
            if is_canvas && !is_spelling(name, &student.name) {
                found.is_teamwork |= !is_alike(name, &student.name);
                found.other_names.push(name.to_owned());
            }
            found.is_teamwork |= group.may_have_more_members;
        }
        found.is_teamwork |= found.other_names.len() * 2 > self.present().count();
        found
    }
}

impl Unexplained<'_> {
    fn doubt_about(&self, group: &Group, platform: Platform) -> Option<Note> {
        let is_absent = !group.has_work();
        if is_absent && self.is_teamwork {
            return Some(Note::TeamsUnknown);
        }
        // Among plain files, a slip in a name can part one of a student's files from the others.
        if !is_absent && platform != Platform::Plain {
            return None;
        }
        let is_like_theirs = |name: &&String| group.members.iter().any(|member| is_alike(name, &member.name));
        if let Some(name) = self.other_names.iter().find(is_like_theirs) {
            return Some(Note::WorkMayBeTheirs { handed_in_as: name.clone() });
        }
        if let Some(name) = self.unmatched.iter().find(is_like_theirs).or(self.unmatched.first()) {
            return Some(Note::UnmatchedWork { handed_in_as: name.clone() });
        }
        let stray = self.strays.iter().find(|stray| stray.is_work || names(stray.file, group))?;
        Some(Note::StrayFile { file: stray.file.to_owned() })
    }
}

/// Whether the file is called after somebody in the group.
fn names(file: &str, group: &Group) -> bool {
    let parts = words(stem(file));
    let is_id =
        |id: &String| squash(id) == parts.concat() || parts.iter().any(|part| plain_id(part) == plain_id(id));
    group.identities.iter().any(|person| {
        is_spelling(stem(file), &person.name)
            || person.ids.iter().any(is_id)
            || words(&person.name).iter().any(|word| word.len() > 2 && parts.contains(word))
    })
}

fn is_stranger(group: &Group) -> bool {
    group.first().sheet_rows.is_empty() && group.first().team.is_none()
}
