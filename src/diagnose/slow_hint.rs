//! Hints for a program that is too slow: where its time went, and how the time grows with the input.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use crate::build::OwnLine;
use crate::results::{Hint, HintKind};
use crate::support::text::escape_line;

/// With fewer, a share would be chance.
const FEWEST_SAMPLES: usize = 10;
/// The shares, in percent, that the first line and a second one need in order to be named.
const FIRST_SHARE: usize = 10;
const SECOND_SHARE: usize = 20;
const CODE_LETTERS: usize = 60;

/// A shorter time is mostly noise.
const SHORTEST: Duration = Duration::from_millis(10);
/// The largest input that was measured is at least this many times the smallest.
const LEAST_SPAN: f64 = 2.5;
/// By what factor a time may be off the curve, and by how much the curve's exponent may be off a whole number.
const SCATTER: f64 = 1.5;
const EXPONENT_ERROR: f64 = 0.3;

/// How long a program took on an input of some size.
pub struct Measurement {
    pub bytes: u64,
    pub time: Duration,
    /// If not, it was stopped, and would have taken longer.
    pub is_finished: bool,
}

/// Each sample has the program's own line that was running, if one was.
pub fn from_samples(samples: &[Option<OwnLine>]) -> Option<Hint> {
    if samples.len() < FEWEST_SAMPLES {
        return None;
    }
    let mut counts = BTreeMap::new();
    for line in samples.iter().flatten() {
        counts.entry((&line.file.name, line.number)).or_insert((0, line)).0 += 1;
    }
    let share = |(count, line): (usize, _)| (100 * count / samples.len(), line);
    let mut shares: Vec<(usize, &OwnLine)> = counts.into_values().map(share).collect();
    shares.sort_by_key(|(share, _)| Reverse(*share));

    let (share, line) = shares.first().filter(|(share, _)| *share >= FIRST_SHARE)?;
    let mut text = format!("{share}% of the time went to {}", quoted(line));
    if let Some((share, line)) = shares.get(1).filter(|(share, _)| *share >= SECOND_SHARE) {
        text += &format!(", and {share}% to {}", quoted(line));
    }
    let number = line.file.cell_of(line.number).map_or(line.number, |(_, in_cell)| in_cell);
    Some(Hint::new(HintKind::TooSlow, text).at(number))
}

fn quoted(line: &OwnLine) -> String {
    let code = line.code.trim();
    let start: String = code.chars().take(CODE_LETTERS).collect();
    let more = if start.len() < code.len() { "..." } else { "" };
    format!("{} (`{}{more}`)", line.file.place(line.number), escape_line(start))
}

/// Adds to a hint how the time grows, or makes one of that, where the tests show it clearly.
pub fn with_growth(found: Option<Hint>, measurements: &[Measurement]) -> Option<Hint> {
    let growth = match exponent(measurements) {
        Some(1) => "the time grows in step with the input's size",
        Some(2) => "the time grows with the square of the input's size",
        Some(3) => "the time grows with the cube of the input's size",
        _ => return found,
    };
    Some(match found {
        Some(found) => Hint { text: format!("{}; {growth}", found.text), ..found },
        None => Hint::new(HintKind::TooSlow, growth),
    })
}

