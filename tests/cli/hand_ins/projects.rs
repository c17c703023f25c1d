//! Projects as IDEs and build tools leave them.

use super::*;
use crate::needs;

#[test]
fn java_projects() {
    needs!("java");
    let place = sum();
    jar(&place, "class/eclipse/HW/lib/kit.jar");
    let junit =
        "package hw; import org.junit.jupiter.api.Test; class AppTest { @Test void adds() { new App(); } }";
    let stray =
        "public class Tool { public static void main(String[] a) { System.out.println(\"Hello\"); } }";
    let resource = "a + b + new java.util.Scanner(App.class.getResourceAsStream(\"/zero.txt\")).nextInt()";
    let file = "Calc.add(a, b) + new java.util.Scanner(new java.io.File(\"data\\\\Zero.txt\")).nextInt()";
    let eclipse: Tree = &[
        ("HW/.classpath", "<classpath/>"),
        ("HW/.settings/org.eclipse.jdt.core.prefs", ""),
        ("HW/bin/hw/App.class", "\0stale"),
        ("HW/doc/element-list", "hw"),
        ("HW/doc/script.js", "load()"),
        ("HW/src/module-info.java", "module HW { requires org.junit.jupiter.api; }"),
        ("HW/src/hw/App.java", &java_main("package hw;", "App", "kit.Add.of(a, b)")),
        ("HW/src/hw/AppTest.java", junit),
        ("HW/src/hw/Unfinished.java", "package hw; class Unfinished { int"),
    ];
    let intellij: Tree = &[
        (".idea/misc.xml", ""),
        ("hw.iml", ""),
        ("out/production/hw/Main.class", "\0stale"),
        ("data/zero.txt", "0"),
        ("src/Main.java", &stray.replace("Tool", "Main")),
        ("src/Sum.java", &java_main("", "Sum", file)),
        (
            "src/Calc.java",
            "class Calc { static int add(int a, int b) { return a + b; } public static void main(String[] a) {} }",
        ),
    ];
    let maven: Tree = &[
        ("pom.xml", "<project><mainClass>hw.App</mainClass></project>"),
        (".mvn/wrapper/MavenWrapperDownloader.java", stray),
        ("target/generated-sources/Tool.java", stray),
        ("src/main/resources/zero.txt", "0"),
        ("src/main/java/hw/App.java", &java_main("package hw;", "App", resource)),
        ("src/main/java/hw/Demo.java", &java_main("package hw;", "Demo", "0")),
        ("src/test/java/hw/AppTest.java", junit),
    ];
    let gradle: Tree = &[
        ("settings.gradle.kts", ""),
        ("gradle/wrapper/gradle-wrapper.jar", "\0"),
        ("app/build.gradle.kts", "application { mainClass = \"hw.App\" }"),
        ("app/build/reports/tests/js/report.js", "load()"),
        ("app/src/main/java/hw/App.java", &java_main("package hw;", "App", "a + b")),
        ("app/src/test/java/hw/AppTest.java", junit),
    ];
    let class = [
        ("eclipse", "AC", eclipse),
        ("intellij", "AC", intellij),
        ("maven", "AC", maven),
        ("gradle", "AC", gradle),
    ];
    let graded = assert_class(&place, &class);
    assert!(told(&graded, "eclipse", "repairs").contains("compiled without Unfinished.java"));
    assert!(told(&graded, "intellij", "repairs").contains("took src/Sum.java for the program"));
}

