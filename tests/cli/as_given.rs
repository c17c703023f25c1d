//! What was given is what runs, a repair can only help, and no failure of ours is a student's zero.

use crate::needs;
use crate::support::*;

const NO_SORT: &str = "[[rule]]\nname = 'no-sort'\nforbid = '\\bsort'\n";

/// The problem `p`, with one test.
fn problem(input: &str, answer: &str) -> Place {
    let place = Place::new();
    place.file("p/sample1.in", input).file("p/sample1.out", answer);
    place
}

#[test]
fn no_string_is_rewritten_and_a_path_out_of_reach_is_no_zero() {
    needs!("python");
    let place = problem("", "/home/ada\n");
    for (student, source) in [
        ("prints", "import os\nprint(os.path.dirname('/home/ada/notes.txt'))"),
        ("opens", "print(open('/home/ada/notes.txt').read())"),
        ("climbs", "open('out.txt', 'w')\nprint(open('../../notes.txt').read())"),
    ] {
        place
            .file(&format!("class/{student}/a.py"), source)
            .file(&format!("class/{student}/notes.txt"), "/home/ada");
    }
    place.file("p/sample1.after/out.txt", "").file("p/sample1.files/out.txt", "");
    let of = graded_with_exit(&place, 2);
    assert_verdict(&of("prints"), "AC");
    assert_verdict(&of("climbs"), "AC");
    assert_fails(&of("opens"), "SKIP", "names /home/ada/notes.txt");
}

#[test]
fn a_source_in_an_older_encoding_runs_as_given_first_and_no_zero_rests_on_the_guess() {
    needs!("python", "c");
    let place = problem("", "£6\n");
    place
        .file("class/pound.py", b"print('\xa36')")
        .file("class/c.c", b"int main() { puts(\"\\xc2\xa3\" \"6\"); }");
    place
        .file("class/declared.py", b"# coding: cp850\nprint('\x9c6')")
        .file("class/dos.py", b"print('\x9c6')");
    place.file("class/comment.py", b"print(7) # \xa3").file("class/wide.py", b"p\0r\0i\0n\0t\0");
    let of = graded_with_exit(&place, 2);
    for student in ["pound", "c", "declared"] {
        assert_verdict(&of(student), "AC");
    }
    assert!(place.read("out/feedback/pound.txt").contains("converted pound.py from windows-1252"));
    assert!(!place.read("out/feedback/c.txt").contains("converted"));
    assert_verdict(&of("comment"), "WA");
    assert_fails(&of("dos"), "SKIP", "had to be guessed");
    assert_fails(&of("wide"), "SKIP", "saved as UTF-8");

    place.file("p/sample1.out", "6\n");
    assert_verdict(&graded_with_exit(&place, 2)("dos"), "WA");
    place.file("p/sample1.out", b"\xa36\n");
    assert_verdict(&place.solve("a.py", "print('£6')", "-p p"), "AC");
    assert_verdict(&place.solve("a.py", "print('Ł6')", "-p p"), "JE");
}

#[test]
fn a_missing_final_newline_is_named_where_it_is_the_cause() {
    needs!("c");
    let place = problem("abc", "3\n");
    let counting = |start| {
        format!("int main() {{ int n = {start}; while (getchar() != -1) n++; printf(\"%d\\n\", n); }}")
    };
    place
        .file("class/right.c", counting(0))
        .file("class/lines.c", counting(-1))
        .file("class/wrong.c", counting(5));
    let of = graded(&place);
    assert_verdict(&of("right"), "AC");
    assert!(of("lines")["tests"][0]["hint"]["text"].to_string().contains("no newline at its end"));
    assert!(of("wrong")["tests"][0]["hint"].is_null());
}

