//! The `[[rule]]` tables.

use std::path::PathBuf;
use std::sync::Arc;

use super::manifest::{Manifest, Rule};
use super::{FILE_NAME, project};
use crate::problem::config::Document;
use crate::problem::{Check, CodeRule, Parts, Test, TestKind, folder, round_points, rule};
use crate::support::Data;
use crate::support::diagnostic::{Diagnostic, Result};

/// Gives a test for each rule. `pairs` are the problem's other tests.
pub fn read(problem: &mut Parts, manifest: &Manifest, pairs: &[Test], file: &Document) -> Result<Vec<Test>> {
    let mut rules: Vec<Test> = Vec::new();
    for (index, table) in manifest.rule.iter().enumerate() {
        let reader = RuleReader { table, index: index.to_string(), file };
        let name = format!("rule/{}", table.name);
        let is_plain = table.name.chars().all(|letter| letter.is_alphanumeric() || "-_. ".contains(letter));
        if table.name.trim().is_empty() || !is_plain {
            return Err(reader.refusal(
                "name",
                "this cannot be the name of a rule",
                "use letters, digits and `-`",
            ));
        } else if rules.iter().chain(pairs).any(|test| test.name == name) {
            return Err(reader.refusal("name", &format!("there are two tests named {name}"), "rename one"));
        }
        let check = reader.check(problem)?;
        if matches!(check, Check::NoLeaks) {
            reader.allow_leak_check(problem, manifest)?;
        }
        let rule = CodeRule { check, reason: table.reason.clone(), is_binding: table.points.is_none() };
        rules.push(Test {
            name,
            kind: TestKind::Rule(Arc::new(rule)),
            input: Data::in_memory(problem.root.join(FILE_NAME), b""),
            points: table.points.unwrap_or(0.0),
            ..Test::default()
        });
    }
    Ok(rules)
}

/// What is left of so many points for the other tests.
pub fn points_left(points: f64, rules: &[Test], file: &Document) -> Result<f64> {
    let taken = rule::points_of(rules);
    if taken > points + 1e-6 {
        let error = Diagnostic::new(format!("the rules take {taken} points, but there are only {points}"));
        let last = rules.iter().rposition(|rule| rule.points > 0.0).unwrap_or_default().to_string();
        return Err(file
            .locate(error.help("lower them, or raise the problem's `points`"), &["rule", &last, "points"]));
    }
    Ok(round_points(points - taken).max(0.0))
}

struct RuleReader<'a> {
    table: &'a Rule,
    index: String,
    file: &'a Document,
}

impl RuleReader<'_> {
    fn check(&self, problem: &mut Parts) -> Result<Check> {
        let Rule { forbid, require, command, no_leaks, .. } = self.table;
        match (forbid, require, command, no_leaks) {
            (Some(pattern), None, None, false) => self.pattern("forbid", pattern).map(Check::Forbid),
            (None, Some(pattern), None, false) => self.pattern("require", pattern).map(Check::Require),
            (None, None, Some(text), false) => Ok(Check::Command {
                line: project::shell_line(problem, text, self.file, &self.keys("command"))?,
                files: self.named_files(text, problem)?,
            }),
            (None, None, None, true) => {
                project::need(problem, "valgrind", self.file, &self.keys("no_leaks"));
                Ok(Check::NoLeaks)
            }
            _ => {
                let help = "give it one of `forbid`, `require`, `command` and `no_leaks = true`";
                Err(self.refusal("name", "a rule checks exactly one thing", help))
            }
        }
    }

    fn pattern(&self, key: &str, pattern: &str) -> Result<String> {
        let help = r"write it in single quotes, with `\` before each `(`, `[`, `.`, `+` or `*` that stands for itself";
        match CodeRule::regex(pattern) {
            Err(error) => Err(self.refusal(key, &format!("this is no regular expression: {error}"), help)),
            // In double quotes, TOML makes a backspace of `\b`, which no source has.
            Ok(_) if pattern.contains('\u{8}') => Err(self.refusal(key, r"this `\b` is a backspace", help)),
            Ok(regex) if regex.is_match("") => Err(self.refusal(key, "this matches any code at all", help)),
            Ok(_) => Ok(pattern.to_owned()),
        }
    }

    /// The problem's files that a command names, such as a script or a checker's settings. A name that the assignment
    /// asks for means the student's file.
    fn named_files(&self, text: &str, problem: &Parts) -> Result<Vec<(PathBuf, PathBuf)>> {
        let root = &problem.root;
        let words = shlex::split(text).unwrap_or_default();
        if let Some(script) =
            words.first().filter(|word| word.starts_with("./") && !root.join(word).is_file())
        {
            return Err(self.refusal(
                "command",
                &format!("`{script}` is not there"),
                "put it in the problem's folder",
            ));
        }
        let mut files = Vec::new();
        for word in &words {
            // A flag may have its file after `=`.
            if let Some(name) = word.rsplit('=').next().and_then(folder::inner_path)
                && root.join(&name).is_file()
                && !problem.requirements.files.contains(&name)
            {
                files.push((name.clone(), root.join(name)));
            }
        }
        Ok(files)
    }

    fn allow_leak_check(&self, problem: &Parts, manifest: &Manifest) -> Result<()> {
        let is_native = |name: &String| matches!(name.as_str(), "c" | "cpp");
        let cause = if manifest.unit.is_some() || !problem.task.has_plain_output() {
            "leaks are not looked for in unit tests, dialogues or several passes"
        } else if !manifest.languages.is_empty() && !manifest.languages.iter().any(is_native) {
            "leaks are looked for only in C and C++"
        } else {
            return Ok(());
        };
        Err(self.refusal("no_leaks", cause, "leave this rule out"))
    }

    fn keys<'k>(&'k self, key: &'k str) -> [&'k str; 3] {
        ["rule", &self.index, key]
    }

    fn refusal(&self, key: &str, message: &str, help: &str) -> Diagnostic {
        self.file.locate(Diagnostic::new(message).help(help), &self.keys(key))
    }
}
