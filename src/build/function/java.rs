//! Java. The driver is a class of its own, and reaches the method by reflection, whatever its package and access.

use super::{Call, method};
use crate::submission::Project;
use crate::support::diagnostic::Result;

pub fn drive(project: &mut Project, call: &Call) -> Result<bool> {
    let Some((source, class)) = method::class(&call.sources, call.signature) else { return Ok(false) };
    // Such as `fencing.Main$Fox`.
    let binary_name = format!("{}.{}", source.outline.package(), source.outline.path_of(class).join("$"));
    let types: String =
        call.signature.parameters.iter().map(|parameter| format!("\"{parameter}\", ")).collect();
    let text = include_str!("driver.java")
        .replace("@TYPES", &types)
        .replace("@NOTATION", &call.notation()?)
        .replace("@METHOD", &call.signature.method)
        .replace("@CLASS", binary_name.trim_start_matches('.'));
    super::add_driver(project, "java", text);
    Ok(true)
}