/// The whole power of the size that fits every finished test, and that foretells the failure of the others.
fn exponent(measurements: &[Measurement]) -> Option<i32> {
    let (finished, stopped): (Vec<_>, Vec<_>) = measurements.iter().partition(|it| it.is_finished);
    // The smallest input shows what starting costs, if it is far from the others.
    let smallest = finished.iter().min_by_key(|it| it.bytes)?;
    let is_tiny =
        finished.iter().all(|it| it.bytes > 4 * smallest.bytes || it.time < smallest.time + SHORTEST);
    let start = if is_tiny { smallest.time } else { Duration::ZERO };
    // On logarithmic scales, a power is a straight line.
    let point =
        |it: &&Measurement| ((it.bytes as f64).ln(), it.time.saturating_sub(start).as_secs_f64().ln());
    let (slow, quick): (Vec<&Measurement>, Vec<_>) =
        finished.iter().partition(|it| it.time >= start + SHORTEST);
    let points: Vec<(f64, f64)> = slow.iter().map(point).collect();
    let sizes = || points.iter().map(|(size, _)| *size);
    let span = sizes().reduce(f64::max)? - sizes().reduce(f64::min)?;
    if points.len() < 3 || span < LEAST_SPAN.ln() {
        return None;
    }
    let (slope, intercept) = least_squares(&points);
    let excess = |(size, time): (f64, f64)| time - (slope * size + intercept);
    let fits = points.iter().all(|&point| excess(point).abs() <= SCATTER.ln());
    let foretells = stopped.iter().all(|it| excess(point(it)) <= SCATTER.ln());
    // A large input that was quick shows that something else than size decides.
    let is_contradicted = quick.iter().any(|it| sizes().filter(|&size| size < point(it).0).count() > 1);
    let is_whole = (slope - slope.round()).abs() <= EXPONENT_ERROR;
    (fits && foretells && !is_contradicted && is_whole).then_some(slope.round() as i32)
}

/// The slope and the intercept of the line that fits best.
fn least_squares(points: &[(f64, f64)]) -> (f64, f64) {
    let mean = |value: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&(x, y)| value(x, y)).sum::<f64>() / points.len() as f64
    };
    let mean_x = mean(&|x, _| x);
    let mean_y = mean(&|_, y| y);
    let slope = mean(&|x, y| (x - mean_x) * (y - mean_y)) / mean(&|x, _| (x - mean_x).powi(2));
    (slope, mean_y - slope * mean_x)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each test is a size and a time in milliseconds. The last one was stopped.
    fn exponent_of(tests: &[(u64, u64)]) -> Option<i32> {
        let measure = |(index, &(bytes, time)): (usize, &(u64, u64))| Measurement {
            bytes,
            time: Duration::from_millis(time),
            is_finished: index + 1 < tests.len(),
        };
        exponent(&Vec::from_iter(tests.iter().enumerate().map(measure)))
    }

    #[test]
    fn a_clear_growth_is_named() {
        assert_eq!(exponent_of(&[(10, 15), (1000, 36), (2000, 92), (4000, 340), (90_000, 1250)]), Some(2));
        assert_eq!(exponent_of(&[(1000, 20), (2000, 80), (4000, 320), (9000, 1250)]), Some(2));
        assert_eq!(exponent_of(&[(5, 1), (100, 13), (200, 99), (400, 770), (800, 1250)]), Some(3));
        assert_eq!(exponent_of(&[(5, 1), (1000, 50), (4000, 210), (16_000, 800), (64_000, 1250)]), Some(1));
    }

    #[test]
    fn an_unclear_one_is_not() {
        for (why, tests) in [
            ("too few", &[(10, 1), (2000, 80), (4000, 320), (9000, 1250)][..]),
            ("one size", &[(8, 1), (8, 20), (8, 80), (9, 320), (9, 1250)]),
            ("scattered", &[(10, 1), (1000, 20), (2000, 300), (4000, 320), (9000, 1250)]),
            ("a small input is the slow one", &[(10, 1), (1000, 20), (2000, 80), (4000, 320), (500, 1250)]),
            (
                "a large one is quick",
                &[(10, 1), (1000, 20), (2000, 80), (4000, 320), (8000, 2), (9000, 1250)],
            ),
            ("no whole power", &[(10, 1), (1000, 21), (4000, 161), (16_000, 1281), (90_000, 2500)]),
            ("empty inputs", &[(0, 1), (0, 20), (0, 80), (0, 320), (0, 1250)]),
            ("nothing passed", &[(10, 1250)]),
        ] {
            assert_eq!(exponent_of(tests), None, "{why}");
        }
    }
}
