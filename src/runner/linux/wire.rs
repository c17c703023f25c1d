//! The messages between the judge and a launcher: a length, a body, and open files beside them.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::disk::DiskUse;
use crate::runner::{RunOutcome, RunSpec, View};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The view for the runs that follow. It has no reply.
    Show(View),
    /// Empty the working folder now, and hand it over to be filled.
    Prepare,
    /// With standard input and, unless it is to join standard error, standard output. A third file takes standard
    /// error, which is then not kept.
    Run(RunSpec),
    /// With the text to type. The files are the terminal's slave, the file for what is printed, and the master.
    RunOnTerminal(RunSpec, Vec<u8>),
    /// Say when the running program has come to rest.
    Settle,
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Prepared,
    Settled,
    Ended(RunOutcome, DiskUse),
    Failed(String),
}

pub fn send(socket: &UnixStream, message: &impl Serialize, files: &[BorrowedFd]) -> io::Result<()> {
    let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len() - 4).map_err(io::Error::other)?;
    bytes[..4].copy_from_slice(&length.to_ne_bytes());
    send_files(socket, &bytes, files)
}

/// Sends bytes as they are, with up to five files beside them.
pub fn send_files(mut socket: &UnixStream, bytes: &[u8], files: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(5))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !files.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(files));
    }
    let sent = retry_on_intr(|| sendmsg(socket, &[IoSlice::new(bytes)], &mut control, SendFlags::NOSIGNAL))?;
    socket.write_all(&bytes[sent..])
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; 4];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC;
    let got = retry_on_intr(|| recvmsg(socket, &mut [IoSliceMut::new(&mut length)], &mut control, flags))?;
    if got.flags.contains(ReturnFlags::CTRUNC) {
        // The kernel drops the files that we have no room for. A run without its output would seem wrong.
        return Err(rustix::io::Errno::MFILE.into());
    }
    socket.read_exact(&mut length[got.bytes..])?;
    let mut files = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            files.extend(rights);
        }
    }
    let mut body = vec![0; u32::from_ne_bytes(length) as usize];
    socket.read_exact(&mut body)?;
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, files))
}
