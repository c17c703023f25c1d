//! Marks, from the file to the grades.

use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use super::*;
use crate::grading::gradebook::{AttemptRule, Gradebook, GradingSettings};
use crate::grading::sheet::Entered;
use crate::grading::tests::{Class, due, grade, intake, waiting};
use crate::grading::{Grades, Intake, parse_grace, sheet_settings};
use crate::problem::ManualItem;
use crate::results::Note;
use crate::support::atomic::put;
use crate::support::diagnostic::Result;

/// Each source holds its score.
const PLAIN: [(&str, &str); 3] = [("007.py", "80"), ("bo.py", "50"), ("cy.py", "JE")];

/// The file `sheet` beside the class, if there is one, is its sheet.
fn graded(class: &Class, intake: Intake, marks: impl AsRef<[u8]>) -> Result<Gradebook> {
    put(&class.path("marks.csv"), marks).unwrap();
    let (marks, _) = Marks::read(&class.path("marks.csv"), &intake.problems)?;
    let path = Some(class.path("sheet")).filter(|path| path.exists());
    let (sheet, _) = sheet_settings(path.as_deref(), None, intake.sheet.points, &intake.problems)?;
    let pending = class.pending(&Intake { marks, sheet, ..intake })?;
    Ok(grade(pending, |text| text.lines().next()?.parse().ok()))
}

/// `ID=TOTAL` for each student.
fn totals(class: &Class, intake: Intake, marks: impl AsRef<[u8]>) -> String {
    let book = graded(class, intake, marks).unwrap();
    let total = |grade: &crate::grading::Grade| {
        format!("{}={}", grade.student.id, grade.points().map_or("-".into(), |points| points.to_string()))
    };
    Grades::of(&book).unwrap().students.iter().map(total).collect::<Vec<_>>().join(" ")
}

fn with_design(problems: &[&str]) -> Intake<'static> {
    let mut intake = intake(problems);
    for problem in &mut intake.problems {
        problem.manual.push(ManualItem { name: "design".into(), points: 20.0 });
    }
    intake
}

fn late(penalty: &str, problems: &[&str]) -> Intake<'static> {
    let settings = GradingSettings {
        late: Some(penalty.parse().unwrap()),
        grace_seconds: parse_grace("15m").unwrap(),
        ..due("2027-03-01 12:00").settings
    };
    Intake { settings, ..intake(problems) }
}

#[test]
fn points_are_set_added_and_given_by_hand() {
    let class = Class::new(&PLAIN);
    for (marks, expected) in [
        ("student\n", "007=80 bo=50 cy=-"),
        ("student,add\nbo,-2\nbo,+0.5\n007,-99\ncy,5\n", "007=0 bo=48.5 cy=-"),
        ("student,problem,set,add\ncy,,40,\nbo,sum,10,\nbo,,,1\n007,,0,7\n", "007=0 bo=11 cy=40"),
    ] {
        assert_eq!(totals(&class, intake(&["sum"]), marks), expected, "{marks}");
    }
    let marks = "student,design,set\n007,0,\nbo,,\ncy,20,\n";
    assert_eq!(totals(&class, with_design(&["sum"]), marks), "007=80 bo=- cy=-");
    assert_eq!(totals(&class, with_design(&["sum"]), "student,design\nbo,12.5\n"), "007=- bo=62.5 cy=-");
}

#[test]
fn an_item_of_the_rubric_counts_once_on_the_scale_of_its_problem() {
    let class = Class::new(&PLAIN);
    let mut intake = intake(&["sum"]);
    intake.sheet.points = Some(10.0);
    let marks = "student,problem,rubric,add,line\n007,,names,,1\n007,,names,,2\nbo,,loops,,\nbo,,names,,\n\
        ,,names,-1,\n,sum,loops,-20,\n";
    assert_eq!(totals(&class, intake, marks), "007=7 bo=2 cy=-");
}

