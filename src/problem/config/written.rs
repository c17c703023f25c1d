//! Values that a file may hold as a number or as text, read by the parsers that read the flags.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserializer;
use serde::de::{Error, Unexpected, Visitor};

use crate::problem::ExitCode;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::{self, Size};

/// A number, or a text such as "2s" or "256MiB".
#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Quantity {
    Number(f64),
    Text(String),
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

struct Parser<T>(fn(&str) -> Result<T>);

impl<T> Parser<T> {
    fn parse<E: Error>(self, quantity: Quantity) -> Result<Option<T>, E> {
        self.0(&quantity.to_string()).map(Some).map_err(refusal)
    }
}

/// Of serde's errors, this one keeps a cause and a way out apart.
pub fn refusal<E: Error>(error: Diagnostic) -> E {
    E::invalid_value(Unexpected::Other(&error.message), &error.help.as_deref().unwrap_or_default())
}

impl<T> Visitor<'_> for Parser<T> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a text")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Option<T>, E> {
        self.parse(Quantity::Text(text.to_owned()))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Option<T>, E> {
        self.parse(Quantity::Number(number))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Option<T>, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Option<T>, E> {
        self.visit_f64(number as f64)
    }
}

pub fn time<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
    from.deserialize_any(Parser(units::parse_time_limit))
}

pub fn memory<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Size>, D::Error> {
    from.deserialize_any(Parser(units::parse_memory_limit))
}

pub fn size<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Size>, D::Error> {
    from.deserialize_any(Parser(units::parse_size))
}

pub fn tolerance<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    from.deserialize_any(Parser(units::parse_tolerance))
}

pub fn points<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    from.deserialize_any(Parser(units::parse_points))
}

/// A share of a test.
pub fn share<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    from.deserialize_any(Parser(|text| {
        let usage = "write a share from 0 to 1, such as 0.5";
        match units::parse_number(text, usage)? {
            share @ 0.0..=1.0 => Ok(share),
            _ => Err(Diagnostic::new(format!("`{}` is not a share of a test", text.trim())).help(usage)),
        }
    }))
}

/// Any finite number.
pub fn number<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    from.deserialize_any(Parser(|text| {
        text.trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .ok_or_else(|| Diagnostic::new("this is not a number").help("write one such as 7.5"))
    }))
}

/// The name of a file in the working folder.
pub fn file_name<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    from.deserialize_str(Parser(parse_file_name))
}

pub fn parse_file_name(name: &str) -> Result<String> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '\\', '\0']) || name.len() > 255 {
        return Err(Diagnostic::new("this must name a file with no folder")
            .help(r#"write a name such as "data.txt""#));
    }
    Ok(name.to_owned())
}

pub fn exit_code<'de, D: Deserializer<'de>>(from: D) -> Result<Option<ExitCode>, D::Error> {
    from.deserialize_any(Parser(|text| match text.parse() {
        Ok(0) => Ok(ExitCode::Success),
        Ok(code) => Ok(ExitCode::Exactly(code)),
        Err(_) if text == "any" => Ok(ExitCode::Any),
        Err(_) => Err(Diagnostic::new(format!("`{text}` is not an exit code"))
            .help(r#"write a number from 0 to 255, or "any""#)),
    }))
}
