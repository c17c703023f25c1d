//! `judge.toml`, which marks a workspace.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::written::{self, Quantity};
use super::{Document, Settings};
use crate::language::Definition;
use crate::support::diagnostic::{Context, Diagnostic, Result, shorten};
use crate::support::file::RealPath;
use crate::support::units::Size;

pub const FILE_NAME: &str = "judge.toml";

#[derive(Clone, Debug)]
pub struct Workspace {
    /// The folder that holds `judge.toml`, if there is one.
    pub root: Option<PathBuf>,
    /// The folder of problems, absolute; it need not exist. Without a workspace, the current folder.
    pub problems: PathBuf,
    pub defaults: Settings,
    pub languages: BTreeMap<String, Definition>,
    /// Absolute.
    pub expose: Vec<PathBuf>,
    pub cache_limit: Size,
    pub shortcuts: bool,
}

/// A workspace of `judge`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "judge.toml")]
struct Manifest {
    /// The folder that holds the problems. By default "problems".
    problems: Option<PathBuf>,
    /// Settings for every problem that does not give its own.
    defaults: Settings,
    /// New languages, and changes to those built in.
    languages: BTreeMap<String, Definition>,
    /// Further files and folders that programs may read.
    expose: Vec<PathBuf>,
    /// The size to which the cache of builds is trimmed. By default "2GiB".
    #[serde(deserialize_with = "written::size")]
    #[schemars(with = "Option<Quantity>")]
    cache_limit: Option<Size>,
    /// Whether programs may be built and started sooner than by their plain commands. By default true.
    shortcuts: Option<bool>,
}

/// The JSON Schema of `judge.toml`.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(Manifest)
}

impl Workspace {
    /// The workspace that `here` is in, or an empty one.
    pub fn find(here: &Path) -> Result<Self> {
        let here = here.real().context("open the folder", here)?;
        let Some(root) = here.ancestors().find(|folder| folder.join(FILE_NAME).symlink_metadata().is_ok())
        else {
            return Ok(Self::new(
                None,
                &here,
                Manifest { problems: Some(here.clone()), ..Manifest::default() },
            ));
        };
        let document = Document::read(&root.join(FILE_NAME))?;
        if let Some(error) = super::keys_of::<Settings>().iter().find_map(|key| document.refuse_key(key)) {
            return Err(error.help("put it under the heading [defaults]"));
        }
        let manifest: Manifest = document.parse()?;
        manifest.defaults.check().map_err(|error| document.locate(error, &["defaults", "tolerance"]))?;
        let workspace = Self::new(Some(root.to_owned()), root, manifest);
        for (name, language) in &workspace.languages {
            if let Some(missing) = language.include.iter().flatten().find(|path| !path.exists()) {
                let error = Diagnostic::new(format!("there is no folder {}", shorten(missing).display()));
                let error = error.help(format!("give its path from the folder of {FILE_NAME}"));
                return Err(document.locate(error, &["languages", name, "include"]));
            }
        }
        Ok(workspace)
    }

    fn new(root: Option<PathBuf>, base: &Path, mut manifest: Manifest) -> Self {
        let resolve = |path: &Path| match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(inner), Some(home)) => home.join(inner),
            _ => base.join(path).components().collect(),
        };
        for path in manifest.languages.values_mut().flat_map(|language| language.include.iter_mut().flatten())
        {
            *path = resolve(path);
        }
        Self {
            root,
            problems: resolve(manifest.problems.as_deref().unwrap_or(Path::new("problems"))),
            defaults: manifest.defaults,
            languages: manifest.languages,
            expose: manifest.expose.iter().map(|path| resolve(path)).collect(),
            cache_limit: manifest.cache_limit.unwrap_or(Size::mib(2048)),
            shortcuts: manifest.shortcuts.unwrap_or(true),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn find(content: impl AsRef<[u8]>) -> Result<Workspace> {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join(FILE_NAME), content).unwrap();
        std::fs::create_dir_all(root.path().join("a/b")).unwrap();
        Workspace::find(&root.path().join("a/b"))
    }

    #[test]
    fn every_encoding_and_line_end_reads_the_same() {
        let text = "problems = \"größe\"\n[defaults]\ntime_limit = \"1,5\"";
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let forms = [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        ];
        for form in forms {
            let workspace = find(form).unwrap();
            assert_eq!(workspace.problems, workspace.root.unwrap().join("größe"));
            assert_eq!(workspace.defaults.time_limit, Some(Duration::from_millis(1500)));
        }
    }

    #[test]
    fn an_error_has_a_line_and_a_way_out() {
        for (text, line, help) in [
            ("[defaults]\ntime_limt = 2", 2, "did you mean `time_limit`?"),
            ("\ntime_limit = 2", 2, "[defaults]"),
            ("[defaults]\n\ncompare = \"token\"", 3, "did you mean `tokens`?"),
            ("[defaults]\ntime_limit = 2000", 2, "\"2000ms\""),
            ("[defaults]\ntime_limit = 2s", 2, "quotes"),
            ("[defaults]\ntime_limit = 1,5", 2, "quotes"),
            ("[defaults]\ntolerance = 1e6", 2, "1e-6"),
            ("[defaults]\nmemory_limit = 0", 2, "64GiB"),
            ("[defaults]\nbinary = \"yes\"", 2, "true or false"),
            ("[defaults]\ninput_file = \"../x\"", 2, "data.txt"),
            ("[defaults]\ncompare = \"exact\"\ntolerance = 0.1", 3, "leave out"),
            ("problems\u{a0}= 'a'", 1, "no-break space"),
            ("[defaults]\npoints = '8.5.'", 2, "such as 100"),
            ("problems = “a”", 1, "plain quotes"),
        ] {
            let error = find(text).unwrap_err();
            assert_eq!(error.position.map(|(line, _)| line), Some(line), "{error}");
            assert!(error.help.as_ref().is_some_and(|text| text.contains(help)), "{error}");
        }
    }

    #[test]
    fn huge_and_deep_files_are_refused() {
        assert!(find("#".repeat(2 << 20)).unwrap_err().message.contains("1 MiB"));
        assert!(find(format!("expose = {}", "[".repeat(100_000))).is_err());
        assert!(find(format!("{}a = 1", "a.".repeat(100_000))).is_err());
    }
}
