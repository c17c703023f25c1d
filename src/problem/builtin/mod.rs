//! The bundled problems, and their programs, inside the binary.

mod fox_and_fencing;
pub mod garbage;
mod numbers;
#[cfg(test)]
mod tests;
mod xyzzy;

use std::io::{self, Read, Write};
use std::process::ExitCode;

use fastrand::Rng;
use include_dir::{Dir, include_dir};

static PROBLEMS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/problems");

/// The three programs of a bundled problem. An error is the reason why an input is not valid.
struct Programs {
    name: &'static str,
    solve: fn(&str) -> Result<String, String>,
    validate: fn(&str) -> Result<(), String>,
    /// The same validator in Python, for a package that another judge runs.
    python_validator: &'static str,
    /// The size is from 1 to 100.
    generate: fn(&mut Rng, usize) -> String,
}

static BUNDLED: [Programs; 2] = [fox_and_fencing::PROGRAMS, xyzzy::PROGRAMS];

enum Tool {
    Reference,
    Validator,
    Generator,
}

/// The `problems` folder.
pub fn problems() -> &'static Dir<'static> {
    &PROBLEMS
}

pub fn names() -> impl Iterator<Item = &'static str> {
    BUNDLED.iter().map(|programs| programs.name)
}

/// A program is named like `xyzzy/reference`, `xyzzy/validator` or `xyzzy/generator`.
pub fn exists(program: &str) -> bool {
    find(program).is_some()
}

/// The source of a built-in validator's twin in Python.
pub fn python_validator(program: &str) -> Option<&'static str> {
    find(program)
        .filter(|(_, tool)| matches!(tool, Tool::Validator))
        .map(|(programs, _)| programs.python_validator)
}

/// Runs a program on this process's standard streams. It exits with 1, and says why, if it cannot do its job.
pub fn run(program: &str, args: &[String]) -> ExitCode {
    let output = match garbage::printed_by(program) {
        Some(bytes) => Ok(bytes.to_vec()),
        None => output_of(program, args, io::stdin()).map(String::into_bytes),
    };
    let written = output.and_then(|bytes| {
        io::stdout().write_all(&bytes).map_err(|error| format!("cannot write the output: {error}"))
    });
    match written {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            let _ = writeln!(io::stderr(), "{reason}");
            ExitCode::FAILURE
        }
    }
}

fn find(program: &str) -> Option<(&'static Programs, Tool)> {
    let (name, role) = program.split_once('/')?;
    let role = match role {
        "reference" => Tool::Reference,
        "validator" => Tool::Validator,
        "generator" => Tool::Generator,
        _ => return None,
    };
    Some((BUNDLED.iter().find(|programs| programs.name == name)?, role))
}

fn output_of(program: &str, args: &[String], input: impl Read) -> Result<String, String> {
    let (programs, role) =
        find(program).ok_or_else(|| format!("there is no built-in program `{program}`"))?;
    let read = || io::read_to_string(input).map_err(|error| format!("cannot read the input: {error}"));
    match role {
        Tool::Reference => (programs.solve)(&read()?),
        Tool::Validator => (programs.validate)(&read()?).map(|()| String::new()),
        Tool::Generator => {
            let (seed, size) = seed_and_size(args)
                .ok_or("the generator takes two whole numbers: SEED (0 or more) and SIZE (1 to 100)")?;
            Ok((programs.generate)(&mut Rng::with_seed(seed), size))
        }
    }
}

fn seed_and_size(args: &[String]) -> Option<(u64, usize)> {
    let [seed, size] = args else { return None };
    Some((seed.parse().ok()?, size.parse().ok().filter(|size| (1..=100).contains(size))?))
}
