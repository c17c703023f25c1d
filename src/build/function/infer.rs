//! Reads the signature from a solution, for a problem that states none.

use super::class::{Class, Member, SourceFile};
use super::{Cases, Signature, Type};
use crate::language::Language;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::syntax::{DefinitionKind, Grammar, TokenKind};

/// What LeetCode calls every class that has one method to judge.
pub const SOLUTION: &str = "Solution";

/// None if the source is a program. `whole` is all of the file, if the source is only its marked part.
pub fn signature(
    source: &SourceFile,
    whole: Option<&str>,
    language: &Language,
    cases: &Cases,
) -> Result<Option<Signature>> {
    if whole.is_some() || !has_start(source) {
        return of_class(source, whole, cases);
    } else if language.dialect.reads_input(&source.outline) {
        return Ok(None);
    }
    // What only tries the class on values of its own is no program for tests that are LeetCode's.
    let found = of_class(source, None, cases).ok().flatten();
    Ok(found.filter(|it| {
        it.method.as_ref().is_none_or(|method| cases.json_lines() == Some(method.parameters.len()))
    }))
}

/// Whether anything runs when the source is started: a `main`, or in Python a call outside every definition.
fn has_start(source: &SourceFile) -> bool {
    let outline = &source.outline;
    if source.grammar != Grammar::Python {
        return !outline.mains.is_empty();
    }
    let mut bodies = outline.members(None).filter(|(_, it)| it.kind != DefinitionKind::Variable).peekable();
    for (index, token) in outline.tokens.iter().enumerate() {
        while bodies.next_if(|(_, body)| body.span.end <= token.span.start).is_some() {}
        let is_inside = bodies.peek().is_some_and(|(_, body)| body.span.contains(&token.span.start));
        if !is_inside && token.kind == TokenKind::Name && outline.word(index + 1) == "(" {
            return true;
        }
    }
    false
}

fn of_class(source: &SourceFile, whole: Option<&str>, cases: &Cases) -> Result<Option<Signature>> {
    if let Some(class) = cases.class_called().filter(|name| !source.classes(name).is_empty()) {
        return Ok(Some(Signature { class: class.to_owned(), method: None }));
    }
    let Some(class) = source.classes(SOLUTION).into_iter().next() else {
        if whole.is_none() {
            return Ok(None);
        }
        let error =
            Diagnostic::new("the marked part has no class `Solution`, and no class that the tests call");
        return Err(error.help("a test of any other class is a list of calls, and a list of their arguments"));
    };
    let mut member = the_method(&class, whole.unwrap_or_default(), cases)?.clone();
    // A recursive method may have further parameters with defaults, which the tests leave out.
    if let Some(count) = cases.json_lines().filter(|&count| member.takes(count)) {
        member.parameters.truncate(count);
    }
    let method = class.method(&member)?;
    if method.result() == Type::VOID {
        return Err(Diagnostic::new(format!("`{}` takes nothing and returns nothing", method.name)));
    }
    cases.check_inferred(&method)?;
    Ok(Some(Signature { class: SOLUTION.to_owned(), method: Some(method) }))
}

/// Helpers are often public too. The method to call is the one that fits the tests, and that no other calls.
fn the_method<'a>(class: &'a Class, file: &str, cases: &Cases) -> Result<&'a Member<'a>> {
    let mut candidates = class.public_methods();
    if let Some(count) = cases.json_lines() {
        narrow(&mut candidates, |member| member.takes(count));
    }
    // The program that an editor writes around the marked part calls it.
    let after = file.rsplit("@lc code=end").next().unwrap_or_default();
    narrow(&mut candidates, |member| after.contains(&format!("{}(", member.name)));
    narrow(&mut candidates, |member| !class.members.iter().any(|other| calls(class, other, member)));
    // Python keeps only the last method of a name.
    if class.source.grammar == Grammar::Python {
        candidates.dedup_by_key(|member| member.name);
    }
    match candidates[..] {
        [only] => Ok(only),
        [] => Err(Diagnostic::new("the class `Solution` has no method")),
        _ => {
            let names: Vec<&str> = candidates.iter().take(8).map(|member| member.name).collect();
            let error = Diagnostic::new(format!("any of the methods {} could be meant", names.join(", ")));
            Err(error.help("make the others private, or name one under [function] in problem.toml"))
        }
    }
}

