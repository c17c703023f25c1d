//! What `judge run` prints.

use std::process::Stdio;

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
    let filters = vec![
        (r" +[\d.]+ m?s +[\d.]+ MiB", "  [time]  [memory]"),
        (r" +Time +Memory", "    Time    Memory"),
        (r" +- +- +-", "       -         -      -"),
        (r"isolation: \w+", "isolation: [level]"),
        (r"broken.sh: line.*", "[the shell's message]"),
    ];
    insta::with_settings!({ filters => filters }, { insta::assert_snapshot!(plain) });

    let coloured = place.judge(&format!("{ALL} --color always")).stdout;
    let words = |text: &str| text.replace(|c: char| !c.is_alphabetic(), "");
    assert!(coloured.contains("\x1b[32m") && !coloured.contains("\x1b[2J"));
    assert_eq!(words(&console::strip_ansi_codes(&coloured)), words(&plain));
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
