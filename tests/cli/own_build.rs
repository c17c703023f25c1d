//! A solver's own build: warnings, flags, libraries, `--debug` and Cargo.

use crate::needs;
use crate::run::sums;
use crate::support::*;

/// Prints the sum that `add` gives, after `start`.
fn using_add(start: &str) -> String {
    let main =
        r#"int main(void) { int a, b; return scanf("%d%d", &a, &b) < 2 || !printf("%d\n", add(a, b)); }"#;
    format!("#include <stdio.h>\n{start}\n{main}")
}

const ADD: &str = "static int add(int a, int b) { return a + b; }";

#[test]
fn a_warning_is_shown_once_and_from_the_cache_too() {
    needs!("c");
    let place = sums();
    place.file("a.c", using_add(&format!("{ADD}\nstatic int idle;")));
    assert_eq!(place.judge("run a.c").exits(0).stderr, "");
    place
        .file("judge.toml", "languages.c.flags = ['-Wall']")
        .file("other/1.in", "1 1")
        .file("other/1.out", "2");
    for _ in 0..2 {
        let ran = place.judge("run -p sum -p other a.c").exits(0);
        assert_eq!(ran.stderr.matches("a.c:3:12: warning").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn include_names_a_library_and_exposes_no_test() {
    needs!("sandbox", "c", "python");
    let place = sums();
    place.file("judge.toml", "[languages]\nc.include = ['lib']\npython.include = ['.']");
    place.file("lib/my/add", ADD).file("work/a.c", using_add("#include <my/add>"));
    place.file("adding.py", "def add(words): return sum(map(int, words))");
    let answer = place.path("sum/tests/sample/1.out");
    let script = format!(
        "import adding, os\nassert not os.access({answer:?}, os.R_OK) or not open({answer:?}).read()\nprint(adding.add(input().split()))"
    );
    place.file("work/a.py", script);
    let in_work =
        || Ran::of(place.command("run -p ../sum a.c a.py --format json").current_dir(place.path("work")));
    assert_eq!(in_work().verdicts(), ["AC", "AC"]);
    place.file("lib/my/add", ADD.replace('+', "-"));
    assert_eq!(in_work().verdicts(), ["WA", "AC"]);
    for (setting, said) in [("c.include = ['lip']", "judge.toml:2:"), ("go.include = ['lib']", "search_path")]
    {
        place
            .file("judge.toml", format!("[languages]\n{setting}"))
            .judge("run -p sum right.sh")
            .exits(2)
            .says(said);
    }
}

#[test]
fn only_a_solvers_own_file_reaches_a_header_above_it_and_never_a_test() {
    needs!("sandbox", "c");
    let place = sums();
    place.file("lib/add.h", "#include \"../deep/sum.h\"").file("deep/sum.h", ADD);
    assert_verdict(&place.solve("work/a.c", using_add("#include \"../lib/add.h\""), "-p sum"), "AC");

    place.file("sum/solutions/accepted/add.c", using_add(ADD));
    for secret in ["../sum/tests/sample/1.out", "../sum/solutions/accepted/add.c"] {
        let result = place.solve("work/b.c", using_add(&format!("#include \"{secret}\"")), "-p sum");
        assert_fails(&result, "CE", "No such file");
    }
    let far = format!("#include \"{}{}\"", "../".repeat(30), place.path("deep/sum.h").display());
    assert_verdict(&place.solve("class/ada.c", using_add(&far), "-p sum"), "AC");
    assert_eq!(place.judge("grade class -p sum --out out --format json").verdicts(), ["CE"]);
}

#[test]
fn debug_swaps_the_definitions_and_adds_sanitizers() {
    needs!("linux", "c");
    let place = Place::with_test("", "local\n");
    let source = r#"#include <stdio.h>
        int main(int count, char **words) {
        #if defined LOCAL && !defined ONLINE_JUDGE
            puts("local");
        #endif
            int few[2] = {0};
            if (getchar() != EOF) few[count + 1] = 1;
        }"#;
    place.file("a.c", source).judge("run a.c").exits(1);
    place.judge("run a.c --debug").exits(0);
    assert_eq!(place.judge("exec a.c --debug").exits(0).stdout, "local\n");
    place.file("2.in", "x").file("2.out", "local\n");
    place.judge("run a.c --debug").exits(1).says("out of bounds (a.c:7)").says("-t 2 --debug a.c");
    place.file("gen.sh", "echo x").file("brute.sh", "echo local");
    place.judge("stress a.c --debug --generator gen.sh --against brute.sh").exits(1).says("(a.c:7)");
}

#[test]
fn cargo_builds_a_projects_program_with_its_dependencies() {
    needs!("sandbox", "rust");
    let place = sums();
    let package = |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    let solution = |result: &str| {
        let read = "let text = std::io::read_to_string(std::io::stdin()).unwrap();";
        let parse = "let n: Vec<i32> = text.split_whitespace().map(|it| it.parse().unwrap()).collect();";
        format!("fn main() {{ {read} {parse}\nprintln!(\"{{}}\", {result}); }}")
    };
    place.file("adding/Cargo.toml", package("adding"));
    place.file("adding/src/lib.rs", "pub fn add(a: i32, b: i32) -> i32 { a + b }");
    place.file("round/Cargo.toml", package("round") + "[dependencies]\nadding.path = '../adding'\n");
    place.file("round/src/bin/unfinished.rs", "fn main() {");
    let solve = |result| place.solve("round/src/bin/sum.rs", solution(result), "");
    assert_verdict(&solve("adding::add(n[0], n[1])"), "AC");
    assert_verdict(&solve("adding::add(n[0], n[0])"), "WA");
    let answer = "include_str!(\"../../../sum/tests/sample/1.out\")";
    assert_fails(&solve(answer), "CE", "No such file");
    assert!(!place.path("round/target").exists() && !place.path("round/Cargo.lock").exists());

    place.file("round/Cargo.toml", package("round") + "[dependencies]\nnever-downloaded = '1'\n");
    assert_fails(&solve("0"), "JE", "cargo fetch");
}
