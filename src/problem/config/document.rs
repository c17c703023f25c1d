//! A TOML file, and errors that point into it.

use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, Error, Visitor};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::value::{Value, unknown_key};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use crate::support::units::Size;

/// The most that a configuration file may hold.
pub const SIZE_LIMIT: Size = Size::mib(1);

/// TOML gives a key to the heading above it, so one that is added at the end of a file lands in its last table.
pub const MOVE_TO_TOP: &str = "if it is not meant for this table, move it above the first [heading]";

pub struct Document {
    path: PathBuf,
    text: String,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), text: text::read(path, SIZE_LIMIT)? })
    }

    /// What a file that is not there would say: nothing.
    pub fn empty(path: &Path) -> Self {
        Self { path: path.to_owned(), text: String::new() }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        self.convert(self.table()?, keys_of::<T>())
    }

    /// Reads a file whose top-level keys belong to two structs. Serde's `flatten` would lose the lines of errors.
    pub fn parse_both<A: DeserializeOwned, B: DeserializeOwned>(&self) -> Result<(A, B)> {
        let first_keys = keys_of::<A>();
        let second_keys = keys_of::<B>();
        let top_keys = [first_keys, second_keys].concat();
        let mut first = DeTable::new();
        let mut second = DeTable::new();
        for (key, value) in self.table()? {
            let name: &str = key.get_ref();
            if first_keys.contains(&name) {
                first.insert(key, value);
            } else if second_keys.contains(&name) {
                second.insert(key, value);
            } else {
                let error = self.unknown_key(name, key.span().start);
                return Err(error.suggest(name, top_keys));
            }
        }
        Ok((self.convert(first, &top_keys)?, self.convert(second, &top_keys)?))
    }

    /// The error for a key at the top of the file that does not belong there, if the file has that key.
    pub fn refuse_key(&self, name: &str) -> Option<Diagnostic> {
        let table = self.table().ok()?;
        let key = table.keys().find(|key| key.get_ref() == name)?;
        Some(self.unknown_key(name, key.span().start))
    }

    fn unknown_key(&self, name: &str, offset: usize) -> Diagnostic {
        unknown_key(name).at_offset(&self.path, &self.text, offset)
    }

    /// Points `diagnostic` at the value under `keys`, or as near to it as there is one. A number indexes an array.
    pub fn locate(&self, diagnostic: Diagnostic, keys: &[&str]) -> Diagnostic {
        let root = DeValue::Table(self.table().unwrap_or_default());
        let mut value = &root;
        let mut offset = None;
        for key in keys {
            let by_index = || value.get(key.parse::<usize>().ok()?);
            let Some(inner) = value.get(*key).or_else(by_index) else { break };
            value = inner.get_ref();
            offset = Some(inner.span().start);
        }
        match offset {
            Some(offset) => diagnostic.at_offset(&self.path, &self.text, offset),
            None => diagnostic.at(&self.path),
        }
    }

    fn table(&self) -> Result<DeTable<'_>> {
        DeTable::parse(&self.text).map(Spanned::into_inner).map_err(|error| self.syntax_error(&error))
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Diagnostic {
        let offset = error.span().map_or(0, |span| span.start);
        let error = Diagnostic::new(text::escape_line(error.message().trim()));
        let error = error.at_offset(&self.path, &self.text, offset);
        let line = error.position.and_then(|(line, _)| self.text.lines().nth(line - 1)).unwrap_or_default();
        error.help(if self.text.contains('\0') {
            "save the file as UTF-8"
        } else if line.contains(['“', '”', '„', '‘', '’']) {
            r#"use plain quotes: "like this""#
        } else if line.contains(|sign| sign != '\t' && text::is_invisible(sign)) {
            "type the line again: it holds a character that cannot be seen, such as a no-break space"
        } else if line.contains('\\') {
            "write paths with `/`"
        } else {
            r#"write `key = value`, with quotes around all but plain numbers: "2s", "1,5", "tokens""#
        })
    }

    /// `top_keys` are those that the file may have above its first heading.
    fn convert<T: DeserializeOwned>(&self, table: DeTable<'_>, top_keys: &[&str]) -> Result<T> {
        T::deserialize(Value(DeValue::Table(table))).map_err(|misfit| {
            let mut error = misfit.diagnostic.at_offset(&self.path, &self.text, misfit.offset.unwrap_or(0));
            if misfit.unknown_key.is_some_and(|key| top_keys.contains(&key.as_str())) {
                error.help = error.help.map(|choices| format!("{MOVE_TO_TOP}; here, {choices}"));
            }
            error
        })
    }
}

/// The keys of a struct, which its derived `Deserialize` announces before it reads anything.
pub fn keys_of<T: DeserializeOwned>() -> &'static [&'static str] {
    struct Listener<'a>(&'a mut &'static [&'static str]);

    impl<'de> serde::Deserializer<'de> for Listener<'_> {
        type Error = serde::de::value::Error;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(Error::custom("there is nothing to read"))
        }

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &'static str,
            keys: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = keys;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut keys: &[&str] = &[];
    let _ = T::deserialize(Listener(&mut keys));
    keys
}