#[test]
fn days_late_outrank_every_time() {
    let class = Class::new(&[("al_LATE_1_9_a.py", "80"), ("bo_LATE_2_9_a.py", "80"), ("cy_3_9_a.py", "80")]);
    let marks = "student,days_late\n1,2\n2,0\n3,1.0\n";
    assert_eq!(totals(&class, late("10%/day", &["sum"]), marks), "1=60 2=80 3=70");
    assert_eq!(totals(&class, late("1%/hour", &["sum"]), marks), "1=32 2=80 3=56");
}

#[test]
fn the_attempt_on_time_is_the_last_before_each_students_deadline_or_else_the_first_after_it() {
    let class = Class::new(&[
        ("HW_a_attempt_2027-03-01-09-00-00_sum.py", "10"),
        ("HW_a_attempt_2027-03-01-12-15-30_sum.py", "20"),
        ("HW_a_attempt_2027-03-02-09-00-00_sum.py", "90"),
        ("HW_b_attempt_2027-03-01-09-00-00_notes.pdf", ""),
        ("HW_b_attempt_2027-03-02-09-00-00_sum.py", "50"),
        ("HW_b_attempt_2027-03-03-09-00-00_sum.py", "90"),
    ]);
    let on_time = || {
        let mut intake = late("10%/day", &["sum"]);
        intake.settings.attempt = AttemptRule::OnTime;
        intake
    };
    assert_eq!(totals(&class, on_time(), "student"), "a=20 b=40");
    assert_eq!(totals(&class, on_time(), "student,due\na,2027-03-02\n"), "a=90 b=40");
}

#[test]
fn a_mark_is_on_the_scale_of_what_it_changes() {
    let class = Class::new(&PLAIN);
    let mut intake = intake(&["sum"]);
    intake.sheet.points = Some(10.0);
    let marks = "student,problem,set,add\n007,sum,,-10\nbo,,,1\ncy,,9,\n";
    assert_eq!(totals(&class, intake, marks), "007=7 bo=6 cy=9");
}

#[test]
fn marks_are_read_as_spreadsheets_save_them() {
    let class = Class::new(&PLAIN);
    let wide = "\u{feff}student\tadd\r\n007\t-2.5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ways = [
        "\u{feff}Student ; ADD ;Comment\r\n7;-2,5;\"a;\r\nb\"\r\n;;\r\n",
        "student,add\n---,---\n007,-2.5\n```\n",
        "sep=;\nadd;student\n\u{2212}2,50;7.0",
        "Marks of week 3,,\n\nstudent,name,add,\n'007,Ann,-2.5,\nstudent,name,add,\n",
        "student,add,private\r007,'-2,x\r007,-.5,\r",
    ];
    for marks in ways.map(Vec::from).into_iter().chain([wide]) {
        assert_eq!(totals(&class, intake(&["sum"]), &marks), "007=77.5 bo=50 cy=-", "{marks:?}");
    }
}

