//! A line for `sh` that an assignment gives, such as `cmake -B b && cmake --build b`.

use std::path::Path;

use serde::Serialize;

use crate::support::system::SHELL;
use crate::support::text::pattern;

/// The words after which a command starts.
const PREFIXES: [&str; 11] = ["!", "{", "if", "then", "else", "elif", "do", "while", "until", "exec", "env"];

/// The shell's own commands, which need not be installed.
const BUILTINS: [&str; 18] = [
    "cd", "set", "export", "unset", "exit", "echo", "printf", "test", "true", "false", "for", "fi", "done",
    "case", "esac", "command", "read", "ulimit",
];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShellLine(pub String);

impl ShellLine {
    /// The programs that it starts from `PATH`.
    pub fn programs(&self) -> Vec<&str> {
        let mut programs = Vec::new();
        for command in pattern!(r#"(?:'[^']*'|"[^"]*"|\\.|[<>]&|[^;&|()\n])+"#).find_iter(&self.0) {
            let words = pattern!(r#"(?:'[^']*'|"[^"]*"|\S)+"#).find_iter(command.as_str());
            let mut words = words.map(|word| word.as_str());
            let program = words.find(|word| !PREFIXES.contains(word) && !word.contains('='));
            programs.extend(program.filter(|word| pattern!(r"^[A-Za-z][\w.+-]*$").is_match(word)));
        }
        programs.retain(|program| !BUILTINS.contains(program));
        // CMake only writes the Makefiles.
        if programs.contains(&"cmake") {
            programs.push(if self.0.contains("Ninja") { "ninja" } else { "make" });
        }
        programs
    }

    /// Whether it runs this file, by itself or with an interpreter.
    pub fn starts_script(&self, name: &Path) -> bool {
        let starts = pattern!(
            r"(?:\b(?:python[\d.]*|(?:ba)?sh|node|perl|ruby)\s+(?:\./)?|(?:^|[;&|(!])\s*\./)([\w./-]+)"
        );
        starts.captures_iter(&self.0).any(|found| Path::new(&found[1]) == name)
    }

    pub fn takes_sources(&self) -> bool {
        self.0.contains("{sources}") || self.0.contains("{main}")
    }

    /// The command that runs it in `folder`. The first of the sources is the main one.
    pub fn command(&self, folder: &Path, sources: &[&Path]) -> Vec<String> {
        let words: Vec<String> = sources.iter().map(|source| quoted(source)).collect();
        let main = words.first().map_or("", String::as_str);
        let line = self.0.replace("{main}", main).replace("{sources}", &words.join(" "));
        let line =
            if folder == Path::new("") { line } else { format!("cd {} || exit\n{line}", quoted(folder)) };
        vec![SHELL.into(), "-c".into(), line]
    }
}

/// A student chooses the name, which must be neither the shell's syntax nor an option.
fn quoted(path: &Path) -> String {
    let name = path.to_string_lossy().replace('\'', r"'\''");
    if name.starts_with(char::is_alphanumeric) { format!("'{name}'") } else { format!("'./{name}'") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_programs_are_the_first_words_of_its_commands() {
        let programs = |line: &str| ShellLine(line.into()).programs().join(" ");
        assert_eq!(programs("mkdir b && cd b; cmake .. 2>&1 | tail"), "mkdir cmake tail make");
        assert_eq!(programs("CFLAGS='-g -O2' make || (echo 'a; b'; exit 1)"), "make");
        assert_eq!(programs("./configure && ! grep -E \"x|y\" {sources}"), "grep");
    }
}
