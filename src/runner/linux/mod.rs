//! The runner for Linux, which confines programs.
//!
//! It keeps a few launchers: small processes, each this binary re-executed, which set up their confinement once
//! and then start one program after another.

mod connection;
mod disk;
mod files;
mod launcher;
mod launcher_log;
mod machine;
mod own_input;
mod pair;
mod remedy;
mod service;
mod shortage;
mod terminal;
mod users;
mod wire;

use std::fs::File;
use std::ops::{Deref, DerefMut};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

pub use connection::LAUNCHER_COMMAND;
pub use disk::spool;
pub use launcher::serve;
pub use machine::{physical_cores, stack_ceiling};

use self::connection::Launcher;
use self::files::FolderHandle;
use self::service::Served;
use self::terminal::Terminal;
use super::{
    Finished, Invocation, Isolation, Level, Pair, PairOutcome, Refusal, RunOutcome, Runner, Service, View,
    WorkingFolder, dialogue,
};
use crate::support::Cancel;
use crate::support::diagnostic::Result;
use crate::support::file::rewound;

pub struct Sandbox {
    isolation: Isolation,
    idle: Mutex<Vec<Launcher>>,
}

impl Sandbox {
    /// Tries the level asked for, or else each from the strongest, by running a program in it.
    pub fn start(wanted: Option<Level>) -> Result<Self> {
        let mut refusals = Vec::new();
        for level in Level::ALL.into_iter().filter(|&level| wanted.is_none_or(|wanted| wanted == level)) {
            match Launcher::start(level, false).and_then(Launcher::self_test) {
                Ok(launcher) => {
                    log::debug!("isolation by `{level}` works");
                    return Ok(Self {
                        isolation: Isolation { level, refusals },
                        idle: Mutex::new(vec![launcher]),
                    });
                }
                Err(cause) => {
                    log::debug!("isolation by `{level}` is not available: {}", cause.message);
                    refusals.push(Refusal { level, cause: cause.message, remedy: remedy::remedy(level) });
                }
            }
        }
        Err(Refusal::of_all(&refusals))
    }

    /// A launcher for a program. One that has its view already is the cheapest.
    fn lease(&self, program: &Invocation) -> Result<Lease<'_>> {
        let view = &program.view;
        let is_warm = program.spec.shares_warmth();
        let found = self.idle.lock().ok().and_then(|mut idle| {
            // Checkers and shared warm processes keep launchers of their own, so that two views do not displace each
            // other every test.
            let is_alike = |it: &Launcher| it.view().trusted == view.trusted && it.is_warm() == is_warm;
            let same = idle.iter().rposition(|launcher| is_alike(launcher) && launcher.sees(view));
            same.or_else(|| idle.iter().position(is_alike)).map(|index| idle.remove(index))
        });
        let mut launcher = match found {
            Some(launcher) => launcher,
            None => Launcher::start(self.isolation.level, view.trusted)?,
        };
        launcher.show(view);
        Ok(Lease { sandbox: self, launcher: Some(launcher) })
    }

    /// A launcher with the program's working folder filled.
    fn stage(&self, program: &Invocation) -> Result<Staged<'_>> {
        let mut launcher = self.lease(program)?;
        if program.files.is_empty() && !program.keeps_folder {
            return Ok(Staged { launcher, folder: None });
        }
        let folder = launcher.folder()?;
        for (name, content) in &program.files {
            folder.place(name, content)?;
        }
        Ok(Staged { launcher, folder: Some(folder).filter(|_| program.keeps_folder) })
    }
}

impl Runner for Sandbox {
    fn run(
        &self,
        program: &Invocation,
        stdin: &File,
        stdout: Option<&File>,
        cancel: &Cancel,
    ) -> Result<Finished<'_>> {
        let mut staged = self.stage(program)?;
        let outcome = staged.launcher.run(&program.spec, rewound(stdin)?, stdout, cancel)?;
        Ok(staged.with_outcome(outcome))
    }

    fn has_terminal(&self) -> bool {
        true
    }

    fn run_on_terminal(
        &self,
        program: &Invocation,
        input: &[u8],
        stdout: &File,
        cancel: &Cancel,
    ) -> Result<Finished<'_>> {
        let terminal = Terminal::open(self.isolation.level)?;
        let mut staged = self.stage(program)?;
        staged.launcher.begin_on_terminal(&program.spec, &terminal, input, stdout);
        let outcome = staged.launcher.finish(cancel)?;
        Ok(staged.with_outcome(outcome))
    }

    fn run_attached(
        &self,
        program: &Invocation,
        stdin: Option<&File>,
        cancel: &Cancel,
    ) -> Result<Finished<'_>> {
        let stdin = match stdin {
            Some(file) => rewound(file)?,
            None => &own_input::open()?,
        };
        let mut staged = self.stage(program)?;
        staged.launcher.begin_attached(&program.spec, stdin.as_fd());
        let outcome = staged.launcher.finish(cancel)?;
        Ok(staged.with_outcome(outcome))
    }

    fn run_pair(&self, pair: &Pair, cancel: &Cancel) -> Result<PairOutcome<'_>> {
        let interactor = self.stage(&pair.interactor)?;
        dialogue::run(pair, self.stage(&pair.solution)?, interactor, cancel)
    }

    fn keeps_processes_warm(&self) -> bool {
        self.isolation.level != Level::Limits
    }

    fn start_service(&self, program: &Invocation, patience: Duration) -> Result<Box<dyn Service>> {
        Ok(Box::new(Served::start(self.isolation.level, program, patience)?))
    }

    fn isolation(&self) -> &Isolation {
        &self.isolation
    }

    fn lends_reading(&self, view: &View) -> bool {
        let level = self.isolation.level;
        launcher::is_root() && !users::are_apart(level) && view.needs_privilege(level)
    }

    fn can_hide(&self, path: &Path) -> bool {
        let level = self.isolation.level;
        level != Level::Limits || (users::are_apart(level) && users::is_closed(path))
    }
}

/// A launcher that is set up for one run.
struct Staged<'a> {
    launcher: Lease<'a>,
    /// Present if it is to be read after the run.
    folder: Option<FolderHandle>,
}

impl<'a> Staged<'a> {
    fn with_outcome(self, outcome: RunOutcome) -> Finished<'a> {
        let Some(folder) = self.folder else { return Finished { outcome, folder: None } };
        Finished { outcome, folder: Some(Box::new(KeptFolder { folder, _launcher: self.launcher })) }
    }
}

/// The launcher empties the folder for its next run, so it is not lent again while this lasts.
struct KeptFolder<'a> {
    folder: FolderHandle,
    _launcher: Lease<'a>,
}

impl WorkingFolder for KeptFolder<'_> {
    fn open(&self, name: &Path) -> Result<Option<File>> {
        self.folder.open(name)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        self.folder.files()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // Dropping a launcher waits for it. Telling all of them first lets them clean up at the same time.
        for launcher in self.idle.get_mut().into_iter().flatten() {
            launcher.hang_up();
        }
    }
}

/// A launcher on loan. It goes back when dropped, unless it broke.
struct Lease<'a> {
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
