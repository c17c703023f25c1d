//! A class that is judged by a list of calls. A test names the class and then a method for each call, and has a second
//! list with the arguments of each.

use serde_json::Value;

use super::class::Class;
use super::{Cases, Method, Scalar, Type};
use crate::build::job::JobError;
use crate::support::Data;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;
use crate::syntax::Grammar;

/// A method of the solution's, with the name by which the tests call it. A constructor has its class's.
#[derive(Clone)]
pub struct Callee {
    pub called: String,
    pub method: Method,
}

/// The constructor, and then each method that the tests call. One that the class lacks is the solution's fault.
pub fn called(class: &Class, cases: &Cases) -> Result<Vec<Callee>, JobError> {
    let mut callees: Vec<Callee> = Vec::new();
    for (input, text) in cases.inputs() {
        for (name, arguments) in read(input, &text?, class.name)? {
            let index = callees.iter().position(|callee| callee.called == name).unwrap_or(callees.len());
            if index == callees.len() {
                callees.push(Callee { method: method(class, &name, arguments.len())?, called: name });
            }
            let Callee { called, method } = &callees[index];
            let fit = method.parameters.iter().zip(&arguments).all(|(&wanted, value)| admits(wanted, value));
            if !fit || arguments.len() != method.parameters.len() {
                return Err(JobError::Refused(format!(
                    "`{called}` cannot take the arguments that the tests give it"
                )));
            }
        }
    }
    if callees.is_empty() {
        let constructor = class.members.iter().find(|member| member.name == class.constructor_name());
        let count = constructor.map_or(0, |member| member.parameters.len());
        callees.push(Callee { method: method(class, class.name, count)?, called: class.name.to_owned() });
    }
    Ok(callees)
}

/// The other methods that a driver can call, as an input that is yet to be made may ask it to.
pub fn others(class: &Class, called: &[Callee]) -> Vec<Callee> {
    let mut others: Vec<Callee> = Vec::new();
    for member in class.public_methods() {
        let is_known = called.iter().chain(&others).any(|callee| callee.method.name == member.name);
        if let (false, Ok(method)) = (is_known, class.method(member)) {
            others.push(Callee { called: member.name.to_owned(), method });
        }
    }
    others
}

fn method(class: &Class, called: &str, count: usize) -> Result<Method, JobError> {
    let is_constructor = called == class.name;
    let name = if is_constructor { class.constructor_name() } else { called };
    let is_python = class.source.grammar == Grammar::Python;
    let Some(member) = class.members.iter().find(|member| member.is_called(name) && member.takes(count))
    else {
        // In Python it may be inherited, and only the run can tell.
        if !is_python && (!is_constructor || count > 0) {
            let called = escape_line(called);
            return Err(JobError::Refused(format!(
                "the tests call `{called}` with {count} arguments, and `{}` has no such method",
                class.name
            )));
        }
        return Ok(Method { name: name.to_owned(), parameters: vec![Type::ANY; count], returns: Type::ANY });
    };
    let mut member = member.clone();
    member.parameters.truncate(count);
    let mut method = class.method(&member)?;
    if is_python {
        // Its annotations bind nobody, and a value needs one only to become nodes.
        method.parameters.resize(count, Type::ANY);
        for written in method.parameters.iter_mut().chain([&mut method.returns]).filter(|it| !it.has_nodes())
        {
            *written = Type::ANY;
        }
    }
    Ok(method)
}

/// The name and the arguments of each call.
fn read(input: &Data, text: &str, class: &str) -> Result<Vec<(String, Vec<Value>)>> {
    let refusal = |cause: String| {
        let help = format!(r#"write a line such as ["{class}","add"], and then one such as [[],[5]]"#);
        Diagnostic::new(format!("this is not a list of calls of {class}: {cause}"))
            .at(input.path())
            .help(help)
    };
    let mut lists = serde_json::Deserializer::from_str(text);
    let both = serde::Deserialize::deserialize(&mut lists).and_then(|names: Vec<String>| {
        let arguments: Vec<Vec<Value>> = serde::Deserialize::deserialize(&mut lists)?;
        lists.end()?;
        Ok((names, arguments))
    });
    let (names, arguments) = both.map_err(|error| refusal(escape_line(error.to_string())))?;
    if names.first().is_none_or(|first| first != class) || names[1..].iter().any(|name| name == class) {
        return Err(refusal("only the first call must make the class".to_owned()));
    } else if names.len() != arguments.len() {
        return Err(refusal(format!("it has {} calls, and arguments for {}", names.len(), arguments.len())));
    }
    Ok(names.into_iter().zip(arguments).collect())
}

fn admits(wanted: Type, value: &Value) -> bool {
    match (wanted.scalar, value) {
        (Scalar::Any, _) => true,
        (_, Value::Array(items)) if wanted.depth > 0 => items.iter().all(|item| admits(wanted.item(), item)),
        _ if wanted.depth > 0 => false,
        (Scalar::ListNode, Value::Array(items)) => items.iter().all(Value::is_i64),
        (Scalar::TreeNode, Value::Array(items)) => items.iter().all(|item| item.is_i64() || item.is_null()),
        (Scalar::Int, _) => value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
        (Scalar::Long, _) => value.is_i64(),
        (Scalar::Char, Value::String(text)) => text.chars().count() == 1,
        (Scalar::Double, Value::Number(_))
        | (Scalar::Bool, Value::Bool(_))
        | (Scalar::String, Value::String(_)) => true,
        _ => false,
    }
}
