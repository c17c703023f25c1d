//! From what the tests gave to final grades, and to the files that a platform takes back.

use std::io::Read;

use crate::grade::{GRADE, class, first_columns, grades, reported};
use crate::needs;
use crate::support::{Place, Ran};

const RIGHT: &str = "read n; echo $((2 * n))";
/// Right for half of the secret tests.
const HALF: &str = "echo 4";
const DESIGN: &str = "points = 50\n[[manual]]\nname = 'design'\npoints = 10\n";

#[test]
fn one_grade_stands_everywhere_with_how_it_came_about() {
    needs!("unix");
    let place = class(
        3,
        &[
            ("HW_al_attempt_2027-03-02-13-00-00_a.sh", RIGHT),
            ("HW_bo_attempt_2027-03-01-12-10-00_b.sh", "if"),
            ("HW_cy_attempt_2027-03-01-09-00-00_c.sh", HALF),
        ],
    );
    place.file("double/problem.toml", DESIGN).file("mine/fixes/bo.sh", RIGHT.replace("2 * n", "n + n"));
    place.file("sheet.csv", "Username,HW [Total Pts: 10 Score] |1\nal,\nbo,\ncy,9.00\ndi,\n");
    let flags =
        "--sheet sheet.csv --marks mine/marks.csv --due '2027-03-01 12:00' --late 10%/day --grace 15m";
    let grade = |rows: &str| {
        place.file("mine/marks.csv", format!("student,problem,add,comment,use,team,design\n{rows}"));
        place.judge(&format!("{GRADE} {flags}"))
    };
    grade("al,,,,,,5\nzed,,,,,,\n").exits(2).says("fits no student").says("marks.csv:3");
    grade("al,,,,,,5\n").exits(2).says("no score for 3 of 4").says("no points for `design`");
    let rows = "al,,,Good <b>work,,,5\nbo,double,-5,A slip,fixes/bo.sh,,10\ncy,,,,,red,10\ndi,,,,,red,0\n";
    grade(rows).exits(0).says(" 3 new").says("cy: the sheet's 9.00 is replaced by 6");
    let whole = grade(rows).exits(0).says(" 0 new");

    let sheet = place.read("out/blackboard.csv");
    assert!(sheet.ends_with("al,7\nbo,9\ncy,6\ndi,4\n"), "{sheet}");
    assert_eq!(
        first_columns(&place, "out/grades.csv", 9)[1..],
        ["al,al,45,7,10,yes,,8,2", "bo,bo,45,9,10,,,8,", "cy,cy,30,6,10,,,4,", "di,di,20,4,10,,,4,"]
    );
    let feedback = place.read("out/feedback/HW_al_attempt_2027-03-02-13-00-00_feedback.txt");
    let row = reported(&place, "out")["students"][0].take();
    assert!(feedback.contains("Total: 7 / 10") && row["total"]["points"] == "7", "{feedback}");
    for line in ["Points: 45 / 50", "2 days late, at 10% per day: -2", "design: 5 / 10", "Good "] {
        assert!(feedback.contains(line) && row.to_string().contains(line), "{line}\n{feedback}");
    }
    let results: serde_json::Value = serde_json::from_str(&place.read("out/results.json")).unwrap();
    assert_eq!([&results["results"][0]["score"], &results["results"][0]["max_score"]], [40.0, 40.0]);

    let shard = |number, more: &str| {
        place
            .judge(&format!("grade class -p double {flags} --shard {number}/3 --out {number} {more}"))
            .exits(0)
    };
    for number in 1..=3 {
        shard(number, "");
    }
    assert_eq!(place.judge("merge 1 2 3 --out merged").exits(0).stdout, whole.stdout);
    assert_eq!(place.read("merged/grades.csv"), place.read("out/grades.csv"));
    place.file("mine/marks.csv", place.read("mine/marks.csv").replace("-5", "-6"));
    shard(2, "");
    place.judge("merge 1 2 3 --out merged").exits(2).says("different --marks");
}

