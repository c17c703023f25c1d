//! Expands the braces in a line as a shell does: `{1..3}`, `{10..50..20}` and `{path,star}`.

use std::ops::Range;

/// Every line that `line` stands for, unless there are more than `most`. Braces in quotes stay as they are.
pub fn expand(line: &str, most: usize) -> Option<Vec<String>> {
    let mut lines = vec![String::new()];
    let mut done = 0;
    for pair in unquoted_braces(line) {
        let Some(choices) = choices(&line[pair.start + 1..pair.end - 1], most) else { continue };
        if lines.len().saturating_mul(choices.len()) > most {
            return None;
        }
        let between = &line[done..pair.start];
        let longer =
            |start: &String| Vec::from_iter(choices.iter().map(|choice| format!("{start}{between}{choice}")));
        lines = lines.iter().flat_map(longer).collect();
        done = pair.end;
    }
    (lines.len() <= most).then(|| lines.into_iter().map(|start| start + &line[done..]).collect())
}

/// The innermost pairs, each within one word.
fn unquoted_braces(line: &str) -> Vec<Range<usize>> {
    let mut pairs = Vec::new();
    let mut quote = None;
    let mut open = None;
    let mut letters = line.char_indices();
    while let Some((at, letter)) = letters.next() {
        match (letter, quote) {
            ('\\', None | Some('"')) => _ = letters.next(),
            ('\'' | '"', None) => quote = Some(letter),
            (_, Some(_)) => _ = quote.take_if(|quote| *quote == letter),
            ('{', None) => open = Some(at),
            ('}', None) => pairs.extend(open.take().map(|start| start..at + 1)),
            (' ' | '\t', None) => open = None,
            _ => {}
        }
    }
    pairs
}

/// Nothing for braces that hold neither a list nor a range. A range is cut just after `most`.
fn choices(inside: &str, most: usize) -> Option<Vec<String>> {
    if inside.contains(',') {
        return Some(inside.split(',').map(String::from).collect());
    }
    let words: Vec<&str> = inside.split("..").collect();
    let numbers: Vec<i128> =
        words.iter().map(|word| word.parse::<i64>().ok().map(i128::from)).collect::<Option<_>>()?;
    let (first, last, step) = match numbers[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => (first, last, step.abs().max(1)),
        _ => return None,
    };
    let is_padded = words[..2].iter().any(|word| word.len() > 1 && word.starts_with('0'));
    let width = if is_padded { words[0].len().max(words[1].len()).min(100) } else { 0 };
    let numbers =
        (0..=(last - first).abs() / step).map(|index| first + index * step * (last - first).signum());
    Some(numbers.take(most + 1).map(|number| format!("{number:0width$}")).collect())
}

#[cfg(test)]
mod tests {
    use super::expand;

    #[test]
    fn braces_expand_as_in_a_shell() {
        for (line, expected) in [
            ("g {1..3}", "g 1|g 2|g 3"),
            ("g -n={9..1..4} x", "g -n=9 x|g -n=5 x|g -n=1 x"),
            ("g {a,b} {09..10}", "g a 09|g a 10|g b 09|g b 10"),
            ("g {-1..0} {,-v}", "g -1 |g -1 -v|g 0 |g 0 -v"),
            ("g {7..7}", "g 7"),
            (
                r#"g '[a-z]{1,9}' "\"{1,2}" \{1,2} {é} {1, 2} {"#,
                r#"g '[a-z]{1,9}' "\"{1,2}" \{1,2} {é} {1, 2} {"#,
            ),
        ] {
            assert_eq!(expand(line, 4).unwrap().join("|"), expected);
        }
        assert_eq!(
            [expand("g {1..5}", 4), expand("g {1..9000000000000000000}", 4), expand("g {1..2} {1..3}", 4)],
            [None, None, None]
        );
    }
}
