//! Starts a program under gdb: unconfined, and in a temporary copy of its working folder.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::Command;

use super::{Content, Invocation, RunSpec};
use crate::support::diagnostic::{Context, Result};
use crate::support::file::rewound;

/// Where the debugger finds the program's input, in the working folder.
const INPUT: &str = ".input";

const TERMINAL: &str = "/dev/tty";

pub struct Debugger<'a> {
    pub program: &'a Path,
    /// The folder in which it finds the sources.
    pub sources: &'a Path,
    /// Whether our standard input went to the program, so that commands must come from the terminal itself.
    pub reopens_terminal: bool,
}

impl Debugger<'_> {
    /// Gives the debugger's exit code, if it has one. With no `input`, the program reads our standard input.
    pub fn run(&self, invocation: &Invocation, input: Option<&File>) -> Result<Option<i32>> {
        let folder = tempfile::tempdir().context("make a temporary folder", std::env::temp_dir())?;
        let place = |name: &Path, content: &Content| {
            write(&folder.path().join(name), content).context("fill the working folder", name)
        };
        for (name, content) in &invocation.files {
            place(name, content)?;
        }
        let mut redirection = String::new();
        if let Some(input) = input {
            place(INPUT.as_ref(), &Content::File(input))?;
            redirection = format!("< {INPUT}");
        }
        let RunSpec { argv, env, stack, .. } = &invocation.spec;
        let words: Vec<_> = argv.iter().map(|word| word.to_string_lossy()).collect();
        let arguments = shlex::try_join(words.iter().skip(1).map(|word| &**word)).unwrap_or_default();
        // The stack is as large as in the sandbox, so that deep recursion does not crash only here.
        let wrapper = format!(r#"sh -c 'ulimit -s {} 2>&-; exec "$@"' sh"#, stack.as_kib());

        let mut gdb = Command::new(self.program);
        gdb.current_dir(folder.path().join(RunSpec::path_at(invocation.spec.depth, "".as_ref())))
            .envs(env.iter().filter(|(name, _)| name != "PATH").cloned());
        if self.reopens_terminal
            && io::stdout().is_terminal()
            && let Ok(terminal) = File::open(TERMINAL)
        {
            gdb.stdin(terminal);
        }
        gdb.arg("-q").arg("-d").arg(self.sources);
        gdb.args(["-ex", &format!("set exec-wrapper {wrapper}")]);
        gdb.args(["-ex", &format!("set args {arguments} {redirection}"), "-ex", "run"]);
        Ok(gdb.args(argv.first()).status().context("start the debugger", self.program)?.code())
    }
}

fn write(path: &Path, content: &Content) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match content {
        Content::Folder => fs::create_dir_all(path),
        Content::Bytes(bytes) => fs::write(path, bytes),
        Content::Script(text) => fs::write(path, text),
        Content::Copy(original) | Content::Link(original) => fs::copy(original, path).map(drop),
        Content::File(file) => {
            io::copy(&mut rewound(file).map_err(io::Error::other)?, &mut File::create(path)?).map(drop)
        }
    }
}
