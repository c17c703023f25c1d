//! Lists the machine's fonts once. matplotlib does so whenever it is imported in a new home.

use std::path::PathBuf;

use super::home_cache::HomeCache;
use super::{Build, QuickStart};
use crate::build::program::WorkingFile;
use crate::language::Shortcut;

/// Gives the folder of the list.
pub fn add(build: &Build, quick: &mut QuickStart) -> Option<PathBuf> {
    let draws = ["matplotlib", "pylab", "seaborn"].iter().any(|library| build.project.mentions(library));
    if !build.may_take(Shortcut::FontCache) || !draws {
        return None;
    }
    let command = [quick.program.command.first()?, "-B", "-c", "import matplotlib.font_manager"];
    let cache = HomeCache::of(build, command.map(String::from).into())?;
    let copy =
        |name: &PathBuf| WorkingFile { name: name.clone(), original: cache.folder.join(name), is_copy: true };
    quick.program.working_files.extend(cache.files.iter().map(copy));
    quick.saving = cache.saving;
    Some(cache.folder.clone())
}
