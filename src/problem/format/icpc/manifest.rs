//! `problem.yaml`, in both versions of the format, and what DOMjudge keeps beside it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::data::GroupFile;
use super::yaml::{Words, Yaml, read_if_there};
use crate::problem::config::Settings;
use crate::problem::format::unsupported;
use crate::problem::{Margins, TimeLimit, ToolLimits};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;
use crate::support::units::{self, Size};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    problem_format_version: Option<String>,
    #[serde(rename = "type")]
    kind: Option<Words>,
    name: Value,
    validation: Option<Words>,
    pub validator_flags: Option<Words>,
    /// Old packages keep the root group's keys here.
    pub grading: Option<GroupFile>,
    scoring: Option<GroupFile>,
    limits: Option<Limits>,
    languages: Option<Words>,
    pub constants: Option<BTreeMap<String, Value>>,
}

const UNUSED: [&str; 12] = [
    "uuid",
    "version",
    "author",
    "credits",
    "source",
    "source_url",
    "license",
    "rights_owner",
    "keywords",
    "embargo_until",
    "allow_file_writing",
    "short_name",
];

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Limits {
    time_limit: Option<f64>,
    time_resolution: Option<f64>,
    time_multiplier: Option<f64>,
    time_safety_margin: Option<f64>,
    time_multipliers: Option<Multipliers>,
    memory: Option<f64>,
    output: Option<f64>,
    validation_passes: Option<u32>,
    validation_time: Option<f64>,
    validation_memory: Option<f64>,
}

const UNUSED_LIMITS: [&str; 4] = ["code", "compilation_time", "compilation_memory", "validation_output"];

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
    time_limit_to_tle: Option<f64>,
}

impl Manifest {
    pub fn read(file: &Yaml, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let manifest: Self = file.parse()?;
        let version = manifest.problem_format_version.as_deref().unwrap_or_default();
        if !manifest.is_legacy() && !["2023-07", "2025-09"].contains(&version.trim_end_matches("-draft")) {
            let error = unsupported(&format!("version `{}` of the package format", escape_line(version)));
            return Err(file.locate(error.help("legacy and 2025-09 are supported"), "problem_format_version"));
        }
        let kinds = ["pass-fail", "scoring", "interactive", "multi-pass"];
        let validations = ["default", "custom", "interactive", "score", "multi-pass"];
        for (key, words, known) in
            [("type", &manifest.kind, &kinds[..]), ("validation", &manifest.validation, &validations)]
        {
            let given = words.iter().flat_map(|words| words.all.iter().chain(words.by_name.keys()));
            let mut given = given.map(String::as_str);
            if let Some(word) = given.find(|word| !known.contains(word)) {
                let error = unsupported(&format!("`{key}: {}`", escape_line(word)));
                return Err(file.locate(error.suggest(word, known.iter().copied()), key));
            }
        }
        if manifest.languages.as_ref().is_some_and(|languages| !languages.has("all")) {
            let warning = Diagnostic::new("`languages` is not enforced: a submission may be in any language");
            warnings.push(file.locate(warning, "languages"));
        }
        warnings.extend(file.unknown_keys::<Self>("", &UNUSED));
        warnings.extend(file.unknown_keys::<Limits>("/limits", &UNUSED_LIMITS));
        warnings.extend(file.unknown_keys::<Multipliers>("/limits/time_multipliers", &[]));
        warnings.extend(file.unknown_keys::<GroupFile>("/grading", &["show_test_data_groups"]));
        Ok(manifest)
    }

    pub fn is_legacy(&self) -> bool {
        self.problem_format_version.as_ref().is_none_or(|version| version.starts_with("legacy"))
    }

    /// Whether `type` or `validation` holds this word. Which of the two it belongs in differs between versions.
    pub fn says(&self, word: &str) -> bool {
        self.kind.iter().chain(&self.validation).any(|words| words.has(word))
    }

    pub fn lower_is_better(&self) -> bool {
        self.grading.iter().chain(&self.scoring).any(|grading| grading.objective.as_deref() == Some("min"))
    }

    pub fn title(&self) -> Option<String> {
        let first = || self.name.as_object()?.values().next();
        self.name.get("en").or_else(first).unwrap_or(&self.name).as_str().map(String::from)
    }

    pub fn passes(&self) -> u32 {
        if self.says("multi-pass") {
            self.limits.unwrap_or_default().validation_passes.unwrap_or(2).max(1)
        } else {
            1
        }
    }

