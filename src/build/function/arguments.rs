//! The arguments in a test's input. The drivers read them in the same way, and trust that they are there.
//!
//! Blanks and commas part the values. An array is in `{}` or `[]`, or is a count and then the items. A string is in
//! double quotes, or else is one word; as the last parameter, the rest of its line. Nodes are an array of their values,
//! a tree's level by level with `null` for a gap. After a tree, a lone number is the node of it that has that value.

use std::path::Path;

use super::signature::MAX_DEPTH;
use super::{Method, Scalar, Type};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;

/// `text` is the content of `input`.
pub fn check(input: &Path, text: &str, method: &Method) -> Result<()> {
    let mut reader = Reader { rest: text, has_tree: false };
    reader.all(&method.parameters).map_err(|wanted| {
        let next = reader.rest.split_whitespace().next().unwrap_or_default();
        let next = escape_line(next.chars().take(30).collect::<String>());
        let found = if next.is_empty() { "the end".to_owned() } else { format!("`{next}`") };
        let types: Vec<String> = method.parameters.iter().map(Type::to_string).collect();
        Diagnostic::new(format!(
            "these are not arguments for {}: expected {wanted}, found {found}",
            method.name
        ))
        .at_offset(input, text, text.len() - reader.rest.len())
        .help(format!(
            r#"it takes ({}); write values such as 7, true, "two words" and [1, 2]"#,
            types.join(", ")
        ))
    })
}

/// Whether an answer is one value of this type.
pub fn is_value(text: &str, wanted: Type) -> bool {
    Reader { rest: text, has_tree: true }.all(&[wanted]).is_ok()
}

struct Reader<'a> {
    rest: &'a str,
    has_tree: bool,
}

/// An error says what should have come next.
type Read<T = ()> = Result<T, &'static str>;

/// Where a value stands, which says where it ends if it has no quotes.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Alone,
    Last,
    /// In brackets that this sign closes.
    Before(char),
}

const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

