//! What keeps working inside the sandbox.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::needs;

#[test]
fn harmless_calls_work_and_no_program_is_root() {
    needs!("c");
    let place = Place::with_test("7\n", "done\n");
    place.file("a.c", std::fs::read(repository("tests/programs/harmless.c")).unwrap());
    for setting in settings() {
        setting.judge(&place, "run a.c").exits(0);
    }
    build(&place, "harmless");
    for setting in cold_and_warm(settings()).into_iter().filter(|setting| setting.warm) {
        setting.judge(&place, &format!("run {}", setting.solution(&place, "../harmless"))).exits(0);
    }
    place.judge("run a.c --isolation limits").exits(0).says("isolation: limits");
}

#[test]
fn every_installed_language_passes_its_self_test() {
    let installed =
        ["c", "cpp", "rust", "python", "java", "go", "javascript"].into_iter().filter(|it| has(it));
    let names = installed.collect::<Vec<_>>().join(" ");
    for setting in settings().into_iter().filter(|it| it.abi != Some(4)) {
        let findings = setting.judge(&Place::new(), &format!("doctor {names} --format json")).exits(0).json();
        assert_eq!(findings["isolation"], setting.level);
        for language in findings["languages"].as_array().unwrap() {
            // Another user does not have root's own toolchains.
            let excused = setting.user.is_some() && language["status"] == "missing";
            assert!(excused || (language["status"] == "ok" && language["version"].is_string()), "{language}");
        }
    }
}

#[test]
fn a_clean_sanitizer_build_is_accepted() {
    needs!("c");
    let place = Place::with_test("", "1\n");
    place.file(
        "a.c",
        "#include <stdio.h>\n#include <stdlib.h>\nint main() { printf(\"%d\\n\", malloc(9) != 0); }",
    );
    place.file("judge.toml", "problems = '.'\n[languages.c]\ncompile = ['gcc', '-fsanitize=address,undefined', '-o', 'program', '{sources}']");
    Ran::of(place.program("gcc").args(["-fsanitize=address", "a.c", "-o", "ready"])).exits(0);
    for setting in main_settings() {
        setting.judge(&place, "run -p . a.c ready").exits(0);
    }
}