#[test]
fn a_rule_finds_code_wherever_it_stands_and_only_in_the_program() {
    needs!("python", "javascript", "c", "make");
    let place = problem("", "");
    place.file("p/problem.toml", NO_SORT);
    assert_tests(&place.solve("a.py", "f'{ {0: 0}[0] + len(sorted([])) }'", "-p p"), "AC WA");
    assert_tests(&place.solve("a.js", "[''.replace(/'/g, '')].sort()", "-p p"), "AC WA");
    assert_tests(&place.solve("a.js", "/sort/.test(`sort ${1}`)", "-p p"), "AC AC");

    place.file("p/problem.toml", format!("build = 'make'\nrun = './a'\n{NO_SORT}"));
    place.file("s/Makefile", "a: a.c\n").file("s/a.c", "int main() {}").file("s/scratch.c", "void sort() {}");
    assert_tests(&place.judge("run s -p p --format json").first(), "AC AC");
    place
        .file("s/Makefile", "a: a.c scratch.c\n")
        .file("s/a.c", "#define IT(x) so##x\nvoid f(); int main() { f(); }");
    place.file("s/scratch.c", "void sort() {} void f() {}");
    assert_tests(&place.judge("run s -p p --format json").first(), "AC WA");
}

#[test]
fn an_added_language_says_what_its_comments_are() {
    needs!("unix");
    let place = problem("", "");
    let language = "[languages.dash]\nextensions = ['dash']\nrun = ['sh', '{main}']\n";
    place.file("p/problem.toml", NO_SORT).file("judge.toml", language);
    assert_fails(&place.solve("a.dash", "# sort", "-p p -t no-sort"), "JE", "`comments`");
    place.file("judge.toml", format!("{language}comments = [['#', \"\\n\"]]"));
    assert_tests(&place.solve("a.dash", "# sort", "-p p"), "AC AC");
    assert_tests(&place.solve("a.dash", ": // ; sort", "-p p"), "AC WA");
}

#[test]
fn a_source_without_an_outline_passes_no_rule_and_stops_nobody_else() {
    needs!("python");
    let place = problem("", "1\n");
    let padding = "#".repeat(3 << 20);
    place
        .file("class/large.py", format!("print(1)\n{padding}"))
        .file("class/wrong.py", format!("print(2)\n{padding}"));
    place.file("class/small.py", "print(1)");
    let of = graded_with_exit(&place, 2);
    assert_verdict(&of("large"), "AC");
    assert_fails(&of("wrong"), "SKIP", "could not be read");
    place.file("p/problem.toml", NO_SORT);
    let of = graded_with_exit(&place, 2);
    assert_tests(&of("large"), "AC JE");
    assert_tests(&of("small"), "AC AC");
}

#[test]
fn a_compile_error_is_kept_until_the_library_that_caused_it_is_mended() {
    needs!("c");
    let place = problem("", "");
    place.file("judge.toml", "languages.c.include = ['lib']").file("lib/t.h", "int zero() { return 0 }");
    place.file("class/a.c", "#include <t.h>\nint main() { return zero(); }");
    assert_verdict(&graded(&place)("a"), "CE");
    Ran::of(place.command("grade class -p p --out out").env("JUDGE_LOG", "debug"))
        .says("the compile error of");
    place.file("lib/t.h", "int zero() { return 0; }");
    assert_verdict(&graded(&place)("a"), "AC");
}

#[test]
fn a_build_that_vanishes_is_not_the_students_crash() {
    needs!("unix");
    let place = Place::new();
    for test in 0..40 {
        place.file(&format!("p/{test}.in"), "").file(&format!("p/{test}.out"), "");
    }
    place.file("class/a.sh", "sleep 0.05");
    let mut grading =
        place.command("grade class -p p --out out -j 1").stdout(std::process::Stdio::null()).spawn().unwrap();
    let journal = place.path("out/.grading/journal");
    while !std::fs::read_to_string(&journal).is_ok_and(|saved| saved.contains("AC"))
        && grading.try_wait().unwrap().is_none()
    {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    for build in place.cache().join("builds").read_dir().unwrap() {
        let _ = std::fs::remove_file(build.unwrap().path().join("a.sh"));
    }
    grading.wait().unwrap();
    assert!(place.read("out/results.json").contains("removed from the cache"));
    assert_verdict(&graded(&place)("a"), "AC");
}