#[test]
fn points_by_hand_are_not_the_tests_to_give() {
    needs!("unix");
    let place = class(1, &[("al.sh", RIGHT)]);
    place.file("double/problem.toml", DESIGN);
    let result = place.judge("run -p double class/al.sh --format json").exits(0).first();
    assert_eq!([&result["score"], &result["max_score"]], [40.0, 40.0]);
    let ran = place.judge("run -p double class/al.sh --format gradescope").says("up to 10 more for design");
    assert_eq!(ran.json()["score"], 40.0);
    for (manifest, cause) in
        [(DESIGN.replace("50", "5"), "has only 5"), (DESIGN.replace("design", "Set"), "cannot be the title")]
    {
        place.file("double/problem.toml", manifest).judge("run -p double class/al.sh").exits(2).says(cause);
    }
}

#[test]
fn canvas_gets_a_zip_and_a_sheet_that_undoes_nothing() {
    needs!("unix");
    let place =
        class(3, &[("antal_1_91_a.sh", RIGHT), ("beebo_2_92_a.sh", HALF), ("cs101_5_300_9300_a.sh", HALF)]);
    place.judge(GRADE).exits(0).says("Canvas does not scale");
    let sheet = "Student,ID,Section,Quiz (6),HW (7)\nPoints Possible,,,5,10\n\"Ant, Al\",1,A,3,10.00\n\"Bee, Bo\",2,A,4,\n\
        \"Cat, Cy\",300,A,4,Excused\n";
    place
        .file("sheet.csv", sheet)
        .judge(&format!("{GRADE} --sheet sheet.csv --column HW"))
        .exits(0)
        .says("your whole sheet");
    assert_eq!(place.read("out/canvas-import.csv"), "Student,ID,Section,HW (7)\n\"Bee, Bo\",2,A,5\n");

    let mut zip = zip::ZipArchive::new(std::fs::File::open(place.path("out/feedback.zip")).unwrap()).unwrap();
    assert_eq!(zip.len(), 3);
    assert!(
        zip.by_name("cs101-5_300_9300_feedback.txt").is_ok()
            && place.read("out/feedback/300.txt").contains("Total: excused")
    );
    for (name, total) in [("antal_1_91_feedback.txt", "10 / 10"), ("beebo_2_92_feedback.txt", "5 / 10")] {
        let mut feedback = String::new();
        zip.by_name(name).unwrap().read_to_string(&mut feedback).unwrap();
        assert!(feedback.contains(&format!("Total: {total}")), "{feedback}");
    }
    place
        .file("hidden/anon_aB3dE_91_a.sh", RIGHT)
        .judge("grade hidden -p double --out anonymous")
        .says("has no rows");
}

#[test]
fn a_regrading_keeps_the_teachers_files_and_drops_only_its_own() {
    needs!("unix");
    let place = class(1, &[("al.sh", RIGHT), ("bo.sh", RIGHT), ("cy.sh", RIGHT)]);
    place.judge(GRADE).exits(0);
    let mine = ["out/feedback/notes.md", "out/sheet.csv", "out/feedback/al.txt"];
    for name in mine {
        place.file(name, name);
    }
    std::fs::remove_file(place.path("class/cy.sh")).unwrap();
    place.judge(GRADE).exits(0).says("feedback/al.txt was edited");
    assert!(!place.judge(GRADE).exits(0).stderr.contains("edited"));
    assert_eq!([mine[0], mine[1], "out/feedback/al.edited.txt"].map(|name| place.read(name)), mine);
    assert!(place.read("out/feedback/al.txt").contains("100 / 100"));
    assert!(!place.path("out/feedback/cy.txt").exists());
}

#[test]
fn grades_csv_is_on_the_sheets_scale_with_or_without_marks() {
    needs!("unix");
    let place = class(3, &[("antal_1_91_a.sh", HALF)]);
    place.file("sheet.csv", "Student,ID,Section,HW (7)\nPoints Possible,,,10\nAl Ant,1,A,\n");
    place.file("marks.csv", "student,comment\n1,Fine\n");
    for flags in ["", "--marks marks.csv"] {
        place.judge(&format!("{GRADE} --sheet sheet.csv {flags}")).exits(0);
        assert_eq!(first_columns(&place, "out/grades.csv", 8)[1], "1,Al Ant,50,5,10,,,5");
    }
}

