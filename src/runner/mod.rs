//! Runs programs confined, limited and measured. It knows nothing of problems.

mod level;
mod linux;
mod run;
mod view;

pub use level::{Level, Refusal};
pub use linux::*;
pub use run::{Ending, RunOutcome, RunSpec, Stop};
pub use view::View;