#[test]
fn a_faulty_row_is_an_error_with_its_line() {
    let class = Class::named(&["1-9 - Al Roe - 2027/sum.py", "2-9 - Al Roe - 2027/sum.py"]);
    put(&class.path("sum.py"), "1").unwrap();
    for (marks, line, why) in [
        ("id,add\n1,1\n", 1, "no column `student`"),
        ("student,coment\n", 1, "`coment` has no effect"),
        ("student,add,Add\n", 1, "two columns"),
        ("student,add\n1,1\n\n3,1\n", 4, "fits no student"),
        ("student,add\n\"Roe, Al\",1\n", 2, "several students"),
        ("student,add\n,1\n", 2, "names no student"),
        ("student,add\n1,7,5\n", 2, "under no column"),
        ("student,add\n1,10%\n", 2, "not a plain number"),
        ("student,set\n1,8.5.\n", 2, "not a plain number"),
        ("student,set\n1,8 5\n", 2, "not a plain number"),
        ("student,add\n1,(2)\n", 2, "not a plain number"),
        ("student,add\n1,1.000\n", 2, "in two ways"),
        ("student,set\n1,-1\n", 2, "below 0"),
        ("student,set\n1,201\n", 2, "the total is out of 200"),
        ("student,problem,set\n1,sum,101\n", 2, "sum is out of 100"),
        ("student,set\n1,1\n1,2\n", 3, "line 2 gives this student another `set`"),
        ("student,set\n1,1\n1,EX\n", 3, "line 2 gives this student another `set`"),
        ("student,add\n1,-1\n2,-1\n001,-1.0\n", 4, "the same as line 2"),
        ("student,problem,set\n1,sum,EX\n", 2, "the whole assignment"),
        ("student,days_late\n1,1.5\n", 2, "a number of days"),
        ("student,days_late\n1,1\n1,0\n", 3, "another `days_late`"),
        ("student,line\n1,0\n", 2, "a line's number"),
        ("student,rubric\n1,names\n", 2, "no item `names`"),
        ("student,rubric,set\n,names,1\n", 2, "has only an `add`"),
        ("student,rubric,add\n,names,-1\n,names,-2\n", 3, "line 2 defines this item"),
        ("student,rubric,problem\n,names,sum\n1,names,max\n", 3, "another problem"),
        ("student,due\n1,3/5/2027\n", 2, "as a time"),
        ("student,comment\n1,\"a\n2,b\n", 2, "never closed"),
        ("student,problem\n1,sun\n", 2, "no problem `sun`"),
        ("student,problem,design\n1,sum,21\n", 2, "at most 20"),
        ("student,design\n1,1\n", 2, "several problems"),
        ("student,use\n1,gone/sum.py\n", 2, "no such source"),
        ("student,use\n1,sum.py\n", 2, "so has one beside the marks"),
    ] {
        let error = graded(&class, with_design(&["sum", "max"]), marks).unwrap_err();
        assert!(error.message.contains(why), "{marks}: {error}");
        assert_eq!((error.path, error.position), (Some(class.path("marks.csv")), Some((line, 1))), "{marks}");
    }
}

#[test]
fn each_period_begun_costs_its_share_of_the_maximum() {
    let class = Class::new(&[
        ("HW_a_attempt_2027-03-01-12-15-59_sum.py", "80"),
        ("HW_b_attempt_2027-03-01-12-16-00_sum.py", "80"),
        ("HW_c_attempt_2027-03-02-12-00-59_sum.py", "80"),
        ("HW_d_attempt_2027-03-02-12-01-00_sum.py", "80"),
        ("HW_e_attempt_2027-03-05-13-00-00_sum.py", "30"),
    ]);
    assert_eq!(totals(&class, late("10%/day", &["sum"]), "student"), "a=80 b=70 c=70 d=60 e=0");
    assert_eq!(totals(&class, late("2%/hour", &["sum"]), "student"), "a=80 b=78 c=32 d=30 e=0");
    assert_eq!(totals(&class, late("10%/day", &["sum", "max"]), "student"), "a=80 b=60 c=60 d=40 e=0");
    let marks =
        "student,problem,due,set,add\nb,,2027-03-01,,\nc,,,75,\nd,sum,,65,\ne,,,,25\na,sum,2027-02-28,,\n";
    assert_eq!(totals(&class, late("10%/day", &["sum"]), marks), "a=70 b=80 c=75 d=65 e=5");
}

#[test]
fn a_penalty_that_hangs_on_an_unknown_time_waits_for_it() {
    let cases = [
        ("al_LATE_1_9_a.py", "bo_2_9_a.py", "1=- 2=80"),
        ("1-9 - Al - 2 mars 2027 9h05 - a.py", "2-9 - Bo - Mar 1, 2027 905 AM - a.py", "1=- 2=80"),
        ("Al_1_assignsubmission_file/a.py", "Bo_2_assignsubmission_file/a.py", "1=- 2=-"),
    ];
    for (one, other, expected) in cases {
        let class = Class::new(&[(one, "80"), (other, "80")]);
        assert_eq!(totals(&class, due("2027-03-01 12:00"), "student"), "1=80 2=80");
        assert_eq!(totals(&class, late("10%/day", &["sum"]), "student"), expected);
        assert_eq!(
            totals(
                &class,
                late("10%/day", &["sum"]),
                "student,handed_in\n1,2027-03-02 09:05\n2,2027-02-01\n"
            ),
            "1=70 2=80"
        );
    }
}