fn grade_in_zone(place: &Place, zone: &str, flags: &str) -> Ran {
    Ran::of(place.command(&format!("{GRADE} --late 10%/day {flags}")).env("TZ", zone))
}

#[test]
fn a_deadline_is_read_in_a_zone_that_is_printed_or_else_refused() {
    needs!("unix");
    let place = class(1, &[("HW_al_attempt_2027-03-01-17-30-00_a.sh", RIGHT)]);
    let east = "EST5EDT,M3.2.0,M11.1.0";
    grade_in_zone(&place, east, "--due 'Dec 25, 5pm'").exits(2).says("write it as 2027-03-01");
    grade_in_zone(&place, "No/Where", "--due '2027-03-01 17:00'").exits(2).says("time zone cannot be found");
    grade_in_zone(&place, "No/Where", "--due 2027-03-01T22:00Z")
        .exits(2)
        .says("download's times have no offset");
    assert!(!place.path("out/grades.csv").exists());
    for due in ["--due '2027-03-01 17:00'", "--due 2027-03-01T22:00Z"] {
        grade_in_zone(&place, east, due).exits(0).says("work is due at 2027-03-01 17:00-05:00");
        assert_eq!(grades(&place), ["al,al,100,90,100,yes,"]);
    }
}

#[test]
fn an_extension_that_cannot_be_read_is_refused_where_it_would_count() {
    needs!("unix");
    let place = class(1, &[("HW_al_attempt_2027-03-02-09-00-00_a.sh", RIGHT)]);
    let flags = "--sheet sheet.csv --due 2027-03-01";
    place.file("sheet.csv", "Username,Extension\nal,3/5/27\n");
    grade_in_zone(&place, "UTC0", flags).exits(2).says("`3/5/27` cannot be read").says("sheet.csv:2");
    grade_in_zone(&place, "UTC0", "--sheet sheet.csv").exits(0);
    place.file("sheet.csv", "Username,Extension\nal,2027-03-05\n");
    grade_in_zone(&place, "UTC0", flags).exits(0);
    assert_eq!(grades(&place), ["al,al,100,100,100,,"]);
}

#[test]
fn a_day_of_lateness_goes_by_the_local_clock() {
    needs!("unix");
    let files = [
        ("HW_al_attempt_2026-11-01-19-30-00_a.sh", RIGHT),
        ("HW_bo_attempt_2027-03-14-20-30-00_a.sh", RIGHT),
    ];
    let place = class(1, &files);
    place.file("marks.csv", "student,due\nbo,2027-03-13 20:00\n");
    grade_in_zone(&place, "EST5EDT,M3.2.0,M11.1.0", "--due '2026-10-31 20:00' --marks marks.csv").exits(0);
    assert_eq!(grades(&place), ["al,al,100,90,100,yes,", "bo,bo,100,80,100,yes,"]);
}

#[test]
fn moodle_is_to_get_its_sheet_before_the_feedback() {
    needs!("unix");
    class(1, &[("Al_7_assignsubmission_file/a.sh", RIGHT)])
        .judge(GRADE)
        .exits(0)
        .says("worksheet to Moodle first");
}

