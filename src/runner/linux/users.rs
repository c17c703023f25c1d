//! What protects an autograder at `limits`: programs are users with no capability, to whom the secrets are closed.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::launcher::{NOBODY, is_root};
use crate::runner::Level;

/// The autograder's scripts set it. They have put the binary and the cache where any user can reach them.
const AUTOGRADER: &str = "JUDGE_AUTOGRADER";

/// A checker's working folder holds the answer, so the author's programs are another user than submissions.
const AUTHOR: u32 = NOBODY - 1;

pub fn are_apart(level: Level) -> bool {
    level == Level::Limits && std::env::var_os(AUTOGRADER).is_some_and(|it| it == "1") && is_root()
}

/// Whom a launcher must become, if users are kept apart.
pub fn of_launcher(level: Level, trusted: bool) -> Option<u32> {
    are_apart(level).then_some(if trusted { AUTHOR } else { NOBODY })
}

/// Whether it is or lies in a folder that a submission cannot enter.
pub fn is_closed(real: &Path) -> bool {
    let mut folders = real.ancestors().flat_map(Path::metadata).filter(|meta| meta.is_dir());
    folders.any(|meta| meta.uid() != NOBODY && meta.mode() & 0o011 == 0)
}
