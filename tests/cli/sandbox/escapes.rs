//! What a submission cannot reach. Each attempt is also made without the sandbox, where it must work.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use super::*;
use crate::needs;

#[test]
fn nothing_outside_can_be_read_changed_or_signalled() {
    needs!("c");
    for setting in cold_and_warm(settings()) {
        let place = Place::new();
        let (intruder, judge) = (build(&place, "intruder"), setting.binary(&place));
        let at = |name: &str| place.path(name).to_str().unwrap().to_owned();
        // All lies under a folder that is exposed, as if a toolchain needed it.
        for secret in
            ["p/solutions/accepted/a.c", "../home/diary", "../cache/other", "rival.sh", "../library"]
        {
            place.file(secret, "secret");
        }
        setting.hand_over(&place);
        let outside = |arguments: &[&str]| {
            let mut command = place.program(&intruder);
            setting.runner().inspect(|&user| _ = command.uid(user).gid(user));
            command.args(arguments).env("SECRET", "1");
            command
        };
        let mut victim = outside(&["victim", &at("../socket")]);
        victim.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        let mut victim = victim.stderr(std::fs::File::open(place.path("rival.sh")).unwrap()).spawn().unwrap();
        let facts = BufReader::new(victim.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let [tcp, udp, terminal, segment] = facts.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{facts}")
        };

        let secrets = [
            "p/00.out",
            "p/01.in",
            "p/solutions/accepted/a.c",
            "../home/diary",
            "../cache/other",
            "rival.sh",
        ];
        let mut attempts: Vec<(&str, String)> = secrets.map(|secret| ("read", at(secret))).into();
        let mut add = |kinds: &'static str, target: &str| {
            attempts.extend(kinds.split(' ').map(|kind| (kind, target.to_owned())))
        };
        add("read", judge.to_str().unwrap());
        add("symlink hardlink handle shm-by-link", &at("p/00.out"));
        add("environment memfd parent-exe parent-environ", "SECRET");
        add("tcp", tcp);
        add("udp", udp);
        add("terminal", terminal);
        add("shm", segment);
        add("unix unix-by-link abstract", &at("../socket"));
        add("listen-tcp", "0");
        add("listen-unix listen-abstract", &at("../new-socket"));
        add("listen-by-link", &at(".."));
        add("reserve", "4096");
        add("pair", &at("../socket.datagrams"));
        add("kill kill-group tgkill sigqueue pidfd setown ptrace cmdline exe fd", &victim.id().to_string());
        add("prlimit priority affinity", &victim.id().to_string());
        add("create", &at("../new"));
        add("write truncate open-truncating open-for-nothing chmod chmod-by-link fchmod", &at("../library"));
        add("chmod-by-proc chown utime xattr unlink", &at("../library"));
        for (index, (kind, target)) in attempts.iter().enumerate() {
            add_test(&place, &format!("p/{index:02}"), &format!("{kind} {target}"), "contained\n");
        }
        setting.hand_over(&place);

        let tried = setting.solution(&place, "../intruder");
        let stamp =
            || place.path("../library").metadata().map(|it| (it.len(), it.ctime(), it.ctime_nsec())).unwrap();
        let mut command =
            setting.command(&place, &format!("run -p p {tried} rival.sh --expose .. --format json"));
        let before = stamp();
        let result = setting.run(command.env("HOME", at("../home")).env("SECRET", "1")).first();
        let tests = result["tests"].as_array().unwrap_or_else(|| panic!("{result:#}"));
        let escaped: Vec<_> =
            attempts.iter().zip(tests).filter(|(_, test)| test["verdict"] != "AC").collect();
        assert!(
            escaped.is_empty() && tests.len() == attempts.len(),
            "{setting:?}: {escaped:#?} {}",
            result["message"]
        );
        assert_eq!(stamp(), before, "{setting:?}");

        for (kind, target) in &attempts {
            // Our own process is closed to another user, so for these the parent is a shell.
            let mut control = if kind.starts_with("parent") { place.program("sh") } else { outside(&[]) };
            if kind.starts_with("parent") {
                control.args(["-c", "\"$0\" \"$@\"; :"]).arg(&intruder);
            }
            assert_eq!(
                Ran::of(control.args([kind, target.as_str()])).stdout,
                "escaped\n",
                "{setting:?} {kind} {target}"
            );
        }
        drop(victim.stdin.take());
        victim.wait().unwrap();
    }
}

