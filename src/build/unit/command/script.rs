//! Fills in the placeholders of a recipe's scripts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use regex::Captures;

use super::Recipe;
use crate::support::file::slashed;
use crate::support::text::pattern;

/// What the recipes for C and C++ share. An archive gives the tests only those of the solution's files that they need.
/// Only GCC can use a precompiled header that has moved.
const PHRASES: [(&str, &str); 3] = [
    (
        "{archive}",
        r#"echo 'int judge_unused_object;' | {compiler} -x c -c - -o .0.o
for source in {sources}; do n=$((n + 1)); {compiler} {flags} {includes} -c "$source" -o ".$n.o"; done
ar rcs .out/solution.a .[0-9]*.o"#,
    ),
    (
        "{objects}",
        r#"objects() { for source in {tests} {helpers}; do n=$((n + 1))
{compiler} {flags} -O0 {includes} "$@" -c "$source" -o ".out/$n.o"; done; }; objects"#,
    ),
    (
        "{precompile}",
        "{compiler} --version | grep -qi clang || {compiler} {flags} -O0 -w -x c++-header -c .out/first.h -o .out/first.h.gch",
    ),
];

/// The values of a script's placeholders, ready for the shell.
pub type Words = BTreeMap<&'static str, String>;

/// Each placeholder is filled once, so one in a file's name stays as it is.
pub fn filled(recipe: &Recipe, script: &str, words: &Words) -> String {
    let mut script = format!("{}\n{script}", recipe.setup);
    for (name, phrase) in PHRASES {
        script = script.replace(name, phrase);
    }
    let value = |found: &Captures| words.get(&found[1]).cloned().unwrap_or_else(|| found[0].to_owned());
    pattern!(r"\{([a-z]+)\}").replace_all(&script, value).into_owned()
}

pub fn quoted(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    Vec::from_iter(words.into_iter().map(|word| quote(word.as_ref()))).join(" ")
}

/// A student chooses a name, which must not look like an option.
pub fn paths<'a>(names: impl IntoIterator<Item = &'a PathBuf>) -> String {
    quoted(
        names
            .into_iter()
            .map(|name| slashed(name))
            .map(|name| if name.starts_with('-') { format!("./{name}") } else { name }),
    )
}
