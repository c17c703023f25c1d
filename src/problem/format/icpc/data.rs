//! The `data/` folder: a tree of tests, with settings that each folder hands down.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::constants::Constants;
use super::yaml::{Words, Yaml};
use crate::compare::{Comparison, icpc_flags};
use crate::language::Source;
use crate::problem::config::written;
use crate::problem::folder::{self, FolderItem, MAX_DEPTH, MAX_ENTRIES, MAX_TESTS};
use crate::problem::format::{no_answer, unsupported};
use crate::problem::{Parts, Test};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::RealPath;

/// `testdata.yaml`, `test_group.yaml` or a test's own YAML. Packages mix the keys of the two versions.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct GroupFile {
    args: Option<Words>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Words>,
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Words>,

    pub on_reject: Option<OnReject>,
    pub grading: Option<Grading>,
    pub grader_flags: Option<Words>,
    #[serde(deserialize_with = "written::number")]
    pub accept_score: Option<f64>,
    #[serde(deserialize_with = "written::number")]
    pub reject_score: Option<f64>,
    pub range: Option<Words>,
    pub objective: Option<String>,

    #[serde(alias = "score")]
    pub max_score: Option<String>,
    #[serde(alias = "aggregation")]
    pub score_aggregation: Option<Aggregation>,
    pub require_pass: Option<Words>,
    /// Drafts of 2025-09 keep the three keys above in here.
    scoring: Option<Box<GroupFile>>,
    static_validation_score: Option<String>,
}

const UNUSED: [&str; 6] = [
    "static_validator_args",
    "input_visualizer_args",
    "output_visualizer_args",
    "full_feedback",
    "hint",
    "description",
];

