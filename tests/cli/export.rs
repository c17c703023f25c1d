//! `judge export`: a kit for students, and an autograder for Gradescope.

use std::io::Read;

use crate::needs;
use crate::support::*;

const SECRET: &str = "TOPSECRET";

/// Each member's name, and then its text.
pub fn everything_in(place: &Place, zip: &str) -> String {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(place.path(zip)).unwrap()).unwrap();
    let mut all = String::new();
    for index in 0..archive.len() {
        let mut member = archive.by_index(index).unwrap();
        all += &format!("\n== {}\n", member.enclosed_name().unwrap().display());
        member.read_to_string(&mut all).unwrap();
    }
    all
}

fn echo() -> Place {
    let place = Place::new();
    let manifest = format!("# {SECRET}\ngenerator = 'gen.sh'\n[[group]]\nname = '{SECRET}'\npoints = 8\n");
    place.file("judge.toml", "[defaults]\nignore_case = true\n");
    for (name, text) in [
        ("problem.toml", &*manifest),
        ("gen.sh", SECRET),
        ("notes.txt", SECRET),
        ("statement.md", "Say it again."),
        ("starter/echo.sh", "# Begin here"),
        ("solutions/accepted/a.sh", &format!("cat \"$@\" # {SECRET}")),
        (&format!("tests/{SECRET}/1.in"), SECRET),
        (&format!("tests/{SECRET}/1.out"), SECRET),
        ("tests/sample/1.in", "hello\n"),
        ("tests/sample/1.out", "HELLO\n"),
        ("tests/sample/2.run", "./echo tests/sample/data.text"),
        ("tests/sample/data.text", "again\n"),
        ("tests/sample/2.out", "again\n"),
        ("tests/sample/2.rc", "0"),
    ] {
        place.file(&format!("problems/echo/{name}"), text);
    }
    place
}

#[test]
fn a_kit_holds_nothing_secret_and_judges_as_the_problem_does() {
    needs!("unix");
    let place = echo();
    place.judge("export -p echo --to students --out kit.zip").exits(0);
    let all = everything_in(&place, "kit.zip");
    assert!(!all.contains(SECRET) && all.contains("Say it again.") && all.contains("Begin here"), "{all}");

    let home = Place::new();
    home.file("kit.zip", std::fs::read(place.path("kit.zip")).unwrap());
    assert_eq!(verdicts(&home.solve("a.sh", "cat \"$@\"", "-p kit.zip")["tests"]), ["AC", "AC"]);
    assert_eq!(verdicts(&home.solve("a.sh", "cat \"$@\"; exit $#", "-p kit.zip")["tests"]), ["AC", "WA"]);
}

#[test]
fn a_kit_of_unit_tests_needs_no_reference() {
    needs!("python", "pytest");
    let place = Place::new();
    place.copy("docs/examples/unit", "stack").judge("export -p stack --to students --out kit.zip").exits(0);
    let all = everything_in(&place, "kit.zip");
    assert!(["hidden", "first_out", "self.items"].iter().all(|secret| !all.contains(secret)), "{all}");
    let result = place.solve("mine.py", "class Stack(list):\n    push = print\n", "-p kit.zip");
    assert_eq!(verdicts(&result["tests"]), ["AC", "RE"]);
}

#[test]
fn what_cannot_be_exported_is_refused() {
    needs!("unix");
    let place = echo();
    place.judge("export -p echo --to students --out judge.toml").exits(2).says(".zip");
    std::fs::remove_dir_all(place.path("problems/echo/tests/sample")).unwrap();
    place.judge("export -p echo --to students --out kit.zip").exits(2).says("no test that students may see");
    assert!(!place.path("kit.zip").exists());
}

