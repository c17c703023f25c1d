//! Programs that talk to a person, as beginners write them.

use serde_json::Value;

use crate::needs;
use crate::support::*;

const RESULT: &str = "Ada will be 21\n";
const TRANSCRIPT: &str = "Name: Ada\nAge: 20\nAda will be 21\n";

const PYTHON: &str = "n = input('Name: ')\na = int(input('Age: '))\nprint(n, 'will be', a + 1)\n";

fn assignment(settings: &str, answer: &str) -> Place {
    let place = Place::with_test("Ada\n20\n", answer);
    place.file("problem.toml", settings);
    place
}

/// Each is right when prompts are ignored, and gives the same transcript.
fn all_pass(solutions: &[(&str, &str)]) {
    let place = assignment("", "");
    for (settings, answer) in [("prompts = 'ignore'", RESULT), ("prompts = 'echo'", TRANSCRIPT)] {
        place.file("problem.toml", settings).file("1.out", answer);
        for (name, source) in solutions {
            assert_verdict(&place.solve(&format!("../{name}"), source, "-p ."), "AC");
        }
    }
}

fn hint(result: &Value) -> &str {
    result["tests"][0]["hint"]["text"].as_str().unwrap_or_default()
}

#[test]
fn python_and_the_shell() {
    needs!("python", "shell", "sandbox");
    all_pass(&[
        ("plain.py", PYTHON),
        ("editor.py", &format!("import readline\n{PYTHON}")),
        ("closing.py", &format!("{PYTHON}input('\\nPress Enter to exit')")),
        ("bare.py", &format!("{PYTHON}input()")),
        ("own_line.py", &format!("{PYTHON}print('Hit any key')\ninput()")),
        ("debug.py", &format!("import sys\nprint('starting', file=sys.stderr)\n{PYTHON}")),
        ("slow.py", &PYTHON.replace("a = ", "import time; time.sleep(0.2); a = ")),
        ("read.sh", "read -p 'Name: ' n\na=$(printf 'Age: ' >&2; head -n 1)\necho $n will be $((a + 1))"),
    ]);
}

#[test]
fn c_and_cpp() {
    needs!("c", "cpp", "sandbox");
    let c = r#"#include <stdio.h>
        int main() { char n[9]; int a; printf("Name: "); scanf("%s", n); printf("Age: "); scanf("%d", &a);
        printf("%s will be %d", n, a + 1); END }"#;
    let cpp = r#"#include <iostream>
        int main() { std::string n; int a; std::cout << "Name: "; std::cin >> n; std::cout << "Age: "; std::cin >> a;
        std::cout << n << " will be " << a + 1 << "\nPress Enter..."; std::cin.ignore(); std::cin.get(); }"#;
    all_pass(&[
        ("plain.c", &c.replace("END", "")),
        ("twice.c", &c.replace("END", "getchar(); getchar();")),
        ("get.cpp", cpp),
    ]);
}

#[test]
fn two_scanners_in_java() {
    needs!("java", "sandbox");
    let source = r#"import java.util.Scanner;
        public class Age { public static void main(String[] args) {
            System.out.print("Name: "); String n = new Scanner(System.in).nextLine();
            System.out.print("Age: "); int a = new Scanner(System.in).nextInt();
            System.out.println(n + " will be " + (a + 1));
            System.out.println("Press Enter to exit"); new Scanner(System.in).nextLine(); } }"#;
    all_pass(&[("Age.java", source)]);
}

#[test]
fn readline_in_node() {
    needs!("javascript", "sandbox");
    let source =
        "const rl = require('readline').createInterface({ input: process.stdin, output: process.stdout });
        rl.question('Name: ', n => setTimeout(() => rl.question('Age: ', a => {
            console.log(n, 'will be', +a + 1); rl.close(); }), 100));";
    all_pass(&[("closes.js", source), ("stays.js", &source.replace("rl.close();", ""))]);
}

