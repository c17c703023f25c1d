//! The `data/` folder: the tests, in groups that the format's default grader scores as we do.

use std::collections::BTreeSet;

use super::{Export, System, legal_name, obstacles, quoted};
use crate::compare::{Comparison, Mode};
use crate::problem::{Awards, Problem, Rule, Test};
use crate::support::archive::ZipMember;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::{Data, text};

/// It holds either tests or folders.
#[derive(Default)]
struct Folder<'a> {
    name: String,
    tests: Vec<&'a Test>,
    folders: Vec<Folder<'a>>,
    /// Only in a scoring problem.
    worth: Option<Worth>,
}

#[derive(Clone)]
struct Worth {
    points: f64,
    rule: Rule,
}

impl<'a> Folder<'a> {
    fn of_tests(name: &str, tests: Vec<&'a Test>, worth: Option<Worth>) -> Self {
        Self { name: name.to_owned(), tests, worth, ..Self::default() }
    }

    fn of_folders(name: &str, folders: Vec<Self>, worth: Option<Worth>) -> Self {
        Self { name: name.to_owned(), folders, worth, ..Self::default() }
    }

    /// What one of its tests earns.
    fn test_points(&self, worth: &Worth) -> f64 {
        if worth.rule == Rule::Each { worth.points / self.tests.len().max(1) as f64 } else { worth.points }
    }

    /// DOMjudge counts `accept_score` once for a whole folder. Where a validator gives scores, it leaves out the tests
    /// that were rejected, so their minimum is not 0. A folder for each test mends both.
    fn set_tests_apart(&mut self, has_scores: bool) {
        for inner in &mut self.folders {
            inner.set_tests_apart(has_scores);
        }
        let Some(worth) = self.worth.as_ref().filter(|_| self.tests.len() > 1) else { return };
        if (worth.rule == Rule::Each) != has_scores {
            let rule = if worth.rule == Rule::All { Rule::All } else { Rule::Min };
            let each = Worth { points: self.test_points(worth), rule };
            for test in std::mem::take(&mut self.tests) {
                let name = test.name.rsplit('/').next().unwrap_or_default();
                self.folders.push(Self::of_tests(name, vec![test], Some(each.clone())));
            }
        }
    }

    fn holds(&self, test: &Test) -> bool {
        self.tests.iter().any(|own| own.name == test.name)
            || self.folders.iter().any(|inner| inner.holds(test))
    }
}

impl<'a> Export<'a> {
    /// Gives the output validator's flags, where they go into `problem.yaml` and not into each folder.
    pub(super) fn add_data(&mut self) -> Result<Vec<String>> {
        let problem = self.problem;
        let worth = |points, rule| self.terms.is_scoring.then_some(Worth { points, rule });
        let points = problem.scoring.root().points;
        let samples = Vec::from_iter(problem.tests.iter().filter(|test| test.sample));
        let sample = Folder::of_tests("sample", samples, worth(0.0, Rule::All));
        let mut secret = if self.terms.is_scoring { scored(problem)? } else { self.unscored() };
        if self.terms.system == System::Domjudge {
            secret.set_tests_apart(self.terms.awards_points);
        }

        // Older versions of DOMjudge read these flags nowhere else.
        let flags: Vec<Vec<String>> = problem.tests.iter().map(|test| self.output_flags(test)).collect();
        let shared = same(flags).filter(|_| self.terms.is_legacy).unwrap_or_default();
        if self.terms.is_scoring {
            self.add_text(
                "data/testdata.yaml",
                format!("on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 {points}\n"),
            );
        }
        for folder in
            [&sample, &secret].into_iter().filter(|folder| folder.tests.len() + folder.folders.len() > 0)
        {
            self.add_folder(&format!("data/{}", folder.name), folder, !shared.is_empty())?;
        }

        if let Some(test) = problem.tests.iter().find(|test| !test.sample && !secret.holds(test)) {
            let warning = Diagnostic::new("tests that carry no points are left out, such as this one");
            self.warn(warning.at(test.input.path()).help("put them in a group that another `requires`"));
        }
        if !problem.judges_by_program()
            && problem.tests.iter().any(|test| test.comparison.mode == Mode::Lines)
        {
            let warning = Diagnostic::new("the package compares word by word, so it lets any spacing pass");
            self.warn(warning.help("`compare = \"tokens\"` judges the same way here"));
        }
        Ok(shared)
    }

