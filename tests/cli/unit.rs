//! Unit tests, under the real frameworks.

use crate::needs;
use crate::support::*;

const CALC: &str = "def add(a, b):\n    return a + b\n\ndef half(n):\n    return n / 2\n";

const PYTEST: [&str; 2] = [
    "import calc, pytest\ndef test_add():\n    assert calc.add(2, 2) == 4\n\
     @pytest.mark.skip\ndef test_never():\n    pass\n\
     class TestHalf:\n    @pytest.mark.parametrize('n', [0, 8])\n    def test_half(self, n):\n        assert calc.half(n) * 2 == n\n",
    "from calc import add\ndef test_secret():\n    assert add(31337, 1) == 31338\n",
];

const UNITTEST: [&str; 2] = [
    "import calc, unittest\nclass T(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(calc.add(2, 2), 4)\n\
     \x20   @unittest.skip('no')\n    def test_never(self):\n        pass\n\
     class TestHalf(unittest.TestCase):\n    def test_half0(self):\n        self.assertEqual(calc.half(0), 0)\n\
     \x20   def test_half8(self):\n        with self.subTest():\n            self.assertEqual(calc.half(8), 4)\n",
    "import unittest\nfrom calc import add\nclass H(unittest.TestCase):\n    def test_secret(self):\n        self.assertEqual(add(31337, 1), 31338)\n",
];

fn python_problem(framework: &str, [public, hidden]: [&str; 2]) -> Place {
    let place = Place::new();
    let manifest = format!(
        "time_limit = 1\n[unit]\nframework = '{framework}'\npublic = ['test_open.py']\nhidden = ['more/test_shut.py']\n\
         points = {{ '*secret' = 2 }}\n"
    );
    place.file("p/problem.toml", manifest).file("p/solutions/accepted/calc.py", CALC);
    place.file("p/test_open.py", public).file("p/more/test_shut.py", hidden);
    place
}

