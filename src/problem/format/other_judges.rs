//! Problems of judges whose settings we do not apply. Judging their pairs alone would give wrong scores, so each is
//! refused, with the `problem.toml` that would serve.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::{Layers, native};
use crate::problem::config::SIZE_LIMIT;
use crate::problem::{Parts, folder};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

struct Format {
    judge: &'static str,
    /// Where its settings may lie. The first file that is there counts.
    files: &'static [&'static str],
    /// Other tools use the same names for their files, so one of these keys must be at the top.
    marks: &'static [&'static str],
    /// Of a time and of a size that are bare numbers.
    units: [&'static str; 2],
    /// The protocol of its checkers and interactors.
    protocol: &'static str,
}

const HYDRO: Format = Format {
    judge: "Hydro",
    files: &["testdata/config.yaml", "config.yaml"],
    marks: &["subtasks", "checker_type", "interactor", "time"],
    units: ["ms", "MiB"],
    protocol: "testlib",
};

const FORMATS: [Format; 5] = [
    Format {
        judge: "DMOJ",
        files: &["init.yml"],
        marks: &["test_cases", "pretest_test_cases", "archive"],
        units: ["s", "KiB"],
        protocol: "testlib",
    },
    Format {
        judge: "CMS",
        files: &["task.yaml"],
        marks: &["n_input", "time_limit", "memlimit", "infile", "nome_breve", "score_type"],
        units: ["s", "MiB"],
        protocol: "cms",
    },
    Format {
        judge: "Sinol",
        files: &["config.yml"],
        marks: &[
            "sinol_task_id",
            "sinol_contest_type",
            "scores",
            "time_limits",
            "time_limit",
            "memory_limit",
        ],
        units: ["ms", "KiB"],
        protocol: "testlib",
    },
    Format {
        judge: "TPS",
        files: &["problem.json"],
        marks: &["has_grader", "has_manager", "has_checker", "score_precision", "tps_web_url", "time_limit"],
        units: ["s", "MiB"],
        protocol: "cms",
    },
    HYDRO,
];

/// The keys that set a program in any of the formats, and the paths where one lies, without their extensions.
const CHECKER: [&str; 5] = ["checker", "checker_type", "check/checker", "cor/correttore", "checker/checker"];
const INTERACTOR: [&str; 5] = ["interactive", "interactor", "check/manager", "cor/manager", "grader/manager"];

/// What takes more than a setting, with its signs and what to do about it.
const OTHER_FEATURES: [(&[&str], &str); 3] = [
    (
        &[
            "signature_grader",
            "custom_judge",
            "user_extra_files",
            "extra_compilation_files",
            "has_grader",
            "sol/grader",
            "sol/stub",
        ],
        "put the grader's files in include/LANGUAGE/",
    ),
    (&["infile", "outfile", "filename", "file_io"], "set input_file and output_file"),
    (&["archive", "generator"], "unpack or generate the tests first"),
];

/// A problem of one of the formats.
struct Foreign<'a> {
    root: &'a Path,
    format: &'static Format,
    file: &'static str,
    settings: Value,
}

pub fn is_problem(folder: &Path) -> bool {
    Foreign::read(folder).is_some()
}

pub fn load(root: &Path, layers: Layers<'_>) -> Result<Parts> {
    let Some(foreign) = Foreign::read(root) else { return native::load(root, layers) };
    let message = format!("this is a {} problem, and its settings are not read", foreign.format.judge);
    let manifest: String = foreign.manifest().iter().map(|line| format!("\n    {line}")).collect();
    let help = format!("write a {} beside them; this one is a start:{manifest}", native::FILE_NAME);
    Err(Diagnostic::new(message).at(root.join(foreign.file)).help(help))
}

