//! Finds a compiler or an interpreter: the real one behind a version manager's shim, and the folders it needs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{RealPath, stamp};
use crate::support::system::SYSTEM;
use crate::support::text::escape_text;

/// It writes bytes, since Windows would print a path in a legacy encoding.
const WHERE_IS_PYTHON: &[&str] = &[
    "-Ec",
    "import os, sys; paths = '\\n'.join([sys.executable, sys.prefix, getattr(sys, 'base_prefix', sys.prefix)]); \
     os.write(1, paths if str is bytes else paths.encode())",
];

/// How to ask a tool where it lives. It prints its program or else its prefix, then any other folders.
const LOCATORS: &[(&str, &[&str])] = &[
    ("python", WHERE_IS_PYTHON),
    ("py", WHERE_IS_PYTHON),
    ("pypy", WHERE_IS_PYTHON),
    ("rustc", &["--print", "sysroot"]),
    ("go", &["env", "GOROOT"]),
    ("node", &["-p", "process.execPath"]),
    ("ruby", &["-e", "puts RbConfig.ruby"]),
];

/// What makes a shim choose another version: variables, and files under the home or beside the shims.
const STEERING_VARIABLES: [&str; 7] =
    ["PATH", "PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "RUSTUP_HOME", "GOROOT", "VIRTUAL_ENV"];
const STEERING_FILES: [&str; 3] = [".rustup/settings.toml", ".tool-versions", ".config/mise/config.toml"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tool {
    pub program: PathBuf,
    /// What it needs to read.
    pub needs: Vec<PathBuf>,
    /// The [`stamp`] of the program when it was found.
    pub stamp: String,
}

impl Tool {
    /// Where `PATH` has it. Relative entries are passed over, since the current folder may be a submission's.
    pub fn on_path(name: &str) -> Option<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or("/usr/local/bin:/usr/bin:/bin".into());
        let absolute =
            std::env::join_paths(std::env::split_paths(&path).filter(|it| it.is_absolute())).ok()?;
        let here = std::env::current_dir().unwrap_or_default();
        let others =
            SYSTEM.other_names.iter().filter(|(usual, _)| *usual == name).flat_map(|(_, others)| *others);
        let names = [name].into_iter().chain(others.copied());
        let mut found =
            names.filter_map(|name| which::which_in_all(name, Some(&absolute), &here).ok()).flatten();
        let first = found.next()?;
        Some(if may_be_stub(&first) {
            found.find(|other| !may_be_stub(other)).unwrap_or(first)
        } else {
            first
        })
    }

    /// A program that is taken as it is, and never run outside the sandbox.
    pub fn plain(program: &Path) -> Self {
        Self { program: program.into(), needs: vec![program.into()], stamp: stamp(program) }
    }

    /// A tool that is given by its path. It could be anybody's, so its folders are found without running it.
    pub fn at(path: &Path) -> Result<Self> {
        let real = path.real().context("run the command", path)?;
        let mut tool = Self::plain(&std::path::absolute(path).context("run the command", path)?);
        // A virtual environment names the folder of the Python that it was made from.
        let settings = std::fs::read_to_string(path.with_file_name("../pyvenv.cfg")).unwrap_or_default();
        let home = settings.lines().find_map(|line| line.strip_prefix("home = ")).map(Path::new);
        let folders = [tool.program.parent(), real.parent(), home].into_iter().flatten();
        let prefixes = folders.filter(|folder| folder.ends_with("bin")).filter_map(Path::parent);
        let prefixes: Vec<PathBuf> =
            prefixes.filter(|prefix| prefix.parent().is_some()).map(Into::into).collect();
        tool.needs.extend(prefixes);
        Ok(tool)
    }

    pub fn can_locate(found: &Path) -> bool {
        locator(found).is_some()
    }

    /// Changes whenever [`Tool::locate`] may give another answer.
    pub fn circumstances(found: &Path) -> String {
        let home = std::env::home_dir().unwrap_or_default();
        let beside = ["../version", "../pyvenv.cfg"].map(|name| found.with_file_name(name));
        let files =
            STEERING_FILES.map(|name| home.join(name)).into_iter().chain(beside).chain([found.into()]);
        format!(
            "{:?} {:?}",
            files.map(|it| stamp(&it)).collect::<Vec<_>>(),
            STEERING_VARIABLES.map(std::env::var_os)
        )
    }

    /// `found` is the user's own tool, so it is asked outside the sandbox, in a folder where no file steers it.
    pub fn locate(found: &Path) -> Result<Self> {
        let mut tool = Self::plain(found);
        if let Some(arguments) = locator(found) {
            let output = ask(found, arguments).context("run the toolchain", found)?;
            let paths: Vec<PathBuf> =
                String::from_utf8_lossy(&output.stdout).lines().map(Into::into).collect();
            let Some(first) = paths.first().filter(|first| output.status.success() && first.exists()) else {
                let error = format!("the toolchain does not work: {}", escape_text(&output.stderr).trim());
                return Err(Diagnostic::new(error).at(found).help("repair it, or put another first in PATH"));
            };
            let in_prefix = first.join("bin").join(found.file_name().unwrap_or_default());
            tool =
                Self::plain([first, &in_prefix].into_iter().find(|it| it.is_file()).map_or(found, |it| it));
            tool.needs.extend(paths);
        }
        let real = tool.program.real().context("find the toolchain", &tool.program)?;
        tool.needs
            .extend(real.parent().filter(|it| it.ends_with("bin")).and_then(Path::parent).map(Into::into));
        tool.needs.retain(|path| path.parent().is_some());
        Ok(tool)
    }

    /// Asked outside the sandbox, since it may lie in the user's home.
    pub fn python_package(&self, package: &str) -> Option<PathBuf> {
        let script = "import importlib.util, sys; print(importlib.util.find_spec(sys.argv[1]).origin)";
        let output = ask(&self.program, &["-Xutf8", "-Ec", script, package])
            .ok()
            .filter(|output| output.status.success())?;
        let init = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
        Some(init.parent()?.parent()?.to_owned())
    }

    /// The first line of what it says about itself.
    pub fn version(&self) -> Option<String> {
        let flag = match name_of(&self.program)? {
            "go" => "version",
            "fpc" => "-iV",
            "java" | "javac" | "kotlinc" => "-version",
            _ => "--version",
        };
        let output = ask(&self.program, &[flag]).ok().filter(|output| output.status.success())?;
        let text = escape_text([output.stdout, output.stderr].concat());
        let mut lines =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.contains("warning"));
        lines.next().map(str::to_owned)
    }
}

/// Windows has a `python.exe` there even without Python, which only leads to its store.
fn may_be_stub(program: &Path) -> bool {
    program.parent().is_some_and(|folder| folder.ends_with("WindowsApps"))
}

/// Its file's name, without `.exe`.
fn name_of(program: &Path) -> Option<&str> {
    let is_exe = program.extension().is_some_and(|end| end.eq_ignore_ascii_case("exe"));
    if is_exe { program.file_stem()?.to_str() } else { program.file_name()?.to_str() }
}

fn locator(found: &Path) -> Option<&'static [&'static str]> {
    let name = name_of(found)?.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    LOCATORS.iter().find(|(known, _)| *known == name).map(|(_, arguments)| *arguments)
}

fn ask(program: &Path, arguments: &[&str]) -> std::io::Result<std::process::Output> {
    Command::new(program).args(arguments).current_dir("/").stdin(Stdio::null()).output()
}
