//! `grading.toml`: the flags of a folder's last grading, so that none is lost by being left out.
//!
//! Values are kept as they were typed, and are read again by the parser of the command line. Only paths are rewritten,
//! to lead from this file.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use clap::parser::ValueSource;

use crate::grading::gradebook::GRADING;
use crate::session::Session;
use crate::support::diagnostic::{Context, Diagnostic, Result, shorten};
use crate::support::file::{RealPath, slashed};
use crate::support::path::{normalised, path_between};
use crate::support::text::escape_line;
use crate::support::units::Size;
use crate::support::{atomic, text};

const HEADER: &str = "\
# How this folder was graded. `judge grade --out` with this folder does the same again.
# A flag replaces its line. Delete a line to drop it. Paths lead from this file.
";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Texts,
    Path,
    Paths,
    /// Each is a name or a path.
    Problems,
    Switch,
}

/// Each key, which is also its flag, with the id of that argument. How the machine is used is not kept, nor is
/// `--isolation`: leave to run programs unconfined must not travel with a folder.
const SETTINGS: [(&str, &str, Kind); 21] = [
    (SUBMISSIONS, "submissions", Kind::Path),
    (PROBLEM, "problems", Kind::Problems),
    ("sheet", "sheet", Kind::Path),
    ("column", "column", Kind::Text),
    ("points", "points", Kind::Text),
    ("due", "due", Kind::Text),
    ("late", "late", Kind::Text),
    ("grace", "grace", Kind::Text),
    ("attempt", "attempt", Kind::Text),
    ("marks", "marks", Kind::Paths),
    ("pick", "picks", Kind::Texts),
    ("shard", "shard", Kind::Text),
    ("time_limit", "time_limit", Kind::Text),
    ("memory_limit", "memory_limit", Kind::Text),
    ("compare", "compare", Kind::Text),
    ("tolerance", "tolerance", Kind::Text),
    ("expose", "expose", Kind::Paths),
    ("fixes", "fixes", Kind::Switch),
    ("fix_budget", "fix_budget", Kind::Text),
    (TIME_ZONE, "", Kind::Text),
    (WORKSPACE, "", Kind::Path),
];
const SUBMISSIONS: &str = "submissions";
const PROBLEM: &str = "problem";
/// The zone of times that have no offset. `TZ` replaces it.
const TIME_ZONE: &str = "time_zone";
/// The folder from which judge.toml and the names of problems are looked for. `-p` makes it the current one.
const WORKSPACE: &str = "workspace";

/// By key. Paths lead from the current folder.
type Values = BTreeMap<&'static str, Vec<OsString>>;

pub struct Remembered {
    file: PathBuf,
    saved: Values,
    values: Values,
    /// The keys that the command line left out, and that the file has.
    kept: Vec<&'static str>,
}

impl Remembered {
    /// With no settings if the folder has no such file.
    pub fn load(out: &Path) -> Result<Self> {
        let file = out.join(GRADING);
        let saved = if file.is_file() { read(&file)? } else { Values::new() };
        Ok(Self { file, values: saved.clone(), kept: saved.keys().copied().collect(), saved })
    }

    pub fn exists(&self) -> bool {
        self.file.is_file()
    }

    /// Puts what was typed in place of what was remembered.
    pub fn update(&mut self, typed: &ArgMatches) {
        for (key, id, _) in SETTINGS {
            if let Ok(Some(values)) = typed.try_get_raw(id)
                && typed.value_source(id) == Some(ValueSource::CommandLine)
            {
                self.replace(key, values.map(OsString::from).collect());
            }
        }
        if !self.kept.contains(&PROBLEM)
            && (self.values.contains_key(PROBLEM) || !self.kept.contains(&WORKSPACE))
        {
            self.replace(WORKSPACE, vec![".".into()]);
        }
        if std::env::var_os("TZ").is_some() {
            self.drop(TIME_ZONE);
        }
    }

    fn replace(&mut self, key: &'static str, values: Vec<OsString>) {
        self.drop(key);
        self.values.insert(key, values);
    }

    fn drop(&mut self, key: &str) {
        self.values.remove(key);
        self.kept.retain(|kept| *kept != key);
    }

