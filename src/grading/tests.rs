//! Each layout and each repair, from files on disk to the gradebook.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use tempfile::TempDir;

use super::*;
use crate::grading::gradebook::{
    Gradebook, GradingSettings, Platform, ProblemRecord, Shards, SheetSettings, Student,
};
use crate::language::Languages;
use crate::results::{Judgement, SavedNotes, Verdict};
use crate::submission::{Given, Requirements};
use crate::support::archive::tests::{tarred, zipped};
use crate::support::atomic::put;
use crate::support::diagnostic::Result;
use crate::syntax::Reader;

const C_MAIN: &str = "int main() { return 0; }";

static LANGUAGES: LazyLock<Languages> = LazyLock::new(|| Languages::new(&Default::default()).unwrap());

static READER: LazyLock<Reader> = LazyLock::new(Reader::for_tests);

pub fn intake(problems: &[&str]) -> Intake<'static> {
    let requirements = problems.iter().map(|_| (Requirements::NONE, Given::default())).collect();
    let problems = problems.iter().map(|&name| ProblemRecord {
        name: name.into(),
        max_score: 100.0,
        ..Default::default()
    });
    Intake {
        problems: problems.collect(),
        languages: &LANGUAGES,
        reader: &READER,
        git: None,
        requirements,
        sheet: SheetSettings::default(),
        settings: GradingSettings::default(),
        marks: Marks::default(),
        picks: Vec::new(),
        shard: None,
        ignored: Vec::new(),
    }
}

pub fn due(time: &str) -> Intake<'static> {
    let settings = GradingSettings { due: Some(parse_time(time).unwrap()), ..GradingSettings::default() };
    Intake { settings, ..intake(&["sum"]) }
}

fn picking(problems: &[&str], picks: &[&str]) -> Intake<'static> {
    Intake { picks: picks.iter().map(|pick| pick.parse().unwrap()).collect(), ..intake(problems) }
}

pub struct Class(TempDir);

impl Class {
    pub fn new(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let class = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, content)| put(&class.path("in").join(name), content).unwrap());
        class
    }

    /// Each file holds its own name.
    pub fn named(names: &[&str]) -> Self {
        Self::new(&names.iter().map(|&name| (name, name)).collect::<Vec<_>>())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn pending(&self, intake: &Intake) -> Result<PendingClass> {
        Ok(intake.read(&self.path("in"), &self.path("out"))?.0)
    }

    /// With every submission accepted.
    pub fn read(&self, intake: &Intake) -> Result<Gradebook> {
        self.pending(intake).map(accepted)
    }

    fn book(&self) -> Gradebook {
        self.read(&intake(&["sum"])).unwrap()
    }

    fn source(&self, path: &str) -> String {
        fs::read_to_string(self.path("out/sources").join(path)).unwrap()
    }
}

/// For each student: id, name, lateness, and for each problem the files or else the verdict.
fn outline(book: &Gradebook) -> Vec<String> {
    let mut lines = Vec::new();
    for student in &book.students {
        let results = student.results.iter().map(|result| match student.submission(&result.problem) {
            Some(submission) => submission.files.iter().map(|file| &*file.name).collect::<Vec<_>>().join("+"),
            None => result.verdict.to_string(),
        });
        let late = if student.late { " late" } else { "" };
        lines.push(format!(
            "{}={}{late}: {}",
            student.id,
            student.name,
            results.collect::<Vec<_>>().join(" ")
        ));
    }
    lines
}

fn repairs(student: &Student) -> Vec<String> {
    SavedNotes::of(&student.notes).repairs
}

/// For each submission that waits, the ids of its students.
pub fn waiting(class: &PendingClass) -> Vec<Vec<&str>> {
    let id = |&student: &usize| class.book.students[student].id.as_str();
    class.waiting.iter().map(|next| next.students.iter().map(id).collect()).collect()
}

