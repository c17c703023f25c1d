//! Grades a class: from the platform's download to the gradebook, and from there to the grades.
//!
//! `intake` sorts the download into groups, `roster` matches them with the `sheet` and the `marks`, `workflow` has
//! their submissions judged, and `grades` works out what each student of the `gradebook` gets.

mod copies;
mod doubt;
mod fixes;
pub mod gradebook;
mod grades;
mod intake;
mod journal;
mod lacking;
mod marks;
mod name;
mod pending;
mod preflight;
mod roster;
mod sheet;
mod table;
mod time;
mod workflow;

pub use grades::{
    Breakdown, Change, Comment, Grade, Grades, Kept, LatePenalty, ProblemGrade, Score, Statistics,
    first_error, how_it_crashed, parse_grace,
};
pub use intake::{Intake, Pick, UNDECIDED};
pub use marks::{Edit, Mark, Marker, Marks, MarksFolder, Spot, merged_entries};
pub use pending::PendingClass;
pub use preflight::CheckedProblem;
pub use sheet::{Sheet, sheet_settings};
pub use time::{local_zone, parse_time, use_zone, zone_name};
pub use workflow::{Graded, Grading, Request};

#[cfg(test)]
pub mod tests;