    fn first(&self, key: &str) -> Option<&OsString> {
        self.values.get(key)?.first()
    }

    pub fn workspace(&self) -> &Path {
        self.first(WORKSPACE).map_or(Path::new("."), Path::new)
    }

    pub fn time_zone(&self) -> Option<&str> {
        self.first(TIME_ZONE)?.to_str()
    }

    /// The settings as a command line. Fails if a file that is kept has gone.
    pub fn arguments(&self) -> Result<Vec<OsString>> {
        let mut arguments = Vec::new();
        for (key, id, kind) in SETTINGS {
            for value in self.values.get(key).into_iter().flatten() {
                if matches!(kind, Kind::Path | Kind::Paths)
                    && self.kept.contains(&key)
                    && !Path::new(value).exists()
                {
                    let error =
                        format!("`{key}` is {}, which is not there", shorten(Path::new(value)).display());
                    return Err(self.fault(error).help("say where it is now, or delete its line"));
                }
                let mut argument = OsString::from(flag(key));
                match kind {
                    _ if id.is_empty() || key == SUBMISSIONS => continue,
                    Kind::Switch if value == "false" => continue,
                    Kind::Switch if value == "true" => {}
                    // The session may stand in another folder than this process.
                    _ if key == "expose" => {
                        argument.extend(["=".into(), absolute(Path::new(value)).into_os_string()])
                    }
                    _ => argument.extend(["=".as_ref(), value.as_os_str()]),
                }
                arguments.push(argument);
            }
        }
        arguments.extend(self.first(SUBMISSIONS).into_iter().flat_map(|path| ["--".into(), path.clone()]));
        Ok(arguments)
    }

    pub fn fault(&self, what: impl Into<String>) -> Diagnostic {
        Diagnostic::new(what).at(&self.file)
    }

    /// Tells which settings come from the file, and which of its lists have lost something.
    pub fn summary(&self) -> Vec<String> {
        let mut kept = Vec::new();
        let mut lines = Vec::new();
        for (key, id, kind) in SETTINGS {
            let Some(saved) = self.saved.get(key).filter(|_| !id.is_empty()) else { continue };
            let now = Vec::from_iter(self.values[key].iter().map(|value| shown(key, kind, value)));
            let before = saved.iter().map(|value| shown(key, kind, value));
            if self.kept.contains(&key) {
                kept.extend(now.into_iter().filter(|_| kind != Kind::Switch || saved[0] == "true"));
            } else if key == "marks" || key == "pick" {
                let lost = before.filter(|value| !now.contains(value));
                lines.extend(
                    lost.map(|value| format!("{value} no longer counts, as {} was given anew", flag(key))),
                );
            }
        }
        if !kept.is_empty() {
            lines.insert(0, format!("kept from {}: {}", self.file.display(), kept.join(" ")));
        }
        lines
    }

    /// Saves the settings of a grading that is about to run. `zone` is that of its deadlines, if it has any.
    pub fn save(mut self, session: &Session, zone: Option<String>) -> Result<()> {
        self.values.extend(zone.map(|zone| (TIME_ZONE, vec![zone.into()])));
        for value in self.values.get_mut(PROBLEM).into_iter().flatten() {
            // A problem's name outranks a folder of that name.
            let collections = [session.workspace.problems.clone(), session.here.join("problems")];
            let is_name = collections.iter().any(|it| *it != session.here && it.join(&*value).is_dir());
            if !is_path(value) && !is_name && session.here.join(&*value).exists() {
                *value = session.here.join(&*value).into();
            }
        }
        self.write()
    }

    /// Gives the folder that shards were merged into the settings of one of them, for the whole class.
    pub fn save_for_whole(mut self, out: &Path) -> Result<()> {
        if self.exists() {
            self.drop("shard");
            Self { file: out.join(GRADING), saved: Values::new(), ..self }.write()?;
        }
        Ok(())
    }

    fn write(&self) -> Result<()> {
        let lines = self.lines(&self.values);
        // The teacher may have added comments.
        if self.exists() && lines == self.lines(&self.saved) {
            return Ok(());
        }
        atomic::write_file(&self.file, |file| {
            std::io::Write::write_all(file, (HEADER.to_owned() + &lines).as_bytes())
        })
    }

