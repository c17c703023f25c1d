//! The reports that have a line for each test.

use std::collections::HashMap;

use super::{Case, Status};
use crate::support::text::pattern;

/// The Test Anything Protocol. An indented line belongs to the test above it, or to a subtest.
pub fn tap(text: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for line in text.lines() {
        let Some(found) =
            pattern!(r"^(not )?ok\b *(\d*) *(?:- *)?(.*?) *(?:# *((?i:skip|todo)).*)?$").captures(line)
        else {
            if let Some(last) =
                cases.last_mut().filter(|last| last.is_failure() && line.starts_with(['#', ' ', '\t']))
            {
                let detail = line.trim_start_matches('#').trim();
                last.message.extend((!["---", "...", ""].contains(&detail)).then(|| format!("{detail}\n")));
            }
            continue;
        };
        let status = match (found.get(4), found.get(1)) {
            (Some(_), _) => Status::Skipped,
            (_, Some(_)) => Status::Failed,
            _ => Status::Passed,
        };
        let name = if found[3].is_empty() { (cases.len() + 1).to_string() } else { found[3].to_owned() };
        cases.push(Case::new(&name, status, ""));
    }
    for case in cases.iter_mut().filter(|case| case.is_failure() && case.message.is_empty()) {
        case.message = "the test failed".into();
    }
    cases
}

/// What `go test -v` prints, with a case for each subtest. A verdict need not start its line, since the solution may
/// have left one open.
pub fn go(text: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut logs = HashMap::<&str, String>::new();
    let mut current = "";
    for line in text.lines() {
        if let Some(found) = pattern!(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$").captures(line) {
            let status = match &found[1] {
                "PASS" => Status::Passed,
                "FAIL" => Status::Failed,
                _ => Status::Skipped,
            };
            cases.push(Case::new(&found[2], status, ""));
        } else if let Some(found) = pattern!(r"=== (?:RUN|CONT|NAME) +(\S+)$").captures(line) {
            current = found.get(1).map_or("", |name| name.as_str());
        } else if line.starts_with("    ") || line.ends_with(':') {
            logs.entry(current).or_default().extend([line.trim(), "\n"]);
        }
    }
    cases.retain(|case| case.name != "TestJudgeEnd");
    for case in cases.iter_mut().filter(|case| case.is_failure()) {
        case.message = logs.get(&*case.name).map_or("the test failed", |log| log.trim()).to_owned();
    }
    leaves(cases)
}

/// Leaves out the tests that have subtests. One that fails though none of those does fails them all.
fn leaves(mut cases: Vec<Case>) -> Vec<Case> {
    let mut failing_children = HashMap::<String, bool>::new();
    for case in &cases {
        for (end, _) in case.name.match_indices('/') {
            *failing_children.entry(case.name[..end].to_owned()).or_default() |= case.is_failure();
        }
    }
    let parents = Vec::from_iter(cases.extract_if(.., |case| failing_children.contains_key(&case.name)));
    for parent in parents.iter().filter(|parent| parent.is_failure() && !failing_children[&parent.name]) {
        for case in cases.iter_mut().filter(|case| case.name.starts_with(&format!("{}/", parent.name))) {
            *case = Case { name: case.name.clone(), ..parent.clone() };
        }
    }
    cases
}

/// The log file of Rust's test harness, and after it what that printed, as comments.
pub fn libtest(text: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut outputs = HashMap::<&str, Vec<&str>>::new();
    let mut current = "";
    for line in text.lines() {
        if let Some(printed) = line.strip_prefix("# ") {
            match printed.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
                Some(name) => current = name,
                None if printed == "failures:" => current = "",
                None if printed.is_empty() || printed.starts_with("note: run with") => {}
                None => outputs.entry(current).or_default().push(printed),
            }
        } else if let Some((verdict, name)) = line.rsplit_once(' ') {
            match verdict.split(':').next() {
                Some("ok") => cases.push(Case::new(name, Status::Passed, "")),
                Some("failed") => cases.push(Case::new(name, Status::Failed, verdict)),
                Some("ignored") => cases.push(Case::new(name, Status::Skipped, "")),
                _ => {}
            }
        }
    }
    for case in cases.iter_mut().filter(|case| case.is_failure()) {
        let Some(output) = outputs.get(&*case.name) else { continue };
        let start = output.iter().rposition(|line| line.contains(" panicked at ")).unwrap_or(0);
        case.message =
            pattern!(r"^thread '.*?'(?: \(\d+\))? ").replace(&output[start..].join("\n"), "").into_owned();
        // An assertion panics in the file of tests.
        if case.message.starts_with("panicked at src/") {
            case.status = Status::Crashed;
        }
    }
    cases
}

/// Such as `test_leap.c:12:test_1900:FAIL: Expected FALSE Was TRUE`.
pub fn unity(text: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    for found in
        pattern!(r"(?m)^(.*?:\d+):(\w+(?:\(.*?\))?):(PASS|FAIL|IGNORE)\b:?(.*)\n").captures_iter(text)
    {
        let (_, [place, name, verdict, message]) = found.extract();
        cases.push(match verdict {
            "PASS" => Case::new(name, Status::Passed, ""),
            "FAIL" => Case::new(name, Status::Failed, &format!("{place}: {}", message.trim())),
            _ => Case::new(name, Status::Skipped, ""),
        });
    }
    cases
}
