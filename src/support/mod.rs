//! Plumbing that knows nothing of judging: errors, cancelling, the cache, files, text, units and archives.

pub mod archive;
pub mod atomic;
mod cache;
mod cancel;
mod data;
pub mod diagnostic;
pub mod digest;
pub mod file;
pub mod interrupt;
pub mod path;
pub mod system;
pub mod text;
pub mod units;

pub use cache::{Cache, Lease};
pub use cancel::Cancel;
pub use data::Data;