/// What is made of one student's files.
fn chosen(files: &[(&str, &str)], picks: &[&str]) -> String {
    let names: Vec<String> = files.iter().map(|(name, _)| format!("a/{name}")).collect();
    let mut files: Vec<_> = names.iter().zip(files).map(|(name, (_, text))| (name.as_str(), *text)).collect();
    files.push(("b.py", ""));
    let book = Class::new(&files).read(&picking(&["sum"], picks)).unwrap();
    let student = &book.students[0];
    let kept =
        student.submissions.iter().flat_map(|submission| submission.all_files()).map(|kept| &kept.file);
    let told: HashSet<_> = kept.chain(student.unused.iter().map(|unused| &unused.file)).collect();
    assert_eq!(told, names.iter().collect(), "every file is kept or listed");
    outline(&book)[0].replace("a=a: ", "")
}

fn accepted(mut class: PendingClass) -> Gradebook {
    for index in 0..class.waiting.len() {
        class.record(index, Judgement { score: Some(100.0), ..Judgement::new("", "", Verdict::Ac, 100.0) });
    }
    class.into_gradebook()
}

/// Gives each submission a score that depends on its content alone.
pub fn grade(mut class: PendingClass, score: impl Fn(&str) -> Option<f64>) -> Gradebook {
    for index in 0..class.waiting.len() {
        let score = score(&fs::read_to_string(class.waiting[index].source.path().unwrap()).unwrap());
        let verdict = if score.is_some() { Verdict::Wa } else { Verdict::Je };
        class.record(index, Judgement { score, ..Judgement::new("", "", verdict, 100.0) });
    }
    class.into_gradebook()
}

#[test]
fn plain_files_folders_and_archives() {
    let class = Class::new(&[
        ("ann 2.py", b"1".to_vec()),
        ("ann 10/x.c", b"2".to_vec()),
        ("cy.tar.gz", tarred(&[("w/sol.py", tar::EntryType::Regular, "3")])),
        ("di.pdf", Vec::new()),
        ("README.md", Vec::new()),
        (".DS_Store", Vec::new()),
    ]);
    fs::create_dir(class.path("in/ed")).unwrap();
    let book = class.book();
    assert_eq!(
        outline(&book),
        ["ann 2=ann 2: ann 2.py", "ann 10=ann 10: x.c", "cy=cy: sol.py", "di=di: SKIP", "ed=ed: MISSING"]
    );
    assert_eq!(book.unmatched.iter().map(|it| &*it.file).collect::<Vec<_>>(), ["README.md", ".DS_Store"]);
    assert_eq!((book.students[3].results[0].score, book.students[4].results[0].score), (None, Some(0.0)));
    assert_eq!(class.source("sum/cy/sol.py"), "3");
    assert_eq!(class.path("out").read_dir().unwrap().count(), 1);
}

#[test]
fn a_folder_around_the_class_is_told_from_its_only_student() {
    let read = |names: &[&str]| {
        let class = Class::new(&[(
            "hw.zip",
            zipped(&names.iter().map(|&name| (name, &b"1"[..])).collect::<Vec<_>>()),
        )]);
        outline(&accepted(intake(&["sum"]).read(&class.path("in/hw.zip"), &class.path("out")).unwrap().0))
    };
    assert_eq!(
        read(&["all/ann.py", "all/bo/x.py", "__MACOSX/all/._ann.py"]),
        ["ann=ann: ann.py", "bo=bo: x.py"]
    );
    assert_eq!(read(&["ann/sum.py", "ann/notes.txt"]), ["ann=ann: sum.py"]);
    assert_eq!(read(&["all/ann_1_2_a.py"]), ["1=ann: a.py"]);
    assert_eq!(read(&["ann_2027_1_a.py", "bo_2027_1_a.py"]).len(), 2);
}

#[test]
fn canvas() {
    let class = Class::named(&[
        "doejo_LATE_12_98_Main-1.java",
        "roeal_13_99_sol.py",
        "roeal_13_100_a.pdf",
        "poe_14_text.html",
        "x.py",
    ]);
    let book = class.book();
    assert_eq!(outline(&book), ["12=doejo late: Main.java", "14=poe: SKIP", "13=roeal: sol.py"]);
    assert_eq!((book.platform, &*book.unmatched[0].file), (Platform::Canvas, "x.py"));
    assert_eq!(repairs(&book.students[0]), ["renamed Main-1.java to Main.java"]);
    assert_eq!(book.students[0].feedback_file, "doejo_LATE_12_98_feedback.txt");
    assert_eq!(book.students[0].results[0].submission, "sum/doejo_12/Main.java");
}

