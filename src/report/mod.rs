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

/// Of a report in a file or a pipe, and the most that one takes of a terminal.
const WIDTH: usize = 80;
const NARROWEST: usize = 44;

thread_local! {
    static COLUMNS: std::cell::Cell<usize> = const { std::cell::Cell::new(WIDTH) };
}

/// Has a report fit the terminal that it is for. What is written to files does not depend on that.
pub fn on_terminal<T>(report: impl FnOnce() -> T) -> T {
    let columns = console::Term::stdout().size_checked().map_or(WIDTH, |(_, columns)| columns.into());
    fitted_to(columns, report)
}

fn fitted_to<T>(columns: usize, report: impl FnOnce() -> T) -> T {
    let before = COLUMNS.replace(columns.clamp(NARROWEST, WIDTH));
    let made = report();
    COLUMNS.set(before);
    made
}

/// How many columns the report that is being made has.
fn columns() -> usize {
    COLUMNS.get()
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}
