//! Sheets as platforms export them and as people save them.

use std::fs;

use super::*;
use crate::grading::tests::{Class, due, grade, intake};
use crate::grading::{Intake, sheet_settings};
use crate::support::text::decode;

/// Each source holds its score; any other text makes a judge error.
const CANVAS: [(&str, &str); 3] =
    [("doejo_LATE_1_7_a.py", "75"), ("roeal_2_8_a.py", "JE"), ("=cmd_9_9_a.py", "100")];

#[derive(Default)]
struct Flags<'a> {
    sheet: Option<&'a [u8]>,
    column: Option<&'a str>,
    points: Option<f64>,
}

/// `grades.csv`, and the name and content of the sheet that follows it.
fn written(files: &[(&str, &str)], flags: Flags) -> Result<(String, &'static str, Vec<u8>)> {
    let (class, intake) = (Class::new(files), intake(&["sum"]));
    let path =
        flags.sheet.map(|bytes| fs::write(class.path("sheet"), bytes).map(|()| class.path("sheet")).unwrap());
    let (sheet, _) =
        sheet_settings(path.as_deref(), flags.column.map(str::to_owned), flags.points, &intake.problems)?;
    let book = grade(class.pending(&Intake { sheet, ..intake })?, |text| text.parse().ok());
    let mut sheets = all(&Grades::of(&book)?)?.into_iter();
    let (_, grades) = sheets.next().unwrap();
    let (name, sheet) = sheets.next().unwrap();
    Ok((String::from_utf8(grades).unwrap(), name, sheet))
}

/// `{old>new}` marks what changes. The sheet is tried in each way of saving it.
fn assert_fills(files: &[(&str, &str)], column: Option<&str>, name: &str, marked: &str) {
    let change = regex::Regex::new(r"\{(.*?)>(.*?)\}").unwrap();
    let [before, after] = ["$1", "$2"].map(|side| change.replace_all(marked, side).into_owned());
    let ways: [fn(&str) -> Vec<u8>; 8] = [
        |text| text.into(),
        |text| text.trim_end().into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| format!("Grades, spring; week 3\n,,,,,,\n\n{}", text.replace('\n', "\n\n")).into(),
    ];
    for save in ways {
        let (_, file, bytes) =
            written(files, Flags { sheet: Some(&save(&before)), column, points: None }).unwrap();
        assert_eq!((file, decode(&bytes).text), (name, decode(&save(&after)).text));
        assert_eq!(bytes, save(&after));
    }
}

#[test]
fn canvas_needs_only_the_download() {
    let (grades, name, sheet) =
        written(&CANVAS, Flags { column: Some("HW 1"), points: Some(10.0), sheet: None }).unwrap();
    assert_eq!(
        grades,
        "student,name,sum,total,max,late,note,judged,days_late,review,same_as\n9,'=cmd,100,10,10,,,10,,,\n\
         1,doejo,75,7.5,10,yes,,7.5,,,\n2,roeal,,,10,,sum: JE,,,no score for sum: judge error,\n"
    );
    let expected = "Student,ID,SIS User ID,SIS Login ID,Section,HW 1\nPoints Possible,,,,,10\n'=cmd,9,,,,10\ndoejo,1,,,,7.5\n";
    assert_eq!((name, decode(&sheet).text), ("canvas.csv", expected.into()));
}

