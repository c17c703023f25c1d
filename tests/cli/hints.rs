//! Each kind of hint, end to end: a failure that must get it, and a near one that must not.

use serde_json::{Value, json};

use crate::needs;
use crate::support::*;

/// The kind and the line of each test's hint. Every test must fail.
fn hints(result: &Value) -> Value {
    let tests = result["tests"].as_array().unwrap();
    assert!(
        !tests.is_empty() && tests.iter().all(|it| it["verdict"] != "AC" && it["verdict"] != "JE"),
        "{result:#}"
    );
    tests.iter().map(|test| json!([test["hint"]["kind"], test["hint"]["line"]])).collect()
}

/// A test for each input, with an answer that no solution here prints.
fn with_inputs(inputs: &[&str]) -> Place {
    let place = Place::new();
    inputs.iter().for_each(|it| _ = place.file(&format!("{it}.in"), it).file(&format!("{it}.out"), "done"));
    place
}

#[test]
fn a_wrong_output_gets_the_hint_that_it_proves() {
    needs!("unix");
    let cases = [
        ("extra-text", "3\n", "Enter two numbers: 3\n", "Enter two numbers: 4\n"),
        ("spacing", "1 2 3\n", "1\n2\n3\n", "1\n2\n4\n"),
        ("case", "Yes\n", "YES\n", "NO\n"),
        ("precision", "3.141593\n", "3.14\n", "3.15\n"),
        ("line-order", "a\nb\nc\n", "c\na\nb\n", "c\na\na\n"),
        ("overflow", "3000000000\n", "-1294967296\n", "-1294967295\n"),
        ("invisible", "ok\n", "\x1b[32mok\x1b[0m\n", "\x1b[32mno\x1b[0m\n"),
        ("no-output", "1\n", "", "0\n"),
        ("short-output", "1\n2\n3\n", "1\n2\n", "1\n5\n"),
    ];
    let (place, mut expected) = (Place::new(), Vec::new());
    for (kind, answer, telling, near) in cases {
        for (output, kind) in [(telling, Some(kind)), (near, None)] {
            place
                .file(&format!("{}.in", expected.len()), output)
                .file(&format!("{}.out", expected.len()), answer);
            expected.push(json!([kind, null]));
        }
    }
    assert_eq!(hints(&place.solve("echo.sh", "cat", "")), json!(expected));
}

/// Reads a number, and fails on the line of that number.
const C: &str = r#"#include <stdio.h>
int deep(int n) { volatile int pad[64]; pad[0] = n; return n < 0 ? 0 : deep(n + 1) + pad[0]; }
int main(void) { volatile int n = 0, zero = 0, few[4] = {0}; if (scanf("%d", (int *)&n) != 1) return 9;
    if (n == 4) few[n * 100000000] = 1;
    if (n == 5) printf("%d", n / zero);
    if (n == 2) return deep(n);
    return 7;
}"#;

#[test]
fn a_crash_in_c_or_cpp_is_rerun_for_its_cause_and_line() {
    // GCC for Windows has no sanitizers.
    needs!("unix");
    let expected = [
        ("4", json!(["out-of-bounds", 4])),
        ("5", json!(["division-by-zero", 5])),
        ("2", json!(["stack-overflow", 2])),
        ("7", json!([null, null])),
    ];
    for name in ["c", "cpp"].into_iter().filter(|it| has(it)).map(|it| format!("sol.{it}")) {
        let place = with_inputs(&expected.each_ref().map(|it| it.0));
        // Only the runner for Linux sees how far a stack has grown.
        for (test, hint) in expected.iter().filter(|(_, hint)| hint[0] != "stack-overflow" || has("sandbox"))
        {
            let result = place.solve(&name, C, &format!("-t {test} --memory-limit 32MiB"));
            assert_eq!(hints(&result)[0], *hint, "{result:#}");
        }
    }
}

#[test]
fn a_python_trace_gives_the_cause_and_line() {
    needs!("python");
    let source = "n = int(input())\nif n == 2: [][n]\nif n == 3: n // 0\nif n == 4: int('x')\ndef f(): f()\nif n == 5: f()\n\
        import sys; sys.exit('IndexError: not a trace')";
    assert_eq!(
        hints(&with_inputs(&["2", "3", "4", "5", "7"]).solve("sol.py", source, "")),
        json!([
            ["out-of-bounds", 2],
            ["division-by-zero", 3],
            ["exception", 4],
            ["stack-overflow", 5],
            [null, null]
        ])
    );
}

#[test]
fn a_java_trace_gives_the_cause_and_line() {
    needs!("java");
    let source = "class Sol { public static void main(String[] a) { int n = new java.util.Scanner(System.in).nextInt();
        if (n == 2) a[n] = null;
        if (n == 3) n /= a.length;
        if (n == 4) Integer.parseInt(\"x\");
        System.exit(1); } }";
    assert_eq!(
        hints(&with_inputs(&["2", "3", "4", "5"]).solve("Sol.java", source, "--time-limit 10s")),
        json!([["out-of-bounds", 2], ["division-by-zero", 3], ["exception", 4], [null, null]])
    );
}

