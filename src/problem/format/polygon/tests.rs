//! A small package, whole and broken.

use std::time::Duration;

use crate::language::Source;
use crate::problem::fixture::{Tree, names};
use crate::problem::{ExpectedVerdict, Rule, TimeLimit};
use crate::results::Verdict::{Ac, Tle};
use crate::support::units::Size;

const XML: &str = r#"<problem>
  <names><name language="english" value="Sum"/></names>
  <judging input-file="sum.in" output-file="">
    <testset name="tests">
      <time-limit>1500</time-limit><memory-limit>67108864</memory-limit><test-count>3</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests><test sample="true"/><test group="a" points="30.0"/><test group="b" points="70"/></tests>
      <groups>
        <group name="b" points-policy="each-test"><dependencies><dependency group="a"/></dependencies></group>
        <group name="a" points-policy="complete-group"/>
      </groups>
    </testset>
  </judging>
  <files><resources><file path="files/testlib.h"/></resources></files>
  <assets>
    <checker type="testlib"><source path="check.cpp" type="cpp.g++17"/></checker>
    <solutions>
      <solution tag="time-limit-exceeded-or-accepted"><source path="slow.py"/></solution>
      <solution tag="main"><source path="main.cpp"/></solution>
    </solutions>
  </assets>
</problem>"#;

fn package(xml: &str) -> Tree {
    let tests = "tests/01 tests/01.a tests/02 tests/02.a tests/03 tests/03.a";
    Tree::of(&format!("{tests} files/testlib.h check.cpp slow.py main.cpp")).with("problem.xml", xml)
}

#[test]
fn a_package_is_read_whole() {
    let problem = package(XML).load().unwrap();
    assert_eq!((names(&problem).as_str(), problem.tests[0].sample), ("01 02 03", true));
    assert_eq!(problem.limits.time, TimeLimit::Fixed(Duration::from_millis(1500)));
    assert_eq!(
        (problem.limits.memory, problem.task.streams().input_file.as_deref()),
        (Size::mib(64), Some("sum.in"))
    );
    let groups: Vec<_> =
        problem.scoring.groups.iter().map(|it| (it.points, &it.rule, &it.requires[..])).collect();
    assert_eq!(groups, [(100.0, &Rule::Each, &[][..]), (30.0, &Rule::All, &[]), (70.0, &Rule::Each, &[1])]);
    let Source::Files(checker) = &problem.judging.checkers[0].source else { panic!() };
    assert_eq!(checker.extras, [problem.root.join("files/testlib.h")]);
    assert_eq!(problem.jury.reference, Some(Source::at(problem.root.join("main.cpp"))));
    assert_eq!(problem.jury.solutions[1].promises, [ExpectedVerdict::Verdict(vec![Tle, Ac])]);
}

#[test]
fn a_standard_package_is_told_from_a_full_one() {
    let problem = package(&XML.replace(">3<", ">5<")).load().unwrap();
    assert!(problem.diagnostics.faults[0].message.starts_with("2 of the 5 tests"));
}

#[test]
fn a_broken_package_names_the_line_and_the_cause() {
    for (good, bad, line, cause) in [
        ("</names>", "", 22, "XML"),
        ("output-file=\"\"", "run-count=\"2\"", 3, "run-count"),
        ("1500", "soon", 5, "not a plain number"),
        (">tests/%02d<", ">../%02d<", 6, "out of the package"),
        ("<dependency group=\"a\"", "<dependency group=\"b\"", 9, "circle"),
        ("check.cpp", "gone.cpp", 16, "gone.cpp"),
    ] {
        let error = package(&XML.replace(good, bad)).load().unwrap_err();
        assert!(error.message.contains(cause) && error.position.unwrap().0 == line, "{error}");
    }
}
