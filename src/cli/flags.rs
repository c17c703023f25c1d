//! The flags that several commands take.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use globset::{GlobBuilder, GlobSet};

use crate::build::Mode;
use crate::engine::Engine;
use crate::problem::config::{CompareMode, Settings};
use crate::problem::{Problem, Test};
use crate::runner::Level;
use crate::session::Machine;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::slashed;
use crate::support::units::{Size, parse_memory_limit, parse_time_limit, parse_tolerance};

/// Which problems, and on what terms.
#[derive(Args, Clone, Default)]
pub struct ProblemFlags {
    /// A problem's name, or the path of a problem, a folder of problems or a zip [repeatable]
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    pub problems: Vec<String>,
    /// CPU time per test, such as 2s or 500ms
    #[arg(long, value_name = "TIME", value_parser = parse_time_limit, help_heading = "Limits and comparison")]
    time_limit: Option<Duration>,
    /// Resident memory, such as 256MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_memory_limit, help_heading = "Limits and comparison")]
    memory_limit: Option<Size>,
    /// How the output is compared with the answer
    #[arg(long, value_name = "MODE", help_heading = "Limits and comparison")]
    compare: Option<CompareMode>,
    /// How far a number may be off, absolutely or relatively, such as 1e-6
    #[arg(long, value_name = "ERROR", value_parser = parse_tolerance, help_heading = "Limits and comparison")]
    tolerance: Option<f64>,
}

impl ProblemFlags {
    /// For a command that compares no output.
    pub fn naming(problem: Option<String>, memory_limit: Option<Size>) -> Self {
        Self { problems: Vec::from_iter(problem), memory_limit, ..Self::default() }
    }

    pub fn settings(&self) -> Settings {
        let Self { time_limit, memory_limit, compare, tolerance, .. } = *self;
        Settings { time_limit, memory_limit, compare, tolerance, ..Settings::default() }
    }

    /// The flags that give the same limits and comparison again.
    pub fn repeated(&self) -> Vec<String> {
        let flags = [
            self.time_limit.map(|limit| format!("--time-limit={}s", limit.as_secs_f64())),
            self.memory_limit.map(|limit| format!("--memory-limit={}KiB", limit.as_kib())),
            self.compare
                .and_then(|mode| mode.to_possible_value())
                .map(|it| format!("--compare={}", it.get_name())),
            self.tolerance.map(|tolerance| format!("--tolerance={tolerance:e}")),
        ];
        flags.into_iter().flatten().collect()
    }
}

/// How a solution is built.
#[derive(Args, Clone, Copy)]
pub struct BuildFlags {
    /// Build with debug information, sanitizers and -DLOCAL, and without ONLINE_JUDGE
    #[arg(long)]
    pub debug: bool,
}

impl BuildFlags {
    pub fn mode(self) -> Mode {
        if self.debug { Mode::Debug } else { Mode::Judged }
    }
}

/// How programs are run.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Sandbox")]
pub struct MachineFlags {
    /// How many programs run at once [default: the number of physical cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How programs are confined; `auto` takes the strongest that works
    #[arg(long, value_name = "LEVEL", default_value = "auto")]
    pub isolation: Isolation,
    /// A further file or folder that programs may read [repeatable]
    #[arg(long, value_name = "PATH")]
    pub expose: Vec<PathBuf>,
}

impl MachineFlags {
    /// For other people's code, falling back to no confinement is not ours to decide.
    pub fn ensure_confined(&self, engine: &Engine) -> Result<()> {
        if engine.runner.isolation().level != Level::Limits || self.isolation == Isolation::Limits {
            return Ok(());
        }
        let error = Diagnostic::new("other people's programs cannot be confined on this machine");
        Err(error.help(
            "see `judge doctor`, or use WSL 2 or a container; on a throwaway machine, or for programs that you \
             trust, add `--isolation limits`",
        ))
    }

    pub fn settings(&self) -> Machine<'_> {
        Machine {
            jobs: self.jobs.map(usize::from),
            isolation: self.isolation.level(),
            exposed: &self.expose,
            is_for_solver: false,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Isolation {
    #[default]
    Auto,
    Namespaces,
    Landlock,
    Limits,
}

impl Isolation {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Auto => None,
            Self::Namespaces => Some(Level::Namespaces),
            Self::Landlock => Some(Level::Landlock),
            Self::Limits => Some(Level::Limits),
        }
    }
}

#[derive(Args, Clone, Default)]
pub struct TestFlags {
    /// Only the tests that match, such as `sample/*`, `secret` or `3` [repeatable]
    #[arg(short, long = "test", value_name = "GLOB", value_parser = TestPattern::parse)]
    pub tests: Vec<TestPattern>,
}

