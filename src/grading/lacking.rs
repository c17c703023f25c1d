//! Finds the failures that come from what this machine lacks, and that the student's own machine had.

use crate::results::{Judgement, Verdict};
use crate::submission::Project;
use crate::support::text::pattern;

/// A name that is one slip away from one of these is a misspelling, and no library.
const STANDARD: &str = "algorithm assert cmath collections cstdio cstdlib cstring ctype datetime iomanip iostream itertools \
    json limits math random stdbool stdio stdlib string sys time vector";

/// What to install, if a library or a tool that is not here made the program fail.
pub fn find(judgement: &Judgement, project: &Project) -> Option<String> {
    if !judgement.verdict.is_failure() {
        return None;
    } else if let Some(library) = judgement.missing_library().filter(|library| is_library(library, project)) {
        return Some(format!("the library `{library}`"));
    }
    let said = judgement.message.as_deref().filter(|_| judgement.verdict == Verdict::Ce)?;
    let sign = pattern!(
        r"(?m)^.*(?:(?:command|\d+: [\w.+-]+:) not found|^make\S*: [\w.+-]+: (?:No such file|Command not found)|unrecognized command.line option|or higher is required|Could NOT find|cannot find -l|requires go >=|module requires Go|class file has wrong version|is a preview feature|are a preview feature|error: .*\[-W(?:implicit-|int-conversion|incompatible-pointer|return-mismatch)).*"
    );
    let line = sign.find(said)?.as_str().trim();
    Some(format!("another tool or a newer one (`{}`)", &line[..line.floor_char_boundary(160)]))
}

/// Whether the student's own code asks for it as a library. A misspelling and a header of their own are their fault,
/// and so is a module that the problem's files look for.
fn is_library(name: &str, project: &Project) -> bool {
    let top = name.split(['.', '/']).find(|part| !part.is_empty()).unwrap_or(name);
    let is_misspelt = STANDARD
        .split_whitespace()
        .any(|standard| strsim::damerau_levenshtein(standard, &top.to_lowercase()) <= 1);
    let is_own = name.starts_with('.')
        || top == "java"
        || project.own_files.iter().any(|file| {
            file.name.iter().any(|part| part == top)
                || (project.language.is_c_family() && file.text.contains(&format!("\"{name}\"")))
        });
    !is_misspelt
        && !is_own
        && (project.own_files.iter().any(|file| file.text.contains(top)) || name.contains(".so"))
}
