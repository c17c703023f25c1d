//! `judge grade --shard` and `judge merge`.

use crate::grade::{RIGHT, WRONG, class};
use crate::needs;
use crate::stored::{kill, slow_class, under_way};
use crate::support::*;

/// Every file that a teacher gets, with what was measured left out.
fn reports(place: &Place, out: &str) -> Vec<(String, String)> {
    let measured = regex::Regex::new(r#"("(cpu_ms|wall_ms|memory_kib)": |slowest )[^,<]+"#).unwrap();
    let entries = walkdir::WalkDir::new(place.path(out)).sort_by_file_name().into_iter();
    let files =
        entries.filter_entry(|it| it.file_name() != ".grading").flatten().filter(|it| it.path().is_file());
    let named = files.map(|it| it.path().strip_prefix(place.path(out)).unwrap().display().to_string());
    let read = |name: &str| {
        String::from_utf8_lossy(&std::fs::read(place.path(out).join(name)).unwrap()).into_owned()
    };
    named.map(|name| (measured.replace_all(&read(&name), "").into(), name)).collect()
}

#[test]
fn merged_shards_are_one_grading() {
    needs!("python");
    let files = [
        ("al_1_9_a.py", RIGHT),
        ("bo_LATE_2_9_a.py.txt", WRONG),
        ("cy_3_9_a.py", WRONG),
        ("di_4_9_a.py", "("),
    ];
    let place = class(3, &files);
    place.file("class/stray.txt", "");
    place.file("sheet.csv", "Student,ID,Section,HW (1)\nAl,1,,\nBo,2,,\nCy,3,,\nDi,4,,\nEd,5,,\n");
    place.file("double/problem.toml", "[checker]\nsource = 'check.py'");
    place.file(
        "double/check.py",
        "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())",
    );
    let whole = place.judge("grade class -p double --sheet sheet.csv --out whole").exits(0);
    // Another machine has its files in other places, and with other times.
    place.copy(place.path("double").to_str().unwrap(), "elsewhere/double");
    for count in [2, 6] {
        let outs: Vec<_> = (1..=count).rev().map(|number| format!("{count}/{number}")).collect();
        for (out, number) in outs.iter().zip((1..=count).rev()) {
            let problem = if number == 1 { "elsewhere/double" } else { "double" };
            let flags = format!("--sheet sheet.csv --out {out} --shard {number}/{count}");
            place.judge(&format!("grade class -p {problem} {flags}")).exits(0);
        }
        let merged = place.judge(&format!("merge {} --out merged", outs.join(" "))).exits(0);
        assert_eq!(merged.stdout, whole.stdout);
        assert_eq!(reports(&place, "merged"), reports(&place, "whole"));
    }
}

#[test]
fn shards_that_are_not_one_class_are_refused() {
    needs!("python");
    let place = class(2, &[("al.py", RIGHT), ("bo.py", WRONG)]);
    let shard = |flags: &str| place.judge(&format!("grade class -p double {flags}")).exits(0);
    shard("--shard 1/2 --out first");
    shard("--shard 2/3 --out third");
    shard("--shard 2/2 --out slower --time-limit 3s");
    shard("--shard 2/2 --out later --due 2027-03-01");
    shard("--shard 2/2 --out picked --pick al=al.py");
    place.file("library/a.py", "");
    shard("--shard 2/2 --out exposed --expose library");
    place.file("double/tests/secret/2.out", "5");
    shard("--shard 2/2 --out changed");
    let cases = [
        ("", "shard 2/2 is missing"),
        ("first", "shard 1/2 is repeated"),
        ("third", "different number"),
        ("slower", "different tests"),
        ("later", "different --due"),
        ("picked", "different --pick"),
        ("exposed", "different --expose"),
        ("changed", "different tests"),
        ("absent", "cannot read the results"),
    ];
    for (second, cause) in cases {
        place.judge(&format!("merge first {second} --out merged")).exits(2).says(cause);
        assert!(!place.path("merged").exists());
    }
    place.judge("grade class -p double --shard 0/2 --out zero").exits(2).says("from 1 to N");
}

#[test]
fn a_shard_killed_while_regrading_is_not_merged_with_its_old_grades() {
    needs!("python");
    let place = slow_class();
    let grade = "grade class -p double --shard 1/1 --out shard";
    place.judge(grade).exits(0);
    place.file("class/al.py", place.read("class/bo.py")).file("shard/.grading/journal", "");
    kill(under_way(&place, grade, "shard"));
    place.judge("merge shard --out merged").exits(2).says("not finished");
    place.judge(grade).exits(0).says("al: 100 -> 71.43");
    place.judge("merge shard --out merged").exits(0);
}

#[test]
fn saved_notes_are_shown_as_those_of_one_run() {
    needs!("unix");
    let right = "read n; echo $((2 * n))";
    let files = [
        ("al.sh.txt", right),
        ("bo/hw/a.sh", right),
        ("bo/b.zip", "PK\x03\x04"),
        ("cy.pdf", ""),
        ("di.sh", right),
    ];
    let place = class(1, &files);
    place.file("sheet.csv", "Username\nal\ncy\n");
    let grade = |flags: &str| place.judge(&format!("grade class -p double --sheet sheet.csv {flags}"));
    let whole = grade("--out whole").exits(2).says("renamed al.sh.txt").says("judged without b.zip");
    grade("--shard 1/2 --out 1").exits(2);
    grade("--shard 2/2 --out 2").exits(0);
    assert_eq!(place.judge("merge 1 2 --out merged").exits(2).stdout, whole.stdout);
    assert_eq!(reports(&place, "merged"), reports(&place, "whole"));
    assert!(!place.read("merged/feedback/di.txt").contains("sheet"));
}
