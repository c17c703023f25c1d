//! The modes that leave the wording free.

use super::*;

const NUMBERS: Comparison = plain(Mode::Numbers { tolerance: None });
const CONTAINS: Comparison = plain(Mode::Contains);
const REGEX: Comparison = plain(Mode::Regex);

fn message(comparison: Comparison, answer: &str, output: &str) -> String {
    difference(comparison, answer, output).unwrap().message
}

#[test]
fn numbers_are_found_wherever_they_stand() {
    for (text, expected) in [
        ("(3.14, 12.5%) costs $7.", "3.14 12.5 7"),
        ("x=-2, 3-5, --4, a-1, -.5, .25", "-2 3 5 4 1 -.5 .25"),
        ("wait...5 end.6 1.2.3", "5 6 1.2 3"),
        ("1e-3 2E5 3eggs 4e+", "1e-3 2E5 3 4"),
    ] {
        assert_eq!(bstr::join(" ", numbers(text.as_bytes())), expected.as_bytes(), "{text}");
    }
}

#[test]
fn numbers_count_by_value_and_in_order() {
    assert!(is_right(NUMBERS, "Sum: 7\nMean: 3.50\n", "the sum is 007.0, and\r\n\nthe mean (3.5)"));
    for wrong in ["3.5 7", "7", "7 3.5 1", "-7 3.5", "7 3.51", ""] {
        assert!(!is_right(NUMBERS, "7 3.5", wrong), "{wrong}");
    }
    assert!(!is_right(NUMBERS, "12345678901234567890", "12345678901234567891"));
    let tolerant = plain(Mode::Numbers { tolerance: Some(0.01) });
    assert!(is_right(tolerant, "pi=3.14", "(3.14159)") && !is_right(tolerant, "1000", "1001"));
}

#[test]
fn contains_finds_lines_in_order_at_edges() {
    for right in ["21", "You are 21.", "(21)", "21kg", "121 or 21", "20-21", "+21", "年龄21岁"] {
        assert!(is_right(CONTAINS, " 21 \n\n", right), "{right}");
    }
    for wrong in ["-21.5", "121", "210", "-21", "21.5", "0.21", ".21", "x21", "21e3", "1e-21", "2\n1", ""] {
        assert!(!is_right(CONTAINS, "21", wrong), "{wrong}");
    }
    assert!(!is_right(CONTAINS, "valid", "invalid validé") && !is_right(CONTAINS, "21.", "21.5"));
    assert!(is_right(CONTAINS, "a\nb\nb", "x a, b\n\nb!") && !is_right(CONTAINS, "a\nb\nb", "b a b"));
    assert!(is_right(Comparison { ignore_case: true, ..CONTAINS }, "Да", "Ответ: ДА"));
}

#[test]
fn a_number_has_its_sign_its_currency_and_its_thousands() {
    for (answer, right, wrong) in [
        ("-5.00", "Balance: -$5.00", "Balance: $5.00"),
        ("-5.00", "$-5.00", "Price-$5.00"),
        ("5.00", "€5.00", "-€5.00"),
        ("-5", "−5 °C", "5 °C"),
        ("48000.00", "A year: $48,000.00", "$48,000.50"),
        ("1,500,000", "1500000", "1,500"),
        ("1234567", "1\u{202f}234\u{202f}567", "1,23,45,67"),
        ("500", "[100,500]", "1,500"),
        ("9", "\x1b[2J\x1b[1;1H\x1b[32m9\x1b[0m", "\x1b[9m"),
    ] {
        for comparison in [NUMBERS, CONTAINS] {
            let is_list = comparison == NUMBERS && answer == "500";
            assert_eq!(is_right(comparison, answer, right), !is_list, "{answer} in {right}");
            assert!(!is_right(comparison, answer, wrong), "{answer} in {wrong}");
        }
    }
    assert!(is_right(NUMBERS, "1 2 3", "1,2,3") && !is_right(NUMBERS, "123", "1,2,3"));
    assert!(is_right(NUMBERS, "5 120", "5,120") && !is_right(NUMBERS, "5 120", "$5,120"));
    assert!(is_right(CONTAINS, "24,120", "1,2,6,24,120"));
    assert!(is_right(REGEX, r"Area: \d", "\x1b[1mArea: 9\n\x1b[0m"));
}

