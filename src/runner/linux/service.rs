//! A program of our own that stays up and answers requests, in a launcher that runs nothing else.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::connection::Launcher;
use crate::runner::{Invocation, Level, RunSpec, Service};
use crate::support::diagnostic::{Context, Result};

/// It mostly waits, and looking at it as often as at a submission would cost more than it saves.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

pub struct Served {
    socket: UnixStream,
    /// Ends the program when it is dropped.
    _launcher: Launcher,
}

impl Served {
    pub fn start(level: Level, program: &Invocation, patience: Duration) -> Result<Self> {
        let connect = || {
            let (socket, theirs) = UnixStream::pair()?;
            socket.set_read_timeout(Some(patience))?;
            socket.set_write_timeout(Some(patience))?;
            io::Result::Ok((socket, theirs))
        };
        let (socket, theirs) = connect().context("make a socket", "memory")?;
        let mut launcher = Launcher::start(level, program.view.trusted)?;
        launcher.show(&program.view);
        let spec = RunSpec { check_interval: CHECK_INTERVAL, ..program.spec.clone() };
        launcher.begin(&spec, theirs.as_fd(), Some(theirs.as_fd()));
        Ok(Self { socket, _launcher: launcher })
    }
}

impl Service for Served {}

impl Read for Served {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.read(buffer)
    }
}

impl Write for Served {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
