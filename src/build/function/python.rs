//! Python. The driver is a file of its own, which loads the solution as a module.

use super::Signature;
use super::outline::{codes, matches, parameters, takes};
use super::{Drive, add_driver};
use crate::build::project::Project;

pub fn find(project: &Project, signature: &Signature) -> Option<Drive> {
    let (name, _) = codes(project).find(|(_, code)| defines(code, signature))?;
    Some(Box::new(move |project, call| {
        let Signature { class, method, parameters, returns } = call.signature;
        let types: Vec<String> = parameters.iter().map(ToString::to_string).collect();
        let (path, notation) = (name.as_os_str().as_encoded_bytes(), call.notation.literals());
        let start = format!(
            "main(bytes({path:?}), {class:?}, {method:?}, {types:?}, \"{returns}\", Notation({notation}))"
        );
        add_driver(project, "py", format!("{}\n\n{start}\n", include_str!("driver.py")));
    }))
}

fn defines(code: &str, signature: &Signature) -> bool {
    let reads_input = !matches(code, r"\b(?:input|stdin)\b").is_empty();
    let method = format!(r"(?m)^[ \t]+def\s+{}\s*\(", signature.method);
    matches(code, &format!(r"(?m)^class\s+{}\b", signature.class)).into_iter().take(100).any(|head| {
        let rest = &code[head.end..];
        let end = matches(rest, r"\n[\w@]").first().map_or(rest.len(), |next| next.start);
        matches(&rest[..end], &method).last().is_some_and(|head| {
            let mut own = parameters(rest, head.end);
            own.retain(|it| !matches!(it.split(':').next(), Some("self" | "cls" | "/")));
            let is_loose =
                own.len() == signature.parameters.len() + 1 || own.iter().any(|it| it.starts_with('*'));
            !reads_input || is_loose || takes(&own, signature)
        })
    })
}
