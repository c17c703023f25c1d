//! JUnit XML, for CI systems: a suite for each submission, and a case for each test.

use crate::results::{Judgement, Results, Verdict};
use crate::support::text::{escape_line, escape_text};

struct Case<'a> {
    name: &'a str,
    verdict: Verdict,
    message: Option<&'a str>,
    seconds: Option<f64>,
}

impl Case<'_> {
    /// The element that tells why the case did not pass.
    fn element(&self) -> Option<&'static str> {
        match self.verdict {
            Verdict::Ac => None,
            Verdict::Skip => Some("skipped"),
            Verdict::Je => Some("error"),
            _ => Some("failure"),
        }
    }
}

pub fn junit(results: &Results) -> String {
    let all: Vec<Case> = results.results.iter().flat_map(cases).collect();
    let [skipped, errors, failures] = counts(&all);
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    xml += &format!(
        "<testsuites name=\"judge\" tests=\"{}\" skipped=\"{skipped}\" failures=\"{failures}\" errors=\"{errors}\">\n",
        all.len()
    );
    xml.extend(results.results.iter().map(suite));
    xml + "</testsuites>\n"
}

fn cases(judgement: &Judgement) -> Vec<Case<'_>> {
    let mut cases = Vec::new();
    for test in &judgement.tests {
        let seconds = Some(test.wall_ms / 1e3);
        cases.push(Case {
            name: &test.name,
            verdict: test.verdict,
            message: test.message.as_deref(),
            seconds,
        });
    }
    // A compile error or a broken problem must fail the suite, though no test shows it.
    let verdict = judgement.verdict;
    if verdict != Verdict::Ac && cases.iter().all(|case| case.verdict != verdict) {
        cases.push(Case {
            name: "submission",
            verdict,
            message: judgement.message.as_deref(),
            seconds: None,
        });
    }
    cases
}

/// How many cases were skipped, ended in an error, and failed.
fn counts(cases: &[Case]) -> [usize; 3] {
    ["skipped", "error", "failure"]
        .map(|element| cases.iter().filter(|case| case.element() == Some(element)).count())
}

fn suite(judgement: &Judgement) -> String {
    let suite = attribute(&escape_line(format!("{}: {}", judgement.problem, judgement.submission)));
    let cases = cases(judgement);
    let [skipped, errors, failures] = counts(&cases);
    let mut xml = format!(
        "    <testsuite name=\"{suite}\" tests=\"{}\" skipped=\"{skipped}\" errors=\"{errors}\" failures=\"{failures}\">\n",
        cases.len()
    );
    for case in cases {
        xml += &format!(
            "        <testcase name=\"{}\" classname=\"{suite}\"",
            attribute(&escape_line(case.name))
        );
        if let Some(seconds) = case.seconds {
            xml += &format!(" time=\"{seconds:.3}\"");
        }
        let Some(element) = case.element() else {
            xml += "/>\n";
            continue;
        };
        let message = attribute(case.message.unwrap_or(case.verdict.meaning()));
        xml += &format!(">\n            <{element} message=\"{message}\" type=\"{}\"/>\n", case.verdict);
        xml += "        </testcase>\n";
    }
    xml + "    </testsuite>\n"
}

/// The text as the value of an attribute, with what XML cannot hold spelled out.
fn attribute(text: &str) -> String {
    let mut value = String::new();
    for character in escape_text(&*console::strip_ansi_codes(text)).chars() {
        match character {
            '<' => value += "&lt;",
            '>' => value += "&gt;",
            '&' => value += "&amp;",
            '"' => value += "&quot;",
            '\'' => value += "&apos;",
            // A parser would read these as plain spaces.
            '\n' => value += "&#10;",
            '\t' => value += "&#9;",
            _ => value.push(character),
        }
    }
    value
}
