//! What differs between operating systems, as data.

/// The way out when something needs Linux.
pub const FOR_LINUX: &str = "run `judge` on Linux: in WSL 2 on Windows, or in a container";

/// What runs the shell lines of a problem.
pub const SHELL: &str = "/bin/sh";

pub const SYSTEM: &System = if cfg!(windows) {
    &WINDOWS
} else if cfg!(target_os = "macos") {
    &MACOS
} else {
    &LINUX
};

pub struct System {
    pub name: &'static str,
    /// What a program's `PATH` has after its own tools.
    pub program_folders: &'static [&'static str],
    /// What stands between the folders of `PATH` and its like.
    pub list_separator: &'static str,
    /// Further names by which a tool may be installed, in the order in which they are tried.
    pub other_names: &'static [(&'static str, &'static [&'static str])],
    /// How the files start that the machine runs.
    executable_marks: &'static [&'static [u8]],
    /// Followed by a package's name, it is the command that gets it.
    pub installer: &'static str,
    pub has_shell: bool,
    /// Whether any user can make a symbolic link.
    pub has_links: bool,
    /// Whether a program that prints LF is given CRLF by its runtime.
    pub writes_crlf: bool,
    /// Whether two names that differ only in case are the same file, on the disks that it usually has.
    pub folds_case: bool,
    reserves_names: bool,
}

pub const LINUX: System = System {
    name: "Linux",
    program_folders: &["/usr/local/bin", "/usr/bin", "/bin"],
    list_separator: ":",
    other_names: &[],
    executable_marks: &[b"\x7fELF"],
    installer: "sudo apt install",
    has_shell: true,
    has_links: true,
    writes_crlf: false,
    folds_case: false,
    reserves_names: false,
};

pub const MACOS: System = System {
    name: "macOS",
    program_folders: &["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"],
    // A file for several processors starts as a Java class does, but has a count where that has its version.
    executable_marks: &[b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\x02", b"\xca\xfe\xba\xbe\0\0\0\x03"],
    installer: "brew install",
    folds_case: true,
    ..LINUX
};

pub const WINDOWS: System = System {
    name: "Windows",
    program_folders: &[r"C:\Windows\System32"],
    list_separator: ";",
    other_names: &[("python3", &["python", "py"]), ("pypy3", &["pypy"])],
    executable_marks: &[b"MZ"],
    installer: "winget install",
    has_shell: false,
    has_links: false,
    writes_crlf: true,
    folds_case: true,
    reserves_names: true,
};

impl System {
    /// `head` is at least the first 8 bytes of a file.
    pub fn is_executable(&self, head: &[u8]) -> bool {
        self.executable_marks.iter().any(|mark| head.starts_with(mark))
    }

    /// Whether no file can have this name, because it is a device's, is cut short or holds a forbidden character.
    pub fn reserves(&self, name: &str) -> bool {
        let pattern = super::text::pattern!(
            r#"(?i)^(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|$)|[. ]$|[\x00-\x1f\\:*?"<>|]"#
        );
        self.reserves_names && pattern.is_match(name)
    }
}