#[test]
fn c_projects() {
    needs!("c", "cpp");
    let probe = "int main() { return 3; }";
    let reader = "int zero() { int n = 9; fscanf(fopen(\"../zero.txt\", \"r\"), \"%d\", &n); return n; }";
    let clion: Tree = &[
        ("hw/CMakeLists.txt", "add_executable(hw main.cpp add.c)"),
        ("hw/cmake-build-debug/CMakeCache.txt", ""),
        ("hw/cmake-build-debug/CMakeFiles/3.28/CompilerIdC/CMakeCCompilerId.c", probe),
        ("hw/cmake-build-debug/_deps/gtest/sample.cc", probe),
        ("hw/cmake-build-debug/hw", "\x7fELF\0"),
        ("hw/zero.txt", "0"),
        ("hw/add.c", C_ADD),
        ("hw/main.cpp", &c_main(&format!("{C_HEADER}\n{reader}"), "add(a, b) + zero()")),
    ];
    let visual_studio: Tree = &[
        ("HW.sln", ""),
        ("x64/Debug/HW.exe", "MZ\0"),
        ("HW/HW.vcxproj", "<ClCompile Include=\"HW.cpp\" />"),
        ("HW/stdafx.h", "#pragma once\r\n#include <SDKDDKVer.h>\r\n#include <tchar.h>\r\n"),
        ("HW/stdafx.cpp", "#include \"stdafx.h\"\r\n"),
        ("HW/Lib/add.h", C_ADD),
        (
            "HW/HW.cpp",
            &c_main("#include \"StdAfx.h\"\n#include \"lib\\Add.h\"", "add(a, b)")
                .replace("scanf", "scanf_s"),
        ),
    ];
    let vs_code: Tree = &[
        (".vscode/tasks.json", "{}"),
        ("sum.c", &c_main("#include \"C:\\Users\\Ada\\hw\\add.c\"", "add(a, b)")),
        ("add.c", C_ADD),
        ("sum.exe", "MZ\0"),
        ("tempCodeRunnerFile.c", "printf("),
    ];
    let make: Tree = &[
        ("Makefile", "CFLAGS = -Iinclude"),
        ("run.sh", "make"),
        ("include/calc/add.h", C_HEADER),
        ("program/util.c", C_ADD),
        ("src/util.c", "#include <calc/add.h>\nint unused(void) { return 0; }"),
        ("src/main.c", &c_main("#include \"calc/add.h\"", "add(a, b)")),
        ("tests/check.c", &c_main("", "0")),
    ];
    let named_as_test: Tree = &[("main.c", &c_main(C_HEADER, "add(a, b)")), ("add_test.c", C_ADD)];
    let broken: Tree = &[("main.c", &c_main(C_HEADER, "add(a, b)")), ("add.c", "int add(")];
    let class = [
        ("clion", "AC", clion),
        ("vs", "AC", visual_studio),
        ("code", "AC", vs_code),
        ("make", "AC", make),
        ("named", "AC", named_as_test),
        ("broken", "CE", broken),
    ];
    let place = sum();
    let graded = assert_class(&place, &class);
    assert!(["./Lib/add.h", "scanf_s"].iter().all(|repair| told(&graded, "vs", "repairs").contains(repair)));
    assert_eq!(place.read("out/sources/sum/make/Makefile"), "CFLAGS = -Iinclude");
    place.judge("run -p sum class/named").exits(0).says("compiled with add_test.c too");
}

#[test]
fn script_projects() {
    needs!("python", "javascript");
    let template = "def print_hi(name): print(name)\nif __name__ == '__main__': print_hi('PyCharm')";
    let adding =
        |head: &str, zero: &str| format!("{head}\nprint(add(int(input()), int(input())) + int({zero}))");
    let pycharm: Tree = &[
        (".idea/hw.iml", ""),
        ("hw_env/pyvenv.cfg", ""),
        ("hw_env/Scripts/activate_this.py", "input()"),
        ("hw_env/Lib/site-packages/pip/__main__.py", "input()"),
        ("main.py", template),
        ("data/zero.txt", "0"),
        ("src/calc/ops.py", PY_ADD),
        ("src/hw.py", &adding("from src.calc.ops import add", "open('../data/zero.txt').read()")),
        ("tests/test_hw.py", "import pytest, hw"),
    ];
    let in_its_environment: Tree = &[("pyvenv.cfg", ""), ("bin/tool.py", "input()"), ("hw.py", PY_SUM)];
    let beside = "(pathlib.Path(__file__).parent / '../zero.txt').read_text()";
    let by_its_path: Tree = &[
        ("zero.txt", "0"),
        ("test/calc.py", PY_ADD),
        ("test/hw.py", &adding("import sys, pathlib, calc; add = calc.add", beside)),
    ];
    let computed: Tree = &[
        ("levels/0.dat", "0"),
        ("log.txt", ""),
        (
            "hw.py",
            &adding(
                &format!("{PY_ADD}\nopen('log.txt', 'a').write('!')"),
                "open(f'levels/{0}' + '.dat').read()",
            ),
        ),
    ];
    let shadowing: Tree =
        &[("main.py", &format!("import random; random.seed()\n{PY_SUM}")), ("notes/random.py", "1")];
    let node: Tree = &[
        ("package.json", "{\"main\": \"app.js\"}"),
        ("node_modules/left/index.js", "process.stdin"),
        ("lib/add.js", "module.exports = (a, b) => a + b"),
        (
            "app.js",
            "console.log(require('./lib/Add')(...require('fs').readFileSync(0, 'utf8').split('\\n').map(Number)))",
        ),
    ];
    let class = [
        ("pycharm", "AC", pycharm),
        ("venv", "AC", in_its_environment),
        ("path", "AC", by_its_path),
        ("computed", "AC", computed),
        ("shadowing", "AC", shadowing),
        ("node", "AC", node),
    ];
    assert_class(&sum(), &class);
}

