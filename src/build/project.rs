//! Makes sense of source files: their language, which of them to compile, and where the program starts.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundle::{Bundle, Secrecy};
use super::java;
use crate::build::language::{Files, Language, Languages};
use crate::results::Form;
use crate::support::diagnostic::{Diagnostic, Result};

const HEADERS: [&str; 7] = ["h", "hh", "hpp", "hxx", "inc", "ipp", "tpp"];

/// The name that an author's driver can count on for a submission of one file.
const SOLUTION: &str = "solution";

#[derive(Clone)]
pub struct Project {
    pub language: Arc<Language>,
    pub bundle: Bundle,
    /// The files of the bundle that are in the language.
    pub sources: Vec<PathBuf>,
    /// The main file or class, once something has settled it.
    pub entry: Option<String>,
    pub form: Option<Form>,
}

impl Project {
    /// A project of one file, from its text.
    pub fn of_text(language: &Arc<Language>, name: &str, text: &str) -> Self {
        let mut bundle = Bundle::default();
        bundle.files.insert(name.into(), text.into());
        Self { language: language.clone(), bundle, sources: vec![name.into()], entry: None, form: None }
    }

    pub fn read(files: &Files, languages: &Languages, secrecy: Option<Secrecy>) -> Result<Self> {
        let path = &files.path;
        let mut bundle = Bundle::default();
        if path.is_dir() {
            bundle.add_folder(Path::new(""), path, secrecy)?;
        } else {
            bundle.add_file(path.file_name().unwrap_or_default(), path)?;
        }
        let language = match &files.language {
            Some(name) => languages.named(name).map_err(|_| {
                let error = Diagnostic::new(format!("this is in {name}, a language that `judge` lacks"));
                error.at(path).help(format!("add `[languages.{name}]` to judge.toml"))
            })?,
            None => detect(&bundle, languages).map_err(|error| error.at(path))?,
        };
        let mut project = Self { bundle, entry: files.entry.clone(), ..Self::of_text(language, "", "") };
        project.sources = project.bundle.files.keys().cloned().collect();
        if path.is_dir() {
            project.sources.retain(|name| is_source(name, language, languages));
        } else {
            let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
            project.bundle.add_imports(folder, language, secrecy)?;
        }
        for extra in &files.extras {
            project.bundle.add_file(extra.file_name().unwrap_or_default(), extra)?;
        }
        project.normalise(languages)?;
        project.give_usable_names();
        log::debug!("{} is {}, with the sources {:?}", path.display(), language.name, project.sources);
        Ok(project)
    }

    fn normalise(&mut self, languages: &Languages) -> Result<()> {
        let is_header =
            |name: &Path| name.extension().is_some_and(|it| HEADERS.iter().any(|header| it == *header));
        let is_text = |name: &&PathBuf| {
            self.sources.contains(name) || is_header(name) || is_source(name, &self.language, languages)
        };
        let texts: Vec<PathBuf> = self.bundle.files.keys().filter(is_text).cloned().collect();
        texts.iter().try_for_each(|name| self.bundle.normalise(name))
    }

    /// Compilers go by the extension, `javac` by the whole name, and `go` passes over names like `a_test.go`.
    pub(super) fn give_usable_names(&mut self) {
        for index in 0..self.sources.len() {
            let (name, language) = (&self.sources[index], &self.language);
            let is_known = |it: &OsStr| language.extensions.iter().any(|own| it == own.as_str()) || it == "c";
            let extension =
                name.extension().filter(|it| is_known(it)).unwrap_or(language.extensions[0].as_ref());
            let stem = match language.name.as_str() {
                "java" => java::public_class(&self.bundle.text(name)),
                "go" if self.sources.len() == 1 => Some("main".to_owned()),
                "pypy" => continue,
                _ => None,
            };
            let stem = stem.unwrap_or_else(|| name.file_stem().unwrap_or_default().to_string_lossy().into());
            self.rename(index, name.with_file_name(format!("{stem}.{}", extension.display())));
        }
    }

    fn rename(&mut self, source: usize, to: PathBuf) {
        if !self.bundle.files.contains_key(&to) {
            self.bundle.rename(&std::mem::replace(&mut self.sources[source], to.clone()), to);
        }
    }

    /// Lays the author's files over the submission. They win a clash of names, and bring the entry point.
    pub fn lay_over(&mut self, folder: &Path, languages: &Languages) -> Result<()> {
        let mut over = Self::of_text(&self.language, "", "");
        over.bundle = Bundle::default();
        over.bundle.add_folder(Path::new(""), folder, None)?;
        over.sources =
            over.bundle.files.keys().filter(|it| is_source(it, &self.language, languages)).cloned().collect();
        over.normalise(languages)?;
        if let [own] = self.sources.as_slice()
            && self.language.name != "java"
        {
            let stem = own.file_stem().unwrap_or_default().to_string_lossy();
            let is_wanted = |word: &str| over.sources.iter().any(|source| over.mentions(source, word));
            if over.bundle.files.contains_key(own) || (is_wanted(SOLUTION) && !is_wanted(&stem)) {
                self.rename(0, Path::new(SOLUTION).with_extension(own.extension().unwrap_or_default()));
            }
        }
        if let Some(driver) =
            over.declared_main().or(over.sources.first().filter(|it| self.is_driven_by(&over, it)))
        {
            self.entry = Some(driver.to_string_lossy().into());
        }
        self.sources.retain(|source| !over.sources.contains(source));
        self.sources.extend(over.sources);
        self.bundle.files.extend(over.bundle.files);
        Ok(())
    }

