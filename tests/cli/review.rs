//! What `judge grade` looks at before it judges a class, and what it points out afterwards.

use crate::grade::{GRADE, class, grades};
use crate::needs;
use crate::support::*;

const RIGHT: &str = "read n; echo $((2 * n))";
const CHECKER: &str = "[checker]\nsource = 'check.sh'";
const REFERENCE: &str = "double/solutions/accepted/reference.sh";

/// The `review` cell of each student.
fn reviews(place: &Place) -> Vec<String> {
    let mut reader = csv::Reader::from_path(place.path("out/grades.csv")).unwrap();
    let titles: Vec<_> = reader.headers().unwrap().iter().skip(6).collect();
    assert_eq!(titles[..4], ["note", "judged", "days_late", "review"]);
    reader.records().map(|row| row.unwrap()[9].to_owned()).collect()
}

#[test]
fn a_checker_that_fails_any_answer_stops_the_grading() {
    needs!("unix");
    let place = class(3, &[("al.sh", RIGHT)]);
    place.file("double/problem.toml", CHECKER);
    for (checker, cause) in [
        ("set -u; echo $misspelt", "misspelt"),
        (
            "read n <$1; [ $n != 3 ] || { echo too large >&2; exit 1; }",
            "secret/3, the checker rejects it: too large",
        ),
        ("read n <$1; [ $n != 2 ] || exit 99", "the answer of test secret/2"),
    ] {
        place.file("double/check.sh", checker).judge(GRADE).exits(2).says(cause).says("check.sh");
        assert!(!place.path("out").exists());
    }
}

#[test]
fn answers_need_not_be_outputs_if_they_are_empty_or_the_reference_passes() {
    needs!("unix");
    let place = class(1, &[("al.sh", RIGHT)]);
    place.file("double/problem.toml", CHECKER).file("double/check.sh", "read got <$2; [ \"$got\" = 2 ]");
    place.file("double/tests/sample/1.out", "").judge(GRADE).exits(0);
    place.file("double/tests/sample/1.out", "even\n").judge(GRADE).exits(2).says("add a reference");
    place.file(REFERENCE, RIGHT).judge(GRADE).exits(0);
    assert_eq!(grades(&place), ["al,al,100,100,100,,"]);
}

#[test]
fn a_reference_that_fails_stops_the_grading_unless_it_only_goes_over_a_limit() {
    needs!("unix");
    let place = class(2, &[("al.sh", RIGHT), ("bo.sh", "yes")]);
    place.file("double/problem.toml", "output_limit = '1MiB'");
    for (reference, cause) in
        [("echo 2", "gets WA on secret/2"), ("exit 3", "gets RE on sample/1"), ("if", "gets CE")]
    {
        place.file(REFERENCE, reference).judge(GRADE).exits(2).says(cause).says("reference.sh");
        assert!(!place.path("out").exists());
    }
    place.file(REFERENCE, "yes").judge(GRADE).exits(2).says("warning: the reference of `double` gets OLE");
    assert_eq!(
        grades(&place),
        [
            "al,al,100,100,100,,",
            "bo,bo,,,100,,double: it gets OLE here, but the reference of double gets OLE too, so that limit may be too low"
        ]
    );
}

