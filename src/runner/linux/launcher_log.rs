//! What a launcher writes to its standard error: its steps under `JUDGE_LOG`, and the cause if it crashes.

use std::fs::File;
use std::io;

use crate::support::diagnostic::Result;
use crate::support::file::{AtOffset, memory_file};

/// A file and not a pipe, so that a launcher never waits for the judge to read.
pub struct LauncherLog {
    file: File,
    /// How many bytes have been read.
    offset: u64,
}

impl LauncherLog {
    pub fn new() -> Result<Self> {
        Ok(Self { file: memory_file()?, offset: 0 })
    }

    pub fn is_wanted() -> bool {
        log::log_enabled!(log::Level::Debug)
    }

    /// The end that the launcher writes to.
    pub fn writer(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// Copies the new lines to the judge's own log.
    pub fn pass_on(&mut self, launcher: u32) {
        if Self::is_wanted() {
            for line in self.unread().lines() {
                log::debug!("launcher {launcher}: {line}");
            }
        }
    }

    /// What has been written since the last call.
    pub fn unread(&mut self) -> String {
        let mut text = Vec::new();
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = self.file.read_at(&mut buffer, self.offset) {
            text.extend(&buffer[..count]);
            self.offset += count as u64;
        }
        String::from_utf8_lossy(&text).into_owned()
    }
}