#[test]
fn canvas_feedback_carries_the_id_of_a_text_file() {
    let book = Class::named(&[
        "al_1_7_a.pdf",
        "al_1_8_a.py",
        "al_1_9_a.zip",
        "al_1_text.html",
        "bo_2_5_a.pdf",
        "bo_2_text.html",
    ])
    .book();
    assert_eq!(
        [0, 1].map(|at| &*book.students[at].feedback_file),
        ["al_1_8_feedback.txt", "bo_2_5_feedback.txt"]
    );
}

#[test]
fn ilias() {
    let names = [
        "Blatt 1/Blatt 1.xlsx",
        "Blatt 1/Abgaben/Roe_Al_aroe_101/a.py",
        "Blatt 1/Abgaben/Team 7/Bee_Bo_bbee_102/b.py",
        "Blatt 1/Abgaben/Team 7/Cat_Cy_ccat_103/c.txt",
    ];
    let book = Class::named(&names).book();
    assert_eq!(outline(&book), ["101=Roe, Al: a.py", "Team 7=Team 7: b.py"]);
    assert_eq!((book.platform, book.unmatched.len()), (Platform::Ilias, 1));
}

#[test]
fn a_folder_of_many_students_is_no_student() {
    let listed = Class::named(&["list.xlsx", "all/ann/a.py", "all/bo/a.py"]).book();
    assert_eq!(outline(&listed), ["ann=ann: a.py", "bo=bo: a.py"]);
    let sections = Class::named(&["A/ann/a.py", "A/bo/a.py", "A/cy/a.py", "B/di/a.py", "B/ed/a.py"]);
    assert!(
        sections.read(&intake(&["sum"])).unwrap_err().message.contains("`A` seems to hold a folder for each")
    );
    let versions = Class::named(&["al/v1/a.py", "al/v2/a.py", "al/v3/a.py", "bo/v1/a.py", "bo/v2/a.py"]);
    assert_eq!(versions.book().students.len(), 2);
}

#[test]
fn a_failure_beside_a_file_that_cannot_be_read_has_no_score() {
    let class = Class::new(&[("al/a.py", "1"), ("al/data.zip", "PK\x03\x04"), ("bo/a.py", "1")]);
    let scores = |intake: &Intake| {
        Vec::from_iter(
            grade(class.pending(intake).unwrap(), |_| Some(50.0)).results_for(0).map(|result| result.score),
        )
    };
    assert_eq!(scores(&intake(&["sum"])), [None, Some(50.0)]);
    assert_eq!(scores(&picking(&["sum"], &["al=a.py"])), [Some(50.0); 2]);
    assert_eq!(class.book().students[0].results[0].score, Some(100.0));
}

#[test]
fn moodle() {
    let book = Class::named(&[
        "Jo Doe_7_assignsubmission_file/a.py",
        "Jo Doe_7_assignsubmission_onlinetext/onlinetext.html",
        "Jo Doe_8_assignsubmission_file_/b.py",
        "Zoë Roe_9_assignsubmission_file_c.py",
    ])
    .book();
    assert_eq!(outline(&book), ["7=Jo Doe: a.py", "8=Jo Doe: b.py", "9=Zoë Roe: c.py"]);
    assert_eq!(book.students[0].feedback_file, "Jo Doe_7_assignsubmission_file/feedback.txt");
    assert_eq!(book.students[2].feedback_file, "Zoë Roe_9_assignsubmission_file_feedback.txt");
}

