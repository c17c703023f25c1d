//! The marks cell by cell, as a page shows and changes them.

use serde::{Deserialize, Serialize};

use super::Mark;
use crate::grading::gradebook::ProblemRecord;

/// What a cell of the marks gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Manual,
    Set,
    Add,
    DaysLate,
    Comment,
    Rubric,
    Private,
    Checked,
    Use,
}

/// Says which cell is meant, wherever its row stands.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Spot {
    /// An id, or empty for the definition of an item of the rubric.
    pub student: String,
    pub field: Field,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// The name of the points given by hand, or of the rubric's item, or else the id of the other in a pair.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

/// The value of a field that is either given or not.
pub(super) const YES: &str = "yes";
pub(super) const EXCUSED: &str = "EX";

impl Mark {
    /// The cells of the row that a page can change, each with its value.
    pub fn entries(&self, problems: &[ProblemRecord]) -> Vec<(Spot, String)> {
        let number = |points: Option<f64>| points.map(|points| points.to_string());
        let yes = |is_given: bool| is_given.then(|| YES.to_owned());
        let item = self.rubric.clone().filter(|_| self.student.is_empty());
        let cells = [
            (Field::Set, None, number(self.set).or(self.excused.then(|| EXCUSED.to_owned()))),
            (Field::Add, item.clone(), number(self.add)),
            (Field::DaysLate, None, self.days_late.map(|days| days.to_string())),
            (Field::Comment, item.clone(), self.comment.clone()),
            (Field::Rubric, self.rubric.clone(), yes(self.rubric.is_some() && item.is_none())),
            (Field::Private, self.pair.clone(), self.private.clone()),
            (Field::Checked, self.pair.clone(), yes(self.checked)),
            (Field::Use, None, self.file.clone()),
        ];
        let mut entries = Vec::new();
        for (field, name, value) in cells {
            let mut spot = self.spot(field, name);
            if field == Field::Comment && item.is_none() {
                (spot.file, spot.line) = (self.place.file.clone(), self.place.line);
            }
            entries.extend(value.map(|value| (spot, value)));
        }
        for (name, points) in &self.manual {
            // A row need not name the problem if only one has such points.
            let owner = problems.iter().find(|problem| problem.manual.iter().any(|item| item.name == *name));
            let problem = self.problem.clone().or(owner.map(|problem| problem.name.clone()));
            entries
                .push((Spot { problem, ..self.spot(Field::Manual, Some(name.clone())) }, points.to_string()));
        }
        entries
    }

    fn spot(&self, field: Field, name: Option<String>) -> Spot {
        Spot {
            student: self.student.clone(),
            field,
            problem: self.problem.clone(),
            name,
            file: None,
            line: None,
        }
    }
}

/// What these rows give, with one entry for each spot: several additions are summed, and several texts joined.
pub fn merged_entries<'a>(
    rows: impl IntoIterator<Item = &'a Mark>,
    problems: &[ProblemRecord],
) -> Vec<(Spot, String)> {
    let mut merged: Vec<(Spot, String)> = Vec::new();
    let mut places = std::collections::HashMap::new();
    for (spot, value) in rows.into_iter().flat_map(|row| row.entries(problems)) {
        let place = *places.entry(spot.clone()).or_insert(merged.len());
        let Some((_, earlier)) = merged.get_mut(place) else {
            merged.push((spot, value));
            continue;
        };
        match spot.field {
            Field::Add => {
                let sum: f64 = [&*earlier, &value].iter().filter_map(|text| text.parse::<f64>().ok()).sum();
                *earlier = crate::problem::round_points(sum).to_string();
            }
            Field::Comment | Field::Private => *earlier += &format!("\n{value}"),
            _ => {}
        }
    }
    merged
}
