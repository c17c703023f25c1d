//! Finds the programs that are the same under a consistent renaming, and are more than the obvious solution.

use std::collections::{BTreeMap, HashMap};

use super::shape::{Run, is_telling};
use super::{Class, Program};

/// Fewer telling tokens of a student's own, about six lines, may well be alike by chance. More than the most are not,
/// however many students have them.
const LEAST_OWN_TOKENS: usize = 30;
const MOST_BY_CHANCE: usize = 100;
/// A larger group is more likely to have found the obvious solution than to have copied.
const RING: usize = 6;
/// Fewer other programs cannot show what all of a class were given, and more show it no better.
const QUORUM: usize = 3;
const WITNESSES: usize = 100;

/// Each is a list of students, in ascending order.
pub fn groups(programs: &[Program], class: &Class) -> Vec<Vec<usize>> {
    let mut alike: BTreeMap<&[u8; 32], Vec<&Program>> = BTreeMap::new();
    for program in programs {
        alike.entry(program.identity.as_bytes()).or_default().push(program);
    }
    let different: Vec<&Program> = alike.values().map(|group| group[0]).take(WITNESSES).collect();

    let mut groups = Vec::new();
    for group in alike.values().filter(|group| group.len() > 1) {
        if own_tokens(group[0], &different, class) >= beyond_chance(group.len(), programs.len()) {
            let mut students: Vec<usize> = group.iter().map(|program| program.student).collect();
            students.sort_unstable();
            groups.push(students);
        }
    }
    groups
}

/// How many tokens a group must share. Chance has more tries in a larger class.
fn beyond_chance(group: usize, class: usize) -> usize {
    let doublings = (class / 8).max(1).ilog2() as usize;
    (LEAST_OWN_TOKENS + 4 * doublings + 10 * group.saturating_sub(RING)).min(MOST_BY_CHANCE)
}

/// The telling tokens that are neither the starter's nor common to the class.
fn own_tokens(program: &Program, different: &[&Program], class: &Class) -> usize {
    let mut everyone = Tally::default();
    let mut strangers = Tally::default();
    for other in different.iter().filter(|other| other.identity != program.identity) {
        let mut shared = program.runs.clone();
        shared.retain(|run| other.runs.binary_search(run).is_ok());
        everyone.add(&shared);
        // One that has most of this program may be an edited copy, which must not make the original look common.
        if shared.len() * 3 < program.runs.len() * 2 {
            strangers.add(&shared);
        }
    }
    let shape = class.shape(program.student);
    let is_given = shape
        .covered(|run| class.starter.contains(&run) || everyone.have(run, 90) || strangers.have(run, 50));
    shape.tokens.iter().zip(is_given).filter(|(token, is_given)| !is_given && is_telling(&token.text)).count()
}

/// How many of some programs have each run.
#[derive(Default)]
struct Tally {
    programs: usize,
    holders: HashMap<Run, usize>,
}

impl Tally {
    fn add(&mut self, runs: &[Run]) {
        self.programs += 1;
        for &run in runs {
            *self.holders.entry(run).or_default() += 1;
        }
    }

    /// Whether more than this percentage of them have the run.
    fn have(&self, run: Run, percent: usize) -> bool {
        self.holders
            .get(&run)
            .is_some_and(|&holders| holders >= QUORUM && holders * 100 > self.programs * percent)
    }
}
