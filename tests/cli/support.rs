//! A temporary folder to run `judge` in, and what it printed.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub const JUDGE: &str = env!("CARGO_BIN_EXE_judge");

/// The log says this when a test has failed with a program's shortcuts, and has ended otherwise without them.
#[cfg(target_os = "linux")]
pub const SHORTCUTS_DIFFER: &str = "has another verdict without shortcuts";

/// The commands that have no `--isolation`.
const WITHOUT_ISOLATION: [&str; 15] = [
    "init",
    "list",
    "new",
    "listen",
    "mark",
    "merge",
    "clean",
    "completions",
    "man",
    "schema",
    "help",
    "--help",
    "-h",
    "--version",
    "-V",
];

/// A path in the checkout.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Ends the test, visibly, unless all these languages or programs are installed.
#[macro_export]
macro_rules! needs {
    ($($name:expr),+) => {
        if ![$($name),+].iter().all(|name| $crate::support::has(name)) {
            return;
        }
    };
}

/// Whether `judge` has its runner for Linux here, and not the portable one.
pub fn is_sandboxed() -> bool {
    cfg!(target_os = "linux") && std::env::var_os("JUDGE_RUNNER").is_none_or(|runner| runner.is_empty())
}

/// Whether a language or a program is installed. These are not programs:
/// - `sandbox` is the runner for Linux, with all that only it can do or see;
/// - `root` is that the tests run as that user;
/// - `linux` is that system, with either runner;
/// - `unix` is a shell, the usual programs around it, and links;
/// - `cpu-time` is a clock of another process's time, and `interrupt` a way to interrupt one, which Wine lacks.
pub fn has(name: &str) -> bool {
    let program = match name {
        "sandbox" => return is_sandboxed() || skip(name),
        "linux" => return cfg!(target_os = "linux") || skip(name),
        "unix" | "shell" if cfg!(windows) => return skip("unix"),
        "unix" => return true,
        #[cfg(unix)]
        "root" => return rustix::process::geteuid().is_root() || skip(name),
        "cpu-time" | "interrupt" => {
            return std::env::var_os("WINEPREFIX").filter(|_| cfg!(windows)).is_none() || skip(name);
        }
        "python" if cfg!(windows) => "python",
        "c" => "gcc",
        "cpp" => "g++",
        "rust" => "rustc",
        "python" => "python3",
        "pypy" => "pypy3",
        "java" => "javac",
        "javascript" => "node",
        "kotlin" => "kotlinc",
        "csharp" => "mcs",
        "haskell" => "ghc",
        "ocaml" => "ocamlopt",
        "pascal" => "fpc",
        "shell" => "bash",
        "junit4" | "junit5" => {
            let jar = if name == "junit4" { "junit4.jar" } else { "junit-jupiter-api.jar" };
            return Path::new("/usr/share/java").join(jar).exists() || skip(name);
        }
        "IPython" | "gradescope_utils" => {
            let has_it = |python: &&str| {
                Command::new(python)
                    .args(["-c", &format!("import importlib.util as u; exit(not u.find_spec('{name}'))")])
                    .status()
                    .is_ok_and(|it| it.success())
            };
            return ["python3", "/usr/bin/python3"].iter().any(has_it) || skip(name);
        }
        "gtest" | "catch2" => return Path::new("/usr/include").join(name).exists() || skip(name),
        "testthat" => return Path::new("/usr/lib/R/site-library").join(name).exists() || skip(name),
        other => other,
    };
    which::which(program).is_ok() || skip(name)
}

/// Says that something is absent, past the capture of test output, and gives `false`.
pub fn skip(name: &str) -> bool {
    let required = std::env::var("JUDGE_TEST_REQUIRE").unwrap_or_default();
    assert!(
        !required.split([',', ' ']).any(|it| it == name),
        "JUDGE_TEST_REQUIRE names {name}, which is absent"
    );
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("SKIPPED (no {name}): {test}\n").as_bytes()).unwrap();
    false
}

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, kill_process_group};

    use super::*;

    pub use std::os::unix::fs::symlink;

    pub fn set_mode(path: &Path, mode: u32) {
        fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    }

    /// Starts it so that it can be interrupted without us.
    pub fn start_apart(command: &mut Command) -> Child {
        command.process_group(0).spawn().unwrap()
    }

    /// Signals all of its group, as a terminal does.
    pub fn interrupt(child: &Child) {
        kill_process_group(Pid::from_child(child), Signal::INT).unwrap();
    }
}

#[cfg(windows)]
mod windows {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent};
    use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

    use super::*;

    pub use std::os::windows::fs::symlink_file as symlink;

    pub fn set_mode(_: &Path, _mode: u32) {}

    pub fn start_apart(command: &mut Command) -> Child {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn().unwrap()
    }

    /// Ctrl-C cannot be sent to one group alone, but Ctrl-Break can.
    pub fn interrupt(child: &Child) {
        // SAFETY: the call takes only numbers.
        assert_ne!(unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, child.id()) }, 0);
    }
}

