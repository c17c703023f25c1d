//! Takes problems from the Competitive Companion extension, which posts them from a browser as JSON.

mod server;

use std::path::{Path, PathBuf};

use serde::Deserialize;
pub use server::Server;

use super::scaffold::new_folder;
use crate::problem::config::SIZE_LIMIT;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{self, escape_line};
use crate::support::units::{parse_memory_limit, parse_time_limit};

const NAME_LETTERS: usize = 48;
const MOST_TESTS: usize = 1000;

/// One problem, as the extension sends it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    name: String,
    tests: Vec<Sample>,
    group: Option<String>,
    url: Option<String>,
    interactive: Option<bool>,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In megabytes.
    memory_limit: Option<f64>,
    input: Option<Stream>,
    output: Option<Stream>,
    pub batch: Option<Batch>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
}

/// The problems of one contest share this.
#[derive(Deserialize)]
pub struct Batch {
    pub id: String,
    pub size: usize,
}

/// The source from which each problem's solution starts.
pub struct Template {
    /// What its copy is called.
    name: String,
    text: String,
}

impl Template {
    pub fn read(path: &Path) -> Result<Self> {
        let name = Path::new("solution").with_extension(path.extension().unwrap_or_default());
        Ok(Self { name: name.to_string_lossy().into(), text: text::read(path, SIZE_LIMIT)? })
    }
}

/// What became of a task.
pub struct Filed {
    pub root: PathBuf,
    /// Otherwise it had come before, and its folder was left as it was.
    pub is_new: bool,
    /// The copy of the template, if one was made.
    pub solution: Option<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl Task {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let wrong = |cause: String| {
            Diagnostic::new(format!("this is not a problem from Competitive Companion: {cause}"))
        };
        let task: Self = serde_json::from_slice(json).map_err(|error| wrong(error.to_string()))?;
        if task.tests.len() > MOST_TESTS {
            Err(wrong(format!("it has over {MOST_TESTS} samples")))
        } else {
            Ok(task)
        }
    }

    /// Writes it to a folder of its own in `home`. Another problem of the same name makes that `NAME-2`.
    pub fn file(&self, home: &Path, template: Option<&Template>) -> Result<Filed> {
        let mut warnings = Vec::new();
        let origin = [self.group.as_ref(), Some(&self.name), self.url.as_ref()].into_iter().flatten();
        let origin: String = origin.map(|line| format!("# {}\n", escape_line(line))).collect();
        let mut files = vec![("problem.toml".to_owned(), origin.clone() + &self.settings(&mut warnings))];
        files.extend(template.map(|template| (template.name.clone(), template.text.clone())));
        for (number, Sample { input, output }) in (1..).zip(&self.tests) {
            if self.interactive == Some(true) {
                // These are the two sides of one dialogue. As a test they would fail a right solution.
                files.push((
                    format!("dialogue-{number}.md"),
                    format!("Judge:\n```\n{input}```\n\nProgram:\n```\n{output}```\n"),
                ));
            } else {
                files.push((format!("tests/sample/{number}.in"), input.clone()));
                files.push((format!("tests/sample/{number}.out"), output.clone()));
            }
        }
        if self.interactive == Some(true) {
            let warning = Diagnostic::new("this problem is interactive, so its samples are not tests");
            let help =
                "play the interactor with `judge exec`, or name one in problem.toml and use `judge add`";
            warnings.push(warning.help(help));
        }
        let (name, mut number) = (folder_name(&self.name), 1);
        loop {
            let root = home.join(if number == 1 { name.clone() } else { format!("{name}-{number}") });
            let manifest = text::read(&root.join("problem.toml"), SIZE_LIMIT);
            if manifest.is_ok_and(|manifest| manifest.starts_with(&origin)) {
                return Ok(Filed { root, is_new: false, solution: None, warnings: Vec::new() });
            } else if new_folder(&root, &files)? {
                let warnings = warnings.into_iter().map(|warning| warning.at(&root)).collect();
                let solution = template.map(|template| root.join(&template.name));
                return Ok(Filed { root, is_new: true, solution, warnings });
            }
            number += 1;
        }
    }

    /// What cannot be a setting is left out, with a warning.
    fn settings(&self, warnings: &mut Vec<Diagnostic>) -> String {
        let time =
            self.time_limit.map(|it| Some(format!("{it}ms")).filter(|it| parse_time_limit(it).is_ok()));
        let memory =
            self.memory_limit.map(|it| Some(format!("{it}MiB")).filter(|it| parse_memory_limit(it).is_ok()));
        // Hacker Cup has its files downloaded and uploaded, by a pattern. The program itself needs none.
        let is_uploaded = self.input.as_ref().is_some_and(|input| input.r#type == "regex");
        let file = |stream: &Option<Stream>| {
            let stream = stream.as_ref().filter(|it| !it.r#type.starts_with("std") && !is_uploaded)?;
            let is_plain = |name: &String| {
                name.starts_with(char::is_alphanumeric)
                    && name.len() <= 100
                    && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
            };
            Some(stream.file_name.clone().filter(is_plain))
        };
        let settings = [
            ("title", Some(Some(escape_line(&self.name)))),
            ("time_limit", time),
            ("memory_limit", memory),
            ("input_file", file(&self.input)),
            ("output_file", file(&self.output)),
        ];
        let mut text = String::new();
        for (key, value) in settings.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            match value {
                Some(value) => text += &format!("{key} = {}\n", toml::Value::String(value)),
                None => warnings
                    .push(Diagnostic::new(format!("the site gave no usable `{key}`, so it is not set"))),
            }
        }
        if self.interactive == Some(true) {
            text += "\n# [interactor]\n# source = \"interactor.py\"\n";
        }
        text
    }
}

/// Letters and digits only, with `-` between words: `A. Two Sums` becomes `a-two-sums`.
fn folder_name(title: &str) -> String {
    let title = title.to_lowercase();
    let words: Vec<&str> = title.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let name: String = words.join("-").chars().take(NAME_LETTERS).collect();
    if name.is_empty() { "problem".to_owned() } else { name.trim_end_matches('-').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_are_only_uploaded_are_no_setting() {
        let streams = r#""input": {"type": "regex"}, "output": {"type": "file", "fileName": "a_output.txt"}"#;
        let task = Task::parse(format!(r#"{{"name": "A", "tests": [], {streams}}}"#).as_bytes()).unwrap();
        let mut warnings = Vec::new();
        assert_eq!((task.settings(&mut warnings).as_str(), warnings.len()), ("title = \"A\"\n", 0));
    }
}
