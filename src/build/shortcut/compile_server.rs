//! Keeps one `javac` up for a whole class. Most of a cold compile is the compiler's own start.
//!
//! `CompileServer.java` is its other side, and describes the messages.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Build, starts};
use crate::build::bundle::Bundle;
use crate::build::compiler::Reuse;
use crate::build::job::Job;
use crate::build::language::Shortcut;
use crate::runner::{Finished, Invocation, RunOutcome, RunSpec, Service, WorkingFolder};
use crate::support::diagnostic::Result;
use crate::support::file::{RealPath, memory_file_with};
use crate::support::units::{Limits, Size};

/// A source that needs more time or memory is left to the plain command.
const PATIENCE: Duration = Duration::from_secs(20);
const HEAP: &str = "-Xmx192m";
const LIFE: Limits = Limits {
    cpu: Duration::from_secs(3600),
    wall: Duration::from_secs(24 * 3600),
    memory: Size::mib(400),
    output: Size::mib(64),
};

/// A server that has been lost this often is not started again.
const MOST_STARTS: u32 = 3;

#[derive(Default)]
pub struct CompileServer {
    /// Starting it takes longer than one compile, so the first goes without.
    has_compiled: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    service: Option<Box<dyn Service>>,
    starts: u32,
}

/// Gives nothing unless the sources compile: only the plain command may refuse them.
pub fn compile(build: &Build, plain: &Job) -> Option<Finished<'static>> {
    let server = &build.builder.shortcuts.compile_server;
    let is_possible = build.may_take(Shortcut::CompileServer) && build.builder.runner.keeps_processes_warm();
    // A self-test is there to prove the plain command.
    let is_self_test = build.reuse == Reuse::Never;
    if !is_possible
        || is_self_test
        || !runs_no_code(build, plain)
        || !server.has_compiled.swap(true, Ordering::Relaxed)
    {
        return None;
    }
    let request = request(build, plain)?;
    let mut state = server.state.lock().ok()?;
    if state.service.is_none() && state.starts < MOST_STARTS {
        state.starts += 1;
        state.service = start(build, plain);
    }
    let mut service = state.service.take()?;
    let reply =
        service.write_all(&request).and_then(|()| Ok([receive(&mut service)?, receive(&mut service)?]));
    let [ending, classes] =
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
    for [name, class] in classes.as_chunks().0 {
        let name = Path::new(str::from_utf8(name).ok()?);
        name.components().all(|part| matches!(part, Component::Normal(_))).then_some(())?;
        folder.files.insert(name.into(), class.clone());
    }
    log::debug!("the compile server has compiled it");
    Some(Finished { outcome: RunOutcome::of_success(said), folder: Some(Box::new(folder)) })
}

/// `javac` runs processors and plug-ins that it finds among compiled classes, so it must have none within reach.
fn runs_no_code(build: &Build, plain: &Job) -> bool {
    let project = build.project;
    let is_source = |word: &&String| word.ends_with(".java");
    let mut options = plain.command.iter().skip(1).filter(|word| !is_source(word));
    starts(&plain.command, "javac")
        && plain.command.iter().any(|word| word == "-proc:none")
        && !options.any(|option| option.contains(['/', '@']) || option.starts_with("-Xplugin"))
        && !class_path(plain).split(':').any(|entry| entry.starts_with('/'))
        && !project.bundle.files.keys().any(|name| project.language.is_library(name))
}

fn class_path(plain: &Job) -> &str {
    plain.env.iter().find(|(name, _)| name == "CLASSPATH").map_or(".", |(_, path)| path)
}

/// The server is run from its source, by the JVM that belongs to this `javac`, with the same flags.
fn start(build: &Build, plain: &Job) -> Option<Box<dyn Service>> {
    let mut source = Bundle::default();
    source.files.insert("CompileServer.java".into(), include_str!("CompileServer.java").into());
    let folder = build.builder.store(&source).ok()?;
    let mut argv = vec![Path::new(&plain.command[0]).real().ok()?.with_file_name("java").into_os_string()];
    argv.extend(plain.command.iter().filter_map(|word| word.strip_prefix("-J")).map(Into::into));
    argv.extend([HEAP.into(), folder.join("CompileServer.java").into()]);
    let mut spec = RunSpec::new(argv, LIFE);
    spec.env = plain.env.iter().filter(|(name, _)| name != "CLASSPATH").cloned().collect();
    let started =
        build.builder.runner.start_service(&Invocation::new(spec, &build.view_with([folder])), PATIENCE);
    started.inspect_err(|error| log::debug!("the compile server does not start: {error}")).ok()
}

fn request(build: &Build, plain: &Job) -> Option<Vec<u8>> {
    let mut arguments = vec!["-classpath".as_bytes(), class_path(plain).as_bytes()];
    arguments.extend(plain.command[1..].iter().filter(|word| !word.starts_with("-J")).map(String::as_bytes));
    let mut sources = Vec::new();
    for (name, text) in &build.project.bundle.files {
        if name.extension().is_some_and(|extension| extension == "java") {
            sources.extend([name.to_str()?.as_bytes(), text]);
        }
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

/// Should the JVM print a warning among the replies, its letters would read as a huge number.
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
