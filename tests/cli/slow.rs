//! Why a solution is slow: the line of its own where the time went.

use serde_json::Value;

use crate::needs;
use crate::support::*;

/// The hint of a solution that goes over the time limit.
fn hint(name: &str, source: &str) -> Value {
    let place = Place::with_test("400000\n", "0\n");
    let mut result = place.solve(name, source, "--time-limit 400ms");
    assert_verdict(&result, "TLE");
    result["tests"][0]["hint"].take()
}

#[track_caller]
fn assert_blames(hint: &Value, line: u32, code: &str) {
    assert_eq!((&hint["kind"], &hint["line"]), (&"too-slow".into(), &line.into()), "{hint}");
    let (share, rest) = hint["text"].as_str().unwrap().split_once('%').unwrap();
    assert!(share.parse::<u32>().unwrap() >= 50 && rest.contains(code), "{hint}");
}

#[test]
fn in_c_the_c_librarys_time_counts_for_its_caller() {
    needs!("linux", "c", "addr2line");
    let source = r#"#include <stdio.h>
        static int all[8];
        int main(void) {
            char text[99];
            for (long i = 0; i < 4000000000; i++)
                all[i & 7] = snprintf(text, sizeof text, "%.40f", i / 7.0);
        }"#;
    assert_blames(&hint("a.c", source), 6, "snprintf");
}

#[test]
fn in_cpp_inlined_time_counts_for_its_caller() {
    needs!("linux", "cpp", "addr2line");
    let source = r#"#include <algorithm>
        #include <cstdio>
        #include <vector>
        static bool is_new(const std::vector<int> &seen, int x) {
            return std::find(seen.begin(), seen.end(), x) == seen.end();
        }
        int main() {
            std::vector<int> seen;
            for (int i = 0; i < 400000; i++) if (is_new(seen, i)) seen.push_back(i);
            std::printf("%zu", seen.size());
        }"#;
    assert_blames(&hint("a.cpp", source), 5, "std::find");
}

#[test]
fn in_python_the_line_itself_is_named_and_not_the_next() {
    needs!("unix", "python");
    let search = "seen = []\nfor x in range(int(input())):\n    if x not in seen:\n        seen.append(x)";
    assert_blames(&hint("größe.py", search), 3, "if x not in seen:");
    let library = "import statistics, threading\ndef main():\n    all = list(range(9999))\n    for _ in all:\n        \
                   statistics.variance(all)\nthreading.Thread(target=main).start()";
    assert_blames(&hint("a.py", library), 5, "statistics.variance");
}

#[test]
fn a_program_that_sleeps_or_has_no_sampler_gets_no_such_hint() {
    needs!("unix", "python");
    assert_eq!(hint("a.py", "import time\ntime.sleep(20)"), Value::Null);
    assert_eq!(hint("a.sh", "for ((i = 0; i < 9000000; i++)); do :; done"), Value::Null);
}
