//! A row for each test, and one for a submission that ran none.

use crate::results::{Judgement, Results, TestResult};
use crate::support::text::{csv_file, escape_csv};

const HEADER: [&str; 9] =
    ["problem", "submission", "test", "verdict", "score", "cpu_ms", "wall_ms", "memory_kib", "message"];

pub fn csv(results: &Results) -> String {
    let mut rows = vec![HEADER.map(str::to_owned)];
    for judgement in &results.results {
        for test in &judgement.tests {
            rows.push(row(judgement, Some(test)));
        }
        if judgement.tests.is_empty() {
            rows.push(row(judgement, None));
        }
    }
    csv_file(rows)
}

fn row(judgement: &Judgement, test: Option<&TestResult>) -> [String; 9] {
    let number = |field: fn(&TestResult) -> f64| test.map(|test| field(test).to_string()).unwrap_or_default();
    let message = test.map_or(&judgement.message, |test| &test.message);
    [
        escape_csv(&judgement.problem),
        escape_csv(&judgement.submission),
        escape_csv(test.map_or("", |test| &test.name)),
        test.map_or(judgement.verdict, |test| test.verdict).to_string(),
        number(|test| test.score),
        number(|test| test.cpu_ms),
        number(|test| test.wall_ms),
        number(|test| test.memory_kib as f64),
        escape_csv(message.as_deref().unwrap_or_default()),
    ]
}
