//! Python. The driver is a file of its own, which loads the solution as a module.

use super::{Call, Signature, method};
use crate::submission::Project;
use crate::support::diagnostic::Result;
use crate::syntax::Outline;

pub fn drive(project: &mut Project, call: &Call) -> Result<bool> {
    let found = call.sources.iter().find(|source| defines(&source.outline, call.signature));
    let Some(source) = found else { return Ok(false) };
    let Signature { class, method, parameters, returns } = call.signature;
    let types: Vec<String> = parameters.iter().map(ToString::to_string).collect();
    let (path, notation) = (source.name.as_os_str().as_encoded_bytes(), call.notation()?);
    let start = format!(
        "main(bytes({path:?}), {class:?}, {method:?}, {types:?}, \"{returns}\", Notation({notation}))"
    );
    super::add_driver(project, "py", format!("{}\n\n{start}\n", include_str!("driver.py")));
    Ok(true)
}

/// A program that reads its input may have a helper by that name, which takes other things.
fn defines(outline: &Outline, signature: &Signature) -> bool {
    let mut methods = method::methods(outline, signature);
    methods.retain(|&(class, _)| outline.definitions[class].parent.is_none());
    let Some((_, last)) = methods.last() else { return false };
    let mut own = method::parameters(outline, last);
    own.retain(|parameter| !matches!(parameter.split(':').next(), Some("self" | "cls" | "/")));
    let is_loose = own.len() == signature.parameters.len() + 1 || own.iter().any(|it| it.starts_with('*'));
    let words = outline.words();
    !(words.contains("input") || words.contains("stdin")) || is_loose || method::takes(&own, signature)
}
