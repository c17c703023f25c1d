//! What `judge.toml` and the flags say, and the reading of TOML that `problem.toml` shares.

mod document;
mod settings;
mod value;
mod workspace;
pub mod written;

pub use document::{Document, MOVE_TO_TOP, SIZE_LIMIT, keys_of};
pub use settings::{CompareMode, Feedback, Prompts, Settings};
pub use workspace::{FILE_NAME, Workspace, schema};
