//! Keeps the folders of the teacher's machine out of what students read.

use crate::support::text::{escape_text, pattern};

/// Safe to show, and without the folder that the program ran from, which it may have printed.
pub fn redact_paths(text: &str) -> String {
    let build = pattern!(r#"\B/[^\s"'/][^\n"]*?/builds/[0-9a-f]{32}/?"#);
    let text = escape_text(text);
    if text.contains("/builds/") { build.replace_all(&text, "").into_owned() } else { text }
}

/// Compilers and stack traces name a toolchain's files, which may lie in the teacher's home.
pub fn without_folders(trace: &str) -> String {
    let folders = pattern!(r#"(?m)(^|[\s"'`‘·(\[=]|file://)/[\w.-]+/(?:[^\s/"'():]+(?: [^\s/"'():]+)*/)*"#);
    let trace = folders.replace_all(&redact_paths(trace), "$1").into_owned();
    // Elsewhere, what looks like a drive and its folders is a text with escapes.
    if cfg!(windows) { without_drives(&trace) } else { trace }
}

fn without_drives(trace: &str) -> String {
    pattern!(r#"\b[A-Za-z]:[\\/](?:[^\\/:*?"<>|%\n]+[\\/])+"#).replace_all(trace, "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn traces_lose_their_folders_and_code_stays() {
        let build = "/home/Jo O'Doe/.cache/judge/builds/0123456789abcdef0123456789abcdef";
        let cases = [
            (format!("File \"{build}/p/a.py\", line 3"), "File \"p/a.py\", line 3"),
            (format!("at f ({build}/a.js:1:2)"), "at f (a.js:1:2)"),
            ("File \"/home/Jo Doe/.pyenv/lib/json/decoder.py\"".into(), "File \"decoder.py\""),
            ("from /usr/include/c++/12/map:3,\n/usr/bin/ld: /tmp/c.o: in".into(), "from map:3,\nld: c.o: in"),
            ("x = a / b / c; /* d/e/ */ y = a/b/c".into(), "x = a / b / c; /* d/e/ */ y = a/b/c"),
        ];
        for (trace, told) in &cases {
            assert_eq!(without_folders(trace), *told);
        }
        let trace = r#"File "C:\Users\Jo Doe\Lib\json.py", in C:/gcc/include/map:3: printf("n:\t%d\n")"#;
        assert_eq!(without_drives(trace), r#"File "json.py", in map:3: printf("n:\t%d\n")"#);
    }
}