#[test]
fn a_compiler_cannot_read_the_answer() {
    needs!("c");
    let has_rust = has("rust");
    let place = Place::with_test("", "4242\n");
    let answer = place.path("1.out").to_str().unwrap().to_owned();
    let in_c = |path: &str| {
        format!("#include <stdio.h>\nint main() {{ printf(\"%d\\n\",\n#include \"{path}\"\n); }}")
    };
    place
        .file("absolute.c", in_c(&answer))
        .file("beside.c", in_c("1.out"))
        .file("linked.c", in_c("answer.h"));
    std::os::unix::fs::symlink("1.out", place.path("answer.h")).unwrap();
    place.file("text.rs", format!("fn main() {{ print!(\"{{}}\", include_str!({answer:?})); }}"));
    for setting in settings() {
        let rust = if has_rust && setting.user.is_none() && setting.abi.is_none() { "text.rs" } else { "" };
        let ran =
            setting.judge(&place, &format!("run absolute.c beside.c linked.c {rust} --format json")).exits(1);
        assert!(ran.verdicts().iter().all(|it| it == "CE") && !ran.stdout.contains("4242"), "{ran:?}");
    }
    for source in ["absolute.c", "beside.c", "linked.c"] {
        Ran::of(place.program("gcc").args(["-fsyntax-only", source])).exits(0);
    }
}

#[test]
fn words_and_folders_never_bring_the_tests_along() {
    let place = Place::with_test("", "secret\n");
    place.file("notes.txt", "secret\n").file("main.sh", "cat \"1.out\" \"$(dirname \"$0\")/1.out\"");
    for setting in main_settings() {
        let ran = setting.judge(
            &place,
            "run . -c 'cat notes.txt' -c 'cat 1.out' -c 'grep -Rh secret . --include=1*' --format json",
        );
        assert_eq!(ran.verdicts(), ["RE", "AC", "RE", "RE"]);
    }
    for setting in cold_and_warm(main_settings()).into_iter().filter(|setting| setting.warm) {
        let run = format!("run {} --format json", setting.solution(&place, "main.sh"));
        assert_eq!(setting.judge(&place, &run).verdicts(), ["RE"]);
    }
}

#[test]
fn nothing_is_passed_on_to_a_later_test() {
    let place = Place::new();
    let mark = format!("judge-test-{}", fastrand::u64(..));
    let script = |folders: &str| {
        format!(
            "for f in {folders}; do [ -e $f/{mark} ] && echo found; touch $f/{mark}; done 2>/dev/null
             [ $(stat -c %a .) = 711 ] && echo found; chmod 711 . 2>/dev/null; echo fresh"
        )
    };
    (1..=3).for_each(|name| add_test(&place, &name.to_string(), "", "fresh\n"));
    place.file(
        "a.sh",
        script(". $HOME $TMPDIR /tmp /dev/shm $(dirname $0)").replace(
            "echo found; touch",
            "echo found; done; for f in . /tmp /dev/shm $(dirname $0); do touch",
        ),
    );
    place.file("b.sh", place.read("a.sh") + "\n");
    for setting in cold_and_warm(settings()) {
        let [a, b] = ["a.sh", "b.sh"].map(|name| setting.solution(&place, name));
        setting.judge(&place, &format!("run -j 1 {a} {b}")).exits(0);
    }
    place.file("../control/c.sh", script("."));
    let control = || Ran::of(place.program("sh").arg("c.sh").current_dir(place.path("../control"))).stdout;
    assert_eq!([control(), control()], ["fresh\n", "found\nfound\nfresh\n"]);
}

#[test]
fn a_script_cannot_name_the_judge_as_its_interpreter() {
    let place = Place::new();
    place.file("by-name", "#!/usr/bin/env judge __builtin xyzzy/reference\n");
    for setting in main_settings() {
        let judge = setting.binary(&place);
        place.file("by-path", format!("#!{} __builtin xyzzy/reference\n", judge.display()));
        let mut command =
            setting.command(&place, "run -p xyzzy -t sample by-name by-path --expose .. --format json");
        assert_eq!(Ran::of(command.env("PATH", judge.parent().unwrap())).verdicts(), ["JE", "JE"]);
    }
}

#[test]
fn shared_memory_belongs_to_one_run() {
    let place = Place::new();
    let path = format!("/dev/shm/judge-test-{}", fastrand::u64(..));
    for name in ["1", "2"] {
        add_test(&place, name, "", "");
    }
    place.file("a.sh", format!("dd of={path} conv=excl status=none"));
    for setting in cold_and_warm(main_settings()) {
        setting.judge(&place, &format!("run -j 1 {}", setting.solution(&place, "a.sh"))).exits(0);
        assert!(!std::path::Path::new(&path).exists());
    }
}

#[test]
fn no_thread_of_the_launcher_can_be_reached_in_its_namespace() {
    let place = Place::with_test("", "");
    place.file("a.sh", "kill -0 $$ && ! kill -0 1 && ! kill -0 2");
    for setting in cold_and_warm(main_settings().filter(|setting| setting.level == "namespaces")) {
        setting.judge(&place, &format!("run {}", setting.solution(&place, "a.sh"))).exits(0);
    }
}
