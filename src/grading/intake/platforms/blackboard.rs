//! Blackboard names each file like `Homework 1_jdoe_attempt_2027-03-01-14-05-59_Main.java`, and adds a receipt.

use std::collections::BTreeMap;

use jiff::civil::DateTime;

use super::labelled::{Label, Naming, capture};
use crate::grading::gradebook::Platform;
use crate::grading::intake::download::is_in_folder;
use crate::grading::roster::{Group, Identity};
use crate::submission::Item;
use crate::support::text;
use crate::support::text::pattern;
use crate::support::units::Size;

pub struct Blackboard;

impl Naming for Blackboard {
    fn platform(&self) -> Platform {
        Platform::Blackboard
    }

    fn parse<'a>(&self, entry: &'a str) -> Option<Label<'a>> {
        // The word before the time is translated.
        let form =
            pattern!(r"(?s)^(?<prefix>(?<id>.+?)_[^_\d]+_(?<time>\d{4}(-\d\d){5}))(\.txt|_(?<file>.+))?$");
        let parts = form.captures(entry)?;
        Some(Label {
            time: DateTime::strptime("%Y-%m-%d-%H-%M-%S", capture(&parts, "time")).ok(),
            ..Label::of(&parts)
        })
    }

    fn feedback_suffix(&self, _: &Label) -> &'static str {
        "_feedback.txt"
    }

    /// A receipt has the line `Name: Jane Doe (jdoe)`.
    fn take_receipt(&self, label: &Label, item: &Item, group: &mut Group) -> bool {
        if !label.file.is_empty() || is_in_folder(item) {
            return false;
        }
        let receipt = item.file().and_then(|file| text::read(file, Size::mib(1)).ok()).unwrap_or_default();
        if let Some(parts) = pattern!(r"^[^:：\n]+[:：] *(.+) \((.+)\)").captures(&receipt) {
            let (_, [name, login]) = parts.extract();
            if group.first().id.ends_with(&format!("_{login}")) {
                group.identities = vec![Identity::new(login, name)];
            }
        }
        group.unused.push(item.unused("it is Blackboard's receipt"));
        true
    }

    /// An id is still the assignment's title and the login. Both may hold `_`, so the title is what all ids start with.
    fn settle_ids(&self, groups: &mut BTreeMap<String, Group>) {
        let is_shared =
            |title: &&str| groups.keys().all(|id| id.len() > title.len() && id.starts_with(title));
        let from_receipts =
            groups.iter().filter_map(|(id, group)| id.strip_suffix(&from_receipt(group, id)?.ids[0]));
        let first = groups.keys().next().map_or("", String::as_str);
        let by_guess = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
        let length = from_receipts.chain(by_guess).find(is_shared).map_or(0, str::len);
        for (key, group) in groups {
            let id = &key[length..];
            let identity = from_receipt(group, key).cloned().unwrap_or(Identity::new(id, id));
            group.first_mut().id = id.to_owned();
            group.first_mut().name = identity.name.clone();
            group.handed_in_as = Some(identity.name.clone());
            group.identities = vec![identity];
        }
    }
}

/// Who a receipt says that the group with this key is. Without one, the group is known by its key alone.
fn from_receipt<'a>(group: &'a Group, key: &str) -> Option<&'a Identity> {
    group.identities.first().filter(|identity| identity.ids[0] != key)
}
