//! How to get a level of isolation that this machine refused.

use crate::runner::Level;

pub fn remedy(level: Level) -> &'static str {
    let is = |setting: &str, value: &str| {
        std::fs::read_to_string(format!("/proc/sys/{setting}")).is_ok_and(|text| text.trim() == value)
    };
    match level {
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

/// Containers cover parts of `/proc` with other mounts. The kernel then refuses to mount a new one.
fn is_proc_masked() -> bool {
    let mounts = std::fs::read_to_string("/proc/self/mounts").unwrap_or_default();
    let mut places = mounts.lines().filter_map(|line| line.split(' ').nth(1));
    places.any(|place| place.starts_with("/proc/") && place != "/proc/sys/fs/binfmt_misc")
}
