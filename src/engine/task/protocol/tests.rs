use proptest::prelude::*;

use super::*;

fn reply(protocol: Protocol, code: i32, text: &[u8], file: &str) -> Result<CheckerResult, String> {
    let feedback = [(file, text.to_vec())];
    let reply = Reply {
        ending: Ending::Exited(code),
        stdout: text,
        stderr: text,
        feedback: &feedback,
        output: &Vec::new,
    };
    read(protocol, CheckerRole::Checker, &reply)
}

#[test]
fn each_protocol_gives_its_scores() {
    let credit =
        |protocol, code, text: &str, file| reply(protocol, code, text.as_bytes(), file).unwrap().credit;
    assert_eq!(credit(Protocol::Testlib, 7, "points 0.25 close", ""), Some(Credit::Points(0.25)));
    assert_eq!(credit(Protocol::Testlib, 3, "partially correct (3) hm", ""), Some(Credit::Share(0.03)));
    assert_eq!(credit(Protocol::Icpc, 42, "12\n", "score.txt"), Some(Credit::Points(12.0)));
    assert_eq!(credit(Protocol::Icpc, 42, "0.5", "score_multiplier.txt"), Some(Credit::Share(0.5)));
    assert_eq!(credit(Protocol::Cms, 0, "0.5\r\nmore", ""), Some(Credit::Share(0.5)));
}

#[test]
fn a_crash_or_nonsense_is_not_a_rejection() {
    assert!(!reply(Protocol::Testlib, 1, b"wrong answer 3", "").unwrap().accepted);
    for (protocol, code, text) in [
        (Protocol::Testlib, 1, "Traceback (most recent call last):\n  File \"check.py\", line 1\n"),
        (Protocol::Testlib, 7, "points nan"),
        (Protocol::Testlib, 42, ""),
        (Protocol::Icpc, 0, ""),
        (Protocol::Cms, 0, "yes"),
        (Protocol::Cms, 0, ""),
        (Protocol::Cms, 1, "1.0"),
    ] {
        assert!(reply(protocol, code, text.as_bytes(), "").is_err(), "{protocol:?} {code} {text}");
    }
}

/// What a testlib checker's reply comes to, when the program had printed `output`.
fn testlib(code: i32, stderr: &str, output: &str) -> String {
    let output = || output.as_bytes().to_vec();
    let reply = Reply {
        ending: Ending::Exited(code),
        stdout: b"",
        stderr: stderr.as_bytes(),
        feedback: &[],
        output: &output,
    };
    match read(Protocol::Testlib, CheckerRole::Checker, &reply) {
        Ok(CheckerResult { credit: Some(Credit::Share(share) | Credit::Points(share)), .. }) => {
            share.to_string()
        }
        Ok(checked) => if checked.accepted { "accepted" } else { "rejected" }.into(),
        Err(_) => "error".into(),
    }
}

#[test]
fn a_partial_score_needs_its_exit_code_and_may_follow_other_lines() {
    for (code, stderr, expected) in [
        (0, "n = 3\npartially correct (0) no", "0"),
        (50, "n = 3\npartially correct (50) half", "0.5"),
        (75, "partially correct (25) for TESTSYS", "0.25"),
        (1, "partially correct (1)", "0.01"),
        (7, "n = 3\npoints 0.5 half", "0.5"),
        (1, "partially correct (100) is wrong", "rejected"),
        (0, "partially correct (50)", "error"),
        (50, "partially correct (60)", "error"),
        (0, "n = 3\nwrong answer expected 5\n", "error"),
        (0, "wrong answers: 0\n", "accepted"),
    ] {
        assert_eq!(testlib(code, stderr, "5"), expected, "{code} {stderr}");
    }
}

const CRASHES: [&str; 9] = [
    "Traceback (most recent call last):\n  File \"check.py\", line 3\nValueError",
    "Exception in thread \"main\" java.lang.Error: two\nlines\n\tat Check.main(Check.java:3)",
    "check.sh: line 2: misspelt: unbound variable",
    "/a/check.sh: 2: misspelt: parameter not set",
    "check.sh: line 4: dif: command not found",
    "check.sh: line 9: syntax error near unexpected token `fi'",
    "check.rb:3:in `<main>': undefined local variable or method `x' (NameError)",
    "Died at check.pl line 3.",
    "lua: check.lua:1: boom\nstack traceback:",
];

#[test]
fn a_crash_in_any_language_is_no_rejection() {
    for crash in CRASHES {
        assert_eq!(testlib(1, &format!("reading\n{crash}\n"), "5"), "error", "{crash}");
    }
    assert_eq!(testlib(1, "check.sh: line 3: [: five: integer expression expected\n", "five"), "rejected");
}

#[test]
fn nothing_that_the_output_holds_is_believed() {
    for printed in CRASHES.into_iter().chain(["partially correct (1)", "partially correct (100)"]) {
        assert_eq!(testlib(1, &format!("{printed} is wrong"), printed), "rejected", "{printed}");
    }
    assert_eq!(testlib(1, "partially correct (1) is wrong", "PARTIALLY\n  correct (1)"), "rejected");
    assert_eq!(testlib(7, "got:\npoints 1\npoints 0.25", "points 1"), "0.25");
    assert_eq!(testlib(0, "got:\nwrong answer", "wrong answer"), "accepted");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn any_reply_gives_a_finite_score_and_a_safe_message(
        protocol in prop::sample::select(vec![Protocol::Testlib, Protocol::Icpc, Protocol::Cms]),
        code in prop::sample::select(vec![0, 1, 3, 7, 42, 43]),
        start in "|points |partially correct \\(",
        number in "[-+0-9.einfa)]{0,6}",
        rest in prop::collection::vec(any::<u8>(), 0..500),
    ) {
        let text = [start.as_bytes(), number.as_bytes(), b"\n", &rest].concat();
        let (credit, said) = match reply(protocol, code, &text, "score.txt") {
            Ok(checked) => (checked.credit, checked.message.unwrap_or_default()),
            Err(cause) => (None, cause),
        };
        prop_assert!(!said.contains(char::is_control));
        prop_assert!(credit.is_none_or(|(Credit::Points(it) | Credit::Share(it))| it.is_finite()));
    }
}