/// With a penalty of 10% a day from 1 March 2020.
fn due_in_the_past(problems: &[&str]) -> Intake<'static> {
    let mut intake = late("10%/day", problems);
    intake.settings.due = Some("2020-03-01T12:00Z".parse().unwrap());
    intake
}

fn touch(class: &Class, file: &str, time: &str) {
    let file = fs::File::options().write(true).open(class.path("in").join(file)).unwrap();
    let seconds = time.parse::<Timestamp>().unwrap().as_second() as u64;
    file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
}

#[test]
fn no_penalty_comes_from_a_time_that_copying_set() {
    let files = ["a.py", "b.py", "c.py", "d.py"];
    let class = Class::new(&files.map(|file| (file, "80")));
    touch(&class, "d.py", "2020-03-01T09:00Z");
    assert_eq!(totals(&class, due_in_the_past(&["sum"]), "student"), "a=- b=- c=- d=80");
    // A copy of that copy has old times, but they are all the same.
    files[..3].iter().for_each(|file| touch(&class, file, "2020-03-04T09:00Z"));
    assert_eq!(totals(&class, due_in_the_past(&["sum"]), "student"), "a=- b=- c=- d=80");
    assert_eq!(totals(&class, due_in_the_past(&["sum"]), "student,team\na,red\nd,red\n"), "a=- b=- c=- d=-");
}

#[test]
fn a_problem_goes_by_the_times_of_its_own_programs_files() {
    let names =
        ["al/sum.py", "al/max.py", "al/test_sum.py", "al/a.out", "al/output.txt", "al/__pycache__/sum.pyc"];
    let class = Class::new(&names.map(|name| (name, "80")));
    put(&class.path("in/bo/notes.md"), "").unwrap();
    for (file, time) in names.into_iter().zip(["2020-03-01T09:00Z", "2020-03-02T09:00Z", "2020-03-09T09:00Z"])
    {
        touch(&class, file, time);
    }
    assert_eq!(totals(&class, due_in_the_past(&["sum", "max"]), "student"), "al=150 bo=-");
}

#[test]
fn a_teams_submissions_in_no_known_order_need_a_pick() {
    let class = Class::new(&[("al_1_9_sum.py", "80"), ("bo_2_9_notes.py", "60")]);
    assert_eq!(totals(&class, intake(&["sum"]), "student,team\n1,r\n2,r\n"), "1=- 2=-");
    assert_eq!(totals(&class, intake(&["sum"]), "student,team,use\n1,r,2/notes.py\n2,r,\n"), "1=60 2=60");
}

#[test]
fn no_row_gets_a_zero_while_work_is_unmatched() {
    let sheet = "ID,Name,Grade\n417,Ada Ant,\n5,Bob Bee,\n";
    for (file, marks, expected) in [
        ("README.md", "student", "00417=80 5=0"),
        ("Bob.docx.bak2", "student", "00417=80 5=-"),
        ("x.py", "student", "00417=80 5=- x=60"),
        ("x.py", "student,team\nx,b\n5,b\n", "00417=80 5=60 x=60"),
        ("x.py", "student,team\nx,b\n5,c\n", "00417=80 5=- x=60"),
        ("x.py", "student,team\nx,guest\n", "00417=80 5=0 x=60"),
    ] {
        let class = Class::new(&[("00417.py", "80"), (file, "60")]);
        fs::write(class.path("sheet"), sheet).unwrap();
        assert_eq!(totals(&class, intake(&["sum"]), marks), expected, "{file}: {marks}");
    }
    let canvas = Class::new(&[("antada_417_9_a.py", "80"), ("mailed.py", "60")]);
    fs::write(canvas.path("sheet"), sheet).unwrap();
    assert_eq!(totals(&canvas, intake(&["sum"]), "student"), "417=80 5=-");
}

