//! Finds the class that a Java program starts in, among those that the compiler made.

use super::job::JobError;
use crate::runner::Finished;
use crate::submission::Project;
use crate::support::file::{head, slashed};
use crate::support::path::stem;
use crate::syntax::Reader;

/// How much of a class file is read, in bytes.
const MAX_CLASS: usize = 1 << 24;

/// The class to run: the one that is asked for, or else the main file's own, or else the first with a `main`.
pub fn main_class(project: &Project, compiled: &Finished, reader: &Reader) -> Result<String, JobError> {
    let mut mains = Vec::new();
    for file in compiled.files()?.iter().filter(|file| file.extension() == Some("class".as_ref())) {
        let Some(bytes) = compiled.open(file)?.map(|class| head(&class, MAX_CLASS)) else { continue };
        // A class that came with the sources is a library, and never the program.
        if has_main(&bytes) == Some(true) && project.bundle.files.get(file) != Some(&bytes) {
            mains.push(slashed(&file.with_extension("")).replace('/', "."));
        }
    }
    mains.sort();

    let outline = project.outline(&project.entry, reader).unwrap_or_default();
    let mut wishes: Vec<&str> =
        project.class.as_deref().into_iter().chain([stem(&project.entry), "Main"]).collect();
    wishes.extend(outline.members(None).map(|(_, class)| outline.at(&class.name)));
    let in_package = wishes
        .iter()
        .map(|class| format!("{}.{class}", outline.package()).trim_start_matches('.').to_owned());
    let mut wishes = project.class.iter().cloned().chain(in_package);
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
