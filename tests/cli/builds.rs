//! Languages, toolchains and the cache of builds.

use crate::needs;
use crate::support::*;

fn languages(place: &Place, table: &str) {
    place.file("judge.toml", format!("problems = '.'\n{table}"));
}

fn script(place: &Place, name: &str, text: &str) {
    // Written by another process, so that none of ours holds it open when it is run.
    place.file("../draft", text);
    Ran::of(place.program("install").args(["-D", "../draft", name])).exits(0);
}

fn with_path(place: &Place, folder: &str, arguments: &str) -> Ran {
    let path = format!("{}:{}", place.path(folder).display(), std::env::var("PATH").unwrap());
    Ran::of(place.command(arguments).env("PATH", path))
}

fn builds(place: &Place) -> Vec<std::path::PathBuf> {
    place.cache().join("builds").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn java_works_whatever_the_file_class_or_package_is_called() {
    needs!("java");
    let place = Place::with_test("", "größe\n");
    let main = "public static void main(String[] a) { System.out.println(\"größe\"); }";
    place.file("hw3.java", format!("class Helper {{}}\npublic class Totals {{ {main} }}"));
    place.file("my work-1.java", format!("package edu.school;\nclass First {{}}\nclass Second {{ {main} }}"));
    place.file(
        "two.java",
        format!("class Trial {{ public static void main(String[] a) {{}} }}\npublic class Real {{ {main} }}"),
    );
    Ran::of(place.command("run hw3.java 'my work-1.java' two.java").env("LC_ALL", "C")).exits(0);
    assert_fails(&place.solve("None.java", "class None {}", ""), "CE", "main");
}

#[test]
fn a_jvm_for_a_large_host_starts_and_one_that_cannot_is_a_judge_error() {
    needs!("java");
    let place = Place::with_test("", "1\n");
    let source = "class A { public static void main(String[] a) { System.out.println(1); } }";
    languages(&place, "languages.java.env.JAVA_TOOL_OPTIONS = '-XX:ActiveProcessorCount=64'");
    assert_verdict(&place.solve("A.java", source, "-p ."), "AC");
    languages(&place, "languages.java.env.JAVA_TOOL_OPTIONS = '-XX:+NoSuchOption'");
    assert_fails(&place.solve("A.java", source, "-p ."), "JE", "NoSuchOption");
    languages(&place, "languages.java.run = ['java', '-XX:+NoSuchOption', '-cp', '{build}', '{class}']");
    assert_fails(&place.solve("A.java", source, "-p ."), "JE", "NoSuchOption");
}

#[test]
fn python_speaks_utf8_whatever_the_users_locale() {
    needs!("python");
    let place = Place::with_test("ñ\n", "ñé\n");
    place.file("a.py", "print(input() + 'é')");
    Ran::of(place.command("run a.py").env("LC_ALL", "C").env("PYTHONIOENCODING", "ascii")).exits(0);
}

#[test]
fn a_virtual_environment_and_a_shim_lead_to_their_python() {
    needs!("python", "unix");
    let place = Place::with_test("", "1\n");
    Ran::of(place.program("python3").args(["-m", "venv", "--without-pip", "my env"])).exits(0);
    let library = place.path("my env/lib").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(library.join("site-packages/installed.py"), "ONE = 1").unwrap();
    place.file("a.py", "import json, installed; print(installed.ONE)");
    with_path(&place, "my env/bin", "run a.py -c 'python3 a.py'").exits(0);
    place.judge("run -c \"'my env/bin/python' a.py\"").exits(0);
    script(
        &place,
        "../shims/python3",
        &format!("#!/bin/sh\nexec '{}' \"$@\"", place.path("my env/bin/python").display()),
    );
    with_path(&place, "../shims", "run a.py").exits(0);
    script(&place, "../shims/python3", "#!/bin/sh\necho 'version 9 is not installed' >&2; exit 1");
    with_path(&place, "../shims", "run a.py").exits(2).says("version 9 is not installed");
}

#[test]
fn a_missing_toolchain_is_no_compile_error() {
    let place = Place::with_test("", "");
    place.file("a.cpp", "int main() {}");
    let ran = Ran::of(place.command("run a.cpp --format json").env("PATH", "/nowhere"))
        .exits(2)
        .says(if cfg!(target_os = "linux") { "apt install g++" } else { "install" });
    assert_eq!(ran.verdicts(), ["JE"]);
}

#[test]
fn a_compile_error_shows_the_compilers_message() {
    let place = Place::with_test("", "");
    let names = [
        ("c", "a.c"),
        ("cpp", "a.cpp"),
        ("rust", "a.rs"),
        ("python", "a.py"),
        ("java", "a.java"),
        ("go", "main.go"),
        ("javascript", "a.js"),
    ];
    for (_, name) in names.into_iter().filter(|it| has(it.0)) {
        assert_fails(&place.solve(name, "not a ) program", ""), "CE", name);
    }
}

#[test]
fn compiling_has_limits() {
    needs!("c");
    let place = Place::with_test("", "");
    let large = "long memo[4000000] = {7};\nint main() {}";
    assert_verdict(&place.solve("a.c", large, ""), "AC");
    languages(&place, "[languages.c]\ncompile_size_mib = 8\ncompile_memory_mib = 100");
    assert_fails(&place.solve("a.c", large, "-p ."), "CE", "limit of 8 MiB");
    let doubling: String = (1..=22).map(|n| format!("#define A{n} A{} A{}\n", n - 1, n - 1)).collect();
    assert_fails(
        &place.solve("a.c", format!("#define A0 1,\n{doubling}int a[] = {{A22}};"), "-p ."),
        "CE",
        "100 MiB of memory",
    );
}

#[test]
fn a_build_is_reused_until_anything_that_affects_it_changes() {
    needs!("c", "unix");
    let place = Place::with_test("", "1\n");
    place
        .file("a.c", "#include <stdio.h>\n#include \"lib/a.h\"\nint main() { printf(\"%d\", ONE * TIMES); }");
    place
        .file("lib/a.h", "#include \"b.h\"\n#ifndef TIMES\n#define TIMES 1\n#endif")
        .file("lib/b.h", "#define ONE 1");
    let identity = || builds(&place)[0].join("a.c").metadata().unwrap().modified().unwrap();
    place.judge("run a.c").exits(0);
    let first = identity();
    place.judge("run a.c").exits(0);
    assert_eq!((builds(&place).len(), identity()), (1, first));

    place.file("lib/b.h", "#define ONE 2").judge("run a.c").exits(1);
    place.file("lib/b.h", "#define ONE 1");
    for (times, code) in [(1, 0), (3, 1)] {
        script(
            &place,
            "../kit/bin/gcc",
            &format!(
                "#!/bin/sh\nexec {} -DTIMES={times} \"$@\"",
                which::which("gcc").unwrap().canonicalize().unwrap().display()
            ),
        );
        with_path(&place, "../kit/bin", "run a.c").exits(code);
    }
    languages(&place, "languages.c.compile = ['gcc', '-DTIMES=5', '-o', 'program', '{sources}']");
    place.judge("run -p . a.c").exits(1).says("got 5");
}

#[test]
fn concurrent_runs_share_the_cache_and_a_damaged_build_is_made_again() {
    needs!("c");
    let place = Place::with_test("", "");
    place.file("a.c", "int main() {}");
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| place.judge("run a.c").exits(0))));
    std::fs::write(builds(&place)[0].join("program"), "").unwrap();
    place.judge("run a.c").exits(0);
}

