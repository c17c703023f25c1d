//! Calls on files at the `landlock` level: those that Landlock does not guard, and those that insist on a place
//! outside the working folder.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};
use seccompiler::SeccompCmpOp::MaskedEq;

use super::call::{Answer, Call, refusal};
use crate::runner::Forbidden;
use crate::runner::linux::launcher::seccomp::Calls;

const WATCHED: [c_long; 7] =
    [SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_linkat, SYS_unlinkat];
#[cfg(target_arch = "x86_64")]
const OLDER: &[c_long] = &[SYS_chmod, SYS_chown, SYS_lchown, SYS_link, SYS_unlink];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[c_long] = &[];

/// The calls that open a file, each with the index of its flags.
#[cfg(target_arch = "x86_64")]
const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2), (SYS_open, 1)];
#[cfg(not(target_arch = "x86_64"))]
const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2)];

/// The first version of Landlock that guards truncation.
const TRUNCATE_ABI: i32 = 3;

/// A mask for the flags of `open`, and the value that the masked flags have.
type Flags = (c_int, c_int);

const UNNAMED: Flags = (O_TMPFILE & !O_DIRECTORY, O_TMPFILE & !O_DIRECTORY);

/// `sem_open` and `shm_open` always pass one of these. Ordinary reading does not, and so is never slowed.
const MAYBE_SHARED_MEMORY: [Flags; 2] = [(O_CREAT, O_CREAT), (O_NOFOLLOW | O_DIRECTORY, O_NOFOLLOW)];

/// The ways to open a file that this version of Landlock does not check.
fn unguarded(abi: i32) -> impl Iterator<Item = Flags> {
    let neither_reads_nor_writes = (O_ACCMODE, O_ACCMODE);
    let reads_and_truncates = (O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC);
    std::iter::once(neither_reads_nor_writes).chain((abi < TRUNCATE_ABI).then_some(reads_and_truncates))
}

pub fn watch(calls: &mut Calls, abi: i32) {
    calls.always(WATCHED.iter().chain(OLDER));
    if abi < TRUNCATE_ABI {
        calls.always(&[SYS_truncate]);
    }
    for &(call, index) in OPENS {
        for (mask, value) in unguarded(abi).chain([UNNAMED]).chain(MAYBE_SHARED_MEMORY) {
            calls.when(call, &[(index, MaskedEq(mask as u64), value as u32)]);
        }
    }
}

pub fn decide(call: &Call, abi: i32, folder: &Path, refused: &mut Option<Forbidden>) -> io::Result<Answer> {
    let [from, name, third, fourth, fifth, _] = call.args;
    let own_file = |flags| OwnFile::open(call, folder, from, name, flags);
    let stand_in = |name| shared_memory_stand_in(&call.name(name).ok()?, folder);
    match call.number {
        libc::SYS_openat => return open(call, abi, folder, refused),
        libc::SYS_fchmodat => own_file(0)?.set_mode(third as u32)?,
        // All in the folder belongs to the one user that a program could give it to.
        libc::SYS_fchownat => drop(own_file(fifth)?),
        libc::SYS_utimensat => own_file(fourth)?.set_times(&times(call, third)?)?,
        libc::SYS_linkat => match (stand_in(name), stand_in(fourth)) {
            (Some(old), Some(new)) => fs::hard_link(old, new)?,
            _ => return Ok(Answer::Proceed),
        },
        libc::SYS_unlinkat => match stand_in(name) {
            Some(path) => fs::remove_file(path)?,
            None => return Ok(Answer::Proceed),
        },
        _ => return Err(refusal()),
    }
    Ok(Answer::Done(0))
}

