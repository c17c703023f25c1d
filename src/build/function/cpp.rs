//! C++. The driver follows the solution in the same file, so the file still starts as its author had it.

use std::path::PathBuf;

use super::outline::{class_body, codes, insert, matches, nesting, top_level};
use super::{Call, DRIVER, Drive};
use super::{Scalar, Signature, Type};
use crate::build::project::Project;

pub fn find(project: &Project, signature: &Signature) -> Option<Drive> {
    let (name, body, class) = codes(project).find_map(|(name, code)| {
        class_body(&code, signature).map(|body| (name, body, nesting(&code, body).join("::")))
    })?;
    Some(Box::new(move |project, call| {
        // The members may be private.
        insert(project, &name, [(body, format!(" friend struct {DRIVER};"))].into_iter());
        for (source, code) in codes(project).collect::<Vec<_>>() {
            let rename = |main: std::ops::Range<usize>| {
                // Only `main` may do without a type.
                let before = code[..main.start].trim_end();
                let is_bare = before.ends_with([';', '}'])
                    || before.lines().last().is_none_or(|it| it.starts_with('#'));
                (main.start, if is_bare { "int unused_" } else { "unused_" }.to_owned())
            };
            insert(project, &source, top_level(&code, r"\bmain\s*\(").into_iter().map(rename));
        }
        let tail = format!("\n\n#line 1 \"{DRIVER}\"\n{}{}", undefine_macros(project), driver(call, &class));
        insert(project, &name, [(project.bundle.text(&name).len(), tail)].into_iter());
    }))
}

/// Such as `#define int long long`. Reserved names configure the library and stay.
fn undefine_macros(project: &Project) -> String {
    let of_file = |name| {
        let text = project.bundle.text(name);
        let lines = matches(&text, r"(?m)^[ \t]*#[ \t]*define[ \t]+[A-Za-z]\w*");
        let names = lines.into_iter().filter_map(|line| text[line].split_whitespace().last());
        names.map(|name| format!("#undef {name}\n")).collect::<String>()
    };
    let is_code = |name: &&PathBuf| project.files.contains(name) || project.language.is_header(name);
    project.bundle.files.keys().filter(is_code).map(|name| of_file(name)).collect()
}

fn driver(Call { signature, notation }: &Call, class: &str) -> String {
    let Signature { method, parameters, returns, .. } = signature;
    let read = |(index, &parameter): (usize, &Type)| {
        let is_last = index + 1 == parameters.len();
        let (declared, name) = (type_name(parameter), format!("argument{}", index + 1));
        format!("auto {name} = read<{declared}, nth<{index}, own>>({is_last});\n")
    };
    let reads: String = parameters.iter().enumerate().map(read).collect();
    let names: Vec<_> = (1..=parameters.len()).map(|number| format!("argument{number}")).collect();
    let widest = if returns.scalar == Scalar::Int { Scalar::Long } else { returns.scalar };
    include_str!("driver.cpp")
        .replace("@READ_ARGUMENTS", &reads)
        .replace("@ARGUMENTS", &names.join(", "))
        .replace("@RESULT", &type_name(Type { array: false, scalar: widest }))
        .replace("@SHOW", if returns.array { "show_array" } else { "show" })
        .replace("@NOTATION", &notation.literals())
        .replace("@METHOD", method)
        .replace("@CLASS", class)
}

fn type_name(it: Type) -> String {
    let scalar = match it.scalar {
        Scalar::Int => "int",
        Scalar::Long => "long long",
        Scalar::Double => "double",
        Scalar::Bool => "bool",
        Scalar::String => "std::string",
    };
    if it.array { format!("std::vector<{scalar}>") } else { scalar.to_owned() }
}
