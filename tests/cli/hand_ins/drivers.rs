//! Hand-ins that a problem's own files are laid over.

use super::*;
use crate::needs;

#[test]
fn a_python_driver_finds_the_module_whatever_it_is_called() {
    needs!("python", "unix");
    for module in ["solution", "calc"] {
        let place = sum();
        let driver = format!(
            "# Tries a solution.\nimport math, {module}\nprint({module}.add(int(input()), int(input())))"
        );
        place.file("sum/include/python/check.py", &driver);
        let own = format!("src/{module}.py");
        let class: [(&str, &str, Tree); 10] = [
            ("word", "AC", &[("print.py", PY_ADD)]),
            ("exact", "AC", &[(&format!("{module}.py"), PY_ADD)]),
            ("clash", "AC", &[("check.py", PY_ADD)]),
            ("library", "AC", &[("math.py", PY_ADD)]),
            ("case", "AC", &[(&format!("{}.py", module.to_uppercase()), PY_ADD)]),
            (
                "nested",
                "AC",
                &[(&own, PY_ADD), ("src/check.py", &driver), ("demo.py", PY_WRONG), ("README.md", "")],
            ),
            (
                "helped",
                "AC",
                &[("hw.py", "import ops\ndef add(a, b): return ops.add(a, b)"), ("ops.py", PY_ADD)],
            ),
            (
                "versions",
                "SKIP",
                &[(&format!("v1/{module}.py"), PY_ADD), (&format!("v2/{module}.py"), "add = max")],
            ),
            ("cheat", "RE", &[("main.py", "print(5)")]),
            ("shell", "AC", &[("a.sh", "echo 5")]),
        ];
        let graded = assert_class(&place, &class);
        assert!(told(&graded, "shell", "notes").contains("a driver only for python"));
        assert_eq!(told(&graded, "word", "notes"), "[]");
    }
}

#[test]
fn a_c_driver_takes_a_header_or_a_source_with_its_own_main() {
    needs!("cpp");
    let place = sum();
    place.file("sum/include/cpp/driver.cpp", c_main("#include \"calc.h\"", "add(a, b)"));
    let with_main = format!("{C_ADD}\nint main() {{}}");
    let class: [(&str, &str, Tree); 4] = [
        ("header", "AC", &[("calc.h", C_ADD)]),
        ("misnamed", "AC", &[("Ada.h", C_ADD)]),
        ("inside", "AC", &[("include/calc.h", C_HEADER), ("src/calc.cpp", &with_main)]),
        ("beside", "AC", &[("calc.h", C_HEADER), ("add.cpp", C_ADD), ("main.cpp", &c_main("", "0"))]),
    ];
    assert_class(&place, &class);
}

#[test]
fn a_java_driver_always_starts_the_program() {
    needs!("java");
    let place = sum();
    place.file("sum/include/java/Runner.java", java_main("", "Runner", "ds.Calc.add(a, b)"));
    jar(&place, "sum/lib/kit.jar");
    let calc = |value| {
        format!(
            "package ds; public class Calc {{ public static int add(int a, int b) {{ return {value}; }} }}"
        )
    };
    let own_mains: Tree = &[
        ("src/ds/Calc.java", &calc("kit.Add.of(a, b)")),
        ("src/Main.java", &java_main("", "Main", "0")),
        ("src/Runner.java", &java_main("", "Runner", "0")),
        ("old/Calc.java", &calc("0")),
    ];
    let class: [(&str, &str, Tree); 3] = [
        ("mains", "AC", own_mains),
        ("versions", "SKIP", &[("a/Calc.java", &calc("0")), ("b/Calc.java", &calc("a + b"))]),
        ("cheat", "CE", &[("Main.java", &java_main("", "Main", "5"))]),
    ];
    assert_class(&place, &class);
}

#[test]
fn a_library_with_a_main_of_its_own_is_no_driver() {
    needs!("java");
    let place = sum();
    jar(&place, "sum/include/java/kit.jar");
    let library =
        "public class StdZero { static int get() { return 0; } public static void main(String[] a) {} }";
    place.file("sum/include/java/StdZero.java", library);
    assert_verdict(
        &place.solve("Sum.java", java_main("", "Sum", "kit.Add.of(a, b) + StdZero.get()"), "-p sum"),
        "AC",
    );
}

#[test]
fn a_backup_or_a_stub_never_passes_for_the_work() {
    needs!("python", "c");
    let place = sum();
    place.file(
        "sum/include/python/main.py",
        "from solution import add\nprint(add(int(input()), int(input())))",
    );
    place.file("sum/include/c/main.c", c_main("#include \"calc.h\"", "add(a, b)"));
    place.file("sum/include/c/calc.h", "int add(int, int);");
    let (py_stub, c_stub) = ("def add(a, b): pass", "int add(int a, int b) { return 0; }");
    let c_add = "int add(int a, int b) { return a + b; }";
    assert_class(
        &place,
        &[
            ("newer", "AC", &[("hw.py", PY_ADD), ("old/solution.py", py_stub)]),
            ("worse", "WA", &[("hw.py", py_stub), ("old/solution.py", PY_ADD)]),
            ("broken", "CE", &[("hw.py", "df add(:"), ("backup/hw.py", PY_ADD)]),
            ("stub", "SKIP", &[("solution.py", py_stub), ("mine.py", PY_ADD)]),
            (
                "package",
                "AC",
                &[("solution/__init__.py", "from .ops import add"), ("solution/ops.py", PY_ADD)],
            ),
            ("c-newer", "AC", &[("hw.c", c_add), ("old/calc.c", c_stub)]),
            ("c-stub", "SKIP", &[("mine.c", c_add), ("calc.c", c_stub)]),
        ],
    );
}
