//! Ranks pairs of programs by the runs of tokens that they share, in a time that grows in step with the class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::Program;
use crate::engine::Engine;

/// Each program keeps so many of its nearest, of those that are more similar than this.
const NEAREST: usize = 50;
const LEAST_SIMILARITY: f32 = 0.3;
/// Of the programs that have one run, each looks at so many before it and after it.
const REACH: usize = 32;
/// Of all that it has looked at, it is measured against so many.
const CANDIDATES: usize = 120;
/// A run that a whole class has says little, and loses this share of its weight.
const COMMON_DISCOUNT: f32 = 0.7;
/// Programs whose runs weigh less are alike by chance, and so never reach a similarity of 1.
const LEAST_WEIGHT: f32 = 25.0;

/// The runs of a class, numbered from 0.
struct Index {
    /// For each program, its runs in ascending order.
    runs: Vec<Vec<u32>>,
    /// For each run, the programs that have it in ascending order.
    holders: Vec<Vec<u32>>,
    run_weights: Vec<f32>,
    program_weights: Vec<f32>,
}

/// By two students in ascending order, how similar their programs are. Only those who `are_apart` are a pair.
pub fn pairs(
    programs: &[Program],
    are_apart: &(dyn Fn(usize, usize) -> bool + Sync),
    engine: &Engine,
) -> BTreeMap<[usize; 2], f32> {
    let index = Index::of(programs);
    let found = engine.each(&Vec::from_iter(0..programs.len()), |&own| {
        let mut nearest = Vec::new();
        for other in index.candidates(own) {
            let similarity = index.similarity(own, other);
            let [one, other] = [own, other].map(|program| programs[program].student);
            if similarity > LEAST_SIMILARITY && are_apart(one, other) {
                nearest.push(([one.min(other), one.max(other)], similarity));
            }
        }
        nearest.sort_by(|one, other| other.1.total_cmp(&one.1));
        nearest.truncate(NEAREST);
        nearest
    });
    found.into_iter().flatten().collect()
}

impl Index {
    fn of(programs: &[Program]) -> Self {
        let mut numbers = HashMap::new();
        let mut holders: Vec<Vec<u32>> = Vec::new();
        let mut runs = Vec::new();
        for (place, program) in programs.iter().enumerate() {
            let mut own = Vec::new();
            for run in &program.runs {
                let number = *numbers.entry(run).or_insert(holders.len());
                holders.resize_with(numbers.len(), Vec::new);
                holders[number].push(place as u32);
                own.push(number as u32);
            }
            own.sort_unstable();
            runs.push(own);
        }
        // The two of a pair are no sign that a run is common.
        let share = |holders: &Vec<u32>| holders.len().saturating_sub(2) as f32 / programs.len() as f32;
        let run_weights: Vec<f32> =
            holders.iter().map(|holders| 1.0 - COMMON_DISCOUNT * share(holders)).collect();
        let program_weights =
            runs.iter().map(|own| own.iter().map(|&run| run_weights[run as usize]).sum()).collect();
        Self { runs, holders, run_weights, program_weights }
    }

    /// The programs that are worth measuring against this one. A rare run leads to all who have it, and a common one
    /// to those that stand beside it in the class's order.
    fn candidates(&self, own: usize) -> Vec<usize> {
        let mut votes = vec![0_u32; self.runs.len()];
        let mut seen = Vec::new();
        for &run in &self.runs[own] {
            let holders = &self.holders[run as usize];
            let place = holders.partition_point(|&holder| (holder as usize) < own);
            let start = place.saturating_sub(REACH).min(holders.len().saturating_sub(2 * REACH + 1));
            let vote = 1 + (2 * REACH / holders.len()) as u32;
            for &holder in holders[start..].iter().take(2 * REACH + 1) {
                let holder = holder as usize;
                if votes[holder] == 0 && holder != own {
                    seen.push(holder);
                }
                votes[holder] += vote;
            }
        }
        seen.sort_unstable_by_key(|&other| (Reverse(votes[other]), other.abs_diff(own), other));
        seen.truncate(CANDIDATES);
        seen
    }

    /// The weight of the shared runs over the mean weight of the two programs, to three decimals.
    fn similarity(&self, one: usize, other: usize) -> f32 {
        let (left, right) = (&self.runs[one], &self.runs[other]);
        let (mut at_left, mut at_right) = (0, 0);
        let mut shared = 0.0;
        while at_left < left.len() && at_right < right.len() {
            let (first, second) = (left[at_left], right[at_right]);
            if first == second {
                shared += self.run_weights[first as usize];
            }
            at_left += usize::from(first <= second);
            at_right += usize::from(second <= first);
        }
        let mean = (self.program_weights[one] + self.program_weights[other]) / 2.0;
        (1000.0 * shared / mean.max(LEAST_WEIGHT)).round() / 1000.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(runs: impl Iterator<Item = u64>) -> Program {
        Program { student: 0, runs: runs.collect(), identity: blake3::hash(b"") }
    }

    #[test]
    fn a_copy_is_found_far_away_in_a_large_class_and_ranks_above_the_usual_solution() {
        let mut class: Vec<Program> = (0..1000).map(|_| program(0..40)).collect();
        class[3] = program((0..40).chain(100..160));
        class[900] = program((0..40).chain(105..165));
        let index = Index::of(&class);
        assert_eq!(index.candidates(3)[0], 900);
        assert!(index.similarity(3, 900) > 0.9 && index.similarity(1, 2) < 0.7);
        assert!(index.candidates(500).len() <= CANDIDATES);
    }
}
