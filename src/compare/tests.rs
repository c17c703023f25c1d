mod free_wording;

use std::io::{Seek, Write};

use fastrand::Rng;

use super::cursor::{FULL_BUFFER, REACH};
use super::*;

const LINES: Comparison = plain(Mode::Lines);
const TOKENS: Comparison = plain(Mode::Tokens { tolerance: None });
const FLOATS: Comparison = plain(Mode::Tokens { tolerance: Some(1e-6) });
const EXACT: Comparison = plain(Mode::Exact);
const UNORDERED: Comparison = plain(Mode::Unordered);

const fn plain(mode: Mode) -> Comparison {
    Comparison { mode, ignore_case: false }
}

fn icpc(flags: &str) -> Result<Comparison, String> {
    icpc_flags(&flags.split_whitespace().map(str::to_owned).collect::<Vec<_>>())
}

fn difference(
    comparison: Comparison,
    answer: impl AsRef<[u8]>,
    output: impl AsRef<[u8]>,
) -> Option<Difference> {
    compare_sources(&comparison, &answer.as_ref(), &output.as_ref()).unwrap()
}

fn is_right(comparison: Comparison, answer: &str, output: &str) -> bool {
    difference(comparison, answer, output).is_none()
}

/// Differing pieces stand in brackets.
fn drawn(comparison: Comparison, answer: &str, output: &str) -> Vec<String> {
    let draw = |line: &DiffLine| {
        let pieces = line.pieces.iter().enumerate();
        let text: String =
            pieces.map(|(i, piece)| if i % 2 == 1 { format!("[{piece}]") } else { piece.clone() }).collect();
        format!("{}{} {text}", [" ", "-", "+"][line.side as usize], line.number)
    };
    difference(comparison, answer, output).unwrap().diff.iter().map(draw).collect()
}

#[test]
fn lines_ignore_line_ends_and_trailing_blanks_only() {
    for same in ["7\r\n8\r\n", "7\r8\r", "7 \t\n8", "7\n8\n\n \r\n"] {
        assert!(is_right(LINES, same, "7\n8\n") && is_right(LINES, "7\n8\n", same), "{same:?}");
        assert!(!is_right(EXACT, same, "7\n8\n"));
    }
    for other in [" 7\n8\n", "\n7\n8\n", "7\n\n8\n", "7 8\n", "7\n", "7\n8\n9", "7\n8\x0c\n", "7\n8\n\0", ""]
    {
        assert!(!is_right(LINES, other, "7\n8\n") && !is_right(LINES, "7\n8\n", other), "{other:?}");
    }
}

#[test]
fn word_boundaries_count_in_every_mode() {
    for comparison in [LINES, TOKENS, FLOATS, EXACT, UNORDERED, icpc("").unwrap()] {
        assert!(!is_right(comparison, "12 34\n", "1234\n"));
    }
}

#[test]
fn a_tolerance_is_absolute_or_relative_and_spares_integers() {
    for (answer, output, expected) in [
        ("inf", "42", false),
        ("2.5", "nan", false),
        ("inf", "inf", true),
        ("nan", "nan", true),
        ("1e999", "2e999", false),
        ("5000000000 0.25", "5000000003 0.25", false),
        ("0.0 6.0", "0.0 6", true),
        ("0.0", "-0.0000009", true),
        ("0", "-0", true),
        ("0.0", "0.0000011", false),
        ("2000000.0", "2000001.9", true),
        ("2000000.0", "2000002.1", false),
        ("0.300001", "0.300002", true),
        ("0.5", ".5e0", true),
        ("0.5", "0.5x", false),
        ("16.0", "0x10", false),
    ] {
        assert_eq!(is_right(FLOATS, answer, output), expected, "{answer} against {output}");
    }
    assert!(!is_right(TOKENS, "9007199254740993", "9007199254740992"));
    assert!(!is_right(FLOATS, "9007199254740993", "9007199254740992"));
    assert!(!is_right(TOKENS, "1", "1.0"));
    assert!(is_right(FLOATS, "0.333333", &format!("0.{}", "3".repeat(REACH - 3))));
}

