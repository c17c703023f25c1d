//! The wall clock of a run, which stands still while the machine does.

use std::time::{Duration, Instant};

/// A runner reads the clock every few milliseconds. A longer gap means that it was stopped, frozen or starved,
/// and most likely the program with it. So no gap counts for more than this.
const LONGEST_STEP: Duration = Duration::from_millis(50);

/// A gap of this length may have upset the program's own timers, or in a virtual machine its CPU time.
const PAUSE: Duration = Duration::from_millis(500);

pub struct Clock {
    last_read: Instant,
    elapsed: Duration,
    pub was_paused: bool,
}

impl Clock {
    pub fn new(started: Instant) -> Self {
        Self { last_read: started, elapsed: Duration::ZERO, was_paused: false }
    }

    pub fn read(&mut self) -> Duration {
        let now = Instant::now();
        let gap = now - std::mem::replace(&mut self.last_read, now);
        self.was_paused |= gap >= PAUSE;
        self.elapsed += gap.min(LONGEST_STEP);
        self.elapsed
    }
}