#[test]
fn a_timer_that_never_stops_does_not_keep_the_input_back() {
    needs!("javascript", "sandbox");
    let source = "setInterval(() => {}, 20); let lines = [];
        process.stdin.on('data', line => lines.push(String(line).trim()));
        process.stdin.on('end', () => { console.log(lines[0], 'will be', +lines[1] + 1); process.exit(); });";
    assert_verdict(&assignment("prompts = 'ignore'", RESULT).solve("clock.js", source, ""), "AC");
}

#[test]
fn a_checker_gets_the_output_without_prompts() {
    needs!("python", "sandbox");
    let place = assignment("prompts = 'ignore'\nchecker.source = 'checker.py'", RESULT);
    place.file("checker.py", "import sys; sys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())");
    assert_verdict(&place.solve("a.py", format!("{PYTHON}print('Bye', end='')\ninput()"), ""), "AC");
    assert_verdict(&place.solve("a.py", PYTHON.replace("+ 1", "+ 2"), ""), "WA");
}

#[test]
fn go() {
    needs!("go", "sandbox");
    let source = r#"package main
        import "fmt"
        func main() { var n string; var a int; fmt.Print("Name: "); fmt.Scan(&n); fmt.Print("Age: "); fmt.Scan(&a)
        fmt.Println(n, "will be", a+1) }"#;
    all_pass(&[("age.go", source)]);
}

#[test]
fn a_program_may_read_to_the_end_of_a_long_input() {
    needs!("python", "sandbox");
    let place = Place::with_test("1\n".repeat(2000), "2000\n");
    place.file("problem.toml", "prompts = 'ignore'");
    assert_verdict(&place.solve("sum.py", "import sys; print(sum(map(int, sys.stdin)))", ""), "AC");
}

#[test]
fn a_failure_shows_the_screen_and_its_cause() {
    needs!("python", "sandbox");
    let place = assignment("prompts = 'ignore'", RESULT);
    let wrong = place.solve("a.py", PYTHON.replace("+ 1", "+ 2") + "input()", "");
    assert_fails(&wrong, "WA", "expected 21, got 22");
    assert!(
        wrong["tests"][0]["evidence"]["dialogue"]
            .as_str()
            .unwrap()
            .starts_with(&TRANSCRIPT.replace("21", "22"))
    );
    let greedy = place.solve("a.py", format!("{PYTHON}int(input('More: '))"), "");
    assert_verdict(&greedy, "RE");
    assert!(hint(&greedy).contains("EOFError"), "{greedy:#}");

    let own_line = format!("print('Enter your name:')\n{PYTHON}");
    assert_fails(&place.solve("a.py", own_line.replace("+ 1", "+ 2"), ""), "WA", "expected 21, got 22");
    for mode in ["lines", "contains", "numbers"] {
        assert_verdict(&place.solve("a.py", &own_line, &format!("--compare {mode}")), "AC");
    }
    let strict = assignment("", RESULT).solve("a.py", PYTHON, "");
    assert!(hint(&strict).contains("`prompts = "), "{strict:#}");
    let early = place.solve("a.py", "print(input(), end=' ')\nprint('will be', int(input()) + 1)", "");
    assert!(hint(&early).contains("taken for a prompt"), "{early:#}");
}

#[test]
fn arguments_command_lines_exit_codes_and_standard_error_work() {
    needs!("python", "sandbox");
    let place = Place::new();
    place.file("problem.toml", "prompts = 'ignore'").file("1.in", "Ada\n20\n").file("1.out", RESULT);
    place.file("1.run", "./here && exit 3").file("1.args", "oops").file("1.rc", "3").file("1.err", "oops\n");
    assert_verdict(
        &place.solve("a.py", format!("{PYTHON}import sys; print(sys.argv[1], file=sys.stderr)"), ""),
        "AC",
    );
}

