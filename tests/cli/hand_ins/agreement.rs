//! `run` and `grade` give one result for any hand-in.

use fastrand::Rng;

use super::*;
use crate::needs;

const FOLDERS: [&str; 9] = ["", "", "", "src/", "src/", "old/", "tests/", "my work/", "v2/"];

const NAMES: [&str; 11] = [
    "main.py",
    "main-1.py",
    "hw.py",
    "HW (2).PY",
    "hw.py.txt",
    "test_hw.py",
    "calc.py",
    "calc.py",
    "calc copy.py",
    "__init__.py",
    "zero.txt",
];

const TEXTS: [&str; 9] = [
    PY_SUM,
    PY_WRONG,
    PY_ADD,
    "def add(a, b): return 0",
    "import sys, calc\nprint(calc.add(int(input()), int(input())))",
    "\u{feff}print(int(input()) + int(input()) + 0 * len(open('zero.txt').read()))\r\n",
    "import unittest",
    "print(",
    "",
];

const CLUTTER: [(&str, &str); 6] = [
    ("README.md", "Run hw.py"),
    ("Makefile", "all:\n\tpython3 hw.py"),
    ("run.sh", "echo 5"),
    ("__pycache__/hw.pyc", "\0"),
    (".github/check.py", PY_SUM),
    ("report.pdf", "%PDF"),
];

fn hand_in(place: &Place, student: usize, rng: &mut Rng) {
    let top = format!("class/s{student}/{}", rng.choice(["", "", "hw/", "test/"]).unwrap());
    for _ in 0..rng.usize(1..=4) {
        let name = [rng.choice(FOLDERS), rng.choice(NAMES)].map(Option::unwrap).concat();
        place.file(&format!("{top}{name}"), rng.choice(TEXTS).unwrap());
    }
    for (name, text) in CLUTTER.into_iter().filter(|_| rng.usize(..5) == 0) {
        place.file(&format!("{top}{name}"), text);
    }
}

#[test]
fn run_and_grade_agree_on_generated_hand_ins() {
    needs!("python");
    let students = std::env::var("JUDGE_TEST_HAND_INS").map_or(40, |count| count.parse().unwrap());
    let driver = "import calc\nprint(calc.add(int(input()), int(input())))";
    for (seed, driver) in [(1, None), (2, Some(driver))] {
        let place = sum();
        if let Some(driver) = driver {
            place.file("sum/include/python/main.py", driver);
        }
        let mut rng = Rng::with_seed(seed);
        for student in 0..students {
            hand_in(&place, student, &mut rng);
        }
        let results = judge_both_ways(&place)["results"].take();
        let verdicts = verdicts(&results);
        assert!(["AC", "CE", "SKIP"].iter().all(|kind| verdicts.contains(&kind.to_string())), "{verdicts:?}");
        for error in results.as_array().unwrap().iter().filter(|result| result["verdict"] == "JE") {
            assert!(error["message"].to_string().contains("`bash`") && !has("shell"), "{error:#}");
        }
    }
}
