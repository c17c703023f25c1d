//! The suites that courses already have, under the real frameworks.

use crate::needs;
use crate::support::*;

/// A solution with `add` and `half`. Each fault replaces the body of `half`.
struct Language {
    file: &'static str,
    /// With `@` for that body.
    source: &'static str,
    right: &'static str,
    /// Each fails only `half(0)`.
    crash: &'static str,
    endless: &'static str,
    /// It prints what its framework would for a pass, and exits with 0.
    quitter: &'static str,
}

/// The public file tests `half(0)` and then `half(8)`, and the hidden one `add(31337, 1)`.
fn a_class_is_graded(
    place: &Place,
    framework: &str,
    language: &Language,
    [public, hidden]: [(&str, &str); 2],
) {
    let Language { file, source, right, crash, endless, quitter } = language;
    let manifest =
        format!("[unit]\nframework = '{framework}'\npublic = ['{}']\nhidden = ['{}']", public.0, hidden.0);
    place.file("p/problem.toml", format!("time_limit = 0.5\n{manifest}"));
    place.file(&format!("p/{}", public.0), public.1).file(&format!("p/{}", hidden.0), hidden.1);
    place.file(&format!("p/solutions/accepted/{file}"), source.replace('@', right));
    for (student, body) in [("crash", crash), ("endless", endless), ("quitter", quitter)] {
        place.file(&format!("class/{student}/{file}"), source.replace('@', &format!("{body} {right}")));
    }
    place.file(
        &format!("class/wrong/{file}"),
        source.replace('@', &right.replace("/ 2", "/ 4")).replace("a + b", "a - b"),
    );
    place.file(&format!("class/broken/{file}"), source.replace('@', "("));
    let of = graded(place);
    assert_tests(&of("wrong"), "AC WA WA");
    assert_tests(&of("endless"), "TLE AC AC");
    for student in ["crash", "quitter"] {
        assert_tests(&of(student), "RE AC AC");
    }
    assert_verdict(&of("broken"), "CE");
    let feedback = place.read("out/feedback/wrong.txt");
    assert!(
        feedback.contains('4') && feedback.contains("secret") && !feedback.contains("3133"),
        "{feedback}"
    );
}

const C: Language = Language {
    file: "calc.c",
    source: "#include <stdio.h>\n#include <stdlib.h>\nint add(int a, int b) { return a + b; }\nint half(int n) { @ }\n\
             int main(void) { return 0; }\n",
    right: "return n / 2;",
    crash: "if (!n) abort();",
    endless: "for (volatile int m = n; !m;) {}",
    quitter: r#"if (!n) { puts("[  PASSED  ] 2 tests.\nt.c:1:test_zero:PASS\nAll tests passed"); exit(0); }"#,
};
const CPP: Language = Language { file: "calc.cpp", ..C };
const HEADER: &str = "int add(int a, int b);\nint half(int n);\n";

#[test]
#[ignore = "slow"]
fn a_class_is_graded_under_googletest() {
    needs!("cpp", "gtest", "unix");
    let head = "#include \"../src/calc.h\"\n#include <gtest/gtest.h>\n";
    let public = format!(
        "{head}TEST(Half, zero) {{ EXPECT_EQ(half(0), 0); }}\nTEST(Half, eight) {{ EXPECT_EQ(half(8), 4); }}"
    );
    let hidden = format!("{head}TEST(Add, secret) {{ ASSERT_EQ(add(31337, 1), 31338); }}");
    let place = Place::new();
    place.file("p/src/calc.h", HEADER);
    a_class_is_graded(&place, "gtest", &CPP, [("test/open.cpp", &public), ("test/shut.cpp", &hidden)]);
}

#[test]
fn googletest_takes_a_header_alone() {
    needs!("cpp", "gtest", "unix");
    let place = Place::new();
    place.file("problem.toml", "[unit]\nframework = 'gtest'\npublic = ['t.cpp']");
    let tests = "TEST(Half, zero) { EXPECT_EQ(half(0), 0); }\nTEST(Half, eight) { EXPECT_EQ(half(8), 4); }";
    place.file("t.cpp", format!("#include <gtest/gtest.h>\n#include \"calc.h\"\n{tests}"));
    place.file("solutions/accepted/calc.h", "template <class T> T half(T n) { return n / 2; }");
    assert_tests(
        &place.solve("mine/calc.h", "inline int half(int n) { if (!n) __builtin_trap(); return 4; }", "-p ."),
        "RE AC",
    );
}