#[test]
fn canvas_keeps_what_it_has_no_score_for() {
    let sheet = "Student,ID,SIS Login ID,Section,Quiz (4),Sum (5),Final Score\n,,,,Manual Posting,,\n    Points Possible,,,,5.00,10.00,(read only)\n\
        \"Doe, Jo\",1,jd,A,3.00,{1.00>7.5},9\n\"Roe, Al\",2,ar,A,,4.00,9\n\"Müller, Jürgen\",3,jm,A,,{>0},\n\"Poe, Cy\",4,cp,A,,EX,\n\"Student, Test\",5,,A,,,\n";
    assert_fills(&CANVAS[..2], None, "canvas.csv", sheet);
    let added = "Student;ID;Section{>;New}\nPoints Possible;;{>;100}\nDoe, Jo;1;A{>;75}\nRoe, Al;2;A{>;}\n";
    assert_fills(&CANVAS, Some("New"), "canvas.csv", added);
    let resaved = "ID,Student,Section,HW\u{a0}(5)\n,Mögliche Punkte,,20.0\n1.0,Jo Doe,A,{>15}\n";
    assert_fills(&CANVAS, None, "canvas.csv", resaved);

    let roster = b"Student,ID,Section\n\"Doe, Jo\",1,A\n\"Poe, Cy\",4,A\n";
    let grades = written(&CANVAS, Flags { sheet: Some(roster), ..Flags::default() }).unwrap().0;
    assert!(grades.contains("\n4,\"Poe, Cy\",,,100,,\"sum: nothing was found"), "{grades}");
    assert!(grades.contains("\n9,'=cmd,100,100,100,,\"matches nobody"), "{grades}");
}

#[test]
fn only_a_cell_that_holds_something_is_up_for_review() {
    let sheet = b"Student,ID,Section,HW (5)\n\"Doe, Jo\",1,A,Needs Grading\n\"Poe, Cy\",4,A,EX\n";
    let grades = written(&CANVAS, Flags { sheet: Some(sheet), ..Flags::default() }).unwrap().0;
    assert!(!grades.contains("Needs Grading") && grades.contains("has them excused"), "{grades}");
}

#[test]
fn the_unnamed_members_of_a_canvas_team_get_no_zero() {
    let sheet = "Student,ID,Section,HW (5)\n\"Doe, Jo\",1,A,{>75}\n\"Roe, Al\",2,A,\n";
    assert_fills(&[("team1_1_7_a.py", "75")], None, "canvas.csv", sheet);
}

#[test]
fn a_moodle_worksheet_says_who_is_late() {
    let (class, intake) = (
        Class::named(&["A_7_assignsubmission_file/a.py", "B_8_assignsubmission_file/a.py"]),
        intake(&["sum"]),
    );
    let text = "Identifier,Grade,Last modified (submission)\nParticipant 7,,\"Monday, 1 March 2027, 2:05 PM\"\n\
        Participant 8,,\"Monday, 1 March 2027, 11:05 AM\"\n";
    fs::write(class.path("sheet"), text).unwrap();
    let (sheet, _) = sheet_settings(Some(&class.path("sheet")), None, None, &intake.problems).unwrap();
    let book = class.read(&Intake { sheet, ..due("2027-03-01 14:00") }).unwrap();
    assert_eq!([book.students[0].late, book.students[1].late], [true, false]);
}

#[test]
fn moodle_in_any_language_and_for_teams() {
    let files =
        [("Jo Doe_7_assignsubmission_file/a.py", "75"), ("Team Rot_8_assignsubmission_file/a.py", "100")];
    let sheet = "ID;Vollständiger Name;Status;Gruppe;Bewertung;Bestwertung;Zuletzt geändert\n\
        Teilnehmer/in7;Jo Doe;Abgegeben;;{>7,5};10,00;-\nTeilnehmer/in8;Jürgen Müller;\"Keine\tAbgabe\";;{>0};10,00;-\n\
        Teilnehmer/in9;Al Roe;;Team Rot;{>10};10,00;-\nTeilnehmer/in10;Cy Poe;;Team Rot;{>10};10,00;-\n";
    assert_fills(&files, None, "moodle.csv", sheet);
    assert_fills(
        &files,
        None,
        "moodle.csv",
        "Identifier,Grade,Last modified (grade)\nParticipant 7,{>75},-\n",
    );
}