impl<'a> Foreign<'a> {
    fn read(root: &'a Path) -> Option<Self> {
        for format in &FORMATS {
            let Some(file) = format.files.iter().find(|file| root.join(file).is_file()) else { continue };
            let settings = settings_in(&root.join(file));
            let is_marked = format.marks.iter().any(|key| settings.get(key).is_some());
            // Many tools call a file so, and only these two have such folders.
            let is_laid_out = match format.judge {
                "Sinol" => root.join("in").is_dir() || root.join("prog").is_dir(),
                "TPS" => root.join("subtasks.json").is_file() || root.join("solutions.json").is_file(),
                _ => true,
            };
            if is_marked && is_laid_out && !root.join("data/secret").exists() {
                return Some(Self { root, format, file, settings });
            }
        }
        // Hydro's settings are optional, and its `problem.yaml` would pass for that of an ICPC package.
        let is_hydro = root.join("problem.yaml").is_file()
            && root.join("testdata").is_dir()
            && !root.join("data").exists();
        is_hydro.then_some(Self { root, format: &HYDRO, file: "problem.yaml", settings: Value::Null })
    }

    fn manifest(&self) -> Vec<String> {
        let [time_unit, size_unit] = self.format.units;
        let mut lines = vec![
            self.limit("time_limit", &["time_limit", "time", "timeout"], time_unit, "2s"),
            self.limit("memory_limit", &["memory_limit", "memory", "memlimit"], size_unit, "256MiB"),
        ];
        let mut keys = BTreeSet::new();
        collect_keys(&self.settings, &mut keys);
        for (role, signs) in [("checker", CHECKER), ("interactor", INTERACTOR)] {
            let protocol = self.format.protocol;
            if let Some(source) = signs.iter().find_map(|sign| self.file_at(sign)) {
                lines.push(format!(
                    "{role} = {{ source = {}, protocol = \"{protocol}\" }}",
                    Value::from(source)
                ));
            } else if signs.iter().any(|sign| keys.contains(sign))
                || (role == "checker" && self.has_sinol_checker())
            {
                lines.push(format!("{role} = {{ source = \"FILE\" }}  # it must speak testlib, icpc or cms"));
            }
        }
        for (signs, advice) in OTHER_FEATURES {
            if signs.iter().any(|sign| keys.contains(sign) || self.file_at(sign).is_some()) {
                lines.push(format!("# {advice}"));
            }
        }
        let groups = self.groups();
        if !groups.is_empty() {
            lines.push("# move each group's tests to tests/NAME/".to_owned());
        }
        for (name, points) in groups.into_iter().take(50) {
            lines.extend([
                "[[group]]".to_owned(),
                format!("name = {}", Value::from(name)),
                format!("points = {points}"),
            ]);
        }
        lines
    }

    fn limit(&self, key: &str, own_keys: &[&str], unit: &str, usual: &str) -> String {
        match own_keys.iter().find_map(|own| self.settings.get(own)) {
            Some(Value::Number(number)) => format!("{key} = \"{number}{unit}\""),
            Some(written @ Value::String(_)) => format!("{key} = {written}"),
            _ => format!("{key} = \"{usual}\"  # the problem states none"),
        }
    }

