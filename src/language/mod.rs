//! Languages as data, and the toolchains found for them on this machine.

mod built_in;

mod definition;
mod imports;
mod source;
mod template;
mod tool;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use definition::{Definition, Linking, Sampler, Shortcut};
pub use imports::NamedFile;
pub use source::{Files, Source};
pub use template::{heap, unknown_placeholder, with_memory};
pub use tool::Tool;

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::Pattern;
use crate::support::units::{Limits, Size};
use crate::syntax::{Dialect, Marks};

/// The extension of a Jupyter notebook, which is judged as Python.
pub const NOTEBOOK: &str = "ipynb";

/// A checked definition, with its defaults filled in. [`Definition`] describes the fields.
#[derive(Clone, Debug)]
pub struct Language {
    pub name: String,
    /// Changes with any key of its definition.
    pub digest: String,
    pub extensions: Vec<String>,
    /// With the `flags` and the `system_flags`. Empty when there is nothing to build.
    pub compile: Vec<String>,
    pub system_flags: Vec<String>,
    pub flags: Vec<String>,
    pub include: Vec<PathBuf>,
    pub symbols: Vec<String>,
    pub sanitizers: Vec<String>,
    pub sampler: Option<Sampler>,
    pub run: Vec<String>,
    pub env: Vec<(String, String)>,
    pub time_factor: f64,
    expose: Vec<String>,
    pub headers: Vec<String>,
    pub libraries: Vec<String>,
    accepts: Vec<String>,
    /// None where the toolchain starts from the main file and follows its imports.
    pub links: Option<Linking>,
    pub search_path: Option<String>,
    pub dialect: Dialect,
    pub package_files: Vec<String>,

    project_files: Vec<String>,
    pub replacements: Vec<(Pattern, String)>,
    advice: Vec<(Pattern, String)>,
    pub out_of_memory: Vec<String>,
    pub shortcuts: Vec<Shortcut>,
    pub self_test: Option<String>,
    /// Whether the user's `compile` replaces the one that the self-test was written for.
    pub has_custom_compile: bool,
    pub install: Option<String>,
    /// The output limit is that of the build's size.
    pub compile_limits: Limits,
}

