//! Writes zips.

use std::fs::File;
use std::io::{self, Write};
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
}

impl ZipMember {
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: ZipContent::Bytes(bytes.into()), is_executable: false }
    }

    pub fn file(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), content: ZipContent::File(path.into()), is_executable: false }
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
        let mut zip = ZipWriter::new(file);
        for member in members {
            let options =
                SimpleFileOptions::DEFAULT.unix_permissions(if member.is_executable { 0o755 } else { 0o644 });
            match &member.content {
                ZipContent::Bytes(bytes) => {
                    zip.start_file(&member.name, options)?;
                    zip.write_all(bytes)?;
                }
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
        zip.finish()?;
        Ok(())
    })
}