#[test]
fn a_kit_keeps_the_points_of_rules_and_the_files_that_they_name() {
    needs!("unix");
    let place = Place::new();
    place.file("p/tests/sample/1.in", "1\n").file("p/tests/sample/1.out", "2\n");
    place.file("p/tests/2.in", "2\n").file("p/tests/2.out", "4\n").file("p/tests/words.text", "expr\n");
    let rules = "[[rule]]\nname = 'a'\nforbid = 'read'\npoints = 120\n\
        [[rule]]\nname = 'b'\ncommand = 'grep -f tests/words.text {sources}'\npoints = 30\n";
    place.file("p/problem.toml", format!("points = 210\n{rules}[[manual]]\nname = 'style'\npoints = 10\n"));
    place.judge("export -p p --to students --out kit.zip").exits(0);
    for problem in ["-p p", "-p kit.zip"] {
        let result = place.solve("a.sh", "read n; expr $n + $n", problem);
        assert_eq!((&result["score"], &result["max_score"]), (&80.0.into(), &200.0.into()), "{problem}");
    }
}

#[test]
#[ignore = "slow"]
fn a_kit_keeps_the_weights_of_12000_unit_tests() {
    needs!("python");
    let place = Place::new();
    let head = "import calc, unittest\nclass TestAddition(unittest.TestCase):\n";
    let public = "    def test_big(self): self.assertEqual(calc.add(2, 3), 5)\nfor i in range(12000):\n    \
        setattr(TestAddition, f'test_{i}', lambda self: self.assertEqual(calc.add(1, 1), 2))\n";
    let hidden = "    def test_far(self): self.assertEqual(calc.add(7, 1), 8)\n";
    place.file("p/test_public.py", [head, public].concat()).file("p/test_hidden.py", [head, hidden].concat());
    place.file("p/solutions/accepted/calc.py", "def add(a, b): return a + b\n").file(
        "p/problem.toml",
        "points = 8\n[unit]\nframework = 'unittest'\npublic = ['./test_public.py']\nhidden = ['test_hidden.py']\n\
         points = { test_big = 36000, test_far = 2 }\n",
    );
    place.judge("export -p p --to students --out kit.zip").exits(0);
    let score = place.solve("calc.py", "def add(a, b): return 2\n", "-p kit.zip")["score"].as_f64().unwrap();
    assert!((score - 2.0).abs() < 1e-3, "{score}");
}

/// An autograder in the platform's layout. A test must install nothing, so its installers only note their arguments.
struct Image {
    root: Place,
    export: Ran,
    /// Whether its container allows only `limits`.
    is_bare: bool,
}

impl Image {
    fn of(place: &Place, problem: &str) -> Self {
        let export =
            place.judge(&format!("export -p {problem} --to gradescope --out autograder.zip")).exits(0);
        let root = Place::new();
        let zip = std::fs::File::open(place.path("autograder.zip")).unwrap();
        zip::ZipArchive::new(zip).unwrap().extract(root.path("source")).unwrap();
        root.file("run_autograder", root.read("source/run_autograder"))
            .file("bin/dpkg", "#!/bin/sh\nexit 1\n");
        for installer in ["bin/apt-get", "bin/apt-cache", "bin/pip3"] {
            root.file(installer, format!("#!/bin/sh\necho \"$@\" >>{}\n", root.path("installed").display()));
        }
        Ran::of(root.program("chmod").args(["-R", "+x", "bin"])).exits(0);
        Self { root, export, is_bare: false }
    }

    fn bare(self) -> Self {
        let source = repository("tests/programs/refuse.c");
        Ran::of(self.root.program("gcc").args(["-w", "-o", "refuse"]).arg(source)).exits(0);
        Self { is_bare: true, ..self }
    }

    fn run(&self, words: &[&str]) -> Ran {
        let mut command = self.root.program("env");
        command.env("PATH", format!("{}:/usr/bin:/bin", self.root.path("bin").display()));
        Ran::of(command.args(if self.is_bare { &["./refuse", "user,landlock"][..] } else { &[] }).args(words))
    }

    fn set_up(&self) -> Ran {
        self.run(&["/bin/sh", "source/setup.sh"])
    }

