//! Lets a run's processes talk through Unix sockets among their own files, and through no other socket.
//!
//! Neither a read-only mount nor Landlock keeps a program from connecting to a path. So we connect a new socket
//! ourselves, and put it in place of the caller's.

use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::Guard;
use super::call::{Answer, Call, refusal, until_nul};
use super::files::{OwnFile, path_of};
use crate::runner::Forbidden;
use crate::runner::linux::launcher::{landlock, mounts};

/// For a socket of any other family than Unix.
pub fn refuse(call: &Call, refused: &mut Option<Forbidden>) -> io::Result<Answer> {
    match call.args[0] as i32 {
        libc::AF_INET => *refused = Some(Forbidden::Network),
        // Runtimes such as Java's probe for IPv4 and then IPv6, needing neither. A real use asks for IPv4 again.
        libc::AF_INET6 => drop(refused.take_if(|earlier| *earlier == Forbidden::Network)),
        _ => {}
    }
    Err(Errno::ACCESS.into())
}

pub fn bind(call: &Call, guard: &Guard) -> io::Result<Answer> {
    let name = name(call)?;
    let Guard::Landlock { folder, .. } = guard else {
        // Only the run's own folders are writable, and nobody else is in its network namespace.
        return Ok(Answer::Proceed);
    };
    // The program's own call could be switched to an abstract name, which the whole machine can reach.
    let address = SocketAddrUnix::new(fs::read_link(call.proc("cwd"))?.join(name))?;
    let socket = new_socket()?;
    landlock::making_sockets_only_in(folder, || Ok(rustix::net::bind(&socket, &address)?))?;
    replace_socket(call, &socket)
}

pub fn connect(call: &Call, guard: &Guard) -> io::Result<Answer> {
    // One error for every cause, so that it does not tell which files exist outside.
    let target = own_socket(call, guard, &name(call)?).map_err(|_| Errno::NOENT)?;
    let address = SocketAddrUnix::new(path_of(&target))?;
    let socket = new_socket()?;
    let waits = descriptor_flags(call)? & libc::O_NONBLOCK == 0;
    // While the listener's queue is full we poll, since a blocking call could outlast the run.
    loop {
        match rustix::net::connect(&socket, &address) {
            Ok(()) => return replace_socket(call, &socket),
            Err(Errno::AGAIN) if waits && call.is_waiting() => std::thread::sleep(Duration::from_millis(1)),
            Err(errno) => return Err(errno.into()),
        }
    }
}

/// The path in the call's address. An abstract address has none, and is refused.
fn name(call: &Call) -> io::Result<PathBuf> {
    let mut address = [0; size_of::<libc::sockaddr_un>()];
    let length = address.len().min(call.args[2] as u32 as usize);
    call.read(call.args[1], &mut address[..length])?;
    let name = until_nul(&address[size_of::<libc::sa_family_t>()..]);
    if name.as_os_str().is_empty() { Err(refusal()) } else { Ok(name) }
}

/// Holds the file that the caller means by `name`, if it lies where only this run can have made it.
fn own_socket(call: &Call, guard: &Guard, name: &Path) -> io::Result<File> {
    let path = match name.strip_prefix("/") {
        Ok(from_root) => call.proc("root").join(from_root),
        Err(_) => call.proc("cwd").join(name),
    };
    match guard {
        Guard::Landlock { folder, .. } => OwnFile::at(&path, folder, 0).map(OwnFile::into_file),
        Guard::Namespaces => {
            let file = File::options().read(true).custom_flags(libc::O_PATH).open(path)?;
            if file.metadata()?.dev() == mounts::writable_device()? { Ok(file) } else { Err(refusal()) }
        }
    }
}

fn new_socket() -> io::Result<OwnedFd> {
    let flags = SocketFlags::NONBLOCK | SocketFlags::CLOEXEC;
    Ok(rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?)
}

fn replace_socket(call: &Call, socket: &OwnedFd) -> io::Result<Answer> {
    let flags = descriptor_flags(call)?;
    rustix::io::ioctl_fionbio(socket, flags & libc::O_NONBLOCK != 0)?;
    call.give(socket, Some(call.args[0] as u32), flags)?;
    Ok(Answer::Done(0))
}

/// The flags of the caller's socket, as `open` takes them.
fn descriptor_flags(call: &Call) -> io::Result<i32> {
    let facts = fs::read_to_string(call.proc(&format!("fdinfo/{}", call.args[0] as u32)))?;
    let octal = facts.lines().find_map(|line| line.strip_prefix("flags:"));
    octal.and_then(|octal| i32::from_str_radix(octal.trim(), 8).ok()).ok_or_else(refusal)
}
