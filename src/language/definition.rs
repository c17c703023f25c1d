//! A language as TOML: the built-in ones, and a user's overrides.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::syntax::Grammar;

/// A `[languages.NAME]` table. For a built-in language, a key that is left out keeps its value.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    /// Without the dot.
    pub extensions: Option<Vec<String>>,
    /// The command that builds `{sources}` or `{main}`, in a folder that holds a copy of them.
    pub compile: Option<Vec<String>>,
    /// Appended to that command.
    pub flags: Option<Vec<String>>,
    /// Appended too: what a build needs on this system, such as the size of its stack.
    pub system_flags: Option<Vec<String>>,
    /// Folders of libraries, from this file's folder. The toolchain searches them, and programs may read them.
    pub include: Option<Vec<PathBuf>>,
    /// The flags that make a program fit for a debugger.
    pub symbols: Option<Vec<String>>,
    /// The further flags that make a program check itself, as under `--debug`.
    pub sanitizers: Option<Vec<String>>,
    /// How to find the line where a slow program spends its time.
    pub sampler: Option<Sampler>,
    /// The command that runs `{main}`, `{class}`, or something that was built in `{build}`.
    pub run: Option<Vec<String>>,
    /// Environment variables for both commands.
    pub env: Option<BTreeMap<String, String>>,
    /// Multiplies the time limit.
    pub time_factor: Option<f64>,
    /// Paths that the toolchain reads outside its own folder. One may end in `*`.
    pub expose: Option<Vec<String>>,
    /// The extensions of its headers.
    pub headers: Option<Vec<String>>,
    /// The extensions of compiled libraries that a program may bring.
    pub libraries: Option<Vec<String>>,
    /// Other languages whose sources its toolchain takes too.
    pub accepts: Option<Vec<String>>,
    /// How the files of `{sources}` become one program. The default is `objects`.
    pub links: Option<Linking>,
    /// The environment variable that tells the toolchain where to find headers, modules or libraries.
    pub search_path: Option<String>,
    /// The parser that reads its code. The default is that of a built-in language with the same extension.
    pub grammar: Option<Grammar>,
    /// With no grammar: what opens and what closes each kind of comment.
    pub comments: Option<Vec<Vec<String>>>,
    /// The same for strings. A third mark, which ends in a bracket, starts code inside the string.
    pub strings: Option<Vec<Vec<String>>>,
    /// A regular expression that finds a main function, or else a main file's mark.
    pub main: Option<String>,
    /// A regular expression whose groups name the files that a source needs. Names in the second group may lie
    /// inside the package that the first names.
    pub imports: Option<String>,
    /// The files that stand for their folder when it is imported.
    pub package_files: Option<Vec<String>>,
    /// A regular expression that finds code which reads input.
    pub input: Option<String>,
    /// A regular expression that finds the use of a unit test framework.
    pub tests: Option<String>,
    /// The names of files that describe a project and are no part of its program. One may start with `*`.
    pub project_files: Option<Vec<String>>,
    /// Regular expressions, each with its replacement, that are tried on the code of a program that fails.
    pub replacements: Option<Vec<(String, String)>>,
    /// Regular expressions, each with the advice that follows a compile error in which it is found.
    pub advice: Option<Vec<(String, String)>>,
    /// What the runtime prints when it runs out of memory, which makes the verdict MLE.
    pub out_of_memory: Option<Vec<String>>,
    /// The ways in which it may be built or started sooner. None changes a verdict.
    pub shortcuts: Option<Vec<Shortcut>>,
    /// A program that prints `ok`.
    pub self_test: Option<String>,
    /// How to install the toolchain.
    pub install: Option<String>,
    /// The compiler's CPU time. The default is 60.
    pub compile_seconds: Option<u32>,
    /// The compiler's memory. The default is 2048.
    pub compile_memory_mib: Option<u32>,
    /// The size of what the compiler makes. The default is 256.
    pub compile_size_mib: Option<u32>,
}

/// How sources that are compiled together find one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Linking {
    /// By the names of functions, as in C.
    Objects,
    /// By the names of classes in packages, as in Java.
    Classes,
    /// By lying in one folder, as in Go.
    Folder,
}