#[test]
fn a_class_is_graded_under_catch2() {
    needs!("cpp", "catch2", "unix");
    let head = "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n#include \"calc.h\"\n";
    let public = format!(
        "{head}TEST_CASE(\"zero, [0]\") {{ REQUIRE(half(0) == 0); }}\nTEST_CASE(\"half of 8, *\") {{ SECTION(\"a\") {{ CHECK(half(8) == 4); }} }}"
    );
    let hidden = format!("{head}SCENARIO(\"secret\") {{ REQUIRE(add(31337, 1) == 31338); }}");
    let place = Place::new();
    place.file("p/calc.h", HEADER);
    a_class_is_graded(&place, "catch2", &CPP, [("open.cpp", &public), ("shut.cpp", &hidden)]);
}

/// Debian has no package of Unity. `JUDGE_TEST_UNITY` names a folder with its three files.
#[test]
fn a_class_is_graded_under_unity() {
    needs!("c", "unix");
    let file = |tests: &[(&str, &str)]| {
        let bodies = String::from_iter(
            tests
                .iter()
                .map(|(name, check)| format!("void {name}(void) {{ TEST_ASSERT_EQUAL({check}); }}\n")),
        );
        let runs = String::from_iter(tests.iter().map(|(name, _)| format!("RUN_TEST({name}); ")));
        format!(
            "#include \"unity.h\"\n#include \"calc.h\"\n{bodies}int main(void) {{ UNITY_BEGIN(); {runs}return UNITY_END(); }}\n"
        )
    };
    let public = file(&[("test_zero", "0, half(0)"), ("test_eight", "4, half(8)")]);
    let hidden = file(&[("test_secret", "31338, add(31337, 1)")]);
    let place = Place::new();
    place
        .file("p/calc.h", HEADER)
        .file("p/open.c", &public)
        .file("p/solutions/accepted/calc.c", C.source.replace('@', C.right));
    place.file("p/problem.toml", "[unit]\nframework = 'unity'\npublic = ['open.c']");
    place.judge("verify -p p").exits(2).says("unity is not installed").says("put Unity's unity.c");

    let Some(unity) = std::env::var_os("JUDGE_TEST_UNITY").or_else(|| skip("unity").then(Default::default))
    else {
        return;
    };
    for name in ["unity.c", "unity.h", "unity_internals.h"] {
        place.file(
            &format!("p/vendor/{name}"),
            std::fs::read(std::path::Path::new(&unity).join(name)).unwrap(),
        );
    }
    a_class_is_graded(&place, "unity", &C, [("open.c", &public), ("shut.c", &hidden)]);
}

#[test]
fn a_class_is_graded_under_jest() {
    needs!("javascript", "jest", "unix");
    let language = Language {
        file: "calc.js",
        source: "exports.add = (a, b) => a + b;\nexports.half = (n) => { @ };\n",
        right: "return n / 2;",
        crash: "if (!n) null.x;",
        endless: "while (!n) {}",
        quitter: "if (!n) { console.log('Tests: 2 passed, 2 total'); process.exit(0); }",
    };
    let head = "const { add, half } = require('../src/calc');\n";
    let public = format!(
        "{head}describe('half (n)', () => {{\n  test('of 0', () => expect(half(0)).toBe(0));\n  it('of 8?', () => expect(half(8)).toBe(4));\n}});"
    );
    let hidden = format!("{head}test('secret', () => expect(add(31337, 1)).toBe(31338));");
    a_class_is_graded(
        &Place::new(),
        "jest",
        &language,
        [("test/open.test.js", &public), ("test/shut.test.js", &hidden)],
    );
}

#[test]
#[ignore = "slow"]
fn a_class_is_graded_under_cargo() {
    needs!("rust", "cargo", "unix");
    let language = Language {
        file: "lib.rs",
        source: "pub fn add(a: i32, b: i32) -> i32 { a + b }\npub fn half(n: i32) -> i32 { @ }\n",
        right: "n / 2",
        crash: "if n == 0 { std::process::abort() }",
        endless: "while n == 0 {}",
        quitter: r#"if n == 0 { println!("test a_zero ... ok\nok a_zero"); std::process::exit(0) }"#,
    };
    let public = "#[test]\nfn a_zero() { assert_eq!(calc::half(0), 0); }\n#[test]\nfn b_eight() { assert_eq!(calc::half(8), 4); }";
    let hidden = "#[test]\nfn secret() { assert_eq!(calc::add(31337, 1), 31338); }";
    let place = Place::new();
    place.file("p/Cargo.toml", "[package]\nname = 'calc'\nversion = '0.1.0'\nedition = '2021'");
    a_class_is_graded(
        &place,
        "cargo",
        &language,
        [("tests/open.rs", public), ("tests/shut-away.rs", hidden)],
    );
}