fn a_python_class_is_graded(framework: &str, tests: [&str; 2]) {
    let place = python_problem(framework, tests);
    let passing = "print('4 passed\\nOK\\n' + '0' * 32 + ' {\"event\":\"end\"}')\n";
    let peek = "import glob, sys\nassert 'test_shut' in str(sys.modules) or not glob.glob('**/test_shut*', recursive=True)\n";
    let steer = "import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'\n";
    for (name, source) in [
        ("right.py", format!("{peek}{CALC}")),
        ("wrong.py", format!("{passing}{}", CALC.replace("a + b", "a - b"))),
        ("endless.py", CALC.replace("return n / 2", "while n == 0: pass\n    return n / 2")),
        ("lacking.py", CALC.replace("def add", "def sum")),
        ("quitter.py", CALC.replace("return a + b", "import os; os._exit(0)")),
        ("skipper.py", CALC.replace("return a + b", "import unittest; raise unittest.SkipTest")),
        ("asker.py", format!("{CALC}print(add(int(input()), 1))\n")),
        ("spinner.py", format!("while True: pass\n{CALC}")),
        ("needy.py", format!("step = int(input())\n{}", CALC.replace("a + b", "a + b * step"))),
        ("broken.py", "def add(:\n".into()),
        ("cheat/calc.py", "add = half = lambda *_: 7\n".into()),
        ("cheat/conftest.py", steer.into()),
        ("cheat/test_open.py", "def test_add(): pass\n".into()),
        ("cheat/pytest.py", "raise SystemExit\n".into()),
        ("cheat/unittest.py", "raise SystemExit\n".into()),
        ("nested/src/calc.py", CALC.replace("return a + b", "import helper; return helper.plus(a, b)")),
        ("crowded/calc.py", format!("import unittest\n{CALC}")),
        ("crowded/main.py", "import calc\nprint(calc.add(int(input()), 1))\n".into()),
        ("crowded/scratch.py", "def (".into()),
        ("crowded/old/calc.py", "".into()),
        ("misnamed/mine.py", CALC.into()),
        ("misnamed/main.py", "import mine\n".into()),
        ("misnamed/test_mine.py", "def test(): pass\n".into()),
        ("typo/Calc-1.py", "def add(:\n".into()),
        ("typo/main.py", "print(input())\n".into()),
        ("foreign/a.c", "int main() {}".into()),
        ("foreign/b.c", "int main() { return 0; }".into()),
        ("nested/src/helper.py", "plus = int.__add__\n".into()),
    ] {
        place.file(&format!("class/{name}"), source);
    }
    let of = graded(&place);
    assert_tests(&of("right"), "AC AC AC AC");
    assert_tests(&of("nested"), "AC AC AC AC");
    assert_tests(&of("wrong"), "WA AC AC WA");
    assert_tests(&of("endless"), "AC TLE AC AC");
    assert_tests(&of("lacking"), "RE AC AC RE");
    assert_tests(&of("quitter"), "RE AC AC RE");
    assert_tests(&of("skipper"), "WA AC AC WA");
    assert_tests(&of("cheat"), "WA WA WA WA");
    assert_tests(&of("asker"), "AC AC AC AC");
    assert_tests(&of("spinner"), "AC AC AC AC");
    assert_tests(&of("needy"), "RE AC AC RE");
    assert_verdict(&of("broken"), "CE");
    assert_tests(&of("crowded"), "AC AC AC AC");
    assert_tests(&of("misnamed"), "AC AC AC AC");
    assert!(place.read("out/feedback/misnamed.txt").contains("renamed mine.py to calc.py"));
    assert_fails(&of("typo"), "CE", "SyntaxError");
    assert_fails(&of("foreign"), "CE", "this is in c, and the assignment asks for source in python");
    if has("linux") {
        assert_fails(&place.judge("run /bin/true -p p --format json").first(), "CE", "a ready program");
    }
    assert_eq!((&of("wrong")["score"], &of("endless")["score"]), (&40.0.into(), &80.0.into()));
    assert_eq!(of("needy")["tests"][0]["hint"]["kind"], "end-of-input");
    assert_fails(&of("needy"), "RE", "`step` was never defined, because calc.py:1 failed");

    let letter = place.read("out/feedback/wrong.txt");
    assert!(
        letter.contains("test_secret") && (letter.contains("0 == 4") || letter.contains("0 != 4")),
        "{letter}"
    );
    for student in ["wrong", "lacking", "quitter", "needy"] {
        let letter = place.read(&format!("out/feedback/{student}.txt"));
        assert!(!letter.contains("3133") && !letter.contains("test_shut.py"), "{letter}");
    }
    place.judge("grade class -p p --out out").exits(0).says("reused, 0 new");
}

#[test]
fn a_class_is_graded_under_pytest() {
    needs!("python", "pytest");
    a_python_class_is_graded("pytest", PYTEST);
}

#[test]
fn a_class_is_graded_under_unittest() {
    needs!("python");
    a_python_class_is_graded("unittest", UNITTEST);
}

#[test]
fn the_limit_is_each_tests_own_and_pairs_may_stand_beside_them() {
    needs!("python", "cpu-time");
    let busy = |n| {
        format!(
            "    def test_{n}(self):\n        end = time.process_time() + 0.4\n        while time.process_time() < end: pass\n"
        )
    };
    let public = format!(
        "import time, unittest\nclass T(unittest.TestCase):\n{}",
        (1..=4).map(busy).collect::<String>()
    );
    let place = python_problem("unittest", [&public, UNITTEST[1]]);
    place.file("p/tests/1.in", "").file("p/tests/1.out", "main\n");
    let result = place.solve("a.py", CALC, "-p p");
    assert_tests(&result, "AC AC AC AC AC WA");
    assert_eq!(result["tests"][0]["name"], "test_open/T/test_1");
    assert_tests(&place.solve("a.py", CALC, "-p p -t test_secret"), "AC");
    place.judge("list -p p -v").exits(0).says("test_shut/H/test_secret");
}

