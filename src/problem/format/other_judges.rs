//! Problems of judges whose settings we do not read. Their pairs are judged, with a warning of all that is lost.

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
}

const FORMATS: [Format; 3] = [
    Format { judge: "DMOJ", files: &["init.yml"], marks: &["test_cases", "pretest_test_cases", "archive"] },
    Format {
        judge: "CMS",
        files: &["task.yaml"],
        marks: &["n_input", "time_limit", "memlimit", "infile", "nome_breve", "score_type"],
    },
    Format {
        judge: "Hydro",
        files: &["testdata/config.yaml", "config.yaml"],
        marks: &["subtasks", "checker_type", "interactor", "time"],
    },
];

/// What a problem may have, with the keys and the paths that show it in any of the formats.
const FEATURES: [(&str, &[&str]); 7] = [
    ("limits", &["time", "time_limit", "timeout", "memory", "memory_limit", "memlimit"]),
    ("checker", &["checker", "checker_type", "check/checker", "cor/correttore"]),
    ("interactor", &["interactive", "interactor", "check/manager", "cor/manager"]),
    (
        "subtasks and points",
        &["subtasks", "batched", "points", "score", "score_type", "total_value", "gen/GEN"],
    ),
    ("grader", &["signature_grader", "custom_judge", "user_extra_files", "sol/grader", "sol/stub"]),
    ("named input and output files", &["infile", "outfile", "filename", "file_io"]),
    ("tests in an archive or from a generator", &["archive", "generator"]),
];

pub fn is_problem(folder: &Path) -> bool {
    warning(folder).is_some()
}

pub fn load(root: &Path, layers: Layers<'_>) -> Result<Parts> {
    let mut problem = native::load(root, layers)?;
    problem.diagnostics.warnings.splice(..0, warning(root));
    Ok(problem)
}

fn warning(root: &Path) -> Option<Diagnostic> {
    let (judge, file, settings) =
        FORMATS.iter().find_map(|format| format.read(root)).or_else(|| bare_hydro(root))?;
    let mut keys = BTreeSet::new();
    collect_keys(&settings, &mut keys);
    let is_shown = |sign: &&str| keys.contains(sign) || has_file(root, sign);
    // Each of these judges has limits, if only on its server.
    let lost = FEATURES.iter().filter(|(name, signs)| *name == "limits" || signs.iter().any(is_shown));
    let lost: Vec<&str> = lost.map(|(name, _)| *name).collect();
    let message = format!(
        "this is a {judge} problem, of which only the pairs are read; not applied: {}",
        lost.join(", ")
    );
    Some(
        Diagnostic::new(message)
            .at(root.join(file))
            .help(format!("write them in a {} here", native::FILE_NAME)),
    )
}

impl Format {
    /// The judge's name, the file of its settings, and what that says.
    fn read(&self, root: &Path) -> Option<(&'static str, &'static str, Value)> {
        let file = self.files.iter().find(|file| root.join(file).is_file())?;
        let settings: Value = serde_saphyr::from_str(&text::read(&root.join(file), SIZE_LIMIT).ok()?).ok()?;
        let is_marked = self.marks.iter().any(|key| settings.get(key).is_some());
        (is_marked && !root.join("data/secret").exists()).then_some((self.judge, file, settings))
    }
}

/// Hydro's settings are optional, and its `problem.yaml` would pass for that of an ICPC package.
fn bare_hydro(root: &Path) -> Option<(&'static str, &'static str, Value)> {
    let is_hydro =
        root.join("problem.yaml").is_file() && root.join("testdata").is_dir() && !root.join("data").exists();
    is_hydro.then_some(("Hydro", "problem.yaml", Value::Null))
}

/// At any depth, but for those that are set to nothing.
fn collect_keys<'a>(value: &'a Value, keys: &mut BTreeSet<&'a str>) {
    for item in value.as_array().into_iter().flatten() {
        collect_keys(item, keys);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        if !inner.is_null() && !matches!(inner.as_str(), Some("" | "default" | "standard")) {
            keys.insert(key);
        }
        collect_keys(inner, keys);
    }
}

/// Whether a sign such as `check/checker` names a file, with any extension.
fn has_file(root: &Path, sign: &str) -> bool {
    let Some((place, stem)) = sign.split_once('/') else { return false };
    let entries = folder::list(&root.join(place)).unwrap_or_default();
    entries.iter().any(|entry| entry.name.split('.').next() == Some(stem))
}

#[cfg(test)]
mod tests {
    use crate::problem::fixture::{Tree, names};

    #[test]
    fn each_judge_is_named_with_what_is_lost() {
        let dmoj =
            Tree::of("1.in 1.out").with("init.yml", "checker: c.py\ntest_cases: [{batched: [], points: 5}]");
        let cms = Tree::of("input/input1.txt output/output1.txt check/manager.cpp")
            .with("task.yaml", "n_input: 1\ninfile: ''");
        let hydro = || Tree::of("testdata/1.in testdata/1.out").with("problem.yaml", "pid: A");
        for (tree, judge, lost) in [
            (dmoj, "DMOJ", "limits, checker, subtasks and points"),
            (cms, "CMS", "limits, interactor"),
            (hydro(), "Hydro", "limits"),
            (hydro().with("testdata/config.yaml", "checker_type: testlib"), "Hydro", "limits, checker"),
        ] {
            let problem = tree.load().unwrap();
            let message = &problem.diagnostics.warnings[0].message;
            assert!(message.contains(judge) && message.ends_with(&format!(": {lost}")), "{message}");
            assert!(names(&problem).ends_with('1') && problem.diagnostics.faults.is_empty(), "{judge}");
            assert_eq!(tree.with("problem.toml", "").load().unwrap().diagnostics.warnings, []);
        }
        assert_eq!(
            Tree::of("1.in 1.out").with("task.yaml", "steps: []").load().unwrap().diagnostics.warnings,
            []
        );
    }
}
