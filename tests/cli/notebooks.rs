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
    let right = notebook(&["n = int(input())", "print(2 * n)", "n"]);
    place.file("class/slip.ipynb", notebook(&["n = int(input())", "unfinished(", "1 / 0", "print(2 * n)"]));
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
    for student in ["right", "exported", "helped", "slip"] {
        assert_verdict(&of(student), "AC");
    }
    assert_verdict(&of("stale"), "SKIP");
    assert_fails(&of("cut"), "SKIP", "not a notebook that can be read");
    assert!(place.read("out/feedback/typo.txt").contains("typo.ipynb, code cell 3, line 2"));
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
        .file("p/problem.toml", "time_limit = 0.3\n[unit]\nframework = 'unittest'\npublic = ['test_it.py']")
        .file("p/test_it.py", tests);
    place.file("p/solutions/accepted/calc.ipynb", notebook(&["def one(): return 1"]));
    place.file(
        "class/right/Untitled.ipynb",
        notebook(&["two()", "def one():\n    return 1", "while True: pass"]),
    );
    place.file("class/crash.ipynb", notebook(&["", "def one():\n    return 1 / 0"]));
    assert_verdict(&graded(&place)("right"), "AC");
    assert!(place.read("out/feedback/crash.txt").contains("crash.ipynb, code cell 2, line 2"));
}

#[test]
fn what_is_not_python_is_run_by_ipython() {
    needs!("python", "IPython");
    let place = Place::with_test("2\n", "4\n");
    let cells = [
        "!pip install nothing \\\n  more\n!echo noise\n%timeit 1",
        "%%writefile tools.py\ndef twice(n): return 2 * n",
        "%%capture\nfrom tools import twice\nprint('noise')",
        "cd -q .",
        "  import asyncio\n  await asyncio.sleep(0)",
        "%%time\nassert 'colab' not in str(get_ipython())\ndisplay(twice(int(input())))",
    ];
    assert_verdict(&place.solve("a.ipynb", notebook(&cells), ""), "AC");
    let exported =
        "# In[1]:\n\nget_ipython().run_line_magic('time', 'n = int(input())')\n\n# In[ ]:\n\nprint(2 * n)\n";
    assert_verdict(&place.solve("b.py", exported, ""), "AC");
}

#[test]
fn a_source_notebook_of_nbgrader_is_a_problem() {
    needs!("python");
    let cell = |id: &str, kind: &str, points: f64, source: &str| {
        let marks =
            json!({"grade_id": id, "grade": kind != "answer", "solution": kind != "test", "points": points});
        json!({"cell_type": "code", "source": source, "metadata": {"nbgrader": marks}})
    };
    let tests = [
        cell("open", "test", 1.0, "assert f(1) == 2"),
        cell("shut", "test", 2.0, "### BEGIN HIDDEN TESTS\nassert f(31337) == 62674\n### END HIDDEN TESTS"),
        cell("part", "test", 4.0, "4 if f(0) == 0 else 1.5"),
    ];
    let with = |body: &str, tests: &[serde_json::Value]| {
        let answers = [
            cell("f", "answer", 0.0, &format!("def f(n):\n    {body}")),
            cell("why", "manual", 3.0, "f(None)"),
        ];
        let cells = [&answers[..], tests].concat();
        json!({"cells": cells}).to_string()
    };
    let place = Place::new();
    place.file("p/problem.toml", "[unit]\nframework = 'nbgrader'\nhidden = ['lab.ipynb']");
    place
        .file("p/lab.ipynb", with("return int(open('two.txt').read()) * n # model answer", &tests))
        .file("p/two.txt", "2");
    place.file("class/right.ipynb", with("return n + n", &tests[..1]));
    place.file("class/wrong.ipynb", with("return n + 1", &[cell("shut", "test", 9.0, "pass")]));
    let results = place.judge("grade class -p p --out out --format json").json()["results"].take();
    let scores = Vec::from_iter(
        results.as_array().unwrap().iter().map(|it| (it["score"].as_f64(), it["max_score"].as_f64())),
    );
    assert_eq!(scores, [(Some(7.0), Some(7.0)), (Some(2.5), Some(7.0))]);
    assert!(
        !place.read("out/feedback/wrong.txt").contains("3133")
            && place.read("out/report.html").contains("why")
    );

    place.judge("export -p p --to students --out kit.zip").exits(0);
    let kit = unzipped(&place.path("kit.zip"));
    assert!(kit.contains("assert f(1) == 2") && !kit.contains("3133") && !kit.contains("model answer"));
    assert_tests(&place.judge("run -p kit.zip class/wrong.ipynb --format json").first(), "AC WA");
}