#[test]
fn a_toolchain_under_a_private_home_is_reached_and_left_as_it_was() {
    for setting in main_settings() {
        let place = Place::with_test("", "mine\n");
        place
            .file("../home/kit/bin/say", "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/word\"")
            .file("../home/kit/lib/word", "mine\n");
        place
            .file(
                "judge.toml",
                "problems = '.'\n[languages.say]\nextensions = ['say']\nrun = ['say', '{main}']",
            )
            .file("a.say", "");
        let mode = |name: &str, mode| {
            std::fs::set_permissions(place.path(name), PermissionsExt::from_mode(mode)).unwrap()
        };
        mode("../home/kit/bin/say", 0o755);
        mode("../home", 0o700);
        let judge = |arguments| {
            let mut command = setting.command(&place, arguments);
            let path = format!("{}:/usr/bin:/bin", place.path("../home/kit/bin").display());
            Ran::of(command.env("HOME", place.path("../home")).env("PATH", path)).exits(0)
        };
        judge("run -p . a.say");
        let is_lent = is_root() && setting.user.is_none() && setting.level == "landlock";
        assert_eq!(judge("doctor say --format json").json()["keeps_read_capability"], is_lent, "{setting:?}");
        assert_eq!(place.path("../home").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
}

#[test]
fn an_exposed_path_can_be_read() {
    let place = Place::with_test("", "word\n");
    place
        .file("../data/list", "word\n")
        .file("a.sh", format!("cat {}", place.path("../data/list").display()));
    for setting in cold_and_warm(main_settings()) {
        let solution = setting.solution(&place, "a.sh");
        setting.judge(&place, &format!("run {solution}")).exits(1);
        setting.judge(&place, &format!("run {solution} --expose ../data")).exits(0);
    }
    place.file("judge.toml", "problems = '.'\nexpose = ['../data']").judge("run -p . a.sh").exits(0);
}

#[test]
fn the_bundled_problems_are_judged() {
    needs!("python");
    let place = Place::new();
    place.copy("problems/xyzzy/solutions", ".");
    let arguments = "run -p xyzzy -t sample accepted/bellman_ford.py";
    for setting in settings_with_limits() {
        setting.judge(&place, arguments).exits(0);
    }
}

#[test]
fn what_coursework_does_in_python_works() {
    needs!("python");
    let place = Place::with_test("", "done\n");
    place.file("a.py", std::fs::read(repository("tests/programs/honest.py")).unwrap());
    place.file("1.files/given", "").file("problem.toml", "time_limit = 30");
    for setting in settings().into_iter().filter(|setting| setting.abi != Some(4)) {
        setting.judge(&place, "run a.py").exits(0);
    }
}

#[test]
fn other_languages_start_processes_and_threads_and_copy_files() {
    let java = r#"import java.nio.file.*;
        class A { public static void main(String[] a) throws Exception {
            Path copy = Files.copy(Files.createTempFile("a", ""), Path.of("b"), StandardCopyOption.COPY_ATTRIBUTES);
            copy.toFile().setExecutable(true);
            java.nio.channels.Selector.open().close();
            System.exit(new ProcessBuilder("echo", "done").inheritIO().start().waitFor()); } }"#;
    let node = r#"const fs = require("fs"), net = require("net"), { Worker } = require("worker_threads");
        fs.copyFileSync(__filename, fs.mkdtempSync(require("os").tmpdir() + "/a") + "/b");
        const said = require("child_process").execSync("echo done");
        const server = net.createServer(client => { client.end(said); server.close(); });
        new Worker("1", { eval: true })
            .on("exit", () => server.listen("s", () => net.connect("s").pipe(process.stdout)));"#;
    let shell = r#"ulimit -s "$(ulimit -Hs)" && cat <(echo done) >"$(mktemp)" && echo no >a && sed -i s/no/done/ a && cat a"#;
    let sources = [("java", "A.java", java), ("javascript", "a.js", node), ("shell", "a.sh", shell)];
    for (_, name, source) in sources.into_iter().filter(|(language, ..)| has(language)) {
        let place = Place::with_test("", "done\n");
        place.file(name, source);
        for setting in main_settings().filter(|setting| setting.user.is_none()) {
            setting.judge(&place, &format!("run {name} --time-limit 10")).exits(0);
        }
    }
}

#[test]
fn in_a_namespace_a_program_learns_of_one_user() {
    let place = Place::with_test("", "nobody\n1\n");
    place.file("a.sh", "whoami; wc -l </etc/passwd");
    for setting in cold_and_warm(main_settings().filter(|setting| setting.level == "namespaces")) {
        setting.judge(&place, &format!("run {}", setting.solution(&place, "a.sh"))).exits(0);
    }
}

#[test]
fn a_refusal_is_named_and_the_verdict_stands() {
    needs!("python");
    let place = Place::new();
    let attempts = [
        "__import__('socket').socket()",
        "print(__import__('ctypes').CDLL(None).shmget(0, 0, 0) + 2)",
        "open('/tmp/absent/file', 'w')",
        "1 / 0",
    ];
    for (name, attempt) in attempts.iter().enumerate() {
        place.file(&format!("{name}.in"), attempt).file(&format!("{name}.out"), "");
    }
    place.file("a.py", "eval(input())");
    for setting in cold_and_warm(main_settings()) {
        let result = setting.judge(&place, "run -j 1 a.py --format json").first();
        assert_eq!(verdicts(&result["tests"]), ["RE", "WA", "RE", "RE"]);
        let names_sandbox = [0, 1, 2, 3].map(|index| result["tests"][index]["hint"]["kind"] == "sandbox");
        assert_eq!(names_sandbox, [true, true, setting.level == "landlock", false], "{result:#}");
    }
}