/// A way to build or to start a program sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shortcut {
    /// `bits/stdc++.h` is compiled once.
    PrecompiledHeader,
    /// Does nothing. Stored settings may name it.
    StaticLink,
    /// Each test is a copy of a Python that has started already.
    WarmPython,
    /// matplotlib lists the fonts once.
    FontCache,
    /// One `javac`, or one Python that checks syntax, stays up.
    CompileServer,
    /// The JVM maps common classes from an archive.
    ClassArchive,
    /// Go's standard library is compiled once.
    GoCache,
}

/// What writes down a running program's stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sampler {
    /// A C file among `{sources}`, for a compiler that takes the flags of GCC.
    Backtrace,
    /// A module that CPython imports as it starts.
    Faulthandler,
}

impl Definition {
    /// A language that shares an extension with another is read as that one is, unless it says otherwise.
    pub(super) fn read_like(&mut self, other: &Self) {
        let mut own = self.extensions.iter().flatten().map(|own| own.trim_start_matches('.'));
        let is_kin = own.any(|own| other.extensions.iter().flatten().any(|extension| extension == own));
        if is_kin && self.grammar.is_none() && self.comments.is_none() {
            self.grammar = other.grammar;
            self.comments.clone_from(&other.comments);
            self.strings.clone_from(&other.strings);
        }
    }

    /// What is wrong with the patterns or the marks that a user wrote, if anything is.
    pub(super) fn fault(&self) -> Option<String> {
        let paired = self.replacements.iter().chain(&self.advice).flatten().map(|(pattern, _)| pattern);
        for pattern in
            [&self.main, &self.imports, &self.input, &self.tests].into_iter().flatten().chain(paired)
        {
            if let Err(error) = regex::Regex::new(pattern) {
                return Some(format!("`{pattern}`: {error}"));
            }
        }
        let mut marks = self.comments.iter().chain(&self.strings).flatten();
        let wrong =
            marks.find(|marks| !(2..=3).contains(&marks.len()) || marks.iter().any(String::is_empty))?;
        Some(format!(
            r##"{wrong:?} must be what opens and what closes a comment or a string, as in ["#", "\n"]"##
        ))
    }

    pub(super) fn over(self, base: Self) -> Self {
        let env = base.env.into_iter().chain(self.env).flatten().collect();
        Self {
            extensions: self.extensions.or(base.extensions),
            compile: self.compile.or(base.compile),
            flags: self.flags.or(base.flags),
            system_flags: self.system_flags.or(base.system_flags),
            include: self.include.or(base.include),
            symbols: self.symbols.or(base.symbols),
            sanitizers: self.sanitizers.or(base.sanitizers),
            advice: self.advice.or(base.advice),
            sampler: self.sampler.or(base.sampler),
            run: self.run.or(base.run),
            env: Some(env),
            time_factor: self.time_factor.or(base.time_factor),
            expose: Some(base.expose.into_iter().chain(self.expose).flatten().collect()),
            headers: self.headers.or(base.headers),
            libraries: self.libraries.or(base.libraries),
            accepts: self.accepts.or(base.accepts),
            links: self.links.or(base.links),
            search_path: self.search_path.or(base.search_path),
            grammar: self.grammar.or(base.grammar),
            comments: self.comments.or(base.comments),
            strings: self.strings.or(base.strings),
            main: self.main.or(base.main),
            package_files: self.package_files.or(base.package_files),
            input: self.input.or(base.input),
            tests: self.tests.or(base.tests),
            project_files: self.project_files.or(base.project_files),
            replacements: self.replacements.or(base.replacements),
            imports: self.imports.or(base.imports),
            out_of_memory: self.out_of_memory.or(base.out_of_memory),
            shortcuts: self.shortcuts.or(base.shortcuts),
            self_test: self.self_test.or(base.self_test),
            install: self.install.or(base.install),
            compile_seconds: self.compile_seconds.or(base.compile_seconds),
            compile_memory_mib: self.compile_memory_mib.or(base.compile_memory_mib),
            compile_size_mib: self.compile_size_mib.or(base.compile_size_mib),
        }
    }
}