/// What follows `-t`.
#[derive(Clone)]
pub struct TestPattern {
    pub text: String,
    glob: GlobSet,
}

impl TestPattern {
    /// On Windows a `\` stands between folders.
    pub fn parse(typed: &str) -> Result<Self, globset::Error> {
        let text = slashed(typed.as_ref());
        let glob = GlobBuilder::new(&text).empty_alternates(true).build()?;
        Ok(Self { text, glob: GlobSet::new([glob])? })
    }

    /// The pattern that matches this name alone.
    pub fn escape(name: &str) -> String {
        globset::escape(name).replace('\\', r"[\]")
    }

    fn matches(&self, name: &str) -> bool {
        self.text == name || self.glob.is_match(name)
    }

    /// Whether it matches one part of the name, or all that stands before or after a `/`.
    fn matches_part(&self, name: &str) -> bool {
        let mut cuts = name.match_indices('/').map(|(at, _)| at);
        name.split('/').any(|part| self.matches(part))
            || cuts.any(|at| self.matches(&name[..at]) || self.matches(&name[at + 1..]))
    }

    fn is_path_of(&self, test: &Test) -> bool {
        let path = self.text.trim_start_matches("./");
        !path.is_empty() && test.input.path().ends_with(path)
    }
}

impl TestFlags {
    /// Each item with the tests of its problem that match. One with none is left out, as long as another has some.
    pub fn choose<'a, T>(
        &self,
        items: &'a [T],
        problem: impl Fn(&'a T) -> &'a Problem,
    ) -> Result<Vec<(&'a T, Vec<usize>)>> {
        let mut chosen = Vec::new();
        for item in items {
            let (tests, scratch) = self.of(problem(item));
            if self.tests.is_empty() || !tests.is_empty() || !scratch.is_empty() {
                chosen.push((item, tests));
            }
        }
        if let (Some(glob), Some(first), true) = (self.tests.first(), items.first(), chosen.is_empty()) {
            let pattern = &glob.text;
            let names = problem(first).tests.iter().take(40).map(|test| test.name.as_str());
            return Err(Diagnostic::new(format!("no test matches `{pattern}`")).suggest(pattern, names));
        }
        Ok(chosen)
    }

    /// The indices of the tests that match, and the inputs with no answer that do.
    pub fn of<'a>(&self, problem: &'a Problem) -> (Vec<usize>, Vec<&'a Test>) {
        let all: Vec<&Test> = problem.tests.iter().chain(problem.scratch_inputs()).collect();
        let mut tests = self.select(&all);
        let scratch = tests.split_off(tests.partition_point(|&index| index < problem.tests.len()));
        (tests, scratch.into_iter().map(|index| all[index]).collect())
    }

    /// A pattern that matches no whole name may match a test's folder, or its last part. It may also be the path of
    /// an input, as a shell completes it.
    pub fn select(&self, tests: &[&Test]) -> Vec<usize> {
        let mut chosen = vec![self.tests.is_empty(); tests.len()];
        for pattern in &self.tests {
            let matches_whole = tests.iter().any(|test| pattern.matches(&test.name));
            for (test, is_chosen) in tests.iter().zip(&mut chosen) {
                *is_chosen |= if matches_whole {
                    pattern.matches(&test.name)
                } else {
                    pattern.matches_part(&test.name) || pattern.is_path_of(test)
                };
            }
        }
        (0..chosen.len()).filter(|&index| chosen[index]).collect()
    }
}

/// For a command whose results are not tests.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum PlainFormat {
    #[default]
    Table,
    Json,
}

#[cfg(test)]
mod tests {
    use super::TestPattern;

    #[test]
    fn a_pattern_matches_what_a_shell_would_and_reaches_into_folders() {
        let names = ["a", "b", "é", "a.b", "a/1", "a/b/1"];
        for (pattern, matched) in [("a*1", "a/1 a/b/1"), ("[a-b]", "a b"), ("a{,.b}", "a a.b"), ("é*", "é")]
        {
            let pattern = TestPattern::parse(pattern).unwrap();
            assert_eq!(
                names.into_iter().filter(|name| pattern.matches(name)).collect::<Vec<_>>().join(" "),
                matched
            );
        }
    }

    #[test]
    fn an_escaped_name_matches_itself_and_a_broken_pattern_is_refused() {
        let name = if cfg!(windows) { "a[1]{x,y}*?" } else { r"a[1]{x,y}*?\^$(|" };
        assert!(TestPattern::parse(&TestPattern::escape(name)).unwrap().matches(name));
        let deep = "{a,".repeat(500) + &"}".repeat(500);
        for pattern in ["[a", "{a", "[z-a]", &deep] {
            assert!(TestPattern::parse(pattern).is_err(), "{pattern}");
        }
    }
}
