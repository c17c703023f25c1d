//! Java. The driver is a class of its own, and reaches the solution by reflection, whatever its package and access.

use super::{Call, Callee, DRIVER, Target};
use crate::submission::Project;

/// A class that the solution names in full, or defines, comes before these.
const IMPORTS: &str = "import java.util.*; import java.util.concurrent.*; import java.util.concurrent.atomic.*; \
                       import java.util.function.*; import java.util.regex.*; import java.util.stream.*; \
                       import java.math.*; ";

const SITE_CLASSES: [(&str, &str); 3] = [
    ("ListNode", include_str!("site/ListNode.java")),
    ("TreeNode", include_str!("site/TreeNode.java")),
    ("Pair", include_str!("site/Pair.java")),
];

pub fn drive(mut project: Project, call: &Call) -> Project {
    let source = call.class.source;
    let outline = &source.outline;
    let package = outline.package();
    let declaration = if package.is_empty() { String::new() } else { format!("package {package};\n") };
    for (name, text) in SITE_CLASSES {
        if call.needs(&project, name) {
            project.add_main(format!("judge_{name}.java").into(), format!("{declaration}{text}"));
        }
    }
    // They share a line with what is there.
    let semicolon =
        outline.package.as_ref().and_then(|name| outline.tokens.iter().find(|it| it.span.start >= name.end));
    let place = semicolon.map_or(0, |token| token.span.end);
    project.edit(&source.name, vec![(place..place, IMPORTS.to_owned())]);

    let mut methods = String::new();
    for Callee { called, method } in call.callees() {
        let types: String = method.parameters.iter().map(|parameter| format!(", \"{parameter}\"")).collect();
        methods += &format!("{{\"{called}\", \"{}\", \"{}\"{types}}}, ", method.name, method.returns);
    }
    // Such as `fencing.Main$Fox`.
    let binary_name = format!("{package}.{}", outline.path_of(call.class.index).join("$"));
    let text = include_str!("driver.java")
        .replace("@RUN", if matches!(call.target, Target::Calls(_)) { "makeCalls" } else { "callMethod" })
        .replace("@METHODS", &methods)
        .replace("@NOTATION", &call.notation)
        .replace("@CLASS", binary_name.trim_start_matches('.'));
    project.add_main(format!("{DRIVER}.java").into(), text);
    project
}