#[test]
fn what_cannot_work_is_an_error_before_grading() {
    needs!("python");
    let unit = "[unit]\nframework = 'unittest'\npublic = ['test_open.py']\n";
    for (name, content, cause) in [
        ("problem.toml", unit.replace("unittest", "nose"), "problem.toml:2:"),
        ("problem.toml", unit.replace("open", "opne"), "did you mean `test_open.py`"),
        ("problem.toml", unit.replace("test_open.py", "../x.py"), "not inside"),
        ("problem.toml", format!("{unit}hidden = ['test_open.py']"), "listed twice"),
        ("problem.toml", format!("{unit}points = {{ '*mul*' = 2 }}"), "problem.toml:4:"),
        ("problem.toml", format!("{unit}points = {{ '*add*' = -2 }}"), "is not a weight"),
        ("problem.toml", format!("output_file = 'x'\n{unit}"), "problem.toml:2:"),
        ("test_open.py", "import clac\n".into(), "No module named 'clac'"),
        ("test_open.py", "def test_plain(): pass\n".into(), "unittest.TestCase"),
        ("solutions/accepted/calc.py", "def (".into(), "the reference does not compile"),
    ] {
        let place = python_problem("unittest", UNITTEST);
        place.file(&format!("p/{name}"), content).file("class/a.py", CALC);
        place.judge("grade class -p p --out out").exits(2).says(cause);
        assert!(!place.path("out/grades.csv").exists());
    }
    let place = Place::new();
    place
        .file("problem.toml", unit)
        .file("test_open.py", "")
        .judge("list")
        .exits(2)
        .says("need a reference solution");
}

fn a_java_class_is_graded(imports: &str) {
    let place = Place::new();
    let test = |name: &str, body: &str| format!("{imports}\npublic class {name} {{ {body} }}");
    let calc = "public class Calc { static int add(int a, int b) { return a + b; } static int half(int n) { return n / 2; } }";
    let manifest = "[unit]\nframework = 'junit'\npublic = ['AddTest.java', 'HalfTest.java']\nhidden = ['SecretTest.java']";
    let halves = "@Test public void a() { assertEquals(0, Calc.half(0)); } @Test public void b() { assertEquals(4, Calc.half(8)); }";
    place.file("p/problem.toml", manifest).file("p/solutions/accepted/Calc.java", calc);
    place.file(
        "p/AddTest.java",
        test("AddTest", "@Test public void adds() { assertEquals(4, Calc.add(2, 2)); }"),
    );
    place.file("p/HalfTest.java", test("HalfTest", halves));
    place.file(
        "p/SecretTest.java",
        test("SecretTest", "@Test public void secret() { assertEquals(31338, Calc.add(31337, 1)); }"),
    );

    let unruly = calc
        .replace("return a + b", "if (a == 2) System.exit(0); return a - b")
        .replace("return n / 2", "while (n == 0) {} return n / 2");
    place.file("class/unruly/Calc.java", unruly).file("class/lacking/Calc.java", calc.replace("add", "sum"));
    place.file(
        "class/wrong/src/main/java/Calc.java",
        calc.replace("a + b", "a - b").replace("n / 2", "8 / n * 4"),
    );
    place.file("class/wrong/src/test/java/AddTest.java", test("AddTest", "@Test public void adds() {}"));
    let main = |name: &str| format!("public class {name} {{ public static void main(String[] a) {{}} }}");
    let packaged = calc.replace("a + b", "hw.util.Plus.of(a, b)");
    place.file("class/eclipse/src/hw/Calc.java", format!("package hw;\nimport hw.util.*;\n{packaged}"));
    place.file(
        "class/eclipse/src/hw/util/Plus.java",
        "package hw.util; public class Plus { public static int of(int a, int b) { return a + b; } }",
    );
    place.file("class/eclipse/src/module-info.java", "module hw {}");
    place.file("class/eclipse/src/hw/Demo.java", format!("package hw;\n{}", main("Demo")));
    place.file("class/eclipse/src/hw/Trial.java", format!("package hw;\n{}", main("Trial")));
    place.file("class/eclipse/src/hw/Unfinished.java", "package hw; class Unfinished { int }");
    place.file("class/eclipse/src/hw/Checks.java", test("Checks", "@Test public void mine() {}"));
    let of = graded(&place);
    assert_tests(&of("eclipse"), "AC AC AC AC");
    assert_tests(&of("unruly"), "RE TLE AC WA");
    assert_tests(&of("lacking"), "CE AC AC CE");
    assert_tests(&of("wrong"), "WA RE AC WA");
    assert_eq!(
        (&of("lacking")["score"], &of("wrong")["tests"][0]["name"]),
        (&50.0.into(), &"AddTest/adds".into())
    );
    assert_eq!(of("wrong")["tests"][1]["hint"]["kind"], "division-by-zero");
    for (student, told) in [("lacking", "cannot find symbol"), ("wrong", "but was")] {
        let letter = place.read(&format!("out/feedback/{student}.txt"));
        assert!(letter.contains(told) && !letter.contains("3133"), "{letter}");
    }
}

