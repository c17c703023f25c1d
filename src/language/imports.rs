//! The files that a source names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Language, Linking, has_extension};
use crate::syntax::{Grammar, Import, Outline, TokenKind};

/// One name that may stand for a file.
#[derive(Debug)]
pub struct NamedFile {
    /// As the source has it.
    pub name: String,
    /// The paths that it may mean, the likeliest first.
    pub paths: Vec<PathBuf>,
    /// Whether it is a path in quotes, which is looked for beside the source.
    pub is_quoted: bool,
    /// The names that the source takes from it.
    pub members: Vec<String>,
}

impl Language {
    pub fn named_files(&self, outline: &Outline) -> Vec<NamedFile> {
        let dialect = &self.dialect;
        match dialect.grammar {
            _ if dialect.imports.is_some() => self.imported_files(outline),
            Some(Grammar::Java) => self.named_classes(outline),
            // Go imports packages, and its files find one another by lying in one folder.
            Some(_) if self.links == Some(Linking::Folder) => Vec::new(),
            Some(_) => self.imported_files(outline),
            None => self.mentioned_files(outline),
        }
    }

    fn imported_files(&self, outline: &Outline) -> Vec<NamedFile> {
        let mut files = Vec::new();
        for import in &outline.imports {
            let name = outline.at(&import.span);
            // Node looks beside the source only for a path that starts with a dot.
            if self.dialect.grammar == Some(Grammar::Javascript) && !name.starts_with('.') {
                continue;
            }
            let members = members(import, outline);
            files.push(NamedFile { is_quoted: import.is_quoted, members, ..self.named_file(name) });
            for member in &import.members {
                files.push(self.named_file(&format!("{name}.{}", outline.at(member))));
            }
        }
        files
    }

    /// Each name with a capital letter, with any package before it, unless the source has such a class already.
    fn named_classes(&self, outline: &Outline) -> Vec<NamedFile> {
        let mut settled: HashSet<&str> =
            outline.definitions.iter().map(|own| outline.at(&own.name)).collect();
        let mut files = Vec::new();
        let mut package = String::new();
        for (index, token) in outline.tokens.iter().enumerate() {
            let word = outline.word(index);
            if token.kind == TokenKind::Name && word.starts_with(char::is_uppercase) {
                if settled.insert(word) {
                    files.push(self.named_file(&format!("{package}{word}")));
                }
                package.clear();
            } else if token.kind == TokenKind::Name && outline.word(index + 1) == "." {
                package += &format!("{word}.");
            } else if word != "." {
                package.clear();
            }
        }
        files
    }

    /// Where a language's imports are not known, any word may name a file.
    fn mentioned_files(&self, outline: &Outline) -> Vec<NamedFile> {
        let text = if self.is_interpreted() { outline.without_comments() } else { outline.code() };
        let words: HashSet<&str> =
            text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
        words.into_iter().filter(|word| !word.is_empty()).map(|word| self.named_file(word)).collect()
    }

    fn named_file(&self, name: &str) -> NamedFile {
        NamedFile { name: name.to_owned(), paths: self.paths_of(name), is_quoted: false, members: Vec::new() }
    }

    /// Only sources and headers are ever meant. Any other file could be a test's answer.
    fn paths_of(&self, name: &str) -> Vec<PathBuf> {
        let name = name.replace("\\\\", "/").replace('\\', "/");
        let is_source = has_extension(name.as_ref(), &self.extensions);
        if self.is_c_family() {
            let is_code = is_source || self.is_header(name.as_ref()) || name.ends_with(".c");
            return if is_code { vec![name.into()] } else { Vec::new() };
        }
        let is_path = name.contains('/');
        if is_path && is_source {
            return vec![name.into()];
        }
        let module = if is_path { name.clone() } else { name.trim_matches('.').replace('.', "/") };
        let mut paths = vec![PathBuf::from(format!("{module}.{}", self.extensions[0]))];
        paths.extend(self.package_files.iter().map(|file| Path::new(&module).join(file)));
        if is_source {
            paths.push(name.into());
        }
        paths
    }
}

/// The names in the import itself, and those after the module's name and a dot. With `*`, any name may be one.
fn members(import: &Import, outline: &Outline) -> Vec<String> {
    let module = outline.at(&import.span);
    let mut members: Vec<String> =
        import.members.iter().map(|member| outline.at(member).to_owned()).collect();
    let next = outline.tokens.partition_point(|token| token.span.start < import.span.end);
    if [outline.word(next), outline.word(next + 1)] == ["import", "*"] {
        members.extend(outline.all(TokenKind::Name).map(str::to_owned));
    }
    for index in 0..outline.tokens.len() {
        if outline.word(index) == module && matches!(outline.word(index + 1), "." | "::") {
            members.push(outline.word(index + 2).to_owned());
        }
    }
    members
}

#[cfg(test)]
mod tests {
    use crate::language::Languages;
    use crate::syntax::Reader;

    fn named(language: &str, source: &str) -> Vec<String> {
        let languages = Languages::new(&Default::default()).unwrap();
        let language = languages.named(language).unwrap();
        let outline = Reader::for_tests().outline(&language.dialect, source.as_bytes()).unwrap();
        let files = language.named_files(&outline);
        files.iter().filter_map(|file| Some(file.paths.first()?.display().to_string())).collect()
    }

    #[test]
    fn every_name_of_an_import_counts_and_none_in_a_comment() {
        let python =
            "import a, b.c as d; import e\nfrom f import (g,\n  h)\n# import no\n\"\"\"\nimport no\n\"\"\"";
        assert_eq!(named("python", python), ["a.py", "b/c.py", "e.py", "f.py", "f/g.py", "f/h.py"]);
        let cpp = "#include \"a.cpp\"\n# include <b.h>\n#include \"l\\\\c.h\"\n#include \"1.out\"\n/*\n#include \"no.h\"*/";
        assert_eq!(named("cpp", cpp), ["a.cpp", "b.h", "l/c.h"]);
        let javascript = "require('./a'); import '../b.mjs'; require('fs')";
        assert_eq!(named("javascript", javascript), ["./a.js", "../b.mjs"]);
        let java = "import ds.Stack; class A { Stack s; A a; /* No */ B b; }";
        assert_eq!(named("java", java), ["ds/Stack.java", "B.java"]);
        assert_eq!(named("ruby", "require_relative 'a'\n# require_relative 'no'"), ["a.rb"]);
    }
}
