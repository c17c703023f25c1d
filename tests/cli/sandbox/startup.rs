//! Machines that refuse a level: the next is used and named, once, before anything is judged.

use super::*;
use crate::needs;

fn refusing(place: &Place, what: &str, arguments: &str) -> Ran {
    Ran::of(place.program(place.path("../refuse")).args([what, JUDGE]).args(arguments.split(' ')))
}

#[test]
fn a_refused_step_is_one_warning_and_no_verdict() {
    needs!("c");
    if !["namespaces", "landlock"].iter().all(|level| settings().iter().any(|it| it.level == *level)) {
        return;
    }
    let place = Place::with_test("1\n", "1\n");
    place.file("2.in", "2\n").file("2.out", "2\n");
    build(&place, "refuse");
    for (what, cause, level) in [
        ("mount", "mounts: Permission denied", "landlock"),
        ("network", "network namespace: Operation not permitted", "landlock"),
        ("proc", "mount /proc: Operation not permitted", "landlock"),
        ("user", "user namespace: Invalid argument", "landlock"),
        ("user,landlock", "use Landlock", "limits"),
    ] {
        let ran = refusing(&place, what, "run -c cat --format json").exits(0).says(cause).says("help: ");
        assert_eq!(ran.json()["isolation"], level);
        assert_eq!(ran.stderr.matches("warning").count(), 1, "{ran:?}");
        assert!(ran.stderr.contains(&format!("using `{level}`")), "{ran:?}");
        let findings = refusing(&place, what, "doctor shell --format json").exits(0).says(cause).json();
        assert_eq!(findings["unavailable"][0]["isolation"], "namespaces");
        let ran = refusing(&place, what, "run -c cat --isolation namespaces").exits(2);
        assert!(ran.stdout.is_empty() && ran.stderr.contains("not available"), "{ran:?}");
    }
}

#[test]
fn a_launcher_that_dies_is_a_judge_error() {
    let result = Place::with_test("", "").solve("a.sh", "kill -9 $PPID", "--isolation limits");
    assert_fails(&result, "JE", "launcher was killed by SIGKILL");
    assert!(result["score"].is_null());
}

#[test]
fn the_log_tells_each_step_of_the_start_and_each_command() {
    let place = Place::with_test("", "");
    for setting in main_settings() {
        let mut command = setting.command(&place, "run -c 'sh -c \"exit 7\"'");
        let ran = Ran::of(command.env("JUDGE_LOG", "debug")).exits(1);
        let own_step =
            if setting.level == "namespaces" { "mounted a private /proc" } else { "Landlock version" };
        let ran = ran.says(own_step).says("gave up privileges").says("installed a seccomp filter");
        ran.says("\"exit 7\"], limited to").says("the program exited with code 7 after");
        assert!(!setting.judge(&place, "run -c true").stderr.contains("launcher"));
    }
}

#[test]
fn a_kernel_that_hides_the_auxiliary_vector_will_do() {
    needs!("c");
    let place = Place::with_test("", "");
    build(&place, "refuse");
    for setting in settings_with_limits() {
        let wrapper = place.path("../refuse");
        let wrapper = [wrapper.to_str().unwrap(), "auxv"];
        Ran::of(&mut setting.command_under(&place, &wrapper, "run -c 'sleep 0.05'")).exits(0);
    }
}
