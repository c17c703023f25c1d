//! `judge listen`

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use clap::Args;

use super::add::announce;
use super::new::home_of_problems;
use super::{Status, open_session, output};
use crate::authoring::companion::{Server, Task, Template};
use crate::support::Cancel;
use crate::support::diagnostic::Result;

#[derive(Args)]
pub struct Listen {
    /// One of the ports that the extension sends to; 0 takes any that is free
    #[arg(long, default_value = "10043")]
    port: u16,
    /// Stop after one problem, or one whole contest
    #[arg(long)]
    once: bool,
    /// A source from which to start a solution in each problem's folder
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
}

impl Listen {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let home = home_of_problems(&open_session(interrupt)?);
        let template = self.template.as_deref().map(Template::read).transpose()?;
        let server = Server::bind(self.port)?;
        output::note(&format!(
            "listening on 127.0.0.1:{} for Competitive Companion; Ctrl-C stops",
            server.port
        ));
        // How many problems have come of each contest, and the worst that has happened.
        let (done, state) = (interrupt.child(), Mutex::new((HashMap::new(), Status::Passed)));
        server.serve(&done, &|task: Result<Task>| {
            let Ok(task) = task.inspect_err(output::warn) else { return false };
            let (counts, status) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
            let told = task.file(&home, template.as_ref()).and_then(|filed| {
                announce(if filed.is_new { "Wrote" } else { "Kept" }, &filed.root)?;
                if let Some(solution) = &filed.solution {
                    announce("Wrote", solution)?;
                }
                filed.warnings.iter().for_each(output::warn);
                Ok(())
            });
            let is_last = task.batch.is_none_or(|batch| {
                *counts.entry(batch.id).and_modify(|count| *count += 1).or_insert(1) >= batch.size
            });
            if self.once && is_last {
                done.cancel();
            }
            told.map_err(|error| *status = output::error(&error)).is_ok()
        });
        Ok(state.into_inner().unwrap_or_else(PoisonError::into_inner).1)
    }
}
