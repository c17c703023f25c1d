//! Errors and warnings for the person who runs `judge`: the place, the cause and the way out.

use std::fmt;
use std::path::{Path, PathBuf};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// An error when returned, a warning when collected in a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub path: Option<PathBuf>,
    /// Line and column, from 1.
    pub position: Option<(usize, usize)>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), path: None, position: None, help: None }
    }

    pub fn at(mut self, path: impl AsRef<Path>) -> Self {
        self.path = Some(path.as_ref().to_owned());
        self
    }

    /// Points at a byte of `text`, which is the content of `path`.
    pub fn at_offset(mut self, path: impl AsRef<Path>, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|&c| c != '\n').count();
        self.position = Some((before.matches('\n').count() + 1, column + 1));
        self.at(path)
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Suggests the choice nearest to `word`, or lists the choices when none is near.
    pub fn suggest<'a>(self, word: &str, choices: impl IntoIterator<Item = &'a str>) -> Self {
        let choices: Vec<&str> = choices.into_iter().collect();
        let likeness = |choice: &str| strsim::jaro(&word.to_lowercase(), &choice.to_lowercase());
        match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(best) if likeness(best) > 0.75 => self.help(format!("did you mean `{best}`?")),
            Some(_) => self.help(format!("the choices are: {}", choices.join(", "))),
            None => self,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(path) = &self.path {
            write!(f, "\n --> {}", shorten(path).display())?;
            if let Some((line, column)) = self.position {
                write!(f, ":{line}:{column}")?;
            }
        }
        self.help.iter().try_for_each(|help| write!(f, "\n help: {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// Turns a bug of ours into an error, so that it costs one result and leaves no other thread waiting.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Diagnostic::new(format!("`judge` itself failed: {}", cause.unwrap_or("for no reason given")))
            .help("this is a bug; report it with what the same command prints under JUDGE_LOG=debug")
    })
}

/// `path` as the user would type it: relative, when it lies under the current folder.
pub fn shorten(path: &Path) -> &Path {
    match std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()) {
        Some(inner) if inner.as_os_str().is_empty() => Path::new("."),
        Some(inner) => inner,
        None => path,
    }
}

/// Turns an I/O error into a diagnostic that says what was being done, and to which file.
pub trait Context<T> {
    /// `action` completes "cannot ...", as in `read the test`.
    fn context(self, action: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<std::io::Error>> Context<T> for Result<T, E> {
    fn context(self, action: &str, path: impl AsRef<Path>) -> Result<T> {
        use std::io::ErrorKind::*;
        self.map_err(|error| {
            let error: std::io::Error = error.into();
            let diagnostic = Diagnostic::new(format!("cannot {action}: {error}")).at(path);
            match error.kind() {
                StorageFull | QuotaExceeded => {
                    diagnostic.help("free some space, then run the same command again")
                }
                PermissionDenied | ReadOnlyFilesystem => {
                    diagnostic.help("check its permissions, or use another place")
                }
                ResourceBusy => {
                    diagnostic.help("close the program that has it open, then run the same command again")
                }
                NotFound => diagnostic.help("check the path"),
                _ => diagnostic,
            }
        })
    }
}
