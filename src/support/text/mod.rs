//! Text as people save it, and text made safe to show.

mod decode;
mod mend;
mod show;

pub use decode::{decode, read};
pub use mend::{copy_mended, needs_decoding};
pub use show::{inert, is_invisible, printable, visible};
