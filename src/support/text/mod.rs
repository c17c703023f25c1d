//! Text as people save it, and text made safe to show.

mod decode;
mod escape;
mod normalise;

pub use decode::{decode, read};
pub use escape::{escape_csv, escape_line, escape_text, is_invisible};
pub use normalise::{copy_normalised, needs_decoding};
