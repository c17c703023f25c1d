//! Builds a view as a tree of mounts, which programs are then confined to. The launcher stays outside it.

use std::ffi::{CStr, CString, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive, unmount};

use super::folder::{Stamped, WorkFolder};
use super::privileges::NOBODY;
use super::{Result, Step};
use crate::runner::View;
use crate::runner::spec::MAX_ENTRIES;

/// The tree is built on a folder of the launcher's own `/proc`, so it covers nothing and needs no disk.
pub const ROOT: &CStr = c"/proc/fs";

/// The working folder, for the program.
const WORK: &str = "/box";

/// Writable like the working folder, and within its size limit: `tmpfile` and semaphores insist on these.
const TEMPORARY: [&str; 2] = ["/tmp", "/dev/shm"];

pub const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

const DEVICE_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

/// As in the kernel. It ends a loop of links.
const MAX_LINK_DEPTH: u32 = 40;

pub struct Mounts {
    /// The writable folders other than the working folder.
    temporary: Vec<Stamped>,
}

impl Mounts {
    pub fn build(view: &View) -> Result<(Self, WorkFolder)> {
        tmpfs(&inside("/"), "mode=755").step("mount a file system")?;
        let mut mounts = Self { temporary: Vec::new() };
        mount_writable().step("mount the working folder")?;
        mount_devices().step("mount the devices")?;
        describe_user().step("describe the user")?;
        let mut masks = vec![inside("/")];
        let boundaries = view.boundaries();
        log::debug!("mounting a view in which these are visible or not: {boundaries:?}");
        for (path, visible) in boundaries {
            let done = if visible { expose(&path) } else { hide(&path, &mut masks) };
            done.step(&format!("mount {}", path.display()))?;
        }
        for path in view.exposed() {
            copy_links(path, 0);
        }
        for mask in &masks {
            make_read_only(mask, false).step("make the view read-only")?;
        }

        // The way to a toolchain under /tmp is made of writable folders too.
        let walk = |folder| walkdir::WalkDir::new(inside(folder)).same_file_system(true);
        for entry in TEMPORARY.into_iter().flat_map(walk).flatten() {
            if entry.file_type().is_dir() {
                mounts.temporary.extend(Stamped::new(entry.path()));
            }
        }
        Ok((mounts, WorkFolder::mounted(inside(WORK), WORK).step("open the working folder")?))
    }

    pub fn is_untouched(&self) -> bool {
        self.temporary.iter().all(Stamped::is_untouched)
    }
}

impl Drop for Mounts {
    fn drop(&mut self) {
        let _ = unmount(ROOT, UnmountFlags::DETACH);
    }
}

/// The file system that holds all that programs can write, and nothing else.
pub fn writable_device() -> io::Result<u64> {
    Ok(inside(WORK).metadata()?.dev())
}

/// Covers a process's part of `/proc`. The kernel removes the cover when the process ends.
pub fn hide_process(pid: i32) -> io::Result<()> {
    let folder = inside(format!("/proc/{pid}"));
    tmpfs(&folder, "mode=555")?;
    make_read_only(&folder, false)
}

fn inside(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    Path::new(OsStr::from_bytes(ROOT.to_bytes())).join(path.strip_prefix("/").unwrap_or(path))
}

fn tmpfs(at: &Path, options: &str) -> io::Result<()> {
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOATIME;
    Ok(mount("tmpfs", at, "tmpfs", flags, CString::new(options)?.as_c_str())?)
}

/// One file system holds all that is writable, so that one size limit covers it. Each writable folder is a
/// subfolder of it. The working folder is mounted last, over the file system's root, which hides that root.
fn mount_writable() -> io::Result<()> {
    fs::create_dir(inside(WORK))?;
    tmpfs(&inside(WORK), &format!("size=1m,nr_inodes={}", 4 * MAX_ENTRIES))?;
    for (index, folder) in TEMPORARY.into_iter().chain([WORK]).enumerate() {
        let part = inside(WORK).join(index.to_string());
        fs::create_dir(&part)?;
        chown(&part, Some(NOBODY), Some(NOBODY))?;
        fs::create_dir_all(inside(folder))?;
        mount_bind(&part, inside(folder))?;
    }
    Ok(())
}

fn mount_devices() -> io::Result<()> {
    for device in DEVICES.iter().map(Path::new).filter(|device| device.exists()) {
        expose(device)?;
    }
    for (link, target) in DEVICE_LINKS {
        symlink(target, inside(link))?;
    }
    fs::create_dir(inside("/proc"))?;
    mount_bind("/proc", inside("/proc"))?;
    make_read_only(&inside("/proc"), false)
}

/// A program may ask who runs it. The machine's own lists would tell it about everyone else too.
fn describe_user() -> io::Result<()> {
    fs::create_dir(inside("/etc"))?;
    fs::write(inside("/etc/passwd"), format!("nobody:x:{NOBODY}:{NOBODY}:nobody:{WORK}:/bin/sh\n"))?;
    fs::write(inside("/etc/group"), format!("nogroup:x:{NOBODY}:\n"))
}

fn expose(path: &Path) -> io::Result<()> {
    let target = inside(path);
    if path.is_dir() {
        fs::create_dir_all(&target)?;
    } else if !target.exists() {
        fs::create_dir_all(target.parent().unwrap_or(&target))?;
        File::create(&target)?;
    }
    mount_bind_recursive(path, &target)?;
    make_read_only(&target, true)
}

/// Covers a folder with an empty file system, or a file with `/dev/null`. The former is added to `masks`, to be
/// made read-only later, since something beneath it may have to be exposed again.
fn hide(path: &Path, masks: &mut Vec<PathBuf>) -> io::Result<()> {
    if path.is_dir() {
        masks.push(inside(path));
        return tmpfs(&inside(path), "mode=755");
    }
    Ok(mount_bind(inside("/dev/null"), inside(path))?)
}

/// Repeats the folders and links on the way to `path`, such as `/lib` or a virtual environment's `python`.
fn copy_links(path: &Path, depth: u32) {
    // Making folders and links fails only inside an exposed folder, where all is there already.
    let mut real = PathBuf::new();
    for part in path {
        let next = real.join(part);
        let link = fs::read_link(&next).ok().filter(|_| depth < MAX_LINK_DEPTH);
        if link.is_none() && part != ".." {
            real = next;
            continue;
        }
        let _ = fs::create_dir_all(inside(&real));
        if let Some(target) = link {
            let _ = symlink(&target, inside(&next));
            copy_links(&real.join(target), depth + 1);
        }
        real = next.canonicalize().unwrap_or(next);
    }
}

fn make_read_only(path: &Path, recursive: bool) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let flags = if recursive { libc::AT_RECURSIVE } else { 0 };
    let attr_set = libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID;
    let change = libc::mount_attr { attr_set, attr_clr: 0, propagation: 0, userns_fd: 0 };
    // SAFETY: both pointers outlive the call, and the size is the structure's own.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &change,
            size_of_val(&change),
        )
    };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
