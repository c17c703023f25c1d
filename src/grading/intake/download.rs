//! A download's files, sorted by who handed them in. Each of them is accounted for.

use std::collections::{BTreeMap, BTreeSet};

use crate::grading::gradebook::{Platform, Unused};
use crate::grading::name::split_top;
use crate::grading::roster::Group;
use crate::submission::{Content, Item};

#[derive(Debug, Default)]
pub struct Download {
    pub platform: Platform,
    /// By a key that is the same for all of one group's files.
    pub groups: BTreeMap<String, Group>,
    pub unmatched: Vec<Unused>,
}

impl Download {
    /// The group with this id, which is added if it is new.
    pub fn group(&mut self, id: &str, name: &str) -> &mut Group {
        self.groups.entry(id.to_owned()).or_insert_with(|| Group::from_download(id, name))
    }
}

impl Item {
    /// The reason is for a sound file; anything else has its own.
    pub fn unused(&self, reason: &str) -> Unused {
        let reason = match &self.content {
            Content::File(_) => reason,
            Content::Ignored => "a system, an editor or a build tool left it behind",
            Content::EmptyFolder => "the folder is empty",
            Content::Unreadable(why) => why,
        };
        Unused { file: self.origin.clone(), reason: reason.to_owned() }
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
