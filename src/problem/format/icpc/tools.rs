//! Tells a package's validators and graders from the notes, pictures and headers that lie among them.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::language::Languages;
use crate::problem::format::{programs, unsupported};
use crate::problem::{Parts, folder};
use crate::support::diagnostic::{Diagnostic, Result};

/// The programs in one of the package's folders. What is passed over becomes a remark, unless it is a header.
pub fn in_folder(problem: &mut Parts, name: &str, languages: &Languages) -> Result<Vec<PathBuf>> {
    let mut tools = Vec::new();
    for entry in programs(&problem.root.join(name))? {
        let is_header = languages.all().iter().any(|language| language.is_header(&entry.path));
        if is_header || !super::is_legal_name(&entry.name) {
            continue;
        }
        let remark = match entry.name.rsplit_once('.') {
            Some((_, kind @ ("ctd" | "viva"))) => unsupported(&format!("validating with .{kind} scripts")),
            _ if can_run(&entry.path, languages) => {
                tools.push(entry.path);
                continue;
            }
            _ => Diagnostic::new("this is in no language that `judge` knows, and is not run"),
        };
        problem.diagnostics.remarks.push(remark.at(entry.path));
    }
    Ok(tools)
}

/// Whether the file, or any file in the folder, is a source or a script.
pub fn can_run(path: &Path, languages: &Languages) -> bool {
    let is_code = |file: &Path| languages.for_file(file).is_some() || folder::is_script(file);
    let mut files = WalkDir::new(path).follow_links(true).into_iter().flatten();
    ["build", "run"].iter().any(|script| path.join(script).is_file())
        || files.any(|file| file.file_type().is_file() && is_code(file.path()))
}