#[test]
fn blackboard() {
    let class = Class::new(&[
        ("HW_1_j_doe_attempt_2027-03-01-09-00-00_old.py", "old"),
        ("HW_1_j_doe_attempt_2027-03-02-09-00-00_new.py", "new"),
        ("HW_1_j_doe_attempt_2027-03-02-09-00-00.txt", "Name: Jo Doe (j_doe)\r\nAssignment: HW_1\r\n"),
        ("HW_1_j_roe_attempt_2027-03-01-23-59-00_a.py", "a"),
        ("HW_1_j_zed_attempt_2027-03-01-09-00-00.txt", ""),
    ]);
    let book = class.read(&due("2027-03-01")).unwrap();
    assert_eq!(outline(&book), ["j_roe=j_roe: a.py", "j_zed=j_zed: MISSING", "j_doe=Jo Doe late: new.py"]);
    assert_eq!(repairs(&book.students[2]), ["took the latest of 2 attempts"]);
    assert_eq!(book.students[2].unused[1].reason, "a later attempt counts");
}

#[test]
fn brightspace() {
    let class = Class::named(&[
        "1-9 - Jo Doe - Mar 1, 2027 1105 AM - sum.py",
        "1-9 - Jo Doe - Mar 1, 2027 1105 AM - max.py",
        "1-9 - Jo Doe - Mar 1, 2027 105 PM/sum.py",
        "2-9 - Al Roe - 1 mars 2027 9h05 - sum.py",
        "2-9 - Al Roe - 2 mars 2027 9h05 - sum.py",
        "index.html",
    ]);
    let book = class.read(&intake(&["sum", "max"])).unwrap();
    assert_eq!(outline(&book), ["2=Al Roe: SKIP MISSING", "1=Jo Doe: sum.py max.py"]);
    assert!(class.source("sum/Jo Doe_1/sum.py").contains("105 PM"));
    class.read(&picking(&["sum", "max"], &["Al Roe=2-9 - Al Roe - 2 mars 2027 9h05 - sum.py"])).unwrap();
    assert!(class.source("sum/Al Roe_2/sum.py").contains("2 mars"));
}

#[test]
fn gradescope() {
    let metadata = "---\nsubmission_5:\n  :submitters:\n  - :name: Jo Doe\n    :sid: 12\n    :email: jo@example.org\n  \
        - :name: Al Roe\n    :sid:\n    :email: al@example.org\n  :created_at: 2027-03-01 17:01:00.000000000 -08:00\n  :score: 0.0\n\
        submission_6:\n  :submitters:\n  - :name: Cy Poe\n  :created_at: 2027-03-01 17:00:00.000000000 Z\n";
    let class = Class::new(&[
        ("assignment_1_export/submission_metadata.yml", metadata),
        ("assignment_1_export/submission_5/a.py", ""),
        ("assignment_1_export/submission_6/b.py", ""),
        ("assignment_1_export/submission_7/c.py", ""),
    ]);
    assert_eq!(
        outline(&class.read(&due("2027-03-01T17:00-08:00")).unwrap()),
        [
            "submission_6=Cy Poe: b.py",
            "submission_5=Jo Doe & Al Roe late: a.py",
            "submission_7=submission_7: c.py"
        ]
    );
}

#[test]
fn github_classroom() {
    let named =
        Class::named(&["hw-1-submissions/hw-1-jo-d/a.py", "hw-1-submissions/hw-1-jo-e/src/b.py"]).book();
    assert_eq!(outline(&named), ["hw-1-jo-d=jo-d: a.py", "hw-1-jo-e=jo-e: b.py"]);
    let cloned =
        Class::named(&["hw-al/.git/HEAD", "hw-jo/.git/hooks/x.py", "hw-jo/a.py", "hw-jo/tests/check.py"])
            .book();
    assert_eq!(outline(&cloned), ["hw-al=al: MISSING", "hw-jo=jo: a.py"]);
    assert_eq!([named.platform, cloned.platform], [Platform::Github; 2]);
}

