//! `judge merge`

use std::path::PathBuf;

use clap::Args;

use super::Status;
use super::grade::Outcome;
use crate::grading::gradebook::{Folder, Shards};
use crate::support::diagnostic::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  judge merge shards/* --out graded")]
pub struct Merge {
    /// The --out folder of each `judge grade --shard K/N`
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    outcome: Outcome,
}

impl Merge {
    pub fn execute(&self) -> Result<Status> {
        let shards = Shards::load(&self.shards)?;
        let folder = Folder::claim(&self.outcome.out, &self.shards)?;
        folder.begin()?;
        self.outcome.publish(&shards.merge(folder.path())?, &folder)
    }
}