#[test]
fn a_folder_remembers_its_grading() {
    needs!("unix");
    let place = class(3, &[("HW_al_attempt_2027-03-02-01-00-00_a.sh", RIGHT)]);
    place.file("marks.csv", "student,add\nal,-1\n").file("more/b.csv", "student,add\nal,-2\n");
    place.judge("grade --out out").exits(2).says("remembers none");
    let flags = "--points 10 --due 2027-03-01T12:00Z --marks marks.csv";
    grade_in_zone(&place, "XXX-14", flags).exits(0);
    assert_eq!(grades(&place), ["al,al,100,9,10,,"]);
    let settings = place.read("out/grading.toml");
    assert!(settings.contains("submissions = \"../class\"\nproblem = [\"../double\"]\n"), "{settings}");

    // From another folder, and in the zone of the first grading.
    let again =
        || Ran::of(place.command("grade --out ../out").current_dir(place.path("more")).env_remove("TZ"));
    again().exits(0).says("kept from ../out/grading.toml").says("--late 10%/day").says(" 0 new");
    assert_eq!((grades(&place), place.read("out/grading.toml")), (vec!["al,al,100,9,10,,".into()], settings));
    grade_in_zone(&place, "UTC0", "--marks more").exits(0).says("--marks marks.csv no longer counts");
    assert_eq!(grades(&place), ["al,al,100,7,10,yes,"]);

    // What fails is not remembered.
    let settings = place.read("out/grading.toml");
    place.judge("grade --out out --marks gone.csv").exits(2);
    assert_eq!(place.read("out/grading.toml"), settings);
    for (old, new, cause) in [
        ("10%/day", "much", "such as 10%/day"),
        ("late =", "lait =", "did you mean `late`"),
        ("../more", "../gone", "which is not there"),
    ] {
        place.file("out/grading.toml", settings.replace(old, new));
        again().exits(2).says(cause).says("grading.toml");
    }
    place.file("out/grading.toml", settings.replace("marks =", "# marks =").replace("\"10\"", "20"));
    again().exits(0);
    assert_eq!(grades(&place), ["al,al,100,18,20,yes,"]);

    place.judge("grade --out out --marks more").exits(0);
    std::fs::remove_file(place.path("out/grading.toml")).unwrap();
    place.judge(GRADE).exits(2).says("was graded with marks");
}

#[test]
fn marks_from_several_files_count_once_and_must_agree() {
    needs!("unix");
    let place = class(1, &[("antal_1_91_a.sh", "# Mine\nread n; echo 2"), ("beebo_2_92_a.sh", RIGHT)]);
    place.file("sheet.csv", "Student,ID,Section,HW (7)\nPoints Possible,,,10\nAl Ant,1,A,\nBo Bee,2,A,3\n");
    place.file("old.csv", "student,add,seat\n1,-1,A4\n");
    let header = "student,set,add,rubric,comment,file,line,private\n";
    let ann = "Al Ant,,-1,,,,,\n,,-2,fixed,Prints a constant,,,\n1,,,,Use n here,a.sh,2,Ask about this\n";
    place.file("out/marks/ann.csv", format!("{header}{ann}"));
    place.file("out/marks/bob.csv", format!("{header}1,,,fixed,,,,\n2,EX,,,,,,\n"));
    place.judge(&format!("{GRADE} --sheet sheet.csv --marks old.csv --marks out/marks")).exits(0);
    assert_eq!(grades(&place), ["1,Al Ant,100,7,10,,", "2,Bo Bee,,,10,,"]);
    assert!(place.read("out/canvas-import.csv").ends_with("Al Ant,1,A,7\nBo Bee,2,A,EX\n"));
    let feedback = place.read("out/feedback/antal_1_91_feedback.txt");
    let told = "  Prints a constant: -2\nComment on a.sh, line 2:\n  2 | read n; echo 2\n  Use n here\n";
    assert!(feedback.contains(told) && !feedback.contains("Ask"), "{feedback}");

    place.file("old.csv", "student,set\n\n2,5\n");
    place
        .judge("grade --out out")
        .exits(2)
        .says("old.csv:3 gives this student another `set`")
        .says("bob.csv:3");
}

#[test]
fn a_shards_marks_are_merged_and_the_whole_can_be_graded_again() {
    needs!("unix");
    let place = class(1, &[("al.sh", RIGHT), ("bo.sh", RIGHT)]);
    for (number, row) in [(1, "al,-1"), (2, "bo,-2")] {
        place.judge(&format!("grade class -p double --shard {number}/2 --out {number}")).exits(0);
        place.file(&format!("{number}/marks/ann.csv"), format!("student,add\n{row}\n"));
    }
    for command in ["merge 1 2 --out out", "merge 1 2 --out out", "grade --out out"] {
        place.judge(command).exits(0);
        assert_eq!(grades(&place), ["al,al,100,99,100,,", "bo,bo,100,98,100,,"]);
    }
}