    fn lines(&self, values: &Values) -> String {
        let file = absolute(&self.file);
        let mut lines = String::new();
        for (key, _, kind) in SETTINGS {
            let Some(values) = values.get(key) else { continue };
            let mut items = Vec::new();
            for value in values {
                let text = if leads_somewhere(kind, value) {
                    way_from(&file, &absolute(Path::new(value)))
                } else {
                    value.to_string_lossy().into_owned()
                };
                items.push(if kind == Kind::Switch {
                    (text == "true").into()
                } else {
                    toml::Value::String(text)
                });
            }
            let value = if is_list(kind) { toml::Value::Array(items) } else { items.remove(0) };
            lines += &format!("{key} = {value}\n");
        }
        lines
    }
}

fn read(file: &Path) -> Result<Values> {
    let text = text::read(file, Size::mib(1))?;
    let table: BTreeMap<String, toml::Spanned<toml::Value>> = toml::from_str(&text).map_err(|error| {
        Diagnostic::new(error.message()).at_offset(file, &text, error.span().map_or(0, |span| span.start))
    })?;
    let real = file.with_file_name(".").real().context("read the settings", file)?;
    let mut values = Values::new();
    for (name, value) in table {
        let fault = |what: String| Diagnostic::new(what).at_offset(file, &text, value.span().start);
        let Some((key, _, kind)) = SETTINGS.into_iter().find(|(key, ..)| *key == name) else {
            let error = fault(format!("there is no setting `{}`", escape_line(&name)));
            return Err(error.suggest(&name, SETTINGS.map(|(key, ..)| key)));
        };
        let items = match value.get_ref() {
            toml::Value::Array(items) if is_list(kind) => &items[..],
            one => std::slice::from_ref(one),
        };
        for item in items {
            let mut typed = OsString::from(match item {
                toml::Value::String(text) => text.clone(),
                toml::Value::Array(_) | toml::Value::Table(_) => {
                    return Err(fault(format!("`{key}` takes no list or table here"))
                        .help("write it as for its flag"));
                }
                plain => plain.to_string(),
            });
            if leads_somewhere(kind, &typed) {
                typed = normalised(&real.join(typed)).into();
            }
            values.entry(key).or_default().push(typed);
        }
    }
    Ok(values)
}

fn flag(key: &str) -> String {
    format!("--{}", key.replace('_', "-"))
}

fn is_list(kind: Kind) -> bool {
    matches!(kind, Kind::Texts | Kind::Paths | Kind::Problems)
}

/// Whether a value of `-p` cannot be a name.
fn is_path(value: &OsString) -> bool {
    value.to_string_lossy().contains(std::path::is_separator) || value == "." || value == ".."
}

fn leads_somewhere(kind: Kind, value: &OsString) -> bool {
    matches!(kind, Kind::Path | Kind::Paths) || (kind == Kind::Problems && is_path(value))
}

/// With no link among its folders. Its last name stays, since a link there may be pointed at a later download.
fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    let real = match path.parent().zip(path.file_name()) {
        Some((folder, name)) => folder.real().map(|folder| folder.join(name)),
        None => path.real(),
    };
    real.unwrap_or(path)
}

/// Two places that share no folder will not be moved together, so the way from one to the other is from the top.
fn way_from(file: &Path, to: &Path) -> String {
    let top = file.ancestors().filter(|folder| folder.parent().is_some()).last();
    if top.is_some_and(|top| to.starts_with(top)) {
        // As the way to a file in it, that to a folder does not climb past it.
        let way = path_between(file, &to.join("_"));
        way.trim_end_matches("/_").to_owned()
    } else {
        slashed(to)
    }
}

/// As it would be typed.
fn shown(key: &str, kind: Kind, value: &OsString) -> String {
    let text = if leads_somewhere(kind, value) {
        shorten(&absolute(Path::new(value))).display().to_string()
    } else {
        value.to_string_lossy().into_owned()
    };
    let text = if text.contains(' ') { format!("\"{text}\"") } else { text };
    match kind {
        _ if key == SUBMISSIONS => text,
        Kind::Switch => flag(key),
        _ => format!("{} {text}", flag(key)),
    }
}
