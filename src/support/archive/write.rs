//! Writes zips.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::atomic;
use crate::support::diagnostic::{Context, Result};

pub struct ZipMember {
    /// With `/` between its parts.
    pub name: String,
    pub content: ZipContent,
    pub is_executable: bool,
}

pub enum ZipContent {
    Bytes(Vec<u8>),
    File(PathBuf),
    Folder,
}

impl ZipMember {
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: ZipContent::Bytes(bytes.into()), is_executable: false }
    }

    pub fn file(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), content: ZipContent::File(path.into()), is_executable: false }
    }

    pub fn folder(name: String) -> Self {
        Self { name, content: ZipContent::Folder, is_executable: true }
    }

    pub fn executable(self) -> Self {
        Self { is_executable: true, ..self }
    }
}

/// Whole or not at all. It holds no times, so the same members give the same bytes.
pub fn write_zip(path: &Path, members: &[ZipMember]) -> Result<()> {
    // Found out first, so that the error names the file that is at fault.
    for member in members {
        if let ZipContent::File(file) = &member.content {
            File::open(file).context("read the file", file)?;
        }
    }
    atomic::write_file(path, |file| {
        let mut zip = ZipWriter::new(Patient { file, position: 0, length: 0, error: None });
        for member in members {
            let options =
                SimpleFileOptions::DEFAULT.unix_permissions(if member.is_executable { 0o755 } else { 0o644 });
            match &member.content {
                ZipContent::Bytes(bytes) => {
                    zip.start_file(&member.name, options)?;
                    zip.write_all(bytes)?;
                }
                ZipContent::Folder => zip.add_directory(&member.name, options)?,
                ZipContent::File(path) => {
                    let mut file = File::open(path)?;
                    zip.start_file(
                        &member.name,
                        options.large_file(file.metadata()?.len() >= u32::MAX.into()),
                    )?;
                    io::copy(&mut file, &mut zip)?;
                }
            }
        }
        zip.finish()?.error.map_or(Ok(()), Err)
    })
}

/// Keeps the first error for the end. A `ZipWriter` that meets one prints it as it is dropped.
struct Patient<W> {
    file: W,
    position: u64,
    length: u64,
    error: Option<io::Error>,
}

impl<W> Patient<W> {
    fn unless_failed<T>(&mut self, work: impl FnOnce(&mut W) -> io::Result<T>) {
        if self.error.is_none() {
            self.error = work(&mut self.file).err();
        }
    }
}

impl<W: Write> Write for Patient<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_failed(|file| file.write_all(bytes));
        self.position += bytes.len() as u64;
        self.length = self.length.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_failed(W::flush);
        Ok(())
    }
}

impl<W: Seek> Seek for Patient<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.unless_failed(|file| file.seek(to));
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.length.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_told_once_at_the_end() {
        let file = io::Cursor::new([0; 40]);
        let mut zip = ZipWriter::new(Patient { file, position: 0, length: 0, error: None });
        for name in ["a", "b"] {
            zip.start_file(name, SimpleFileOptions::DEFAULT).unwrap();
            zip.write_all(b"more than there is room for").unwrap();
        }
        assert_eq!(zip.finish().unwrap().error.unwrap().kind(), io::ErrorKind::WriteZero);
    }
}
