//! Time limits that start afresh, for one process that runs many tests.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The time limits hold for each lap, and a lap begins whenever standard output grows. The times of the outcome are
/// those of the last lap. By default the whole run is one lap.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Laps {
    /// How many may follow the first, so that a program cannot go on for ever by writing.
    pub count: u32,
    /// Further time for the first lap, in which a framework starts.
    pub head_start: Duration,
}

/// What a run has used and written so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub cpu: Duration,
    pub wall: Duration,
    pub output: u64,
}

pub struct LapTimer {
    laps_left: u32,
    /// The reading at which the current lap's time starts to count.
    start: Reading,
}

impl LapTimer {
    pub fn new(laps: Laps) -> Self {
        Self {
            laps_left: laps.count,
            start: Reading { cpu: laps.head_start, wall: laps.head_start, output: 0 },
        }
    }

    /// Begins a lap if the output has grown.
    pub fn note(&mut self, now: Reading) {
        if now.output > self.start.output && self.laps_left > 0 {
            self.laps_left -= 1;
            self.start = now;
        }
    }

    pub fn cpu_of_lap(&self, total: Duration) -> Duration {
        total.saturating_sub(self.start.cpu)
    }

    pub fn wall_of_lap(&self, total: Duration) -> Duration {
        total.saturating_sub(self.start.wall)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_counts_from_the_last_output_until_the_laps_run_out() {
        let mut timer = LapTimer::new(Laps { count: 2, head_start: Duration::from_secs(5) });
        let mut lap_at = |seconds, output| {
            let time = Duration::from_secs(seconds);
            timer.note(Reading { cpu: time, wall: time, output });
            timer.cpu_of_lap(time).as_secs()
        };
        let readings = [(1, 0), (6, 0), (7, 10), (9, 10), (10, 20), (11, 30), (14, 40)];
        assert_eq!(readings.map(|(seconds, output)| lap_at(seconds, output)), [0, 1, 0, 2, 0, 1, 4]);
    }
}
