//! Rust, where the method is a function: under its own name or in snake case, free or in an `impl` of the class.

use super::{Call, Scalar, Signature, Type, method};
use crate::submission::Project;
use crate::support::diagnostic::Result;
use crate::syntax::{Definition, DefinitionKind, Outline};

const NUMBERS: [&str; 14] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32", "f64"];

pub fn drive(project: &mut Project, call: &Call) -> Result<bool> {
    let Some(source) = call.sources.iter().find(|source| source.name == project.entry) else {
        return Ok(false);
    };
    let Some((callee, parameters)) = callee(&source.outline, call.signature) else { return Ok(false) };
    // A program may have a helper by that name, which takes other things.
    if !source.outline.mains.is_empty() && parameters.len() != call.signature.parameters.len() {
        return Ok(false);
    }
    project.hide_main(&source.name, call.reader)?;
    let driver = driver(call.signature, &call.notation()?, &callee, &parameters);
    project.bundle.files.entry(source.name.clone()).or_default().extend(format!("\n{driver}").bytes());
    Ok(true)
}

/// The expression that names the function, and the text of each of its parameters.
fn callee<'a>(
    outline: &'a Outline,
    Signature { class, method, .. }: &Signature,
) -> Option<(String, Vec<&'a str>)> {
    let function = function_at(outline, &[method])
        .or_else(|| function_at(outline, &[&snake_case(method)]))
        .or_else(|| function_at(outline, &[class, method]))
        .or_else(|| function_at(outline, &[class, &snake_case(method)]))?;
    let name = outline.at(&function.name);
    let mut parameters = method::parameters(outline, function);
    if function.parent.is_none() {
        return Some((format!("crate::{name}"), parameters));
    } else if parameters.first().is_none_or(|first| !mentions(first, "self")) {
        return Some((format!("crate::{class}::{name}"), parameters));
    }
    parameters.remove(0);
    let fields = outline.at_top(DefinitionKind::Type, class).and_then(|class| class.body.as_ref());
    let make =
        if fields.is_none_or(|fields| outline.at(fields).trim_matches(['{', '}', ' ', '\n']).is_empty()) {
            " {}"
        } else if function_at(outline, &[class, "new"]).is_some_and(|new| new.parameters.is_empty()) {
            "::new()"
        } else {
            "::default()"
        };
    Some((format!("crate::{class}{make}.{name}"), parameters))
}

fn function_at<'a>(outline: &'a Outline, path: &[&str]) -> Option<&'a Definition> {
    let mut definitions = outline.definitions.iter().enumerate();
    let found = definitions
        .find(|(index, it)| it.kind == DefinitionKind::Function && outline.path_of(*index) == path);
    found.map(|(_, function)| function)
}

fn mentions(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == word)
}

fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let starts_word = |at: usize| {
        let (before, after) = (letters[at - 1], letters.get(at + 1));
        letters[at].is_uppercase()
            && before != '_'
            && (!before.is_uppercase() || after.is_some_and(|it| it.is_lowercase()))
    };
    let spelled =
        |at| format!("{}{}", if at > 0 && starts_word(at) { "_" } else { "" }, letters[at].to_lowercase());
    (0..letters.len()).map(spelled).collect()
}

fn driver(signature: &Signature, notation: &str, callee: &str, own: &[&str]) -> String {
    let argument = |(index, &declared): (usize, &Type)| {
        let own = own.get(index).and_then(|it| it.split_once(':')).map_or("", |it| it.1.trim());
        argument(declared, own, index + 1 == signature.parameters.len())
    };
    let arguments: Vec<String> = signature.parameters.iter().enumerate().map(argument).collect();
    let show = if signature.returns.array { "show_array" } else { "show" };
    include_str!("driver.rs.in")
        .replace("@NOTATION", notation)
        .replace("@IS_BOOL", &(signature.returns.scalar == Scalar::Bool).to_string())
        .replace("@CALL", &format!("{show}({callee}({}))", arguments.join(", ")))
}

/// The expression that reads an argument for a parameter of the type `own`.
fn argument(declared: Type, own: &str, is_last: bool) -> String {
    let number =
        |usual| format!("number::<{}>", NUMBERS.into_iter().find(|it| mentions(own, it)).unwrap_or(usual));
    let read = match declared.scalar {
        Scalar::Int => number("i32"),
        Scalar::Long => number("i64"),
        Scalar::Double => number("f64"),
        Scalar::Bool => "boolean".to_owned(),
        Scalar::String if mentions(own, "str") => "str".to_owned(),
        Scalar::String => "string".to_owned(),
    };
    let borrow = match own.starts_with('&') {
        true if !declared.array && read == "str" => "",
        true if mentions(own, "mut") => "&mut ",
        true => "&",
        false => "",
    };
    match declared.array {
        true => format!("{borrow}reader.array(Reader::{read})"),
        false => format!("{borrow}reader.{read}(End::{})", if is_last { "Line" } else { "Word" }),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn capitals_start_words() {
        let names = ["WhoCanWin", "maxGCDSum", "top2Of", "is_ok", "A_B"].map(super::snake_case);
        assert_eq!(names, ["who_can_win", "max_gcd_sum", "top2_of", "is_ok", "a_b"]);
    }
}
