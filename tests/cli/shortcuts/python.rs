//! A copy of a warm Python behaves as a Python that has just started.

use super::*;

/// Each says what it sees on standard output or error, which must be the same both ways.
const PROBES: &[(&str, &str)] = &[
    (
        "main",
        "import sys\nsay(__name__, sorted(globals()), __file__, __spec__, type(__loader__), sys._getframe().f_back)",
    ),
    (
        "start",
        "import sys, os\nsay(sys.argv, sys.orig_argv, sys.path, sys.flags, sorted(os.environ), os.environ.get('PYTHONPATH'))",
    ),
    (
        "process",
        "import os\nsay(os.getpgrp() == os.getpid(), os.getppid() == os.getsid(0), os.listdir(), os.dup(0))",
    ),
    ("children", "import os\nos.system('env | grep -e PYTHON -e JUDGE | sort >&2')\nos.wait()"),
    (
        "streams",
        "import sys\nfor s in sys.stdin, sys.stdout, sys.stderr:\n say(s, s.buffer, s.line_buffering, s.seekable(), s.errors)",
    ),
    ("reads", "import sys\nsay(input(), sys.stdin.read(), open('/dev/stdin').read())"),
    ("trace", "def f(): raise KeyError('é')\ntry: f()\nexcept KeyError: 1 / 0"),
    ("stack", "import traceback\ntraceback.print_stack()"),
    ("depth", "def f(n):\n try: return f(n + 1)\n except RecursionError: return n\nsay(f(0))"),
    (
        "deep",
        "import sys\nsys.setrecursionlimit(10**6)\nf = lambda n: n and sum(map(f, [n - 1]))\nsay(f(1000))",
    ),
    ("code", "print(3)\nraise SystemExit(7)"),
    ("words", "exit('sorry')"),
    ("interrupt", "raise KeyboardInterrupt"),
    ("abort", "import os\nprint(3)\nos.abort()"),
    ("handlers", "import atexit\natexit.register(print, 3)\natexit.register(say, 1)"),
    (
        "thread",
        "import threading, time\nthreading.Thread(target=lambda: (time.sleep(.05), print(3))).start()",
    ),
    (
        "daemon",
        "import threading, time\nthreading.Thread(target=time.sleep, args=[9], daemon=True).start()\nprint(3)",
    ),
    ("finaliser", "class A:\n def __del__(self): print(N)\nN = 3\na = A()\na.a = a"),
    ("generator", "def g():\n try: yield\n finally: print(3)\nx = g()\nnext(x)"),
    ("unflushed", "out = open(1, 'w')\nout.write('3')"),
    (
        "held",
        "import typing\nclass A:\n def f(self): pass\n def __del__(self): print(3)\ntyping.List[A]\na = A()",
    ),
    ("replaced", "import sys, io\nprint(3)\nsys.stdout = io.StringIO()"),
    ("redirected", "import sys\nprint(3)\nsys.stdout = sys.stderr"),
    ("deleted", "import sys\nprint(3)\ndel sys.stdout"),
    ("forgotten", "import sys\nprint(3)\nsys.stdout = sys.__stdout__ = None"),
    (
        "logger",
        "import sys\nclass Log:\n write = sys.stdout.write\n def flush(self): pass\nsys.stdout = Log()\nprint(3)\nexit()",
    ),
    (
        "tee",
        "import sys\nclass Tee:\n def write(self, x): sys.__stdout__.write(x)\n def flush(self): pass\nsys.stdout = Tee()\nprint(3)",
    ),
    ("closed", "import sys\nprint(3)\nsys.stdout.close()"),
    ("forked", "import os\nif os.fork(): os.wait()\nelse: print(3)"),
    ("hashes", "say({'a', 'b', 'c', 'd'})"),
];

fn sums() -> Place {
    let place = Place::new();
    for name in ["1", "2", "3"] {
        place.file(&format!("{name}.in"), "1 2\nmore\n").file(&format!("{name}.out"), "3\n");
    }
    place.file("2.args", "-x 'two words' '' é");
    place
}

