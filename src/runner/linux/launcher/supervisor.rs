//! The seccomp supervisor decides the calls that Landlock leaves open and that a filter cannot judge from
//! their numbers alone.
//!
//! It is a thread of the launcher, started before the filter and so outside it. A call that names a file is
//! never let through after a check, since the name could change in between: the supervisor makes the call itself.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{AtFlags, Mode, OFlags, Timespec, Timestamps};
use seccompiler::{SeccompAction, SeccompCmpOp};

use super::landlock::SCOPED_ABI;
use super::seccomp::{Calls, SIGNALS, TUNING};
use super::{Result, Step, tree};

/// The calls that open a file, each with the index of its flags.
#[cfg(target_arch = "x86_64")]
const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2), (SYS_open, 1)];
#[cfg(not(target_arch = "x86_64"))]
const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2)];

#[cfg(target_arch = "x86_64")]
const CHMOD: c_long = SYS_chmod;
#[cfg(not(target_arch = "x86_64"))]
const CHMOD: c_long = SYS_fchmodat;

/// The first version of Landlock that guards truncation.
const TRUNCATE_ABI: i32 = 3;

const UNNAMED: u32 = (O_TMPFILE & !O_DIRECTORY) as u32;

pub fn start(abi: i32, folder: &Path) -> Result<()> {
    let (send, receive) = std::sync::mpsc::channel();
    let folder = folder.to_owned();
    let serve = move || receive.recv().map(|listener| Supervisor { listener, folder }.serve());
    std::thread::Builder::new().spawn(serve).step("start a thread")?;
    send.send(install(watched_calls(abi))?).step("start a thread")?;
    log::debug!("started the seccomp supervisor");
    Ok(())
}

fn watched_calls(abi: i32) -> Calls {
    use SeccompCmpOp::{MaskedEq, Ne};
    let mut calls = Calls::default();
    calls.always(&[CHMOD, SYS_fchmod, SYS_fchmodat, SYS_utimensat, SYS_fallocate]);
    TUNING.iter().for_each(|&call| calls.when(call, &[(0, Ne, 0)]));
    calls.when(SYS_setpriority, &[(1, Ne, 0)]);
    if abi < SCOPED_ABI {
        calls.always(&SIGNALS);
    }
    if abi < TRUNCATE_ABI {
        calls.always(&[SYS_truncate]);
    }
    for &(call, flags) in OPENS {
        let mut when =
            |mask: c_int, value: c_int| calls.when(call, &[(flags, MaskedEq(mask as u64), value as u32)]);
        when(UNNAMED as c_int, UNNAMED as c_int);
        // Opened for neither reading nor writing, a file is not checked by Landlock.
        when(O_ACCMODE, O_ACCMODE);
        if abi < TRUNCATE_ABI {
            when(O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC);
        }
    }
    calls
}

fn install(calls: Calls) -> Result<OwnedFd> {
    // seccompiler has no action that notifies, so another stands in for it.
    let mut filter = calls.compile(SeccompAction::Trace(0), SeccompAction::Allow)?;
    for step in filter.iter_mut().filter(|step| step.code == BPF_RET as u16 && step.k == SECCOMP_RET_TRACE) {
        step.k = SECCOMP_RET_USER_NOTIF;
    }
    let program = sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr().cast() };
    // SAFETY: `program` points at `filter`, whose steps have the kernel's layout. The result is a new descriptor.
    match unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program) }
    {
        -1 => Err(io::Error::last_os_error()).step("listen to seccomp"),
        listener => Ok(unsafe { OwnedFd::from_raw_fd(listener as i32) }),
    }
}

enum Answer {
    Proceed,
    Done(i64),
}

struct Supervisor {
    listener: OwnedFd,
    folder: PathBuf,
}