    /// Flags belong to a folder, so tests whose flags differ need folders of their own.
    fn unscored(&self) -> Folder<'a> {
        let tests = Vec::from_iter(self.problem.tests.iter().filter(|test| !test.sample));
        let flags = |test: &'a Test| (&test.validator_args, self.output_flags(test));
        let runs: Vec<&[&Test]> = tests.chunk_by(|a, b| flags(a) == flags(b)).collect();
        if runs.len() == 1 {
            return Folder::of_tests("secret", tests, None);
        }
        let folders = runs.iter().map(|run| Folder::of_tests("tests", run.to_vec(), None));
        Folder::of_folders("secret", folders.collect(), None)
    }

    fn add_folder(&mut self, path: &str, folder: &Folder, has_shared_flags: bool) -> Result<()> {
        let settings = self.settings(folder, has_shared_flags)?;
        if !settings.is_empty() {
            self.add_text(format!("{path}/testdata.yaml"), settings);
        }
        // The format orders names as text, and the first failure decides, so each name starts with its place.
        let width = folder.tests.len().max(folder.folders.len()).to_string().len();
        let placed = |index: usize, name: &str| format!("{path}/{:0width$}-{}", index + 1, legal_name(name));
        for (index, inner) in folder.folders.iter().enumerate() {
            self.add_folder(&placed(index, &inner.name), inner, has_shared_flags)?;
        }
        for (index, test) in folder.tests.iter().enumerate() {
            let stem = placed(index, test.name.rsplit('/').next().unwrap_or_default());
            self.add_file(format!("{stem}.in"), test, &test.input)?;
            match &test.answer {
                Some(answer) => self.add_file(format!("{stem}.ans"), test, answer)?,
                None => self.add_text(format!("{stem}.ans"), ""),
            }
        }
        Ok(())
    }

    /// As programs get it here. Only a file that needs mending is held in memory.
    fn add_file(&mut self, name: String, test: &Test, data: &Data) -> Result<()> {
        let mut mended = Vec::new();
        if !self.problem.judging.binary && test.comparison.mode != Mode::Exact {
            text::copy_normalised(&data.open("read the test")?, &mut mended)
                .context("read the test", data.path())?;
            if mended != std::fs::read(data.path()).context("read the test", data.path())? {
                self.add_text(name, mended);
                return Ok(());
            }
        }
        self.package.add(ZipMember::file(name, data.path()));
        Ok(())
    }

    /// The folder's `testdata.yaml`. Keys are inherited, so each folder of a scoring problem states them all.
    fn settings(&self, folder: &Folder, has_shared_flags: bool) -> Result<String> {
        let mut lines = Vec::new();
        if let Some(worth) = &folder.worth {
            let (on_reject, grader_flags) = match worth.rule {
                Rule::Each => ("continue", "first_error accept_if_any_accepted sum"),
                _ => ("break", "first_error min"),
            };
            lines.push(format!(
                "on_reject: {on_reject}\ngrader_flags: {grader_flags}\nrange: 0 {}\n",
                worth.points
            ));
            lines.extend(
                folder.tests.first().map(|_| format!("accept_score: {}\n", folder.test_points(worth))),
            );
        }
        if folder.tests.is_empty() {
            return Ok(lines.concat());
        }
        // Samples may come from several groups, and are then held to the constraints of none.
        let input_flags = same(folder.tests.iter().map(|test| test.validator_args.first())).flatten();
        let output_flags = same(folder.tests.iter().map(|test| self.output_flags(test)));
        let differing = || {
            obstacles::refusal(
                self.problem,
                &format!("tests of `{}` that are checked with different flags", folder.name),
            )
        };
        let output_flags = output_flags.ok_or_else(differing)?.into_iter().filter(|_| !has_shared_flags);
        let output_flags = self.adapter_flags(folder).into_iter().chain(output_flags).collect();
        for (key, flags) in [("input", input_flags.cloned().unwrap_or_default()), ("output", output_flags)] {
            lines.extend(
                (!flags.is_empty()).then(|| format!("{key}_validator_flags: {}\n", quoted(&flags.join(" ")))),
            );
        }
        Ok(lines.concat())
    }

    fn output_flags(&self, test: &Test) -> Vec<String> {
        if self.problem.judges_by_program() {
            test.checker_args.clone()
        } else {
            default_validator_flags(test.comparison)
        }
    }

    /// Tells `adapter.py` what a checker's number means, and what a test is worth.
    fn adapter_flags(&self, folder: &Folder) -> Vec<String> {
        let mut flags = Vec::new();
        let awards = folder.tests.first().map(|test| self.problem.scoring.groups[test.group].awards);
        let most = folder.tests.iter().map(|test| test.points).fold(0.0, f64::max);
        match awards.filter(|_| self.problem.judges_by_program()) {
            Some(Awards::Percent) => flags.push("adapter:scale=100".to_owned()),
            Some(Awards::Points) => flags.push(format!("adapter:scale={most}")),
            _ => {}
        }
        if let Some(worth) = folder.worth.as_ref().filter(|_| self.terms.awards_points) {
            let kind = if worth.rule == Rule::All { "whole" } else { "share" };
            flags.push(format!("adapter:{kind}={}", folder.test_points(worth)));
        }
        flags
    }
}

