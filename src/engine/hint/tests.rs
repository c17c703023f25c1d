use std::io::Write;

use super::*;
use crate::compare::{Comparison, Mode, compare, icpc_flags};
use HintKind::*;

fn hint_in(comparison: Comparison, answer: &[u8], output: &[u8]) -> Option<Hint> {
    let [answer, output] = [answer, output].map(|bytes| {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        file
    });
    let difference = compare(&comparison, &answer, &output).unwrap().expect("the output should be wrong");
    from_output(&comparison, &answer, &output, &difference)
}

fn kind_of(answer: &str, output: &str) -> Option<HintKind> {
    hint_in(Comparison::default(), answer.as_bytes(), output.as_bytes()).map(|hint| hint.kind)
}

#[test]
fn outputs_that_show_their_fault() {
    for (kind, answer, output) in [
        (NoOutput, "5\n", ""),
        (NoOutput, "5\n", " \n"),
        (ShortOutput, "1\n2\n3\n", "1\n2\n"),
        (ExtraText, "5\n", "Enter two numbers: 5\n"),
        (ExtraText, "5\n", "Enter a: Enter b: The sum of 2 and 3 is 5.\n"),
        (ExtraText, "5\n6\n", "debug n = 5\n5\ni=1\n6\n"),
        (ExtraText, "yes\n", "Give me a word\nAnswer:yes\nPress any key\n"),
        (Spacing, "1 2\n", "1\n2\n"),
        (Spacing, "1 2 3\n", "123\n"),
        (Spacing, "Case 1: 5\n", "Case 1 : 5\n"),
        (Case, "Yes\nНет\n", "YES\nнет\n"),
        (Precision, "0.333333 2\n", "0.33 2\n"),
        (Precision, "2.50\n", "2.5\n"),
        (Notation, "1234567.891\n", "1.23457e+06\n"),
        (Notation, "1000000000\n", "1e+09\n"),
        (Notation, "0.00001\n", "1.0E-5\n"),
        (Precision, "0.5\n", "0.500000\n"),
        (Precision, "0.67\n", "0.666667\n"),
        (Precision, "3\n", "3.0\n"),
        (Precision, "1.414213562\n", "1.414213563\n"),
        (Formatting, "4 is even.\n", "4 is even\n"),
        (Formatting, "The count is 4.\n", "The count is 4\n"),
        (Formatting, "(1.5,-2)\n", "1.5, -2\n"),
        (Formatting, "(1.5,-2)\n", "[1.5, -2]\n"),
        (Formatting, "Not Leap Year\n", "not  leap year\n"),
        (Wording, "Number of squares is 16\n", "Number of square is 16\n"),
        (Wording, "All on same line\n", "All on the same line\n"),
        (Wording, "The sum is 5\n", "5\n"),
        (Precision, "(-0.000,1.000)\n", "(0.000,1.000)\n"),
        (LineOrder, "a\nb\nc\n", "c\na\nb\n"),
        (Overflow, "4000000000\n", "-294967296\n"),
        (Overflow, "1 10000000000\n", "1 1410065408\n"),
        (Overflow, "-3000000000\n", "1294967296\n"),
        (Overflow, "51090942171709440000\n", "-4249290049419214848\n"),
        (Invisible, "ok\n", "ok\0\n"),
        (Invisible, "ok\n", "\u{feff}\x1b[1;32mok\x1b[0m\n"),
        (Invisible, "a\u{a0}b\n", "a b\n"),
    ] {
        assert_eq!(kind_of(answer, output), Some(kind), "{answer:?} against {output:?}");
    }
}

#[test]
fn near_cases_get_no_hint() {
    for (answer, output) in [
        ("", "5\n"),
        ("1\n2\n3\n", "1\n3\n"),
        ("123\n", "12"),
        ("5\n", "Enter two numbers: 6\n"),
        ("5\n", "Enter two numbers: 15\n"),
        ("5\n", "The sum is -5\n"),
        ("5\n", "Sums: 3 4 5\n"),
        ("5\n", "n = 5\n7\n"),
        ("5\n", "n = 5\nThe answer is 7\n"),
        ("It is -5.\n", "It is 5\n"),
        ("It is 1.5\n", "It is 15\n"),
        ("It is 1.5\n", "It is 1,5\n"),
        ("It is .5\n", "It is 5\n"),
        ("-0.001\n", "0.001\n"),
        ("(())\n", "()()\n"),
        ("[[1,2],[3]]\n", "[[1],[2,3]]\n"),
        ("[[1],[]]\n", "[[],[1]]\n"),
        ("(1+2)*3\n", "1+(2*3)\n"),
        ("The text is valid\n", "The text is invalid\n"),
        ("khoor\n", "khoos\n"),
        ("possible\n", "not possible\n"),
        ("winnable\n", "hopeless\nwinnable\n"),
        ("Case 1: 5\n", "Case 1: 5\nCase 2: 0\n"),
        ("1 23\n", "12 3\n"),
        ("Yes\n", "NO\n"),
        ("0.333333\n", "0.34\n"),
        ("0.5\n", "0.54\n"),
        ("1400000000\n", "1e+09\n"),
        ("3.4\n", "3\n"),
        ("3\n", "3.4\n"),
        ("0.33 1\n", "0.3 2\n"),
        ("1000000007\n", "1000000008\n"),
        ("yes\nno\nyes\n", "no\nyes\nyes\n"),
        ("a\nb\nc\n", "c\na\nd\n"),
        ("4000000000\n", "-294967295\n"),
        ("4294967296\n", "0\n"),
        ("ok\n", "no\0\n"),
    ] {
        assert_eq!(kind_of(answer, output), None, "{answer:?} against {output:?}");
    }
}

