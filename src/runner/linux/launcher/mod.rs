//! The launcher process, which confines itself once and then starts one program after another.

mod capture;
mod folder;
mod footprint;
mod landlock;
mod logger;
mod meter;
mod mounts;
mod namespaces;
mod privileges;
mod seccomp;
mod spawn;
mod supervisor;
mod survey;
mod tree;
mod typist;
mod waiting;
mod warm;
mod watch;

use std::io::ErrorKind;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::ExitCode;

pub use self::landlock::FORCED_ABI;
pub use logger::VERBOSE;
pub use privileges::{NOBODY, PLAIN_USER, is_root};
pub use spawn::MAX_OPEN_FILES;

use self::folder::WorkFolder;
use self::footprint::Footprint;
use self::landlock::Rules;
use self::mounts::Mounts;
use self::supervisor::{Guard, Supervisor};
use self::typist::Typist;
use self::warm::{HeadStart, Warmer};
use super::wire::{self, Reply, Request};
use crate::runner::{Level, RunSpec, View};

/// Errors cross to the judge as text.
type Result<T> = std::result::Result<T, String>;

trait Step<T> {
    /// Names the step that failed. `action` completes "cannot ...".
    fn step(self, action: &str) -> Result<T>;
}

impl<T, E: std::fmt::Display> Step<T> for std::result::Result<T, E> {
    fn step(self, action: &str) -> Result<T> {
        self.map_err(|error| format!("cannot {action}: {error}"))
    }
}

/// Serves the judge, whose socket is standard input, until it hangs up. It may make `scratch` in `$TMPDIR`.
pub fn serve(level: &str, scratch: &str) -> ExitCode {
    spawn::forget_parent();
    logger::start();
    // rustix reads the auxiliary vector on first use. Before Linux 6.4 that takes a file which is soon closed to us.
    let _ = rustix::param::page_size();
    let Some(level) = Level::ALL.into_iter().find(|known| known.name() == level) else {
        return ExitCode::from(2);
    };
    let Ok(socket) = std::io::stdin().as_fd().try_clone_to_owned() else {
        return ExitCode::from(2);
    };
    let socket = UnixStream::from(socket);
    match Launcher::start(level, scratch, &socket).and_then(|mut launcher| launcher.serve(&socket)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            let _ = wire::send(&socket, &Reply::Failed(cause), &[]);
            ExitCode::from(2)
        }
    }
}

/// What keeps a program in.
enum Confinement {
    /// The mounts are made for the first run of a view, and again when a program has changed them.
    Namespaces(Option<Mounts>),
    Landlock(Rules),
    None,
}

struct Launcher {
    level: Level,
    confinement: Confinement,
    view: View,
    warmer: Warmer,
    /// In a namespace it comes and goes with the mounts.
    folder: Option<WorkFolder>,
    /// Whether the judge has been handed the folder for the next run.
    prepared: bool,
    user: privileges::User,
    /// Whether programs keep root's right to read, having no other way to their toolchain.
    lend_reading: bool,
    max_tasks: u64,
    footprint: Footprint,
    supervisor: Option<Supervisor>,
}

impl Launcher {
    /// The confinement that is made once, in order. `spawn` has the steps that each program adds.
    fn start(level: Level, scratch: &str, socket: &UnixStream) -> Result<Self> {
        let root = is_root();
        log::debug!("starting at `{level}`, as {}", if root { "root" } else { "an ordinary user" });
        let mut folder = None;
        if level == Level::Namespaces {
            namespaces::enter(root, socket)?;
        } else {
            folder = Some(WorkFolder::temporary(scratch, root)?);
        }
        let footprint = Footprint::new();
        spawn::leave_terminal()?;
        tree::adopt_orphans()?;
        let user = privileges::give_up(root, level)?;
        let (confinement, supervisor) = match (level, &folder) {
            (Level::Namespaces, _) => {
                // A process can have only one supervisor, and some containers bring their own.
                let supervisor = Supervisor::start(Guard::Namespaces)
                    .inspect_err(|cause| log::debug!("programs will have no Unix sockets: {cause}"));
                (Confinement::Namespaces(None), supervisor.ok())
            }
            (Level::Landlock, Some(folder)) => {
                let rules = Rules::new()?;
                let guard = Guard::Landlock { abi: rules.abi, folder: folder.path().to_owned() };
                (Confinement::Landlock(rules), Some(Supervisor::start(guard)?))
            }
            _ => (Confinement::None, None),
        };
        if level != Level::Limits {
            seccomp::allow_ordinary_calls(level, supervisor.as_ref())?;
        }
        Ok(Self {
            level,
            confinement,
            view: View::default(),
            warmer: Warmer::default(),
            folder,
            prepared: false,
            user,
            lend_reading: false,
            max_tasks: 0,
            footprint,
            supervisor,
        })
    }

