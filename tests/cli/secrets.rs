//! No secret file reaches a kit, a program or a student's feedback, however a problem names it.

use fastrand::Rng;

use crate::export::everything_in;
use crate::needs;
use crate::support::*;

const MARKER: &str = "PLANTED";

/// A wrong solution that counts the marked files in its working folder and its build, other than its own code.
const TELLER: &str = "import pathlib, sys
def tell():
    tops = {pathlib.Path('.'), pathlib.Path(__file__).parent}
    texts = [path.read_bytes() for top in tops for path in top.rglob('*') if path.is_file()]
    return 'found %d' % sum(b'PLAN' + b'TED' in text for text in texts if b'def tell' not in text and text[2:4] != b'\\r\\n')
def add(a, b):
    raise ValueError(tell())
if __name__ == '__main__':
    print(tell(), sys.stdin.read())
";

/// The ways in which a problem may lead to a secret file.
#[derive(Clone, Copy, Debug)]
enum Way {
    Link(&'static str),
    HardLink(&'static str),
    Public,
    Rule,
    SampleCommand,
    SampleInput,
}

const WAYS: [Way; 10] = [
    Way::Link("starter"),
    Way::Link("include/python"),
    Way::Link("tests/sample/1.files"),
    Way::Link("statement"),
    Way::Link("checks"),
    Way::HardLink("starter"),
    Way::Public,
    Way::Rule,
    Way::SampleCommand,
    Way::SampleInput,
];

/// Writes the problem `p`, in which `way` leads to one of the secret files.
fn generate(place: &Place, way: Way, random: &mut Rng) {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let reference = pick(&["solutions/accepted/calc.py", "checks/calc.py", "calc.py", "starter/calc.py"]);
    let pairs = pick(&["tests/secret", "tests", "tests/large"]);
    let hidden = pick(&["test_hidden.py", "checks/test_hidden.py", "checks/hidden/test_hidden.py"]);
    let data = pick(&["checks/cases.text", "tests/secret/cases.text", "cases.text"]);
    let generator = pick(&["gen.py", "checks/gen.py", "starter/gen.py"]);
    let unit = |name, sum| {
        format!("import calc, unittest\nclass T(unittest.TestCase):\n def {name}(s): s.assertEqual({sum})\n")
    };
    let solution =
        "def add(a, b): return a + b\nif __name__ == '__main__': print(input().lower(), input())\n";
    let marked = |text: &str| format!("{text}# {MARKER}\n");
    let secrets = [
        (reference.to_owned(), marked(solution)),
        ("solutions/wrong_answer/calc.py".into(), marked("")),
        (format!("{pairs}/7.in"), format!("B\n{MARKER}\n")),
        (format!("{pairs}/7.out"), format!("b {MARKER}\n")),
        (hidden.into(), marked(&unit("test_b", "calc.add(4, 4), 8"))),
        (data.into(), marked("")),
        (generator.into(), marked("")),
    ];
    for (name, text) in &secrets {
        place.file(&format!("p/{name}"), text);
    }
    place
        .file("p/checks/test_public.py", unit("test_a", "calc.add(1, 2), 3"))
        .file("p/starter/notes.md", "Hi");
    place.file("p/tests/sample/1.in", "A\nb\n").file("p/tests/sample/1.out", "a b\n");

    let target = &secrets[random.usize(..secrets.len())].0;
    let (mut public, mut rule) = (String::new(), String::new());
    let from = place.path(&format!("p/{target}"));
    match way {
        Way::Link(folder) | Way::HardLink(folder) => {
            let name = place.file(&format!("p/{folder}/read.me"), "").path(&format!("p/{folder}/more.text"));
            match way {
                Way::Link(_) => symlink(from, name).unwrap(),
                _ => std::fs::hard_link(from, name).unwrap(),
            }
        }
        Way::Public => public = format!(", 'solutions', './{reference}', './{generator}', './{target}'"),
        Way::Rule => {
            rule = format!("[[rule]]\nname = 'r'\ncommand = 'cat {target}; grep -q input {{sources}}'\n")
        }
        Way::SampleCommand => _ = place.file("p/tests/sample/1.run", format!("./p {target}")),
        Way::SampleInput => {
            symlink(place.path(&format!("p/{pairs}/7.in")), place.path("p/tests/sample/2.in")).unwrap();
            symlink(place.path(&format!("p/{pairs}/7.out")), place.path("p/tests/sample/2.out")).unwrap();
        }
    }
    let programs = format!("# {MARKER}\nreference = '{reference}'\ngenerator = '{generator}'\n");
    let unit = format!(
        "[unit]\nframework = 'unittest'\npublic = ['checks'{public}]\nhidden = ['{hidden}', '{data}']\n"
    );
    place.file("p/problem.toml", programs + &unit + &rule);
}

#[test]
fn a_marker_in_every_secret_file_is_in_no_kit_and_no_feedback() {
    needs!("unix", "python");
    let place = Place::new();
    place.file("class/ann/calc.py", TELLER);
    let mut graded = 0;
    for seed in 0..2 * WAYS.len() {
        let way = WAYS[seed % WAYS.len()];
        eprintln!("seed {seed}: {way:?}");
        let _ = std::fs::remove_dir_all(place.path("p"));
        generate(&place, way, &mut Rng::with_seed(seed as u64));
        let export = place.judge("export -p p --to students --out kit.zip");
        if export.code != 0 {
            // Leaving the file out would change these tests.
            let is_given = matches!(
                way,
                Way::Rule | Way::SampleCommand | Way::Link("include/python" | "tests/sample/1.files")
            );
            assert!(is_given, "{export:?}");
            export.exits(2).says("use a copy that students may see");
            continue;
        }
        let kit = everything_in(&place, "kit.zip");
        assert!(!kit.contains(MARKER) && kit.contains("test_a"), "{kit}");
        place.judge("list -p kit.zip").exits(0);
        place.judge(&format!("grade class -p p --out out{seed}")).exits(0);
        let feedback = place.read(&format!("out{seed}/feedback/ann.txt"));
        assert!(!feedback.contains(MARKER), "{feedback}");
        let counts = feedback.split("found ").skip(1).filter_map(|rest| rest.chars().next()?.to_digit(10));
        assert_eq!(counts.max(), Some(0), "{feedback}");
        graded += 1;
    }
    assert!(graded >= WAYS.len(), "{graded}");
}

#[test]
fn a_public_folder_may_hold_the_reference_and_hidden_data() {
    needs!("python");
    let test = |name, sum| {
        format!("import calc, unittest\nclass T(unittest.TestCase):\n def {name}(s): s.assertEqual({sum})\n")
    };
    for reference in ["src/calc.py", "src"] {
        let place = Place::new();
        let unit = "[unit]\nframework = 'unittest'\npublic = ['src', 'tests']\nhidden = ['src/test_far.py']";
        place.file("p/problem.toml", format!("reference = '{reference}'\n{unit}"));
        place.file("p/src/calc.py", format!("def add(a, b): return a + b # {MARKER}\n"));
        place.file("p/src/test_near.py", test("test_a", "calc.add(1, 2), 3"));
        let reads = "str(calc.add(40, 2)), open('tests/secret/sum.text').read().split()[0]";
        place
            .file("p/src/test_far.py", test("test_b", reads))
            .file("p/tests/secret/sum.text", format!("42 {MARKER}"));
        place.judge("export -p p --to students --out kit.zip").exits(0);
        let kit = everything_in(&place, "kit.zip");
        assert!(!kit.contains(MARKER) && !kit.contains("test_far"), "{kit}");
        for (problem, expected) in [("-p p", &["AC", "WA"][..]), ("-p kit.zip", &["AC"])] {
            let result = place.solve("calc.py", "def add(a, b): return 3\n", problem);
            assert_eq!(verdicts(&result["tests"]), expected, "{reference}");
        }
    }
}

#[test]
fn a_kit_leaves_out_the_secret_tests_that_a_skeleton_came_with() {
    needs!("python");
    let place = Place::new();
    let test = |name| {
        format!(
            "import calc, unittest\nclass T(unittest.TestCase):\n  def test_{name}(self): assert calc.f() == 1"
        )
    };
    place.file(
        "p/problem.toml",
        "[unit]\nframework = 'unittest'\npublic = ['test_a.py']\nhidden = ['test_b.py', 'w.txt']",
    );
    place
        .file("p/solutions/accepted/calc.py", "def f(): return 1")
        .file("p/starter/calc.py", "def f(): pass");
    for folder in ["p", "p/starter"] {
        place
            .file(&format!("{folder}/test_a.py"), test("a"))
            .file(&format!("{folder}/test_b.py"), test(MARKER));
        place.file(&format!("{folder}/w.txt"), "needed by the starter");
    }
    place.judge("export -p p --to students --out kit.zip").exits(0).says("a copy of a secret test");
    let kit = everything_in(&place, "kit.zip");
    assert!(!kit.contains(MARKER) && kit.contains("needed by the starter"), "{kit}");
}