#[test]
fn a_rust_panic_gives_the_cause_and_line() {
    needs!("rust");
    let source = "fn main() { let n: usize = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
        if n == 2 { print!(\"{}\", vec![0; n - 1][n]); }
        if n == 3 { print!(\"{}\", n / std::hint::black_box(0)); }
        if n == 4 { \"x\".parse::<u8>().unwrap(); }
        std::process::exit(101); }";
    assert_eq!(
        hints(&with_inputs(&["2", "3", "4", "5"]).solve("sol.rs", source, "")),
        json!([["out-of-bounds", 2], ["division-by-zero", 3], ["exception", 4], [null, null]])
    );
}

#[test]
fn a_large_heap_is_no_stack_overflow() {
    needs!("python");
    let result = with_inputs(&["1"]).solve("sol.py", "x = b'x' * (200 << 20)", "--memory-limit 32MiB");
    assert_verdict(&result, "MLE");
    assert_eq!(hints(&result), json!([[null, null]]));
}

#[test]
fn a_missing_flush_is_told_from_a_sleep() {
    needs!("python", "unix");
    let place = with_inputs(&["1"]);
    place.file("problem.toml", "wall_limit = '1500ms'\ntime_limit = 1\n[interactor]\nsource = 'ask.sh'");
    place.file("ask.sh", "read question; echo 1");
    let unflushed = "import os\nprint('?')\nos.read(0, 1)";
    assert_eq!(hints(&place.solve("a.py", unflushed, "")), json!([["no-flush", null]]));
    needs!("sandbox");
    assert_eq!(
        hints(&place.solve("b.py", "import time\nprint('?')\ntime.sleep(9)", "")),
        json!([[null, null]])
    );
}

/// The kind and the line of the hint for a solution to a problem whose one input is one line.
fn hint_for(name: &str, source: &str) -> Value {
    hints(&Place::with_test("1\n", "2\n").solve(name, source, "--time-limit 10s"))[0].take()
}

#[test]
fn reading_past_the_end_is_named_in_each_language() {
    let java = |body: &str| {
        format!("class A {{ public static void main(String[] a) throws Exception {{\n{body} }} }}")
    };
    let scanner = java("var in = new java.util.Scanner(System.in); in.nextInt(); in.nextInt();");
    let reader = java(
        "var in = new java.io.BufferedReader(new java.io.InputStreamReader(System.in)); \
         in.readLine(); Integer.parseInt(in.readLine());",
    );
    let rust = "fn main() { let mut line = String::new();\n\
        for _ in 0..2 { line.clear(); std::io::stdin().read_line(&mut line).unwrap(); line.trim().parse::<u8>().unwrap(); } }";
    for (language, name, source) in [
        ("python", "a.py", "input()\ninput()"),
        ("python", "a.py", "from sys import stdin; stdin.readline()\nint(stdin.readline())"),
        ("python", "a.py", "from sys import stdin; stdin.readline()\na, b = stdin.readline().split()"),
        ("java", "A.java", &scanner),
        ("java", "A.java", &reader),
        ("rust", "a.rs", rust),
        ("ruby", "a.rb", "gets\ngets.split"),
    ] {
        if has(language) {
            assert_eq!(hint_for(name, source), json!(["end-of-input", 2]), "{source}");
        }
    }
}

#[test]
fn in_c_reading_past_the_end_is_told_from_reading_up_to_it() {
    needs!("c");
    let main = |body: &str| {
        format!("#include <stdio.h>\nint main() {{ int a = 0, b = 0; {body}; printf(\"%d\", a + b); }}")
    };
    assert_eq!(hint_for("a.c", &main(r#"scanf("%d%d", &a, &b)"#)), json!(["end-of-input", null]));
    for body in [r#"scanf("%d", &a)"#, r#"while (scanf("%d", &a) == 1) b += 9"#] {
        assert_eq!(hint_for("a.c", &main(body)), json!([null, null]), "{body}");
    }
}

#[test]
fn a_program_written_for_files_is_told_of_the_settings() {
    needs!("c", "python");
    let c = "#include <stdio.h>\nint main() { freopen(\"sum.out\", \"w\", stdout); puts(\"2\"); }";
    assert_eq!(hint_for("a.c", c), json!(["file-io", 2]));
    assert_eq!(hint_for("a.py", "\nprint(open('sum.in').read())"), json!(["file-io", 2]));
    let either = "import os\nif os.path.exists('sum.in'): open('sum.in')\nprint(3)";
    assert_eq!(hint_for("a.py", either), json!([null, null]));
}

#[test]
fn a_missing_return_and_a_stray_exit_code_are_named() {
    needs!("linux", "c", "cpp");
    let unused = "#include <stdio.h>\nint show(int n) { printf(\"%d\", n); }\nint main() { show(3); }";
    for name in ["a.c", "a.cpp"] {
        assert_eq!(hint_for(name, unused), json!(["warning", 2]), "{name}");
    }
    assert_eq!(hint_for("a.sh", "echo 2; exit 1"), json!(["exit-code", null]));
    assert_eq!(hint_for("a.sh", "echo 3; exit 1"), json!([null, null]));
}

#[test]
fn python_2_and_the_recursion_limit_are_named() {
    needs!("python");
    let place = Place::with_test("1\n", "2\n");
    for (source, said) in [
        ("print 2", "Python 2"),
        ("try: pass\nexcept IOError, error: pass", "Python 2"),
        ("raw_input()", "only in Python 2"),
        ("def f(n): return n and f(n - 1)\nf(5000)", "sys.setrecursionlimit"),
    ] {
        let result = place.solve("a.py", source, "").to_string();
        assert!(result.contains(said), "{result}");
    }
    assert!(!place.solve("a.py", "print(2", "").to_string().contains("Python 2"));
}

#[test]
fn formatting_is_one_group_earns_its_credit_and_names_no_setting_to_a_student() {
    needs!("unix");
    let place = Place::new();
    place.file("p/sample/1.in", "").file("p/sample/1.out", "The mean is -1.5.\n");
    place.file("p/problem.toml", "formatting_credit = 0.5");
    for (name, output) in [
        ("ann", "The mean is -1.5"),
        ("bo", "the mean is -1.5."),
        ("cy", "The mean is:  -1.5!"),
        ("di", "The mean is 1.5."),
        ("ed", "The mean is -15."),
    ] {
        place.file(&format!("class/{name}.sh"), format!("echo '{output}'"));
    }
    let result = graded(&place);
    assert_eq!(
        ["ann", "bo", "cy", "di", "ed"].map(|name| result(name)["score"].as_f64().unwrap()),
        [50.0, 50.0, 50.0, 0.0, 0.0]
    );
    assert_eq!(hints(&result("ann")), json!([["formatting", null]]));
    assert!(result("bo").to_string().contains("ignore_case"));
    let feedback = place.read("out/feedback/bo.txt");
    assert!(feedback.contains("Hint: only upper and lower case differ\n"), "{feedback}");
    place.judge("grade --out out").says("3 students are right but for their formatting").says("ann; bo; cy");
    place
        .file("p/problem.toml", "formatting_credit = 50")
        .judge("grade --out out")
        .exits(2)
        .says("problem.toml:1");
}

#[test]
fn luck_is_shown_by_experiment_and_warnings_become_hints() {
    needs!("c", "linux");
    let place = Place::new();
    place.file("p/1.in", "7 7\n").file("p/1.out", "7\n").file("p/2.in", "1 2\n").file("p/2.out", "2\n");
    for (name, body) in [
        ("lucky", "if (a > b) top = a; if (b > a) top = b;"),
        ("sound", "if (a >= b) top = a; if (b > a) top = b;"),
        ("assigns", "top = b; if (a = 9) top = a;"),
    ] {
        let start = "#include <stdio.h>\nint main(void) { int a, b, top; scanf(\"%d %d\", &a, &b);";
        place.file(&format!("class/{name}.c"), format!("{start}\n{body} printf(\"%d\", top); }}"));
    }
    place.file("class/empty.c", "// To do\n").file("class/header.c", "#include <studio.h>\nint main() {}");
    let result = graded(&place);
    // The compiler decides whether the luck holds, and either way its cause is named.
    let hint = &result("lucky")["tests"][0]["hint"];
    assert_eq!(json!([hint["kind"], hint["line"]]), json!(["undefined-behaviour", 2]));
    let is_listed = place.read("out/grades.csv").contains("by luck: `top`");
    assert_eq!(
        [is_listed, place.read("out/feedback/lucky.txt").contains("by luck")],
        [result("lucky")["verdict"] == "AC"; 2]
    );
    assert!(result("sound")["verdict"] == "AC" && !result("sound").to_string().contains("initialised"));
    assert_eq!(hints(&result("assigns"))[0], json!(["warning", 3]));
    assert_fails(&result("empty"), "CE", "is empty");
    assert_fails(&result("header"), "CE", "check its spelling");
}

#[test]
fn a_pass_by_random_numbers_is_listed() {
    needs!("python");
    let place = Place::new();
    for test in 0..20 {
        place
            .file(&format!("p/{test}.in"), test.to_string())
            .file(&format!("p/{test}.out"), (test % 2).to_string());
    }
    place.file("class/ann.py", "import random\nprint(random.randrange(2))");
    place.file("class/bo.py", "import random\nprint(int(input()) % 2 + random.randrange(1))");
    place.judge("grade class -p p --out out").exits(0).says("ann: p: a test is passed by luck");
    assert!(!place.read("out/feedback/bo.txt").contains("luck"));
}
