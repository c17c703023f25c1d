//! The class's report, used in Chromium as a teacher would.

mod browser;

use std::time::{Duration, SystemTime};

use serde_json::json;

use self::browser::{Browser, wait_until};
use crate::needs;
use crate::support::*;

const HOSTILE: &str = "</script><img src=x onerror=\"document.title='run'\">";
const GRADE: &str =
    "grade class -p echo --out out --points 20 --due 2020-01-01 --late 10%/day --marks marks.csv";

/// Among 60 students are some who are late, repaired, unscored, over a limit, and crashed alike.
fn graded_class() -> Place {
    let place = Place::new();
    place.file(
        "echo/problem.toml",
        "time_limit = 0.3\nwall_limit = 0.5\n[[manual]]\nname = 'design'\npoints = 20\n",
    );
    for test in ["1", "2"] {
        place.file(&format!("echo/{test}.in"), test).file(&format!("echo/{test}.out"), test);
    }
    let mut hand_ins: Vec<_> =
        (10..60).map(|number| (format!("Zebra {number}.sh"), "cat".to_owned())).collect();
    for (name, source) in [
        ("Ada Ferret.sh", format!("echo '{HOSTILE}'")),
        ("Bo Crab.sh", "exit 3".into()),
        ("Cy Crab.sh", "exit 3 # mine".into()),
        ("Di Snail.sh", "sleep 9".into()),
        ("Égret.sh.txt", "cat".into()),
        ("Jackal Late.sh", "cat".into()),
        ("Søren.sh", "echo 1".into()),
        ("Un Clear/a.sh", "cat".into()),
        ("Un Clear/b.sh", "cat -".into()),
        ("Yak Crab.sh", "exit 3 # too".into()),
    ] {
        hand_ins.push((name.to_owned(), source));
    }
    for (name, source) in hand_ins {
        let path = place.file(&format!("class/{name}"), source).path(&format!("class/{name}"));
        // Noon on the third day after the deadline, or a year before it.
        let time = if name.contains("Late") { 1_578_139_200 } else { 1_546_300_800 };
        std::fs::File::open(path)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(time))
            .unwrap();
    }
    place
        .file("marks.csv", "student,due,add,design,comment,seat\nZebra 10,2030-01-01 17:00,-1,20,=Fine,A4\n");
    place.judge(GRADE).exits(2);
    place
}

fn open(place: &Place, width: u32) -> Browser {
    Browser::open(place, &place.path("out/report.html"), width)
}

