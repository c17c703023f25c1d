//! From facts to verdicts. Every verdict on a test or a submission is made here, and nothing here touches the machine.

use std::time::Duration;

use bstr::ByteSlice;

use super::evidence;
use super::score::Earned;
use super::task::unit::Status;
use crate::build::{BuildError, Program};
use crate::compare::{DiffLine, Difference};
use crate::language::heap;
use crate::problem::{CodeRule, ExitCode, Test};
use crate::results::{Hint, TestResult, Verdict};
use crate::runner::{Ending, MAX_TASKS, RunOutcome, Stop};
use crate::support::diagnostic::Diagnostic;
use crate::support::units::{Limits, show_points, show_time};

/// A run may go on this much past its time limit, so that a narrow miss can be told from a wide one.
pub const GRACE: f64 = 1.25;

const SHELL_SIGNALS: std::ops::RangeInclusive<i32> = 129..=159;

/// How a program's runtime runs out of memory.
#[derive(Clone, Copy, Default)]
pub struct OutOfMemory<'a> {
    /// The texts by which it says so.
    pub signs: &'a [String],
    /// Whether it is held to a heap, and so gives up short of the limit.
    pub has_heap: bool,
}

impl<'a> OutOfMemory<'a> {
    pub fn of(program: &'a Program) -> Self {
        let Some(language) = &program.language else { return Self::default() };
        Self { signs: &language.out_of_memory, has_heap: language.uses("{heap}") }
    }
}

/// A verdict on one test, with its reason.
#[derive(Clone, Debug)]
pub struct Decision {
    verdict: Verdict,
    /// From 0 to 1.
    score: f64,
    points: Option<f64>,
    message: Option<String>,
    pub hint: Option<Hint>,
    /// The lines around the first difference.
    pub diff: Vec<DiffLine>,
}

impl Decision {
    fn new(verdict: Verdict, message: Option<String>) -> Self {
        let score = if verdict == Verdict::Ac { 1.0 } else { 0.0 };
        Self { verdict, score, points: None, message, hint: None, diff: Vec::new() }
    }

