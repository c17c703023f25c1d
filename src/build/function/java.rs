//! Java. The driver is a class of its own, and reaches the method by reflection, whatever its package and access.

use super::Signature;
use super::outline::{class_body, codes, matches, nesting};
use super::{Drive, add_driver};
use crate::build::project::Project;

pub fn find(project: &Project, signature: &Signature) -> Option<Drive> {
    let class =
        codes(project).find_map(|(_, code)| Some(binary_name(&code, class_body(&code, signature)?)))?;
    Some(Box::new(move |project, call| {
        let text = include_str!("driver.java")
            .replace(
                "@TYPES",
                &call.signature.parameters.iter().map(|it| format!("\"{it}\", ")).collect::<String>(),
            )
            .replace("@NOTATION", &call.notation.literals())
            .replace("@METHOD", &call.signature.method)
            .replace("@CLASS", &class);
        add_driver(project, "java", text);
    }))
}

/// Such as `fencing.Main$Fox`, for the class whose body starts at `body`.
fn binary_name(code: &str, body: usize) -> String {
    let package = matches(code, r"\bpackage\s[^;]+")
        .pop()
        .map(|it| code[it].split_whitespace().skip(1).collect::<String>());
    package.map(|name| name + ".").unwrap_or_default() + &nesting(code, body).join("$")
}