#[test]
fn brightspace_goes_by_name_and_never_guesses() {
    let files = [
        ("2-9 - Jo Doe - Mar 1, 2027 105 PM - a.py", "75"),
        ("3-9 - Al Roe - Mar 1, 2027 105 PM - a.py", "50"),
        ("4-9 - Bob Poe - Mar 1, 2027 105 PM - a.py", "50"),
    ];
    let sheet = "OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator\n\
        #1,Doe,Jo,{>15},#\n#2,Roe,Al,,#\n#3,Roe,Al,,#\n#4,Poe,Robert,,#\n#5,Zed,Di,,#\n";
    assert_fills(&files, None, "brightspace.csv", sheet);
    let added =
        "Username,Last Name,First Name,{>sum Points Grade,}End-of-Line Indicator\n#jd,Doe,Jo,{>75,}#\n";
    assert_fills(&files, None, "brightspace.csv", added);
}

#[test]
fn any_list_of_logins_is_a_roster() {
    let files = [("jd.py", "75"), ("al_roe.py", "50")];
    assert_fills(
        &files,
        None,
        "sheet.csv",
        "Name\tEmail{>\tsum}\nJo Doe\tJD@example.org{>\t75}\nRoe, Al\t{>\t50}\n",
    );
    assert_fills(
        &files,
        None,
        "blackboard.csv",
        "Last Name,Username,HW [Total Pts: 4 Score] |12\nDoe,jd,{>3}\n",
    );
}

#[test]
fn a_bad_sheet_is_refused_with_its_cause() {
    let cases = [
        ("", None, "no row"),
        ("PK\x03\x04", None, "not CSV"),
        ("I\0D\0\n\0", None, "UTF-16"),
        ("Student,ID,Section\n", None, "no students"),
        ("Student,ID,Section\nA,1,x\n\nB,1,x\n", None, "also on line 2"),
        ("Student,ID,Section\nA,1,\"x\nB,2,x\n", None, "never closed"),
        ("Student,ID,Section\nA,1.2E+14,x\n", None, "rounded"),
        ("Student,ID,Section\nA,77,x\n", None, "no submission matches"),
        ("Student,ID,Section,A (1),B (2)\nA,1,x,,\n", None, "several columns"),
        ("Student,ID,Section\nA,1,x\n", Some("ID"), "who the students are"),
        ("Student;ID;Section;A (1)\nPoints Possible;;;1.000\nA;1;x;\n", None, "not clear"),
        ("Identifier,Grade\nParticipant 1,\n", Some("Mark"), "no column `Mark`"),
    ];
    for (sheet, column, why) in cases {
        let error =
            written(&CANVAS, Flags { sheet: Some(sheet.as_bytes()), column, points: None }).unwrap_err();
        assert!(error.message.contains(why), "{sheet:?}: {error}");
    }
}

#[test]
fn a_moodle_team_is_known_by_its_cleaned_name_and_never_by_its_number() {
    let files = [
        ("Team A_2_assignsubmission_file/a.py", "70"),
        ("RD Bos_1_assignsubmission_file/a.py", "40"),
        ("Di Doe_5_assignsubmission_file/a.py", "20"),
    ];
    let sheet = "Identifier,Full name,Status,Group,Grade,Maximum grade\nParticipant 1,Al Ant,,Team_A,{>7},10\n\
        Participant 2,Bo Bee,,Red,{>0},10\nParticipant 3,Cy Cat,,R&D: Bo's,{>4},10\n\
        Participant 4,Di Doe,,Di Doe,{>2},10\nParticipant 5,Ed Eel,,Di_Doe,{>2},10\n";
    assert_fills(&files, None, "moodle.csv", sheet);
}

