//! Shares the machine's cores among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};

use super::Engine;
use crate::runner::physical_cores;

/// One job for each physical core: two programs on one core's two threads slow each other down.
pub fn default_jobs() -> usize {
    let available = std::thread::available_parallelism().map_or(1, usize::from);
    physical_cores().max(available.min(2))
}

/// Lets a run that is in doubt have the machine to itself.
#[derive(Default)]
pub struct Machine(RwLock<()>);

impl Machine {
    pub fn shared<R>(&self, work: impl FnOnce() -> R) -> R {
        let _turn = self.0.read().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Waits until no other job is building or running anything.
    pub fn alone<R>(&self, work: impl FnOnce() -> R) -> R {
        let _turn = self.0.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }
}

impl Engine {
    /// Does `work` for each item, as many at once as there are jobs, and gives the results in order.
    pub fn each<T: Sync, R: Send + Sync>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
        self.on_all_jobs(items.len(), &|| {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(index) else { break };
                results[index].get_or_init(|| work(item));
            }
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Runs `work` once in each job's thread, but in no more than `most`.
    pub fn on_all_jobs(&self, most: usize, work: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| {
            for _ in 1..self.jobs.min(most) {
                // With fewer threads than asked for, the work is only slower.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }
}