/// Commits one file to a student's repository, at noon on a day of March 2020.
fn commit(place: &Place, student: &str, day: u8, file: &str, text: &str) {
    let folder = format!("class/hw-{student}");
    place.file(&format!("{folder}/{file}"), text);
    let script =
        "git init -q && git add -A && git -c user.name=A -c user.email=a@example.org commit -qm Work";
    let mut shell = place.program("sh");
    shell.args(["-c", script]).current_dir(place.path(&folder)).env("GIT_CONFIG_GLOBAL", "/dev/null");
    Ran::of(shell.env("GIT_COMMITTER_DATE", format!("2020-03-0{day}T12:00:00Z"))).exits(0);
}

#[test]
fn repositories_are_late_by_their_commits() {
    needs!("unix", "git", "sandbox");
    let place = class(3, &[]);
    for (student, day, file, text) in [
        ("al", 1, "a.sh", HALF),
        ("al", 4, "a.sh", RIGHT),
        ("bo", 1, "a.sh", RIGHT),
        ("bo", 5, "README.md", "Done"),
        ("cy", 1, "README.md", "To do"),
        ("cy", 3, "a.sh", HALF),
        ("cy", 5, "a.sh", RIGHT),
        ("di", 1, "a.sh", HALF),
        ("ed", 1, "a.sh", RIGHT),
    ] {
        commit(&place, student, day, file, text);
    }
    place.file("class/hw-ed/.git/HEAD", "damaged");
    // Git starts a filter on each file that it compares.
    let filter = format!("[filter \"x\"]\nclean = \"touch '{}'; cat\"\n", place.path("escaped").display());
    place.file("class/hw-di/.git/config", place.read("class/hw-di/.git/config") + &filter);
    place.file("class/hw-di/.git/info/attributes", "* filter=x").file("class/hw-di/a.sh", "echo 6");

    let totals = |flags: &str| {
        grade_in_zone(&place, "UTC0", flags).exits(2).says("git cannot read its commits");
        Vec::from_iter(first_columns(&place, "out/grades.csv", 4).into_iter().skip(1)).join(" ")
    };
    assert_eq!(
        totals("--due 2020-03-02"),
        "hw-al,al,100,80 hw-bo,bo,100,100 hw-cy,cy,100,70 hw-di,di,50, hw-ed,ed,100,"
    );
    assert_eq!(
        totals("--attempt on-time"),
        "hw-al,al,50,50 hw-bo,bo,100,100 hw-cy,cy,50,40 hw-di,di,50,50 hw-ed,ed,,"
    );
    assert!(place.read("out/feedback/hw-al.txt").contains("as it was at the deadline"));
    assert_eq!(place.read("out/sources/double/hw-di/a.sh"), HALF);
    assert!(!place.path("escaped").exists());
}

#[test]
fn work_that_changes_after_it_was_marked_and_two_files_of_one_name_need_a_look() {
    needs!("python");
    let place = Place::new();
    place.file("p/1.in", "").file("p/1.out", "1\n").file("class/ada/p.py", "print(1)");
    place
        .file("class/bo/week2/p.py", "print(1)")
        .file("class/bo/week5/p.py", "if __name__ == '__main__': print(1)");
    place.file("marks.csv", "student,add,comment\nada,-1,Untidy\n");
    let grades = |flags: &str| {
        place.judge(&format!("grade {flags} --out out")).exits(0);
        place.read("out/grades.csv")
    };
    let first = grades("class -p p --marks marks.csv");
    assert!(
        first.contains("week2/p.py has the same name") && !first.contains("since it was marked"),
        "{first}"
    );
    place.file("class/ada/p.py", "print(2 - 1)");
    assert!(grades("").contains("since it was marked") && grades("").contains("since it was marked"));
    place.file("marks.csv", "student,add,comment\nada,-0.5,Better\n");
    assert!(!grades("").contains("since it was marked"));
}
