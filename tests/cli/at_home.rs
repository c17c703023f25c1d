//! What works on its author's machine works here, or gets no score. What is the student's fault is never JE.

use crate::needs;
use crate::support::*;

const C_ONE: &str = "#include <stdio.h>\nint main(void) { puts(\"1\"); return 0; }\n";

/// The problem `p`, whose one answer is 1.
fn problem(settings: &str) -> Place {
    let place = Place::new();
    place.file("p/problem.toml", settings).file("p/tests/1.in", "").file("p/tests/1.out", "1\n");
    place
}

#[test]
fn a_makefile_for_another_machine_builds_or_gets_no_score() {
    needs!("c", "make");
    let place = problem("build = 'make'\nrun = './a'");
    for (student, makefile) in [
        ("mac", "CC = clang-99\na: a.c\n"),
        ("windows", "a.exe: a.c\n\tgcc -o a.exe a.c\n"),
        ("linked", "a: a.c\n\tmkdir bin\n\tgcc -o bin/a a.c\n\tln -s bin/a a\n"),
        ("tool", "a: a.c\n\tno-such-cc -o a a.c\n"),
        ("slip", "CC = clang-99\na: a.c b.c\n"),
    ] {
        place
            .file(&format!("class/{student}/Makefile"), makefile)
            .file(&format!("class/{student}/a.c"), C_ONE);
    }
    let of = graded_with_exit(&place, 2);
    for student in ["mac", "windows", "linked"] {
        assert_verdict(&of(student), "AC");
    }
    assert_fails(&of("tool"), "SKIP", "no-such-cc");
    assert_verdict(&of("slip"), "CE");
}

#[test]
fn a_project_may_ask_for_a_newer_cmake() {
    needs!("c", "cmake", "make");
    let place = problem("build = 'cmake -B b && cmake --build b'\nrun = 'b/a'");
    place
        .file("s/CMakeLists.txt", "cmake_minimum_required(VERSION 9.1)\nproject(a C)\nadd_executable(a a.c)");
    place.file("s/a.c", C_ONE).judge("run s -p p").exits(0);
}

#[test]
fn a_missing_package_gives_no_score_and_a_misspelt_one_is_the_students() {
    needs!("python", "c");
    let place = problem("");
    place.file("class/package.py", "import no_such_package").file("class/misspelt.py", "import maths");
    place.file("class/header.c", "#include <nosuchlib.h>").file("class/studio.c", "#include <studio.h>");
    place.file("class/own.c", "#include \"mine.h\"");
    let of = graded_with_exit(&place, 2);
    assert_fails(&of("package"), "SKIP", "the library `no_such_package`");
    assert_fails(&of("header"), "SKIP", "nosuchlib.h");
    assert_eq!(["misspelt", "studio", "own"].map(|student| of(student)["score"].clone()), [0.0; 3]);
}

#[test]
fn a_script_finds_its_folder_as_it_left_it() {
    needs!("python");
    let place = problem("");
    place.file(
        "class/beside/a.py",
        "import b, pathlib\n(pathlib.Path(__file__).parent / 'log').write_text('')\nprint(1)",
    );
    place.file("class/beside/b.py", "").file("class/folder/a.py", "open('saves/log', 'w')\nprint(1)");
    std::fs::create_dir(place.path("class/folder/saves")).unwrap();
    place
        .file("class/hidden/a.py", "print(open('.one').read())")
        .file("class/hidden/.one", "1")
        .file("class/hidden/.env", "");
    for (student, import) in [("relative", ".core"), ("absolute", "calc.core")] {
        place
            .file(&format!("class/{student}/calc/__init__.py"), "")
            .file(&format!("class/{student}/calc/core.py"), "ONE = 1");
        place.file(
            &format!("class/{student}/calc/__main__.py"),
            format!("from {import} import ONE\nprint(ONE)"),
        );
    }
    let of = graded(&place);
    for student in ["beside", "folder", "hidden", "relative", "absolute"] {
        assert_verdict(&of(student), "AC");
    }
    assert!(!place.path("out/sources/p/hidden/.env").exists());
}

#[test]
fn a_go_program_may_have_packages_and_must_have_a_main() {
    needs!("go");
    let place = problem("");
    place.file("class/module/go.mod", "module example/hw\n\ngo 1.18\n");
    place.file("class/module/calc/calc.go", "package calc\nfunc One() int { return 1 }");
    place.file(
        "class/module/main.go",
        "package main\nimport (\"fmt\"; \"example/hw/calc\")\nfunc main() { fmt.Println(calc.One()) }",
    );
    place.file("class/library.go", "package hw\nfunc main() {}");
    let of = graded(&place);
    assert_verdict(&of("module"), "AC");
    assert_fails(&of("library"), "CE", "package main");
}

#[test]
fn a_courses_flags_may_refuse_our_own_program() {
    needs!("c");
    let place = problem("");
    place.file("judge.toml", "languages.c.flags = ['-Werror', '-ansi', '-Wtraditional']");
    assert_verdict(&place.solve("a.c", "int main() { return 0 }", "-p p"), "CE");
    place.file("judge.toml", "languages.c.flags = ['-no-such-flag']");
    assert_verdict(&place.solve("a.c", C_ONE, "-p p"), "JE");
}

#[test]
fn leaks_are_those_that_the_students_own_check_shows() {
    needs!("c", "make", "valgrind");
    let rule = "[[rule]]\nname = 'leaks'\nno_leaks = true";
    let place = problem(rule);
    let reachable = "#include <stdio.h>\n#include <stdlib.h>\n\
        int main(void) { int *a = malloc(4); *a = scanf(\"%d\", a); puts(\"1\"); exit(0); }";
    place.file("s/a.c", reachable).file("s/Makefile", "CFLAGS = -g\na:\n").judge("run s -p p").exits(0);
    place.file("p/problem.toml", format!("build = 'make'\nrun = './a'\n{rule}")).judge("run s -p p").exits(0);
}

#[test]
fn a_program_that_is_kept_from_a_file_gets_no_score() {
    needs!("python", "sandbox");
    let place = problem("");
    place.file("class/above.py", "open('../log.txt', 'w')\nprint(1)");
    place.file("class/missing.py", "open('log.txt')\nprint(1)");
    let of = graded_with_exit(&place, 2);
    assert_fails(&of("above"), "SKIP", "outside its working folder");
    assert_verdict(&of("missing"), "RE");
}

#[test]
fn a_test_calls_the_program_whatever_else_has_the_problems_name() {
    needs!("c", "make", "unix");
    let place = problem("");
    place.file("p/tests/1.run", "./p").file("data/a.c", C_ONE).file("data/p/notes.txt", "");
    place.judge("run data -p p").exits(0);
    place.file("p/problem.toml", "build = 'make'").file("made/p.c", C_ONE).file("made/Makefile", "p: p.c\n");
    place.judge("run made -p p").exits(0);
}
