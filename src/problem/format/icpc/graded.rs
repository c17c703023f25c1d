//! Legacy scoring: every folder is a group, with a grader.

use super::data::{Child, DataFolder, Grading, OnReject};
use super::manifest::Manifest;
use crate::language::{Languages, Source};
use crate::problem::{
    Awards, Grader, GraderFlags, Group, Parts, Rule, ScoreMode, Scoring, Test, VerdictMode, round_points,
};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;

/// A problem that is only passed or failed is worth `points`.
pub fn arrange(
    problem: &mut Parts,
    data: &DataFolder,
    manifest: &Manifest,
    languages: &Languages,
    points: f64,
) -> Result<()> {
    let is_scoring = manifest.says("scoring");
    // DOMjudge takes a validator's score wherever it gives one.
    let is_for_domjudge = problem.judges_by_program() && problem.root.join("domjudge-problem.ini").exists();
    let awards = if manifest.says("score") {
        Awards::Unbounded { required: true }
    } else if is_scoring && (!manifest.is_legacy() || is_for_domjudge) {
        Awards::Unbounded { required: false }
    } else {
        Awards::Nothing
    };
    let graders = super::tools::in_folder(problem, "graders", languages)?;
    if let Some(second) = graders.get(1) {
        return Err(Diagnostic::new("a package may have only one grader").at(second));
    }
    let mut builder = Builder {
        grader: graders.first().map(Source::at),
        is_scoring,
        awards,
        checker_scores: awards != Awards::Nothing && problem.judges_by_program(),
        scoring: Scoring::default(),
        tests: &mut problem.tests,
    };
    let is_best = builder.fill(0, data)?;
    problem.scoring = builder.scoring;
    problem.scoring.bounded = !is_scoring || (is_best && !manifest.lower_is_better());
    if !is_scoring {
        problem.scoring.pass_fail = true;
        problem.scoring.groups[0].points = points;
    }
    Ok(())
}

struct Builder<'a> {
    grader: Option<Source>,
    is_scoring: bool,
    awards: Awards,
    /// Whether tests are scored by the checker, so that `accept_score` says nothing of the maximum.
    checker_scores: bool,
    scoring: Scoring,
    tests: &'a mut Vec<Test>,
}

impl Builder<'_> {
    /// Makes `folder` the group at `index`, and tells whether its points are known to be its best score.
    fn fill(&mut self, index: usize, folder: &DataFolder) -> Result<bool> {
        let settings = &folder.settings;
        // Before the subgroups, so that a bad value is blamed on the file that they inherit it from.
        let (grader, top) = (self.grader(folder)?, top_of_range(folder)?);
        let mut is_best = true;
        for child in &folder.children {
            match child {
                Child::Test(test) => {
                    let counts = self.is_scoring || !test.sample;
                    let points = if counts { settings.accept_score.unwrap_or(1.0) } else { 0.0 };
                    self.scoring.add_test(index, Test { points, ..*test.clone() }, self.tests);
                    is_best &= !self.checker_scores;
                }
                Child::Folder(inner) => {
                    let listed = self.is_scoring && folder.name == "secret";
                    let group = Group { name: inner.name.clone(), listed, ..Group::default() };
                    let inner_index = self.scoring.add_group(index, group);
                    is_best &= self.fill(inner_index, inner)?;
                }
            }
        }

        let rule =
            Rule::Graded { grader: grader.clone(), reject_score: settings.reject_score.unwrap_or(0.0) };
        let group = &mut self.scoring.groups[index];
        group.rule = rule;
        group.awards = self.awards;
        group.stops = settings.on_reject != Some(OnReject::Continue);

        let members = self.scoring.groups[index].counted();
        let points: Vec<f64> =
            members.iter().map(|&member| self.scoring.points_of(member, self.tests)).collect();
        let reachable = round_points(match grader {
            Grader::Default(flags) => flags.score.combine(&points),
            Grader::Custom { .. } => {
                is_best = false;
                ScoreMode::Sum.combine(&points)
            }
        });
        let stated = top.filter(|_| !is_best);
        self.scoring.groups[index].points = stated.unwrap_or(reachable);
        Ok(is_best || stated.is_some())
    }

    fn grader(&self, folder: &DataFolder) -> Result<Grader> {
        let args = folder.settings.grader_flags.clone().unwrap_or_default().all;
        if folder.settings.grading == Some(Grading::Custom) {
            let error = Diagnostic::new("`grading: custom` needs a program in graders/, and there is none");
            let source = self.grader.clone().ok_or_else(|| folder.file.locate(error, "grading"))?;
            return Ok(Grader::Custom { source, args });
        }
        let mut flags = GraderFlags::default();
        for flag in &args {
            match flag.as_str() {
                "worst_error" | "no_errors" => flags.verdict = VerdictMode::WorstError,
                "first_error" => flags.verdict = VerdictMode::FirstError,
                "always_accept" => flags.verdict = VerdictMode::AlwaysAccept,
                "sum" => flags.score = ScoreMode::Sum,
                "avg" => flags.score = ScoreMode::Average,
                "min" => flags.score = ScoreMode::Min,
                "max" => flags.score = ScoreMode::Max,
                "accept_if_any_accepted" => flags.accept_if_any_accepted = true,
                "ignore_sample" => flags.ignore_sample = folder.name.is_empty(),
                _ => {
                    let error =
                        Diagnostic::new(format!("the default grader has no flag `{}`", escape_line(flag)));
                    return Err(folder.file.locate(error, "grader_flags"));
                }
            }
        }
        Ok(Grader::Default(flags))
    }
}

fn top_of_range(folder: &DataFolder) -> Result<Option<f64>> {
    let Some(range) = &folder.settings.range else { return Ok(None) };
    match range.all.iter().map(|end| end.parse::<f64>()).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[low, high]) if low <= high => Ok(high.is_finite().then_some(high)),
        _ => Err(folder.file.locate(Diagnostic::new("a range is two numbers, such as `0 100`"), "range")),
    }
}
