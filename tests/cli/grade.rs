//! `judge grade`: from a download to grades and feedback. And `judge run --format gradescope`, which withholds alike.

use std::io::{Cursor, Write};

use serde_json::json;

use crate::needs;
use crate::support::*;

pub const RIGHT: &str = "print(2 * int(input()))\n";
/// Right for 2 alone, which is the first secret test.
pub const WRONG: &str = "print(int(input()) ** 2)\n";
pub const GRADE: &str = "grade class -p double --out out";

/// The problem `double`, with the sample 1 and the secret tests from 2 to `last`, and these files in `class`.
pub fn class(last: usize, files: &[(&str, &str)]) -> Place {
    let place = Place::new();
    for number in 1..=last {
        let name = format!("double/tests/{}/{number}", if number == 1 { "sample" } else { "secret" });
        place.file(&format!("{name}.in"), format!("{number}\n"));
        place.file(&format!("{name}.out"), format!("{}\n", 2 * number));
    }
    files.iter().for_each(|(name, text)| _ = place.file(&format!("class/{name}"), text));
    place
}

/// The rows of `grades.csv`, up to the column `note`.
pub fn grades(place: &Place) -> Vec<String> {
    let columns = place.read("out/grades.csv").split(',').position(|title| title == "note").unwrap() + 1;
    first_columns(place, "out/grades.csv", columns).split_off(1)
}

