//! The test plan, and `judge generate` on it.

use crate::needs;
use crate::support::*;

const GROUPS: &str = "validator = 'valid.sh'\ngenerator = 'gen.sh'\n\
    [[group]]\nname = 'small'\npoints = 30\nvalidator_args = ['9']\ngenerate = ['gen.sh {1..2}']\n\
    [[group]]\nname = 'large'\npoints = 70\ngenerate = ['tools/big.sh -n 50']\n";

/// A problem that doubles a number, with one test by hand.
fn planned() -> Place {
    let place = Place::new();
    place.file("problem.toml", GROUPS).file("gen.sh", "echo $1").file("tools/big.sh", "echo $2");
    place.file("valid.sh", "read n; ((n <= ${1:-1000})) || { echo too large >&2; exit 1; }");
    place.file("solutions/accepted/a.sh", "read n; echo $((2 * n))");
    place.file("tests/sample/1.in", "4\n").file("tests/sample/1.out", "8\n");
    place
}

/// What `judge generate` says that it did, without the folders.
#[track_caller]
fn generate(place: &Place) -> String {
    let done = place.judge("generate").exits(0).stdout.replace('\\', "/");
    place.judge("generate --check").exits(0);
    done.replace("tests/secret/", "").replace("plan-", "").trim_end().replace('\n', ", ")
}

#[test]
fn exactly_what_is_stale_is_rebuilt() {
    needs!("unix");
    let place = planned();
    place.judge("run").exits(2).says("3 of the 3 planned tests are not there");
    place.judge("generate --check").exits(1).says("plan-gen-2.in: it has not been generated");
    assert!(!place.path("tests/secret").exists());
    assert_eq!(generate(&place), "Wrote small/gen-1.in, Wrote small/gen-2.in, Wrote large/big-n-50.in");
    assert_eq!(place.judge("run --format json").exits(0).first()["score"], 100.0);
    assert!(generate(&place).starts_with("Nothing to write"));

    place
        .file("tools/big.sh", "echo $2$2 | cut -c-3")
        .judge("verify")
        .exits(1)
        .says("its generator has changed");
    assert_eq!(generate(&place), "Wrote large/big-n-50.in");
    assert_eq!(place.read("tests/secret/large/plan-big-n-50.out"), "1010\n");
    assert!(generate(place.file("gen.sh", "echo $1 # as before")).contains("came out the same"));

    place.file("solutions/accepted/a.sh", "read n; echo $((n == 1 ? 0 : 2 * n))");
    place.judge("generate --check").exits(1).says("plan-gen-1.out: the reference");
    assert_eq!(generate(&place), "Wrote small/gen-1.out");

    place.file("problem.toml", GROUPS.replace("{1..2}", "{2..3}"));
    assert_eq!(generate(&place), "Wrote small/gen-3.in, Removed small/gen-1.in, Removed small/gen-1.out");
    std::fs::remove_file(place.path(".generated.json")).unwrap();
    assert!(generate(&place).starts_with("Nothing to write"));
    place.judge("generate --count 1").exits(0).says("generated-1-100.in");
}

#[test]
fn what_was_written_by_hand_is_never_touched() {
    needs!("unix");
    let place = planned();
    let [first, second] = [1, 2].map(|number| format!("tests/secret/small/plan-gen-{number}"));
    place
        .file(&format!("{first}.in"), "7\n")
        .judge("generate")
        .exits(2)
        .says("not replaced")
        .says("plan-gen-2.in");
    assert_eq!(place.read(&format!("{first}.in")), "7\n");
    assert!(!place.path(&format!("{first}.out")).exists());

    place.file(&format!("{second}.out"), "mine").judge("generate --check").exits(1).says("edited by hand");
    place.file("problem.toml", GROUPS.replace("{1..2}", "3")).judge("generate").exits(0).says("so it stays");
    assert_eq!([".in", ".out"].map(|end| place.read(&format!("{second}{end}"))), ["2\n", "mine"]);
    assert_eq!(place.read(&format!("{first}.out")), "14\n");
    place.judge("generate --check").exits(0);
}

#[test]
fn a_faulty_plan_names_the_call() {
    needs!("unix");
    let place = planned();
    generate(&place);
    for (call, cause) in [
        ("bash gen.sh 1", "leave out `bash`"),
        ("gen.sh 10", "too large"),
        ("gen.sh 10", "the call was `gen.sh 10`"),
        ("gem.sh 1", "did you mean `gen.sh`?"),
        ("gen.sh {1,1}", "planned twice"),
        ("gen.sh {1..999999999}", "at most 100000 tests"),
        ("gen.sh 1 > $", "no shell"),
        ("gen.sh \"1", "problem.toml:7:"),
    ] {
        place
            .file("problem.toml", GROUPS.replace("gen.sh {1..2}", call))
            .judge("generate")
            .exits(2)
            .says(cause);
    }
    assert_eq!(place.read("tests/secret/small/plan-gen-2.in"), "2\n");
    place.file("problem.toml", GROUPS.replace("{1..2}", "{3,-3}"));
    assert_eq!(generate(&place).matches("small/gen-3").count(), 2);
    place.file("../q", "10\n").judge("add small/x --input ../q").exits(2).says("too large");
    place.judge("add large/x --input ../q").exits(0);
}

#[test]
fn a_generator_may_share_a_header_and_must_repeat_itself() {
    needs!("c", "unix");
    let place = Place::new();
    place.file("problem.toml", "generate = ['gen/g.c', 'random.sh']").file("solutions/accepted/s.sh", "cat");
    place.file(
        "gen/g.c",
        "#include <stdio.h>\n#include \"../top.h\"\nint main(void) { puts(TOP); return 0; }",
    );
    place.file("top.h", "#define TOP \"7\"").file("random.sh", "od -N16 -An /dev/urandom");
    for command in ["generate", "verify"] {
        let ran = place.judge(command).exits(0).says("`random.sh` prints a different input each time");
        assert!(!ran.stderr.contains("g.c"), "{}", ran.stderr);
    }
    assert_eq!(place.read("tests/secret/plan-g.out"), "7\n");
    place.file("top.h", "#define TOP \"8\"").judge("generate --check").exits(1).says("plan-g.in");
}

#[test]
fn what_a_killed_run_wrote_is_still_known_as_generated() {
    needs!("unix");
    let place = Place::new();
    place.file("problem.toml", "generate = ['gen.sh {1..300}']").file("gen.sh", "echo $1");
    place.file("solutions/accepted/s.sh", "cat");
    let mut child = place.command("generate").stdout(std::process::Stdio::piped()).spawn().unwrap();
    let printed = std::io::BufReader::new(child.stdout.as_mut().unwrap());
    assert_eq!(std::io::BufRead::lines(printed).take(4).count(), 4);
    child.kill().and_then(|()| child.wait()).unwrap();
    place
        .file("problem.toml", "generate = ['gen.sh 1']")
        .file("gen.sh", "echo new")
        .judge("generate")
        .exits(0);
    let names = place.path("tests/secret").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| !name.to_string_lossy().starts_with('.')).count(), 2);
    assert_eq!(place.read("tests/secret/plan-gen-1.out"), "new\n");
}
