//! Finds definitions in the languages that use braces. All of this works on code with no comments or strings.

use std::ops::Range;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::compile::project::Project;
use crate::language::code_only;
use crate::problem::Signature;

/// Each source's name, and its code.
pub fn codes(project: &Project) -> impl Iterator<Item = (PathBuf, String)> {
    project
        .sources
        .iter()
        .map(|name| (name.clone(), code_only(&project.bundle.text(name), &project.language.name)))
}

pub fn matches(code: &str, pattern: &str) -> Vec<Range<usize>> {
    Regex::new(pattern).map_or(Vec::new(), |regex| regex.find_iter(code).map(|it| it.range()).collect())
}

/// The matches that lie inside no braces.
pub fn top_level(code: &str, pattern: &str) -> Vec<Range<usize>> {
    let (mut found, mut depth, mut at) = (matches(code, pattern), 0, 0);
    found.retain(|range| {
        let passed = &code[std::mem::replace(&mut at, range.start)..range.start];
        depth += passed.matches('{').count() as isize - passed.matches('}').count() as isize;
        depth <= 0
    });
    found
}

/// From `start`, which follows an opening bracket, to the bracket that closes it, or else to the end.
pub fn inside(code: &str, start: usize) -> &str {
    let mut depth = 0;
    let end = code[start..].find(|c| {
        depth += i32::from("{(".contains(c)) - i32::from("})".contains(c));
        depth < 0
    });
    &code[start..end.map_or(code.len(), |end| start + end)]
}

/// Where the body starts of the class that has the method.
pub fn class_body(code: &str, signature: &Signature) -> Option<usize> {
    let heads = matches(code, &format!(r"\b(?:class|struct)\s+{}\b[^;{{}}()]*\{{", signature.class));
    // A call in a field's initialiser follows an operator, where a declaration follows a type.
    let method = format!(r"[\w>\]&*]\s*\b{}\s*\(", signature.method);
    heads
        .into_iter()
        .map(|head| head.end)
        .take(100)
        .find(|&body| !top_level(inside(code, body), &method).is_empty())
}

/// Inserts texts into a source, at offsets that are in order.
pub fn insert(project: &mut Project, name: &Path, edits: impl DoubleEndedIterator<Item = (usize, String)>) {
    let mut text = project.bundle.text(name).into_owned();
    edits.rev().for_each(|(at, insertion)| text.insert_str(at, &insertion));
    project.bundle.files.insert(name.to_owned(), text.into());
}
