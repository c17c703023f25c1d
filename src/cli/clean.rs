//! `judge clean`

use super::session::Session;
use super::{Status, output};
use crate::diagnostic::Result;
use crate::sandbox::Cancel;

pub fn execute(interrupt: &Cancel) -> Result<Status> {
    let cache = Session::open(interrupt)?.cache;
    let freed = cache.clean()?;
    output::print(format!("Freed {freed} in {}\n", cache.root().display()))?;
    Ok(Status::Passed)
}