fn shown_names(page: &mut Browser) -> String {
    page.get("$$('tbody tr:not([hidden]) th a').map((a) => a.textContent).join()")
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn saved_marks_give_the_grades_that_were_shown() {
    needs!("chromium", "unix");
    let place = graded_class();
    let mut page = open(&place, 1200);
    page.click("tbody tr a");
    page.click("#marks input");
    // One key goes on to the same field of the next student.
    for points in ["20", "7,5", "0", "12.25", "20", "15", "21"] {
        page.write(points);
        page.press("Enter");
    }
    assert!(page.text("dialog header").contains("at most 20") && page.text("dialog h2").contains("Søren"));
    page.fill("#marks input", "10");
    page.fill("#marks label:nth-of-type(2) input", "-1.5");
    page.fill("#marks textarea", &format!("-\"Quotes\", commas\nand {HOSTILE}"));
    page.click("#next");
    page.fill("#marks label:nth-of-type(3) input", "11");
    page.click("#close");
    page.get("$$('.groups details').forEach((group) => (group.open = true))");
    page.fill(".groups .for-all input", "Mind the exit code");
    page.click(".groups .for-all button");

    page.reload();
    assert!(page.text(".unsaved").starts_with("9 students"), "{}", page.text(".unsaved"));
    let totals = "Object.fromEntries($$('tbody tr').map((row) => [row.cells[0].firstChild.text, row.cells[1].textContent]))";
    let shown = page.get(totals);
    assert_eq!([&shown["Jackal Late"], &shown["Søren"], &shown["Un Clear"]], ["13", "8.5", "11"]);
    let old_marks = place.read("marks.csv");
    std::fs::remove_file(place.path("marks.csv")).unwrap();
    page.click(".save");
    wait_until("marks.csv is saved", || place.path("marks.csv").exists());

    place.judge(GRADE).exits(2).says("reused, 0 new");
    page.reload();
    assert_eq!((page.get(totals), page.text(".unsaved")), (shown, String::new()));
    assert!(place.read("out/feedback/Yak Crab.txt").contains("Mind the exit code"));
    assert!(place.read("out/feedback/Søren.txt").contains(HOSTILE) && place.read("marks.csv").contains("A4"));
    assert!(place.read("out/feedback/Zebra 10.txt").contains("=Fine"));

    // What was saved and then taken back in the file does not return from the browser.
    place.file("marks.csv", old_marks).judge(GRADE).exits(2);
    page.reload();
    assert_eq!(page.text(".unsaved"), "");
}

#[test]
fn students_are_found_opened_and_printed() {
    needs!("chromium", "pdftotext", "unix");
    let place = graded_class();
    let mut page = open(&place, 1200);
    assert!(shown_names(&mut page).contains("Di Snail,Égret,Jackal Late"));
    let crabs = "Bo Crab,Cy Crab,Yak Crab";
    for (words, found) in
        [("RE", crabs), ("crashed", crabs), ("soren", "Søren"), ("late", "Jackal Late"), ("tle", "Di Snail")]
    {
        page.fill("#search", words);
        assert_eq!(shown_names(&mut page), found, "{words}");
    }
    page.fill("#search", " ");
    assert!(page.text(".hardest button").contains("6 of 58"), "{}", page.text(".hardest"));
    page.click(".hardest button");
    assert_eq!(shown_names(&mut page), "Ada Ferret,Bo Crab,Cy Crab,Di Snail,Søren,Yak Crab");
    page.click("#filter");
    page.get("$('.map').scrollTop = 500");
    page.click(".total .sort");
    page.click(".total .sort");
    assert!(shown_names(&mut page).starts_with("Zebra 10,") && page.get("$('.map').scrollTop") == 0);

    let printed = page.print(&place).concat();
    assert!((10..60).all(|number| printed.contains(&format!("Zebra {number}"))), "{printed}");
    assert!(printed.contains("3 students crashed in the same way"), "{printed}");

    // A group is gone through by itself, and an address leads back into it.
    page.click(".groups .names a");
    page.press("ArrowRight");
    page.press("ArrowRight");
    page.reload();
    assert!(page.text("#position") == "3 of 3" && page.text("dialog h2").contains("Yak Crab"));
    page.get("history.back()");
    page.wait_for("$('dialog h2').innerText.includes('Cy Crab')");
    page.click_at(&json!(100), &json!(400));
    assert_eq!(page.get("$('dialog').open || location.hash"), "");

    page.click("tr[data-student='0'] i:last-child");
    assert_eq!(page.get("$('article details[open]').dataset.test"), "2");
    assert!(page.text(".source").contains(HOSTILE));
    assert_eq!(page.get("[document.images.length, document.title]"), json!([0, "echo: class report"]));
    let printed = page.print(&place);
    assert!(
        printed.len() == 1 && printed[0].contains("Ada Ferret") && !printed[0].contains("Zebra"),
        "{printed:?}"
    );
}

#[test]
fn on_a_phone_the_page_fits_and_the_names_stay() {
    needs!("chromium", "unix");
    let place = graded_class();
    let mut page = open(&place, 390);
    assert_eq!(page.get("document.documentElement.scrollWidth <= innerWidth"), true);
    let left = "$('tbody th').getBoundingClientRect().left";
    let before = page.get(left);
    page.get("$('.who').style.minWidth = '130px'; $('thead th:last-child').style.minWidth = '900px'; $('.map').scrollLeft = 300");
    assert_eq!(page.get(left), before);
}
