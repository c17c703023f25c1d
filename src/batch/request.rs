//! One line of JSON: a source, and what to judge it by.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::lines::{Line, MAX_LINE};
use crate::problem::InlineTest;
use crate::problem::config::Settings;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{escape_line, pattern};

const OWN_KEYS: [&str; 6] = ["id", "language", "source", "tests", "problem", "check"];

/// Those of `problem.toml` that a request may have too.
const SETTINGS: [&str; 7] =
    ["time_limit", "wall_limit", "memory_limit", "output_limit", "compare", "tolerance", "ignore_case"];

pub struct Request {
    pub language: String,
    pub source: String,
    /// With none, it is for the problem that the command names.
    pub by: Option<JudgedBy>,
    pub settings: Settings,
}

pub enum JudgedBy {
    Tests(Vec<InlineTest>),
    Problem(String),
    Check(String),
}

/// The line's id, which is null if it has none, and the request.
pub fn read(line: Line) -> (Value, Result<Request>) {
    let parsed = if line.is_too_long {
        Err(Diagnostic::new(format!("the line is longer than {MAX_LINE}"))
            .help("put large tests in a problem"))
    } else {
        serde_json::from_slice::<Map<String, Value>>(&line.bytes).map_err(|error| {
            let cause = shortened(error.to_string().replace(" line 1 column", " column"));
            Diagnostic::new(format!("this is not a JSON object: {cause}"))
                .help("write each request on one line")
        })
    };
    match parsed {
        Ok(mut keys) => (keys.remove("id").unwrap_or_default(), Request::of(keys)),
        Err(error) => (leading_id(&line.bytes).unwrap_or_default(), Err(error)),
    }
}

/// A client waits for its id even if the rest of the line cannot be read.
fn leading_id(line: &[u8]) -> Option<Value> {
    let start = String::from_utf8_lossy(&line[..line.len().min(1000)]);
    let found = pattern!(r#"^\s*\{\s*"id"\s*:\s*("(?:[^"\\]|\\.)*"|-?\d+)\s*,"#).captures(&start)?;
    serde_json::from_str(&found[1]).ok()
}

impl Request {
    fn of(mut keys: Map<String, Value>) -> Result<Self> {
        let known = || OWN_KEYS.into_iter().chain(SETTINGS);
        if let Some(key) = keys.keys().find(|key| !known().any(|known| known == *key)) {
            let key = shortened(key.clone());
            return Err(Diagnostic::new(format!("unknown key `{key}`")).suggest(&key, known()));
        }
        keys.retain(|_, value| !value.is_null());
        let missing = |key| Diagnostic::new(format!("the key `{key}` is missing"));
        let language = take(&mut keys, "language")?.ok_or_else(|| missing("language"))?;
        let source = take(&mut keys, "source")?.ok_or_else(|| missing("source"))?;
        let mut ways = Vec::new();
        ways.extend(take(&mut keys, "tests")?.map(JudgedBy::Tests));
        ways.extend(take(&mut keys, "problem")?.map(JudgedBy::Problem));
        ways.extend(take(&mut keys, "check")?.map(JudgedBy::Check));
        if ways.len() > 1 {
            return Err(Diagnostic::new("a request has only one of `tests`, `problem` and `check`"));
        }
        // One at a time, so that an error can name its key.
        for (key, value) in &keys {
            typed::<Settings>(key, Map::from_iter([(key.clone(), value.clone())]).into())?;
        }
        let settings: Settings = typed("settings", keys.into())?;
        settings.check()?;
        Ok(Self { language, source, by: ways.pop(), settings })
    }
}

fn take<T: DeserializeOwned>(keys: &mut Map<String, Value>, key: &str) -> Result<Option<T>> {
    keys.remove(key).map(|value| typed(key, value)).transpose()
}

fn typed<T: DeserializeOwned>(key: &str, value: Value) -> Result<T> {
    serde_json::from_value(value)
        .map_err(|error| Diagnostic::new(format!("`{key}`: {}", shortened(error.to_string()))))
}

/// A message may quote a value of any size.
fn shortened(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(300));
    escape_line(text)
}
