//! The placeholders in a language's commands.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::support::units::Size;

pub const PLACEHOLDERS: [&str; 7] =
    ["{sources}", "{main}", "{class}", "{build}", "{memory}", "{heap}", "{stack}"];

/// The JVM refuses a larger stack, and Node overflows a counter at twice this.
const MAX_STACK_MIB: u64 = 1024;

/// A name, and perhaps a whole number to multiply or divide it by.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([a-z_]+)(?:([*/])([1-9]\d{0,8}))?\}").expect("a fixed pattern"));

pub fn unknown_placeholder(word: &str) -> Option<&str> {
    let is_known =
        |found: &Captures| PLACEHOLDERS.iter().any(|known| known.trim_matches(['{', '}']) == &found[1]);
    let mut found = word.contains('{').then(|| PLACEHOLDER.captures_iter(word))?;
    Some(found.find(|found| !is_known(found))?.get(0)?.as_str())
}

/// What a runtime's heap may take of the limit. That leaves room for the runtime itself.
pub fn heap(limit: Size) -> Size {
    let memory = limit.as_mib();
    Size::mib(memory.saturating_sub((memory / 8).max(52)).max(memory / 3).max(12))
}

/// Fills in `{memory}`, `{heap}` and `{stack}`, in MiB.
pub fn with_memory(word: &str, limit: Size) -> String {
    if !word.contains('{') {
        return word.to_owned();
    }
    let memory = limit.as_mib();
    let filled = PLACEHOLDER.replace_all(word, |found: &Captures| {
        let value = match &found[1] {
            "memory" => memory,
            "heap" => heap(limit).as_mib(),
            "stack" => (memory / 2).clamp(1, MAX_STACK_MIB),
            _ => return found[0].to_owned(),
        };
        let number = found.get(3).and_then(|number| number.as_str().parse().ok()).unwrap_or(1);
        match found.get(2).map(|sign| sign.as_str()) {
            // Users' commands size a stack with a share of the memory, too.
            Some("/") if &found[1] == "memory" => (value / number).clamp(1, MAX_STACK_MIB),
            Some("/") => (value / number).max(1),
            _ => value.saturating_mul(number),
        }
        .to_string()
    });
    filled.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_follow_the_limit() {
        let filled = with_memory("{memory} {heap} {heap/4} {memory*2} {main} {}", Size::mib(256));
        assert_eq!(filled, "256 204 51 512 {main} {}");
    }
}
