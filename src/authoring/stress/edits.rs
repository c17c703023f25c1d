//! The ways to make an input smaller, knowing nothing of its format.
//!
//! Inputs mostly give a count before the things counted, and name things by their number. So an edit guesses which
//! counts and numbers must follow suit. The validator, or else `shape`, throws out the wrong guesses.

use std::borrow::Cow;
use std::iter::{once, successors};
use std::ops::Range;

use bstr::ByteSlice;

/// Lines of words.
#[derive(Clone)]
pub struct Text<'a>(Vec<Vec<Cow<'a, str>>>);

/// A line, and a word in it.
type Spot = (usize, usize);

#[derive(Clone)]
pub enum Step {
    Lower(Spot, i64),
    DropLines(Range<usize>),
    /// From each of the lines.
    DropWords(Range<usize>, Range<usize>),
    /// From one word of each of the lines.
    DropLetters(Range<usize>, usize, Range<usize>),
    /// From `start` down and to the right, the numbers after `gone` up to `last` close the gap.
    Renumber {
        start: Spot,
        gone: i64,
        last: i64,
        heir: i64,
    },
}

/// Every edit drops something or brings a number nearer to 0, so shrinking ends.
pub type Edit = Vec<Step>;
type Edits<'t> = Box<dyn Iterator<Item = Edit> + 't>;
type Pass = for<'t> fn(&'t Text<'t>) -> Edits<'t>;

/// Those that drop most come first.
pub const PASSES: [Pass; 7] = [blocks, lines, items, words, letters, numbers, pairs];

/// How far back a count is looked for.
const REACH: usize = 2000;

impl<'a> Text<'a> {
    pub fn parse(input: &'a [u8]) -> Option<Self> {
        let words = |line: &'a str| line.split_ascii_whitespace().map(Into::into).collect();
        Some(Self(input.to_str().ok()?.lines().map(words).collect()))
    }

    pub fn edited(&self, edit: &Edit) -> Vec<u8> {
        let mut text = self.clone();
        edit.iter().for_each(|step| text.apply(step.clone()));
        text.0.iter().flat_map(|line| (line.join(" ") + "\n").into_bytes()).collect()
    }

    fn apply(&mut self, step: Step) {
        match step {
            Step::Lower(spot, by) => self.change(spot, |number| number - by),
            Step::DropLines(lines) => drop(self.0.drain(lines)),
            Step::DropWords(lines, words) => {
                self.0[lines].iter_mut().for_each(|it| drop(it.drain(words.clone())))
            }
            Step::DropLetters(lines, word, letters) => {
                self.0[lines].iter_mut().for_each(|it| it[word].to_mut().replace_range(letters.clone(), ""));
            }
            Step::Renumber { start, gone, last, heir } => {
                let spots: Vec<_> =
                    self.spots().filter(|spot| spot.0 >= start.0 && spot.1 >= start.1).collect();
                let close = |number| number - i64::from(number > gone && number <= last);
                spots.into_iter().for_each(|it| self.change(it, |n| close(if n == gone { heir } else { n })));
            }
        }
    }

    fn change(&mut self, spot: Spot, new: impl Fn(i64) -> i64) {
        if let Some(number) = self.number(spot) {
            self.0[spot.0][spot.1] = new(number).to_string().into();
        }
    }

    /// Only if it is written the plain way: `007` is a string of digits.
    fn number(&self, (line, word): Spot) -> Option<i64> {
        let word = self.0.get(line)?.get(word)?;
        word.parse().ok().filter(|number: &i64| number.to_string() == *word)
    }

    fn spots(&self) -> impl Iterator<Item = Spot> {
        self.0.iter().enumerate().flat_map(|(line, words)| (0..words.len()).map(move |word| (line, word)))
    }

    /// The numbers that may count what `line` holds: those of the two nearest headings above it, and of the first
    /// line. A heading is a few words, and no line between has as few.
    fn counts_above(&self, line: usize) -> Vec<(Spot, i64)> {
        let mut fewest = 5;
        let is_heading = |above: &usize| {
            let words = self.0[*above].len();
            let is_shorter = (1..fewest).contains(&words);
            fewest = if is_shorter { words } else { fewest };
            is_shorter
        };
        let mut headings: Vec<_> = (0..line).rev().take(REACH).filter(is_heading).collect();
        headings.drain(..headings.len().saturating_sub(2));
        headings.extend((line > 0 && !headings.contains(&0)).then_some(0));
        let spots = headings.into_iter().flat_map(|line| (0..4).map(move |word| (line, word)));
        spots.filter_map(|spot| Some((spot, self.number(spot).filter(|&count| count > 0)?))).collect()
    }