#[test]
fn every_repair_is_made_on_a_copy_and_shown() {
    let text = "print('déjà vu, très élégant')\n";
    let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();

    let nested =
        zipped(&[("in.ZIP", &zipped(&[("hw/v/a.py", text.as_bytes()), ("__MACOSX/hw/._a.py", b"x")]))]);
    let cases = [
        ("a.py.txt", text.into(), "a.py", "renamed a.py.txt to a.py"),
        ("A.PY", text.into(), "A.py", "renamed A.PY to A.py"),
        (
            "-моё решение (2).py",
            text.into(),
            "моё_решение.py",
            "renamed -моё решение (2).py to моё_решение.py",
        ),
        ("a.py", wide, "a.py", "converted a.py from UTF-16LE to UTF-8"),
        ("a.py", format!("\u{feff}{text}").into(), "a.py", "removed the byte-order mark of a.py"),
        ("a.py", text.replace('\n', "\r").into(), "a.py", "converted the line ends of a.py"),
        (
            "o.zip",
            nested,
            "a.py",
            "unpacked o.zip; unpacked in.ZIP; took the files out of hw/v/; left out __MACOSX",
        ),
    ];
    for (name, bytes, mended, listed) in cases {
        let class = Class::new(&[(&format!("jo/{name}"), &bytes)]);
        assert_eq!(repairs(&class.book().students[0]).join("; "), listed);
        assert_eq!(class.source(&format!("sum/jo/{mended}")), text);
        assert_eq!(fs::read(class.path("in/jo").join(name)).unwrap(), bytes);
    }
    let stale = Class::new(&[("jo/a.c", C_MAIN), ("jo/a.out", "\x7fELF\0"), ("jo/a.c~", "")]).book();
    assert_eq!(repairs(&stale.students[0]), ["left out a.c~, a.out"]);
    assert!(stale.students[0].unused[1].reason.contains("compiled"));
    let declared = Class::new(&[("jo/a.py", b"# coding: latin-1\nprint('d\xe9j\xe0')\n")]).book();
    assert_eq!(repairs(&declared.students[0]), [""; 0]);
}

#[test]
fn a_project_is_one_submission() {
    let package = [("m.py", "from p import f"), ("p/__init__.py", "from .u import f"), ("p/u.py", "f = 1")];
    assert_eq!(chosen(&package, &[]), "m.py+p/__init__.py+p/u.py");
    assert_eq!(chosen(&[("A.java", "class A {}"), ("ATest.java", "void main()")], &[]), "ATest.java+A.java");
    let c = [
        ("m.c", "#include \"u.h\"\nint main() {}"),
        ("u-1.h", ""),
        ("lib/u.c", "/* int main() */"),
        ("x.txt", ""),
    ];
    assert_eq!(chosen(&c, &[]), "m.c+lib/u.c+u.h");
    assert_eq!(
        chosen(&[("a.py", "def f(): 1"), ("z.py", "from a import f"), ("test_z.py", "import z")], &[]),
        "z.py+a.py"
    );
    assert_eq!(
        chosen(&[("A.java", "class A {}"), ("B.java", "static void main(String[] a)")], &[]),
        "B.java+A.java"
    );
    assert_eq!(
        chosen(&[("a.py", "1"), ("a copy.py", "1"), ("old/a.py", "1"), ("__init__.py", "")], &[]),
        "a.py"
    );
}

#[test]
fn doubt_is_flagged_and_a_pick_settles_it() {
    let other = "int\nmain(void) {}";
    let cases: [(&[_], _, _); 9] = [
        (&[("a.py", "# use b, we import it"), ("b.py", "2")], "b.py", "b.py"),
        (&[("a.cpp", C_MAIN), ("b.c", other)], "a.cpp", "a.cpp"),
        (&[("sum.py", "1"), ("final.py", "2")], "final.py", "final.py"),
        (&[("a.py", "1"), ("a.c", C_MAIN)], "a.c", "a.c"),
        (&[("a.c", C_MAIN), ("b.c", other), ("u.c", "int u;")], "b.c", "b.c+u.c"),
        (&[("v1/a.c", C_MAIN), ("v1/u.c", "1"), ("v2/a.c", other), ("v2/u.c", "2")], "v2/a.c", "a.c+u.c"),
        (&[("a.c", C_MAIN), ("u.c", "1"), ("u-1.c", "2")], "u-1.c", "a.c+u.c"),
        (&[("S.java", "class S {1}"), ("S-1.java", "class S {2}")], "S-1.java", "S.java"),
        (
            &[("v1/a.py", "import u"), ("v1/u.py", "1"), ("v2/a.py", "import u"), ("v2/u.py", "2")],
            "v2/a.py",
            "a.py+u.py",
        ),
    ];
    for (files, pick, expected) in cases {
        assert_eq!(chosen(files, &[]), "SKIP", "{files:?}");
        assert_eq!(chosen(files, &[&format!("a={pick}")]), expected);
    }
    let class = Class::named(&["jo/a.py", "jo/b.py"]);
    assert_eq!(
        class.book().students[0].results[0].message.as_deref(),
        Some("ambiguous, as any of a.py, b.py could be meant; choose with --pick jo=FILE")
    );
    for (pick, why) in [("joe=a.py", "not one student"), ("jo=c.py", "no such source")] {
        assert!(class.read(&picking(&["sum"], &[pick])).unwrap_err().message.contains(why));
    }
}

