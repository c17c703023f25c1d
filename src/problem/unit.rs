//! A problem's unit tests. Only a framework can tell which tests a file holds, so their list comes after loading.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use globset::GlobSet;
use serde::{Deserialize, Serialize};

use super::{Parts, Task, Test, TestKind, round_points, rule};
use crate::build::Suite;
use crate::support::Data;
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Clone, Debug)]
pub struct UnitTests {
    /// The public one first.
    pub suites: Vec<Arc<Suite>>,
    pub(super) weights: Vec<Weight>,
    /// The public tests, where a kit for students brings their list in place of a reference.
    pub given_list: Option<Vec<ListedTest>>,
    pub(super) is_listed: bool,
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedTest {
    pub id: String,
    pub name: String,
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
        let mut tests = Vec::new();
        let mut uses = HashMap::<String, usize>::new();
        for (suite, list) in unit.suites.iter().zip(lists) {
            for ListedTest { id, mut name } in list {
                // Overloaded methods share a name.
                let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
                if *count > 1 {
                    name += &format!("[{count}]");
                }
                let matching = unit.weights.iter().filter(|weight| weight.matches(&name));
                let points =
                    matching.max_by_key(|weight| weight.pattern.len()).map_or(1.0, |found| found.weight);
                let input = Data::in_memory(suite.place(), b"");
                let kind = TestKind::Unit { suite: suite.clone(), id };
                tests.push(Test { name, kind, sample: suite.is_public, input, points, ..Test::default() });
            }
        }
        if let Some(unused) =
            unit.weights.iter().find(|weight| !tests.iter().any(|test| weight.matches(&test.name)))
        {
            let names = tests.iter().take(40).map(|test| test.name.as_str());
            return Err(unused.if_unused.clone().suggest(&unused.pattern, names));
        }
        let rules = self.tests.split_off(self.tests_of_behaviour().len());
        tests.append(&mut self.tests);
        tests.sort_by_key(|test| !test.sample);
        self.share_by_weight(tests, round_points(self.scoring.root().points - rule::points_of(&rules)));
        self.add_rules(rules);
        Ok(())
    }
}
