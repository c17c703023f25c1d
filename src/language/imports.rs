//! The files that a source names.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Language, code_only, has_extension};

/// One name in an `import`, an `#include` or the like.
#[derive(Debug)]
pub struct Import {
    /// Where the name stands in the source.
    pub span: Range<usize>,
    /// The paths that it may mean, the likeliest first.
    pub paths: Vec<PathBuf>,
    /// Whether it is a path in quotes, which is looked for beside the source.
    pub is_quoted: bool,
}

impl Language {
    /// Whether its sources say which files they need. If not, any word may name one.
    pub fn has_imports(&self) -> bool {
        self.imports.is_some()
    }

    pub fn imports(&self, source: &str) -> Vec<Import> {
        let Some(pattern) = &self.imports else { return Vec::new() };
        let code = code_only(source, &self.name);
        let mut imports = Vec::new();
        for found in pattern.captures_iter(source) {
            let is_commented_out = found.get(0).is_some_and(|whole| code[whole.range()].trim().is_empty());
            if is_commented_out {
                continue;
            }
            if let Some(first) = found.get(1) {
                let is_quoted = source[first.end()..].starts_with(['"', '\'']);
                imports.push(Import { span: first.range(), paths: self.paths_of(first.as_str()), is_quoted });
            }
            let package = found.get(1).map_or("", |package| package.as_str());
            let Some(list) = found.get(2) else { continue };
            for name in list.as_str().split(',').filter_map(|item| item.split_whitespace().next()) {
                let paths = self.paths_of(&format!("{package}.{name}"));
                imports.push(Import { span: list.range(), paths, is_quoted: false });
            }
        }
        imports
    }

    /// Only sources and headers are ever meant. Any other file could be a test's answer.
    fn paths_of(&self, name: &str) -> Vec<PathBuf> {
        let name = name.replace("\\\\", "/").replace('\\', "/");
        if self.is_c_family() {
            let is_code = self.is_header(name.as_ref()) || has_extension(name.as_ref(), &self.extensions);
            let is_code = is_code || name.ends_with(".c");
            return Vec::from_iter(is_code.then(|| name.into()));
        }
        let is_path = name.contains('/');
        if is_path && has_extension(name.as_ref(), &self.extensions) {
            return vec![name.into()];
        }
        let module = if is_path { name.clone() } else { name.trim_matches('.').replace('.', "/") };
        let mut paths = vec![PathBuf::from(format!("{module}.{}", self.extensions[0]))];
        paths.extend(self.package_files.iter().map(|file| Path::new(&module).join(file)));
        paths.extend(has_extension(name.as_ref(), &self.extensions).then(|| name.into()));
        paths
    }
}

#[cfg(test)]
mod tests {
    use crate::language::Languages;

    fn named(language: &str, source: &str) -> Vec<String> {
        let languages = Languages::new(&Default::default()).unwrap();
        let imports = languages.named(language).unwrap().imports(source);
        imports.iter().filter_map(|import| Some(import.paths.first()?.display().to_string())).collect()
    }

    #[test]
    fn every_name_of_an_import_counts_and_none_in_a_comment() {
        let python =
            "import a, b.c as d; import e\nfrom f import (g,\n  h)\n# import no\n\"\"\"\nimport no\n\"\"\"";
        assert_eq!(named("python", python), ["a.py", "b/c.py", "e.py", "f.py", "f/g.py", "f/h.py"]);
        let cpp = "#include \"a.cpp\"\n# include <b.h>\n#include \"l\\\\c.h\"\n#include \"1.out\"\n/*\n#include \"no.h\"*/";
        assert_eq!(named("cpp", cpp), ["a.cpp", "b.h", "l/c.h"]);
        assert_eq!(named("javascript", "require('./a'); import '../b.mjs'"), ["./a.js", "../b.mjs"]);
    }
}