#[test]
fn the_cache_has_a_cap_and_can_be_emptied() {
    needs!("unix");
    let place = Place::with_test("", "");
    languages(&place, "cache_limit = '3MiB'");
    std::fs::create_dir(place.cache()).and_then(|()| std::fs::write(place.cache().join("mine"), "")).unwrap();
    for version in 0..5 {
        assert_verdict(&place.solve("a.sh", format!("#{version}{}", " ".repeat(1 << 20)), "-p ."), "AC");
    }
    assert_eq!(builds(&place).len(), 2);
    place.judge("clean").exits(0).says("2 MiB");
    assert!(!place.cache().join("builds").exists() && place.cache().join("mine").exists());
}

#[test]
fn a_cache_that_cannot_be_written_is_only_a_warning() {
    needs!("unix");
    let place = Place::with_test("", "");
    Ran::of(place.command("run -c true").env("JUDGE_CACHE_DIR", "/proc/closed"))
        .exits(0)
        .says("JUDGE_CACHE_DIR");
    set_mode(&place.path(""), 0o555);
    Ran::of(
        place
            .command("run -c true")
            .env_remove("JUDGE_CACHE_DIR")
            .env_remove("XDG_CACHE_HOME")
            .env("HOME", "/proc/closed"),
    )
    .exits(0);
    set_mode(&place.path(""), 0o755);
}

#[test]
#[ignore = "slow"]
fn the_precompiled_header_changes_nothing() {
    needs!("cpp", "linux");
    let place = Place::with_test("", "1\n");
    let source = |before: &str, after: &str, value: &str| {
        format!("{before}#include <bits/stdc++.h>\n{after}int main() {{ std::cout << ({value}); }}")
    };
    let is_made = || builds(&place).iter().any(|build| build.join("bits/stdc++.h.gch").exists());
    assert_verdict(&place.solve("a.cpp", source("", "", "1"), ""), "AC");
    assert!(!is_made(), "a cold run does not wait for it");
    assert_verdict(&place.solve("a.cpp", source("", "", "0 + 1"), ""), "AC");
    assert!(is_made());
    place.file("twice.cpp", source("// a comment\n", "#include <bits/stdc++.h>\n", "1"));
    place.file("macro.cpp", source("#define NDEBUG\n", "", "assert(false), 1"));
    place.file("pragma.cpp", source("#pragma pack(1)\n", "", "sizeof(std::pair<char, int>) == 5"));
    place.file("clash.cpp", source("", "double y1;\n", "1"));
    let ran = place.judge("run twice.cpp macro.cpp pragma.cpp clash.cpp --format json");
    assert_eq!(ran.verdicts(), ["AC", "AC", "AC", "CE"]);
}

