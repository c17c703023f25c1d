//! What a machine has to offer, on a system other than Linux.

use std::fs::File;

use crate::support::diagnostic::Result;
use crate::support::file::memory_file;
use crate::support::units::Size;

/// How many cores there are, counting the two threads of one core once.
pub fn physical_cores() -> usize {
    num_cpus::get_physical()
}

/// The size of a stack is set when a program is linked, so there is no limit that a user could raise.
pub fn stack_ceiling() -> Option<Size> {
    None
}

/// A file for a program's output, which lies on disk whatever its size.
pub fn spool(_expected: Size, _limit: Size) -> Result<File> {
    memory_file()
}