    fn is_driven_by(&self, over: &Self, driver: &Path) -> bool {
        over.sources.len() == 1 && self.sources.iter().any(|own| over.mentions(driver, &stem(own)))
    }

    pub(super) fn mentions(&self, source: &Path, word: &str) -> bool {
        self.bundle.text(source).split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == word)
    }

    /// The only source that is called `main`, or else the only one that looks like a main file.
    fn declared_main(&self) -> Option<&PathBuf> {
        let is_named = |it: &&PathBuf| matches!(stem(it).to_lowercase().as_str(), "main" | "__main__");
        let looks_main = |it: &&PathBuf| {
            self.language.main.as_ref().is_some_and(|main| main.is_match(&self.bundle.text(it)))
        };
        only(self.sources.iter().filter(is_named)).or_else(|| only(self.sources.iter().filter(looks_main)))
    }

    pub fn main_file(&self) -> Result<&PathBuf> {
        let named = self.entry.as_ref().and_then(|entry| self.sources.iter().find(|it| it.ends_with(entry)));
        let is_used =
            |it: &PathBuf| self.sources.iter().any(|other| other != it && self.mentions(other, &stem(it)));
        let unused = || only(self.sources.iter().take(200).filter(|it| !is_used(it)));
        named.or_else(|| self.declared_main()).or_else(unused).ok_or_else(|| {
            let names: Vec<_> = self.sources.iter().take(8).map(|it| it.to_string_lossy()).collect();
            let error =
                Diagnostic::new(format!("cannot tell where the program starts: {}", names.join(", ")));
            error.help(format!("call its main file main.{}", self.language.extensions[0]))
        })
    }

    /// Without the files that another `#include`s, which would be defined twice.
    pub fn units(&self) -> Vec<&PathBuf> {
        let is_included = |unit: &PathBuf| {
            let quoted = format!("{}\"", unit.file_name().unwrap_or_default().display());
            let includes = |line: &str| {
                line.trim_start().starts_with('#')
                    && line.split_once(&quoted).is_some_and(|it| it.0.ends_with(['"', '/']))
            };
            self.sources.iter().any(|other| other != unit && self.bundle.text(other).lines().any(includes))
        };
        self.sources.iter().filter(|unit| !self.language.is_c_family() || !is_included(unit)).collect()
    }

    /// The data files that the sources name, which the program expects to find in its working folder.
    pub fn data_files(&self) -> Vec<PathBuf> {
        let texts: Vec<_> = self.sources.iter().map(|source| self.bundle.text(source)).collect();
        let is_named = |name: &PathBuf| {
            let quoted = ['"', '\''].map(|quote| format!("{}{quote}", name.display()));
            let uses =
                |line: &str| !line.trim_start().starts_with('#') && quoted.iter().any(|it| line.contains(it));
            texts.iter().any(|text| text.lines().any(uses))
        };
        self.bundle
            .files
            .keys()
            .filter(|name| !self.sources.contains(name) && is_named(name))
            .cloned()
            .collect()
    }
}

fn is_source(name: &Path, language: &Language, languages: &Languages) -> bool {
    languages.for_file(name).is_some_and(|found| match (language.name.as_str(), found.name.as_str()) {
        ("cpp", "c") | ("pypy", "python") | ("python", "pypy") => true,
        (wanted, found) => wanted == found,
    })
}

fn detect<'a>(bundle: &Bundle, languages: &'a Languages) -> Result<&'a Arc<Language>> {
    let among = |names: &mut dyn Iterator<Item = &PathBuf>| -> BTreeSet<&str> {
        names.filter_map(|name| languages.for_file(name)).map(|language| language.name.as_str()).collect()
    };
    let mut found = among(&mut bundle.files.keys());
    if found.contains("cpp") {
        found.remove("c");
    }
    // Beside sources in another language, a shell script only builds or tries them.
    if found.len() > 1 {
        found.remove("shell");
    }
    let mains = among(&mut bundle.files.keys().filter(|name| stem(name).eq_ignore_ascii_case("main")));
    match only(found.iter()).or_else(|| only(mains.iter())) {
        Some(name) => languages.named(name),
        None if bundle.files.is_empty() => Err(Diagnostic::new("the folder holds no files")),
        None if found.is_empty() => Err(Diagnostic::new("this is in no language that `judge` knows")
            .help("`judge doctor` lists the languages, and `[languages.NAME]` in judge.toml adds one")),
        None => {
            Err(Diagnostic::new(format!("the folder mixes languages: {}", Vec::from_iter(found).join(", ")))
                .help("name the file to judge"))
        }
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

pub(super) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