/// The first number of a text is always parsed; later ones may take the shortcut.
#[test]
fn a_number_is_judged_alike_wherever_it_stands() {
    let mut rng = Rng::with_seed(3);
    let modes = [
        FLOATS,
        icpc("float_absolute_tolerance 1e-6").unwrap(),
        icpc("float_relative_tolerance 1e-6").unwrap(),
    ];
    let mut counts = [0; 2];
    for _ in 0..10_000 {
        let (comparison, decimals, value) = (modes[rng.usize(..3)], rng.usize(4..12), rng.f64() * 3.0);
        let [before, after] = [&["", "", "-", "x", "--", "1.", "1e"][..], &["", "", "", "e3", "x"]]
            .map(|some| some[rng.usize(..some.len())]);
        let [answer, output] = [value, value + (rng.f64() - 0.5) * 4e-6]
            .map(|value| format!("{before}{value:.decimals$}{after}"));
        let alone = is_right(comparison, &answer, &output);
        let later = is_right(comparison, &format!("1.0 {answer} end"), &format!("1.00 {output} end"));
        assert_eq!(alone, later, "{comparison:?} {answer} {output}");
        counts[usize::from(alone)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 2000), "{counts:?}");
}

#[test]
fn icpc_flags_follow_the_format() {
    for (flags, answer, output, expected) in [
        ("", "Yes 1\n", "yES\x0b\n1", true),
        ("", "É", "é", false),
        ("", "1", "1.0", false),
        ("case_sensitive", "Yes", "yes", false),
        ("space_change_sensitive", "a b\n", "A b\n", true),
        ("space_change_sensitive", "a b\n", "a b", false),
        ("space_change_sensitive float_tolerance 0.1", "1 2\n", "1.05 2.\n", true),
        ("float_tolerance 1e-6", "5000000000 0.25", "5000000003 0.25", true),
        ("float_absolute_tolerance 0.5", "100", "101", false),
        ("float_relative_tolerance 0.5", "100", "149", true),
        ("float_relative_tolerance 0.5", "0", "0.1", false),
        ("float_relative_tolerance 0.5 float_absolute_tolerance 0.2", "0", "0.1", true),
    ] {
        assert_eq!(is_right(icpc(flags).unwrap(), answer, output), expected, "{flags}: {output}");
    }
    for (flags, reason) in [
        ("ignore_case", "no flag `ignore_case`"),
        ("float_tolerance", "followed by a number"),
        ("float_tolerance -1", "followed by a number"),
        ("float_tolerance nan", "followed by a number"),
        ("float_absolute_tolerance 1 float_absolute_tolerance 1", "earlier flag"),
        ("float_relative_tolerance 1 float_tolerance 1", "earlier flag"),
    ] {
        assert!(icpc(flags).unwrap_err().contains(reason), "{flags}");
    }
}

#[test]
fn case_is_ignored_in_any_script() {
    for comparison in [LINES, TOKENS, EXACT, UNORDERED] {
        let comparison = Comparison { ignore_case: true, ..comparison };
        assert!(is_right(comparison, "Yes Привет ΟΔΟΣ", "yES пРИВЕТ οδος"));
        assert!(!is_right(comparison, "é", "è"));
    }
}

#[test]
fn messages_name_the_line_and_the_words() {
    for (comparison, answer, output, message) in [
        (LINES, "a\r\nb\rwinnable\n", &b"a\nb\nhopeless\n"[..], "line 3: expected winnable, got hopeless"),
        (LINES, "H\n", b"\xc8", r"line 1: expected H, got \xC8"),
        (LINES, "12 34\n", b"1234\n", "line 1: expected 12, got 1234"),
        (LINES, "1 2\n", b"1  2\n", "line 1: expected 2, got a space"),
        (LINES, "1 2\n", b"1\n2\n", "line 1: expected 2, got the end of the line"),
        (LINES, "1\n2\n", b"1", "line 2: expected 2, got the end of the output"),
        (LINES, "1\n", b"1\n\nx\n", "line 3: expected the end of the output, got x"),
        (EXACT, "1\n", b"1\r\n", r"line 1: expected the end of the line, got a carriage return (\r)"),
        (FLOATS, "1.0 2.50\n", b"1\n2.51\n", "line 2: expected 2.50, got 2.51"),
        (UNORDERED, "a\nb c\n", b"a\n", "a line is missing: b c"),
        (UNORDERED, "a\nb\n", b"b\na\nb", "line 3: one line too many: b"),
        (UNORDERED, "a\nb\n", b"b\nc\n", "line 2: got c, while a is missing"),
    ] {
        assert_eq!(difference(comparison, answer, output).unwrap().message, message);
    }
}

#[test]
fn unordered_names_a_line_that_differs_among_more_than_it_counts() {
    let text = |numbers: &mut dyn Iterator<Item = u32>| {
        numbers.map(|number| format!("{number}\r\n")).collect::<String>()
    };
    let answer = text(&mut (0..100_000));
    let reversed = text(&mut (0..100_000).rev());
    let message =
        |output: String| difference(UNORDERED, &answer, output.as_bytes()).map(|found| found.message);
    assert_eq!(message(reversed.clone() + " \n\n"), None);
    assert_eq!(message(reversed.replace("\n7\r", "\n8\r")).unwrap(), "line 99993: got 8, while 7 is missing");
    assert_eq!(message(text(&mut (100_000..200_000))).unwrap(), "line 1: got 100000, while 0 is missing");
}