/// What a folder's `report.html` holds of its class.
pub fn reported(place: &Place, out: &str) -> serde_json::Value {
    let page = place.read(&format!("{out}/report.html"));
    let class = page.split(r#"id="class">"#).nth(1).unwrap().split("</script>").next().unwrap();
    serde_json::from_str(class).unwrap()
}

pub fn first_columns(place: &Place, sheet: &str, count: usize) -> Vec<String> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_path(place.path(sheet)).unwrap();
    reader.into_records().map(|row| row.unwrap().iter().take(count).collect::<Vec<_>>().join(",")).collect()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn the_example_class_fills_its_sheet() {
    needs!("python", "cpp", "java");
    let place = Place::new();
    place.copy("docs/examples/class", "");
    let ran = place.judge("grade submissions -p average --sheet gradebook.csv --out out").exits(0);
    ran.says("renamed Main-1.java to Main.java").says("2 students gave the same wrong output");
    let sheet = place.read("out/canvas.csv");
    let filled: Vec<_> = sheet.lines().skip(2).map(|row| row.rsplit(',').next().unwrap()).collect();
    assert_eq!(filled, ["10", "7.5", "7.5", "8.75", "10", "7.5", "8.75", "7.5", "0"]);
}

#[test]
fn each_platforms_download_is_graded() {
    needs!("python");
    let metadata =
        "submission_5:\n  :submitters:\n  - :name: Al\nsubmission_6:\n  :submitters:\n  - :name: Bo\n";
    let moodle = "Identifier;Full name;Status;Grade;Maximum Grade;Last modified (grade)\r\n\
        Participant 7;Al;;;20,00;-\r\nParticipant 8;Bo;;;20,00;-\r\nParticipant 9;Cy;;;20,00;-\r\n";
    let brightspace = "OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:4>,End-of-Line Indicator\n\
        #71,Ant,Al,,#\n#72,Bee,Bo,,#\n";
    // The right solution, the wrong one, a further file, the teacher's sheet, and the file that shows the grades.
    let cases = [
        (["al_1_91_a.py", "bo_LATE_2_92_b.py"], None, None, ("canvas.csv", "al,1,,,,100\nbo,2,,,,50\n")),
        (
            ["Al_7_assignsubmission_file/a.py", "Bo_8_assignsubmission_file/b.py"],
            None,
            Some(moodle),
            (
                "moodle.csv",
                "Al;;20;20,00;-\r\nParticipant 8;Bo;;10;20,00;-\r\nParticipant 9;Cy;;0;20,00;-\r\n",
            ),
        ),
        (
            ["HW_al_attempt_2027-03-02-09-00-00_a.py", "HW_bo_attempt_2027-03-01-09-00-00_b.py"],
            Some(("HW_al_attempt_2027-03-01-09-00-00_a.py", WRONG)),
            None,
            ("grades.csv", "al,al,100,100,100,,\nbo,bo,50,50,100,,\n"),
        ),
        (
            ["1-9 - Al Ant - Mar 1, 2027 205 PM - a.py", "2-9 - Bo Bee - Mar 1, 2027 1105 AM/b.py"],
            Some(("index.html", "")),
            Some(brightspace),
            ("brightspace.csv", "#71,Ant,Al,4,#\n#72,Bee,Bo,2,#\n"),
        ),
        (
            ["export/submission_5/a.py", "export/submission_6/b.py"],
            Some(("export/submission_metadata.yml", metadata)),
            None,
            ("grades.csv", "submission_5,Al,100,100,100,,\nsubmission_6,Bo,50,50,100,,\n"),
        ),
        (
            ["hw-submissions/hw-al/a.py", "hw-submissions/hw-bo/src/b.py"],
            None,
            None,
            ("grades.csv", "hw-al,al,100,100,100,,\nhw-bo,bo,50,50,100,,\n"),
        ),
        (["=al.py", "bo/b.py"], None, None, ("grades.csv", "'=al,'=al,100,100,100,,\nbo,bo,50,50,100,,\n")),
    ];
    let place = class(3, &[]);
    for ([right, wrong], further, sheet, (file, ending)) in cases {
        let files = [(right, RIGHT), (wrong, WRONG)].into_iter().chain(further);
        place.file("all.zip", zipped(&files.map(|(name, text)| (name, text.as_bytes())).collect::<Vec<_>>()));
        let flag = sheet.map_or("", |sheet| (place.file("sheet.csv", sheet), "--sheet sheet.csv").1);
        place
            .file("out/grading.toml", "")
            .judge(&format!("grade all.zip -p double --out out {flag}"))
            .exits(0);
        let written = if file == "grades.csv" {
            grades(&place).join("\n") + "\n"
        } else {
            place.read(&format!("out/{file}"))
        };
        assert!(written.ends_with(ending), "{right}:\n{written}");
    }
}

#[test]
fn a_sheet_without_names_or_with_an_exponent_is_filled() {
    needs!("python");
    let place = class(1, &[("al_1_9_a.py", RIGHT)]);
    place.file("sheet.csv", "Student,ID,Section,HW (7)\nPoints Possible,,,1.000E+01\n,1,,\n,2,,\n");
    place.judge(&format!("{GRADE} --sheet sheet.csv")).exits(0);
    assert!(place.read("out/canvas.csv").ends_with(",1,,10\n,2,,0\n"));
}

#[test]
fn repaired_sources_compile_and_pass() {
    needs!("python", "c");
    let text = "print(len('é') * 2 * int(input()))  # déjà vu, très élégant\n";
    let place = class(
        2,
        &[
            ("notepad/sol.py.txt", RIGHT),
            ("shouted/МОЁ РЕШЕНИЕ (2).PY", RIGHT),
            ("package/hw/main.py", "from lib.twice import f\nprint(f(int(input())))"),
            ("package/hw/lib/twice.py", "def f(n): return 2 * n"),
            (
                "units/m.c",
                "#include \"u.h\"\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", f(n)); }",
            ),
            ("units/u-1.h", "#include <stdio.h>\nint f(int);"),
            ("units/u.c", "int f(int n) { return 2 * n; }"),
            ("units/a.out", "\x7fELF\0"),
            ("units/m.c~", "stale"),
        ],
    );
    let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    place.file("class/wide.py", wide).file("class/latin.py", encoding_rs::WINDOWS_1252.encode(text).0);
    let inner = zipped(&[("hw/a.py", RIGHT.as_bytes()), ("__MACOSX/hw/._a.py", b"\0")]);
    place.file("class/nested.zip", zipped(&[("inner.zip", &inner)]));
    let ran = place.judge(&format!("{GRADE} --format json")).exits(0);
    assert_eq!(ran.verdicts(), ["AC"; 7]);
    for student in ran.json()["students"].as_array().unwrap() {
        assert_ne!(student["repairs"], json!([]), "{student}");
    }
}

#[test]
fn doubt_and_damage_get_no_score_until_they_are_settled() {
    needs!("python");
    let place =
        class(3, &[("al/a.py", WRONG), ("al/b.py", RIGHT), ("bo.zip", "PK\x03\x04"), ("cy.py", RIGHT)]);
    let ran = place.judge(&format!("{GRADE} --format json")).exits(2).says("no score for 2 of 3");
    assert_eq!(ran.says("--pick al=FILE").verdicts(), ["SKIP", "SKIP", "AC"]);
    assert!(grades(&place)[..2].iter().all(|row| row.contains(",,,100,,")), "{:?}", grades(&place));
    place.file("class/bo.zip", zipped(&[("a.py", WRONG.as_bytes())]));
    place.judge(&format!("{GRADE} --pick al=b.py")).exits(0).says("al: - -> 100").says("bo: - -> 50");
}

