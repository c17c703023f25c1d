//! Rust, where a method is a function: free, or in an `impl` of the class. The driver follows it in the same file.

use std::path::Path;

use super::class::{self, Class, Member, SourceFile};
use super::{Call, Callee, Method, Scalar, Signature, Target, Type};
use crate::submission::Project;
use crate::support::diagnostic::Result;
use crate::syntax::DefinitionKind;

const NUMBERS: [&str; 14] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32", "f64"];

/// How nodes are read and shown. A solution may have a node of its own by that name, so each is added only if needed.
const NODES: [(Scalar, &str); 2] = [
    (Scalar::ListNode, include_str!("site/list_node.rs.in")),
    (Scalar::TreeNode, include_str!("site/tree_node.rs.in")),
];

/// Only the main file is searched. The class of a free function has no name.
pub fn find<'a>(
    sources: &'a [SourceFile],
    entry: &Path,
    signature: &'a Signature,
) -> Option<(Class<'a>, Option<Member<'a>>)> {
    let source = sources.iter().find(|source| source.name == entry)?;
    if let Some(found) = class::find(std::slice::from_ref(source), signature) {
        return Some(found);
    }
    let members = source.functions(None);
    let function = source.callee(&members, signature.method.as_ref()?)?;
    Some((Class { source, name: "", index: 0, members }, Some(function)))
}

pub fn drive(mut project: Project, call: &Call) -> Result<Project> {
    let calls = match &call.target {
        Target::Method(method, member) => call_method(call.class, method, member),
        Target::Calls(callees) => make_calls(call.class, callees),
    };
    let mut types = Vec::new();
    for Callee { method, .. } in call.callees() {
        let own = call.class.members.iter().find(|member| member.name == method.name);
        types.extend(own.and_then(|member| Type::in_code(member.returns?)));
        types.extend(method.parameters.into_iter().chain([method.returns]));
    }
    let nodes = NODES.iter().filter(|(node, _)| types.iter().any(|it| it.scalar == *node));
    let driver = include_str!("driver.rs.in")
        .replace("@NOTATION", &call.notation)
        .replace("@NODES", &nodes.map(|(_, text)| *text).collect::<String>())
        .replace("@CALLS", &calls);
    let name = &call.class.source.name;
    project.hide_main(name, call.reader)?;
    project.bundle.files.entry(name.clone()).or_default().extend(format!("\n{driver}").bytes());
    Ok(project)
}

fn call_method(class: &Class, method: &Method, member: &Member) -> String {
    let (reads, mut passed) = arguments(method, Some(member), false);
    let callee = match class.name {
        "" => format!("crate::{}", member.name),
        name if member.takes_self => format!("crate::{name}{}.{}", construction(class), member.name),
        name => format!("crate::{name}::{}", member.name),
    };
    if method.returns != Type::VOID {
        return reads + &shown(&format!("{callee}({})", passed.join(", ")), method.returns);
    }
    // A tree is changed through a copy of its pointer.
    if let Some(first) = passed.first_mut().filter(|first| !first.starts_with('&')) {
        *first += ".clone()";
    }
    format!("{reads}{callee}({});\nShow::show(&argument0)", passed.join(", "))
}

/// What follows the name of a class to make one.
fn construction(class: &Class) -> &'static str {
    let outline = &class.source.outline;
    let fields = outline.at_top(DefinitionKind::Type, class.name).and_then(|class| class.body.as_ref());
    if fields.is_none_or(|fields| outline.at(fields).trim_matches(['{', '}', ' ', '\n']).is_empty()) {
        " {}"
    } else if class.members.iter().any(|member| member.name == "new" && member.takes(0)) {
        "::new()"
    } else {
        "::default()"
    }
}

fn make_calls(class: &Class, callees: &[Callee]) -> String {
    let mut arms = String::new();
    for (index, Callee { called, method }) in callees.iter().enumerate() {
        let member = class.members.iter().find(|member| member.name == method.name);
        let (reads, mut passed) = arguments(method, member, true);
        let name = class.name;
        let end = match member {
            None => format!("solution = Some(crate::{name}{});\n().show()", construction(class)),
            Some(_) if index == 0 => {
                format!("solution = Some(crate::{name}::new({}));\n().show()", passed.join(", "))
            }
            Some(member) => {
                if member.takes_self {
                    passed.insert(0, "solution.as_mut().unwrap()".to_owned());
                }
                shown(&format!("crate::{name}::{}({})", member.name, passed.join(", ")), method.returns)
            }
        };
        // A test may have `getMin` for `get_min`.
        arms += &format!("{:?} => {{\n{reads}{end}\n}}\n", called.replace('_', "").to_lowercase());
    }
    format!(
        "let mut solution = None;\n\
         make_calls(reader, |called, reader| match called.replace('_', \"\").to_lowercase().as_str() {{\n\
         {arms}_ => panic!(\"there is no method {{}}\", called),\n}})"
    )
}

/// Any iterator will do for an array.
fn shown(call: &str, result: Type) -> String {
    if result.depth > 0 { format!("show_array({call})") } else { format!("Show::show(&{call})") }
}

/// The statements that read the arguments, and the expressions that pass them.
fn arguments(method: &Method, member: Option<&Member>, is_in_list: bool) -> (String, Vec<String>) {
    let mut statements = String::new();
    let mut passed = Vec::new();
    for (index, &declared) in method.parameters.iter().enumerate() {
        let own =
            member.and_then(|member| member.parameters.get(index)?.written.as_deref()).unwrap_or_default();
        let end = match index + 1 == method.parameters.len() {
            _ if is_in_list => "Item(']')",
            true => "Line",
            false => "Word",
        };
        let name = type_name(Type::in_code(own).filter(|&own| own != Type::VOID).unwrap_or(declared), own);
        statements += &format!("let mut argument{index}: {name} = Argument::read(reader, End::{end});\n");
        passed.push(format!("{}argument{index}", if own.starts_with('&') { "&mut " } else { "" }));
    }
    (statements, passed)
}

/// What an argument is read into, for a parameter whose type is written `own`.
fn type_name(wanted: Type, own: &str) -> String {
    let words: Vec<&str> = own.split(|letter: char| !letter.is_alphanumeric()).collect();
    let number = NUMBERS.into_iter().find(|number| words.contains(number));
    let scalar = match wanted.scalar {
        _ if wanted.depth > 0 => return format!("Vec<{}>", type_name(wanted.item(), own)),
        Scalar::Int => number.unwrap_or("i32"),
        Scalar::Long | Scalar::Void | Scalar::Any => number.unwrap_or("i64"),
        Scalar::Double => number.unwrap_or("f64"),
        Scalar::Bool => "bool",
        Scalar::Char => "char",
        Scalar::String if words.contains(&"str") => "&'static str",
        Scalar::String => "String",
        Scalar::ListNode => "List",
        Scalar::TreeNode => "Tree",
    };
    scalar.to_owned()
}
