//! Every change that is ever made to a student's code.
//!
//! A byte-order mark and line ends are always mended. A project gets the edits without which it cannot be joined with
//! a driver or with unit tests. Anything else is a repair: a second try, after the project as given has failed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::names::file_name;
use super::{Project, Shape, own_build};
use crate::results::Note;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::slashed;
use crate::support::text::{self, pattern};
use crate::syntax::{DefinitionKind, Grammar, Outline, Reader, Span, TokenKind, edited};

type Edit = (Span, String);

/// Mends a byte-order mark, with the encoding that it names, and line ends. The note is of the file `name`.
pub fn mend_text(bytes: &mut Vec<u8>, name: &str) -> Option<Note> {
    let file = name.to_owned();
    let mut note = None;
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        *bytes = text::decode(bytes).text.into_owned().into();
        note = Some(match encoding.name() {
            "UTF-8" => Note::RemovedByteOrderMark { file: file.clone() },
            other => Note::Converted { file: file.clone(), encoding: other.to_owned() },
        });
    }
    if bytes.contains(&b'\n') {
        *bytes = bytes.replace("\r\n", "\n");
    } else if bytes.contains(&b'\r') {
        *bytes = bytes.replace("\r", "\n");
        note = note.or(Some(Note::ConvertedLineEnds { file }));
    }
    note
}

impl Project {
    pub fn outline(&self, name: &Path, reader: &Reader) -> Result<Outline> {
        let outline = reader.outline(&self.language.dialect, self.bundle.bytes(name));
        outline.map_err(|why| Diagnostic::new(format!("{} could not be read: {why}", file_name(name))))
    }

    /// Its sources and headers.
    pub fn code_files(&self) -> Vec<PathBuf> {
        self.bundle
            .files
            .keys()
            .filter(|name| self.files.contains(name) || self.language.is_header(name))
            .cloned()
            .collect()
    }

    pub fn edit(&mut self, name: &Path, edits: Vec<Edit>) {
        self.bundle.files.insert(name.to_owned(), edited(self.bundle.bytes(name), edits));
    }

    /// Makes the edits that let its files be compiled together, and with the problem's.
    pub fn join(&mut self, reader: &Reader) -> Result<()> {
        for name in std::mem::take(&mut self.other_mains) {
            self.hide_main(&name, reader)?;
        }
        match self.package.take() {
            Some(package) => self.move_classes(package, reader),
            None => Ok(()),
        }
    }

    /// Keeps the compiler from seeing a second `main`, by giving the one in this source another name.
    pub fn hide_main(&mut self, name: &Path, reader: &Reader) -> Result<()> {
        let outline = self.outline(name, reader)?;
        let number = self.files.iter().position(|file| file == name).unwrap_or_default();
        let mut edits = Vec::new();
        for main in &outline.mains {
            // In C, only `main` may do without a type.
            let before = outline.tokens.iter().rfind(|token| token.span.end <= main.start);
            let has_type = before.is_some_and(|token| {
                let line = outline.at(&(0..token.span.end)).lines().next_back().unwrap_or_default();
                matches!(token.kind, TokenKind::Name | TokenKind::Keyword)
                    && !line.trim_start().starts_with('#')
            });
            let kind = if has_type || !self.language.is_c_family() { "" } else { "int " };
            edits.push((main.start..main.start, format!("{kind}unused{number}_")));
        }
        self.edit(name, edits);
        Ok(())
    }

    /// Puts all the student's Java classes in one package. Their lines keep their numbers.
    fn move_classes(&mut self, package: String, reader: &Reader) -> Result<()> {
        let mut outlines = Vec::new();
        for name in self.files.iter().filter(|name| !self.given_names.contains(name)) {
            outlines.push((name.clone(), self.outline(name, reader)?));
        }
        let old: BTreeSet<&str> = outlines.iter().map(|(_, outline)| outline.package()).collect();
        for (name, outline) in &outlines {
            self.edit(name, package_edits(outline, &old, &package));
        }
        let from = old.iter().find(|old| **old != package).copied().unwrap_or_default().to_owned();
        self.notes.push(Note::MovedClasses { from, to: package });
        Ok(())
    }

    /// The project with every repair made that applies to it, if any does.
    pub fn repaired(&self, reader: &Reader) -> Option<Self> {
        let mut repaired = self.clone();
        for name in self.code_files() {
            let is_converted = repaired.convert(&name);
            let Ok(outline) = repaired.outline(&name, reader) else { continue };
            if is_converted && !outline.without_comments().is_ascii() {
                repaired.doubts.push(Note::GuessedEncoding { file: file_name(&name).to_owned() });
            }
            let mut edits = repaired.import_edits(&name, &outline);
            edits.extend(repaired.void_main_edits(&name, &outline));
            edits.extend(repaired.replacements(&name, &outline));
            repaired.edit(&name, edits);
        }
        repaired.repair_build_files();
        repaired.repair_start(reader);
        (repaired.notes.len() > self.notes.len()).then_some(repaired)
    }