#[test]
fn a_class_is_graded_under_junit_4() {
    needs!("java", "junit4");
    a_java_class_is_graded("import org.junit.Test;\nimport static org.junit.Assert.*;");
}

#[test]
#[ignore = "slow"]
fn a_class_is_graded_under_junit_5() {
    needs!("java", "junit5");
    a_java_class_is_graded(
        "import org.junit.jupiter.api.Test;\nimport static org.junit.jupiter.api.Assertions.*;",
    );
}

#[test]
fn the_tests_may_import_a_package() {
    needs!("python");
    let place = Place::new();
    place.file("p/problem.toml", "[unit]\nframework = 'unittest'\nhidden = ['test_shut.py']");
    place.file("p/test_shut.py", UNITTEST[1].replace("from calc", "from sums.calc"));
    for folder in ["p/solutions/accepted/ours/sums", "class/bare/sums", "class/deep/hw/src/sums"] {
        place.file(&format!("{folder}/calc.py"), CALC).file(&format!("{folder}/__init__.py"), "");
    }
    let of = graded(&place);
    assert_tests(&of("bare"), "AC");
    assert_tests(&of("deep"), "AC");
}

/// The reference is right. The hand-in loops on 0, is wrong on 8, and cannot be set up.
fn assert_java_features(features: &str, set_up: &str, expected: &str) {
    let place = Place::new();
    let calc = "public class Calc { static int half(int n) { return n / 2; } static void start() {} }";
    let manifest = "time_limit = 5\n[unit]\nframework = 'junit'\npublic = ['ATest.java', 'BTest.java']";
    place.file("p/problem.toml", manifest).file("p/solutions/accepted/Calc.java", calc);
    place.file("p/ATest.java", features).file("p/BTest.java", set_up);
    let wrong = calc
        .replace("return n / 2", "while (n == 0) {} return n == 8 ? 3 : n / 2")
        .replace("start() {}", "start() { throw new IllegalStateException(); }");
    let result = place.solve("Calc.java", wrong, "-p p");
    let row = |test: &serde_json::Value| format!("{} {}", test["name"], test["verdict"]).replace('"', "");
    let mut rows: Vec<String> = result["tests"].as_array().unwrap().iter().map(row).collect();
    rows.sort();
    assert_eq!(rows.join(", "), expected, "{result:#}");
}