/// The secret tests of a scoring problem.
fn scored(problem: &Problem) -> Result<Folder<'_>> {
    let groups = &problem.scoring.groups;
    let whole = Some(Worth { points: groups[0].points, rule: Rule::Each });
    let tests_of =
        |group: usize| Vec::from_iter(problem.tests.iter().filter(move |test| test.group == group));
    let loose = Vec::from_iter(tests_of(0).into_iter().filter(|test| test.points > 0.0));
    let is_uneven = |tests: &[&Test]| tests.iter().any(|test| test.points != tests[0].points);
    let has_uneven_group =
        (1..groups.len()).any(|group| groups[group].rule == Rule::Each && is_uneven(&tests_of(group)));
    if has_uneven_group || is_uneven(&loose) || (groups.len() > 1 && !loose.is_empty()) {
        return Err(obstacles::refusal(problem, "tests with points of their own"));
    } else if groups.len() == 1 {
        return Ok(Folder::of_tests("secret", loose, whole));
    }

    let mut subtasks = Vec::new();
    for (index, group) in groups.iter().enumerate().skip(1).filter(|(_, group)| group.points > 0.0) {
        let worth = |rule| Some(Worth { points: group.points, rule });
        let own = Folder::of_tests(&group.name, tests_of(index), worth(group.rule.clone()));
        // The format has no requirements. A copy of each required group comes first, and its failure ends the subtask.
        let copy = |other: usize| Folder::of_tests(&groups[other].name, tests_of(other), worth(Rule::All));
        let mut parts = Vec::from_iter(required(problem, index).into_iter().map(copy));
        if parts.is_empty() {
            subtasks.push(own);
        } else {
            parts.push(own);
            subtasks.push(Folder::of_folders(&group.name, parts, worth(Rule::Min)));
        }
    }
    Ok(Folder::of_folders("secret", subtasks, whole))
}

/// The groups that must pass before this one, directly or through others, in their order.
fn required(problem: &Problem, group: usize) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut pending = vec![group];
    while let Some(group) = pending.pop() {
        pending.extend(problem.scoring.groups[group].requires.iter().filter(|&&other| found.insert(other)));
    }
    found
}

fn default_validator_flags(comparison: Comparison) -> Vec<String> {
    let (is_space_sensitive, absolute, relative) = match comparison.mode {
        Mode::Icpc { space_sensitive, absolute, relative } => (space_sensitive, absolute, relative),
        Mode::Tokens { tolerance } => (false, tolerance, tolerance),
        mode => (mode == Mode::Exact, None, None),
    };
    let mut flags = Vec::new();
    flags.extend((!comparison.ignore_case).then(|| "case_sensitive".to_owned()));
    flags.extend(is_space_sensitive.then(|| "space_change_sensitive".to_owned()));
    for (kind, tolerance) in [("absolute", absolute), ("relative", relative)] {
        flags.extend(
            tolerance
                .into_iter()
                .flat_map(|tolerance| [format!("float_{kind}_tolerance"), format!("{tolerance:e}")]),
        );
    }
    flags
}

/// The value, if all are that one.
fn same<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}