/// A current folder, with a cache beside it.
pub struct Place(tempfile::TempDir);

impl Place {
    pub fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        set_mode(place.0.path(), 0o755);
        fs::create_dir(place.path("")).unwrap();
        place
    }

    /// A problem of one test, `1`, in the current folder.
    pub fn with_test(input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> Self {
        let place = Self::new();
        place.file("1.in", input).file("1.out", answer);
        place
    }

    /// `..` is the test's own too.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("here").join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, content)).unwrap();
        self
    }

    /// Copies a folder of the checkout to `name`.
    pub fn copy(&self, from: &str, name: &str) -> &Self {
        let from = repository(from);
        for entry in walkdir::WalkDir::new(&from).into_iter().flatten().filter(|it| it.file_type().is_file())
        {
            let to = Path::new(name).join(entry.path().strip_prefix(&from).unwrap());
            self.file(to.to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Any program, run here.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("JUDGE_CACHE_DIR", self.cache()).stdin(Stdio::null());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR").env_remove("COLUMNS");
        command
    }

    /// `arguments` are split as a shell would. Where there is no sandbox, the level `limits` is asked for.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(JUDGE);
        let mut words = shlex::split(arguments).unwrap();
        let first = words.first().map_or("run", String::as_str);
        let has_isolation = !WITHOUT_ISOLATION.contains(&first) && !arguments.ends_with(" list");
        if !is_sandboxed() && has_isolation && !arguments.contains("--isolation") {
            let is_command = first.bytes().all(|byte| byte.is_ascii_lowercase());
            words.insert(usize::from(is_command).min(words.len()), "--isolation=limits".into());
        }
        command.args(words);
        command
    }

    pub fn judge(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Writes a solution, judges it, and gives its entry in the results.
    pub fn solve(&self, name: &str, source: impl AsRef<[u8]>, flags: &str) -> Value {
        self.file(name, source);
        Ran::of(self.command(&format!("run --format json {flags} --")).arg(name)).first()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).expect("all that is printed is UTF-8");
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }

    /// The first entry of the results.
    #[track_caller]
    pub fn first(&self) -> Value {
        self.json()["results"][0].take()
    }

    #[track_caller]
    pub fn verdicts(&self) -> Vec<String> {
        verdicts(&self.json()["results"])
    }
}

/// What was printed, with a word in place of each thing that differs from one run or machine to the next.
pub fn masked(printed: &str) -> String {
    const MASKS: [(&str, &str); 7] = [
        // The widths of these columns follow their figures.
        (r" +Time +Memory", "    Time    Memory"),
        (r" +[\d.]+ m?s +[\d.]+ MiB", "  [time]  [memory]"),
        (r" +- +- +-", "       -         -      -"),
        (r"used [\d.]+ m?s", "used [time]"),
        (r"\d+% of the time", "[share] of the time"),
        (r"isolation: \w+", "isolation: [level]"),
        // Whether Python underlines the faulty code, and how, depends on its version.
        (r"(?m)^ *[~^]+\n", ""),
    ];
    let mut text = printed.to_owned();
    for (pattern, mask) in MASKS {
        text = regex::Regex::new(pattern).unwrap().replace_all(&text, mask).into_owned();
    }
    text
}

/// Of a list of results or of tests.
pub fn verdicts(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it["verdict"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn assert_verdict(result: &Value, verdict: &str) {
    assert_eq!(result["verdict"], verdict, "{result:#}");
}

/// The verdict, and a part of the first test's message, or of the submission's if no test ran.
#[track_caller]
pub fn assert_fails(result: &Value, verdict: &str, cause: &str) {
    assert_verdict(result, verdict);
    let message = result["tests"][0]["message"].as_str().or(result["message"].as_str()).unwrap_or_default();
    assert!(message.contains(cause), "no `{cause}` in {result:#}");
}

/// Grades `class` on the problem `p`, and gives the results by student.
pub fn graded(place: &Place) -> impl Fn(&str) -> Value + use<> {
    graded_with_exit(place, 0)
}

pub fn graded_with_exit(place: &Place, code: i32) -> impl Fn(&str) -> Value + use<> {
    let results =
        place.judge("grade class -p p --out out --format json").exits(code).json()["results"].take();
    move |student| {
        results.as_array().unwrap().iter().find(|result| result["student"] == student).unwrap().clone()
    }
}

#[track_caller]
pub fn assert_tests(result: &Value, expected: &str) {
    assert_eq!(verdicts(&result["tests"]).join(" "), expected, "{result:#}");
}

/// The text of all the files in a zip.
pub fn unzipped(path: &Path) -> String {
    let mut zip = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    let mut text = String::new();
    for index in 0..zip.len() {
        std::io::Read::read_to_string(&mut zip.by_index(index).unwrap(), &mut text).unwrap();
    }
    text
}
