//! Python. The driver is a file of its own, which loads the solution as a module.

use super::{Call, Callee, DRIVER, Target, Type};
use crate::submission::Project;

pub fn drive(mut project: Project, call: &Call) -> Project {
    let mut methods = String::new();
    for Callee { called, method } in call.callees() {
        let parameters: Vec<String> = method.parameters.iter().map(Type::to_string).collect();
        // JSON's strings are Python's too.
        methods += &format!(
            "{}: {}, ",
            serde_json::json!(called),
            serde_json::json!([method.name, parameters, method.returns.to_string()])
        );
    }
    let Call { class, notation, .. } = call;
    let path = class.source.name.as_os_str().as_encoded_bytes();
    let run = if matches!(call.target, Target::Calls(_)) { "make_calls" } else { "call_method" };
    let start =
        format!("main(bytes({path:?}), {:?}, {run}, {{{methods}}}, Notation({notation}))", class.name);
    project.add_main(format!("{DRIVER}.py").into(), format!("{}\n\n{start}\n", include_str!("driver.py")));
    project
}
