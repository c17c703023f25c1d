//! `judge merge`

use std::path::PathBuf;

use clap::Args;

use super::Status;
use super::grade::OutputFlags;
use super::remembered::Remembered;
use crate::grading::Graded;
use crate::session::Machine;
use crate::support::Cancel;
use crate::support::diagnostic::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  judge merge shards/* --out graded")]
pub struct Merge {
    /// The --out folder of each `judge grade --shard K/N`
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
}

impl Merge {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let session = super::open_session(interrupt)?;
        // Nothing is judged, but copies are found across the shards, and code is read only in the sandbox.
        let engine = session.bare_engine(Machine {
            jobs: None,
            isolation: None,
            exposed: &[],
            is_for_solver: false,
        })?;
        let graded = Graded::from_shards(&self.shards, &self.output.out, &engine)?;
        Remembered::load(&self.shards[0])?.save_for_whole(&self.output.out)?;
        self.output.publish(graded)
    }
}
