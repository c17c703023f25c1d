//! C++. The driver follows the solution in the same file, so the file still starts as its author had it.

use super::{Call, DRIVER, Scalar, Signature, Type, method};
use crate::submission::Project;
use crate::support::diagnostic::Result;

pub fn drive(project: &mut Project, call: &Call) -> Result<bool> {
    let Some((source, class)) = method::class(&call.sources, call.signature) else { return Ok(false) };
    let outline = &source.outline;
    let driver = driver(call.signature, &call.notation()?, &outline.path_of(class).join("::"));
    let tail = format!("\n\n#line 1 \"{DRIVER}\"\n{}{driver}", undefine_macros(project, call)?);
    // The members may be private.
    let body = outline.definitions[class].body.as_ref().map_or(0, |body| body.start + 1);
    project.edit(&source.name, vec![(body..body, format!(" friend struct {DRIVER};"))]);
    for other in call.sources.iter().filter(|other| !other.outline.mains.is_empty()) {
        project.hide_main(&other.name, call.reader)?;
    }
    project.bundle.files.entry(source.name.clone()).or_default().extend(tail.bytes());
    Ok(true)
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

fn driver(signature: &Signature, notation: &str, class: &str) -> String {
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
        .replace("@NOTATION", notation)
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
