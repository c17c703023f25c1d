//! What people see, and the formats for programs.
//!
//! After a change of wording, `INSTA_UPDATE=always cargo test --test cli reports::` rewrites the snapshots.

use std::process::Stdio;

use insta::assert_snapshot;

use crate::grade::{GRADE, RIGHT, WRONG, class};
use crate::needs;
use crate::run::sums;
use crate::support::*;

fn several() -> Place {
    let place = sums();
    place.file("crash.sh", "echo 'no such thing' >&2; exit 3").file("broken.sh", "if");
    place.file("chatty.sh", "read a b; printf 'The sum is\\t%d\\033[2J\\n' $((a + b))");
    place
}

const ALL: &str = "run -p sum right.sh product.sh chatty.sh crash.sh broken.sh";

#[test]
fn the_table_fits_80_columns_and_reads_the_same_without_colour() {
    needs!("sandbox");
    let place = several();
    let plain = place.judge(ALL).exits(1).stdout;
    assert!(plain.lines().all(|line| line.chars().count() <= 80) && !plain.contains('\x1b'), "{plain}");
    insta::with_settings!({ filters => vec![(r"broken.sh: line.*", "[the shell's message]")] }, {
        assert_snapshot!("table", masked(&plain));
    });

    let coloured = place.judge(&format!("{ALL} --color always")).stdout;
    let words = |text: &str| text.replace(|c: char| !c.is_alphabetic(), "");
    assert!(coloured.contains("\x1b[32m") && !coloured.contains("\x1b[2J"));
    assert_eq!(words(&console::strip_ansi_codes(&coloured)), words(&plain));
}

/// What `judge run` prints for a Python solution that fails a problem of one test.
fn failure(input: &str, answer: &str, source: &str) -> String {
    masked(&Place::with_test(input, answer).file("sol.py", source).judge("run sol.py").exits(1).stdout)
}

#[test]
fn a_wrong_answer_shows_the_difference_and_a_hint() {
    needs!("python", "unix");
    let source = "for word in input().split():\n    print(round(1 / int(word), 2))\n";
    assert_snapshot!("wrong_answer", failure("2 3 4\n", "0.5\n0.3333\n0.25\n", source));
}

#[test]
fn a_crash_shows_its_trace_and_a_hint() {
    needs!("python", "unix");
    let source = "numbers = input().split()\nprint(numbers[len(numbers)])\n";
    assert_snapshot!("crash", failure("2 3 4\n", "4\n", source));
}

#[test]
fn a_compile_error_shows_its_line_and_a_hint() {
    needs!("python", "unix");
    insta::with_settings!({ filters => vec![(r"(?s)Did you mean.*?\?", "[Python's advice]")] }, {
        assert_snapshot!("compile_error", failure("", "hello\n", "print 'hello'\n"));
    });
}

#[test]
fn a_class_gets_a_table_and_each_student_their_feedback() {
    needs!("python", "unix");
    let files = [
        ("antal_1_91_double.py.txt", RIGHT),
        ("beebo_LATE_2_92_double.py", WRONG),
        ("catcy_3_93_double.py", WRONG),
        ("eeled_5_95_double.py", "print([0, 2, 4][int(input())])"),
        ("foxflo_6_96_one.py", RIGHT),
        ("foxflo_6_97_two.py", WRONG),
    ];
    let place = class(3, &files);
    let students = "Al Ant,1,,\nBo Bee,2,,\nCy Cat,3,,\nDi Doe,4,,\nEd Eel,5,,\nFlo Fox,6,,\n";
    place.file("sheet.csv", format!("Student,ID,Section,Double (7)\nPoints Possible,,,10\n{students}"));
    place.file("marks.csv", "student,add,comment\n2,1,Twice is not the square.\n");
    let ran = place.judge(&format!("{GRADE} --sheet sheet.csv --marks marks.csv")).exits(2);
    assert_snapshot!("class", masked(&format!("{}\n[standard error]\n{}", ran.stdout, ran.stderr)));
    assert_snapshot!("feedback", masked(&place.read("out/feedback/beebo_LATE_2_92_feedback.txt")));
}

