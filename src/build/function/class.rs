//! A solution's class and its methods, as its code declares them.

use std::path::PathBuf;

use super::{Method, Scalar, Signature, Type};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{escape_line, pattern};
use crate::syntax::{Definition, DefinitionKind, Grammar, Outline, Span, TokenKind};

/// One of a project's sources.
pub struct SourceFile {
    pub name: PathBuf,
    pub grammar: Grammar,
    pub outline: Outline,
    /// Its text with spaces for its comments.
    code: String,
}

pub struct Class<'a> {
    pub source: &'a SourceFile,
    pub name: &'a str,
    /// Among the outline's definitions.
    pub index: usize,
    /// Of two with one name, the one that counts comes first.
    pub members: Vec<Member<'a>>,
}

/// A method or a constructor.
#[derive(Clone)]
pub struct Member<'a> {
    pub name: &'a str,
    pub definition: &'a Definition,
    /// Without `self`.
    pub parameters: Vec<Parameter<'a>>,
    /// Its type as it is written, unless Python leaves that out.
    pub returns: Option<&'a str>,
    pub is_public: bool,
    /// Whether Python or Rust passes it `self`.
    pub takes_self: bool,
}

#[derive(Clone)]
pub struct Parameter<'a> {
    pub name: &'a str,
    /// Its type as it is written, unless Python leaves that out.
    pub written: Option<String>,
    pub has_default: bool,
}

impl SourceFile {
    pub fn new(name: PathBuf, grammar: Grammar, outline: Outline) -> Self {
        Self { name, grammar, code: outline.without_comments(), outline }
    }

    fn at(&self, span: Span) -> &str {
        self.code.get(span).unwrap_or_default()
    }

    /// The names and keywords in this part of it.
    pub fn words_in(&self, span: &Span) -> impl Iterator<Item = &str> {
        let first = self.outline.tokens.partition_point(|token| token.span.start < span.start);
        let end = span.end;
        let tokens = self.outline.tokens[first..].iter().take_while(move |token| token.span.end <= end);
        tokens
            .filter(|token| matches!(token.kind, TokenKind::Name | TokenKind::Keyword))
            .map(|token| self.outline.at(&token.span))
    }

    /// The classes of this name. In Python the last one counts, and in Rust every `impl` adds to one.
    pub fn classes<'a>(&'a self, name: &'a str) -> Vec<Class<'a>> {
        let kind = if self.grammar == Grammar::Rust { DefinitionKind::Scope } else { DefinitionKind::Type };
        let may_be_nested = matches!(self.grammar, Grammar::Cpp | Grammar::Java);
        let mut classes: Vec<Class> = Vec::new();
        for (index, definition) in self.outline.definitions.iter().enumerate() {
            let is_in_sight = may_be_nested || definition.parent.is_none();
            if definition.kind != kind || self.outline.at(&definition.name) != name || !is_in_sight {
                continue;
            }
            let members = self.functions(Some(index));
            match classes.first_mut() {
                Some(first) if self.grammar == Grammar::Rust => first.members.extend(members),
                _ => classes.push(Class { source: self, name, index, members }),
            }
        }
        if self.grammar == Grammar::Python {
            classes.reverse();
        }
        classes
    }