#[test]
fn a_program_cannot_tell_the_difference() {
    needs!("/usr/bin/python3");
    if !is_sandboxed() {
        return;
    }
    let place = sums();
    let say = "def say(*all): print(str(all).replace(__import__('os').getcwd(), ''), file=__import__('sys').stderr)";
    let mut names = String::new();
    for (name, source) in PROBES {
        // After a leading import, so that it is made ahead.
        let (imports, rest) =
            source.split_at(if source.starts_with("import") { source.find('\n').unwrap() } else { 0 });
        place.file(&format!("probe_{name}.py"), format!("{imports}\n{say}\n{rest}\n"));
        names += &format!(" probe_{name}.py");
    }
    let (results, log) = both_ways(&place, &format!("run -v -j 2 {names}"));
    assert!(
        log.matches("started a warm process").count() >= PROBES.len() && !log.contains("is started cold")
    );
    let accepted = verdicts(&results).iter().filter(|verdict| *verdict == "AC").count();
    assert_eq!(accepted, 15, "{results:#}");
}

#[test]
fn one_python_checks_the_syntax_of_all_and_leaves_faults_to_the_plain_command() {
    needs!("/usr/bin/python3");
    if !is_sandboxed() {
        return;
    }
    let place = sums();
    let nested = format!("print({}3)", "-".repeat(100_000));
    let sources: [&[u8]; 8] = [
        b"print(3)",
        b"# coding: latin-1\nprint(len('\xe9\xe9\xe9'))",
        b"print(3",
        b"return 3",
        b"print(3 if 1 is 1 else 0)",
        b"import sys; sys.stdout.buffer.write(b'\\0' * 8)",
        nested.as_bytes(),
        b"print(1 + 2)",
    ];
    for (number, source) in sources.iter().enumerate() {
        place.file(&format!("s{number}.py"), source);
    }
    // The first few go without the server.
    let early = "e0.py e1.py e2.py e3.py";
    for name in early.split(' ') {
        place.file(name, format!("# {name}"));
    }
    let all = format!("run -j 1 -t 1 {early} s0.py s1.py s2.py s3.py s4.py s5.py s6.py s7.py");
    let (results, log) = both_ways(&place, &all);
    assert_eq!(verdicts(&results)[4..], ["AC", "AC", "CE", "CE", "AC", "WA", "CE", "AC"]);
    assert_eq!(log.matches("the compile server has compiled it").count(), 4, "{log}");
}

#[test]
fn a_first_failure_is_repeated_cold_and_ends_the_shortcuts_if_it_was_theirs() {
    needs!("/usr/bin/python3");
    if !is_sandboxed() {
        return;
    }
    let place = sums();
    place.file("wrong.py", "print(4)").file("tells.py", "import sys\nprint(3 + ('_socket' in sys.modules))");
    let (verdicts, runs, log) = verdicts_and_runs(&place, "wrong.py");
    assert_eq!((verdicts.as_str(), runs, log.contains(SHORTCUTS_DIFFER)), ("WA WA WA", 4, false));
    let (verdicts, runs, log) = verdicts_and_runs(&place, "tells.py");
    assert_eq!((verdicts.as_str(), runs, log.contains(SHORTCUTS_DIFFER)), ("AC AC AC", 4, true));
}

#[test]
fn a_run_that_is_stopped_for_its_time_is_repeated_cold_and_ends_the_shortcuts() {
    needs!("/usr/bin/python3");
    if !is_sandboxed() {
        return;
    }
    let source =
        "import sys, time\nwhile '_socket' in sys.modules and time.process_time() < 5: pass\nprint(3)";
    let (verdicts, runs, log) = verdicts_and_runs(sums().file("a.py", source), "--time-limit 0.5 a.py");
    assert_eq!((verdicts.as_str(), runs, log.matches("near a limit").count()), ("AC AC AC", 4, 1));
}

/// The tests' verdicts, how often Python ran for them, and the log.
fn verdicts_and_runs(place: &Place, arguments: &str) -> (String, usize, String) {
    let (results, log) = judged(place, &format!("run -j 1 {arguments}"), "on");
    let runs = log.lines().filter(|line| line.contains(" runs [") && line.contains("\"-B\"")).count();
    (verdicts(&results[0]["tests"]).join(" "), runs, log)
}

