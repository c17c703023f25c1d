//! Java's naming rules, so that a file, a class or a package may be called anything.

use std::path::Path;

use super::BuildError;
use super::language::code_only;
use super::project::{Project, only};
use crate::runner::Finished;
use crate::support::diagnostic::Diagnostic;
use crate::support::file::head;

/// How much of a class file is read, in bytes.
const MAX_CLASS: usize = 1 << 24;

/// The public top-level type, after which `javac` wants the file named.
pub fn public_class(source: &str) -> Option<String> {
    let mut depth = 0;
    let top_level = code_only(source, "java").replace(
        |c: char| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth > 0 || !(c.is_alphanumeric() || c == '_' || c == '$')
        },
        " ",
    );
    let mut words = top_level.split_whitespace().skip_while(|&word| word != "public");
    words.find(|word| ["class", "interface", "enum", "record"].contains(word))?;
    words.next().map(str::to_owned)
}

/// The class to run, of those that the compiler made.
pub fn main_class(project: &Project, compiled: &Finished) -> Result<String, BuildError> {
    let (mut fresh, mut stale) = (Vec::new(), Vec::new());
    for file in compiled.files()?.iter().filter(|file| file.extension() == Some("class".as_ref())) {
        let Some(bytes) = compiled.open(file)?.map(|class| head(&class, MAX_CLASS)) else { continue };
        if has_main(&bytes) == Some(true) {
            // A class that came with the sources is the program only if the compiler made no other.
            let list = if project.bundle.files.get(file) == Some(&bytes) { &mut stale } else { &mut fresh };
            list.push(file.with_extension("").to_string_lossy().replace('/', "."));
        }
    }
    let mains = if fresh.is_empty() { stale } else { fresh };

    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let entry = project.entry.as_ref().map(|entry| match entry.ends_with(".java") {
        true => stem(entry.as_ref()),
        false => entry.clone(),
    });
    let preferred = [entry, only(project.sources.iter()).map(|source| stem(source)), Some("Main".into())];
    let named = |name: &String| {
        only(mains.iter().filter(|class| *class == name || class.ends_with(&format!(".{name}"))))
    };
    match only(mains.iter()).or_else(|| preferred.iter().flatten().find_map(named)) {
        Some(class) => Ok(class.clone()),
        None if mains.is_empty() => {
            Err(BuildError::rejected("no class has a `public static void main(String[] args)`"))
        }
        None => Err(BuildError::Trouble(Diagnostic::new(format!(
            "several classes have a `main`: {}; call the one to run `Main`",
            mains.join(", ")
        )))),
    }
}

/// Reads a class file as far as its methods. The layout is in chapter 4 of the JVM's specification.
fn has_main(class: &[u8]) -> Option<bool> {
    let mut bytes = Bytes(class.get(8..)?);
    let count = bytes.number(2)?;
    let mut constants: Vec<&[u8]> = vec![&[]];
    while constants.len() < count {
        let tag = bytes.number(1)?;
        let length = match tag {
            1 => bytes.number(2)?,
            7 | 8 | 16 | 19 | 20 => 2,
            15 => 3,
            5 | 6 => 8,
            _ => 4,
        };
        constants.push(bytes.take(length)?);
        // A long or a double takes two places.
        constants.extend(matches!(tag, 5 | 6).then_some(&[][..]));
    }
    bytes.take(6)?;
    let interfaces = bytes.number(2)?;
    bytes.take(2 * interfaces)?;
    let _fields = bytes.members()?;
    let is = |index: usize, text: &str| constants.get(index) == Some(&text.as_bytes());
    let mains: Vec<_> = bytes.members()?.into_iter().filter(|&(name, _)| is(name, "main")).collect();
    // From Java 21 on, `main` need not take arguments.
    let lenient = Bytes(class.get(6..)?).number(2)? >= 65;
    Some(mains.iter().any(|&(_, kind)| is(kind, "([Ljava/lang/String;)V") || (lenient && is(kind, "()V"))))
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// The constants that give each field's or method's name and type.
    fn members(&mut self) -> Option<Vec<(usize, usize)>> {
        let count = self.number(2)?;
        let mut member = || {
            let (_flags, name, kind) = (self.take(2)?, self.number(2)?, self.number(2)?);
            for _attribute in 0..self.number(2)? {
                let (_name, length) = (self.take(2)?, self.number(4)?);
                self.take(length)?;
            }
            Some((name, kind))
        };
        (0..count).map(|_| member()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_public_type_at_the_top_names_the_file() {
        let source = "// public class No\nclass A { public class Inner {} }\n@Deprecated public final class Größe<T> {}";
        assert_eq!(public_class(source).as_deref(), Some("Größe"));
        assert_eq!(public_class("class A { public static class B {} }"), None);
    }
}