#[test]
fn diffs_mark_what_differs() {
    assert_eq!(
        drawn(LINES, "a\nb\nc\n1 2 3\nd\ne\nf\n", "a\nb\nc\n1 5 3 \nd\nE\nf\n"),
        [" 2 b", " 3 c", "-4 1 [2] 3", "+4 1 [5] 3", " 5 d", "-6 [e]", "+6 [E]"]
    );
    assert_eq!(drawn(LINES, "5 6\n", "Sum: 5 6\n"), ["-1 5 6", "+1 [Sum:·]5 6"]);
    assert_eq!(drawn(LINES, "1 2\n", "1  2\n"), ["-1 1[·]2", "+1 1[··]2"]);
    assert_eq!(drawn(LINES, "1\n2\n", "1\n"), [" 1 1", "-2 [2]"]);
    assert_eq!(drawn(LINES, "ok\n", "\x1b[1mok\u{200b}\n"), ["-1 [ok]", r"+1 [\x1B[1mok\u{200B}]"]);
    assert_eq!(drawn(EXACT, "1\n", "1\r\n"), [r"-1 1[\n]", r"+1 1[\r\n]"]);
    assert_eq!(drawn(FLOATS, "1.0 2.0 3.0\n", "1  2.1 3\n"), ["-1 1.0 [2.0] 3.0", "+1 1  [2.1] 3"]);
}

#[test]
fn long_lines_are_cut_around_the_difference() {
    let side = "word ".repeat(60_000);
    let rows = drawn(LINES, &format!("{side}left {side}"), &format!("{side}right {side}"));
    assert_eq!(rows[0], "-1 …rd word word word word word word [left] word word word word word w…");
    assert_eq!(rows[1], "+1 …rd word word word word word word [right] word word word word word …");
    let digits = "7".repeat(300_000);
    let found = difference(TOKENS, format!("{digits}1"), format!("{digits}2")).unwrap();
    assert_eq!(found.message, "line 1: expected …7777777777777771, got …7777777777777772");
}

#[test]
fn files_are_read_by_position_and_errors_are_not_verdicts() {
    let [mut answer, output] = ["1\n2\n", "1\n3\n"].map(|text| {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file
    });
    assert_eq!(compare(&LINES, &answer, &output).unwrap().unwrap().message, "line 2: expected 2, got 3");
    assert_eq!(answer.stream_position().unwrap(), 4);
    let folder = File::open("/").unwrap();
    assert!(compare(&LINES, &folder, &folder).is_err());
}

/// Gives a few bytes at a time, so that every position is the edge of a buffer in some run.
struct Trickle<'a>(&'a [u8], usize);

impl Source for Trickle<'_> {
    fn read_from(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min(self.1);
        self.0.read_from(offset, &mut buffer[..count])
    }
}

/// The rules of each mode, said as plainly as they can be. Tolerances are 0.25, which doubles hold exactly.
fn naive(comparison: Comparison, answer: &str, output: &str) -> bool {
    let [answer, output] = [answer, output].map(|text| match comparison.mode {
        _ if !comparison.ignore_case => text.to_owned(),
        Mode::Icpc { .. } => text.to_ascii_lowercase(),
        _ => text.to_lowercase(),
    });
    let lines = |text: &str| {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines = text.trim_end_matches([' ', '\t', '\n']).split_terminator('\n');
        let mut lines: Vec<_> = lines.map(|line| line.trim_end_matches([' ', '\t']).to_owned()).collect();
        if comparison.mode == Mode::Unordered {
            lines.sort();
        }
        lines
    };
    let same_words = |is_tolerant: bool, spares_integers: bool| {
        let is_integer = |word: &str| word.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        let same = |(a, b): (&str, &str)| match (a.parse::<f64>(), b.parse::<f64>()) {
            (Ok(x), Ok(y)) if is_tolerant && spares_integers && is_integer(a) && is_integer(b) => {
                a.parse::<i128>() == b.parse() && x == y
            }
            (Ok(x), Ok(y)) if is_tolerant && x.is_finite() && y.is_finite() => {
                (x - y).abs() <= 0.25 * x.abs().max(1.0) + if spares_integers { 1e-13 } else { 0.0 }
            }
            _ => a == b,
        };
        answer.split_whitespace().count() == output.split_whitespace().count()
            && answer.split_whitespace().zip(output.split_whitespace()).all(same)
    };
    let layout = |text: &str| {
        let mut layout: Vec<_> = text.chars().map(|c| if c.is_whitespace() { c } else { 'w' }).collect();
        layout.dedup_by(|a, b| (*a, *b) == ('w', 'w'));
        layout
    };
    match comparison.mode {
        Mode::Exact => answer == output,
        Mode::Lines | Mode::Unordered => lines(&answer) == lines(&output),
        Mode::Tokens { tolerance } => same_words(tolerance.is_some(), true),
        Mode::Icpc { space_sensitive, absolute, .. } => {
            same_words(absolute.is_some(), false) && (!space_sensitive || layout(&answer) == layout(&output))
        }
        Mode::Numbers { .. } | Mode::Contains | Mode::Regex => unreachable!("these have tests of their own"),
    }
}