#[test]
fn several_problems_share_a_download() {
    needs!("python");
    let place = class(3, &[("al/double.py", WRONG), ("al/square.py", WRONG), ("bo/Double-1.py", RIGHT)]);
    place.file("square/1.in", "3\n").file("square/1.out", "9\n");
    place.judge(&format!("{GRADE} -p square --points 10")).exits(0);
    assert_eq!(grades(&place), ["al,al,50,100,7.5,10,,", "bo,bo,100,0,5,10,,square: MISSING"]);
}

#[test]
fn an_endless_loop_or_a_flood_stops_nobody_else() {
    needs!("python");
    let files =
        [("a.py", RIGHT), ("b.py", "while 1: pass"), ("c.py", RIGHT), ("d.py", "while 1: print('x' * 999)")];
    let place = class(1, &files);
    place.file("double/problem.toml", "time_limit = '500ms'\noutput_limit = '1MiB'");
    assert_eq!(
        place.judge(&format!("{GRADE} --format json")).exits(0).verdicts(),
        ["AC", "TLE", "AC", "OLE"]
    );
}

const SECRET: &str = "86753091";

/// A class whose last test is [`SECRET`], and whose programs give away their input in every way that they can.
fn talkative_class() -> Place {
    let crash = "#include <stdio.h>\nint a[2];\nint main() { int n; scanf(\"%d\", &n); a[n] = 2 * n; printf(\"%d\\n\", a[1]); }";
    let place = class(
        1,
        &[
            ("echo.py", "import sys\nn = input()\nprint(n, __file__)\nprint(n, file=sys.stderr)"),
            ("raises.py", "import json\nn = input()\ntry: json.loads('')\nfinally: raise ValueError(n)"),
            ("sanitized.c", crash),
            ("unbuilt.c", "#include <stdio.h>\nint puts(int);\nint main() {}"),
        ],
    );
    place.file("double/tests/secret/2.in", SECRET).file("double/tests/secret/2.out", "173506182");
    place
}

#[track_caller]
fn assert_discreet(place: &Place, text: &str) {
    let own = place.cache().parent().unwrap().to_str().unwrap().to_owned();
    for secret in [SECRET, "173506182", &own, "/usr/", "/lib/", "/builds/"] {
        assert!(!text.contains(secret), "{secret} in:\n{text}");
    }
}

#[test]
fn feedback_holds_nothing_of_secret_tests_or_of_this_machine() {
    needs!("python", "c", "unix");
    let place = talkative_class();
    let letter = |student: &str| place.read(&format!("out/feedback/{student}.txt"));
    place.judge(GRADE).exits(0);
    let told =
        [("echo", "got   1 | 1"), ("raises", "ValueError: 1"), ("sanitized", "RE"), ("unbuilt", "stdio.h:")];
    for (student, text) in told {
        assert!(letter(student).contains(text), "{}", letter(student));
        assert_discreet(&place, &letter(student));
    }
    assert!(place.read("out/report.html").contains(SECRET));
    place.file("double/problem.toml", "feedback = 'full'").judge(GRADE).exits(0);
    assert!(["echo", "raises", "sanitized"].iter().all(|student| letter(student).contains(SECRET)));
}

#[test]
fn a_student_cannot_reach_anothers_source() {
    needs!("python", "c", "sandbox");
    let place = class(
        1,
        &[("al.py", RIGHT), ("al2/a.h", "int right = 2;"), ("al2/a.c", "#include \"a.h\"\nint main() {}")],
    );
    let paths = ["class/al.py", "out/sources/double/al/al.py", "out/results.json"].map(|it| place.path(it));
    let reader = format!(
        "import glob\nfor path in {paths:?} + glob.glob({:?}):\n  try: text = open(path).read()\n  \
         except OSError: continue\n  print(2)\n  break",
        place.cache().join("builds/*/al.py"),
    );
    let includer = format!(
        "#include {:?}\nint main() {{ __builtin_printf(\"%d\", right); }}",
        place.path("class/al2/a.h")
    );
    place.file("class/bo.py", reader).file("class/cy.c", includer);
    // Even where the teacher has exposed the folder around them.
    let around = place.path("..");
    for level in ["namespaces", "landlock"] {
        let ran = place.judge(&format!("{GRADE} --format json --isolation {level} --expose {around:?}"));
        if !ran.stderr.contains("is not available") || skip(level) {
            assert_eq!(ran.exits(0).verdicts(), ["AC", "WA", "WA", "CE"], "{level}");
        }
    }
    // Unconfined, both get what they are after.
    let ran = place.judge(&format!("{GRADE} --format json --isolation limits"));
    assert_eq!(ran.exits(0).verdicts(), ["AC", "WA", "AC", "AC"]);
}

