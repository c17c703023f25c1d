//! ILIAS names a folder like `Doe_Jane_jdoe_1234`, in one called `Submissions`. A team's are together in `Team 12`.

use crate::grading::gradebook::Platform;
use crate::grading::intake::download::{Download, is_in_folder};
use crate::grading::name::split_top;
use crate::grading::roster::Identity;
use crate::submission::Item;
use crate::support::text::pattern;

/// `title` is the name of the folder that holds the items.
pub fn sort(items: &[Item], title: &str) -> Option<Download> {
    if !matches!(title, "Submissions" | "Abgaben") {
        return None;
    }
    let mut download = Download { platform: Platform::Ilias, ..Download::default() };
    for item in items {
        if !is_in_folder(item) {
            download.unmatched.push(item.unused("it is in no student's folder"));
            continue;
        }
        let (top, rest) = split_top(&item.path);
        let is_team = pattern!(r"^Team[ _]\d+$").is_match(top);
        let (folder, path) = if is_team { split_top(rest) } else { (top, rest) };
        let (_, [name, login, number]) = pattern!(r"^(.+_.+)_([^_]+)_(\d+)$").captures(folder)?.extract();
        let person = Identity::new(login, &name.replacen('_', ", ", 1));
        let group = if is_team { download.group(top, top) } else { download.group(number, &person.name) };
        if group.attempts.is_empty() {
            group.identities.clear();
        }
        if !group.identities.iter().any(|known| known.ids == person.ids && known.name == person.name) {
            group.identities.push(person);
        }
        // Names such as `ann_lee_hw_1` only look like these.
        if !is_team && group.identities.len() > 1 {
            return None;
        }
        group.may_have_more_members = is_team;
        group.add(None, item, path.to_owned());
    }
    (!download.groups.is_empty()).then_some(download)
}