    /// The functions directly inside the definition with this index, or with none those at the top.
    pub fn functions(&self, parent: Option<usize>) -> Vec<Member<'_>> {
        let mut members = Vec::new();
        let class = parent.and_then(|parent| self.outline.definitions.get(parent));
        let mut is_open = class.is_some_and(|class| self.at(class.span.clone()).starts_with("struct"));
        let mut end = class.and_then(|class| class.body.as_ref()).map_or(0, |body| body.start);
        for (_, definition) in self.outline.members(parent) {
            // What stands between two members holds the labels of C++, and the decorators of Python.
            let before = self.at(end..definition.span.start);
            end = definition.span.end;
            if let Some(label) = pattern!(r"\b(public|private|protected)\s*:").captures_iter(before).last() {
                is_open = &label[1] == "public";
            }
            if definition.kind == DefinitionKind::Function {
                members.push(match self.grammar {
                    Grammar::Python => self.python_member(definition, before.contains("@staticmethod")),
                    Grammar::Rust => self.rust_member(definition),
                    _ => self.c_like_member(definition, definition.is_public || is_open),
                });
            }
        }
        if self.grammar == Grammar::Python {
            members.reverse();
        }
        members
    }

    /// What follows the arrow after a function's parameters.
    fn after_arrow(&self, function: &Definition) -> Option<&str> {
        let start = function.parameters.last().unwrap_or(&function.name).end;
        let end = function.body.as_ref().map_or(function.span.end, |body| body.start);
        let (_, written) = self.at(start..end).split_once("->")?;
        Some(written.trim().trim_end_matches([':', ';']))
    }

    fn python_member<'a>(&'a self, definition: &'a Definition, is_static: bool) -> Member<'a> {
        let name = self.outline.at(&definition.name);
        let body = definition.body.clone().map_or("", |body| self.at(body));
        // LeetCode's older stubs state their types in the docstring.
        let documented = |label: &str| Some(body.split_once(label)?.1.lines().next()?.trim());
        let mut parameters = Vec::new();
        for span in definition.parameters.iter().skip(usize::from(!is_static)) {
            let text = self.at(span.clone());
            let (declared, default) = split(text, '=');
            let (name, annotation) = split(declared, ':');
            let written = annotation.or_else(|| documented(&format!(":type {name}:")));
            // Python's `int` has no limit.
            let written =
                written.map(|written| pattern!(r"\bint\b").replace_all(written, "long").into_owned());
            if !matches!(name, "/" | "*") {
                parameters.push(Parameter { name, written, has_default: default.is_some() });
            }
        }
        let mut returns = self.after_arrow(definition).or_else(|| documented(":rtype:"));
        let gives_nothing = !pattern!(r"(?m)\b(?:return[ \t(]+\S|yield\b)").is_match(body);
        if returns.is_some_and(|it| it.contains("Do not return")) || (returns.is_none() && gives_nothing) {
            returns = Some("None");
        }
        Member {
            name,
            definition,
            parameters,
            returns,
            is_public: !name.starts_with('_'),
            takes_self: !is_static,
        }
    }

    fn rust_member<'a>(&'a self, definition: &'a Definition) -> Member<'a> {
        let mut parameters = Vec::new();
        let mut takes_self = false;
        for span in &definition.parameters {
            let (name, written) = split(self.at(span.clone()), ':');
            if name.rsplit([' ', '&']).next() == Some("self") {
                takes_self = true;
            } else {
                let written = written.map(|written| pattern!(r"'\w+").replace_all(written, "").into_owned());
                parameters.push(Parameter { name, written, has_default: false });
            }
        }
        Member {
            name: self.outline.at(&definition.name),
            definition,
            parameters,
            returns: Some(self.after_arrow(definition).unwrap_or("()")),
            is_public: self.at(definition.span.clone()).starts_with("pub"),
            takes_self,
        }
    }

    fn c_like_member<'a>(&'a self, definition: &'a Definition, is_public: bool) -> Member<'a> {
        let mut parameters = Vec::new();
        for span in &definition.parameters {
            let (declared, default) = split(self.at(span.clone()), '=');
            // The name is the last word, unless that is all there is. Brackets may follow it.
            let (name, written) = match pattern!(r"(?s)^(.*\W)(\w+)([\s\[\]]*)$").captures(declared) {
                Some(parts) => {
                    (parts.get(2).map_or("", |name| name.as_str()), parts[1].to_owned() + &parts[3])
                }
                None if declared == "void" => continue,
                None => ("", declared.to_owned()),
            };
            parameters.push(Parameter { name, written: Some(written), has_default: default.is_some() });
        }
        let head = self.at(definition.span.start..definition.name.start);
        // An annotation or an attribute comes before the type.
        let start = pattern!(r"@\w+(?:\([^)]*\))?|\]\]").find_iter(head).last().map_or(0, |it| it.end());
        let returns = self.after_arrow(definition).or(Some(&head[start..]));
        Member {
            name: self.outline.at(&definition.name),
            definition,
            parameters,
            returns,
            is_public,
            takes_self: false,
        }
    }

    /// Whether it has a start of its own, beside which a method of the wanted name may be a mere helper.
    fn is_program(&self) -> bool {
        if self.grammar == Grammar::Python {
            let words = self.outline.words();
            words.contains("input") || words.contains("stdin")
        } else {
            !self.outline.mains.is_empty()
        }
    }

    /// Of these functions, the one that a test of `method` is to call.
    pub fn callee<'a>(&self, members: &[Member<'a>], method: &Method) -> Option<Member<'a>> {
        let mut named: Vec<&Member> =
            members.iter().filter(|member| member.is_called(&method.name)).collect();
        let count = method.parameters.len();
        named.sort_by_key(|member| (!member.takes(count), member.name != method.name));
        named.first().filter(|member| member.takes(count) || !self.is_program()).map(|&member| member.clone())
    }
}