#[test]
fn an_id_that_belongs_to_another_name_gives_nobody_a_wrong_grade() {
    let files = [
        ("Al Roe_1_assignsubmission_file/a.py", "70"),
        ("Bo Roe_2_assignsubmission_file/a.py", "40"),
        ("Team Red_3_assignsubmission_file/a.py", "10"),
    ];
    assert_fills(
        &files,
        None,
        "sheet.csv",
        "ID number,Name,Grade\n2,Al Roe,{>70}\n1,Bo Roe,{>40}\n3,Cy Cat,\n",
    );
    for (name, sheet) in [
        ("sheet.csv", "ID,Name,Grade\n2,Al Roe,{>70}\n1,Bo Roe,{>40}\n3,Cy Cat,\n"),
        (
            "moodle.csv",
            "Identifier,Full name,Grade\nParticipant 2,Al Roe,{>70}\nParticipant 1,Bo Roe,{>40}\nParticipant 3,Cy Cat,\n",
        ),
    ] {
        assert_fills(&files, None, name, sheet);
        let grades = written(&files, Flags { sheet: Some(sheet.as_bytes()), ..Flags::default() }).unwrap().0;
        assert!(grades.contains("the id of Al Roe is that of Bo Roe in the sheet"), "{grades}");
    }
}

#[test]
fn canvas_may_export_last_and_first_names_apart() {
    let sheet = "LastName,FirstName,ID,Section,HW (5)\nPoints Possible,,,,4\nDoe,Jo,1,A,{>3}\nPoe,Cy,4,A,Excused\nStudent,Test,5,A,\n";
    assert_fills(&CANVAS, None, "canvas.csv", sheet);
    let grades = written(&CANVAS, Flags { sheet: Some(sheet.as_bytes()), ..Flags::default() }).unwrap().0;
    assert!(grades.contains("\n1,\"Doe, Jo\",75,"), "{grades}");
}

#[test]
fn blackboard_in_any_language() {
    let files = [("Tarea_jd_intento_2027-03-01-09-00-00_a.py", "75")];
    let sheet = "Apellidos,Nombre,Nombre de usuario,Último acceso,Tarea 1 [Puntos totales: 20 Puntuación] |71\n\
        Doe,Jo,jd,,{>15}\nRoe,Al,ar,,{>0}\n";
    assert_fills(&files, None, "blackboard.csv", sheet);
    assert_fills(&files, Some("Tarea 1"), "blackboard.csv", sheet);
}

#[test]
fn github_classrooms_grades_know_teams() {
    let files = [("hw1-submissions/hw1-jd/a.py", "75"), ("hw1-submissions/hw1-red/a.py", "50")];
    let sheet = "assignment_name,github_username,roster_identifier,student_repository_name,points_awarded,points_available\n\
        hw1,jd,Jo Doe,hw1-jd,{0>15},20\nhw1,ar,Al Roe,hw1-red,{>10},20\nhw1,cp,,hw1-red,{>10},20\n";
    assert_fills(&files, None, "sheet.csv", sheet);
}

#[test]
fn each_of_gradescopes_submitters_is_matched_alone() {
    let metadata =
        "submission_5:\n  :submitters:\n  - :name: Jo Doe\n    :email: jo@example.org\n  - :name: Al Roe\n";
    let files = [("submission_metadata.yml", metadata), ("submission_5/a.py", "75")];
    assert_fills(
        &files,
        None,
        "sheet.csv",
        "Name,Email,Grade\nJo Doe,jo@example.org,{>75}\nAl Roe,al@example.org,{>75}\n",
    );
}

#[test]
fn a_worksheet_may_hide_names_or_have_been_rearranged() {
    let team = [("Red_2_assignsubmission_file/a.py", "70")];
    let blind = "Identifier,Status,Group,Grade,Maximum grade\nParticipant 1,,Red,{>7},10\nParticipant 2,,Blue,{>0},10\n";
    assert_fills(&team, None, "moodle.csv", blind);
    let from_a_mac = [("Zoe\u{308} Be\u{301}e_2_assignsubmission_file/a.py", "70")];
    let moved = "Full name,Grade,Identifier,Maximum grade\nAl Ant,{>0},Participant 1,\nZoë Bée,{>7},Participant 2,10\nTotal,,,\n";
    assert_fills(&from_a_mac, None, "moodle.csv", moved);
}
