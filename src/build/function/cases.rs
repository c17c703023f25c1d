//! A problem's tests as a driver sees them: whether it can read them, and how the answers write a result.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use serde::de::IgnoredAny;

use super::{Method, Notation, Scalar, Type, arguments};
use crate::support::Data;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::head;
use crate::support::text::{decode, escape_line};
use crate::support::units::Size;

const MAX_INPUT: Size = Size::mib(256);

/// How many answers are looked at, and how large each may be.
const ANSWERS: usize = 100;
const MAX_ANSWER: Size = Size::mib(1);

pub struct Cases<'a> {
    /// Each test's input and answer.
    pairs: Vec<(&'a Data, Option<&'a Data>)>,
    class_called: OnceLock<Option<String>>,
    notations: Mutex<HashMap<Method, Result<Notation>>>,
}

impl<'a> Cases<'a> {
    pub fn new(pairs: Vec<(&'a Data, Option<&'a Data>)>) -> Self {
        Self { pairs, class_called: OnceLock::new(), notations: Mutex::default() }
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = (&Data, Result<String>)> {
        self.pairs.iter().map(|&(input, _)| (input, text_of(input, MAX_INPUT)))
    }

    fn answers(&self) -> impl Iterator<Item = (&Data, String)> {
        let answers = self.pairs.iter().filter_map(|&(_, answer)| answer);
        answers.filter_map(|answer| Some((answer, text_of(answer, MAX_ANSWER).ok()?))).take(ANSWERS)
    }

    /// The name that the first test starts with, if it may be a list of calls.
    pub(super) fn class_called(&self) -> Option<&str> {
        let name = self.class_called.get_or_init(|| {
            let start = head(&self.pairs.first()?.0.open("read the test").ok()?, 200);
            let start = decode(&start).text;
            let rest = start.trim_start().strip_prefix('[')?.trim_start().strip_prefix('"')?;
            let (name, _) = rest.split_once('"')?;
            name.starts_with(char::is_alphabetic).then(|| name.to_owned())
        });
        name.as_deref()
    }

    /// How many lines the first input has, if each is a JSON value, as on LeetCode.
    pub(super) fn json_lines(&self) -> Option<usize> {
        let text = self.inputs().next()?.1.ok()?;
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let are_json = lines.iter().all(|line| is_json(line));
        (are_json && !lines.is_empty()).then_some(lines.len())
    }

    /// How the answers write the method's result. An input that a driver cannot read would crash it, and that must
    /// not count against the solution, so it is an error.
    pub(super) fn notation(&self, method: &Method) -> Result<Notation> {
        let mut known = self.notations.lock().unwrap_or_else(PoisonError::into_inner);
        let notation = known.entry(method.clone()).or_insert_with(|| {
            for (input, text) in self.inputs() {
                arguments::check(input.path(), &text?, method)?;
            }
            Ok(self.notation_of(method.result()))
        });
        notation.clone()
    }

    pub(super) fn notation_of(&self, result: Type) -> Notation {
        Notation::fitting(&Vec::from_iter(self.answers().map(|(_, text)| text)), result)
    }

    /// Fails if the tests are of something else than a call of this method, which was read from a solution.
    /// LeetCode has a judge of its own for some problems, and their answers are no results.
    pub(super) fn check_inferred(&self, method: &Method) -> Result<()> {
        self.notation(method)?;
        let result = method.result();
        if self.json_lines().is_none() || result.scalar == Scalar::Any {
            return Ok(());
        }
        // Any text is a string, unless other answers show that strings are written as in JSON.
        let is_text = matches!(result.scalar, Scalar::String | Scalar::Char);
        if is_text && !self.answers().any(|(_, text)| text.contains('"') && is_json(&text)) {
            return Ok(());
        }
        // Python's annotations bind nobody, so any number will do for a number.
        let is_number = matches!(result.scalar, Scalar::Int | Scalar::Long);
        let wanted = if is_number { Type { scalar: Scalar::Double, ..result } } else { result };
        let notation = self.notation_of(result);
        for (answer, text) in self.answers() {
            let is_result = match is_text {
                true => is_json(&text),
                false => arguments::is_value(&text, wanted) || notation.fits(text.trim_end(), result),
            };
            if !is_result {
                let text = escape_line(text.trim().chars().take(40).collect::<String>());
                let message =
                    format!("the answer `{text}` is no result of `{}`, which gives {result}", method.name);
                let help = "a test must give the method's arguments, and expect just its result";
                return Err(Diagnostic::new(message).at(answer.path()).help(help));
            }
        }
        Ok(())
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn text_of(data: &Data, limit: Size) -> Result<String> {
    if let Some(path) = data.file() {
        return crate::support::text::read(path, limit);
    }
    Ok(String::from_utf8_lossy(&head(&data.open("read the test")?, usize::MAX)).into_owned())
}
