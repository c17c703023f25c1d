//! What the page's script needs in order to search the class, and to turn the teacher's marks into grades.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Column, tags};
use crate::grading::{Grade, Grades, Mark};
use crate::problem::ManualItem;
use crate::results::Verdict;

#[derive(Serialize)]
struct ClassData<'a> {
    max: f64,
    ceiling: Option<f64>,
    problems: Vec<ProblemData<'a>>,
    students: Vec<StudentData<'a>>,
    /// By a verdict's code, the words that find it.
    words: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct ProblemData<'a> {
    name: &'a str,
    max: f64,
    manual: &'a [ManualItem],
    tests: Vec<&'a str>,
}

#[derive(Serialize)]
struct StudentData<'a> {
    id: &'a str,
    name: &'a str,
    tags: Vec<&'static str>,
    /// Of each problem, and of each test that failed.
    verdicts: BTreeSet<Verdict>,
    /// For each problem, what the tests gave.
    tested: Vec<Option<f64>>,
    /// For each problem, the points that its lateness costs, if they are known.
    penalties: Vec<Option<f64>>,
    kept: Option<KeptData>,
    marks: &'a [Mark],
}

/// A cell that the sheet keeps.
#[derive(Serialize)]
struct KeptData {
    excused: bool,
    points: Option<f64>,
}

/// As JSON that is safe inside a script element.
pub fn json(grades: &Grades, columns: &[Vec<Column>]) -> String {
    let problems = grades.book.problems.iter().zip(columns).map(|(problem, tests)| ProblemData {
        name: &problem.name,
        max: problem.max_score,
        manual: &problem.manual,
        tests: tests.iter().map(|test| test.name).collect(),
    });
    let data = ClassData {
        max: grades.max,
        ceiling: grades.ceiling,
        problems: problems.collect(),
        students: grades.students.iter().map(student).collect(),
        words: words(),
    };
    serde_json::to_string(&data).unwrap_or_default().replace('<', "\\u003c")
}

fn student<'a>(grade: &Grade<'a>) -> StudentData<'a> {
    let results = grade.problems.iter().map(|problem| problem.result);
    let tests = results.clone().flat_map(|result| &result.tests).map(|test| test.verdict);
    let failed = tests.filter(|verdict| verdict.is_failure());
    StudentData {
        id: &grade.student.id,
        name: &grade.student.name,
        tags: tags(grade),
        verdicts: results.map(|result| result.verdict).chain(failed).collect(),
        tested: grade.problems.iter().map(|problem| problem.tested).collect(),
        penalties: grade.problems.iter().map(|problem| problem.penalty).collect(),
        kept: grade.kept.as_ref().map(|_| KeptData { excused: grade.is_excused(), points: grade.points() }),
        marks: &grade.student.marks,
    }
}

fn words() -> BTreeMap<&'static str, String> {
    use Verdict::*;
    let everyday = [
        (Ac, "passed"),
        (Wa, "failed"),
        (Tle, "over slow timeout"),
        (Mle, "over"),
        (Ole, "over"),
        (Re, "crashed crashes runtime"),
        (Ce, "compiler"),
        (Je, ""),
        (Skip, "skipped"),
        (Missing, ""),
    ];
    everyday
        .into_iter()
        .map(|(verdict, words)| (verdict.code(), format!("{} {words}", verdict.meaning())))
        .collect()
}