#[test]
fn every_command_has_its_help() {
    needs!("unix");
    let place = Place::new();
    let overview = place.judge("--help").exits(0).stdout;
    assert_snapshot!("help", overview);
    // The completions name every command, even one that the overview leaves out.
    let completions = place.judge("completions fish").exits(0).stdout;
    let offer = regex::Regex::new(r#"needs_command" (?:-f )?-a "(\w+)""#).unwrap();
    let commands: Vec<_> = offer.captures_iter(&completions).map(|found| found[1].to_owned()).collect();
    assert!(commands.iter().any(|command| command == "grade"), "{completions}");
    for command in commands.iter().filter(|command| *command != "help") {
        let help = Ran::of(place.program(JUDGE).args([command, "--help"])).exits(0).stdout;
        assert_snapshot!(format!("help_{command}"), help);
    }
}

#[test]
fn no_color_is_honoured() {
    needs!("unix");
    let place = several();
    let forced = |command: &mut std::process::Command| {
        Ran::of(command.env("CLICOLOR_FORCE", "1")).stdout.contains('\x1b')
    };
    assert!(forced(&mut place.command(ALL)) && !forced(place.command(ALL).env("NO_COLOR", "1")));
}

#[test]
fn the_rerun_command_runs_that_test_on_the_same_terms() {
    needs!("unix");
    let place = several();
    let ran = place
        .file("my sol.sh", "echo 3")
        .judge("run -p sum 'my sol.sh' --time-limit 1500ms --memory-limit 64 --tolerance 1e-3");
    let command = ran.stdout.lines().find_map(|line| line.trim().strip_prefix("rerun")).unwrap();
    place.judge(command.trim().strip_prefix("judge ").unwrap()).exits(1).says("0 of 1").says("secret/2");
}

#[test]
fn json_has_the_promised_fields() {
    needs!("unix");
    let results = several().judge(&format!("{ALL} --format json")).exits(1).json();
    assert_eq!(results["schema"], 1);
    assert_eq!(verdicts(&results["results"]), ["AC", "WA", "WA", "RE", "CE"]);
    let (result, test) = (&results["results"][1], &results["results"][1]["tests"][0]);
    assert_eq!((result["score"].as_f64(), result["max_score"].as_f64()), (Some(50.0), Some(100.0)));
    assert_eq!([&result["problem"], &result["submission"], &test["name"]], ["sum", "product.sh", "sample/1"]);
    assert_eq!(test["message"], "line 1: expected 3, got 2");
    assert!(result.get("student").unwrap().is_null() && test.get("hint").unwrap().is_null());
    assert!(["cpu_ms", "wall_ms", "memory_kib"].iter().all(|key| test[key].as_f64().unwrap() > 0.0));
    assert_eq!(results["results"][4]["score"], 0.0);
}

#[test]
fn csv_and_junit_hold_every_test_and_the_compile_error() {
    needs!("unix");
    let place = several();
    let text = place.judge(&format!("{ALL} --format csv")).exits(1).stdout;
    let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!((rows.len(), &rows[3][3], &rows[12][3]), (13, "WA", "CE"));
    let text = place.judge(&format!("{ALL} --format junit")).exits(1).stdout;
    let report = roxmltree::Document::parse(&text).unwrap();
    assert_eq!(
        ["tests", "failures"].map(|count| report.root_element().attribute(count).unwrap()),
        ["13", "9"]
    );
}

#[test]
fn a_closed_pipe_ends_quietly_and_a_full_disk_does_not() {
    needs!("unix");
    let place = sums();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Ran::of(place.command("run right.sh").stdout(writer)).exits(0).stderr, "");
    let full = Stdio::from(std::fs::File::create("/dev/full").unwrap());
    Ran::of(place.command("run right.sh").stdout(full)).exits(2).says("No space left");
}

#[test]
fn no_format_passes_on_a_character_that_xml_cannot_hold() {
    needs!("unix");
    let place = sums();
    let odd = "\u{fffe}\u{ffff}\u{fdd0}\u{10ffff}\u{1}";
    place.file("odd\u{ffff}.sh", format!("echo '<{odd}&'")).file("broken.sh", format!("if {odd})"));
    let report = |format: &str| {
        place.judge(&format!("run -p sum odd\u{ffff}.sh broken.sh --format {format}")).exits(1).stdout
    };
    for format in ["junit", "csv", "table"] {
        let text = report(format);
        assert!(text.contains(r"\u{FFFE}\u{FFFF}") && !text.contains(|c| odd.contains(c)), "{text}");
    }
    roxmltree::Document::parse(&report("junit")).unwrap();
}