    /// The ways to drop `lines`: with a count lowered by one of the `amounts`, or alone.
    fn without(&self, lines: Range<usize>, amounts: &[usize]) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (spot, count) in self.counts_above(lines.start) {
            let fitting = amounts.iter().map(|&by| by as i64).filter(|&by| by <= count);
            edits.extend(fitting.map(|by| vec![Step::Lower(spot, by), Step::DropLines(lines.clone())]));
        }
        once(vec![Step::DropLines(lines)]).chain(edits).collect()
    }

    /// The ways to drop `dropped` things out of `total` from a line, and from those like it below.
    fn thinned(
        &self,
        line: usize,
        (dropped, total): (usize, usize),
        is_like: impl Fn(&[Cow<str>]) -> bool,
        step: impl Fn(Range<usize>) -> Step,
    ) -> Vec<Edit> {
        let alike = self.0[line..].iter().take(REACH).take_while(|it| is_like(it)).count();
        let starts_run = line == 0 || !is_like(&self.0[line - 1]);
        let runs = once(1).chain((alike > 1 && starts_run).then_some(alike));
        let counts: Vec<_> = self.counts_above(line).into_iter().filter(|it| it.1 == total as i64).collect();
        let ways = |rows: usize| {
            let step = step(line..line + rows);
            let counted =
                counts.iter().map(|&(spot, _)| vec![Step::Lower(spot, dropped as i64), step.clone()]);
            counted.chain([vec![step.clone()]]).collect::<Vec<_>>()
        };
        runs.flat_map(ways).collect()
    }
}

/// Halves, then quarters, and so on down to single ones.
fn chunks(all: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let widths = successors(Some(all.len().div_ceil(2)), |&width| (width > 1).then(|| width.div_ceil(2)));
    let (start, end) = (all.start, all.end);
    widths.flat_map(move |width| (start..end).step_by(width.max(1)).map(move |at| at..end.min(at + width)))
}

/// Drops whole cases: from a line that is shorter than the next, up to a later one as short, or to the end.
fn blocks<'t>(text: &'t Text<'t>) -> Edits<'t> {
    let lines = &text.0;
    let starts =
        (1..lines.len()).filter(|&next| lines[next - 1].len() < lines[next].len()).map(|next| next - 1);
    Box::new(starts.flat_map(move |start| {
        let ends = (start + 1..=lines.len()).take(REACH);
        let ends: Vec<_> =
            ends.filter(|&end| lines.get(end).is_none_or(|it| it.len() == lines[start].len())).collect();
        let counts = successors(Some(ends.len()), |&count| Some(count / 2)).take_while(|&count| count > 3);
        let counts: Vec<_> = counts.chain((1..=ends.len().min(3)).rev()).collect();
        counts.into_iter().flat_map(move |count| text.without(start..ends[count - 1], &[count]))
    }))
}

fn lines<'t>(text: &'t Text<'t>) -> Edits<'t> {
    Box::new(chunks(0..text.0.len()).flat_map(|lines| text.without(lines.clone(), &[lines.len()])))
}

/// Drops a line that others name by its number. What named it comes to name its neighbour, or what it named itself.
fn items<'t>(text: &'t Text<'t>) -> Edits<'t> {
    Box::new((0..text.0.len()).rev().flat_map(move |line| {
        let mut edits = Vec::new();
        let named = text.number((line, text.0[line].len().saturating_sub(1)));
        for (spot, last) in text.counts_above(line) {
            let place = (line - spot.0) as i64;
            // Numbers start from 1 or from 0, and a line's first words are often something else.
            for gone in [place, place - 1].into_iter().filter(|&gone| gone <= last) {
                let heirs = named.filter(|&it| it != gone && (0..=last).contains(&it)).into_iter();
                for heir in heirs.chain([gone.min(last - 1)]) {
                    edits.extend((0..3).rev().map(|word| {
                        let renumber = Step::Renumber { start: (spot.0 + 1, word), gone, last, heir };
                        vec![Step::Lower(spot, 1), Step::DropLines(line..line + 1), renumber]
                    }));
                }
            }
        }
        edits
    }))
}

