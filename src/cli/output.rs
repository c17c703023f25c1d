//! Results go to standard output. Errors, warnings and notes go to standard error.

use std::io::{ErrorKind, Write};

use clap::ColorChoice;
use console::Style;

use super::Status;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::escape_text;

pub fn choose_colour(choice: ColorChoice) {
    let forbidden = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if choice != ColorChoice::Auto || forbidden {
        console::set_colors_enabled(choice == ColorChoice::Always);
        console::set_colors_enabled_stderr(choice == ColorChoice::Always);
    }
}

/// A reader that has gone, such as `head`, is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("write the results", "standard output"),
    }
}

pub fn error(error: &Diagnostic) -> Status {
    tell("error", Style::new().red(), &error.to_string());
    Status::Trouble
}

pub fn warn(warning: &Diagnostic) {
    tell("warning", Style::new().yellow(), &warning.to_string());
}

pub fn note(text: &str) {
    tell("note", Style::new().cyan(), text);
}

/// The first lines, unless the `whole` is wanted.
pub fn compiler_warnings(text: &str, whole: bool) {
    const LINES: usize = 20;
    let mut lines: Vec<&str> = text.trim_end().lines().collect();
    if !whole && lines.len() > LINES {
        lines.splice(LINES.., ["[...] `judge run -v` shows more"]);
    }
    tell("warning", Style::new().yellow(), &format!("the compiler says:\n{}", lines.join("\n")));
}

fn tell(label: &str, colour: Style, text: &str) {
    let line = format!("{}: {}\n", colour.bold().for_stderr().apply_to(label), escape_text(text));
    let _ = std::io::stderr().write_all(line.as_bytes());
}

/// `JUDGE_LOG=debug` writes what is being done to standard error, each line with the seconds since the start.
pub fn start_logging() {
    let started = std::time::Instant::now();
    let mut logger = env_logger::Builder::from_env(env_logger::Env::new().filter_or("JUDGE_LOG", "off"));
    logger.format(move |out, record| {
        let module = record.target().trim_start_matches("judge::");
        // A message may quote a student's file name, which must not reach the terminal as control characters.
        let message = crate::support::text::escape_line(record.args().to_string());
        writeln!(out, "[{:7.3} {module}] {message}", started.elapsed().as_secs_f64())
    });
    let _ = logger.try_init();
    log::debug!(
        "judge {} was called as {:?}",
        env!("CARGO_PKG_VERSION"),
        Vec::from_iter(std::env::args_os())
    );
}
