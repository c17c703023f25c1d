//! Recognises a download's layout, and sorts its files by student and attempt.

mod labelled;
mod plain;
mod repositories;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::Intake;
use super::item::{Content, Item};
use super::name::{self, split_top};
use crate::grading::gradebook::{Platform, Unused};

#[derive(Debug, Default)]
pub struct Layout {
    pub platform: Platform,
    /// By a key that is the same for all of one student's files.
    pub authors: BTreeMap<String, Author>,
    pub unmatched: Vec<Unused>,
}

/// A student or a team, as the download knows them.
#[derive(Debug, Default)]
pub struct Author {
    pub id: String,
    pub name: String,
    /// Names, logins and addresses by which a sheet may know them.
    pub aliases: Vec<String>,
    /// The platform's own mark.
    pub late: bool,
    pub feedback_file: String,
    /// By the time of handing in. Where that is unknown, all files are one attempt.
    pub attempts: BTreeMap<Option<Timestamp>, Vec<Item>>,
    /// The platform's own files.
    pub unused: Vec<Unused>,
}

impl Author {
    fn new(id: &str, name: &str) -> Self {
        let feedback_file = format!("{}.txt", name::safe(id));
        Self { id: id.to_owned(), name: name.to_owned(), feedback_file, ..Self::default() }
    }

    fn add(&mut self, time: Option<Timestamp>, item: &Item, path: String) {
        self.attempts.entry(time).or_default().push(Item { path, ..item.clone() });
    }
}

/// `title` is the download's own name, without an archive's extension.
pub fn recognise(mut items: Vec<Item>, title: &str, is_archive: bool, intake: &Intake) -> Layout {
    let (mut litter, mut title) = (Vec::new(), title.to_owned());
    let mut layout = loop {
        let is_loose_litter = |item: &mut Item| item.content == Content::Litter && !item.path.contains('/');
        litter.extend(items.extract_if(.., is_loose_litter).map(|item| item.unused("")));
        if let Some(layout) = exported(&items, &title) {
            break layout;
        }
        let Some((folder, inner)) = only_folder(&items) else { break plain::sort(&items, intake) };
        if exported(&inner, &folder).is_none() && !is_wrapper(&folder, &inner, &title, is_archive, intake) {
            break plain::sort(&items, intake);
        }
        (title, items) = (folder, inner);
    };
    layout.unmatched.extend(litter);
    layout
}

fn exported(items: &[Item], title: &str) -> Option<Layout> {
    repositories::gradescope(items)
        .or_else(|| labelled::sort(items))
        .or_else(|| repositories::github(items, title))
}

/// The outermost names, less litter.
fn tops(items: &[Item]) -> BTreeSet<&str> {
    let tops = items.iter().filter(|item| item.content != Content::Litter || item.path.contains('/'));
    tops.map(|item| split_top(&item.path).0).collect()
}

fn is_in_folder(item: &Item) -> bool {
    item.path.contains('/') || item.content == Content::EmptyFolder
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
    let tops = tops(inner);
    let count = if is_archive { tops.len() } else { folders.len() };
    let is_named_so = folder == title || folder.to_lowercase().contains("submissions");
    is_named_so
        || name::problem_named(folder, &problems).is_some()
        || (count > 1 && !tops.iter().any(is_work))
}
