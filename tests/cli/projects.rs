//! An assignment's `languages`, `files`, `build` and `run`.

use crate::needs;
use crate::support::*;

const MAIN: &str = "#include <stdio.h>\n#include \"two.h\"\nint main(void) { printf(\"%d\\n\", two()); }\n";
const MAKEFILE: &str = "wc: wc.o two.o\n\t$(CC) -o $@ $^\n";

fn problem(settings: &str) -> Place {
    let place = Place::new();
    place.file("p/problem.toml", settings).file("p/tests/1.in", "").file("p/tests/1.out", "2\n");
    place
}

fn sources(place: &Place, folder: &str) {
    place.file(&format!("{folder}/wc.c"), MAIN).file(&format!("{folder}/two.h"), "int two(void);\n");
    place.file(&format!("{folder}/two.c"), "int two(void) { return 2; }\n");
}

#[test]
fn a_class_is_built_by_its_own_makefiles() {
    needs!("c", "make");
    let place = problem("languages = ['c']\nfiles = ['wc.c', 'Makefile']\nbuild = 'make'\nrun = './wc'");
    let with_objects = "wc: obj/wc.o obj/two.o\n\t$(CC) -o $@ $^\nobj/%.o: src/%.c\n\t$(CC) -c -o $@ $<\n";
    for (folder, name, makefile) in [
        ("plain", "Makefile", MAKEFILE.to_owned()),
        ("windows", "makefile.txt", format!("\u{feff}{}", MAKEFILE.replace('\n', "\r\n"))),
        ("canvas", "Makefile-1", MAKEFILE.to_owned()),
        ("down/hw 1", "Makefile", MAKEFILE.to_owned()),
        ("objects/src", "../Makefile", with_objects.to_owned()),
        ("stale", "Makefile", MAKEFILE.to_owned()),
        ("idle", "Makefile", "all:\n".to_owned()),
        ("misnamed", "Makefile", MAKEFILE.replace("wc:", "count:")),
        ("spaces", "Makefile", MAKEFILE.replace('\t', "    ")),
        ("without", "notes.txt", String::new()),
    ] {
        sources(&place, &format!("class/{folder}"));
        place.file(&format!("class/{folder}/{name}"), makefile);
    }
    place.file("class/down/notes.txt", "").file("class/objects/obj/wc.o", "\x7fELF\0");
    place.file("class/plain/demo.c", "#include <stdio.h>\nint main(void) { getchar(); }");
    place.file("class/stale/two.c", "int two(void) { return 3; }").file("class/stale/two.o", "");
    place.file("class/stale/wc", "#!/bin/sh\necho 2\n").file("class/idle/wc", "#!/bin/sh\necho 2\n");
    place.file("class/python.py", "print(2)");

    let of = graded(&place);
    for student in ["plain", "windows", "canvas", "down", "objects"] {
        assert_verdict(&of(student), "AC");
        place.judge(&format!("run class/{student} -p p")).exits(0);
    }
    assert_verdict(&of("stale"), "WA");
    assert_fails(&of("idle"), "CE", "the build did not make ./wc, which is what is run: it made no program");
    assert_fails(&of("misnamed"), "CE", "it made count");
    assert_fails(&of("spaces"), "CE", "missing separator");
    assert_fails(&of("without"), "CE", "Makefile was asked for, and is missing");
    assert_fails(&of("python"), "CE", "this is in python, and the assignment asks for source in c");

    place.file("p/problem.toml", "build = 'make'\nrun = './count'");
    let of = graded(&place);
    assert_verdict(&of("misnamed"), "AC");
    assert_verdict(&of("plain"), "CE");
}

#[test]
fn cmake_builds_afresh_and_a_test_may_call_any_program() {
    needs!("c", "cmake", "make");
    let place = problem("build = 'mkdir b && cd b && cmake .. && cmake --build .'\nrun = 'b/wc'");
    place.file("p/tests/2.run", "./p; b/other").file("p/tests/2.out", "2\nother\n");
    place.file("p/tests/3.run", "./b/other").file("p/tests/3.out", "other\n");
    sources(&place, "s/src");
    place.file("s/src/other.c", "#include <stdio.h>\nint main(void) { puts(\"other\"); }");
    let lists = "cmake_minimum_required(VERSION 3.10)\nproject(wc C)\nadd_library(two SHARED src/two.c)\n\
        add_executable(wc src/wc.c)\ntarget_link_libraries(wc two)\nadd_executable(other src/other.c)\n";
    place.file("s/CMakeLists.txt", lists).file("s/b/CMakeCache.txt", "").file("s/b/Makefile", "all:\n");
    assert_tests(&place.judge("run s -p p --format json").first(), "AC AC AC");
}

#[test]
fn a_build_may_take_the_sources_and_needs_no_run() {
    needs!("c", "unix");
    let place = problem("build = 'gcc -Wall -Werror -o it {sources}'");
    sources(&place, "s");
    place.judge("run s -p p").exits(0);
    place.file("s/two.c", "int two(void) { int unused; return 2; }");
    place.judge("run s -p p").exits(1).says("unused");
}

#[test]
fn files_settle_which_is_meant_and_a_missing_one_is_named() {
    needs!("python");
    let place = problem("files = ['two.py', 'README.md']");
    place.file("class/a/src/two.py", "print(2)").file("class/a/README.md", "");
    place.file("class/a/src/main.py", "import two\ninput()").file("class/a/src/two copy.py", "print(3)");
    place.file("class/b/hw.py", "print(2)");
    let of = graded(&place);
    assert_verdict(&of("a"), "AC");
    assert_verdict(&of("b"), "AC");
    assert!(!place.read("out/feedback/a.txt").contains("went on without"));
    assert!(place.read("out/feedback/b.txt").contains("went on without README.md"));

    place.file("p/problem.toml", "run = 'python3 -O second.py 2'");
    place.file("s/first.py", "input()").file("s/second.py", "import sys\nassert False\nprint(sys.argv[1])");
    place.judge("run s -p p").exits(0);
}

#[test]
fn a_setting_that_cannot_work_is_an_error_with_its_line() {
    for (setting, cause) in [
        ("languages = ['pyton']", "did you mean `python`"),
        ("files = ['../a.c']", "not the name of a file"),
        ("build = ''", "is empty"),
        ("build = 'cc \"a'", "not closed"),
        ("build = 'cc {source}'", "did you mean `{sources}`"),
        ("run = './a < x'", "no shell"),
        ("build = 'cd . && no-such-make'", " install no-such-make"),
    ] {
        if setting.contains("no-such") && !has("unix") {
            continue;
        }
        let place = problem(&format!("\n{setting}"));
        place.file("class/a.py", "print(2)");
        place.judge("grade class -p p --out out").exits(2).says(cause).says("problem.toml:2:");
        place.judge("run class/a.py -p p").exits(2).says(cause);
    }
}

#[test]
fn a_usage_message_names_the_program_as_the_assignment_does() {
    needs!("c", "python", "unix");
    let place = problem("build = 'gcc -o wc {sources}'\nrun = './wc'");
    place.file("p/tests/1.out", "./wc\n");
    place.file("a.c", "#include <stdio.h>\nint main(int n, char **words) { puts(words[0]); }");
    assert_tests(&place.judge("run a.c -p p --format json").first(), "AC");
    place.file("p/problem.toml", "").file("p/tests/1.out", "").file("p/tests/1.err", "wc.py\n");
    place.file("wc.py", "import sys; print(sys.argv[0], file=sys.stderr)");
    assert_tests(&place.judge("run wc.py -p p --format json").first(), "AC");
}