#[test]
fn the_reference_answers_as_it_is_judged() {
    needs!("python", "sandbox");
    for (settings, answer) in [
        ("prompts = 'ignore'", RESULT.replace('\n', " (+1)\n")),
        ("prompts = 'echo'", TRANSCRIPT.replace("21", "21 (+1)")),
        ("prompts = 'ignore'\ncompare = 'regex'", RESULT.replace('\n', " \\(\\+1\\)\n")),
    ] {
        let place = Place::new();
        place.file("problem.toml", settings).file("tests/1.in", "Ada\n20\n");
        place.file("solutions/accepted/a.py", PYTHON.replace("+ 1", "+ 1, '(+1)'") + "input('Press Enter')");
        place.judge("generate").exits(0);
        assert_eq!(place.read("tests/1.out"), answer);
        place.judge("run").exits(0);
    }
}

#[test]
fn what_cannot_work_is_an_error_with_its_line() {
    needs!("unix");
    let place = assignment("input_file = 'a.txt'\nprompts = 'echo'", RESULT);
    place.judge("run -c true").exits(2).says("problem.toml:2").says("`input_file`");
    place.file("problem.toml", "prompts = 'echo'");
    place.file("1.in", "Ada\n\x04\n").judge("run -c true").exits(2).says("1.in:2").says("control character");
    place.file("1.in", "x".repeat(5000)).judge("run -c true").exits(2).says("1.in:1").says("4000 bytes");
    place.file("1.in", "").file("1.out", "fine\n(open\n");
    place.judge("run -c true --compare regex").exits(2).says("1.out:2").says("regular expression");
    place.judge("run -c true --compare numbers").says("has no number");
}

#[test]
fn the_teacher_is_told_which_key_helps_and_regrading_heeds_it() {
    needs!("python", "sandbox");
    let place = Place::new();
    place.file("age/1.in", "Ada\n20\n").file("age/1.out", RESULT);
    for (student, prompt) in [("ann", "Name? "), ("bo", "Your name: "), ("cy", "> ")] {
        place.file(&format!("class/{student}.py"), PYTHON.replace("Name: ", prompt));
    }
    place.judge("grade class -p age --out graded").says("3 of 3").says("`prompts =");
    place.file("age/problem.toml", "prompts = 'ignore'");
    assert_eq!(place.judge("grade class -p age --out graded --format json").verdicts(), ["AC"; 3]);
}

/// Judges each Python program on the pairs, and expects its verdicts.
fn assert_class(settings: &str, pairs: &[(&str, &str)], programs: &[(&str, &str)]) {
    let place = Place::new();
    place.file("problem.toml", settings);
    for (index, (input, answer)) in pairs.iter().enumerate() {
        place.file(&format!("{index}.in"), input).file(&format!("{index}.out"), answer);
    }
    for (source, verdicts) in programs {
        println!("{settings}\n{source}");
        assert_tests(&place.solve("a.py", source, ""), verdicts);
    }
}

#[test]
fn what_was_asked_is_not_the_result() {
    needs!("python", "sandbox");
    let asking = "print('Exercise 4')\nn = int(input('How many (1 to 9)?\\n'))\nsum = 0\n\
        for i in range(n):\n    print('Zahl', i + 1, 'bitte')\n    sum += int(input())\n    print('Sum:', sum)\n";
    let menu = "sum = 0\ninput()\nfor _ in 'ab':\n    print('\\n1. Add\\n2. Quit')\n    \
        sum += int(input('\\033[1mChoice: \\033[0m'))\n    print(f'\\033[32mSum: {sum}\\033[0m')\n";
    let idle = "print('Type numbers such as 4 and 9')\nfor _ in 'abc': input()\n";
    for (mode, answer) in [("numbers", "4\n9\n"), ("contains", "4\n9\n"), ("lines", "Sum: 4\nSum: 9\n")] {
        assert_class(
            &format!("prompts = 'ignore'\ncompare = '{mode}'"),
            &[("2\n4\n5\n", answer)],
            &[(asking, "AC"), (menu, "AC"), (&asking.replace("+=", "="), "WA"), (idle, "WA")],
        );
    }
}

