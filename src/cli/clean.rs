//! `judge clean`

use super::{Status, open_session, output};
use crate::support::Cancel;
use crate::support::diagnostic::Result;

pub fn execute(interrupt: &Cancel) -> Result<Status> {
    let cache = open_session(interrupt)?.cache;
    let freed = cache.clean()?;
    output::print(format!("Freed {freed} in {}\n", cache.root().display()))?;
    Ok(Status::Passed)
}
