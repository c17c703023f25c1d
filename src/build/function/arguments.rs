//! The arguments in a test's input. The drivers read them in the same way, and trust that they are there.
//!
//! Blanks and commas part the values. An array is in `{}` or `[]`, or is a count and then the items. A string is in
//! double quotes, or else is one word; as the last parameter, the rest of its line.

use std::path::Path;

use super::{Scalar, Signature, Type};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{self, escape_line};
use crate::support::units::Size;

/// An input that a driver cannot read would crash it, and that must not count against the solution.
pub fn check_arguments(input: &Path, signature: &Signature) -> Result<()> {
    let text = text::read(input, Size::mib(256))?;
    let mut reader = Reader(&text);
    reader.all(&signature.parameters).map_err(|wanted| {
        let next = escape_line(reader.0.split_whitespace().next().unwrap_or("").chars().take(30).collect::<String>());
        let found = if next.is_empty() { "the end".to_owned() } else { format!("`{next}`") };
        Diagnostic::new(format!("these are not arguments for {}: expected {wanted}, found {found}", signature.method))
            .at_offset(input, &text, text.len() - reader.0.len())
            .help(r#"write values such as 7, 0.5, true, word, "two words" and {1, 2}, in the order of `parameters`"#)
    })
}

/// What is left of the input. An error says what should have come next.
struct Reader<'a>(&'a str);

type Read<T = ()> = Result<T, &'static str>;

const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

impl Reader<'_> {
    fn all(&mut self, parameters: &[Type]) -> Read {
        for (index, parameter) in parameters.iter().enumerate() {
            match parameter.array {
                true => self.array(parameter.scalar)?,
                false => self.value(parameter.scalar, None, index + 1 == parameters.len())?,
            }
        }
        self.peek().map_or(Ok(()), |_| Err("the end"))
    }

    fn peek(&mut self) -> Option<char> {
        self.0 = self.0.trim_start_matches(|c| c == ',' || BLANKS.contains(&c));
        self.0.chars().next()
    }

    fn array(&mut self, scalar: Scalar) -> Read {
        let close = match self.peek() {
            Some('{') => '}',
            Some('[') => ']',
            _ => {
                let count: u32 =
                    self.word(|c| c == ',' || BLANKS.contains(&c), "an array", |it| it.parse().ok())?;
                return (0..count).try_for_each(|_| self.value(scalar, None, false));
            }
        };
        self.0 = &self.0[1..];
        while self.peek().ok_or("a closing bracket")? != close {
            self.value(scalar, Some(close), false)?;
        }
        self.0 = &self.0[1..];
        Ok(())
    }

    fn value(&mut self, scalar: Scalar, close: Option<char>, is_last: bool) -> Read {
        let first = self.peek();
        let ends = |c| {
            BLANKS.contains(&c)
                || Some(c) == close
                || (c == ',' && (scalar != Scalar::String || close.is_some()))
        };
        match scalar {
            Scalar::Int => self.word(ends, "an int", |it| it.parse::<i32>().ok()).map(drop),
            Scalar::Long => self.word(ends, "a long", |it| it.parse::<i64>().ok()).map(drop),
            Scalar::Double => {
                self.word(ends, "a double", |it| it.parse().ok().filter(|it: &f64| it.is_finite())).map(drop)
            }
            Scalar::Bool => {
                let is_bool =
                    |word: &str| ["true", "false", "1", "0"].contains(&word.to_lowercase().as_str());
                self.word(ends, "true or false", |it| is_bool(it).then_some(()))
            }
            Scalar::String if first == Some('"') => self.quoted(),
            Scalar::String if is_last => self.word(|c| c == '\n', "a string", |_| Some(())),
            Scalar::String => self.word(ends, "a string", |it| (!it.is_empty()).then_some(())),
        }
    }

    fn word<T>(
        &mut self,
        ends: impl Fn(char) -> bool,
        wanted: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Read<T> {
        let (word, rest) = self.0.split_at(self.0.find(ends).unwrap_or(self.0.len()));
        parse(word).inspect(|_| self.0 = rest).ok_or(wanted)
    }

    fn quoted(&mut self) -> Read {
        let mut is_escaped = true;
        let end = self.0.find(|c| {
            let closes = c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            closes
        });
        self.0 = &self.0[end.ok_or("a string that is closed")? + 1..];
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_driver_cannot_read_is_named() {
        let read = |types: &str, text| {
            Reader(text)
                .all(&types.split(' ').map(|it| it.to_owned().try_into().unwrap()).collect::<Vec<_>>())
        };
        assert_eq!(
            read("int[] string[] bool string", "2 1 2\n[a,\"b\\\"] \\\\\"], True two words\n"),
            Ok(())
        );
        assert_eq!(read("int", "2147483648"), Err("an int"));
        assert_eq!(read("long[]", "3 1 2"), Err("a long"));
        assert_eq!(read("int[]", "{1, 2"), Err("a closing bracket"));
        assert_eq!(read("string int", "\"a\\\" 1"), Err("a string that is closed"));
        assert_eq!(read("double", "1 2"), Err("the end"));
    }
}