#[test]
fn what_was_typed_is_not_the_result() {
    needs!("python", "sandbox");
    let idle = "a = int(input('A: ')); b = int(input('B: '))\n";
    let right = format!("{idle}print('Larger:', max(a, b))");
    let repeating = format!("{idle}print('The larger of', a, 'and', b, 'is', max(a, b))");
    for mode in ["contains", "numbers"] {
        let settings = format!("prompts = 'echo'\ncompare = '{mode}'");
        let programs = [(idle, "WA WA"), (&right, "AC AC"), (&repeating, "AC AC")];
        assert_class(&settings, &[("2\n3\n", "3\n"), ("9\n3\n", "9\n")], &programs);
        assert_class(&settings, &[("2\n3\n", "A: 2\nB: 3\nLarger: 3\n")], &[(idle, "WA"), (&right, "AC")]);
    }
}

#[test]
fn a_line_break_after_the_end_of_the_input_is_free() {
    needs!("python", "sandbox");
    let source =
        "b = []\ntry:\n    while True: b.append(input('Fruit: '))\nexcept EOFError: pass\nprint(*b)\n";
    let programs =
        [(source, "AC"), (&source.replace("pass", "print()"), "AC"), (&source.replace("*b", "b"), "WA")];
    for answer in ["fig plum\n", "\nfig plum\n"] {
        assert_class("prompts = 'ignore'", &[("fig\nplum\n", answer)], &programs);
    }
    let screen = "Fruit: fig\nFruit: plum\nFruit: fig plum\n";
    assert_class("prompts = 'echo'", &[("fig\nplum\n", screen)], &programs);
}

#[test]
fn contains_tells_an_answer_from_those_of_other_tests() {
    needs!("python");
    assert_class(
        "compare = 'contains'",
        &[("2024\n", "leap\n"), ("2023\n", "not leap\n")],
        &[
            ("y = int(input()); print(y, 'is', 'not leap' if y % 4 else 'leap')", "AC AC"),
            ("print('not leap')", "WA AC"),
            ("print(input(), 'is leap or not leap')", "WA WA"),
        ],
    );
    // The last list holds every answer, and is right.
    assert_class(
        "compare = 'contains'",
        &[("2\n", "4\n"), ("3\n", "9\n"), ("5\n", "25\n")],
        &[
            ("print([n * n for n in range(int(input()) + 1)])", "AC AC AC"),
            ("print(*range(100))", "WA WA WA"),
            ("print(*range(10))", "WA WA WA"),
        ],
    );
}

#[test]
fn a_result_is_judged_again_when_another_tests_answer_changes() {
    needs!("python");
    let place = Place::new();
    place.file("p/problem.toml", "compare = 'contains'").file("class/bo.py", "print('not leap')");
    place.file("p/1.in", "2024\n").file("p/1.out", "leap\n").file("p/2.in", "2023\n");
    assert_tests(&graded(place.file("p/2.out", "common\n"))("bo"), "AC WA");
    assert_tests(&graded(place.file("p/2.out", "not leap\n"))("bo"), "WA AC");
}

#[test]
fn a_closing_wait_for_enter_needs_no_terminal() {
    needs!("python");
    let right = "print(int(input()) + 1)\n";
    assert_class(
        "",
        &[("20\n", "21\n"), ("4", "5\n")],
        &[
            (&format!("{right}input()"), "AC AC"),
            (&format!("{right}input('\\nPress Enter to quit')"), "AC AC"),
            (&format!("{right}input('Fin')"), "AC AC"),
            (&format!("{right}print('Hit any key'); import sys; sys.stdin.read(1)"), "AC AC"),
            (&format!("while True: {right}"), "RE RE"),
            (&format!("{right}print(len(input()))"), "RE RE"),
            ("print(input()); input()", "RE RE"),
        ],
    );
}