    fn because(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self::new(verdict, Some(reason.into()))
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn reason(&self) -> &str {
        self.message.as_deref().unwrap_or_default()
    }

    /// A wrong answer that earns this share of its test.
    pub fn earning(self, score: f64) -> Self {
        Self { score, ..self }
    }

    /// With no measurements and no evidence.
    pub fn on(self, test: &Test) -> TestResult {
        let Self { verdict, score, points, message, hint, .. } = self;
        let rule = test.rule().is_some();
        TestResult { rule, score, points, message, hint, ..TestResult::new(&test.name, test.sample, verdict) }
    }
}

/// Of a run that failed whatever its output, with the figure that decided it.
///
/// Limits come before the exit status: a program that we killed also died of a signal.
pub fn of_run(
    outcome: &RunOutcome,
    limits: &Limits,
    test: &Test,
    out_of_memory: OutOfMemory,
) -> Option<Decision> {
    if let Some(broken) = of_limits(outcome, limits) {
        return Some(broken);
    }
    let ending = outcome.ending;
    if ending != Ending::Exited(0) && out_of_memory.signs.iter().any(|sign| outcome.stderr.contains_str(sign))
    {
        return Some(of_exhausted_memory(limits, out_of_memory));
    }
    let crash = || Some(Decision::because(Verdict::Re, ending.to_string()));
    let Ending::Exited(code) = ending else { return crash() };
    match test.expects.exit_code {
        ExitCode::Exactly(expected) if code == i32::from(expected) => None,
        // This is how a shell reports that a signal killed its program.
        _ if test.command.is_some() && SHELL_SIGNALS.contains(&code) => crash(),
        ExitCode::Exactly(expected) => {
            Some(Decision::because(Verdict::Wa, format!("{ending}, where {expected} was expected")))
        }
        ExitCode::Success if code != 0 => crash(),
        ExitCode::Success | ExitCode::Any => None,
    }
}

/// Of a run that broke a limit.
pub fn of_limits(outcome: &RunOutcome, limits: &Limits) -> Option<Decision> {
    let stop = outcome.stop.or((outcome.cpu > limits.cpu).then_some(Stop::Cpu))?;
    let cpu = show_time(outcome.cpu);
    let (verdict, reason) = match stop {
        Stop::Cpu => {
            let limit = show_time(limits.cpu);
            let stopped = if outcome.stop.is_some() { ", and was stopped" } else { "" };
            (Verdict::Tle, format!("used {cpu} of CPU time, over the limit of {limit}{stopped}"))
        }
        Stop::Wall => {
            let wall = show_time(outcome.wall);
            let limit = show_time(limits.wall);
            let idle = if outcome.idle { ", idle" } else { "" };
            (
                Verdict::Tle,
                format!("ran for {wall}{idle}, over the wall-clock limit of {limit} (CPU time {cpu})"),
            )
        }
        Stop::Memory => {
            (Verdict::Mle, format!("used {} of memory, over the limit of {}", outcome.memory, limits.memory))
        }
        Stop::Output => (Verdict::Ole, format!("wrote more than the output limit of {}", limits.output)),
        Stop::Folder => (Verdict::Ole, "wrote more files than its working folder may hold".into()),
        Stop::Tasks => (Verdict::Re, format!("started more than {MAX_TASKS} processes and threads")),
        Stop::Hiding => (Verdict::Re, "hid from the measurement of its memory".into()),
        Stop::Cancelled => (Verdict::Je, "was interrupted".into()),
    };
    Some(Decision::because(verdict, reason))
}

fn of_exhausted_memory(limits: &Limits, out_of_memory: OutOfMemory) -> Decision {
    let mut reason = format!("ran out of memory, under a limit of {}", limits.memory);
    if out_of_memory.has_heap {
        reason += &format!(", of which the heap may take {}", heap(limits.memory));
    }
    Decision::because(Verdict::Mle, reason)
}

/// Of a unit test that its framework saw to its end. `said` is the assertion's message, or the exception.
pub fn of_unit_test(status: Status, said: &str, limits: &Limits, out_of_memory: OutOfMemory) -> Decision {
    let reason = || evidence::message(said);
    match status {
        Status::Passed => of_agreement(),
        Status::Failed => Decision::because(Verdict::Wa, reason()),
        Status::Crashed if out_of_memory.signs.iter().any(|sign| said.contains(sign)) => {
            of_exhausted_memory(limits, out_of_memory)
        }
        Status::Crashed => Decision::because(Verdict::Re, reason()),
        Status::Uncompiled => {
            Decision::because(Verdict::Ce, format!("the test does not compile against it: {}", reason()))
        }
        Status::TimedOut => Decision::because(Verdict::Tle, reason()),
        // It runs for the reference, so it is the solution that made it skip.
        Status::Skipped => Decision::because(Verdict::Wa, "skipped itself, which earns nothing"),
    }
}

/// Of a unit test that has given itself `score` of its `weight`, whatever became of it afterwards.
pub fn of_own_score(ended: Decision, score: f64, weight: f64) -> Decision {
    if weight <= 0.0 || !score.is_finite() {
        ended
    } else if score >= weight {
        of_agreement()
    } else {
        let given = format!("the test gave {} of its {} points", show_points(score), show_points(weight));
        let reason = [given.as_str(), ended.reason()].join("\n");
        Decision { score: (score / weight).max(0.0), ..Decision::because(Verdict::Wa, reason.trim_end()) }
    }
}

/// Of a student's tests on a planted fault. `remark` says what is wrong with the tests themselves.
pub fn of_catch(is_caught: bool, could_catch: bool, remark: Option<&str>) -> Decision {
    if is_caught {
        return Decision::new(Verdict::Ac, remark.map(String::from));
    }
    let missed = could_catch.then_some("your tests pass on this faulty solution too");
    let reason = Vec::from_iter(missed.into_iter().chain(remark)).join("\n");
    Decision::because(Verdict::Wa, if reason.is_empty() { "all your tests are skipped" } else { &reason })
}

pub fn of_failed_check(reason: String) -> Decision {
    Decision::because(Verdict::Wa, reason)
}

pub fn of_early_exit() -> Decision {
    Decision::because(Verdict::Re, "ended the process before the test was over")
}

/// Of a unit test that the framework did not find.
pub fn of_absent_test(compile_error: Option<&str>) -> Decision {
    match compile_error {
        Some(error) => Decision::because(
            Verdict::Ce,
            format!("the tests do not compile against it:\n{}", error.trim_end()),
        ),
        None => Decision::because(Verdict::Wa, "this test did not come up, as it does for the reference"),
    }
}

/// `breach` says how the rule is broken and where, if it is.
pub fn of_rule(rule: &CodeRule, breach: Option<String>) -> Decision {
    let Some(breach) = breach else { return of_agreement() };
    let mut lines = vec![breach.as_str()];
    lines.extend(rule.reason.as_deref());
    lines.extend(rule.is_binding.then_some("breaking this rule scores 0 for the whole problem"));
    Decision::because(Verdict::Wa, lines.join("\n"))
}

/// Of a test that a submission passed without any work.
pub fn of_idleness(reason: &str) -> Decision {
    Decision::because(Verdict::Wa, reason)
}

/// Of a program that was to write a file and did not.
pub fn of_missing_file(name: &str) -> Decision {
    Decision::because(Verdict::Wa, format!("wrote no file named {name}"))
}

pub fn of_all_answers_at_once() -> Decision {
    Decision::because(Verdict::Wa, "the program prints the answers of other tests too, whatever its input")
}

/// Of a run that did all that was expected of it.
pub fn of_agreement() -> Decision {
    Decision::new(Verdict::Ac, None)
}

/// `place` names what differs, unless that is the output.
pub fn of_difference(place: Option<&str>, difference: Difference) -> Decision {
    let reason = match place {
        Some(place) => format!("{place}, {}", difference.message),
        None => difference.message,
    };
    Decision { diff: difference.diff, ..Decision::because(Verdict::Wa, reason) }
}

/// Only the whole of a test is AC.
pub fn of_checker(earned: Earned, message: Option<String>) -> Decision {
    let verdict = if earned.is_whole() { Verdict::Ac } else { Verdict::Wa };
    Decision { score: earned.score, points: earned.points, ..Decision::new(verdict, message) }
}

/// Whatever goes wrong on our side, or on the author's.
pub fn of_error(error: &Diagnostic) -> Decision {
    Decision::because(Verdict::Je, error.to_string())
}

pub fn of_skipping(reason: Option<String>) -> Decision {
    Decision::new(Verdict::Skip, reason)
}

pub fn of_build(failure: &BuildError) -> Verdict {
    match failure {
        BuildError::Rejected { .. } => Verdict::Ce,
        BuildError::Unclear(_) => Verdict::Skip,
        BuildError::Trouble(_) => Verdict::Je,
    }
}

/// Of several tests or groups: any judge error, else the first failure, else SKIP if something was not run.
pub fn of_all(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let rank = |verdict: &Verdict| match verdict {
        Verdict::Je => 0,
        failure if failure.is_failure() => 1,
        Verdict::Ac => 3,
        _ => 2,
    };
    verdicts.min_by_key(rank).unwrap_or(Verdict::Skip)
}

/// Whether a test took longer than `limit` by so little that another run might pass.
pub fn is_narrow_miss(test: &TestResult, limit: Duration) -> bool {
    test.verdict == Verdict::Tle && (limit..limit.mul_f64(GRACE)).contains(&test.cpu())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::retry::may_be_load;
    use crate::runner::fake::exited;
    use crate::support::units::Size;

    const SECOND: Duration = Duration::from_secs(1);
    const LIMITS: Limits =
        Limits { cpu: SECOND, wall: Duration::from_secs(3), memory: Size::mib(64), output: Size::mib(1) };

    fn outcome(ending: Ending, stop: Option<Stop>, cpu_ms: u64, idle: bool) -> RunOutcome {
        RunOutcome { ending, stop, idle, stderr: b"MemoryError".to_vec(), ..exited(0, cpu_ms) }
    }

    #[test]
    fn limits_come_before_the_exit_status() {
        let verdict = |outcome, signs: &[String]| {
            let out_of_memory = OutOfMemory { signs, has_heap: false };
            of_run(&outcome, &LIMITS, &Test::default(), out_of_memory).map(|made| made.verdict)
        };
        let (killed, signs) = (Ending::Signalled(9), ["MemoryError".to_owned()]);
        assert_eq!(verdict(outcome(Ending::Exited(0), None, 1000, false), &signs), None);
        assert_eq!(verdict(outcome(Ending::Exited(0), None, 1001, false), &[]), Some(Verdict::Tle));
        assert_eq!(verdict(outcome(killed, Some(Stop::Memory), 5, false), &[]), Some(Verdict::Mle));
        assert_eq!(verdict(outcome(Ending::Exited(1), None, 5, false), &[]), Some(Verdict::Re));
        assert_eq!(verdict(outcome(Ending::Exited(1), None, 5, false), &signs), Some(Verdict::Mle));
    }

    #[test]
    fn only_a_narrow_miss_or_a_starved_run_is_retried() {
        let retried =
            |stop, cpu_ms, idle| may_be_load(&outcome(Ending::Exited(0), stop, cpu_ms, idle), &LIMITS);
        assert!(retried(None, 1100, false) && retried(Some(Stop::Wall), 300, false));
        assert!(!retried(None, 900, false) && !retried(Some(Stop::Cpu), 1250, false));
        assert!(!retried(Some(Stop::Wall), 3, true));
    }
}
