//! Python. The driver is a file of its own, which loads the solution as a module.

use super::outline::{codes, matches};
use super::{Drive, add_driver};
use crate::compile::project::Project;
use crate::problem::Signature;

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
    let method = format!(r"(?m)^[ \t]+def\s+{}\s*\(", signature.method);
    matches(code, &format!(r"(?m)^class\s+{}\b", signature.class)).into_iter().take(100).any(|head| {
        let rest = &code[head.end..];
        let end = matches(rest, r"\n[\w@]").first().map_or(rest.len(), |next| next.start);
        !matches(&rest[..end], &method).is_empty()
    })
}
