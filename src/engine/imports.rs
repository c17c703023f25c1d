//! The files that go into a build with a source.

use std::path::{Path, PathBuf};

use super::Engine;
use crate::text;

const MOST_FILES: usize = 200;

impl Engine {
    /// The headers and modules that `source` names, and those that they name, from its folder.
    pub fn imports(&self, source: &Path) -> Vec<PathBuf> {
        let Some(language) = self.builder.languages.for_file(source) else { return Vec::new() };
        let (mut found, mut next) = (Vec::from_iter(source.file_name().map(PathBuf::from)), 0);
        while let Some(importer) = found.get(next).filter(|_| next < MOST_FILES).cloned() {
            let text =
                text::read(&source.with_file_name(&importer), crate::config::SIZE_LIMIT).unwrap_or_default();
            let names =
                language.imports.iter().flat_map(|it| it.captures_iter(&text)).filter_map(|it| it.get(1));
            for name in
                names.map(|name| name.as_str()).filter(|it| !it.contains("..") && !it.starts_with('/'))
            {
                let extension = &language.extensions[0];
                let files =
                    [name.to_owned(), format!("{name}.{extension}"), format!("{name}/mod.{extension}")];
                let mut places = files.iter().flat_map(|file| [importer.with_file_name(file), file.into()]);
                let place = places.find(|place| source.with_file_name(place).is_file());
                found.extend(place.filter(|place| !found.contains(place)));
            }
            next += 1;
        }
        found.into_iter().skip(1).collect()
    }
}
