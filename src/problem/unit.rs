//! A problem's unit tests. Only a framework can tell which tests a file holds, so their list comes after loading.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use globset::GlobSet;
use serde::{Deserialize, Serialize};

use super::{ManualItem, Parts, Task, Test, TestKind, folder, round_points, rule};
use crate::build::Suite;
use crate::language::{Languages, Source};
use crate::support::Data;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::path::file_name;
use crate::support::text::escape_line;

#[derive(Clone, Debug)]
pub struct UnitTests {
    /// The public one first.
    pub suites: Vec<Arc<Suite>>,
    pub(super) weights: Vec<Weight>,
    /// The public tests, where a kit for students brings their list in place of a reference.
    pub given_list: Option<Vec<ListedTest>>,
    pub(super) is_listed: bool,
    /// Whether the settings say what the problem is worth. If not, a suite's own weights are its points.
    pub(super) has_fixed_total: bool,
}

/// The file in which a kit for students has its [`UnitList`].
pub const UNIT_LIST: &str = "unit-tests.json";

/// What would otherwise be learnt from the reference solution.
#[derive(Serialize, Deserialize)]
pub struct UnitList {
    pub modules: Vec<PathBuf>,
    pub tests: Vec<ListedTest>,
}

/// How much the tests count whose names match a glob.
#[derive(Clone, Debug)]
pub struct Weight {
    pub pattern: String,
    pub glob: GlobSet,
    pub weight: f64,
    /// What to say if it matches none, which only the list can show.
    pub if_unused: Diagnostic,
}

/// A test as its framework tells of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListedTest {
    pub id: String,
    pub name: String,
    #[serde(flatten)]
    pub facts: TestFacts,
}

/// What a suite itself says of a test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestFacts {
    /// Its docstring, its display name or its parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// Such as `2.1`. The tests are listed in that order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<String>,
    /// Gradescope's word for when students see it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<String>,
    /// Where it is written, if it has a visibility: the file, and its first and last lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<(PathBuf, usize, usize)>,
}

impl ListedTest {
    fn is_visible(&self) -> Option<bool> {
        self.facts.visibility.as_ref().map(|visibility| visibility == "visible")
    }

    pub fn description(&self) -> Option<String> {
        let number = self.facts.number.iter().map(|number| format!("{number})"));
        let parts = Vec::from_iter(number.chain(self.facts.description.clone()));
        (!parts.is_empty()).then(|| escape_line(parts.join(" ")))
    }
}

impl UnitTests {
    /// Whether this key of `points` matches the test of this name.
    pub fn weighs(&self, pattern: &str, test: &str) -> bool {
        self.weights.iter().any(|weight| weight.pattern == pattern && weight.matches(test))
    }
}

impl Weight {
    /// The pattern may also match one part of the name, such as the function's alone.
    fn matches(&self, name: &str) -> bool {
        let function = name.split_once('[').map_or(name, |(function, _)| function);
        let mut names = [name, function].into_iter().chain(function.split('/'));
        names.any(|name| self.glob.is_match(name))
    }
}

impl Parts {
    /// `lists` has the tests of each suite.
    pub(super) fn add_unit_tests(&mut self, lists: Vec<Vec<ListedTest>>) -> Result<()> {
        let Task::Unit(unit) = &self.task else { return Ok(()) };
        // As on Gradescope, a test without a weight counts for nothing where others have one.
        let has_own_weights = lists.iter().flatten().any(|test| test.facts.weight.is_some());
        let usual_weight = if has_own_weights { 0.0 } else { 1.0 };
        let mut suites = Vec::new();
        for (suite, list) in unit.suites.iter().zip(lists) {
            suites.extend(by_visibility(suite, list)?);
        }
        let mut tests = Vec::new();
        let mut uses = HashMap::<String, usize>::new();
        for (suite, mut list) in suites {
            list.sort_by(|a, b| match (&a.facts.number, &b.facts.number) {
                (Some(a), Some(b)) => alphanumeric_sort::compare_str(a, b),
                (a, b) => b.is_some().cmp(&a.is_some()),
            });
            for listed in list {
                let mut name = listed.name.clone();
                // Overloaded methods share a name.
                let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
                if *count > 1 {
                    name += &format!("[{count}]");
                }
                let matching = unit.weights.iter().filter(|weight| weight.matches(&name));
                let set = matching.max_by_key(|weight| weight.pattern.len()).map(|found| found.weight);
                let points = set.or(listed.facts.weight).unwrap_or(usual_weight).max(0.0);
                let input = Data::in_memory(suite.place(), b"");
                let sample = listed.is_visible().unwrap_or(suite.is_public);
                let kind = TestKind::Unit { suite: suite.clone(), listed: Arc::new(listed) };
                tests.push(Test { name, kind, sample, input, points, ..Test::default() });
            }
        }
        if let Some(unused) =
            unit.weights.iter().find(|weight| !tests.iter().any(|test| weight.matches(&test.name)))
        {
            let names = tests.iter().take(40).map(|test| test.name.as_str());
            return Err(unused.if_unused.clone().suggest(&unused.pattern, names));
        }
        let keeps_weights = has_own_weights && !unit.has_fixed_total && self.requirements.is_library;
        let rules = self.tests.split_off(self.tests_of_behaviour().len());
        let points = if keeps_weights {
            tests.iter().map(|test| test.points).sum()
        } else {
            self.scoring.root().points - rule::points_of(&rules)
        };
        tests.append(&mut self.tests);
        tests.sort_by_key(|test| !test.sample);
        self.share_by_weight(tests, round_points(points));
        self.add_rules(rules);
        Ok(())
    }

