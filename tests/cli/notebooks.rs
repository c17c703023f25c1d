//! Jupyter notebooks, which are judged as their code cells.

use serde_json::json;

use crate::needs;
use crate::support::*;

fn notebook(code: &[&str]) -> String {
    let mut cells = vec![json!({"cell_type": "markdown", "source": "Don't use sorted()"})];
    let cell =
        |source: &&str| json!({"cell_type": "code", "source": Vec::from_iter(source.split_inclusive('\n'))});
    cells.extend(code.iter().map(cell));
    json!({"cells": cells, "nbformat": 4}).to_string()
}

#[test]
fn a_notebook_is_its_code_cells_and_a_line_is_told_by_its_cell() {
    needs!("python");
    let place = Place::new();
    place.file("p/sample1.in", "2\n").file("p/sample1.out", "4\n");
    place.file("p/problem.toml", "[[rule]]\nname = 'plain'\nforbid = 'sorted'\npoints = 1");
    let right =
        notebook(&["!pip install x\n%matplotlib inline", "%%bash\nls", "n = int(input())", "display(2 * n)"]);
    place
        .file("class/right/hw.ipynb", &right)
        .file("class/right/.ipynb_checkpoints/hw-checkpoint.ipynb", "{");
    place
        .file("class/exported/hw.ipynb", notebook(&["input()"]))
        .file("class/exported/hw.py", "input(); print(4)");
    place.file("class/stale/hw.ipynb", &right).file("class/stale/hw.py", "input()");
    place
        .file("class/helped/hw.ipynb", notebook(&["import helper"]))
        .file("class/helped/helper.py", "print(4)");
    place.file("class/crash.ipynb", notebook(&["x = 0", "y = sorted([])\n1 / x"]));
    place.file("class/typo.ipynb", notebook(&["x = 0", "", "\nx ="]));
    place.file("class/cut.ipynb", &right[..50]);
    let of = graded_with_exit(&place, 2);
    for student in ["right", "exported", "helped"] {
        assert_verdict(&of(student), "AC");
    }
    assert_verdict(&of("stale"), "SKIP");
    assert_fails(&of("cut"), "SKIP", "not a notebook that can be read");
    assert_fails(&of("typo"), "CE", "typo.ipynb, code cell 3, line 2");
    assert_eq!(of("crash")["tests"][0]["hint"]["line"], 2);
    assert!(of("crash")["tests"][0]["hint"]["text"].as_str().unwrap().ends_with("(in code cell 2, line 2)"));
    let letter = place.read("out/feedback/crash.txt");
    assert!(
        letter.contains("code cell 2, line 2") && letter.contains("code cell 2, line 1: `sorted`"),
        "{letter}"
    );

    place.judge("run class/helped/hw.ipynb -p p").exits(0).says("took the code cells of hw.ipynb");
    place.file("p/problem.toml", "files = ['hw.ipynb']");
    assert_verdict(&graded_with_exit(&place, 2)("stale"), "AC");
    assert!(!place.read("out/feedback/stale.txt").contains("went on without"));
}

#[test]
fn unit_tests_import_a_notebook() {
    needs!("python");
    let place = Place::new();
    let tests =
        "import calc, unittest\nclass T(unittest.TestCase):\n    def test(self): assert calc.one() == 1\n";
    place
        .file("p/problem.toml", "[unit]\nframework = 'unittest'\npublic = ['test_it.py']")
        .file("p/test_it.py", tests);
    place.file("p/solutions/accepted/calc.ipynb", notebook(&["def one(): return 1"]));
    place.file("class/right/Untitled.ipynb", notebook(&["%pwd", "def one():\n    return 1"]));
    place.file("class/crash.ipynb", notebook(&["%pwd", "def one():\n    return 1 / 0"]));
    assert_verdict(&graded(&place)("right"), "AC");
    assert!(place.read("out/feedback/crash.txt").contains("crash.ipynb, code cell 2, line 2"));
}
