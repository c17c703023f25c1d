//! `judge clean`

use super::session::Session;
use super::{Status, output};
use crate::support::Cancel;
use crate::support::diagnostic::Result;

pub fn execute(interrupt: &Cancel) -> Result<Status> {
    let cache = Session::open(interrupt)?.cache;
    let freed = cache.clean()?;
    output::print(format!("Freed {freed} in {}\n", cache.root().display()))?;
    Ok(Status::Passed)
}
