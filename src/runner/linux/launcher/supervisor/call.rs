//! A system call whose caller waits for the supervisor's answer.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use libc::*;

pub enum Answer {
    /// The kernel makes the call, under the caller's own confinement.
    Proceed,
    /// We have made it, with this result.
    Done(i64),
}

pub struct Call<'a> {
    listener: &'a OwnedFd,
    id: u64,
    pub thread: u32,
    /// In its newest spelling: `openat` for `open`, and so on.
    pub number: c_long,
    pub args: [u64; 6],
}

impl<'a> Call<'a> {
    pub fn receive(listener: &'a OwnedFd) -> io::Result<Self> {
        // SAFETY: all zeros is a valid notification, and the kernel wants it so.
        let mut notice: seccomp_notif = unsafe { std::mem::zeroed() };
        request(listener, SECCOMP_IOCTL_NOTIF_RECV, &mut notice)?;
        let (number, args) = newest_spelling(notice.data.nr.into(), notice.data.args);
        Ok(Self { listener, id: notice.id, thread: notice.pid, number, args })
    }

    pub fn answer(&self, answer: io::Result<Answer>) {
        let mut response = seccomp_notif_resp { id: self.id, val: 0, error: 0, flags: 0 };
        match answer {
            Ok(Answer::Proceed) => response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Ok(Answer::Done(value)) => response.val = value,
            Err(error) => response.error = -error.raw_os_error().unwrap_or(EPERM),
        }
        // This fails only if the caller has stopped waiting.
        let _ = request(self.listener, SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    pub fn is_waiting(&self) -> bool {
        let mut id = self.id;
        request(self.listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id).is_ok()
    }

    /// Gives the caller a copy of `file`, in place of its descriptor `replaced` if there is one. Of `flags`, only
    /// `O_CLOEXEC` counts. The result is the caller's number for it.
    pub fn give(&self, file: impl AsFd, replaced: Option<u32>, flags: c_int) -> io::Result<i64> {
        let mut addition = seccomp_notif_addfd {
            id: self.id,
            flags: if replaced.is_some() { SECCOMP_ADDFD_FLAG_SETFD as u32 } else { 0 },
            srcfd: file.as_fd().as_raw_fd() as u32,
            newfd: replaced.unwrap_or(0),
            newfd_flags: (flags & O_CLOEXEC) as u32,
        };
        request(self.listener, SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition)
    }

    /// A path in the caller's part of `/proc`.
    pub fn proc(&self, name: &str) -> PathBuf {
        PathBuf::from(format!("/proc/{}/{name}", self.thread))
    }

    /// Copies from the caller's memory. What lies past the end of a mapping is left as it was.
    pub fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<()> {
        File::open(self.proc("mem"))?.read_at(buffer, address).map(drop)
    }

    /// The name at this address in the caller's memory. A null pointer gives an empty one.
    pub fn name(&self, address: u64) -> io::Result<PathBuf> {
        let mut text = [0; PATH_MAX as usize];
        if address != 0 {
            self.read(address, &mut text)?;
        }
        Ok(until_nul(&text))
    }
}

pub fn until_nul(text: &[u8]) -> PathBuf {
    OsStr::from_bytes(text.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

pub fn refusal() -> io::Error {
    io::Error::from_raw_os_error(EPERM)
}

/// From Linux 6.6 on, this spares each call two waits for a free core.
pub fn answer_on_callers_core(listener: &OwnedFd) {
    const SYNC_WAKE_UP: c_ulong = 1;
    // SAFETY: the request takes a number.
    unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
}

fn request<T>(listener: &OwnedFd, request: Ioctl, argument: &mut T) -> io::Result<i64> {
    // SAFETY: each caller passes the structure that its request names.
    match unsafe { ioctl(listener.as_raw_fd(), request, std::ptr::from_mut(argument)) } {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value.into()),
    }
}

fn newest_spelling(number: c_long, args: [u64; 6]) -> (c_long, [u64; 6]) {
    #[cfg(target_arch = "x86_64")]
    const HERE: u64 = AT_FDCWD as u64;
    let [first, second, third, ..] = args;
    match number {
        // A null name stands for the descriptor's own file.
        libc::SYS_fchmod => (SYS_fchmodat, [first, 0, second, 0, 0, 0]),
        libc::SYS_fchown => (SYS_fchownat, [first, 0, second, third, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_open => (SYS_openat, [HERE, first, second, third, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (SYS_fchmodat, [HERE, first, second, 0, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown => (SYS_fchownat, [HERE, first, second, third, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lchown => (SYS_fchownat, [HERE, first, second, third, AT_SYMLINK_NOFOLLOW as u64, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_link => (SYS_linkat, [HERE, first, HERE, second, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_unlink => (SYS_unlinkat, [HERE, first, 0, 0, 0, 0]),
        _ => (number, args),
    }
}
