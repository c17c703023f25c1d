//! Keeps one compiler up for a whole class. Most of a cold compile is the compiler's own start.
//!
//! A request is a list of arguments, and a list of sources. A reply is a list of the exit code and the compiler's words,
//! and a list of the files that it made. A list is a count, then each item's length and bytes. A file is two items: its
//! name and its content.

mod java;
mod python;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Build;
use crate::build::compiler::Reuse;
use crate::build::job::Job;
use crate::build::toolchain::Once;
use crate::language::Shortcut;
use crate::runner::{Finished, Invocation, RunOutcome, RunSpec, Service, WorkingFolder};
use crate::submission::bundle::Bundle;
use crate::support::diagnostic::Result;
use crate::support::file::memory_file_with;
use crate::support::units::{Limits, Size};

/// A source that needs more time or memory is left to the plain command.
const PATIENCE: Duration = Duration::from_secs(20);
const LIFE: Limits = Limits {
    cpu: Duration::from_secs(3600),
    wall: Duration::from_secs(24 * 3600),
    memory: Size::mib(400),
    output: Size::mib(64),
};

/// A server that has been lost this often is not started again.
const MOST_STARTS: u32 = 3;

/// By the command that starts each.
pub type CompileServers = Once<Vec<String>, Arc<CompileServer>>;

/// How a server can stand in for one plain command.
struct StandIn<'a> {
    /// The path of the server's source goes at its end.
    command: Vec<String>,
    /// The name and the text of that source.
    server: (&'static str, &'static str),
    env: Vec<(String, String)>,
    arguments: Vec<&'a str>,
    sources: Vec<&'a Path>,
    /// Starting it takes longer than the plain command does, so this many compiles go without.
    waits_for: usize,
}

#[derive(Default)]
pub struct CompileServer {
    compiles: AtomicUsize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    service: Option<Box<dyn Service>>,
    starts: u32,
}

/// Gives nothing unless the sources compile: only the plain command may refuse them.
pub fn compile(build: &Build, plain: &Job) -> Option<Finished<'static>> {
    let is_possible = build.may_take(Shortcut::CompileServer) && build.builder.runner.keeps_processes_warm();
    // A self-test is there to prove the plain command.
    if !is_possible || build.reuse == Reuse::Never {
        return None;
    }
    let stand_in = java::stand_in(build, plain).or_else(|| python::stand_in(build, plain))?;
    let server = build.builder.shortcuts.compile_servers.get(stand_in.command.clone(), Arc::default);
    if server.compiles.fetch_add(1, Ordering::Relaxed) < stand_in.waits_for {
        return None;
    }
    let request = request(&stand_in, &build.project.bundle)?;
    let mut state = server.state.lock().ok()?;
    if state.service.is_none() && state.starts < MOST_STARTS {
        state.starts += 1;
        state.service = start(build, stand_in);
    }
    let mut service = state.service.take()?;
    let reply =
        service.write_all(&request).and_then(|()| Ok([receive(&mut service)?, receive(&mut service)?]));
    let [ending, made] =
        reply.inspect_err(|error| log::debug!("the compile server is lost: {error}")).ok()?;
    let [code, said] = <[Vec<u8>; 2]>::try_from(ending).ok()?;
    // Any other code means that the compiler itself has failed, and it may have been left in a bad way.
    if code == b"0" || code == b"1" {
        state.service = Some(service);
    }
    if code != b"0" {
        return None;
    }
    let mut folder = build.project.bundle.clone();
    for [name, content] in made.as_chunks().0 {
        let name = Path::new(str::from_utf8(name).ok()?);
        name.components().all(|part| matches!(part, Component::Normal(_))).then_some(())?;
        folder.files.insert(name.into(), content.clone());
    }
    log::debug!("the compile server has compiled it");
    Some(Finished { outcome: RunOutcome::of_success(said), folder: Some(Box::new(folder)) })
}

fn start(build: &Build, stand_in: StandIn) -> Option<Box<dyn Service>> {
    let (name, text) = stand_in.server;
    let mut source = Bundle::default();
    source.files.insert(name.into(), text.into());
    let folder = build.builder.store(&source).ok()?;
    let argv = stand_in.command.into_iter().map(Into::into).chain([folder.join(name).into()]);
    let spec = RunSpec { env: stand_in.env, ..RunSpec::new(argv.collect(), LIFE) };
    let started =
        build.builder.runner.start_service(&Invocation::new(spec, &build.view_with([folder])), PATIENCE);
    started.inspect_err(|error| log::debug!("the compile server does not start: {error}")).ok()
}

fn request(stand_in: &StandIn, bundle: &Bundle) -> Option<Vec<u8>> {
    let arguments = stand_in.arguments.iter().map(|word| word.as_bytes()).collect();
    let mut sources = Vec::new();
    for &name in &stand_in.sources {
        sources.extend([name.to_str()?.as_bytes(), bundle.files.get(name)?]);
    }
    let mut message = Vec::new();
    for list in [arguments, sources] {
        message.extend(u32::try_from(list.len()).ok()?.to_be_bytes());
        for item in list {
            message.extend(u32::try_from(item.len()).ok()?.to_be_bytes());
            message.extend(item);
        }
    }
    Some(message)
}

fn receive(server: &mut impl Read) -> io::Result<Vec<Vec<u8>>> {
    let mut items = Vec::new();
    for _ in 0..receive_number(server)? {
        let mut item = vec![0; receive_number(server)?];
        server.read_exact(&mut item)?;
        items.push(item);
    }
    Ok(items)
}

/// Should a runtime print a warning among the replies, its letters would read as a huge number.
fn receive_number(server: &mut impl Read) -> io::Result<usize> {
    let mut bytes = [0; 4];
    server.read_exact(&mut bytes)?;
    let number = u32::from_be_bytes(bytes);
    if u64::from(number) > LIFE.output.0 {
        Err(io::ErrorKind::InvalidData.into())
    } else {
        Ok(number as usize)
    }
}

/// Stands for the folder that the plain command would have left.
impl WorkingFolder for Bundle {
    fn open(&self, name: &Path) -> Result<Option<File>> {
        self.files.get(name).map(|bytes| memory_file_with(bytes)).transpose()
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        Ok(self.files.keys().cloned().collect())
    }
}
