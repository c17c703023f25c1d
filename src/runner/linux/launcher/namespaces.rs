//! Moves the launcher into namespaces of its own, where it is PID 1 and no program ever is.

use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_change};
use rustix::process::{Pid, Signal, WaitOptions, getegid, geteuid};
use rustix::thread::UnshareFlags;

use super::privileges::{NOBODY, id_ranges};
use super::{Result, Step};

/// Returns in a new process, since only a child can enter a PID namespace. The old one only waits for it.
pub fn enter(root: bool, socket: &UnixStream) -> Result<()> {
    require_kernel()?;
    let (mut mapped, mut announce) = io::pipe().step("make a pipe")?;
    let flags = libc::CLONE_NEWUSER | libc::CLONE_NEWPID | libc::SIGCHLD;
    // SAFETY: with no new stack this is `fork`, and the process has one thread.
    let forked =
        unsafe { libc::syscall(libc::SYS_clone, flags as libc::c_ulong, 0usize, 0usize, 0usize, 0usize) };
    if forked < 0 {
        return Err(io::Error::last_os_error()).step("create a user namespace");
    }
    if let Some(inner) = Pid::from_raw(forked as i32) {
        map_ids(inner, root).step("map the user into its namespace")?;
        announce.write_all(b"!").step("start the launcher")?;
        // SAFETY: neither is used again. Were they kept, the judge would not see the launcher die.
        unsafe { (libc::close(0), libc::close(socket.as_raw_fd())) };
        std::process::exit(exit_code_of(inner).unwrap_or(2));
    }
    drop(announce);
    // When PID 1 dies, the kernel kills the whole namespace.
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL)).step("follow the parent")?;
    if mapped.read_exact(&mut [0]).is_err() {
        std::process::exit(2);
    }
    log::debug!("entered new user and PID namespaces");

    unshare(UnshareFlags::NEWNS).step("create a mount namespace")?;
    unshare(UnshareFlags::NEWNET).step("create a network namespace")?;
    unshare(UnshareFlags::NEWIPC | UnshareFlags::NEWUTS).step("create an IPC namespace")?;
    log::debug!("entered new mount, network, IPC and UTS namespaces");
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .step("detach the mounts")?;
    // The launcher holds capabilities that its programs lack, so to them it is not even listed.
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount("proc", "/proc", "proc", flags, c"hidepid=ptraceable").step("mount /proc")?;
    log::debug!("mounted a private /proc");
    rustix::system::sethostname(b"judge").step("set the host name")
}

/// Waits for a child. As in a shell, a signal gives 128 plus its number.
fn exit_code_of(child: Pid) -> Option<i32> {
    let (_, status) = rustix::process::waitpid(Some(child), WaitOptions::empty()).ok()??;
    status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal))
}

fn unshare(flags: UnshareFlags) -> rustix::io::Result<()> {
    // SAFETY: only unsharing the table of open files could break other code's assumptions.
    unsafe { rustix::thread::unshare_unsafe(flags) }
}

/// Before 5.14 the process limit counts all of a user's processes, in any namespace.
fn require_kernel() -> Result<()> {
    let release = rustix::system::uname().release().to_string_lossy().into_owned();
    let version: Vec<u32> = release.split(['.', '-']).take(2).filter_map(|part| part.parse().ok()).collect();
    if version < vec![5, 14] { Err(format!("this is Linux {release}")) } else { Ok(()) }
}

/// An ordinary user appears as nobody. Root keeps every id, to reach all toolchains and to become nobody.
fn map_ids(inner: Pid, root: bool) -> io::Result<()> {
    let file = |name: &str| format!("/proc/{}/{name}", inner.as_raw_nonzero());
    if !root {
        fs::write(file("setgroups"), "deny")?;
        fs::write(file("uid_map"), format!("{NOBODY} {} 1", geteuid().as_raw()))?;
        return fs::write(file("gid_map"), format!("{NOBODY} {} 1", getegid().as_raw()));
    }
    for map in ["uid_map", "gid_map"] {
        let unchanged = |(first, count)| format!("{first} {first} {count}\n");
        fs::write(file(map), id_ranges(map).into_iter().map(unchanged).collect::<String>())?;
    }
    Ok(())
}
