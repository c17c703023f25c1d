//! Which library a program lacked, going by what its compiler or its runtime said.

use std::sync::LazyLock;

use regex::Regex;

use super::{Judgement, TestResult, Verdict};
use crate::support::text::pattern;

/// Each has one group, for the library's name.
const SIGNS: [&str; 6] = [
    r"No module named '?([\w.]+)",
    r"(?:NoClassDefFoundError|ClassNotFoundException): ([\w./$]+)",
    r"Cannot find (?:module|package) '([^']+)'",
    r"error while loading shared libraries: ([^:\s]+)",
    r"ImportError: (\S+\.so[\d.]*): cannot open",
    r"cannot load such file -- (\S+)",
];

impl Judgement {
    /// The library for want of which the program did not compile, or crashed.
    pub fn missing_library(&self) -> Option<&str> {
        let Some(message) = self.message.as_deref().filter(|_| self.verdict == Verdict::Ce) else {
            return self.tests.iter().find_map(TestResult::missing_library);
        };
        let sign = pattern!(r"fatal error: (\S+): No such file|error: package ([a-z][\w.]*) does not exist");
        sign.captures(message)?.iter().skip(1).flatten().next().map(|name| name.as_str())
    }
}

impl TestResult {
    /// The library for want of which the program crashed.
    pub fn missing_library(&self) -> Option<&str> {
        static SIGN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&SIGNS.join("|")).expect("the patterns are fixed, and tested"));
        let stderr = self.evidence.as_ref().filter(|_| self.verdict == Verdict::Re)?.stderr.as_deref()?;
        SIGN.captures(stderr)?.iter().skip(1).flatten().next().map(|name| name.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Evidence;

    #[test]
    fn each_runtime_names_the_library() {
        for (stderr, library) in [
            ("ModuleNotFoundError: No module named 'numpy.linalg'", Some("numpy.linalg")),
            ("Exception in thread \"main\" java.lang.NoClassDefFoundError: edu/StdIn", Some("edu/StdIn")),
            ("Error: Cannot find module 'prompt-sync'", Some("prompt-sync")),
            ("program: error while loading shared libraries: libcs50.so.11: cannot", Some("libcs50.so.11")),
            ("ImportError: libblas.so.3: cannot open shared object file", Some("libblas.so.3")),
            ("in `require': cannot load such file -- rake (LoadError)", Some("rake")),
            ("NameError: name 'numpy' is not defined", None),
        ] {
            let evidence = Some(Box::new(Evidence { stderr: Some(stderr.into()), ..Evidence::default() }));
            let result = TestResult { evidence, ..TestResult::new("1", false, Verdict::Re) };
            assert_eq!(result.missing_library(), library);
        }
    }
}
