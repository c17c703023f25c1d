//! Hands parsed TOML to serde. The `toml` crate does that too, but its errors are only sentences, and ours need the
//! key that is unknown and the keys that would serve.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{
    self, DeserializeSeed, Expected, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor,
};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::support::diagnostic::Diagnostic;
use crate::support::text::escape_line;

/// Why a value does not fit.
#[derive(Debug)]
pub struct Misfit {
    pub diagnostic: Box<Diagnostic>,
    /// Of the innermost key or value that is at fault.
    pub offset: Option<usize>,
    pub unknown_key: Option<String>,
}

impl From<Diagnostic> for Misfit {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic: Box::new(diagnostic), offset: None, unknown_key: None }
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}

impl std::error::Error for Misfit {}

impl de::Error for Misfit {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Diagnostic::new(escape_line(message.to_string())).into()
    }

    fn invalid_type(found: Unexpected, wanted: &dyn Expected) -> Self {
        let found = escape_line(found.to_string());
        Diagnostic::new(format!("invalid type: {found}")).help(format!("write {wanted}")).into()
    }

    fn invalid_value(found: Unexpected, wanted: &dyn Expected) -> Self {
        match found {
            // Our own parsers give their cause and their way out so.
            Unexpected::Other(cause) => Diagnostic::new(escape_line(cause)).help(wanted.to_string()).into(),
            _ => Diagnostic::new(format!("{} is out of range", escape_line(found.to_string()))).into(),
        }
    }

    fn unknown_variant(word: &str, choices: &'static [&'static str]) -> Self {
        let error = Diagnostic::new(format!("unknown value `{}`", escape_line(word)));
        error.suggest(word, choices.iter().copied()).into()
    }

    fn unknown_field(key: &str, choices: &'static [&'static str]) -> Self {
        let error = unknown_key(key).suggest(key, choices.iter().copied());
        Self { unknown_key: Some(key.to_owned()), ..error.into() }
    }

    fn missing_field(key: &'static str) -> Self {
        Diagnostic::new(format!("the key `{key}` is missing")).help("add it to this table").into()
    }
}

pub fn unknown_key(key: &str) -> Diagnostic {
    Diagnostic::new(format!("unknown key `{}`", escape_line(key)))
}

pub struct Value<'a>(pub DeValue<'a>);

impl<'de> Value<'de> {
    fn visit_if<V: Visitor<'de>>(
        self,
        fits: fn(&DeValue) -> bool,
        help: &str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        if fits(&self.0) {
            return de::Deserializer::deserialize_any(self, visitor);
        }
        Err(Diagnostic::new(format!("invalid type: {}", self.0.type_str())).help(help).into())
    }
}

/// Defines the methods for the types of which serde's own names, such as `u32`, would tell a reader nothing.
macro_rules! expect {
    ($($method:ident($($unused:ty),*): $fits:ident, $help:literal;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value, Misfit> {
            self.visit_if(|value| value.$fits(), $help, visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Value<'de> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0 {
            DeValue::String(text) => visitor.visit_str(&text),
            DeValue::Boolean(truth) => visitor.visit_bool(truth),
            DeValue::Integer(number) => visitor.visit_i64(
                i64::from_str_radix(number.as_str(), number.radix())
                    .map_err(<Misfit as de::Error>::custom)?,
            ),
            DeValue::Float(number) => {
                visitor.visit_f64(number.as_str().parse().map_err(<Misfit as de::Error>::custom)?)
            }
            DeValue::Datetime(_) => Err(de::Error::invalid_type(Unexpected::Other("date"), &visitor)),
            DeValue::Array(items) => visitor.visit_seq(Items(items.into_iter())),
            DeValue::Table(table) => visitor.visit_map(Entries::of(table)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        choices: &[&str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match self.0 {
            DeValue::String(word) => visitor.visit_enum(word.into_deserializer()),
            DeValue::Table(table) => visitor.visit_enum(MapAccessDeserializer::new(Entries::of(table))),
            _ => self.visit_if(
                |_| false,
                &format!("write one of these in quotes: {}", choices.join(", ")),
                visitor,
            ),
        }
    }

    expect! {
        deserialize_bool(): is_bool, "write true or false, without quotes";
        deserialize_u32(): is_integer, "write a whole number";
        deserialize_u64(): is_integer, "write a whole number";
        deserialize_seq(): is_array, r#"write a list: ["a", "b"], or tables headed in double brackets"#;
        deserialize_map(): is_table, "write a table: a [heading], then its keys";
        deserialize_struct(&str, &[&str]): is_table, "write a table: a [heading], then its keys";
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct identifier
        ignored_any
    }
}

/// An error that has no place yet gets this value's.
fn read<'de, S: DeserializeSeed<'de>>(seed: S, value: Spanned<DeValue<'de>>) -> Result<S::Value, Misfit> {
    let start = value.span().start;
    seed.deserialize(Value(value.into_inner()))
        .map_err(|misfit| Misfit { offset: misfit.offset.or(Some(start)), ..misfit })
}

struct Items<I>(I);

impl<'de, I: Iterator<Item = Spanned<DeValue<'de>>>> SeqAccess<'de> for Items<I> {
    type Error = Misfit;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        self.0.next().map(|item| read(seed, item)).transpose()
    }
}

struct Entries<'a> {
    rest: <DeTable<'a> as IntoIterator>::IntoIter,
    /// Of the key that was read last.
    value: Option<Spanned<DeValue<'a>>>,
}

impl<'a> Entries<'a> {
    fn of(table: DeTable<'a>) -> Self {
        Self { rest: table.into_iter(), value: None }
    }
}

impl<'de> MapAccess<'de> for Entries<'de> {
    type Error = Misfit;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.value = Some(value);
        read(seed, Spanned::new(key.span(), DeValue::String(key.into_inner()))).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Misfit> {
        read(seed, self.value.take().expect("serde reads a key before its value"))
    }
}
