//! Expresses a view as Landlock rules. Landlock can only allow, so a hidden path is carved out of its folder.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope, make_bitflags,
};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::mounts::DEVICES;
use super::{Result, Step};
use crate::runner::View;

/// Names a Landlock version to use in place of the kernel's, so that tests cover older kernels.
pub const FORCED_ABI: &str = "JUDGE_LANDLOCK_ABI";

/// The first version that keeps signals inside the sandbox. Later ones add nothing that seccomp leaves open.
pub const SCOPED_ABI: i32 = 6;

/// Runtimes size themselves by these.
const MACHINE_FACTS: [&str; 2] = ["/proc/cpuinfo", "/proc/meminfo"];

const READ_FILE: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | Execute});
const READ_FOLDER: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | Execute | ReadDir});
const WRITE_FILE: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | WriteFile | Truncate});

pub struct Rules {
    pub abi: i32,
    allowed: Vec<(OwnedFd, BitFlags<AccessFs>)>,
}

impl Rules {
    pub fn new() -> Result<Self> {
        // SAFETY: with this flag the call takes no structure, and returns the version.
        let abi = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1u32) } as i32;
        if abi < 1 {
            return Err(io::Error::last_os_error()).step("use Landlock");
        }
        let forced = std::env::var(FORCED_ABI).ok().and_then(|text| text.parse().ok());
        let used = forced.unwrap_or(abi).clamp(1, abi.min(SCOPED_ABI));
        log::debug!("the kernel has Landlock version {abi}; using version {used}");
        Ok(Self { abi: used, allowed: Vec::new() })
    }

    pub fn show(&mut self, view: &View) -> Result<()> {
        self.allowed.clear();
        for device in DEVICES {
            self.allow(device.as_ref(), WRITE_FILE)?;
        }
        for file in MACHINE_FACTS {
            self.allow(file.as_ref(), READ_FILE)?;
        }
        let mut exposed = Vec::new();
        let mut hidden = Vec::new();
        for (path, visible) in view.boundaries() {
            if visible {
                exposed.push(path);
            } else {
                hidden.push(path);
            }
        }
        log::debug!("Landlock exposes {exposed:?} and hides {hidden:?}");
        for path in &exposed {
            self.allow_around(path, &hidden)?;
        }
        Ok(())
    }

    /// Allows all of `path` that is not hidden.
    fn allow_around(&mut self, path: &Path, hidden: &[PathBuf]) -> Result<()> {
        if !hidden.iter().any(|secret| secret.starts_with(path)) {
            return self.allow(path, if path.is_dir() { READ_FOLDER } else { READ_FILE });
        }
        if hidden.iter().any(|secret| secret == path) {
            return Ok(());
        }
        self.allow(path, AccessFs::ReadDir.into())?;
        for entry in path.read_dir().into_iter().flatten().flatten() {
            if !entry.path().is_symlink() {
                self.allow_around(&entry.path(), hidden)?;
            }
        }
        Ok(())
    }

    fn allow(&mut self, path: &Path, access: BitFlags<AccessFs>) -> Result<()> {
        match rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
            Err(Errno::NOENT | Errno::ACCESS) => {}
            opened => self.allowed.push((opened.step(&format!("open {}", path.display()))?, access)),
        }
        Ok(())
    }

    pub fn for_run(&self, folder: BorrowedFd, stdout: Option<BorrowedFd>) -> Result<OwnedFd> {
        let all = AccessFs::from_all(ABI::from(self.abi));
        let build = || {
            let mut ruleset = Ruleset::default().handle_access(all)?;
            if self.abi >= SCOPED_ABI {
                ruleset = ruleset.scope(Scope::Signal)?;
            }
            let special = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock;
            let mut ruleset = ruleset.create()?.add_rule(PathBeneath::new(folder, all & !special))?;
            for (file, access) in &self.allowed {
                ruleset = ruleset.add_rule(PathBeneath::new(file, *access & all))?;
            }
            Ok::<Option<OwnedFd>, landlock::RulesetError>(ruleset.into())
        };
        let ruleset = build().step("make Landlock rules")?.ok_or("the kernel does not enforce Landlock")?;
        if let Some(stdout) = stdout {
            // For `/dev/stdout`, which may be a terminal. It fails for pipes and files in memory, which need no rule.
            let _ =
                add_rule(ruleset.as_raw_fd(), stdout.as_raw_fd(), (WRITE_FILE | AccessFs::IoctlDev) & all);
        }
        Ok(ruleset)
    }

    /// Each copy narrows these by the rules of its run, which leave it only its own terminal and part of `/proc`.
    pub fn for_warm_process(&self, folder: BorrowedFd) -> Result<OwnedFd> {
        let terminals = rustix::fs::open("/dev/pts", OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok();
        let ruleset = self.for_run(folder, terminals.as_ref().map(AsFd::as_fd))?;
        allow_reading(ruleset.as_raw_fd(), c"/proc").step("make Landlock rules")?;
        Ok(ruleset)
    }
}

/// Confines the calling process, which may still read its own part of `/proc`. It allocates nothing.
pub fn restrict_self(ruleset: BorrowedFd) -> rustix::io::Result<()> {
    allow_reading(ruleset.as_raw_fd(), c"/proc/self")?;
    // SAFETY: the call takes only numbers.
    super::spawn::checked(unsafe {
        libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0u32)
    })
}

/// Does `work` on a thread of its own, which cannot make a socket outside `folder` whatever links it follows.
pub fn making_sockets_only_in(folder: &Path, work: impl FnOnce() -> io::Result<()> + Send) -> io::Result<()> {
    let folder = File::open(folder)?;
    let restrict = || {
        let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let ruleset = ruleset.handle_access(AccessFs::MakeSock)?.create()?;
        ruleset.add_rule(PathBeneath::new(&folder, AccessFs::MakeSock))?.restrict_self()
    };
    let confined = || {
        restrict().map_err(io::Error::other)?;
        work()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, confined)?;
        thread.join().unwrap_or_else(|_| Err(Errno::IO.into()))
    })
}

fn allow_reading(ruleset: i32, folder: &CStr) -> rustix::io::Result<()> {
    let folder = rustix::fs::open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    add_rule(ruleset, folder.as_raw_fd(), AccessFs::ReadFile | AccessFs::ReadDir)
}

fn add_rule(ruleset: i32, file: i32, access: BitFlags<AccessFs>) -> rustix::io::Result<()> {
    #[repr(C, packed)]
    struct Beneath(u64, i32);
    let rule = Beneath(access.bits(), file);
    // SAFETY: `rule` has the layout of `landlock_path_beneath_attr`, which is rule type 1.
    super::spawn::checked(unsafe { libc::syscall(libc::SYS_landlock_add_rule, ruleset, 1u32, &rule, 0u32) })
}
