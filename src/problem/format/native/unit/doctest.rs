//! A Python file of doctests may hold the solution too. Only its imports and its examples go to a program or into a kit.

use crate::support::text::pattern;
use crate::syntax::{Marks, blanked};

/// A source with the same docstrings that have examples, under the same names, and with no other code.
pub fn examples_of(source: &str) -> String {
    let code = blanked(source, &Marks::of(&[["#", "\n"]], &[r#"""""#, "'''", "\"", "'"]));
    let examples_at = |start: usize| {
        let text = pattern!(r#"\A\s*([rRuU]?(?:"""[^"]*"""|'''[^']*'''|"[^"]*"|'[^']*'))"#)
            .captures(&code[start..])?
            .get(1)?;
        source.get(start + text.start()..start + text.end()).filter(|text| text.contains(">>>"))
    };
    let mut kept = String::from_iter(examples_at(0).map(|text| format!("{text}\n")));
    for import in pattern!(r"(?m)^(?:import|from)\b(?:[^\n(;\\]|\([^)]*\)|\\\n)*").find_iter(&code) {
        kept += &format!("{}\n", import.as_str().trim_end());
    }
    // The indent of each definition around the current one, and whether it is a class that is kept.
    let mut around: Vec<(usize, bool)> = Vec::new();
    for found in pattern!(r"(?m)^([ \t]*)(?:async +)?(def|class) +(\w+)").captures_iter(&code) {
        let (_, [indent, kind, name]) = found.extract();
        around.retain(|&(outer, _)| outer < indent.len());
        let is_reachable = around.last().map_or(indent.is_empty(), |&(_, is_class)| is_class);
        let examples = examples_at(body_start(&code, found.get_match().end()));
        if is_reachable && (kind == "class" || examples.is_some()) {
            let indent = "    ".repeat(around.len());
            kept += &format!("\n\n{indent}{kind} {name}():\n{indent}    {}\n", examples.unwrap_or("pass"));
        }
        around.push((indent.len(), is_reachable && kind == "class"));
    }
    kept
}

/// The place after the colon that ends a definition's head.
fn body_start(code: &str, name_end: usize) -> usize {
    let mut depth = 0;
    for (offset, letter) in code[name_end..].char_indices() {
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            ':' if depth == 0 => return name_end + offset + 1,
            _ => {}
        }
    }
    code.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_examples_stay_and_the_solution_goes() {
        let source = "from a import (b,\n  c); x = 1\ndef f(n: int = g(1),\n  m={1: 2}) -> int:  # é\n  r'''\n  >>> f(\"def no():\")\n  '''\n\
            \x20 def inner():\n    '>>> 1'\n  return 7\ndef plain(): return 7\nclass C(B):\n  size = 7\n  async def m(self): '>>> 2'\n";
        let expected = "from a import (b,\n  c)\n\n\ndef f():\n    r'''\n  >>> f(\"def no():\")\n  '''\n\n\nclass C():\n    pass\n\n\n\
            \x20   def m():\n        '>>> 2'\n";
        assert_eq!(examples_of(source), expected);
    }
}
