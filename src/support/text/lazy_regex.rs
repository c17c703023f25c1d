//! Regular expressions that are compiled when they are first used, since most runs need few of them.

use std::sync::OnceLock;

use regex::Regex;

/// One from a language's definition.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    regex: OnceLock<Regex>,
}

impl Pattern {
    /// A user's text must have been checked by `Regex::new`.
    pub fn new(text: String) -> Self {
        Self { text, regex: OnceLock::new() }
    }

    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| Regex::new(&self.text).expect("the pattern has been checked"))
    }
}
