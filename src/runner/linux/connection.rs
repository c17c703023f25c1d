//! The judge's end of one launcher process.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::files::FolderHandle;
use super::launcher::{FORCED_ABI, PLAIN_USER, VERBOSE};
use super::launcher_log::LauncherLog;
use super::shortage::EndedRun;
use super::terminal::Terminal;
use super::users;
use super::wire::{self, Reply, Request};
use crate::runner::{Ending, Hidden, Level, RunOutcome, RunSpec, View};
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::memory_file;
use crate::support::text::escape_text;
use crate::support::units::{Limits, Size};

/// The hidden first argument that makes this binary a launcher.
pub const LAUNCHER_COMMAND: &str = "__launcher";

/// The only variables that a launcher inherits.
const INHERITED: [&str; 2] = ["TMPDIR", FORCED_ABI];

/// How soon a cancellation is noticed.
const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

pub struct Launcher {
    process: Child,
    socket: UnixStream,
    log: LauncherLog,
    /// The name of its folder in `$TMPDIR`, at the levels that need one.
    scratch: String,
    view: Arc<View>,
    /// Whether it owes a reply, or has failed. Either way it cannot be lent again.
    busy: bool,
    /// What it was last told to run.
    running: Option<RunSpec>,
}

impl Launcher {
    /// If `trusted`, it is for the author's programs.
    pub(super) fn start(level: Level, trusted: bool) -> Result<Self> {
        let (socket, theirs) = UnixStream::pair().map_err(broken)?;
        let scratch = format!("judge-{:016x}", fastrand::u64(..));
        let log = LauncherLog::new()?;
        let process = Command::new("/proc/self/exe")
            .arg0("judge")
            .args([LAUNCHER_COMMAND, level.name(), &scratch])
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs(LauncherLog::is_wanted().then_some((VERBOSE, "1")))
            .envs(users::of_launcher(level, trusted).map(|user| (PLAIN_USER, user.to_string())))
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(log.writer().map_err(broken)?)
            .spawn()
            .map_err(broken)?;
        Ok(Self { process, socket, log, scratch, view: Arc::default(), busy: false, running: None })
    }

    /// Proves that programs run in it.
    pub(super) fn self_test(mut self) -> Result<Self> {
        let time = Duration::from_secs(30);
        let size = Size::mib(256);
        let limits = Limits { cpu: time, wall: time, memory: size, output: size };
        let mut spec = RunSpec::new(["/bin/sh", "-c", ":"].map(Into::into).into(), limits);
        // It writes nothing, so a full disk is no reason to give up the level.
        spec.folder = Size(0);
        self.show(&Arc::new(View::new([], Hidden::NOTHING)));
        let outcome = self.run(&spec, &memory_file()?, None, &Cancel::default())?;
        if !outcome.succeeded() {
            let ending = outcome.ending;
            let stderr = escape_text(outcome.stderr);
            return Err(Diagnostic::new(format!("cannot run /bin/sh: it {ending} {stderr}")));
        }
        Ok(self)
    }

    pub(super) fn view(&self) -> &Arc<View> {
        &self.view
    }

    pub(super) fn sees(&self, view: &Arc<View>) -> bool {
        Arc::ptr_eq(&self.view, view) || self.view == *view
    }

    /// Whether its last run has left a warm process that other programs can use.
    pub(super) fn is_warm(&self) -> bool {
        self.running.as_ref().is_some_and(RunSpec::shares_warmth)
    }

    pub(super) fn is_ready(&self) -> bool {
        !self.busy
    }

    /// Sets what the programs that it runs from here on can read.
    pub(super) fn show(&mut self, view: &Arc<View>) {
        if !self.sees(view) {
            self.view = view.clone();
            self.tell(&Request::Show(View::clone(view)), &[]);
        }
    }

    /// The empty working folder of the next run: to put files in before it, and to take files from after it.
    pub fn folder(&mut self) -> Result<FolderHandle> {
        self.busy = true;
        self.tell(&Request::Prepare, &[]);
        let (_, mut files) = self.reply()?;
        self.busy = false;
        files
            .pop()
            .map(FolderHandle::new)
            .ok_or_else(|| Diagnostic::new("the sandbox gave no working folder"))
    }

    /// With no `stdout`, standard output joins standard error.
    pub fn run(
        &mut self,
        spec: &RunSpec,
        stdin: &File,
        stdout: Option<&File>,
        cancel: &Cancel,
    ) -> Result<RunOutcome> {
        self.begin(spec, stdin.as_fd(), stdout.map(AsFd::as_fd));
        self.finish(cancel)
    }

    /// Starts a program without waiting for it. `finish` gives its outcome.
    pub fn begin(&mut self, spec: &RunSpec, stdin: BorrowedFd, stdout: Option<BorrowedFd>) {
        let files: Vec<_> = [stdin].into_iter().chain(stdout).collect();
        self.ask_to_run(spec, &Request::Run(spec.clone()), &files);
    }

    pub fn begin_attached(&mut self, spec: &RunSpec, stdin: BorrowedFd) {
        let (stdout, stderr) = (io::stdout(), io::stderr());
        self.ask_to_run(spec, &Request::Run(spec.clone()), &[stdin, stdout.as_fd(), stderr.as_fd()]);
    }