    fn grade(&self, name: &str, source: &str) -> serde_json::Value {
        let _ = std::fs::remove_dir_all(self.root.path("submission"));
        self.root.file(&format!("submission/{name}"), source);
        self.run(&["/bin/sh", "run_autograder"]).exits(0);
        serde_json::from_str(&self.root.read("results/results.json")).unwrap()
    }
}

fn double() -> Place {
    let place = Place::new();
    place.file("p/tests/sample/1.in", "1\n").file("p/tests/sample/1.out", "2\n");
    place.file("p/tests/2.in", "4321\n").file("p/tests/2.out", "8642\n");
    place.file("p/solutions/accepted/a.sh", DOUBLE);
    place
}

const DOUBLE: &str = "read n; echo $((n * 2))";

#[test]
fn an_autograder_works_in_the_platforms_layout() {
    needs!("sandbox");
    let image = Image::of(&echo(), "echo");
    image.set_up().exits(0).says("`echo` can be graded here");
    for (source, score) in [("cat \"$@\"", 8.0), ("echo hello", 0.0)] {
        let results = image.grade("mine.sh", source);
        assert_eq!((&results["score"], &results["tests"][0]["status"]), (&score.into(), &"passed".into()));
    }
    let wrong_files = image.grade("notes.txt", "see you");
    assert!(wrong_files["score"] == 0.0 && wrong_files["output"].to_string().contains("hand them in again"));
}

#[test]
fn an_image_gets_its_packages_and_is_not_built_if_right_work_would_fail() {
    needs!("sandbox");
    let place = double();
    place.file("p/apt.txt", "\u{feff}bc # for sums\r\n").file("p/requirements.txt", "numpy\n");
    place.file("p/solutions/accepted/a.sh", "no-such-tool").file("p/problem.toml", "time_limit = '200s'");
    let image = Image::of(&place, "p");
    image.set_up().exits(2).says("the reference of `p`");
    image.export.says("14 minutes");
    let installed = image.root.read("installed");
    assert!(
        [" bc ", "libc6-dev", "-r requirements.txt"].iter().all(|it| installed.contains(it)),
        "{installed}"
    );

    place.file("p/solutions/accepted/a.sh", DOUBLE).file("p/problem.toml", "languages = ['shell', 'say']");
    place.file("judge.toml", "[languages.say]\nextensions = ['say']\nrun = ['no-such-say', '{main}']");
    let image = Image::of(&place, "./p");
    image.set_up().exits(2).says("no-such-say");
    image.export.says("how to install say");
    place.file("p/apt.txt", "bc\n$(reboot)\n");
    place.judge("export -p ./p --to gradescope --out a.zip").exits(2).says("apt.txt:2");
}

#[test]
fn at_limits_an_autograder_keeps_answers_and_results_from_the_program_or_gives_no_score() {
    needs!("sandbox", "root", "c");
    let place = double();
    place.file("p/problem.toml", "checker.source = 'check.sh'").file("p/check.sh", "id -u >&2; cmp -s $2 $3");
    let image = Image::of(&place, "p").bare();
    image.set_up().exits(0).says("using `limits`");
    assert_eq!(image.grade("a.sh", DOUBLE)["score"], 100.0);

    let top = image.root.path("");
    let tries = "cat source/problems/p/tests/2.out; echo 1 >results/mine; ls runtime/cache/builds";
    let source = format!("cd {}; {tries}; grep CapEff /proc/self/status >&2; id -u", top.display());
    let results = image.grade("a.sh", &source);
    let told = results["tests"][0]["output"].as_str().unwrap();
    assert!(results["score"] == 0.0 && !image.root.path("results/mine").exists(), "{results:#}");
    assert_eq!(told.matches("Permission denied").count(), 3, "{told}");
    assert!(["0000000000000000", "65534", "65533"].iter().all(|it| told.contains(it)), "{told}");

    let by_hand =
        image.run(&[JUDGE, "run", "-p", "source/problems/p", "--format", "gradescope", "submission"]);
    assert!(by_hand.exits(2).says("no score").stdout.is_empty());
}