#[test]
fn a_module_of_the_programs_own_shadows_a_library() {
    needs!("/usr/bin/python3");
    let place = sums();
    for (folder, module) in [("ahead", "random"), ("later", "colorsys"), ("site", "sitecustomize")] {
        place.file(
            &format!("{folder}/main.py"),
            format!("import {module}\nprint(getattr({module}, 'MINE', 0))"),
        );
        place.file(&format!("{folder}/{module}.py"), "MINE = 3");
    }
    let (results, _) = both_ways(&place, "run -p . ahead later site");
    assert_eq!(verdicts(&results)[..2], ["AC", "AC"]);
}

/// What each of the tests printed on standard error.
fn printed(results: &Value) -> Vec<&str> {
    let tests = results[0]["tests"].as_array().unwrap();
    tests.iter().map(|test| test["evidence"]["stderr"].as_str().unwrap()).collect()
}

fn has_library(name: &str) -> bool {
    Ran::of(Place::new().program("/usr/bin/python3").args(["-c", &format!("import {name}")])).code == 0
        || skip(name)
}

#[test]
fn each_test_has_fresh_seeds_and_finds_no_trace_of_the_last() {
    needs!("/usr/bin/python3");
    if !has_library("numpy") {
        return;
    }
    let place = sums();
    let source = "import random, sys, numpy.random\nassert not hasattr(numpy, 'mark')\nnumpy.mark = 1\n\
                  print(random.random(), numpy.random.rand(), file=sys.stderr)\nprint(3)";
    let (results, _) = judged(place.file("a.py", source), "run -v -j 1 a.py", "on");
    assert_eq!(verdicts(&results), ["AC"]);
    let numbers = printed(&results).into_iter().flat_map(str::split_whitespace);
    assert_eq!(numbers.collect::<std::collections::HashSet<_>>().len(), 6);
}

#[test]
fn the_start_is_charged_and_a_run_near_a_limit_is_repeated_cold() {
    needs!("/usr/bin/python3");
    if !is_sandboxed() || !has_library("numpy") {
        return;
    }
    let place = sums();
    place.file(
        "a.py",
        "import numpy, time, sys\nprint(time.process_time() * 1000, file=sys.stderr)\nprint(3)",
    );
    let run = |flags: &str, shortcuts| {
        let mut command = place.command(&format!("run -v -j 1 -t 3 a.py --format json {flags}"));
        Ran::of(command.env("PATH", "/usr/bin").env("JUDGE_SHORTCUTS", shortcuts).env("JUDGE_LOG", "debug"))
    };
    let figure = |ran: &Ran, name: &str| ran.first()["tests"][0][name].as_f64().unwrap();
    let (cold, warm) = (run("", "off"), run("", "on"));
    let own_time: f64 = printed(&warm.json()["results"])[0].trim().parse().unwrap();
    assert!(
        figure(&warm, "cpu_ms") > 3.0 * own_time,
        "the import is charged, though the copy has not made it"
    );
    let memory = figure(&cold, "memory_kib");
    assert!((0.95 * memory..1.3 * memory).contains(&figure(&warm, "memory_kib")), "{memory} {warm:?}");
    assert!(!warm.stderr.contains("near a limit"));
    run(&format!("--memory-limit {:.0}KiB", memory + 1024.0), "on").exits(0).says("near a limit");
    assert_eq!(run(&format!("--memory-limit {:.0}KiB", memory - 2048.0), "on").verdicts(), ["MLE"]);
}

#[test]
fn matplotlib_finds_its_list_of_fonts() {
    needs!("/usr/bin/python3");
    if !has_library("matplotlib") {
        return;
    }
    let place = Place::with_test("", "True\n");
    let source = "import glob, os\n[kept] = glob.glob('.cache/matplotlib/*')\nbefore = os.stat(kept).st_mtime_ns\n\
                  import matplotlib.font_manager\nprint(os.stat(kept).st_mtime_ns == before)";
    let (results, _) = judged(place.file("a.py", source), "run a.py --time-limit 30", "on");
    assert_eq!(verdicts(&results), ["AC"], "{results:#}");
}
