//! Keeps the start and the end of a program's standard error, however much it writes.

/// How many bytes are kept of each end. A compiler's or a sanitizer's cause is at the start, and an interpreter's is
/// at the end.
pub const STDERR_KEPT: usize = 12 << 10;

#[derive(Default)]
pub struct Ends {
    /// Whoever adds to it calls [`Ends::trim`].
    pub text: Vec<u8>,
    is_cut: bool,
}

impl Ends {
    pub fn trim(&mut self) {
        if self.text.len() > 2 * STDERR_KEPT {
            self.text.drain(STDERR_KEPT..self.text.len() - STDERR_KEPT);
            self.is_cut = true;
        }
    }

    /// With a mark where the middle was left out.
    pub fn joined(mut self) -> Vec<u8> {
        if self.is_cut {
            let cut = STDERR_KEPT.min(self.text.len());
            self.text.splice(cut..cut, *b"\n[...]\n");
        }
        self.text
    }
}