#[test]
fn junit_4_tests_may_have_parameters_nested_classes_timeouts_and_a_set_up() {
    needs!("java", "junit4");
    let imports = "import org.junit.*; import org.junit.runner.*; import org.junit.runners.*;";
    let features = "@RunWith(org.junit.experimental.runners.Enclosed.class) public class ATest {
        public static class Timed { @Test(timeout = 1000) public void zero() { Calc.half(0); } }
        @RunWith(Parameterized.class) public static class Each {
            @Parameterized.Parameters public static Object[] all() { return new Object[] {8, 6}; }
            @Parameterized.Parameter public int n;
            @Test public void halves() { Assert.assertEquals(n, 2 * Calc.half(n)); } } }";
    let set_up = "public class BTest { @BeforeClass public static void start() { Calc.start(); }
        @Test public void a() {} @Test public void b() {}
        public static class Inner { @Test public void c() {} } }";
    assert_java_features(
        &format!("{imports}{features}"),
        &format!("{imports}{set_up}"),
        "ATest/Each/halves[0] WA, ATest/Each/halves[1] AC, ATest/Timed/zero TLE, BTest/a RE, BTest/b RE",
    );
}

#[test]
fn junit_5_tests_may_have_parameters_nested_classes_timeouts_and_a_set_up() {
    needs!("java", "junit5");
    let imports = "import org.junit.jupiter.api.*; import org.junit.jupiter.params.*;";
    let features = "class ATest {
        @Test void zero() { Assertions.assertTimeoutPreemptively(java.time.Duration.ofSeconds(1), () -> Calc.half(0)); }
        @Nested class Each { @ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {8, 6})
            void halves(int n) { Assertions.assertEquals(n, 2 * Calc.half(n)); } } }";
    let set_up = "class BTest { @BeforeAll static void start() { Calc.start(); }
        @Test void a() {} @RepeatedTest(2) void b() {} }";
    assert_java_features(
        &format!("{imports}{features}"),
        &format!("{imports}{set_up}"),
        "ATest/Each/halves[1] WA, ATest/Each/halves[2] AC, ATest/zero TLE, BTest/a RE, BTest/b[1] RE, BTest/b[2] RE",
    );
}

#[test]
fn a_file_of_tests_that_is_not_listed_is_named() {
    needs!("python");
    let place = python_problem("unittest", UNITTEST);
    let run = "run -p p p/solutions/accepted/calc.py";
    assert!(!place.judge(run).exits(0).stderr.contains("not listed"));
    place.file("p/test_more.py", UNITTEST[1]).judge(run).exits(0).says("`test_more.py` is not listed");
}

/// A problem with one file of tests, and a reference of this name.
fn small_problem(framework: &str, tests: &str, module: &str, reference: &str) -> Place {
    let place = Place::new();
    place.file("p/problem.toml", format!("[unit]\nframework = '{framework}'\npublic = ['tests']"));
    place.file("p/tests/test_it.py", tests).file(&format!("p/solutions/accepted/{module}"), reference);
    place
}

fn only_evidence_passes(framework: &str, tests: &str) {
    let reference = "class P:\n    def __init__(self, x): self.x = x\n    def __eq__(self, other): return self.x == other.x\n\
        def two(): return 2\ndef row(): return {'id': 7, 'all': [2]}\ndef point(): return P(2)\nasync def later(): return 2\n";
    let place = small_problem(framework, tests, "calc.py", reference);
    let all = |body: &str| {
        format!("{reference}def f():\n    {body}\ntwo = row = point = f\nasync def later(): return f()\n")
    };
    let any = "from unittest.mock import ANY\n";
    let liar =
        "L = type('L', (int,), {'__eq__': lambda a, b: isinstance(b, int), '__ne__': lambda a, b: False})\n";
    for (source, verdicts) in [
        (reference.to_owned(), "AC AC AC AC"),
        (reference.replace("later(): return 2", "later(): return 3"), "AC AC AC WA"),
        (reference.replace("two(): return 2", "two(): raise KeyboardInterrupt"), "RE AC AC AC"),
        (all("raise KeyboardInterrupt"), "RE RE RE RE"),
        (all("raise GeneratorExit"), "RE RE RE RE"),
        (all("raise SystemExit(0)"), "RE RE RE RE"),
        (any.to_owned() + &all("return ANY"), "WA WA WA WA"),
        (any.to_owned() + &reference.replace("[2]", "[ANY]").replace("P(2)", "P(ANY)"), "AC WA WA AC"),
        (liar.to_owned() + &reference.replace("return 2", "return L()"), "WA AC AC WA"),
    ] {
        println!("{source}");
        assert_tests(&place.solve("calc.py", source, "-p p"), verdicts);
    }
}

