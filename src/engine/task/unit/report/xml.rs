//! JUnit's XML, which most frameworks can write, and Catch2's own, which has a row for each test case.

use roxmltree::{Document, Node};

use super::{Case, Status};

pub fn junit(text: &str) -> Vec<Case> {
    let Ok(document) = Document::parse(text.trim_start()) else { return Vec::new() };
    let mut cases = Vec::new();
    for test in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let (status, told) = match ["error", "failure", "skipped"].map(|name| child(test, name)) {
            [Some(error), ..] => (Status::Crashed, Some(error)),
            // GoogleTest calls an exception a failure.
            [_, Some(failure), _] if text_of(Some(failure)).contains("C++ exception") => {
                (Status::Crashed, Some(failure))
            }
            [_, Some(failure), _] => (Status::Failed, Some(failure)),
            [.., Some(_)] => (Status::Skipped, None),
            _ if test.attribute("status") == Some("notrun") => (Status::Skipped, None),
            _ => (Status::Passed, None),
        };
        let message = told.and_then(|told| told.attribute("message")).unwrap_or_default().trim();
        let details = told.and_then(|told| told.text()).unwrap_or_default().trim();
        // The message is often the start of the details, or all of them.
        let (message, trace) = if details.contains(message) { (details, "") } else { (message, details) };
        cases.push(Case {
            class: test.attribute("classname").unwrap_or_default().to_owned(),
            trace: trace.to_owned(),
            seconds: test.attribute("time").and_then(|time| time.parse().ok()),
            ..Case::new(test.attribute("name").unwrap_or_default(), status, message)
        });
    }
    cases
}

pub fn catch2(text: &str) -> Vec<Case> {
    let Ok(document) = Document::parse(text) else { return Vec::new() };
    let mut cases = Vec::new();
    for test in document.descendants().filter(|node| node.has_tag_name("TestCase")) {
        let Some(result) = child(test, "OverallResult") else { continue };
        let find = |name: &str| test.descendants().find(|node| node.has_tag_name(name));
        let (status, message) = if result.attribute("success") == Some("true") {
            let has_skipped = result.attribute("skips").is_some_and(|skips| skips != "0");
            (if has_skipped { Status::Skipped } else { Status::Passed }, String::new())
        } else if let Some(crash) = find("Exception").or(find("FatalErrorCondition")) {
            (Status::Crashed, format!("{}\n{}", place(crash), text_of(Some(crash))))
        } else if let Some(check) = find("Expression") {
            let [original, values] = ["Original", "Expanded"].map(|name| text_of(child(check, name)));
            let kind = check.attribute("type").unwrap_or_default();
            (Status::Failed, format!("{}\n{kind}({original})\nwith the values: {values}", place(check)))
        } else {
            (Status::Failed, text_of(find("Failure")).to_owned())
        };
        cases.push(Case::new(test.attribute("name").unwrap_or_default(), status, &message));
    }
    cases
}

fn child<'a, 't>(parent: Node<'a, 't>, name: &str) -> Option<Node<'a, 't>> {
    parent.children().find(|node| node.has_tag_name(name))
}

fn text_of<'a>(node: Option<Node<'a, '_>>) -> &'a str {
    node.and_then(|node| node.text()).unwrap_or_default().trim()
}

fn place(node: Node) -> String {
    format!(
        "{}:{}",
        node.attribute("filename").unwrap_or_default(),
        node.attribute("line").unwrap_or_default()
    )
}