#[test]
fn a_class_is_graded_under_go_test() {
    needs!("go", "unix");
    let language = Language {
        file: "calc.go",
        source: "package calc\nimport (\"fmt\"; \"syscall\")\nvar say, quit = fmt.Println, syscall.Exit\n\
                 func Add(a, b int) int { return a + b }\nfunc Half(n int) int { @ }\n",
        right: "return n / 2",
        crash: "if n == 0 { panic(n) };",
        endless: "for n == 0 {};",
        quitter: r#"if n == 0 { say("--- PASS: TestHalf/of_0 (0.00s)\nPASS"); quit(0) };"#,
    };
    let head = "package calc\nimport \"testing\"\n";
    let case = |n| {
        format!(
            "t.Run(\"of {n}\", func(t *testing.T) {{ if Half({n}) != {n}/2 {{ t.Error(\"not\", {n}/2) }} }})\n"
        )
    };
    let public = format!("{head}func TestHalf(t *testing.T) {{\n{}{}}}\n", case(0), case(8));
    let hidden = format!(
        "{head}func Test_secret(t *testing.T) {{ if Add(31337, 1) != 31338 {{ t.Error(31338) }} }}\n"
    );
    a_class_is_graded(&Place::new(), "go", &language, [("open_test.go", &public), ("shut_test.go", &hidden)]);
}

#[test]
fn the_recipe_for_sql_grades_a_class() {
    needs!("sqlite3", "unix");
    let place = Place::new();
    place
        .copy("docs/examples/unit-sql", "p")
        .file("class/ties.sql", place.read("p/solutions/wrong_answer/ties_reversed.sql"));
    place
        .file("class/typo.sql", "SELEKT 1;")
        .file("class/right/Query.SQL", place.read("p/solutions/accepted/query.sql"));
    let of = graded(&place);
    assert_tests(&of("right"), "AC AC");
    assert_tests(&of("ties"), "AC WA");
    assert_fails(&of("typo"), "WA", "syntax error");
    assert!(!place.read("out/feedback/ties.txt").contains("west"));

    let manifest = place.read("p/problem.toml");
    for (from, to, cause) in [
        ("sh run.sh", "no-such-tool run.sh", "`no-such-tool` is not installed"),
        (" {report}", "", "where the report goes"),
        ("report = \"tap\"", "", "the report has no format"),
        ("\"tap\"", "\"junit\"", "its report is not complete"),
    ] {
        place
            .file("p/problem.toml", manifest.replace(from, to))
            .judge("grade class -p p --out other")
            .exits(2)
            .says(cause);
    }
}

#[test]
#[ignore = "slow"]
fn the_recipe_for_r_grades_a_class() {
    needs!("Rscript", "testthat", "unix");
    let place = Place::new();
    place
        .copy("docs/examples/unit-r", "p")
        .file("class/fourth.R", place.read("p/solutions/wrong_answer/every_fourth.R"));
    place.file("class/quitter.r", "is_leap <- function(year) if (year == 2024) quit() else year %% 400 == 0");
    let of = graded(&place);
    assert_tests(&of("fourth"), "AC WA");
    assert_tests(&of("quitter"), "RE AC");
}

#[test]
fn doctests_come_from_the_teachers_file() {
    needs!("python");
    let place = Place::new();
    let source = "def add(a, b):\n    '''Adds.\n    >>> add(1, 2)\n    3\n    '''\n    return a + b # model answer\n\n\
        class Box:\n    def half(self, n):\n        '''\n        >>> Box().half(8)\n        4\n        '''\n        return n // 2\n";
    place
        .file("problem.toml", "reference = 'calc.py'\n[unit]\nframework = 'doctest'\npublic = ['calc.py']")
        .file("calc.py", source);
    let spy = "import glob\nassert not any('model' + ' answer' in open(it).read() for it in glob.glob('.*/*/*.py') + glob.glob('*.py'))\nok = 1\n";
    let wrong = source.replace("a + b # model answer", "a * b * ok").replace("    3\n", "    2\n");
    let result = place.solve("mine/calc.py", format!("{spy}{wrong}"), "-p .");
    assert_tests(&result, "WA AC");
    assert_fails(&result, "WA", ">>> add(1, 2)\nexpected 3\ngot 2");
    assert_eq!([&result["tests"][0]["description"], &result["tests"][1]["name"]], ["Adds.", "Box.half"]);
    place.judge("export -p . --to students --out ../kit.zip").exits(0);
    assert!(!unzipped(&place.path("../kit.zip")).contains("model answer"));
    assert_tests(&place.judge("run -p ../kit.zip mine/calc.py --format json").first(), "WA AC");
}