#[test]
fn words_do_not_count_as_part_of_another_answer() {
    let phrases = ["leap", "not leap", "Fizz", "Fizz Buzz", "5", "Total: 5"].map(Vec::from);
    let holds = |answer: &str, output: &str| {
        difference_among(&CONTAINS, &phrases, answer.as_bytes(), output.as_bytes()).is_none()
    };
    for denied in ["not leap", "Not leap!", "2023 is not a leap year"] {
        assert!(!holds("leap", denied), "{denied}");
    }
    assert!(holds("leap", "a knot leap") && holds("leap", "Believe it or not: leap"));
    assert!(holds("not leap", "It is not leap") && holds("5", "Total: 5"));
    assert!(holds("Fizz", "Fizz Buzzard") && !holds("Fizz", "Fizz Buzz"));
}

#[test]
fn numbers_may_follow_a_whole_copy_of_the_input() {
    for (input, answer, output, is_right) in [
        ("2 3", "5", "2 + 3 = 5", true),
        ("2\n3", "3", "The larger of 2 and 3 is 3", true),
        ("4000", "48000", "$4,000.00 a month is $48,000.00 a year", true),
        ("2\n3", "3", "You typed 2 and 3", false),
        ("2\n3", "3", "The larger of 2 and 3 is 2", false),
        ("3", "2 1", "3 2 1", false),
        ("3", "2 1", "Go! Count: 3\nCount: 2\nCount: 1", false),
        ("2", "1", "Count: 2\nCount: 1", false),
    ] {
        let found = repeats_input(&NUMBERS, input.as_bytes(), answer.as_bytes(), output.as_bytes());
        assert_eq!(found, is_right, "{output}");
    }
}

#[test]
fn a_pattern_is_for_the_whole_of_its_line() {
    let answer = "Hello, \\w+!?\nyes|no\n\n";
    assert!(is_right(REGEX, answer, "Hello, Ada \r\nno"));
    for wrong in
        ["Oh, Hello, Ada\nno", "Hello, Ada\nnot", "Hello, Ada", "Hello, Ada\nno\n\nno", "hello, Ada\nno"]
    {
        assert!(!is_right(REGEX, answer, wrong), "{wrong}");
    }
    assert!(is_right(Comparison { ignore_case: true, ..REGEX }, answer, "hello, Ada\nNO"));
    assert_eq!(bad_pattern(b"fine\na)(b\n").unwrap().0, 2);
    let output = b"(1+2)*3 = [9]?\n\n$ \\ ^.\n";
    assert!(accepts(&REGEX, &literal_patterns(output), output));
    assert!(!is_right(REGEX, "(a*)*b", &"a".repeat(5000)) && !is_right(REGEX, ".*", &"a".repeat(1 << 20)));
}

#[test]
fn each_says_what_is_amiss() {
    let output = "Age?\nYou are 20 now";
    assert_eq!(message(NUMBERS, "Age: 21", output), "line 2: expected the number 21, got 20");
    assert_eq!(drawn(NUMBERS, "Age: 21", output), ["-1 Age: [21]", "+2 You are [20] now"]);
    assert_eq!(message(NUMBERS, "20 5", output), "the number 5 is missing");
    assert_eq!(message(NUMBERS, "none", output), "line 2: one number too many: 20");
    assert_eq!(message(CONTAINS, "Age\n21", output), r#"the output lacks "21" after "Age""#);
    assert_eq!(drawn(CONTAINS, "21", output), ["-1 21", "+1 Age?", "+2 You are 20 now"]);
    assert_eq!(
        message(REGEX, r"\d+", output),
        r"line 1: expected a line that fits the pattern \d+, got Age?"
    );
}

#[test]
fn any_text_is_right_against_itself_and_none_causes_a_panic() {
    let mut rng = Rng::with_seed(1);
    let mut text =
        || (0..rng.usize(..12)).map(|_| rng.choice(*b"01.-+e a\n\r\xc3\xa9").unwrap()).collect::<Vec<_>>();
    for _ in 0..3000 {
        let answer = text();
        for comparison in [NUMBERS, CONTAINS] {
            assert!(accepts(&comparison, &answer, &answer), "{answer:?}");
            difference(comparison, &answer, text());
        }
    }
}
