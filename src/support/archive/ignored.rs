//! Files that systems, editors and tools leave behind.

use std::ffi::OsStr;
use std::path::Path;

const NAMES: &[&str] = &[
    "__MACOSX",
    ".DS_Store",
    ".AppleDouble",
    ".Spotlight-V100",
    ".Trashes",
    "Icon\r",
    "Thumbs.db",
    "desktop.ini",
    ".git",
    ".hg",
    ".svn",
    ".idea",
    ".vs",
    ".vscode",
    ".venv",
    ".ipynb_checkpoints",
    "__pycache__",
    "node_modules",
    "site-packages",
    "pyvenv.cfg",
    "CMakeFiles",
    "CMakeCache.txt",
    "cmake_install.cmake",
    "build.ninja",
];
const STARTS: &[&str] = &["._", ".#", "~$", ".~lock."];
const ENDS: &[&str] = &["~", ".swp", ".swo", ".bak", ".orig", ":zone.identifier", ".dsym", ".egg-info"];

/// A folder that holds one of these is a tool's: a cache, a Conda environment, or generated documentation.
const MARKS_INSIDE: &[&str] = &["CACHEDIR.TAG", "conda-meta", "element-list", "package-list", "doxygen.css"];

/// How the name of a tool's file ends, and the folders which that tool makes beside the file. The folder that holds
/// them may hold work too, as after `python -m venv .`, or when a data file lies where the IDE runs the program.
const MARKS_BESIDE: &[(&str, &[&str])] = &[
    ("pyvenv.cfg", &["bin", "etc", "include", "lib", "lib64", "scripts", "share"]),
    ("CMakeCache.txt", &["_deps", "testing"]),
    ("pom.xml", &["target"]),
    ("Cargo.toml", &["target"]),
    (".gradle", &["bin", "build", "gradle"]),
    (".gradle.kts", &["bin", "build", "gradle"]),
    (".classpath", &["bin"]),
    (".idea", &["out"]),
    (".iml", &["out"]),
    ("nbproject", &["build", "dist"]),
    (".sln", &["debug", "release", "x64", "x86", "ipch"]),
    (".vcxproj", &["debug", "release", "x64", "x86"]),
    (".csproj", &["obj"]),
];

/// Whether a file or folder of this name is nobody's work.
pub fn is_ignored(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    NAMES.iter().any(|ignored| name.eq_ignore_ascii_case(ignored))
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || (name.starts_with('#') && name.ends_with('#'))
}

/// Whether a tool made this folder, as its marks show. A name such as `build` or `env` is not enough.
pub fn is_generated(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let lies_beside = |mark: &str| {
        let mut neighbours = folder.with_file_name(".").read_dir().into_iter().flatten().flatten();
        neighbours.any(|entry| entry.file_name().as_encoded_bytes().ends_with(mark.as_bytes()))
    };
    MARKS_INSIDE.iter().any(|mark| folder.join(mark).exists())
        || MARKS_BESIDE.iter().any(|(mark, made)| made.contains(&&*name) && lies_beside(mark))
}