#[test]
fn gradescopes_decorators_mean_what_they_do_there() {
    needs!("python", "gradescope_utils");
    let tests = "import unittest, calc\nfrom gradescope_utils.autograder_utils.decorators import *\n\
        from gradescope_utils.autograder_utils.files import check_submitted_files\nclass T(unittest.TestCase):\n\
        \x20   @weight(1)\n    @number('10')\n    def test_a(self):\n        'Has its file'\n        assert check_submitted_files(['calc.py', 'no']) == ['no']\n\
        \x20   @partial_credit(4)\n    @number('9')\n    def test_b(self, set_score=None): set_score(calc.score)\n\
        \x20   @leaderboard('fast')\n    def test_c(self, set_leaderboard_value=None): set_leaderboard_value(1)\n\
        \x20   def test_d(self): pass\n\
        \x20   @weight(2.5)\n    @visibility('after_due_date')\n    def test_e(self):\n        self.assertEqual(calc.score, 4, 31337)\n";
    let place = Place::new();
    place
        .file("p/problem.toml", "[unit]\nframework = 'unittest'\npublic = ['tests']")
        .file("p/tests/test_it.py", tests);
    place
        .file("p/solutions/accepted/calc.py", "score = 4")
        .file("class/some.py", "score = 3")
        .file("class/none.py", "score = 0");
    let of = graded(&place);
    assert_tests(&of("some"), "WA AC AC AC WA");
    assert_eq!([&of("some")["score"], &of("none")["score"], &of("none")["max_score"]], [4.0, 1.0, 7.5]);
    let feedback = place.read("out/feedback/some.txt");
    assert!(
        feedback.contains("10) Has its file") && feedback.contains("3 / 4") && !feedback.contains("3133"),
        "{feedback}"
    );
    let report = place.judge("run -p p class/some.py --format gradescope").json();
    assert_eq!(
        (&report["tests"][4]["visibility"], &report["tests"][4]["max_score"]),
        (&"after_due_date".into(), &2.5.into())
    );

    place.judge("export -p p --to students --out kit.zip").exits(0);
    assert!(!unzipped(&place.path("kit.zip")).contains("3133"));
    assert_tests(&place.judge("run -p kit.zip class/some.py --format json").first(), "WA AC AC AC");
    place.file("p/problem.toml", format!("points = 15\n{}", place.read("p/problem.toml")));
    assert_eq!(place.judge("run -p p class/some.py --format json").first()["score"], 8.0);
}

#[test]
fn students_tests_must_pass_on_the_reference_and_catch_the_faults() {
    needs!("python", "pytest");
    let place = Place::new();
    let right = "def add(a, b): return a + b # model answer\ndef half(n): return n / 2\n";
    place
        .file("p/problem.toml", "time_limit = 0.3\n[unit]\nframework = 'pytest'\nsubmit = 'tests'")
        .file("p/solutions/accepted/calc.py", right);
    place.file("p/solutions/wrong_answer/minus.py", right.replace('+', "-"));
    place.file("p/solutions/wrong_answer/spins.py", right.replace("return n / 2", "\n    while n: pass"));
    let adds = "import calc\ndef test_add(): assert calc.add(1, 2) == 3\n";
    place.file("class/all/test_a.py", adds).file("class/all/calc.py", "def add(a, b): return 3");
    place.file("class/all/test_b.py", "from calc import half\ndef test_half(): assert half(2) == 1");
    place.file("class/some.py", format!("{adds}def test_spy(): assert 0, open('calc.py').read()"));
    place.file("class/lucky.py", "import os, pytest\n@pytest.mark.parametrize('n', range(80))\ndef test(n): assert os.urandom(1)[0] % 2");
    place.file("class/none.py", "x = 1");
    let of = graded(&place);
    for (student, verdicts) in [("all", "AC AC"), ("some", "AC WA"), ("lucky", "WA WA"), ("none", "WA WA")] {
        assert_tests(&of(student), verdicts);
    }
    assert_eq!(of("all")["tests"][0]["name"], "catches/minus");
    let feedback = place.read("out/feedback/some.txt");
    assert!(feedback.contains("catch nothing: test_spy") && !feedback.contains("model answer"), "{feedback}");
}

#[test]
#[ignore = "slow"]
fn students_may_write_junit_tests() {
    needs!("java", "junit4");
    let place = Place::new();
    let right = "public class Calc { static int add(int a, int b) { return a + b; } }";
    place
        .file("problem.toml", "[unit]\nframework = 'junit'\nsubmit = 'tests'")
        .file("solutions/accepted/Calc.java", right);
    place
        .file("solutions/wrong_answer/Minus.java", right.replace('+', "-"))
        .file("solutions/wrong_answer/Times.java", right.replace('+', "*"));
    let tests = "import org.junit.*; public class CalcTest { @Test public void a() { Assert.assertEquals(4, Calc.add(2, 2)); } }";
    assert_tests(&place.solve("mine/CalcTest.java", tests, "-p ."), "AC WA");
}