    /// A Makefile may name its author's compiler, and CLion asks for the CMake that it comes with.
    fn repair_build_files(&mut self) {
        let swaps = [
            (pattern!(r"(?-u)\b(?:clang\+\+|g\+\+-\d+)(?:-\d+)?(\s)"), "g++$1"),
            (pattern!(r"(?-u)\b(?:clang|gcc-\d+)(?:-\d+)?(\s)"), "gcc$1"),
            (
                pattern!(r"(?i-u)\bcmake_minimum_required\s*\(\s*VERSION\s+(?:3\.[2-9]\d|[4-9]|2)[\d.]*"),
                "cmake_minimum_required(VERSION 3.13",
            ),
        ];
        for (name, bytes) in &mut self.bundle.files {
            if self.shape != Shape::Project
                || !own_build::is_build_file(name)
                || self.given_names.contains(name)
            {
                continue;
            }
            let Ok(mut text) = String::from_utf8(bytes.clone()) else { continue };
            for (pattern, replacement) in &swaps {
                if let Some(found) = pattern.find(&text) {
                    self.notes.push(Note::DidWithout {
                        file: file_name(name).to_owned(),
                        what: found.as_str().trim().replace('(', " "),
                    });
                    text = pattern.replace_all(&text, *replacement).into_owned();
                }
            }
            *bytes = text.into();
        }
    }

    /// A script may write beside itself, and a module of a package is started as `python -m` does it.
    fn repair_start(&mut self, reader: &Reader) {
        if !self.language.is_interpreted() || self.shape != Shape::Program {
            return;
        }
        if !self.runs_from_copy
            && ["__file__", "__dirname", "__dir__", "import.meta", "argv[0]", "path[0]"]
                .iter()
                .any(|sign| self.mentions(sign))
        {
            self.runs_from_copy = true;
            self.notes.push(Note::RanFromCopy);
        }
        if self.notebooks.contains(&self.entry) && !self.goes_on_after_failure {
            self.goes_on_after_failure = true;
            self.notes.push(Note::WentOnAfterCell);
        }
        let Ok(outline) = self.outline(&self.entry, reader) else { return };
        if outline.imports.iter().any(|import| !import.is_quoted && outline.at(&import.span).starts_with('.'))
        {
            let module = slashed(&self.entry.with_extension("")).replace('/', ".");
            let start =
                format!("import runpy\nrunpy.run_module({module:?}, run_name='__main__', alter_sys=True)\n");
            self.add_main("judge_start.py".into(), start);
            self.notes.push(Note::RanAsModule { module });
        }
    }

    /// The project with each call that ends the process made to do nothing, if its own code has any. A driver can be
    /// relied on only if that changes no verdict.
    pub fn without_exits(&self, reader: &Reader) -> Option<Self> {
        let nothing = match self.language.dialect.grammar? {
            Grammar::C | Grammar::Cpp => "(void)",
            Grammar::Python => "(lambda *_: None)",
            Grammar::Java => "Integer.valueOf",
            Grammar::Javascript => "Number",
            Grammar::Rust => "drop",
            Grammar::Go => "func(int) {}",
        };
        let mut project = self.clone();
        let mut has_exits = false;
        for name in self.code_files().into_iter().filter(|name| !self.given_names.contains(name)) {
            let Ok(outline) = self.outline(&name, reader) else { continue };
            let edits = Vec::from_iter(exits(&outline).into_iter().map(|span| (span, nothing.to_owned())));
            has_exits |= !edits.is_empty();
            project.edit(&name, edits);
        }
        has_exits.then_some(project)
    }

    /// Makes a source UTF-8, unless it is already.
    fn convert(&mut self, name: &Path) -> bool {
        let bytes = self.bundle.bytes(name);
        if bytes.is_utf8() {
            return false;
        }
        let decoded = text::decode(bytes);
        let note = Note::Converted {
            file: file_name(name).to_owned(),
            encoding: decoded.encoding.name().to_owned(),
        };
        self.bundle.files.insert(name.to_owned(), decoded.text.into_owned().into());
        self.notes.push(note);
        true
    }

    fn import_edits(&mut self, name: &Path, outline: &Outline) -> Vec<Edit> {
        let mut edits = Vec::new();
        for import in &outline.imports {
            let from = outline.at(&import.span).to_owned();
            if let Some(to) = self.import_paths.get(&(name.to_owned(), from.clone())) {
                edits.push((import.span.clone(), to.clone()));
                self.notes.push(Note::ChangedImport {
                    file: file_name(name).to_owned(),
                    from,
                    to: to.clone(),
                });
            }
        }
        edits
    }

