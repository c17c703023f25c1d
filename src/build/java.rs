//! Java's naming rules, so that a file, a class or a package may be called anything.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::job::JobError;
use super::project::Project;
use crate::language::code_only;
use crate::runner::Finished;
use crate::submission::Code;
use crate::support::file::{head, slashed};
use crate::support::text::pattern;

/// How much of a class file is read, in bytes.
const MAX_CLASS: usize = 1 << 24;

/// Where `javac` wants a source to be, if it is Java and its name matters.
pub fn required_path(code: &Code) -> Option<PathBuf> {
    code.language.as_ref().filter(|language| language.name == "java")?;
    let name = required_name(&code.text(), &code.path.file_stem()?.to_string_lossy())?;
    Some(code.path.with_file_name(format!("{name}.java")))
}

/// A file is named after its public class. A compact file is itself a class, so its name must be an identifier.
pub fn required_name(source: &str, stem: &str) -> Option<String> {
    let top_level = top_level(source);
    if pattern!(r"\bvoid\s+main\b").is_match(&top_level) {
        // No keyword has a capital letter.
        let is_usable = stem.starts_with(char::is_uppercase) && stem.chars().all(is_letter);
        return (!is_usable).then(|| format!("Main_{}", stem.replace(|c| !is_letter(c), "_")));
    }
    let mut words = top_level.split_whitespace().skip_while(|&word| word != "public");
    words.find(|word| ["class", "interface", "enum", "record"].contains(word))?;
    words.next().filter(|name| name.len() < 200).map(str::to_owned)
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The words of a source that stand outside all braces.
fn top_level(source: &str) -> String {
    let mut depth = 0;
    let is_dropped = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth > 0 || !is_letter(c)
    };
    code_only(source, "java").replace(is_dropped, " ")
}

pub fn declares_at_top(source: &str, class: &str) -> bool {
    source.contains(class) && declared(&top_level(source)).any(|name| name == class)
}

/// Empty for a source that declares none.
pub fn package(source: &str) -> String {
    let code = code_only(source, "java");
    pattern!(r"\bpackage\s+([^;\s]+)").captures(&code).map(|found| found[1].to_owned()).unwrap_or_default()
}

/// The source as it reads once all the classes of the `old` packages lie in the `new` one. Its lines keep their numbers.
pub fn moved(source: &str, old: &BTreeSet<String>, new: &str) -> String {
    let code = code_only(source, "java");
    let mut text = source.to_owned();
    let names =
        pattern!(r"\bpackage\s+[\w.]+\s*;|\bimport\s+([\w.]+)\.(?:\w+|\*)\s*;|\b((?:[a-z_]\w*\.)+)[A-Z]");
    for found in Vec::from_iter(names.captures_iter(&code)).into_iter().rev() {
        let Some(whole) = found.get(0) else { continue };
        match (found.get(1), found.get(2)) {
            (Some(imported), _) if !old.contains(imported.as_str()) => {}
            (_, Some(prefix)) if !old.contains(prefix.as_str().trim_end_matches('.')) => {}
            (_, Some(prefix)) if new.is_empty() => text.replace_range(prefix.range(), ""),
            (_, Some(prefix)) => text.replace_range(prefix.range(), &format!("{new}.")),
            _ => text.replace_range(whole.range(), &"\n".repeat(whole.as_str().matches('\n').count())),
        }
    }
    if new.is_empty() { text } else { format!("package {new}; {text}") }
}

/// The names of the types that some code declares, in order.
fn declared(code: &str) -> impl Iterator<Item = &str> {
    let declarations = pattern!(r"\b(?:class|interface|enum|record)\s+([^\s<({]+)").captures_iter(code);
    declarations.filter_map(|found| Some(found.get(1)?.as_str()))
}

pub fn declared_types(code: &str) -> HashSet<&str> {
    declared(code).collect()
}

/// The top-level class that a class file is a part of. None for any other file.
pub fn class_of(file: &Path) -> Option<&str> {
    file.file_name()?.to_str()?.strip_suffix(".class")?.split('$').next()
}

/// The class to run: the one that is asked for, or else the main file's own, or else the first with a `main`.
pub fn main_class(project: &Project, compiled: &Finished) -> Result<String, JobError> {
    let mut mains = Vec::new();
    for file in compiled.files()?.iter().filter(|file| class_of(file).is_some()) {
        let Some(bytes) = compiled.open(file)?.map(|class| head(&class, MAX_CLASS)) else { continue };
        // A class that came with the sources is a library, and never the program.
        if has_main(&bytes) == Some(true) && project.bundle.files.get(file) != Some(&bytes) {
            mains.push(slashed(&file.with_extension("")).replace('/', "."));
        }
    }
    mains.sort();

    let code = code_only(&project.bundle.text(&project.entry), "java");
    let package = package(&code);
    let package = if package.is_empty() { package } else { format!("{package}.") };
    let stem = project.entry.file_stem().unwrap_or_default().to_string_lossy();
    let own = [&*stem, "Main"].into_iter().chain(declared(&code)).map(|class| format!("{package}{class}"));
    let mut wishes =
        project.class.iter().flat_map(|class| [class.clone(), format!("{package}{class}")]).chain(own);
    let class = wishes.find(|wish| mains.contains(wish)).or(mains.first().cloned());
    class.ok_or_else(|| JobError::Refused("no class has a `public static void main(String[] args)`".into()))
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
        assert_eq!(required_name(source, "a").as_deref(), Some("Größe"));
        assert_eq!(required_name("class A { public static class B {} void main() {} }", "a-b"), None);
    }

    #[test]
    fn a_compact_file_is_named_as_a_class_can_be() {
        let name = |stem| required_name("public class Helper {}\nvoid main() {}", stem);
        assert_eq!(
            ["ida-ash", "1", "int"].map(|stem| name(stem).unwrap()),
            ["Main_ida_ash", "Main_1", "Main_int"]
        );
        assert_eq!(name("Sum"), None);
    }
}
