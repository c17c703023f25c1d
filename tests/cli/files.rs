//! Files as people save them, and the comparison of what programs print.

use crate::needs;
use crate::support::*;

fn utf16(text: &str) -> Vec<u8> {
    [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// The text as Windows, a Mac or a careless hand would save it.
fn forms(text: &str) -> [Vec<u8>; 5] {
    let windows = text.replace('\n', "\r\n");
    [
        utf16(&windows),
        format!("\u{feff}{text}").into(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
    ]
}

fn verdict(answer: &str, output: &str, flags: &str) -> String {
    let place = Place::with_test(output, answer);
    place.judge(&format!("run -c cat {flags} --format json")).verdicts().remove(0)
}

#[test]
fn a_test_in_any_form_passes_a_program_that_reads_lines() {
    needs!("unix");
    let place = Place::new();
    for (index, (input, answer)) in forms("a\né\n").into_iter().zip(forms("<a>\n<é>\n")).enumerate() {
        place.file(&format!("{index}.in"), input).file(&format!("{index}.out"), answer);
    }
    place
        .file("a.sh", "while IFS= read -r line || [ -n \"$line\" ]; do echo \"<$line>\"; done")
        .file("b.sh", "sed 's/.*/<&>\\r/'");
    let warnings = place.judge("run a.sh b.sh").exits(0).stderr;
    for name in ["0.in", "0.out", "1.in", "1.out"] {
        assert_eq!(warnings.matches(name).count(), 1, "{warnings}");
    }
    assert_eq!(warnings.matches("warning").count(), 4, "{warnings}");
}

#[test]
fn an_input_gets_no_final_newline() {
    needs!("unix");
    Place::with_test("abc", "3\n").judge("run -c 'wc -c' --compare tokens").exits(0);
}

#[test]
fn binary_and_exact_turn_all_mending_off() {
    needs!("unix");
    let place = Place::with_test(utf16("9\r\n"), "8\n");
    place.judge("run -c 'wc -c'").exits(1);
    place.judge("run -c 'wc -c' --compare exact").exits(0);
    assert_eq!(place.file("problem.toml", "binary = true").judge("run -c 'wc -c'").exits(0).stderr, "");
}

#[test]
fn a_source_in_any_form_is_the_same_program() {
    let place = Place::with_test("", "größe für Müller\n");
    let sources = [
        ("c", "c", "#include <stdio.h>\n// größe\nint main() { puts(\"größe für Müller\"); }\n"),
        ("python", "PY", "# größe\nprint('größe für Müller')\n"),
        ("shell", "sh", "# größe\necho 'größe für Müller'\n"),
    ];
    for (_, extension, text) in sources.into_iter().filter(|it| has(it.0)) {
        let latin1 = text.chars().map(|c| c as u8).collect();
        for form in forms(text).into_iter().chain([latin1]) {
            assert_verdict(&place.solve(&format!("a.{extension}"), form, ""), "AC");
        }
    }
}

#[test]
fn settings_in_any_form_hold() {
    needs!("unix");
    let place = Place::with_test("1.04\n", "1\n");
    for form in forms("title = 'Größe'\ntolerance = '0,05'\n") {
        place.file("problem.toml", form).judge("run -c cat").exits(0);
    }
}

const GRADE: &str = "grade class -p sum --out out";

fn class_of(student: &str) -> Place {
    let place = Place::new();
    place.file("sum/1.in", "").file("sum/1.out", "5\n").file(&format!("class/{student}.sh"), "echo 5");
    place
}

#[test]
fn marks_in_a_legacy_encoding_keep_their_signs_and_the_guess_is_named() {
    needs!("unix");
    let place = class_of("Zoë");
    place.file("marks.csv", b"student;set;comment\r\nZo\xeb;8,5;\xa35\r\n");
    place.judge(&format!("{GRADE} --marks marks.csv")).exits(0).says("windows-1252");
    assert!(place.read("out/feedback/Zoë.txt").contains("£5"));
    let grades = place.read("out/grades.csv");
    assert!(grades.starts_with("\u{feff}student,") && grades.contains(",8.5,"), "{grades}");
}

#[test]
fn edited_feedback_survives_in_a_folder_without_its_hidden_files() {
    needs!("unix");
    let place = class_of("al");
    place.judge(GRADE).exits(0);
    place.file("out/feedback/al.txt", "See me on Monday");
    std::fs::remove_dir_all(place.path("out/.grading")).unwrap();
    place.judge(GRADE).exits(0).says("feedback/al.txt may have been edited");
    assert_eq!(place.read("out/feedback/al.edited.txt"), "See me on Monday");
    assert!(!place.path("out/grades.edited.csv").exists());
}

#[test]
fn the_comparison_follows_its_flags() {
    needs!("unix");
    assert_eq!(verdict("12 34\n", "1234\n", "--compare tokens"), "WA");
    assert_eq!(
        [verdict("1 2\n", "1\n2\n", ""), verdict("1 2\n", "1\n2\n", "--compare tokens")],
        ["WA", "AC"]
    );
    assert_eq!([verdict("1\n", "1 \n\n", ""), verdict("1\n", "1 \n", "--compare exact")], ["AC", "WA"]);
    assert_eq!(verdict("a\nb\n", "b\na\n", "--compare unordered"), "AC");
    for (answer, output, expected) in [
        ("inf", "42", "WA"),
        ("2.5", "nan", "WA"),
        ("inf nan", "inf nan", "AC"),
        ("5000000000 0.25", "5000000003 0.25", "WA"),
        ("0.0 6.0", "0.0 6", "AC"),
    ] {
        assert_eq!(verdict(answer, output, "--tolerance 1e-6"), expected, "{answer} against {output}");
    }
}

#[test]
fn output_that_is_not_utf8_is_shown_escaped() {
    needs!("unix");
    assert_fails(&Place::with_test("", "H\n").solve("a.sh", r"printf '\310'", ""), "WA", r"\xC8");
}

#[test]
fn paths_may_have_spaces_any_script_and_a_leading_dash() {
    needs!("c", "python");
    let place = Place::new();
    place.file("-задача 一/-a b.in", "").file("-задача 一/-a b.out", "1\n");
    if cfg!(unix) {
        symlink(".", place.path("-задача 一/loop")).unwrap();
    }
    for (name, source) in [
        ("-o решение.c", "int puts(); int main() { puts(\"1\"); }"),
        ("-c 答え.py", "print(1)"),
        ("@a.c", "int puts(); int main() { puts(\"1\"); }"),
    ] {
        assert_verdict(&place.solve(name, source, "'--problem=-задача 一'"), "AC");
    }
}

#[test]
fn each_layout_is_judged_as_a_folder_and_as_a_zip() {
    needs!("unix");
    use std::io::Write;
    for pair in [
        ["1.in", "1.ans"],
        ["input1.txt", "output1.txt"],
        ["in/1.txt", "out/1.txt"],
        ["input/input00.txt", "output/output00.txt"],
        ["01", "01.a"],
        ["test1/input.txt", "test1/expected.txt"],
        ["x.in.1", "x.out.1"],
        ["1.IN", "1.OUT"],
    ] {
        let place = Place::new();
        let mut zip = zip::ZipWriter::new(std::fs::File::create(place.path("z.zip")).unwrap());
        for (name, content) in [
            (pair[0], "abc\n"),
            (pair[1], "ABC\n"),
            ("a.out", "\x7fELF"),
            (".DS_Store", ""),
            ("__MACOSX/._1.in", ""),
        ] {
            place.file(&format!("p/{name}"), content);
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
        let ran = place.judge("run -p p -p z.zip -c 'tr a-z A-Z'").exits(0).says("2 of 2");
        assert_eq!(ran.stderr, "", "{pair:?}");
    }
}

#[test]
fn what_is_past_a_stated_limit_is_refused_in_little_memory() {
    needs!("unix");
    let place = Place::with_test("", "");
    let capped = |arguments: &str| {
        Ran::of(place.program("sh").args([
            "-c",
            &format!("ulimit -v 4000000 && ulimit -t 20 && exec \"$0\" {arguments}"),
            JUDGE,
        ]))
        .exits(2)
    };
    let sparse =
        |name: &str, size: u64| std::fs::File::create(place.path(name)).unwrap().set_len(size).unwrap();
    sparse("huge.c", 8 << 30);
    capped("run huge.c").says("16 MiB at most");
    sparse("large.c", 20 << 20);
    capped("run large.c").says("16 MiB at most");
    sparse("problem.toml", 8 << 30);
    capped("list").says("larger than 1 MiB");
    place.file("problem.toml", format!("title = {}", "[".repeat(100_000)));
    capped("list").says("problem.toml");
    place.file("problem.toml", "").file(&format!("{}1.in", "a/".repeat(60)), "");
    capped("list").says("32");
}
