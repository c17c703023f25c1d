//! Files on Windows, which have no modes. `unix.rs` says what each function is for.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek, SeekFrom};
use std::os::windows::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::RealPath;

pub use std::os::windows::fs::symlink_file as symlink;

/// The errors for a file that another program has open: access denied, and a sharing violation.
const IN_USE: [i32; 2] = [5, 32];

pub trait AtOffset {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;

    fn read_exact_at(&self, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
        while !buffer.is_empty() {
            let count = self.read_at(buffer, offset)?;
            if count == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            buffer = &mut buffer[count..];
            offset += count as u64;
        }
        Ok(())
    }
}

impl AtOffset for File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        keeping_offset(self, || self.seek_read(buffer, offset))
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let mut written = 0;
        while written < bytes.len() {
            match keeping_offset(self, || self.seek_write(&bytes[written..], offset + written as u64))? {
                0 => return Err(ErrorKind::WriteZero.into()),
                count => written += count,
            }
        }
        Ok(())
    }
}

/// Windows moves a file's own offset even when it is given another.
fn keeping_offset(mut file: &File, work: impl FnOnce() -> io::Result<usize>) -> io::Result<usize> {
    let offset = file.stream_position()?;
    let done = work();
    file.seek(SeekFrom::Start(offset)).and(done)
}

pub fn create(path: &Path, _mode: u32) -> io::Result<File> {
    File::create_new(path)
}

pub fn mode(_: &Metadata) -> u32 {
    0
}

pub fn set_mode(_: &Path, _mode: u32) -> io::Result<()> {
    Ok(())
}

pub fn let_all_read(_: &File) -> io::Result<()> {
    Ok(())
}

pub fn link_or_copy(original: &Path, name: &Path) -> io::Result<()> {
    fs::copy(original, name).map(drop)
}

/// A virus scanner holds a new file for a moment, and a spreadsheet holds its file until it is closed.
pub fn rename(old: &Path, new: &Path) -> io::Result<()> {
    for pause in [10, 40, 150, 400, 900].map(Duration::from_millis) {
        match fs::rename(old, new) {
            Err(error) if error.raw_os_error().is_some_and(|code| IN_USE.contains(&code)) => {
                std::thread::sleep(pause)
            }
            done => return done,
        }
    }
    fs::rename(old, new).map_err(|error| io::Error::new(ErrorKind::ResourceBusy, error))
}

pub fn identity(path: &Path) -> Option<Identity> {
    path.real().ok()
}

/// Hard links cannot be told here.
pub fn has_other_names(_: &Path) -> bool {
    false
}

pub(super) fn serial_number(meta: &Metadata) -> u64 {
    meta.creation_time()
}

/// Only the time of modification is to be had.
pub fn change_time(meta: &Metadata) -> (i64, i64) {
    (meta.last_write_time() as i64, 0)
}

/// The real path.
pub type Identity = PathBuf;