#[test]
fn files_go_to_problems_by_name() {
    let class = Class::named(&[
        "al/Two_Sum.py",
        "al/max/main.py",
        "bo/max-1.py",
        "cy/max_final.py",
        "cy/hw.py",
        "di_max.py",
        "di-two-sum.py",
    ]);
    let problems = ["two-sum", "max"];
    assert_eq!(
        outline(&class.read(&intake(&problems)).unwrap()),
        [
            "al=al: Two_Sum.py main.py",
            "bo=bo: MISSING max.py",
            "cy=cy: SKIP max_final.py",
            "di=di: di-two-sum.py di_max.py"
        ]
    );
    assert_eq!(
        outline(&class.read(&picking(&problems, &["cy=two-sum:hw.py"])).unwrap())[2],
        "cy=cy: hw.py max_final.py"
    );
    let by_problem = Class::named(&["max/al.py", "two-sum/al/x.py"]);
    assert_eq!(outline(&by_problem.read(&intake(&problems)).unwrap()), ["al=al: x.py al.py"]);
}

#[test]
#[cfg(unix)]
fn what_cannot_be_read_stops_nobody_else_and_is_no_zero() {
    let deep = (0..5).fold(zipped(&[("a.py", b"1")]), |inner, _| zipped(&[("z.zip", &inner)]));
    let class = Class::new(&[
        ("a.zip", b"PK\x03\x04 cut short".to_vec()),
        ("b.rar", b"Rar!\x1a\x07".to_vec()),
        ("c.zip", deep),
        ("d.zip", zipped(&[("../../e.py", b"1")])),
        ("e.py", vec![b'#'; 17 << 20]),
        ("z.py", b"1".to_vec()),
    ]);
    fs::create_dir(class.path("in/f")).unwrap();
    crate::support::file::symlink("../z.py", class.path("in/f/sum.py")).unwrap();
    let book = class.book();
    for (result, why) in
        book.results_for(0).zip(["damaged", "rar", "other archives", "outside", "larger", "link"])
    {
        assert!(result.score.is_none() && result.message.as_ref().unwrap().contains(why), "{result:?}");
    }
    assert_eq!(waiting(&class.pending(&intake(&["sum"])).unwrap()), [["z"]]);
}

#[test]
fn merged_shards_give_the_reports_of_one_run() {
    let class =
        Class::named(&["e_5_1_a.py", "d_4_1_bb.py", "c_LATE_3_1_ccc.py", "b_2_1_a.pdf", "b_1_1_a.py"]);
    let run = |name: &str, shard: Option<&str>| {
        let (intake, out) =
            (Intake { shard: shard.map(|it| it.parse().unwrap()), ..intake(&["sum"]) }, class.path(name));
        let pending = intake.read(&class.path("in"), &out).unwrap().0;
        grade(pending, |text| Some(text.len() as f64 / 3.0)).save(&out).unwrap();
        out
    };
    let shards = ["7/7", "3/7", "1/7", "2/7", "6/7", "5/7", "4/7"].map(|shard| run(&shard[..1], Some(shard)));
    let (whole, merged) = (run("whole", None), class.path("merged"));
    assert_eq!(Shards::load(&shards).unwrap().merge(&merged).unwrap(), Gradebook::load(&whole).unwrap());
    assert_eq!(fs::read(merged.join("sources/sum/d_4/bb.py")).unwrap(), b"d_4_1_bb.py");
}
