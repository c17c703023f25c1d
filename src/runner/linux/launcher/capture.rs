//! Keeps the start and the end of a program's standard error, however much it writes.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{Mode, OFlags};
use rustix::pipe::PipeFlags;

use super::{Result, Step};
use crate::runner::STDERR_KEPT as KEPT;

pub struct Capture {
    outlet: OwnedFd,
    /// Held open, so that a program that closes its own end does not wake us for ever.
    inlet: OwnedFd,
    text: Vec<u8>,
    cut: bool,
}

impl Capture {
    pub fn new() -> Result<Self> {
        let (outlet, inlet) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC).step("make a pipe")?;
        rustix::fs::fcntl_setfl(&outlet, OFlags::NONBLOCK).step("make a pipe")?;
        // The program is another user, and may open `/dev/stderr`.
        if rustix::process::geteuid().is_root() {
            rustix::fs::fchmod(&inlet, Mode::from(0o666)).step("make a pipe")?;
        }
        Ok(Self { outlet, inlet, text: Vec::new(), cut: false })
    }

    pub fn inlet(&self) -> BorrowedFd<'_> {
        self.inlet.as_fd()
    }

    pub fn outlet(&self) -> BorrowedFd<'_> {
        self.outlet.as_fd()
    }

    /// Reads once, and says how much there was.
    pub fn drain(&mut self) -> usize {
        self.text.reserve(64 << 10);
        let count =
            rustix::io::read(&self.outlet, rustix::buffer::spare_capacity(&mut self.text)).unwrap_or(0);
        if self.text.len() > 2 * KEPT {
            self.text.drain(KEPT..self.text.len() - KEPT);
            self.cut = true;
        }
        count
    }

    /// All that was kept. Every process of the run must have ended.
    pub fn finish(mut self) -> Vec<u8> {
        while self.drain() > 0 {}
        if self.cut {
            self.text.splice(KEPT..KEPT, *b"\n[...]\n");
        }
        self.text
    }
}