#[test]
fn an_excused_member_does_not_get_the_teams_grade() {
    let class = Class::new(&[("Red_9_assignsubmission_file/a.py", "0")]);
    let sheet = "Identifier,Full name,Group,Grade,Maximum grade\nParticipant 1,Al Ant,Red,EX,100\nParticipant 2,Bo Bee,Red,,100\n";
    fs::write(class.path("sheet"), sheet).unwrap();
    assert_eq!(totals(&class, intake(&["sum"]), "student"), "1=- 9=0");
}

#[test]
fn moodle_grants_extensions_in_either_english() {
    let names = ["A_1", "B_2", "C_3"].map(|name| format!("{name}_assignsubmission_file/a.py"));
    let class = Class::new(&names.each_ref().map(|name| (&**name, "80")));
    let sheet = "Identifier,Status,Grade,Last modified (submission)\n\
        Participant 1,Submitted,,\"Tuesday, March 2, 2027, 5:00 PM\"\n\
        Participant 2,\"Submitted - Extension granted until: Wednesday, March 3, 2027, 1:00 PM\",,\"Tuesday, March 2, 2027, 5:00 PM\"\n\
        Participant 3,\"Extension granted until: Tuesday, 2 March 2027, 4:00 PM - 1 hour late\",,\"Tuesday, 2 March 2027, 5:00 PM\"\n";
    fs::write(class.path("sheet"), sheet).unwrap();
    assert_eq!(totals(&class, late("10%/day", &["sum"]), "student"), "1=60 2=80 3=70");
}

#[test]
fn use_picks_a_file_or_brings_a_corrected_copy() {
    let class = Class::new(&[
        ("HW_a_attempt_2027-03-01-11-00-00_old.py", "40"),
        ("HW_a_attempt_2027-03-03-11-00-00_new.py", "50"),
        ("HW_b_attempt_2027-03-02-11-00-00_b.py", "("),
        ("HW_c_attempt_2027-03-01-11-00-00_c.pdf", ""),
        ("HW_d_attempt_2027-03-01-11-00-00_d.py", "("),
    ]);
    for (name, score) in [("b.py", "90"), ("c.py", "70"), ("d/main.py", "60")] {
        put(&class.path("fixes").join(name), score).unwrap();
    }
    let marks = "student,use\na,old.py\nb,fixes\\b.py\nc,fixes/c.py\nd,fixes/d\n";
    assert_eq!(totals(&class, late("10%/day", &["sum"]), marks), "a=40 b=80 c=70 d=60");
}

#[test]
fn a_use_that_could_name_either_file_is_refused() {
    let cases = [
        ("al/hw/main.py", "main.py"),
        ("al/v2/hw/main.py", "hw/main.py"),
        ("al/hw/main.py", "al/hw/main.py"),
        ("al/hw/main.py", "hw"),
        ("al/Main (1).py.txt", "main.py"),
        ("al_1_9_main-1.py", "main.py"),
    ];
    for (own, written) in cases {
        let class = Class::new(&[(own, "10")]);
        let copy = if written == "hw" { "hw/main.py" } else { written };
        put(&class.path(copy), "90").unwrap();
        let error = graded(&class, intake(&["sum"]), format!("student,use\nal,{written}\n")).unwrap_err();
        assert!(error.message.contains("so has one beside the marks"), "{own}: {error}");
        assert!(totals(&class, intake(&["sum"]), format!("student,use\nal,./{written}\n")).ends_with("=90"));
        assert!(totals(&class, intake(&["sum"]), format!("student,use\nal,./in/{own}\n")).ends_with("=10"));
    }
    let class = Class::new(&[("al/main.py", "10")]);
    let error = graded(&class, intake(&["sum"]), "student,use\nal,./main.py\n").unwrap_err();
    assert!(error.message.contains("no such file"), "{error}");
}

#[test]
fn a_corrected_copy_replaces_the_file_that_it_is_most_like() {
    let class = Class::new(&[("al/main.py", "import util\nutil.f()"), ("al/util.py", "def f():\n  print(1")]);
    put(&class.path("al.py"), "def f():\n  print(1)").unwrap();
    put(&class.path("marks.csv"), "student,use\nal,al.py\n").unwrap();
    let (marks, _) = Marks::read(&class.path("marks.csv"), &[]).unwrap();
    let book = class.read(&Intake { marks, ..intake(&["sum"]) }).unwrap();
    let files: Vec<_> =
        book.students[0].submissions[0].files.iter().map(|file| (&*file.name, &*file.file)).collect();
    assert_eq!(files, [("main.py", "al/main.py"), ("util.py", "al.py")]);
    assert!(fs::read_to_string(class.path("out/sources/sum/al/util.py")).unwrap().ends_with(')'));
}