impl Supervisor {
    fn serve(&self) {
        loop {
            // SAFETY: all zeros is a valid notification, and the kernel wants it so.
            let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
            if self.ioctl(SECCOMP_IOCTL_NOTIF_RECV, &mut call).is_err() {
                continue;
            }
            let (val, error, flags) = match self.decide(&call) {
                Ok(Answer::Proceed) => (0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
                Ok(Answer::Done(value)) => (value, 0, 0),
                Err(error) => (0, -error.raw_os_error().unwrap_or(EPERM), 0),
            };
            let _ = self
                .ioctl(SECCOMP_IOCTL_NOTIF_SEND, &mut seccomp_notif_resp { id: call.id, val, error, flags });
        }
    }

    fn ioctl<T>(&self, request: Ioctl, argument: &mut T) -> io::Result<i64> {
        // SAFETY: each caller passes the structure that its request names.
        match unsafe { ioctl(self.listener.as_raw_fd(), request, std::ptr::from_mut(argument)) } {
            -1 => Err(io::Error::last_os_error()),
            value => Ok(value.into()),
        }
    }

    fn decide(&self, call: &seccomp_notif) -> io::Result<Answer> {
        let (number, args) = (c_long::from(call.data.nr), call.data.args);
        let proceed_if = |allowed| if allowed { Ok(Answer::Proceed) } else { Err(refusal()) };
        let opens_unnamed =
            |&(open, flags): &(c_long, u8)| open == number && args[flags as usize] as u32 & UNNAMED != 0;
        let done = |()| Answer::Done(0);
        match number {
            _ if call.pid == std::process::id() => Ok(Answer::Proceed),
            // A group is the run's own if its leader is. No program can join the launcher's.
            libc::SYS_kill => {
                proceed_if(args[0] as i32 == 0 || tree::contains((args[0] as i32).saturating_abs()))
            }
            libc::SYS_setpriority => proceed_if(tree::contains(args[1] as i32)),
            _ if SIGNALS.contains(&number) || TUNING.contains(&number) => {
                proceed_if(tree::contains(args[0] as i32))
            }
            libc::SYS_fchmod => self.chmod(call, args[0], 0, args[1]).map(done),
            libc::SYS_fchmodat => self.chmod(call, args[0], args[1], args[2]).map(done),
            _ if number == CHMOD => self.chmod(call, AT_FDCWD as u64, args[0], args[1]).map(done),
            libc::SYS_utimensat => self.set_times(call, args[0], args[1], args[2]).map(done),
            // It could fill a disk between two polls. Callers fall back to writing.
            libc::SYS_fallocate => Err(io::Error::from_raw_os_error(EOPNOTSUPP)),
            _ if OPENS.iter().any(opens_unnamed) => self.unnamed_file(call).map(Answer::Done),
            _ => Err(refusal()),
        }
    }

    /// `tmpfile` ignores `$TMPDIR`, so its file is made in the working folder instead.
    fn unnamed_file(&self, call: &seccomp_notif) -> io::Result<i64> {
        let file = tempfile::tempfile_in(&self.folder)?;
        let srcfd = file.as_raw_fd() as u32;
        let mut gift = seccomp_notif_addfd { id: call.id, flags: 0, srcfd, newfd: 0, newfd_flags: 0 };
        self.ioctl(SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift)
    }

    fn chmod(&self, call: &seccomp_notif, from: u64, name: u64, mode: u64) -> io::Result<()> {
        let (_held, path) = self.own_file(call, from, name)?;
        fs::set_permissions(path, fs::Permissions::from_mode(mode as u32 & 0o777))
    }

    fn set_times(&self, call: &seccomp_notif, from: u64, name: u64, times: u64) -> io::Result<()> {
        let (_held, path) = self.own_file(call, from, name)?;
        let mut words = [0, UTIME_NOW, 0, UTIME_NOW].map(i64::to_ne_bytes);
        if times != 0 {
            memory(call)?.read_exact_at(words.as_flattened_mut(), times)?;
        }
        let time = |at: usize| Timespec {
            tv_sec: i64::from_ne_bytes(words[at]),
            tv_nsec: i64::from_ne_bytes(words[at + 1]),
        };
        let times = Timestamps { last_access: time(0), last_modification: time(2) };
        Ok(rustix::fs::utimensat(rustix::fs::CWD, path, &times, AtFlags::empty())?)
    }

    /// Opens the file that the caller names, if it lies inside the working folder. The path leads to that
    /// very file while the descriptor is held.
    fn own_file(&self, call: &seccomp_notif, from: u64, name: u64) -> io::Result<(OwnedFd, String)> {
        let mut path = PathBuf::from(match from as i32 {
            AT_FDCWD => format!("/proc/{}/cwd", call.pid),
            fd => format!("/proc/{}/fd/{fd}", call.pid),
        });
        if name != 0 {
            let mut text = [0; PATH_MAX as usize];
            memory(call)?.read_at(&mut text, name)?;
            path.push(OsStr::from_bytes(text.split(|&byte| byte == 0).next().unwrap_or_default()));
        }
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let held = format!("/proc/self/fd/{}", file.as_raw_fd());
        let inside = fs::read_link(&held)?.parent().is_some_and(|parent| parent.starts_with(&self.folder));
        if inside { Ok((file, held)) } else { Err(refusal()) }
    }
}

fn memory(call: &seccomp_notif) -> io::Result<File> {
    File::open(format!("/proc/{}/mem", call.pid))
}

fn refusal() -> io::Error {
    io::Error::from_raw_os_error(EPERM)
}
