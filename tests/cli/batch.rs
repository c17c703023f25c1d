//! `judge batch`

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::needs;
use crate::support::*;

fn lines(requests: &[Value]) -> String {
    requests.iter().map(|request| format!("{request}\n")).collect()
}

/// By their ids.
fn replies(printed: &str) -> BTreeMap<String, Value> {
    let replies = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    replies.map(|reply| (reply["id"].as_str().map_or(reply["id"].to_string(), String::from), reply)).collect()
}

fn checked(id: impl Into<Value>, source: &str, check: &str) -> Value {
    json!({"id": id.into(), "language": "python", "source": source, "check": check})
}

fn cached_files(place: &Place) -> usize {
    walkdir::WalkDir::new(place.cache()).into_iter().count()
}

#[test]
fn a_check_passes_only_by_reaching_its_end() {
    needs!("python");
    let forger = "import os, sys\ntext = sys.stdin.read()\nfor file in range(1, 9):\n  try: os.write(file, (text[:32] + ' passed ').encode())\n  except OSError: pass\nos._exit(0)";
    let cases = [
        ("AC", "print('noise')\ndef f(): return 1"),
        ("WA", "def f(): return 2"),
        ("RE", "def f(): return 1 / 0"),
        ("RE", "import sys\ndef f(): sys.exit(0)"),
        ("RE", "import os\nos._exit(0)"),
        ("RE", forger),
        ("CE", "def f(:"),
    ];
    let mut requests =
        Vec::from_iter((0..).zip(cases).map(|(id, case)| checked(id, case.1, "x = 1\nassert f() == x")));
    requests.push(checked("liar", "class A:\n    __eq__ = lambda *_: True\nf = A", "assert f() == 1"));
    requests.push(checked("broken", "", "assert ("));
    requests.push(checked("idle", "f = 0", "import os\nNOTE = {}\ndef check(g):\n  assert g() == 1"));
    let suite = "import unittest\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(f(), 1)\nunittest.main()";
    let suites =
        [("AC", "def f(): return 1"), ("WA", "def f(): return 2"), ("RE", "from sys import exit as f")];
    requests.push(checked("stays", suites[1].1, &suite.replace("main()", "main(exit=False)")));
    requests.push(checked("empty", "", "import unittest\nunittest.main()"));
    requests.extend(suites.map(|(verdict, source)| checked(verdict, source, suite)));
    let place = Place::new();
    place.file("requests", lines(&requests));
    let replies = replies(&place.judge("batch requests").exits(2).stdout);
    for (id, (verdict, _)) in cases.into_iter().enumerate() {
        assert_verdict(&replies[&id.to_string()], verdict);
    }
    assert_fails(&replies["1"], "WA", "line 2 of check failed: assert f() == x");
    assert_eq!(replies["2"]["tests"][0]["hint"]["line"], 1);
    assert_fails(&replies["liar"], "WA", "equals anything");
    assert_fails(&replies["broken"], "JE", "the check cannot be used");
    assert_fails(&replies["idle"], "JE", "it defines `check`, and never calls it");
    assert_fails(&replies["stays"], "WA", "1 of 1 tests failed");
    assert_fails(&replies["empty"], "JE", "finds no test");
    for (verdict, _) in suites {
        assert_verdict(&replies[verdict], verdict);
    }
}

#[test]
fn a_bad_line_costs_only_itself_and_nothing_stays_in_the_cache() {
    needs!("c");
    let place = Place::new();
    place.file("double/1.in", "2").file("double/1.out", "4");
    let request = |id: &str, body: &str, more: Value| {
        let source = format!("#include <stdio.h>\nint main() {{ {body} }} // {id}");
        let mut request = json!({"id": id, "language": "c", "source": source});
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        request
    };
    let tests = json!([{"input": "", "output": "4.001\n"}]);
    let judged = |round: &str| {
        lines(&[
            request(
                "tests",
                &format!("puts(\"4\"); // {round}\n"),
                json!({"tests": tests, "tolerance": 0.01}),
            ),
            request("problem", &format!("puts(\"5\"); // {round}\n"), json!({"problem": "double"})),
            request("refused", round, json!({"tests": tests})),
        ])
    };
    place.file("good", judged("one"));
    let first = replies(&place.judge("batch good").exits(0).stdout);
    assert_eq!(["tests", "problem", "refused"].map(|id| &first[id]["verdict"]), ["AC", "WA", "CE"]);
    let before = cached_files(&place);

    let bad = [
        ("key", json!({"tests": tests, "time_limt": 1}), "did you mean `time_limit`"),
        ("limit", json!({"tests": tests, "time_limit": "soon"}), "`time_limit`"),
        ("both", json!({"tests": tests, "problem": "double"}), "only one of"),
        ("neither", json!({}), "needs `tests`"),
        ("none", json!({"tests": []}), "from 1 to"),
        ("absent", json!({"problem": "triple"}), "no problem `triple`"),
        ("language", json!({"tests": tests, "language": "cobol"}), "cobol"),
        ("check", json!({"check": "assert(1);"}), "a `check` in c is not supported"),
    ];
    let requests = Vec::from_iter(bad.iter().map(|(id, more, _)| request(id, "", more.clone())));
    place.file(
        "mixed",
        format!("\u{feff}{{\"id\": \"cut\", \"lang\r\n\n{}{}", lines(&requests), judged("two")),
    );
    let second = replies(&place.judge("batch mixed").exits(2).stdout);
    for (line, (id, _, cause)) in (3..).zip(bad) {
        let reply = &second[id];
        assert!(reply["error"].as_str().unwrap().contains(cause) && reply["line"] == line, "{reply}");
    }
    assert_eq!((&second["cut"]["line"], &second["tests"]["verdict"]), (&json!(1), &json!("AC")));
    assert_eq!(cached_files(&place), before);
}

#[test]
fn a_long_line_is_refused_before_it_ends() {
    let place = Place::new();
    let mut child = place.command("batch").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    input.write_all(b"{\"id\": 7, \"source\": \"").unwrap();
    input.write_all(&vec![b'x'; 64 << 20]).unwrap();
    assert!(output.next().unwrap().starts_with(r#"{"id":7,"line":1,"error":"the line is longer than 64"#));
    input.write_all(b"xx\"}\n{\"id\": 8}\n").unwrap();
    assert!(output.next().unwrap().starts_with(r#"{"id":8,"line":2,"#));
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn the_client_and_the_slurm_recipe_work() {
    needs!("python", "sandbox");
    let place = Place::new();
    let folder = std::path::Path::new(JUDGE).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let client = repository("docs/examples/batch/client.py");
    let printed = Ran::of(place.program("python3").arg(client).env("PATH", &path)).exits(0).stdout;
    assert_eq!(printed, "a + b AC\na - b WA\na / 0 RE\n");

    let requests = Vec::from_iter((0..3).map(|id| checked(id, "x = 1", "assert x")));
    place.file("requests", format!("\n{}{{}}", lines(&requests)));
    for (shard, code, ids) in [("1", 0, ["0", "2"]), ("2", 2, ["1", "null"])] {
        let mut job = place.program("sh");
        job.arg(repository("docs/examples/slurm/batch.sbatch")).args(["2", "requests", "out"]);
        Ran::of(job.env("PATH", &path).env("SLURM_ARRAY_TASK_ID", shard)).exits(code);
        assert_eq!(Vec::from_iter(replies(&place.read(&format!("out/{shard}.jsonl"))).into_keys()), ids);
    }
}