    /// The name and the points of each subtask.
    fn groups(&self) -> Vec<(String, f64)> {
        let settings = &self.settings;
        let mut named = Vec::new();
        for (name, points) in settings["scores"].as_object().into_iter().flatten() {
            named.extend(points.as_f64().map(|points| (name.clone(), points)));
        }
        for (name, subtask) in
            settings_in(&self.root.join("subtasks.json"))["subtasks"].as_object().into_iter().flatten()
        {
            named.extend(subtask["score"].as_f64().map(|points| (name.clone(), points)));
        }
        named.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0));

        let mut numbered = Vec::new();
        for (list, key) in [("test_cases", "points"), ("subtasks", "score"), ("score_type_parameters", "")] {
            for item in settings[list].as_array().into_iter().flatten() {
                numbered.extend(item[key].as_f64().or(item[0].as_f64()));
            }
        }
        let plan = text::read(&self.root.join("gen/GEN"), SIZE_LIMIT).unwrap_or_default();
        for found in text::pattern!(r"(?m)^\s*#\s*ST:\s*([\d.]+)").captures_iter(&plan) {
            numbered.extend(found[1].parse::<f64>());
        }
        named.extend((1..).zip(numbered).map(|(number, points): (u32, _)| (number.to_string(), points)));
        named
    }

    /// The source that a sign such as `check/checker` names, with its extension.
    fn file_at(&self, sign: &str) -> Option<String> {
        let (place, stem) = sign.split_once('/')?;
        let entries = folder::list(&self.root.join(place)).unwrap_or_default();
        let entry = entries.iter().rfind(|entry| entry.name.split('.').next() == Some(stem))?;
        Some(format!("{place}/{}", entry.name))
    }

    /// It is named after the task, as `prog/abcchk.cpp` is.
    fn has_sinol_checker(&self) -> bool {
        folder::list(&self.root.join("prog"))
            .unwrap_or_default()
            .iter()
            .any(|entry| entry.name.contains("chk."))
    }
}

/// YAML reads JSON too. A file that cannot be read says nothing.
fn settings_in(path: &Path) -> Value {
    text::read(path, SIZE_LIMIT).ok().and_then(|text| serde_saphyr::from_str(&text).ok()).unwrap_or_default()
}

/// At any depth, but for those that are set to nothing.
fn collect_keys<'a>(value: &'a Value, keys: &mut BTreeSet<&'a str>) {
    for item in value.as_array().into_iter().flatten() {
        collect_keys(item, keys);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        if !inner.is_null() && *inner != false && !matches!(inner.as_str(), Some("" | "default" | "standard"))
        {
            keys.insert(key);
        }
        collect_keys(inner, keys);
    }
}

#[cfg(test)]
mod tests {
    use crate::problem::fixture::Tree;

    #[test]
    fn each_judge_is_refused_with_a_manifest_that_serves() {
        let grouped = || Tree::of("check/manager.cpp").pairs("tests", "1/a 2/a");
        let tps = r#"{"subtasks": {"1": {"score": 10}, "2": {"score": 40}}}"#;
        for (judge, tree) in [
            ("DMOJ", grouped().with("init.yml", "time_limit: 3\ntest_cases: [{points: 10}, {points: 40}]")),
            (
                "CMS",
                grouped().with("task.yaml", "time_limit: 3\ninfile: ''").with("gen/GEN", "# ST: 10\n#ST:40"),
            ),
            (
                "Sinol",
                grouped()
                    .with("prog/a.py", "")
                    .with("config.yml", "time_limit: 3000\nscores: {1: 10, 2: 40}"),
            ),
            ("TPS", grouped().with("problem.json", r#"{"time_limit": 3.0}"#).with("subtasks.json", tps)),
            (
                "Hydro",
                grouped().with("config.yaml", "time: 3s\nmemory: 64m\nsubtasks: [{score: 10}, {score: 40}]"),
            ),
        ] {
            let error = tree.load().unwrap_err();
            assert!(error.message.contains(judge), "{error}");
            let manifest = error.help.unwrap().split_once('\n').unwrap().1.to_owned();
            let problem = tree.with("problem.toml", &manifest).load().unwrap();
            assert_eq!(
                problem.limits.time,
                crate::problem::TimeLimit::Fixed(std::time::Duration::from_secs(3))
            );
            assert!(problem.points() == 50.0 && problem.task.interactor().is_some(), "{manifest}");
        }
        assert!(
            Tree::of("testdata/1.in")
                .with("problem.yaml", "pid: A")
                .load()
                .unwrap_err()
                .message
                .contains("Hydro")
        );
        for file in ["task.yaml", "config.yml"] {
            assert!(Tree::of("1.in 1.out").with(file, "steps: []\nscores: 1").load().is_ok());
        }
    }
}
