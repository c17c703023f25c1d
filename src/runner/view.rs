//! What a program may read. Where an exposed path and a hidden one both hold a file, the deeper one decides.

use crate::support::file::{Identity, RealPath, identity};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Hidden;

/// Programs and libraries. Homes, `/opt`, `/srv`, `/var` and the rest of `/etc` are not here.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/gnu/store",
    "/etc/alternatives",
    "/etc/ld.so.cache",
];

/// The parts of an installation prefix that a toolchain needs.
const PREFIX_PARTS: &[&str] = &["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    // Not `PathBuf`, which serde takes only when it is UTF-8.
    exposed: Vec<OsString>,
    hidden: Vec<OsString>,
    /// Of what is exposed. A folder that was removed and made again makes another view, though its path is the same.
    #[serde(skip)]
    identities: Vec<Option<Identity>>,
    /// Whether it is for an author's program, such as a checker.
    pub trusted: bool,
}

impl View {
    /// The system's programs and libraries, and `exposed`, without `hidden`.
    pub fn new(exposed: impl IntoIterator<Item = PathBuf>, hidden: &Hidden) -> Self {
        let exposed = with_real_paths(SYSTEM.iter().map(PathBuf::from).chain(exposed));
        // Some system accounts have `/bin` for a home, and a problem's folder may hold a link to an interpreter.
        let is_system = |path: &Path| SYSTEM.iter().any(|system| path == Path::new(system));
        let needed = exposed.iter().filter(|(path, real)| is_system(path) || real.is_file());
        let needed: BTreeSet<PathBuf> = needed.map(|(_, real)| real.clone()).collect();
        let narrow = |(path, real): (PathBuf, PathBuf)| {
            // A prefix that is also a problem's folder, a home or like `~/.local` holds more than a toolchain.
            if (hidden.contains(&real) && !needed.contains(&real)) || is_dotted(&real) {
                with_real_paths(PREFIX_PARTS.iter().map(|part| path.join(part)))
            } else {
                vec![(path, real)]
            }
        };
        let exposed: Vec<_> = exposed.into_iter().flat_map(narrow).collect();
        // What lies apart from all that is exposed cannot be seen anyway.
        let mut nearby = BTreeSet::new();
        for (_, real) in &exposed {
            let related = hidden.around(real).chain(hidden.within(real));
            nearby.extend(related.filter(|path| !needed.contains(*path)).map(OsString::from));
        }
        Self {
            identities: exposed.iter().map(|(_, real)| identity(real)).collect(),
            exposed: exposed.into_iter().map(|(path, _)| path.into()).collect(),
            hidden: nearby.into_iter().collect(),
            trusted: false,
        }
    }
}

/// Only Linux enforces a view.
#[cfg(target_os = "linux")]
impl View {
    /// As given: they may lead through links.
    pub(super) fn exposed(&self) -> impl Iterator<Item = &Path> {
        self.exposed.iter().map(Path::new)
    }

    /// The real paths at which visibility changes, parents first, each with whether it becomes visible.
    pub(super) fn boundaries(&self) -> Vec<(PathBuf, bool)> {
        let exposed = self.exposed().filter_map(|path| path.real().ok()).map(|path| (path, true));
        let all: std::collections::BTreeMap<_, _> =
            exposed.chain(self.hidden.iter().map(|path| (path.into(), false))).collect();
        let inherited = |path: &Path| path.ancestors().skip(1).find_map(|above| all.get(above).copied());
        let changes = all.iter().filter(|&(path, &visible)| visible != inherited(path).unwrap_or(false));
        changes.map(|(path, &visible)| (path.clone(), visible)).collect()
    }

    /// Whether something exposed is closed to a user who owns nothing. In a namespace the folders above it are
    /// made anew, so their permissions do not matter.
    pub(super) fn needs_privilege(&self, level: super::Level) -> bool {
        use std::os::unix::fs::PermissionsExt;
        let lacks = |path: &Path, bit| path.metadata().is_ok_and(|meta| meta.permissions().mode() & bit == 0);
        self.exposed().any(|path| {
            let real = path.real().unwrap_or_default();
            let mut way = path.ancestors().skip(1).chain(real.ancestors().skip(1));
            lacks(path, 0o004)
                || (level != super::Level::Namespaces && way.any(|folder| lacks(folder, 0o001)))
        })
    }
}

/// Those that exist, each once, and each with its real path. Resolving them is most of the cost of a view.
fn with_real_paths(paths: impl Iterator<Item = PathBuf>) -> Vec<(PathBuf, PathBuf)> {
    let paths: BTreeSet<PathBuf> = paths.collect();
    paths.into_iter().filter_map(|path| path.real().ok().map(|real| (path, real))).collect()
}

/// Whether it is a prefix like `~/.local` or `~/.cargo`, where private data lies beside programs.
fn is_dotted(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        && path.join("bin").is_dir()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_deeper_path_decides() {
        let home = tempfile::tempdir().unwrap();
        let at = |path: &str| home.path().real().unwrap().join(path);
        std::fs::create_dir_all(at("python/problem/venv/lib")).unwrap();
        let exposed = [at("python"), at("python/problem/venv"), at("python/problem/venv/lib")];
        let mut found = View::new(exposed, &Hidden::NOTHING.and([at(""), at("python/problem")])).boundaries();
        found.retain(|(path, _)| path.starts_with(at("python")));
        let wanted = [(at("python"), true), (at("python/problem"), false), (at("python/problem/venv"), true)];
        assert_eq!(found, wanted);
    }

    #[test]
    fn a_view_holds_only_the_hidden_paths_that_bear_on_it() {
        let home = tempfile::tempdir().unwrap();
        let at = |path: &str| home.path().real().unwrap().join(path);
        let secrets = ["a", "a/lib-old", "a/lib/x", "a/lib/y/z", "b"].map(at);
        for secret in &secrets {
            std::fs::create_dir_all(secret).unwrap();
        }
        let view = View::new([at("a/lib")], &Hidden::NOTHING.and(&secrets));
        assert_eq!(view.hidden, ["a", "a/lib/x", "a/lib/y/z"].map(|path| at(path).into_os_string()));
    }
}
