//! `judge init`

use std::path::PathBuf;

use clap::Args;

use super::add::announce;
use super::{Status, output};
use crate::authoring::scaffold;
use crate::support::diagnostic::Result;

#[derive(Args)]
pub struct Init {
    /// The folder, which need not exist
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl Init {
    pub fn execute(&self) -> Result<Status> {
        for (path, is_new) in scaffold::workspace(&self.dir)? {
            announce(if is_new { "Wrote" } else { "Kept" }, &path)?;
        }
        output::note("in that folder, `judge` judges these problems and `judge new NAME` starts another");
        Ok(Status::Passed)
    }
}
