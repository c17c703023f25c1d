//! Recognises which learning platform a download is from. Each platform has a file.

mod blackboard;
mod brightspace;
mod canvas;
mod github;
mod gradescope;
mod labelled;
mod moodle;
mod plain;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::Intake;
use super::download::{Download, is_in_folder, top_names};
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
        if let Some(download) = from_platform(&items, &title, sheet) {
            break download;
        }
        let Some((folder, inner)) = only_folder(&items) else { break plain::sort(&items, intake) };
        if from_platform(&inner, &folder, sheet).is_none()
            && !is_wrapper(&folder, &inner, &title, is_archive, intake)
        {
            break plain::sort(&items, intake);
        }
        log::debug!("the class lies inside the folder {folder}");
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

fn from_platform(items: &[Item], title: &str, sheet: Option<&Sheet>) -> Option<Download> {
    gradescope::sort(items)
        .or_else(|| NAMINGS.iter().find_map(|&naming| labelled::sort(items, naming, sheet)))
        .or_else(|| github::sort(items, title))
}

/// The folder that holds everything, and its content.
fn only_folder(items: &[Item]) -> Option<(String, Vec<Item>)> {
    let folder = split_top(&items.first()?.path).0;
    let inner = items.iter().map(|item| {
        let path = item.path.strip_prefix(folder)?.strip_prefix('/')?.to_owned();
        Some(Item { path, ..item.clone() })
    });
    Some((folder.to_owned(), inner.collect::<Option<_>>()?))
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