    fn serve(&mut self, socket: &UnixStream) -> Result<()> {
        loop {
            let (request, files) = match wire::receive(socket) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(()),
                received => received.step("hear the judge")?,
            };
            match request {
                Request::Show(view) => self.show(view)?,
                Request::Prepare => {
                    let folder = self.prepare()?;
                    folder.open_up()?;
                    wire::send(socket, &Reply::Prepared, &[folder.as_fd()]).step("reply")?;
                    self.prepared = true;
                }
                Request::Run(spec) => self.run(&spec, None, files, socket)?,
                Request::RunOnTerminal(spec, input) => self.run(&spec, Some(&input), files, socket)?,
                // These were meant for a run that has ended since.
                Request::Settle | Request::Stop => {}
            }
        }
    }

    fn show(&mut self, view: View) -> Result<()> {
        self.lend_reading = self.user.can_lend_reading() && view.needs_privilege(self.level);
        self.max_tasks = tree::task_backstop(self.level);
        self.prepared = false;
        self.warmer.cool();
        match &mut self.confinement {
            Confinement::Namespaces(mounts) => *mounts = None,
            Confinement::Landlock(rules) => rules.show(&view)?,
            Confinement::None => {}
        }
        self.view = view;
        Ok(())
    }

    /// Leaves nothing of the last run for the next to find.
    fn prepare(&mut self) -> Result<&mut WorkFolder> {
        if let Confinement::Namespaces(mounts) = &mut self.confinement
            && !mounts.as_ref().is_some_and(Mounts::is_untouched)
        {
            self.warmer.cool();
            *mounts = None;
            let (built, folder) = Mounts::build(&self.view)?;
            *mounts = Some(built);
            self.folder = Some(folder);
        }
        let folder = self.folder.as_mut().ok_or("there is no working folder")?;
        folder.empty()?;
        Ok(folder)
    }

    /// With a text that is to be `typed`, the run is on a terminal.
    fn run(
        &mut self,
        spec: &RunSpec,
        typed: Option<&[u8]>,
        files: Vec<OwnedFd>,
        socket: &UnixStream,
    ) -> Result<()> {
        if !std::mem::take(&mut self.prepared) {
            self.prepare()?;
        }
        let folder = self.folder.as_mut().ok_or("there is no working folder")?;
        folder.limit(spec.folder)?;
        let stderr = capture::Capture::new(spec.stderr_kept, typed.is_some())?;
        let stdin = files.first().ok_or("the run came without its input")?.as_fd();
        let stdout = files.get(1).map(AsFd::as_fd);
        let mut typist = typed.map(|input| Typist::new(input, &files)).transpose()?;
        let printed_to = if typist.is_some() { Some(stdin) } else { stdout };
        let own_stderr = files.get(2).filter(|_| typist.is_none()).map(AsFd::as_fd);
        let rules = match &self.confinement {
            Confinement::Landlock(rules) => Some(rules),
            Confinement::Namespaces(_) | Confinement::None => None,
        };
        let ruleset = rules.map(|rules| rules.for_run(folder.as_fd(), printed_to)).transpose()?;
        self.footprint.shrink();
        let plan = spawn::Plan {
            spec,
            stdio: [stdin, printed_to.unwrap_or(stderr.inlet()), own_stderr.unwrap_or(stderr.inlet())],
            root: matches!(self.confinement, Confinement::Namespaces(_)).then_some(mounts::ROOT),
            folder,
            ruleset: ruleset.as_ref().map(AsFd::as_fd),
            shield: None,
            user: &self.user,
            lend_reading: self.lend_reading,
            max_tasks: self.max_tasks,
        };
        let warm_ruleset = || rules.map(|rules| rules.for_warm_process(folder.as_fd())).transpose();
        // With no supervisor, as at `limits`, a warm process could not be kept safe or its copies followed.
        let copy = self.supervisor.as_ref().and_then(|_| self.warmer.copy(&plan, warm_ruleset));
        let (child, head_start) = match copy {
            Some(copy) => copy,
            None => (spawn::spawn(&plan)?, HeadStart::default()),
        };
        let run = watch::Run { child, spec, stdout, stderr, folder, socket };
        let (mut outcome, disk) = watch::watch(run, typist.as_mut());
        head_start.charge(&mut outcome, spec);
        outcome.waits = typist.map_or(Ok(Vec::new()), Typist::finish)?;
        outcome.refused = self.supervisor.as_ref().and_then(Supervisor::end_run);
        // A pipe's other end must not wait for us to let go of it.
        drop(files);
        wire::send(socket, &Reply::Ended(outcome, disk), &[]).step("reply")
    }
}
