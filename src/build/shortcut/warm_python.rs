//! Starts Python once for a program, with the libraries that it imports first, and copies that process for each test.
//!
//! `sitecustomize.py` is the interpreter's side, and the runner does the rest. Programs that run from a copy in their
//! working folder need nothing else of their own, so one process serves all that have the same files' names.

use std::path::{Path, PathBuf};

use super::{Build, QuickStart, starts};
use crate::build::job::Job;
use crate::build::key::BuildKey;
use crate::build::{Builder, Mode};
use crate::language::Shortcut;
use crate::runner::WarmStart;
use crate::submission::Project;
use crate::submission::bundle::Bundle;
use crate::support::digest;
use crate::syntax::{Outline, TokenKind};

/// The module by which a Python process copies itself.
pub const COPYING: (&str, &str) = ("judge_copy.py", include_str!("judge_copy.py"));

const FEW_RUNS: usize = 4;

/// With other options, Python might not import `sitecustomize`.
const USUAL_OPTIONS: [&str; 4] = ["-B", "-O", "-OO", "-u"];

/// Importing one of these does not depend on the input, the arguments or the working folder, and changes none of them.
#[rustfmt::skip]
const LIBRARIES: [&str; 36] = [
    "__future__", "abc", "argparse", "array", "bisect", "cmath", "collections", "copy", "csv", "dataclasses", "datetime",
    "decimal", "enum", "fractions", "functools", "heapq", "io", "itertools", "json", "math", "numpy", "operator", "os",
    "pandas", "pathlib", "queue", "random", "re", "scipy", "statistics", "string", "sys", "textwrap", "threading",
    "time", "typing",
];

/// Gives the folder that the program must see.
pub fn add(build: &Build, quick: &mut QuickStart) -> Option<PathBuf> {
    let program = &mut quick.program;
    let [_, options @ .., script] = program.command.as_slice() else { return None };
    let variable = |name| program.env.iter().find(|(set, _)| set == name).map(|(_, value)| value.as_str());
    let home = if build.project.runs_from_copy { Path::new("") } else { &program.folder };
    let is_usual = starts(&program.command, "python")
        && options.iter().all(|option| USUAL_OPTIONS.contains(&option.as_str()))
        && home.join(&build.project.entry).as_os_str() == script.as_str();
    let is_possible =
        build.purpose.mode == Mode::Judged && may_be_warm(build.builder, build.project, &program.env);
    if !is_possible || !is_usual {
        return None;
    }

    let folder = compiled_hook(build, &program.command[0])?;
    let is_shared = build.project.runs_from_copy && program.working_files.iter().all(|file| file.is_copy);
    // For a run or two, starting a process with other libraries would cost more than importing them.
    let libraries = if is_shared && build.runs() < FEW_RUNS {
        String::new()
    } else {
        first_imports(&build.project.outline(&build.project.entry, &build.builder.reader).ok()?).join(" ")
    };
    let names = Vec::from_iter(program.working_files.iter().filter(|_| is_shared).map(|file| &file.name));
    let env = [
        ("PYTHONPATH", folder.to_str()?.to_owned()),
        ("JUDGE_WARM_PATH", variable("PYTHONPATH").unwrap_or_default().to_owned()),
        ("JUDGE_WARM_LIBRARIES", libraries),
        // The process makes sure once that no file stands in for one of its modules.
        ("JUDGE_WARM_FILES", digest::of(&names)),
    ];
    let env = env.map(|(name, value)| (name.to_owned(), value)).into();
    program.warm = Some(WarmStart { words: program.command.len(), env, is_shared });
    Some(folder)
}

/// Whether a copy of a warm Python would run this project as a new Python does.
pub fn may_be_warm(builder: &Builder, project: &Project, env: &[(String, String)]) -> bool {
    // Copies would share a random seed for hashes.
    let has_fixed_hashes =
        env.iter().any(|(name, seed)| name == "PYTHONHASHSEED" && seed.parse::<u32>().is_ok());
    project.language.shortcuts.contains(&Shortcut::WarmPython)
        && builder.runner.keeps_processes_warm()
        && has_fixed_hashes
        && !could_tell(project)
}

/// The folder of `sitecustomize.pyc`. Compiling it at each start would take a third as long as the start itself.
fn compiled_hook(build: &Build, python: &str) -> Option<PathBuf> {
    let builder = build.builder;
    let mut source = Bundle::default();
    source.files.insert("hook.py".into(), include_str!("sitecustomize.py").into());
    source.files.insert("copying.py".into(), COPYING.1.into());
    let key = BuildKey::new(&source, build.tools).name();
    builder.cache.find(&key).or_else(|| {
        let script = "from py_compile import compile; compile('hook.py', 'sitecustomize.pyc', doraise=True); \
                      compile('copying.py', 'judge_copy.pyc', doraise=True)";
        let command = [python, "-I", "-S", "-c", script].map(String::from).into();
        let limits = build.project.language.compile_limits;
        let job = Job::new(command, Vec::new(), limits, build.view_with([]));
        let compiled = job.run(&*builder.runner, &source, build.purpose.cancel).ok()?;
        builder.keep(&key, &compiled, limits.output, None).ok()
    })
}

/// Whether the program reaches below Python, where a copy does differ: to the C library, whose buffers a quick exit
/// leaves unflushed, or to the kernel's files about it. A hidden file could be code that Python runs as it starts.
fn could_tell(project: &Project) -> bool {
    let mut telling = ["ctypes", "cffi", "psutil"].into_iter().chain(WarmStart::TELLING_PATHS);
    telling.any(|word| project.mentions(word))
        || project.data.keys().any(|name| name.to_string_lossy().starts_with('.'))
}

/// The libraries that a source imports before it does anything else.
fn first_imports(outline: &Outline) -> Vec<&str> {
    // A docstring is only text and punctuation.
    let mut code =
        outline.tokens.iter().filter(|token| !matches!(token.kind, TokenKind::Text | TokenKind::Punctuation));
    let end = code.find(|token| !token.is_preamble).map_or(usize::MAX, |token| token.span.start);
    let first = outline.imports.iter().filter(|import| import.span.start < end);
    let modules = first.map(|import| outline.at(&import.span));
    modules
        .take_while(|module| module.split('.').next().is_some_and(|top| LIBRARIES.contains(&top)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Grammar, Reader};

    #[test]
    fn only_known_libraries_before_any_other_statement_are_imported_ahead() {
        let start =
            "\"\"\"import json\"\"\"\n# mine\nimport sys, numpy as np\r\nfrom scipy.sparse import x  # y\n\n";
        for rest in
            ["", "import mine, re", "sys.path = []\nimport re", "if 0:\n    import re", "1; import re"]
        {
            let outline = Reader::parsed(Grammar::Python, &format!("{start}{rest}"));
            assert_eq!(first_imports(&outline), ["sys", "numpy", "scipy.sparse"], "{rest}");
        }
    }
}
