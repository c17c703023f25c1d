//! Reads tar archives.

use std::cell::Cell;
use std::io::{self, Read};

use tar::{Archive, EntryType};

use super::{Target, UnpackError, unreadable};

/// The most that may describe one entry. The `tar` crate holds a long name in memory, whatever its length.
const MAX_HEADER: u64 = 1 << 20;

pub fn read(stream: impl Read, target: &mut Target) -> Result<(), UnpackError> {
    let allowance = Cell::new(MAX_HEADER);
    let mut archive = Archive::new(Metered { stream, allowance: &allowance });
    for entry in archive.entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let size = entry.size();
        target.budget.spend(size.saturating_add(MAX_HEADER.saturating_sub(allowance.get())), 1)?;
        allowance.set(u64::MAX);
        let name = name_of(&entry.path_bytes());
        let destination = name_of(&entry.link_name_bytes().unwrap_or_default());
        let mode = entry.header().mode().unwrap_or(0);
        match entry.header().entry_type() {
            EntryType::Directory => target.folder(&name)?,
            EntryType::Regular if name.ends_with('/') => target.folder(&name)?,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                target.file(&name, mode, size, &mut entry)?;
            }
            EntryType::Symlink => target.link(&name, &destination)?,
            EntryType::Link => target.copy(&name, mode, &destination)?,
            EntryType::XGlobalHeader => {}
            _ => target.skip(&name, "it is not a regular file"),
        }
        io::copy(&mut entry, &mut io::sink()).map_err(unreadable)?;
        allowance.set(MAX_HEADER);
    }
    // gzip's checksum comes last, and is only checked when it is reached.
    let mut padding = archive.into_inner().stream.take(MAX_HEADER);
    match io::copy(&mut padding, &mut io::sink()) {
        Err(error) if error.to_string().contains("checksum") => Err(unreadable(error)),
        _ => Ok(()),
    }
}

/// The format states no encoding. A name that is not UTF-8 gets a letter for each byte, so that no two become one.
fn name_of(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap_or_else(|_| encoding_rs::mem::decode_latin1(bytes).into_owned())
}

struct Metered<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other("an entry's header is too long"))?);
        Ok(count)
    }
}
