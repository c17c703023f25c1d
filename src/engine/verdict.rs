//! From the facts of a run to a verdict. Nothing here touches the machine.

use bstr::ByteSlice;

use crate::results::Verdict;
use crate::runner::{Ending, MAX_TASKS, RunOutcome, Stop};
use crate::support::units::{Limits, show_time};

/// A run may go on this much past its time limit, so that a narrow miss can be told from a wide one.
pub const GRACE: f64 = 1.25;

/// The verdict of a run that failed whatever its output, with the figure that decided it.
///
/// Limits come before the exit status: a program that we killed also died of a signal.
pub fn of_run(outcome: &RunOutcome, limits: &Limits, out_of_memory: &[String]) -> Option<(Verdict, String)> {
    of_stop(outcome, limits).or_else(|| match outcome.ending {
        Ending::Exited(0) => None,
        _ if out_of_memory.iter().any(|sign| outcome.stderr.contains_str(sign)) => {
            Some((Verdict::Mle, format!("ran out of memory, under a limit of {}", limits.memory)))
        }
        ending => Some((Verdict::Re, ending.to_string())),
    })
}

/// The verdict of a run that broke a limit.
pub fn of_stop(outcome: &RunOutcome, limits: &Limits) -> Option<(Verdict, String)> {
    let (cpu, wall) = (show_time(outcome.cpu), show_time(outcome.wall));
    Some(match outcome.stop.or((outcome.cpu > limits.cpu).then_some(Stop::Cpu))? {
        Stop::Cpu => {
            (Verdict::Tle, format!("used {cpu} of CPU time, over the limit of {}", show_time(limits.cpu)))
        }
        Stop::Wall => {
            let (limit, idle) = (show_time(limits.wall), if outcome.idle { ", idle" } else { "" });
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
    })
}

/// Whether other programs on the machine may have caused the failure, so that it deserves a run alone.
pub fn may_be_load(outcome: &RunOutcome, limits: &Limits) -> bool {
    match outcome.stop {
        // The kernel's answer to a machine that is out of memory is SIGKILL.
        None => outcome.cpu > limits.cpu || outcome.ending == Ending::Signalled(libc::SIGKILL),
        Some(Stop::Wall) => !outcome.idle && outcome.cpu < limits.cpu.min(limits.wall.mul_f64(0.9)),
        Some(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::support::units::Size;

    const SECOND: Duration = Duration::from_secs(1);
    const LIMITS: Limits =
        Limits { cpu: SECOND, wall: Duration::from_secs(3), memory: Size::mib(64), output: Size::mib(1) };

    fn outcome(ending: Ending, stop: Option<Stop>, cpu_ms: u64, idle: bool) -> RunOutcome {
        let (cpu, stderr) = (Duration::from_millis(cpu_ms), b"MemoryError".to_vec());
        RunOutcome {
            ending,
            stop,
            cpu,
            wall: cpu,
            memory: Size(0),
            stack: Size(0),
            idle,
            reading: false,
            stderr,
        }
    }

    #[test]
    fn limits_come_before_the_exit_status() {
        let verdict = |outcome, signs: &[String]| of_run(&outcome, &LIMITS, signs).map(|it| it.0);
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