/// The class that has the signature's method, with that method.
pub fn find<'a>(
    sources: &'a [SourceFile],
    signature: &'a Signature,
) -> Option<(Class<'a>, Option<Member<'a>>)> {
    for source in sources {
        for class in source.classes(&signature.class) {
            let Some(method) = &signature.method else { return Some((class, None)) };
            if let Some(member) = source.callee(&class.members, method) {
                return Some((class, Some(member)));
            }
        }
    }
    None
}

impl Class<'_> {
    pub fn constructor_name(&self) -> &str {
        match self.source.grammar {
            Grammar::Python => "__init__",
            Grammar::Rust => "new",
            _ => self.name,
        }
    }

    /// Those that can be called from outside. Java and Rust need no keyword for that.
    pub fn public_methods(&self) -> Vec<&Member<'_>> {
        let mut methods = Vec::from_iter(&self.members);
        methods.retain(|member| ![self.constructor_name(), "main", "operator"].contains(&member.name));
        if methods.iter().any(|member| member.is_public) {
            methods.retain(|member| member.is_public);
        }
        methods
    }

    /// Its name and types, or an error that names the first type which no driver can handle.
    pub fn method(&self, member: &Member) -> Result<Method> {
        let read = |written: Option<&str>, what: &str| {
            let Some(written) = written.map(str::trim) else { return Ok(Type::ANY) };
            Type::in_code(written).ok_or_else(|| {
                let written = escape_line(written.trim_start_matches("public").trim());
                let message = format!("the type `{written}` of {what} of `{}` is not supported", member.name);
                Diagnostic::new(message).help(Type::usage())
            })
        };
        let mut parameters = Vec::new();
        for Parameter { name, written, .. } in &member.parameters {
            if written.is_none() && self.uses_nodes() {
                let message =
                    format!("the type of `{name}` in `{}` is not stated, and it may be a node", member.name);
                return Err(Diagnostic::new(message).help(format!("annotate it, as in `{name}: TreeNode`")));
            }
            parameters.push(read(written.as_deref(), &format!("the parameter `{name}`"))?);
        }
        let is_constructor = member.name == self.constructor_name();
        let returns = if is_constructor { Type::VOID } else { read(member.returns, "the result")? };
        Ok(Method { name: member.name.to_owned(), parameters, returns })
    }

    /// Whether the code reads the fields of a node, and has no class of its own that they could belong to.
    fn uses_nodes(&self) -> bool {
        let outline = &self.source.outline;
        let has_helper = outline.definitions.iter().any(|it| {
            it.kind == DefinitionKind::Type
                && ![self.name, "ListNode", "TreeNode"].contains(&outline.at(&it.name))
        });
        let mut fields =
            pattern!(r"(\w*)\.(?:val|next|left|right|children|neighbors)\b").captures_iter(&self.source.code);
        !has_helper && fields.any(|field| &field[1] != "self")
    }
}

impl Member<'_> {
    /// Rust has `two_sum` for the `twoSum` of the others.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.name == snake_case(name) || snake_case(self.name) == name
    }

    /// Whether it can be called with so many arguments.
    pub fn takes(&self, count: usize) -> bool {
        let needed = self.parameters.iter().filter(|parameter| !parameter.has_default).count();
        let takes_any = self.parameters.iter().any(|parameter| parameter.name.starts_with('*'));
        takes_any || (needed..=self.parameters.len()).contains(&count)
    }

    /// The method under this one's name, and with its types where `declared` has none.
    pub fn completing(&self, declared: &Method) -> Method {
        let mut method = Method { name: self.name.to_owned(), ..declared.clone() };
        for (declared, own) in method.parameters.iter_mut().zip(&self.parameters) {
            if declared.scalar == Scalar::Any {
                *declared = own.written.as_deref().and_then(Type::in_code).unwrap_or(*declared);
            }
        }
        method
    }
}

/// What stands before the sign, and what stands after it if it is there.
fn split(text: &str, sign: char) -> (&str, Option<&str>) {
    text.split_once(sign).map_or((text.trim(), None), |(before, after)| (before.trim(), Some(after.trim())))
}

fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut spelled = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if index > 0 && letter.is_uppercase() && letters[index - 1] != '_' {
            let ends_acronym = letters.get(index + 1).is_some_and(|after| after.is_lowercase());
            if !letters[index - 1].is_uppercase() || ends_acronym {
                spelled.push('_');
            }
        }
        spelled.extend(letter.to_lowercase());
    }
    spelled
}

#[cfg(test)]
mod tests {
    #[test]
    fn capitals_start_words() {
        let names = ["WhoCanWin", "maxGCDSum", "top2Of", "is_ok", "A_B"].map(super::snake_case);
        assert_eq!(names, ["who_can_win", "max_gcd_sum", "top2_of", "is_ok", "a_b"]);
    }
}
