//! Whether the time limit has a margin on both sides. A thin one is only a warning, since times vary.

use std::time::Duration;

use super::{Verifier, about};
use crate::authoring::verify::record::{Severity, Timing, Verification};
use crate::engine::PreparedProblem;
use crate::problem::JurySolution;
use crate::results::{Judgement, Verdict};
use crate::support::units::show_time;

/// An accepted solution that timed out is measured up to this many times the limit.
const PATIENCE: f64 = 4.0;

impl Verifier<'_> {
    pub(super) fn time(&self, prepared: &PreparedProblem, found: &mut Verification) {
        let (limit, margins) = (prepared.time_limit.as_secs_f64(), self.problem.limits.margins);
        let judged = self.solutions.iter().zip(&found.solutions).map(|(it, result)| (it, &result.judgement));
        let ran: Vec<_> = judged.filter(|(_, it)| !matches!(it.verdict, Verdict::Ce | Verdict::Je)).collect();
        let times = prepared.engine.each(&ran, |&(solution, judgement)| match solution {
            JurySolution { sets_time_limit: true, .. } => {
                self.slowest(prepared, solution, judgement, PATIENCE)
            }
            JurySolution { must_time_out: true, .. } if self.uses_every_test() => {
                self.slowest(prepared, solution, judgement, margins.too_slow)
            }
            _ => None,
        });
        let timed = ran.iter().zip(times).filter_map(|(it, time)| Some((it.0, time?)));
        let (accepted, too_slow): (Vec<_>, Vec<_>) = timed.partition(|(it, _)| it.sets_time_limit);
        let accepted = accepted.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let too_slow = too_slow.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1.is_finite());

        let high = too_slow.map_or(f64::INFINITY, |it| it.1 / margins.too_slow);
        let suggested = accepted.and_then(|it| round_limit(it.1 * margins.accepted, high));
        let help = match suggested {
            Some(seconds) => format!("set the time limit to {}", shown(seconds)),
            None => "no limit is known to have both margins: change the tests or the solutions".to_owned(),
        };
        let mut warn = |solution: &JurySolution, text: String| {
            let warning = about(solution, format!("{} {text} {}", solution.name, shown(limit)));
            found.note(Severity::Warning, warning.help(&help));
        };
        if let Some((solution, time)) =
            accepted.filter(|it| it.1.is_finite() && it.1 * margins.accepted > limit)
        {
            let text =
                format!("takes {}, more than 1/{} of the time limit of", shown(time), margins.accepted);
            warn(solution, text);
        }
        if let Some((solution, time)) = too_slow.filter(|_| high < limit) {
            let text =
                format!("takes {}, less than {} times the time limit of", shown(time), margins.too_slow);
            warn(solution, text);
        }
        let slowest_accepted = accepted.map(|it| it.1).filter(|time| time.is_finite());
        found.timing =
            Some(Timing { limit, slowest_accepted, fastest_too_slow: too_slow.map(|it| it.1), suggested });
    }

    /// The seconds of a solution's slowest test, given `stretch` times the limit: infinite if that is not enough.
    fn slowest(
        &self,
        prepared: &PreparedProblem,
        solution: &JurySolution,
        judged: &Judgement,
        stretch: f64,
    ) -> Option<f64> {
        let cancel = &prepared.engine.interrupt;
        let program = prepared.build(&solution.source, cancel).ok()?;
        let with =
            |verdict| self.tests.iter().zip(&judged.tests).filter(move |(_, it)| it.verdict == verdict);
        let mut slowest = judged.slowest();
        if with(Verdict::Tle).next().is_some() {
            // One test that times out again settles it, and those that did before are the likeliest to.
            for (&index, _) in with(Verdict::Tle).chain(with(Verdict::Skip).rev()) {
                let mut run = prepared.run(&program, index, cancel);
                run.time_limit = prepared.time_limit.mul_f64(stretch);
                match prepared.judge(run) {
                    result if result.verdict == Verdict::Tle => return Some(f64::INFINITY),
                    result if result.verdict == Verdict::Je => return None,
                    result => slowest = slowest.max(result.cpu()),
                }
            }
        }
        Some(slowest.as_secs_f64() / program.time_factor())
    }
}

/// The roundest limit from `low` to `high` seconds. One under a second is a last resort.
fn round_limit(low: f64, high: f64) -> Option<f64> {
    let rounded = [1.0, 2.0, 10.0].map(|parts| (low * parts).ceil().max(1.0) / parts);
    rounded.into_iter().find(|&limit| limit.is_finite() && limit <= high)
}

fn shown(seconds: f64) -> String {
    show_time(Duration::try_from_secs_f64(seconds).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::round_limit;

    #[test]
    fn the_suggestion_is_round_and_lies_between_the_margins() {
        let free = f64::INFINITY;
        let ranges = [(0.0, free), (2.1, free), (2.1, 2.7), (0.02, 0.3), (2.0, 1.9), (free, free)];
        let limits = [Some(1.0), Some(3.0), Some(2.5), Some(0.1), None, None];
        assert_eq!(ranges.map(|(low, high)| round_limit(low, high)), limits);
    }
}
