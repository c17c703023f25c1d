//! Has sources parsed in a confined child, so that a crash or a hang costs one file its outline and nothing more.
//!
//! The child is this binary. Each request and each reply is a length, and then that many bytes in postcard's format.

use std::fmt;
use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Dialect, Grammar, Outline, grammar, lexer};
use crate::runner::{Hidden, Invocation, RunSpec, Runner, Service, View};
use crate::support::Cancel;
use crate::support::file::{memory_file, memory_file_with, own_path, rewound};
use crate::support::units::{Limits, Size};

/// The hidden first argument that makes this binary the parser.
pub const PARSER_COMMAND: &str = "__parser";

const MAX_SOURCE: Size = Size::mib(2);
/// For one source.
const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(10),
    wall: Duration::from_secs(10),
    memory: Size::mib(1024),
    output: Size::mib(64),
};
/// A child that stays up is held to the time limit by our patience for each reply.
const LIFE: Duration = Duration::from_secs(30 * 24 * 3600);

/// Why a source has no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    TooLarge,
    ParserFailed,
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "code is read only up to {MAX_SOURCE}"),
            Self::ParserFailed => write!(f, "the parser failed on it, or went over its limits"),
        }
    }
}

pub struct Reader {
    runner: Arc<dyn Runner>,
    interrupt: Cancel,
    /// Where the runner can keep one up. Elsewhere each source gets a child of its own.
    child: Mutex<Option<Box<dyn Service>>>,
}

impl Reader {
    pub fn new(runner: Arc<dyn Runner>, interrupt: Cancel) -> Self {
        Self { runner, interrupt, child: Mutex::default() }
    }

    #[cfg(test)]
    pub fn for_tests() -> Self {
        let runner = crate::runner::fake::Fake::new(|_, _| unreachable!("unit tests parse by themselves"));
        Self::new(Arc::new(runner), Cancel::default())
    }

    #[cfg(test)]
    pub fn parsed(grammar: Grammar, source: &str) -> Outline {
        Self::for_tests()
            .outline(&Dialect { grammar: Some(grammar), ..Dialect::default() }, source.as_bytes())
            .unwrap()
    }

    pub fn outline(&self, dialect: &Dialect, source: &[u8]) -> Result<Outline, Unread> {
        if source.len() as u64 > MAX_SOURCE.0 {
            return Err(Unread::TooLarge);
        }
        let mut text = String::with_capacity(source.len());
        for chunk in source.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| '_'));
        }
        let mut outline = Outline::default();
        match dialect.grammar {
            Some(grammar) => outline = self.parse(grammar, &text).ok_or(Unread::ParserFailed)?,
            None => lexer::lex(&text, 0..text.len(), &dialect.marks, &mut outline),
        }
        outline.text = text;
        dialect.complete(&mut outline);
        Ok(outline)
    }

    fn parse(&self, grammar: Grammar, text: &str) -> Option<Outline> {
        // The binary of the unit tests cannot be the child.
        if cfg!(test) {
            return grammar::outline(grammar, text.to_owned());
        }
        let request = framed(&(grammar, text)).ok()?;
        // The first failure may be the machine's, or that of a child which an earlier source has damaged.
        for _ in 0..2 {
            let reply = if self.runner.keeps_processes_warm() {
                self.ask_child(&request)
            } else {
                self.run_child(&request)
            };
            match reply {
                Ok(outline) => return outline,
                Err(error) => log::debug!("the parser gave no outline: {error}"),
            }
        }
        None
    }

    fn ask_child(&self, request: &[u8]) -> io::Result<Option<Outline>> {
        let mut kept = self.child.lock().unwrap_or_else(PoisonError::into_inner);
        let mut child = match kept.take() {
            Some(child) => child,
            None => {
                let program = invocation(Limits { cpu: LIFE, wall: LIFE, ..LIMITS })?;
                self.runner.start_service(&program, LIMITS.wall).map_err(io::Error::other)?
            }
        };
        child.write_all(request)?;
        let reply = receive(&mut child)?;
        *kept = Some(child);
        Ok(reply)
    }

    fn run_child(&self, request: &[u8]) -> io::Result<Option<Outline>> {
        let input = memory_file_with(request).map_err(io::Error::other)?;
        let output = memory_file().map_err(io::Error::other)?;
        self.runner
            .run(&invocation(LIMITS)?, &input, Some(&output), &self.interrupt)
            .map_err(io::Error::other)?;
        receive(&mut rewound(&output).map_err(io::Error::other)?)
    }
}

/// It sees the system's files and this binary, and nothing of any problem or submission.
fn invocation(limits: Limits) -> io::Result<Invocation<'static>> {
    let own = own_path().map_err(io::Error::other)?;
    let mut spec = RunSpec::new(vec![own.clone().into(), PARSER_COMMAND.into()], limits);
    spec.stack = Size::mib(64);
    let hidden = Hidden::NOTHING.and(std::env::home_dir());
    Ok(Invocation::new(spec, &Arc::new(View::new(vec![own], &hidden))))
}

/// The child's side. It answers until its input ends.
pub fn serve() -> ExitCode {
    let mut input = io::stdin().lock();
    let mut output = io::stdout().lock();
    while let Ok((grammar, text)) = receive(&mut input) {
        let sent = framed(&grammar::outline(grammar, text)).and_then(|reply| output.write_all(&reply));
        if sent.and_then(|()| output.flush()).is_err() {
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn framed(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    Ok([&(bytes.len() as u64).to_le_bytes()[..], &bytes].concat())
}

fn receive<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let mut bytes = Vec::new();
    stream.take(u64::from_le_bytes(length).min(LIMITS.output.0)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
