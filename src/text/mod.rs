//! Text as people save it, and text made safe to show.

mod decode;
mod show;

pub use decode::{decode, read};
pub use show::{printable, visible};
