//! Time, memory, stack and output, as ordinary programs meet them.

use crate::needs;
use crate::support::*;

fn c(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n#include <fcntl.h>\n{body}"
    )
}

fn number(result: &serde_json::Value, key: &str) -> f64 {
    result["tests"][0][key].as_f64().unwrap()
}

#[test]
fn much_output_on_both_streams_does_not_block() {
    needs!("python");
    let place = Place::with_test("", "z".repeat(300_000));
    assert_verdict(
        &place.solve("a.py", "import sys\nprint('z' * 300000, file=sys.stderr)\nprint('z' * 300000)", ""),
        "AC",
    );
}

#[test]
fn runaway_output_is_ole() {
    needs!("python");
    let place = Place::with_test("", "3\n");
    place.file("problem.toml", "output_limit = '1MiB'\ntime_limit = 10");
    assert_fails(&place.solve("a.py", "print(3)\nfor _ in range(10**8): print()", ""), "OLE", "1 MiB");
    assert_fails(&place.solve("a.py", "print('3' + ' ' * 2**20)", ""), "OLE", "1 MiB");
    assert_verdict(&place.solve("a.py", "print(end='3' + ' ' * (2**20 - 1))", ""), "AC");
}

#[test]
fn deep_recursion_works() {
    let place = Place::with_test("", "500000\n");
    let sources = [
        ("c", "a.c", c("int f(int n) { volatile char pad[100] = {1}; return n ? f(n - 1) + pad[0] : 0; }\nint main() { printf(\"%d\", f(500000)); }")),
        ("java", "A.java", "class A { static int f(int n) { return n == 0 ? 0 : f(n - 1) + 1; } public static void main(String[] a) { System.out.println(f(500000)); } }".into()),
        ("javascript", "a.js", "const f = n => n ? f(n - 1) + 1 : 0; console.log(f(500000));".into()),
        ("rust", "a.rs", "fn f(n: u32) -> u32 { if n == 0 { 0 } else { std::hint::black_box([f(n - 1); 9])[0] + 1 } } fn main() { println!(\"{}\", f(500000)); }".into()),
    ];
    for (_, name, source) in sources.into_iter().filter(|it| has(it.0)) {
        assert_verdict(&place.solve(name, source, ""), "AC");
    }
}

#[test]
fn a_hard_stack_limit_is_a_warning() {
    needs!("unix", "linux");
    let place = Place::with_test("", "");
    Ran::of(place.program("sh").args(["-c", "ulimit -s 8192; exec \"$0\" run -c true", JUDGE]))
        .exits(0)
        .says("8 MiB");
}

#[test]
fn a_hog_is_stopped_near_the_limit() {
    needs!("c");
    let hog = c(
        "int main() { for (int i = 0; i < 1024; i++) { char *volatile p = malloc(1 << 20); memset(p, 1, 1 << 20); usleep(200); } }",
    );
    let result = Place::with_test("", "").solve("a.c", hog, "--memory-limit 64");
    assert_fails(&result, "MLE", "64 MiB");
    assert!(number(&result, "memory_kib") < 256.0 * 1024.0, "{result}");
}

#[test]
fn the_jvm_fits_a_small_limit_and_its_own_out_of_memory_is_mle() {
    needs!("java");
    let place = Place::with_test("", "1\n");
    let java = |mib| {
        format!(
            "class A {{ public static void main(String[] a) {{ byte[][] kept = new byte[{mib}][1 << 20]; System.out.println(1); }} }}"
        )
    };
    assert_verdict(&place.solve("A.java", java(0), "--memory-limit 128"), "AC");
    assert_fails(&place.solve("A.java", java(400), "--memory-limit 128"), "MLE", "the heap may take 76 MiB");
    let array = "class A { public static void main(String[] a) { System.out.println(new int[38000000].length / 38000000); } }";
    assert_verdict(&place.solve("A.java", array, ""), "AC");
}

#[test]
fn garbage_is_collected_before_the_limit() {
    let place = Place::with_test("", "1\n");
    let sources = [
        ("java", "A.java", "class A { public static void main(String[] a) { byte[][] live = new byte[640][];
            for (int i = 0; i < 24576; i++) live[i % 640] = new byte[65536]; System.out.println(live[0][0] + 1); } }"),
        ("javascript", "a.js", "const live = []; for (let i = 0; i < 24576; i++) live[i % 640] = new Array(8192).fill(0.5); console.log(1);"),
        ("go", "a.go", "package main\nimport \"fmt\"\nvar live [640][]byte\nfunc main() { for i := 0; i < 24576; i++ {
            b := make([]byte, 65536); for j := 0; j < len(b); j += 4096 { b[j] = 1 }; live[i%640] = b }; fmt.Println(live[0][0]) }"),
    ];
    for (_, name, source) in sources.into_iter().filter(|it| has(it.0)) {
        assert_verdict(&place.solve(name, source, "--time-limit 10"), "AC");
    }
}