#[test]
fn a_narrow_miss_of_the_languages_time_limit_is_pointed_out() {
    needs!("c", "cpu-time");
    let busy = |seconds| {
        format!("#include <time.h>\nint main() {{ while (clock() < CLOCKS_PER_SEC * {seconds}); }}")
    };
    let place = class(1, &[("al.c", &busy(0.55)), ("bo.c", &busy(1.02)), ("cy.c", &busy(5.0))]);
    place.file("double/problem.toml", "time_limit = 0.5").file("judge.toml", "languages.c.time_factor = 2");
    place.judge(GRADE).exits(0);
    let close = "only just over the time limit of double, so a grading with --fresh may pass more tests";
    assert_eq!(
        reviews(&place).iter().map(|cell| cell.contains(close)).collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn a_crash_names_its_line_once_in_the_feedback() {
    needs!("python");
    let place = class(1, &[("al.py", "input()\ninput()")]);
    place.judge(GRADE).exits(0);
    let feedback = place.read("out/feedback/al.txt");
    assert!(feedback.contains("past the end of the input (al.py:2)\n"), "{feedback}");
}

#[test]
fn a_crash_that_most_share_is_named_first_and_changes_no_score() {
    needs!("python", "unix");
    let crashes = "raise OSError('no licence')";
    let place = class(2, &[("al.py", crashes), ("bo.py", crashes), ("cy.sh", RIGHT)]);
    let named = "double: 2 of 3 submissions";
    let table = place.judge(GRADE).exits(0).stdout;
    assert!(table.starts_with(&format!("Probably the set-up's fault\n  {named}")), "{table}");
    assert_eq!(grades(&place), ["al,al,0,0,100,,", "bo,bo,0,0,100,,", "cy,cy,100,100,100,,"]);
    let tell_of_it =
        reviews(&place).into_iter().map(|review| review.contains(named) && review.contains("no licence"));
    assert_eq!(Vec::from_iter(tell_of_it), [true, true, false]);
    assert!(crate::grade::reported(&place, "out")["set_up"][0].as_str().unwrap().starts_with(named));
    assert!(place.judge(&format!("{GRADE} --format json")).stderr.contains(named));
}

#[test]
fn a_library_that_is_not_installed_gives_no_zero() {
    needs!("python", "unix");
    let imports = "import courselib";
    let place = class(2, &[("al.py", imports), ("bo.py", imports), ("cy.sh", RIGHT)]);
    place.judge(GRADE).exits(2).says("al; bo: no score for double: it needs the library `courselib`");
}

#[test]
fn the_review_column_tells_of_doubts_and_missing_scores_and_of_no_repair() {
    needs!("python", "unix");
    let files = [("al.sh", RIGHT), ("bo.sh.txt", RIGHT), ("cy.zip", "PK\x03\x04"), ("di.py", "import mine")];
    let place = class(1, &files);
    assert!(!place.judge(GRADE).exits(2).stdout.contains("set-up"));
    let reviews = reviews(&place);
    assert_eq!(reviews[..2], ["", ""]);
    assert!(place.read("out/feedback/bo.txt").contains("renamed bo.sh.txt"));
    for (review, words) in reviews[2..].iter().zip(["no score for double", "the library `mine`"]) {
        assert!(review.contains(words), "{review}");
    }
}

#[test]
fn a_folder_of_problems_with_one_that_cannot_be_read_grades_nobody() {
    needs!("unix");
    let place = class(1, &[("al.sh", RIGHT)]);
    for name in ["all/a/1.in", "all/a/1.out", "all/b/1.in", "all/b/1.out"] {
        place.file(name, "1");
    }
    let set_mode = |mode| set_mode(&place.path("all/b"), mode);
    set_mode(0);
    let mut command = place.program(JUDGE);
    // Root reads everything, unless it gives up that right.
    if place.path("all/b").read_dir().is_ok() {
        needs!("setpriv");
        command = place.program("setpriv");
        command.args(["--bounding-set=-dac_override,-dac_read_search", JUDGE]);
    }
    let ran = Ran::of(command.args("grade class -p all --out out".split(' ')));
    set_mode(0o755);
    ran.exits(2).says("cannot read").says("all/b");
}

#[test]
fn a_checker_that_accepts_anything_grades_nobody() {
    needs!("unix");
    let place = class(2, &[("al.sh", "echo nonsense"), ("bo.sh", "exit 1")]);
    place.file("double/problem.toml", CHECKER).file("double/check.sh", "cmp -s $3 $3");
    place.judge(GRADE).exits(2).says("an empty program passes every test");
    assert!(!place.path("out/grades.csv").exists());
}

#[test]
fn what_may_come_from_our_choices_is_marked() {
    needs!("c", "unix");
    let files = [
        ("al/main.sh", "read n; echo 4"),
        ("al/main_fixed.sh", RIGHT),
        ("bo/util.sh", "twice() { echo $((2 * $1)); }"),
        ("bo/homework", RIGHT),
        ("cy.c", "#include <courselib.h>\nint main() {}"),
    ];
    let place = class(3, &files);
    place.judge(GRADE).exits(2);
    assert!(grades(&place)[..2].iter().all(|row| row.contains(",,,100,")), "{:?}", grades(&place));
    let words = ["main_fixed.sh earns more", "homework may be the program", "the library `courselib.h`"];
    for (review, words) in reviews(&place).iter().zip(words) {
        assert!(review.contains(words), "{review}");
    }
}

#[test]
fn a_file_that_most_miss_costs_nobody_their_points() {
    needs!("python", "unix");
    let opens = "print(int(open('factor.txt').read()) * int(input()))";
    let place = class(2, &[("al.py", opens), ("bo.py", opens), ("cy.py", opens), ("di.sh", RIGHT)]);
    place.judge(GRADE).exits(2).says("3 of 4 submissions crash alike: FileNotFoundError");
    assert_eq!(grades(&place), ["al,al,,,100,,", "bo,bo,,,100,,", "cy,cy,,,100,,", "di,di,100,100,100,,"]);
}
