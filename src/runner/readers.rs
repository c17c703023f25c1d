//! Threads that read a run's pipes to their ends.

use std::convert::Infallible;
use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

/// Where nothing confines a run, a process can leave it and hold a pipe open for ever. So its readers get only this
/// long once the run is over.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Readers {
    /// Each thread holds a copy until it ends.
    at_work: Sender<Infallible>,
    all_done: Receiver<Infallible>,
}

impl Readers {
    pub fn new() -> Self {
        let (at_work, all_done) = mpsc::channel();
        Self { at_work, all_done }
    }

    pub fn start(&self, read: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let at_work = self.at_work.clone();
        let work = move || {
            read();
            drop(at_work);
        };
        std::thread::Builder::new().spawn(work).map(drop)
    }

    pub fn wait(self) {
        drop(self.at_work);
        let _ = self.all_done.recv_timeout(PATIENCE);
    }
}
