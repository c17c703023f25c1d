//! Finds when work was handed in where the download does not say, and whose time cannot be relied on.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use jiff::{SignedDuration, Timestamp};

use super::{Disk, Intake, commits};
use crate::grading::gradebook::{AttemptRule, Platform, Student};
use crate::grading::local_zone;
use crate::grading::roster::{Group, Roster};
use crate::submission::Item;
use crate::support::diagnostic::{Diagnostic, Result};

/// Times that are this close count as one. A zip keeps no finer ones.
const MOMENT: Duration = Duration::from_secs(2);
/// So many students do not finish their work in one moment.
const CROWD: usize = 3;

/// Repositories go by their commits. Where no attempt has a time, plain files on disk go by their own. Gives a warning
/// if late work cannot be told.
pub fn settle(roster: &mut Roster, disk: &Disk, intake: &Intake) -> Result<Option<Diagnostic>> {
    let has_times = roster.groups.iter().any(|group| group.attempts.keys().any(Option::is_some));
    let has_deadline = intake.has_deadline();
    let uses_files = !has_times && roster.platform == Platform::Plain && !disk.is_unpacked;
    let has_local_times =
        has_times && matches!(roster.platform, Platform::Blackboard | Platform::Brightspace);
    if has_deadline && has_local_times && local_zone().is_none() {
        let error = Diagnostic::new(
            "the download's times have no offset, and this machine's time zone cannot be found",
        );
        return Err(error.help("set TZ to the zone of your course, such as Europe/Paris"));
    }
    let (has_penalty, platform) = (intake.settings.late.is_some(), roster.platform);
    let mut repositories = Vec::new();
    let mut has_others = false;
    for (place, group) in roster.groups.iter_mut().enumerate().filter(|(_, group)| group.has_work()) {
        let needs_commits =
            group.attempts.contains_key(&None) || intake.settings.attempt == AttemptRule::OnTime;
        if let Some(origin) = commits::repository_of(group).filter(|_| has_deadline && needs_commits) {
            repositories.push((place, origin));
            continue;
        }
        has_others = true;
        // A copy of the download has other times, so they are recorded only where they decide something.
        if uses_files && (has_deadline || group.first().team.is_some()) {
            go_by_files(group, intake);
        } else if group.attempts.contains_key(&None) {
            let student = group.first_mut();
            student.is_time_in_doubt = match platform {
                // Canvas says who is late. An extension in the marks is the teacher's answer to that.
                Platform::Canvas => {
                    has_penalty && student.late && student.marks.iter().all(|mark| mark.due.is_none())
                }
                _ => has_deadline && (has_penalty || has_times),
            };
        }
    }
    if uses_files {
        doubt_crowds(&mut roster.groups);
    }
    for (place, origin) in repositories {
        let scratch = disk.commits.join(place.to_string());
        commits::settle(&mut roster.groups[place], origin, &disk.root, &scratch, intake)?;
    }
    let has_days = intake.marks.rows.iter().any(|row| row.days_late.is_some());
    let warning = match (has_deadline, has_times || !has_others) {
        (true, false) if uses_files => "--due goes by when each program's files were last changed",
        (true, false) => "this download does not say when work was handed in",
        (false, _) if has_penalty && !has_days => {
            "--late takes no points without --due, or `days_late` in the marks"
        }
        _ => return Ok(None),
    };
    Ok(Some(Diagnostic::new(warning)))
}

/// Only what can hold a program counts. The rest may be from the teacher's own run of it.
fn go_by_files(group: &mut Group, intake: &Intake) {
    let Some(items) = group.attempts.remove(&None) else { return };
    for item in items.iter().filter(|item| intake.may_be_code(&item.path)) {
        let Some(metadata) = item.file().and_then(|file| file.metadata().ok()) else { continue };
        let Ok(changed) = metadata.modified() else { continue };
        // A time from within the file's life on this disk is that of writing it here, as a copy does.
        let is_from_elsewhere = metadata.created().is_ok_and(|created| changed + MOMENT < created)
            || changed > SystemTime::now() + MOMENT;
        group.first_mut().is_time_in_doubt |= !is_from_elsewhere;
        group.file_times.extend(Timestamp::try_from(changed).ok().map(|time| (item.origin.clone(), time)));
    }
    let latest = group.file_times.values().max().copied();
    group.first_mut().is_time_in_doubt |= latest.is_none();
    group.attempts.insert(latest, items);
}

/// A copy of a copy keeps its times, and so does an archive. They show in that many students share them.
fn doubt_crowds(groups: &mut [Group]) {
    let mut timed = Vec::new();
    for group in groups {
        if let Some(&latest) = group.file_times.values().max() {
            timed.push((latest, group));
        }
    }
    timed.sort_by_key(|&(time, _)| time);
    let crowd = timed.len().clamp(2, CROWD);
    let moment = SignedDuration::from_secs_f64(MOMENT.as_secs_f64());
    for together in timed.chunk_by_mut(|(one, _), (next, _)| next.duration_since(*one) <= moment) {
        if together.len() >= crowd {
            for (_, group) in together {
                group.first_mut().is_time_in_doubt = true;
            }
        }
    }
}

/// When the last of these files was changed. None unless the group goes by its files, and all these are its own.
pub fn last_changed<'a>(group: &Group, items: impl Iterator<Item = &'a Item>) -> Option<Timestamp> {
    let mut latest = None;
    for Item { origin, .. } in items {
        // A file in an archive has the archive's time.
        let mut around = origin.match_indices('/').map(|(at, _)| &origin[..at]).chain([origin.as_str()]);
        latest = latest.max(Some(*around.find_map(|path| group.file_times.get(path))?));
    }
    latest
}

/// Gives the student the times of their group's work. Those in any member's marks outrank those that were `found`.
pub fn record(student: &mut Student, found: &BTreeMap<String, Timestamp>, group: &Group, intake: &Intake) {
    let marked = |problem: Option<&str>| {
        group
            .members
            .iter()
            .flat_map(|member| member.marks_for(problem))
            .filter_map(|mark| mark.handed_in)
            .max()
    };
    student.handed_in = found.clone();
    let mut is_all_marked = intake.has_deadline() && !student.submissions.is_empty();
    for problem in &intake.problems {
        match marked(Some(&problem.name)).or(marked(None)) {
            Some(time) => _ = student.handed_in.insert(problem.name.clone(), time),
            None => is_all_marked &= student.submission(&problem.name).is_none(),
        }
    }
    student.is_time_in_doubt &= !is_all_marked;
}
