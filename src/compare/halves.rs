//! Compares the two halves of a large output at once. Under a tolerance, comparing can take longer than printing did.

use std::fs::File;
use std::io;

use super::cursor::{REACH, Source};
use super::letters::is_space;
use super::number::Tolerance;
use super::{Comparison, scan};

/// Below this, a second thread saves too little.
const LARGE: u64 = 8 << 20;

/// Whether the output is right. `false` says nothing: it is then to be compared as a whole.
pub fn agree(comparison: &Comparison, answer: &File, output: &File) -> io::Result<bool> {
    if !comparison.mode.is_by_word() || Tolerance::of(comparison.mode).is_none() {
        return Ok(false);
    }
    // Numbers with a fixed count of decimals mostly lie at the same offsets.
    let length = answer.metadata()?.len();
    if length < LARGE || output.metadata()?.len() != length {
        return Ok(false);
    }
    agree_around(comparison, answer, output, length / 2)
}

/// A cut at a space that both texts have leaves every word whole.
fn agree_around(
    comparison: &Comparison,
    answer: &(dyn Source + Sync),
    output: &(dyn Source + Sync),
    middle: u64,
) -> io::Result<bool> {
    let mut pairs = answer.read_range(middle, REACH)?.into_iter().zip(output.read_range(middle, REACH)?);
    let Some(further) = pairs.position(|(expected, got)| is_space(expected) && is_space(got)) else {
        return Ok(false);
    };
    let cut = middle + further as u64;
    let agrees = |start, end| {
        let [answer, output] = [answer, output].map(|whole| Part { whole, start, end });
        scan::first_mismatch(comparison, &answer, &output).map(|mismatch| mismatch.is_none())
    };
    std::thread::scope(|scope| {
        let Ok(second) = std::thread::Builder::new().spawn_scoped(scope, || agrees(cut, u64::MAX)) else {
            return Ok(false);
        };
        Ok(agrees(0, cut)? && second.join().unwrap_or(Ok(false))?)
    })
}

struct Part<'a> {
    whole: &'a (dyn Source + Sync),
    start: u64,
    end: u64,
}

impl Source for Part<'_> {
    fn read_from(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let at = self.start + offset;
        let wanted = self.end.saturating_sub(at).min(buffer.len() as u64);
        self.whole.read_from(at, &mut buffer[..wanted as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::{Mode, accepts};

    #[test]
    fn halves_agree_only_if_the_wholes_do() {
        let words = ["1.50", "1.51", "1.5", "2.50", "a", " ", " ", " ", "\n"];
        let icpc = |space_sensitive| Mode::Icpc { space_sensitive, absolute: Some(0.1), relative: None };
        let modes = [Mode::Tokens { tolerance: Some(0.1) }, icpc(false), icpc(true)];
        let mut random = fastrand::Rng::with_seed(1);
        let mut agreed_though_different = 0;
        for _ in 0..3000 {
            let mut pieces: Vec<_> = (0..12).map(|_| words[random.usize(..words.len())]).collect();
            let answer = pieces.concat();
            pieces[random.usize(..12)] = words[random.usize(..words.len())];
            let output = pieces.concat();
            let (answer, output) = (answer.as_bytes(), output.as_bytes());
            let comparison = Comparison { mode: modes[random.usize(..3)], ignore_case: false };
            if agree_around(&comparison, &answer, &output, random.u64(..answer.len() as u64)).unwrap() {
                assert!(accepts(&comparison, answer, output), "{comparison:?} {answer:?} {output:?}");
                agreed_though_different += usize::from(answer != output);
            }
        }
        assert!(agreed_though_different > 50, "{agreed_though_different}");
    }
}
