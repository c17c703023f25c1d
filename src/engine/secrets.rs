//! Which files a submission must neither read nor have copied into its build.

use std::path::Path;
use std::sync::OnceLock;

use super::Engine;
use crate::language::{Languages, Source};
use crate::problem::{self, Problem};
use crate::runner::Hidden;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::RealPath;

pub struct Secrets<'a> {
    problem: &'a Problem,
    languages: &'a Languages,
    folders: Hidden,
    list: OnceLock<problem::Secrets>,
}

impl<'a> Secrets<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Self {
        let folders = engine.hidden.and(&problem.origin.secrets);
        Self { problem, languages: &engine.languages, folders, list: OnceLock::new() }
    }

    /// What no program sees, as real paths.
    pub fn folders(&self) -> &Hidden {
        &self.folders
    }

    /// Tells of a real path whether it must stay out of the build of `source`.
    ///
    /// A solver may work inside the problem's folder. Their own files come along then, but none of the author's.
    pub fn kept_from(&self, source: &Source) -> impl Fn(&Path) -> bool {
        let home = source.path().unwrap_or(Path::new(".")).real().unwrap_or_default();
        let is_command = matches!(source, Source::Command(_));
        move |path| {
            let holders: Vec<_> = self.folders.around(path).collect();
            if holders.is_empty() {
                return false;
            }
            // A command may name any source, the author's too. The user chose it.
            if is_command && self.languages.for_file(path).is_some() {
                return false;
            }
            // A source in a folder that is judged may be judged alone too, and is still part of that folder.
            let is_part = |held: &Path| held.starts_with(&home) && self.languages.for_file(held).is_some();
            if !is_command && holders.iter().any(|held| !home.starts_with(held) && !is_part(held)) {
                return true;
            }
            let list = self.list.get_or_init(|| problem::Secrets::of(self.problem));
            path.ancestors().any(|above| list.is_authors(above) && !home.starts_with(above))
        }
    }
}

impl Engine {
    /// Fails if a program could read the problem's secrets, so that its score would prove nothing.
    pub fn ensure_secrecy(&self, problem: &Problem) -> Result<()> {
        let Some(open) = problem.origin.secrets.iter().find(|path| !self.runner.can_hide(path)) else {
            return Ok(());
        };
        let error = Diagnostic::new("a program could read the answers here, so there is no score").at(open);
        Err(error.help("use the scripts of `judge export --to gradescope`, as root"))
    }
}
