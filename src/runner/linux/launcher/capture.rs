//! Reads a program's standard error, and finds the prompts in it.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{Mode, OFlags};
use rustix::pipe::PipeFlags;

use super::{Result, Step};
use crate::runner::ends::Ends;

/// A pipe holds no more separate writes than this, whatever the size of a page.
const MOST_WRITES: usize = 16;

const LONGEST_PROMPT: usize = 2 << 10;

pub struct Capture {
    outlet: OwnedFd,
    /// Held open, so that a program that closes its own end does not wake us for ever.
    inlet: OwnedFd,
    kept: Ends,
    /// How many bytes have come since the last prompt was taken, and how many of them in the last read.
    fresh: usize,
    last_read: usize,
}

impl Capture {
    /// For a program that `prompts`, each write is read by itself, so that a prompt of several lines can be told
    /// from what came before it.
    pub fn new(kept: usize, prompts: bool) -> Result<Self> {
        let flags = if prompts { PipeFlags::CLOEXEC | PipeFlags::DIRECT } else { PipeFlags::CLOEXEC };
        let (outlet, inlet) = rustix::pipe::pipe_with(flags).step("make a pipe")?;
        rustix::fs::fcntl_setfl(&outlet, OFlags::NONBLOCK).step("make a pipe")?;
        // The program is another user, and may open `/dev/stderr`.
        if rustix::process::geteuid().is_root() {
            rustix::fs::fchmod(&inlet, Mode::from(0o666)).step("make a pipe")?;
        }
        Ok(Self { outlet, inlet, kept: Ends::new(kept), fresh: 0, last_read: 0 })
    }

    pub fn inlet(&self) -> BorrowedFd<'_> {
        self.inlet.as_fd()
    }

    pub fn outlet(&self) -> BorrowedFd<'_> {
        self.outlet.as_fd()
    }

    /// Reads once, and says how much there was.
    pub fn drain(&mut self) -> usize {
        self.kept.text.reserve(64 << 10);
        let count =
            rustix::io::read(&self.outlet, rustix::buffer::spare_capacity(&mut self.kept.text)).unwrap_or(0);
        self.kept.trim();
        if count > 0 {
            self.fresh += count;
            self.last_read = count;
        }
        count
    }

    /// Reads all the writes that a full pipe can hold.
    pub fn drain_writes(&mut self) {
        for _ in 0..MOST_WRITES {
            if self.drain() == 0 {
                break;
            }
        }
    }

    /// The last write, from the start of its line, unless that has been asked for before. It is taken out of standard
    /// error if it leaves its line unfinished, as only a prompt does.
    pub fn take_prompt(&mut self) -> Vec<u8> {
        let text = &mut self.kept.text;
        let earliest = text.len().saturating_sub(std::mem::take(&mut self.fresh).min(LONGEST_PROMPT));
        let last_write = text.len().saturating_sub(self.last_read).max(earliest);
        let line_end = memchr::memrchr(b'\n', &text[earliest..last_write]);
        let start = line_end.map_or(earliest, |end| earliest + end + 1);
        if text.ends_with(b"\n") { text[start..].to_vec() } else { text.split_off(start) }
    }

    /// All that was kept. Every process of the run must have ended.
    pub fn finish(mut self) -> Vec<u8> {
        while self.drain() > 0 {}
        self.kept.joined()
    }
}
