//! Patterns for names with `/` between their folders: `*`, `**`, `?`, `[a-z]`, `[!a]`, `{a,b}`, and `\` to escape.

use std::iter::Peekable;
use std::str::Chars;

use regex::Regex;

#[derive(Clone, Debug)]
pub struct Glob {
    pattern: String,
    regex: Regex,
}

impl Glob {
    /// A pattern in which `*` and `?` match a `/` too. The error says what is wrong with it.
    pub fn new(pattern: &str) -> Result<Self, String> {
        Self::compile(pattern, ".")
    }

    /// Like [`new`](Self::new), as a user types it: on Windows a `\` stands between folders.
    pub fn typed(pattern: &str) -> Result<Self, String> {
        Self::new(&super::file::slashed(pattern.as_ref()))
    }

    /// A pattern in which only `**` reaches into folders.
    pub fn by_folder(pattern: &str) -> Result<Self, String> {
        Self::compile(pattern, "[^/]")
    }

    /// The pattern that matches this name alone.
    pub fn escape(name: &str) -> String {
        let mut pattern = String::new();
        for character in name.chars() {
            match character {
                '?' | '*' | '[' | ']' | '{' | '}' | '\\' => pattern.extend(['[', character, ']']),
                _ => pattern.push(character),
            }
        }
        pattern
    }

    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    pub fn is_match(&self, name: &str) -> bool {
        self.regex.is_match(name)
    }

    fn compile(pattern: &str, any: &str) -> Result<Self, String> {
        let invalid = |why: &str| format!("`{pattern}` is not a valid glob: {why}");
        let regex = translate(pattern, any).map_err(invalid)?;
        let regex = Regex::new(&format!("(?s)^{regex}$")).map_err(|_| invalid("it is too large"))?;
        Ok(Self { pattern: pattern.to_owned(), regex })
    }
}

/// The regular expression for a pattern. `any` is the one for `?`.
fn translate(pattern: &str, any: &str) -> Result<String, &'static str> {
    let mut regex = String::new();
    let mut rest = pattern.chars().peekable();
    let mut open_braces = 0;
    let mut starts_name = true;
    while let Some(character) = rest.next() {
        match character {
            '?' => regex += any,
            '*' => {
                let is_double = rest.next_if_eq(&'*').is_some() && starts_name;
                if is_double && rest.next_if_eq(&'/').is_some() {
                    regex += "(?:.*/)?";
                    continue;
                }
                let ends_name = rest.peek().is_none_or(|next| open_braces > 0 && matches!(next, ',' | '}'));
                regex += if is_double && ends_name { "." } else { any };
                regex += "*";
            }
            '[' => regex += &class(&mut rest)?,
            '{' => {
                open_braces += 1;
                regex += "(?:";
            }
            ',' if open_braces > 0 => regex += "|",
            '}' if open_braces == 0 => return Err("a `}` has no `{`"),
            '}' => {
                open_braces -= 1;
                regex += ")";
            }
            '\\' => regex += &literal(rest.next().ok_or("it ends in `\\`")?),
            _ => regex += &literal(character),
        }
        starts_name = character == '/' || (open_braces > 0 && matches!(character, '{' | ','));
    }
    if open_braces > 0 { Err("a `{` is not closed") } else { Ok(regex) }
}

/// Reads what follows a `[`. A `]` that comes first stands for itself, as does a `-` that comes first or last.
fn class(rest: &mut Peekable<Chars>) -> Result<String, &'static str> {
    let is_negated = rest.next_if(|next| matches!(next, '!' | '^')).is_some();
    let mut members = Vec::new();
    while members.is_empty() || rest.next_if_eq(&']').is_none() {
        members.push(rest.next().ok_or("a `[` is not closed")?);
    }
    let mut regex = if is_negated { "[^" } else { "[" }.to_owned();
    let mut members = members.as_slice();
    loop {
        members = match *members {
            [] => return Ok(regex + "]"),
            [low, '-', high, ..] if low > high => return Err("a range runs backwards"),
            [low, '-', high, ref later @ ..] => {
                regex += &format!("{}-{}", literal(low), literal(high));
                later
            }
            [single, ref later @ ..] => {
                regex += &literal(single);
                later
            }
        };
    }
}

fn literal(character: char) -> String {
    regex::escape(character.encode_utf8(&mut [0; 4]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 7] = ["a", "b", "é", "a.b", "a/1", "a/b/1", "-"];

    fn matched(glob: Result<Glob, String>) -> String {
        let glob = glob.unwrap();
        NAMES.into_iter().filter(|name| glob.is_match(name)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_sign_matches_what_a_shell_would() {
        for (pattern, names) in [
            ("?", "a b é -"),
            ("a*", "a a.b"),
            ("a**", "a a.b"),
            ("a/*", "a/1"),
            ("a/**", "a/1 a/b/1"),
            ("**/1", "a/1 a/b/1"),
            ("a/**/1", "a/1 a/b/1"),
            ("**/a", "a"),
            ("[a-b]", "a b"),
            ("[!a]", "b é -"),
            ("[]a-]", "a -"),
            ("{b,a{.b,/**}}", "b a.b a/1 a/b/1"),
            (r"\a", "a"),
            ("a.1", ""),
        ] {
            assert_eq!(matched(Glob::by_folder(pattern)), names, "{pattern}");
        }
        assert_eq!(matched(Glob::new("a*1")), "a/1 a/b/1");
    }

    #[test]
    fn an_escaped_name_matches_itself_and_a_broken_pattern_is_refused() {
        let name = r"a[1]{x,y}*?\^$(|";
        assert!(Glob::new(&Glob::escape(name)).unwrap().is_match(name));
        let deep = "{".repeat(1000) + &"}".repeat(1000);
        for pattern in ["[a", "[]", "{a", "a}", "[z-a]", "a\\", &deep] {
            assert!(Glob::new(pattern).is_err(), "{pattern}");
        }
    }
}
