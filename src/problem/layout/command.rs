//! A test's `X.run`: a line for the shell, and the files that it names.

use std::path::Path;

use super::{Part, Sign, classify};
use crate::problem::config::SIZE_LIMIT;
use crate::problem::{CommandLine, folder};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::slashed;
use crate::support::text;

/// A name is sought from the problem's `root`, and then beside the test.
pub fn read(path: &Path, root: &Path) -> Result<CommandLine> {
    let line = text::read(path, SIZE_LIMIT)?.trim().to_owned();
    let words = shlex::split(&line).filter(|_| !line.contains('\0')).ok_or_else(|| {
        Diagnostic::new("this is not a command line")
            .at(path)
            .help("write it as for a shell, and close every quote")
    })?;
    let mut files = Vec::new();
    // The shell needs no blank around `<` or `|`, and a flag may have its file after `=`.
    for word in words.iter().flat_map(|word| word.split(['<', '>', '|', ';', '&', '(', ')', '`', '='])) {
        let Some(name) = folder::inner_path(word) else { continue };
        let places = [root.join(&name), path.with_file_name(&name)];
        if let Some(file) = places.into_iter().find(|place| place.is_file() && !is_secret(&name, place)) {
            files.push((name, file));
        }
    }
    files.sort();
    files.dedup();
    Ok(CommandLine { line, files })
}

/// A line may write to a name under which an answer lies, and the author's own build may lie under the program's.
fn is_secret(name: &Path, file: &Path) -> bool {
    let part = |path: &Path, is_folder| classify(&slashed(path), is_folder);
    // A weak sign, as in `2.in.a`, more likely marks one of several inputs.
    let is_expectation = |part: Part| part.role.is_expectation() && part.sign != Sign::Bare;
    let is_expected = part(name, false).is_some_and(is_expectation);
    let is_in_expected = name.ancestors().skip(1).any(|above| part(above, true).is_some_and(is_expectation));
    is_expected || is_in_expected || (name.extension().is_none() && folder::is_compiled(file))
}