fn calls(class: &Class, caller: &Member, callee: &Member) -> bool {
    let Some(body) = caller.definition.body.as_ref().filter(|_| caller.name != callee.name) else {
        return false;
    };
    class.source.words_in(body).any(|word| word == callee.name)
}

/// Keeps only those that are preferred, unless none is.
fn narrow(members: &mut Vec<&Member>, is_preferred: impl Fn(&Member) -> bool) {
    if members.iter().any(|member| is_preferred(member)) {
        members.retain(|member| is_preferred(member));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::Method;
    use crate::language::Languages;
    use crate::support::Data;
    use crate::syntax::Reader;

    fn read(language: &str, code: &str, input: &str) -> String {
        let languages = Languages::new(&Default::default()).unwrap();
        let language = languages.named(language).unwrap();
        let grammar = language.dialect.grammar.unwrap();
        let source = SourceFile::new("a".into(), grammar, Reader::parsed(grammar, code));
        let input = Data::in_memory("1.in", input.as_bytes());
        match signature(&source, None, language, &Cases::new(vec![(&input, None)])) {
            Ok(None) => "a program".to_owned(),
            Ok(Some(Signature { class, method: None })) => class,
            Ok(Some(Signature { method: Some(Method { name, parameters, returns }), .. })) => {
                let parameters: Vec<String> = parameters.iter().map(Type::to_string).collect();
                format!("{returns} {name}({})", parameters.join(", "))
            }
            Err(error) => error.message,
        }
    }

    #[test]
    #[rustfmt::skip]
    fn the_signature_is_read_from_the_code() {
        for (language, code, input, expected) in [
            ("cpp", "class Solution { int g(int n) { return 1; } public: long long f(const vector<char> &a /* x */, int) { return 1; } };", "[]\n1", "long f(char[], int)"),
            ("cpp", "struct Solution { int g(int n) { return 1; } auto f(int n) -> bool { return g(n); } };", "1", "bool f(int)"),
            ("cpp", "struct Solution { int f(int n) { return n; } }; int main() { int n; cin >> n; }", "1", "a program"),
            ("cpp", "struct Solution { int f(int n) { return n; } }; int main() { Solution().f(2); }", "1", "int f(int)"),
            ("cpp", "struct Solution { Node *f(Node *n) { return n; } };", "[]", "the type `Node *` of the parameter `n` of `f` is not supported"),
            ("java", "class Solution { @SuppressWarnings(\"x\") public void f(final int a[][]) {} int g(int[][] a) { return 1; } }", "[]", "void f(int[][])"),
            ("java", "class Solution { public int f(int a) { return 1; } public int g(int a) { return 1; } }", "1", "any of the methods f, g could be meant"),
            ("java", "class Stack { Stack() {} }", "[\"Stack\"]\n[[]]", "Stack"),
            ("rust", "impl Solution { fn g() {} } impl Solution { pub fn two_sum(mut a: Vec<i32>, s: &'static str) -> f64 { 0. } }", "[]\n\"\"", "double two_sum(int[], string)"),
            ("python", "class Solution:\n def f(self, a: 'TreeNode', depth=0) -> List[bool]: pass", "[]", "bool[] f(TreeNode)"),
            ("python", "class Solution:\n def f(self, a, b):\n  '''\n  :type a: List[int]\n  '''\n  a.sort()", "[]\n1", "void f(long[], any)"),
            ("python", "class Solution:\n def f(self, root):\n  return root.val", "[1]", "the type of `root` in `f` is not stated, and it may be a node"),
            ("python", "class Solution:\n def f(self, a: int, b: int) -> int: pass", "1", "these are not arguments for f: expected a long, found the end"),
            ("python", "class Solution:\n def f(self, n): return n\nprint(Solution().f(input()))", "1", "a program"),
            ("python", "class Solution:\n def main(self): print(input())\nSolution().main()", "1", "a program"),
        ] {
            assert_eq!(read(language, code, input), expected, "{code}");
        }
    }
}
