//! Grades a class: from the platform's download to the gradebook, and from there to the grades.

mod breakdown;
mod choose;
mod copies;
mod correction;
pub mod gradebook;
mod grades;
mod hand_in;
mod intake;
mod item;
mod journal;
mod late;
mod layout;
mod lms;
mod marks;
mod name;
mod pending;
mod pick;
mod preflight;
mod review;
mod roster;
mod sheet;
mod table;
mod teams;
mod time;
mod workflow;

pub use breakdown::Breakdown;
pub use grades::{Change, Grade, Grades, ProblemGrade, Score, Statistics};
pub use intake::Intake;
pub use late::{LatePenalty, parse_grace};
pub use marks::{Mark, Marks};
pub use pending::PendingClass;
pub use pick::Pick;
pub use review::{Concern, ConcernKind, first_error, how_it_crashed};
pub use sheet::{Sheet, sheet_settings};
pub use time::parse_time;
pub use workflow::{Graded, Grading, Request};

#[cfg(test)]
pub mod tests;
