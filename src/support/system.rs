//! What differs between operating systems, as data.

use super::diagnostic::Diagnostic;
use super::text::pattern;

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
    pub has_valgrind: bool,
    /// Whether its own runner can judge a problem with `prompts`.
    pub has_prompts: bool,
    /// Whether any user can make a symbolic link.
    pub has_links: bool,
    /// Whether a program that prints LF is given CRLF by its runtime.
    pub writes_crlf: bool,
    /// Whether two names that differ only in case are the same file, on the disks that it usually has.
    folds_case: bool,
    reserves_names: bool,
    /// How a word is quoted for the command line that its users type at.
    pub quote: fn(&str) -> String,
    /// The words of a command that was typed there, unless a quote is left open.
    pub split: fn(&str) -> Option<Vec<String>>,
}

pub const LINUX: System = System {
    name: "Linux",
    program_folders: &["/usr/local/bin", "/usr/bin", "/bin"],
    list_separator: ":",
    other_names: &[],
    executable_marks: &[b"\x7fELF"],
    installer: "sudo apt install",
    has_shell: true,
    has_valgrind: true,
    has_prompts: true,
    has_links: true,
    writes_crlf: false,
    folds_case: false,
    reserves_names: false,
    quote: quote_for_sh,
    split: shlex::split,
};

pub const MACOS: System = System {
    name: "macOS",
    program_folders: &["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"],
    // A file for several processors starts as a Java class does, but has a count where that has its version.
    executable_marks: &[b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\x02", b"\xca\xfe\xba\xbe\0\0\0\x03"],
    installer: "brew install",
    has_valgrind: false,
    has_prompts: false,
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
    has_valgrind: false,
    has_prompts: false,
    has_links: false,
    writes_crlf: true,
    folds_case: true,
    reserves_names: true,
    quote: quote_for_cmd,
    split: split_keeping_backslashes,
};

impl System {
    /// `head` is at least the first 8 bytes of a file.
    pub fn is_executable(&self, head: &[u8]) -> bool {
        self.executable_marks.iter().any(|mark| head.starts_with(mark))
    }

    /// The error for a feature that needs something which this system does not have.
    pub fn lacks(&self, need: &str) -> Diagnostic {
        Diagnostic::new(format!("{need}, which {} lacks", self.name)).help(FOR_LINUX)
    }

    /// Whether there are names that Linux can keep, and this system cannot.
    pub fn limits_names(&self) -> bool {
        self.folds_case || self.reserves_names
    }

    /// Whether no file can have this name.
    pub fn reserves(&self, name: &str) -> bool {
        self.stand_in(name) != name
    }

    /// The name itself, unless it holds a forbidden character, is a device's or would be cut short.
    pub fn stand_in(&self, name: &str) -> String {
        if !self.reserves_names {
            return name.to_owned();
        }
        let name = pattern!(r#"[\x00-\x1f\\:*?"<>|]"#).replace_all(name, "_");
        let device = pattern!(r"(?i)^((?:con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *)(\.|$)");
        let name = device.replace(&name, "${1}_$2");
        if name.ends_with(['.', ' ']) { format!("{name}_") } else { name.into_owned() }
    }
}

fn quote_for_sh(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_=./+".contains(c));
    if is_plain { word.to_owned() } else { shlex::try_quote(word).map_or(word.to_owned(), Into::into) }
}

/// A backslash stands for itself there, unless a quote follows.
fn quote_for_cmd(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || r"-_=./+\:".contains(c)) {
        return word.to_owned();
    }
    let word = pattern!(r#"(\\+)("|$)"#).replace_all(word, "$1$1$2");
    format!("\"{}\"", word.replace('"', "\"\""))
}

/// No argument can hold a NUL, so that stands in for them meanwhile.
fn split_keeping_backslashes(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(&line.replace('\\', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_quoted_as_cmd_takes_them() {
        let words = [r"C:\a\b.py", r"my work\a.py", r"my work\", r#"say "a&b""#];
        let quoted = [r"C:\a\b.py", r#""my work\a.py""#, r#""my work\\""#, r#""say ""a&b""""#];
        assert_eq!(words.map(WINDOWS.quote), quoted);
    }

    #[test]
    fn a_command_on_windows_keeps_its_backslashes() {
        let words = (WINDOWS.split)(r#"C:\bin\py "my work\" 'a\b'"#);
        assert_eq!(words.unwrap(), [r"C:\bin\py", r"my work\", r"a\b"]);
    }
}
