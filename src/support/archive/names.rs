//! From the names of an archive's entries to paths that this system can have.

use std::collections::HashMap;
use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;

use super::MAX_DEPTH;
use crate::support::system::System;

pub const OUTSIDE: &str = "it points outside the archive";

pub struct Names {
    system: &'static System,
    /// Where case is folded: how each path so far was spelt, by its lower case.
    spellings: HashMap<String, PathBuf>,
}

impl Names {
    pub fn new(system: &'static System) -> Self {
        Self { system, spellings: HashMap::new() }
    }

    /// From the top of the archive, or else why there is none. A leading `/` or drive is dropped, as by `unzip`.
    pub fn path(&mut self, name: &str) -> Result<PathBuf, &'static str> {
        let name = match name.as_bytes() {
            [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => &name[2..],
            _ => name,
        };
        let parts = name.split('/').filter(|part| !matches!(*part, "" | "."));
        if parts.clone().any(|part| part == "..") {
            return Err(OUTSIDE);
        } else if parts.clone().count() > MAX_DEPTH + 1 {
            return Err("it lies too many folders deep");
        }
        let mut path = PathBuf::new();
        for part in parts {
            if self.system.reserves(part) {
                return Err("no file can have this name on this system");
            }
            path.push(part);
            // Two students' folders would become one.
            if self.system.folds_case && self.is_spelt_otherwise(&path) {
                return Err(
                    "its name differs only in case from another entry's, and this system cannot keep both",
                );
            }
        }
        Ok(path)
    }

    fn is_spelt_otherwise(&mut self, path: &PathBuf) -> bool {
        let folded = path.to_string_lossy().to_lowercase().nfc().collect();
        self.spellings.entry(folded).or_insert_with(|| path.clone()) != path
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::system::{LINUX, MACOS, WINDOWS};

    fn refused(system: &'static System, entries: &[&'static str]) -> Vec<&'static str> {
        let mut names = Names::new(system);
        entries.iter().copied().filter(|name| names.path(name).is_err()).collect()
    }

    #[test]
    fn windows_is_given_no_device_no_drive_and_no_way_up() {
        let bad = [
            "aux.c", "a/NUL", "Con .txt", "com1/a", "C:a", "a:stream", r"..\..\a", r"\\a\b", "a./b", "a ",
            "a?",
        ];
        let good = ["auxiliary.c", "my.aux", "com10", "C:/b", ".git/a b"];
        let all = [&bad[..], &good[..]].concat();
        assert_eq!(refused(&WINDOWS, &all), bad);
        assert_eq!(refused(&LINUX, &all), [""; 0]);
    }

    #[test]
    fn names_that_differ_only_in_case_do_not_become_one() {
        let entries = ["Ada/a.py", "Ada/b.py", "ada/c.py", "Ada/A.py", "Ada/a.py", "É", "e\u{301}"];
        assert_eq!(refused(&MACOS, &entries), ["ada/c.py", "Ada/A.py", "e\u{301}"]);
        assert_eq!(refused(&LINUX, &entries), [""; 0]);
    }
}
