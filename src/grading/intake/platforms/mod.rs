//! Recognises which learning platform a download is from. Each platform has a file.

mod blackboard;
mod brightspace;
mod canvas;
mod github;
mod gradescope;
mod ilias;
mod labelled;
mod moodle;
mod plain;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use super::Intake;
use super::download::{Download, is_in_folder, top_names};
use crate::grading::gradebook::Platform;
use crate::grading::name::{self, split_top};
use crate::grading::sheet::Sheet;
use crate::submission::{Content, Item};
use labelled::Naming;

/// The strictest form comes first, since a student's own file name can look like anything.
const NAMINGS: [&dyn Naming; 4] =
    [&moodle::Moodle, &blackboard::Blackboard, &brightspace::Brightspace, &canvas::Canvas];

/// `title` is the download's own name, without an archive's extension.
pub fn recognise(
    mut items: Vec<Item>,
    title: &str,
    is_archive: bool,
    sheet: Option<&Sheet>,
    intake: &Intake,
) -> Download {
    let mut ignored = Vec::new();
    let mut title = title.to_owned();
    // Each round takes off one folder that only wraps the class.
    let mut download = loop {
        let is_ignored = |item: &mut Item| item.content == Content::Ignored && !item.path.contains('/');
        ignored.extend(items.extract_if(.., is_ignored).map(|item| item.unused("")));
        if let Some(download) = from_platform(&items, &title, sheet, intake) {
            break download;
        }
        let Some((folder, inner)) = only_folder(&items, intake) else { break plain::sort(&items, intake) };
        if !holds_download(&inner, &folder, sheet, intake)
            && !is_wrapper(&folder, &inner, &title, is_archive, intake)
        {
            break plain::sort(&items, intake);
        }
        log::debug!("the class lies inside the folder {folder}");
        let beside = items.iter().filter(|item| !is_in_folder(item));
        ignored.extend(beside.map(|item| item.unused("it lies beside the folder of the class")));
        title = folder;
        items = inner;
    };
    download.unmatched.extend(ignored);
    log::debug!(
        "the files are named as by {}, with {} groups and {} files of nobody's",
        download.platform.name(),
        download.groups.len(),
        download.unmatched.len()
    );
    download
}

fn from_platform(items: &[Item], title: &str, sheet: Option<&Sheet>, intake: &Intake) -> Option<Download> {
    gradescope::sort(items)
        .or_else(|| NAMINGS.iter().find_map(|&naming| labelled::sort(items, naming, sheet, intake.languages)))
        .or_else(|| ilias::sort(items, title))
        .or_else(|| github::sort(items, title))
}

/// Whether a platform's download lies here, inside any number of folders.
fn holds_download(items: &[Item], title: &str, sheet: Option<&Sheet>, intake: &Intake) -> bool {
    from_platform(items, title, sheet, intake).is_some()
        || only_folder(items, intake)
            .is_some_and(|(folder, inner)| holds_download(&inner, &folder, sheet, intake))
}

/// The folder that holds all the work, and its content. A list or the like may lie beside it.
fn only_folder(items: &[Item], intake: &Intake) -> Option<(String, Vec<Item>)> {
    let is_work = |item: &&Item| {
        is_in_folder(item) || intake.may_be_work(&item.path) || matches!(item.content, Content::Unreadable(_))
    };
    let folder = split_top(&items.iter().find(is_work)?.path).0;
    let inner = items.iter().filter(is_work).map(|item| {
        let path = item.path.strip_prefix(folder)?.strip_prefix('/')?.to_owned();
        Some(Item { path, ..item.clone() })
    });
    Some((folder.to_owned(), inner.collect::<Option<_>>()?))
}

/// The first of the download's "students", if they are really parts of the class, such as its sections.
///
/// Then each holds several folders with a source of one name, and no two of them call those folders alike.
pub fn folder_of_many<'a>(download: &'a Download, intake: &Intake) -> Option<&'a str> {
    if download.platform != Platform::Plain {
        return None;
    }
    let problems = intake.problem_names();
    let mut seen = BTreeSet::new();
    let mut most = 0;
    for group in download.groups.values() {
        let mut siblings = BTreeMap::<_, BTreeSet<&str>>::new();
        for item in group.attempts.values().flatten().filter(|item| intake.may_be_work(&item.path)) {
            let (folder, file) = item.path.rsplit_once('/')?;
            let (parent, own) = folder.rsplit_once('/').unwrap_or(("", folder));
            if !file.starts_with('_') && name::problem_named(own, &problems).is_none() {
                siblings.entry((parent, file)).or_default().insert(own);
            }
        }
        let folders = siblings.into_values().max_by_key(BTreeSet::len)?;
        most = most.max(folders.len());
        if folders.len() < 2 || !folders.into_iter().all(|folder| seen.insert(folder)) {
            return None;
        }
    }
    download.groups.keys().next().map(String::as_str).filter(|_| most > 2)
}

/// Whether the only folder holds the class, rather than the work of its only student.
fn is_wrapper(folder: &str, inner: &[Item], title: &str, is_archive: bool, intake: &Intake) -> bool {
    let problems = intake.problem_names();
    let is_work = |top: &&str| {
        let stem = name::stem(top).to_lowercase();
        name::problem_named(&stem, &problems).is_some()
            || ["main", "src", "sol", "solution"].contains(&&*stem)
    };
    let folders: BTreeSet<_> =
        inner.iter().filter(|item| is_in_folder(item)).map(|item| split_top(&item.path).0).collect();
    let tops = top_names(inner);
    let count = if is_archive { tops.len() } else { folders.len() };
    let is_named_so = folder == title || folder.to_lowercase().contains("submissions");
    is_named_so
        || name::problem_named(folder, &problems).is_some()
        || (count > 1 && !tops.iter().any(is_work))
}