#[test]
fn a_build_that_is_damaged_but_keeps_its_size_is_made_again() {
    needs!("unix");
    let place = Place::with_test("", "1\n");
    assert_verdict(&place.solve("a.sh", "echo 1", ""), "AC");
    std::fs::write(builds(&place)[0].join("a.sh"), "echo 2").unwrap();
    place.judge("run a.sh").exits(0);
}

#[test]
fn an_edited_library_is_seen_however_many_files_are_exposed() {
    needs!("c");
    let place = Place::with_test("", "1\n");
    let library = place.path("../lib");
    for number in 0..2100 {
        place.file(&format!("../lib/{number}.h"), "");
    }
    let compile = format!("compile = ['gcc', '-I{}', '-o', 'program', '{{sources}}']", library.display());
    let source = "#include <stdio.h>\n#include <z.h>\nint main() { puts(Z); }";
    for (flags, key) in
        [(format!("--expose {library:?}"), String::new()), (String::new(), format!("expose = [{library:?}]"))]
    {
        languages(&place, &format!("[languages.c]\n{compile}\n{key}"));
        for (value, verdict) in [(1, "AC"), (2, "WA")] {
            place.file("../lib/z.h", format!("#define Z \"{value}\""));
            assert_verdict(&place.solve("a.c", source, &format!("-p . {flags}")), verdict);
        }
    }
}

#[test]
fn a_change_of_javas_run_command_needs_no_cleaning() {
    needs!("java");
    let place = Place::with_test("", "1\n");
    let source = "class A { public static void main(String[] a) { System.out.println(1); } }";
    for run in ["['java', '-cp', '{build}', 'A']", "['java', '-cp', '{build}', '{class}']"] {
        languages(&place, &format!("languages.java.run = {run}"));
        assert_verdict(&place.solve("A.java", source, "-p ."), "AC");
    }
}

#[test]
fn nothing_in_a_source_makes_its_compile_error_a_judge_error() {
    needs!("c");
    let place = Place::with_test("", "");
    for words in ["Killed signal terminated program cc1", "No space left on device"] {
        let source = format!("asm(\".print \\\"gcc: fatal error: {words}\\\"\\n.err\");");
        assert_fails(&place.solve("a.c", source, ""), "CE", words);
    }
}

#[test]
fn a_custom_compile_command_is_blamed_only_if_it_fails_alike_for_all() {
    needs!("c");
    let place = Place::with_test("", "");
    let cases = [
        ("'a.c'", "int main(", "CE"),
        ("'-Dmain=start', '{sources}'", "int main(", "CE"),
        ("'-Dputs=', '{sources}'", "int main() { return 1; }", "RE"),
        ("'--no-such-flag', '{sources}'", "int main() {}", "JE"),
    ];
    for (words, source, verdict) in cases {
        languages(&place, &format!("languages.c.compile = ['gcc', '-o', 'program', {words}]"));
        assert_verdict(&place.solve("a.c", source, "-p ."), verdict);
    }
}

#[test]
fn a_compile_error_starts_at_the_first_error_and_fits() {
    needs!("c");
    let warnings = |from: usize| (from..from + 300).map(|n| format!("int *p{n} = 1;\n")).collect::<String>();
    let source = format!("{}int x = missing; /* {} */\n{}", warnings(0), "y".repeat(2000), warnings(300));
    let result = Place::with_test("", "").solve("a.c", source, "");
    let message = result["message"].as_str().unwrap();
    assert!(message.starts_with("a.c:301:9: error"), "{message}");
    assert!(message.lines().all(|line| line.len() < 300), "{message}");
}

#[test]
fn a_program_named_like_a_toolchain_is_never_run_outside_the_sandbox() {
    needs!("unix");
    let place = Place::with_test("", "1\n");
    let witness = place.path("../escaped");
    for name in ["./go", "./python3", "kit/bin/node"] {
        script(&place, name, &format!("#!/bin/sh\ntouch {witness:?} 2>/dev/null; [ $# = 0 ] && echo 1"));
        let ran = place.judge(&format!("run -c {name} --format json")).exits(0);
        assert!(!witness.exists() || ran.json()["isolation"] == "limits", "{name}");
    }
}

#[test]
fn a_runtime_lets_a_program_use_its_memory_limit() {
    needs!("java", "javascript");
    let place = Place::with_test("", "1\n");
    let java = |body: &str| {
        format!("class A {{ public static void main(String[] a) {{ {body} System.out.println(1); }} }}")
    };
    let array = java("java.util.Arrays.fill(new int[180 << 18], 1);");
    let garbage =
        java("var kept = new int[400][]; for (int i = 0; i < 4000; i++) kept[i % 400] = new int[1 << 16];");
    place.file("array.java", array).file("garbage.java", garbage).file("a.js", "console.log(1)");
    place.judge("run array.java garbage.java --time-limit 20").exits(0);
    place.judge("run array.java a.js --time-limit 20 --memory-limit 4096").exits(0);
}
