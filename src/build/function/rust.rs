//! Rust, where the method is a function: under its own name or in snake case, free or in an `impl` of the class.

use super::outline::{codes, insert, inside, matches, parameters, top_level};
use super::{Call, Drive};
use super::{Scalar, Signature, Type};
use crate::build::project::Project;

const NUMBERS: [&str; 14] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32", "f64"];
const MAIN: &str = r"\bfn\s+main\s*\(";

pub fn find(project: &Project, signature: &Signature) -> Option<Drive> {
    let (name, code) = codes(project).find(|(name, _)| *name == project.entry)?;
    let (callee, parameters) = function(&code, signature)?;
    let mains = top_level(&code, MAIN);
    // A program may have a helper by that name, which takes other things.
    if !mains.is_empty() && parameters.len() != signature.parameters.len() {
        return None;
    }
    Some(Box::new(move |project, call| {
        let renames =
            mains.iter().filter_map(|it| Some((it.start + code[it.clone()].find("main")?, "_".to_owned())));
        insert(
            project,
            &name,
            renames.chain([(code.len(), format!("\n{}", driver(call, &callee, &parameters)))]),
        );
    }))
}

/// The expression that names the function, and the text of each of its parameters.
fn function(code: &str, Signature { class, method, .. }: &Signature) -> Option<(String, Vec<String>)> {
    let within = |code: &str| {
        [method.clone(), snake_case(method)].into_iter().find_map(|name| {
            let head = top_level(code, &format!(r"\bfn\s+{name}\s*(?:<[^(]*>)?\s*\(")).pop()?;
            Some((name, Vec::from_iter(parameters(code, head.end).into_iter().map(String::from))))
        })
    };
    if let Some((name, parameters)) = within(code) {
        return Some((format!("crate::{name}"), parameters));
    }
    let blocks = top_level(code, &format!(r"\bimpl\s+{class}\s*\{{"));
    let (name, mut parameters) = blocks.iter().find_map(|block| within(inside(code, block.end)))?;
    if parameters.first().is_none_or(|first| !mentions(first, "self")) {
        return Some((format!("crate::{class}::{name}"), parameters));
    }
    parameters.remove(0);
    let has = |pattern: &str| !matches(code, pattern).is_empty();
    let make = if has(&format!(r"\bstruct\s+{class}\s*(?:;|\{{\s*\}})")) {
        " {}"
    } else if has(r"\bfn\s+new\s*\(\s*\)") {
        "::new()"
    } else {
        "::default()"
    };
    Some((format!("crate::{class}{make}.{name}"), parameters))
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

fn driver(Call { signature, notation }: &Call, callee: &str, own: &[String]) -> String {
    let argument = |(index, &declared): (usize, &Type)| {
        let own = own.get(index).and_then(|it| it.split_once(':')).map_or("", |it| it.1.trim());
        argument(declared, own, index + 1 == signature.parameters.len())
    };
    let arguments: Vec<String> = signature.parameters.iter().enumerate().map(argument).collect();
    let show = if signature.returns.array { "show_array" } else { "show" };
    include_str!("driver.rs.in")
        .replace("@NOTATION", &notation.literals())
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
