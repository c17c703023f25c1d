//! `judge mark`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use super::{Status, output};
use crate::marking::{self, Desk};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{Cancel, interrupt};

const EXAMPLES: &str = "\
Examples:
  judge mark graded
  judge mark graded --as ada

Each change is saved at once, and the sheets and the feedback follow it. Several markers can share a folder.";

/// How often the folder is looked at.
const TICK: Duration = Duration::from_millis(150);

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Mark {
    /// The --out folder of `judge grade`, or a copy of it
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Who is marking; their marks go into marks/NAME.csv [default: your login]
    #[arg(long = "as", value_name = "NAME")]
    marker: Option<String>,
    /// The port to listen on, for this machine only [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,
}

impl Mark {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let desk = Arc::new(Desk::open(&self.folder, &self.marker.clone().unwrap_or_else(login))?);
        let _finishing = interrupt::wait_for_me();
        let address = marking::serve(desk.clone(), self.port.unwrap_or(0))?;
        output::print(format!("{address}\n"))?;
        output::note(&format!(
            "your marks are saved in {} as you give them; Ctrl-C stops",
            desk.marker.file().display()
        ));
        if !self.no_open && open::that_detached(&address).is_err() {
            output::warn(
                &Diagnostic::new("no browser could be started").help("open the address above in yours"),
            );
        }
        let mut told = Vec::new();
        while !interrupt.is_cancelled() {
            tell_new(desk.tend(), &mut told);
            std::thread::sleep(TICK);
        }
        tell_new(desk.close().unwrap_or_else(|error| vec![error]), &mut told);
        Ok(Status::Interrupted)
    }
}

/// The reports are written after each change, mostly with the same warnings.
fn tell_new(warnings: Vec<Diagnostic>, told: &mut Vec<Diagnostic>) {
    for warning in warnings {
        if !told.contains(&warning) {
            output::warn(&warning);
            told.push(warning);
        }
    }
}

fn login() -> String {
    let mut names = ["USER", "LOGNAME", "USERNAME"].into_iter().filter_map(|name| std::env::var(name).ok());
    names.find(|name| !name.is_empty()).unwrap_or_else(|| "teacher".to_owned())
}
