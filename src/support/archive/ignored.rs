//! Files that systems, editors and tools leave behind.

use std::ffi::OsStr;

const NAMES: [&str; 18] = [
    "__MACOSX",
    ".DS_Store",
    ".AppleDouble",
    ".Spotlight-V100",
    ".Trashes",
    "Icon\r",
    "Thumbs.db",
    "desktop.ini",
    ".git",
    ".hg",
    ".svn",
    ".idea",
    ".vs",
    ".vscode",
    ".venv",
    ".ipynb_checkpoints",
    "__pycache__",
    "node_modules",
];
const STARTS: [&str; 4] = ["._", ".#", "~$", ".~lock."];
const ENDS: [&str; 6] = ["~", ".swp", ".swo", ".bak", ".orig", ":zone.identifier"];

/// Whether a file or folder of this name is nobody's work.
pub fn is_ignored(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    NAMES.iter().any(|ignored| name.eq_ignore_ascii_case(ignored))
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || (name.starts_with('#') && name.ends_with('#'))
}