#[test]
fn a_team_shares_its_latest_submission_and_not_its_marks() {
    let class = Class::new(&[
        ("HW_a_attempt_2027-03-01-09-00-00_a.py", "40"),
        ("HW_b_attempt_2027-03-01-10-00-00_b.py", "70"),
        ("HW_blue_attempt_2027-03-01-10-00-00_b.py", "60"),
    ]);
    fs::write(class.path("sheet"), "Username,Email\na,\nb,\nc,c@example.org\nd,\ne,\n").unwrap();
    let alone = graded(&class, intake(&["sum"]), "student,team\na,C++\nc,C#\n").unwrap();
    assert_eq!(
        alone.students[3].results[0].message,
        Some(Note::AloneInTeam { team: "c#".into() }.to_string())
    );
    let marks = "student,team,add\na,Red.,\nb,red,\nC@example.org,red,-5\nd,blue,\n";
    assert_eq!(totals(&class, intake(&["sum"]), marks), "a=70 b=70 blue=60 c=65 d=60 e=0");
    assert_eq!(
        totals(&class, intake(&["sum"]), "student,team,use\na,r,\nb,r,a.py\n"),
        "a=40 b=40 blue=60 c=- d=- e=-"
    );
}

#[test]
fn a_teams_submission_is_judged_once() {
    let class = Class::new(&[("al.py", "1"), ("bo/.DS_Store", ""), ("cy.py", "1")]);
    put(&class.path("marks.csv"), "student,team\nal,red\nbo,red\n").unwrap();
    let (marks, _) = Marks::read(&class.path("marks.csv"), &[]).unwrap();
    let team = Intake { marks, ..intake(&["sum"]) };
    assert_eq!(waiting(&class.pending(&team).unwrap()), [vec!["al", "bo"], vec!["cy"]]);
    let first_shard = Intake { shard: Some("1/2".parse().unwrap()), ..team };
    assert_eq!(waiting(&class.pending(&first_shard).unwrap()), [["al", "bo"]]);
}

#[test]
fn canvas_gives_no_zero_until_its_teams_are_known() {
    let class = Class::new(&[("antbee_1_91_a.py", "80"), ("cs101_5_3_92_a.py", "60")]);
    let sheet = "Student,ID,Section\nAl Ant,1,\nBo Bee,2,\nCy Cat,3,\nDi Doe,4,\n";
    fs::write(class.path("sheet"), sheet).unwrap();
    assert_eq!(totals(&class, intake(&["sum"]), "student"), "1=80 2=- 3=60 4=-");
    let marks = "student,team\n1,red\nBo Bee,red\n3,blue\n";
    assert_eq!(totals(&class, intake(&["sum"]), marks), "1=80 2=80 3=60 4=0");
    // With no times, two submissions of one team are not told apart by a guess.
    assert_eq!(totals(&class, intake(&["sum"]), "student,team\n1,r\n3,r\n"), "1=- 2=0 3=- 4=0");
}

#[test]
fn one_member_of_a_downloads_team_can_have_marks_of_their_own() {
    let class = Class::new(&[("Red_9_assignsubmission_file/a.py", "80")]);
    let sheet = "Identifier,Full name,Group,Grade,Maximum grade\nParticipant 1,Al Ant,Red,,100\nParticipant 2,Bo Bee,Red,,100\n";
    fs::write(class.path("sheet"), sheet).unwrap();
    let book = graded(&class, intake(&["sum"]), "student,add\nBo Bee,-20\nRed,5\n").unwrap();
    assert_eq!(
        Grades::of(&book).unwrap().in_sheet,
        [("1", Entered::Points(85.0)), ("2", Entered::Points(65.0))].into()
    );
}
