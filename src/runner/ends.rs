//! Keeps the start and the end of a program's standard error, however much it writes.

/// How many bytes are usually kept of each end. A compiler's or a sanitizer's cause is at the start, and an interpreter's is
/// at the end.
pub const STDERR_KEPT: usize = 12 << 10;

pub struct Ends {
    /// Whoever adds to it calls [`Ends::trim`].
    pub text: Vec<u8>,
    kept: usize,
    is_cut: bool,
}

impl Ends {
    /// It keeps so many bytes of each end.
    pub fn new(kept: usize) -> Self {
        Self { text: Vec::new(), kept, is_cut: false }
    }

    pub fn trim(&mut self) {
        if self.text.len() > 2 * self.kept {
            self.text.drain(self.kept..self.text.len() - self.kept);
            self.is_cut = true;
        }
    }

    /// With a mark where the middle was left out.
    pub fn joined(mut self) -> Vec<u8> {
        if self.is_cut {
            let cut = self.kept.min(self.text.len());
            self.text.splice(cut..cut, *b"\n[...]\n");
        }
        self.text
    }
}