impl Reader<'_> {
    fn all(&mut self, parameters: &[Type]) -> Read {
        for (index, &parameter) in parameters.iter().enumerate() {
            self.value(parameter, if index + 1 == parameters.len() { Place::Last } else { Place::Alone })?;
        }
        self.peek().map_or(Ok(()), |_| Err("the end"))
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start_matches(|c| c == ',' || BLANKS.contains(&c));
        self.rest.chars().next()
    }

    fn value(&mut self, wanted: Type, place: Place) -> Read {
        let first = self.peek();
        if wanted.depth > 0 {
            return self.array(place, &mut |reader, place| reader.value(wanted.item(), place));
        }
        match wanted.scalar {
            Scalar::Int => self.word(place, "an int", |word| word.parse::<i32>().is_ok()),
            Scalar::Long => self.word(place, "a long", |word| word.parse::<i64>().is_ok()),
            Scalar::Double => self.word(place, "a double", |word| word.parse().is_ok_and(f64::is_finite)),
            Scalar::Bool => self.word(place, "true or false", |word| {
                ["true", "false", "1", "0"].contains(&word.to_lowercase().as_str())
            }),
            Scalar::Char if first == Some('"') => self.character(),
            Scalar::Char => self.word(place, "a char", |word| word.chars().count() == 1),
            Scalar::String if first == Some('"') => self.quoted().map(drop),
            Scalar::String => self.bare_string(place),
            Scalar::ListNode | Scalar::TreeNode => self.nodes(wanted.scalar, place),
            Scalar::Any => self.any(place, MAX_DEPTH),
            Scalar::Void => Err("a type that has values"),
        }
    }

    fn array(&mut self, place: Place, item: &mut dyn FnMut(&mut Self, Place) -> Read) -> Read {
        let close = match self.peek() {
            Some('{') => '}',
            Some('[') => ']',
            _ if matches!(place, Place::Before(_)) => return Err("an array"),
            _ => {
                let mut count = 0;
                self.word(place, "an array", |word| word.parse().map(|number: u32| count = number).is_ok())?;
                return (0..count).try_for_each(|_| item(self, Place::Alone));
            }
        };
        self.rest = &self.rest[1..];
        while self.peek().ok_or("a closing bracket")? != close {
            item(self, Place::Before(close))?;
        }
        self.rest = &self.rest[1..];
        Ok(())
    }

    fn nodes(&mut self, kind: Scalar, place: Place) -> Read {
        let is_tree = kind == Scalar::TreeNode;
        let is_node = |word: &str| word.parse::<i32>().is_ok() || (is_tree && word == "null");
        if !matches!(self.peek(), Some('[' | '{')) {
            let is_named = is_tree && self.has_tree;
            return self.word(place, "the values of nodes, in brackets", |word| is_named && is_node(word));
        }
        self.has_tree |= is_tree;
        self.array(place, &mut |reader, place| reader.word(place, "a node's value", is_node))
    }

    fn any(&mut self, place: Place, levels: usize) -> Read {
        match self.peek() {
            Some('"') => self.quoted().map(drop),
            Some('[') if levels > 0 => self.array(place, &mut |reader, place| reader.any(place, levels - 1)),
            _ => self.word(place, "a JSON value", |word| {
                matches!(word, "true" | "false" | "null") || word.parse().is_ok_and(f64::is_finite)
            }),
        }
    }

    fn word(&mut self, place: Place, wanted: &'static str, mut fits: impl FnMut(&str) -> bool) -> Read {
        let end = self.rest.find(|c| c == ',' || BLANKS.contains(&c) || place == Place::Before(c));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if !fits(word) {
            return Err(wanted);
        }
        self.rest = rest;
        Ok(())
    }

    fn bare_string(&mut self, place: Place) -> Read {
        let end = match place {
            Place::Before(_) => return self.word(place, "a string", |word| !word.starts_with(['[', '{'])),
            Place::Alone if self.rest.is_empty() => return Err("a string"),
            Place::Alone => self.rest.find(BLANKS),
            Place::Last => self.rest.find('\n'),
        };
        self.rest = &self.rest[end.unwrap_or(self.rest.len())..];
        Ok(())
    }

    fn character(&mut self) -> Read {
        let before = self.rest;
        let literal = &before[..self.quoted()?];
        if serde_json::from_str::<char>(literal).is_err() {
            self.rest = before;
            return Err("a char");
        }
        Ok(())
    }

    /// Gives its length, with its quotes.
    fn quoted(&mut self) -> Read<usize> {
        let mut is_escaped = true;
        for (at, letter) in self.rest.char_indices() {
            if letter == '"' && !is_escaped {
                self.rest = &self.rest[at + 1..];
                return Ok(at + 1);
            } else if letter == 'u' && is_escaped {
                let digits = self.rest.get(at + 1..at + 5).ok_or(r"four digits after \u")?;
                digits
                    .bytes()
                    .all(|digit| digit.is_ascii_hexdigit())
                    .then_some(())
                    .ok_or(r"four digits after \u")?;
            }
            is_escaped = letter == '\\' && !is_escaped;
        }
        Err("a string that is closed")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(types: &str, rest: &str) -> Read {
        let types: Vec<Type> = types.split(' ').map(|it| it.to_owned().try_into().unwrap()).collect();
        Reader { rest, has_tree: false }.all(&types)
    }

    #[test]
    fn what_a_driver_cannot_read_is_named() {
        assert_eq!(
            read("int[] string[] bool string", "2 1 2\n[a,\"b\\\"] \\\\\"], True two words\n"),
            Ok(())
        );
        assert_eq!(
            read("char[][] ListNode[] TreeNode TreeNode", r#"[["a","\""],[]] [[1],[]] [1,null,2] 2"#),
            Ok(())
        );
        assert_eq!(read("int", "2147483648"), Err("an int"));
        assert_eq!(read("long[]", "3 1 2"), Err("a long"));
        assert_eq!(read("int[]", "{1, 2"), Err("a closing bracket"));
        assert_eq!(read("int[][]", "[1, 2]"), Err("an array"));
        assert_eq!(read("char", "\"ab\""), Err("a char"));
        assert_eq!(read("TreeNode", "2"), Err("the values of nodes, in brackets"));
        assert_eq!(read("string int", "\"a\\\" 1"), Err("a string that is closed"));
        assert_eq!(read("double", "1 2"), Err("the end"));
    }
}
