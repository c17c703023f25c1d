//! What a package expects of its example submissions: by folder, by `submissions.yaml`, and by DOMjudge's tags.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;
use serde_json::Value;

use super::yaml::Yaml;
use crate::language::Source;
use crate::problem::config::SIZE_LIMIT;
use crate::problem::format::{filed_solutions, unknown_label};
use crate::problem::{ExpectedVerdict, JurySolution, Parts, folder};
use crate::results::Verdict::{self, Ac, Mle, Ole, Re, Tle, Wa};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{self, escape_line};

/// An entry of `submissions.yaml`, or the part of one that concerns some tests.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Expectations {
    language: Option<String>,
    entrypoint: Option<String>,
    model_solution: bool,
    permitted: Option<Vec<Code>>,
    required: Option<Vec<Code>>,
    score: Option<Score>,
    message: Option<String>,
    use_for_time_limit: Value,
    /// By a glob over tests.
    #[serde(flatten)]
    parts: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Code {
    Ac,
    Wa,
    Tle,
    Rte,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Score {
    Exactly(f64),
    Between(f64, f64),
}

pub fn read(problem: &mut Parts, is_legacy: bool) -> Result<()> {
    let folder = problem.root.join("submissions");
    let file = Yaml::read(&folder.join("submissions.yaml"))?;
    let entries: BTreeMap<String, Option<Expectations>> = file.parse()?;
    let mut rules = Vec::new();
    for (pattern, entry) in entries {
        rules.push((glob(&pattern, &file)?, pattern, entry.unwrap_or_default()));
    }
    let mut solutions = filed_solutions(&folder)?;
    solutions.retain(|solution| solution.name.split('/').all(super::is_legal_name));
    for solution in solutions {
        let label = solution.label.as_str();
        let own = rules.iter().find(|(_, pattern, _)| pattern == label).map(|(.., entry)| entry.clone());
        let by_folder = default_entry(label).filter(|_| !is_legacy).map(|(permitted, required)| {
            let own = own.unwrap_or_default();
            Expectations {
                permitted: own.permitted.clone().or(permitted),
                required: own.required.clone().or(required),
                ..own
            }
        });
        let others = rules.iter().filter(|(glob, pattern, _)| {
            covers(glob, &solution.name) && (by_folder.is_none() || pattern != label)
        });
        let entries: Vec<&Expectations> = by_folder.iter().chain(others.map(|(.., entry)| entry)).collect();

        let mut promises = Vec::new();
        for entry in &entries {
            promises.extend(entry.promises(problem, None, &file)?);
        }
        if promises.is_empty() {
            promises.extend(ExpectedVerdict::of_label(label).map(widen));
        }
        match tagged(&solution, &mut problem.diagnostics.remarks) {
            // DOMjudge narrows a tag's list to the verdict of the folder, where that is in it.
            Some(tags) if tags.iter().any(|tag| includes_label(tag, label)) => {}
            Some(tags) => promises = tags.into_iter().map(widen).collect(),
            None if promises.is_empty() => problem.diagnostics.remarks.push(unknown_label(&solution)),
            None => {}
        }
        let mut solution = JurySolution::new(solution.name, solution.source, &solution.label, promises);
        if let Source::Files(files) = &mut solution.source {
            let language = entries.iter().find_map(|entry| entry.language.as_deref());
            files.language = language.map(super::language).or_else(|| super::python2(&files.path));
            files.entry = entries.iter().find_map(|entry| entry.entrypoint.clone());
        }
        for entry in &entries {
            match (&entry.use_for_time_limit, entry.use_for_time_limit.as_str()) {
                (Value::Bool(false), _) => {
                    solution.sets_time_limit = false;
                    solution.must_time_out = false;
                }
                (_, Some("lower")) => solution.sets_time_limit = true,
                (_, Some("upper")) => solution.must_time_out = true,
                _ => {}
            }
        }
        let is_model = entries.iter().any(|entry| entry.model_solution);
        problem.jury.solutions.insert(if is_model { 0 } else { problem.jury.solutions.len() }, solution);
    }
    Ok(())
}

type Codes = Option<Vec<Code>>;

/// What 2025-09 permits and requires in its standard folders.
fn default_entry(label: &str) -> Option<(Codes, Codes)> {
    use Code::{Ac, Rte, Tle, Wa};
    let required = match label {
        "accepted" => return Some((Some(vec![Ac]), None)),
        "rejected" => return Some((None, Some(vec![Wa, Tle, Rte]))),
        "wrong_answer" => vec![Wa],
        "time_limit_exceeded" => vec![Tle],
        "run_time_error" => vec![Rte],
        "brute_force" => vec![Tle, Rte],
        _ => return None,
    };
    Some((Some([&[Ac], &required[..]].concat()), Some(required)))
}

impl Expectations {
    /// `scope` is the glob over tests that this is the entry for.
    fn promises(&self, problem: &Parts, scope: Option<&str>, file: &Yaml) -> Result<Vec<ExpectedVerdict>> {
        let matcher = scope.map(|pattern| glob(pattern, file)).transpose()?;
        let covered = |glob| {
            (0..problem.tests.len()).filter(|&index| covers(glob, &problem.tests[index].name)).collect()
        };
        let tests: Option<Vec<usize>> = matcher.as_ref().map(covered);
        let verdicts = |codes: &Vec<Code>| {
            with_limits(codes.iter().map(|&code| [Ac, Wa, Tle, Re][code as usize]).collect())
        };
        let mut promises = Vec::new();
        promises.extend(
            self.permitted
                .iter()
                .map(|codes| ExpectedVerdict::Permitted { verdicts: verdicts(codes), tests: tests.clone() }),
        );
        promises.extend(self.required.iter().map(|codes| ExpectedVerdict::Required {
            verdicts: verdicts(codes),
            tests: tests.clone(),
            pattern: scope.map(String::from),
        }));
        promises
            .extend(self.message.clone().map(|text| ExpectedVerdict::Message { text, tests: tests.clone() }));
        if let Some(Score::Exactly(low @ high) | Score::Between(low, high)) = self.score {
            match matcher.filter(|_| scope != Some("secret")) {
                None => promises.push(ExpectedVerdict::Score { low, high, group: None }),
                Some(glob) => {
                    let groups = problem
                        .scoring
                        .groups
                        .iter()
                        .filter(|group| group.listed && glob.is_match(&group.name));
                    promises.extend(groups.map(|group| ExpectedVerdict::Score {
                        low,
                        high,
                        group: Some(group.name.clone()),
                    }));
                }
            }
        }
        for (pattern, part) in self.parts.iter().filter(|(key, part)| *key != "authors" && part.is_object()) {
            let bad = |error: serde_json::Error| {
                file.locate(Diagnostic::new(escape_line(error.to_string())), pattern)
            };
            promises.extend(Expectations::deserialize(part).map_err(bad)?.promises(
                problem,
                Some(pattern),
                file,
            )?);
        }
        Ok(promises)
    }
}

/// Only `**` reaches into folders.
fn glob(pattern: &str, file: &Yaml) -> Result<GlobSet> {
    let glob = GlobBuilder::new(pattern.trim_end_matches('/'))
        .literal_separator(true)
        .backslash_escape(true)
        .empty_alternates(true)
        .build();
    glob.and_then(|glob| GlobSet::new([glob]))
        .map_err(|error| file.locate(Diagnostic::new(escape_line(error.to_string())), pattern))
}

/// A glob that matches a folder matches all that is in it.
fn covers(glob: &GlobSet, name: &str) -> bool {
    let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
    glob.is_match(name) || folders.any(|folder| glob.is_match(folder))
}

/// The format has no verdicts of its own for the memory and output limits.
fn with_limits(mut verdicts: Vec<Verdict>) -> Vec<Verdict> {
    if verdicts.contains(&Re) {
        let more: Vec<_> = [Mle, Ole].into_iter().filter(|verdict| !verdicts.contains(verdict)).collect();
        verdicts.extend(more);
    }
    verdicts
}

fn widen(expected: ExpectedVerdict) -> ExpectedVerdict {
    match expected {
        ExpectedVerdict::Verdict(verdicts) => ExpectedVerdict::Verdict(with_limits(verdicts)),
        other => other,
    }
}

fn includes_label(tag: &ExpectedVerdict, label: &str) -> bool {
    let is_standard = ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"].contains(&label);
    match (tag, ExpectedVerdict::of_label(label)) {
        (ExpectedVerdict::Verdict(listed), Some(ExpectedVerdict::Verdict(own))) => {
            is_standard && listed.contains(&own[0])
        }
        _ => false,
    }
}

/// What the tag in a submission's source promises, if it has one: nothing, when it asks for a person's check.
fn tagged(solution: &JurySolution, remarks: &mut Vec<Diagnostic>) -> Option<Vec<ExpectedVerdict>> {
    let path = solution.source.path()?;
    let inner = folder::list(path).unwrap_or_default().into_iter().map(|entry| entry.path);
    let texts = inner.chain([path.to_owned()]).flat_map(|file| text::read(&file, SIZE_LIMIT));
    let text = texts.collect::<Vec<_>>().join("\n").to_lowercase();
    let lists = text.lines().filter_map(|line| {
        ["@expected_results@:", "@expected_score@:"].iter().find_map(|tag| Some(line.split_once(tag)?.1))
    });
    let lists: Vec<&str> =
        lists.map(|list| list.trim_end_matches([' ', '*', '/', ')', '}']).trim()).collect();
    if lists.len() > 1 {
        remarks.push(Diagnostic::new("this has several @EXPECTED tags, of which the first counts").at(path));
    }
    if let Ok(score) = lists.first()?.parse() {
        return Some(vec![ExpectedVerdict::Score { low: score, high: score, group: None }]);
    }
    let expected =
        ExpectedVerdict::of_label(&lists[0].split(',').map(str::trim).collect::<Vec<_>>().join("_or_"));
    if expected.is_none() && !lists[0].contains("check-manually") {
        let message =
            format!("the @EXPECTED tag `{}` is not understood, and is ignored", escape_line(lists[0]));
        remarks.push(Diagnostic::new(message).at(path));
        return None;
    }
    Some(expected.into_iter().collect())
}