/// The folder of the inputs that a validator must reject, in 2025-09 and in its drafts.
const INVALID_INPUTS: [&str; 2] = ["invalid_input", "invalid_inputs"];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnReject {
    Break,
    Continue,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grading {
    Default,
    Custom,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aggregation {
    PassFail,
    Sum,
    Min,
}

impl GroupFile {
    /// Each key is inherited by itself. Those of 2025-09's scoring are not inherited at all.
    fn under(mut self, parent: &Self) -> Self {
        let draft = *self.scoring.take().unwrap_or_default();
        let parent = parent.clone();
        Self {
            args: self.args.or(parent.args),
            input_validator_args: self.input_validator_args.or(parent.input_validator_args),
            output_validator_args: self.output_validator_args.or(parent.output_validator_args),
            on_reject: self.on_reject.or(parent.on_reject),
            grading: self.grading.or(parent.grading),
            grader_flags: self.grader_flags.or(parent.grader_flags),
            accept_score: self.accept_score.or(parent.accept_score),
            reject_score: self.reject_score.or(parent.reject_score),
            range: self.range.or(parent.range),
            max_score: self.max_score.or(draft.max_score),
            score_aggregation: self.score_aggregation.or(draft.score_aggregation),
            require_pass: self.require_pass.or(draft.require_pass),
            ..self
        }
    }
}

/// A folder under `data/`, or `data/` itself.
pub struct DataFolder {
    /// Such as `secret/group1`.
    pub name: String,
    pub file: Yaml,
    pub has_file: bool,
    pub settings: GroupFile,
    /// In lexicographic order.
    pub children: Vec<Child>,
}

pub enum Child {
    Test(Box<Test>),
    Folder(Box<DataFolder>),
}

impl DataFolder {
    pub fn folders(&self) -> impl Iterator<Item = &DataFolder> {
        self.children.iter().filter_map(|child| match child {
            Child::Folder(folder) => Some(&**folder),
            Child::Test(_) => None,
        })
    }

    /// At any depth.
    fn tests(self) -> Vec<Test> {
        let tests_of = |child| match child {
            Child::Test(test) => vec![*test],
            Child::Folder(folder) => folder.tests(),
        };
        self.children.into_iter().flat_map(tests_of).collect()
    }

    pub fn uses_legacy_grading(&self) -> bool {
        let GroupFile { on_reject, grader_flags, accept_score, range, grading, .. } = &self.settings;
        [
            on_reject.is_some(),
            grader_flags.is_some(),
            accept_score.is_some(),
            range.is_some(),
            grading.is_some(),
        ]
        .contains(&true)
            || self.folders().any(Self::uses_legacy_grading)
    }
}

pub struct Reader<'a> {
    pub problem: &'a mut Parts,
    pub constants: &'a Constants,
    /// The output validator's flags for every test, before those of its group.
    pub flags: &'a [String],
    pub is_legacy: bool,
    /// The user's choice, in place of the default validator.
    pub comparison: Option<Comparison>,
    pub entries_seen: usize,
    pub tests_seen: usize,
}

impl Reader<'_> {
    pub fn folder(&mut self, path: &Path, name: &str, parent: &GroupFile) -> Result<DataFolder> {
        let mut entries = folder::list(path)?;
        entries.retain(|entry| super::is_legal_name(&entry.name));
        self.entries_seen += entries.len();
        if self.entries_seen > MAX_ENTRIES || self.tests_seen > MAX_TESTS {
            return Err(folder::too_many(path));
        } else if name.matches('/').count() >= MAX_DEPTH {
            return Err(folder::too_deep(path));
        }
        let by_name: HashMap<&str, &FolderItem> =
            entries.iter().map(|entry| (entry.name.as_str(), entry)).collect();
        let own = by_name.get("test_group.yaml").or(by_name.get("testdata.yaml"));
        let (file, settings) =
            self.settings(own.map_or(&path.join("testdata.yaml"), |own| &own.path), parent)?;
        self.problem
            .origin
            .secrets
            .extend(entries.iter().filter(|entry| entry.is_link).map(|entry| entry.path.clone()));

        let mut children = Vec::new();
        for entry in &entries {
            let (stem, extension) = entry.name.rsplit_once('.').unwrap_or((&entry.name, ""));
            let part = |extension: &str| by_name.get(&*format!("{stem}.{extension}")).copied();
            let within = |inner: &str| [name, inner].join("/").trim_start_matches('/').to_owned();
            let warning = match extension {
                _ if name.is_empty() && entry.is_folder && INVALID_INPUTS.contains(&entry.name.as_str()) => {
                    let inputs = self.folder(&entry.path, &entry.name, &settings)?.tests();
                    self.problem.jury.invalid_inputs.extend(inputs);
                    None
                }
                _ if name.is_empty() && !["sample", "secret"].contains(&entry.name.as_str()) => {
                    let is_for_validators =
                        entry.name.starts_with("invalid_") || entry.name.starts_with("valid_");
                    let holds_tests = || {
                        folder::list(&entry.path)
                            .is_ok_and(|all| all.iter().any(|item| item.name.ends_with(".ans")))
                    };
                    (extension == "ans" || (entry.is_folder && !is_for_validators && holds_tests()))
                        .then_some("this is not judged, as it lies outside data/sample and data/secret")
                }
                "files" => None,
                _ if entry.is_folder && entry.is_link && leads_up(entry, path) => {
                    Some("this link leads back to a folder above it, and is ignored")
                }
                _ if entry.is_folder => {
                    let inner = self.folder(&entry.path, &within(&entry.name), &settings)?;
                    children.push((entry.name.as_str(), Child::Folder(Box::new(inner))));
                    None
                }
                "in" => {
                    let own = part("yaml")
                        .filter(|_| !self.is_legacy)
                        .map(|own| self.settings(&own.path, &settings));
                    let own = own.transpose()?;
                    let (file, settings) = own.as_ref().map_or((&file, &settings), |(file, own)| (file, own));
                    let is_invalid = INVALID_INPUTS.iter().any(|folder| name.starts_with(folder));
                    if is_invalid || self.is_complete(entry, part("ans")) {
                        let path = |part: Option<&FolderItem>| part.map(|entry| entry.path.clone());
                        let paths = (entry.path.clone(), path(part("ans")), path(part("files")));
                        children.push((
                            stem,
                            Child::Test(Box::new(self.test(within(stem), paths, file, settings)?)),
                        ));
                    }
                    None
                }
                "ans" if part("in").is_none() && part("interaction").is_none() => {
                    Some("this answer has no input, and is ignored")
                }
                _ => None,
            };
            self.problem
                .diagnostics
                .warnings
                .extend(warning.map(|text| Diagnostic::new(text).at(&entry.path)));
        }
        children.sort_by_key(|(name, _)| *name);
        let children = children.into_iter().map(|(_, child)| child).collect();
        Ok(DataFolder { name: name.to_owned(), file, has_file: own.is_some(), settings, children })
    }

    fn settings(&mut self, path: &Path, parent: &GroupFile) -> Result<(Yaml, GroupFile)> {
        let mut file = Yaml::read(path)?;
        file.text = String::from_utf8_lossy(&self.constants.fill(file.text.as_bytes())).into_owned();
        let own: GroupFile = file.parse()?;
        if own.static_validation_score.is_some() {
            return Err(file.locate(unsupported("static validation"), "static_validation_score"));
        }
        self.problem.diagnostics.warnings.extend(file.unknown_keys::<GroupFile>("", &UNUSED));
        Ok((file, own.under(parent)))
    }

    /// The format wants an answer even where a validator judges; only interactors commonly do without.
    fn is_complete(&mut self, input: &FolderItem, answer: Option<&FolderItem>) -> bool {
        let is_broken = |entry: &&FolderItem| !entry.is_file;
        let fault = match [input].into_iter().chain(answer).find(is_broken) {
            Some(broken) => Diagnostic::new("this part of a test leads to no file").at(&broken.path),
            None if answer.is_none() && self.problem.task.interactor().is_none() => no_answer(&input.path),
            None => return true,
        };
        self.problem.diagnostics.faults.push(fault.help("a test is a pair of files such as 1.in and 1.ans"));
        false
    }

    fn test(
        &mut self,
        name: String,
        (input, answer, files): (PathBuf, Option<PathBuf>, Option<PathBuf>),
        file: &Yaml,
        settings: &GroupFile,
    ) -> Result<Test> {
        self.tests_seen += 1;
        let words = |words: &Option<Words>| words.as_ref().map(|words| words.all.clone()).unwrap_or_default();
        let args = words(&settings.args);
        let flags = [self.flags, &self.output_validator_args(file, settings)?].concat();
        let (comparison, checker_args) = match self.comparison {
            _ if self.problem.judges_by_program() => (Comparison::default(), flags),
            Some(comparison) => (comparison, Vec::new()),
            None => {
                let flags = if self.is_legacy { with_last_tolerances(&flags) } else { flags };
                let culprit = || match settings.output_validator_args {
                    Some(_) if file.path.exists() => file.path.clone(),
                    Some(_) => input.clone(),
                    None => self.problem.root.join(super::FILE_NAME),
                };
                (icpc_flags(&flags).map_err(|error| Diagnostic::new(error).at(culprit()))?, Vec::new())
            }
        };
        let given = settings.input_validator_args.clone().unwrap_or_default();
        let for_validator = |path: &Path| {
            let names = [path, &path.with_extension("")].map(folder::name_of);
            let own = names.iter().find_map(|name| given.by_name.get(name)).unwrap_or(&given);
            [&own.all[..], &args].concat()
        };
        let validator_args =
            self.problem.jury.validators.iter().filter_map(Source::path).map(for_validator).collect();
        Ok(Test {
            sample: name.starts_with("sample/"),
            name,
            input: input.into(),
            answer: answer.map(Into::into),
            args,
            files,
            comparison,
            checker_args,
            validator_args,
            ..Test::default()
        })
    }

    /// A map names the output validator that the words are for, which leaves no doubt where there is only one.
    fn output_validator_args(&self, file: &Yaml, settings: &GroupFile) -> Result<Vec<String>> {
        let Some(given) = &settings.output_validator_args else { return Ok(Vec::new()) };
        if !given.by_name.is_empty() && self.problem.judging.checkers.len() > 1 {
            let error = unsupported("choosing one of several output validators");
            return Err(file.locate(error, "output_validator_flags"));
        }
        Ok(given.by_name.values().next().unwrap_or(given).all.clone())
    }
}

fn leads_up(link: &FolderItem, folder: &Path) -> bool {
    link.path.real().is_ok_and(|target| folder.ancestors().flat_map(Path::real).any(|above| above == target))
}

/// In legacy packages a group may override the problem's tolerance, which 2025-09 forbids.
fn with_last_tolerances(flags: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut tolerances = std::collections::BTreeMap::new();
    let mut flags = flags.iter().cloned();
    while let Some(flag) = flags.next() {
        let kinds: &[&str] = match flag.as_str() {
            "float_absolute_tolerance" => &["absolute"],
            "float_relative_tolerance" => &["relative"],
            "float_tolerance" => &["absolute", "relative"],
            _ => {
                kept.push(flag);
                continue;
            }
        };
        let value = flags.next().unwrap_or_default();
        tolerances.extend(kinds.iter().map(|kind| (format!("float_{kind}_tolerance"), value.clone())));
    }
    kept.into_iter().chain(tolerances.into_iter().flat_map(<[String; 2]>::from)).collect()
}