#[test]
fn a_class_runs_unconfined_only_when_that_is_asked_for() {
    needs!("python", "c", "sandbox");
    let place = class(1, &[("al.py", RIGHT)]);
    Ran::of(place.program("gcc").args(["-o", "refuse"]).arg(repository("tests/programs/refuse.c"))).exits(0);
    let grade = |flags: &[&str]| {
        Ran::of(
            place
                .program(place.path("refuse"))
                .args(["user,landlock", JUDGE])
                .args(GRADE.split(' '))
                .args(flags),
        )
    };
    grade(&[]).exits(2).says("cannot be confined");
    assert!(!place.path("out").exists());
    grade(&["--isolation", "limits"]).exits(0);
}

#[test]
fn a_broken_problem_is_one_error_and_nothing_is_written() {
    needs!("python");
    let checker = "[checker]\nsource = 'check.py'";
    let cases = [
        ("time_limt = 1", "", "time_limt"),
        (checker, "def", "the checker does not compile"),
        (checker, "import sys\nsys.stderr.write('no such luck')\nsys.exit(3)", "no such luck"),
    ];
    for (manifest, checker, cause) in cases {
        let place = class(2, &[("al.py", RIGHT), ("bo.py", WRONG)]);
        place.file("double/problem.toml", manifest).file("double/check.py", checker);
        let ran = place.judge(GRADE).exits(2).says(cause);
        assert_eq!(ran.stderr.matches("error: ").count(), 1, "{}", ran.stderr);
        assert!(!place.path("out").exists());
    }
}

#[test]
fn a_missing_toolchain_is_one_message_and_no_zero() {
    needs!("python");
    let place = class(2, &[("al_1_9_a.py", RIGHT), ("bo_2_9_b.odd", "1"), ("cy_3_9_c.odd", "2")]);
    place.file("judge.toml", "[languages.odd]\nextensions = ['odd']\nrun = ['no-such-tool', '{main}']");
    let ran = place.judge(GRADE).exits(2);
    assert_eq!([&ran.stdout, &ran.stderr].map(|it| it.matches("no-such-tool").count()), [1, 1], "{ran:?}");
    assert_eq!(grades(&place)[1..], ["2,bo,,,100,,double: JE", "3,cy,,,100,,double: JE"]);
    assert!(place.read("out/canvas.csv").ends_with("100\nal,1,,,,100\n"));
}

#[test]
fn gradescope_gets_the_total_of_subtasks_and_no_secrets() {
    needs!("python", "c");
    let place = talkative_class();
    let report = |solution: &str, code| {
        let ran = place.judge(&format!("run -p double --format gradescope {solution}")).exits(code);
        assert_discreet(&place, &ran.stdout);
        ran.json()
    };
    let raised = report("class/raises.py", 1);
    let shown =
        |test: usize| ["status", "visibility"].map(|key| raised["tests"][test][key].as_str().unwrap());
    assert_eq!([shown(0), shown(1)], [["failed", "visible"], ["failed", "hidden"]]);
    assert!(raised["tests"][0]["output"].as_str().unwrap().contains("ValueError: 1"));
    let unbuilt = report("class/unbuilt.c", 1);
    assert!(unbuilt["score"] == 0.0 && unbuilt["output"].as_str().unwrap().contains("conflicting types"));

    for (name, input, answer) in [("a/1", "2", "4"), ("b/1", "2", "4"), ("b/2", "3", "6")] {
        place.file(&format!("parts/tests/{name}.in"), input).file(&format!("parts/tests/{name}.out"), answer);
    }
    let group = |name, points| format!("[[group]]\nname = '{name}'\npoints = {points}\nscoring = 'all'\n");
    place.file("parts/problem.toml", group("a", 30) + &group("b", 70)).file("wrong.py", WRONG);
    assert_eq!(place.judge("run -p parts --format gradescope wrong.py").exits(1).json()["score"], 30.0);

    // Neither a judge error nor a problem that did not load may pass for lost points.
    place.file("unknown.xyz", "?").file("broken/1.in", "").file("broken/problem.toml", "?");
    assert_eq!(report("-p broken wrong.py", 2).get("score"), None);
    assert_eq!(report("-c no-such-program", 2).get("score"), None);
    assert_eq!(report("unknown.xyz", 2)["score"], 0.0);
    place
        .judge("run -p double --format gradescope wrong.py class/echo.py")
        .exits(2)
        .says("several solutions");
}
