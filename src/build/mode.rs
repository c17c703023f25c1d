//! The ways in which one source can be built.

use crate::language::Language;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// As a contest would.
    #[default]
    Judged,
    /// The same program, for a debugger to follow.
    Symbols,
    /// The same program, with sanitizers that name the cause of a crash.
    Sanitized,
    /// The same program, with its language's sampler.
    Sampled,
    /// As its author would at home: with sanitizers, and with `LOCAL` in place of `ONLINE_JUDGE`.
    Debug,
}

impl Mode {
    /// What is appended to the language's command to compile.
    pub(super) fn flags(self, language: &Language) -> Vec<String> {
        let mut flags = match self {
            Self::Judged => Vec::new(),
            Self::Symbols => language.symbols.clone(),
            Self::Sampled => language
                .sampler
                .iter()
                .flat_map(|&it| super::sampler::flags(it))
                .map(|&it| it.into())
                .collect(),
            Self::Sanitized | Self::Debug => [&language.symbols[..], &language.sanitizers].concat(),
        };
        if self == Self::Debug && language.is_c_family() {
            flags.push("-DLOCAL".into());
        }
        flags
    }

    /// One of the language's commands, with the names defined that this mode has.
    pub(super) fn with_definitions(self, command: &[String]) -> Vec<String> {
        let local = |word: &String| word.replace("-DONLINE_JUDGE", "-DLOCAL");
        if self == Self::Debug { command.iter().map(local).collect() } else { command.to_vec() }
    }

    pub(super) fn sanitizes(self, language: &Language) -> bool {
        matches!(self, Self::Sanitized | Self::Debug) && !language.sanitizers.is_empty()
    }
}