impl Language {
    fn new(name: &str, definition: Definition, has_custom_compile: bool) -> Result<Self> {
        let digest = crate::support::digest::of(&(name, &definition));
        let wrong = |cause: &str| Diagnostic::new(format!("in `[languages.{name}]`: {cause}"));
        let needed = |key: &str, list: Option<Vec<String>>, example: &str| {
            let missing =
                || wrong(&format!("`{key}` is missing or empty")).help(format!("write `{key} = {example}`"));
            list.filter(|list| !list.is_empty()).ok_or_else(missing)
        };
        let flags = definition.flags.unwrap_or_default();
        let has_compile = definition.compile.as_ref().is_some_and(|words| !words.is_empty());
        if !flags.is_empty() && !has_compile {
            return Err(wrong("there is no `compile` to take `flags`").help("write them in `run`"));
        }
        let system_flags = definition.system_flags.filter(|_| has_compile).unwrap_or_default();
        let include = definition.include.unwrap_or_default();
        let mut env = definition.env.unwrap_or_default();
        if !include.is_empty() {
            let Some(variable) = &definition.search_path else {
                let help =
                    "name the variable that the toolchain searches, as in `search_path = \"NODE_PATH\"`";
                return Err(wrong("`include` needs a `search_path`").help(help));
            };
            let others = env.get(variable).into_iter().flat_map(std::env::split_paths);
            let joined = std::env::join_paths(include.iter().cloned().chain(others));
            let joined = joined.map_err(|error| wrong(&format!("`include` cannot be searched: {error}")))?;
            env.insert(variable.clone(), joined.to_string_lossy().into());
        }
        let mut commands = definition.compile.iter().chain(&definition.run).flatten();
        let takes_all_sources = commands.any(|word| word == "{sources}");
        let time_factor = definition.time_factor.unwrap_or(1.0);
        if !(0.01..=100.0).contains(&time_factor) {
            return Err(wrong("`time_factor` must be from 0.01 to 100").help("2 doubles the time limit"));
        }
        let cpu = Duration::from_secs(definition.compile_seconds.unwrap_or(60).into());
        let mib = |size: Option<u32>, default| Size::mib(size.unwrap_or(default).into());
        let extensions = needed("extensions", definition.extensions, r#"["pl"]"#)?;
        let language = Self {
            name: name.to_owned(),
            digest,
            extensions: extensions
                .iter()
                .map(|extension| extension.trim_start_matches('.').to_owned())
                .collect(),
            compile: [definition.compile.unwrap_or_default(), system_flags.clone(), flags.clone()].concat(),
            system_flags,
            flags,
            sampler: definition.sampler,
            include,
            symbols: definition.symbols.unwrap_or_default(),
            sanitizers: definition.sanitizers.unwrap_or_default(),
            run: needed("run", definition.run, r#"["perl", "{main}"]"#)?,
            env: env.into_iter().collect(),
            time_factor,
            expose: definition.expose.unwrap_or_default(),
            headers: definition.headers.unwrap_or_default(),
            libraries: definition.libraries.unwrap_or_default(),
            accepts: definition.accepts.unwrap_or_default(),
            links: definition.links.or(takes_all_sources.then_some(Linking::Objects)),
            search_path: definition.search_path,
            dialect: Dialect {
                grammar: definition.grammar,
                marks: Marks {
                    comments: definition.comments.unwrap_or_default(),
                    strings: definition.strings.unwrap_or_default(),
                },
                main: definition.main.map(Pattern::new),
                imports: definition.imports.map(Pattern::new),
                input: definition.input.map(Pattern::new),
                tests: definition.tests.map(Pattern::new),
            },
            package_files: definition.package_files.unwrap_or_default(),

            project_files: definition.project_files.unwrap_or_default(),
            replacements: with_patterns(definition.replacements),
            advice: with_patterns(definition.advice),
            has_custom_compile,
            out_of_memory: definition.out_of_memory.unwrap_or_default(),
            shortcuts: definition.shortcuts.unwrap_or_default(),
            self_test: definition.self_test,
            install: definition.install,
            compile_limits: Limits {
                cpu,
                wall: 2 * cpu,
                memory: mib(definition.compile_memory_mib, 2048),
                output: mib(definition.compile_size_mib, 256),
            },
        };
        if let Some(unknown) = language.words().find_map(|word| template::unknown_placeholder(word)) {
            return Err(
                wrong(&format!("unknown placeholder `{unknown}`")).suggest(unknown, template::PLACEHOLDERS)
            );
        }
        Ok(language)
    }

    /// The same language under another interpreter, which may also read `packages`.
    pub fn run_by(&self, interpreter: &Path, packages: &Path) -> Self {
        let mut language = self.clone();
        language.run[0] = interpreter.to_string_lossy().into();
        language.expose.push(packages.to_string_lossy().into());
        language
    }

    fn words(&self) -> impl Iterator<Item = &String> {
        self.compile.iter().chain(&self.run)
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        self.words().any(|word| word.contains(placeholder))
    }

    /// Whether a program is run from its source.
    pub fn is_interpreted(&self) -> bool {
        self.run.iter().any(|word| word.contains("{main}"))
    }

    /// Whether a program can start only in a source that has a `main`.
    pub fn needs_main(&self) -> bool {
        self.dialect.knows_main() && !self.is_interpreted()
    }

    /// Whether a program is one file that the machine runs.
    pub fn is_native(&self) -> bool {
        self.run.first().is_some_and(|word| word.starts_with("{build}"))
    }

    /// The programs that its commands start with, other than those it builds.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        let first = [self.compile.first(), self.run.first()].into_iter().flatten();
        first.map(String::as_str).filter(|word| !word.starts_with('{'))
    }

    pub fn exposed(&self) -> Vec<PathBuf> {
        let matching = |pattern: &String| match pattern.strip_suffix('*') {
            Some(start) => {
                let folder = Path::new(pattern).parent().and_then(|folder| folder.read_dir().ok());
                let paths = folder.into_iter().flatten().flatten().map(|entry| entry.path());
                paths.filter(|path| path.to_string_lossy().starts_with(start)).collect()
            }
            None => vec![PathBuf::from(pattern)],
        };
        self.expose.iter().flat_map(matching).chain(self.include.iter().cloned()).collect()
    }

    /// A line to follow what the compiler said, where its words leave the cause unnamed.
    pub fn advice_on(&self, compile_error: &str) -> Option<String> {
        let (_, advice) = self.advice.iter().find(|(sign, _)| sign.regex().is_match(compile_error))?;
        Some(format!("hint: {advice}\n"))
    }

    /// Whether its toolchain takes sources in `other`.
    pub fn accepts(&self, other: &Self) -> bool {
        self.name == other.name || self.accepts.contains(&other.name)
    }

    pub fn is_header(&self, path: &Path) -> bool {
        has_extension(path, &self.headers)
    }

    pub fn is_library(&self, path: &Path) -> bool {
        has_extension(path, &self.libraries)
    }

    pub fn is_project_file(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.project_files.iter().any(|pattern| match pattern.strip_prefix('*') {
            Some(end) => name.ends_with(end),
            None => name.eq_ignore_ascii_case(pattern),
        })
    }

    pub fn is_package_file(&self, path: &Path) -> bool {
        self.package_files.iter().any(|name| path.ends_with(name))
    }

    /// Whether it is compiled by GCC or a compiler that takes the same flags.
    pub fn is_c_family(&self) -> bool {
        matches!(self.name.as_str(), "c" | "cpp")
    }
}

fn with_patterns(pairs: Option<Vec<(String, String)>>) -> Vec<(Pattern, String)> {
    pairs.into_iter().flatten().map(|(pattern, text)| (Pattern::new(pattern), text)).collect()
}

fn has_extension(path: &Path, extensions: &[String]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub struct Languages {
    /// Those whose extensions the user set come first, and so win an extension.
    all: Vec<Arc<Language>>,
}

impl Languages {
    pub fn new(overrides: &BTreeMap<String, Definition>) -> Result<Self> {
        let mut definitions = built_in::definitions(built_in::OF_THIS_SYSTEM)?;
        for (name, definition) in overrides {
            if let Some(fault) = definition.fault() {
                return Err(Diagnostic::new(format!("in `[languages.{name}]`: {fault}")));
            }
            let mut definition = definition.clone().over(definitions.remove(name).unwrap_or_default());
            for other in definitions.values() {
                definition.read_like(other);
            }
            definitions.insert(name.clone(), definition);
        }
        let mut all = Vec::new();
        for (name, definition) in definitions {
            let own = overrides.get(&name);
            let has_custom_compile = own.is_some_and(|own| own.compile.is_some() && own.self_test.is_none());
            all.push(Arc::new(Language::new(&name, definition, has_custom_compile)?));
        }
        all.sort_by_key(|language| overrides.get(&language.name).is_none_or(|own| own.extensions.is_none()));
        Ok(Self { all })
    }

    /// Makes files with this extension sources, if they are not. They can only be handed to a problem's own command.
    pub fn admit(&mut self, extension: &str) -> Result<()> {
        let name = extension.to_lowercase();
        if self.reading(&Path::new("a").with_extension(extension)).is_none() && self.named(&name).is_err() {
            let extensions = Some(vec![extension.to_owned()]);
            let definition = Definition {
                extensions,
                run: Some(vec!["cat".into(), "{main}".into()]),
                ..Definition::default()
            };
            self.all.push(Arc::new(Language::new(&name, definition, false)?));
        }
        Ok(())
    }

    pub fn without_shortcuts(mut self) -> Self {
        for language in self.all.iter_mut().filter_map(Arc::get_mut) {
            language.shortcuts.clear();
        }
        self
    }

    pub fn all(&self) -> &[Arc<Language>] {
        &self.all
    }

    pub fn named(&self, name: &str) -> Result<&Arc<Language>> {
        self.all.iter().find(|language| language.name == name).ok_or_else(|| {
            let names = self.all.iter().map(|language| language.name.as_str());
            let meant = self.for_extension(name).map_or(name, |language| &language.name);
            Diagnostic::new(format!("unknown language `{name}`")).suggest(meant, names)
        })
    }

    /// Letter case matters only where it tells two languages apart, as with `.c` and `.C`.
    pub fn for_extension(&self, extension: &str) -> Option<&Arc<Language>> {
        let find =
            |extension: &str| self.all.iter().find(|it| it.extensions.iter().any(|own| own == extension));
        find(extension)
            .or_else(|| find(&extension.to_lowercase()))
            .or_else(|| find(&extension.to_uppercase()))
    }

    pub fn for_file(&self, path: &Path) -> Option<&Arc<Language>> {
        self.for_extension(path.extension()?.to_str()?)
    }

    /// The language that reads a source or a header. A header may be C or C++, and the later reads both.
    pub fn reading(&self, path: &Path) -> Option<&Arc<Language>> {
        self.for_file(path).or_else(|| self.all.iter().rfind(|language| language.is_header(path)))
    }

    /// A source file's name with its extension repaired: `sol.py` for `sol.PY`, `sol.py.txt` and `sol.ipynb`.
    pub fn source_name(&self, file: &str) -> Option<String> {
        let (mut stem, mut extension) = file.trim_end().rsplit_once('.')?;
        if extension.eq_ignore_ascii_case("txt") {
            (stem, extension) = stem.rsplit_once('.')?;
        }
        if extension.eq_ignore_ascii_case(NOTEBOOK) {
            extension = "py";
        }
        let language = self.for_extension(extension).filter(|_| !stem.is_empty())?;
        let own = language.extensions.iter().filter(|own| own.eq_ignore_ascii_case(extension));
        Some(format!("{stem}.{}", own.min_by_key(|own| *own != extension)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(overrides: &str) -> Result<Languages> {
        Languages::new(&toml::from_str(overrides).unwrap())
    }

    #[test]
    fn an_override_keeps_the_other_keys_and_wins_an_extension() {
        let languages = with("pypy.extensions = ['py']\njava.time_factor = 2").unwrap();
        let name = |file: &str| languages.for_file(file.as_ref()).unwrap().name.as_str();
        assert_eq!(["a.py", "a.c", "a.C", "A.JAVA"].map(name), ["pypy", "c", "cpp", "java"]);
        let java = languages.named("java").unwrap();
        assert_eq!((java.time_factor, java.run[0].as_str()), (2.0, "java"));
    }

    #[test]
    fn a_faulty_definition_names_its_fault() {
        let error = |text| with(text).err().unwrap().to_string();
        assert!(error("perl.extensions = ['pl']").contains("`run` is missing"));
        assert!(error("c.run = ['{biuld}/program']").contains("did you mean `{build}`?"));
        assert!(error("c.main = '('").contains("unclosed group"));
        assert!(error("c.comments = [['#']]").contains("what opens and what closes"));
        assert!(error("c.time_factor = nan").contains("from 0.01 to 100"));
    }
}
