//! Finds when work was handed in where the download does not say, and tells the teacher when that cannot be known.

use jiff::Timestamp;

use super::Intake;
use crate::grading::gradebook::Platform;
use crate::grading::local_zone;
use crate::grading::roster::Roster;
use crate::results::Note;
use crate::submission::Item;
use crate::support::diagnostic::{Diagnostic, Result};

/// Where no attempt has a time, plain files on disk go by their own. Gives a warning if late work cannot be told.
pub fn settle(roster: &mut Roster, is_on_disk: bool, intake: &Intake) -> Result<Option<Diagnostic>> {
    let has_times = roster.groups.iter().any(|group| group.attempts.keys().any(Option::is_some));
    let has_deadline = intake.settings.due.is_some() || intake.marks.has_deadline();
    let uses_files = !has_times && roster.platform == Platform::Plain && is_on_disk;
    let has_local_times =
        has_times && matches!(roster.platform, Platform::Blackboard | Platform::Brightspace);
    if has_deadline && has_local_times && local_zone().is_none() {
        let error = Diagnostic::new(
            "the download's times have no offset, and this machine's time zone cannot be found",
        );
        return Err(error.help("set TZ to the zone of your course, such as Europe/Paris"));
    }

    for group in &mut roster.groups {
        // A copy of the download has other times, so they are recorded only where they decide something.
        if uses_files
            && (has_deadline || group.first().team.is_some())
            && let Some(items) = group.attempts.remove(&None)
        {
            group.attempts.insert(last_changed(&items), items);
        }
        if has_deadline && has_times && group.attempts.keys().next_back() == Some(&None) {
            group.note(Note::TimeUnknown);
        }
    }
    let warning = match (has_deadline, has_times) {
        (true, false) if uses_files => {
            "--due goes by when each file was last changed, which copying can alter"
        }
        (true, false) => "--due has no effect: this download does not say when work was handed in",
        (false, _) if intake.settings.late.is_some() => "--late takes no points without --due",
        _ => return Ok(None),
    };
    Ok(Some(Diagnostic::new(warning)))
}

fn last_changed(items: &[Item]) -> Option<Timestamp> {
    let files = items.iter().filter_map(Item::file);
    files.filter_map(|file| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()).max()
}
