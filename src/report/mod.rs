//! Shows results. Every report is a function of them.

pub mod class;
mod csv;
mod failure;
mod fix;
mod gradescope;
mod junit;
mod layout;
mod mutants;
mod note;
mod scratch;
mod stress;
mod table;
pub mod verify;

pub use self::csv::csv;
pub use failure::{block, failure};
pub use fix::FixReport;
pub use gradescope::gradescope;
pub use junit::junit;
pub use layout::wrapped;
pub use mutants::mutants;
pub use scratch::{SCRATCH_BYTES, scratch_output};
pub use stress::stress;
pub use table::{paint, strip, table};

pub const WIDTH: usize = 80;

/// `1 test`, `2 tests`.
pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}
