//! `judge export --to icpc` and `--to domjudge`. Each package is read back; `.ci/problemtools` asks the format's own tool.

use serde_json::Value;

use crate::needs;
use crate::support::*;

/// Exports the problem in `p`, verifies the package, and gives each solution's name and score.
#[track_caller]
fn round_trip(place: &Place, kind: &str) -> Vec<String> {
    place.judge(&format!("export -p p --to {kind} --out p.zip")).exits(0);
    let found = place.judge("verify -p p.zip --format json").exits(0).json();
    let line = |result: &Value| format!("{} {}", result["submission"].as_str().unwrap(), result["score"]);
    found["results"].as_array().unwrap().iter().map(line).collect()
}

/// Unpacks `p.zip` into `package`.
fn unpack(place: &Place) {
    let file = std::fs::File::open(place.path("p.zip")).unwrap();
    zip::ZipArchive::new(file).unwrap().extract(place.path("package")).unwrap();
}

/// A problem in which the answer is the input.
fn echo(manifest: &str, tests: &[(&str, &str)]) -> Place {
    let place = Place::new();
    place.file("p/problem.toml", manifest).file("p/solutions/accepted/all.sh", "read n; echo $n");
    for (name, text) in tests {
        place.file(&format!("p/tests/{name}.in"), text).file(&format!("p/tests/{name}.out"), text);
    }
    place
}

#[test]
fn groups_keep_their_rules_requirements_and_constraints() {
    needs!("unix");
    let manifest = "validator = 'valid.sh'\n\
        [[group]]\nname = 'small'\npoints = 30\nscoring = 'each'\nvalidator_args = ['3']\n\
        [[group]]\nname = 'the rest'\npoints = 70\nrequires = ['small']\n";
    let tests = [
        ("sample/1", "1\n"),
        ("small/9", "1\r\n"),
        ("small/10", "2\n"),
        ("small/11", "3\n"),
        ("the rest/1", "7\n"),
    ];
    let place = echo(manifest, &tests);
    place.file("p/valid.sh", "read n; ((n <= ${1:-9}))").file("p/statement.md", "# Echo\n\nRepeat it.");
    place.file("p/solutions/wrong_answer/no 2.sh", "tr 2 0").file("p/solutions/rejected/crash.sh", "exit 1");
    for kind in ["domjudge", "icpc"] {
        let expected =
            ["accepted/all.sh 100.0", "partially_accepted/no_2.sh 20.0", "run_time_error/crash.sh 0.0"];
        assert_eq!(round_trip(&place, kind), expected);
    }
    unpack(&place);
    place.file("package/data/secret/1-small/3-11.in", "4\n");
    place.judge("verify -p package").exits(1).says("secret/1-small/3-11 is not a valid input");
    place.file("p/tests/small/11.in", "4\n").file("p/tests/small/11.out", "4\n");
    place.judge("export -p p --to icpc --out p.zip").exits(2).says("small/11 is not a valid input");
}

#[test]
fn each_protocol_is_adapted_with_its_scores() {
    needs!("python", "unix");
    let talk = "cat $1; read reply; [ $reply = $(cat $1) ]";
    for (role, protocol, script) in [
        (
            "checker",
            "testlib",
            "cmp -s $2 $3 && exit 0; grep -q 0 $2 || exit 1; echo points 0.5 >&2; exit 7".to_owned(),
        ),
        (
            "checker",
            "icpc",
            "read n; case $n in 1) ;; 0) echo 0.5 > $3/score.txt;; *) exit 43;; esac; exit 42".to_owned(),
        ),
        ("checker", "cms", "cmp -s $2 $3 && echo 1 || echo 0.5".to_owned()),
        ("interactor", "testlib", format!("{talk} || {{ echo 'partially correct (50)' >&2; exit 50; }}")),
        ("interactor", "cms", format!("{talk} && echo 1 >&2 || echo 0.5 >&2")),
        (
            "interactor",
            "cms",
            "read n <input.txt; echo $n >$2; read reply <$1; [ $reply = $n ] && echo 1 || echo 0.5"
                .to_owned(),
        ),
    ] {
        let place =
            echo(&format!("{role} = {{source = 'judge.sh', protocol = '{protocol}'}}"), &[("1", "1\n")]);
        place.file("p/judge.sh", &script).file("p/solutions/partially_accepted/half.sh", "read n; echo 0");
        let kind = if role == "checker" { "domjudge" } else { "icpc" };
        assert_eq!(
            round_trip(&place, kind),
            ["accepted/all.sh 100.0", "partially_accepted/half.sh 50.0"],
            "{script}"
        );
    }
}

