//! C++. The site's prelude, the solution and the driver are compiled as one file.

use std::path::Path;

use super::{Call, Callee, DRIVER, Method, Scalar, Target, Type};
use crate::submission::Project;
use crate::support::diagnostic::Result;
use crate::support::file::slashed;

const WHOLE_LIBRARY: &str = "#include <bits/stdc++.h>";

const SITE_CLASSES: [(&str, &str); 2] =
    [("ListNode", include_str!("site/ListNode.h")), ("TreeNode", include_str!("site/TreeNode.h"))];

/// A solution that includes headers is tried as it is first, since the whole library may clash with its names.
pub fn drive(mut project: Project, call: &Call) -> Result<Vec<Project>> {
    let source = call.class.source;
    let tail = format!("\n\n#line 1 \"{DRIVER}\"\n{}{}", undefine_macros(&project, call)?, driver(call));
    let mut classes = String::new();
    for (name, text) in SITE_CLASSES {
        if call.needs(&project, name) {
            classes += text;
        }
    }
    // The members may be private.
    let body = source.outline.definitions[call.class.index].body.as_ref().map_or(0, |body| body.start + 1);
    project.edit(&source.name, vec![(body..body, format!(" friend struct {DRIVER};"))]);
    for other in call.sources.iter().filter(|other| !other.outline.mains.is_empty()) {
        project.hide_main(&other.name, call.reader)?;
    }

    // Where the compiler lacks that header, the language's data has what stands for it.
    let mut library = WHOLE_LIBRARY.to_owned();
    for (pattern, replacement) in &project.language.replacements {
        library = pattern.regex().replace(&library, replacement).into_owned();
    }
    let mut preludes = vec![format!("{library}\nusing namespace std;\n{classes}")];
    if !source.outline.imports.is_empty() {
        preludes.insert(0, classes);
    }
    Ok(preludes.iter().map(|prelude| joined(project.clone(), &source.name, prelude, &tail)).collect())
}

/// A prelude would move the solution's lines. So the solution stays where the compiler can quote it from, and a copy
/// is compiled.
fn joined(mut project: Project, name: &Path, prelude: &str, tail: &str) -> Project {
    let mut text = [project.bundle.bytes(name), tail.as_bytes()].concat();
    let mut unit = name.to_owned();
    if !prelude.is_empty() {
        text.splice(..0, format!("{prelude}#line 1 {}\n", serde_json::json!(slashed(name))).into_bytes());
        unit.set_file_name(format!("{DRIVER}.cpp"));
    }
    for source in project.sources.iter_mut().chain([&mut project.entry]).filter(|source| *source == name) {
        source.clone_from(&unit);
    }
    project.bundle.files.insert(unit, text);
    project
}

/// Such as `#define int long long`. Reserved names configure the library and stay.
fn undefine_macros(project: &Project, call: &Call) -> Result<String> {
    let mut lines = String::new();
    for name in project.code_files() {
        let outline = project.outline(&name, call.reader)?;
        for index in 0..outline.tokens.len() {
            let (word, defined) = (outline.word(index), outline.word(index + 1));
            if word.starts_with('#') && word.ends_with("define") && defined.starts_with(char::is_alphabetic) {
                lines += &format!("#undef {defined}\n");
            }
        }
    }
    Ok(lines)
}

fn driver(call: &Call) -> String {
    let (deductions, calls) = match &call.target {
        Target::Method(method, _) => (deduction(0, method), call_method(method)),
        Target::Calls(callees) => {
            let methods = callees.iter().enumerate().skip(1);
            (methods.map(|(index, callee)| deduction(index, &callee.method)).collect(), make_calls(callees))
        }
    };
    include_str!("driver.cpp")
        .replace("@DEDUCTIONS", &deductions)
        .replace("@CALLS", &calls)
        .replace("@NOTATION", &call.notation)
        .replace("@CLASS", &call.class.source.outline.path_of(call.class.index).join("::"))
}

/// Declares `own{index}`, whose type lists the method's own parameters, unless it is overloaded or a template.
fn deduction(index: usize, Method { name, .. }: &Method) -> String {
    format!(
        "template <class C> static auto own{index}(int) -> decltype(parameters(&C::{name}));\n\
         template <class C> static list<> own{index}(...);\n"
    )
}

/// The statements that read the arguments, and the list of their names. `own` is the type that lists the method's own.
fn arguments(method: &Method, own: &str, is_in_list: bool) -> (String, String) {
    let mut statements = String::new();
    let mut names = Vec::new();
    for (index, &declared) in method.parameters.iter().enumerate() {
        let place = match index + 1 == method.parameters.len() {
            _ if is_in_list => "']'",
            true => "last",
            false => "alone",
        };
        statements +=
            &format!("auto argument{index} = read<{}, nth<{index}, {own}>>({place});\n", type_name(declared));
        names.push(format!("argument{index}"));
    }
    (statements, names.join(", "))
}

fn call_method(method: &Method) -> String {
    let (reads, names) = arguments(method, "decltype(own0<::@CLASS>(0))", false);
    let call = format!("solution->{}({names})", method.name);
    let form = form(method.result());
    let end = if method.returns == Type::VOID {
        format!("{call};\nreturn show(argument0, {form});")
    } else {
        format!("return show({call}, {form});")
    };
    format!("{reads}static auto *solution = new ::@CLASS();\n{end}")
}

fn make_calls(callees: &[Callee]) -> String {
    let mut branches = String::new();
    for (index, Callee { called, method }) in callees.iter().enumerate() {
        let own = if index == 0 { "list<>".to_owned() } else { format!("decltype(own{index}<::@CLASS>(0))") };
        let (reads, names) = arguments(method, &own, true);
        let call = format!("solution->{}({names})", method.name);
        let end = match index {
            0 => format!("solution = new ::@CLASS({names});\nreturn \"null\";"),
            _ if method.returns == Type::VOID => format!("{call};\nreturn \"null\";"),
            _ => format!("return show({call}, {});", form(method.returns)),
        };
        branches += &format!("if (called == {}) {{\n{reads}{end}\n}}\n", serde_json::json!(called));
    }
    format!(
        "static ::@CLASS *solution;\n\
         return make_calls([&](const std::string &called) -> std::string {{\n{branches}std::abort();\n}});"
    )
}

/// How a number among the results is written, whatever kind of number the method gives.
fn form(result: Type) -> &'static str {
    match result.scalar {
        Scalar::Int | Scalar::Long => "as_integer",
        Scalar::Double => "as_double",
        Scalar::Bool => "as_bool",
        _ => "as_it_is",
    }
}

fn type_name(declared: Type) -> String {
    let scalar = match declared.scalar {
        _ if declared.depth > 0 => return format!("std::vector<{}>", type_name(declared.item())),
        Scalar::Int => "int",
        Scalar::Long | Scalar::Void | Scalar::Any => "long long",
        Scalar::Double => "double",
        Scalar::Bool => "bool",
        Scalar::Char => "char",
        Scalar::String => "std::string",
        Scalar::ListNode => "ListNode *",
        Scalar::TreeNode => "TreeNode *",
    };
    scalar.to_owned()
}