#[test]
fn a_guess_that_earns_nothing_is_checked_against_the_other_choices() {
    needs!("python");
    let place = sum();
    let class: [(&str, &str, Tree); 6] = [
        ("right", "AC", &[("main.py", PY_SUM), ("try.py", PY_WRONG)]),
        ("misled", "SKIP", &[("main.py", PY_WRONG), ("final.py", PY_SUM)]),
        ("unbuilt", "SKIP", &[("main.py", "input("), ("final.py", PY_SUM)]),
        ("decoy", "WA", &[("main.py", PY_WRONG), ("decoy.py", "input()"), ("old/main.py", "input(")]),
        ("binary", "CE", &[("main.py", "\x7fELF\x02\x01\x01\0\0\0")]),
        ("essay", "SKIP", &[("essay.pdf", "%PDF")]),
    ];
    assert_class(&place, &class);
    let ran = place.judge("grade class -p sum --out out --pick misled=final.py --pick unbuilt=main.py");
    ran.says("misled: - -> 100").says("unbuilt: - -> 0");
}

#[test]
fn no_name_of_a_file_turns_a_zero_into_a_judge_error() {
    needs!("python");
    let place = sum();
    place.file("sum/tests/1.files/given/a.txt", "").file("sum/tests/1.files/b.txt", "");
    let long = format!("{PY_WRONG}\n'{}/x.txt'", "y".repeat(280));
    let class: [(&str, &str, Tree); 3] = [
        ("clash", "WA", &[("a.py", PY_WRONG), ("given", ""), ("b.txt/c", ""), (".manifest", "")]),
        ("long", "WA", &[("a.py", &long), ("x.txt", "")]),
        ("renamed", "WA", &[("a.py.txt", PY_WRONG), ("a.py/x", "")]),
    ];
    assert_class(&place, &class);
}

#[test]
fn one_file_brings_what_it_names() {
    needs!("python", "cpp", "java");
    let place = sum();
    let files: Tree = &[
        ("add.cpp", C_ADD),
        ("a.cpp", &c_main("#include \"Add.cpp\"", "add(a, b)")),
        ("calc/__init__.py", "ZERO = 0"),
        ("calc/ops.py", PY_ADD),
        (
            "b.py",
            "import sys, calc.ops as ops\nfrom calc import ZERO\nprint(ops.add(int(input()), int(input())))",
        ),
        ("Calc.java", "class Calc { static int add(int a, int b) { return a + b; } }"),
        ("Other.java", "broken"),
        ("C.java", &java_main("class Other {}", "C", "Calc.add(a, b)")),
        ("d.py.txt", PY_SUM),
    ];
    write(&place, "work", files);
    place.judge("run -p sum work/a.cpp work/b.py work/C.java work/d.py.txt").exits(0);
    write(&place, "folder", &files[2..5]);
    place.judge("run -p sum folder folder/b.py").exits(0);
}

#[test]
fn a_gradescope_student_is_told_what_was_repaired_and_what_to_put_right() {
    needs!("python");
    let place = sum();
    let cases: [(Tree, i32, &str); 3] = [
        (&[("a.py.txt", PY_SUM)], 0, "renamed a.py.txt to a.py"),
        (&[("a.py", PY_SUM), ("b.py", PY_WRONG)], 2, "any of a.py, b.py could be meant"),
        (&[("a.pdf", "%PDF")], 2, "a.pdf is in no language"),
    ];
    for (number, (tree, code, told)) in cases.into_iter().enumerate() {
        write(&place, &format!("s{number}"), tree);
        let report = place.judge(&format!("run -p sum s{number} --format gradescope")).exits(code).json();
        assert!(report["output"].as_str().unwrap().contains(told), "{report:#}");
        assert!(report["score"].is_number(), "{report:#}");
        assert!(!report["output"].as_str().unwrap().contains("teacher"), "{report:#}");
    }
}

#[test]
fn a_backup_mends_no_program_and_old_habits_of_windows_do_no_harm() {
    needs!("c", "python");
    let whole = c_main("", "a + b");
    let calling = c_main("int add(int, int);", "add(a, b)");
    let turbo = "#include <conio.h>\n#include <stdio.h>\nvoid main() { printf(\"5\\n\"); getch(); }";
    assert_class(
        &sum(),
        &[
            ("misspelt", "SKIP", &[("hw.c", "int mian() {}"), ("old/hw.c", &whole)]),
            (
                "linked",
                "SKIP",
                &[
                    ("main.c", &calling),
                    ("f.c", "int ad() {}"),
                    ("old/f.c", "int add(int a, int b) { return a + b; }"),
                ],
            ),
            ("turbo", "AC", &[("a.c", turbo)]),
            ("windowed", "AC", &[("hw.pyw", "import util\nprint(5)"), ("util.py", "")]),
        ],
    );
}