    /// The limits that the package sets or that its format implies. The time limit may be left to derive.
    pub fn settings(&self, file: &Yaml) -> Result<Settings> {
        let limits = self.limits.unwrap_or_default();
        Ok(Settings {
            time_limit: limits.time_limit.map(|limit| seconds(file, "time_limit", limit)).transpose()?,
            memory_limit: Some(size(file, "memory", limits.memory.unwrap_or(2048.0))?),
            output_limit: Some(size(file, "output", limits.output.unwrap_or(8.0))?),
            ..Settings::default()
        })
    }

    pub fn tool_limits(&self, file: &Yaml) -> Result<ToolLimits> {
        let limits = self.limits.unwrap_or_default();
        Ok(ToolLimits {
            time: Some(seconds(file, "validation_time", limits.validation_time.unwrap_or(60.0))?),
            memory: limits.validation_memory.map(|mib| size(file, "validation_memory", mib)).transpose()?,
        })
    }

    /// The margins, and the time limit for a package that states none.
    pub fn timing(&self, file: &Yaml) -> Result<(Margins, TimeLimit)> {
        let limits = self.limits.unwrap_or_default();
        let multipliers = limits.time_multipliers.unwrap_or_default();
        let (accepted, too_slow) = if self.is_legacy() { (5.0, 2.0) } else { (2.0, 1.5) };
        let margins = Margins {
            accepted: multipliers.ac_to_time_limit.or(limits.time_multiplier).unwrap_or(accepted),
            too_slow: multipliers.time_limit_to_tle.or(limits.time_safety_margin).unwrap_or(too_slow),
        };
        if ![margins.accepted, margins.too_slow].iter().all(|factor| (1.0..=1e4).contains(factor)) {
            return Err(
                file.locate(Diagnostic::new("a time multiplier or margin must be from 1 to 10000"), "limits")
            );
        }
        let step = seconds(file, "time_resolution", limits.time_resolution.unwrap_or(1.0))?;
        Ok((margins, TimeLimit::Derived { factor: margins.accepted, step }))
    }
}

fn size(file: &Yaml, key: &str, mib: f64) -> Result<Size> {
    units::parse_size(&format!("{mib} MiB")).map_err(|error| file.locate(error, key))
}

fn seconds(file: &Yaml, key: &str, seconds: f64) -> Result<Duration> {
    units::parse_time_limit(&format!("{seconds}s")).map_err(|error| file.locate(error, key))
}

/// What `domjudge-problem.ini` and `.timelimit` say.
#[derive(Default)]
pub struct Domjudge {
    pub title: Option<String>,
    pub settings: Settings,
    /// A key that names a program on the DOMjudge server.
    pub special: Option<Diagnostic>,
}

impl Domjudge {
    pub fn read(root: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let time = |text: &str| units::parse_time_limit(&format!("{}s", text.trim()));
        let mut found = Self::default();
        let path = root.join(".timelimit");
        if let Some(text) = read_if_there(&path)? {
            found.settings.time_limit = Some(time(&text).map_err(|error| error.at(&path))?);
        }
        let path = root.join("domjudge-problem.ini");
        for (index, line) in read_if_there(&path)?.unwrap_or_default().lines().enumerate() {
            let Some((key, value)) = line.split_once('=').filter(|_| !line.trim().starts_with([';', '#']))
            else {
                continue;
            };
            let (key, value) = (key.trim(), value.trim().trim_matches(['"', '\'']));
            let here = |diagnostic: Diagnostic| Diagnostic {
                position: Some((index + 1, 1)),
                ..diagnostic.at(&path)
            };
            let bad = |error: String| here(Diagnostic::new(error));
            match key {
                _ if value.is_empty() => {}
                "name" => found.title = Some(value.to_owned()),
                "timelimit" => {
                    let limit = time(value).map_err(here)?;
                    if found.settings.time_limit.replace(limit).is_some_and(|other| other != limit) {
                        warnings.push(bad("this time limit is used, though .timelimit gives another".into()));
                    }
                }
                "points" => found.settings.points = Some(units::parse_points(value).map_err(here)?),
                "special_run" | "special_compare" => {
                    let error = unsupported(&format!("`{key}`, which names a program on a DOMjudge server,"));
                    found.special = Some(here(error.help("put the program under output_validators/")));
                }
                "allow_submit" | "allow_judge" | "color" | "externalid" | "short-name" | "probid" => {}
                _ => warnings.push(bad(format!("unknown key `{}`, which is ignored", escape_line(key)))),
            }
        }
        Ok(found)
    }
}
