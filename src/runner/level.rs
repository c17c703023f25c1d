//! The levels of isolation, and why one may not be had.

use std::fmt;

use crate::support::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Namespaces,
    Landlock,
    Limits,
}

impl Level {
    /// The strongest first.
    pub const ALL: [Self; 3] = [Self::Namespaces, Self::Landlock, Self::Limits];

    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Limits => "limits",
        }
    }

    pub fn protection(self) -> &'static str {
        match self {
            Self::Namespaces => "your files, the answers, the network and other processes are out of sight",
            Self::Landlock => {
                "your files, the answers, the network and other processes are out of reach, \
                 but file names and sizes are visible"
            }
            Self::Limits => {
                "time, memory and output are limited, but a program can read the answers, \
                 change your files and use the network"
            }
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The level in force, and why each stronger one is not.
#[derive(Clone, Debug)]
pub struct Isolation {
    pub level: Level,
    pub refusals: Vec<Refusal>,
}

impl Isolation {
    /// The one warning that a fallback deserves.
    pub fn warning(&self) -> Option<Diagnostic> {
        let remedy = self.refusals.first()?.remedy();
        let causes = Refusal::list(&self.refusals);
        let level = self.level;
        Some(Diagnostic::new(format!("{causes}; using `{level}`: {}", level.protection())).help(remedy))
    }
}

/// A level that this machine refused.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub level: Level,
    /// The step that failed, and the system's error.
    pub cause: String,
}

impl Refusal {
    pub(super) fn list(refusals: &[Self]) -> String {
        let describe =
            |Self { level, cause }: &Self| format!("isolation by `{level}` is not available: {cause}");
        refusals.iter().map(describe).collect::<Vec<_>>().join("; ")
    }

    pub fn remedy(&self) -> &'static str {
        let is = |setting: &str, value: &str| {
            std::fs::read_to_string(format!("/proc/sys/{setting}")).is_ok_and(|text| text.trim() == value)
        };
        match self.level {
            Level::Namespaces if is("kernel/apparmor_restrict_unprivileged_userns", "1") => {
                "AppArmor restricts user namespaces here; \
                 `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` allows them"
            }
            Level::Namespaces if is("kernel/unprivileged_userns_clone", "0") => {
                "`sudo sysctl kernel.unprivileged_userns_clone=1` allows user namespaces"
            }
            Level::Namespaces if is("user/max_user_namespaces", "0") => {
                "`sudo sysctl user.max_user_namespaces=10000` allows user namespaces"
            }
            Level::Namespaces if is_proc_masked() => {
                "in a container, allow user namespaces in its seccomp profile, and unmask /proc: \
                 `--security-opt systempaths=unconfined` for Docker, `--security-opt unmask=ALL` for Podman"
            }
            Level::Namespaces => {
                "it needs Linux 5.14 or later (WSL 2, not WSL 1) and user namespaces, allowed by AppArmor \
                 or by the container's seccomp profile"
            }
            Level::Landlock => "it needs Linux 5.13 or later, with `landlock` in the kernel's `lsm=` list",
            Level::Limits => "it needs Linux 5.3 or later, /proc, /bin/sh and a writable $TMPDIR",
        }
    }
}

/// Containers cover parts of `/proc` with other mounts. The kernel then refuses to mount a new one.
fn is_proc_masked() -> bool {
    let mounts = std::fs::read_to_string("/proc/self/mounts").unwrap_or_default();
    let mut places = mounts.lines().filter_map(|line| line.split(' ').nth(1));
    places.any(|place| place.starts_with("/proc/") && place != "/proc/sys/fs/binfmt_misc")
}
