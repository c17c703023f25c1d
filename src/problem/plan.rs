//! What an author plans for the tests: the calls that generate them, and the constraints of each group.

use std::path::PathBuf;

use super::Parts;
use crate::language::Source;

/// A test that `judge generate` makes. It is among the problem's tests once its files are there.
#[derive(Clone, Debug)]
pub struct PlannedTest {
    /// Such as `secret/small/plan-gen-10-1`.
    pub name: String,
    /// As the author wrote it, with its braces expanded.
    pub call: String,
    pub generator: Source,
    pub arguments: Vec<String>,
    pub input: PathBuf,
    pub answer: PathBuf,
}

/// What the validator is told of a group's tests.
#[derive(Clone, Debug)]
pub struct Constraints {
    pub group: String,
    pub validator_args: Vec<String>,
}

impl Parts {
    /// The arguments of each validator for a test of this name, by the group whose folder it is in.
    pub fn validator_args_of(&self, test: &str) -> Vec<Vec<String>> {
        let group =
            closest_group(test, self.jury.constraints.iter().map(|constraints| constraints.group.as_str()));
        group.map_or(Vec::new(), |index| {
            vec![self.jury.constraints[index].validator_args.clone(); self.jury.validators.len()]
        })
    }
}

/// The index of the group whose folder lies closest around the test.
pub(super) fn closest_group<'a>(test: &str, groups: impl Iterator<Item = &'a str>) -> Option<usize> {
    let remainder = |group: &str| {
        let names = [Some(test), test.strip_prefix("secret/")].into_iter().flatten();
        let folder = group.trim_end_matches('/');
        names.filter_map(|name| name.strip_prefix(folder)?.strip_prefix('/')).map(str::len).min()
    };
    let matches = groups.enumerate().filter_map(|(index, group)| Some((remainder(group)?, index)));
    matches.min().map(|(_, index)| index)
}
