use proptest::prelude::*;

use super::*;

fn reply(protocol: Protocol, code: i32, text: &[u8], file: &str) -> Result<CheckerResult, String> {
    let feedback = [(file, text.to_vec())];
    let reply = Reply { ending: Ending::Exited(code), stdout: text, stderr: text, feedback: &feedback };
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
        (Protocol::Testlib, 1, "Traceback (most recent call last):\n"),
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
