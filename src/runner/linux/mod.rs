//! The runner for Linux, which confines programs.
//!
//! It keeps a few launchers: small processes, each this binary re-executed, which set up their confinement once
//! and then start one program after another.

mod connection;
mod files;
mod launcher;
mod wire;

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

pub use connection::{HELPER_COMMAND, Launcher};
pub use files::{Folder, ensure_room, memory_file, seal, spool};
pub use launcher::{MAX_TASKS, serve};

use super::{Level, Refusal, View};
use crate::support::diagnostic::{Diagnostic, Result};

pub struct Sandbox {
    pub level: Level,
    /// Why each stronger level is not in force.
    pub refusals: Vec<Refusal>,
    idle: Mutex<Vec<Launcher>>,
}

impl Sandbox {
    /// Tries the level asked for, or else each from the strongest, by running a program in it.
    pub fn start(wanted: Option<Level>) -> Result<Self> {
        let mut refusals = Vec::new();
        for level in Level::ALL.into_iter().filter(|&level| wanted.is_none_or(|wanted| wanted == level)) {
            match Launcher::start(level).and_then(Launcher::tried) {
                Ok(launcher) => return Ok(Self { level, refusals, idle: Mutex::new(vec![launcher]) }),
                Err(cause) => refusals.push(Refusal { level, cause: cause.message }),
            }
        }
        let remedy = refusals.first().map(Refusal::remedy).unwrap_or_default();
        Err(Diagnostic::new(Refusal::list(&refusals)).help(remedy))
    }

    /// The one warning that a fallback deserves.
    pub fn warning(&self) -> Option<Diagnostic> {
        let remedy = self.refusals.first()?.remedy();
        let (causes, level) = (Refusal::list(&self.refusals), self.level);
        Some(Diagnostic::new(format!("{causes}; using `{level}`: {}", level.protection())).help(remedy))
    }

    /// A launcher for programs that see `view`. One that has that view already is the cheapest.
    pub fn launcher(&self, view: &Arc<View>) -> Result<Lease<'_>> {
        let found = self.idle.lock().ok().and_then(|mut idle| {
            let same = idle.iter().rposition(|launcher| Arc::ptr_eq(launcher.view(), view));
            // Checkers keep launchers of their own, so that two views do not displace each other every test.
            let alike = || idle.iter().position(|launcher| launcher.view().trusted == view.trusted);
            same.or_else(alike).map(|index| idle.remove(index))
        });
        let mut launcher = found.map_or_else(|| Launcher::start(self.level), Ok)?;
        launcher.show(view);
        Ok(Lease { sandbox: self, launcher: Some(launcher) })
    }

    /// Whether working folders lie on a disk, which others can fill.
    pub fn works_on_disk(&self) -> bool {
        self.level != Level::Namespaces
    }

    /// Whether a program that sees `view` keeps root's right to read, having no other way to its toolchain.
    pub fn lends_reading(&self, view: &View) -> bool {
        launcher::is_root() && view.needs_privilege(self.level)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // Told together, they end together.
        self.idle.get_mut().into_iter().flatten().for_each(|launcher| launcher.hang_up());
    }
}

/// A launcher on loan. It goes back when dropped, unless it broke.
pub struct Lease<'a> {
    sandbox: &'a Sandbox,
    launcher: Option<Launcher>,
}

impl Deref for Lease<'_> {
    type Target = Launcher;

    fn deref(&self) -> &Launcher {
        self.launcher.as_ref().expect("taken only on drop")
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Launcher {
        self.launcher.as_mut().expect("taken only on drop")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(launcher) = self.launcher.take().filter(Launcher::is_ready)
            && let Ok(mut idle) = self.sandbox.idle.lock()
        {
            idle.push(launcher);
        }
    }
}
