//! `forbid` and `require`: a regular expression over the student's code, without its comments and strings.

use regex::Regex;

use super::listed;
use crate::build::{OwnFile, Program};
use crate::engine::evidence;
use crate::language::code_with_interpolations;
use crate::problem::CodeRule;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;

/// Beyond so many matches in a file, the rest are not looked for.
const MAX_MATCHES: usize = 1000;

pub fn forbidden(pattern: &str, program: &Program) -> Result<Option<String>> {
    let regex = regex(pattern)?;
    let mut places = Vec::new();
    for file in program.own_files.iter() {
        for found in regex.find_iter(&code(file, program)).take(MAX_MATCHES) {
            let words = found.as_str().trim_start();
            let start = found.end() - words.len();
            let line = 1 + file.text.as_bytes()[..start].iter().filter(|&&byte| byte == b'\n').count();
            let words = evidence::message(words.lines().next().unwrap_or_default());
            places.push(format!("{}: `{words}` is not allowed", file.place(line)));
        }
    }
    places.dedup();
    Ok(listed(places))
}

pub fn lacking(pattern: &str, program: &Program) -> Result<Option<String>> {
    let regex = regex(pattern)?;
    let is_found = program.own_files.iter().any(|file| regex.is_match(&code(file, program)));
    let pattern = escape_line(pattern);
    Ok((!is_found).then(|| format!("the code must match `{pattern}`, outside its comments and strings")))
}

fn regex(pattern: &str) -> Result<Regex> {
    CodeRule::regex(pattern).map_err(|error| Diagnostic::new(error.to_string()))
}

fn code(file: &OwnFile, program: &Program) -> String {
    code_with_interpolations(&file.text, program.language.as_ref().map_or("", |language| &language.name))
}
