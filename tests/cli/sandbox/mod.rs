//! The sandbox's promises, at each level, as root and as an ordinary user.

mod escapes;
mod honest;
mod machine;
mod resources;
mod startup;
mod terminal;
mod warm;

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use crate::support::*;

/// The user that root runs submissions as, and one that stands for an ordinary user when the tests run as root.
const NOBODY: u32 = 65534;
const SOMEBODY: u32 = 4242;

#[derive(Clone, Copy, Debug)]
struct Setting {
    level: &'static str,
    /// The version that Landlock is forced down to.
    abi: Option<u32>,
    /// Who starts `judge`, if not the user of the tests.
    user: Option<u32>,
    /// Whether the program that is tried begins as the copy of a warm Python.
    warm: bool,
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Both levels and the older versions of Landlock, for each user that we can be.
fn settings() -> Vec<Setting> {
    static WORKING: OnceLock<Vec<Setting>> = OnceLock::new();
    let levels = [("namespaces", None), ("landlock", None), ("landlock", Some(1)), ("landlock", Some(4))];
    let users = if is_root() { vec![None, Some(SOMEBODY)] } else { vec![None] };
    let all = users
        .into_iter()
        .flat_map(|user| levels.map(|(level, abi)| Setting { level, abi, user, warm: false }));
    let works = |setting: &Setting| {
        let place = Place::with_test("", "");
        !Ran::of(&mut setting.command(&place, "run -c true")).stderr.contains("is not available")
    };
    let working = WORKING.get_or_init(|| all.clone().filter(works).collect());
    for absent in
        all.filter(|it| !working.iter().any(|other| (it.level, it.user) == (other.level, other.user)))
    {
        skip(absent.level);
    }
    if !is_root() {
        skip("root");
    }
    working.clone()
}

/// Without the older versions of Landlock, for what does not depend on them.
fn main_settings() -> impl Iterator<Item = Setting> {
    settings().into_iter().filter(|setting| setting.abi.is_none())
}

/// These with `limits`, for what holds without a sandbox too.
fn settings_with_limits() -> impl Iterator<Item = Setting> {
    let users = [None].into_iter().chain(is_root().then_some(Some(SOMEBODY)));
    main_settings().chain(users.map(|user| Setting { level: "limits", abi: None, user, warm: false }))
}

/// Each setting as it is, and again on the warm path where there is one.
fn cold_and_warm(settings: impl IntoIterator<Item = Setting>) -> Vec<Setting> {
    let mut all = Vec::from_iter(settings);
    let has_warm_path = |setting: &Setting| setting.level != "limits" && setting.abi != Some(4);
    let warm = all.iter().copied().filter(has_warm_path).map(|setting| Setting { warm: true, ..setting });
    if has("/usr/bin/python3") {
        all.extend(Vec::from_iter(warm));
    }
    all
}

impl Setting {
    /// The arguments that judge a shell script or a ready program. On the warm path, a Python program turns into it.
    fn solution(self, place: &Place, name: &str) -> String {
        if !self.warm {
            return name.into();
        }
        let path = place.path(name).canonicalize().unwrap();
        let stub = format!("../stubs/{}.py", path.file_stem().unwrap().display());
        if name.ends_with(".sh") {
            let script = place.read(name).into_bytes();
            place.file(
                &stub,
                format!("import os\nos.execvp('bash', ['bash', '-c', bytes({script:?}), __file__])"),
            );
            return stub;
        }
        place.file(&stub, format!("import os, sys\nos.execv({path:?}, sys.argv)"));
        format!("{stub} --expose {}", path.display())
    }

    /// Whom submissions run as, when the tests are root.
    fn runner(self) -> Option<u32> {
        is_root().then_some(self.user.unwrap_or(NOBODY))
    }

    /// A copy, since the checkout may be closed to other users.
    fn binary(self, place: &Place) -> PathBuf {
        let path = place.path("../tools/bin/judge");
        if !path.exists() {
            // Not written by this process, whose other threads' children would hold it open for a moment.
            Ran::of(place.program("install").args(["-D", JUDGE]).arg(&path)).exits(0);
        }
        path
    }

    /// Gives the place to the user whom submissions run as, so that only the sandbox stands in their way.
    fn hand_over(self, place: &Place) {
        if let Some(owner) = self.runner() {
            Ran::of(place.program("chown").args(["-R", &format!("{owner}:{owner}"), ".."])).exits(0);
        }
    }

    fn command(self, place: &Place, arguments: &str) -> Command {
        self.command_under(place, &[], arguments)
    }

    /// `wrapper` is a command that changes something, and then runs the rest of its arguments.
    fn command_under(self, place: &Place, wrapper: &[&str], arguments: &str) -> Command {
        let mut words = wrapper.iter().map(PathBuf::from).chain([self.binary(place)]);
        let mut command = place.program(words.next().unwrap());
        command.args(words);
        command.args(shlex::split(arguments).unwrap()).args(["--isolation", self.level]);
        command.envs(self.abi.map(|abi| ("JUDGE_LANDLOCK_ABI", abi.to_string())));
        if self.warm {
            command.env("PATH", "/usr/bin:/bin").env("JUDGE_LOG", "debug");
        }
        if let Some(user) = self.user {
            self.hand_over(place);
            command
                .uid(user)
                .gid(user)
                .env("HOME", place.path("../home"))
                .env("PATH", "/usr/local/bin:/usr/bin:/bin");
        }
        command
    }

    fn judge(self, place: &Place, arguments: &str) -> Ran {
        self.run(&mut self.command(place, arguments))
    }

    fn run(self, command: &mut Command) -> Ran {
        eprintln!("{self:?}");
        let ran = Ran::of(command);
        let was_warm =
            ran.stderr.contains("started a warm process") && !ran.stderr.contains("is started cold");
        assert!(was_warm || !self.warm, "{}", ran.stderr);
        assert!(!ran.stderr.contains(SHORTCUTS_DIFFER), "{}", ran.stderr);
        ran
    }
}

/// Builds one of `tests/programs` beside the current folder.
fn build(place: &Place, name: &str) -> PathBuf {
    let (source, program) =
        (repository(&format!("tests/programs/{name}.c")), place.path(&format!("../{name}")));
    Ran::of(place.program("gcc").args(["-w", "-pthread", "-o"]).arg(&program).arg(source)).exits(0);
    program
}

/// A test with these arguments.
fn add_test(place: &Place, name: &str, arguments: &str, answer: &str) {
    place
        .file(&format!("{name}.in"), "1\n")
        .file(&format!("{name}.out"), answer)
        .file(&format!("{name}.args"), arguments);
}

/// Whether a process has `mark` among its arguments.
fn is_running(mark: &str) -> bool {
    let has_mark = |entry: std::fs::DirEntry| {
        std::fs::read(entry.path().join("cmdline"))
            .is_ok_and(|line| String::from_utf8_lossy(&line).contains(mark))
    };
    std::fs::read_dir("/proc").unwrap().flatten().any(has_mark)
}

fn comes_true(condition: impl Fn() -> bool) -> bool {
    for _ in 0..1000 {
        if condition() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    false
}