fn words<'t>(text: &'t Text<'t>) -> Edits<'t> {
    Box::new(text.0.iter().enumerate().filter(|it| it.1.len() > 1).flat_map(move |(line, all)| {
        let counts_rest = |word: &usize| text.number((line, *word)) == Some((all.len() - word - 1) as i64);
        let own_count = (0..all.len().min(4) - 1).find(counts_rest);
        let listed = own_count.into_iter().flat_map(move |count| {
            chunks(count + 1..all.len()).map(move |words| {
                vec![Step::Lower((line, count), words.len() as i64), Step::DropWords(line..line + 1, words)]
            })
        });
        let is_list = all.len() > 5 || text.counts_above(line).iter().any(|it| it.1 == all.len() as i64);
        listed.chain(chunks(0..if is_list { all.len() } else { 0 }).flat_map(move |words| {
            let step = |lines| Step::DropWords(lines, words.clone());
            text.thinned(line, (words.len(), all.len()), |it| it.len() == all.len(), step)
        }))
    }))
}

fn letters<'t>(text: &'t Text<'t>) -> Edits<'t> {
    let is_string = |&spot: &Spot| text.number(spot).is_none() && text.0[spot.0][spot.1].len() > 1;
    Box::new(text.spots().filter(is_string).flat_map(move |(line, word)| {
        let length = text.0[line][word].len();
        let is_like =
            move |it: &[Cow<str>]| it.get(word).is_some_and(|it| it.len() == length && it.is_ascii());
        chunks(0..if is_like(&text.0[line]) { length } else { 0 }).flat_map(move |letters| {
            let step = |lines| Step::DropLetters(lines, word, letters.clone());
            text.thinned(line, (letters.len(), length), is_like, step)
        })
    }))
}

/// What to take from a number: all, all but 1, then half, a quarter and so on.
fn amounts(number: i64) -> impl Iterator<Item = i64> {
    let halves = successors(Some(number / 2), |&by| Some(by / 2)).take_while(|&by| by != 0);
    [number, number - number.signum()].into_iter().filter(|&by| by != 0).chain(halves)
}

fn numbers<'t>(text: &'t Text<'t>) -> Edits<'t> {
    let lowered =
        |spot| text.number(spot).into_iter().flat_map(amounts).map(move |by| vec![Step::Lower(spot, by)]);
    Box::new(text.spots().flat_map(lowered))
}

/// Lowers two numbers at once, for a failure that hangs on their difference. Only a short input has few pairs.
fn pairs<'t>(text: &'t Text<'t>) -> Edits<'t> {
    let is_short = text.spots().nth(12).is_none();
    let large = text
        .spots()
        .take_while(|_| is_short)
        .filter_map(|it| Some((it, text.number(it).filter(|&n| n > 1)?)));
    let (large, mut edits): (Vec<_>, _) = (large.collect(), Vec::new());
    for (index, &(a, x)) in large.iter().enumerate() {
        for &(b, y) in &large[..index] {
            edits.extend(amounts(x.min(y)).map(|by| vec![Step::Lower(a, by), Step::Lower(b, by)]));
        }
    }
    Box::new(edits.into_iter())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn all_edits(input: &str) -> Vec<String> {
        let text = Text::parse(input.as_bytes()).unwrap();
        let edits = PASSES.iter().flat_map(|pass| pass(&text));
        edits.map(|edit| String::from_utf8(text.edited(&edit)).unwrap()).collect()
    }

    #[test]
    fn counts_and_numbers_follow_what_is_dropped() {
        for (input, smaller) in [
            ("4\n7 8 9 6\n", "2\n9 6\n"),
            ("2\n1\n5 5\n2\n6 6\n7 7\n", "1\n2\n6 6\n7 7\n"),
            ("3 2\n1 2\n2 3\n", "3 1\n2 3\n"),
            ("2\n1 2\n3 4\n", "1\n2\n4\n"),
            ("2 3\n#.#\n..#\n", "2 2\n##\n.#\n"),
            ("3\n9 1 2\n9 1 3\n9 2 1 3\n", "2\n9 1 2\n9 2 1 2\n"),
            ("9 3 4 5 6\n", "9 2 4 6\n"),
            ("70 71\n", "1 2\n"),
        ] {
            assert!(all_edits(input).iter().any(|it| it == smaller), "{input:?} to {smaller:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn every_edit_makes_progress(input in r"((-?[0-4]|9223372036854775807|-9223372036854775808|é|ab|007)[ \n]\n?){0,12}") {
            let weight = |input: &str| {
                let words = || input.split_ascii_whitespace();
                let (numbers, strings): (Vec<_>, Vec<_>) = words().partition(|it| it.parse::<i64>().is_ok_and(|n| n.to_string() == **it));
                let sum: u128 = numbers.iter().map(|it| it.parse::<i128>().unwrap().unsigned_abs()).sum();
                (input.lines().count(), words().count(), strings.concat().len(), sum)
            };
            for edited in all_edits(&input) {
                prop_assert!(weight(&edited) < weight(&input), "{edited:?}");
            }
        }
    }
}
