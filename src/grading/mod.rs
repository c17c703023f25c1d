//! Grades a class: from the platform's download to the gradebook, and from there to the grades.

mod choose;
pub mod gradebook;
mod grades;
mod hand_in;
mod intake;
mod item;
mod journal;
mod layout;
mod lms;
mod name;
mod pending;
mod preflight;
mod review;
mod sheet;
mod workflow;

pub use grades::{Change, Grade, Grades, ProblemGrade, Score, Statistics};
pub use intake::{Intake, Pick, parse_due};
pub use pending::PendingClass;
pub use review::{Concern, ConcernKind, first_error};
pub use sheet::{Sheet, csv_row, sheet_settings};
pub use workflow::{Graded, Grading, Request};

#[cfg(test)]
pub mod tests;