    /// Visual C++ ends a `void main` with 0, where GCC refuses it or exits with any number.
    fn void_main_edits(&mut self, name: &Path, outline: &Outline) -> Vec<Edit> {
        let main = outline.at_top(DefinitionKind::Function, "main").filter(|_| self.language.is_c_family());
        let Some(main) = main else { return Vec::new() };
        let first = outline.tokens.partition_point(|token| token.span.start < main.span.start);
        if outline.word(first) != "void" {
            return Vec::new();
        }
        let mut edits = vec![(outline.tokens[first].span.clone(), "int".to_owned())];
        for (index, token) in outline.tokens.iter().enumerate() {
            if main.span.contains(&token.span.start)
                && [outline.word(index), outline.word(index + 1)] == ["return", ";"]
            {
                edits.push((token.span.clone(), "return 0".to_owned()));
            }
        }
        // Before C99, a `main` that reaches its end exits with any number too.
        if let Some(body) = &main.body {
            edits.push((body.end - 1..body.end - 1, "return 0; ".to_owned()));
        }
        self.notes.push(Note::MadeMainReturn { file: file_name(name).to_owned() });
        edits
    }

    /// The language's own, where they match code and not a comment or a string.
    fn replacements(&mut self, name: &Path, outline: &Outline) -> Vec<Edit> {
        let (source, code) = (outline.without_comments(), outline.code());
        let mut edits = Vec::new();
        for (pattern, replacement) in &self.language.replacements {
            for found in pattern.regex().captures_iter(&source) {
                let span = found.get_match().range();
                if code.as_bytes().get(span.start) != source.as_bytes().get(span.start) {
                    continue;
                }
                let what = found[0].split('(').next().unwrap_or_default().trim().to_owned();
                let note = Note::DidWithout { file: file_name(name).to_owned(), what };
                if !self.notes.contains(&note) {
                    self.notes.push(note);
                }
                let mut text = String::new();
                found.expand(replacement, &mut text);
                edits.push((span, text));
            }
        }
        edits
    }
}

/// Where the code names a function that ends the process, with all that qualifies the name, as in `System.exit`.
fn exits(outline: &Outline) -> Vec<Span> {
    let mut exits = Vec::new();
    for (index, token) in outline.tokens.iter().enumerate().filter(|(_, token)| !token.is_preamble) {
        let is_exit = matches!(
            outline.word(index),
            "exit" | "_exit" | "_Exit" | "Exit" | "quick_exit" | "quit" | "halt" | "SystemExit"
        );
        let is_own = outline.definitions.iter().any(|own| outline.at(&own.name) == outline.word(index));
        let before = |count: usize| index.checked_sub(count).map_or("", |at| outline.word(at));
        if token.kind != TokenKind::Name
            || !is_exit
            || is_own
            || (outline.word(index + 1) != "(" && before(1) != "raise")
        {
            continue;
        }
        let mut count = 0;
        while matches!(before(count + 1), "." | "::") && count + 2 <= index {
            // Such as `Runtime.getRuntime().halt`.
            count += if before(count + 2) == ")" && count + 4 <= index { 4 } else { 2 };
        }
        count += usize::from(before(count + 1) == "raise");
        exits.push(outline.tokens[index - count].span.start..token.span.end);
    }
    exits
}

/// What makes a Java source read right once all the classes of the `old` packages lie in the `new` one.
fn package_edits(outline: &Outline, old: &BTreeSet<&str>, new: &str) -> Vec<Edit> {
    let tokens = &outline.tokens;
    let mut edits = Vec::new();
    if !new.is_empty() {
        edits.push((0..0, format!("package {new}; ")));
    }
    let mut index = 0;
    while index < tokens.len() {
        // The dotted names that start here, up to a class's name or a star.
        let mut end = index;
        while outline.word(end + 1) == "." && outline.word(end).starts_with(char::is_lowercase) {
            end += 2;
        }
        let package: String = (index..end.saturating_sub(1)).map(|part| outline.word(part)).collect();
        let before = index.checked_sub(1).map_or("", |before| outline.word(before));
        let is_moved = end > index && old.contains(package.as_str());
        let is_needless = before == "package" || (before == "import" && is_moved);
        if is_needless && outline.word(end + 1) == ";" {
            edits.extend(tokens[index - 1..=end + 1].iter().map(|token| (token.span.clone(), String::new())));
        } else if is_moved && outline.word(end).starts_with(char::is_uppercase) {
            let prefix = if new.is_empty() { String::new() } else { format!("{new}.") };
            edits.push((tokens[index].span.start..tokens[end].span.start, prefix));
        }
        index = end + 1;
    }
    edits
}
