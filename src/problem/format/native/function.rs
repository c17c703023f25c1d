//! Reads `[function]`.

use super::manifest::Function;
use crate::problem::config::{CompareMode, Document, Settings};
use crate::problem::{Method, Scalar, Signature, Type};
use crate::support::diagnostic::{Diagnostic, Result};

const TOLERANCE: f64 = 1e-9;

pub fn signature(table: &Function, file: &Document) -> Result<Signature> {
    let refusal = |key: &str, message: &str, help: &str| {
        Err(file.locate(Diagnostic::new(message).help(help), &["function", key]))
    };
    // The names go into a driver's source, so each must be one in every language.
    for (key, name) in [("class", Some(&table.class)), ("method", table.method.as_ref())] {
        let Some(name) = name else { continue };
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_word || name.chars().next().is_none_or(|c| c.is_ascii_digit()) {
            return refusal(
                key,
                &format!("`{name}` cannot be the name of a {key}"),
                "use letters, digits and `_`",
            );
        }
    }
    let method = match (table.method.clone(), table.parameters.clone(), table.returns) {
        (None, None, None) => return Ok(Signature { class: table.class.clone(), method: None }),
        (Some(name), Some(parameters), Some(returns)) => Method { name, parameters, returns },
        _ => {
            let help = "give all three, or none for a class that is judged by a list of calls";
            return refusal("class", "`method`, `parameters` and `returns` go together", help);
        }
    };
    if method.parameters.contains(&Type::VOID) {
        return refusal(
            "parameters",
            "a parameter cannot be void",
            "write [] for a method that takes nothing",
        );
    } else if method.result() == Type::VOID {
        return refusal(
            "returns",
            "this method has no result to judge",
            "`void` stands for the first argument",
        );
    }
    Ok(Signature { class: table.class.clone(), method: Some(method) })
}

/// No two languages print a double alike.
pub fn allow_for_doubles(signature: Option<&Signature>, settings: &mut Settings) {
    let method = signature.and_then(|signature| signature.method.as_ref());
    let gives_doubles = method.is_some_and(|method| method.result().scalar == Scalar::Double);
    if gives_doubles && matches!(settings.compare, None | Some(CompareMode::Tokens)) {
        settings.tolerance = settings.tolerance.or(Some(TOLERANCE));
    }
}
