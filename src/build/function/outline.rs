//! Finds definitions in the languages that use braces. All of this works on code with no comments or strings.

use std::ops::Range;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::Signature;
use crate::build::project::Project;
use crate::language::code_only;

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

/// The parameters in the list that starts at `start`.
pub fn parameters(code: &str, start: usize) -> Vec<&str> {
    let mut depth = 0;
    let parts = inside(code, start).split(|c| {
        depth += i32::from("<([".contains(c)) - i32::from(">)]".contains(c));
        c == ',' && depth <= 0
    });
    parts.map(str::trim).filter(|it| !it.is_empty()).collect()
}

/// Whether a method can be called with the signature's arguments. If not, a program merely has a helper by that name.
pub fn takes(parameters: &[&str], signature: &Signature) -> bool {
    let needed = parameters.iter().filter(|it| !it.contains('=') && **it != "void").count();
    (needed..=parameters.len()).contains(&signature.parameters.len())
}

/// Where the body starts of the class that has the method.
pub fn class_body(code: &str, signature: &Signature) -> Option<usize> {
    let heads = matches(code, &format!(r"\b(?:class|struct)\s+{}\b[^;{{}}()]*\{{", signature.class));
    // A call in a field's initialiser follows an operator, where a declaration follows a type.
    let method = format!(r"[\w>\]&*]\s*\b{}\s*\(", signature.method);
    let has_main = !matches(code, r"\bmain\s*\(").is_empty();
    let has_method = |body| {
        top_level(body, &method)
            .iter()
            .take(100)
            .any(|it| !has_main || takes(&parameters(body, it.end), signature))
    };
    heads.into_iter().map(|head| head.end).take(100).find(|&body| has_method(inside(code, body)))
}

/// The names of the classes and namespaces around `place`, from the outermost in.
pub fn nesting(code: &str, place: usize) -> Vec<&str> {
    let heads = matches(&code[..place], r"\b(?:class|struct|interface|enum|namespace)\s+[^;{}()]*\{");
    let around =
        heads.into_iter().rev().take(1000).filter(|head| head.end + inside(code, head.end).len() >= place);
    let name = |head: Range<usize>| {
        code[head].split([' ', '\t', '\n', '{', '<', ':']).filter(|it| !it.is_empty()).nth(1)
    };
    Vec::from_iter(around.filter_map(name)).into_iter().rev().collect()
}

/// Inserts texts into a source, at offsets that are in order.
pub fn insert(project: &mut Project, name: &Path, edits: impl DoubleEndedIterator<Item = (usize, String)>) {
    let mut text = project.bundle.text(name).into_owned();
    edits.rev().for_each(|(at, insertion)| text.insert_str(at, &insertion));
    project.bundle.files.insert(name.to_owned(), text.into());
}
