//! Tells a submission in which no work was done.

use std::path::Path;

use super::bundle::files_under;
use super::names::file_name;
use super::{OwnFile, Project, mend_text, own_build};
use crate::syntax::{DefinitionKind, Outline, Reader, TokenKind};

impl Project {
    /// Whether its own code is nothing but comments, imports, docstrings and `pass`.
    pub fn is_empty(&self, reader: &Reader) -> bool {
        // A longer source is not worth reading again.
        const LONGEST: usize = 1 << 14;
        self.own_files.iter().all(|file| {
            let Some(Ok(outline)) = (file.text.len() < LONGEST).then(|| file.outline(&self.language, reader))
            else {
                return false;
            };
            let mut code = outline.tokens.iter().filter(|token| !token.is_preamble);
            // An import of a module that the problem or a library supplies may be all that a task asks for.
            let is_script_of_imports =
                self.language.is_interpreted() && outline.imports.iter().any(|it| !it.members.is_empty());
            !is_script_of_imports
                && code.all(|token| {
                    matches!(token.kind, TokenKind::Text | TokenKind::Punctuation)
                        || outline.at(&token.span) == "pass"
                })
        })
    }

    /// Whether its own files hold nothing but comments.
    pub fn is_blank(&self, reader: &Reader) -> bool {
        let is_blank =
            |file: &OwnFile| file.outline(&self.language, reader).is_ok_and(|it| it.tokens.is_empty());
        !self.own_files.is_empty() && self.own_files.iter().all(is_blank)
    }

    /// Whether its own code only declares: no statement names or computes anything, as in `int main() { return 0; }`.
    /// That may be all that a task asks for, so it says something only of a program that passes no test.
    pub fn is_stub(&self, reader: &Reader) -> bool {
        self.own_files
            .iter()
            .all(|file| file.outline(&self.language, reader).is_ok_and(|it| only_declares(&it)))
    }

    /// Whether each file that decides what it does is one of those in the folder `starter`. Comments and blank lines
    /// may differ, unless `heeds_comments`. The project must be loaded.
    pub fn is_starter(&self, starter: &Path, heeds_comments: bool, reader: &Reader) -> bool {
        let Ok(originals) = files_under(starter, None) else { return false };
        let essence = |name: &Path, bytes: &[u8]| {
            let is_code = !heeds_comments
                && (self.language.is_header(name) || self.own_files.iter().any(|own| own.name == name));
            let outline = is_code.then(|| reader.outline(&self.language.dialect, bytes).ok()).flatten();
            let Some(text) = outline.map(|outline| outline.without_comments()) else {
                return bytes.trim_ascii_end().to_vec();
            };
            text.lines()
                .map(str::trim_end)
                .filter(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("\n")
                .into()
        };
        let is_original = |name: &Path| {
            let own = essence(name, self.bundle.bytes(name));
            originals.iter().filter(|(original, _)| original.extension() == name.extension()).any(
                |(_, path)| {
                    let mut bytes = std::fs::read(path).unwrap_or_default();
                    mend_text(&mut bytes, "");
                    essence(name, &bytes) == own
                },
            )
        };
        let is_deciding = |name: &&std::path::PathBuf| {
            let is_read = self.data.values().any(|data| data == *name) && self.mentions(file_name(name));
            let is_built_by = self.shape == super::Shape::Project && own_build::is_build_file(name);
            (is_read || is_built_by || self.own_files.iter().any(|own| own.name == **name))
                && !self.given_names.contains(name)
        };
        !self.own_files.is_empty()
            && self.bundle.files.keys().filter(is_deciding).all(|name| is_original(name))
    }
}

fn only_declares(outline: &Outline) -> bool {
    let mut heads = Vec::new();
    for definition in outline.definitions.iter().filter(|it| it.kind != DefinitionKind::Variable) {
        heads.push(
            definition.span.start..definition.body.as_ref().map_or(definition.span.end, |body| body.start),
        );
    }
    let mut words = outline.tokens.iter().filter(|token| !token.is_preamble);
    words.all(|token| {
        !matches!(token.kind, TokenKind::Name | TokenKind::Operator)
            || heads.iter().any(|head| head.contains(&token.span.start))
    })
}
