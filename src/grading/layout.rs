//! A download's files, sorted by student and attempt.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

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
    /// Who handed it in, where the download says more than an id and a name.
    pub submitters: Vec<Person>,
    /// The platform's own mark.
    pub late: bool,
    pub feedback_file: String,
    pub attempts: Attempts,
    /// The platform's own files.
    pub unused: Vec<Unused>,
}

/// By the time of handing in. Where that is unknown, all files are one attempt.
pub type Attempts = BTreeMap<Option<Timestamp>, Vec<Item>>;

/// One student, as the download or the sheet knows them.
#[derive(Clone, Debug, Default)]
pub struct Person {
    pub name: String,
    /// Numbers, logins and addresses.
    pub ids: Vec<String>,
    /// The key of their row in the sheet, for a member of a team.
    pub sheet_row: Option<String>,
}

impl Author {
    pub fn new(id: &str, name: &str) -> Self {
        let feedback_file = name::plain_feedback_file(id);
        Self { id: id.to_owned(), name: name.to_owned(), feedback_file, ..Self::default() }
    }

    /// The submitters, or else the author alone.
    pub fn people(&self) -> Vec<Person> {
        if !self.submitters.is_empty() {
            return self.submitters.clone();
        }
        vec![Person { name: self.name.clone(), ids: vec![self.id.clone()], sheet_row: None }]
    }

    pub fn add(&mut self, time: Option<Timestamp>, item: &Item, path: String) {
        self.attempts.entry(time).or_default().push(Item { path, ..item.clone() });
    }
}

/// The outermost names, without those of ignored files.
pub fn top_names(items: &[Item]) -> BTreeSet<&str> {
    let tops = items.iter().filter(|item| item.content != Content::Ignored || item.path.contains('/'));
    tops.map(|item| split_top(&item.path).0).collect()
}

pub fn is_in_folder(item: &Item) -> bool {
    item.path.contains('/') || item.content == Content::EmptyFolder
}
