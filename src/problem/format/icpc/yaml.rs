//! A package's YAML, read leniently: a bad value is an error, an unknown key only a warning.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::problem::config::{SIZE_LIMIT, keys_of};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

pub struct Yaml {
    pub path: PathBuf,
    pub text: String,
}

impl Yaml {
    /// A file that is not there is empty.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), text: read_if_there(path)?.unwrap_or_default() })
    }

    pub fn parse<T: DeserializeOwned + Default>(&self) -> Result<T> {
        serde_saphyr::from_str::<Option<T>>(&self.text).map(Option::unwrap_or_default).map_err(|error| {
            let cause = error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
            let position = error.location().map(|at| (at.line() as usize, at.column() as usize));
            let error = Diagnostic::new(format!("cannot read this YAML: {}", text::escape_line(cause)));
            Diagnostic { position, ..error.at(&self.path) }
        })
    }

    /// Warns of the keys of the map at `pointer`, such as `/limits`, that are neither `T`'s nor `unused`.
    pub fn unknown_keys<T: DeserializeOwned>(&self, pointer: &str, unused: &[&str]) -> Vec<Diagnostic> {
        let known = [keys_of::<T>(), unused].concat();
        let whole: Value = self.parse().unwrap_or_default();
        let keys = whole.pointer(pointer).and_then(Value::as_object).into_iter().flat_map(|map| map.keys());
        let warn = |key: &String| {
            let warning =
                Diagnostic::new(format!("unknown key `{}`, which is ignored", text::escape_line(key)));
            self.locate(warning.suggest(key, known.iter().copied()), key)
        };
        keys.filter(|key| !known.contains(&key.as_str())).map(warn).collect()
    }

    /// Points at the first line that sets `key`.
    pub fn locate(&self, diagnostic: Diagnostic, key: &str) -> Diagnostic {
        let sets = |line: &str| line.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
        let position = self.text.lines().position(sets).map(|index| (index + 1, 1));
        Diagnostic { position, ..diagnostic.at(&self.path) }
    }
}

pub fn read_if_there(path: &Path) -> Result<Option<String>> {
    path.symlink_metadata().is_ok().then(|| text::read(path, SIZE_LIMIT)).transpose()
}

/// Words, as a list or as one text; or, in a map, the words for each of several programs.
#[derive(Clone, Debug, Default)]
pub struct Words {
    pub all: Vec<String>,
    pub by_name: BTreeMap<String, Words>,
}

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.all.iter().any(|said| said == word)
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Words::default())
    }
}

impl<'de> Visitor<'de> for Words {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a text or a list")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self { all: text.split_whitespace().map(String::from).collect(), ..self })
    }

    fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: serde::de::Error>(self, number: i64) -> Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: serde::de::Error>(self, number: f64) -> Result<Self, E> {
        self.visit_str(&format!("{number:?}"))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(word) = list.next_element()? {
            self.all.push(word);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, words)) = map.next_entry::<String, Option<Words>>()? {
            self.by_name.insert(name, words.unwrap_or_default());
        }
        // The legacy format writes one program's words as `{name: PROGRAM, flags: WORDS}`.
        if self.by_name.keys().all(|key| key == "name" || key == "flags")
            && let Some(name) = self.by_name.remove("name")
        {
            let flags = self.by_name.remove("flags").unwrap_or_default();
            self.by_name.insert(name.all.join(" "), flags);
        }
        Ok(self)
    }
}