#[test]
fn a_package_is_as_domjudge_reads_it() {
    needs!("python", "c", "unix");
    let group = "validator = 'v.c'\n[[group]]\nname = 'g'\npoints = 60\nscoring = 'each'\n";
    let place = echo(group, &[("g/1", "1\n"), ("g/2", "2\n")]);
    place.file("p/v.c", "int main(void) { return 0; }");
    place.file("judge.toml", "[languages.c]\nsystem_flags = ['-DTHIS_SYSTEM']");
    place
        .file("p/solutions/accepted/two/main.py", "import echo")
        .file("p/solutions/accepted/two/echo.py", "print(input())");
    round_trip(&place, "domjudge");
    unpack(&place);
    assert!(place.read("package/data/secret/1-g/2-2/testdata.yaml").contains("accept_score: 30\n"));
    assert!(!place.read("package/input_validators/validator1/build").contains("THIS_SYSTEM"));
    let mut zip = zip::ZipArchive::new(std::fs::File::open(place.path("p.zip")).unwrap()).unwrap();
    assert!(zip.by_name("submissions/accepted/two/").unwrap().is_dir());

    // A test that is rejected gives no score, and must still cost its group the points.
    let manifest =
        "checker = {source = 'c.sh', protocol = 'cms'}\n[[group]]\nname = 'g'\npoints = 60\nscoring = 'min'";
    place.file("p/problem.toml", manifest).file("p/c.sh", "cmp -s $2 $3 && echo 1 || echo 0");
    round_trip(&place, "domjudge");
    std::fs::remove_dir_all(place.path("package")).unwrap();
    unpack(&place);
    assert!(place.read("package/problem.yaml").starts_with("validation: custom\n"));
    assert!(place.read("package/data/secret/1-g/2-2/testdata.yaml").contains("adapter:share=60"));
}

#[test]
fn a_method_gets_its_driver_and_a_bundled_validator_its_twin() {
    needs!("python", "unix");
    let xyzzy = ["1 0 0 -1", "1 0 0", "-1", "0 -1", "2 5 0 0 0 -1", "1 0 1 2 -1", "1 0 00 -1", "1 0 0 -1 7"];
    let fox = ["1 2 3 4 100000000", "1 2 3 4", "1 2 3 4 5 6", "0 2 3 4 5", "1 2 3 4 100000001", "+1 2 3 4 5"];
    for (name, inputs) in [("xyzzy", &xyzzy[..]), ("fox-and-fencing", &fox)] {
        let place = Place::new();
        let function = "function = {class = 'A', method = 'f', parameters = ['string'], returns = 'int'}";
        place.file("p/problem.toml", format!("validator = 'builtin:{name}'\n{function}"));
        place.file("p/solutions/accepted/a.py", "class A:\n    def f(self, line): return 1");
        place.file("p/0.in", inputs[0]).file("p/0.out", "1");
        place.judge("export -p p --to icpc --out p.zip").exits(0).says("whole programs");
        unpack(&place);
        for (number, input) in inputs.iter().enumerate().skip(1) {
            for test in [format!("p/{number}"), format!("package/data/secret/more-{number}")] {
                place.file(&format!("{test}.in"), format!("{input}\n")).file(&format!("{test}.ans"), "1\n");
            }
        }
        for problem in ["p", "package"] {
            let found = place.judge(&format!("verify -p {problem} --format json")).exits(1).json();
            assert_eq!(found["problems"][0]["valid_inputs"], 1, "{found:#}");
            assert_verdict(&found["results"][0], "AC");
        }
    }
}

#[test]
fn a_statement_keeps_its_images_or_names_those_that_it_loses() {
    needs!("unix");
    let place = echo("", &[("1", "1\n")]);
    let links = ["./a.png", "img/b%20c.png", "<img/b c.png> 'title'", "gone.png", "../outside.png"];
    place.file("p/statement.md", links.map(|link| format!("![]({link})")).join(" "));
    place.file("p/a.png", "a").file("p/img/b c.png", "b").file("outside.png", "c");
    place.judge("export -p p --to icpc --out p.zip").exits(0).says("`gone.png`").says("`../outside.png`");
    unpack(&place);
    assert_eq!(
        place.read("package/statement/problem.en.md"),
        "![](1-a.png) ![](2-b_c.png) ![](3-b_c.png 'title') ![](gone.png) ![](../outside.png)"
    );
    assert_eq!(place.read("package/statement/1-a.png"), "a");
    assert_eq!(place.read("package/statement/2-b_c.png"), "b");
}

#[test]
fn what_cannot_be_carried_over_is_refused_by_name() {
    needs!("unix");
    let place = echo(
        "compare = 'unordered'\ninput_file = 'x'\n[[manual]]\nname = 'style'\npoints = 5",
        &[("1", "1\n")],
    );
    let export = || place.judge("export -p p --to domjudge --out p.zip").exits(2);
    place.file("p/tests/1.args", "-v");
    export().says("[[manual]], `input_file`, tests with arguments (.args), compare = \"unordered\"");
    std::fs::remove_file(place.path("p/tests/1.args")).unwrap();
    place.file("p/problem.toml", "").file("p/solutions/wrong_answer/right.sh", "cat");
    export().says("expected WA, got AC");
    assert!(!place.path("p.zip").exists());
}
