//! `copies.csv`: the pairs of submissions that are most alike.

use crate::grading::gradebook::Gradebook;
use crate::support::text::{csv_file, escape_csv};

pub const NAME: &str = "copies.csv";

pub fn csv(book: &Gradebook) -> String {
    let mut rows = vec![["problem", "a", "b", "similarity"].map(str::to_owned)];
    for pair in &book.copies {
        let [one, other] = pair.students.map(|student| escape_csv(&book.students[student].id));
        rows.push([
            escape_csv(&book.problems[pair.problem].name),
            one,
            other,
            format!("{:.3}", pair.similarity),
        ]);
    }
    csv_file(rows)
}