fn random_case(rng: &mut Rng) -> (Comparison, String, String) {
    const PIECES: [&str; 22] = [
        " ", " ", "\t", "\n", "\n", "\r", "\r\n", "\x0b", "a", "A", "é", "É", "р", "Р", "0", "1", "9", "1.0",
        "1.125", ".", "-", "e",
    ];
    let tolerance = rng.bool().then_some(0.25);
    let icpc = Mode::Icpc { space_sensitive: rng.bool(), absolute: tolerance, relative: tolerance };
    let modes = [Mode::Lines, Mode::Lines, Mode::Exact, Mode::Unordered, Mode::Tokens { tolerance }, icpc];
    let comparison = Comparison { mode: modes[rng.usize(..modes.len())], ignore_case: rng.bool() };
    let answer: Vec<_> = (0..rng.usize(..12)).map(|_| rng.usize(..PIECES.len())).collect();
    let mut output = answer.clone();
    for _ in 0..rng.usize(..3) {
        let at = rng.usize(..=output.len());
        match rng.u8(..5) {
            0 if at < output.len() => drop(output.remove(at)),
            1 | 2 if at < output.len() => output[at] ^= 1,
            3 => output.rotate_left(at),
            _ => output.insert(at, rng.usize(..PIECES.len())),
        }
    }
    let [answer, output] = [answer, output].map(|text| text.iter().map(|&piece| PIECES[piece]).collect());
    (comparison, answer, output)
}

#[test]
fn agrees_with_a_naive_comparer_however_the_bytes_arrive() {
    let mut rng = Rng::with_seed(1);
    let mut counts = [0; 2];
    for _ in 0..20_000 {
        let (comparison, answer, output) = random_case(&mut rng);
        let [slow_answer, slow_output] =
            [&answer, &output].map(|text| Trickle(text.as_bytes(), rng.usize(1..6)));
        let found = compare_sources(&comparison, &slow_answer, &slow_output).unwrap();
        let case = format!("{comparison:?} {answer:?} {output:?} {found:?}");
        assert_eq!(found.is_none(), naive(comparison, &answer, &output), "{case}");
        assert_eq!(found, difference(comparison, &answer, &output), "{case}");
        counts[usize::from(found.is_none())] += 1;
        let Some(found) = found else { continue };
        assert_ne!(found.expected, found.got, "{case}");
        assert!(found.diff.iter().any(|line| line.side != Side::Both), "{case}");
        let mut shown = found.diff.iter().flat_map(|line| &line.pieces).chain([&found.message]);
        assert!(!shown.any(|text| text.contains(char::is_control)), "{case}");
    }
    assert!(counts.iter().all(|&count| count > 5000), "{counts:?}");
}

#[test]
fn a_full_buffer_changes_neither_verdict_nor_line() {
    let mut rng = Rng::with_seed(2);
    let line = "x".repeat(1022) + "\r\n";
    for _ in 0..300 {
        let (comparison, answer, output) = random_case(&mut rng);
        let length = [FULL_BUFFER, 2 * FULL_BUFFER - REACH][rng.usize(..2)] - rng.usize(..12);
        let (count, rest) = ((length - 1) / line.len(), (length - 1) % line.len());
        let padding = line.repeat(count) + &"y".repeat(rest) + "\n";
        let near = difference(comparison, format!("y\n{answer}"), format!("y\n{output}"));
        let far = difference(comparison, padding.clone() + &answer, padding + &output);
        let last_line = |found: Difference| found.diff.last().unwrap().number;
        let case = format!("{comparison:?} {answer:?} {output:?}");
        assert_eq!(far.map(last_line), near.map(|found| last_line(found) + count as u64), "{case}");
    }
}
