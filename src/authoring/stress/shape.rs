//! Guesses, for want of a validator, whether an edited input still has the format of the original.
//!
//! Many programs accept a count that disagrees with what follows it, and then two right ones may differ. So whatever
//! a number seems to count in the original, it must still count after an edit.

use std::collections::BTreeSet;

/// How far below the first line its numbers' lists are looked for, and how many lines an item may take.
const NEAR: usize = 3;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Counted {
    RestOfLine,
    WordsOfLine(usize),
    LettersOfLine(usize),
    /// Items of so many lines each, beside some other lines.
    Lines {
        each: usize,
        others: usize,
    },
}

pub struct Shape {
    /// Each with the position of its number in the first line.
    counts: BTreeSet<(usize, Counted)>,
    /// Of the lines, and of the words in the first.
    lines: usize,
    heading: usize,
    /// How many words the lines have that are no counted list.
    widths: BTreeSet<usize>,
    /// The lone numbers that do not count the words of the next line, where others do.
    miscounts: Option<usize>,
    has_zero: bool,
}

impl Shape {
    pub fn of(input: &[u8]) -> Self {
        let text = String::from_utf8_lossy(input);
        let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
        let heading = lines.first().map_or(&[][..], Vec::as_slice);
        let mut counts = BTreeSet::new();
        for (position, word) in heading.iter().enumerate() {
            let Ok(number) = word.parse() else { continue };
            counts
                .extend(counted_by(number, position, &lines).into_iter().map(|counted| (position, counted)));
        }
        let is_counted = |line: usize| {
            let length = lines[line].len().to_string();
            line > 0 && [heading, &lines[line - 1]].iter().any(|above| above.contains(&&*length))
        };
        let lists = (2..lines.len()).filter(|&line| lines[line - 1].len() == 1 && lines[line].len() > 1);
        let (counted, miscounted): (Vec<_>, Vec<_>) = lists.partition(|&line| is_counted(line));
        Self {
            counts,
            lines: lines.len(),
            heading: heading.len(),
            widths: (1..lines.len())
                .filter(|&line| !is_counted(line))
                .map(|line| lines[line].len())
                .collect(),
            miscounts: (!counted.is_empty()).then_some(miscounted.len()),
            has_zero: lines.iter().flatten().any(|word| *word == "0"),
        }
    }

    pub fn is_kept_by(&self, edited: &Self) -> bool {
        let is_one_list = self.lines == 1 && self.heading > NEAR + 2;
        let counts_lines = self.counts.iter().any(|(_, counted)| matches!(counted, Counted::Lines { .. }));
        self.counts.is_subset(&edited.counts)
            && edited.heading > 0
            && (edited.heading == self.heading || is_one_list)
            && (edited.lines == self.lines || counts_lines || self.lines > NEAR + 1)
            // A line of one word is common, and so proves nothing.
            && edited.widths.iter().all(|width| self.widths.contains(width) || *width == 1)
            && edited.miscounts.unwrap_or(0) <= self.miscounts.unwrap_or(usize::MAX)
            && (self.has_zero || !edited.has_zero)
    }
}

/// All that a number at this position in the first line may count.
fn counted_by(number: usize, position: usize, lines: &[Vec<&str>]) -> Vec<Counted> {
    let mut sizes = vec![(Counted::RestOfLine, lines[0].len() - position - 1)];
    for (line, words) in lines.iter().enumerate().skip(1).take(NEAR) {
        sizes.push((Counted::WordsOfLine(line), words.len()));
        if let [word] = words[..] {
            sizes.push((Counted::LettersOfLine(line), word.len()));
        }
    }
    sizes.retain(|(_, size)| *size == number);
    let mut counted: Vec<Counted> = sizes.into_iter().map(|(counted, _)| counted).collect();
    let items_beside = |others: usize| {
        let each = (1..=NEAR).find(|each| number.checked_mul(*each) == lines.len().checked_sub(others))?;
        Some(Counted::Lines { each, others })
    };
    counted.extend(items_beside(1));
    // A small number fits some of these by chance, so they are only for one that counts nothing else.
    if counted.is_empty() {
        counted.extend([0, 2, 3].into_iter().filter_map(items_beside).take(1));
    }
    counted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_must_follow_what_they_count() {
        let edges = "9 5\n1 2\n2 3\n3 4\n4 5\n5 6\n";
        let cases = "2\n3\n7 8 9\n4\n5 6 7 8\n";
        for (input, edited, is_kept) in [
            ("5\n7 8 9 6 5\n", "2\n9 6\n", true),
            ("2\n9 6\n", "1\n9\n", true),
            ("5\n7 8 9 6 5\n", "5\n1 8 9 6 5\n", true),
            ("5\n7 8 9 6 5\n", "4\n7 8 9 6 5\n", false),
            ("5\n7 8 9 6 5\n", "5\n7 8\n", false),
            ("5\n7 8 9 6 5\n", "5\n0 8 9 6 5\n", false),
            ("5\n7 8 9 6 5\n", "", false),
            ("5\nabcde\n", "2\nab\n", true),
            ("5\nabcde\n", "5\nab\n", false),
            ("70 80\n", "1 2\n", true),
            ("70 80\n", "70\n", false),
            ("70\n80\n", "70\n", false),
            (edges, "9 2\n1 2\n2 3\n", true),
            (edges, "9 5\n1 2\n2 3\n", false),
            (cases, "1\n4\n5 6 7 8\n", true),
            (cases, "2\n3\n7 8 9\n3\n5 6 7 8\n", false),
        ] {
            let [before, after] = [input, edited].map(|text| Shape::of(text.as_bytes()));
            assert_eq!(before.is_kept_by(&after), is_kept, "{input:?} to {edited:?}");
        }
    }
}