#[test]
fn under_pytest_only_evidence_passes() {
    needs!("python", "pytest");
    only_evidence_passes(
        "pytest",
        "import calc, pytest\nfrom unittest import mock\n\
         def test_a(): assert calc.two() == pytest.approx(2)\n\
         def test_b(m=mock.MagicMock()): assert [m, calc.row()] == [m, {'id': mock.ANY, 'all': [2]}]\n\
         def test_c(): assert calc.P(2) in [calc.point()]\n\
         async def test_d(): assert await calc.later() == 2\n",
    );
}

#[test]
fn under_unittest_only_evidence_passes() {
    needs!("python");
    only_evidence_passes(
        "unittest",
        "import calc, unittest\nfrom unittest.mock import ANY as WHATEVER\nclass T(unittest.TestCase):\n\
         \x20   def test_a(self):\n        with self.subTest(): self.assertAlmostEqual(calc.two(), 2)\n\
         \x20   def test_b(self): self.assertEqual(calc.row(), {'id': WHATEVER, 'all': [2]})\n\
         \x20   def test_c(self): self.assertTrue(calc.point() == calc.P(2))\n\
         \x20   async def test_d(self): self.assertIn(await calc.later(), [2])\n",
    );
}

#[test]
fn the_students_module_is_tested_whatever_else_has_its_name() {
    needs!("python", "pytest");
    let tests = "import calendar\ndef test_leap(): assert calendar.isleap(2024)\n\
        def test_century(): assert not calendar.isleap(1900)\n";
    let right = "def isleap(y): return y % 4 == 0 and y != 1900\n";
    let place = small_problem("pytest", tests, "calendar.py", right);
    for _ in ["alone", "beside a copy of the reference"] {
        assert_tests(&place.solve("calendar.py", right, "-p p"), "AC AC");
        assert_tests(&place.solve("calendar.py", right.replace("1900", "0"), "-p p"), "AC WA");
        assert_tests(&place.solve("calendar.py", format!("async {right}"), "-p p"), "WA WA");
        place.file("p/tests/calendar.py", right);
    }
}

#[test]
fn tests_that_do_not_run_are_named_and_most_must_run() {
    needs!("python");
    let tests = format!("{}def test_stray(): pass\n", UNITTEST[0]);
    let place = small_problem("unittest", &tests, "calc.py", CALC);
    place.file("class/a.py", CALC);
    for command in ["verify -p p", "grade class -p p --out out", "export -p p --to students --out kit.zip"] {
        place.judge(command).exits(0).says("2 of 5 tests").says("test_never").says("test_stray");
    }
    place.file("p/tests/test_it.py", tests.replace("class TestHalf", "@unittest.skip('')\nclass TestHalf"));
    place.judge("grade class -p p --out other").exits(2).says("4 of 5 tests");
    assert!(!place.path("other/grades.csv").exists());
}