#[test]
fn go_runs_in_little_memory() {
    needs!("go");
    let source = "package main\nimport \"fmt\"\nfunc main() { fmt.Println(1) }";
    assert_verdict(&Place::with_test("", "1\n").solve("a_test.go", source, "--memory-limit 24"), "AC");
}

#[test]
fn a_program_is_not_charged_for_the_judges_memory() {
    needs!("c");
    let place = Place::new();
    // The judge holds a whole answer only to compare it in any order.
    place.file("big/1.in", "").file("big/1.out", ("x".repeat(1 << 20) + "\n").repeat(100));
    place.file("big/problem.toml", "compare = 'unordered'");
    place.file("small/1.in", "").file("small/1.out", "").file("small/problem.toml", "memory_limit = 16");
    let results =
        place.file("a.c", "int main() {}").judge("run -j 1 -p big -p small a.c --format json").json();
    assert_eq!(verdicts(&results["results"]), ["WA", "AC"]);
    assert!(number(&results["results"][1], "memory_kib") < 16384.0, "{results}");
}

#[test]
#[cfg(target_os = "linux")]
fn load_changes_no_verdict() {
    needs!("java", "taskset");
    let place = Place::new();
    (1..=8).for_each(|name| _ = place.file(&format!("{name}.in"), "").file(&format!("{name}.out"), "1\n"));
    let busy = "var clock = java.lang.management.ManagementFactory.getThreadMXBean(); while (clock.getCurrentThreadCpuTime() < 3e8);";
    place.file(
        "A.java",
        format!("class A {{ public static void main(String[] a) {{ {busy} System.out.println(1); }} }}"),
    );
    place.file("problem.toml", "time_limit = 1\nwall_limit = 1.5");
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let core = (0..1024).find(|&core| allowed.is_set(core)).unwrap().to_string();
    Ran::of(place.program("taskset").args(["-c", &core, JUDGE, "run", "-j", "8", "A.java"])).exits(0);
}

#[test]
fn system_time_counts_and_sleep_meets_the_wall_clock() {
    needs!("c", "unix");
    let place = Place::with_test("", "");
    let calls = c(
        "int main() { int zero = open(\"/dev/zero\", 0); static char b[1 << 20]; for (int i = 0; i < 200000; i++) read(zero, b, sizeof b); }",
    );
    assert_fails(
        &place.solve("a.c", calls, "--time-limit 200ms"),
        "TLE",
        "of CPU time, over the limit of 200 ms, and was stopped",
    );
    let result = place.solve("b.c", c("int main() { sleep(30); }"), "--time-limit 200ms");
    assert_fails(&result, "TLE", "over the wall-clock limit of 1.4 s");
    assert!(number(&result, "wall_ms") < 20_000.0 && number(&result, "cpu_ms") < 200.0, "{result}");
}

#[test]
fn a_narrow_miss_is_still_a_miss_and_a_language_can_have_more_time() {
    needs!("c", "cpu-time");
    let place = Place::with_test("", "");
    let source = "#include <time.h>\nint main() { while (clock() < CLOCKS_PER_SEC * 0.33); }";
    assert_verdict(&place.solve("a.c", source, "--time-limit 300ms"), "TLE");
    place.file("judge.toml", "problems = '.'\nlanguages.c.time_factor = 2");
    assert_verdict(&place.solve("a.c", source, "-p . --time-limit 300ms"), "AC");
}

#[test]
fn a_crash_names_its_cause_and_shows_the_end_of_stderr() {
    needs!("unix");
    let place = Place::with_test("", "");
    assert_fails(&place.solve("a.sh", "kill -SEGV $$", ""), "RE", "SIGSEGV");
    place.file("a.sh", "seq 100000 >&2; exit 7").judge("run a.sh").exits(1).says("code 7").says("100000");
}

#[test]
fn endless_recursion_in_java_is_a_stack_overflow() {
    needs!("java");
    let source = "class A { static int f(int n) { return f(n + 1) + 1; } public static void main(String[] a) { f(0); } }";
    let result = Place::with_test("", "").solve("A.java", source, "--time-limit 10");
    assert_verdict(&result, "RE");
    assert_eq!(result["tests"][0]["hint"]["kind"], "stack-overflow");
    assert_eq!(result["tests"][0]["hint"]["line"], 1);
}
