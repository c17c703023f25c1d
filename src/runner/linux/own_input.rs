//! The judge's own standard input, in a form that a confined program can open again as `/dev/stdin`.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, OwnedFd};

use rustix::fs::FileType;

use crate::support::diagnostic::{Context, Result};
use crate::support::file::{memory_file, seal};

/// A file stays a file, which a program may map into memory. A terminal stays a terminal, since only then does C show
/// a prompt before it reads. Anything else becomes a pipe.
pub fn open() -> Result<File> {
    let is_file =
        rustix::fs::fstat(io::stdin()).is_ok_and(|it| FileType::from_raw_mode(it.st_mode).is_file());
    let opened = if is_file {
        copy(memory_file()?)
    } else if io::stdin().is_terminal() {
        io::stdin().as_fd().try_clone_to_owned().map(File::from)
    } else {
        relay()
    };
    opened.context("read the input", "standard input")
}

fn copy(mut file: File) -> io::Result<File> {
    io::copy(&mut io::stdin(), &mut file)?;
    seal(&file)?;
    Ok(file)
}

/// Nobody waits for the thread, since the input need never end.
fn relay() -> io::Result<File> {
    let (outlet, mut inlet) = io::pipe()?;
    // The program may run as another user.
    rustix::fs::fchmod(&inlet, 0o666.into())?;
    std::thread::Builder::new().spawn(move || {
        // `io::copy` would splice, which holds the pipe's lock while it waits, and so stalls the reader.
        let mut buffer = [0; 8192];
        while let Ok(count @ 1..) = io::stdin().read(&mut buffer)
            && inlet.write_all(&buffer[..count]).is_ok()
        {}
    })?;
    Ok(OwnedFd::from(outlet).into())
}
