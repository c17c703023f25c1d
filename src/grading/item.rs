//! The files of a download, each of which is accounted for.

use super::gradebook::Unused;
pub use crate::submission::{Content, Item};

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