    pub fn begin_on_terminal(&mut self, spec: &RunSpec, terminal: &Terminal, input: &[u8], stdout: &File) {
        let files = [terminal.slave.as_fd(), stdout.as_fd(), terminal.master.as_fd()];
        self.ask_to_run(spec, &Request::RunOnTerminal(spec.clone(), input.to_vec()), &files);
    }

    fn ask_to_run(&mut self, spec: &RunSpec, request: &Request, files: &[BorrowedFd]) {
        log::debug!("launcher {} runs {:?}, limited to {:?}", self.process.id(), spec.argv, spec.limits);
        self.busy = true;
        self.running = Some(spec.clone());
        self.tell(request, files);
    }

    pub fn finish(&mut self, cancel: &Cancel) -> Result<RunOutcome> {
        loop {
            if let Some(outcome) = self.next(cancel)? {
                return Ok(outcome);
            }
        }
    }

    /// Waits until the running program has ended, or has done all it can without more input (`None`).
    pub fn settle(&mut self, cancel: &Cancel) -> Result<Option<RunOutcome>> {
        self.tell(&Request::Settle, &[]);
        self.next(cancel)
    }

    /// Ends the running program. `finish` then gives its outcome.
    pub fn stop(&self) {
        self.tell(&Request::Stop, &[]);
    }

    /// Waits until one of `launchers` has news, and says which.
    pub fn first<const N: usize>(launchers: [&Self; N], cancel: &Cancel) -> Result<usize> {
        let mut sockets = launchers.map(|launcher| PollFd::new(&launcher.socket, PollFlags::IN));
        while !cancel.is_cancelled() {
            let _ = poll(&mut sockets, Some(&PATIENCE));
            if let Some(index) = sockets.iter().position(|socket| !socket.revents().is_empty()) {
                return Ok(index);
            }
        }
        Err(Diagnostic::new("interrupted"))
    }

    /// The launcher kills what it runs, cleans up and exits. It does the same when the judge is killed.
    pub(super) fn hang_up(&self) {
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
    }

    fn next(&mut self, cancel: &Cancel) -> Result<Option<RunOutcome>> {
        Self::first([self], cancel)?;
        let Reply::Ended(outcome, disk) = self.reply()?.0 else { return Ok(None) };
        log::debug!(
            "launcher {}: the program {} after {:?} ({:?} of CPU time), in {}; limit broken: {:?}",
            self.process.id(),
            outcome.ending,
            outcome.wall,
            outcome.cpu,
            outcome.memory,
            outcome.stop
        );
        self.busy = false;
        if let Some(spec) = &self.running {
            let answers_by_exit_code = self.view.trusted;
            EndedRun { spec, outcome: &outcome, disk: &disk, answers_by_exit_code }.rule_out_shortage()?;
        }
        Ok(Some(outcome))
    }

    /// A launcher that cannot be told has ended, and `reply` will say why.
    fn tell(&self, request: &Request, files: &[BorrowedFd]) {
        if wire::send(&self.socket, request, files).is_err() {
            let _ = self.socket.shutdown(std::net::Shutdown::Write);
        }
    }

    fn reply(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        let (reply, files) = wire::receive(&self.socket).map_err(|error| self.last_words(error))?;
        self.log.pass_on(self.process.id());
        match reply {
            Reply::Failed(cause) => Err(Diagnostic::new(cause)),
            reply => Ok((reply, files)),
        }
    }

    /// Explains why no reply came. If the launcher has died, `error` only says that its socket is closed.
    fn last_words(&mut self, error: io::Error) -> Diagnostic {
        if !matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset) {
            return broken(error);
        }
        let ending = match self.process.wait() {
            Ok(status) => {
                status.signal().map_or(Ending::Exited(status.code().unwrap_or(0)), Ending::Signalled)
            }
            Err(error) => return broken(error),
        };
        let words = self.log.unread().split_whitespace().collect::<Vec<_>>().join(" ");
        let said = if words.is_empty() { words } else { format!(", saying: {}", escape_text(words)) };
        Diagnostic::new(format!("the sandbox's launcher {ending}{said}"))
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.hang_up();
        let _ = self.process.wait();
        // Having given up root, it could empty its folder but perhaps not remove it.
        let _ = std::fs::remove_dir(std::env::temp_dir().join(&self.scratch));
    }
}

fn broken(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("the sandbox's launcher failed: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launcher_that_crashes_is_quoted() {
        let (socket, theirs) = UnixStream::pair().unwrap();
        let log = LauncherLog::new().unwrap();
        let mut crashing = Command::new("sh");
        crashing.args(["-c", "printf 'it panicked\\nbadly\\n' >&2; exit 101"]);
        let process = crashing.stdin(OwnedFd::from(theirs)).stderr(log.writer().unwrap()).spawn().unwrap();
        drop(crashing);
        let scratch = "judge-none".into();
        let mut launcher =
            Launcher { process, socket, log, scratch, view: Arc::default(), busy: false, running: None };
        let message = launcher.folder().err().unwrap().message;
        assert_eq!(message, "the sandbox's launcher exited with code 101, saying: it panicked badly");
    }
}