#[test]
fn hints_name_what_the_author_could_change() {
    let mode = |mode| Comparison { mode, ignore_case: false };
    let icpc = |flag: &str| icpc_flags(&[flag.to_owned()]).unwrap();
    for (comparison, answer, output, advice) in [
        (mode(Mode::Lines), &b"Yes"[..], "yes", "`ignore_case = true`"),
        (mode(Mode::Lines), b"1 2", "1  2", "`compare = \"tokens\"`"),
        (mode(Mode::Exact), b"1\n", "1", "`compare = \"lines\"`"),
        (mode(Mode::Tokens { tolerance: Some(1e-9) }), b"0.3333333333", "0.333333", "`tolerance = 1e-6`"),
        (icpc("case_sensitive"), b"Yes", "yes", "`case_sensitive`"),
        (icpc("space_change_sensitive"), b"1 2", "1  2", "`space_change_sensitive`"),
        (mode(Mode::Lines), b"21", "Your age:\nNext year: 21", "`compare = \"contains\"`"),
        (mode(Mode::Contains), b"Yes", "I say yes", "`ignore_case = true`"),
        (mode(Mode::Numbers { tolerance: None }), b"0.333333", "about (0.33333)", "`tolerance = 1e-4`"),
    ] {
        let text = hint_in(comparison, answer, output.as_bytes()).unwrap().text;
        assert!(text.contains(advice), "{text}");
    }
    assert_eq!(hint_in(mode(Mode::Lines), b"gr\xf6\xdfe", "höhe".as_bytes()), None);
}

#[test]
fn no_hint_advises_hiding_a_mistake() {
    for (answer, output) in
        [("1\n2\n3\n", "3\n1\n2\n"), ("0.25\n", "0.254\n"), ("1000000007\n", "1e+09\n"), ("6\n", "6.0\n")]
    {
        let text = hint_in(Comparison::default(), answer.as_bytes(), output.as_bytes()).unwrap().text;
        assert!(!text.contains("would accept") && !text.contains("right"), "{text}");
    }
}

#[test]
fn large_outputs_get_the_hints_of_the_first_difference() {
    let start = "1234567\n".repeat(50_000);
    assert_eq!(kind_of(&start, ""), Some(NoOutput));
    assert_eq!(kind_of(&format!("{start}8\n"), &start), Some(ShortOutput));
    assert_eq!(kind_of(&format!("{start}4000000000"), &format!("{start}-294967296")), Some(Overflow));
}

/// Reports of gcc 12, Python 3.11, Java 17, Rust 1.95, Go 1.19 and Node 20, with long stacks shortened. Each
/// follows a line with the kind and the source line that it must give.
#[test]
fn traces_give_their_cause_and_line() {
    let sources = ["sol.cpp", "sol.py", "decoder.py", "src/Main.java", "sol.rs", "sol.go", "sol.js"];
    for case in include_str!("traces.txt").split("### ").skip(1) {
        let (expected, trace) = case.split_once('\n').unwrap();
        let found = from_trace(trace.as_bytes(), &sources).map(|hint| (hint.kind, hint.line));
        assert_eq!(
            found.map_or("None".to_owned(), |(kind, line)| format!("{kind:?} {line:?}")),
            expected,
            "{trace}"
        );
    }
}

#[test]
fn an_exception_is_named_without_its_message() {
    let trace = b"  File \"/w/sol.py\", line 3, in <module>\n    d[k]\nKeyError: 'secret'\n";
    assert_eq!(from_trace(trace, &["sol.py"]).unwrap().text, "uncaught KeyError (sol.py:3)");
    assert_eq!(from_trace(trace, &["l.py"]).unwrap().text, "uncaught KeyError");
}