fn open(call: &Call, abi: i32, folder: &Path, refused: &mut Option<Forbidden>) -> io::Result<Answer> {
    let flags = call.args[2] as c_int;
    let has = |(mask, value): Flags| flags & mask == value;
    if has(UNNAMED) {
        // `tmpfile` ignores `$TMPDIR`, so its file is made in the working folder instead.
        return call.give(tempfile::tempfile_in(folder)?, None, flags).map(Answer::Done);
    }
    if unguarded(abi).any(has) {
        return Err(refusal());
    }
    let name = call.name(call.args[1]).unwrap_or_default();
    if let Some(path) = shared_memory_stand_in(&name, folder) {
        // The program may have put a link or a named pipe there, which we must neither follow nor wait for.
        let harmless = flags & (O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC) | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
        let file = rustix::fs::open(path, OFlags::from_bits_retain(harmless as u32), Mode::from(0o600))?;
        return call.give(file, None, flags).map(Answer::Done);
    }
    if flags & O_CREAT != 0 && name.starts_with("/tmp") && !name.starts_with(folder) {
        *refused = Some(Forbidden::Tmp);
    }
    Ok(Answer::Proceed)
}

/// The machine's `/dev/shm` is shared with everyone. So a program's files of that place lie in its working
/// folder, where they are private, measured and removed.
fn shared_memory_stand_in(name: &Path, folder: &Path) -> Option<PathBuf> {
    if name.parent()? != Path::new("/dev/shm") {
        return None;
    }
    let mut hidden = OsString::from(".shm.");
    hidden.push(name.file_name()?);
    Some(folder.join(hidden))
}

/// The two times at this address. A null pointer means the present.
fn times(call: &Call, address: u64) -> io::Result<Timestamps> {
    let mut words = [0, UTIME_NOW, 0, UTIME_NOW].map(i64::to_ne_bytes);
    if address != 0 {
        call.read(address, words.as_flattened_mut())?;
    }
    let words = words.map(i64::from_ne_bytes);
    Ok(Timestamps {
        last_access: Timespec { tv_sec: words[0], tv_nsec: words[1] },
        last_modification: Timespec { tv_sec: words[2], tv_nsec: words[3] },
    })
}

/// A file in the working folder. It is held open, so that the program cannot swap it for another.
pub struct OwnFile {
    held: File,
    /// The launcher tells by the folder's own mode and times whether it was used, so changes to them are ignored.
    is_the_folder: bool,
}

impl OwnFile {
    /// The file that the caller names from its descriptor `from`.
    fn open(call: &Call, folder: &Path, from: u64, name: u64, flags: u64) -> io::Result<Self> {
        let start = match from as c_int {
            AT_FDCWD => call.proc("cwd"),
            descriptor => call.proc(&format!("fd/{descriptor}")),
        };
        let name = call.name(name)?;
        if name.as_os_str().is_empty() {
            return Self::at(&start, folder, 0);
        }
        // The C library changes the mode of an open file through this path, which would lead us to our own.
        let path = match name.strip_prefix("/proc/self") {
            Ok(rest) => call.proc("").join(rest),
            Err(_) => start.join(name),
        };
        Self::at(&path, folder, if flags as c_int & AT_SYMLINK_NOFOLLOW == 0 { 0 } else { O_NOFOLLOW })
    }

    pub fn at(path: &Path, folder: &Path, flags: c_int) -> io::Result<Self> {
        let held = File::options().read(true).custom_flags(O_PATH | flags).open(path)?;
        let real = fs::read_link(path_of(&held))?;
        if !real.starts_with(folder) {
            return Err(refusal());
        }
        Ok(Self { held, is_the_folder: real == folder })
    }

    pub fn into_file(self) -> File {
        self.held
    }

    fn set_mode(&self, mode: u32) -> io::Result<()> {
        if self.is_the_folder {
            return Ok(());
        }
        fs::set_permissions(path_of(&self.held), fs::Permissions::from_mode(mode & 0o777))
    }

    fn set_times(&self, times: &Timestamps) -> io::Result<()> {
        if self.is_the_folder {
            return Ok(());
        }
        Ok(rustix::fs::utimensat(CWD, path_of(&self.held), times, AtFlags::empty())?)
    }
}

/// A path that leads to this very file for as long as it is held.
pub fn path_of(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}