    /// That of the solution's files, where the problem's own command tests a language that is not among these.
    pub fn foreign_extension(&self, languages: &Languages) -> Option<String> {
        let Task::Unit(unit) = &self.task else { return None };
        let mut files = self.requirements.modules.clone();
        if let Some(reference) = self.jury.reference.as_ref().and_then(Source::path) {
            files.extend(
                folder::files_under(reference)
                    .into_iter()
                    .chain([reference.to_owned()])
                    .filter(|it| it.is_file()),
            );
        }
        if unit.suites[0].framework.language().is_some()
            || files.iter().any(|file| languages.source_name(file_name(file)).is_some())
        {
            return None;
        }
        // The solution is likeliest to be in the language of its tests.
        let is_like_tests =
            |file: &&PathBuf| unit.suites.iter().any(|suite| suite.place().extension() == file.extension());
        Some(files.iter().find(is_like_tests).or(files.first())?.extension()?.to_str()?.to_owned())
    }

    /// Adds items that are graded by hand, and takes their points from those of the tests.
    pub(super) fn set_aside_for(&mut self, items: Vec<ManualItem>) {
        let root = &mut self.scoring.groups[0];
        root.points = round_points(root.points - ManualItem::sum(&items)).max(0.0);
        self.manual = items;
    }
}

/// A public suite that hides some of its own tests becomes two, and the public one loses the lines of those tests.
fn by_visibility(suite: &Arc<Suite>, list: Vec<ListedTest>) -> Result<Vec<(Arc<Suite>, Vec<ListedTest>)>> {
    if !suite.is_public || list.iter().all(|test| test.is_visible() != Some(false)) {
        return Ok(vec![(suite.clone(), list)]);
    }
    let (hidden, shown): (Vec<_>, Vec<_>) =
        list.into_iter().partition(|test| test.is_visible() == Some(false));
    let mut public = Suite::clone(suite);
    for file in &mut public.files {
        let places = hidden.iter().filter_map(|test| test.facts.lines.as_ref());
        let cuts = Vec::from_iter(
            places.filter(|(name, ..)| *name == file.name).map(|&(_, first, last)| (first, last)),
        );
        if !cuts.is_empty() {
            file.content = Some(without_lines(&file.read()?, &cuts).into());
        }
    }
    let whole = Suite { is_public: false, ..Suite::clone(suite) };
    Ok(vec![(Arc::new(public), shown), (Arc::new(whole), hidden)])
}

/// A Python source in which each cut, from its first line to its last, is a `pass`. The other lines keep their numbers.
fn without_lines(source: &[u8], cuts: &[(usize, usize)]) -> Vec<u8> {
    let mut kept = Vec::new();
    for (number, line) in (1..).zip(source.lines_with_terminator()) {
        match cuts.iter().find(|&&(first, last)| (first..=last).contains(&number)) {
            None => kept.extend(line),
            Some(&(first, _)) if first == number => {
                kept.extend(&line[..line.len() - line.trim_ascii_start().len()]);
                kept.extend(b"pass\n");
            }
            Some(_) => kept.push(b'\n'),
        }
    }
    kept
}