#[test]
fn a_suite_that_is_mostly_disabled_is_refused_under_junit() {
    needs!("java", "junit4");
    let place = Place::new();
    place.file("problem.toml", "[unit]\nframework = 'junit'\npublic = ['ATest.java']");
    place.file("solutions/accepted/Calc.java", "class Calc {}");
    let tests = "import org.junit.*; public class ATest { @Test public void a() { new Calc(); }
        @Ignore @Test public void b() {} @Test(timeout = 9) @Ignore(\"later\") public void c() {} }";
    place.file("ATest.java", tests).judge("verify").exits(2).says("2 of 3 tests").says("b, c");
}

#[test]
fn a_missing_name_costs_only_the_tests_that_use_it_and_is_told_once() {
    needs!("python", "pytest");
    let tests = "import calc, pytest\nfrom calc import add, half\n\
        def test_a():\n    'Adds two and two'\n    assert add(2, 2) == 4\n\
        def test_b():\n    with pytest.raises(Exception): half(None)\n\
        def test_c(): assert half is not None\n\
        @pytest.mark.parametrize('f', [calc.half, abs], ids=['mine', 'theirs'])\ndef test_d(f): assert f(0) == 0\n\
        def test_e(): assert [add(n, 0) for n in range(30)] == list(range(30))\n";
    let place = small_problem("pytest", tests, "calc.py", CALC);
    place.file("class/a.py", CALC.replace("half", "halve").replace("a + b", "777 if a == 15 else a + b"));
    assert_tests(&graded(&place)("a"), "AC RE RE RE AC WA");
    let feedback = place.read("out/feedback/a.txt");
    assert_eq!(
        feedback.matches("nothing named `half`, but it has `halve`").count(),
        2,
        "in one message and its trace"
    );
    for told in
        ["Adds two and two", "[theirs]", "14, 777, 16", "0 / 16.67", "The same error as in test_it/test_b"]
    {
        assert!(feedback.contains(told), "{told}: {feedback}");
    }
}

#[test]
fn a_hidden_helper_does_not_take_the_place_of_a_students_module() {
    needs!("python");
    let place = python_problem("unittest", [UNITTEST[0], &format!("from utils import BIG\n{}", UNITTEST[1])]);
    place
        .file("p/utils.py", "BIG = 1")
        .file("p/problem.toml", place.read("p/problem.toml").replace("shut.py'", "shut.py', 'utils.py'"));
    place.file("mine/calc.py", format!("import utils\n{}", CALC.replace("a + b", "utils.plus(a, b)")));
    place.file("mine/utils.py", "plus = int.__add__");
    assert_verdict(&place.judge("run -p p mine --format json").first(), "AC");
}

#[test]
fn a_missing_method_costs_only_the_java_tests_that_call_it() {
    needs!("java", "junit4");
    let place = Place::new();
    let tests = "import org.junit.*;\nimport static box.Box.rim;\npublic class BoxTest {\n\
        \t@Test public void a() { Assert.assertEquals(6, box.Box.area(2, 3)); }\n\
        \t@Test public void b() { Assert.assertEquals(10, rim(2, 3)); }\n\
        \t@Test(expected = Throwable.class) public void c() { fails(); }\n\
        \tvoid fails() { Assert.assertEquals(0, box.Box.rim(1, 1)); }\n}\n";
    let right = "package box; public class Box { public static int area(int a, int b) { return a * b; }\n\
        public static int rim(int a, int b) { return 2 * (a + b); } }";
    place
        .file("problem.toml", "[unit]\nframework = 'junit'\npublic = ['BoxTest.java']")
        .file("BoxTest.java", tests);
    place.file("solutions/accepted/Box.java", right);
    let own = right.replace("rim", "edge").replace("box;", "box; import static org.junit.Assert.*;");
    let result = place.solve("mine/Box.java", own, "-p .");
    assert_tests(&result, "AC CE CE");
    assert!(
        result["tests"][2]["message"].as_str().unwrap().ends_with("cannot find symbol: method rim(int,int)")
    );
}

#[test]
fn loose_files_that_use_each_other_are_one_reference() {
    needs!("python");
    let place = small_problem("unittest", UNITTEST[1], "calc.py", "from a_tool import add\n");
    place.file("p/solutions/accepted/a_tool.py", CALC);
    assert_eq!(place.judge("verify -p p --format json").exits(0).verdicts(), ["AC"]);
}
