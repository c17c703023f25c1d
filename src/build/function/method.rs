//! Finds the method that a problem asks for in the outline of a source.

use std::path::PathBuf;

use super::Signature;
use crate::syntax::{Definition, DefinitionKind, Outline};

/// One of a project's sources.
pub struct SourceFile {
    pub name: PathBuf,
    pub outline: Outline,
}

/// The methods with the signature's name in a class with its name, each with that class's index.
pub fn methods<'a>(outline: &'a Outline, signature: &Signature) -> Vec<(usize, &'a Definition)> {
    let mut found = Vec::new();
    for method in &outline.definitions {
        let is_method =
            method.kind == DefinitionKind::Function && outline.at(&method.name) == signature.method;
        if let Some(index) = method.parent.filter(|_| is_method)
            && let Some(class) = outline.definitions.get(index)
            && class.kind == DefinitionKind::Type
            && outline.at(&class.name) == signature.class
        {
            found.push((index, method));
        }
    }
    found
}

/// The source and the index of the class that has the method. A program may have a helper by that name, so beside a
/// `main` the method must also take the signature's arguments.
pub fn class<'a>(sources: &'a [SourceFile], signature: &Signature) -> Option<(&'a SourceFile, usize)> {
    for source in sources {
        for (class, method) in methods(&source.outline, signature) {
            if source.outline.mains.is_empty() || takes(&parameters(&source.outline, method), signature) {
                return Some((source, class));
            }
        }
    }
    None
}

pub fn parameters<'a>(outline: &'a Outline, function: &Definition) -> Vec<&'a str> {
    function.parameters.iter().map(|parameter| outline.at(parameter)).collect()
}

/// Whether a method with these parameters can be called with the signature's arguments.
pub fn takes(parameters: &[&str], signature: &Signature) -> bool {
    let needed =
        parameters.iter().filter(|parameter| !parameter.contains('=') && **parameter != "void").count();
    (needed..=parameters.len()).contains(&signature.parameters.len())
}
