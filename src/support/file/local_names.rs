//! From names that were chosen on another system to names that this one can keep apart.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::support::system::System;

/// The names in one folder and below it. Paths have `/` between their parts.
pub struct LocalNames {
    system: &'static System,
    /// By the path that was wanted.
    given: HashMap<String, String>,
    /// How often each folded path has been asked for.
    taken: HashMap<String, usize>,
}

impl LocalNames {
    pub fn new(system: &'static System) -> Self {
        Self { system, given: HashMap::new(), taken: HashMap::new() }
    }

    /// The path with these parts, altered where it must be. The same parts always give the same path.
    pub fn path<'a>(&mut self, parts: impl IntoIterator<Item = &'a str>) -> String {
        let parts: Vec<&str> = parts.into_iter().collect();
        if !self.system.limits_names() {
            return parts.join("/");
        }
        let mut path = String::new();
        for (depth, part) in parts.iter().enumerate() {
            let wanted = parts[..=depth].join("/");
            path = match self.given.get(&wanted) {
                Some(given) => given.clone(),
                None => self.claim(&path, &self.system.stand_in(part)),
            };
            self.given.insert(wanted, path.clone());
        }
        path
    }

    /// What was wanted, by the path that was given in its place.
    pub fn into_originals(self) -> impl Iterator<Item = (String, String)> {
        self.given
            .into_iter()
            .filter(|(wanted, given)| wanted != given)
            .map(|(wanted, given)| (given, wanted))
    }

    /// A name that is taken gets a number, as a copy does on a learning platform.
    fn claim(&mut self, folder: &str, name: &str) -> String {
        let path = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
        let count = self.taken.entry(folded(&path)).or_default();
        *count += 1;
        if *count == 1 {
            return path;
        }
        let (stem, extension) = name.split_at(name.rfind('.').filter(|&dot| dot > 0).unwrap_or(name.len()));
        let numbered = format!("{stem}-{count}{extension}");
        self.claim(folder, &numbered)
    }
}

/// The same for all the names that are one file on a disk that folds case.
pub fn folded(name: &str) -> String {
    name.to_uppercase().to_lowercase().nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::system::{LINUX, MACOS, WINDOWS};

    fn assert_given(system: &'static System, cases: &[(&str, &str)]) {
        let mut names = LocalNames::new(system);
        let mut on_linux = LocalNames::new(&LINUX);
        for &(wanted, given) in cases {
            assert_eq!(names.path(wanted.split('/')), given);
            assert_eq!(on_linux.path(wanted.split('/')), wanted);
        }
    }

    #[test]
    fn windows_is_given_no_device_no_drive_and_no_way_up() {
        let cases = [
            ("aux.c", "aux_.c"),
            ("a/NUL", "a/NUL_"),
            ("Con .txt", "Con _.txt"),
            ("com1/a", "com1_/a"),
            ("aux.", "aux_._"),
            ("C:a", "C_a"),
            (r"..\..\a", ".._.._a"),
            ("../b", ".._/b"),
            ("a./b", "a._/b"),
            ("a ", "a _"),
            ("a?", "a_"),
            ("a*", "a_-2"),
            ("auxiliary.c", "auxiliary.c"),
            ("com10/my.aux", "com10/my.aux"),
        ];
        assert_given(&WINDOWS, &cases);
    }

    #[test]
    fn names_that_differ_only_in_case_do_not_become_one() {
        let cases = [
            ("Ada/a.py", "Ada/a.py"),
            ("ada/c.py", "ada-2/c.py"),
            ("Ada/A.py", "Ada/A-2.py"),
            ("Ada/a-2.py", "Ada/a-2-2.py"),
            ("Ada/a.py", "Ada/a.py"),
            ("É", "É"),
            ("e\u{301}", "e\u{301}-2"),
        ];
        assert_given(&MACOS, &cases);
    }
}
