//! `forbid` and `require`: a regular expression over the student's code, without its comments and strings.

use regex::Regex;

use super::listed;
use crate::build::Program;
use crate::engine::evidence;
use crate::problem::CodeRule;
use crate::submission::OwnFile;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;
use crate::syntax::Reader;

/// Beyond so many matches in a file, the rest are not looked for.
const MAX_MATCHES: usize = 1000;

pub fn forbidden(pattern: &str, program: &Program, reader: &Reader) -> Result<Option<String>> {
    let regex = regex(pattern)?;
    let mut places = Vec::new();
    for (file, code) in codes(program, reader)? {
        for found in regex.find_iter(&code).take(MAX_MATCHES) {
            let words = found.as_str().trim_start();
            let line = 1 + code[..found.end() - words.len()].matches('\n').count();
            let words = evidence::message(words.lines().next().unwrap_or_default());
            places.push(format!("{}: `{words}` is not allowed", file.place(line)));
        }
    }
    places.dedup();
    Ok(listed(places))
}

pub fn lacking(pattern: &str, program: &Program, reader: &Reader) -> Result<Option<String>> {
    let regex = regex(pattern)?;
    let is_found = codes(program, reader)?.iter().any(|(_, code)| regex.is_match(code));
    let pattern = escape_line(pattern);
    Ok((!is_found).then(|| format!("the code must match `{pattern}`, outside its comments and strings")))
}

fn regex(pattern: &str) -> Result<Regex> {
    CodeRule::regex(pattern).map_err(|error| Diagnostic::new(error.to_string()))
}

/// Code that cannot be read neither keeps a rule nor breaks it.
fn codes<'a>(program: &'a Program, reader: &Reader) -> Result<Vec<(&'a OwnFile, String)>> {
    let Some(language) = &program.language else { return Ok(Vec::new()) };
    if !language.dialect.knows_comments() {
        let error = Diagnostic::new(format!("this rule must tell code from comments in {}", language.name));
        return Err(error.help(format!(
            "give `comments` and `strings`, or a `grammar`, in `[languages.{}]`",
            language.name
        )));
    }
    let mut codes = Vec::new();
    for file in program.own_files.iter() {
        match file.outline(language, reader) {
            Ok(outline) => codes.push((file, outline.code())),
            Err(why) => {
                return Err(Diagnostic::new(format!("{} could not be read: {why}", file.name.display())));
            }
        }
    }
    Ok(codes)
}
